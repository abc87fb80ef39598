//! A store or swap relies on an earlier test of the cell. See `lints/check_then_act.md`.

use super::{Fault, Kernel};
use crate::trace::{AccessId, Action, Scope, Term};
use crate::{Finding, Lint};

pub(super) fn check(kernel: &mut Kernel<'_, '_>, id: AccessId) -> Option<Fault> {
    kernel.overwrites(id).then_some(())?;
    let tests = [kernel.guards(id), search_results(kernel, id)].concat();
    let mut looks = kernel.flow.of_all(tests.iter().copied());
    looks.retain(|&look| kernel.reads_own_cell(look, id, &tests));
    let load = *looks.iter().rfind(|&&look| kernel.access(look).action == Action::Load)?;
    let decided = looks.iter().any(|&look| look != id && kernel.access(look).action.writes());
    let value = &kernel.trace().terms[kernel.access(id).value];
    let is_flag = value.scope == Scope::Dispatch
        && kernel.rivals(id).all(|other| kernel.access(other).value == kernel.access(id).value);
    let swap_decides = kernel.access(id).action == Action::Swap
        && kernel.flow.is_used(id)
        && (is_flag || kernel.flow.tests_of(id).next().is_some());
    if decided || swap_decides || !kernel.is_contended(id) || is_flag && !kernel.claims_work(id) {
        return None;
    }
    let cell = kernel.cell(id);
    let help = kernel.context.say(
        "let one atomic both test and store: `fetch_min` or `fetch_max` for a best value, `compare_exchange` to claim an empty cell, or `laneguard::device::get_or_allocate`; the load may stay, to save work",
        "let one atomic both test and store: `atomicMin` or `atomicMax` for a best value, `atomicCompareExchangeWeak` in a loop to claim an empty cell; the load may stay, to save work",
    );
    let finding = Finding::new(
        Lint::CheckThenAct,
        kernel.access(id).span,
        format!(
            "`{cell}` is tested and then overwritten, but another thread can change it in between"
        ),
        "the test may no longer hold here",
    );
    let finding = finding
        .with(kernel.access(load).span, "it is tested here")
        .note("several threads can pass the test before any of them stores; all of them then store, in any order")
        .help(help);
    Some(Fault { finding, accesses: vec![id, load] })
}

/// The conditions on atomics under which loops ended before an access, as a search for an empty
/// cell does.
fn search_results(kernel: &Kernel<'_, '_>, id: AccessId) -> Vec<Term> {
    let (trace, at) = (kernel.trace(), kernel.access(id).at);
    let has_ended = |&look: &AccessId| {
        kernel.access(look).at.within.is_some_and(|of| !trace.loops[of].accesses.contains(&id))
    };
    let facts = trace.paths.iter(at.facts).filter(|fact| !trace.checks.contains(fact));
    facts.filter(|&fact| kernel.flow.all(fact).iter().any(has_ended)).collect()
}
