//! An unsigned counter is taken below zero, where it looks full. See `lints/counter_underflow.md`.

use super::{Fault, Kernel};
use crate::trace::{AccessId, Action, Sort, Term, Update};
use crate::{Finding, Lint};

pub(super) fn check(kernel: &mut Kernel<'_, '_>, id: AccessId) -> Option<Fault> {
    let access = kernel.access(id).clone();
    let terms = &mut kernel.prover.trace.terms;
    let amount = match (access.action, terms.as_constant(access.value)) {
        (Action::Update(Update::Sub), _) => access.value,
        (Action::Update(Update::Add), Some(u32::MAX)) => Term::ONE,
        _ => return None,
    };
    let wrapped = terms.constant(u32::MAX);
    (access.sort == Sort::Unsigned && kernel.flow.is_used(id)).then_some(())?;
    let mut tests: Vec<Term> = kernel.flow.tests_of(id).map(|(test, _)| test.term).collect();
    tests.retain(|test| !kernel.trace().checks.contains(test));
    // Its tests tell an empty counter from one with just enough, and take a wrapped one for that.
    let terms = &mut kernel.prover.trace.terms;
    let [empty, enough, wrapped] = [Term::ZERO, amount, wrapped].map(|found| {
        Vec::from_iter(tests.iter().map(|&test| terms.substitute(test, &[(access.found, found)])))
    });
    (enough == wrapped && enough != empty).then_some(())?;
    let (trace, flow) = (kernel.trace(), &kernel.flow);
    let restores = |&other: &AccessId| {
        other > id
            && kernel.same_cell(other, id)
            && kernel.access(other).action.writes()
            && flow.deciding(trace, other).contains(&id)
    };
    let restore = kernel.atomics.iter().copied().find(restores);
    // A wrapped count that is used as an index is out of bounds, which does not pass unseen.
    let mut indices = trace.accesses.iter().flat_map(|access| &access.index);
    (restore.is_some() || !indices.any(|&index| flow.data(index).contains(&id))).then_some(())?;
    let cell = kernel.cell(id);
    let help = kernel.context.say(
        format!("take only what is there: `{cell}.fetch_update(|left| left.checked_sub(n))`"),
        format!("make `{cell}` an `atomic<i32>`, so that a count below zero looks empty"),
    );
    let message = format!("`{cell}` is unsigned, and this takes it below zero when it runs out");
    let finding = Finding::new(
        Lint::CounterUnderflow,
        access.span,
        message,
        "wraps to a huge count",
    )
    .with(restore.map(|id| kernel.access(id).span).unwrap_or_default(), "it is put back only here")
    .note("another thread can see the wrapped count, and take from a counter that has nothing left")
    .help(help);
    Some(Fault { finding, accesses: [id].into_iter().chain(restore).collect() })
}
