//! Untyped device memory, and the transfers that either engine makes on it.

mod budget;
mod facts;
mod inbox;
mod lists;
mod view;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, RwLock};

pub(crate) use budget::{Budget, Request};
pub(crate) use facts::Finding;
pub(crate) use inbox::Inbox;
pub(crate) use lists::{ListKey, Lists};
pub(crate) use view::{Counter, View};

use crate::gpu::Engine;
use crate::ledger::{Coverage, Flow, Marks};
use crate::sync::Patience;
use crate::{Error, Gpu};

pub(crate) enum Storage {
    Buffer(wgpu::Buffer),
    Texture(wgpu::Texture),
    /// The simulator's buffers and textures.
    Host(RwLock<Vec<u32>>),
}

/// A piece of memory, under an identity that the cache of bind groups can key on.
pub(crate) struct Block {
    pub id: u64,
    pub storage: Storage,
    /// What it counts against the memory limit.
    bytes: u64,
    /// Whether a cached bind group may hold it.
    pub bound: AtomicBool,
    /// For scratch memory, how many of its first bytes are known to be zero.
    zeros: AtomicU64,
}

impl Block {
    fn new(storage: Storage, bytes: u64) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        Arc::new(Self {
            id,
            storage,
            bytes,
            bound: AtomicBool::new(false),
            zeros: AtomicU64::new(0),
        })
    }
}

/// The memory behind one buffer or texture.
pub(crate) struct Allocation {
    pub gpu: Gpu,
    pub block: Arc<Block>,
    pub marks: Marks,
    /// Bytes that hold data. The rest of the block is padding.
    pub size: u64,
    pooled: bool,
    /// Whether the application may use it through wgpu too.
    shared: AtomicBool,
    findings: facts::Findings,
}

impl Allocation {
    fn new(gpu: &Gpu, block: Arc<Block>, size: u64, pooled: bool) -> Arc<Self> {
        let (marks, shared, findings) = Default::default();
        Arc::new(Self { gpu: gpu.clone(), block, marks, size, pooled, shared, findings })
    }

    pub(crate) fn wrap(gpu: &Gpu, storage: Storage, size: u64) -> Arc<Self> {
        let allocation = Self::new(gpu, Block::new(storage, 0), size, false);
        allocation.share();
        allocation
    }

    pub(crate) fn share(&self) {
        self.shared.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_shared(&self) -> bool {
        self.shared.load(Ordering::Relaxed)
    }

    pub(crate) fn padded_size(&self) -> u64 {
        self.block.bytes.max(self.size)
    }

    /// Whether the two are the same memory, perhaps wrapped twice.
    pub(crate) fn is(&self, other: &Self) -> bool {
        match (&self.block.storage, &other.block.storage) {
            (Storage::Buffer(a), Storage::Buffer(b)) => a == b,
            (Storage::Texture(a), Storage::Texture(b)) => a == b,
            _ => self.block.id == other.block.id,
        }
    }

    /// An operation that writes this many bytes here, from `source` or from the host.
    pub(crate) fn flow_from(&self, source: Option<&Self>, bytes: u64) -> Flow {
        let coverage = if bytes >= self.size { Coverage::Whole } else { Coverage::Part };
        Flow::between(source.map(|source| &source.marks), &self.marks, coverage)
    }

    pub(crate) async fn read(
        &self,
        offset: u64,
        into: &mut Inbox<'_>,
        patience: Patience,
    ) -> Result<(), Error> {
        match self.gpu.engine() {
            Engine::Hardware(hardware) => hardware.read(self, offset, into, patience).await?,
            Engine::Simulator(simulator) => simulator.read(self, offset, into),
        }
        self.gpu.ledger().report_to_reader(&self.marks, patience)
    }

    pub(crate) async fn write(
        &self,
        offset: u64,
        data: &[u8],
        patience: Patience,
    ) -> Result<(), Error> {
        self.forget_facts();
        match self.gpu.engine() {
            Engine::Hardware(hardware) => hardware.write(self, offset, data, patience).await?,
            Engine::Simulator(simulator) => simulator.write(self, offset, data),
        }
        Ok(())
    }

    /// Repeats `pattern` over `range`.
    pub(crate) fn fill(&self, range: Range<u64>, pattern: &[u8]) -> Result<(), Error> {
        self.forget_facts();
        match self.gpu.engine() {
            _ if range.is_empty() => {}
            Engine::Hardware(hardware) => hardware.fill(self, range, pattern)?,
            Engine::Simulator(simulator) => simulator.fill(self, range, pattern),
        }
        Ok(())
    }

    pub(crate) fn copy_from(&self, to: u64, source: &Self, from: Range<u64>) -> Result<(), Error> {
        self.gpu.check_owns(source, "the source of a copy")?;
        if self.is(source) {
            return Err(Error::Aliased { subject: "the source and target of a copy".into() });
        }
        self.forget_facts();
        match self.gpu.engine() {
            _ if from.is_empty() => {}
            Engine::Hardware(hardware) => hardware.copy(source, from, self, to)?,
            Engine::Simulator(simulator) => simulator.copy(source, from, self, to),
        }
        Ok(())
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if self.pooled && !self.is_shared() {
            self.gpu.keep_for_reuse(self.block.clone());
        } else {
            self.gpu.release(&self.block);
        }
    }
}
