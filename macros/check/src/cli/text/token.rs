//! Tokens, and how to find the extent of brackets, attributes and statements among them.

use super::Place;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A name, a keyword, or the digits and letters of a number.
    Word,
    /// One character. The characters of a longer operator have no gap between them.
    Sign,
    /// Text in quotes, with the quotes.
    Quoted,
    /// The word of `#ifdef` or the like, with its `#`.
    Directive,
    /// A hole that the host fills. Its text is the name alone.
    Placeholder,
}

/// What separates a token from the one before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    None,
    Space,
    Line,
}

#[derive(Clone, Copy)]
pub struct Token {
    pub text: &'static str,
    pub kind: Kind,
    pub gap: Gap,
    pub place: Place,
}

impl Token {
    pub fn is(&self, text: &str) -> bool {
        self.text == text && self.kind != Kind::Placeholder
    }

    pub fn is_name(&self) -> bool {
        self.kind == Kind::Word && !self.text.starts_with(|first: char| first.is_ascii_digit())
    }

    /// How it changes the depth of brackets.
    pub fn nesting(&self) -> isize {
        match (self.kind, self.text) {
            (Kind::Sign, "(" | "[" | "{") => 1,
            (Kind::Sign, ")" | "]" | "}") => -1,
            _ => 0,
        }
    }

    /// The word of a directive.
    pub fn directive(&self) -> Option<&'static str> {
        (self.kind == Kind::Directive).then(|| self.text[1..].trim_start())
    }

    pub fn unquoted(&self) -> &'static str {
        self.text.trim_matches('"')
    }

    /// Other code that stands in its place.
    pub fn respelled(&self, text: &'static str) -> Token {
        let kind = if text.starts_with(char::is_alphanumeric) { Kind::Word } else { Kind::Sign };
        Token { text, kind, gap: Gap::Space, place: self.place }
    }
}

/// An integer as a shader writes it.
pub fn integer(text: &str) -> Option<i64> {
    let digits = text.trim_end_matches(['u', 'U', 'i', 'l', 'L']);
    match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(digits) => i64::from_str_radix(digits, 16).ok(),
        None => digits.parse().ok(),
    }
}

/// Each `end_of_*` takes the position at which something starts, and gives the position after it.
pub trait Tokens: AsRef<[Token]> {
    /// Whether these texts stand at a position.
    fn has(&self, at: usize, texts: &[&str]) -> bool {
        let found = self.as_ref().get(at..at.saturating_add(texts.len()));
        found.is_some_and(|found| found.iter().zip(texts).all(|(token, text)| token.is(text)))
    }

    /// The first token from `start` on that passes a test, outside any brackets that open on the
    /// way. The search ends at a bracket that closes and did not open.
    fn find_outer(&self, start: usize, mut test: impl FnMut(&Token) -> bool) -> usize {
        let (tokens, mut depth) = (self.as_ref(), 0);
        let found = tokens.iter().skip(start).position(|token| {
            let is_found = depth == 0 && (token.nesting() < 0 || test(token));
            depth += token.nesting();
            is_found
        });
        found.map_or(tokens.len(), |offset| start + offset)
    }

    fn end_of_brackets(&self, open: usize) -> usize {
        (self.find_outer(open + 1, |_| false) + 1).min(self.as_ref().len())
    }

    /// The parts of a list between its commas.
    fn split_list(&self) -> Vec<&[Token]> {
        let (tokens, mut parts, mut start) = (self.as_ref(), Vec::new(), 0);
        while start < tokens.len() {
            let end = self.find_outer(start, |token| token.is(","));
            parts.push(&tokens[start..end]);
            start = end + 1;
        }
        parts
    }

    /// What the brackets that open at a position hold.
    fn inside(&self, open: usize) -> &[Token] {
        self.as_ref().get(open + 1..self.find_outer(open + 1, |_| false)).unwrap_or_default()
    }

    fn end_of_line(&self, start: usize) -> usize {
        let rest = &self.as_ref()[start + 1..];
        start + 1 + rest.iter().take_while(|token| token.gap != Gap::Line).count()
    }

    fn end_of_attribute(&self, at: usize) -> usize {
        match self.has(at + 2, &["("]) {
            true => self.end_of_brackets(at + 2),
            false => (at + 2).min(self.as_ref().len()),
        }
    }

    fn end_of_attributes(&self, mut at: usize) -> usize {
        while self.has(at, &["@"]) {
            at = self.end_of_attribute(at);
        }
        at
    }

    /// A declaration, statement, member, parameter or argument, with its attributes.
    fn end_of_item(&self, start: usize) -> usize {
        const ENDS_WITH_BLOCK: [&str; 12] = [
            "{",
            "fn",
            "struct",
            "if",
            "else",
            "for",
            "while",
            "loop",
            "switch",
            "case",
            "default",
            "continuing",
        ];
        let (tokens, mut start) = (self.as_ref(), start);
        loop {
            start = self.end_of_attributes(start);
            let Some(first) = tokens.get(start) else { return tokens.len() };
            // In GLSL, a function begins with its type and its name.
            let is_function = first.is_name()
                && !matches!(first.text, "return" | "break" | "const_assert")
                && tokens.get(start + 1).is_some_and(Token::is_name)
                && self.has(start + 2, &["("]);
            let has_block = is_function || ENDS_WITH_BLOCK.contains(&first.text);
            let is_member = self.has(start + 1, &[":"]) && !self.has(start + 2, &[":"]);
            let is_import = matches!(first.text, "import" | "enable" | "requires");
            let (mut angles, mut takes_commas) = (0, has_block || is_import);
            let end = self.find_outer(start, |token| {
                angles += i32::from(token.is("<")) - i32::from(token.is(">"));
                takes_commas |= token.is("=") && !is_member;
                token.is(";")
                    || token.is("{") && has_block
                    || token.is(",") && angles <= 0 && !takes_commas
            });
            start = match tokens.get(end).map(Token::nesting) {
                Some(1) => self.end_of_brackets(end),
                Some(0) => end + 1,
                _ => return end,
            };
            if !has_block || !self.has(start, &["else"]) {
                return start;
            }
        }
    }

    /// The position of the name that a WGSL declaration's keyword introduces.
    fn declared_name(&self, keyword: usize) -> Option<usize> {
        let tokens = self.as_ref();
        let name = match tokens.get(keyword)?.text {
            "var" if self.has(keyword + 1, &["<"]) => {
                keyword + tokens[keyword..].iter().take(8).position(|token| token.is(">"))? + 1
            }
            "var" | "fn" | "struct" | "const" | "override" | "alias" => keyword + 1,
            _ => return None,
        };
        tokens.get(name)?.is_name().then_some(name)
    }

    /// The names of the functions that have `@compute`.
    fn entry_points(&self) -> Vec<Token> {
        let (tokens, mut is_compute) = (self.as_ref(), false);
        let named = (0..tokens.len()).filter_map(|at| {
            is_compute |= self.has(at, &["@", "compute"]);
            let is_entry = tokens[at].is("fn") && std::mem::take(&mut is_compute);
            tokens.get(at + 1).filter(|_| is_entry).copied()
        });
        named.collect()
    }
}

impl Tokens for [Token] {}
