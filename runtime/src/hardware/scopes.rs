//! Catches the errors of wgpu calls, so that they never reach the application's handler or wgpu's,
//! which panics.

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};

use super::signal::{Outcome, Signal};
use crate::Error;
use crate::platform::{IS_BROWSER, in_background};
use crate::sync::lock;

/// A browser gives its verdict on a call later. Elsewhere it is known at once, and this stays empty.
#[derive(Default)]
pub(super) struct Scopes {
    /// Raised when all verdicts so far are in.
    judged: Mutex<Option<Signal>>,
    /// Never cleared: a refusal spoils the whole batch that it is in, and what was computed from that.
    refusal: Arc<OnceLock<Error>>,
}

fn judge(subject: &dyn fmt::Display, errors: [Option<wgpu::Error>; 3]) -> Result<(), Error> {
    match errors {
        [None, None, None] => Ok(()),
        [Some(_), ..] => {
            Err(Error::OutOfMemory { subject: subject.to_string(), bytes: None, limit: None })
        }
        [_, Some(error), _] | [.., Some(error)] => Err(Error::backend(subject, error)),
    }
}

impl Scopes {
    pub(super) fn guard<T>(
        &self,
        device: &wgpu::Device,
        subject: &dyn fmt::Display,
        calls: impl FnOnce() -> T,
    ) -> Result<T, Error> {
        let internal = device.push_error_scope(wgpu::ErrorFilter::Internal);
        let validation = device.push_error_scope(wgpu::ErrorFilter::Validation);
        let memory = device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let value = calls();
        let errors = [memory, validation, internal].map(wgpu::ErrorScopeGuard::pop);
        if !IS_BROWSER {
            return judge(subject, errors.map(pollster::block_on)).map(|()| value);
        }
        let (subject, [memory, validation, internal]) = (subject.to_string(), errors);
        let (judged, refusal) = (Signal::default(), self.refusal.clone());
        let earlier = lock(&self.judged).replace(judged.clone());
        in_background(async move {
            let errors = [memory.await, validation.await, internal.await];
            if let Some(earlier) = earlier {
                earlier.raised().await;
            }
            if let Err(error) = judge(&subject, errors) {
                refusal.get_or_init(|| error);
            }
            judged.raise(Outcome::Mapped);
        });
        Ok(value)
    }

    /// Waits for the verdicts so far.
    pub(super) async fn first_error(&self) -> Result<(), Error> {
        let judged = IS_BROWSER.then(|| lock(&self.judged).clone());
        if let Some(judged) = judged.flatten() {
            judged.raised().await;
        }
        self.refusal.get().cloned().map_or(Ok(()), Err)
    }
}
