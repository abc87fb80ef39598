//! Applies conditions, includes, macros and placeholders to one file, for one combination.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::branches::{self, Branch, Test};
use super::condition::Condition;
use super::macros::{Macro, Macros, push_joined};
use super::{Combination, Composer, Setting};
use crate::cli::limits;
use crate::cli::problem::Problem;
use crate::cli::text::{Gap, Kind, Place, Syntax, Token, Tokens, Unit};

/// A host's constant with no more tokens than this is shown where it is used.
const SHORT_CONSTANT: usize = 8;

/// An `#if` or `@if` whose outcome the settings leave open.
pub struct Choice {
    pub open: Vec<Setting>,
    /// The tokens that it left.
    pub output: Range<usize>,
    /// What any of its branches declares or imports.
    pub names: Vec<&'static str>,
    pub reaches_far: bool,
    pub place: Place,
}

pub struct Preprocessor<'a, 'c> {
    composer: &'a mut Composer<'c>,
    combination: &'a Combination,
    pub macros: Macros,
    pub tokens: Vec<Token>,
    pub choices: Vec<Choice>,
    /// The version of the macros at which each unit was last included, by the unit's address.
    included: HashMap<usize, usize>,
    /// The names in the settings that the shader itself declares.
    declared: HashSet<&'static str>,
    /// How many brackets are open in the output.
    brackets: isize,
    depth: usize,
    /// The gap before the placeholder whose value comes next.
    gap: Option<Gap>,
}

impl<'a, 'c> Preprocessor<'a, 'c> {
    pub fn new(
        composer: &'a mut Composer<'c>,
        combination: &'a Combination,
        macros: Macros,
    ) -> Self {
        let (tokens, choices, included, declared) = Default::default();
        let (brackets, depth, gap) = Default::default();
        Self {
            composer,
            combination,
            macros,
            tokens,
            choices,
            included,
            declared,
            brackets,
            depth,
            gap,
        }
    }

    /// Among declarations, a second copy with the same macros could only declare them twice.
    pub fn include(&mut self, unit: &Unit, is_once: bool) -> Result<(), Problem> {
        let earlier = self.included.insert(std::ptr::from_ref(unit).addr(), self.macros.version);
        let is_once = is_once
            || unit
                .tokens
                .windows(2)
                .any(|it| it[0].directive() == Some("pragma") && it[1].is("once"));
        if earlier.is_some_and(|at| is_once || at == self.macros.version && self.brackets == 0) {
            return Ok(());
        }
        self.composer.enter(unit);
        self.run(&unit.tokens)
    }

    fn run(&mut self, mut tokens: &[Token]) -> Result<(), Problem> {
        self.depth += 1;
        while let Some(first) = tokens.first() {
            limits::NESTING.check_at(self.depth, first)?;
            let length = match first.kind {
                Kind::Directive => self.directive(tokens)?,
                Kind::Placeholder => self.fill(first).map(|()| 1)?,
                _ if tokens.has(0, &["@", "if", "("]) => self.attribute(tokens)?,
                // The names in a path are another module's.
                _ if first.is("import") => self.copy(&tokens[..tokens.end_of_item(0)])?,
                _ if tokens.has(0, &[":", ":"]) => self.copy(&tokens[..tokens.len().min(3)])?,
                // glslang expands its own macros.
                _ if self.composer.syntax == Syntax::Glsl => self.copy(&tokens[..1])?,
                _ => self.expand(tokens)?,
            };
            tokens = &tokens[length..];
        }
        self.depth -= 1;
        Ok(())
    }

    fn push(&mut self, token: Token) {
        self.brackets += token.nesting();
        let gap = self.gap.take().unwrap_or(token.gap);
        push_joined(&mut self.tokens, Token { gap, ..token });
    }

    fn copy(&mut self, tokens: &[Token]) -> Result<usize, Problem> {
        self.macros.step(tokens.len(), &tokens[0])?;
        tokens.iter().for_each(|&token| self.push(token));
        Ok(tokens.len())
    }

    fn expand(&mut self, tokens: &[Token]) -> Result<usize, Problem> {
        // In `const SIZE = {SIZE};` the value is for the placeholder alone.
        let name = tokens[0].text;
        if self
            .tokens
            .last()
            .is_some_and(|last| matches!(last.text, "const" | "override" | "let" | "var"))
            && self.composer.settings.definitions.contains_key(name)
        {
            self.declared.insert(name);
        }
        if self.macros.get(name).is_none() || self.declared.contains(name) {
            return self.copy(&tokens[..1]);
        }
        let mut expanded = Vec::new();
        let length = self.macros.expand(tokens, &mut Vec::new(), &mut expanded)?;
        for token in expanded {
            match token.kind {
                Kind::Placeholder => self.fill(&token)?,
                _ => self.push(token),
            }
        }
        Ok(length)
    }

    /// A placeholder with no value stays, as it matters only in code that an entry point uses.
    fn fill(&mut self, placeholder: &Token) -> Result<(), Problem> {
        self.macros.step(1, placeholder)?;
        let value = match self.macros.value(placeholder) {
            Some(value) => value,
            None => match self.composer.lookup.constant(placeholder)? {
                Some(unit) if unit.tokens.len() <= SHORT_CONSTANT => {
                    unit.tokens.iter().map(|it| Token { place: placeholder.place, ..*it }).collect()
                }
                Some(unit) => {
                    self.composer.enter(unit);
                    unit.tokens.clone()
                }
                None => return self.copy(&[*placeholder]).map(drop),
            },
        };
        self.gap = self.gap.or(Some(placeholder.gap));
        self.run(&value)?;
        // After an empty value, the gaps on both sides count.
        self.gap = self.gap.filter(|&gap| gap != Gap::None);
        Ok(())
    }

    fn directive(&mut self, tokens: &[Token]) -> Result<usize, Problem> {
        let (head, length) = (&tokens[0], tokens.end_of_line(0));
        let (line, is_glsl) = (&tokens[1..length], self.composer.syntax == Syntax::Glsl);
        let refuse = |message: String| Err(Problem::new(message).at(head.place));
        self.macros.step(length, head)?;
        match (head.directive().unwrap_or_default(), line) {
            ("if" | "ifdef" | "ifndef", _) => {
                let (branches, length) = branches::of_directive(tokens)?;
                return self.choose(&branches).map(|_| length);
            }
            ("include", [_, ..]) => {
                let name = match line {
                    [name, ..] if name.kind == Kind::Quoted => name.unquoted().to_owned(),
                    _ => line.iter().map(|it| it.text).filter(|it| !"<>;".contains(it)).collect(),
                };
                let unit = self.composer.lookup.include(&name, head)?;
                return self.include(unit, false).map(|()| length);
            }
            ("import", [_, ..]) => return self.import(tokens),
            ("define", [name, rest @ ..]) => self.macros.define(name, rest),
            ("undef", [name]) => self.macros.set(name.text, Macro::Flag(false)),
            ("error", _) => {
                let whole = head.place.through(tokens[length - 1].place);
                return refuse(format!("the shader stops at `{}`", whole.text()));
            }
            ("else" | "elif" | "endif", _) => {
                return refuse(format!("this `{}` has no `#if`", head.text));
            }
            ("define_import_path" | "pragma" | "line", _) => return Ok(length),
            _ if is_glsl => {}
            ("define" | "undef" | "include" | "import", _) => {
                return refuse(format!("this `{}` needs one name", head.text));
            }
            _ => return refuse(format!("`{}` is not a directive that is known", head.text)),
        }
        if is_glsl {
            self.run_line(head, line)?;
        }
        Ok(length)
    }

    /// Passes a directive on to glslang, with its placeholders filled.
    fn run_line(&mut self, head: &Token, line: &[Token]) -> Result<(), Problem> {
        self.gap = None;
        self.push(*head);
        self.run(line)
    }

    /// `#import` pastes a plain file, and is otherwise naga_oil's way to write WESL's `import`.
    fn import(&mut self, tokens: &[Token]) -> Result<usize, Problem> {
        let length = tokens.find_outer(1, |token| token.gap == Gap::Line).max(2);
        let path = &tokens[1..length - usize::from(tokens[length - 1].is(";"))];
        if let [name] = path
            && let Ok(unit) = self.composer.lookup.include(name.unquoted(), name)
            && !unit.tokens.iter().any(|token| token.directive() == Some("define_import_path"))
        {
            return self.include(unit, true).map(|()| length);
        }
        self.copy(&[&[tokens[0].respelled("import")], path, &[tokens[0].respelled(";")]].concat())?;
        Ok(length)
    }

    fn attribute(&mut self, tokens: &[Token]) -> Result<usize, Problem> {
        let (mut branches, length) = branches::of_attribute(tokens);
        for branch in &mut branches {
            if self.brackets == 0 && branch.body.has(0, &["{"]) {
                branch.body = branch.body.inside(0);
            }
        }
        if !self.choose(&branches)? {
            // The attributes before it belong to the item that is left out.
            while let Some(start) = last_attribute(&self.tokens) {
                self.tokens.truncate(start);
            }
        }
        Ok(length)
    }

    /// Runs the first branch whose test holds, and returns whether there is one.
    fn choose(&mut self, branches: &[Branch<'_>]) -> Result<bool, Problem> {
        let (mut open, mut chosen) = (Vec::new(), None);
        for branch in branches {
            let known = open.len();
            let holds = self.holds(branch, &mut open)?;
            open.truncate(if branch.defines_what_it_lacks() { known } else { open.len() });
            if holds {
                chosen = Some(branch.body);
                break;
            }
        }
        let (start, index, is_open) = (self.tokens.len(), self.choices.len(), !open.is_empty());
        if is_open {
            let declaring = branches.iter().filter(|_| self.brackets == 0);
            let names = declaring.flat_map(Branch::names).collect();
            let reaches_far = branches.iter().any(Branch::reaches_far);
            self.choices.push(Choice {
                open,
                output: start..start,
                names,
                reaches_far,
                place: branches[0].head.place,
            });
        }
        self.gap = None;
        self.run(chosen.unwrap_or_default())?;
        if is_open {
            self.choices[index].output.end = self.tokens.len().max(start);
        }
        Ok(chosen.is_some())
    }

    fn is_defined(&self, name: &'static str, open: &mut Vec<Setting>) -> bool {
        match self.macros.get(name) {
            Some(known) => !matches!(known, Macro::Flag(false)),
            None => self.open_value(Setting { name, value: 1 }, open).is_some(),
        }
    }

    fn open_value(&self, setting: Setting, open: &mut Vec<Setting>) -> Option<i64> {
        match setting.name {
            "GL_ES" => None,
            "__VERSION__" => Some(450),
            name if name.starts_with("GL_") || name == "VULKAN" => Some(1),
            name => {
                open.push(setting);
                self.combination.value(name)
            }
        }
    }

    fn holds(&mut self, branch: &Branch<'_>, open: &mut Vec<Setting>) -> Result<bool, Problem> {
        let mut test = match branch.test {
            Test::Otherwise => return Ok(true),
            Test::Defined(name, wanted) => return Ok(self.is_defined(name.text, open) == wanted),
            Test::Holds(test) => test,
        };
        let mut tokens = Vec::new();
        while let Some(first) = test.first() {
            let truth = |holds| first.respelled(if holds { "1" } else { "0" });
            let (token, length) = match (test, self.macros.get(first.text)) {
                ([_, bracket, name, _, ..], _) if first.is("defined") && bracket.is("(") => {
                    (truth(self.is_defined(name.text, open)), 4)
                }
                ([_, name, ..], _) if first.is("defined") => {
                    (truth(self.is_defined(name.text, open)), 2)
                }
                (_, Some(Macro::Code { body, .. })) if body.is_empty() => (truth(true), 1),
                _ if first.kind == Kind::Placeholder => (Token { kind: Kind::Word, ..*first }, 1),
                _ => (*first, 1),
            };
            tokens.push(token);
            test = &test[length..];
        }
        let tokens = self.macros.expand_all(&tokens, &mut Vec::new())?;
        let name = &mut |setting: Setting| match self.macros.get(setting.name) {
            Some(known) => matches!(known, Macro::Flag(true)).into(),
            None => self.open_value(setting, open).unwrap_or(0),
        };
        Condition { head: branch.head, tokens: &tokens, name }.holds()
    }
}

/// Where the attribute starts that some tokens end with, if they do.
fn last_attribute(tokens: &[Token]) -> Option<usize> {
    /// The most tokens that are searched.
    const LONGEST: usize = 200;
    let recent = tokens.len().saturating_sub(LONGEST);
    let start = recent + tokens[recent..].iter().rposition(|token| token.is("@"))?;
    (tokens.end_of_attribute(start) == tokens.len()).then_some(start)
}
