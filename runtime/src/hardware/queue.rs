//! Submits batches, bounds how many are in flight, and retires them in order.

use std::collections::VecDeque;
use std::sync::mpsc::channel;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::Hardware;
use super::batch::{Batch, MOST_OPERATIONS};
use super::encode::Encoded;
use super::pacer::Sleeper;
use super::pipeline::BindGroups;
use super::recorded::Recorded;
use super::scopes::Scopes;
use super::signal::{Outcome, Signal, Submission};
use super::staging::{CHUNK_BYTES, MOST_COPIERS};
use crate::Error;
use crate::grid::Encoder;
use crate::platform::{IS_BROWSER, Instant, block_on};
use crate::sync::{Patience, lock};

/// Past any of these, a thread that adds work waits for the oldest batch, so memory stays flat.
const MOST_BATCHES: usize = 64;
const MOST_OPERATIONS_IN_FLIGHT: usize = 8 * MOST_OPERATIONS;
const MOST_STAGED_BYTES: u64 = (MOST_COPIERS * CHUNK_BYTES) as u64;
const MOST_ALLOCATED_BYTES: u64 = 256 << 20;

/// How many batches other threads may be turning into command buffers at once.
const MOST_FINISHING: usize = 3;

/// For a shorter batch, starting a thread costs more than it saves.
const FEWEST_OPERATIONS_ASIDE: usize = 128;

/// Metal loses the device if 4,096 command buffers are open, and wgpu opens up to three for each run
/// of commands. So a batch of many runs is submitted before another is begun.
const MOST_RUNS_ASIDE: usize = 64;

/// After a wait the device is idle, so the first batch has only this many operations. Each next one
/// is a step longer until batches are full, so that the host prepares it while the last one runs.
const FIRST_OPERATIONS: usize = 4;
const RAMP_STEP: usize = 16;

const SUBJECT: &str = "queued work";

/// How long dropping the last handle, or the end of the process, waits for the device.
pub(super) const LAST_WAIT: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(super) struct State {
    pub batch: Batch,
    pub bind_groups: BindGroups,
    /// Long batches that other threads are turning into command buffers, oldest first.
    finishing: VecDeque<(Encoded, JoinHandle<Finished>)>,
    in_flight: VecDeque<InFlight>,
    recorded: Recorded,
    next_number: u64,
    /// How many batches have been submitted before they were full, since the last wait.
    early_batches: usize,
    /// To be woken when there is work.
    pub sleeping_pacer: Option<Sleeper>,
    pub is_exiting: bool,
}

type Finished = Result<wgpu::CommandBuffer, Error>;

struct InFlight {
    encoded: Encoded,
    ticket: Result<Ticket, Error>,
    number: u64,
}

/// A submitted batch.
#[derive(Clone)]
pub(super) struct Ticket {
    number: u64,
    pub submission: Submission,
    signal: Signal,
}

/// When work that is added to the batch is submitted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Urgency {
    WhenFull,
    /// At once and on its own: the application may use its memory next, or may have destroyed it.
    Alone,
}

impl Urgency {
    pub(super) fn of(shared: bool) -> Self {
        if shared { Self::Alone } else { Self::WhenFull }
    }
}

impl State {
    fn has_pending(&self) -> bool {
        !(self.batch.operations.is_empty()
            && self.batch.commands.is_empty()
            && self.finishing.is_empty())
    }

    /// Launches share the check of a fact only within a batch, so one with a check is left to grow.
    fn may_start_early(&self) -> bool {
        self.has_pending() && self.batch.checks.is_empty() && !self.is_exiting
    }

    /// The number that the next batch to be submitted will get, if it has work to start.
    #[cfg(not(target_arch = "wasm32"))]
    pub(super) fn oldest_unsubmitted(&self) -> Option<u64> {
        self.may_start_early().then_some(self.next_number)
    }

    /// The oldest batch, if too much is in flight behind it. A browser cannot wait for that.
    fn excess(&self) -> Option<Ticket> {
        let later = || self.in_flight.iter().skip(1).map(|batch| batch.encoded.load);
        let too_much = self.in_flight.len() > MOST_BATCHES
            || later().map(|load| load.operations).sum::<usize>() >= MOST_OPERATIONS_IN_FLIGHT
            || later().map(|load| load.staged).sum::<u64>() >= MOST_STAGED_BYTES
            || later().map(|load| load.allocated).sum::<u64>() >= MOST_ALLOCATED_BYTES;
        self.in_flight.front().filter(|_| too_much && !IS_BROWSER)?.ticket.clone().ok()
    }
}

impl Hardware {
    /// Adds work to the batch. Returns a batch to [`settle`](Self::settle) before adding more.
    pub(super) fn enqueue(
        &self,
        urgency: Urgency,
        add: impl FnOnce(&mut State) -> Result<(), Error>,
    ) -> Result<Option<Ticket>, Error> {
        self.check_alive()?;
        let mut state = lock(&self.state);
        if urgency == Urgency::Alone {
            self.submit_pending(&mut state);
        }
        add(&mut state)?;
        self.wake_pacer(&mut state);
        let operations = state.batch.operations.len();
        if operations >= FIRST_OPERATIONS + state.early_batches * RAMP_STEP
            && state.may_start_early()
        {
            state.early_batches += 1;
        } else if urgency == Urgency::WhenFull && !state.batch.is_full() {
            return Ok(None);
        }
        if urgency == Urgency::WhenFull
            && !IS_BROWSER
            && operations >= FEWEST_OPERATIONS_ASIDE
            && state.batch.runs().count() <= MOST_RUNS_ASIDE
        {
            self.finish_aside(&mut state);
        } else {
            self.submit_pending(&mut state);
        }
        self.check_alive()?;
        Ok(state.excess())
    }

    /// [`enqueue`](Self::enqueue), which blocks while too much is in flight.
    pub(super) fn enqueue_blocking(
        &self,
        urgency: Urgency,
        add: impl FnOnce(&mut State) -> Result<(), Error>,
    ) -> Result<(), Error> {
        match self.enqueue(urgency, add)? {
            Some(oldest) => pollster::block_on(self.settle(&oldest, Patience::Block)),
            None => Ok(()),
        }
    }

    /// Adds work and submits it with all that came before.
    pub(super) fn submit_with(
        &self,
        urgency: Urgency,
        add: impl FnOnce(&mut Batch),
    ) -> Result<Ticket, Error> {
        self.check_alive()?;
        let mut state = lock(&self.state);
        if urgency == Urgency::Alone {
            self.submit_pending(&mut state);
        }
        add(&mut state.batch);
        state.early_batches = 0;
        self.submit(&mut state)
    }

    /// Puts work in the application's encoder, as a batch of its own.
    pub(super) fn record(
        &self,
        mut encoder: Encoder<'_>,
        add: impl FnOnce(&mut State) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.check_alive()?;
        let mut state = lock(&self.state);
        // An application that only ever records must still have its batches retired.
        if state.has_pending() || state.recorded.catch_up() {
            _ = self.submit(&mut state);
        }
        self.retire(&mut state);
        let result = add(&mut state);
        let batch = std::mem::take(&mut state.batch);
        result?;
        // SAFETY: the pointer is from a `&mut` that outlives `encoder`, and its other copies are
        // used only here, under the same lock.
        self.encode_recorded(batch, &mut state.recorded, unsafe { encoder.pointer.as_mut() })
    }

    pub(crate) fn flush(&self) -> Result<(), Error> {
        self.submit_pending(&mut lock(&self.state));
        self.check_alive()
    }

    /// Submits what is queued, unless the device has this many batches already.
    #[cfg(not(target_arch = "wasm32"))]
    pub(super) fn submit_early(&self, enough: usize) {
        let mut state = lock(&self.state);
        self.submit_finished(&mut state, MOST_FINISHING);
        self.retire(&mut state);
        // To wait for another thread's batch here would hold up the threads that add work.
        if state.finishing.is_empty() && state.in_flight.len() < enough && state.may_start_early() {
            self.submit_pending(&mut state);
        }
    }

    /// Waits for all our work, and for the recorded work that the application has submitted.
    pub(crate) async fn finish(&self, patience: Patience) -> Result<(), Error> {
        let ticket = {
            let mut state = lock(&self.state);
            let had_work = state.has_pending();
            state.early_batches = 0;
            self.submit_pending(&mut state);
            match state.in_flight.back().and_then(|batch| batch.ticket.clone().ok()) {
                Some(last) if state.recorded.is_empty() || had_work => Ok(last),
                // An empty batch follows the application's work, and finds a lost device.
                _ => self.submit(&mut state),
            }
        };
        self.settle(&ticket?, patience).await
    }

    /// Waits until a batch and all before it have run and been entered in the ledger.
    pub(super) async fn settle(&self, ticket: &Ticket, patience: Patience) -> Result<(), Error> {
        let mut next = Some(ticket.clone());
        while let Some(Ticket { signal, submission, .. }) = next {
            let waited = self.wait_for(&signal, &submission, patience).await;
            let mut state = lock(&self.state);
            self.retire(&mut state);
            waited?;
            let oldest = state.in_flight.front().filter(|batch| batch.number <= ticket.number);
            next = oldest.and_then(|batch| batch.ticket.clone().ok());
        }
        self.scopes.first_error().await?;
        self.check_alive()
    }

    /// A failure to submit goes to the ledger, so that it reaches those whose work it was.
    fn submit_pending(&self, state: &mut State) {
        if state.has_pending() {
            _ = self.submit(state);
        }
    }

    fn encode_batch(&self, state: &mut State) -> (Encoded, wgpu::CommandEncoder) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut batch = std::mem::take(&mut state.batch);
        let snapshots = state.recorded.take_snapshots(self, &mut batch);
        let encoded = self.encode(batch, &mut encoder);
        (Encoded { ending: snapshots.and(encoded.ending), ..encoded }, encoder)
    }

    /// Has another thread finish a long batch. That is where wgpu and the driver spend most of what a
    /// launch costs, and several batches can be finished at once.
    fn finish_aside(&self, state: &mut State) {
        let (sender, receiver) = channel::<wgpu::CommandEncoder>();
        let device = self.device.clone();
        let finish = move || {
            let encoder = receiver.recv().map_err(|error| Error::backend(SUBJECT, error))?;
            Scopes::default().guard(&device, &SUBJECT, || encoder.finish())
        };
        let Ok(thread) = thread::Builder::new().spawn(finish) else {
            return self.submit_pending(state);
        };
        let (encoded, encoder) = self.encode_batch(state);
        _ = sender.send(encoder);
        state.finishing.push_back((encoded, thread));
        self.submit_finished(state, MOST_FINISHING);
    }

    /// Submits the batches that are finished, and waits for more until at most `keep` are left.
    fn submit_finished(&self, state: &mut State, keep: usize) {
        loop {
            let must = state.finishing.len() > keep;
            let due = |(_, thread): &mut (_, JoinHandle<_>)| must || thread.is_finished();
            let Some((encoded, thread)) = state.finishing.pop_front_if(due) else { return };
            let finished =
                thread.join().unwrap_or_else(|_| Err(Error::backend(SUBJECT, "wgpu panicked")));
            _ = self.submit_encoded(state, encoded, || finished);
        }
    }

    fn submit(&self, state: &mut State) -> Result<Ticket, Error> {
        let (encoded, encoder) = self.encode_batch(state);
        self.submit_finished(state, 0);
        self.submit_encoded(state, encoded, || Ok(encoder.finish()))
    }

    fn submit_encoded(
        &self,
        state: &mut State,
        encoded: Encoded,
        finish: impl FnOnce() -> Finished,
    ) -> Result<Ticket, Error> {
        let number = state.next_number;
        state.next_number += 1;
        let ticket = encoded.ending.as_ref().map_err(Error::clone).and_then(|ending| {
            let submission = self.guard(&SUBJECT, || Ok(self.queue.submit([finish()?])))??;
            let signal = ending.signal.clone();
            if signal.outcome() == Some(Outcome::Failed) {
                return Err(self.lose());
            }
            Ok(Ticket { number, submission: self.accepted(submission)?, signal })
        });
        state.in_flight.push_back(InFlight { encoded, ticket: ticket.clone(), number });
        self.retire(state);
        ticket
    }

    /// Enters the batches that have run in the ledger, in order.
    fn retire(&self, state: &mut State) {
        let has_run = |batch: &mut InFlight| {
            let copies = batch.encoded.snapshots.iter().map(|snapshot| &snapshot.copy.signal);
            batch.ticket.as_ref().ok().is_none_or(|ticket| {
                copies.chain([&ticket.signal]).all(|signal| signal.outcome().is_some())
            })
        };
        while let Some(batch) = state.in_flight.pop_front_if(has_run) {
            self.read_receipt(batch.encoded, batch.ticket.err(), &mut state.recorded);
        }
    }
}

impl Drop for Hardware {
    /// Queued work still runs, and prints.
    fn drop(&mut self) {
        let state = self.state.get_mut().unwrap_or_else(std::sync::PoisonError::into_inner);
        if state.has_pending() || !state.in_flight.is_empty() || !state.recorded.is_empty() {
            let patience = Patience::BlockFor { timeout: LAST_WAIT, since: Instant::now() };
            _ = block_on("wait_async", self.finish(patience));
        }
    }
}
