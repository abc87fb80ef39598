//! A loop needs another thread to move. See `lints/spin_wait.md`.

use super::flow::{Test, as_test};
use super::retry::{Outcome, Retry};
use super::{Fault, Kernel};
use crate::trace::{AccessId, Action, Input, Node, Op, Symbol, Term, Update};
use crate::{Finding, Lint};

/// The most tests of the cell whose outcomes are tried in every combination.
const MAX_TESTS: usize = 5;

pub(super) fn check(kernel: &mut Kernel<'_, '_>, id: AccessId) -> Option<Fault> {
    let of = kernel.access(id).at.within.filter(|_| kernel.access(id).action != Action::Store)?;
    let trace = kernel.trace();
    let last_variable =
        trace.loops[of].carried.last().map_or(trace.loops[of].iteration, |c| c.symbol);
    kernel
        .access(id)
        .index
        .iter()
        .all(|&index| trace.terms[index].newest <= last_variable.0)
        .then_some(())?;
    let cell: Vec<AccessId> =
        kernel.atomics.iter().copied().filter(|&other| kernel.same_cell(id, other)).collect();
    let inside: Vec<AccessId> =
        cell.iter().copied().filter(|other| trace.loops[of].accesses.contains(other)).collect();
    let retry = kernel.retry(id)?;
    let sources =
        retry.next_index.iter().chain([&retry.again]).flat_map(|&term| kernel.sources(term));
    sources.into_iter().any(|source| inside.contains(&source)).then_some(())?;
    let acquire = inside
        .iter()
        .copied()
        .find(|&other| kernel.access(other).action.writes() && !progresses(kernel, other));
    let is_lock = acquire.is_some_and(|acquire| {
        cell.iter().any(|&other| other > acquire && kernel.access(other).action.writes())
    });
    let bounded = outcomes(kernel, &retry, &inside).into_iter().filter_map(|outcome| {
        let again = stalls(kernel, id, &retry, &inside, &outcome)?;
        let bounded = is_bounded(kernel, again, &retry, &inside, &outcome);
        (!bounded
            || is_lock
            || only_polls(kernel, &retry, &inside, &outcome) && drops_work(kernel, &retry, &inside))
        .then_some(bounded)
    });
    let bounded = bounded.min()?;
    let (name, context) = (kernel.cell(id), kernel.context);
    let message = match is_lock {
        true => {
            format!("`{name}` is used as a lock, and the thread that holds it may never run again")
        }
        false => {
            format!("this loop waits for another thread to change `{name}`, which may never happen")
        }
    };
    let help = match is_lock {
        true => context.say(
            "do the work in one atomic step: `fetch_add`, `fetch_update`, `AtomicF32::fetch_add`, or for a tree's nodes `laneguard::device::get_or_allocate`".to_owned(),
            "do the work in one atomic step: a read-modify-write, or a compare-exchange loop that retries from the value it found".to_owned(),
        ),
        false => format!(
            "within a workgroup, wait with {}; across workgroups, split the work into two launches, or poll a few times and then compute the value yourself",
            context.say("`t.barrier()`", "a barrier")
        ),
    };
    let mut finding = Finding::new(Lint::SpinWait, kernel.access(acquire.unwrap_or(id)).span, message, "repeated until another thread moves")
        .note("a GPU may run the waiting threads for ever and the awaited one never: it may be their neighbour, halted until they leave the loop, or in a workgroup that has not started");
    if bounded {
        finding = finding.note("the limit on tries prevents a hang, but a thread that runs out of them silently drops its work");
    }
    Some(Fault { finding: finding.help(help), accesses: cell })
}

/// Whether a write changes its cell in a way that can end the loop with no help from others.
fn progresses(kernel: &Kernel<'_, '_>, id: AccessId) -> bool {
    let (access, trace) = (kernel.access(id), kernel.trace());
    let varies = |term| access.at.within.is_some_and(|of| trace.varies(term, of));
    let judged = kernel.flow.is_used(id);
    match access.action {
        Action::Exchange(exchange) => {
            let fresh =
                varies(exchange.expected) && trace.terms[exchange.expected].input >= Input::Data;
            fresh
                || kernel
                    .flow
                    .data(exchange.expected)
                    .iter()
                    .any(|&source| kernel.same_cell(source, id))
        }
        Action::Update(Update::Add | Update::Sub | Update::Xor) => access.value != Term::ZERO,
        Action::Update(_) | Action::Swap => !judged || varies(access.value),
        action => action.writes(),
    }
}

/// Every way in which an iteration's tests of the cell can turn out, with each exchange failing.
fn outcomes(kernel: &mut Kernel<'_, '_>, retry: &Retry, inside: &[AccessId]) -> Vec<Outcome> {
    let mut forced = Outcome::new();
    for &id in inside {
        let Action::Exchange(exchange) = kernel.access(id).action else { continue };
        forced.push((exchange.stored, Term::FALSE));
        for &look in inside {
            let found = kernel.access(look).found;
            let matched = kernel.prover.trace.terms.binary(Op::Equal, found, exchange.expected);
            forced.extend((matched > Term::TRUE).then_some((matched, Term::FALSE)));
        }
    }
    let trace = kernel.trace();
    let roots = [&retry.next_index[..], &[retry.again]].concat();
    let mut tests = trace.terms.reach(&roots, |term| trace.varies(term, retry.of));
    tests.retain(|&term| {
        let on_cell =
            |test: Test| test.operands.iter().any(|&operand| is_made_of(kernel, operand, inside));
        as_test(trace, term).is_some_and(on_cell) && forced.iter().all(|pair| pair.0 != term)
    });
    tests.sort_unstable();
    tests.truncate(MAX_TESTS);
    let outcome = |bits: u32| {
        tests
            .iter()
            .enumerate()
            .map(|(at, &test)| (test, Term(bits >> at & 1)))
            .chain(forced.clone())
            .collect()
    };
    (0..1 << tests.len()).map(outcome).collect()
}

/// Whether a value is made of what some atomics found. A count of their failures is not.
fn is_made_of(kernel: &Kernel<'_, '_>, value: Term, atomics: &[AccessId]) -> bool {
    let terms = &kernel.trace().terms;
    let (mut pending, mut seen) = (vec![value], naga::FastHashSet::default());
    while let Some(term) = pending.pop() {
        match terms[term].node {
            _ if terms[term].newest == 0 || !seen.insert(term) => {}
            _ if kernel.flow.data(term).iter().any(|source| atomics.contains(source)) => {
                return true;
            }
            Node::Select(_, yes, no) => pending.extend([yes, no]),
            node => terms.each_operand(node, |operand| pending.push(operand)),
        }
    }
    false
}

/// The condition for going round again, if an outcome repeats the access and changes nothing.
fn stalls(
    kernel: &mut Kernel<'_, '_>,
    id: AccessId,
    retry: &Retry,
    inside: &[AccessId],
    outcome: &Outcome,
) -> Option<Term> {
    let again = Some(kernel.prover.trace.terms.substitute(retry.again, outcome))
        .filter(|&again| again != Term::FALSE)?;
    let stays = kernel.index_after(retry, outcome) == kernel.access(id).index
        && kernel.may_run(id, outcome);
    (stays
        && !inside.iter().any(|&write| progresses(kernel, write) && kernel.may_run(write, outcome)))
    .then_some(again)
}

/// Whether something other than the cell can end the loop.
fn is_bounded(
    kernel: &mut Kernel<'_, '_>,
    again: Term,
    retry: &Retry,
    inside: &[AccessId],
    outcome: &Outcome,
) -> bool {
    let trace = kernel.trace();
    trace.terms.reach(&[again], |term| trace.varies(term, retry.of)).into_iter().any(|term| {
        match kernel.trace().terms[term].node {
            Node::Symbol(Symbol::Carried(of, position), _) if of == retry.of => {
                let next = kernel.trace().loops[of].carried[position].next;
                let next = kernel.prover.trace.terms.substitute(next, outcome);
                next != term
                    && next > Term::TRUE
                    && !kernel.flow.data(term).iter().any(|source| inside.contains(source))
            }
            Node::Symbol(Symbol::Found(id) | Symbol::Stored(id), _) => {
                let moves = kernel
                    .access(id)
                    .index
                    .iter()
                    .any(|&index| kernel.trace().varies(index, retry.of));
                !inside.contains(&id) && (moves || progresses(kernel, id))
            }
            Node::Symbol(..) => true,
            _ => false,
        }
    })
}

/// Whether an iteration with this outcome does nothing but look at the cell and count.
fn only_polls(
    kernel: &mut Kernel<'_, '_>,
    retry: &Retry,
    inside: &[AccessId],
    outcome: &Outcome,
) -> bool {
    let of = kernel.trace().loops[retry.of].clone();
    let reads_data = |kernel: &Kernel<'_, '_>, term: Term| {
        let trace = kernel.trace();
        let inner = trace.terms.reach(&[term], |term| trace.varies(term, retry.of));
        inner
            .into_iter()
            .any(|term| matches!(trace.terms[term].node, Node::Memory(..) | Node::Opaque(..)))
    };
    let mut values = of.carried.iter().map(|c| c.next).chain([retry.again]);
    let computes = values.any(|value| {
        let value = kernel.prover.trace.terms.substitute(value, outcome);
        reads_data(kernel, value)
    });
    !computes
        && of.accesses.into_iter().all(|id| inside.contains(&id) || !kernel.may_run(id, outcome))
}

/// Whether all the writes that depend on the poll are on one side of it, with no fallback.
fn drops_work(kernel: &Kernel<'_, '_>, retry: &Retry, inside: &[AccessId]) -> bool {
    let (trace, of) = (kernel.trace(), &kernel.trace().loops[retry.of]);
    let polled = |guard: Term| kernel.flow.all(guard).iter().any(|source| inside.contains(source));
    let counted = |guard: Term| {
        trace.terms.reach(&[guard], |term| trace.varies(term, retry.of)).contains(&of.iteration)
    };
    let writes =
        (of.accesses.start..trace.accesses.len()).filter(|&id| trace.accesses[id].action.writes());
    let conditions = writes.map(|id| {
        let mut guards = kernel.guards(id);
        guards.retain(|&guard| polled(guard) || counted(guard));
        Some(guards).filter(|guards| !guards.is_empty() || polled(kernel.access(id).value))
    });
    let conditions: Vec<Vec<Term>> = conditions.flatten().collect();
    let everywhere = |guard: &Term| conditions.iter().all(|guards| guards.contains(guard));
    conditions.first().is_some_and(|guards| guards.iter().any(everywhere))
}
