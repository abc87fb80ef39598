//! A read-modify-write runs for a compare-exchange that may not use it. See
//! `lints/atomic_in_cas.md`.

use super::{Fault, Kernel};
use crate::trace::{Access, AccessId, Action};
use crate::{Finding, Lint};

pub(super) fn check(kernel: &mut Kernel<'_, '_>, id: AccessId) -> Option<Fault> {
    let access = kernel.access(id);
    let Action::Exchange(exchange) = access.action else { return None };
    let sources = kernel.flow.data(access.value).iter().chain(kernel.flow.data(exchange.expected));
    let update = *sources
        .filter(|&&source| matches!(kernel.access(source).action, Action::Update(_) | Action::Swap))
        .max()?;
    let reloads =
        |&later: &AccessId| later > id && kernel.same_cell(later, id) && kernel.flow.is_used(later);
    let ignored = !kernel.flow.is_used(id) && !kernel.atomics.iter().any(reloads);
    let (cell, counter) = (kernel.cell(id), kernel.cell(update));
    let elsewhere = |(other, access): (AccessId, &Access)| {
        other != id && access.operands().any(|operand| kernel.flow.data(operand).contains(&update))
    };
    let (message, note) = if exchange.nests_atomic
        && !kernel.trace().accesses.iter().enumerate().any(elsewhere)
    {
        (
            format!("the update of `{counter}` runs whether or not this compare-exchange succeeds"),
            "arguments are evaluated first, as a step of their own, so every thread takes a value and all but one are thrown away",
        )
    } else if ignored {
        (
            format!(
                "this compare-exchange may fail, but the value taken from `{counter}` is used as if it had been stored"
            ),
            "of the threads that race for one cell only one stores its value; the others go on with values that the cell does not hold",
        )
    } else {
        return None;
    };
    let help = kernel.context.say(
        format!("allocate only if `{cell}` is empty, and adopt the winner's value: `match {cell}.compare_exchange(0, fresh) {{ Ok(_) => fresh, Err(winner) => winner }}`; `laneguard::device::get_or_allocate` does both"),
        format!("allocate only if `{cell}` is empty, bind the new value first, and go on with `old_value` when another thread has won"),
    );
    let finding = Finding::new(
        Lint::AtomicInCas,
        access.span,
        message,
        "only one thread's exchange succeeds",
    )
    .with(kernel.access(update).span, "every thread runs this")
    .note(note)
    .help(help);
    Some(Fault { finding, accesses: vec![id, update] })
}
