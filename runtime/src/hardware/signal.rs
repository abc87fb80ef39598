//! Waiting for wgpu to map a buffer, by blocking or as a future.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::Hardware;
use crate::Error;
use crate::platform::IS_BROWSER;
use crate::sync::{Patience, lock};

/// How a request to map a buffer ended.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Mapped,
    Failed,
    /// The command buffer that held the request was dropped.
    Abandoned,
}

#[derive(Clone, Default)]
pub(super) struct Signal(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    ending: Option<(Outcome, Turn)>,
    wakers: Vec<Waker>,
}

/// When a signal was raised. Those of one kind are raised in the order in which their work ran.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Turn(u64);

impl Signal {
    pub(super) fn outcome(&self) -> Option<Outcome> {
        Some(lock(&self.0).ending?.0)
    }

    pub(super) fn turn(&self) -> Option<Turn> {
        Some(lock(&self.0).ending?.1)
    }

    /// Returns false, and will wake nothing, if the signal is raised already.
    pub(super) fn will_wake(&self, waker: &Waker) -> bool {
        let mut state = lock(&self.0);
        if state.ending.is_none() && !state.wakers.iter().any(|known| known.will_wake(waker)) {
            state.wakers.push(waker.clone());
        }
        state.ending.is_none()
    }

    pub(super) async fn raised(&self) {
        let poll =
            |waker: &Waker| if self.will_wake(waker) { Poll::Pending } else { Poll::Ready(()) };
        std::future::poll_fn(|context| poll(context.waker())).await;
    }

    pub(super) fn raise(&self, outcome: Outcome) {
        static TURNS: AtomicU64 = AtomicU64::new(0);
        let wakers = {
            let mut state = lock(&self.0);
            state
                .ending
                .get_or_insert_with(|| (outcome, Turn(TURNS.fetch_add(1, Ordering::Relaxed))));
            std::mem::take(&mut state.wakers)
        };
        wakers.into_iter().for_each(Waker::wake);
    }

    pub(super) fn callback(&self) -> impl FnOnce(Result<(), wgpu::BufferAsyncError>) + use<> {
        struct Armed(Signal);
        impl Drop for Armed {
            fn drop(&mut self) {
                self.0.raise(Outcome::Abandoned);
            }
        }
        let armed = Armed(self.clone());
        move |result| armed.0.raise(if result.is_ok() { Outcome::Mapped } else { Outcome::Failed })
    }

    /// Polls the device until the signal is raised. Returns false if `timeout` passes first.
    fn drive(
        &self,
        device: &wgpu::Device,
        submission: &Submission,
        timeout: Option<Duration>,
    ) -> bool {
        while self.outcome().is_none() {
            let wait = wgpu::PollType::Wait { submission_index: submission.clone(), timeout };
            // wgpu panics if the driver loses the device during a wait.
            match catch_unwind(AssertUnwindSafe(|| device.poll(wait))) {
                Ok(Err(wgpu::PollError::Timeout)) => return self.outcome().is_some(),
                Ok(Err(_)) | Err(_) => self.raise(Outcome::Failed),
                // Another thread's poll may have taken the callback and be about to run it.
                Ok(Ok(_)) if self.outcome().is_none() => thread::yield_now(),
                Ok(Ok(_)) => {}
            }
        }
        true
    }
}

/// What to wait for. A browser names no submissions.
pub(super) type Submission = Option<wgpu::SubmissionIndex>;

type Request = (Signal, Submission);

/// A thread that polls the device for futures, started by the first of them.
#[derive(Default)]
pub(super) struct Poller(Mutex<Option<(Sender<Request>, JoinHandle<()>)>>);

impl Poller {
    fn watch(&self, device: &wgpu::Device, request: Request) -> Result<(), Error> {
        let subject = "a thread to poll the device";
        let mut slot = lock(&self.0);
        let (sender, _) = match &mut *slot {
            Some(running) => running,
            None => {
                let (sender, requests) = channel::<Request>();
                let device = device.clone();
                let work = move || {
                    for (signal, submission) in requests {
                        signal.drive(&device, &submission, None);
                    }
                };
                let thread = thread::Builder::new().name("laneguard-poll".into()).spawn(work);
                slot.insert((sender, thread.map_err(|error| Error::backend(subject, error))?))
            }
        };
        sender.send(request).map_err(|error| Error::backend(subject, error))
    }
}

impl Drop for Poller {
    /// A driver may crash if a thread is still closing its device when the process exits.
    fn drop(&mut self) {
        let Some((sender, poller)) = lock(&self.0).take() else { return };
        drop(sender);
        if poller.thread().id() != thread::current().id() {
            _ = poller.join();
        }
    }
}

impl Hardware {
    /// Judges what `Queue::submit` returned.
    pub(super) fn accepted(&self, submission: Submission) -> Result<Submission, Error> {
        if submission.is_some() || IS_BROWSER { Ok(submission) } else { Err(self.lose()) }
    }

    /// Waits until `signal`, which follows `submission`, is raised.
    pub(super) async fn wait_for(
        &self,
        signal: &Signal,
        submission: &Submission,
        patience: Patience,
    ) -> Result<(), Error> {
        match patience {
            _ if signal.outcome().is_some() => {}
            Patience::BlockFor { timeout, .. } if IS_BROWSER && timeout.is_zero() => {
                return Err(Error::Timeout { timeout });
            }
            _ if IS_BROWSER => signal.raised().await,
            Patience::Block => _ = signal.drive(&self.device, submission, None),
            Patience::BlockFor { timeout, since } => {
                let left = timeout.saturating_sub(since.elapsed());
                if !signal.drive(&self.device, submission, Some(left)) {
                    return Err(Error::Timeout { timeout });
                }
            }
            Patience::Suspend => {
                self.poller.watch(&self.device, (signal.clone(), submission.clone()))?;
                signal.raised().await;
            }
        }
        Ok(())
    }
}
