//! What the tutorials' buttons run: a wrong kernel or its right twin, on input whose answer is known.

mod experiments;
mod outcome;
#[cfg(target_arch = "wasm32")]
mod page;
mod refused;
#[cfg(test)]
mod tests;
#[path = "../../../tests/suite/book/tutorials/mod.rs"]
pub mod tutorials;

use laneguard::{Error, Gpu};
pub use outcome::Outcome;
use serde::Deserialize;

/// A page names one in snake case.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Demo {
    Collect,
    Best,
    FloatSwap,
    FloatWeak,
    Tree,
    TreeLock,
    DepthTest,
    Recurrence,
    CountingSort,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Version {
    Wrong,
    Right,
}

impl Demo {
    pub async fn run(self, version: Version, gpu: &Gpu) -> Result<Outcome, Error> {
        match self {
            Self::Collect => experiments::collect(gpu, version).await,
            Self::Best => experiments::best(gpu, version).await,
            Self::FloatSwap => experiments::float_swap(gpu, version).await,
            Self::FloatWeak => experiments::float_weak(gpu, version).await,
            Self::Tree => experiments::tree(gpu, version).await,
            Self::TreeLock => experiments::tree_lock(gpu, version).await,
            Self::DepthTest => experiments::depth_test(gpu, version).await,
            Self::Recurrence => experiments::recurrence(gpu, version).await,
            Self::CountingSort => experiments::counting_sort(gpu, version).await,
        }
    }

    /// Whether the wrong kernel may never end, so that only the simulator should get it.
    pub fn may_hang(self) -> bool {
        self == Self::TreeLock
    }
}
