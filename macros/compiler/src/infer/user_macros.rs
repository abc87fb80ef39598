//! Calls of the user's `macro_rules!`, and looking up the names that they write.

use super::instance::Inference;
use super::tree::Expr;
use crate::diagnostic::Extent;
use crate::macro_rules::{Definition, InScope, Mark};
use crate::ty::Ty;

impl Inference<'_> {
    pub fn define_macro(&mut self, item: &syn::ItemMacro) {
        self.macros.define(item, self.in_scope());
    }

    /// All that is in scope here.
    fn in_scope(&self) -> InScope {
        InScope { variables: self.visible.len(), exits: self.exits.len() }
    }

    pub fn expand_statements(
        &mut self,
        definition: &Definition,
        call: &syn::Macro,
    ) -> Option<Vec<syn::Stmt>> {
        let (statements, mark) = self.program.expand(definition, call, syn::Block::parse_within)?;
        self.expansions.push((mark, definition.in_scope));
        Some(statements)
    }

    pub fn expand_expression(
        &mut self,
        definition: &Definition,
        call: &syn::Macro,
        expected: Option<&Ty>,
        at: Extent,
    ) -> Expr {
        match self.expand_statements(definition, call).as_deref() {
            Some([syn::Stmt::Expr(value, _)]) => self.infer(value, expected),
            Some([syn::Stmt::Macro(inner)]) => self.macro_call(&inner.mac, expected, at),
            Some(_) => {
                self.program.defer(at, "this macro does not expand to one expression");
                Expr::error(at)
            }
            None => Expr::error(at),
        }
    }

    /// Finds a variable or a label among those that the name's own expansion has declared, and
    /// then among those that its macro's definition could see.
    pub fn find_hygienic<T>(
        &self,
        mut name: &str,
        find: impl Fn(&str, InScope) -> Option<T>,
    ) -> Option<T> {
        let mut in_scope = self.in_scope();
        loop {
            if let Some(found) = find(name, in_scope) {
                return Some(found);
            }
            let (earlier, mark) = Mark::split(name)?;
            (name, in_scope) = (earlier, self.expansions.iter().find(|known| known.0 == mark)?.1);
        }
    }
}
