//! Calls of functions.

use super::instance::Inference;
use super::tree::{Expr, Kind};
use crate::diagnostic::{DiagnosticKind, Extent, Severity};
use crate::source::Need;
use crate::ty::{Head, Ty};

impl Inference<'_> {
    pub fn call(&mut self, call: &syn::ExprCall, expected: Option<&Ty>, at: Extent) -> Expr {
        let (reported, wanted) =
            (self.program.diagnostic_count(), self.program.wanted.borrow().len());
        let function = self.infer(&call.func, None);
        if matches!(function.kind, Kind::Error) {
            // A name that is called and not found is a host function more often than a slip.
            self.program.revise(reported, |diagnostic| {
                if diagnostic.kind == DiagnosticKind::UnknownName {
                    diagnostic.severity = Severity::Error;
                }
            });
            for wanted in &mut self.program.wanted.borrow_mut()[wanted..] {
                if wanted.need == Need::Variable {
                    wanted.need = Need::Item;
                }
            }
        }
        let function = self.dereference_all(function);
        if let (Kind::Constructor(_), Some(expected)) = (&function.kind, expected) {
            self.solver.table.unify(expected, &function.ty.argument(0));
        }
        self.apply(function, Vec::new(), call.args.iter(), at)
    }

    /// Calls a function with some arguments that are inferred already, and then the written ones.
    pub fn apply<'a>(
        &mut self,
        function: Expr,
        inferred: Vec<Expr>,
        written: impl ExactSizeIterator<Item = &'a syn::Expr>,
        at: Extent,
    ) -> Expr {
        let count = inferred.len() + written.len();
        let mut signature = self.known(&function.ty);
        if signature.head() != Head::Function || signature.arguments().len() != count + 1 {
            if signature.head() != Head::Error {
                let callee = self.describe(&signature);
                let message = format!("kernels cannot call `{callee}` with these arguments");
                self.program.defer(at, message);
            }
            signature = Ty::function(Ty::error(), std::iter::repeat_n(Ty::error(), count));
        }
        let mut types = signature.arguments()[1..].iter();
        let inferred = inferred.into_iter().zip(types.by_ref());
        let mut arguments: Vec<Expr> = inferred.map(|(value, ty)| self.coerce(value, ty)).collect();
        // As rustc does, closures last, when the other arguments have settled their parameters.
        let written: Vec<_> = written.zip(types).collect();
        let early: Vec<Option<Expr>> = (written.iter())
            .map(|(value, ty)| {
                (!matches!(value, syn::Expr::Closure(_))).then(|| self.expect(value, ty))
            })
            .collect();
        for (done, (value, ty)) in early.into_iter().zip(written) {
            arguments.push(done.unwrap_or_else(|| self.expect(value, ty)));
        }
        Expr::new(Kind::Call(Box::new(function), arguments), signature.argument(0), at)
    }
}
