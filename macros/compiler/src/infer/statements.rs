//! Blocks and their statements.

use super::Env;
use super::attributes::leading;
use super::instance::Inference;
use super::mutability::Mutability;
use super::tree::{Expr, Kind, Statement};
use crate::diagnostic::Extent;
use crate::macro_rules::spelling;
use crate::source::find_attribute;
use crate::ty::Ty;
use std::rc::Rc;

/// What becomes of the last expression of some statements.
#[derive(Clone, Copy)]
enum Ending<'a> {
    Statement,
    /// It is the block's value, of this type if one is expected.
    Value(Option<&'a Ty>),
}

impl Inference<'_> {
    pub fn block(&mut self, block: &syn::Block, expected: Option<&Ty>) -> Expr {
        let outer = self.env.clone();
        let scope = self.program.block_scope(outer.scope, &self.macros, block);
        if scope != outer.scope {
            self.env = Rc::new(Env { scope, ..(*outer).clone() });
        }
        let value = self.statements(block, expected);
        self.env = outer;
        value
    }

    /// A block whose items are in scope already.
    pub fn statements(&mut self, block: &syn::Block, expected: Option<&Ty>) -> Expr {
        let (visible, diverged) = (self.visible.len(), std::mem::take(&mut self.diverged));
        let (macros, mut statements) = (self.macros.clone(), Vec::new());
        self.kernel_depth = self.kernel_depth.map(|depth| depth + 1);
        let tail = self.sequence(&block.stmts, Ending::Value(expected), &mut statements);
        let ty = match &tail {
            Some(tail) => tail.ty.clone(),
            None if self.diverged => Ty::never(),
            None => Ty::unit(),
        };
        self.kernel_depth = self.kernel_depth.map(|depth| depth - 1);
        self.visible.truncate(visible);
        (self.macros, self.diverged) = (macros, self.diverged | diverged);
        let kind = Kind::Block(statements, tail.map(Box::new));
        Expr::new(kind, ty, block.brace_token.span.join().into())
    }

    /// Adds some of a block's statements to `done`, and returns its value if they end in that.
    fn sequence(
        &mut self,
        written: &[syn::Stmt],
        ending: Ending,
        done: &mut Vec<Statement>,
    ) -> Option<Expr> {
        let mut tail = None;
        for (index, statement) in written.iter().enumerate() {
            let is_open = match statement {
                syn::Stmt::Expr(_, semicolon) => semicolon.is_none(),
                syn::Stmt::Macro(call) => call.semi_token.is_none(),
                _ => false,
            };
            let ending =
                if is_open && index + 1 == written.len() { ending } else { Ending::Statement };
            tail = self.statement(statement, ending, done);
        }
        tail
    }

    fn statement(
        &mut self,
        statement: &syn::Stmt,
        ending: Ending,
        done: &mut Vec<Statement>,
    ) -> Option<Expr> {
        let expected = if let Ending::Value(expected) = ending { expected } else { None };
        let (attributes, value) = match statement {
            syn::Stmt::Item(syn::Item::Macro(definition)) => {
                self.define_macro(definition);
                return None;
            }
            syn::Stmt::Item(_) => return None,
            syn::Stmt::Local(local) => {
                done.extend(self.local(local));
                return None;
            }
            syn::Stmt::Expr(value, _) => (leading(value), self.infer(value, expected)),
            // Its `let`s last to the end of the block.
            syn::Stmt::Macro(call) if let Some(definition) = self.macros.find(&call.mac) => {
                let _level = self.program.descend(|| Extent::of(&call.mac.path))?;
                let expansion = self.expand_statements(&definition, &call.mac)?;
                let first = done.len();
                let tail = self.sequence(&expansion, ending, done);
                let inner: Vec<Statement> = done.drain(first..).collect();
                done.extend(inner.into_iter().map(|one| self.linted_statement(&call.attrs, one)));
                return tail.map(|tail| self.linted(&call.attrs, tail));
            }
            syn::Stmt::Macro(call) => {
                let at = Extent::of(&call.mac.path).to(call.mac.delimiter.span().join());
                let value = self.macro_call(&call.mac, expected, at);
                self.diverged |= value.ty == Ty::never();
                (&call.attrs[..], value)
            }
        };
        if !matches!(
            statement,
            syn::Stmt::Expr(syn::Expr::ForLoop(_) | syn::Expr::While(_) | syn::Expr::Loop(_), _)
        ) {
            self.refuse_unroll(attributes);
        }
        let value = self.linted(attributes, value);
        match ending {
            Ending::Value(Some(expected)) => Some(self.coerce(value, expected)),
            Ending::Value(None) => Some(value),
            Ending::Statement => {
                done.push(Statement::Expr(value));
                None
            }
        }
    }

    fn linted_statement(
        &mut self,
        attributes: &[syn::Attribute],
        statement: Statement,
    ) -> Statement {
        match statement {
            Statement::Expr(value) => Statement::Expr(self.linted(attributes, value)),
            Statement::Let { pattern, value, otherwise } => {
                let [value, otherwise] =
                    [value, otherwise].map(|part| part.map(|part| self.linted(attributes, part)));
                Statement::Let { pattern, value, otherwise }
            }
            shared @ Statement::Shared(..) => shared,
        }
    }

    fn local(&mut self, local: &syn::Local) -> Option<Statement> {
        self.refuse_unroll(&local.attrs);
        if let Some(attribute) = find_attribute(&local.attrs, "shared") {
            return self.shared(local, Extent::of(attribute));
        }
        let (pattern, written) = match &local.pat {
            syn::Pat::Type(typed) => {
                (&*typed.pat, Some(self.solver.lower_type(&typed.ty, &self.env)))
            }
            other => (other, None),
        };
        let value = local.init.as_ref().map(|init| match &written {
            Some(ty) => self.expect(&init.expr, ty),
            None => self.infer(&init.expr, None),
        });
        let otherwise =
            local.init.as_ref().and_then(|init| init.diverge.as_ref()).map(|(_, block)| {
                let diverged = self.diverged;
                let block = self.infer(block, None);
                self.diverged = diverged;
                block
            });
        let inferred = value.as_ref().map(|value| value.ty.clone()).filter(|ty| *ty != Ty::never());
        let ty = written.or(inferred).unwrap_or_else(|| self.fresh());
        let pattern = if otherwise.is_some() {
            self.refutable_pattern(pattern, &ty)
        } else {
            self.pattern(pattern, &ty)
        };
        match (&local.pat, &value) {
            (syn::Pat::Type(typed), _) => self.hand_on(&pattern, Mutability::written(&typed.ty)),
            (_, Some(value)) => self.hand_on_from(&pattern, value),
            (_, None) => {}
        }
        pattern.bindings(&mut |id, _| {
            let variable = &self.variables[id.0];
            self.claim_number(variable.span, &variable.ty.clone());
        });
        Some(self.linted_statement(&local.attrs, Statement::Let { pattern, value, otherwise }))
    }

    fn shared(&mut self, local: &syn::Local, attribute: Extent) -> Option<Statement> {
        let declaration = match &local.pat {
            syn::Pat::Type(typed) if let syn::Pat::Ident(name) = &*typed.pat => {
                Some((&name.ident, &typed.ty))
            }
            _ => None,
        };
        let Some((name, ty)) = declaration else {
            self.program.error(Extent::of(&local.pat), "a `#[shared]` variable needs one name and a type, as in `#[shared] let mut tile: [f32; 256];`");
            self.pattern(&local.pat, &Ty::error());
            return None;
        };
        if let Some(init) = &local.init {
            self.program.error(Extent::of(&init.expr), "a `#[shared]` variable starts zeroed and takes no initial value; remove this, or store it from one thread before a `t.barrier()`");
        }
        if self.kernel_depth != Some(1) {
            self.program.error(attribute, "`#[shared]` belongs at the top level of a kernel's body; declare the variable there, and pass helpers a reference to it");
        }
        let ty = self.solver.lower_type(ty, &self.env);
        Some(Statement::Shared(
            self.declare(&spelling(name), name.span(), ty, true),
            name.span().into(),
        ))
    }
}
