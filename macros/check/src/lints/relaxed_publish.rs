//! Data is handed to another thread through an atomic. See `lints/relaxed_publish.md`.

use super::{Fault, Kernel, unordered_atomic};
use crate::trace::{Access, AccessId, Action, Space, Term, Trace, Update};
use crate::{Finding, Lint};

/// Whether an access may run while a flag that a load looked at is still clear.
fn runs_when_clear(kernel: &mut Kernel<'_, '_>, id: AccessId, look: AccessId) -> bool {
    let (at, Access { action, found, .. }) = (kernel.access(id).at, kernel.access(look).clone());
    let trace = &mut kernel.prover.trace;
    let mut conditions: Vec<Term> =
        trace.paths.iter(at.guards).chain(trace.paths.iter(at.facts)).collect();
    conditions.retain(|&condition| kernel.flow.all(condition).contains(&look));
    let direct = |trace: &Trace, condition| {
        trace.terms.reach(&[condition], |term| term >= found).contains(&found)
    };
    action == Action::Load
        && conditions.into_iter().all(|condition| {
            direct(trace, condition)
                && trace.terms.substitute(condition, &[(found, Term::ZERO)]) != Term::FALSE
        })
}

/// Whether a barrier lies between an atomic and a use of shared memory. What the atomic saw is then
/// published by that barrier, and any race has another cause.
fn is_fenced(kernel: &Kernel<'_, '_>, look: AccessId, user: AccessId) -> bool {
    let (look, user) = (kernel.access(look), kernel.access(user));
    user.space == Space::Shared && look.at.segment < user.at.segment
}

/// Data that is itself atomic has no race, but is no surer to have arrived.
pub(super) fn check_atomic(kernel: &mut Kernel<'_, '_>, load: AccessId) -> Option<Fault> {
    (kernel.access(load).action == Action::Load && unordered_atomic::is_trusted(kernel, load))
        .then_some(())?;
    let writes: Vec<AccessId> = kernel.rivals(load).collect();
    writes.into_iter().find_map(|write| {
        let Fault { finding, accesses } = check(kernel, load, write)?;
        let (look, trace) = (accesses[0], kernel.trace());
        // To follow links from cell to cell is no hand-over: each word stands for itself.
        let is_link = !trace.apart(kernel.access(look), kernel.access(load));
        let is_awaited = kernel.flow.deciding(trace, load).contains(&look)
            && kernel.rivals(look).any(|signal| {
                signal > write
                    || kernel
                        .trace()
                        .loops
                        .iter()
                        .any(|of| of.accesses.contains(&signal) && of.accesses.contains(&write))
            });
        let is_beside = |&other: &AccessId| {
            kernel.access(other).global == kernel.access(load).global && kernel.implies(other, load)
        };
        let accesses =
            kernel.atomics.iter().copied().filter(is_beside).chain([write, look]).collect();
        (!is_link && is_awaited).then(|| Fault { finding: finding.into_warning(), accesses })
    })
}

pub(super) fn check(kernel: &mut Kernel<'_, '_>, user: AccessId, write: AccessId) -> Option<Fault> {
    let mut early_outs = kernel.flow.reliance(kernel.trace(), user);
    early_outs.retain(|&look| runs_when_clear(kernel, user, look));
    let (receiver, sender, trace) = (kernel.access(user), kernel.access(write), kernel.trace());
    sender.action.writes().then_some(())?;
    // Two threads that only update one place are not handing anything over, unless under a lock.
    let updates = receiver.action.writes()
        || receiver.index == sender.index && receiver.at.guards == sender.at.guards;
    let claimed = kernel.flow.deciding(trace, write);
    let mut looks = kernel
        .flow
        .reliance(trace, user)
        .into_iter()
        .filter(|&look| look < user && !is_fenced(kernel, look, user));
    let (look, signal) = looks.find_map(|look| {
        let signals = |&id: &AccessId| {
            let signal = kernel.access(id);
            let follows =
                id > write && (kernel.implies(id, write) || !updates) && (id != look || !updates);
            let claims = !updates
                && claimed.contains(&id)
                && matches!(signal.action, Action::Exchange(_) | Action::Swap | Action::Update(_));
            let counts =
                matches!(kernel.access(look).action, Action::Update(Update::Add | Update::Sub));
            let unlocks = !updates
                || !counts
                    && (signal.action != kernel.access(look).action || kernel.overwrites(id));
            let raises = signal.action == Action::Update(Update::Or)
                || kernel.overwrites(id) && trace.terms.as_constant(signal.value) > Some(0);
            signal.action.writes()
                && kernel.prover.may_overlap(signal, kernel.access(look))
                && !(raises && early_outs.contains(&look))
                && (follows && unlocks || claims)
        };
        Some((look, kernel.atomics.iter().copied().find(signals)?))
    })?;
    let (data, flag) = (kernel.cell(user), kernel.cell(look));
    let mut help = format!(
        "put the value in `{flag}` itself, or use it after {} within a workgroup, or in a later launch",
        kernel.context.barrier_name(sender.space)
    );
    let climbs =
        |&index: &Term| kernel.access(look).at.within.is_some_and(|of| trace.varies(index, of));
    if kernel.access(look).action.writes() && kernel.access(look).index.iter().any(climbs) {
        help += kernel.context.say(
            "; to combine values up a tree, let siblings meet with `laneguard::device::meet`, or let each leaf climb with `fetch_min` and `fetch_max`",
            "; to combine values up a tree, let siblings pass them through one `atomicExchange`, or let each leaf climb with `atomicMin` and `atomicMax`",
        );
    }
    let message = format!(
        "`{data}` is handed to another thread through `{flag}`, but an atomic orders no other memory"
    );
    let label = if receiver.action.writes() {
        "may race with the other thread's write"
    } else {
        "may still see the old value"
    };
    let finding = Finding::new(Lint::RelaxedPublish, receiver.span, message, label)
        .with(sender.span, "another thread writes it here")
        .with(kernel.access(signal).span, "and signals here")
        .note("GPU atomics are relaxed: a thread can see the signal and not yet the data written before it");
    Some(Fault { finding: finding.help(help), accesses: vec![look] })
}
