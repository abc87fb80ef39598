//! A side effect runs again each time a compare-exchange is retried. See `lints/retried_effect.md`.

use naga::BinaryOperator as B;

use super::retry::Retry;
use super::{Fault, Kernel};
use crate::trace::{Access, AccessId, Action, Exchange, Function, Node, Op, Term, Update};
use crate::{Finding, Lint};

pub(super) fn check(kernel: &mut Kernel<'_, '_>, id: AccessId) -> Option<Fault> {
    let Action::Exchange(exchange) = kernel.access(id).action else { return None };
    let retry = kernel.retry(id)?;
    let [won, lost] = [true, false].map(|stored| kernel.outcome(id, exchange, stored));
    let [after_win, after_loss] =
        [&won, &lost].map(|outcome| kernel.prover.trace.terms.substitute(retry.again, outcome));
    let stays = kernel.index_after(&retry, &lost) == kernel.access(id).index;
    (after_win == Term::FALSE && after_loss != Term::FALSE && stays).then_some(())?;
    let span = kernel.access(id).span;
    let in_closure = kernel.context.call(span).is_some_and(|name| name == "fetch_update");
    let mut inside = kernel.trace().loops[retry.of].accesses.clone();
    let effect = inside.find(|&effect| {
        let before = kernel.assuming_guards(effect);
        adds_up(kernel, effect, &retry, in_closure)
            && kernel.may_run(id, &before)
            && [&won, &lost].into_iter().all(|outcome| kernel.may_run(effect, outcome))
    });
    let (cell, place) = (kernel.cell(id), if in_closure { "closure" } else { "loop" });
    let finding = match effect {
        Some(effect) => Finding::new(
            Lint::RetriedEffect,
            kernel.access(effect).span,
            format!("this runs again each time the update of `{cell}` is retried"),
            "also runs in the attempts that fail",
        )
        .with(span, format!("the {place} is repeated until its value is stored")),
        None if in_closure && accumulates(kernel, exchange, &retry) => Finding::new(
            Lint::RetriedEffect,
            span,
            format!(
                "this closure adds to a variable, and runs again each time the update of `{cell}` is retried"
            ),
            "the attempts that fail add to it too",
        ),
        None => return None,
    };
    let help = match in_closure {
        true => "only compute in the closure, and act on the `Ok(old)` that `fetch_update` returns",
        false => "move it after the loop, where the exchange has succeeded",
    };
    let finding =
        finding.note("an attempt fails whenever another thread has changed the cell").help(help);
    Some(Fault { finding, accesses: effect.into_iter().collect() })
}

/// Whether running an access twice does more than running it once, and by mistake.
fn adds_up(kernel: &Kernel<'_, '_>, id: AccessId, retry: &Retry, in_closure: bool) -> bool {
    let (effect, trace, flow) = (kernel.access(id), kernel.trace(), &kernel.flow);
    let inside = trace.loops[retry.of].accesses.clone();
    let others = || inside.clone().filter(|&other| other != id && kernel.same_cell(other, id));
    let amount = match (effect.action, trace.terms[effect.value].node) {
        (Action::Update(Update::Add | Update::Sub | Update::Xor), _) => effect.value,
        (Action::Write, _) => {
            let mut sum = summands(kernel, effect.value);
            let Some(own) = sum.iter().position(|&part| {
                others().any(|read| read < id && kernel.access(read).found == part)
            }) else {
                return false;
            };
            sum.remove(own);
            sum.first().copied().unwrap_or(Term::ZERO)
        }
        _ => return false,
    };
    let counts_attempts = !in_closure && amount == Term::ONE && !flow.is_used(id);
    let is_undone = others().any(|other| {
        matches!(kernel.access(other).action, Action::Update(_))
            && kernel.access(other).action != effect.action
    });
    let runs_once = flow.deciding(trace, id).contains(&id);
    !counts_attempts && !is_undone && !runs_once && !kernel.same_cell(id, retry.id)
}

/// The two sides of an addition or a subtraction.
fn summands(kernel: &Kernel<'_, '_>, term: Term) -> Vec<Term> {
    let terms = &kernel.trace().terms;
    match terms[term].node {
        Node::Binary(Op::Add | Op::Sub, a, b) => vec![a, b],
        Node::Opaque(Function::Float(B::Add | B::Subtract), list, _) => terms.items(list).to_vec(),
        _ => Vec::new(),
    }
}

/// Whether each attempt adds to a variable that is used after the loop.
fn accumulates(kernel: &Kernel<'_, '_>, exchange: Exchange, retry: &Retry) -> bool {
    let trace = kernel.trace();
    let of = &trace.loops[retry.of];
    let later: Vec<Term> =
        trace.accesses[of.accesses.end..].iter().flat_map(Access::operands).collect();
    let used = trace.terms.reach(&later, |term| trace.varies(term, retry.of));
    of.carried.iter().any(|variable| {
        variable.symbol != exchange.expected
            && used.contains(&variable.symbol)
            && summands(kernel, variable.next).contains(&variable.symbol)
    })
}
