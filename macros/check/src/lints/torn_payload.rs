//! Plain data is written by each thread that improves or ties a minimum or maximum. See
//! `lints/torn_payload.md`.

use super::{Fault, Kernel};
use crate::trace::{AccessId, Action, Update};
use crate::{Finding, Lint};

pub(super) fn check(kernel: &mut Kernel<'_, '_>, id: AccessId, other: AccessId) -> Option<Fault> {
    let (write, trace) = (kernel.access(id), kernel.trace());
    (write.action.writes() && kernel.access(other).action.writes()).then_some(())?;
    let keeps_best = |&id: &AccessId| match kernel.access(id).action {
        Action::Update(update) => matches!(update, Update::Min | Update::Max),
        // A retry loop that stores only while its value beats the one it found.
        Action::Exchange(exchange) => kernel.flow.tests.iter().any(|test| {
            !test.equality
                && !kernel.flow.all(exchange.expected).is_empty()
                && test.operands.iter().any(|&operand| {
                    trace.terms[operand].scope.is_per_thread()
                        && kernel.flow.all(operand).is_empty()
                        && trace
                            .terms
                            .reach(&[kernel.access(id).value], |term| term >= operand)
                            .contains(&operand)
                })
        }),
        _ => false,
    };
    let (look, best) = kernel.flow.deciding(trace, id).into_iter().rev().find_map(|look| {
        let mut writes = kernel
            .atomics
            .iter()
            .copied()
            .filter(|&id| !trace.apart(kernel.access(id), kernel.access(look)));
        Some((look, if keeps_best(&look) { look } else { writes.find(keeps_best)? }))
    })?;
    // The payload's place follows from the cell's, or is the same for all.
    let cell = &kernel.access(look).index;
    let follows = |&index: &crate::trace::Term| {
        let parts = trace.terms.sum(index).parts;
        let keys: Vec<_> =
            cell.iter().flat_map(|&key| trace.terms.sum(key).parts).map(|part| part.0).collect();
        parts
            .iter()
            .all(|part| !trace.terms[part.0].scope.is_per_thread() || keys.contains(&part.0))
    };
    write.index.iter().all(follows).then_some(())?;
    let (payload, key) = (kernel.cell(id), kernel.cell(best));
    let note = match kernel.access(look).action == Action::Load && !kernel.is_contended(look) {
        true => {
            "every thread that ties with the best value passes the test, and their writes race and can mix"
        }
        false => {
            "each thread that is the best so far passes the test, and a beaten thread's write can land after the winner's"
        }
    };
    let help = kernel.context.say(
        "within a workgroup use `t.argmax(key, payload)`; otherwise pack the key and an index into one atomic word, and fetch the payload by that index after a barrier or in a later launch",
        "pack the key and an index into one atomic word, and fetch the payload by that index after a barrier or in a later dispatch",
    );
    let message = format!(
        "several threads may write `{payload}`, each having seen its own value as the best in `{key}`"
    );
    let finding = Finding::new(
        Lint::TornPayload,
        write.span,
        message,
        "this write is not part of the atomic step",
    )
    .with(kernel.access(look).span, "more than one thread can pass a test of this");
    Some(Fault { finding: finding.note(note).help(help), accesses: vec![look] })
}
