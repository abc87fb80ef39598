//! Locking and waiting.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::platform::Instant;

/// Locks without poisoning, so that one host thread's panic does not take the `Gpu` from the rest.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// How to wait for the device. Each call that waits is written once, as a future that takes this.
#[derive(Clone, Copy)]
pub(crate) enum Patience {
    Block,
    BlockFor { timeout: Duration, since: Instant },
    Suspend,
}
