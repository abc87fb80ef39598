//! Finds the branches of an `#if` or of WESL's `@if`.

use crate::cli::problem::Problem;
use crate::cli::text::{Token, Tokens};

#[derive(Clone, Copy)]
pub enum Test<'t> {
    Holds(&'t [Token]),
    /// `#ifdef`, or with `false`, `#ifndef`.
    Defined(&'t Token, bool),
    Otherwise,
}

pub struct Branch<'t> {
    pub head: &'t Token,
    pub test: Test<'t>,
    pub body: &'t [Token],
}

/// The branches of the `#if` that some tokens start with, and how many tokens they take.
pub fn of_directive(tokens: &[Token]) -> Result<(Vec<Branch<'_>>, usize), Problem> {
    let (mut branches, mut head, mut depth) = (Vec::new(), 0, 0);
    for (at, token) in tokens.iter().enumerate().skip(1) {
        match token.directive() {
            Some("if" | "ifdef" | "ifndef") => depth += 1,
            Some("endif") if depth > 0 => depth -= 1,
            Some(word @ ("else" | "elif" | "elifdef" | "elifndef" | "endif")) if depth == 0 => {
                let start = tokens.end_of_line(head).min(at);
                let test = test(&tokens[head], &tokens[head + 1..start])?;
                branches.push(Branch { head: &tokens[head], test, body: &tokens[start..at] });
                if word == "endif" {
                    return Ok((branches, tokens.end_of_line(at)));
                }
                head = at;
            }
            _ => {}
        }
    }
    Err(Problem::new(format!("this `{}` has no `#endif`", tokens[0].text)).at(tokens[0].place))
}

fn test<'t>(head: &Token, line: &'t [Token]) -> Result<Test<'t>, Problem> {
    // naga_oil writes `#else ifdef`.
    let (word, line) = match (head.directive().unwrap_or_default(), line) {
        ("else", [word, rest @ ..]) if word.text.starts_with("if") => (word.text, rest),
        other => other,
    };
    match (word.trim_start_matches("el"), line) {
        _ if word == "else" => Ok(Test::Otherwise),
        ("ifdef", [name, ..]) => Ok(Test::Defined(name, true)),
        ("ifndef", [name, ..]) => Ok(Test::Defined(name, false)),
        ("if", [_, ..]) => Ok(Test::Holds(line)),
        _ => Err(Problem::new(format!("this `{}` needs a condition", head.text)).at(head.place)),
    }
}

/// The same for an `@if`, each of whose branches is one item.
pub fn of_attribute(tokens: &[Token]) -> (Vec<Branch<'_>>, usize) {
    let (mut branches, mut at) = (Vec::new(), 0);
    loop {
        let (test, start) = if tokens.has(at, &["@", if at == 0 { "if" } else { "elif" }, "("]) {
            (Test::Holds(tokens.inside(at + 2)), tokens.end_of_attribute(at))
        } else if tokens.has(at, &["@", "else"]) {
            (Test::Otherwise, at + 2)
        } else {
            return (branches, at);
        };
        let end = tokens.end_of_item(start);
        branches.push(Branch { head: &tokens[at], test, body: &tokens[start..end] });
        at = end;
        if let Test::Otherwise = test {
            return (branches, at);
        }
    }
}

impl Branch<'_> {
    /// Whether it guards an include or gives a default, so that its name is not the host's to set.
    pub fn defines_what_it_lacks(&self) -> bool {
        let name = match self.test {
            Test::Defined(name, false) => Some(name),
            Test::Holds(test) if test.has(0, &["!", "defined"]) && test.len() <= 5 => {
                test[2..].iter().find(|token| token.is_name())
            }
            _ => None,
        };
        let defines = |name: &Token, pair: &[Token]| {
            pair[0].directive() == Some("define") && pair[1].is(name.text)
        };
        name.is_some_and(|name| self.body.windows(2).any(|pair| defines(name, pair)))
    }

    /// Whether it can change code outside itself, other than by declaring a name.
    pub fn reaches_far(&self) -> bool {
        self.body.iter().enumerate().any(|(at, token)| match token.directive() {
            Some("define" | "undef" | "include" | "error") => true,
            Some("import") => !self.body.has(at + 2, &[":", ":"]),
            _ => false,
        })
    }

    /// The names that it may declare or import, if it stands among declarations.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        let body = if self.body.has(0, &["{"]) { self.body.inside(0) } else { self.body };
        let (mut depth, mut is_import) = (0, false);
        body.iter().enumerate().filter_map(move |(at, token)| {
            let declared = body.declared_name(at).filter(|_| depth == 0);
            depth += token.nesting();
            is_import |= token.is("import") || token.directive() == Some("import");
            is_import &= declared.is_none();
            // An `enable` is an item of its own, and so no part of the declaration beside it.
            let imported = Some(at).filter(|_| is_import && token.is_name() || token.is("enable"));
            declared.or(imported).map(|at| body[at].text)
        })
    }
}
