//! The lints, one a file. They run from the most specific to the most general, and one that
//! speaks, or is allowed, keeps the later ones off the same accesses.

mod atomic_in_cas;
mod check_then_act;
mod data_race;
pub(crate) mod divergent_barrier;
mod findings;
mod float_bits_order;
mod flow;
mod lost_update;
mod relaxed_publish;
mod reread_atomic;
mod retry;
mod spin_wait;
mod swap_as_cas;
mod ticket_order;
mod torn_payload;
mod unordered_atomic;
pub(crate) mod unproven_access;
mod weak_cas;

use std::collections::BTreeSet;

use crate::analysis::Attempt;
use crate::prover::{Conflict, Prover, SitePair, sites};
use crate::trace::{Access, AccessId, Action, Site, Term, Trace};
use crate::{Context, Finding, witness};
pub(crate) use findings::Findings;
use flow::Flow;

/// What a lint looks at.
struct Kernel<'k, 'a> {
    context: &'a Context<'a>,
    prover: &'k mut Prover<'a>,
    flow: Flow,
    /// The atomic accesses that are checked.
    atomics: Vec<AccessId>,
    /// The pairs of atomic sites with a conditional barrier between, that no launch was seen to skip.
    doubtful: BTreeSet<SitePair>,
    /// The pairs seen to run at once, which stand even if the budget ran out on others.
    shown: BTreeSet<SitePair>,
}

/// A finding, with the accesses that it accounts for.
struct Fault {
    finding: Finding,
    accesses: Vec<AccessId>,
}

impl<'k, 'a> Kernel<'k, 'a> {
    fn new(prover: &'k mut Prover<'a>) -> Self {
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

    fn doubt(&mut self, overlaps: &[Conflict]) {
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
    }

    fn trace(&self) -> &Trace {
        &self.prover.trace
    }

    fn access(&self, id: AccessId) -> &Access {
        &self.prover.trace.accesses[id]
    }

    fn cell(&self, id: AccessId) -> String {
        self.context.cell(&self.trace().terms, self.access(id))
    }

    fn same_cell(&self, a: AccessId, b: AccessId) -> bool {
        let (a, b) = (self.access(a), self.access(b));
        a.global == b.global && a.index == b.index
    }

    /// Whether `user` has the result of `source` for the very cell it accesses, and not for the
    /// cell of an earlier iteration.
    fn reads_own_cell(&self, source: AccessId, user: AccessId, through: &[Term]) -> bool {
        let (trace, found) = (self.trace(), self.access(source).found);
        let moves = |id| self.access(user).index.iter().any(|&index| trace.varies(index, id));
        self.same_cell(source, user)
            && (!self.access(user).at.within.is_some_and(moves)
                || trace.terms.reach(through, |term| term >= found).contains(&found))
    }

    /// The writes to the same variable that another thread may make while this access runs.
    fn rivals(&self, id: AccessId) -> impl Iterator<Item = AccessId> {
        self.atomics.iter().copied().filter(move |&other| {
            let (a, b) = (self.access(id), self.access(other));
            a.global == b.global
                && b.action.writes()
                && (self.prover.contended.is_some() || self.shown.contains(&sites(a, b)))
                && self.prover.may_overlap(a, b)
                && !self.doubtful.contains(&sites(a, b))
        })
    }

    fn is_contended(&self, id: AccessId) -> bool {
        self.rivals(id).next().is_some()
    }

    fn guards(&self, id: AccessId) -> Vec<Term> {
        self.trace().paths.iter(self.access(id).at.guards).collect()
    }

    /// Whether an access overwrites its cell whatever it holds.
    fn overwrites(&self, id: AccessId) -> bool {
        matches!(self.access(id).action, Action::Store | Action::Swap)
    }

    /// Whether every thread that runs `inner` runs `outer` too.
    fn implies(&self, inner: AccessId, outer: AccessId) -> bool {
        self.trace().paths.starts_with(self.access(inner).at.guards, self.access(outer).at.guards)
    }
}

/// Runs the lints on atomics, and returns the accesses whose results were found unusable.
pub(crate) fn atomics(
    prover: &mut Prover<'_>,
    overlaps: &[Conflict],
    findings: &mut Findings<'_>,
) -> BTreeSet<Site> {
    let lints: [fn(&mut Kernel<'_, '_>, AccessId) -> Option<Fault>; 9] = [
        swap_as_cas::check,
        spin_wait::check,
        weak_cas::check,
        atomic_in_cas::check,
        lost_update::check,
        check_then_act::check,
        reread_atomic::check,
        unordered_atomic::check,
        float_bits_order::check,
    ];
    let (mut covered, mut blamed) = (BTreeSet::new(), BTreeSet::new());
    if !prover.trace.accesses.iter().any(|access| access.action.is_atomic()) {
        return blamed;
    }
    let mut kernel = Kernel::new(prover);
    kernel.doubt(overlaps);
    for lint in lints {
        for id in kernel.atomics.clone() {
            if covered.contains(&kernel.access(id).site) {
                continue;
            }
            let Some(Fault { finding, accesses }) = lint(&mut kernel, id) else { continue };
            let sites: Vec<Site> = accesses.iter().map(|&id| kernel.access(id).site).collect();
            let repeats = finding.lint == crate::Lint::UnorderedAtomic
                && sites.iter().any(|site| covered.contains(site));
            if !repeats && findings.report(finding) && findings.has_error() {
                blamed.extend(&sites);
            }
            covered.extend(sites.into_iter().take(if repeats { 0 } else { usize::MAX }));
        }
    }
    blamed
}

/// Reports the plain accesses that no attempt proved.
pub(crate) fn conflicts(
    last: &mut Attempt<'_>,
    blamed: &BTreeSet<Site>,
    findings: &mut Findings<'_>,
) {
    if last.conflicts.is_empty() {
        return;
    }
    let mut kernel = Kernel::new(&mut last.prover);
    let (mut covered, mut work) = (BTreeSet::new(), 0);
    let mut general = Vec::new();
    for conflict in &last.conflicts {
        let [a, b] = conflict.accesses;
        let explained = |id| {
            kernel
                .flow
                .reliance(kernel.trace(), id)
                .iter()
                .any(|&source| blamed.contains(&kernel.access(source).site))
        };
        if explained(a) || explained(b) {
            continue;
        }
        let specific = [torn_payload::check, ticket_order::check];
        let found =
            specific.iter().find_map(|lint| lint(&kernel, a, b).or_else(|| lint(&kernel, b, a)));
        let found = found.or_else(|| {
            [(a, b), (b, a)]
                .into_iter()
                .find_map(|(a, b)| relaxed_publish::check(&mut kernel, a, b))
        });
        match found.filter(|_| conflict.scenario.is_some()) {
            Some(finding) => {
                let sites = [a, b].map(|id| kernel.access(id).site);
                if !sites.iter().all(|site| covered.contains(site)) && findings.report(finding) {
                    covered.extend(sites);
                }
            }
            None => general.push(conflict),
        }
    }
    // A read beside a write explains more than the write beside itself, so it goes first.
    general.sort_by_key(|conflict| {
        conflict.accesses.iter().all(|&id| kernel.access(id).action.writes())
    });
    let mut unproven = Vec::new();
    for conflict in general {
        let [a, b] = conflict.accesses.map(|id| kernel.access(id).clone());
        if [&a, &b].iter().any(|access| covered.contains(&access.site)) {
            continue;
        }
        match witness::find(kernel.prover, conflict, &mut work) {
            Some(witness) => {
                if findings.report(data_race::finding(&kernel, conflict, witness)) {
                    covered.extend([a.site, b.site]);
                }
            }
            None => unproven.push((conflict, sites(&a, &b))),
        }
    }
    let mut abandoned = BTreeSet::new();
    for (conflict, (a, b)) in unproven {
        let global = kernel.access(conflict.accesses[0]).global;
        if conflict.scenario.is_none() && abandoned.contains(&global) {
            continue;
        }
        let spans = conflict.accesses.map(|id| kernel.access(id).span);
        let vouched = findings.allows(crate::Lint::DataRace, &spans);
        if !vouched
            && !covered.contains(&a)
            && !covered.contains(&b)
            && findings.report(unproven_access::finding(&kernel, conflict))
        {
            covered.extend([a, b]);
            abandoned.insert(global);
        }
    }
}
