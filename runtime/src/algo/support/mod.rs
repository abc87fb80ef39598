//! What the algorithms share with the code that their macros put in other crates.

mod any_operator;
mod clearing;
pub(super) mod heads;
mod lengths;
mod look_back;
mod single_pass;
mod streaming;
mod sweeping;

use bytemuck::Pod;

pub use any_operator::Operator;
pub(super) use clearing::zero;
pub(super) use lengths::agreed;
pub use look_back::{chain, chain_for};
pub use single_pass::{FEW_ROWS, MANY_ROWS, launch_compaction, tile};
pub(super) use streaming::stream;
pub use sweeping::sweep;

use crate::{BufferSlice, Error, Gpu};

/// Reads the one element that `compute` writes.
pub fn read_one<T: Pod>(
    gpu: &Gpu,
    compute: impl FnOnce(&mut BufferSlice<T>) -> Result<(), Error>,
) -> Result<T, Error> {
    let (mut result, mut value) = (gpu.scratch(1)?, [T::zeroed()]);
    compute(&mut result)?;
    result.read_into(&mut value)?;
    Ok(value[0])
}
