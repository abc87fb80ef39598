//! Finding methods and associated items, in the order that rustc tries them.

use super::Solver;
use super::env::Env;
use super::generics::Omitted;
use super::obligations::Obligation;
use super::table::Table;
use super::traits::{Answer, Callee, TraitRef};
use crate::diagnostic::Extent;
use crate::source::{Container, Def, Function, Membership, Origin, Receiver, ScopeId, name_of};
use crate::ty::{Head, Scalar, Ty};
use std::rc::Rc;

/// A function or a constant, and the trait or the inherent `impl` that declares it.
#[derive(Clone)]
pub struct Candidate {
    pub container: Rc<Container>,
    pub function: Rc<Function>,
    pub is_const: bool,
}

impl Callee {
    pub fn types(&self) -> impl Iterator<Item = &Ty> {
        self.owner.iter().flat_map(|owner| &owner.1).chain(&self.arguments)
    }

    pub fn resolved(&self, table: &Table) -> Self {
        let resolve = |types: &[Ty]| types.iter().map(|ty| table.resolve(ty)).collect();
        let owner = self.owner.as_ref().map(|(owner, types)| (owner.clone(), resolve(types)));
        Self { function: self.function.clone(), owner, arguments: resolve(&self.arguments) }
    }
}

impl Solver<'_> {
    /// The members of this name that may be of `ty`, or of what it refers to.
    pub fn candidates(&self, name: &str, ty: &Ty) -> Vec<Candidate> {
        let containers =
            self.program.containers_declaring(name, &self.table.referent(ty)).into_iter();
        let mut candidates =
            containers.filter_map(|container| self.candidate(container, name)).collect();
        self.prefer_bounds(ty, &mut candidates);
        candidates
    }

    pub fn candidate(&self, container: Rc<Container>, name: &str) -> Option<Candidate> {
        match self.program.member(&container, name)? {
            Def::Function(function) => Some(Candidate { container, function, is_const: false }),
            Def::Const(function) => Some(Candidate { container, function, is_const: true }),
            _ => None,
        }
    }

    /// The candidate that applies where each one's `Self` is as `self_ty` says.
    pub fn pick(
        &mut self,
        candidates: &[Candidate],
        scope: ScopeId,
        self_ty: impl Fn(&Candidate) -> Option<Ty>,
    ) -> Option<(Candidate, Ty)> {
        let mut best: Option<(_, &Candidate, Ty)> = None;
        for candidate in candidates {
            let Some(ty) = self_ty(candidate) else { continue };
            let container = &candidate.container;
            if !self.can_see(candidate, &ty, scope) {
                continue;
            }
            let is_own = container.scope != ScopeId::LIBRARY;
            let answer = match container.trait_name() {
                None if is_own
                    && self.is_narrower(&self.program.header(container).subjects[0], &ty) =>
                {
                    Answer::No
                }
                None => self.probe_impl(container, std::slice::from_ref(&ty), 0),
                Some(_) => {
                    let wanted = self.open_trait_ref(container.clone(), &ty);
                    self.holds(&wanted, 0)
                }
            };
            let is_own_trait = is_own && !container.is_inherent();
            let in_scope = is_own_trait && self.program.has_trait(scope, container);
            // A type parameter has only its traits' methods. The library spells some of those,
            // such as `Ord::max` of an integer, as inherent ones, so they stay as a last resort.
            let inherent = container.is_inherent()
                && !(self.table.is_generic(&ty)
                    && candidates.iter().any(|other| other.container.scope != ScopeId::LIBRARY));
            let is_comparison = is_derivable(container);
            // Earlier entries count for more.
            let rank = (inherent, is_own_trait, in_scope, !is_comparison, answer);
            if answer != Answer::No && best.as_ref().is_none_or(|best| rank > best.0) {
                best = Some((rank, candidate, ty));
            }
        }
        best.map(|(_, candidate, ty)| (candidate.clone(), ty))
    }

    /// Whether the subject of an `impl` has a real type where `ty` has a type parameter.
    fn is_narrower(&self, subject: &Ty, ty: &Ty) -> bool {
        if matches!(subject.head(), Head::Parameter(_)) {
            return false;
        }
        let parts = self.table.shallow(ty);
        let mut pairs = subject.arguments().iter().zip(parts.arguments());
        self.table.is_generic(ty) || pairs.any(|(own, part)| self.is_narrower(own, part))
    }

    /// Drops the traits that are not imported, if that leaves one of the user's that `ty` has. Else
    /// they stay, as a glob from outside the module may have brought them.
    pub fn prefer_imported(&mut self, ty: &Ty, env: &Env, candidates: &mut Vec<Candidate>) {
        if self.program.origin(env.scope) == Origin::Library
            || self.table.parameter_behind(ty).is_some()
            || candidates.iter().all(|candidate| candidate.container.scope == ScopeId::LIBRARY)
        {
            return;
        }
        let implemented =
            env.owner.as_ref().and_then(|owner| self.program.header(&owner.0).of_trait);
        let mut imported = candidates.clone();
        imported.retain(|Candidate { container, .. }| {
            container.is_inherent()
                || Some(container.id) == implemented
                || self.program.has_trait(env.scope, container)
        });
        let own = Vec::from_iter(
            imported.iter().filter(|c| c.container.scope != ScopeId::LIBRARY).cloned(),
        );
        let referent = self.table.referent(ty);
        if self.pick(&own, env.scope, |_| Some(referent.clone())).is_some() {
            *candidates = imported;
        }
    }

    /// Whether rustc would consider a candidate here. We see more than it does: the library's
    /// private helpers from the user's code, and a type's own methods through a type parameter.
    fn can_see(&self, candidate: &Candidate, ty: &Ty, scope: ScopeId) -> bool {
        let container = &candidate.container;
        match (self.program.origin(scope) == Origin::Library, container.scope == ScopeId::LIBRARY) {
            (true, is_librarys) => is_librarys,
            (false, true) => {
                !container.is_inherent() || container.is_public(&candidate.function.name)
            }
            (false, false) if container.is_inherent() => {
                let is_private = container.is_private(&name_of(&candidate.function.name));
                !self.table.is_generic(ty)
                    && (!is_private || self.program.sees_private(scope, container.scope))
            }
            (false, false) => true,
        }
    }

    /// The method that takes a receiver of exactly this type, or else a borrow of it.
    pub fn pick_method(
        &mut self,
        candidates: &[Candidate],
        receiver: &Ty,
        scope: ScopeId,
    ) -> Option<(Candidate, Ty, bool)> {
        let shallow = self.table.shallow(receiver);
        let by_value =
            self.pick(candidates, scope, |candidate| match candidate.function.receiver? {
                Receiver::Value { .. } => {
                    Some(receiver.clone()).filter(|_| shallow.head() != Head::Slice)
                }
                Receiver::Reference { .. } => {
                    (shallow.head() == Head::Ref).then(|| shallow.argument(0))
                }
            });
        if let Some((candidate, ty)) = by_value
            && !(is_derivable(&candidate.container) && self.hides_method(candidates, &ty, scope))
        {
            return Some((candidate, ty, false));
        }
        // Blanket implementations apply to a reference too, but rustc would look through it first.
        if shallow.head() == Head::Ref {
            return None;
        }
        let borrowed = [false, true].into_iter().find_map(|wanted| {
            self.pick(candidates, scope, |candidate| match candidate.function.receiver? {
                Receiver::Value { .. } => {
                    Some(receiver.reference()).filter(|_| !candidate.container.is_inherent())
                }
                Receiver::Reference { mutable } => {
                    Some(receiver.clone()).filter(|_| mutable == wanted)
                }
            })
        });
        borrowed.map(|(candidate, ty)| (candidate, ty, true))
    }

    /// Whether taking `Ord::max` or the like for a reference would hide the referent's own method,
    /// such as `f32::max`. Every type has `Ord` here, but in Rust those types do not.
    fn hides_method(&mut self, candidates: &[Candidate], ty: &Ty, scope: ScopeId) -> bool {
        let referent = self.table.referent(ty);
        self.table.shallow(ty).head() == Head::Ref
            && !referent.scalar().is_some_and(Scalar::is_integer)
            && self
                .pick(candidates, scope, |_| Some(referent.clone()))
                .is_some_and(|(own, _)| !is_derivable(&own.container))
    }

    /// The arguments of a candidate's trait or `impl`, for this `Self`.
    pub fn instantiate_owner(
        &mut self,
        candidate: &Candidate,
        self_ty: &Ty,
        of_trait: Option<TraitRef>,
        extent: Extent,
    ) -> (Rc<Container>, Vec<Ty>) {
        let container = candidate.container.clone();
        if container.is_inherent() {
            let arguments = self.apply_impl(&container, std::slice::from_ref(self_ty), 0).1;
            self.enter_impl(&container, &arguments);
            return (container, arguments);
        }
        let wanted = of_trait.unwrap_or_else(|| self.open_trait_ref(container.clone(), self_ty));
        if wanted.arguments.len() > 1 || !self.table.resolve(self_ty).is_settled() {
            self.require(Obligation::Implements(wanted.clone()), extent);
        }
        (container, wanted.arguments)
    }

    pub fn callee_env(&self, callee: &Callee) -> Env {
        let function = &callee.function;
        let outer = match &callee.owner {
            Some((container, arguments)) => self.owner_env(container, arguments),
            None => Env::new(function.scope),
        };
        outer.with(&function.generics, &callee.arguments)
    }

    /// A use of a function, with the type of a pointer to it.
    pub fn instantiate(
        &mut self,
        function: Rc<Function>,
        owner: Option<(Rc<Container>, Vec<Ty>)>,
        written: &syn::PathArguments,
        env: &Env,
        extent: Extent,
    ) -> (Callee, Ty) {
        let (generics, inside) = (&function.generics, Env::new(function.scope));
        let arguments = self.generic_arguments(generics, written, Omitted::Inferred, inside, env);
        let callee = Callee { function, owner, arguments };
        let (pending, reported) = (self.pending.len(), self.program.diagnostic_count());
        let signature = self.signature(&callee, &self.callee_env(&callee));
        if callee.function.scope == ScopeId::LIBRARY {
            self.blame(pending, extent);
            self.program.revise(reported, |diagnostic| diagnostic.extent = extent);
        }
        if callee.function.output.as_ref().is_some_and(is_opaque) {
            let (callee, signature) = (callee.clone(), signature.clone());
            self.require(Obligation::Opaque { callee, signature }, extent);
        }
        (callee, signature)
    }

    pub fn signature(&mut self, callee: &Callee, env: &Env) -> Ty {
        let function = &callee.function;
        self.require_predicates(&function.generics, env);
        let receiver =
            function.receiver.zip(env.self_ty.as_ref()).map(|(receiver, ty)| match receiver {
                Receiver::Value { .. } => ty.clone(),
                Receiver::Reference { .. } => ty.reference(),
            });
        let result = function.output.as_ref().map_or_else(Ty::unit, |ty| self.lower_type(ty, env));
        let inputs = function.inputs.iter().map(|input| self.lower_type(&input.ty, env));
        Ty::function(result, receiver.into_iter().chain(inputs))
    }
}

fn is_opaque(ty: &syn::Type) -> bool {
    match ty {
        syn::Type::ImplTrait(_) => true,
        syn::Type::Tuple(tuple) => tuple.elems.iter().any(is_opaque),
        _ => false,
    }
}

/// Whether this is one of the comparison traits, which the library gives to every type.
fn is_derivable(container: &Container) -> bool {
    matches!(container.membership(), Membership::Comparison)
}
