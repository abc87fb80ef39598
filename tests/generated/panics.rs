//! A panic, in one form for the host and the device.

use laneguard::{Error, Gpu};
use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

#[derive(Clone, Debug, PartialEq)]
pub struct Panic {
    line: u32,
    message: String,
}

thread_local! {
    /// `Some` while this thread expects a panic.
    static CAUGHT: RefCell<Option<Vec<Panic>>> = const { RefCell::new(None) };
}

pub fn on_host(run: impl FnOnce()) -> Option<Panic> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let line = info.location().map_or(0, |at| at.line());
            let panic = Panic { line, message: info.payload_as_str().unwrap_or_default().into() };
            if CAUGHT.with_borrow_mut(|caught| caught.as_mut().map(|it| it.push(panic))).is_none() {
                usual(info);
            }
        }));
    });
    CAUGHT.set(Some(Vec::new()));
    _ = panic::catch_unwind(AssertUnwindSafe(run));
    CAUGHT.take()?.pop()
}

/// The panic that the queued work ends in, with its thread.
pub fn on_device(gpu: &Gpu) -> Result<Option<(usize, Panic)>, Error> {
    match gpu.wait() {
        Err(Error::Panic { thread, location, message, .. }) => {
            Ok(Some((thread, Panic { line: location.line, message })))
        }
        other => other.map(|()| None),
    }
}
