//! The choices that a GPU is free to make, drawn from a seed.

use fastrand::Rng;
use naga::FastHashMap;

use crate::code::Space;

/// How many writes a load may lag behind.
const STALENESS: usize = 3;

/// A memory's number and a word's address.
type Location = (usize, usize);

pub(super) struct Explorer {
    pub rng: Rng,
    pub subgroup_size: u32,
    /// A thread cannot run ahead of its subgroup.
    pub lockstep: bool,
    /// How many workgroups run at once.
    pub resident: usize,
    /// The nth workgroup to start is number `n * stride + first`, modulo their count.
    stride: u64,
    first: u64,
    /// Each of these happens one time in so many.
    switch_odds: u32,
    failure_odds: u32,
    stale_odds: u32,
    histories: FastHashMap<Location, History>,
}

impl Explorer {
    pub fn new(seed: u64, workgroups: u32) -> Self {
        let mut rng = Rng::with_seed(seed);
        let count = u64::from(workgroups.max(1));
        let (mut stride, first) = match rng.u32(..4) {
            0 => (1, 0),
            1 => (count - 1, count - 1),
            _ => (rng.u64(..count), rng.u64(..count)),
        };
        while gcd(stride, count) != 1 {
            stride += 1;
        }
        Self {
            // Any six seeds in a row try every size.
            subgroup_size: 4 << (seed % 6),
            lockstep: rng.bool(),
            resident: [1, 2, 3, 4, 8, 16][rng.u32(..6) as usize],
            stride,
            first,
            switch_odds: 1 << rng.u32(..4),
            failure_odds: 2 << rng.u32(..3),
            stale_odds: 2 << rng.u32(..3),
            histories: FastHashMap::default(),
            rng,
        }
    }

    pub fn nth_workgroup(&self, n: u32, workgroups: u32) -> u32 {
        ((u64::from(n) * self.stride + self.first) % u64::from(workgroups)) as u32
    }

    /// A number below `count`, the same on every platform.
    pub fn below(&mut self, count: usize) -> usize {
        self.rng.u32(..count as u32) as usize
    }

    /// Whether to let others run before this atomic.
    pub fn switches(&mut self) -> bool {
        self.rng.u32(..self.switch_odds) == 0
    }

    pub fn fails_spuriously(&mut self) -> bool {
        self.rng.u32(..self.failure_odds) == 0
    }

    /// The order in which threads that run an atomic together reach memory.
    pub fn order(&mut self, lanes: &[u32]) -> Box<[u32]> {
        let mut order: Box<[u32]> = lanes.into();
        let (mut i, mut state) = (lanes.len(), self.rng.u64(..));
        while i > 1 {
            // One draw a thread from `rng` would dominate an unoptimised run.
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let other = (((state >> 32) * i as u64) >> 32) as usize;
            i -= 1;
            (order[i], order[other]) = (order[other], order[i]);
        }
        order
    }
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// The values that an atomic cell held before its present one.
#[derive(Default)]
struct History {
    /// The number of changes so far.
    version: u64,
    /// Newest first.
    earlier: [u64; STALENESS],
}

/// The versions of a cell that a workgroup's threads can no longer go back from.
#[derive(Default)]
struct Seen {
    epoch: u32,
    /// The newest seen before the last barrier, which binds every thread.
    settled: u64,
    /// The newest seen at all, which binds the threads in `lanes`.
    newest: u64,
    /// A bit for each local index, modulo 128, that used the cell since the barrier.
    lanes: u128,
}

/// What one workgroup knows about atomic cells.
#[derive(Default)]
pub(super) struct View {
    seen: FastHashMap<Location, Seen>,
    own_histories: FastHashMap<Location, History>,
}

impl View {
    pub fn clear(&mut self) {
        self.seen.clear();
        self.own_histories.clear();
    }

    pub fn cell<'a>(
        &'a mut self,
        explorer: &'a mut Explorer,
        space: Space,
        location: Location,
        epoch: u32,
    ) -> Cell<'a> {
        let histories = match space {
            Space::Workgroup => &mut self.own_histories,
            Space::Buffer | Space::Texture => &mut explorer.histories,
        };
        let seen = self.seen.entry(location).or_default();
        if seen.epoch != epoch {
            *seen = Seen { epoch, settled: seen.newest, newest: seen.newest, lanes: 0 };
        }
        let history = histories.entry(location).or_default();
        Cell { history, seen, rng: &mut explorer.rng, stale_odds: explorer.stale_odds }
    }
}

/// One atomic cell, as one workgroup sees it.
pub(super) struct Cell<'a> {
    history: &'a mut History,
    seen: &'a mut Seen,
    rng: &'a mut Rng,
    stale_odds: u32,
}

impl Cell<'_> {
    /// Any value that coherence allows a relaxed load to return.
    pub fn load(&mut self, lane: usize, present: u64) -> u64 {
        let used = self.seen.lanes >> (lane % 128) & 1 != 0;
        let floor = if used { self.seen.newest } else { self.seen.settled };
        let most = (self.history.version - floor).min(STALENESS as u64);
        let stale = most > 0 && self.rng.u32(..self.stale_odds) == 0;
        let lag = if stale { self.rng.u64(1..=most) } else { 0 };
        self.observe(lane, self.history.version - lag);
        if stale { self.history.earlier[lag as usize - 1] } else { present }
    }

    /// Records an access that saw the present value.
    pub fn update(&mut self, lane: usize, old: u64, new: u64) {
        if new != old {
            let [second, third, _] = self.history.earlier;
            self.history.earlier = [old, second, third];
            self.history.version += 1;
        }
        self.observe(lane, self.history.version);
    }

    fn observe(&mut self, lane: usize, version: u64) {
        self.seen.newest = self.seen.newest.max(version);
        self.seen.lanes |= 1 << (lane % 128);
    }
}
