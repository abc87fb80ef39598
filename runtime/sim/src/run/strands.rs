//! Decides which of a workgroup's threads run next.
//!
//! A *strand* is a set of threads at one op. Normally the strand with the lowest program counter
//! runs, which joins diverged threads as early as can be.

use super::explore::Explorer;
use super::hang::Probe;

/// Exploration stops splitting at this many strands, since each op costs the same for few threads.
const MAX_EXPLORED: usize = 6;

pub(super) struct Strand {
    pub pc: usize,
    /// Local indices, ascending.
    pub lanes: Vec<u32>,
}

/// A strand that waits at the head of a loop until nothing else can run.
pub(super) struct Waiter {
    pub strand: Strand,
    pub loop_number: usize,
    /// Present if the loop is known to be stuck.
    pub probe: Option<Probe>,
    /// It has been woken since anything last happened, to no effect.
    pub retried: bool,
}

pub(super) struct Strands {
    /// By descending program counter, one for each.
    ready: Vec<Strand>,
    pub at_barrier: Vec<Strand>,
    pub waiting: Vec<Waiter>,
    /// Threads in each aligned run of this many do not overtake each other.
    unit: u32,
    /// The lowest strand has always run since there was only one. Then the temporaries that it
    /// writes are dead in all others.
    pub in_order: bool,
    spare: Vec<Vec<u32>>,
}

impl Strands {
    pub fn new(unit: u32) -> Self {
        let (ready, at_barrier, waiting, spare) = Default::default();
        Self { ready, at_barrier, waiting, unit, in_order: true, spare }
    }

    pub fn start(&mut self, everyone: &[u32]) {
        let mut lanes = self.list();
        lanes.extend_from_slice(everyone);
        self.park(Strand { pc: 0, lanes });
    }

    pub fn is_empty(&self) -> bool {
        self.ready.is_empty() && self.at_barrier.is_empty() && self.waiting.is_empty()
    }

    /// Where a strand at `pc` will meet another.
    pub fn next_meeting(&self, pc: usize) -> usize {
        self.ready.iter().rfind(|other| other.pc > pc).map_or(usize::MAX, |other| other.pc)
    }

    fn list(&mut self) -> Vec<u32> {
        self.spare.pop().unwrap_or_default()
    }

    pub fn retire(&mut self, mut lanes: Vec<u32>) {
        lanes.clear();
        self.spare.push(lanes);
    }

    pub fn park(&mut self, strand: Strand) {
        if strand.lanes.is_empty() {
            return self.retire(strand.lanes);
        }
        let position = self.ready.partition_point(|other| other.pc > strand.pc);
        match self.ready.get_mut(position) {
            Some(other) if other.pc == strand.pc => {
                merge(&mut other.lanes, &strand.lanes);
                self.retire(strand.lanes);
            }
            _ => self.ready.insert(position, strand),
        }
    }

    /// Returns the threads for which `stays` holds zero, and leaves the rest in `lanes`.
    pub fn split(&mut self, lanes: &mut Vec<u32>, stays: &[u32]) -> Vec<u32> {
        let mut leavers = self.list();
        leavers.extend_from_slice(lanes);
        let (kept, left) = (&mut lanes[..], &mut leavers[..]);
        let (mut i, mut keeps, count) = (0, 0, kept.len());
        while i < count {
            let lane = kept[i];
            (kept[keeps], left[i - keeps]) = (lane, lane);
            keeps += (stays[lane as usize] != 0) as usize;
            i += 1;
        }
        lanes.truncate(keeps);
        leavers.truncate(count - keeps);
        leavers
    }

    /// Takes out a strand that may run, if there is one.
    pub fn pick(&mut self, explorer: Option<&mut Explorer>) -> Option<Strand> {
        let count = self.ready.len();
        let all_ready = self.waiting.is_empty() && self.at_barrier.is_empty();
        self.in_order = all_ready && (self.in_order || count == 1);
        if let (Some(explorer), 2..) = (explorer, count)
            && explorer.switches()
        {
            let position = explorer.below(count);
            self.in_order &= position == count - 1;
            if let Some(strand) = self.take(position) {
                return Some(strand);
            }
        }
        (0..count).rev().find_map(|position| self.take(position))
    }

    /// Takes the threads of a ready strand that no thread of their unit is behind.
    fn take(&mut self, position: usize) -> Option<Strand> {
        if self.unit == 1 || (self.waiting.is_empty() && position == self.ready.len() - 1) {
            return Some(self.ready.remove(position));
        }
        let (pc, unit) = (self.ready[position].pc, self.unit as usize);
        let waiting = self.waiting.iter().map(|waiter| &waiter.strand);
        let mut held = [0; crate::code::MAX_THREADS as usize];
        for behind in self.ready.iter().chain(waiting).filter(|other| other.pc < pc) {
            for lanes in super::subgroup::subgroups(&behind.lanes, self.unit) {
                held[lanes[0] as usize / unit * unit..][..unit].fill(1);
            }
        }
        let mut stays = self.ready.remove(position);
        let lanes = self.split(&mut stays.lanes, &held);
        self.park(stays);
        (!lanes.is_empty()).then_some(Strand { pc, lanes })
    }

    /// Holds back some of a strand's units at random, so that the others overtake them.
    pub fn scatter(&mut self, strand: &mut Strand, explorer: &mut Explorer) {
        let unit = self.unit as usize;
        let last = strand.lanes[strand.lanes.len() - 1] as usize;
        if self.ready.len() >= MAX_EXPLORED || strand.lanes[0] as usize / unit == last / unit {
            return;
        }
        let chosen = strand.lanes[explorer.below(strand.lanes.len())] as usize / unit;
        let (style, coins) = (explorer.below(3), explorer.rng.u64(..));
        let mut goes = [0; crate::code::MAX_THREADS as usize];
        let mut lane = 0;
        while lane <= last {
            goes[lane] = match style {
                0 => lane / unit == chosen,
                1 => lane / unit != chosen,
                _ => lane / unit == chosen || coins >> (lane / unit % 64) & 1 != 0,
            } as u32;
            lane += 1;
        }
        let lanes = self.split(&mut strand.lanes, &goes);
        self.in_order &= lanes.is_empty();
        self.park(Strand { pc: strand.pc, lanes });
    }
}

/// Adds `others` to `lanes`, keeping them ascending.
fn merge(lanes: &mut Vec<u32>, others: &[u32]) {
    let (mut own, mut other) = (lanes.len(), others.len());
    lanes.extend_from_slice(others);
    let merged = &mut lanes[..];
    if merged[own - 1] < others[0] {
        return;
    }
    while other > 0 {
        if own > 0 && merged[own - 1] > others[other - 1] {
            merged[own + other - 1] = merged[own - 1];
            own -= 1;
        } else {
            merged[own + other - 1] = others[other - 1];
            other -= 1;
        }
    }
}
