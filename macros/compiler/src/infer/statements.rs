//! Blocks and their statements.

use super::Env;
use super::attributes::leading;
use super::instance::Inference;
use super::tree::{Expr, Kind, Statement};
use crate::diagnostic::Extent;
use crate::source::{find_attribute, name_of};
use crate::ty::Ty;
use std::rc::Rc;

impl Inference<'_> {
    pub fn block(&mut self, block: &syn::Block, expected: Option<&Ty>) -> Expr {
        let (outer, scope) = (self.env.clone(), self.program.block_scope(self.env.scope, block));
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
        self.kernel_depth = self.kernel_depth.map(|depth| depth + 1);
        let (mut statements, mut tail) = (Vec::new(), None);
        for (index, statement) in block.stmts.iter().enumerate() {
            let is_last = index + 1 == block.stmts.len();
            let (attributes, value, is_tail) = match statement {
                syn::Stmt::Item(_) => continue,
                syn::Stmt::Local(local) => {
                    statements.extend(self.local(local));
                    continue;
                }
                syn::Stmt::Expr(value, semicolon) => {
                    let is_tail = is_last && semicolon.is_none();
                    (leading(value), self.infer(value, expected.filter(|_| is_tail)), is_tail)
                }
                syn::Stmt::Macro(call) => {
                    let value = self.macro_call(
                        &call.mac,
                        Extent::of(&call.mac.path).to(call.mac.delimiter.span().join()),
                    );
                    self.diverged |= value.ty == Ty::never();
                    (&call.attrs[..], value, is_last && call.semi_token.is_none())
                }
            };
            self.program.refuse_cfg(attributes);
            let value = self.linted(attributes, value);
            match (is_tail, expected) {
                (true, Some(expected)) => tail = Some(Box::new(self.coerce(value, expected))),
                (true, None) => tail = Some(Box::new(value)),
                (false, _) => statements.push(Statement::Expr(value)),
            }
        }
        let ty = match &tail {
            Some(tail) => tail.ty.clone(),
            None if self.diverged => Ty::never(),
            None => Ty::unit(),
        };
        self.kernel_depth = self.kernel_depth.map(|depth| depth - 1);
        self.visible.truncate(visible);
        self.diverged |= diverged;
        Expr::new(Kind::Block(statements, tail), ty, block.brace_token.span.join().into())
    }

    fn local(&mut self, local: &syn::Local) -> Option<Statement> {
        self.program.refuse_cfg(&local.attrs);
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
        let [value, otherwise] =
            [value, otherwise].map(|part| part.map(|part| self.linted(&local.attrs, part)));
        Some(Statement::Let { pattern, value, otherwise })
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
        Some(Statement::Shared(self.declare(&name_of(name), ty, true), name.span().into()))
    }
}
