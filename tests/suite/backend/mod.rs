//! What expansion and the printer do to a checked kernel.

mod atomics;
mod functions;
mod layout;
#[expect(clippy::needless_range_loop, reason = "indexed loops are what is tested")]
mod loops;
mod panics;
mod speed;
mod tables;
mod text;

use laneguard::{Error, Feature, Gpu};

/// The adapter with and without float atomics, and the simulator, on its own schedule and on a
/// hostile one where weak compare-exchanges fail spuriously.
fn devices() -> [Gpu; 4] {
    [
        Gpu::new().unwrap(),
        Gpu::builder().without(Feature::FloatAtomics).build().unwrap(),
        Gpu::simulator(),
        Gpu::builder()
            .backend(laneguard::Backend::Simulator)
            .without(Feature::FloatAtomics)
            .seed(7)
            .build()
            .unwrap(),
    ]
}

/// The thread and the message of the panic that the queued work must end in.
fn panic_of(gpu: &Gpu) -> (usize, String) {
    match gpu.wait() {
        Err(Error::Panic { thread, message, .. }) => (thread, message),
        other => panic!("expected a panic on {}, not {other:?}", gpu.name()),
    }
}
