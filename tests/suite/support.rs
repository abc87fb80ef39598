//! What the tests share.

use laneguard::{Error, Gpu};
use std::sync::LazyLock;

/// The device that `LANEGUARD_BACKEND` chooses, shared so that each pipeline is built once.
pub fn gpu() -> Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::new().expect("no device"));
    GPU.clone()
}

/// Runs a test on that device, and then under several of the simulator's schedules.
pub fn everywhere(test: impl Fn(&Gpu) -> Result<(), Error>) {
    test(&gpu()).unwrap();
    Gpu::explore(6, test).unwrap();
}
