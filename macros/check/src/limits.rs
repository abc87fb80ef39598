//! Limits on size and nesting, measured first so that later passes may recurse and inline freely.

use naga::{Block, Module, Statement};

use crate::ir::children;

/// The deepest nesting of blocks and calls.
pub(crate) const MAX_DEPTH: usize = 200;
/// The most statements and expressions, with every call inlined.
pub(crate) const MAX_SIZE: usize = 400_000;

/// The most threads in a workgroup.
pub(crate) const MAX_LANES: u64 = 4096;

/// Why an entry point is not analysed.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Excess {
    Depth,
    Size,
    Lanes,
    /// The module is ill-typed, or has a dangling handle.
    Malformed,
}

/// Walks the entry point as if inlined, without recursion, and stops at the first limit passed.
pub(crate) fn measure(module: &Module, body: &Block) -> Result<(), Excess> {
    let mut size = 0;
    let mut pending = vec![(body, 0)];
    while let Some((block, depth)) = pending.pop() {
        if depth > MAX_DEPTH {
            return Err(Excess::Depth);
        }
        for statement in block.iter() {
            size += 1;
            match statement {
                Statement::Emit(range) => size += range.index_range().len(),
                Statement::Call { function, .. } => {
                    let callee = &module.functions[*function];
                    size += callee.local_variables.len();
                    pending.push((&callee.body, depth + 1));
                }
                _ => {
                    pending.extend(children(statement).into_iter().map(|child| (child, depth + 1)))
                }
            }
        }
        if size > MAX_SIZE {
            return Err(Excess::Size);
        }
    }
    Ok(())
}

pub(crate) fn measure_workgroup(size: [u32; 3]) -> Result<(), Excess> {
    let lanes = size.iter().fold(1u64, |lanes, &size| lanes.saturating_mul(size.into()));
    if (1..=MAX_LANES).contains(&lanes) { Ok(()) } else { Err(Excess::Lanes) }
}
