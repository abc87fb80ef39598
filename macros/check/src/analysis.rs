//! The order of the passes. A quick trace settles most kernels; what it leaves open is tried again
//! on more exact ones.

use std::collections::BTreeSet;

use crate::grounds::Grounds;
use crate::limits::{self, Excess};
use crate::lints::{self, Findings};
use crate::prover::{Conflict, Kind, Prover, SitePair, sites};
use crate::trace::{self, Action, Input, Node, Strategy, Symbol, Term, Trace};
use crate::uniformity::{Collective, Divergence};
use crate::{Assumption, Context, Finding, Level, Lint, Report, Uniformity};

/// One trace, with the plain accesses that it could not prove.
pub(crate) struct Attempt<'a> {
    pub prover: Prover<'a>,
    pub conflicts: Vec<Conflict>,
}

/// The checks of one entry point.
struct Analysis<'a> {
    context: &'a Context<'a>,
    /// What all its traces have in common.
    strategy: Strategy,
    /// Whether some barrier was reported as divergent.
    barrier_diverges: bool,
}

/// What the checks found for one size of subgroup, or with that left open.
struct Outcome<'a> {
    findings: Findings<'a>,
    grounds: Grounds,
    last: Trace,
}

pub(crate) fn analyse(context: &Context<'_>) -> Result<Report, Excess> {
    limits::measure(context.module, &context.entry.function.body)?;
    limits::measure_workgroup(context.size)?;
    let mut findings = Findings::new(context);
    let (barriers, meetings): (Vec<Divergence>, _) =
        Uniformity::under(context.options.semantics, context.module, context.entry)
            .divergences()
            .into_iter()
            .partition(|divergence| divergence.collective == Collective::Barrier);
    let mut analysis = Analysis { context, strategy: Strategy::default(), barrier_diverges: false };
    let mut first = analysis.trace(&analysis.strategy)?;
    lints::divergent_barrier::barriers(&barriers, &first, &mut findings);
    analysis.barrier_diverges = !findings.list().is_empty();
    analysis.strategy.pinned = first.required_settings();
    if !analysis.strategy.pinned.is_empty() {
        first = analysis.trace(&analysis.strategy)?;
    }
    if lints::subgroup_size::applies(&first, &findings) {
        let sized = context.options.subgroup_sizes().into_iter().map(|size| {
            analysis.trace(&Strategy {
                unroll: true,
                subgroup_size: Some(size),
                ..analysis.strategy.clone()
            })
        });
        let (mut open, sized) =
            (analysis.trace(&analysis.strategy)?, sized.collect::<Result<_, _>>()?);
        lints::subgroup_size::report(&mut open, sized, &mut findings);
    }
    let open = analysis.examine(first)?;
    let needs_sizes =
        open.findings.list().iter().any(|finding| involves_subgroups(&open.last, finding));
    let (mut outcomes, mut parted) = (Vec::new(), Vec::new());
    let mut is_hopeful = needs_sizes;
    let sizes = context.options.subgroup_sizes();
    for &size in &sizes {
        if !is_hopeful && meetings.is_empty() {
            break;
        }
        analysis.strategy.subgroup_size = Some(size);
        let trace = analysis.trace(&analysis.strategy)?;
        let apart = trace.meetings.iter().filter(|meeting| meeting.control.is_none());
        parted.push((size, apart.map(|meeting| meeting.span).collect()));
        if is_hopeful {
            let outcome = analysis.examine(trace)?;
            // A warning at one size is the verdict, whatever the other sizes give.
            let warns = |of: &Finding| {
                outcome
                    .findings
                    .list()
                    .iter()
                    .any(|new| new.level == Level::Warn && new.shares_place(of))
            };
            is_hopeful = !open.findings.list().iter().all(warns);
            outcomes.push(outcome);
        }
    }
    let excused = lints::divergent_barrier::meetings(&meetings, &parted, &mut findings);
    let (mut grounds, unaided) =
        (Grounds::default(), findings.list().len() + open.findings.list().len());
    if outcomes.len() < sizes.len() {
        grounds.unproven = open.grounds.unproven.clone();
    }
    let outcomes = if needs_sizes { outcomes } else { vec![open] };
    let (found, all): (Vec<_>, Vec<_>) =
        outcomes.into_iter().map(|of| (of.findings, of.grounds)).unzip();
    all.into_iter().for_each(|each| grounds.merge(each));
    findings.merge(found, &sizes);
    let is_mended = findings.list().len() < unaided;
    grounds.assumptions.extend((excused || is_mended).then_some(Assumption::LaneOrder));
    Ok(findings.finish(grounds))
}

/// Whether the accesses of a finding might be judged better for a known size of subgroup.
fn involves_subgroups(trace: &Trace, finding: &Finding) -> bool {
    let spans: Vec<_> = finding.spans().collect();
    let mut roots = Vec::new();
    for access in trace.accesses.iter().filter(|access| spans.contains(&access.span)) {
        roots.extend(access.index.iter().copied().chain(trace.paths.iter(access.at.guards)));
    }
    roots.extend(trace.barriers.iter().flat_map(|barrier| trace.paths.iter(barrier.at.guards)));
    let is_of_subgroups =
        |term| matches!(trace.terms[term].node, Node::Symbol(Symbol::Subgroup, _));
    trace.support(&roots, true).into_iter().any(is_of_subgroups)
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
        // A loop that threads leave at different times may be a test, as `iter().all(..)` is.
        let is_outcome = |test: Term| {
            let info = &trace.terms[test];
            info.newest >= oldest && info.scope.is_per_thread() && info.input == Input::Launch
        };
        access.at.within.is_some()
            || trace
                .paths
                .iter(access.at.guards)
                .chain(trace.paths.iter(access.at.facts))
                .any(is_outcome)
            || access.index.iter().any(|&index| trace.terms[index].newest >= oldest)
    })
}

impl<'a> Analysis<'a> {
    fn trace(&self, strategy: &Strategy) -> Result<Trace, Excess> {
        let Context { module, entry, options, size } = *self.context;
        trace::run(module, entry, size, options, strategy).ok_or(Excess::Malformed)
    }

    fn examine(&self, trace: Trace) -> Result<Outcome<'a>, Excess> {
        let (mut findings, mut grounds) = (Findings::new(self.context), Grounds::default());
        grounds.survey(&trace);
        let mut first = Prover::new(self.context, trace);
        let overlaps = first.conflicts(Kind::Atomic, None);
        let contended = self.contention(&mut first, &overlaps, &mut grounds)?;
        let blame = lints::atomics(&mut first, &overlaps, &mut findings);
        let mut attempt = self.prove(first, &contended, &mut grounds)?;
        if self.barrier_diverges {
            // The races across such a barrier would only repeat the point.
            attempt
                .conflicts
                .retain(|conflict| conflict.scenario.as_ref().is_none_or(|of| !of.skips));
        }
        let unproven = attempt.prover.unproven(&attempt.conflicts);
        grounds.unproven.places = unproven.map(|it| (it.global, it.span.to_range())).collect();
        lints::conflicts(&mut attempt, &blame, &mut findings);
        Ok(Outcome { findings, grounds, last: attempt.prover.trace })
    }

    /// The pairs of atomic accesses that may run at once on one cell.
    fn contention(
        &self,
        first: &mut Prover<'a>,
        conflicts: &[Conflict],
        grounds: &mut Grounds,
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
            let atomics = first.trace.accesses.iter().filter(|access| access.action.is_atomic());
            return Ok(atomics.map(|access| (access.site, access.site)).collect());
        }
        if conflicts.iter().any(hopeful) {
            let trace = self.trace(&Strategy { unroll: true, ..self.strategy.clone() })?;
            let mut unrolled = Prover::new(self.context, trace);
            let left = unrolled.conflicts(Kind::Atomic, Some(&contended));
            if is_complete(&left) {
                contended = pairs(&unrolled, &left);
                grounds.adopt(&mut unrolled);
            }
        }
        first.contended = Some(contended.clone());
        Ok(contended)
    }

    /// The last attempt on the plain accesses, whose conflicts are those that no attempt settled.
    fn prove(
        &self,
        mut first: Prover<'a>,
        contended: &BTreeSet<SitePair>,
        grounds: &mut Grounds,
    ) -> Result<Attempt<'a>, Excess> {
        let context = self.context;
        let busy: BTreeSet<_> = contended.iter().flat_map(|&(a, b)| [a, b]).collect();
        let loads = first.trace.accesses.iter().filter(|access| {
            access.action == Action::Load && !context.options.trusted.contains(&access.global)
        });
        let settled: BTreeSet<_> =
            loads.map(|load| load.site).filter(|site| !busy.contains(site)).collect();
        let conflicts = first.conflicts(Kind::Plain, None);
        let known = first.contended.clone();
        grounds.adopt(&mut first);
        let mut attempt = Attempt { prover: first, conflicts };
        for unroll in [false, true] {
            let Attempt { prover: last, conflicts } = &attempt;
            let allowed = |&id: &usize| {
                (context.options.level)(Lint::UnprovenAccess, last.trace.accesses[id].span)
                    == Some(Level::Allow)
            };
            let mut open =
                conflicts.iter().filter(|conflict| !conflict.accesses.iter().any(allowed));
            if !open.any(
                |conflict| if unroll { rests_on_loop(last, conflict) } else { !settled.is_empty() },
            ) {
                continue;
            }
            let only = is_complete(conflicts).then(|| pairs(last, conflicts));
            let mut next = Prover::new(
                context,
                self.trace(&Strategy {
                    unroll,
                    settled: settled.clone(),
                    ..self.strategy.clone()
                })?,
            );
            next.contended = known.clone();
            let conflicts = next.conflicts(Kind::Plain, only.as_ref());
            if is_complete(&conflicts) {
                grounds.adopt(&mut next);
                attempt = Attempt { prover: next, conflicts };
            }
        }
        Ok(attempt)
    }
}
