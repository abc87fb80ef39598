//! What a shader takes for granted, and so the runtime must check before it runs it.

use crate::interface::ParameterKind;
use crate::lower::Lowered;
use crate::output::{BufferFact, Fact};

/// The facts to check about the contents of buffers.
pub fn facts(lowered: &Lowered) -> Vec<BufferFact> {
    let parameters = lowered.interface.parameters.iter();
    let facts = parameters.filter_map(|parameter| match &parameter.kind {
        ParameterKind::Buffer(buffer) if lowered.offset_tables.contains(&buffer.global) => {
            Some(BufferFact { binding: buffer.binding, fact: Fact::Sorted })
        }
        _ => None,
    });
    facts.collect()
}

/// Whether subgroups must be consecutive runs of `local_index`.
pub fn needs_lane_order(lowered: &Lowered) -> bool {
    lowered.relies_on_lane_order
}
