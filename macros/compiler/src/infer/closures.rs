//! Closures, and what they capture.

use super::instance::Inference;
use super::tree::{Closure, Expr, Kind};
use crate::diagnostic::Extent;
use crate::source::Origin;
use crate::ty::{Head, Ty};
use std::rc::Rc;

impl Inference<'_> {
    pub fn closure(
        &mut self,
        closure: &syn::ExprClosure,
        expected: Option<&Ty>,
        at: Extent,
    ) -> Expr {
        if closure.asyncness.is_some() {
            return self.refuse(at, "kernels have no `async`; threads wait at `t.barrier()`");
        }
        let signature =
            Ty::new(Head::Function, (0..=closure.inputs.len()).map(|_| self.fresh()).collect());
        self.solver.solve();
        if let Some(mut expected) = expected.map(|expected| self.solver.table.shallow(expected)) {
            if expected.head() == Head::Error {
                expected = Ty::new(Head::Function, vec![Ty::error(); signature.arguments().len()]);
            }
            self.solver.table.unify(&signature, &expected);
        }
        let result = signature.argument(0);
        if let syn::ReturnType::Type(_, written) = &closure.output {
            let written = self.solver.lower_type(written, &self.env);
            self.solver.equate(&result, &written, at);
        }
        self.build_closure(signature.clone(), closure.capture.is_some(), at, |inference| {
            let inputs = closure.inputs.iter().zip(&signature.arguments()[1..]);
            let parameters = inputs.map(|(input, ty)| inference.pattern(input, ty)).collect();
            let body = |inference: &mut Self| inference.infer(&closure.body, Some(&result));
            (parameters, inference.returning(&result, body))
        })
    }

    pub fn build_closure(
        &mut self,
        signature: Ty,
        moves: bool,
        at: Extent,
        build: impl FnOnce(&mut Self) -> (Vec<super::tree::Pattern>, Expr),
    ) -> Expr {
        let (visible, mentions, variables, diverged) =
            (self.visible.len(), self.mentions.len(), self.variables.len(), self.diverged);
        // Only the library's closures may leave a loop around them.
        let outer_exits = (self.program.origin(self.env.scope) != Origin::Library)
            .then(|| std::mem::take(&mut self.exits));
        let (parameters, body) = build(self);
        if let Some(exits) = outer_exits {
            self.exits = exits;
        }
        self.visible.truncate(visible);
        self.diverged = diverged;
        let mut captures = self.mentions[mentions..].to_vec();
        captures.retain(|variable| variable.0 < variables);
        captures.sort_unstable_by_key(|variable| variable.0);
        captures.dedup();
        let closure = Closure { parameters, body, captures, moves };
        Expr::new(Kind::Closure(Rc::new(closure)), signature, at)
    }
}
