//! Expands the `macro_rules!` that are defined inside a `#[gpu] mod` or a kernel.
//!
//! rustc expands the same macros in the re-emitted code, and reports what is wrong with them. So
//! this need only agree with it on valid programs.

mod fragments;
mod hygiene;
mod matching;
mod rules;
#[cfg(test)]
mod tests;
mod transcribe;

pub use fragments::plain;
pub use hygiene::{Mark, declaration_for, spelling, unmarked, without_marks};

use crate::diagnostic::Extent;
use crate::limits;
use crate::program::Program;
use crate::source::{name_of, undecided};
use proc_macro2::TokenStream;
use std::cell::OnceCell;
use std::rc::Rc;
use syn::parse::{ParseStream, Parser};

/// The macros in scope at some point of the text, the latest first.
#[derive(Clone, Default)]
pub struct Macros(Option<Rc<Definition>>);

pub struct Definition {
    name: String,
    body: TokenStream,
    rules: OnceCell<Vec<rules::Rule>>,
    pub in_scope: InScope,
    earlier: Macros,
}

/// How many of the variables and the labels in scope a macro's own text can name: those that were
/// there at its definition.
#[derive(Clone, Copy, Default)]
pub struct InScope {
    pub variables: usize,
    pub exits: usize,
}

impl Macros {
    /// Adds the item, if it is a `macro_rules!`.
    pub fn define(&mut self, item: &syn::ItemMacro, in_scope: InScope) {
        if let Some(name) = item.ident.as_ref().filter(|_| item.mac.path.is_ident("macro_rules")) {
            let (name, body, earlier) = (name_of(name), item.mac.tokens.clone(), self.clone());
            let rules = OnceCell::new();
            self.0 = Some(Rc::new(Definition { name, body, rules, in_scope, earlier }));
        }
    }

    pub fn find(&self, call: &syn::Macro) -> Option<Rc<Definition>> {
        let name = name_of(call.path.get_ident()?);
        std::iter::successors(self.0.clone(), |definition| definition.earlier.0.clone())
            .find(|definition| definition.name == name)
    }
}

impl Program {
    /// What a call expands to, as `parse` reads it, and the mark of the macro's own tokens.
    pub fn expand<T>(
        &self,
        definition: &Definition,
        call: &syn::Macro,
        parse: impl FnOnce(ParseStream) -> syn::Result<T>,
    ) -> Option<(T, Mark)> {
        let (at, name) = (Extent::of(&call.path), &definition.name);
        let mark = Mark::new(self.fresh_id());
        let rules = definition.rules.get_or_init(|| rules::parse(definition.body.clone()));
        let Some((rule, bindings)) = rules
            .iter()
            .find_map(|rule| Some((rule, matching::bind(&rule.pattern, call.tokens.clone())?)))
        else {
            self.defer(at, format!("kernels find no rule of `{name}!` that matches this call"));
            return None;
        };
        let transcriber =
            transcribe::Transcriber { mark, span: at.start, written: &self.expanded_tokens };
        let Some(tokens) = transcriber.write(&rule.template, &bindings) else {
            let limit = limits::MACRO_TOKENS;
            self.error(
                at,
                format!("macros expand to more than {limit} tokens here; use a function or a loop"),
            );
            return None;
        };
        if let Err(error) = limits::check_nesting(tokens.clone()) {
            self.error(at, error.to_string());
            return None;
        }
        let tokens = plain(tokens);
        if let Some(condition) = Some(&tokens)
            .filter(|it| it.to_string().contains("cfg"))
            .and_then(|it| undecided(it.clone()))
        {
            self.error(at, format!("kernels cannot tell whether `{}` holds, as `{name}!` puts that condition together; write the whole `#[cfg(..)]` in one place", without_marks(condition.to_string())));
            return None;
        }
        let complain = |error| {
            self.defer(at, format!("kernels cannot read what `{name}!` expands to: {error}"))
        };
        Some((parse.parse2(tokens).map_err(complain).ok()?, mark))
    }
}

/// Parses items of some kind up to the end.
pub fn all<T: syn::parse::Parse>(input: ParseStream) -> syn::Result<Vec<T>> {
    std::iter::from_fn(|| (!input.is_empty()).then(|| input.parse())).collect()
}
