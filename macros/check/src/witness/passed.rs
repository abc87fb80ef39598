//! The assertions and checks that a thread must pass on its way to an access.

use super::contents;
use crate::Dialect;
use crate::trace::{Access, AccessId, Assertion, Input, Op, Point, Step, Term, Trace};

/// The most of each kind that are taken from one thread's path, which are the latest.
const MAX_FACTS: usize = 64;
/// A deeper fact about memory is taken to hold.
const MAX_DATA_DEPTH: u16 = 12;

/// What the thread passes, and what all of its workgroup passes before a barrier.
pub(super) fn before(trace: &mut Trace, id: AccessId, dialect: Dialect) -> (Vec<Term>, Vec<Term>) {
    let facts =
        trace.paths.iter(trace.accesses[id].at.facts).filter(|&fact| is_evaluable(trace, fact));
    let (fixed, others): (Vec<Term>, Vec<Term>) =
        facts.partition(|&fact| trace.terms[fact].is_fixed());
    let mut own: Vec<Term> =
        [fixed, others].into_iter().flat_map(|facts| facts.into_iter().take(MAX_FACTS)).collect();
    if dialect == Dialect::Wgsl {
        own.extend(earlier_bounds(trace, id));
    }
    // The facts leave out the assertions in branches and loops, and those on the lane alone.
    let (here, mut all) = (trace.accesses[id].at, Vec::new());
    let outermost = trace.nest(here.within).first().copied();
    let may_come_first = |assertion: &&Assertion| {
        assertion.before <= id
            || outermost.is_some_and(|of| trace.nest(assertion.at.within).starts_with(&[of]))
    };
    let passed = trace.assertions.iter().rev().filter(may_come_first).take(MAX_FACTS);
    for assertion in passed.copied().collect::<Vec<_>>() {
        let at = assertion.at;
        let forms = passes(trace, assertion, here, assertion.before <= id);
        let is_before_barrier = at.within.is_none() && at.segment < here.segment;
        let shared = is_before_barrier.then(|| holds(trace, assertion, &[]));
        for (list, forms) in [(&mut own, forms), (&mut all, Vec::from_iter(shared))] {
            for form in forms {
                if is_evaluable(trace, form) && !list.contains(&form) {
                    trace
                        .checks
                        .extend(trace.checks.contains(&assertion.condition).then_some(form));
                    list.push(form);
                }
            }
        }
    }
    (own, all)
}

/// That a thread at a point has passed an assertion in this iteration, the one before and the first.
/// An assertion that is not above the point in the source is passed only in earlier iterations.
fn passes(trace: &mut Trace, assertion: Assertion, here: Point, is_above: bool) -> Vec<Term> {
    let (around, nest) = (trace.nest(here.within), trace.nest(assertion.at.within));
    let (taken, mut forms) = (Vec::from_iter(trace.paths.iter(here.guards)), Vec::new());
    if is_above && around.starts_with(&nest) {
        forms.push(holds(trace, assertion, &taken));
    }
    let Some((&inner, outer)) = nest.split_last() else { return forms };

    // In another iteration, the thread may have taken other branches than it does now.
    let goes_on: Vec<Term> = nest.iter().flat_map(|&of| trace.goes_on(of)).collect();
    let mut sure = taken.clone();
    sure.retain(|&test| {
        !trace.varies(test, nest[0]) || goes_on.contains(&test) && around.starts_with(&nest)
    });
    let ever = holds(trace, assertion, &sure);
    let first = nest.iter().rev().try_fold(ever, |ever, &of| trace.at_first_iteration(ever, of));
    if let Some(first) = first {
        let common = nest.iter().filter(|of| around.contains(of));
        let starts: Vec<Term> = common
            .map(|&of| trace.terms.binary(Op::Equal, trace.loops[of].iteration, Term::ZERO))
            .collect();
        let not_yet = trace.terms.all(&starts);
        forms.push(if is_above { first } else { trace.terms.binary(Op::Or, not_yet, first) });
    }

    if around.starts_with(if is_above { outer } else { &nest }) {
        let mut sure = taken;
        sure.retain(|&test| !trace.varies(test, inner));
        sure.extend(trace.goes_on(inner));
        let ever = holds(trace, assertion, &sure);
        forms.extend(trace.at_iteration_before(ever, inner));
    }
    forms
}

/// That a thread which has taken some branches passes an assertion, or does not come to it.
fn holds(trace: &mut Trace, assertion: Assertion, taken: &[Term]) -> Term {
    let open = trace.paths.iter(assertion.at.guards).filter(|test| !taken.contains(test));
    let reached = trace.terms.all(&open.collect::<Vec<_>>());
    let missed = trace.terms.not(reached);
    trace.terms.binary(Op::Or, missed, assertion.condition)
}

/// Whether a replay may find a fact false: it is about sizes, or about the buffers that it fills.
fn is_evaluable(trace: &Trace, fact: Term) -> bool {
    let info = trace.terms[fact];
    info.input < Input::Data
        || info.depth <= MAX_DATA_DEPTH && contents::origin(trace, fact).is_some()
}

/// That a thread's earlier indices into arrays of fixed length were in bounds, which limits the grid
/// of a shader that indexes shared memory by its global id.
fn earlier_bounds(trace: &mut Trace, id: AccessId) -> Vec<Term> {
    let Trace { terms, paths, accesses, .. } = trace;
    let mut bounds = Vec::new();
    let is_passed = |other: &&Access| {
        other.at.within.is_none() && paths.starts_with(accesses[id].at.guards, other.at.guards)
    };
    for other in accesses.iter().filter(is_passed).take(MAX_FACTS) {
        for (&index, &step) in other.index.iter().zip(&other.steps) {
            if let Step::Element(Some(length)) = step
                && terms[index].input == Input::Launch
                && terms[index].newest == 0
            {
                let length = terms.constant(length);
                bounds.push(terms.binary(Op::Less, index, length));
            }
        }
    }
    bounds.sort_unstable();
    bounds.dedup();
    bounds
}
