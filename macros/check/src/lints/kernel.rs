//! The questions that lints ask of a kernel.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::flow::Flow;
use super::{possible_race, remedy};
use crate::prover::{Conflict, Prover, SitePair, sites};
use crate::trace::{Access, AccessId, Action, Term, Trace, Update};
use crate::witness::{self, Evidence, Extent, Licence};
use crate::{Context, Finding};

/// What a lint looks at.
pub(super) struct Kernel<'k, 'a> {
    pub context: &'a Context<'a>,
    pub prover: &'k mut Prover<'a>,
    pub flow: Flow,
    far_flow: OnceCell<Flow>,
    /// The atomic accesses that are checked.
    pub atomics: Vec<AccessId>,
    /// The pairs of atomic sites that do not count as contended: those with a conditional barrier
    /// between that no launch was seen to skip, and those that a lint has set aside.
    pub doubtful: BTreeSet<SitePair>,
    /// For each pair of atomic sites that was looked into, where it was seen to meet.
    contention: BTreeMap<SitePair, Option<Rc<Evidence>>>,
    /// What the search for witnesses has spent.
    work: usize,
    /// What is left for the search for remedies.
    pub advice_steps: usize,
    /// The same, for remedies that are facts about tables.
    pub fact_steps: usize,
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
            far_flow: OnceCell::new(),
            prover,
            atomics,
            doubtful: BTreeSet::new(),
            contention: BTreeMap::new(),
            work: 0,
            advice_steps: remedy::MAX_STEPS,
            fact_steps: 4 * remedy::MAX_STEPS,
        }
    }

    pub fn doubt(&mut self, overlaps: &[Conflict]) {
        let mut shown = BTreeSet::new();
        for overlap in overlaps.iter().filter(|overlap| overlap.scenario.is_some()) {
            let pair = self.sites(overlap.accesses);
            if shown.contains(&pair) || witness::can_coincide(self.prover, overlap, &mut self.work)
            {
                shown.insert(pair);
                self.doubtful.remove(&pair);
            } else {
                self.doubtful.insert(pair);
            }
        }
    }

    pub fn sites(&self, [a, b]: [AccessId; 2]) -> SitePair {
        sites(self.access(a), self.access(b))
    }

    pub fn evidence(&mut self, conflict: &Conflict, licence: Licence) -> Option<Evidence> {
        witness::find(self.prover, conflict, licence, &mut self.work)
    }

    /// The strongest evidence that two atomics run at once on one cell.
    pub fn evidence_of_contention(
        &mut self,
        [a, b]: [AccessId; 2],
        overlaps: &[Conflict],
    ) -> Option<Rc<Evidence>> {
        let (pair, accesses) = (self.sites([a, b]), [a.min(b), a.max(b)]);
        if let Some(known) = self.contention.get(&pair) {
            return known.clone();
        }
        // The prover stops at the first scenario that it fails on, and may have run out of steps.
        let (at, space) = (accesses.map(|id| self.access(id).at), self.access(a).space);
        let mut scenarios = self.prover.trace.within_workgroup(at, space);
        scenarios.extend(
            self.prover.spans_workgroups(space).then(|| self.prover.trace.across_workgroups(at)),
        );
        let listed = overlaps
            .iter()
            .filter(|overlap| overlap.scenario.is_some() && self.sites(overlap.accesses) == pair)
            .cloned();
        let conflicts: Vec<Conflict> = listed
            .chain(
                scenarios
                    .into_iter()
                    .map(|scenario| Conflict { accesses, scenario: Some(scenario) }),
            )
            .collect();
        let mut best: Option<Evidence> = None;
        for conflict in &conflicts {
            let found = self.evidence(conflict, Licence::Atomics);
            best = best.into_iter().chain(found).min_by_key(|evidence| evidence.extent);
            if best.as_ref().is_some_and(|best| best.extent <= Extent::NearlyAnyContents) {
                break;
            }
        }
        self.contention.entry(pair).or_insert(best.map(Rc::new)).clone()
    }

    /// Makes a warning of a mistake that only particular sizes show.
    pub fn at_some_sizes(&self, finding: Finding, evidence: &Evidence) -> Finding {
        let when = possible_race::circumstances(self, evidence);
        finding
            .into_warning()
            .note(format!("two threads use one cell {when}, though not in every launch"))
    }

    /// Whether an atomic's cell is written after a conflict's write, and may be looked at meanwhile.
    pub fn is_between(&self, look: AccessId, conflict: &Conflict) -> bool {
        let mut writes =
            conflict.accesses.into_iter().filter(|&id| self.access(id).action.writes());
        writes.any(|write| self.rivals(look).any(|signal| signal > write))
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

    /// Like [`Self::flow`], and also through whatever memory a value is kept in.
    pub fn far_flow(&self) -> &Flow {
        self.far_flow.get_or_init(|| Flow::through_memory(self.trace()))
    }

    /// The writes to the same variable that another thread may make while this access runs.
    pub fn rivals(&self, id: AccessId) -> impl Iterator<Item = AccessId> {
        self.atomics.iter().copied().filter(move |&other| {
            let (a, b) = (self.access(id), self.access(other));
            a.global == b.global
                && b.action.writes()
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
