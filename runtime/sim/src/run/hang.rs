//! Tells a loop that cannot end from one that is merely long.
//!
//! Each time a loop's trip count doubles, a *probe* copies the variables that decide its exit. If
//! they come back to that copy twice, having read the same values from memory both times, the loop
//! also wrote the same values, and it will go round for ever unless another thread steps in.

use super::loop_exit::Slice;
use super::registers::{Active, Registers};
use crate::code::{Code, Usage};

const FIRST_PROBE: u64 = 16;

/// A loop that reads what others write lets them run this often, stuck or not.
const TRIPS_PER_TURN: u64 = 1 << 10;

pub(super) struct Probe {
    number: usize,
    lanes: Vec<u32>,
    /// The slice's variables, each for all of `lanes`.
    snapshot: Vec<u32>,
    /// A hash of what the loop has read since its variables last matched the snapshot.
    trace: u64,
    /// That hash for the period before.
    last_trace: Option<u64>,
    window: u64,
    trips_left: u64,
    /// The loop was stuck before, and has done nothing new since it was woken.
    pub unchanged: bool,
}

pub(super) enum Verdict {
    GoOn,
    LetOthersRun,
    /// Only another thread can end the loop.
    Stuck(Probe),
    Endless,
}

pub(super) struct Watch<'a> {
    code: &'a Code,
    trips: Box<[u64]>,
    probes: Vec<Probe>,
}

fn slice(code: &Code, number: usize) -> &Slice {
    let repeated = &code.loops[number];
    repeated.slice.get_or_init(|| Slice::of(code, repeated))
}

impl<'a> Watch<'a> {
    pub fn new(code: &'a Code) -> Self {
        Self { code, trips: vec![0; code.loops.len()].into(), probes: Vec::new() }
    }

    #[inline(always)]
    pub fn is_idle(&self) -> bool {
        self.probes.is_empty()
    }

    pub fn clear(&mut self) {
        self.probes.clear();
    }

    /// Forgets a loop's past, as threads enter or leave it.
    pub fn reset(&mut self, number: usize) {
        self.trips[number] = 0;
        if !self.is_idle() {
            self.probes.retain(|probe| probe.number != number);
        }
    }

    /// Goes on watching a loop that was stuck.
    pub fn resume(&mut self, probe: Probe) {
        self.reset(probe.number);
        self.probes.push(Probe { trips_left: probe.window, unchanged: true, ..probe });
    }

    /// Notes what the op at `pc` has just read from memory.
    pub fn observe(&mut self, pc: usize, registers: &Registers, active: &Active<'_>) {
        for probe in &mut self.probes {
            let position = pc.wrapping_sub(self.code.loops[probe.number].head);
            if slice(self.code, probe.number).polls.get(position) != Some(&true) {
                continue;
            }
            let op = self.code.ops[pc];
            op.inspect(|register, usage| {
                // An atomic leaves the results that it has no use for unwritten.
                let is_result = match op {
                    crate::code::Op::Atomic(atomic) => {
                        register == atomic.old[0] || atomic.wide && register == atomic.old[1]
                    }
                    _ => usage == Usage::Write,
                };
                let mut i = 0;
                while is_result && i < active.count {
                    let word = registers.get(register, active.lanes[i] as usize) as u64;
                    let mixed = (probe.trace ^ word ^ 1 << 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                    probe.trace = mixed ^ mixed >> 29;
                    i += 1;
                }
            });
        }
    }

    /// Judges a loop at the end of a trip.
    pub fn repeat(&mut self, number: usize, registers: &Registers, lanes: &[u32]) -> Verdict {
        self.trips[number] += 1;
        let trips = self.trips[number];
        if trips < FIRST_PROBE && self.is_idle() {
            return Verdict::GoOn;
        }
        if let Some(position) = self.probes.iter().position(|probe| probe.number == number) {
            return self.examine(position, registers, lanes);
        }
        if trips >= FIRST_PROBE && trips & (trips - 1) == 0 {
            let probe = Probe::new(number, trips / 4, slice(self.code, number), registers, lanes);
            self.probes.push(probe);
        } else if trips.is_multiple_of(TRIPS_PER_TURN)
            && self.is_idle()
            && slice(self.code, number).waits
        {
            return Verdict::LetOthersRun;
        }
        Verdict::GoOn
    }

    fn examine(&mut self, position: usize, registers: &Registers, lanes: &[u32]) -> Verdict {
        let probe = &mut self.probes[position];
        let slice = slice(self.code, probe.number);
        if probe.lanes != lanes {
            let fresh = Probe::new(probe.number, probe.window, slice, registers, lanes);
            *probe = Probe { trips_left: probe.trips_left, ..fresh };
        } else if probe.matches(slice, registers) {
            let trace = std::mem::take(&mut probe.trace);
            if !slice.waits {
                return Verdict::Endless;
            } else if probe.last_trace.replace(trace) == Some(trace) {
                return Verdict::Stuck(self.probes.swap_remove(position));
            }
            probe.unchanged = false;
        }
        probe.trips_left -= 1;
        if probe.trips_left == 0 {
            self.probes.swap_remove(position);
        }
        Verdict::GoOn
    }
}

impl Probe {
    fn new(
        number: usize,
        window: u64,
        slice: &Slice,
        registers: &Registers,
        lanes: &[u32],
    ) -> Self {
        let mut snapshot = vec![0; slice.state.len() * lanes.len()].into_boxed_slice();
        let (mut next, count) = (0, lanes.len());
        for (variable, _) in &slice.state {
            let mut i = 0;
            while i < count {
                snapshot[next + i] = registers.get(*variable, lanes[i] as usize);
                i += 1;
            }
            next += count;
        }
        Self {
            number,
            lanes: lanes.to_vec(),
            snapshot: snapshot.into(),
            trace: 0,
            last_trace: None,
            window,
            trips_left: window,
            unchanged: false,
        }
    }

    fn matches(&self, slice: &Slice, registers: &Registers) -> bool {
        let rows = self.snapshot.chunks(self.lanes.len());
        slice.state.iter().zip(rows).all(|((variable, counter), row)| {
            self.lanes.iter().zip(row).all(|(lane, then)| {
                let now = registers.get(*variable, *lane as usize);
                now == *then || counter.as_ref().is_some_and(|counter| counter.is_out_of_reach(now))
            })
        })
    }
}
