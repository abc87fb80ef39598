//! Refuses code that is nested more deeply than a WGSL compiler would take at launch.

use crate::ir::{Fault, Shader, walk};
use naga::{Block, Span};

/// Tint allows 127 levels and counts two for each `if`. Expansion adds up to four blocks.
const NESTING_LIMIT: usize = 58;

pub fn check(shader: &Shader) -> Result<(), Fault> {
    let Some(span) = too_deep(&shader.function().body, NESTING_LIMIT) else { return Ok(()) };
    let message = format!(
        "this code is nested more than {NESTING_LIMIT} blocks deep once its functions are \
         inlined, which WGSL compilers refuse; flatten it with early returns or a table"
    );
    Err(Fault::refusal(span, message))
}

fn too_deep(block: &Block, levels_left: usize) -> Option<Span> {
    block.span_iter().find_map(|(statement, &span)| {
        walk::blocks(statement).into_iter().flatten().find_map(|inner| match levels_left {
            0 => Some(span),
            _ => too_deep(inner, levels_left - 1),
        })
    })
}
