//! Tickets are taken for an order of execution. See `lints/ticket_order.md`.

use super::{Fault, Kernel};
use crate::trace::{AccessId, Action, Update};
use crate::{Finding, Lint};

pub(super) fn check(kernel: &mut Kernel<'_, '_>, read: AccessId, write: AccessId) -> Option<Fault> {
    let (reader, writer, flow) = (kernel.access(read), kernel.access(write), &kernel.flow);
    (!reader.action.writes() && reader.index != writer.index).then_some(())?;
    let counts = |&id: &AccessId| {
        matches!(kernel.access(id).action, Action::Update(Update::Add | Update::Sub))
    };
    let own = writer.index.iter().flat_map(|&index| flow.data(index)).copied().find(counts)?;
    let same_counter = |&id: &AccessId| {
        counts(&id) && !kernel.trace().apart(kernel.access(id), kernel.access(own))
    };
    let mut held = flow.of_all(reader.index.iter().copied());
    held.extend(flow.deciding(kernel.trace(), read));
    let ticket = held.into_iter().find(same_counter)?;
    let help = kernel.context.say(
        "compute a recurrence with a scan (`t.inclusive_scan`, `laneguard::algo::exclusive_scan`), or let one thread run it; to read the others' slots, wait for `t.barrier()` or a later launch",
        "compute a recurrence with a scan, or let one thread run it; to read the others' slots, wait for a barrier or a later dispatch",
    );
    let message = format!(
        "this reads `{}`, which the holder of another ticket may not have written yet",
        kernel.cell(read)
    );
    let finding = Finding::new(Lint::TicketOrder, reader.span, message, "may run before the write it needs")
        .with(writer.span, "each ticket's holder writes its slot here")
        .with(kernel.access(ticket).span, "the ticket is taken here")
        .note("a ticket makes a slot this thread's own, but is no place in a queue: a thread can take ticket 4 and pause, while the holder of ticket 5 runs to its end");
    Some(Fault { finding: finding.help(help), accesses: vec![ticket] })
}
