//! Runs the lints on atomic accesses, and weighs each finding by the evidence for it.

use std::collections::{BTreeMap, BTreeSet};

use super::{AtomicCheck, Fault, Findings, Kernel, Subject, unproven_access};
use crate::prover::{Conflict, Prover};
use crate::trace::{AccessId, Site};
use crate::witness::Extent;
use crate::{Level, Lint};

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

/// The two accesses that must be at one cell for a fault to matter.
fn contenders(kernel: &Kernel<'_, '_>, fault: &Fault) -> Option<[AccessId; 2]> {
    match (fault.finding.lint, &fault.accesses[..]) {
        (Lint::UnorderedAtomic | Lint::RereadAtomic, &[a, b]) => Some([a, b]),
        (_, own) => own.iter().find_map(|&own| Some([own, kernel.rivals(own).next()?])),
    }
}

/// Runs a lint whose mistake needs two threads at one cell. It keeps its level only if they were
/// seen there as widely as `needed`. While they were not, the lint is asked for another pair.
fn check_contended(
    kernel: &mut Kernel<'_, '_>,
    (check, needed): (AtomicCheck, Extent),
    id: AccessId,
    overlaps: &[Conflict],
) -> Option<Fault> {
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
    certain.or_else(|| {
        let best = doubts.into_iter().min_by_key(|(.., evidence)| evidence.is_none());
        let (Fault { finding, accesses }, pair, evidence) = best?;
        let finding = match evidence {
            Some(evidence) => kernel.at_some_sizes(finding, &evidence),
            None => unproven_access::of_atomics(kernel, finding, pair),
        };
        Some(Fault { finding, accesses })
    })
}

/// Reports the misused atomics. `overlaps` are the pairs of them that were not proved apart.
pub(crate) fn atomics(
    prover: &mut Prover<'_>,
    overlaps: &[Conflict],
    findings: &mut Findings<'_>,
) -> Blame {
    let (mut covered, mut blame) = (BTreeSet::new(), Blame::default());
    if !prover.trace.accesses.iter().any(|access| access.action.is_atomic()) {
        return blame;
    }
    let mut kernel = Kernel::new(prover);
    kernel.doubt(overlaps);
    for &lint in Lint::ALL {
        for id in kernel.atomics.clone() {
            if covered.contains(&kernel.access(id).site) {
                continue;
            }
            let fault = match lint.subject() {
                Subject::Atomic(check) => check(&mut kernel, id),
                Subject::ContendedAtomic(check, needed) => {
                    check_contended(&mut kernel, (check, needed), id, overlaps)
                }
                Subject::Conflict(_) | Subject::ShownConflict(_) | Subject::Analysis => break,
            };
            let Some(Fault { finding, accesses }) = fault else { continue };
            let sites: Vec<Site> = accesses.iter().map(|&id| kernel.access(id).site).collect();
            if lint == Lint::UnorderedAtomic && sites.iter().any(|site| covered.contains(site)) {
                continue;
            }
            let is_error = finding.level == Level::Deny;
            if findings.allows(lint, finding.spans()) || !findings.report(finding) {
                blame.allowed.extend(sites.iter().map(|&site| (site, lint)));
            } else if is_error {
                blame.reported.extend(&sites);
            }
            covered.extend(sites);
        }
    }
    blame
}
