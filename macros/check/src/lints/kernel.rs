//! The questions that lints ask of a kernel.

use std::collections::BTreeSet;

use super::flow::Flow;
use crate::prover::{Conflict, Prover, SitePair, sites};
use crate::trace::{Access, AccessId, Action, Term, Trace, Update};
use crate::{Context, witness};

/// The most writes that are tried against a store which the prover did not get to.
const MAX_RIVALS: usize = 4;

/// What a lint looks at.
pub(super) struct Kernel<'k, 'a> {
    pub context: &'a Context<'a>,
    pub prover: &'k mut Prover<'a>,
    pub flow: Flow,
    /// The atomic accesses that are checked.
    pub atomics: Vec<AccessId>,
    /// The pairs of atomic sites with a conditional barrier between, that no launch was seen to skip.
    doubtful: BTreeSet<SitePair>,
    /// The pairs seen to run at once, which stand even if the budget ran out on others.
    shown: BTreeSet<SitePair>,
}

impl<'k, 'a> Kernel<'k, 'a> {
    pub fn new(prover: &'k mut Prover<'a>) -> Self {
        let (context, accesses) = (prover.context, &prover.trace.accesses);
        let checked = |&id: &AccessId| {
            accesses[id].action.is_atomic()
                && !context.options.trusted.contains(&accesses[id].global)
        };
        let atomics = (0..accesses.len()).filter(checked).collect();
        Kernel {
            context,
            flow: Flow::of(&prover.trace),
            prover,
            atomics,
            doubtful: BTreeSet::new(),
            shown: BTreeSet::new(),
        }
    }

    pub fn doubt(&mut self, overlaps: &[Conflict]) {
        let mut work = 0;
        for overlap in overlaps {
            let pair = sites(self.access(overlap.accesses[0]), self.access(overlap.accesses[1]));
            if self.shown.contains(&pair) || witness::can_coincide(self.prover, overlap, &mut work)
            {
                self.shown.insert(pair);
                self.doubtful.remove(&pair);
            } else {
                self.doubtful.insert(pair);
            }
        }
        for overlap in overlaps.iter().filter(|overlap| overlap.scenario.is_none()) {
            self.seek_rival(overlap.accesses[0], &mut work);
        }
    }

    /// For a store that the prover ran out of steps on, looks for a write seen to run beside it.
    fn seek_rival(&mut self, id: AccessId, work: &mut usize) {
        if !self.overwrites(id) {
            return;
        }
        let mut tried = BTreeSet::new();
        let mut others = [&[id], &self.atomics[..]].concat();
        others.retain(|&other| {
            let access = self.access(other);
            access.action.writes() && self.same_cell(id, other) && tried.insert(access.site)
        });
        for other in others.into_iter().take(MAX_RIVALS) {
            let accesses = [id.min(other), id.max(other)];
            let at = accesses.map(|id| self.access(id).at);
            let (space, trace) = (self.access(id).space, &mut self.prover.trace);
            let mut scenarios = trace.within_workgroup(at, space);
            if self.prover.spans_workgroups(space) {
                scenarios.insert(0, self.prover.trace.across_workgroups(at));
            }
            let mut conflicts = scenarios
                .into_iter()
                .map(|scenario| Conflict { accesses, scenario: Some(scenario) });
            if conflicts.any(|conflict| witness::find(self.prover, &conflict, work).is_some()) {
                let pair = sites(self.access(id), self.access(other));
                self.doubtful.remove(&pair);
                self.shown.insert(pair);
                return;
            }
        }
    }

    pub fn trace(&self) -> &Trace {
        &self.prover.trace
    }

    pub fn access(&self, id: AccessId) -> &Access {
        &self.prover.trace.accesses[id]
    }

    pub fn cell(&self, id: AccessId) -> String {
        self.context.cell(&self.trace().terms, self.access(id))
    }

    pub fn same_cell(&self, a: AccessId, b: AccessId) -> bool {
        let (a, b) = (self.access(a), self.access(b));
        a.global == b.global && a.index == b.index
    }

    /// Whether `user` has the result of `source` for the very cell it accesses, and not for the
    /// cell of an earlier iteration.
    pub fn reads_own_cell(&self, source: AccessId, user: AccessId, through: &[Term]) -> bool {
        let (trace, found) = (self.trace(), self.access(source).found);
        let moves = |id| self.access(user).index.iter().any(|&index| trace.varies(index, id));
        self.same_cell(source, user)
            && (!self.access(user).at.within.is_some_and(moves)
                || trace.terms.reach(through, |term| term >= found).contains(&found))
    }

    /// The writes to the same variable that another thread may make while this access runs.
    pub fn rivals(&self, id: AccessId) -> impl Iterator<Item = AccessId> {
        self.atomics.iter().copied().filter(move |&other| {
            let (a, b) = (self.access(id), self.access(other));
            a.global == b.global
                && b.action.writes()
                && (self.prover.contended.is_some() || self.shown.contains(&sites(a, b)))
                && self.prover.may_overlap(a, b)
                && !self.doubtful.contains(&sites(a, b))
        })
    }

    pub fn is_contended(&self, id: AccessId) -> bool {
        self.rivals(id).next().is_some()
    }

    pub fn guards(&self, id: AccessId) -> Vec<Term> {
        self.trace().paths.iter(self.access(id).at.guards).collect()
    }

    /// Whether an access overwrites its cell whatever it holds.
    pub fn overwrites(&self, id: AccessId) -> bool {
        matches!(self.access(id).action, Action::Store | Action::Swap)
    }

    /// Whether the threads that run an access also do something that must not be done twice.
    pub fn claims_work(&self, claim: AccessId) -> bool {
        self.trace().accesses.iter().enumerate().any(|(id, access)| {
            let repeatable = match access.action {
                Action::Update(update) => {
                    !matches!(update, Update::Add | Update::Sub | Update::Xor)
                }
                Action::Write => false,
                _ => true,
            };
            !repeatable && id != claim && self.implies(id, claim)
        })
    }

    /// Whether every thread that runs `inner` runs `outer` too.
    pub fn implies(&self, inner: AccessId, outer: AccessId) -> bool {
        self.trace().paths.starts_with(self.access(inner).at.guards, self.access(outer).at.guards)
    }
}
