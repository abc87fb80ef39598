//! Reports the plain accesses that no attempt proved, with one error for one mistake.

use std::collections::BTreeSet;

use super::{Blame, Fault, Findings, Kernel, Subject, data_race, possible_race, unproven_access};
use crate::analysis::Attempt;
use crate::prover::Conflict;
use crate::trace::{Access, Global, Site, Space};
use crate::witness::{Extent, Licence};
use crate::{Level, Lint};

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

    /// The most specific lint that explains a conflict, if it has the evidence that it needs.
    fn misuse(&mut self, conflict: &Conflict) -> Option<Fault> {
        conflict.scenario.as_ref()?;
        let (kernel, [a, b]) = (&mut self.kernel, conflict.accesses);
        let mut subjects = Lint::ALL.iter().flat_map(|lint| lint.subjects());
        let (subject, fault) = subjects.find_map(|subject| {
            let (Subject::Conflict(check) | Subject::ShownConflict(check)) = subject else {
                return None;
            };
            Some((subject, check(kernel, a, b).or_else(|| check(kernel, b, a))?))
        })?;
        let Subject::ShownConflict(_) = subject else { return Some(fault) };
        let (evidence, atomic) = (kernel.evidence(conflict, Licence::Atomics)?, fault.accesses[0]);
        // An atomic that is waited on shows that the indices are meant to meet. One that only
        // supplies them does not.
        let indices = [a, b].into_iter().flat_map(|id| kernel.access(id).index.clone());
        let supplies_indices = kernel.flow.of_all(indices).contains(&atomic);
        let is_waited_on = !supplies_indices && kernel.is_between(atomic, conflict);
        match evidence.extent {
            Extent::Always | Extent::NearlyAnyContents => Some(fault),
            Extent::RepeatedContents => is_waited_on.then_some(fault),
            Extent::SomeSizes => {
                Some(Fault { finding: kernel.at_some_sizes(fault.finding, &evidence), ..fault })
            }
        }
    }

    /// Reports the conflicts that come of trusting an atomic too far, and returns the others.
    fn misuses<'c>(&mut self, conflicts: &'c [Conflict]) -> Vec<&'c Conflict> {
        let (mut general, mut misused) = (Vec::new(), BTreeSet::new());
        for conflict in conflicts {
            if self.causes(conflict).any(|cause| self.blame.reported.contains(&cause.site)) {
                continue;
            }
            let Some(Fault { finding, accesses }) = self.misuse(conflict) else {
                general.push(conflict);
                continue;
            };
            let atomics: Vec<Site> =
                accesses.iter().map(|&id| self.kernel.access(id).site).collect();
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
        let (mut racy, mut possible) = (BTreeSet::new(), Vec::new());
        conflicts.retain(|&conflict| {
            let spans = conflict.accesses.map(|id| self.kernel.access(id).span);
            if self.is_covered(conflict) || self.findings.allows(Lint::DataRace, spans) {
                return false;
            }
            let Some(evidence) = self.kernel.evidence(conflict, Licence::Contents) else {
                return true;
            };
            if evidence.extent != Extent::Always {
                possible.push((conflict, evidence));
                return false;
            }
            let stretches = conflict.accesses.map(|id| stretch(self.kernel.access(id)));
            if !stretches.iter().all(|stretch| racy.contains(stretch)) {
                // Whoever vouches for both accesses may know of a limit that the assertions omit.
                let is_vouched_for = !evidence.is_plain
                    && spans.iter().all(|&span| {
                        self.findings.level(Lint::UnprovenAccess, span) == Some(Level::Allow)
                    });
                let finding = data_race::finding(&mut self.kernel, conflict, evidence.witness);
                self.findings.report(if is_vouched_for { finding.into_warning() } else { finding });
            }
            racy.extend(stretches);
            self.covered.extend(self.sites(conflict));
            false
        });
        for (conflict, evidence) in possible {
            let accesses = conflict.accesses.map(|id| self.kernel.access(id));
            let (stretches, spans) = (accesses.map(stretch), accesses.map(|access| access.span));
            if self.is_covered(conflict) || self.findings.allows(Lint::PossibleRace, spans) {
                continue;
            }
            if !stretches.iter().all(|stretch| racy.contains(stretch)) {
                self.findings.report(possible_race::finding(&mut self.kernel, conflict, evidence));
            }
            racy.extend(stretches);
            self.covered.extend(self.sites(conflict));
        }
        conflicts
    }

    fn unproven(&mut self, conflicts: Vec<&Conflict>) {
        let mut warned = BTreeSet::new();
        for conflict in conflicts {
            let global = self.kernel.access(conflict.accesses[0]).global;
            let spans = conflict.accesses.map(|id| self.kernel.access(id).span);
            if conflict.scenario.is_none() && warned.contains(&global)
                || self.is_covered(conflict)
                || self.findings.allows(Lint::UnprovenAccess, spans)
            {
                continue;
            }
            let allowed = |cause: &Access| self.blame.allowed.get(&cause.site).copied();
            let allowed = self.causes(conflict).find_map(allowed);
            if self.findings.report(unproven_access::finding(&mut self.kernel, conflict, allowed)) {
                self.covered.extend(self.sites(conflict));
                warned.insert(global);
            }
        }
    }
}
