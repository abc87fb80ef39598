//! Race detection by happens-before.
//!
//! WGSL's atomics are relaxed, so only program order and barriers order accesses. Two accesses are
//! ordered exactly when they come from one thread, or from one workgroup in different *epochs*: the
//! stretches between the barriers that cover their memory. No vector clocks are needed.

use std::sync::{Mutex, PoisonError};

use super::memory::for_addresses;
use super::registers::Active;
use super::workgroup::Workgroup;
use crate::code::{Address, Space};
use crate::{Access, AccessKind, Race, Step};

/// An access within a workgroup, packed as `(pc + 1) << 10 | lane`. Zero is none.
type Mark = u32;

const LANE: Mark = (1 << 10) - 1;

/// Set in a write's mark once a barrier has followed it.
const EARLIER: Mark = 1 << 31;

/// Cells under one lock, allocated when first used.
const PAGE: usize = 1 << 10;

/// How many reads of workgroup memory may wait to be recorded.
const MAX_DEFERRED: usize = 1 << 16;

/// Enough about the accesses to one word to find its first race.
#[derive(Clone, Copy, Default)]
pub(super) struct Cell {
    /// One more than the index of the first workgroup to use the word.
    owner: u32,
    /// The owner's epoch at its last access.
    epoch: u32,
    /// The owner's last write.
    write: Mark,
    /// The owner's first read in that epoch.
    read: Mark,
    /// A read by `guest` if there is one, or else by another of the owner's threads in that epoch.
    other_read: Mark,
    /// Like `owner`, for another workgroup that read the word.
    guest: u32,
}

#[derive(Clone, Copy)]
struct Event {
    owner: u32,
    mark: Mark,
    kind: AccessKind,
}

impl Cell {
    /// Records an access, or returns an earlier one that races with it.
    #[inline(always)]
    fn record(&mut self, owner: u32, epoch: u32, mark: Mark, writes: bool) -> Option<Event> {
        use AccessKind::{Read, Write};
        if self.owner == 0 {
            self.owner = owner;
        }
        if self.owner != owner {
            if self.write != 0 {
                return Some(Event { owner: self.owner, mark: self.write & !EARLIER, kind: Write });
            } else if writes {
                return Some(Event { owner: self.owner, mark: self.read, kind: Read });
            }
            (self.guest, self.other_read) = (owner, mark);
            return None;
        }
        if self.epoch != epoch {
            (self.epoch, self.read) = (epoch, 0);
            if self.write != 0 {
                self.write |= EARLIER;
            }
            if self.guest == 0 {
                self.other_read = 0;
            }
        }
        if self.write != 0 && self.write < EARLIER && (self.write ^ mark) & LANE != 0 {
            return Some(Event { owner, mark: self.write, kind: Write });
        }
        let read_by_other = self.read != 0 && (self.read ^ mark) & LANE != 0;
        if !writes {
            if self.read == 0 {
                self.read = mark;
            } else if read_by_other && self.guest == 0 {
                self.other_read = mark;
            }
        } else if read_by_other {
            return Some(Event { owner, mark: self.read, kind: Read });
        } else if self.other_read != 0 {
            let owner = if self.guest == 0 { owner } else { self.guest };
            return Some(Event { owner, mark: self.other_read, kind: Read });
        } else {
            self.write = mark;
        }
        None
    }
}

/// The cells of a buffer or a texture, which all cores share.
pub(super) struct DeviceShadow(Box<[Mutex<Box<[Cell]>>]>);

impl DeviceShadow {
    pub fn new(locations: usize) -> Self {
        Self((0..locations.div_ceil(PAGE)).map(|_| Mutex::default()).collect())
    }
}

/// The cells of a workgroup variable. Epochs keep counting from one workgroup to the next, so the
/// cells need no clearing.
#[derive(Default)]
pub(super) struct WorkgroupShadow {
    cells: Box<[Cell]>,
    /// The epoch of the fields below.
    epoch: u32,
    written: bool,
    /// Most epochs only read, and reads cannot race with each other, so recording them waits for the
    /// first write. Each entry is the first thread's mark, the offset and the number of threads.
    deferred: Vec<(Mark, usize, usize)>,
    deferred_indices: Vec<u32>,
}

impl WorkgroupShadow {
    pub fn new(words: usize) -> Self {
        Self { cells: vec![Cell::default(); words].into(), ..Self::default() }
    }

    fn forget_deferred(&mut self) {
        self.deferred.clear();
        self.deferred_indices.clear();
    }

    fn record_deferred(&mut self) {
        let (mut indices, len) = (&self.deferred_indices[..], self.cells.len());
        for &(first, offset, count) in &self.deferred {
            let mut i = 0;
            while i < count {
                let address = indices[i] as usize + offset;
                if address < len {
                    self.cells[address].record(1, self.epoch, first + i as Mark, false);
                }
                i += 1;
            }
            indices = &indices[count..];
        }
        self.forget_deferred();
    }
}

impl Workgroup<'_> {
    pub(super) fn check_race(&mut self, pc: usize, at: Address, writes: bool, active: &Active<'_>) {
        let space = self.launch.code.memories[at.memory].space;
        let (site, epoch) = (((pc + 1) << 10) as Mark, self.epochs[space as usize]);
        // When all threads use one address, any two of them tell the whole story.
        let uniform = self.registers.all[at.index].uniform;
        let count = if uniform && active.count > 2 { 2 } else { active.count };
        let active = &Active::new(&active.lanes[..count], false, false);
        self.registers.spread(at.index);
        let (registers, owner) = (&self.registers, self.index + 1);
        if space == Space::Workgroup {
            let shadow = &mut self.shadows[at.memory];
            if shadow.epoch != epoch {
                (shadow.epoch, shadow.written) = (epoch, false);
                shadow.forget_deferred();
            }
            if writes || shadow.deferred_indices.len() > MAX_DEFERRED {
                shadow.record_deferred();
                shadow.written |= writes;
            }
            if !shadow.written && active.is_contiguous() {
                shadow.deferred.push((site | active.start as Mark, at.offset, count));
                let indices = &registers.all[at.index].row[active.start..active.end];
                return shadow.deferred_indices.extend_from_slice(indices);
            }
            let (cells, len) = (&mut *shadow.cells, self.memories[at.memory].store.len());
            return for_addresses!(registers, at, active, |lane, address| {
                let mark = site | lane as Mark;
                if address < len
                    && let Some(first) = cells[address].record(1, epoch, mark, writes)
                {
                    return self.report(at.memory, address, Event { owner, ..first }, mark, writes);
                }
            });
        }
        let pages = &*self.launch.shadows[at.memory].0;
        let (indices, len) = (&*registers.all[at.index].row, self.memories[at.memory].locations());
        let mut i = 0;
        while i < count {
            let address = indices[active.lanes[i] as usize] as usize + at.offset;
            if address >= len {
                i += 1;
                continue;
            }
            let start = address / PAGE * PAGE;
            let end = len.min(start + PAGE);
            let mut page = pages[start / PAGE].lock().unwrap_or_else(PoisonError::into_inner);
            if page.is_empty() {
                *page = vec![Cell::default(); end - start].into();
            }
            let cells = &mut **page;
            while i < count {
                let lane = active.lanes[i];
                let address = indices[lane as usize] as usize + at.offset;
                if address < start || address >= end {
                    break;
                }
                if let Some(first) =
                    cells[address - start].record(owner, epoch, site | lane, writes)
                {
                    return self.report(at.memory, address, first, site | lane, writes);
                }
                i += 1;
            }
        }
    }

    fn report(&self, memory: usize, address: usize, first: Event, mark: Mark, writes: bool) {
        let (launch, address) = (self.launch, address as u32);
        let access = |event: Event| Access {
            span: launch.code.spans[(event.mark >> 10) as usize - 1],
            thread: launch.thread(event.owner - 1, event.mark & LANE),
            kind: event.kind,
        };
        let width = self.memories[memory].texture.map_or(1, |texture| texture.width);
        let memory = &launch.code.memories[memory];
        let path = match &memory.shape {
            Some(shape) => shape.path(address << u32::from(memory.halves)),
            None => vec![Step::Texel { x: address % width, y: address / width }],
        };
        let kind = if writes { AccessKind::Write } else { AccessKind::Read };
        let second = access(Event { owner: self.index + 1, mark, kind });
        let variable = memory.name.clone();
        launch.race.get_or_init(|| Race { variable, path, first: access(first), second });
    }
}
