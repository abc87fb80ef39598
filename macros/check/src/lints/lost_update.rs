//! A value read from a cell feeds a store or swap of it. See `lints/lost_update.md`.

use super::{Fault, Kernel};
use crate::trace::{AccessId, Action, Node, Op};
use crate::{Finding, Lint};

pub(super) fn check(kernel: &mut Kernel<'_, '_>, id: AccessId) -> Option<Fault> {
    let value = kernel.overwrites(id).then_some(kernel.access(id).value)?;
    // A value that was swapped out belongs to this thread, which may put it back.
    let read = |&&source: &&AccessId| {
        matches!(kernel.access(source).action, Action::Load | Action::Update(_))
            && kernel.reads_own_cell(source, id, &[value])
    };
    let load = *kernel.flow.all(value).iter().rfind(read)?;
    (kernel.is_contended(id) || kernel.is_contended(load)).then_some(())?;
    let (cell, context) = (kernel.cell(id), kernel.context);
    let (rust, wgsl) = match kernel.trace().terms[value].node {
        Node::Binary(Op::Sub, ..) => ("sub", "Sub"),
        Node::Binary(Op::Min | Op::MinSigned, ..) => ("min", "Min"),
        Node::Binary(Op::Max | Op::MaxSigned, ..) => ("max", "Max"),
        Node::Binary(Op::And, ..) => ("and", "And"),
        Node::Binary(Op::Or, ..) => ("or", "Or"),
        Node::Binary(Op::Xor, ..) => ("xor", "Xor"),
        _ => ("add", "Add"),
    };
    let help = context.say(
        format!("read and write in one step: `{cell}.fetch_{rust}(x)` returns the old value, and `fetch_update` takes any function; for floats use `AtomicF32`, and to collect results `Append::push`"),
        format!("read and write in one step: `atomic{wgsl}(&{cell}, x)` returns the old value, and a loop around `atomicCompareExchangeWeak` serves for any other function"),
    );
    let finding = Finding::new(
        Lint::LostUpdate,
        kernel.access(id).span,
        format!(
            "`{cell}` is read and written back in two steps, so another thread's update can be lost"
        ),
        "this overwrites whatever was stored since the read",
    );
    let finding = finding
        .with(kernel.access(load).span, "the old value is read here")
        .note("two threads can read the same value before either writes; both then write, and only the later write counts")
        .help(help);
    Some(Fault { finding, accesses: vec![id, load] })
}
