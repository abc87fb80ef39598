//! Who is told of a failed launch.
//!
//! Operations are entered here in program order once they have run. A failure marks what its launch
//! wrote, and the marks follow the data through later operations, so a read hears of a failure
//! exactly if its data may have suffered from it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};

use smallvec::SmallVec;

use crate::Error;
use crate::sync::lock;

/// Bounds on what is kept for a program that fails again and again without looking.
const MOST_MARKS: usize = 16;
const MOST_UNREPORTED: usize = 256;

struct Failure {
    error: Error,
    launcher: ThreadId,
    told: Mutex<Told>,
}

#[derive(Clone, Copy, PartialEq)]
enum Told {
    Nobody,
    /// Another thread's `wait` took the error. The launcher's own read or wait must still fail,
    /// or it would get wrong data in silence.
    Bystander,
    Everybody,
}

impl Failure {
    fn told(&self) -> Told {
        *lock(&self.told)
    }
}

/// The failures that a buffer's or a texture's contents may have suffered from, oldest first.
#[derive(Clone, Default)]
pub(crate) struct Marks(Arc<Mutex<Vec<Arc<Failure>>>>);

impl Marks {
    pub(crate) fn is_empty(&self) -> bool {
        lock(&self.0).is_empty()
    }

    fn has_unreported(&self) -> bool {
        lock(&self.0).iter().any(|failure| failure.told() == Told::Nobody)
    }

    fn add(&self, failure: &Arc<Failure>) {
        let mut marks = lock(&self.0);
        marks.retain(|mark| mark.told() != Told::Everybody);
        if failure.told() == Told::Everybody || marks.iter().any(|m| Arc::ptr_eq(m, failure)) {
            return;
        }
        if marks.len() == MOST_MARKS {
            marks.remove(0);
        }
        marks.push(failure.clone());
    }
}

/// What one operation read and wrote.
pub(crate) struct Flow {
    reads: SmallVec<[Marks; 4]>,
    writes: SmallVec<[Marks; 4]>,
    thread: ThreadId,
}

impl Flow {
    pub(crate) fn new() -> Self {
        Self { reads: SmallVec::new(), writes: SmallVec::new(), thread: thread::current().id() }
    }

    pub(crate) fn between(source: Option<&Marks>, destination: &Marks) -> Self {
        let mut flow = Self::new();
        flow.reads.extend(source.cloned());
        flow.writes.push(destination.clone());
        flow
    }

    pub(crate) fn touch(&mut self, marks: &Marks, writes: bool) {
        if writes { &mut self.writes } else { &mut self.reads }.push(marks.clone());
    }
}

/// The failures of one `Gpu`.
#[derive(Default)]
pub(crate) struct Ledger {
    ever_failed: AtomicBool,
    unreported: Mutex<Vec<Arc<Failure>>>,
}

impl Ledger {
    pub(crate) fn enter(&self, flow: &Flow, error: Option<Error>) {
        if error.is_none() && !self.ever_failed.load(Ordering::Acquire) {
            return;
        }
        let mut unreported = lock(&self.unreported);
        self.ever_failed.store(true, Ordering::Release);
        let inherited: Vec<_> =
            flow.reads.iter().chain(&flow.writes).flat_map(|m| lock(&m.0).clone()).collect();
        for failure in &inherited {
            flow.writes.iter().for_each(|marks| marks.add(failure));
        }
        let Some(error) = error else { return };
        // A launch that ran on spoiled data is covered by the error that spoiled it.
        if flow.reads.iter().chain(&flow.writes).any(Marks::has_unreported) {
            return;
        }
        unreported.retain(|failure| failure.told() != Told::Everybody);
        if unreported.len() == MOST_UNREPORTED {
            unreported.retain(|failure| failure.told() == Told::Nobody);
        }
        let failure =
            Arc::new(Failure { error, launcher: flow.thread, told: Mutex::new(Told::Nobody) });
        flow.writes.iter().for_each(|marks| marks.add(&failure));
        if unreported.len() < MOST_UNREPORTED {
            unreported.push(failure);
        }
    }

    /// Reports the oldest failure behind a buffer that is being read, and settles the others.
    pub(crate) fn report_to_reader(&self, marks: &Marks) -> Result<(), Error> {
        if !self.ever_failed.load(Ordering::Acquire) {
            return Ok(());
        }
        let _entries = lock(&self.unreported);
        let reader = thread::current().id();
        let mut result = Ok(());
        for failure in lock(&marks.0).iter() {
            let mut told = lock(&failure.told);
            if *told == Told::Nobody || (*told == Told::Bystander && failure.launcher == reader) {
                *told = Told::Everybody;
                result = result.and(Err(failure.error.clone()));
            }
        }
        result
    }

    /// Reports the waiting thread's oldest failure, or else anyone's.
    pub(crate) fn report_to_waiter(&self) -> Result<(), Error> {
        let mut unreported = lock(&self.unreported);
        unreported.retain(|failure| failure.told() != Told::Everybody);
        let waiter = thread::current().id();
        let own = unreported.iter().find(|failure| failure.launcher == waiter);
        let other = || unreported.iter().find(|failure| failure.told() == Told::Nobody);
        let Some(failure) = own.or_else(other) else { return Ok(()) };
        *lock(&failure.told) = if own.is_some() { Told::Everybody } else { Told::Bystander };
        Err(failure.error.clone())
    }
}
