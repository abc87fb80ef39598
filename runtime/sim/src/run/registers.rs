//! A workgroup's registers. A value that all threads agree on is held, and computed, once.

use crate::code::{Indexed, Pair, Reg};
use crate::operation::{Narrow, Role, Wide};

/// The threads that run an op together.
pub(super) struct Active<'a> {
    /// Their local indices, ascending.
    pub lanes: &'a [u32],
    pub count: usize,
    /// The first of them, and one past the last.
    pub start: usize,
    pub end: usize,
    /// No other thread needs the temporaries that these write.
    pub exclusive: bool,
    /// No other thread is alive.
    pub alone: bool,
}

impl<'a> Active<'a> {
    pub fn new(lanes: &'a [u32], exclusive: bool, alone: bool) -> Self {
        let count = lanes.len();
        let (start, end) = (lanes[0] as usize, lanes[count - 1] as usize + 1);
        Self { lanes, count, start, end, exclusive, alone }
    }

    pub fn is_contiguous(&self) -> bool {
        self.end - self.start == self.count
    }
}

#[derive(Clone, Default)]
pub(super) struct Register {
    /// Every thread holds `word`.
    pub uniform: bool,
    /// `row` is up to date. It always is unless the register is uniform.
    spread: bool,
    pub word: u32,
    pub row: Box<[u32]>,
}

pub(super) struct Registers {
    pub all: Box<[Register]>,
    threads: usize,
}

impl Registers {
    pub fn new(count: usize, threads: usize) -> Self {
        let zero = Register { uniform: true, ..Register::default() };
        Self { all: vec![zero; count].into(), threads }
    }

    #[inline(always)]
    pub fn get(&self, register: Reg, lane: usize) -> u32 {
        let register = &self.all[register];
        if register.uniform { register.word } else { register.row[lane] }
    }

    #[inline(always)]
    pub fn get_pair(&self, pair: Pair, lane: usize) -> u64 {
        self.get(pair[0], lane) as u64 | (self.get(pair[1], lane) as u64) << 32
    }

    #[inline(always)]
    pub fn set_all(&mut self, register: Reg, word: u32) {
        let register = &mut self.all[register];
        register.spread &= register.uniform && register.word == word;
        register.uniform = true;
        register.word = word;
    }

    /// Gives a temporary one value in all active threads.
    pub fn set(&mut self, to: Reg, word: u32, active: &Active<'_>) {
        if active.exclusive { self.set_all(to, word) } else { self.set_lanes(to, word, active) }
    }

    fn set_lanes(&mut self, to: Reg, word: u32, active: &Active<'_>) {
        if self.all[to].uniform && self.all[to].word == word {
            return;
        }
        let mut row = self.take(to, false);
        let mut i = 0;
        while i < active.count {
            row[active.lanes[i] as usize] = word;
            i += 1;
        }
        self.put(to, row);
    }

    /// Makes the register's row valid.
    #[inline(always)]
    pub fn spread(&mut self, register: Reg) {
        if !self.all[register].spread {
            self.fill(register);
        }
    }

    fn fill(&mut self, register: Reg) {
        let register = &mut self.all[register];
        if register.row.is_empty() {
            register.row = vec![0; self.threads].into();
        }
        let (row, word) = (&mut *register.row, register.word);
        let (mut i, count) = (0, row.len());
        while i < count {
            row[i] = word;
            i += 1;
        }
        register.spread = true;
    }

    /// Lends out a register's row for writing, until [`Registers::put`].
    pub fn take(&mut self, register: Reg, discard: bool) -> Box<[u32]> {
        if !discard || self.all[register].row.is_empty() {
            self.spread(register);
        }
        std::mem::take(&mut self.all[register].row)
    }

    pub fn put(&mut self, register: Reg, row: Box<[u32]>) {
        self.all[register] = Register { uniform: false, spread: true, word: 0, row };
    }

    pub fn narrow(&mut self, function: &Narrow, to: Reg, args: [Reg; 3], active: &Active<'_>) {
        let [a, b, c] = args;
        let by_one = self.all[b].uniform && self.all[c].uniform;
        let (start, end) = (active.start, active.end);
        if (by_one && self.all[a].uniform) || active.count == 1 {
            let word = (function.one)(self.get(a, start), self.get(b, start), self.get(c, start));
            return self.set(to, word, active);
        }
        let mut row = self.take(to, active.exclusive);
        // Computing the gaps too is cheaper than stepping around them, up to a point.
        if !(active.is_contiguous() || active.exclusive && end - start < 8 * active.count) {
            let mut i = 0;
            while i < active.count {
                let lane = active.lanes[i] as usize;
                row[lane] = (function.one)(self.get(a, lane), self.get(b, lane), self.get(c, lane));
                i += 1;
            }
            return self.put(to, row);
        }
        let results = &mut row[start..end];
        self.spread(a);
        if by_one {
            let (b, c) = (self.all[b].word, self.all[c].word);
            (function.many_by_one)(results, &self.all[a].row[start..end], b, c);
        } else {
            self.spread(b);
            self.spread(c);
            let row = |register: Reg| &self.all[register].row[start..end];
            (function.many)(results, [row(a), row(b), row(c)]);
        }
        // Bounds checks and guards mostly agree, and then all that follows from them is cheap.
        let agreed = active.exclusive
            && matches!(function.role, Role::Compare | Role::Test)
            && results[1..] == results[..results.len() - 1];
        let first = results[0];
        self.put(to, row);
        if agreed {
            self.set_all(to, first);
        }
    }

    pub fn wide(&mut self, function: Wide, to: Pair, args: [Pair; 3], active: &Active<'_>) {
        let compute = |this: &Self, lane| {
            let [a, b, c] = args;
            function(this.get_pair(a, lane), this.get_pair(b, lane), this.get_pair(c, lane))
        };
        if args.as_flattened().iter().all(|register| self.all[*register].uniform) {
            let value = compute(self, 0);
            self.set(to[0], value as u32, active);
            return self.set(to[1], (value >> 32) as u32, active);
        }
        let mut results = Results::take(self, to, active);
        let mut i = 0;
        while i < active.count {
            let lane = active.lanes[i] as usize;
            results.set(lane, compute(self, lane));
            i += 1;
        }
        results.put(self);
    }

    /// `discard` says that the other threads' values in `to` do not matter.
    pub fn copy(&mut self, to: Reg, from: Reg, discard: bool, active: &Active<'_>) {
        if self.all[from].uniform || active.count == 1 {
            let word = self.get(from, active.start);
            return if discard { self.set_all(to, word) } else { self.set_lanes(to, word, active) };
        }
        let mut row = self.take(to, discard);
        let source = &*self.all[from].row;
        if discard || active.is_contiguous() {
            row[active.start..active.end].copy_from_slice(&source[active.start..active.end]);
        } else {
            let mut i = 0;
            while i < active.count {
                let lane = active.lanes[i] as usize;
                row[lane] = source[lane];
                i += 1;
            }
        }
        self.put(to, row);
    }

    pub fn copy_indexed(&mut self, to: Reg, from: Indexed, active: &Active<'_>) {
        if self.all[from.index].uniform {
            let index = self.all[from.index].word as usize;
            if index >= from.count {
                return self.set(to, 0, active);
            }
            return self.copy(to, from.first + index, active.exclusive, active);
        }
        let mut row = self.take(to, active.exclusive);
        let mut i = 0;
        while i < active.count {
            let lane = active.lanes[i] as usize;
            let index = self.all[from.index].row[lane] as usize;
            row[lane] = if index < from.count { self.get(from.first + index, lane) } else { 0 };
            i += 1;
        }
        self.put(to, row);
    }

    pub fn assign_indexed(&mut self, to: Indexed, from: Reg, active: &Active<'_>) {
        if self.all[to.index].uniform {
            let index = self.all[to.index].word as usize;
            if index < to.count {
                self.copy(to.first + index, from, active.alone, active);
            }
            return;
        }
        let mut i = 0;
        while i < active.count {
            let lane = active.lanes[i] as usize;
            let index = self.all[to.index].row[lane] as usize;
            if index < to.count {
                let word = self.get(from, lane);
                self.spread(to.first + index);
                let register = &mut self.all[to.first + index];
                register.uniform = false;
                register.row[lane] = word;
            }
            i += 1;
        }
    }
}

/// The rows of a pair of temporaries, while an op fills them.
pub(super) struct Results {
    pair: Pair,
    low: Box<[u32]>,
    high: Box<[u32]>,
}

impl Results {
    pub fn take(registers: &mut Registers, pair: Pair, active: &Active<'_>) -> Self {
        let low = registers.take(pair[0], active.exclusive);
        Self { pair, low, high: registers.take(pair[1], active.exclusive) }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: u64) {
        self.low[lane] = value as u32;
        self.high[lane] = (value >> 32) as u32;
    }

    pub fn put(self, registers: &mut Registers) {
        registers.put(self.pair[0], self.low);
        registers.put(self.pair[1], self.high);
    }
}
