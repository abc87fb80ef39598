//! Paths as values: variables, functions, constants, constructors and associated items.

use super::generics::{Omitted, parameters};
use super::instance::Inference;
use super::lookup::{Candidate, Sight};
use super::paths::Resolved;
use super::traits::{Callee, TraitRef};
use super::tree::{Expr, Kind};
use crate::diagnostic::Extent;
use crate::macro_rules::{declaration_for, spelling};
use crate::referee::Claim;
use crate::source::{
    Builtin, Container, Def, Function, Namespace, Origin, ScopeId, find_attribute, name_of,
};
use crate::ty::{Head, Ty};
use std::rc::Rc;

impl Inference<'_> {
    fn variable_named(&mut self, mention: &syn::Ident, at: Extent) -> Option<Expr> {
        let variable = self.find_hygienic(&spelling(mention), |name, in_scope| {
            let visible = self.visible.iter().take(in_scope.variables).rev();
            let named = visible.filter(|id| self.variables[id.0].spelling == name);
            declaration_for(mention.span(), named.map(|&id| (id, self.variables[id.0].span)))
        })?;
        let declared_in = self.variables[variable.0].scope;
        let is_hidden = self.program.hides(self.env.scope, declared_in, &name_of(mention));
        (!is_hidden).then(|| self.mention(variable, at))
    }

    pub fn path(&mut self, qself: Option<&syn::QSelf>, path: &syn::Path, at: Extent) -> Expr {
        let single = path.get_ident().filter(|_| qself.is_none());
        if let Some(variable) = single.and_then(|name| self.variable_named(name, at)) {
            return variable;
        }
        let Some(target) = self.solver.resolve(qself, path, Namespace::Value, &self.env) else {
            return Expr::error(at);
        };
        let value = match target {
            Resolved::Def(Def::Function(function), segment) => {
                if find_attribute(&function.attributes, "kernel").is_some() {
                    let name = &function.name;
                    return self.refuse(at, format!("a kernel cannot call or launch the kernel `{name}`; move the shared code into a plain function"));
                }
                self.item(function, false, None, &segment.arguments, at)
            }
            Resolved::Def(Def::Const(function), segment) => {
                self.item(function, true, None, &segment.arguments, at)
            }
            Resolved::Member { ty, of_trait, segment } => {
                self.associated(&ty, of_trait, &segment.ident, &segment.arguments, at)
            }
            Resolved::Type(ty)
                if let Head::Const(value) = self.solver.table.shallow(&ty).head() =>
            {
                self.const_parameter(single.map(name_of), value, at)
            }
            Resolved::Def(..) | Resolved::Type(_) | Resolved::Variant(..) => {
                self.constructor(target, at)
            }
        };
        if qself.is_none() {
            self.claim_path(path, &value);
        }
        value
    }

    /// Has rustc confirm what a path names, if that does not depend on the function it is in.
    fn claim_path(&mut self, path: &syn::Path, value: &Expr) {
        let is_plain = |segment: &syn::PathSegment| {
            let name = spelling(&segment.ident);
            segment.arguments.is_empty()
                && name != "Self"
                && self.env.parameter(&name).is_none()
                && name == name_of(&segment.ident)
        };
        if matches!(self.program.origin(self.env.scope), Origin::Module | Origin::LoneKernel)
            && let Kind::Const(callee) | Kind::Function(callee) = &value.kind
            && callee.arguments.is_empty()
            && callee.types().all(|ty| self.solver.table.resolve(ty).is_settled())
            && path.segments.iter().all(is_plain)
        {
            let (path, scope, callee) =
                (path.clone(), self.env.scope, callee.resolved(&self.solver.table));
            self.claims.push(match value.kind {
                Kind::Const(_) => Claim::Constant { path, scope, callee, ty: value.ty.clone() },
                _ => Claim::Function { path, scope, function: callee.function },
            });
        }
    }

    fn const_parameter(&mut self, name: Option<String>, value: i128, at: Extent) -> Expr {
        let env = self.env.clone();
        let mut all = env.generics.iter().rev().flat_map(|generics| parameters(generics));
        let declared = all.find(|(ident, _)| Some(name_of(ident)) == name);
        let Some((_, syn::GenericParam::Const(declared))) = declared else {
            return Expr::error(at);
        };
        Expr::new(Kind::Integer(value), self.solver.lower_type(&declared.ty, &env), at)
    }

    fn constructor(&mut self, target: Resolved, at: Extent) -> Expr {
        let variant = target.variant();
        let ty = self.solver.target_type(target, Omitted::Inferred, &self.env);
        let adt = self.program.adt_of(&self.solver.table.shallow(&ty));
        match adt.as_ref().and_then(|adt| adt.variants.get(variant)).map(|variant| &variant.fields)
        {
            Some(syn::Fields::Unnamed(_)) => {
                let fields = self.solver.fields(&ty, variant).into_iter().map(|field| field.1);
                Expr::new(Kind::Constructor(variant), Ty::function(ty, fields), at)
            }
            _ => Expr::aggregate(variant, [], ty, at),
        }
    }

    pub fn item(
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
        member: &syn::Ident,
        written: &syn::PathArguments,
        at: Extent,
    ) -> Expr {
        let (name, named) = (&name_of(member), of_trait.as_ref().map(|it| it.of_trait.clone()));
        let candidate = named.and_then(|named| self.solver.candidate(named, name));
        let candidate = candidate.or_else(|| self.find_associated(ty, member));
        let Some(candidate) = candidate else { return self.no_member(ty, name, at) };
        if of_trait.is_none() {
            self.solver.refuse_doubtful(&candidate, ty, at);
        }
        let of_trait = of_trait.filter(|wanted| wanted.of_trait.id == candidate.container.id);
        let owner = self.solver.instantiate_owner(&candidate, ty, of_trait, at);
        self.item(candidate.function, candidate.is_const, Some(owner), written, at)
    }

    fn find_associated(&mut self, ty: &Ty, name: &syn::Ident) -> Option<Candidate> {
        self.known(ty);
        let all = self.solver.candidates(&name_of(name), ty);
        let pick = |this: &mut Self, among: &[Candidate], sight| {
            Some(this.solver.pick(among, &this.env, sight, |_| Some((ty.clone(), None)))?.0)
        };
        self.solver.doubts = Default::default();
        let exact = self.is_contested(&all).then(|| pick(self, &all, Sight::Exact)).flatten();
        if let Some(chosen) = &exact {
            self.settle_doubts(chosen, &all, name, |this, rivals| {
                pick(this, rivals, Sight::Exact).is_some()
            });
        }
        let chosen = exact
            .or_else(|| pick(self, &all, Sight::Likely))
            .or_else(|| pick(self, &all, Sight::Any))?;
        self.claim_inherent([ty].into_iter(), &chosen, &all, name);
        Some(chosen)
    }

    /// A method of one of the library's traits, for a type.
    pub fn trait_method(&mut self, trait_name: &str, name: &str, ty: &Ty, at: Extent) -> Expr {
        let of_trait = self
            .program
            .library_trait(trait_name)
            .map(|of_trait| self.solver.open_trait_ref(of_trait, ty));
        self.associated(
            ty,
            of_trait,
            &syn::Ident::new(name, at.start),
            &syn::PathArguments::None,
            at,
        )
    }

    pub fn no_member(&mut self, ty: &Ty, name: &str, at: Extent) -> Expr {
        let ty = self.solver.table.resolve(&self.solver.table.referent(ty));
        let is_users = self.program.adt_of(&ty).is_some_and(|adt| adt.scope != ScopeId::LIBRARY);
        let described = self.describe(&ty);
        if ty.has_error() {
            self.program.fail();
        } else if self.solver.table.class(&ty).is_some() {
            self.solver.cannot_infer(at);
        } else if self.program.builtin(&ty) == Some(Builtin::Ordering)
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
}
