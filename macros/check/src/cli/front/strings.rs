//! Finds the shaders in host code: strings, with what the host joins to them or formats into them.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use super::host::{Host, Lexeme, Piece, Scanner, Text};
use crate::cli::problem::Problem;
use crate::cli::text::{File, Syntax, Unit};

/// The most pieces of host code that are read as one operand, or as a binding's type.
const MAX_PIECES: usize = 40;

/// A string of the host's, which is split into tokens if it turns out to be needed.
pub struct Embedded {
    file: &'static File,
    text: Text,
    unit: OnceLock<Result<Unit, Problem>>,
}

impl Embedded {
    pub fn text(&self) -> &str {
        &self.text.text
    }

    /// Whether it has an entry point, and does not just mention one.
    pub fn is_compute_shader(&self) -> bool {
        let has = |words: &str| self.text().contains(words);
        has("@compute") && has("fn") && (has("@workgroup_size") || has(") {"))
            || has("local_size_x") && has("void main")
    }

    pub fn unit(&'static self, syntax: Syntax) -> Result<&'static Unit, Problem> {
        let (Text { text, origins }, code) = (&self.text, &self.file.text);
        let locate = |range: Range<usize>| {
            let [start, last] = [range.start, range.end.saturating_sub(1)]
                .map(|at| origins.get(at).map_or(0, |&origin| origin as usize));
            self.file.place(start..code.ceil_char_boundary(last.max(start) + 1))
        };
        self.unit.get_or_init(|| Unit::lex(text, syntax, &locate)).as_ref().map_err(Problem::clone)
    }
}

#[derive(Clone, Copy)]
pub enum Constant {
    Text(&'static Embedded),
    /// A name from another JavaScript module, or `default`.
    Imported {
        from: &'static str,
        name: &'static str,
    },
}

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    /// A position in `Strings::all`.
    Text(usize),
    Imported {
        from: &'static str,
        name: &'static str,
    },
    /// It is a parameter, or has several values, or one that is computed.
    Unknown,
}

pub struct Strings {
    pub all: Vec<Embedded>,
    names: HashMap<&'static str, Meaning>,
}

impl Strings {
    /// Whether some host code is worth a closer look.
    pub fn may_hold_shader(code: &str) -> bool {
        ["@compute", "local_size_x", ".wgsl"].iter().any(|sign| code.contains(sign))
    }

    pub fn find(file: &'static File, host: Host) -> Strings {
        let pieces = Scanner::new(&file.text, host).collect();
        let strings = Strings { all: Vec::new(), names: HashMap::new() };
        let (mut finder, mut at) = (Finder { file, host, pieces, strings }, 0);
        while at < finder.pieces.len() {
            at = finder.import(at).unwrap_or_else(|| finder.value(at));
        }
        finder.strings
    }

    pub fn longest(&self) -> Option<&Embedded> {
        self.all.iter().max_by_key(|string| string.text().len())
    }

    pub fn constant(&'static self, name: &str) -> Option<Constant> {
        match self.names.get(name) {
            Some(&Meaning::Text(position)) => Some(Constant::Text(&self.all[position])),
            Some(&Meaning::Imported { from, name }) => Some(Constant::Imported { from, name }),
            None if name == "default" => self.longest().map(Constant::Text),
            Some(Meaning::Unknown) | None => None,
        }
    }
}

struct Finder {
    file: &'static File,
    host: Host,
    pieces: Vec<Piece>,
    strings: Strings,
}

impl Finder {
    /// The code of some pieces, or nothing if there are none there.
    fn code(&self, pieces: Range<usize>) -> &'static str {
        let pieces = self.pieces.get(pieces).unwrap_or_default();
        let ends = pieces.first().zip(pieces.last());
        ends.map_or("", |(first, last)| &self.file.text[first.range.start..last.range.end])
    }

    fn at(&self, at: usize) -> &'static str {
        self.code(at..at.saturating_add(1))
    }

    fn before(&self, at: usize, steps: usize) -> &'static str {
        at.checked_sub(steps).map_or("", |at| self.at(at))
    }

    fn is_word(&self, at: usize) -> bool {
        matches!(self.pieces.get(at), Some(Piece { lexeme: Lexeme::Word, .. }))
    }

    fn string(&self, at: usize) -> Option<&Text> {
        match &self.pieces.get(at)?.lexeme {
            Lexeme::String(text) | Lexeme::Formatted(text) => Some(text),
            Lexeme::Word | Lexeme::Sign => None,
        }
    }

    fn bind(&mut self, name: &'static str, meaning: Meaning) {
        self.strings.names.entry(name).and_modify(|it| *it = Meaning::Unknown).or_insert(meaning);
    }

    /// Reads a JavaScript `import` from a relative path, and returns where it ends.
    fn import(&mut self, start: usize) -> Option<usize> {
        (self.host == Host::JavaScript && self.at(start) == "import").then_some(())?;
        let path = (start..start + MAX_PIECES).find(|&at| self.string(at).is_some())?;
        let from = self.at(path).trim_matches(['"', '\'']);
        (self.before(path, 1) == "from" && from.starts_with('.')).then_some(())?;
        for at in start + 1..path - 1 {
            let name = match (self.before(at, 1), self.at(at + 1)) {
                (_, "as") => continue,
                ("import", _) => "default",
                ("as", _) => self.before(at, 2),
                _ => self.at(at),
            };
            if self.is_word(at) {
                self.bind(self.at(at), Meaning::Imported { from, name });
            }
        }
        Some(path + 1)
    }

    /// Keeps the string or constant number that starts at a piece, if any. Returns where to go on.
    fn value(&mut self, start: usize) -> usize {
        let name = self.bound_name(start);
        let is_number = self.at(start).starts_with(|first: char| first.is_ascii_digit());
        let found =
            if is_number { name.and_then(|it| self.number(start, it)) } else { self.sum(start) };
        let Some((text, end)) = found else {
            name.into_iter().for_each(|name| self.bind(self.at(name), Meaning::Unknown));
            return start + 1;
        };
        if let Some(name) = name {
            // A method, as in `.replace(..)`, makes another value of it.
            let is_changed = self.at(end) == "."
                && !matches!(self.at(end + 1), "trim" | "strip" | "to_string" | "to_owned");
            let meaning = Meaning::Text(self.strings.all.len());
            self.bind(self.at(name), if is_changed { Meaning::Unknown } else { meaning });
        }
        self.strings.all.push(Embedded { file: self.file, text, unit: OnceLock::new() });
        end
    }

    /// The position of `name` in `name = ` or `name: Type = ` before a value.
    fn bound_name(&self, value: usize) -> Option<usize> {
        (self.before(value, 1) == "=" && self.at(value) != "=").then_some(())?;
        let is_type = |at: &usize| self.is_word(*at) || "&'[]".contains(self.at(*at));
        let on_line = |at: &usize| !self.code(*at..value).contains('\n');
        let mut earlier = (value.saturating_sub(8)..value - 1).rev().take_while(on_line);
        let colon = earlier.find(|at| !is_type(at)).filter(|&at| self.at(at) == ":");
        let colon = colon.filter(|&at| self.host != Host::C && self.before(at, 1) != ":");
        // C has `name[] =`, and `name += ..` gives a second value.
        let skipped = [("]", 2), ("+", 1)].into_iter().find(|it| self.before(value, 2) == it.0);
        let end = colon.unwrap_or_else(|| (value - 1).saturating_sub(skipped.map_or(0, |it| it.1)));
        end.checked_sub(1).filter(|&name| self.is_word(name))
    }

    /// A whole number that is the value of a constant.
    fn number(&self, at: usize, name: usize) -> Option<(Text, usize)> {
        let is_constant = match self.host {
            Host::Python => !self.at(name).contains(char::is_lowercase),
            _ => (1..=3).any(|back| matches!(self.before(name, back), "const" | "constexpr")),
        };
        let digits = self.at(at).replace('_', "");
        let digits =
            digits.trim_end_matches("usize").trim_end_matches("u32").trim_end_matches("i32");
        let is_alone = matches!(self.at(at + 1), ";" | "")
            || self.is_word(at + 1) && self.code(at..at + 2).contains('\n');
        let mut text = Text::default();
        text.push_str(&crate::cli::text::integer(digits)?.to_string(), self.pieces[at].range.start);
        (is_constant && is_alone).then_some((text, at + 1))
    }

    /// Strings and other operands that `+` joins, or that simply follow one another.
    fn sum(&self, start: usize) -> Option<(Text, usize)> {
        let (mut text, mut at, mut has_string) = (Text::default(), start, false);
        loop {
            at += usize::from(at > start && self.at(at) == "&");
            let end = match self.string_operand(at, &mut text) {
                Some(end) => {
                    has_string = true;
                    end
                }
                None if self.is_word(at) && (has_string || self.at(at + 1) == "+") => {
                    has_string |= self.names_string(self.at(at));
                    let end = self.end_of_operand(at);
                    self.push_operand(at..end, &mut text);
                    end
                }
                None if has_string && self.at(at) == "(" => {
                    let end = self.end_of_operand(at);
                    self.push_operand(at..end, &mut text);
                    end
                }
                None => return has_string.then_some((text, at)),
            };
            let is_on_line = !self.file.text[self.pieces[end - 1].range.end
                ..self.pieces.get(end).map_or(self.file.text.len(), |it| it.range.start)]
                .contains('\n');
            let is_adjacent = self.string(end).is_some()
                && (self.host == Host::C
                    || self.host == Host::Python && (is_on_line || self.before(start, 1) == "("));
            at = match self.at(end) {
                "+" if self.at(end + 1) != "=" && (has_string || end - start < MAX_PIECES) => {
                    end + 1
                }
                _ if is_adjacent => end,
                _ => return has_string.then_some((text, end)),
            };
        }
    }

    fn names_string(&self, name: &str) -> bool {
        self.strings.names.get(name).is_some_and(|meaning| *meaning != Meaning::Unknown)
    }

    /// Adds a string to a text, in any of the forms that make one, and returns where it ends.
    fn string_operand(&self, at: usize, text: &mut Text) -> Option<usize> {
        let is_macro = self.at(at + 1) == "!" && self.at(at + 2) == "(";
        let is_tag =
            self.host == Host::JavaScript && self.is_word(at) && self.at(at + 1).starts_with('`');
        let (parts, separator, end) = match self.at(at) {
            "include_str" if is_macro => {
                let line = format!("\n#include \"{}\"\n", self.string(at + 3)?.text);
                text.push_str(&line, self.pieces[at].range.start);
                return Some((at + 5).min(self.pieces.len()));
            }
            "format" | "formatdoc" if is_macro => {
                let (parts, end) = self.arguments(at + 2)?;
                self.format(self.string(at + 3)?, &parts[1..], text);
                return Some(end);
            }
            "concat" if is_macro => self.arguments(at + 2).map(|(parts, end)| (parts, "", end))?,
            "[" if self.string(at + 1).is_some() || self.names_string(self.at(at + 1)) => {
                let (parts, end) = self.arguments(at)?;
                let is_joined = self.at(end + 1) == "join" || self.before(at, 2) == "join";
                (parts, is_joined.then_some("\n")?, end)
            }
            _ if is_tag => return self.string_operand(at + 1, text),
            _ => return self.literal(at, text),
        };
        for part in parts {
            self.push_operand(part.clone(), text);
            text.push_str(separator, self.pieces[part.start].range.start);
        }
        let is_call = self.at(end + 1) == "join" && self.at(end + 2) == "(";
        Some(if is_call { self.arguments(end + 2)?.1 } else { end })
    }

    fn literal(&self, at: usize, text: &mut Text) -> Option<usize> {
        let string = self.string(at)?;
        if self.code(at + 1..at + 4) == ".format("
            && let Some((parts, end)) = self.arguments(at + 3)
        {
            self.format(string, &parts, text);
            return Some(end);
        }
        if self.host == Host::Python && self.at(at + 1) == "%" {
            percent_format(string, text);
        } else if matches!(self.pieces[at].lexeme, Lexeme::Formatted(_))
            || doubles_braces(&string.text)
        {
            self.format(string, &[], text);
        } else {
            text.append(string, 0..string.text.len());
        }
        Some(at + 1)
    }

    /// The parts of the list that opens at a piece, and where it ends. It holds no list of lists.
    fn arguments(&self, open: usize) -> Option<(Vec<Range<usize>>, usize)> {
        let (mut parts, mut start, mut depth) = (Vec::new(), open + 1, 0);
        for at in open + 1.. {
            match self.at(at) {
                _ if at - start > MAX_PIECES => return None,
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" if depth > 0 => depth -= 1,
                sign @ (")" | "]" | ",") if depth == 0 => {
                    parts.extend(Some(start..at).filter(|part| !part.is_empty()));
                    start = at + 1;
                    if sign != "," {
                        break;
                    }
                }
                _ => {}
            }
        }
        Some((parts, start))
    }

    /// Where a name ends, with its members, calls and indices.
    fn end_of_operand(&self, start: usize) -> usize {
        let mut at = start + usize::from(self.is_word(start));
        while at - start < MAX_PIECES {
            at = match self.at(at) {
                "(" | "[" if let Some((_, end)) = self.arguments(at) => end,
                "." if self.is_word(at + 1) => at + 2,
                ":" if self.at(at + 1) == ":" && self.is_word(at + 2) => at + 3,
                _ => break,
            };
        }
        at.max(start + 1)
    }

    /// Adds a string, a number, or a placeholder that is named for some other expression.
    fn push_operand(&self, part: Range<usize>, text: &mut Text) {
        let mut own = Text::default();
        let written = self.pieces[part.start].range.start..self.pieces[part.end - 1].range.end;
        let code = self.code(part.clone()).trim_start_matches('&');
        let converted = ["std::to_string(", "str(", "String("].iter();
        let inner = converted.filter_map(|call| code.strip_prefix(call)?.strip_suffix(')')).next();
        if self.string_operand(part.start, &mut own) == Some(part.end) {
            text.append(&own, 0..own.text.len());
        } else if code.parse::<f64>().is_ok() && code.starts_with(char::is_numeric) {
            text.push_str(code, written.start);
        } else {
            text.push_hole(inner.unwrap_or(code), written);
        }
    }

    /// Rust's and Python's formatting, in which `{{` is a brace and `{..}` takes an argument.
    fn format(&self, template: &Text, arguments: &[Range<usize>], text: &mut Text) {
        let (mut at, mut positions) = (0, 0..);
        while let Some(offset) = template.text[at..].find(['{', '}']) {
            let (brace, rest) = (at + offset, &template.text[at + offset..]);
            let is_doubled = rest.starts_with("{{") || rest.starts_with("}}");
            let close = rest[1..].find(['{', '}']).filter(|_| rest.starts_with('{') && !is_doubled);
            let Some(length) = close else {
                text.append(template, at..brace + 1);
                at = brace + 1 + usize::from(is_doubled);
                continue;
            };
            text.append(template, at..brace);
            at = brace + length + 2;
            let name = rest[1..=length].split([':', '!']).next().unwrap_or_default().trim();
            let position = if name.is_empty() { positions.next() } else { name.parse().ok() };
            let named = |part: &&Range<usize>| {
                self.at(part.start) == name && self.at(part.start + 1) == "="
            };
            let value =
                arguments.iter().take(MAX_PIECES).find(named).map(|part| part.start + 2..part.end);
            let is_known = |value: &Range<usize>| {
                !value.is_empty()
                    && (!self.is_word(value.start)
                        || value.len() == 1 && self.at(value.start).starts_with(char::is_numeric)
                        || self.names_string(self.code(value.clone()))
                        || self.at(value.start) == "include_str")
            };
            match value.filter(is_known).or(position.and_then(|it| arguments.get(it).cloned())) {
                Some(argument) => self.push_operand(argument, text),
                None => {
                    let name = position.map_or(name.to_owned(), |position| position.to_string());
                    let [start, last] = [brace, at - 1].map(|at| template.origins[at] as usize);
                    text.push_hole(&name, start..last + 1);
                }
            }
        }
        text.append(template, at..template.text.len());
    }
}

/// Whether a string is a template for formatting elsewhere, as its first function's brace shows.
fn doubles_braces(text: &str) -> bool {
    let function = text.find("fn ").or(text.find("void ")).map(|at| &text[at..]);
    let opens = |line: &str| line.trim_end().ends_with("{{") || line.contains(") {{ ");
    function.is_some_and(|it| {
        it.lines().any(opens) && !it.lines().any(|line| line.trim_end().ends_with(" {"))
    })
}

/// Python's `%`, whose `%(name)s` has a name and whose `%d` is known by its position.
fn percent_format(template: &Text, text: &mut Text) {
    let (mut at, mut positions) = (0, 0..);
    while let Some(offset) = template.text[at..].find('%') {
        let (sign, rest) = (at + offset, &template.text[at + offset + 1..]);
        let named = rest.strip_prefix('(').and_then(|it| Some(&it[..it.find([')', '%'])?]));
        let skipped = named.map_or(0, |name| name.len() + 2);
        let kind = rest
            .get(skipped..)
            .and_then(|it| it.find(|it: char| it.is_ascii_alphabetic() || it == '%'));
        let Some(kind) = kind else { break };
        text.append(template, at..sign + usize::from(rest.starts_with('%')));
        at = sign + skipped + kind + 2;
        if !rest.starts_with('%') {
            let name =
                named.map_or_else(|| positions.next().unwrap_or(0).to_string(), str::to_owned);
            let [start, last] = [sign, at - 1].map(|at| template.origins[at] as usize);
            text.push_hole(&name, start..last + 1);
        }
    }
    text.append(template, at..template.text.len());
}
