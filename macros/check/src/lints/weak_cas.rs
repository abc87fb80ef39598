//! A compare-exchange is judged or retried wrongly. See `lints/weak_cas.md`.

use super::retry::Retry;
use super::{Fault, Kernel};
use crate::trace::{AccessId, Action, Exchange, Function, Sort, Term};
use crate::{Finding, Lint};

enum Mistake {
    ComparesFloats,
    StaleExpected,
    StaleValue,
    IgnoresSpuriousFailure,
    TriedOnce,
}

pub(super) fn check(kernel: &mut Kernel<'_, '_>, id: AccessId) -> Option<Fault> {
    let Action::Exchange(exchange) = kernel.access(id).action else { return None };
    let retry = kernel.retry(id);
    let mistake = if compares_floats(kernel, id, exchange) {
        Mistake::ComparesFloats
    } else if let Some(retry) = retry {
        stale(kernel, exchange, &retry).or_else(|| spurious(kernel, exchange, &retry))?
    } else {
        (!exchange.strong).then_some(Mistake::TriedOnce)?
    };
    let (cell, context) = (kernel.cell(id), kernel.context);
    let by_success = context.say(
        "leave the loop on success alone: `match .. { Ok(_) => break, Err(found) => expected = found }`, or use `fetch_update`",
        "leave the loop on `.exchanged` alone, and otherwise retry with `.old_value` as the expected value",
    );
    let (message, label, note, help) = match mistake {
        Mistake::ComparesFloats => (
            format!("this compare-exchange on `{cell}` is judged by comparing floats"),
            "compares bits, not floats",
            "NaN equals nothing, so once the cell holds one the loop never ends; and 0.0 equals -0.0, so a failure can pass for success",
            by_success,
        ),
        Mistake::StaleExpected => (
            format!("this compare-exchange on `{cell}` is retried with the same expected value"),
            "the expected value is never refreshed",
            "once another thread changes the cell, every retry fails as the first did",
            context.say(
                "retry with the value that the failure returns, `Err(found) => expected = found`, and compute the new value from it; `fetch_update` does both",
                "retry with `.old_value` as the expected value, and compute the new value from it",
            ),
        ),
        Mistake::StaleValue => (
            format!("this compare-exchange on `{cell}` is retried with a new value computed before the loop"),
            "the new value is never recomputed",
            "the retry succeeds, and overwrites the other thread's update with a result that leaves it out",
            "compute the new value from the expected one inside the loop",
        ),
        Mistake::IgnoresSpuriousFailure => (
            format!("a spurious failure of this weak compare-exchange on `{cell}` is not retried"),
            "may fail even though the cell holds the expected value",
            "it then returns the expected value without having stored, and the thread moves on with its update lost",
            context.say("retry on every `Err` that holds the expected value, or use `compare_exchange`, which never fails spuriously", by_success),
        ),
        Mistake::TriedOnce => (
            format!("this weak compare-exchange on `{cell}` is tried only once"),
            "may fail even though the cell holds the expected value",
            "every thread can fail at once, and then none has stored",
            context.say(
                "use `compare_exchange`, which never fails spuriously",
                "repeat it until `.exchanged` is true or `.old_value` differs from the expected value",
            ),
        ),
    };
    let finding =
        Finding::new(Lint::WeakCas, kernel.access(id).span, message, label).note(note).help(help);
    Some(Fault { finding, accesses: vec![id] })
}

fn compares_floats(kernel: &mut Kernel<'_, '_>, id: AccessId, exchange: Exchange) -> bool {
    let found = kernel.access(id).found;
    let [found, expected] = [found, exchange.expected].map(|bits| {
        [bits, kernel.prover.trace.terms.opaque(Function::FromBits, &[bits], Sort::Other)]
    });
    let terms = &kernel.trace().terms;
    // A value that is the old one or the expected one, by the outcome, counts as the old one.
    let is_old = |term: Term| {
        terms
            .reach(&[term], |inner| terms[term].depth <= terms[inner].depth + 2)
            .iter()
            .any(|t| found.contains(t))
    };
    kernel.flow.tests.iter().any(|test| {
        let [a, b] = test.operands;
        let direct = |old: Term, new: Term| is_old(old) && expected.contains(&new);
        // A loop that tests at its head compares the values that the last iteration left.
        let carried = |old: Term, new: Term| {
            let trace = kernel.trace();
            let Some(of) = kernel.access(id).at.within else { return false };
            let next =
                |term| trace.loops[of].carried.iter().find(|c| c.symbol == term).map(|c| c.next);
            next(old).zip(next(new)).is_some_and(|(old, new)| direct(old, new))
        };
        test.float
            && test.equality
            && (direct(a, b) || direct(b, a) || carried(a, b) || carried(b, a))
    })
}

fn stale(kernel: &mut Kernel<'_, '_>, exchange: Exchange, retry: &Retry) -> Option<Mistake> {
    let (id, access) = (retry.id, kernel.access(retry.id).clone());
    let failure = kernel.outcome(id, exchange, false);
    let retries = kernel.prover.trace.terms.substitute(retry.again, &failure) != Term::FALSE
        && kernel.sources(retry.again).contains(&id);
    (retries && kernel.index_after(retry, &failure) == access.index).then_some(())?;
    let from_old_look = |term| {
        !kernel.trace().varies(term, retry.of)
            && kernel.flow.data(term).iter().any(|&source| kernel.same_cell(source, id))
    };
    if from_old_look(exchange.expected) {
        return Some(Mistake::StaleExpected);
    }
    (from_old_look(access.value) && kernel.trace().varies(exchange.expected, retry.of))
        .then_some(Mistake::StaleValue)
}

/// Compares what the loop does after a spurious failure with what it does after a success.
fn spurious(kernel: &mut Kernel<'_, '_>, exchange: Exchange, retry: &Retry) -> Option<Mistake> {
    let (id, access) = (retry.id, kernel.access(retry.id).clone());
    let outcome = |stored| [(exchange.stored, stored), (access.found, exchange.expected)];
    let [failed, stored] = [Term::FALSE, Term::TRUE]
        .map(|s| kernel.prover.trace.terms.substitute(retry.again, &outcome(s)));
    let inside = kernel.trace().loops[retry.of].accesses.clone();
    let looks_again = |kernel: &Kernel<'_, '_>, term| {
        kernel.sources(term).into_iter().any(|source| {
            source != id
                && inside.contains(&source)
                && kernel.access(source).global == access.global
        })
    };
    let next = kernel.index_after(retry, &outcome(Term::FALSE));
    let moves_on = next != access.index && !next.iter().any(|&index| looks_again(kernel, index));
    let unnoticed = failed == Term::FALSE || failed == stored && !looks_again(kernel, retry.again);
    let judged = kernel.sources(retry.again).contains(&id);
    (!exchange.strong && (unnoticed || moves_on)).then_some(if judged {
        Mistake::IgnoresSpuriousFailure
    } else {
        Mistake::TriedOnce
    })
}
