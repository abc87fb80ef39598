//! The lints, one a file. They run from the most specific to the most general, and one that
//! speaks, or is allowed, keeps the later ones off the same accesses.

mod atomic_in_cas;
mod check_then_act;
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

use std::collections::BTreeSet;

use crate::analysis::Attempt;
use crate::prover::{Conflict, Prover, sites};
use crate::trace::{AccessId, Site};
use crate::{Finding, witness};
pub(crate) use findings::Findings;
use kernel::Kernel;

/// A finding, with the accesses that it accounts for.
struct Fault {
    finding: Finding,
    accesses: Vec<AccessId>,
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
