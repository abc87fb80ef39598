//! Paths as values, calls and closures.

use super::instance::Inference;
use super::paths::Target;
use super::traits::{Callee, TraitRef};
use super::tree::{Closure, Expr, Kind};
use super::types::{Omitted, parameters};
use crate::diagnostic::{Extent, Severity};
use crate::macro_rules::{meant, spelling};
use crate::source::{
    Container, Def, Function, Namespace, Origin, Receiver, ScopeId, find_attribute, name_of,
};
use crate::ty::{Head, Ty};
use std::rc::Rc;

impl Inference<'_> {
    fn variable_named(&mut self, mention: &syn::Ident, at: Extent) -> Option<Expr> {
        let variable = self.find_hygienic(&spelling(mention), |name, sight| {
            let visible = self.visible.iter().take(sight.variables).rev();
            let named = visible.filter(|id| self.variables[id.0].spelling == name);
            meant(mention.span(), named.map(|&id| (id, self.variables[id.0].span)))
        })?;
        Some(self.mention(variable, at))
    }

    pub fn path(&mut self, qself: Option<&syn::QSelf>, path: &syn::Path, at: Extent) -> Expr {
        let single = path.get_ident().filter(|_| qself.is_none());
        if let Some(variable) = single.and_then(|name| self.variable_named(name, at)) {
            return variable;
        }
        let Some(target) = self.solver.resolve(qself, path, Namespace::Value, &self.env) else {
            return Expr::error(at);
        };
        match target {
            Target::Def(Def::Function(function), _) if find_attribute(&function.attributes, "kernel").is_some() => {
                self.refuse(at, format!("a kernel cannot call or launch the kernel `{}`; move the shared code into a plain function", function.name))
            }
            Target::Def(Def::Function(function), segment) => self.item(function, false, None, &segment.arguments, at),
            Target::Def(Def::Const(function), segment) => self.item(function, true, None, &segment.arguments, at),
            Target::Member { ty, of_trait, segment } => self.associated(&ty, of_trait, &name_of(&segment.ident), &segment.arguments, at),
            Target::Type(ty) if let Head::Const(value) = self.solver.table.shallow(&ty).head() => self.const_parameter(single.map(name_of), value, at),
            Target::Variant(_, variant) | Target::Def(Def::Variant(_, variant), _) => self.constructor(target, variant, at),
            _ => self.constructor(target, 0, at),
        }
    }

    fn const_parameter(&mut self, name: Option<String>, value: i128, at: Extent) -> Expr {
        let env = self.env.clone();
        let declared = env
            .generics
            .iter()
            .rev()
            .flat_map(|generics| parameters(generics))
            .find(|(ident, _)| Some(name_of(ident)) == name);
        let Some((_, syn::GenericParam::Const(declared))) = declared else {
            return Expr::error(at);
        };
        Expr::new(Kind::Integer(value), self.solver.lower_type(&declared.ty, &env), at)
    }

    fn constructor(&mut self, target: Target, variant: usize, at: Extent) -> Expr {
        let ty = self.solver.target_type(target, Omitted::Inferred, &self.env);
        let adt = self.program.adt_of(&self.solver.table.shallow(&ty));
        match adt.as_ref().and_then(|adt| adt.variants.get(variant)).map(|variant| &variant.fields)
        {
            Some(syn::Fields::Unnamed(_)) => {
                let fields = self.solver.fields(&ty, variant).into_iter().map(|field| field.1);
                Expr::new(Kind::Constructor(variant), Ty::function(ty, fields), at)
            }
            _ => Expr::new(Kind::Aggregate { variant, fields: Vec::new(), rest: None }, ty, at),
        }
    }

    fn item(
        &mut self,
        function: Rc<Function>,
        is_const: bool,
        owner: Option<(Rc<Container>, Vec<Ty>)>,
        written: &syn::PathArguments,
        at: Extent,
    ) -> Expr {
        let (callee, signature): (Callee, Ty) =
            self.solver.instantiate(function, owner, written, &self.env, at);
        self.callees.push((callee.clone(), signature.clone(), at));
        match is_const {
            true => Expr::new(Kind::Const(callee), signature.argument(0), at),
            false => Expr::new(Kind::Function(callee), signature, at),
        }
    }

    /// `ty::name`, or `<ty as Trait>::name`.
    pub fn associated(
        &mut self,
        ty: &Ty,
        of_trait: Option<TraitRef>,
        name: &str,
        written: &syn::PathArguments,
        at: Extent,
    ) -> Expr {
        let candidate = match of_trait
            .as_ref()
            .and_then(|wanted| self.solver.candidate(wanted.of_trait.clone(), name))
        {
            Some(candidate) => Some(candidate),
            None => {
                self.known(ty);
                let candidates = self.solver.candidates(name, ty);
                self.solver
                    .pick(&candidates, self.env.scope, |_| Some(ty.clone()))
                    .map(|picked| picked.0)
            }
        };
        let Some(candidate) = candidate else { return self.no_member(ty, name, at) };
        let of_trait = of_trait.filter(|wanted| wanted.of_trait.id == candidate.container.id);
        let owner = self.solver.instantiate_owner(&candidate, ty, of_trait, at);
        self.item(candidate.function, candidate.is_const, Some(owner), written, at)
    }

    /// A method of one of the library's traits, for a type.
    pub fn trait_method(&mut self, trait_name: &str, name: &str, ty: &Ty, at: Extent) -> Expr {
        let of_trait = self
            .program
            .library_trait(trait_name)
            .map(|of_trait| self.solver.open_trait_ref(of_trait, ty));
        self.associated(ty, of_trait, name, &syn::PathArguments::None, at)
    }

    fn no_member(&mut self, ty: &Ty, name: &str, at: Extent) -> Expr {
        let ty = self.solver.table.resolve(&self.solver.table.referent(ty));
        let is_users = self.program.adt_of(&ty).is_some_and(|adt| adt.scope != ScopeId::LIBRARY);
        let described = self.describe(&ty);
        if ty.has_error() {
            self.program.fail();
        } else if self.solver.table.class(&ty).is_some() {
            self.solver.cannot_infer(at);
        } else if described == "Ordering"
            && matches!(name, "Relaxed" | "Acquire" | "Release" | "AcqRel" | "SeqCst")
        {
            self.program.error(at, "a kernel's atomics take no `Ordering`, as a GPU's are all relaxed; remove it, and order memory with `t.barrier()` or another launch");
        } else if is_users {
            self.program.defer(at, format!("kernels see no `{name}` for `{described}`; its `impl`, and any macro that writes it, must be in a `#[gpu] mod`"));
        } else if matches!(
            name,
            "collect" | "to_vec" | "to_string" | "to_owned" | "into_vec" | "concat"
        ) {
            self.program.error(at, format!("`{name}` allocates on the heap, and a kernel cannot; fill an array `[T; N]`, or push to an `Append<T>`"));
        } else if ty.head() == Head::Str {
            self.program.error(at, format!("kernels have no `{name}` on `str`, which they can only print; use bytes, as in `b\"text\"`"));
        } else {
            let message = format!(
                "kernels do not support `{name}` on `{described}`; write it out as a function in a `#[gpu] mod`"
            );
            match self.program.is_misspelt_member(name) {
                true => self.program.defer(at, message),
                false => self.program.error(at, message),
            }
        }
        Expr::error(at)
    }

    pub fn call(&mut self, call: &syn::ExprCall, expected: Option<&Ty>, at: Extent) -> Expr {
        let reported = self.program.diagnostic_count();
        let function = self.infer(&call.func, None);
        if matches!(function.kind, Kind::Error) {
            // A name that is called and not found is a host function more often than a slip.
            self.program.revise(reported, |diagnostic| {
                if diagnostic.message.starts_with("cannot find") {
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
                self.program.defer(
                    at,
                    format!(
                        "kernels cannot call `{}` with these arguments",
                        self.describe(&signature)
                    ),
                );
            }
            signature = Ty::function(Ty::error(), std::iter::repeat_n(Ty::error(), count));
        }
        let mut types = signature.arguments()[1..].iter();
        let mut arguments: Vec<Expr> = inferred
            .into_iter()
            .zip(types.by_ref())
            .map(|(value, ty)| self.coerce(value, ty))
            .collect();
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
            let parameters = closure
                .inputs
                .iter()
                .zip(&signature.arguments()[1..])
                .map(|(input, ty)| inference.pattern(input, ty))
                .collect();
            (
                parameters,
                inference
                    .returning(&result, |inference| inference.infer(&closure.body, Some(&result))),
            )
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
        let mut captures: Vec<_> = self.mentions[mentions..]
            .iter()
            .copied()
            .filter(|variable| variable.0 < variables)
            .collect();
        captures.sort_unstable_by_key(|variable| variable.0);
        captures.dedup();
        Expr::new(
            Kind::Closure(Rc::new(Closure { parameters, body, captures, moves })),
            signature,
            at,
        )
    }
}
