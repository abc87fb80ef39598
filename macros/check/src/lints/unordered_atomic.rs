//! A cell is reset or read while other threads still update it. See `lints/unordered_atomic.md`.

use super::flow::Test;
use super::{Fault, Kernel};
use crate::trace::{AccessId, Action, Input, Node, Op, Scope, Space, Update};
use crate::{Finding, Lint};

pub(super) fn check(kernel: &mut Kernel<'_, '_>, id: AccessId) -> Option<Fault> {
    let cell = kernel.cell(id);
    let (other, message, label, note) = match kernel.access(id).action {
        Action::Load => (
            early_read(kernel, id)?,
            format!("`{cell}` is read here while other threads may still be updating it"),
            "may see only some of the updates",
            "an atomic load returns the value at that moment, and threads get here at different times",
        ),
        _ => (
            late_reset(kernel, id)?,
            format!("`{cell}` is reset here while other threads may already be updating it"),
            "may erase their updates",
            "no thread is sure to run first, not even thread 0",
        ),
    };
    let (access, context) = (kernel.access(id), kernel.context);
    let barrier = context.barrier_name(access.space);
    let help = match access.action {
        _ if access.space == Space::Shared || context.options.single_workgroup == [true; 3] => {
            format!("put {barrier} between them")
        }
        Action::Load => {
            format!("read it in a later launch: {barrier} orders only the threads of one workgroup")
        }
        _ => format!(
            "set it from the host or in an earlier launch: {barrier} orders only the threads of one workgroup"
        ),
    };
    let finding = Finding::new(Lint::UnorderedAtomic, access.span, message, label);
    let finding =
        finding.with(kernel.access(other).span, "another thread may be here").note(note).help(help);
    Some(Fault { finding, accesses: vec![id, other] })
}

/// The update that a store may erase.
fn late_reset(kernel: &Kernel<'_, '_>, id: AccessId) -> Option<AccessId> {
    let (store, trace) = (kernel.access(id), kernel.trace());
    // The thread that won an exchange, or took the last ticket, has the cell to itself.
    let owns = kernel
        .flow
        .reliance(trace, id)
        .iter()
        .any(|&source| kernel.same_cell(source, id) && kernel.access(source).action.writes());
    if !kernel.overwrites(id) || kernel.flow.is_used(id) || owns {
        return None;
    }
    let tagged = matches!(trace.terms[store.value].node, Node::Binary(Op::Or | Op::Add, _, tag) if trace.terms.as_constant(tag) >= Some(1 << 24));
    let unconditional =
        kernel.guards(id).iter().all(|&guard| trace.terms[guard].input < Input::Data);
    let initialises = unconditional && trace.terms[store.value].scope == Scope::Dispatch;
    kernel.rivals(id).find(|&other| {
        let rival = kernel.access(other);
        match rival.action {
            Action::Update(Update::Or | Update::Max | Update::Min | Update::And)
                if rival.value == store.value =>
            {
                false
            }
            Action::Update(Update::Max) | Action::Exchange(_) if tagged => false,
            Action::Update(_) => true,
            Action::Exchange(_) => unconditional,
            _ => initialises && rival.site != store.site && rival.value != store.value,
        }
    })
}

/// The update that a load may miss, if the load is taken for a final value.
fn early_read(kernel: &Kernel<'_, '_>, load: AccessId) -> Option<AccessId> {
    let (trace, flow) = (kernel.trace(), &kernel.flow);
    (flow.is_used(load) && kernel.is_contended(load)).then_some(())?;
    let (mut as_data, mut pre_test) = (false, false);
    for (id, access) in
        trace.accesses.iter().enumerate().filter(|(_, access)| access.action.writes())
    {
        let (here, decides) =
            (!trace.apart(access, kernel.access(load)), flow.deciding(trace, id).contains(&load));
        if here
            && matches!(access.action, Action::Exchange(_))
            && (decides || flow.of_all(access.operands()).contains(&load))
        {
            return None;
        }
        pre_test |= here && decides;
        let echoes = kernel.same_cell(id, load)
            && matches!(
                access.action,
                Action::Update(Update::Or | Update::And | Update::Min | Update::Max)
            );
        as_data |= !echoes
            && !access.forwarded
            && access.operands().any(|operand| flow.data(operand).contains(&load));
    }
    let tests: Vec<(Test, bool)> = flow
        .tests_of(load)
        .map(|(test, other)| {
            (
                test,
                trace.terms[other].input == Input::Lane
                    && trace.terms[other].scope == Scope::Dispatch,
            )
        })
        .collect();
    let masks = |test: &Test| {
        let inner = trace.terms.reach(&test.operands, |term| flow.data(term).contains(&load));
        let high = |term| trace.terms.as_constant(term) >= Some(1 << 16);
        test.bit || test.operands.into_iter().any(high) && !test.equality
            || inner.iter().any(|&term| matches!(trace.terms[term].node, Node::Binary(Op::And | Op::Div, _, by) if trace.terms.as_constant(by).is_some()))
    };
    // A tag is read off the word itself, not off a sum that the word went into.
    let is_direct = |test: &Test| {
        let inner = trace.terms.reach(&test.operands, |term| flow.data(term).contains(&load));
        let sums = |term| matches!(trace.terms[term].node, Node::Binary(Op::Add | Op::Sub, _, b) if trace.terms.as_constant(b).is_none());
        !inner.into_iter().any(sums)
    };
    kernel.rivals(load).find(|&write| {
        let action = kernel.access(write).action;
        let counts = matches!(action, Action::Update(Update::Add | Update::Sub));
        let for_tag = |(test, constant): &(Test, bool)| {
            *constant && is_direct(test) && (!matches!(action, Action::Update(_)) || masks(test))
        };
        let too_early = |(test, constant): &(Test, bool)| match constant {
            true => counts && write < load && kernel.access(load).space == Space::Shared,
            false => test.equality || write < load,
        };
        !tests.iter().any(for_tag) && (as_data || !pre_test && tests.iter().any(too_early))
    })
}
