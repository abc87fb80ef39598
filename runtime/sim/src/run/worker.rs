//! One core's share of a run.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Launch;
use super::cost::Tally;
use super::explore::Explorer;
use super::workgroup::{Stop, Workgroup};
use crate::Hang;

/// The cost counts of each [`Workgroup`] that a worker used.
pub(super) type Tallies = Vec<Box<[Tally]>>;

/// The workgroups still to start, and what the workers know of each other.
pub(super) struct Queue {
    workgroups: u32,
    started: AtomicU64,
    /// Counts the turns in which a workgroup may have changed memory.
    progress: AtomicU64,
    /// For each worker, the progress at which all its workgroups were stuck.
    stuck_at: Mutex<Vec<Option<u64>>>,
}

/// Stands in `stuck_at` for a worker that has left, and so will never help.
const GONE: Option<u64> = Some(u64::MAX);

impl Queue {
    pub fn new(workgroups: u32) -> Self {
        Self { workgroups, started: 0.into(), progress: 0.into(), stuck_at: Mutex::default() }
    }

    pub fn remaining(&self) -> usize {
        u64::from(self.workgroups).saturating_sub(self.started.load(SeqCst)) as usize
    }

    fn take(&self) -> Option<u32> {
        let next = self.started.fetch_add(1, SeqCst);
        (next < self.workgroups.into()).then_some(next as u32)
    }

    fn stuck_at(&self) -> MutexGuard<'_, Vec<Option<u64>>> {
        self.stuck_at.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) struct Worker<'a> {
    launch: &'a Launch<'a>,
    queue: &'a Queue,
    number: usize,
    explorer: Option<Explorer>,
    max_resident: usize,
    resident: Vec<Workgroup<'a>>,
    spare: Vec<Workgroup<'a>>,
}

impl<'a> Worker<'a> {
    pub fn new(launch: &'a Launch<'a>, queue: &'a Queue, max_resident: usize) -> Self {
        let mut stuck_at = queue.stuck_at();
        stuck_at.push(None);
        let (number, resident, spare) = (stuck_at.len() - 1, Vec::new(), Vec::new());
        Self { launch, queue, number, explorer: None, max_resident, resident, spare }
    }

    pub fn exploring(launch: &'a Launch<'a>, queue: &'a Queue, explorer: Explorer) -> Self {
        let mut worker = Self::new(launch, queue, explorer.resident);
        worker.explorer = Some(explorer);
        worker
    }

    pub fn finish(mut self) -> Tallies {
        self.work(u64::MAX);
        let used = self.spare.iter_mut().chain(&mut self.resident);
        used.map(|workgroup| std::mem::take(&mut workgroup.tallies)).collect()
    }

    /// Runs workgroups until none is left, one hangs, or about `budget` thread-ops are done.
    pub fn work(&mut self, mut budget: u64) {
        while budget > 0 && self.launch.hang.get().is_none() {
            while (self.explorer.is_some() || self.resident.is_empty()) && self.admit() {}
            if self.resident.is_empty() {
                return;
            }
            let position = self.explorer.as_mut().map_or(0, |e| e.below(self.resident.len()));
            let (finished, stuck) = self.turn(position, &mut budget);
            // Another turn at random would starve nobody, but could never prove a hang.
            if !finished && (stuck.is_some() || self.explorer.is_none()) {
                self.round(&mut budget);
            }
        }
    }

    fn admit(&mut self) -> bool {
        if self.resident.len() == self.max_resident {
            return false;
        }
        let Some(n) = self.queue.take() else { return false };
        let mut workgroup = self.spare.pop().unwrap_or_else(|| Workgroup::new(self.launch));
        let workgroups = self.queue.workgroups;
        let n = self.explorer.as_ref().map_or(n, |e| e.nth_workgroup(n, workgroups));
        workgroup.start(self.launch.chosen.get(n as usize).copied().unwrap_or(n));
        self.resident.push(workgroup);
        true
    }

    /// Returns whether the workgroup finished, and where it is stuck if it is.
    fn turn(&mut self, position: usize, budget: &mut u64) -> (bool, Option<Hang>) {
        let workgroup = &mut self.resident[position];
        let stop = workgroup.run(self.explorer.as_mut());
        *budget = budget.saturating_sub(std::mem::take(&mut workgroup.work));
        match stop {
            Stop::Stuck(hang) => return (false, Some(hang)),
            Stop::Failed(hang) => drop(self.launch.hang.get_or_init(|| hang)),
            Stop::Finished => self.spare.push(self.resident.remove(position)),
            Stop::Paused => {}
        }
        self.queue.progress.fetch_add(1, SeqCst);
        (matches!(stop, Stop::Finished), None)
    }

    /// Gives each resident workgroup a turn, and one more workgroup too if there is room. Reports a
    /// hang if that changed nothing and every other worker has found the same.
    fn round(&mut self, budget: &mut u64) {
        let progress = self.queue.progress.load(SeqCst);
        self.admit();
        let mut first_stuck = None;
        for position in (0..self.resident.len()).rev() {
            if self.launch.hang.get().is_some() {
                return;
            }
            first_stuck = self.turn(position, budget).1.or(first_stuck);
        }
        let mut stuck_at = self.queue.stuck_at();
        let (Some(hang), true) = (first_stuck, self.queue.progress.load(SeqCst) == progress) else {
            return;
        };
        stuck_at[self.number] = Some(progress);
        if stuck_at.iter().all(|other| *other >= Some(progress)) {
            self.launch.hang.get_or_init(|| hang);
        }
        drop(stuck_at);
        std::thread::yield_now();
    }
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        self.queue.stuck_at()[self.number] = GONE;
    }
}
