//! Threads that nothing orders store different values to one cell. See `lints/competing_stores.md`.

use super::{Fault, Kernel};
use crate::trace::{AccessId, Action, Input, Scope, Sort, Symbol, Term};
use crate::{Finding, Lint};

/// A workgroup of more threads than this has several subgroups on nearly every device.
const USUAL_MOST_LANES: u32 = 64;

/// What is stored, as far as that tells that the last store is not as good as any other.
#[derive(Clone, Copy)]
enum Stored {
    Flag,
    Total,
    Other,
}

pub(super) fn check(kernel: &mut Kernel<'_, '_>, id: AccessId) -> Option<Fault> {
    (is_blind(kernel, id) && !elects(kernel, id)).then_some(())?;
    let rivals: Vec<AccessId> =
        kernel.rivals(id).filter(|&other| is_blind(kernel, other)).collect();
    let (other, stored) =
        rivals.into_iter().find_map(|other| Some((other, differ(kernel, id, other)?)))?;
    let (cell, context) = (kernel.cell(id), kernel.context);
    let (message, help) = match stored {
        Stored::Flag => (
            format!("some threads set the flag `{cell}` while others clear it"),
            "store only one of the two values, and let the flag start as the other".to_owned(),
        ),
        Stored::Total => (
            format!("each group of threads stores its own result in `{cell}`, and only one remains"),
            context.say(
                "combine the results with the operation that made them, such as `fetch_add` or `fetch_max`, or give each group a cell of its own",
                "combine the results with the operation that made them, such as `atomicAdd` or `atomicMax`, or give each group a cell of its own",
            ).to_owned(),
        ),
        Stored::Other => (
            format!("threads store different values in `{cell}`, and any one of them may remain"),
            format!(
                "combine the values with {}, or let one thread store",
                context.say("`fetch_add`, `fetch_min` or `fetch_max`", "`atomicAdd`, `atomicMin` or `atomicMax`")
            ),
        ),
    };
    let label = "overwrites what another thread stored";
    let finding = Finding::new(Lint::CompetingStores, kernel.access(id).span, message, label)
        .with(kernel.access(other).span, "another thread stores here")
        .note("an atomic store keeps the word whole, but puts the threads in no order")
        .help(help);
    Some(Fault { finding, accesses: vec![id, other] })
}

/// Whether an access overwrites its cell, and what was there is lost.
fn is_blind(kernel: &Kernel<'_, '_>, id: AccessId) -> bool {
    kernel.overwrites(id) && !kernel.flow.is_used(id)
}

/// Whether the threads store their values to learn later whose has remained.
fn elects(kernel: &Kernel<'_, '_>, id: AccessId) -> bool {
    kernel.atomics.iter().any(|&load| {
        let mut tests = kernel.flow.tests_of(load);
        load > id
            && kernel.access(load).action == Action::Load
            && kernel.same_cell(load, id)
            && tests.any(|(test, other)| {
                test.equality && kernel.trace().terms[other].scope.is_per_thread()
            })
    })
}

/// How the values of two stores differ when their threads meet at a cell, if that is a mistake.
fn differ(kernel: &mut Kernel<'_, '_>, id: AccessId, other: AccessId) -> Option<Stored> {
    let terms = &mut kernel.prover.trace.terms;
    // Threads that meet at a cell agree on its index, and on all that follows from that.
    let places: Vec<Term> = (kernel.prover.trace.accesses[id].index.iter())
        .map(|_| terms.symbol(Symbol::Unknown, Sort::Unsigned, Scope::Dispatch, Input::Launch))
        .collect();
    let [value, theirs] = [id, other].map(|store| {
        let (access, mut known) = (kernel.access(store).clone(), kernel.assuming_guards(store));
        let terms = &mut kernel.prover.trace.terms;
        let indices = access.index.iter().copied().zip(places.iter().copied());
        known.extend(indices.filter(|&(index, _)| terms[index].scope > Scope::Dispatch));
        terms.substitute(access.value, &known)
    });
    let agreement = kernel.agreement(value);
    let varies = match agreement.scope {
        Scope::Dispatch => false,
        Scope::Workgroup => kernel.prover.may_meet_across_workgroups([id, other]),
        Scope::Subgroup => match kernel.trace().index_scope(kernel.access(id)) {
            Scope::Dispatch if kernel.prover.spans_workgroups(kernel.access(id).space) => true,
            scope => !scope.is_per_thread() && kernel.trace().terms.lanes() > USUAL_MOST_LANES,
        },
        Scope::Thread => true,
    };
    let terms = &kernel.trace().terms;
    // Threads that are picked for what they found all have an answer, and any one will do.
    let is_picked = |store| {
        let tests = kernel.guards(store);
        tests.iter().any(|&test| terms[test].input >= Input::Data && !kernel.is_about_lanes(test))
    };
    match [value, theirs].map(|value| terms.as_constant(value)) {
        _ if value == theirs && !varies => None,
        [Some(a), Some(b)] if a == 0 || b == 0 => Some(Stored::Flag),
        [None, _] if terms[value].max <= 1 => Some(Stored::Flag),
        _ if agreement.is_total && varies => Some(Stored::Total),
        _ => (!is_picked(id) && !is_picked(other)).then_some(Stored::Other),
    }
}
