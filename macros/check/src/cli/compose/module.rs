//! A preprocessed WGSL file, as its declarations and imports.

use std::collections::HashMap;
use std::ops::Range;

use super::Setting;
use super::preprocess::Choice;
use crate::cli::limits;
use crate::cli::problem::Problem;
use crate::cli::text::{Kind, Token, Tokens};

/// The parts of `a::b::c`.
pub type ItemPath = Vec<Token>;

pub struct Declaration {
    pub range: Range<usize>,
    pub is_struct: bool,
    /// The conditions within it.
    pub open: Vec<Setting>,
}

/// What a name means in a module.
#[derive(Default)]
pub struct Binding {
    pub declarations: Vec<usize>,
    pub import: Option<ItemPath>,
    /// The conditions under which it could mean something else.
    pub open: Vec<Setting>,
}

#[derive(Default)]
pub struct Module {
    pub tokens: Vec<Token>,
    pub declarations: Vec<Declaration>,
    pub names: HashMap<&'static str, Binding>,
    /// The declarations with no name, such as directives, assertions and stray text.
    pub nameless: Vec<usize>,
    /// The conditions that bear on all of it.
    pub open: Vec<Setting>,
    pub has_choices: bool,
}

impl Module {
    pub fn new(tokens: Vec<Token>, choices: &[Choice]) -> Result<Module, Problem> {
        let mut module = Module { has_choices: !choices.is_empty(), ..Module::default() };
        match_brackets(&tokens)?;
        let mut start = 0;
        while start < tokens.len() {
            let keyword = tokens.end_of_attributes(start);
            let is_hole = tokens.get(keyword).is_some_and(|it| it.kind == Kind::Placeholder);
            let end = if is_hole { keyword + 1 } else { tokens.end_of_item(start).max(start + 1) };
            if tokens.has(keyword, &["import"]) {
                module.import(&tokens[keyword + 1..end], &[])?;
            } else {
                let keyword = keyword + usize::from(tokens.has(keyword, &["virtual"]));
                match tokens.declared_name(keyword) {
                    Some(name) => {
                        &mut module.names.entry(tokens[name].text).or_default().declarations
                    }
                    None => &mut module.nameless,
                }
                .push(module.declarations.len());
                let is_struct = tokens.has(keyword, &["struct"]);
                module.declarations.push(Declaration {
                    range: start..end,
                    is_struct,
                    open: vec![],
                });
            }
            start = end;
        }
        choices.iter().for_each(|choice| module.note(choice));
        Ok(Module { tokens, ..module })
    }

    pub fn has_imports(&self) -> bool {
        self.names.values().any(|binding| binding.import.is_some())
    }

    /// Files a choice under all that it can change.
    fn note(&mut self, choice: &Choice) {
        if choice.reaches_far {
            self.open.extend(&choice.open);
        }
        for name in &choice.names {
            self.names.entry(name).or_default().open.extend(&choice.open);
        }
        // One that declares nothing may be the first or last part of its neighbour.
        let (Range { start, end }, margin) = (&choice.output, usize::from(choice.names.is_empty()));
        let first = self.declarations.partition_point(|it| it.range.end + margin <= *start);
        let later = self.declarations[first..].iter_mut();
        later
            .take_while(|it| it.range.start < end + margin)
            .for_each(|it| it.open.extend(&choice.open));
    }

    /// Reads a list of `path`, `path as name` and `path::{list}`.
    fn import(&mut self, list: &[Token], prefix: &[Token]) -> Result<(), Problem> {
        for item in list.split_list() {
            let item = &item[..item.len() - usize::from(item.last().is_some_and(|it| it.is(";")))];
            let Some(first) = item.first() else { continue };
            let (parts, length) = if first.is("{") { (vec![], 0) } else { path(item) };
            let path = [prefix, &parts].concat();
            limits::NESTING.check_at(path.len(), first)?;
            let name = match &item[length..] {
                [] => path[path.len() - 1],
                [word, name] if word.is("as") => *name,
                rest if let Some(open) = rest.iter().take(3).position(|token| token.is("{")) => {
                    self.import(rest.inside(open), &path)?;
                    continue;
                }
                [other, ..] => {
                    let expected = "an import is `a::b`, `a::b as c` or `a::{b, c}`";
                    return Err(Problem::new(expected).at(other.place));
                }
            };
            self.names.entry(name.text).or_default().import = Some(path);
        }
        Ok(())
    }
}

/// The path that some tokens start with, and how many tokens it takes.
pub fn path(tokens: &[Token]) -> (ItemPath, usize) {
    let mut length = 1;
    while tokens.has(length, &[":", ":"]) && tokens.get(length + 2).is_some_and(Token::is_name) {
        length += 3;
    }
    (tokens[..length].iter().step_by(3).copied().collect(), length)
}

fn match_brackets(tokens: &[Token]) -> Result<(), Problem> {
    let mut open: Vec<&Token> = Vec::new();
    let unmatched =
        |it: &Token| Problem::new(format!("this `{}` has no partner", it.text)).at(it.place);
    for token in tokens.iter().filter(|token| token.nesting() != 0) {
        if token.nesting() > 0 {
            open.push(token);
            limits::NESTING.check_at(open.len(), token)?;
            continue;
        }
        let opener = open.pop().ok_or_else(|| unmatched(token))?;
        if !matches!((opener.text, token.text), ("(", ")") | ("[", "]") | ("{", "}")) {
            return Err(unmatched(opener).at(token.place));
        }
    }
    open.pop().map_or(Ok(()), |opener| Err(unmatched(opener)))
}
