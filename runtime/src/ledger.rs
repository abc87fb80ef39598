//! Who is told of a failed launch.
//!
//! Operations are entered here in the order in which they ran. A failure marks what its launch wrote,
//! and the marks follow the data through later operations until all of a buffer is replaced. A read
//! hears of a failure exactly if its data may have suffered from it and its thread has not heard of
//! it yet. What a thread does after hearing, it does knowingly, so that passes on no mark.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::thread::{self, ThreadId};

use smallvec::SmallVec;

use crate::Error;
use crate::sync::{Patience, lock};

/// Bounds on what is kept for a program that fails again and again without looking.
const MOST_MARKS: usize = 16;
const MOST_UNREPORTED: usize = 256;

struct Failure {
    error: Error,
    launcher: ThreadId,
    /// A failure that had spoiled this launch's data. A wait reports the two as one.
    cause: Weak<Failure>,
    audience: Mutex<Audience>,
}

#[derive(Default)]
struct Audience {
    /// Whether any call has returned the error.
    is_reported: bool,
    /// Whether no wait need return it again, as a reader or the launcher has it.
    is_settled: bool,
    /// The threads whose blocking calls have returned it.
    threads: Vec<ThreadId>,
}

impl Failure {
    fn is_known_to(&self, thread: ThreadId) -> bool {
        lock(&self.audience).threads.contains(&thread)
    }

    /// An async call may be any of a thread's tasks, so the others have still not heard.
    fn tell(&self, patience: Patience, settles: bool) {
        let mut audience = lock(&self.audience);
        audience.is_reported = true;
        audience.is_settled |= settles;
        audience
            .threads
            .extend((!matches!(patience, Patience::Suspend)).then(|| thread::current().id()));
    }
}

#[derive(Clone)]
struct Mark {
    failure: Arc<Failure>,
    /// An async read of this very buffer has returned the error.
    is_dismissed: bool,
}

impl Mark {
    fn is_news_to(&self, thread: ThreadId) -> bool {
        !self.is_dismissed && !self.failure.is_known_to(thread)
    }
}

/// The failures that a buffer's or a texture's contents may have suffered from, oldest first.
#[derive(Clone, Default)]
pub(crate) struct Marks(Arc<Mutex<Vec<Mark>>>);

impl Marks {
    pub(crate) fn is_empty(&self) -> bool {
        lock(&self.0).is_empty()
    }

    fn has(&self, failure: &Arc<Failure>) -> bool {
        lock(&self.0).iter().any(|mark| Arc::ptr_eq(&mark.failure, failure))
    }

    fn add(&self, failure: &Arc<Failure>) {
        if !self.has(failure) {
            let mut marks = lock(&self.0);
            let excess = (marks.len() + 1).saturating_sub(MOST_MARKS);
            marks.drain(..excess);
            marks.push(Mark { failure: failure.clone(), is_dismissed: false });
        }
    }
}

/// How much of its destination an operation writes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Coverage {
    Part,
    Whole,
}

/// What one operation read and wrote.
pub(crate) struct Flow {
    reads: SmallVec<[Marks; 4]>,
    writes: SmallVec<[Marks; 4]>,
    coverage: Coverage,
    thread: ThreadId,
}

impl Flow {
    pub(crate) fn new() -> Self {
        let (reads, writes) = Default::default();
        Self { reads, writes, coverage: Coverage::Part, thread: thread::current().id() }
    }

    pub(crate) fn between(source: Option<&Marks>, destination: &Marks, coverage: Coverage) -> Self {
        let mut flow = Self { coverage, ..Self::new() };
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
    /// Those that a wait may yet return.
    unsettled: Mutex<Vec<Arc<Failure>>>,
}

impl Ledger {
    pub(crate) fn enter(&self, flow: &Flow, error: Option<Error>) {
        if error.is_none() && !self.ever_failed.load(Ordering::Acquire) {
            return;
        }
        let mut unsettled = lock(&self.unsettled);
        self.ever_failed.store(true, Ordering::Release);
        for marks in &flow.writes {
            lock(&marks.0)
                .retain(|mark| flow.coverage == Coverage::Part && mark.is_news_to(flow.thread));
        }
        let marks = flow.reads.iter().chain(&flow.writes).flat_map(|marks| lock(&marks.0).clone());
        let inherited =
            Vec::from_iter(marks.filter(|it| it.is_news_to(flow.thread)).map(|it| it.failure));
        let unheard = || inherited.iter().filter(|failure| !lock(&failure.audience).is_reported);
        // Whoever reads what this launch wrote will hear of an earlier failure there.
        let is_covered = unheard()
            .any(|earlier| !flow.writes.is_empty() && flow.writes.iter().all(|it| it.has(earlier)));
        let own = error.filter(|_| !is_covered).map(|error| {
            let cause = unheard().next().map(Arc::downgrade).unwrap_or_default();
            Arc::new(Failure { error, launcher: flow.thread, cause, audience: Mutex::default() })
        });
        for failure in inherited.iter().chain(&own) {
            flow.writes.iter().for_each(|marks| marks.add(failure));
        }
        let Some(own) = own else { return };
        unsettled.retain(|failure| !lock(&failure.audience).is_settled);
        if unsettled.len() == MOST_UNREPORTED {
            unsettled.retain(|failure| !lock(&failure.audience).is_reported);
        }
        if unsettled.len() < MOST_UNREPORTED {
            unsettled.push(own);
        }
    }

    /// Reports the oldest failure behind a buffer that is being read, and with it the others.
    pub(crate) fn report_to_reader(&self, marks: &Marks, patience: Patience) -> Result<(), Error> {
        if !self.ever_failed.load(Ordering::Acquire) {
            return Ok(());
        }
        let _entries = lock(&self.unsettled);
        let (reader, mut result) = (thread::current().id(), Ok(()));
        for mark in lock(&marks.0).iter_mut().filter(|mark| mark.is_news_to(reader)) {
            mark.failure.tell(patience, true);
            mark.is_dismissed = matches!(patience, Patience::Suspend);
            result = result.and(Err(mark.failure.error.clone()));
        }
        result
    }

    /// Reports the waiting thread's oldest failure, or else anyone's that nobody has.
    pub(crate) fn report_to_waiter(&self, patience: Patience) -> Result<(), Error> {
        let mut unsettled = lock(&self.unsettled);
        unsettled.retain(|failure| !lock(&failure.audience).is_settled);
        let waiter = thread::current().id();
        let own = unsettled.iter().position(|failure| failure.launcher == waiter);
        let other = || unsettled.iter().position(|failure| !lock(&failure.audience).is_reported);
        let Some(first) = own.or_else(other) else { return Ok(()) };
        let mut told = vec![Arc::as_ptr(&unsettled[first])];
        for failure in &unsettled[first..] {
            if told.contains(&Arc::as_ptr(failure)) || told.contains(&failure.cause.as_ptr()) {
                failure.tell(patience, failure.launcher == waiter);
                told.push(Arc::as_ptr(failure));
            }
        }
        Err(unsettled[first].error.clone())
    }
}
