//! Which `impl` applies to a type.

use super::Solver;
use super::env::Env;
use super::generics::{Omitted, binds_type, parameters, predicates};
use super::mutability::Mutability;
use super::table::Class;
use crate::diagnostic::Extent;
use crate::program::Program;
use crate::source::{Container, ContainerKind, Def, Function, Membership, ScopeId};
use crate::ty::{Head, Scalar, Ty};
use std::rc::Rc;

/// How deep the bounds of one `impl` are followed into others.
const BOUND_DEPTH: usize = 24;

/// A trait with its arguments, of which `Self` is the first.
#[derive(Clone)]
pub struct TraitRef {
    pub of_trait: Rc<Container>,
    pub arguments: Vec<Ty>,
}

/// A function or a constant with all its generic arguments.
#[derive(Clone)]
pub struct Callee {
    pub function: Rc<Function>,
    /// As in [`Env::owner`].
    pub owner: Option<(Rc<Container>, Vec<Ty>)>,
    pub arguments: Vec<Ty>,
}

/// What an `impl` is for, in terms of [`Head::Parameter`].
pub struct Header {
    pub of_trait: Option<usize>,
    /// The type, then the trait's other arguments.
    pub subjects: Vec<Ty>,
    bounds: Vec<TraitRef>,
    /// It has more bounds than those, which we cannot test.
    has_unseen_bounds: bool,
    /// The parameters that cannot be slices.
    sized: Vec<usize>,
}

/// Whether a type has a trait. `Maybe` depends on types that are not known yet.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Answer {
    No,
    /// Only through an `impl` or a bound that we cannot see.
    Unseen,
    Maybe,
    Yes,
}

/// The `impl` of a trait for a type, with the arguments of its parameters.
pub enum Selection {
    None,
    /// It depends on types that are not known yet.
    Ambiguous,
    One(Rc<Container>, Vec<Ty>),
}

impl Program {
    pub fn header(&self, container: &Rc<Container>) -> Rc<Header> {
        if let Some(header) = container.header.get() {
            return header.clone();
        }
        let mut solver = Solver::new(self);
        let placeholders: Vec<Ty> = (0..parameters(&container.generics).count())
            .map(|index| Ty::plain(Head::Parameter(index)))
            .collect();
        let mut env = Env::new(container.scope).with(&container.generics, &placeholders);
        let mut header = Header {
            of_trait: None,
            subjects: vec![Ty::never()],
            bounds: Vec::new(),
            has_unseen_bounds: false,
            sized: Vec::new(),
        };
        if let ContainerKind::Impl { self_ty, of_trait, .. } = &container.kind
            // An `impl` of a host trait may well be for a host type.
            && of_trait.as_ref().is_none_or(|path| solver.find_trait(path, &env).is_some())
        {
            let ty = solver.lower_type(self_ty, &env);
            env.self_ty = Some(ty.clone());
            let of_trait = of_trait
                .as_ref()
                .and_then(|path| solver.lower_trait(&ty, path, Omitted::Default, &env));
            header.of_trait = of_trait.as_ref().map(|of_trait| of_trait.of_trait.id);
            header.subjects = of_trait.map_or(vec![ty], |of_trait| of_trait.arguments);
            let is_users = container.scope != ScopeId::LIBRARY;
            header.sized = (0..placeholders.len()).filter(|_| is_users).collect();
            for (subject, bound) in predicates(&container.generics) {
                let syn::TypeParamBound::Trait(bound) = bound else { continue };
                let ty = subject.ident().map(|_| solver.lower_subject(subject, &env));
                if bound.maybe.is_some() {
                    header.sized.retain(|&index| Some(&placeholders[index]) != ty.as_ref());
                    continue;
                }
                let lowered =
                    ty.and_then(|ty| solver.lower_trait(&ty, &bound.path, Omitted::Default, &env));
                let lowered = lowered.filter(|bound| !bound.arguments.iter().any(has_variable));
                header.has_unseen_bounds |= lowered.is_none() || binds_type(&bound.path);
                header.bounds.extend(lowered.filter(|bound| match bound.of_trait.membership() {
                    Membership::Presumed => false,
                    Membership::Callable => is_users,
                    Membership::ByImpl | Membership::Scalars(_) | Membership::Derived => true,
                }));
            }
        }
        container.header.get_or_init(|| Rc::new(header)).clone()
    }

    pub fn library_trait(&self, name: &str) -> Option<Rc<Container>> {
        if let Def::Trait(of_trait) = self.library_item(name)? { Some(of_trait) } else { None }
    }

    /// A member of a library trait, for the types that `arguments` starts with.
    pub fn trait_method(
        &self,
        trait_name: &str,
        member: &str,
        arguments: Vec<Ty>,
    ) -> Option<Callee> {
        let of_trait = self.library_trait(trait_name)?;
        let Def::Function(function) = self.member(&of_trait, member)? else { return None };
        Some(Callee { function, owner: Some((of_trait, arguments)), arguments: Vec::new() })
    }

    pub fn implements(&self, trait_name: &str, arguments: Vec<Ty>) -> bool {
        let wanted =
            self.library_trait(trait_name).map(|of_trait| TraitRef { of_trait, arguments });
        wanted.is_some_and(|wanted| Solver::new(self).holds(&wanted, 0) != Answer::No)
    }

    /// The user's `impl`s of a trait.
    fn own_impls(&self, of_trait: &Container) -> Vec<Rc<Container>> {
        let mut containers = self.containers.borrow().clone();
        containers.retain(|it| !it.is_inherent() && self.header(it).of_trait == Some(of_trait.id));
        containers
    }

    /// Whether the user has written an `impl` of one of the library's traits.
    pub fn has_own_impl(&self, trait_name: &str) -> bool {
        self.library_trait(trait_name).is_some_and(|found| !self.own_impls(&found).is_empty())
    }

    /// Whether the user has written an `impl` of one of the library's traits for just these types.
    pub fn has_own_impl_for(&self, trait_name: &str, arguments: &[Ty]) -> bool {
        let impls = self.library_trait(trait_name).map(|found| self.own_impls(&found));
        impls
            .iter()
            .flatten()
            .any(|it| Solver::new(self).probe_impl(it, arguments, 0) != Answer::No)
    }

    /// Whether one of the user's `impl`s, or one of a trait, has a bound that we cannot test.
    pub fn has_unseen_bounds(&self, container: &Rc<Container>) -> bool {
        let own =
            Some(container.clone()).filter(|it| it.is_inherent() && it.scope != ScopeId::LIBRARY);
        self.own_impls(container)
            .into_iter()
            .chain(own)
            .any(|it| self.header(&it).has_unseen_bounds)
    }

    /// Whether one of the user's traits has an `impl` for a reference, or for any type.
    pub fn may_be_for_references(&self, of_trait: &Container) -> bool {
        let is_wide =
            |it| matches!(self.header(it).subjects[0].head(), Head::Ref | Head::Parameter(_));
        of_trait.scope != ScopeId::LIBRARY && self.own_impls(of_trait).iter().any(is_wide)
    }

    /// The one kind of reference that an `impl` of the user's can be for, by its type or its bounds.
    fn reference_of(&self, container: &Rc<Container>) -> Option<Mutability> {
        let ContainerKind::Impl { self_ty, .. } = &container.kind else { return None };
        let header =
            Some(self.header(container)).filter(|_| container.scope != ScopeId::LIBRARY)?;
        let mut bounds = header.bounds.iter().filter(|it| it.arguments[0] == header.subjects[0]);
        Mutability::written(self_ty).or_else(|| {
            bounds.find_map(|bound| match bound.of_trait.trait_name()? {
                "Copy" | "Clone" => Some(Mutability::Shared),
                "DerefMut" => Some(Mutability::Unique),
                _ => None,
            })
        })
    }

    /// The function that runs for a callee whose types are all known.
    pub fn dispatch(&self, callee: &Callee, extent: Extent) -> Option<Callee> {
        let Some((of_trait, arguments)) =
            callee.owner.as_ref().filter(|owner| owner.0.trait_name().is_some())
        else {
            return Some(callee.clone());
        };
        let mut solver = Solver::new(self);
        let selection =
            solver.select(&TraitRef { of_trait: of_trait.clone(), arguments: arguments.clone() });
        // An `impl` that we cannot see may override the default.
        let is_unseen = matches!(selection, Selection::None) && of_trait.scope != ScopeId::LIBRARY;
        if let Selection::One(container, own) = selection {
            let name = crate::source::name_of(&callee.function.name);
            if let Some(Def::Function(function) | Def::Const(function)) =
                self.member(&container, &name)
            {
                solver.enter_impl(&container, &own);
                solver.finish();
                let own = own.iter().map(|ty| solver.table.resolve(ty)).collect();
                return Some(Callee { function, owner: Some((container, own)), ..callee.clone() });
            }
            if let ContainerKind::Impl { unseen_macro: Some(call), .. } = container.kind {
                self.error(call, format!("kernels cannot see this macro, so they cannot tell whether it writes `{name}`; move the `macro_rules!` into the `#[gpu] mod`, or write `{name}` out"));
                return None;
            }
        }
        if is_unseen || callee.function.body.is_none() {
            let (name, ty) =
                (of_trait.trait_name().unwrap_or_default(), self.describe(&arguments[0]));
            self.defer(extent, format!("kernels see no implementation of `{name}` for `{ty}`; put one in a `#[gpu] mod`"));
            return None;
        }
        Some(callee.clone())
    }
}

fn has_variable(ty: &Ty) -> bool {
    matches!(ty.head(), Head::Var(_)) || ty.arguments().iter().any(has_variable)
}

impl Solver<'_> {
    pub fn lower_trait(
        &mut self,
        ty: &Ty,
        path: &syn::Path,
        omitted: Omitted,
        env: &Env,
    ) -> Option<TraitRef> {
        let of_trait = self.find_trait(path, env)?;
        Some(self.trait_ref(of_trait, ty, &path.segments.last()?.arguments, omitted, env))
    }

    pub fn trait_ref(
        &mut self,
        of_trait: Rc<Container>,
        ty: &Ty,
        written: &syn::PathArguments,
        omitted: Omitted,
        env: &Env,
    ) -> TraitRef {
        let inside = Env { self_ty: Some(ty.clone()), ..Env::new(of_trait.scope) };
        let mut arguments =
            self.generic_arguments(&of_trait.generics, written, omitted, inside, env);
        arguments.insert(0, ty.clone());
        TraitRef { of_trait, arguments }
    }

    /// The trait for a type, with its other arguments unknown.
    pub fn open_trait_ref(&mut self, of_trait: Rc<Container>, ty: &Ty) -> TraitRef {
        let mut arguments = self.fresh_arguments(&of_trait.generics);
        arguments.insert(0, ty.clone());
        TraitRef { of_trait, arguments }
    }

    /// What names mean inside a trait or an `impl` with these arguments.
    pub fn owner_env(&self, container: &Rc<Container>, arguments: &[Ty]) -> Env {
        let (self_ty, own) = match (container.trait_name(), arguments) {
            (Some(_), [self_ty, own @ ..]) => (self_ty.clone(), own),
            _ => (self.program.header(container).subjects[0].substitute(arguments), arguments),
        };
        let owner = Some((container.clone(), arguments.to_vec()));
        Env { self_ty: Some(self_ty), owner, ..Env::new(container.scope) }
            .with(&container.generics, own)
    }

    /// The same for an `impl` that has been chosen, whose bounds may tell more about its arguments.
    pub fn enter_impl(&mut self, container: &Rc<Container>, arguments: &[Ty]) -> Env {
        let env = self.owner_env(container, arguments);
        self.require_predicates(&container.generics, &env);
        env
    }

    /// Unifies the header of an `impl` with `subjects`. The caller rolls back what it does not want.
    pub fn apply_impl(
        &mut self,
        container: &Rc<Container>,
        subjects: &[Ty],
        depth: usize,
    ) -> (Answer, Vec<Ty>) {
        let header = self.program.header(container);
        let differs = |(own, wanted): (&Ty, &Ty)| {
            let wanted = self.table.shallow(wanted).head();
            !matches!(own.head(), Head::Parameter(_))
                && !matches!(wanted, Head::Var(_))
                && own.head() != wanted
        };
        if header.subjects.iter().zip(subjects).any(differs) {
            return (Answer::No, Vec::new());
        }
        let arguments = self.fresh_arguments(&container.generics);
        let mut pairs = header.subjects.iter().zip(subjects);
        if !pairs.all(|(own, wanted)| self.table.unify(&own.substitute(&arguments), wanted)) {
            return (Answer::No, arguments);
        }
        if header
            .sized
            .iter()
            .any(|&index| self.table.shallow(&arguments[index]).head() == Head::Slice)
        {
            return (Answer::No, arguments);
        }
        let is_hidden = self.hides_arguments && self.is_narrower(&header.subjects[0], &subjects[0]);
        let mut answer = if is_hidden { Answer::Unseen } else { Answer::Yes };
        for bound in &header.bounds {
            let subjects = bound.arguments.iter().map(|ty| ty.substitute(&arguments)).collect();
            let bound = TraitRef { of_trait: bound.of_trait.clone(), arguments: subjects };
            answer = answer.min(self.holds(&bound, depth + 1));
            if answer == Answer::No {
                break;
            }
        }
        (answer, arguments)
    }

    pub fn probe_impl(
        &mut self,
        container: &Rc<Container>,
        subjects: &[Ty],
        depth: usize,
    ) -> Answer {
        let snapshot = self.table.snapshot();
        let answer = self.apply_impl(container, subjects, depth).0;
        self.table.roll_back(snapshot);
        answer
    }

    fn impls_of(&self, TraitRef { of_trait, arguments }: &TraitRef) -> Vec<Rc<Container>> {
        let mut impls = self.program.possible_impls(of_trait, &self.table.shallow(&arguments[0]));
        impls.retain(|container| self.program.header(container).of_trait == Some(of_trait.id));
        impls
    }

    /// A literal whose type is still open is judged by two types that it may become.
    fn is_scalar_that(&self, ty: &Ty, test: fn(Scalar) -> bool) -> Answer {
        let examples = match (ty.scalar(), self.table.class(ty)) {
            (Some(scalar), _) => [scalar; 2],
            (None, Some(Class::Integer)) => [Scalar::U32, Scalar::I32],
            (None, Some(Class::Float)) => [Scalar::F32; 2],
            (None, Some(Class::Any) | None) => return Answer::No,
        };
        match examples.map(test) {
            [true, true] => Answer::Yes,
            [false, false] => Answer::No,
            _ => Answer::Maybe,
        }
    }

    pub fn holds(&mut self, wanted: &TraitRef, depth: usize) -> Answer {
        let ty = self.table.shallow(&wanted.arguments[0]);
        if self.table.is_unknown(&ty) {
            return Answer::Maybe;
        }
        match wanted.of_trait.membership() {
            _ if self.hides_arguments && self.is_bound(wanted) => return Answer::Yes,
            Membership::Scalars(_) | Membership::Callable
                if self.hides_arguments && self.table.is_generic(&wanted.arguments[0]) =>
            {
                return Answer::No;
            }
            Membership::Scalars(test) => return self.is_scalar_that(&ty, test),
            Membership::Callable if self.table.referent(&ty).head() != Head::Function => {
                return Answer::No;
            }
            Membership::Presumed | Membership::Callable => return Answer::Yes,
            Membership::ByImpl | Membership::Derived => {}
        }
        let mut best = Answer::No;
        for container in self.impls_of(wanted) {
            if best < Answer::Yes && depth < BOUND_DEPTH {
                best = best.max(self.gives(&container, wanted, depth));
            }
        }
        best
    }

    /// Whether one `impl` gives a type its trait.
    fn gives(&mut self, container: &Rc<Container>, wanted: &TraitRef, depth: usize) -> Answer {
        let answer = self.probe_impl(container, &wanted.arguments, depth);
        let is_derived =
            container.is_fallback() && matches!(wanted.of_trait.membership(), Membership::Derived);
        if is_derived && answer != Answer::No {
            answer.min(self.derives(wanted, depth))
        } else {
            answer
        }
    }

    /// Like [`Self::holds`], but an `impl` of the user's for `&T` is none for `&mut T`.
    pub fn holds_for_reference(
        &mut self,
        wanted: &TraitRef,
        mutability: Option<Mutability>,
    ) -> Answer {
        let is_reference = self.table.shallow(&wanted.arguments[0]).head() == Head::Ref;
        if !is_reference || mutability.is_none() || self.is_bound(wanted) {
            return self.holds(wanted, 0);
        }
        let program = self.program;
        let fits =
            |it: &Rc<Container>| program.reference_of(it).is_none_or(|own| Some(own) == mutability);
        let impls = self.impls_of(wanted).into_iter().filter(fits);
        impls.map(|container| self.gives(&container, wanted, 0)).max().unwrap_or(Answer::No)
    }

    /// Chooses the `impl`, if only one can apply, and learns from its header.
    pub fn select(&mut self, wanted: &TraitRef) -> Selection {
        if self.table.is_unknown(&wanted.arguments[0]) {
            return Selection::Ambiguous;
        }
        self.learn_from_bounds(wanted);
        let mut impls = self.impls_of(wanted);
        impls.retain(|container| self.probe_impl(container, &wanted.arguments, 0) != Answer::No);
        if impls.len() > 1 && impls.iter().any(|container| container.scope != ScopeId::LIBRARY) {
            let seen = impls.iter().filter(|it| self.gives(it, wanted, 0) > Answer::Unseen);
            let seen = Vec::from_iter(seen.cloned());
            impls = if seen.is_empty() { impls } else { seen };
        }
        let settled = wanted.arguments.iter().all(|ty| self.table.resolve(ty).is_settled());
        if settled && impls.iter().any(|container| !container.is_fallback()) {
            impls.retain(|container| !container.is_fallback());
        }
        match &impls[..] {
            [] => Selection::None,
            [only] => Selection::One(only.clone(), self.apply_impl(only, &wanted.arguments, 0).1),
            // The user's `impl` of a derivable trait, say, where the library has a general one.
            [first, second, ..]
                if settled
                    && first.scope != ScopeId::LIBRARY
                    && second.scope == ScopeId::LIBRARY =>
            {
                Selection::One(first.clone(), self.apply_impl(first, &wanted.arguments, 0).1)
            }
            [_, second, ..]
                if self.table.shallow(&wanted.arguments[0]).head() == Head::Ref
                    && let ContainerKind::Impl { self_ty, .. } = &second.kind
                    && second.scope != ScopeId::LIBRARY
                    && settled =>
            {
                let message = "kernels cannot tell an `impl` for `&T` from one for `&mut T`; keep one, \
                    and call a method of `T`, such as `iter_mut`, in place of the other";
                self.program.error(Extent::of(self_ty), message);
                Selection::One(second.clone(), self.apply_impl(second, &wanted.arguments, 0).1)
            }
            _ => Selection::Ambiguous,
        }
    }
}
