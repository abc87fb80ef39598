//! Choosing among the members of one name, and giving the chosen one its arguments.

use super::Solver;
use super::env::Env;
use super::generics::Omitted;
use super::mutability::Mutability;
use super::obligations::Obligation;
use super::table::Table;
use super::traits::{Answer, Callee, TraitRef};
use crate::diagnostic::Extent;
use crate::source::{Container, Def, Function, Membership, Origin, Receiver, ScopeId, name_of};
use crate::ty::Ty;
use std::rc::Rc;

/// A function or a constant, and the trait or the inherent `impl` that declares it.
#[derive(Clone)]
pub struct Candidate {
    pub container: Rc<Container>,
    pub function: Rc<Function>,
    pub is_const: bool,
}

impl Candidate {
    pub fn is(&self, other: &Self) -> bool {
        self.container.id == other.container.id
    }
}

/// Which traits a type is taken to have.
#[derive(Clone, Copy, PartialEq)]
pub enum Sight {
    /// Those that rustc finds, unless there is code that we cannot see.
    Exact,
    /// Also those that are not in scope, or that a type parameter has beyond its bounds.
    Likely,
    /// Also those that it could only have from an `impl` that we cannot see.
    Any,
}

/// What an exact choice has passed over.
#[derive(Default)]
pub struct Doubts {
    /// A trait that would have applied, had it been in scope.
    pub out_of_scope: bool,
    /// Traits in scope that types seem to lack.
    pub lacking: Vec<TraitRef>,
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
    pub fn members(&self, name: &str, ty: &Ty) -> Vec<Candidate> {
        let containers = self.program.containers_declaring(name, &self.table.referent(ty));
        containers.into_iter().filter_map(|container| self.candidate(container, name)).collect()
    }

    /// Those of the [`Self::members`] that no bound of `ty` hides.
    pub fn candidates(&self, name: &str, ty: &Ty) -> Vec<Candidate> {
        let mut candidates = self.members(name, ty);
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

    /// The candidate that applies where each one's `Self` is as `self_ty` says. That also tells
    /// what kind of reference `Self` is, if it is one and it knows.
    pub fn pick(
        &mut self,
        candidates: &[Candidate],
        env: &Env,
        sight: Sight,
        self_ty: impl Fn(&Candidate) -> Option<(Ty, Option<Mutability>)>,
    ) -> Option<(Candidate, Ty)> {
        let (mut best, mut doubts) = (None::<(_, &Candidate, Ty)>, Doubts::default());
        for candidate in candidates {
            let container = &candidate.container;
            let Some((ty, mutability)) = self_ty(candidate) else { continue };
            if !self.can_see(candidate, &ty, env.scope) {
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
                Some(_) if sight == Sight::Exact => {
                    self.holds_exactly(container, (&ty, mutability), env, &mut doubts)
                }
                Some(_) => {
                    let wanted = self.open_trait_ref(container.clone(), &ty);
                    self.holds(&wanted, 0)
                }
            };
            // A type parameter has only its traits' methods. The library spells some of those,
            // such as `Ord::max` of an integer, as inherent ones, so they stay as a last resort.
            let inherent = container.is_inherent()
                && !(self.table.is_generic(&ty)
                    && candidates.iter().any(|other| other.container.scope != ScopeId::LIBRARY));
            let is_bound = self
                .is_bound(&TraitRef { of_trait: container.clone(), arguments: vec![ty.clone()] });
            let is_derived = matches!(container.membership(), Membership::Derived);
            // Earlier entries count for more.
            let rank =
                (inherent, is_bound, is_own && !container.is_inherent(), !is_derived, answer);
            let least = if sight == Sight::Any { Answer::Unseen } else { Answer::Maybe };
            if answer >= least && best.as_ref().is_none_or(|best| rank > best.0) {
                best = Some((rank, candidate, ty));
            }
        }
        // A second trait at the same step would be rustc's error.
        if best.is_none() {
            self.doubts.out_of_scope |= doubts.out_of_scope;
            self.doubts.lacking.extend(doubts.lacking);
        }
        best.map(|(_, candidate, ty)| (candidate.clone(), ty))
    }

    /// Whether rustc finds a trait's members for a type here.
    fn holds_exactly(
        &mut self,
        of_trait: &Rc<Container>,
        (ty, mutability): (&Ty, Option<Mutability>),
        env: &Env,
        doubts: &mut Doubts,
    ) -> Answer {
        let wanted = self.open_trait_ref(of_trait.clone(), ty);
        let name = of_trait.trait_name().unwrap_or_default();
        if of_trait.scope == ScopeId::LIBRARY && !self.program.is_public_in_library(name) {
            return Answer::No;
        }
        self.hides_arguments = true;
        let answer = self.holds_for_reference(&wanted, mutability);
        self.hides_arguments = false;
        let is_enclosing = |owner: &(Rc<Container>, _)| {
            owner.0.id == of_trait.id || self.program.header(&owner.0).of_trait == Some(of_trait.id)
        };
        let in_scope = self.is_bound(&wanted)
            || env.owner.as_ref().is_some_and(is_enclosing)
            || self.program.has_trait(env.scope, of_trait);
        match (in_scope, answer >= Answer::Maybe) {
            (true, true) => return answer,
            (true, false) => doubts.lacking.push(wanted),
            (false, applies) => doubts.out_of_scope |= applies,
        }
        Answer::No
    }

    /// Whether a type has a candidate, in scope or not.
    pub fn may_apply(&mut self, Candidate { container, .. }: &Candidate, ty: &Ty) -> bool {
        if container.is_inherent() {
            return self.probe_impl(container, std::slice::from_ref(ty), 0) != Answer::No;
        }
        let wanted = self.open_trait_ref(container.clone(), ty);
        self.holds(&wanted, 0) >= Answer::Maybe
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
                let reach = container.reach_of(&name_of(&candidate.function.name));
                !self.table.is_generic(ty) && self.program.reaches(reach, scope)
            }
            (false, false) => true,
        }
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
