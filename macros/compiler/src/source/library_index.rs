//! Finds the items of the library without parsing it.
//!
//! Parsing it all would take longer than compiling a kernel. So its files are indexed by their
//! indentation, once a process, and an item is parsed when a kernel first names it.

use super::library_files::FILES;
use naga::FastHashMap;
use std::sync::LazyLock;

#[derive(Default)]
pub struct Entry {
    pub file: &'static str,
    pub public: bool,
    /// For a trait or an `impl`, only up to its opening brace.
    pub text: &'static str,
    pub is_container: bool,
    pub is_adt: bool,
    /// The struct or enum that an `impl` is for, which saves parsing it for other types.
    pub only_for: Option<&'static str>,
    pub members: Vec<(&'static str, &'static str)>,
}

#[derive(Default)]
pub struct Index {
    pub entries: Vec<Entry>,
    pub named: FastHashMap<&'static str, usize>,
    /// The traits and the inherent `impl` blocks with a member of each name.
    pub declaring: FastHashMap<&'static str, Vec<usize>>,
    pub implementing: FastHashMap<&'static str, Vec<usize>>,
}

pub static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let mut index = Index::default();
    for (file, source) in FILES {
        for text in pieces(source, 0) {
            index.add(file, text);
        }
    }
    for position in 0..index.entries.len() {
        let entry = &index.entries[position];
        let name = if entry.is_container && introduction(entry.text).1 == "impl" {
            subject(entry.text)
        } else {
            ""
        };
        let is_adt = index.named.get(name).is_some_and(|&named| index.entries[named].is_adt);
        index.entries[position].only_for = Some(name).filter(|_| is_adt);
    }
    index
});

/// The items that start at this indentation, each with its attributes.
fn pieces(source: &'static str, indentation: usize) -> Vec<&'static str> {
    // Plain loops, here and below, as macros run unoptimised.
    let (bytes, mut starts, mut line, mut attributed) = (source.as_bytes(), Vec::new(), 0, false);
    while line + indentation < bytes.len() {
        let first = bytes[line + indentation];
        let is_indented =
            indentation == 0 || (bytes[line] == b' ' && bytes[line + indentation - 1] == b' ');
        if is_indented && matches!(first, b'#' | b'a'..=b'v') {
            if !attributed {
                starts.push(line);
            }
            attributed = first == b'#';
        }
        line = skip(bytes, line, |byte| byte != b'\n') + 1;
    }
    starts.push(source.len());
    starts.windows(2).map(|bounds| &source[bounds[0]..bounds[1]]).collect()
}

#[inline(always)]
fn skip(bytes: &[u8], mut at: usize, test: fn(u8) -> bool) -> usize {
    while at < bytes.len() && test(bytes[at]) {
        at += 1;
    }
    at
}

/// The word at the start of some text, after any attributes, and the text that follows it.
fn word(text: &'static str) -> (&'static str, &'static str) {
    let bytes = text.as_bytes();
    let mut start = skip(bytes, 0, |byte| byte == b' ');
    while start < bytes.len() && matches!(bytes[start], b'#' | b'/') {
        start = skip(bytes, skip(bytes, start, |byte| byte != b'\n'), |byte| byte <= b' ');
    }
    let end =
        skip(bytes, start, |byte| matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_'));
    (&text[start..end], &text[end..])
}

/// An item's visibility, keyword and name.
pub fn introduction(text: &'static str) -> (bool, &'static str, &'static str) {
    let (first, rest) = word(text);
    let (keyword, rest) = if first == "pub" { word(rest) } else { (first, rest) };
    let (name, rest) = word(rest);
    (first == "pub", keyword, if name == "fn" { word(rest).0 } else { name })
}

/// The first word of the type that an `impl` is for.
fn subject(header: &'static str) -> &'static str {
    match header.split_once(" for ") {
        Some((_, rest)) => word(rest).0,
        None => header
            .split_once("> ")
            .filter(|_| header.starts_with("impl<"))
            .map_or(word(word(header).1).0, |(_, rest)| word(rest).0),
    }
}

/// The trait that the header of an `impl` names.
fn implemented(header: &'static str) -> Option<&'static str> {
    let before = header.split_once(" for ").or(header.split_once("\n    for "))?.0;
    let (mut depth, mut end) = (0, before.len());
    for (index, byte) in before.bytes().enumerate().rev() {
        match byte {
            b'>' => depth += 1,
            b'<' => (depth, end) = (depth - 1, index),
            b' ' if depth == 0 => return before.get(index + 1..end),
            _ => {}
        }
    }
    None
}

impl Index {
    fn add(&mut self, file: &'static str, text: &'static str) {
        let (public, keyword, name) = introduction(text);
        let position = self.entries.len();
        let is_adt = matches!(keyword, "struct" | "enum");
        let mut entry = Entry { file, public, text, is_adt, ..Entry::default() };
        if keyword != "impl" {
            self.named.insert(name, position);
        }
        if let ("impl" | "trait", Some(open)) = (keyword, text.find('{')) {
            let inside = &text[open + 1..text.find("\n}").unwrap_or(open + 1).max(open + 1)];
            (entry.text, entry.is_container) = (&text[..=open], true);
            entry.members =
                pieces(inside, 4).into_iter().map(|text| (introduction(text).2, text)).collect();
            match implemented(entry.text) {
                Some(name) => self.implementing.entry(name).or_default().push(position),
                None => entry
                    .members
                    .iter()
                    .for_each(|(name, _)| self.declaring.entry(name).or_default().push(position)),
            }
        }
        self.entries.push(entry);
    }
}
