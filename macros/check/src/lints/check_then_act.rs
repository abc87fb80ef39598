//! A store or swap relies on an earlier test of the cell. See `lints/check_then_act.md`.

use super::{Fault, Kernel};
use crate::trace::{AccessId, Action, Scope, Update};
use crate::{Finding, Lint};

pub(super) fn check(kernel: &mut Kernel<'_, '_>, id: AccessId) -> Option<Fault> {
    kernel.overwrites(id).then_some(())?;
    let guards = kernel.guards(id);
    let mut looks = kernel.flow.deciding(kernel.trace(), id);
    looks.retain(|&look| kernel.reads_own_cell(look, id, &guards));
    let load = *looks.iter().rfind(|&&look| kernel.access(look).action == Action::Load)?;
    let decided = looks.iter().any(|&look| look != id && kernel.access(look).action.writes());
    let value = &kernel.trace().terms[kernel.access(id).value];
    let is_flag = value.scope == Scope::Dispatch
        && kernel.rivals(id).all(|other| kernel.access(other).value == kernel.access(id).value);
    let swap_decides = kernel.access(id).action == Action::Swap
        && kernel.flow.is_used(id)
        && (is_flag || kernel.flow.tests_of(id).next().is_some());
    if decided || swap_decides || !kernel.is_contended(id) || is_flag && !claims_work(kernel, id) {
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

/// Whether the threads that set a flag also do something that must not be done twice.
fn claims_work(kernel: &Kernel<'_, '_>, flag: AccessId) -> bool {
    kernel.trace().accesses.iter().enumerate().any(|(id, access)| {
        let repeatable = match access.action {
            Action::Update(update) => !matches!(update, Update::Add | Update::Sub | Update::Xor),
            Action::Write => false,
            _ => true,
        };
        !repeatable && kernel.implies(id, flag)
    })
}
