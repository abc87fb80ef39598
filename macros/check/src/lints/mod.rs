//! The lints, one a file. They run from the most specific to the most general, and one that
//! speaks, or is allowed, keeps the later ones off the same accesses.

mod atomic_in_cas;
mod check_then_act;
mod conflicts;
mod data_race;
pub(crate) mod divergent_barrier;
mod findings;
mod float_bits_order;
mod flow;
mod kernel;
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

use std::collections::{BTreeMap, BTreeSet};

use crate::prover::{Conflict, Prover};
use crate::trace::{AccessId, Site};
use crate::{Finding, Lint};
pub(crate) use conflicts::conflicts;
pub(crate) use findings::Findings;
use kernel::Kernel;

/// A finding, with the accesses that it accounts for.
struct Fault {
    finding: Finding,
    accesses: Vec<AccessId>,
}

/// The atomic accesses whose results were found unusable.
#[derive(Default)]
pub(crate) struct Blame {
    /// Those with an error, which stands for any race that follows from it.
    reported: BTreeSet<Site>,
    /// Those where the lint is allowed. That vouches for no plain access that relies on them.
    allowed: BTreeMap<Site, Lint>,
}

/// Runs the lints on atomics.
pub(crate) fn atomics(
    prover: &mut Prover<'_>,
    overlaps: &[Conflict],
    findings: &mut Findings<'_>,
) -> Blame {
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
    let (mut covered, mut blame) = (BTreeSet::new(), Blame::default());
    if !prover.trace.accesses.iter().any(|access| access.action.is_atomic()) {
        return blame;
    }
    let mut kernel = Kernel::new(prover);
    kernel.doubt(overlaps);
    for check in lints {
        for id in kernel.atomics.clone() {
            if covered.contains(&kernel.access(id).site) {
                continue;
            }
            let Some(Fault { finding, accesses }) = check(&mut kernel, id) else { continue };
            let sites: Vec<Site> = accesses.iter().map(|&id| kernel.access(id).site).collect();
            let lint = finding.lint;
            if lint == Lint::UnorderedAtomic && sites.iter().any(|site| covered.contains(site)) {
                continue;
            }
            if !findings.report(finding) {
                blame.allowed.extend(sites.iter().map(|&site| (site, lint)));
            } else if findings.has_error() {
                blame.reported.extend(&sites);
            }
            covered.extend(sites);
        }
    }
    blame
}
