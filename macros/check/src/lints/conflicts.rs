//! Reports the plain accesses that no attempt proved, with one error for one mistake.

use std::collections::BTreeSet;

use super::{
    Blame, Fault, Findings, Kernel, data_race, relaxed_publish, ticket_order, torn_payload,
    unproven_access,
};
use crate::analysis::Attempt;
use crate::prover::Conflict;
use crate::trace::{Access, Global, Site, Space};
use crate::{Lint, witness};

/// A buffer, or all of shared memory, between two barriers. Its races mostly have one fix.
type Stretch = (Option<Global>, usize);

fn stretch(access: &Access) -> Stretch {
    ((access.space != Space::Shared).then_some(access.global), access.at.segment)
}

struct Reporter<'r, 'k, 'a, 'f> {
    kernel: Kernel<'k, 'a>,
    blame: &'r Blame,
    findings: &'r mut Findings<'f>,
    /// The accesses that a message accounts for.
    covered: BTreeSet<Site>,
}

pub(crate) fn conflicts(last: &mut Attempt<'_>, blame: &Blame, findings: &mut Findings<'_>) {
    if last.conflicts.is_empty() {
        return;
    }
    let kernel = Kernel::new(&mut last.prover);
    let mut reporter = Reporter { kernel, blame, findings, covered: BTreeSet::new() };
    let general = reporter.misuses(&last.conflicts);
    let unproven = reporter.races(general);
    reporter.unproven(unproven);
}

impl Reporter<'_, '_, '_, '_> {
    fn sites(&self, conflict: &Conflict) -> [Site; 2] {
        conflict.accesses.map(|id| self.kernel.access(id).site)
    }

    fn is_covered(&self, conflict: &Conflict) -> bool {
        self.sites(conflict).iter().any(|site| self.covered.contains(site))
    }

    /// The atomics that decide whether, when or where a conflict's accesses run.
    fn causes(&self, conflict: &Conflict) -> impl Iterator<Item = &Access> {
        let kernel = &self.kernel;
        let sources =
            conflict.accesses.into_iter().flat_map(|id| kernel.flow.reliance(kernel.trace(), id));
        sources.map(|id| kernel.access(id))
    }

    /// Reports the conflicts that come of trusting an atomic too far, and returns the others.
    fn misuses<'c>(&mut self, conflicts: &'c [Conflict]) -> Vec<&'c Conflict> {
        let (mut general, mut misused) = (Vec::new(), BTreeSet::new());
        for conflict in conflicts {
            if self.causes(conflict).any(|cause| self.blame.reported.contains(&cause.site)) {
                continue;
            }
            let [a, b] = conflict.accesses;
            let lints = [torn_payload::check, ticket_order::check, relaxed_publish::check];
            let kernel = &mut self.kernel;
            let fault =
                lints.iter().find_map(|check| check(kernel, a, b).or_else(|| check(kernel, b, a)));
            let Some(Fault { finding, accesses }) = fault.filter(|_| conflict.scenario.is_some())
            else {
                general.push(conflict);
                continue;
            };
            let atomics: Vec<Site> = accesses.iter().map(|&id| kernel.access(id).site).collect();
            let repeats = atomics.iter().any(|site| misused.contains(site))
                || self.sites(conflict).iter().all(|site| self.covered.contains(site));
            if repeats || self.findings.report(finding) {
                misused.extend(atomics);
                self.covered.extend(self.sites(conflict));
            }
        }
        general
    }

    /// Reports the conflicts that have a witness, and returns the others.
    fn races<'c>(&mut self, mut conflicts: Vec<&'c Conflict>) -> Vec<&'c Conflict> {
        // A read beside a write explains more than the write beside itself, so it goes first.
        conflicts.sort_by_key(|conflict| {
            conflict.accesses.iter().all(|&id| self.kernel.access(id).action.writes())
        });
        let (mut racy, mut work) = (BTreeSet::new(), 0);
        conflicts.retain(|conflict| {
            if self.is_covered(conflict) {
                return false;
            }
            let Some(witness) = witness::find(self.kernel.prover, conflict, &mut work) else {
                return true;
            };
            let stretches = conflict.accesses.map(|id| stretch(self.kernel.access(id)));
            if stretches.iter().all(|stretch| racy.contains(stretch))
                || self.findings.report(data_race::finding(&mut self.kernel, conflict, witness))
            {
                racy.extend(stretches);
                self.covered.extend(self.sites(conflict));
            }
            false
        });
        conflicts
    }

    fn unproven(&mut self, conflicts: Vec<&Conflict>) {
        let mut warned = BTreeSet::new();
        for conflict in conflicts {
            let global = self.kernel.access(conflict.accesses[0]).global;
            let spans = conflict.accesses.map(|id| self.kernel.access(id).span);
            if conflict.scenario.is_none() && warned.contains(&global)
                || self.findings.allows(Lint::DataRace, &spans)
                || self.is_covered(conflict)
            {
                continue;
            }
            let allowed = |cause: &Access| self.blame.allowed.get(&cause.site).copied();
            let allowed = self.causes(conflict).find_map(allowed);
            if self.findings.report(unproven_access::finding(&self.kernel, conflict, allowed)) {
                self.covered.extend(self.sites(conflict));
                warned.insert(global);
            }
        }
    }
}
