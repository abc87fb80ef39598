//! A swap is used as a compare-exchange. See `lints/swap_as_cas.md`.

use super::{Fault, Kernel};
use crate::trace::{AccessId, Action, Scope};
use crate::{Finding, Lint};

/// A swap whose thread does not like what it found, and stores that again. Swapping in a constant
/// is another matter: it takes the value out, and tells others that it is away.
pub(super) fn check_undone(kernel: &mut Kernel<'_, '_>, id: AccessId) -> Option<Fault> {
    let (swap, trace) = (kernel.access(id), kernel.trace());
    (swap.action == Action::Swap && trace.terms[swap.value].scope > Scope::Dispatch)
        .then_some(())?;
    let undo = kernel.atomics.iter().copied().find(|&undo| {
        kernel.overwrites(undo)
            && !kernel.flow.is_used(undo)
            && kernel.same_cell(undo, id)
            && kernel.access(undo).value == swap.found
            && kernel.flow.deciding(trace, undo).contains(&id)
    })?;
    let message =
        format!("this swap stores in `{}` first, and is undone if that was wrong", kernel.cell(id));
    let help = kernel.context.say(
        "store only if the cell holds what you expect, with `compare_exchange`; `fetch_min` and `fetch_max` keep a best value",
        "store only if the cell holds what you expect, with `atomicCompareExchangeWeak` in a loop; `atomicMin` and `atomicMax` keep a best value",
    );
    let finding = Finding::new(
        Lint::SwapAsCas,
        swap.span,
        message,
        "stores whatever the cell holds",
    )
    .with(kernel.access(undo).span, "the old value is put back here")
    .note("another thread can swap in between, and then puts back this thread's value for good")
    .help(help);
    kernel
        .is_contended(id)
        .then(|| Fault { finding: finding.into_warning(), accesses: vec![id, undo] })
}

pub(super) fn check(kernel: &mut Kernel<'_, '_>, id: AccessId) -> Option<Fault> {
    (kernel.access(id).action == Action::Swap && kernel.is_contended(id)).then_some(())?;
    let retry = kernel.retry(id)?;
    let stays = retry.next_index == kernel.access(id).index;
    (stays && kernel.sources(retry.again).contains(&id)).then_some(())?;
    let own = |term| Vec::from_iter(kernel.looks(term, id));
    // The guess is an earlier look at the cell. A constant would make it a lock.
    let mut guesses =
        kernel.flow.tests_of(id).filter(|(test, _)| test.equality).map(|(_, guess)| own(guess));
    let mut accesses = guesses.find(|reads| !reads.is_empty())?;
    accesses.push(id);
    let cell = kernel.cell(id);
    let help = kernel.context.say(
        format!("store only if the guess holds: `{cell}.fetch_update(|old| Some(..))`, or `compare_exchange_weak` in the loop; to add floats use `AtomicF32::fetch_add`"),
        format!("store only if the guess holds: loop on `atomicCompareExchangeWeak(&{cell}, guess, new)` until `.exchanged`"),
    );
    let finding = Finding::new(
        Lint::SwapAsCas,
        kernel.access(id).span,
        format!("this loop checks its guess at `{cell}` only after the swap has stored"),
        "stores even when the guess is stale",
    );
    let note = "a wrong value is in the cell by the time the loop notices, and other threads build on it before the retry";
    Some(Fault { finding: finding.note(note).help(help), accesses })
}
