//! Plain data is handed to another thread through an atomic. See `lints/relaxed_publish.md`.

use super::{Fault, Kernel};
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
    let help = format!(
        "put the value in the atomic word itself, or use it after {} within a workgroup, or in a later launch",
        kernel.context.barrier_name(sender.space)
    );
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
