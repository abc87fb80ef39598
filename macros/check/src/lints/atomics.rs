//! Runs the lints on atomic accesses, and weighs each finding by the evidence for it.

use std::collections::{BTreeMap, BTreeSet};

use super::{AtomicCheck, Fault, Findings, Kernel, Subject, unproven_access};
use crate::prover::{Conflict, Prover};
use crate::trace::{AccessId, Site};
use crate::witness::Extent;
use crate::{Finding, Level, Lint};

/// The most pairs of atomics that are looked into for one finding.
const MAX_PAIRS: usize = 6;

/// The atomic accesses whose results were found unusable.
#[derive(Default)]
pub(crate) struct Blame {
    /// Those with an error, which stands for any race that follows from it.
    pub(super) reported: BTreeSet<Site>,
    /// Those where the lint is allowed. That vouches for no plain access that relies on them.
    pub(super) allowed: BTreeMap<Site, Lint>,
}

/// How far two threads were seen at a fault's cell.
enum Contention {
    /// As widely as its lint needs.
    Shown(Fault),
    /// Less widely. The finding is a warning that says so.
    Partial(Fault),
    /// Not at all, nor proved apart. The finding is `unproven_access`.
    Open(Fault),
}

/// The two accesses that must be at one cell for a fault to matter.
fn contenders(kernel: &Kernel<'_, '_>, fault: &Fault) -> Option<[AccessId; 2]> {
    match (fault.finding.lint, &fault.accesses[..]) {
        (Lint::UnorderedAtomic | Lint::RereadAtomic | Lint::CompetingStores, &[a, b]) => {
            Some([a, b])
        }
        (_, own) => own.iter().find_map(|&own| Some([own, kernel.rivals(own).next()?])),
    }
}

/// Runs a lint whose mistake needs two threads at one cell. While they were not seen there as widely
/// as `needed`, the lint is asked for another pair.
fn check_contended(
    kernel: &mut Kernel<'_, '_>,
    (check, needed): (AtomicCheck, Extent),
    id: AccessId,
    overlaps: &[Conflict],
) -> Option<Contention> {
    let (mut certain, mut doubts) = (None, Vec::new());
    while doubts.len() < MAX_PAIRS
        && let Some(fault) = check(kernel, id)
    {
        let Some(pair) = contenders(kernel, &fault) else {
            certain = Some(fault);
            break;
        };
        let evidence = kernel.evidence_of_contention(pair, overlaps);
        if evidence.as_ref().is_some_and(|evidence| evidence.extent <= needed) {
            certain = Some(fault);
            break;
        }
        kernel.doubtful.insert(kernel.sites(pair));
        doubts.push((fault, pair, evidence.filter(|seen| seen.extent == Extent::SomeSizes)));
    }
    for &(_, pair, _) in &doubts {
        kernel.doubtful.remove(&kernel.sites(pair));
    }
    certain.map(Contention::Shown).or_else(|| {
        let best = doubts.into_iter().min_by_key(|(.., evidence)| evidence.is_none());
        let (Fault { finding, accesses }, pair, evidence) = best?;
        Some(match evidence {
            Some(evidence) => Contention::Partial(Fault {
                finding: kernel.at_some_sizes(finding, &evidence),
                accesses,
            }),
            // A table is searched so that threads with one key come to one cell.
            None if kernel.is_searched_for(pair[0]) && finding.lint != Lint::UnorderedAtomic => {
                Contention::Partial(Fault { finding: finding.into_warning(), accesses })
            }
            None => {
                let finding = unproven_access::of_atomics(kernel, finding, pair);
                Contention::Open(Fault { finding, accesses })
            }
        })
    })
}

struct Reporter<'r, 'f> {
    findings: &'r mut Findings<'f>,
    blame: Blame,
    /// The accesses that a message accounts for.
    covered: BTreeSet<Site>,
}

impl Reporter<'_, '_> {
    fn report(&mut self, lint: Lint, finding: Finding, sites: Vec<Site>) {
        let is_error = finding.level == Level::Deny;
        if self.findings.allows(lint, finding.spans()) || !self.findings.report(finding) {
            self.blame.allowed.extend(sites.iter().map(|&site| (site, lint)));
        } else if is_error {
            self.blame.reported.extend(&sites);
        }
        self.covered.extend(sites);
    }
}

/// Reports the misused atomics. `overlaps` are the pairs of them that were not proved apart.
pub(crate) fn atomics(
    prover: &mut Prover<'_>,
    overlaps: &[Conflict],
    findings: &mut Findings<'_>,
) -> Blame {
    let mut reporter = Reporter { findings, blame: Blame::default(), covered: BTreeSet::new() };
    if !prover.trace.accesses.iter().any(|access| access.action.is_atomic()) {
        return reporter.blame;
    }
    let mut kernel = Kernel::new(prover);
    kernel.doubt(overlaps);
    // These wait, as a later lint may know that their threads are meant to meet.
    let mut unproven: Vec<(Lint, Finding, Vec<Site>)> = Vec::new();
    let subjects =
        Lint::ALL.iter().flat_map(|&lint| lint.subjects().iter().map(move |of| (lint, *of)));
    for (lint, subject) in subjects {
        for id in kernel.atomics.clone() {
            let is_covered = |site: &Site| {
                reporter.covered.contains(site)
                    || matches!(subject, Subject::ContendedAtomic(..))
                        && unproven.iter().any(|(.., sites)| sites.contains(site))
            };
            let found = match subject {
                Subject::Conflict(_) | Subject::ShownConflict(_) | Subject::Analysis => break,
                _ if is_covered(&kernel.access(id).site) => continue,
                Subject::Atomic(check) => check(&mut kernel, id).map(Contention::Shown),
                // No evidence is sought for a finding that nobody will see.
                Subject::ContendedAtomic(check, needed) => match check(&mut kernel, id) {
                    Some(fault) if !reporter.findings.allows(lint, fault.finding.spans()) => {
                        check_contended(&mut kernel, (check, needed), id, overlaps)
                    }
                    fault => fault.map(Contention::Shown),
                },
                Subject::ShownAtomic(check, needed) => {
                    check_contended(&mut kernel, (check, needed), id, overlaps)
                        .filter(|found| matches!(found, Contention::Shown(_)))
                }
            };
            let (Fault { mut finding, accesses }, is_open) = match found {
                Some(Contention::Shown(fault) | Contention::Partial(fault)) => (fault, false),
                Some(Contention::Open(fault)) => (fault, true),
                None => continue,
            };
            let sites: Vec<Site> = accesses.iter().map(|&id| kernel.access(id).site).collect();
            if matches!(lint, Lint::UnorderedAtomic | Lint::CompetingStores | Lint::RelaxedPublish)
                && sites.iter().any(is_covered)
            {
                continue;
            }
            // Only these two take an update that changes nothing for a load beyond doubt.
            if accesses.iter().any(|&id| kernel.access(id).is_idle_update)
                && !matches!(lint, Lint::LostUpdate | Lint::SpinWait)
            {
                finding = finding.into_warning();
            }
            match is_open && !reporter.findings.allows(lint, finding.spans()) {
                true => unproven.push((lint, finding, sites)),
                false => reporter.report(lint, finding, sites),
            }
        }
    }
    for (lint, finding, sites) in unproven {
        if !sites.iter().any(|site| reporter.covered.contains(site)) {
            reporter.report(lint, finding, sites);
        }
    }
    reporter.blame
}
