//! Finds the items of the library without parsing it.
//!
//! Parsing it all would take longer than compiling a kernel. So its files are indexed by their
//! indentation, once a process, and an item is parsed when a kernel first names it.

use super::intrinsics::{INTRINSICS, Intrinsic};
use super::library_files::{FILES, GLAM_FILES, swizzles};
use naga::FastHashMap;
use std::sync::LazyLock;

/// One item of the library.
pub struct Entry {
    pub kind: EntryKind,
    pub audience: Audience,
    /// For a trait or an `impl`, only up to its opening brace.
    pub text: &'static str,
    /// The struct or enum that an `impl` is for, which saves parsing it for other types.
    pub only_for: Option<&'static str>,
    /// Each member's name and text.
    pub members: Vec<(&'static str, &'static str)>,
}

/// Who can name an item.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Library,
    Anyone,
    /// Anyone, in glam.
    Glam,
}

#[derive(Clone, Copy)]
pub enum EntryKind {
    Trait,
    Impl,
    Adt,
    /// A function, a constant or an alias.
    Plain,
    Intrinsic(Intrinsic),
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
    for &(signature, intrinsic) in INTRINSICS {
        let heading = Heading {
            public: false,
            kind: EntryKind::Intrinsic(intrinsic),
            name: word(signature).0,
        };
        index.add(heading, signature, Audience::Library);
    }
    let swizzles = &[&*swizzles().leak()];
    for (files, audience) in
        [(FILES, Audience::Anyone), (GLAM_FILES, Audience::Glam), (swizzles, Audience::Glam)]
    {
        for text in files.iter().flat_map(|source| pieces(source, 0)) {
            index.add(heading(text), text, audience);
        }
    }
    for position in 0..index.entries.len() {
        let Entry { kind: EntryKind::Impl, text, .. } = index.entries[position] else { continue };
        let name = subject(text);
        let kind = index.named.get(name).map(|&named| index.entries[named].kind);
        index.entries[position].only_for = matches!(kind, Some(EntryKind::Adt)).then_some(name);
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

/// What the first words of an item or a member say.
pub struct Heading {
    pub public: bool,
    kind: EntryKind,
    name: &'static str,
}

pub fn heading(text: &'static str) -> Heading {
    let (first, rest) = word(text);
    let public = first == "pub";
    let (keyword, rest) = if public { word(rest) } else { (first, rest) };
    let kind = match keyword {
        "trait" => EntryKind::Trait,
        "impl" => EntryKind::Impl,
        "struct" | "enum" => EntryKind::Adt,
        _ => EntryKind::Plain,
    };
    let (name, rest) = word(rest);
    // In `const fn`, the name comes one word later.
    Heading { public, kind, name: if name == "fn" { word(rest).0 } else { name } }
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
    pub fn audience(&self, name: &str) -> Audience {
        self.named.get(name).map_or(Audience::Library, |&position| self.entries[position].audience)
    }

    fn add(
        &mut self,
        Heading { public, kind, name }: Heading,
        text: &'static str,
        audience: Audience,
    ) {
        let position = self.entries.len();
        let audience = if public { audience } else { Audience::Library };
        let mut entry = Entry { kind, audience, text, only_for: None, members: Vec::new() };
        if !matches!(kind, EntryKind::Impl) {
            self.named.insert(name, position);
        }
        if let (EntryKind::Impl | EntryKind::Trait, Some(open)) = (kind, text.find('{')) {
            let (header, rest) = text.split_at(open + 1);
            let members = pieces(&rest[..rest.find("\n}").unwrap_or(0)], 4);
            entry.text = header;
            entry.members = members.into_iter().map(|text| (heading(text).name, text)).collect();
            if let Some(of_trait) = implemented(header) {
                self.implementing.entry(of_trait).or_default().push(position);
            } else {
                for (member, _) in &entry.members {
                    self.declaring.entry(member).or_default().push(position);
                }
            }
        }
        self.entries.push(entry);
    }
}
