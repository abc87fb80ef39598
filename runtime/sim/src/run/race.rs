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
use crate::{Access, AccessKind, Race, Step, Watch};

/// An access within a workgroup, packed as `(pc + 1) << 10 | lane`. Zero is none.
type Mark = u32;

const LANE: Mark = (1 << 10) - 1;

/// Set in a write's mark once a barrier has followed it.
const EARLIER: Mark = 1 << 31;

/// Words under one lock.
const PAGE: usize = 1 << 10;

const MAX_RUNS: usize = 1 << 7;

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

/// Words that consecutive threads have always used together. Their cells differ only in that word
/// `start + i` has `i` more in each mark.
struct Run {
    start: usize,
    count: usize,
    cell: Cell,
}

/// Up to [`PAGE`] words: sorted runs while those describe it, and then a cell for each word.
#[derive(Default)]
struct Page {
    runs: Vec<Run>,
    cells: Box<[Cell]>,
}

impl Page {
    /// The one cell that stands for these words, if there can be one.
    fn run(&mut self, start: usize, count: usize) -> Option<&mut Cell> {
        let position = self.runs.partition_point(|run| run.start + run.count <= start);
        match self.runs.get(position) {
            Some(run) if (run.start, run.count) == (start, count) => {}
            Some(run) if run.start < start + count => return None,
            _ if self.runs.len() == MAX_RUNS => return None,
            _ => self.runs.insert(position, Run { start, count, cell: Cell::default() }),
        }
        Some(&mut self.runs[position].cell)
    }

    fn expand(&mut self, words: usize) {
        self.cells = vec![Cell::default(); words].into();
        for Run { start, count, cell } in std::mem::take(&mut self.runs) {
            for i in 0..count {
                let shift = |mark: Mark| if mark == 0 { 0 } else { mark + i as Mark };
                let (write, read, other_read) =
                    (shift(cell.write), shift(cell.read), shift(cell.other_read));
                self.cells[start + i] = Cell { write, read, other_read, ..cell };
            }
        }
    }
}

/// The cells of a buffer or a texture, which all cores share.
pub(super) struct DeviceShadow(Box<[Mutex<Page>]>);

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
        let name = &self.launch.code.memories[at.memory].name;
        let suspect = match self.launch.watch {
            Some(Watch::Pair(suspect)) if *name == suspect.variable => suspect,
            Some(Watch::Pair(_)) => return,
            Some(Watch::Variable(watched)) if name != watched => return,
            Some(Watch::Variable(_)) | None => return self.record(pc, at, writes, active),
        };
        for (workgroup_id, lane) in suspect.threads {
            if super::position(self.index, self.launch.grid) == workgroup_id
                && active.lanes.contains(&lane)
                && self
                    .path(at.memory, at.of(&self.registers, lane as usize))
                    .starts_with(&suspect.path)
            {
                self.record(pc, at, writes, &Active::new(&[lane], false, false));
            }
        }
    }

    fn record(&mut self, pc: usize, at: Address, writes: bool, active: &Active<'_>) {
        // When all threads use one address, any two of them tell the whole story.
        let uniform = self.registers.all[at.index].uniform;
        let count = if uniform && active.count > 2 { 2 } else { active.count };
        let active = &Active::new(&active.lanes[..count], false, false);
        self.registers.spread(at.index);
        let site = ((pc + 1) << 10) as Mark;
        match self.launch.code.memories[at.memory].space {
            Space::Workgroup => self.record_in_workgroup(at, site, writes, active),
            Space::Buffer | Space::Texture => self.record_in_device(at, site, writes, active),
        }
    }

    fn record_in_workgroup(&mut self, at: Address, site: Mark, writes: bool, active: &Active<'_>) {
        let (registers, owner, count) = (&self.registers, self.index + 1, active.count);
        let epoch = self.epochs[Space::Workgroup as usize];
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
        for_addresses!(registers, at, active, |lane, address| {
            let mark = site | lane as Mark;
            if address < len
                && let Some(first) = cells[address].record(1, epoch, mark, writes)
            {
                return self.report(at.memory, address, Event { owner, ..first }, mark, writes);
            }
        });
    }

    fn record_in_device(&mut self, at: Address, site: Mark, writes: bool, active: &Active<'_>) {
        let (registers, owner, count) = (&self.registers, self.index + 1, active.count);
        let epoch = self.epochs[self.launch.code.memories[at.memory].space as usize];
        let pages = &*self.launch.shadows[at.memory].0;
        let (indices, len) = (&*registers.all[at.index].row, self.memories[at.memory].locations);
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
            if page.cells.is_empty() {
                let (first_lane, mut length) = (active.lanes[i] as usize, 1);
                let most = (count - i).min(end - address);
                while length < most
                    && active.lanes[i + length] as usize == first_lane + length
                    && indices[first_lane + length] as usize + at.offset == address + length
                {
                    length += 1;
                }
                if let Some(cell) = page.run(address - start, length) {
                    let mark = site | first_lane as Mark;
                    if let Some(first) = cell.record(owner, epoch, mark, writes) {
                        return self.report(at.memory, address, first, mark, writes);
                    }
                    i += length;
                    continue;
                }
                page.expand(end - start);
            }
            let cells = &mut *page.cells;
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

    fn path(&self, memory: usize, address: usize) -> Vec<Step> {
        let width = self.memories[memory].texture.map_or(1, |texture| texture.width.max(1));
        let (memory, address) = (&self.launch.code.memories[memory], address as u32);
        match &memory.layout {
            Some(layout) if memory.packed && memory.halves => layout.path(address / 2),
            Some(layout) if memory.packed => {
                [layout.path(address / 4), vec![Step::Byte(address % 4)]].concat()
            }
            Some(layout) => layout.path(address << u32::from(memory.halves)),
            None => vec![Step::Texel { x: address % width, y: address / width }],
        }
    }

    fn report(&self, memory: usize, address: usize, first: Event, mark: Mark, writes: bool) {
        let (launch, path) = (self.launch, self.path(memory, address));
        let access = |event: Event| Access {
            span: launch.code.spans[(event.mark >> 10) as usize - 1],
            thread: launch.thread(event.owner - 1, event.mark & LANE),
            kind: event.kind,
        };
        let kind = if writes { AccessKind::Write } else { AccessKind::Read };
        let second = access(Event { owner: self.index + 1, mark, kind });
        let variable = launch.code.memories[memory].name.clone();
        launch.race.get_or_init(|| Race { variable, path, first: access(first), second });
    }
}
