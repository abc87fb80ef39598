//! The order of the passes. A quick trace settles most kernels; what it leaves open is tried again
//! on more exact ones.

use std::collections::BTreeSet;

use crate::limits::{self, Excess};
use crate::lints::{self, Findings};
use crate::preconditions::Preconditions;
use crate::prover::{Conflict, Kind, Prover, SitePair, sites};
use crate::trace::{self, Action, Input, Strategy};
use crate::{Context, Level, Lint, Report, Uniformity};

/// One trace, with the plain accesses that it could not prove.
pub(crate) struct Attempt<'a> {
    pub prover: Prover<'a>,
    pub conflicts: Vec<Conflict>,
}

pub(crate) fn analyse(context: &Context<'_>) -> Result<Report, Excess> {
    limits::measure(context.module, &context.entry.function.body)?;
    limits::measure_workgroup(context.size)?;
    let mut findings = Findings::new(context);
    lints::divergent_barrier::check(&Uniformity::of(context.module, context.entry), &mut findings);
    if findings.has_error() {
        // Such a barrier orders nothing, and the races that follow would only repeat the point.
        return Ok(Report { findings: findings.finish(), preconditions: Vec::new() });
    }
    let mut conditions = Preconditions::default();
    let mut first = prover(context, &Strategy::default())?;
    let overlaps = first.conflicts(Kind::Atomic, None);
    let contended = contention(context, &mut first, &overlaps, &mut conditions)?;
    let blame = lints::atomics(&mut first, &overlaps, &mut findings);
    if let Some(abandoned) = overlaps.iter().find(|overlap| overlap.scenario.is_none()) {
        lints::unproven_access::abandoned(&first, abandoned, &mut findings);
    }
    let mut attempt = prove(context, first, &contended, &mut conditions)?;
    let preconditions = conditions.finish(context);
    lints::conflicts(&mut attempt, &blame, &mut findings);
    Ok(Report { findings: findings.finish(), preconditions })
}

fn prover<'a>(context: &'a Context<'a>, strategy: &Strategy) -> Result<Prover<'a>, Excess> {
    let trace = trace::run(context.module, context.entry, context.size, context.options, strategy);
    Ok(Prover::new(context, trace.ok_or(Excess::Malformed)?))
}

fn pairs(prover: &Prover<'_>, conflicts: &[Conflict]) -> BTreeSet<SitePair> {
    let accesses = &prover.trace.accesses;
    conflicts.iter().map(|c| sites(&accesses[c.accesses[0]], &accesses[c.accesses[1]])).collect()
}

fn is_complete(conflicts: &[Conflict]) -> bool {
    conflicts.iter().all(|conflict| conflict.scenario.is_some())
}

/// Whether a conflict depends on a loop, so that unrolling may settle it.
fn rests_on_loop(prover: &Prover<'_>, conflict: &Conflict) -> bool {
    let trace = &prover.trace;
    let accesses = conflict.accesses.map(|id| &trace.accesses[id]);
    let oldest = trace.loops.first().map_or(u32::MAX, |of| of.iteration.0);
    accesses.iter().any(|access| {
        access.at.within.is_some()
            || access.index.iter().any(|&index| trace.terms[index].newest >= oldest)
    })
}

/// The pairs of atomic accesses that may run at once on one cell.
fn contention<'a>(
    context: &'a Context<'a>,
    first: &mut Prover<'a>,
    conflicts: &[Conflict],
    conditions: &mut Preconditions,
) -> Result<BTreeSet<SitePair>, Excess> {
    let mut contended = pairs(first, conflicts);
    let hopeful = |conflict: &Conflict| {
        let trace = &first.trace;
        let mut indices = conflict.accesses.iter().flat_map(|&id| &trace.accesses[id].index);
        rests_on_loop(first, conflict)
            && indices.any(|&index| trace.terms[index].input == Input::Launch)
    };
    if !is_complete(conflicts) {
        // With the budget spent, no load counts as settled and no counter as left alone.
        let atomics: BTreeSet<_> =
            first.trace.accesses.iter().filter(|a| a.action.is_atomic()).map(|a| a.site).collect();
        return Ok(atomics.into_iter().map(|site| (site, site)).collect());
    }
    if conflicts.iter().any(hopeful) {
        let mut unrolled = prover(context, &Strategy { unroll: true, ..Strategy::default() })?;
        let left = unrolled.conflicts(Kind::Atomic, Some(&contended));
        if is_complete(&left) {
            contended = pairs(&unrolled, &left);
            conditions.adopt(&mut unrolled);
        }
    }
    first.contended = Some(contended.clone());
    Ok(contended)
}

/// The last attempt on the plain accesses, whose conflicts are those that no attempt settled.
fn prove<'a>(
    context: &'a Context<'a>,
    mut first: Prover<'a>,
    contended: &BTreeSet<SitePair>,
    conditions: &mut Preconditions,
) -> Result<Attempt<'a>, Excess> {
    let busy: BTreeSet<_> = contended.iter().flat_map(|&(a, b)| [a, b]).collect();
    let loads = first.trace.accesses.iter().filter(|access| {
        access.action == Action::Load && !context.options.trusted.contains(&access.global)
    });
    let settled: BTreeSet<_> =
        loads.map(|load| load.site).filter(|site| !busy.contains(site)).collect();
    let conflicts = first.conflicts(Kind::Plain, None);
    let known = first.contended.clone();
    conditions.adopt(&mut first);
    let mut attempt = Attempt { prover: first, conflicts };
    for unroll in [false, true] {
        let Attempt { prover: last, conflicts } = &attempt;
        let allowed = |&id: &usize| {
            (context.options.level)(Lint::UnprovenAccess, last.trace.accesses[id].span)
                == Some(Level::Allow)
        };
        let mut open = conflicts.iter().filter(|conflict| !conflict.accesses.iter().any(allowed));
        if !open.any(
            |conflict| if unroll { rests_on_loop(last, conflict) } else { !settled.is_empty() },
        ) {
            continue;
        }
        let only = is_complete(conflicts).then(|| pairs(last, conflicts));
        let mut next = prover(context, &Strategy { unroll, settled: settled.clone() })?;
        next.contended = known.clone();
        let conflicts = next.conflicts(Kind::Plain, only.as_ref());
        if is_complete(&conflicts) {
            conditions.adopt(&mut next);
            attempt = Attempt { prover: next, conflicts };
        }
    }
    Ok(attempt)
}
