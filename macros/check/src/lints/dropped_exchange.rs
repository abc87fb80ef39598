//! An update by compare-exchange is tried once, and its failure dropped. See
//! `lints/dropped_exchange.md`.

use super::{Fault, Kernel};
use crate::trace::{Access, AccessId, Action, Exchange, Term};
use crate::{Finding, Lint};

pub(super) fn check(kernel: &mut Kernel<'_, '_>, id: AccessId) -> Option<Fault> {
    let (access, trace, flow) = (kernel.access(id), kernel.trace(), &kernel.flow);
    let Action::Exchange(exchange) = access.action else { return None };
    let load = *kernel.looks(exchange.expected, id).first()?;
    let deciding = flow.deciding(trace, id);
    // To replace one known value is a claim, which has done its job if another thread made it.
    let is_linked = trace.accesses[..id].iter().any(|link| link.value == exchange.expected);
    let is_update = is_linked
        || kernel.looks(access.value, id).contains(&load)
        || deciding.contains(&load) && flow.tests_of(load).any(|(test, _)| !test.equality);
    // A thread that has looked at other cells may be finishing another's step, as a queue's do.
    let may_help = deciding.iter().any(|&look| !kernel.same_cell(look, id));
    let is_retried = trace.nest(access.at.within).into_iter().any(|of| {
        trace.varies(exchange.expected, of)
            && flow.of_all(trace.goes_on(of)).iter().any(|&look| kernel.same_cell(look, id))
    });
    (is_update && !may_help && !is_retried && kernel.is_contended(load)).then_some(())?;
    (!is_heeded(kernel, id, exchange, load)).then_some(())?;
    let access = kernel.access(id);
    let message =
        format!("this update of `{}` is tried once, and is lost if it fails", kernel.cell(id));
    let label = "fails whenever another thread got in first";
    let finding = Finding::new(Lint::DroppedExchange, access.span, message, label)
        .with(kernel.access(load).span, "the expected value is read here")
        .note("of all the threads that load one value, only one succeeds")
        .help(super::one_step::help(kernel, load, id));
    Some(Fault { finding, accesses: vec![id, load] })
}

/// Whether a thread goes on differently when it has failed. A slot that only the winner fills tells
/// nobody of the loser.
fn is_heeded(
    kernel: &mut Kernel<'_, '_>,
    id: AccessId,
    exchange: Exchange,
    load: AccessId,
) -> bool {
    let (trace, flow) = (kernel.trace(), &kernel.flow);
    let is_slot = |later: &&Access| {
        let slot = flow.of_all(later.index.iter().copied());
        slot.contains(&load) || slot.contains(&id)
    };
    let later = trace.accesses[id + 1..].iter().filter(|later| !is_slot(later));
    let asserted = trace.assertions.iter().map(|assertion| assertion.condition);
    let mut uses: Vec<Term> = later
        .flat_map(|later| trace.paths.iter(later.at.guards).chain([later.value]))
        .chain(asserted.filter(|condition| !trace.checks.contains(condition)))
        .collect();
    uses.retain(|&term| flow.all(term).contains(&id));
    let [mut won, lost] = [true, false].map(|stored| kernel.outcome(id, exchange, stored));
    let found = kernel.access(id).found;
    won.push((found, exchange.expected));
    uses.into_iter().any(|term| {
        let terms = &mut kernel.prover.trace.terms;
        let [after_win, after_loss] = [&won, &lost].map(|outcome| terms.substitute(term, outcome));
        // What a loop carries is not rewritten.
        after_win != after_loss || after_loss == term
    })
}
