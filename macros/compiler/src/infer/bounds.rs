//! What a function knows of its type parameters.
//!
//! Each instance is inferred with its real types, but rustc has resolved its methods with only the
//! bounds in sight. So a parameter's type is wrapped in a [`Head::Generic`] that leads to them.

use super::Solver;
use super::env::Env;
use super::generics::{Omitted, predicates};
use super::lookup::Candidate;
use super::traits::{Answer, Callee, TraitRef};
use crate::diagnostic::Extent;
use crate::source::{Container, ContainerKind, ScopeId, name_of};
use crate::ty::{BoundsId, Head, Ty};
use std::rc::Rc;

/// More traits than one type has as bounds, unless the supertraits form a cycle.
const BOUND_LIMIT: usize = 64;

#[derive(Default)]
pub struct Bounds {
    /// By [`BoundsId`], with their supertraits.
    of_parameters: Vec<Vec<TraitRef>>,
    /// The user's traits that bound other types, such as `T::Item`, which have no wrapper.
    of_others: Vec<Rc<Container>>,
}

pub fn trait_paths<'a>(
    bounds: impl IntoIterator<Item = &'a syn::TypeParamBound>,
) -> impl Iterator<Item = &'a syn::Path> {
    bounds.into_iter().filter_map(|bound| match bound {
        syn::TypeParamBound::Trait(bound) => Some(&bound.path),
        _ => None,
    })
}

impl Solver<'_> {
    fn as_parameter(&mut self, ty: Ty) -> Ty {
        self.bounds.of_parameters.push(Vec::new());
        Ty::new(Head::Generic(BoundsId(self.bounds.of_parameters.len() - 1)), vec![ty])
    }

    /// What names mean inside one of the user's functions.
    pub fn generic_env(&mut self, callee: &Callee) -> Env {
        let mut wrapped = callee.clone();
        let of_owner = wrapped.owner.iter_mut().flat_map(|owner| &mut owner.1);
        for ty in of_owner.chain(&mut wrapped.arguments) {
            *ty = self.as_parameter(ty.clone());
        }
        let env = self.callee_env(&wrapped);
        if let Some((of_trait, arguments)) =
            wrapped.owner.filter(|owner| owner.0.trait_name().is_some())
        {
            self.assume(TraitRef { of_trait, arguments });
        }
        for (subject, bound) in env.generics.iter().flat_map(|generics| predicates(generics)) {
            let name = subject.ident().map(name_of).unwrap_or_default();
            match env.self_ty.as_ref().filter(|_| name == "Self").or(env.parameter(&name)) {
                Some(ty) => self.assume_all(ty, [bound], &env),
                None => self.note_other_bounds([bound], &env),
            }
        }
        env
    }

    /// `ty`, as code sees it that knows it only as `impl Trait`.
    pub fn opaque_type(&mut self, ty: Ty, written: &syn::TypeImplTrait, env: &Env) -> Ty {
        let ty = self.as_parameter(ty);
        self.assume_all(&ty, &written.bounds, env);
        ty
    }

    fn assume_all<'a>(
        &mut self,
        ty: &Ty,
        bounds: impl IntoIterator<Item = &'a syn::TypeParamBound>,
        env: &Env,
    ) {
        for path in trait_paths(bounds) {
            if let Some(bound) = self.lower_trait(ty, path, Omitted::Default, env) {
                self.assume(bound);
            }
        }
    }

    fn assume(&mut self, bound: TraitRef) {
        let Head::Generic(BoundsId(id)) = bound.arguments[0].head() else { return };
        let Some(known) =
            self.bounds.of_parameters.get_mut(id).filter(|known| known.len() < BOUND_LIMIT)
        else {
            return;
        };
        known.push(bound.clone());
        if let ContainerKind::Trait { supertraits, associated_bounds, .. } = &bound.of_trait.kind {
            let env = self.owner_env(&bound.of_trait, &bound.arguments);
            self.assume_all(&bound.arguments[0], supertraits, &env);
            self.note_other_bounds(associated_bounds, &env);
        }
    }

    fn note_other_bounds<'a>(
        &mut self,
        bounds: impl IntoIterator<Item = &'a syn::TypeParamBound>,
        env: &Env,
    ) {
        let traits: Vec<_> =
            trait_paths(bounds).filter_map(|path| self.find_trait(path, env)).collect();
        self.bounds
            .of_others
            .extend(traits.into_iter().filter(|found| found.scope != ScopeId::LIBRARY));
    }

    fn bounds_of(&self, id: Option<BoundsId>) -> &[TraitRef] {
        id.and_then(|id| self.bounds.of_parameters.get(id.0)).map_or(&[], Vec::as_slice)
    }

    /// Whether a bound gives a type parameter this trait.
    pub fn is_bound(&self, wanted: &TraitRef) -> bool {
        let bounds = self.bounds_of(self.table.parameter(&wanted.arguments[0]));
        bounds.iter().any(|bound| bound.of_trait.id == wanted.of_trait.id)
    }

    /// Whether the subject of an `impl` has a real type where `ty` has a parameter.
    pub fn is_narrower(&self, subject: &Ty, ty: &Ty) -> bool {
        if matches!(subject.head(), Head::Parameter(_)) {
            return false;
        }
        let parts = self.table.shallow(ty);
        let mut pairs = subject.arguments().iter().zip(parts.arguments());
        self.table.is_generic(ty) || pairs.any(|(own, part)| self.is_narrower(own, part))
    }

    /// Where `ty` is a parameter or a reference to one, and a bound has the member, drops its rivals.
    pub fn prefer_bounds(&self, ty: &Ty, candidates: &mut Vec<Candidate>) {
        let bounds = self.bounds_of(self.table.parameter_behind(ty));
        let is_bound = |candidate: &Candidate| {
            bounds.iter().any(|bound| bound.of_trait.id == candidate.container.id)
        };
        let is_librarys = |candidate: &Candidate| candidate.container.scope == ScopeId::LIBRARY;
        if candidates.iter().any(|candidate| is_bound(candidate) && !is_librarys(candidate)) {
            candidates.retain(is_bound);
        } else if candidates.iter().any(is_bound) {
            // The library spells some of its traits' methods as inherent ones.
            candidates.retain(is_librarys);
        }
    }

    /// Takes a trait's other arguments from the one bound that gives a parameter that trait.
    pub fn learn_from_bounds(&mut self, wanted: &TraitRef) {
        let bounds = self.bounds_of(self.table.parameter(&wanted.arguments[0]));
        let mut same = bounds.iter().filter(|bound| bound.of_trait.id == wanted.of_trait.id);
        if let (Some(only), None) = (same.next(), same.next()) {
            let [given, wanted] = [only, wanted].map(|bound| Ty::tuple(bound.arguments.clone()));
            self.table.unify(&given, &wanted);
        }
    }

    /// Refuses a member that rustc may have taken from a bound which we cannot follow to `ty`.
    pub fn refuse_doubtful(&mut self, chosen: &Candidate, ty: &Ty, at: Extent) {
        let name = name_of(&chosen.function.name);
        if self.table.parameter_behind(ty).is_some() {
            return;
        }
        for rival in self.bounds.of_others.clone() {
            let wanted = self.open_trait_ref(rival.clone(), &self.table.referent(ty));
            if rival.id != chosen.container.id
                && self.candidate(rival.clone(), &name).is_some()
                && self.holds(&wanted, 0) == Answer::Yes
            {
                let of_trait = rival.trait_name().unwrap_or_default();
                let message = format!(
                    "kernels cannot tell whether this is `{of_trait}::{name}` or the type's other \
                     `{name}`; for the trait's, write `{of_trait}::{name}(..)`, and for the other, \
                     give it a name of its own"
                );
                return self.program.error(at, message);
            }
        }
    }
}
