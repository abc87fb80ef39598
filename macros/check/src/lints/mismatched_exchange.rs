//! A compare-exchange checks another value than the one relied on. See
//! `lints/mismatched_exchange.md`.

use std::collections::BTreeSet;

use super::{Fault, Kernel};
use crate::trace::{AccessId, Action, Exchange, Node, Op, Term};
use crate::{Finding, Lint};

pub(super) fn check(kernel: &mut Kernel<'_, '_>, id: AccessId) -> Option<Fault> {
    let Action::Exchange(exchange) = kernel.access(id).action else { return None };
    let checked = kernel.looks(exchange.expected, id);
    let first = *checked.first()?;
    let cell = kernel.cell(id);
    let (look, message, place, note) = if is_reversed(kernel, id, exchange) {
        (
            first,
            format!(
                "this compare-exchange expects the new value of `{cell}`, and stores the old one"
            ),
            "the old value is read here",
            "the expected value comes first, and the value to store second",
        )
    } else if let Some(load) = stray_source(kernel, id, &checked) {
        (
            load,
            format!(
                "the new value of `{cell}` comes from one load, and the expected value from another"
            ),
            "the new value comes from this load",
            "if another thread updates the cell between the two loads, the exchange succeeds and erases that update",
        )
    } else {
        (
            stale_test(kernel, id, exchange, &checked)?,
            format!("this compare-exchange replaces a value of `{cell}` that was never tested"),
            "only this earlier value is tested",
            "another thread can change the cell after the test, and the exchange then succeeds on a value that would not have passed",
        )
    };
    let help = kernel.context.say(
        format!("test and compute inside `{cell}.fetch_update(|old| ..)`, whose `old` is the very value that is replaced"),
        format!("in each turn of the loop, test one value `old`, compute `next` from it, and call `atomicCompareExchangeWeak(&{cell}, old, next)`"),
    );
    let span = kernel.access(id).span;
    let finding = Finding::new(Lint::MismatchedExchange, span, message, "checks the wrong value")
        .with(kernel.access(look).span, place)
        .note(note)
        .help(help);
    Some(Fault { finding, accesses: vec![id, look] })
}

/// Whether the expected value is computed from the stored one. After a write of its own, a thread
/// may do that to undo it.
fn is_reversed(kernel: &Kernel<'_, '_>, id: AccessId, exchange: Exchange) -> bool {
    let (value, terms) = (kernel.access(id).value, &kernel.trace().terms);
    let mut earlier = kernel.atomics.iter().take_while(|&&other| other < id);
    matches!(terms[value].node, Node::Symbol(..))
        && !kernel.looks(value, id).is_empty()
        && terms.reach(&[exchange.expected], |part| part >= value).contains(&value)
        && !earlier
            .any(|&other| kernel.same_cell(other, id) && kernel.access(other).action.writes())
}

fn is_unguarded_load(kernel: &Kernel<'_, '_>, look: AccessId, id: AccessId) -> bool {
    kernel.access(look).action == Action::Load
        && kernel.access(look).at.segment == kernel.access(id).at.segment
        && kernel.is_contended(look)
}

/// The load that the new value is made from, if the exchange does not check it.
fn stray_source(
    kernel: &Kernel<'_, '_>,
    id: AccessId,
    checked: &BTreeSet<AccessId>,
) -> Option<AccessId> {
    let value = kernel.access(id).value;
    let used = Some(kernel.looks(value, id)).filter(|used| used.is_disjoint(checked))?;
    used.into_iter().find(|&load| {
        let mut tests = kernel.flow.tests_of(load);
        is_unguarded_load(kernel, load, id)
            && kernel.reads_own_cell(load, id, &[value])
            && !tests.any(|(test, other)| test.equality && !kernel.looks(other, id).is_empty())
    })
}

/// The load whose test lets the exchange run, if later values of the cell get no test.
fn stale_test(
    kernel: &Kernel<'_, '_>,
    id: AccessId,
    exchange: Exchange,
    checked: &BTreeSet<AccessId>,
) -> Option<AccessId> {
    let (terms, value, guards) =
        (&kernel.trace().terms, kernel.access(id).value, kernel.guards(id));
    let load = kernel.flow.of_all(guards.iter().copied()).into_iter().find(|&load| {
        is_unguarded_load(kernel, load, id) && kernel.reads_own_cell(load, id, &guards)
    })?;
    let is_later = |term: Term| kernel.looks(term, id).iter().any(|&look| look != load);
    let is_tested_again = kernel.flow.tests.iter().any(|test| {
        let [a, b] = test.operands.map(|operand| !kernel.looks(operand, id).is_empty());
        test.operands.into_iter().any(is_later) && !(test.equality && a && b)
    });
    // A maximum or a mask of the old value is right whatever that is, and the test only saves work.
    let overrides = kernel.looks(value, id).is_empty()
        || checked.contains(&load)
            && matches!(terms[value].node, Node::Binary(Op::Add | Op::Sub, ..));
    (is_later(exchange.expected) && !is_tested_again && overrides).then_some(load)
}
