//! Data is written by each thread that improves or ties a minimum or maximum. See
//! `lints/torn_payload.md`.

use super::{Fault, Kernel};
use crate::trace::{AccessId, Action, Scope, Sort, Space, Term, Update};
use crate::{Dialect, Finding, Lint};

/// A payload that is itself atomic is never torn, but may still be a beaten thread's.
pub(super) fn check_atomic(kernel: &mut Kernel<'_, '_>, id: AccessId) -> Option<Fault> {
    let is_payload = |kernel: &Kernel<'_, '_>, id: AccessId| {
        let access = kernel.access(id);
        (kernel.overwrites(id)
            || matches!(access.action, Action::Update(Update::Min | Update::Max)))
            && kernel.trace().terms[access.value].scope > Scope::Dispatch
            && !kernel.flow.is_used(id)
    };
    (is_payload(kernel, id) && kernel.is_contended(id)).then_some(())?;
    let Fault { finding, accesses } = check(kernel, id, id)?;
    let (look, payload) = (kernel.access(accesses[0]).clone(), kernel.access(id).clone());
    // All threads at one key's cell agree on its index, and a second minimum may repeat the first.
    let agreed = look.index.iter().copied().chain((!kernel.overwrites(id)).then_some(look.value));
    let agreed: Vec<_> = agreed.map(|term| (term, Term::ZERO)).collect();
    let own = kernel.prover.trace.terms.substitute(payload.value, &agreed);
    // Once the best is known, any one thread that ties with it will do, but not parts of several.
    let is_decided = look.action == Action::Load && !kernel.is_contended(accesses[0]);
    let parts = kernel.atomics.iter().filter(|&&part| {
        kernel.overwrites(part)
            && is_payload(kernel, part)
            && kernel.access(part).at.guards == payload.at.guards
    });
    let is_wrong = kernel.agreement(own).scope > Scope::Dispatch
        && !kernel.same_cell(id, accesses[0])
        && (!is_decided || kernel.overwrites(id) && parts.clone().count() > 1);
    let accesses = parts.copied().chain([id]).collect();
    is_wrong.then(|| Fault { finding: finding.into_warning(), accesses })
}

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
    let follows = |&index: &Term| {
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
    let help = match kernel.access(best).space {
        Space::Shared => kernel.context.say(
            "use `t.argmax(key, payload)` or `t.argmin(key, payload)`, which give every thread the winner's",
            "pack the key and the thread's index into one atomic word, and let the thread with that index write after a barrier",
        ),
        Space::Buffer if kernel.access(best).sort != Sort::Other && kernel.context.options.dialect == Dialect::Rust => {
            "keep key and payload in one `AtomicU64`, with the key in the upper half; or find the best key in one launch, and in the next let the threads that have it store their index"
        }
        Space::Buffer | Space::Texture => kernel.context.say(
            "keep key and payload in one `AtomicU64` with `laneguard::device::pack_key`; or find the best key in one launch, and in the next let the threads that have it store their index",
            "pack the key and an index into one atomic word; or find the best key in one dispatch, and in the next let the threads that have it store their index",
        ),
    };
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
