//! Reads host code just far enough to find its strings, and what stands around them.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Host {
    Rust,
    /// Also TypeScript.
    JavaScript,
    Python,
    /// Also C++.
    C,
}

/// How deeply JavaScript's templates are followed into one another.
const MAX_TEMPLATES: usize = 32;

/// A string's contents, with the position in its file of each byte.
#[derive(Clone, Default)]
pub struct Text {
    pub text: String,
    pub origins: Vec<u32>,
}

impl Text {
    pub fn push(&mut self, character: char, origin: usize) {
        self.text.push(character);
        self.origins.resize(self.text.len(), origin as u32);
    }

    pub fn push_str(&mut self, text: &str, origin: usize) {
        text.chars().for_each(|character| self.push(character, origin));
    }

    pub fn append(&mut self, other: &Text, part: Range<usize>) {
        self.text += &other.text[part.clone()];
        self.origins.extend(&other.origins[part]);
    }

    /// Adds a placeholder for an expression that the host puts in, written at some bytes.
    pub fn push_hole(&mut self, expression: &str, written: Range<usize>) {
        /// The most characters of an expression that name it.
        const LONGEST: usize = 90;
        let name = expression.split_whitespace().collect::<Vec<_>>().join(" ");
        let name: String = name.replace(['{', '}'], "").chars().take(LONGEST).collect();
        self.push_str(&format!("${{{name}"), written.start);
        self.push('}', written.end - 1);
    }
}

pub enum Lexeme {
    Word,
    Sign,
    String(Text),
    /// One of Python's f-strings.
    Formatted(Text),
}

pub struct Piece {
    pub lexeme: Lexeme,
    pub range: Range<usize>,
}

pub struct Scanner<'a> {
    code: &'a str,
    host: Host,
    at: usize,
    /// Whether an operand has just ended, so that `/` divides.
    follows_operand: bool,
    templates: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(code: &'a str, host: Host) -> Self {
        Scanner { code, host, at: 0, follows_operand: false, templates: 0 }
    }

    fn rest(&self) -> &'a str {
        &self.code[self.at..]
    }

    fn bump(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|character| self.at += character.len_utf8())
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.rest().starts_with(text);
        self.at += if is_next { text.len() } else { 0 };
        is_next
    }

    fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|character| !test(character)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn skip_comments(&mut self) {
        loop {
            self.take_while(char::is_whitespace);
            if self.eat(if self.host == Host::Python { "#" } else { "//" }) {
                self.take_while(|character| character != '\n');
            } else if self.host != Host::Python && self.eat("/*") {
                self.at += self.rest().find("*/").map_or(self.rest().len(), |end| end + 2);
            } else if !self.eat("\\\n") {
                return;
            }
        }
    }

    /// The string that starts here, after a word that may be its prefix.
    fn string(&mut self, prefix: &str) -> Option<Lexeme> {
        let rest = self.rest();
        let quote = |ends: &[&'static str]| ends.iter().copied().find(|end| rest.starts_with(end));
        let (opening, closing, is_raw) = match (self.host, prefix) {
            (Host::Rust, "r" | "br" | "cr") => {
                let hashes = &rest[..rest.len() - rest.trim_start_matches('#').len()];
                rest[hashes.len()..].starts_with('"').then_some(())?;
                (hashes.len() + 1, format!("\"{hashes}"), true)
            }
            (Host::C, "R" | "u8R" | "LR" | "uR" | "UR") => {
                let open =
                    rest.strip_prefix('"')?.bytes().take(17).position(|byte| byte == b'(')?;
                (open + 2, format!("){}\"", &rest[1..=open]), true)
            }
            // A lifetime has no closing quote.
            (Host::Rust, "" | "b" | "c") => {
                let is_char = rest.starts_with("'\\") || rest.chars().nth(2) == Some('\'');
                (1, quote(if is_char { &["\"", "'"] } else { &["\""] })?.to_owned(), false)
            }
            (Host::C, "" | "u8" | "L" | "u" | "U") => (1, quote(&["\"", "'"])?.to_owned(), false),
            (Host::JavaScript, "") => (1, quote(&["\"", "'", "`"])?.to_owned(), false),
            (Host::Python, _)
                if prefix.len() <= 2 && prefix.chars().all(|it| "rRfFbBuU".contains(it)) =>
            {
                let closing = quote(&["\"\"\"", "'''", "\"", "'"])?;
                (closing.len(), closing.to_owned(), prefix.contains(['r', 'R']))
            }
            _ => return None,
        };
        self.at += opening;
        let text = self.contents(&closing, is_raw);
        Some(if prefix.contains(['f', 'F']) {
            Lexeme::Formatted(text)
        } else {
            Lexeme::String(text)
        })
    }

    fn contents(&mut self, closing: &str, is_raw: bool) -> Text {
        // A stray quote, as in JSX, then does no harm past its line.
        let ends_with_line = matches!(closing, "\"" | "'") && self.host != Host::Rust;
        let mut text = Text::default();
        while !self.eat(closing) {
            let start = self.at;
            if closing == "`" && self.templates < MAX_TEMPLATES && self.eat("${") {
                let end = self.skip_expression();
                text.push_hole(&self.code[start + 2..end], start..self.at);
                continue;
            }
            match self.bump() {
                None => break,
                Some('\n') if ends_with_line => break,
                Some('\\') if !is_raw => {
                    self.escape().into_iter().for_each(|it| text.push(it, start))
                }
                Some('\\') if self.host == Host::Python => {
                    text.push('\\', start);
                    self.bump().into_iter().for_each(|it| text.push(it, start + 1));
                }
                Some(character) => text.push(character, start),
            }
        }
        text
    }

    /// The character that follows a backslash stands for this.
    fn escape(&mut self) -> Option<char> {
        let letter = self.bump()?;
        let digits = match letter {
            '\n' => return None,
            'n' | 'r' => return Some('\n'),
            't' | 'v' | 'f' | '0' => return Some(' '),
            'u' if self.eat("{") => (self.take_while(|it| it.is_ascii_hexdigit()), self.eat("}")).0,
            'u' | 'x' => {
                let digits = self.rest().get(..if letter == 'u' { 4 } else { 2 })?;
                digits.bytes().all(|byte| byte.is_ascii_hexdigit()).then(|| self.eat(digits))?;
                digits
            }
            other => return Some(other),
        };
        char::from_u32(u32::from_str_radix(digits, 16).ok()?)
    }

    /// Goes past the brace that ends an expression in a template, and returns where that is.
    fn skip_expression(&mut self) -> usize {
        let (code, mut depth) = (self.code, 0);
        (self.templates, self.follows_operand) = (self.templates + 1, false);
        let closing = self.find(|piece| {
            depth += i32::from(&code[piece.range.clone()] == "{");
            depth -= i32::from(&code[piece.range.clone()] == "}");
            depth < 0
        });
        self.templates -= 1;
        closing.map_or(code.len(), |piece| piece.range.start)
    }

    /// Goes past the rest of a regular expression, which may hold quotes.
    fn skip_pattern(&mut self) {
        let mut is_class = false;
        while let Some(character) = self.bump() {
            match character {
                '\\' => _ = self.bump(),
                '[' | ']' => is_class = character == '[',
                '/' if !is_class => return,
                '\n' => return,
                _ => {}
            }
        }
    }
}

impl Iterator for Scanner<'_> {
    type Item = Piece;

    fn next(&mut self) -> Option<Piece> {
        self.skip_comments();
        let start = self.at;
        let word = self.take_while(|it| it.is_alphanumeric() || it == '_' || it == '$');
        let lexeme = match self.string(word) {
            Some(string) => string,
            None if !word.is_empty() => Lexeme::Word,
            None => {
                let is_tag = self.code[..start].ends_with('<');
                if self.bump()? == '/'
                    && self.host == Host::JavaScript
                    && !self.follows_operand
                    && !is_tag
                {
                    self.skip_pattern();
                }
                Lexeme::Sign
            }
        };
        self.follows_operand = match lexeme {
            Lexeme::Sign => matches!(&self.code[start..self.at], ")" | "]" | "}" | "+" | "-"),
            _ => !matches!(word, "return" | "case" | "typeof"),
        };
        Some(Piece { lexeme, range: start..self.at })
    }
}
