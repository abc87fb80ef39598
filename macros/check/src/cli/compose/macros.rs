//! Macros, from `#define` and from the settings.

use std::collections::HashMap;
use std::rc::Rc;

use crate::cli::limits;
use crate::cli::problem::Problem;
use crate::cli::settings::{Definition, Settings};
use crate::cli::text::{Gap, Kind, Syntax, Token, Tokens, Unit};

#[derive(Clone)]
pub enum Macro {
    /// A condition that is known to be set, or known not to be.
    Flag(bool),
    Code {
        parameters: Option<Rc<[&'static str]>>,
        body: Rc<[Token]>,
    },
}

#[derive(Clone, Default)]
pub struct Macros {
    table: HashMap<String, Macro>,
    /// How often the table has changed.
    pub version: usize,
    /// How many tokens have been handled, which a limit keeps from multiplying without end.
    steps: usize,
}

impl Macros {
    /// `site` stands in for the place of their tokens, which is always that of a use.
    pub fn of(settings: &Settings, site: &Token) -> Result<Macros, Problem> {
        let mut macros = Macros::default();
        for (name, definition) in &settings.definitions {
            let known = match *definition {
                Definition::Flag(flag) => Macro::Flag(flag),
                Definition::Code(code) => {
                    let unit =
                        Unit::lex(code, Syntax::Wgsl, &|_| site.place).map_err(|problem| {
                            Problem::new(format!("in the value of `{name}`: {}", problem.message))
                        })?;
                    Macro::Code { parameters: None, body: unit.tokens.into() }
                }
            };
            macros.set(name, known);
        }
        Ok(macros)
    }

    pub fn get(&self, name: &str) -> Option<&Macro> {
        self.table.get(name)
    }

    pub fn set(&mut self, name: &str, value: Macro) {
        self.table.insert(name.to_owned(), value);
        self.version += 1;
    }

    /// Takes what follows `#define` and the name.
    pub fn define(&mut self, name: &Token, rest: &[Token]) {
        let is_function = rest.first().is_some_and(|open| open.is("(") && open.gap == Gap::None);
        let names = || rest.inside(0).iter().filter(|it| it.is_name()).map(|it| it.text).collect();
        let body = &rest[if is_function { rest.end_of_brackets(0) } else { 0 }..];
        self.set(name.text, Macro::Code { parameters: is_function.then(names), body: body.into() });
    }

    pub fn step(&mut self, count: usize, token: &Token) -> Result<(), Problem> {
        self.steps += count;
        limits::TOKENS.check_at(self.steps, token)
    }

    /// What the settings or a `#define` give for a placeholder, as it is written or by its name.
    pub fn value(&self, placeholder: &Token) -> Option<Vec<Token>> {
        let mut value = match self.get(placeholder.place.text()).or(self.get(placeholder.text))? {
            Macro::Flag(flag) => vec![placeholder.respelled(if *flag { "true" } else { "false" })],
            Macro::Code { body, .. } => body.to_vec(),
        };
        value.iter_mut().for_each(|token| token.place = placeholder.place);
        Some(value)
    }

    /// Expands the first token, or copies it if it is no macro. Returns how many tokens that took.
    /// `active` has the macros being expanded, which stay as they are within themselves.
    pub fn expand(
        &mut self,
        tokens: &[Token],
        active: &mut Vec<&'static str>,
        out: &mut Vec<Token>,
    ) -> Result<usize, Problem> {
        let name = &tokens[0];
        let known = self.get(name.text).filter(|_| name.is_name() && !active.contains(&name.text));
        let (parameters, body, length) = match known.cloned() {
            Some(Macro::Code { parameters: None, body }) => (Rc::default(), body, 1),
            Some(Macro::Code { parameters: Some(names), body }) if tokens.has(1, &["("]) => {
                (names, body, tokens.end_of_brackets(1))
            }
            _ => {
                self.step(1, name)?;
                out.push(*name);
                return Ok(1);
            }
        };
        limits::NESTING.check_at(active.len(), name)?;
        self.step(length, name)?;
        let mut arguments = Vec::new();
        // An argument may use the macro that it is given to, but still counts towards the depth.
        active.push("");
        for argument in tokens[..length].inside(1).split_list() {
            arguments.push(self.expand_all(argument, active)?);
        }
        active.pop();
        let (mut replaced, mut is_pasted) = (Vec::new(), false);
        for token in body.iter() {
            if token.is("#") {
                is_pasted = true;
                continue;
            }
            let position = parameters.iter().position(|&parameter| token.is(parameter));
            let own = [Token { place: name.place, ..*token }];
            let part = position.map_or(&own[..], |at| arguments.get(at).map_or(&[], Vec::as_slice));
            self.step(part.len(), name)?;
            let Some((first, rest)) = part.split_first() else { continue };
            let gap = match std::mem::take(&mut is_pasted) {
                true => Gap::None,
                false if position.is_some() || replaced.is_empty() => Gap::Space,
                false => token.gap.min(Gap::Space),
            };
            push_joined(&mut replaced, Token { gap, place: name.place, ..*first });
            replaced.extend(rest.iter().map(|part| Token { place: name.place, ..*part }));
        }
        active.push(name.text);
        let expanded = self.expand_all(&replaced, active);
        active.pop();
        out.extend(expanded?);
        Ok(length)
    }

    pub fn expand_all(
        &mut self,
        mut tokens: &[Token],
        active: &mut Vec<&'static str>,
    ) -> Result<Vec<Token>, Problem> {
        let mut out = Vec::new();
        while !tokens.is_empty() {
            tokens = &tokens[self.expand(tokens, active, &mut out)?..];
        }
        Ok(out)
    }
}

/// Adds a token. Words with no gap between them, as `{SIZE}u` leaves, become one.
pub fn push_joined(tokens: &mut Vec<Token>, token: Token) {
    /// Past this, joining again and again would take more than linear time.
    const MAX_JOINED: usize = 256;
    match tokens.last_mut() {
        Some(last)
            if (last.kind, token.kind, token.gap) == (Kind::Word, Kind::Word, Gap::None)
                && last.text.len() + token.text.len() <= MAX_JOINED =>
        {
            last.text = [last.text, token.text].concat().leak();
            last.place = last.place.through(token.place);
        }
        _ => tokens.push(token),
    }
}
