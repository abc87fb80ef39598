//! A loop retries a swap as if it were a compare-exchange. See `lints/swap_as_cas.md`.

use super::{Fault, Kernel};
use crate::trace::{AccessId, Action};
use crate::{Finding, Lint};

pub(super) fn check(kernel: &mut Kernel<'_, '_>, id: AccessId) -> Option<Fault> {
    (kernel.access(id).action == Action::Swap && kernel.is_contended(id)).then_some(())?;
    let retry = kernel.retry(id)?;
    kernel.sources(retry.again).contains(&id).then_some(())?;
    let own = |term| {
        kernel
            .flow
            .data(term)
            .iter()
            .copied()
            .filter(|&source| kernel.same_cell(source, id))
            .collect::<Vec<_>>()
    };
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
