//! A separate load stands in for a read-modify-write's result. See `lints/reread_atomic.md`.

use super::{Fault, Kernel};
use crate::trace::{Access, AccessId, Action, Node, Op, Update};
use crate::{Finding, Lint};

pub(super) fn check(kernel: &mut Kernel<'_, '_>, load: AccessId) -> Option<Fault> {
    (kernel.access(load).action == Action::Load && kernel.flow.is_used(load)).then_some(())?;
    let (trace, flow) = (kernel.trace(), &kernel.flow);
    let uses = |part: &dyn Fn(AccessId) -> bool| (load + 1..trace.accesses.len()).any(part);
    let feeds_exchange = uses(&|id| {
        matches!(trace.accesses[id].action, Action::Exchange(_)) && kernel.same_cell(id, load)
    });
    let as_index =
        uses(&|id| trace.accesses[id].index.iter().any(|&index| flow.data(index).contains(&load)));
    let as_value = uses(&|id| {
        !trace.accesses[id].forwarded && flow.data(trace.accesses[id].value).contains(&load)
    });
    let stands_in = |&update: &AccessId| {
        let access = kernel.access(update);
        let Action::Update(kind) = access.action else { return false };
        if !kernel.same_cell(load, update)
            || flow.is_used(update)
            || access.at.segment != kernel.access(load).at.segment
        {
            return false;
        }
        let counts = matches!(kind, Update::Add | Update::Sub);
        let together = kernel.implies(load, update) && kernel.implies(update, load);
        match load < update {
            true if flow.deciding(trace, update).contains(&load) => {
                counts && (as_index || as_value) || grants(kernel, load, update)
            }
            true => {
                counts && (as_index || as_value)
                    || together && (!as_value || picks(kernel, load, update))
            }
            false if as_index => kernel.implies(load, update),
            false if as_value => {
                let undone =
                    trace.terms.as_constant(access.value).is_some() || undoes(kernel, load, update);
                together && counts && undone
            }
            false => together,
        }
    };
    let plain = kernel.rivals(load).find(stands_in).filter(|_| !feeds_exchange);
    let update =
        plain.or_else(|| kernel.rivals(load).find(|&write| takes_credit(kernel, load, write)))?;
    let cell = kernel.cell(load);
    let note = match load < update {
        true => "two threads can load the same value before either updates the cell",
        false => {
            "other threads can update the cell between this thread's update and its load, so two threads can load the same value"
        }
    };
    let help = match (kernel.access(update).action, flow.deciding(trace, update).contains(&load)) {
        (Action::Exchange(_), _) => kernel.context.say(
            "go by the result of the exchange, which is `Ok` for just one thread",
            "go by the result of the exchange, whose `.exchanged` is true for just one thread",
        ),
        (Action::Update(Update::Add | Update::Sub), true) => kernel.context.say(
            "test and update in one step, as in `fetch_update(|left| left.checked_sub(n))`, and go by its result",
            "test and update in one step, in a loop around `atomicCompareExchangeWeak`, and go by its result",
        ),
        (Action::Update(Update::Min | Update::Max), _) => {
            "read the best value after a barrier or in a later launch; to keep data with it, pack both into one atomic word"
        }
        _ if load < update => "go by the result of the update, which is the value just before it",
        _ => "go by the result of the update, which is the value just before it; to read the final value, wait for a barrier or a later launch",
    };
    let finding = Finding::new(
        Lint::RereadAtomic,
        kernel.access(load).span,
        format!("this load of `{cell}` stands in for the result of a separate update"),
        "other threads may see the same value",
    );
    let finding = finding
        .with(kernel.access(update).span, "the result of this update is dropped")
        .note(note)
        .help(help);
    let finding = if plain.is_some() { finding } else { finding.into_warning() };
    Some(Fault { finding, accesses: vec![load, update] })
}

/// Whether a thread that passes a test of the load goes on as if its write had found that value.
fn takes_credit(kernel: &Kernel<'_, '_>, load: AccessId, write: AccessId) -> bool {
    let (access, trace, flow) = (kernel.access(write), kernel.trace(), &kernel.flow);
    let Some(guard) = trace.paths.iter(access.at.guards).next() else { return false };
    let tested = trace.terms.reach(&[guard], |_| true);
    let mut tests = flow.tests_of(load).filter(|(test, _)| tested.contains(&test.term));
    let Some((test, other)) = tests.next() else { return false };
    let is_claim = match access.action {
        Action::Exchange(_) => test.equality && trace.terms.as_constant(other).is_some(),
        Action::Update(Update::Sub) => other == access.value,
        _ => false,
    };
    let looks_again =
        |&later: &AccessId| later >= write && kernel.same_cell(later, load) && flow.is_used(later);
    let relies = |work: AccessId| {
        let Access { action, value, .. } = trace.accesses[work];
        matches!(action, Action::Write | Action::Update(Update::Add | Update::Sub | Update::Xor))
            && !kernel.same_cell(work, load)
            && (flow.all(value).contains(&load) || flow.deciding(trace, work).contains(&load))
    };
    is_claim
        && kernel.same_cell(load, write)
        && !kernel.atomics.iter().any(looks_again)
        && (write + 1..trace.accesses.len()).any(relies)
}

/// Whether a test of the load is the last word on taking a bit or a share of a count, and on the
/// work that goes with it. A minimum or maximum is no such claim: many threads may improve it.
fn grants(kernel: &Kernel<'_, '_>, load: AccessId, update: AccessId) -> bool {
    let (Access { at, action, value, .. }, trace) = (kernel.access(update), kernel.trace());
    let Some(last_test) = trace.paths.iter(at.guards).next() else { return false };
    // An operand that the test knows nothing of reports on the work, and does not claim it.
    let tested = trace.terms.reach(&[last_test], |term| trace.terms.as_constant(term).is_none());
    let mut is_tested = trace.terms.as_constant(*value).is_some() || tested.contains(value);
    trace.terms.each_operand(trace.terms[*value].node, |part| {
        is_tested |= trace.terms[*value].max > 1 && tested.contains(&part)
    });
    !matches!(action, Action::Update(Update::Min | Update::Max))
        && kernel.flow.all(last_test).contains(&load)
        && is_tested
        && kernel.claims_work(update)
}

/// Whether the update's amount is taken back off the load, to get at the value from before it.
fn undoes(kernel: &Kernel<'_, '_>, load: AccessId, update: AccessId) -> bool {
    let (trace, found, update) = (kernel.trace(), kernel.access(load).found, kernel.access(update));
    let inverse = if update.action == Action::Update(Update::Add) { Op::Sub } else { Op::Add };
    let values: Vec<_> = trace.accesses[load..].iter().map(|access| access.value).collect();
    trace.terms.reach(&values, |term| term > found).into_iter().any(|term| {
        matches!(trace.terms[term].node, Node::Binary(op, a, b)
            if op == inverse && [(a, b), (b, a)].contains(&(found, update.value)))
    })
}

/// Whether the load picks the bits that the update takes, and the thread goes on as their owner.
fn picks(kernel: &Kernel<'_, '_>, load: AccessId, update: AccessId) -> bool {
    let uses = |access: &Access| {
        access.operands().any(|operand| kernel.flow.data(operand).contains(&load))
    };
    matches!(kernel.access(update).action, Action::Update(Update::Or | Update::And))
        && uses(kernel.access(update))
        && kernel.trace().accesses[update + 1..].iter().any(uses)
}
