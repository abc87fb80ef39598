//! What a browser does in another way: waiting, telling the time, printing and asking for subgroups.

use crate::Error;

#[cfg(not(target_arch = "wasm32"))]
pub(crate) use std::time::Instant;
#[cfg(target_arch = "wasm32")]
pub(crate) use web_time::Instant;

/// Nothing can block there, as the device answers only once the page's code has returned.
pub(crate) const IS_BROWSER: bool = cfg!(target_arch = "wasm32");

/// What a shader with subgroup operations starts with. Browsers cannot see that a subgroup is uniform
/// unless its workgroup is.
pub(crate) const SUBGROUP_DIRECTIVES: &str =
    if IS_BROWSER { "enable subgroups; diagnostic(off, subgroup_uniformity); " } else { "" };

/// Runs a call to its end. In a browser, a call that has to wait fails, and names what to call instead.
pub(crate) fn block_on<T>(
    instead: &str,
    call: impl Future<Output = Result<T, Error>>,
) -> Result<T, Error> {
    if !IS_BROWSER {
        return pollster::block_on(call);
    }
    now(call).unwrap_or_else(|| {
        Err(Error::unsupported(format!("nothing can block in a browser, so await `{instead}`")))
    })
}

/// A future's result, if it has no need to wait.
fn now<T>(future: impl Future<Output = T>) -> Option<T> {
    let mut context = std::task::Context::from_waker(std::task::Waker::noop());
    match std::pin::pin!(future).poll(&mut context) {
        std::task::Poll::Ready(value) => Some(value),
        std::task::Poll::Pending => None,
    }
}

#[cfg(not(target_arch = "wasm32"))]
pub(crate) use pollster::block_on as in_background;
/// Runs a task once the page's code has returned.
#[cfg(target_arch = "wasm32")]
pub(crate) use wasm_bindgen_futures::spawn_local as in_background;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stream {
    Output,
    Errors,
}

#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn print(stream: Stream, text: &str) {
    if stream == Stream::Output { print!("{text}") } else { eprint!("{text}") }
}

#[cfg(target_arch = "wasm32")]
pub(crate) fn print(stream: Stream, text: &str) {
    let line = text.strip_suffix('\n').unwrap_or(text).into();
    if stream == Stream::Output {
        web_sys::console::log_1(&line)
    } else {
        web_sys::console::warn_1(&line)
    }
}

/// Tells the user of something that no call can return.
pub(crate) fn notify(message: std::fmt::Arguments<'_>) {
    print(Stream::Errors, &format!("laneguard: {message}\n"));
}
