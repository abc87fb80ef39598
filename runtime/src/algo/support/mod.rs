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

use crate::platform::block_on;
use crate::sync::Patience;
use crate::{Buffer, BufferSlice, Error, Gpu};

/// One element that launches have been queued to write.
pub struct Coming<T>(Buffer<T>);

impl<T: Pod> Coming<T> {
    pub fn from(
        gpu: &Gpu,
        compute: impl FnOnce(&mut BufferSlice<T>) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let mut result = gpu.scratch(1)?;
        compute(&mut result)?;
        Ok(Self(result))
    }

    /// `instead` is the function that a browser needs.
    pub fn wait(self, instead: &str) -> Result<T, Error> {
        block_on(instead, self.read(Patience::Block))
    }

    pub async fn wait_async(self) -> Result<T, Error> {
        self.read(Patience::Suspend).await
    }

    async fn read(self, patience: Patience) -> Result<T, Error> {
        let mut value = [T::zeroed()];
        self.0.read_into_with(bytemuck::cast_slice_mut(&mut value), patience).await?;
        Ok(value[0])
    }
}
