//! A probe moves on after losing a slot to its own key. See `lints/duplicate_key.md`.

use super::{Fault, Kernel};
use crate::trace::{AccessId, Action, Term};
use crate::{Finding, Lint};

pub(super) fn check(kernel: &mut Kernel<'_, '_>, id: AccessId) -> Option<Fault> {
    let access = kernel.access(id).clone();
    let Action::Exchange(exchange) = access.action else { return None };
    // A link that is moved from one node to another is no key.
    kernel.flow.data(access.value).is_empty().then_some(())?;
    let terms = &kernel.trace().terms;
    let key = terms.reach(&[access.value], |term| terms.as_constant(term).is_none());
    let seeks_key = |&look: &AccessId| {
        let has_key =
            |test: Term| terms.reach(&[test], |_| true).iter().any(|part| key.contains(part));
        kernel.same_cell(look, id)
            && kernel.flow.tests_of(look).any(|(test, other)| {
                test.equality && if look < id { key.contains(&other) } else { has_key(test.term) }
            })
    };
    // With no test for the key at all, the table is meant to hold it many times.
    let looks: Vec<AccessId> = kernel.atomics.iter().copied().filter(seeks_key).collect();
    let load = *looks.last().filter(|&&last| last < id)?;
    let mut lost = kernel.assuming_guards(id);
    lost.extend(kernel.outcome(id, exchange, false));
    // In WGSL the innermost loop only retries spurious failures.
    let probe =
        kernel.retries(id).into_iter().rev().find(|retry| {
            access.index.iter().any(|&index| kernel.trace().varies(index, retry.of))
        })?;
    let next = kernel.index_after(&probe, &lost);
    let again = kernel.prover.trace.terms.substitute(probe.again, &lost);
    let is_settled = next.iter().zip(&access.index).all(|(&next, &own)| {
        let terms = &kernel.trace().terms;
        let parts = terms.reach(&[next], |part| part != own);
        !parts.contains(&access.found) && !parts.contains(&exchange.stored)
    });
    (again != Term::FALSE && next != access.index && is_settled).then_some(())?;
    let message = format!(
        "a thread that loses `{}` to its own key moves on, and inserts the key again",
        kernel.cell(id)
    );
    let help = kernel.context.say(
        "stop also when the exchange finds the key: `Err(found) if found == key`; `AtomicMap` does this for you",
        "stop also when the exchange finds the key: `result.old_value == key`",
    );
    let label = "the value that this finds is not compared with the key";
    let finding = Finding::new(Lint::DuplicateKey, access.span, message, label)
        .with(kernel.access(load).span, "only this earlier value is")
        .note("two threads with one key can both see the slot empty; one fills it, and the other fills the next")
        .help(help);
    Some(Fault { finding, accesses: vec![id, load] })
}
