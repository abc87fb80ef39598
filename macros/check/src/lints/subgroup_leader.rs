//! One lane updates its own cell for lanes that want others. See `lints/subgroup_leader.md`.

use super::{Fault, Kernel};
use crate::trace::{AccessId, Action, Gathering, Node, Op, Scope, Term, Trace};
use crate::{Finding, Lint};

pub(super) fn check(kernel: &mut Kernel<'_, '_>, id: AccessId) -> Option<Fault> {
    let (access, trace, guards) = (kernel.access(id), kernel.trace(), kernel.guards(id));
    matches!(access.action, Action::Update(_)).then_some(())?;
    let combines =
        |gathering| matches!(gathering, Gathering::Total | Gathering::Ballot | Gathering::Scan);
    let total = kernel.meetings_in(&[access.value]).find(|meeting| combines(meeting.gathering))?;
    let picks_lane = |&guard: &Term| {
        let is_of_subgroup =
            kernel.is_about_lanes(guard) || kernel.meetings_in(&[guard]).next().is_some();
        matches!(trace.terms[guard].node, Node::Binary(Op::Equal, ..))
            && trace.terms[guard].scope == Scope::Thread
            && is_of_subgroup
    };
    guards.iter().any(picks_lane).then_some(())?;
    let keys: Vec<Term> = (trace.terms.reach(&access.index, |_| true).into_iter())
        .filter(|&part| is_own_element(trace, part))
        .collect();
    // Lanes that want one cell can find each other only by passing their keys around.
    let roots = [&guards[..], &[access.value]].concat();
    let compares_keys = kernel.meetings_in(&roots).any(|meeting| {
        let given = trace.support(&[meeting.argument], false);
        match meeting.gathering {
            Gathering::Ballot => is_split_by(trace, &given, &keys, &access.index),
            _ => !std::ptr::eq(meeting, total) && keys.iter().any(|key| given.contains(key)),
        }
    });
    (!keys.is_empty() && !compares_keys).then_some(())?;
    let cell = kernel.cell(id);
    let help = kernel.context.say(
        "let each lane update its own cell; to save atomics, first test `t.subgroup_all(index == t.subgroup_broadcast_first(index))`",
        "let each lane update its own cell; to save atomics, first test `subgroupAll(index == subgroupBroadcastFirst(index))`",
    );
    let message = format!(
        "one lane updates `{cell}` for its whole subgroup, but each lane has an index of its own"
    );
    let finding = Finding::new(
        Lint::SubgroupLeader,
        access.span,
        message,
        "only this lane's cell is updated",
    )
    .with(total.span, "this combines all lanes, whichever cells they want")
    .help(help);
    Some(Fault { finding, accesses: vec![id] })
}

/// Whether a vote is on a part of the index, as when lanes are matched a bit at a time.
fn is_split_by(trace: &Trace, vote: &[Term], keys: &[Term], index: &[Term]) -> bool {
    vote.iter().any(|&part| {
        let Node::Binary(Op::And | Op::Shr | Op::Div, whole, _) = trace.terms[part].node else {
            return false;
        };
        keys.contains(&whole) || index.contains(&whole)
    })
}

/// Whether a term is read from memory at a place that differs between neighbouring lanes.
fn is_own_element(trace: &Trace, term: Term) -> bool {
    let Node::Memory(_, list, _) = trace.terms[term].node else { return false };
    let is_lane = |part: Term| {
        trace.terms[part].node == Node::Local(0)
            || trace.subgroup_ids.contains(&(naga::BuiltIn::SubgroupInvocationId, part))
    };
    let indices = trace.terms.items(list);
    indices.iter().any(|&index| trace.terms.sum(index).parts.iter().any(|part| is_lane(part.0)))
}
