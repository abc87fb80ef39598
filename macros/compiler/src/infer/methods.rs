//! Which method a call means, by rustc's steps: each type that the receiver dereferences to, first
//! as it is, then borrowed, then mutably borrowed.

use super::instance::Inference;
use super::lookup::{Candidate, Sight};
use super::mutability::Mutability;
use super::tree::{Expr, Kind};
use crate::diagnostic::Extent;
use crate::referee::Claim;
use crate::source::{Origin, Receiver, ScopeId, name_of};
use crate::ty::{Head, Ty};

/// The longest chain of references and `Deref` types, which may be a cycle.
const STEP_LIMIT: usize = 16;

/// How many of a receiver's references are tried both as `&` and as `&mut`.
const OPEN_REFERENCES: usize = 3;

/// One type that a receiver dereferences to.
#[derive(Clone)]
struct Step {
    ty: Ty,
    /// Of a reference. `None` stands for either.
    mutability: Option<Mutability>,
}

/// A method, and what becomes of the receiver on the way to it.
struct Method {
    candidate: Candidate,
    self_ty: Ty,
    /// How often the receiver is dereferenced.
    step: usize,
    borrow: Option<Mutability>,
}

impl Inference<'_> {
    pub fn method_call(&mut self, call: &syn::ExprMethodCall, at: Extent) -> Expr {
        let mut receiver = self.infer(&call.receiver, None);
        let (name, steps) = (&call.method, self.steps(&receiver));
        let Some(method) = self.find_method(&steps, name) else {
            let missing = self.no_member(&receiver.ty, &name_of(name), name.span().into());
            return self.apply(missing, Vec::new(), call.args.iter(), at);
        };
        self.solver.refuse_doubtful(&method.candidate, &receiver.ty, name.span().into());
        for pair in steps[..=method.step].windows(2) {
            let is_array = self.solver.table.shallow(&pair[0].ty).head() == Head::Array;
            receiver = receiver
                .wrap(if is_array { Kind::Unsize } else { Kind::Deref }, pair[1].ty.clone());
        }
        if let Some(borrow) = method.borrow {
            receiver = receiver.borrow(borrow == Mutability::Unique);
        }
        let written = (call.turbofish.clone())
            .map_or(syn::PathArguments::None, syn::PathArguments::AngleBracketed);
        let owner = self.solver.instantiate_owner(&method.candidate, &method.self_ty, None, at);
        let function = self.item(method.candidate.function, false, Some(owner), &written, at);
        self.apply(function, vec![receiver], call.args.iter(), at)
    }

    fn steps(&mut self, receiver: &Expr) -> Vec<Step> {
        let mut steps = Vec::new();
        let (mut next, mut written) = (Some(receiver.ty.clone()), Some(receiver));
        while let Some(ty) = next.filter(|_| steps.len() < STEP_LIMIT) {
            let known = self.known(&ty);
            if known.head() == Head::Error || self.solver.table.is_unknown(&known) {
                break;
            }
            next = match known.head() {
                Head::Ref => Some(known.argument(0)),
                Head::Array => Some(known.argument(0).slice()),
                _ => self.target_of(&ty, receiver.extent),
            };
            steps.push(Step { ty, mutability: written.and_then(|it| self.mutability(it)) });
            written = match written.map(|it| &it.kind) {
                Some(Kind::Borrow { place, .. }) => Some(place),
                _ => None,
            };
        }
        steps
    }

    fn find_method(&mut self, steps: &[Step], name: &syn::Ident) -> Option<Method> {
        let (text, first) = (name_of(name), &steps.first()?.ty);
        let mut candidates = self.solver.candidates(&text, first);
        for pair in steps.windows(2) {
            if matches!(self.solver.table.shallow(&pair[0].ty).head(), Head::Adt(_)) {
                let further = self.solver.candidates(&text, &pair[1].ty);
                candidates.retain(|old| further.iter().all(|new| !new.is(old)));
                candidates.extend(further);
            }
        }
        // A bound's method loses to one of a blanket `impl` that needs no borrow.
        let mut rivals = self.solver.members(&text, first);
        rivals.retain(|it| it.container.scope != ScopeId::LIBRARY && !it.container.is_inherent());
        rivals.retain(|it| candidates.iter().all(|known| !known.is(it)));
        rivals.extend(candidates.iter().cloned());
        // One trait is its own rival if a reference has it too. Mostly that `impl` only passes the call
        // on, so a reference of unknown kind is not refused for it.
        let is_contested = self.is_contested(&rivals)
            || self.program.origin(self.env.scope) != Origin::Library
                && self.is_reference(first, Sight::Likely)
                && !steps.iter().any(|step| self.is_open(step))
                && rivals.iter().any(|it| self.program.may_be_for_references(&it.container));
        let exact = is_contested.then(|| self.probe_exactly(steps, &rivals, name));
        let method = exact.flatten().or_else(|| {
            let either = |step: &Step| Step { mutability: None, ..step.clone() };
            let lax: Vec<Step> = steps.iter().map(either).collect();
            // `clone` of a `&mut &T` is a `T`, and of a `&&T` a `&T`.
            let is_nested = steps.get(1).is_some_and(|it| self.is_reference(&it.ty, Sight::Exact));
            let mut attempts = (is_nested.then_some((steps, Sight::Likely)).into_iter())
                .chain([Sight::Likely, Sight::Any].map(|sight| (&lax[..], sight)));
            attempts.find_map(|(steps, sight)| self.probe(steps, &candidates, sight))
        })?;
        let passed = steps[..=method.step].iter().map(|step| &step.ty);
        self.claim_inherent(passed.chain([&method.self_ty]), &method.candidate, &candidates, name);
        Some(method)
    }

    /// Whether the user's code could mean one of its own members. Only then must we be as exact as
    /// rustc: the library's members do not clash with each other.
    pub fn is_contested(&self, candidates: &[Candidate]) -> bool {
        self.program.origin(self.env.scope) != Origin::Library
            && candidates.len() > 1
            && candidates.iter().any(|candidate| candidate.container.scope != ScopeId::LIBRARY)
    }

    /// What rustc chooses, as far as we can see. Reports a choice that hangs on what we cannot.
    fn probe_exactly(
        &mut self,
        steps: &[Step],
        all: &[Candidate],
        name: &syn::Ident,
    ) -> Option<Method> {
        let open =
            (0..steps.len()).filter(|&index| self.is_open(&steps[index])).take(OPEN_REFERENCES);
        let (open, mut found) = (Vec::from_iter(open), Vec::new());
        self.solver.doubts = Default::default();
        for choice in 0..1 << open.len() {
            let mut steps = steps.to_vec();
            for (bit, &index) in open.iter().enumerate() {
                steps[index].mutability = Some(Mutability::of(choice >> bit & 1 == 1));
            }
            let Some(method) = self.probe(&steps, all, Sight::Exact) else { continue };
            let is_shared = |step: &Step| step.mutability == Some(Mutability::Shared);
            // rustc would refuse this, so the reference is of the other kind.
            if method.borrow != Some(Mutability::Unique)
                || !steps[..method.step].iter().any(is_shared)
            {
                found.push(method);
            }
        }
        let method = found.pop()?;
        let resolved = |method: &Method| self.solver.table.resolve(&method.self_ty);
        if found
            .iter()
            .any(|it| !it.candidate.is(&method.candidate) || resolved(it) != resolved(&method))
        {
            let cause = "that depends on whether the receiver is a `&` or a `&mut`";
            self.refuse_choice(name, cause);
        }
        self.settle_doubts(&method.candidate, all, name, |this, rivals| {
            this.probe(steps, rivals, Sight::Exact).is_some()
        });
        Some(method)
    }

    /// Whether a step is a reference of which the code does not show the kind.
    fn is_open(&self, step: &Step) -> bool {
        step.mutability.is_none() && self.is_reference(&step.ty, Sight::Exact)
    }

    /// To rustc a type parameter is no reference, whatever it stands for.
    fn is_reference(&self, ty: &Ty, sight: Sight) -> bool {
        let table = &self.solver.table;
        table.shallow(ty).head() == Head::Ref && !(sight == Sight::Exact && table.is_generic(ty))
    }

    fn probe(&mut self, steps: &[Step], all: &[Candidate], sight: Sight) -> Option<Method> {
        let borrows = [None, Some(Mutability::Shared), Some(Mutability::Unique)];
        let mut attempts = (0..steps.len()).flat_map(|step| borrows.map(|borrow| (step, borrow)));
        attempts.find_map(|(step, borrow)| {
            let Step { ty, mutability } = &steps[step];
            let is_reference = self.is_reference(ty, sight);
            let borrows_reference = borrow.is_some() && is_reference;
            let receiver = if borrow.is_some() { ty.reference() } else { ty.clone() };
            let (shallow, mutability) =
                (self.solver.table.shallow(&receiver), borrow.or(*mutability));
            let self_ty = |candidate: &Candidate| match candidate.function.receiver? {
                // What `core` has for a reference only passes the call on to the referent.
                _ if borrows_reference && candidate.container.scope == ScopeId::LIBRARY => None,
                Receiver::Value { .. } if shallow.head() == Head::Slice => None,
                Receiver::Value { .. } => Some((receiver.clone(), mutability)),
                Receiver::Reference { mutable } => {
                    let fits = mutability.is_none_or(|own| own == Mutability::of(mutable));
                    let inner = steps.get(step + usize::from(borrow.is_none()));
                    let inner = inner.and_then(|step| step.mutability);
                    ((borrow.is_some() || is_reference) && fits)
                        .then(|| (shallow.argument(0), inner))
                }
            };
            let (candidate, self_ty) = self.solver.pick(all, &self.env, sight, self_ty)?;
            Some(Method { candidate, self_ty, step, borrow })
        })
    }

    pub fn refuse_choice(&self, name: &syn::Ident, cause: &str) {
        let name_text = name_of(name);
        self.program.error(name.span(), format!(
            "kernels cannot tell which `{name_text}` rustc calls here, as {cause}; name the one that you mean, as in `Trait::{name_text}(..)` or `Type::{name_text}(..)`"
        ));
    }

    /// Has rustc confirm, or else refuses, what an exact choice has taken for granted.
    /// `finds_other` tells whether one of some rivals would be chosen in its place.
    pub fn settle_doubts(
        &mut self,
        chosen: &Candidate,
        all: &[Candidate],
        name: &syn::Ident,
        finds_other: impl FnOnce(&mut Self, &[Candidate]) -> bool,
    ) {
        let doubts = std::mem::take(&mut self.solver.doubts);
        if doubts.out_of_scope && self.program.has_unseen_names(self.env.scope) {
            self.refuse_choice(name, "they cannot see which traits are imported from outside");
        } else if self.program.has_unseen_bounds(&chosen.container) {
            let rivals = Vec::from_iter(all.iter().filter(|other| !other.is(chosen)).cloned());
            if finds_other(self, &rivals) {
                self.refuse_choice(name, "an `impl` has a bound that they cannot follow");
            }
        }
        for lacking in doubts.lacking {
            let (ty, of_trait) = (lacking.arguments[0].clone(), lacking.of_trait);
            self.claims.push(Claim::Lacks { ty, of_trait, member: name.clone() });
        }
    }

    /// Has rustc confirm that these types have no inherent member of this name that we cannot see,
    /// and that they do have the library's if that has won over one of the user's.
    pub fn claim_inherent<'a>(
        &mut self,
        passed: impl Iterator<Item = &'a Ty>,
        chosen: &Candidate,
        all: &[Candidate],
        name: &syn::Ident,
    ) {
        if self.program.origin(self.env.scope) == Origin::Library {
            return;
        }
        let is_users = |candidate: &Candidate| candidate.container.scope != ScopeId::LIBRARY;
        let table = &self.solver.table;
        let passed =
            passed.filter(|ty| !table.is_generic(ty) && table.shallow(ty).head() != Head::Ref);
        for ty in Vec::from_iter(passed) {
            let adt = self.program.adt_of(&self.solver.table.shallow(ty));
            let is_own_type = adt.is_some_and(|adt| adt.scope != ScopeId::LIBRARY);
            if !is_own_type && !all.iter().any(is_users) {
                continue;
            }
            let applies = |it: &&Candidate| self.solver.may_apply(it, ty);
            let applying: Vec<&Candidate> = all.iter().filter(applies).collect();
            let exists = applying.iter().any(|it| it.container.is_inherent());
            let is_rival = |it: &&Candidate| {
                is_users(it) && self.program.has_trait(self.env.scope, &it.container)
            };
            // The library spells some methods of `core`'s traits as inherent ones too.
            let is_twin = |it: &&Candidate| !is_users(it) && !it.container.is_inherent();
            let is_doubtful = match exists {
                true => {
                    !is_own_type
                        && !is_users(chosen)
                        && chosen.function.generics.params.is_empty()
                        && applying.iter().any(is_rival)
                        && !applying.iter().any(is_twin)
                }
                false => is_own_type || is_users(chosen),
            };
            if is_doubtful {
                self.claims.push(Claim::Inherent { ty: ty.clone(), member: name.clone(), exists });
            }
        }
    }
}
