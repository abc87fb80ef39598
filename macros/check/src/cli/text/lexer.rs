//! Splits WGSL or GLSL into tokens, with the directives and placeholders that projects add to them.

use std::ops::Range;

use super::comments::{self, Levels};
use super::{Gap, Kind, Place, Token};
use crate::cli::limits;
use crate::cli::problem::Problem;

/// The most bytes in a placeholder.
const MAX_PLACEHOLDER: usize = 400;
const LINE_ENDS: [char; 7] = ['\n', '\r', '\x0b', '\x0c', '\u{85}', '\u{2028}', '\u{2029}'];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Wgsl,
    Glsl,
}

/// The text of one shader file or string.
pub struct Unit {
    pub tokens: Vec<Token>,
    pub levels: Levels,
}

/// Where some bytes of a text were written.
pub(super) type Locate<'a> = &'a dyn Fn(Range<usize>) -> Place;

impl Unit {
    pub fn lex(text: &'static str, syntax: Syntax, locate: Locate<'_>) -> Result<Unit, Problem> {
        let (mut tokens, mut notes) = (Vec::<Token>::new(), Vec::new());
        let (mut at, mut gap) = (0, Gap::Line);
        while let Some(first) = text[at..].chars().next() {
            let rest = &text[at..];
            let length = if rest.starts_with("//") {
                let length = rest.find(LINE_ENDS).unwrap_or(rest.len());
                let (place, before) = (locate(at..at + length), tokens.len());
                notes.extend(comments::Comment::read(&rest[..length], place, before, gap));
                length
            } else if rest.starts_with("/*") {
                gap = gap.max(Gap::Space);
                let unclosed = || Problem::new("this comment never ends").at(locate(at..at + 2));
                block_comment(rest, syntax).ok_or_else(unclosed)?
            } else if rest.starts_with("\\\n") {
                gap = gap.max(Gap::Space);
                2
            } else if first.is_whitespace() || matches!(first, '\u{200e}' | '\u{200f}') {
                gap = gap.max(if LINE_ENDS.contains(&first) { Gap::Line } else { Gap::Space });
                first.len_utf8()
            } else {
                let (kind, name, length) = token(rest, gap, syntax, &tokens);
                let token = Token { text: name, kind, gap, place: locate(at..at + length) };
                limits::TOKENS.check_at(tokens.len(), &token)?;
                tokens.push(token);
                gap = Gap::None;
                length
            };
            at += length;
        }
        comments::apply(tokens, &notes, locate(0..text.len()))
    }
}

fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric()
        || character == '_'
        || !character.is_ascii() && !character.is_whitespace()
}

fn word(text: &str) -> &str {
    &text[..text.find(|character| !is_word(character)).unwrap_or(text.len())]
}

/// The kind, text and length of the token that a text starts with.
fn token<'a>(rest: &'a str, gap: Gap, syntax: Syntax, before: &[Token]) -> (Kind, &'a str, usize) {
    let whole = |kind, length| (kind, &rest[..length], length);
    if let Some(after) = rest.strip_prefix('#').filter(|_| gap == Gap::Line) {
        let name = after.trim_start_matches([' ', '\t']);
        if name.starts_with(|first: char| first.is_ascii_lowercase()) {
            return whole(Kind::Directive, rest.len() - name.len() + word(name).len());
        }
    }
    if let Some((name, length)) = placeholder(rest, syntax, before) {
        return (Kind::Placeholder, name.trim(), length);
    }
    let quoted = rest.strip_prefix('"').and_then(|inner| inner.find(['"', '\n']));
    match (word(rest).len(), quoted.filter(|&end| rest.as_bytes()[end + 1] == b'"')) {
        (_, Some(end)) => whole(Kind::Quoted, end + 2),
        (0, None) => whole(Kind::Sign, 1),
        (length, None) => whole(Kind::Word, length),
    }
}

/// The name and the length of `${..}`, `#{..}`, `{{..}}`, `{%..%}`, `{NAME}`, `#NAME` or `$NAME`.
fn placeholder<'a>(rest: &'a str, syntax: Syntax, before: &[Token]) -> Option<(&'a str, usize)> {
    let between = |open: &str, close: &str| {
        let inner = rest.strip_prefix(open)?;
        let name = &inner[..inner.bytes().take(MAX_PLACEHOLDER).position(|byte| byte == b'}')?];
        let is_closed = inner[name.len()..].starts_with(close) && !name.trim().is_empty();
        is_closed.then_some((name, open.len() + name.len() + close.len()))
    };
    let after = |sign| before.last().is_some_and(|last: &Token| last.is(sign));
    match rest.bytes().next()? {
        b'$' | b'#' if !after("#") => between("${", "}").or(between("#{", "}")).or_else(|| {
            Some(word(&rest[1..])).filter(|name| !name.is_empty()).map(|it| (it, it.len() + 1))
        }),
        b'{' => {
            let is_list = syntax == Syntax::Glsl && after("=")
                || after(":") && { before.iter().nth_back(1).is_some_and(|token| token.is(":")) };
            let is_path = |name: &str| name.chars().all(|it| is_word(it) || it == '.');
            let doubled = between("{{", "}}").filter(|found| !found.0.contains([';', '{', '\n']));
            let single =
                between("{", "}").filter(|found| is_path(found.0) || found.0.starts_with('%'));
            doubled
                .filter(|found| !is_list || is_path(found.0.trim()))
                .or(single.filter(|_| !is_list))
        }
        _ => None,
    }
}

/// The length of the comment that a text starts with. Only WGSL's comments nest.
fn block_comment(text: &str, syntax: Syntax) -> Option<usize> {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 {
        let step = match text.as_bytes().get(at..at + 2)? {
            b"*/" => -1,
            b"/*" if syntax == Syntax::Wgsl => 1,
            _ => 0,
        };
        (at, depth) = (at + if step == 0 { 1 } else { 2 }, depth + step);
    }
    Some(at)
}
