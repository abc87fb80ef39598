//! Work that has not been submitted yet.

use std::ops::Range;
use std::sync::Arc;

use laneguard_interface::status::{FIRST_RECORD, RECORD_WORDS};

use super::facts::Gate;
use super::pipeline::Pipeline;
use super::recorded::Snapshot;
use super::staging::Staging;
use crate::kernel::{Kernel, Watched};
use crate::launch::dispatch::Plan;
use crate::ledger::Flow;
use crate::memory::Finding;
use crate::profile::Audience;

/// A batch with this many operations is full.
pub(super) const MOST_OPERATIONS: usize = 512;

/// A batch is full when it has used half of the arena or the records. No operation needs a half.
pub(super) const ARENA_BYTES: usize = 1 << 20;
pub(super) const RECORDS: u32 = 2 * MOST_OPERATIONS as u32;

pub(super) enum Command {
    Dispatch(DispatchCommand),
    Copy {
        from: wgpu::Buffer,
        from_offset: u64,
        to: wgpu::Buffer,
        to_offset: u64,
        bytes: u64,
    },
    Clear {
        buffer: wgpu::Buffer,
        range: Range<u64>,
    },
    /// A copy between a staging buffer and rows of a texture, in the buffer's direction.
    Rows {
        staging: Staging,
        texture: wgpu::Texture,
        level: u32,
        /// They are counted on through the slices or layers.
        rows: Range<u32>,
        pitch: u32,
    },
}

pub(super) struct DispatchCommand {
    pub pipeline: Arc<Pipeline>,
    pub bind_group: Arc<wgpu::BindGroup>,
    pub arguments: ArgumentsAt,
    pub grid: GridAt,
    /// The first of two timestamps to write.
    pub timestamp: Option<u32>,
}

pub(super) enum ArgumentsAt {
    /// These words of `Batch::immediates`.
    Immediates(Range<usize>),
    Arena(u32),
    /// The bind group holds them.
    Bound,
}

pub(super) enum GridAt {
    Host([u32; 3]),
    Arena(u32),
}

/// What is left to do for a launch, write or copy after it has run.
pub(super) struct Operation {
    pub flow: Flow,
    pub launch: Option<Launched>,
}

pub(super) struct Launched {
    pub kernel: &'static Kernel,
    pub record: Option<u32>,
    /// The plan, if it has late numbers, and the first of the records that tell them.
    pub late: Option<Box<(Plan, u32)>>,
    pub gates: Vec<Gate>,
    /// The variables that were watched, and the record with the report on them.
    pub watch: Option<(&'static [Watched], u32)>,
    pub timing: Option<(Audience, u32)>,
}

/// What a batch keeps alive until it has run.
#[derive(Clone, Copy, Default)]
pub(super) struct Load {
    pub operations: usize,
    pub staged: u64,
    /// Bytes allocated since the batch before, which may since have been dropped.
    pub allocated: u64,
}

#[derive(Default)]
pub(super) struct Batch {
    pub commands: Vec<Command>,
    pub operations: Vec<Operation>,
    pub immediates: Vec<u32>,
    /// Staging buffers to map once the batch has run.
    pub staging: Vec<Staging>,
    /// The kernel that owns the log. A launch that can print ends its batch.
    pub printer: Option<&'static Kernel>,
    /// The facts that this batch checks, each with the record that gets the answer.
    pub checks: Vec<(Arc<Finding>, u32)>,
    pub snapshots: Vec<Snapshot>,
    pub load: Load,
    pub arena: Vec<u8>,
    pub records: u32,
    pub timestamps: u32,
}

impl Batch {
    pub(super) fn is_full(&self) -> bool {
        self.operations.len() >= MOST_OPERATIONS
            || self.commands.len() >= 4 * MOST_OPERATIONS
            || self.arena.len() >= ARENA_BYTES / 2
            || self.records >= RECORDS / 2
            || self.printer.is_some()
            || self.load.staged >= super::staging::CHUNK_BYTES as u64
            || self.load.allocated >= 64 << 20
    }

    /// Puts bytes in the arena, padded with zeros to whole words, and returns their offset.
    pub(super) fn put(&mut self, bytes: &[u8], alignment: usize) -> u32 {
        let offset = self.arena.len().next_multiple_of(alignment);
        self.arena.resize(offset, 0);
        self.arena.extend_from_slice(bytes);
        self.arena.resize(self.arena.len().next_multiple_of(4), 0);
        offset as u32
    }

    /// What goes into one pass or one copy. Dispatches in a row share a pass, unless they are timed.
    pub(super) fn runs(&self) -> impl Iterator<Item = &[Command]> {
        let shares_pass = |command: &Command| {
            matches!(command, Command::Dispatch(DispatchCommand { timestamp: None, .. }))
        };
        self.commands.chunk_by(move |a, b| shares_pass(a) && shares_pass(b))
    }

    /// Reserves records in the status buffer, and returns the index of the first one's first word.
    pub(super) fn reserve_records(&mut self, count: u32) -> u32 {
        self.records += count;
        FIRST_RECORD + (self.records - count) * RECORD_WORDS
    }

    pub(super) fn reserve_timestamps(&mut self) -> u32 {
        self.timestamps += 2;
        self.timestamps - 2
    }

    pub(super) fn copy(
        &mut self,
        from: (&wgpu::Buffer, u64),
        to: (&wgpu::Buffer, u64),
        bytes: u64,
    ) {
        let ((from, from_offset), (to, to_offset)) =
            ((from.0.clone(), from.1), (to.0.clone(), to.1));
        self.commands.push(Command::Copy { from, from_offset, to, to_offset, bytes });
    }

    pub(super) fn note(&mut self, flow: Flow) {
        self.operations.push(Operation { flow, launch: None });
    }
}
