//! What the tests share.

use laneguard::Gpu;
use std::sync::LazyLock;

/// The device that `LANEGUARD_BACKEND` chooses, shared so that each pipeline is built once.
pub fn gpu() -> Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::new().expect("no device"));
    GPU.clone()
}
