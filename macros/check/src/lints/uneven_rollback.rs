//! Claims of different sizes are taken back off a counter. See `lints/uneven_rollback.md`.

use super::{Fault, Kernel};
use crate::trace::{AccessId, Action, Scope, Update};
use crate::{Finding, Lint};

pub(super) fn check(kernel: &mut Kernel<'_, '_>, id: AccessId) -> Option<Fault> {
    let (claim, trace, flow) = (kernel.access(id), kernel.trace(), &kernel.flow);
    (claim.action == Action::Update(Update::Add)
        && trace.terms[claim.value].scope > Scope::Dispatch)
        .then_some(())?;
    let undo = kernel.atomics.iter().copied().find(|&other| {
        let access = kernel.access(other);
        (access.action, access.value) == (Action::Update(Update::Sub), claim.value)
            && kernel.same_cell(other, id)
            && flow.deciding(trace, other).contains(&id)
    })?;
    // A budget that is only tested refuses some claims that would fit, and that is all.
    let mut operands = trace.accesses.iter().flat_map(|access| access.operands());
    operands.any(|operand| flow.data(operand).contains(&id)).then_some(())?;
    let cell = kernel.cell(id);
    let help = kernel.context.say(
        format!("claim only what fits: `{cell}.fetch_update(|used| (n <= capacity - used).then(|| used + n))`"),
        "claim only what fits, in a loop around `atomicCompareExchangeWeak`; or take nothing back, and let the count pass the capacity".to_owned(),
    );
    let message = format!("taking a claim back off `{cell}` can give two threads the same range");
    let span = kernel.access(undo).span;
    let finding = Finding::new(Lint::UnevenRollback, span, message, "may undo a later claim instead")
        .with(claim.span, "claims of different sizes are made here")
        .note("a small claim can succeed before all the failed ones are taken back, and the count then falls below its end")
        .help(help);
    Some(Fault { finding, accesses: vec![id, undo] })
}
