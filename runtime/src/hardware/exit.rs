//! Lets the devices finish their work when the process exits. A driver may crash if it is unloaded
//! in the middle of a launch, and a `Gpu` in a `static` is never dropped.

use std::ffi::c_int;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, Weak};
use std::thread;

use super::Hardware;
use super::queue::LAST_WAIT;
use crate::sync::lock;

static DEVICES: Mutex<Vec<Weak<Hardware>>> = Mutex::new(Vec::new());

// SAFETY: this is the C library's signature, and any function may be given to it.
unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> c_int;
}

/// A driver may add handlers during a launch, and those run before ours. The main thread's locals
/// are dropped before them all.
struct Sentry {
    is_main: bool,
}

impl Drop for Sentry {
    fn drop(&mut self) {
        if self.is_main {
            drain();
        }
    }
}

thread_local! {
    static SENTRY: Sentry = Sentry { is_main: thread::current().name() == Some("main") };
}

/// For each thread that queues work.
pub(super) fn post_sentry() {
    _ = SENTRY.try_with(|_| {});
}

pub(super) fn drain_at_exit(hardware: &Arc<Hardware>) {
    let mut devices = lock(&DEVICES);
    devices.retain(|device| device.strong_count() > 0);
    // Handlers run last to first, and a driver that was just loaded has added its own.
    if devices.is_empty() {
        atexit(drain);
    }
    devices.push(Arc::downgrade(hardware));
}

extern "C" fn drain() {
    let devices = std::mem::take(&mut *lock(&DEVICES));
    for hardware in devices.iter().filter_map(Weak::upgrade) {
        lock(&hardware.state).is_exiting = true;
        let wait = wgpu::PollType::Wait { submission_index: None, timeout: Some(LAST_WAIT) };
        // wgpu panics if the driver has lost the device.
        _ = catch_unwind(AssertUnwindSafe(|| hardware.device.poll(wait)));
    }
}
