//! Comments that set a lint's level: `// laneguard: allow(lint, reason = "..")` and `deny(lint)`.

use std::ops::Range;

use laneguard_check::{Level, Lint};

use crate::arguments::{WARNINGS, lint};
use crate::shader::Problem;

pub struct Directive {
    /// `None` stands for all warnings.
    lints: Vec<Option<Lint>>,
    level: Level,
    covers: Range<usize>,
}

/// The level that the innermost directive around a position gives a lint.
pub fn level(directives: &[Directive], lint: Lint, at: usize) -> Option<Level> {
    let applies = |directive: &&Directive| {
        directive.covers.contains(&at) && directive.lints.contains(&Some(lint))
    };
    directives
        .iter()
        .filter(applies)
        .min_by_key(|directive| directive.covers.len())
        .map(|directive| directive.level)
}

pub fn denies_warnings(directives: &[Directive], at: usize) -> bool {
    directives
        .iter()
        .any(|directive| directive.covers.contains(&at) && directive.lints.contains(&None))
}

pub fn find(source: &str) -> Result<Vec<Directive>, Problem> {
    let (code, comments) = separate(source);
    let mut directives = Vec::new();
    for comment in comments {
        let text = &source[comment.clone()];
        let Some(body) = text.trim_start_matches(['/', '!']).trim().strip_prefix("laneguard:")
        else {
            continue;
        };
        let (level, lints) =
            parse(body.trim()).map_err(|message| Problem::at(message, comment.clone()))?;
        let line =
            code[..comment.start].iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1);
        let covers = match code[line..comment.start].trim_ascii() {
            _ if text.starts_with("//!") => 0..source.len(),
            [] => comment.end..end_of_item(&code, comment.end),
            _ => line..end_of_item(&code, line).max(comment.start),
        };
        directives.push(Directive { lints, level, covers });
    }
    Ok(directives)
}

fn parse(text: &str) -> Result<(Level, Vec<Option<Lint>>), String> {
    let malformed = || "expected `allow(LINT, reason = \"..\")` or `deny(LINT)`".to_owned();
    let (verb, list) =
        text.strip_suffix(')').and_then(|text| text.split_once('(')).ok_or_else(malformed)?;
    let (names, reason) = list.split_once("reason").unwrap_or((list, ""));
    let names = names.split(',').map(str::trim).filter(|name| !name.is_empty());
    let named = |name| {
        if name == WARNINGS && verb.trim() == "deny" { Ok(None) } else { lint(name).map(Some) }
    };
    let lints = names.map(named).collect::<Result<Vec<_>, _>>()?;
    let reason = reason
        .trim()
        .strip_prefix('=')
        .and_then(|text| text.trim().strip_prefix('"')?.strip_suffix('"'));
    match verb.trim() {
        _ if lints.is_empty() => Err(malformed()),
        "deny" => Ok((Level::Deny, lints)),
        "allow" if reason.is_some_and(|reason| !reason.trim().is_empty()) => {
            Ok((Level::Allow, lints))
        }
        "allow" => {
            Err("an opt-out needs a reason: `allow(LINT, reason = \"why it is safe\")`".to_owned())
        }
        _ => Err(malformed()),
    }
}

/// The source with its comments blanked out, and where its line comments are.
fn separate(source: &str) -> (Vec<u8>, Vec<Range<usize>>) {
    let (mut code, mut comments) = (source.as_bytes().to_vec(), Vec::new());
    let (mut at, mut depth) = (0, 0);
    while at < code.len() {
        let (length, blank) = match code[at..] {
            [b'/', b'*', ..] => {
                depth += 1;
                (2, true)
            }
            [b'*', b'/', ..] if depth > 0 => {
                depth -= 1;
                (2, true)
            }
            [b'/', b'/', ..] if depth == 0 => {
                let length = source[at..].find(['\n', '\r']).unwrap_or(source.len() - at);
                comments.push(at..at + length);
                (length, true)
            }
            _ => (1, depth > 0 && code[at] != b'\n'),
        };
        if blank {
            code[at..at + length].fill(b' ');
        }
        at += length;
    }
    (code, comments)
}

/// Where the statement or declaration that starts at or after a position ends.
fn end_of_item(code: &[u8], start: usize) -> usize {
    let mut depth = 0;
    for (at, &byte) in code.iter().enumerate().skip(start) {
        match byte {
            b'(' | b'{' => depth += 1,
            b')' | b'}' => depth -= 1,
            _ => {}
        }
        let continues = || code[at + 1..].trim_ascii_start().starts_with(b"else");
        if depth < 0 || depth == 0 && (byte == b';' || byte == b'}' && !continues()) {
            return at + 1;
        }
    }
    code.len()
}
