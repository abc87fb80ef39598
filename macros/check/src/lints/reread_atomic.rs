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
    let update = kernel.rivals(load).find(stands_in).filter(|_| !feeds_exchange)?;
    let cell = kernel.cell(load);
    let note = match load < update {
        true => "two threads can load the same value before either updates the cell",
        false => {
            "other threads can update the cell between this thread's update and its load, so two threads can load the same value"
        }
    };
    let help = kernel.context.say(
        "use the result of the read-modify-write, which is the value just before it: `let old = counter.fetch_add(1);`; to read a final value, put `t.barrier()` before the load",
        "use the result of the read-modify-write, which is the value just before it: `let old = atomicAdd(&counter, 1u);`; to read a final value, put a barrier before the load",
    );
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
    Some(Fault { finding, accesses: vec![load, update] })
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
