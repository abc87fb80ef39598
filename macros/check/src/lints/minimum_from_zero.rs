//! A shared minimum is never raised from its starting zero. See `lints/minimum_from_zero.md`.

use super::{Fault, Kernel, float_bits_order};
use crate::trace::{Access, AccessId, Action, Function, Node, Sort, Space, Term, Update};
use crate::{Finding, Lint};

pub(super) fn check(kernel: &mut Kernel<'_, '_>, id: AccessId) -> Option<Fault> {
    let (access, trace) = (kernel.access(id), kernel.trace());
    let Action::Update(update @ (Update::Min | Update::And)) = access.action else { return None };
    let stays_zero = update == Update::And
        || match access.sort {
            Sort::Signed => trace.terms[access.value].max >> 31 == 0,
            Sort::Other => float_bits_order::is_never_negative(trace, access),
            Sort::Unsigned | Sort::Bool => true,
        };
    let end = trace.nest(access.at.within).first().map_or(id, |&of| trace.loops[of].accesses.end);
    let is_zero = |value: Term| {
        value == Term::ZERO
            || matches!(trace.terms[value].node, Node::Opaque(Function::Literal(0), ..))
    };
    let raises = |write: &Access| {
        write.action.writes()
            && !trace.apart(write, access)
            && write.action != access.action
            && !is_zero(write.value)
    };
    (access.space == Space::Shared && stays_zero && !trace.accesses[..end].iter().any(raises))
        .then_some(())?;
    let (cell, context) = (kernel.cell(id), kernel.context);
    let largest = match access.sort {
        Sort::Signed => context.say("i32::MAX", "0x7fffffff"),
        Sort::Other => "f32::INFINITY",
        Sort::Unsigned | Sort::Bool => context.say("u32::MAX", "0xffffffffu"),
    };
    let start = if update == Update::And { context.say("!0", "~0u") } else { largest };
    let store =
        context.say(format!("{cell}.store({start})"), format!("atomicStore(&{cell}, {start})"));
    let message =
        format!("`{cell}` starts at zero and nothing raises it, so this leaves it at zero");
    let finding =
        Finding::new(Lint::MinimumFromZero, access.span, message, "never changes the cell")
            .note("shared memory is filled with zeros when a workgroup starts")
            .help(format!(
                "start each cell with `{store}`, and put {} after that",
                context.barrier_name(Space::Shared)
            ));
    Some(Fault { finding, accesses: vec![id] })
}
