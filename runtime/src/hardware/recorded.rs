//! The batches that are in the application's encoders, which it submits when it likes.
//!
//! Each pass costs wgpu time for every buffer that exists, so these batches get none of their own.
//! Their receipts lie side by side in pages, each behind a word that the batch clears as it runs. Our
//! own batches copy the pages, and so learn which recorded ones ran before them, and with what result.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::task::{Wake, Waker};

use wgpu::{BufferUsages, MapMode};

use super::Hardware;
use super::batch::Batch;
use super::encode::Encoded;
use super::signal::{Outcome, Signal};
use super::staging::Staging;
use crate::Error;
use crate::sync::lock;

const PAGE_BYTES: u64 = 256 << 10;

/// What a receipt's first bytes hold until its batch has run.
pub(super) const NOT_RUN: [u8; 8] = [1; 8];

/// A page's number, and an offset in it.
type Place = (u64, u64);

/// Hands out parts of device buffers, and never the same part twice.
#[derive(Default)]
pub(super) struct Pages {
    current: Option<wgpu::Buffer>,
    next: Place,
}

/// A part of a page. wgpu keeps the page for as long as any command uses it.
#[derive(Clone)]
pub(super) struct Slot {
    pub page: wgpu::Buffer,
    number: u64,
    pub bytes: Range<u64>,
}

impl Pages {
    /// A slot of `len` bytes that begins with `start`, from the next submission on.
    pub(super) fn take(
        &mut self,
        device: &Hardware,
        start: &[u8],
        len: u64,
    ) -> Result<Slot, Error> {
        let (subject, len) = (&"a recorded launch", len.next_multiple_of(8));
        let page = match self.current.take().filter(|page| self.next.1 + len <= page.size()) {
            Some(page) => page,
            None => {
                self.next = (self.next.0 + 1, 0);
                let usage = BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
                device.raw_buffer(subject, len.max(PAGE_BYTES), usage)?
            }
        };
        let (number, offset) = self.next;
        (self.current, self.next.1) = (Some(page.clone()), offset + len);
        device.guard(subject, || device.queue.write_buffer(&page, offset, start))?;
        Ok(Slot { page, number, bytes: offset..offset + len })
    }
}

struct Entry {
    batch: Encoded,
    receipt: Slot,
    signal: Signal,
}

/// A copy of the receipts in a page, as they were when one of our own batches ran.
pub(super) struct Snapshot {
    of: Slot,
    pub copy: Staging,
}

/// What the signals have said, so that the batches that still wait need never be looked at.
#[derive(Default)]
struct News {
    has_finished: bool,
    abandoned: Vec<Place>,
}

struct Watcher {
    place: Place,
    signal: Signal,
    news: Arc<Mutex<News>>,
}

impl Wake for Watcher {
    fn wake(self: Arc<Self>) {
        let mut news = lock(&self.news);
        match self.signal.outcome() {
            Some(Outcome::Abandoned) => news.abandoned.push(self.place),
            _ => news.has_finished = true,
        }
    }
}

#[derive(Default)]
pub(super) struct Recorded {
    pub uploads: Pages,
    pub receipts: Pages,
    entries: BTreeMap<Place, Entry>,
    news: Arc<Mutex<News>>,
}

impl Recorded {
    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(super) fn add(&mut self, batch: Encoded, receipt: Slot, signal: Signal) {
        let place = (receipt.number, receipt.bytes.start);
        let watcher = Watcher { place, signal: signal.clone(), news: self.news.clone() };
        signal.will_wake(&Waker::from(Arc::new(watcher)));
        self.entries.insert(place, Entry { batch, receipt, signal });
    }

    /// Forgets the batches whose encoders were dropped. Returns whether any other has run since.
    pub(super) fn catch_up(&mut self) -> bool {
        let News { has_finished, abandoned } = std::mem::take(&mut *lock(&self.news));
        abandoned.iter().for_each(|place| drop(self.entries.remove(place)));
        has_finished && !self.is_empty()
    }

    /// Has a batch of our own copy all the receipts that are awaited.
    pub(super) fn take_snapshots(
        &mut self,
        device: &Hardware,
        batch: &mut Batch,
    ) -> Result<(), Error> {
        self.catch_up();
        let mut from = (0, 0);
        while let Some((&(number, start), first)) = self.entries.range(from..).next() {
            from = (number + 1, 0);
            let last = self.entries.range(..from).next_back().map_or(first, |(_, last)| last);
            let of = Slot { bytes: start..last.receipt.bytes.end, ..first.receipt.clone() };
            let copy = device.staging(MapMode::Read, of.bytes.end - start)?;
            batch.copy((&of.page, start), (&copy.buffer, 0), of.bytes.end - start);
            batch.staging.push(copy.clone());
            batch.snapshots.push(Snapshot { of, copy });
        }
        Ok(())
    }

    /// The batches that had run by the time of some snapshots, in that order, with their receipts.
    pub(super) fn take_finished(&mut self, snapshots: &[Snapshot]) -> Vec<(Encoded, Vec<u32>)> {
        let mut finished = Vec::new();
        for Snapshot { of: Slot { number, bytes, .. }, copy } in snapshots {
            let Ok(contents) = copy.contents() else { continue };
            let receipt = |slot: &Slot| {
                let [start, end] =
                    [slot.bytes.start, slot.bytes.end].map(|at| (at - bytes.start) as usize);
                contents[start..end].split_at(NOT_RUN.len())
            };
            let places = (*number, bytes.start)..(*number, bytes.end);
            let has_run =
                self.entries.extract_if(places, |_, it| receipt(&it.receipt).0 != NOT_RUN);
            finished.extend(has_run.map(|(_, entry)| {
                let words = bytemuck::pod_collect_to_vec(receipt(&entry.receipt).1);
                (entry.signal.turn(), entry.batch, words)
            }));
        }
        finished.sort_by_key(|&(turn, ..)| (turn.is_none(), turn));
        finished.into_iter().map(|(_, batch, words)| (batch, words)).collect()
    }
}
