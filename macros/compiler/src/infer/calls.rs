//! Calls of functions and methods.

use super::instance::Inference;
use super::tree::{Expr, Kind};
use crate::diagnostic::{DiagnosticKind, Extent, Severity};
use crate::source::{Receiver, name_of};
use crate::ty::{Head, Ty};

impl Inference<'_> {
    pub fn call(&mut self, call: &syn::ExprCall, expected: Option<&Ty>, at: Extent) -> Expr {
        let reported = self.program.diagnostic_count();
        let function = self.infer(&call.func, None);
        if matches!(function.kind, Kind::Error) {
            // A name that is called and not found is a host function more often than a slip.
            self.program.revise(reported, |diagnostic| {
                if diagnostic.kind == DiagnosticKind::UnknownName {
                    diagnostic.severity = Severity::Error;
                }
            });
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

    pub fn method_call(&mut self, call: &syn::ExprMethodCall, at: Extent) -> Expr {
        let mut receiver = self.infer(&call.receiver, None);
        let (name, written_ty) = (name_of(&call.method), receiver.ty.clone());
        self.known(&self.solver.table.referent(&receiver.ty));
        let mut candidates = self.solver.candidates(&name, &receiver.ty);
        self.solver.prefer_imported(&receiver.ty, &self.env, &mut candidates);
        let (candidate, self_ty, borrows) = loop {
            let ty = self.known(&receiver.ty);
            let usable = ty.head() != Head::Error && !self.solver.table.is_unknown(&ty);
            if usable
                && let Some(found) =
                    self.solver.pick_method(&candidates, &receiver.ty, self.env.scope)
            {
                break found;
            }
            receiver = match ty.head() {
                Head::Ref => self.dereference(receiver),
                Head::Array => receiver.wrap(Kind::Unsize, ty.argument(0).slice()),
                _ if let Some(target) = self.deref_target(&receiver) => {
                    candidates = self.solver.candidates(&name, &target);
                    receiver.wrap(Kind::Deref, target)
                }
                _ => {
                    let missing = self.no_member(&written_ty, &name, call.method.span().into());
                    return self.apply(missing, Vec::new(), call.args.iter(), at);
                }
            };
        };
        self.solver.refuse_doubtful(&candidate, &written_ty, call.method.span().into());
        if borrows {
            receiver = receiver
                .borrow(candidate.function.receiver == Some(Receiver::Reference { mutable: true }));
        }
        let written = call
            .turbofish
            .clone()
            .map_or(syn::PathArguments::None, syn::PathArguments::AngleBracketed);
        let owner = self.solver.instantiate_owner(&candidate, &self_ty, None, at);
        let function = self.item(candidate.function, false, Some(owner), &written, at);
        self.apply(function, vec![receiver], call.args.iter(), at)
    }
}
