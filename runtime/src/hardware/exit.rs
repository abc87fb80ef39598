//! Lets the devices finish their work when the process exits. A driver may crash if it is unloaded
//! in the middle of a launch, and a `Gpu` in a `static` is never dropped.

use std::cell::Cell;
use std::ffi::c_int;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, Weak};

use super::Hardware;
use super::queue::LAST_WAIT;
use crate::sync::lock;

static DEVICES: Mutex<Vec<Weak<Hardware>>> = Mutex::new(Vec::new());

// SAFETY: this is the C library's signature, and any function may be given to it.
unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> c_int;
}

/// A driver for the CPU compiles during a launch, and adds handlers then that run before ours. So
/// each thread waits for such a device as it ends, which for the main thread is before any handler.
struct Sentry {
    /// The device that this thread last gave work to.
    last: Cell<*const Hardware>,
}

impl Drop for Sentry {
    fn drop(&mut self) {
        let last = lock(&DEVICES).iter().find(|it| it.as_ptr() == self.last.get()).cloned();
        if let Some(hardware) = last.and_then(|device| device.upgrade())
            && hardware.device.adapter_info().device_type == wgpu::DeviceType::Cpu
        {
            hardware.submit_early(usize::MAX);
            wait(&hardware);
        }
    }
}

thread_local! {
    static SENTRY: Sentry = const { Sentry { last: Cell::new(std::ptr::null()) } };
}

pub(super) fn post_sentry(hardware: &Hardware) {
    _ = SENTRY.try_with(|sentry| sentry.last.set(hardware));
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
        wait(&hardware);
    }
}

fn wait(hardware: &Hardware) {
    let wait = wgpu::PollType::Wait { submission_index: None, timeout: Some(LAST_WAIT) };
    // wgpu panics if the driver has lost the device.
    _ = catch_unwind(AssertUnwindSafe(|| hardware.device.poll(wait)));
}
