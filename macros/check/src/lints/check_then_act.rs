//! A store or swap relies on an earlier test of the cell. See `lints/check_then_act.md`.

use std::collections::BTreeSet;

use super::{Fault, Kernel, one_step};
use crate::trace::{Access, AccessId, Action, Scope, Term, Update};
use crate::{Finding, Lint};

pub(super) fn check(kernel: &mut Kernel<'_, '_>, id: AccessId) -> Option<Fault> {
    kernel.overwrites(id).then_some(())?;
    let tests = [kernel.guards(id), search_results(kernel, id)].concat();
    let mut looks = kernel.flow.of_all(tests.iter().copied());
    looks.retain(|&look| kernel.reads_own_cell(look, id, &tests));
    let is_direct = !looks.is_empty();
    if !is_direct {
        looks = distant_looks(kernel, id);
    }
    let load = *looks.iter().rfind(|&&look| kernel.access(look).action == Action::Load)?;
    let decided = looks.iter().any(|&look| look != id && kernel.access(look).action.writes());
    let value = &kernel.trace().terms[kernel.access(id).value];
    let is_flag = value.scope == Scope::Dispatch
        && kernel.rivals(id).all(|other| kernel.access(other).value == kernel.access(id).value);
    let swap_decides = kernel.access(id).action == Action::Swap
        && kernel.flow.is_used(id)
        && (is_flag || kernel.flow.tests_of(id).next().is_some());
    if decided
        || swap_decides
        || !kernel.is_contended(id)
        || is_flag && !kernel.claims_work(id) && (is_direct || !grants_work(kernel, load, id))
    {
        return None;
    }
    let cell = kernel.cell(id);
    let help = match kernel.context.call(kernel.access(id).span) {
        Some(call) if call == "insert" => "a map cannot test and store in one step; to find each key's first thread, count in a second map, where `add(key, 1)` returns 0 just once; for a best value, keep your own table and use `fetch_min` or `fetch_max`".to_owned(),
        _ if one_step::keeps_extreme(kernel, load, id) => one_step::help(kernel, load, id),
        _ => kernel.context.say(
            format!("let one atomic both test and store: `{cell}.compare_exchange(empty, new)` succeeds for just one thread, and `fetch_update` takes any test; the load may stay, to save work"),
            "let one atomic both test and store: `atomicCompareExchangeWeak` in a loop succeeds for just one thread; the load may stay, to save work".to_owned(),
        ),
    };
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
    let finding = if is_direct { finding } else { finding.into_warning() };
    Some(Fault { finding, accesses: vec![id, load] })
}

/// The looks at a store's cell that decide on it by way of memory or of another loop. A look at the
/// key beside the cell counts if it also decides on work that must be done once.
fn distant_looks(kernel: &Kernel<'_, '_>, id: AccessId) -> BTreeSet<AccessId> {
    let (trace, guards) = (kernel.trace(), kernel.guards(id));
    let earlier = kernel.atomics.iter().copied().take_while(|&look| look < id);
    let is_near = |&look: &AccessId| {
        let is_kept =
            kernel.same_cell(look, id) && !kernel.flow.deciding(trace, id).contains(&look);
        is_kept
            || kernel.alike_cells(look, id)
            || kernel.alike_places(look, id)
                && !kernel.is_in_search_for(look, id)
                && grants_work(kernel, look, id)
    };
    let decides =
        |look: &AccessId| guards.iter().any(|&guard| kernel.far_flow().all(guard).contains(look));
    // To fill a cache twice does no harm.
    let matters = |&look: &AccessId| {
        grants_work(kernel, look, id)
            || kernel.far_flow().tests_of(look).any(|(test, _)| !test.equality)
    };
    earlier.filter(is_near).filter(decides).filter(matters).collect()
}

/// Whether a look decides on work that must be done once, apart from the store.
fn grants_work(kernel: &Kernel<'_, '_>, look: AccessId, store: AccessId) -> bool {
    let trace = kernel.trace();
    (look..trace.accesses.len()).any(|work| {
        let Access { action, global, .. } = trace.accesses[work];
        matches!(action, Action::Write | Action::Update(Update::Add | Update::Sub))
            && global != kernel.access(store).global
            && kernel.flow.deciding(trace, work).contains(&look)
    })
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
