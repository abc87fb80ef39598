//! Submits the work that a program has queued and then left, so that the device does not sit idle.

use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::Hardware;
use super::queue::State;
use crate::sync::lock;

/// Work is submitted once it has waited for a whole tick.
const TICK: Duration = Duration::from_micros(200);

/// After this many ticks without work the thread sleeps. Waking it costs a launch a system call.
const MOST_IDLE_TICKS: u32 = 100;

/// One that the device runs, and one for it to go on to.
const ENOUGH_BATCHES: usize = 2;

/// A device, with the thread that paces it. Without that thread, work starts at the next wait.
pub(crate) struct Paced {
    hardware: Arc<Hardware>,
    is_stopped: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Paced {
    pub(crate) fn new(hardware: Hardware) -> Self {
        let (hardware, is_stopped) = (Arc::new(hardware), Arc::new(AtomicBool::new(false)));
        super::exit::drain_at_exit(&hardware);
        let shared = (hardware.clone(), is_stopped.clone());
        let pace = move || shared.0.pace(&shared.1);
        let thread = thread::Builder::new().name("laneguard-pace".into()).spawn(pace).ok();
        Self { hardware, is_stopped, thread }
    }
}

impl Deref for Paced {
    type Target = Hardware;

    fn deref(&self) -> &Hardware {
        &self.hardware
    }
}

impl Drop for Paced {
    /// A driver may crash if a thread is still closing its device when the process exits.
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::Relaxed);
        if let Some(pacer) =
            self.thread.take().filter(|it| it.thread().id() != thread::current().id())
        {
            pacer.thread().unpark();
            _ = pacer.join();
        }
    }
}

pub(super) type Sleeper = thread::Thread;

impl Hardware {
    /// Work has been added.
    pub(super) fn wake_pacer(&self, state: &mut State) {
        super::exit::post_sentry(self);
        if let Some(pacer) = state.sleeping_pacer.take() {
            pacer.unpark();
        }
    }

    fn pace(&self, is_stopped: &AtomicBool) {
        let (mut seen, mut idle_ticks) = (None, MOST_IDLE_TICKS);
        while !is_stopped.load(Ordering::Relaxed) {
            let mut state = lock(&self.state);
            let waiting = state.oldest_unsubmitted();
            idle_ticks = if waiting.is_some() { 0 } else { idle_ticks + 1 };
            let sleeps = idle_ticks > MOST_IDLE_TICKS;
            state.sleeping_pacer = sleeps.then(thread::current);
            drop(state);
            if waiting.is_some() && waiting == seen {
                // wgpu panics if the driver has lost the device. The next wait reports that.
                _ = catch_unwind(AssertUnwindSafe(|| self.device.poll(wgpu::PollType::Poll)));
                self.submit_early(ENOUGH_BATCHES);
            }
            seen = waiting;
            if sleeps { thread::park() } else { thread::park_timeout(TICK) }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use super::*;
    use crate::{Error, Gpu};

    #[test]
    fn work_starts_without_a_wait_or_a_flush() -> Result<(), Error> {
        let gpu = Gpu::new()?;
        // With `LANEGUARD_BACKEND=gpu`, there is an adapter or an error.
        let Ok(hardware) = gpu.hardware("pace") else { return Ok(()) };
        let mut buffer = gpu.zeroed(8)?;
        // The second time, the pacer has gone to sleep.
        for value in [1u32, 2] {
            buffer.fill(value)?;
            let start = Instant::now();
            while lock(&hardware.state).sleeping_pacer.is_none() {
                assert!(start.elapsed() < Duration::from_secs(60), "the work never started");
                thread::sleep(TICK);
            }
            assert_eq!(lock(&hardware.state).oldest_unsubmitted(), None);
        }
        Ok(())
    }
}
