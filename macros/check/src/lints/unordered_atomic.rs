//! A cell is reset or read while other threads still update it. See `lints/unordered_atomic.md`.

use super::flow::{Test, is_nan_test};
use super::{Fault, Kernel};
use crate::trace::{Access, AccessId, Action, Input, Node, Op, Scope, Space, Term, Update};
use crate::{Finding, Lint};

/// A write that an access is not ordered with.
struct Rival {
    other: AccessId,
    /// False if the code also has the look of a protocol that the lint cannot follow to its end.
    is_sure: bool,
}

/// The first rival of an access that is surely wrong, or else the first that may be.
fn worst_rival(
    kernel: &Kernel<'_, '_>,
    id: AccessId,
    is_sure: impl Fn(AccessId) -> Option<bool>,
) -> Option<Rival> {
    let rivals =
        kernel.rivals(id).filter_map(|other| Some(Rival { other, is_sure: is_sure(other)? }));
    rivals.min_by_key(|rival| !rival.is_sure)
}

/// The constant that a value is marked with, as in `sum | READY`.
fn mark(kernel: &Kernel<'_, '_>, value: Term) -> Option<u32> {
    let terms = &kernel.trace().terms;
    match terms[value].node {
        Node::Binary(Op::Or | Op::Add, _, mark) => terms.as_constant(mark),
        _ => None,
    }
}

pub(super) fn check(kernel: &mut Kernel<'_, '_>, id: AccessId) -> Option<Fault> {
    let cell = kernel.cell(id);
    let (Rival { other, is_sure }, message, label, note) = match kernel.access(id).action {
        Action::Load => (
            early_read(kernel, id)?,
            format!("`{cell}` is read here while other threads may still be updating it"),
            "may see only some of the updates",
            "an atomic load returns the value at that moment, and threads get here at different times",
        ),
        _ => (
            late_reset(kernel, id)?,
            format!("`{cell}` is reset here while other threads may already be updating it"),
            if kernel.flow.is_used(id) {
                "may take only some of the updates"
            } else {
                "may erase their updates"
            },
            "no thread is sure to run first, not even thread 0",
        ),
    };
    let (access, context) = (kernel.access(id), kernel.context);
    let barrier = context.barrier_name(access.space);
    let help = match access.action {
        _ if !kernel.prover.spans_workgroups(access.space) => {
            format!("put {barrier} between them")
        }
        Action::Load => {
            format!("read it in a later launch: {barrier} orders only the threads of one workgroup")
        }
        _ => format!(
            "set it from the host or in an earlier launch: {barrier} orders only the threads of one workgroup"
        ),
    };
    let finding = Finding::new(Lint::UnorderedAtomic, access.span, message, label);
    let finding =
        finding.with(kernel.access(other).span, "another thread may be here").note(note).help(help);
    Some(Fault {
        finding: if is_sure { finding } else { finding.into_warning() },
        accesses: vec![id, other],
    })
}

/// Whether a store gives its cell one value for all, whatever the thread has read.
fn initialises(kernel: &Kernel<'_, '_>, id: AccessId) -> bool {
    kernel.overwrites(id)
        && is_unconditional(kernel, id)
        && kernel.trace().terms[kernel.access(id).value].scope == Scope::Dispatch
}

fn is_one_for_all(kernel: &Kernel<'_, '_>, id: AccessId) -> bool {
    kernel.trace().index_scope(kernel.access(id)) == Scope::Dispatch
}

fn is_unconditional(kernel: &Kernel<'_, '_>, id: AccessId) -> bool {
    let terms = &kernel.trace().terms;
    // What a whole workgroup decides alike picks no thread to signal.
    let guards = kernel.guards(id);
    guards.iter().all(|&guard| {
        terms[guard].input < Input::Data
            || kernel.access(id).space == Space::Shared && !terms[guard].scope.is_per_thread()
    })
}

/// The update that a store or swap may erase, or come too early for.
fn late_reset(kernel: &Kernel<'_, '_>, id: AccessId) -> Option<Rival> {
    let store = kernel.access(id);
    if !kernel.overwrites(id) || owns_cell(kernel, id) {
        return None;
    }
    if kernel.flow.is_used(id) {
        return early_drain(kernel, id).map(|other| Rival { other, is_sure: true });
    }
    // A marked store moves its cell on to a later state, if loads tell the states apart.
    let is_marked = mark(kernel, store.value).is_some();
    let tells_marks = |&load: &AccessId| {
        kernel.access(load).action == Action::Load
            && !kernel.trace().apart(kernel.access(load), store)
            && kernel
                .flow
                .tests_of(load)
                .any(|(test, _)| looks_for_tag(kernel, load, &test, Action::Update(Update::Max)))
    };
    let is_state = is_marked && kernel.atomics.iter().any(tells_marks);
    worst_rival(kernel, id, |other| {
        let rival = kernel.access(other);
        match rival.action {
            Action::Update(Update::Or | Update::Max | Update::Min | Update::And)
                if rival.value == store.value =>
            {
                None
            }
            Action::Update(Update::Max) | Action::Exchange(_) if is_state => None,
            Action::Update(Update::Max) => Some(!is_marked),
            Action::Update(_) => Some(true),
            Action::Exchange(_) => is_unconditional(kernel, id).then_some(!is_marked),
            _ => {
                (initialises(kernel, id) && rival.site != store.site && rival.value != store.value)
                    .then_some(true)
            }
        }
    })
}

/// Whether the thread won an exchange or took the last ticket, and so has the cell to itself.
fn owns_cell(kernel: &Kernel<'_, '_>, id: AccessId) -> bool {
    let (terms, value) = (&kernel.trace().terms, kernel.access(id).value);
    kernel.flow.reliance(kernel.trace(), id).into_iter().any(|source| {
        let action = kernel.access(source).action;
        // On a grid of any size, many threads pass a constant limit. Storing the limit is harmless,
        // and starting again is not.
        let restarts = |(test, limit): (Test, Term)| {
            !test.equality && value == Term::ZERO && terms.as_constant(limit) > Some(1)
        };
        let wraps = action == Action::Update(Update::Add)
            && is_one_for_all(kernel, id)
            && kernel.prover.spans_workgroups(kernel.access(id).space)
            && !kernel.flow.is_used(id)
            && kernel.flow.tests_of(source).all(restarts)
            && kernel.flow.tests_of(source).next().is_some();
        kernel.same_cell(source, id) && action.writes() && !wraps
    })
}

/// The update that is missed by a swap which takes a total, unless a later read picks it up.
fn early_drain(kernel: &Kernel<'_, '_>, id: AccessId) -> Option<AccessId> {
    let trace = kernel.trace();
    let stored =
        |access: &Access| access.action.writes() && kernel.flow.data(access.value).contains(&id);
    let picks_up = |&later: &AccessId| {
        let access = kernel.access(later);
        matches!(access.action, Action::Load | Action::Swap)
            && access.at.segment > kernel.access(id).at.segment
            && !trace.apart(access, kernel.access(id))
    };
    // In a buffer of mailboxes, what comes late is there for the next launch.
    let takes_total = initialises(kernel, id)
        && (kernel.access(id).space == Space::Shared || is_one_for_all(kernel, id))
        && trace.accesses.iter().any(stored)
        && !kernel.atomics.iter().any(picks_up);
    takes_total.then_some(())?;
    kernel.rivals(id).find(|&other| matches!(kernel.access(other).action, Action::Update(_)))
}

/// What a kernel does with a load's result.
#[derive(Default)]
struct Uses {
    /// It goes into an atomic that notices if it was stale.
    validated: bool,
    /// It is written, or used as an index.
    as_data: bool,
    /// It decides whether its own cell is written, before any barrier.
    pre_test: bool,
    /// It decides whether some cell of its variable is written.
    decides_write: bool,
}

fn uses(kernel: &Kernel<'_, '_>, load: AccessId) -> Uses {
    let (trace, flow, mut uses) = (kernel.trace(), &kernel.flow, Uses::default());
    for (id, access) in
        trace.accesses.iter().enumerate().filter(|(_, access)| access.action.writes())
    {
        let here = !trace.apart(access, kernel.access(load));
        let decides = flow.deciding(trace, id).contains(&load);
        let validates = match access.action {
            Action::Exchange(_) => true,
            Action::Update(_) => is_retried(kernel, id),
            _ => false,
        };
        uses.validated |=
            here && validates && (decides || flow.of_all(access.operands()).contains(&load));
        uses.decides_write |= here && decides;
        uses.pre_test |= decides
            && access.at.segment == kernel.access(load).at.segment
            && (kernel.same_cell(id, load)
                || here && matches!(access.action, Action::Update(_) | Action::Exchange(_)));
        let echoes = kernel.same_cell(id, load)
            && matches!(
                access.action,
                Action::Update(Update::Or | Update::And | Update::Min | Update::Max)
            );
        uses.as_data |= !echoes
            && !access.forwarded
            && access.operands().any(|operand| flow.data(operand).contains(&load));
    }
    uses
}

/// Whether an update's result is compared with a guess, and decides whether its loop goes on.
fn is_retried(kernel: &Kernel<'_, '_>, id: AccessId) -> bool {
    let Some(of) = kernel.access(id).at.within else { return false };
    let trace = kernel.trace();
    let carried = trace.loops[of].carried.iter().map(|variable| variable.symbol);
    kernel.flow.tests_of(id).any(|(test, _)| test.equality)
        && kernel.flow.of_all(trace.goes_on(of).into_iter().chain(carried)).contains(&id)
}

/// Whether a write clears what was put in a cell for a load to find.
fn clears_result(kernel: &Kernel<'_, '_>, write: AccessId, load: AccessId) -> bool {
    let fills = |&id: &AccessId| {
        let (access, load) = (kernel.access(id), kernel.access(load));
        access.action.writes()
            && access.at.segment < load.at.segment
            && access.value != kernel.access(write).value
            && !kernel.trace().apart(access, load)
            && !initialises(kernel, id)
    };
    initialises(kernel, write) && kernel.atomics.iter().any(fills)
}

/// Whether a test of a load looks for a mark that tells the load what a write has done.
fn looks_for_tag(kernel: &Kernel<'_, '_>, load: AccessId, test: &Test, write: Action) -> bool {
    let terms = &kernel.trace().terms;
    let inner = terms.reach(&test.operands, |term| kernel.flow.data(term).contains(&load));
    let applies = |ops: [Op; 2], to_constant: bool| {
        inner.iter().any(|&term| {
            matches!(terms[term].node, Node::Binary(op, _, b)
                if ops.contains(&op) && terms.as_constant(b).is_some() == to_constant)
        })
    };
    // A threshold tells marked words from others if some write puts in such a mark.
    let writes = kernel
        .atomics
        .iter()
        .map(|&id| kernel.access(id))
        .filter(|access| access.action.writes() && access.global == kernel.access(load).global);
    let marks: Vec<u32> = writes
        .filter_map(|write| {
            mark(kernel, write.value).or(terms.as_constant(write.value).filter(|&value| value > 1))
        })
        .collect();
    let is_mark = |term| {
        terms
            .as_constant(term)
            .is_some_and(|limit| marks.iter().any(|&mark| mark.abs_diff(limit) <= 1))
    };
    let masks = test.bit
        || test.operands.into_iter().any(is_mark) && !test.equality
        || applies([Op::And, Op::Div], true);
    // A tag is read off the word itself, not off a sum that the word went into.
    !applies([Op::Add, Op::Sub], false) && (masks || !matches!(write, Action::Update(_)))
}

/// Whether a kernel relies on a load's value, with nothing in place to notice that it is stale.
pub(super) fn is_trusted(kernel: &Kernel<'_, '_>, load: AccessId) -> bool {
    let is_tagged = |(test, other): (Test, Term)| {
        !is_nan_test(kernel.trace(), test.term)
            && kernel.trace().terms.as_constant(other).is_some()
            && looks_for_tag(kernel, load, &test, Action::Store)
    };
    kernel.flow.is_used(load) && kernel.is_contended(load) && {
        let uses = uses(kernel, load);
        !uses.validated
            && (uses.as_data || !uses.pre_test)
            && !kernel.flow.tests_of(load).any(is_tagged)
    }
}

/// Whether a write stores one value for all threads, and a test looks for another such value.
fn stores_another(kernel: &Kernel<'_, '_>, write: AccessId, test: &Test) -> bool {
    let (terms, stored) = (&kernel.trace().terms, kernel.access(write).value);
    let is_rival = |&sought: &Term| terms[sought].is_fixed() && sought != stored;
    kernel.overwrites(write) && terms[stored].is_fixed() && test.operands.iter().any(is_rival)
}

/// The write that a load may miss or see too soon, if the load is taken for a final value.
fn early_read(kernel: &Kernel<'_, '_>, load: AccessId) -> Option<Rival> {
    let (terms, flow) = (&kernel.trace().terms, &kernel.flow);
    (flow.is_used(load) && kernel.is_contended(load)).then_some(())?;
    let uses = Some(uses(kernel, load)).filter(|uses| !uses.validated)?;
    let is_constant =
        |term: Term| terms[term].input == Input::Lane && terms[term].scope == Scope::Dispatch;
    let tests: Vec<(Test, bool)> =
        flow.tests_of(load).map(|(test, other)| (test, is_constant(other))).collect();
    // No count is likely to get this high, so the test may be for a mark that was not traced.
    let is_high = |(test, _): &(Test, bool)| {
        !test.equality
            && test.operands.iter().any(|&limit| terms.as_constant(limit) >= Some(1 << 16))
    };
    worst_rival(kernel, load, |write| {
        let action = kernel.access(write).action;
        let counts = matches!(action, Action::Update(Update::Add | Update::Sub));
        let for_tag = |(test, constant): &(Test, bool)| {
            *constant && looks_for_tag(kernel, load, test, action)
        };
        let too_early = |(test, constant): &(Test, bool)| match constant {
            true => counts && write < load && kernel.access(load).space == Space::Shared,
            // A round's number is not what this round stores, as in a search by levels.
            false if test.equality && stores_another(kernel, write, test) => false,
            false => test.equality || write < load,
        };
        if clears_result(kernel, write, load) {
            return Some(true);
        }
        let is_wrong = !tests.iter().any(for_tag)
            && (uses.as_data || !uses.pre_test && tests.iter().any(too_early));
        is_wrong.then(|| !tests.iter().any(is_high) && (uses.as_data || !uses.decides_write))
    })
}
