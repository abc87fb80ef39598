//! A value read from a cell feeds a store or swap of it. See `lints/lost_update.md`.

use super::{Fault, Kernel, one_step};
use crate::trace::{AccessId, Action};
use crate::{Finding, Lint};

pub(super) fn check(kernel: &mut Kernel<'_, '_>, id: AccessId) -> Option<Fault> {
    let value = kernel.overwrites(id).then_some(kernel.access(id).value)?;
    // A value that was swapped out belongs to this thread, which may put it back.
    let is_read = |source: AccessId| {
        matches!(kernel.access(source).action, Action::Load | Action::Update(_))
            && (kernel.is_contended(id) || kernel.is_contended(source))
    };
    let direct = kernel.flow.all(value).iter().copied();
    let direct = direct.rev().find(|&it| kernel.reads_own_cell(it, id, &[value]) && is_read(it));
    let load = direct.or_else(|| {
        let mut earlier = kernel.atomics.iter().copied().take_while(|&source| source < id);
        earlier.find(|&source| {
            let is_kept = kernel.same_cell(source, id) && !kernel.flow.all(value).contains(&source);
            (is_kept || kernel.alike_cells(source, id))
                && is_read(source)
                && kernel.far_flow().data(value).contains(&source)
        })
    })?;
    let cell = kernel.cell(id);
    let help = match kernel.context.call(kernel.access(id).span) {
        Some(call) if call == "insert" => {
            "read and write in one step: `map.add(key, amount)`, which returns the old value"
                .to_owned()
        }
        _ => one_step::help(kernel, load, id),
    };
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
    let finding = if direct.is_some() { finding } else { finding.into_warning() };
    Some(Fault { finding, accesses: vec![id, load] })
}
