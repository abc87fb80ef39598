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
mod possible_race;
mod relaxed_publish;
mod remedy;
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
use crate::witness::Extent;
use crate::{Finding, Level, Lint};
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

type Check = fn(&mut Kernel<'_, '_>, AccessId) -> Option<Fault>;

/// The most pairs of atomics that are looked into for one finding.
const MAX_PAIRS: usize = 6;

/// Runs a lint on an access. A mistake that needs two threads at one cell is an error only if they
/// were seen there.
fn judge(
    kernel: &mut Kernel<'_, '_>,
    check: Check,
    id: AccessId,
    overlaps: &[Conflict],
) -> Option<Fault> {
    let (mut fault, mut weak, mut set_aside) = (check(kernel, id)?, None, Vec::new());
    let needed = match fault.finding.lint {
        Lint::UnorderedAtomic => Extent::NearlyAnyContents,
        Lint::LostUpdate | Lint::CheckThenAct | Lint::RereadAtomic | Lint::SwapAsCas => {
            Extent::RepeatedContents
        }
        _ => return Some(fault),
    };
    let verdict = loop {
        let rival = match (fault.finding.lint, &fault.accesses[..]) {
            (Lint::UnorderedAtomic | Lint::RereadAtomic, &[a, b]) => Some([a, b]),
            _ => fault.accesses.iter().find_map(|&own| Some([own, kernel.rivals(own).next()?])),
        };
        let Some(pair) = rival else { break Some(fault) };
        let evidence = kernel.sighting(pair, overlaps);
        if evidence.as_ref().is_some_and(|evidence| evidence.extent <= needed) {
            break Some(fault);
        }
        let evidence = evidence.filter(|evidence| evidence.extent == Extent::SomeSizes);
        if weak
            .as_ref()
            .is_none_or(|(_, _, known): &(_, _, Option<_>)| known.is_none() && evidence.is_some())
        {
            weak = Some((fault, pair, evidence));
        }
        set_aside.push(kernel.sites(pair));
        kernel.doubtful.insert(kernel.sites(pair));
        match check(kernel, id).filter(|_| set_aside.len() < MAX_PAIRS) {
            Some(next) => fault = next,
            None => break None,
        }
    };
    set_aside.iter().for_each(|pair| _ = kernel.doubtful.remove(pair));
    verdict.or_else(|| {
        let (Fault { finding, accesses }, pair, evidence) = weak?;
        let finding = match evidence {
            Some(evidence) => kernel.at_some_sizes(finding, &evidence),
            None => unproven_access::of_atomics(kernel, finding, pair),
        };
        Some(Fault { finding, accesses })
    })
}

/// Runs the lints on atomics.
pub(crate) fn atomics(
    prover: &mut Prover<'_>,
    overlaps: &[Conflict],
    findings: &mut Findings<'_>,
) -> Blame {
    let lints: [(Lint, Check); 9] = [
        (Lint::SwapAsCas, swap_as_cas::check),
        (Lint::SpinWait, spin_wait::check),
        (Lint::WeakCas, weak_cas::check),
        (Lint::AtomicInCas, atomic_in_cas::check),
        (Lint::LostUpdate, lost_update::check),
        (Lint::CheckThenAct, check_then_act::check),
        (Lint::RereadAtomic, reread_atomic::check),
        (Lint::UnorderedAtomic, unordered_atomic::check),
        (Lint::FloatBitsOrder, float_bits_order::check),
    ];
    let (mut covered, mut blame) = (BTreeSet::new(), Blame::default());
    if !prover.trace.accesses.iter().any(|access| access.action.is_atomic()) {
        return blame;
    }
    let mut kernel = Kernel::new(prover);
    kernel.doubt(overlaps);
    for (lint, check) in lints {
        for id in kernel.atomics.clone() {
            if covered.contains(&kernel.access(id).site) {
                continue;
            }
            let Some(Fault { finding, accesses }) = judge(&mut kernel, check, id, overlaps) else {
                continue;
            };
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
