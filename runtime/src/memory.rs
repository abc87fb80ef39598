//! Untyped device memory: who owns it, how much there is, and views of it.

use std::fmt;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, RwLock};

use crate::failure::Marks;
use crate::gpu::Engine;
use crate::inbox::Inbox;
use crate::sync::{Patience, lock};
use crate::{Error, Gpu, Limit};

/// The most bytes of scratch memory kept for reuse.
const MOST_POOLED_BYTES: u64 = 1 << 30;
const MOST_POOLED_BLOCKS: usize = 64;

pub(crate) enum Storage {
    Buffer(wgpu::Buffer),
    Texture(wgpu::TextureView),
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
}

impl Block {
    fn new(storage: Storage, bytes: u64) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        Arc::new(Self { id, storage, bytes, bound: AtomicBool::new(false) })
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
}

impl Allocation {
    fn new(gpu: &Gpu, block: Arc<Block>, size: u64, pooled: bool) -> Arc<Self> {
        let (marks, shared) = (Marks::default(), AtomicBool::new(false));
        Arc::new(Self { gpu: gpu.clone(), block, marks, size, pooled, shared })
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
            (Storage::Texture(a), Storage::Texture(b)) => a.texture() == b.texture(),
            _ => self.block.id == other.block.id,
        }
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
        self.gpu.ledger().report_to_reader(&self.marks)
    }

    pub(crate) async fn write(
        &self,
        offset: u64,
        data: &[u8],
        patience: Patience,
    ) -> Result<(), Error> {
        match self.gpu.engine() {
            Engine::Hardware(hardware) => hardware.write(self, offset, data, patience).await?,
            Engine::Simulator(simulator) => simulator.write(self, offset, data),
        }
        Ok(())
    }

    /// Repeats `pattern` over `range`.
    pub(crate) fn fill(&self, range: Range<u64>, pattern: &[u8]) -> Result<(), Error> {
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

/// The memory that one `Gpu` holds.
#[derive(Default)]
pub(crate) struct Budget {
    limit: Option<u64>,
    used: AtomicU64,
    /// Scratch blocks, least recently used first. The queue's order makes their reuse safe.
    pool: Mutex<Vec<Arc<Block>>>,
}

impl Budget {
    pub(crate) fn new(limit: Option<u64>) -> Self {
        Self { limit, ..Self::default() }
    }
}

/// What to allocate.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub element: &'static str,
    pub element_size: usize,
    pub len: usize,
    pub header: u64,
}

impl Request {
    pub(crate) fn of<T>(len: usize) -> Self {
        Self { element: std::any::type_name::<T>(), element_size: size_of::<T>(), len, header: 0 }
    }

    fn bytes(self, len: usize) -> u64 {
        (len as u64).saturating_mul(self.element_size as u64).saturating_add(self.header)
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a buffer of {} `{}`", self.len, self.element)
    }
}

impl Gpu {
    /// Bytes held by this `Gpu`'s live buffers and textures, and by scratch memory kept for reuse.
    ///
    /// ```
    /// # let gpu = laneguard::Gpu::new()?;
    /// let buffer = gpu.zeroed::<u32>(1024)?;
    /// assert_eq!(gpu.memory_in_use(), 4096);
    /// drop(buffer);
    /// assert_eq!(gpu.memory_in_use(), 0);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    pub fn memory_in_use(&self) -> u64 {
        self.budget().used.load(Ordering::Relaxed)
    }

    /// Bytes to allocate: room for one element at least, as wgpu cannot bind less.
    fn padded_size(&self, request: Request) -> Result<u64, Error> {
        let (bytes, most) = (request.bytes(request.len.max(1)), self.limits().max_buffer_size & !3);
        Limit::BufferSize.check(request, bytes, most)?;
        Ok(bytes.max(1).next_multiple_of(16).min(most))
    }

    pub(crate) fn allocate(&self, request: Request) -> Result<Arc<Allocation>, Error> {
        let block = self.buffer_block(request, self.padded_size(request)?)?;
        Ok(Allocation::new(self, block, request.bytes(request.len), false))
    }

    pub(crate) fn allocate_scratch(&self, request: Request) -> Result<Arc<Allocation>, Error> {
        // Sizes go in steps of an eighth, so that similar requests share blocks.
        let needed = self.padded_size(request)?;
        let step = (needed.next_power_of_two() / 8).max(256);
        let bytes = needed.next_multiple_of(step).min(self.limits().max_buffer_size & !3);
        let reused = {
            let mut pool = lock(&self.budget().pool);
            pool.iter().rposition(|block| block.bytes == bytes).map(|found| pool.remove(found))
        };
        let block = reused.map_or_else(|| self.buffer_block(request, bytes), Ok)?;
        Ok(Allocation::new(self, block, request.bytes(request.len), true))
    }

    pub(crate) fn allocate_texture(
        &self,
        subject: &dyn fmt::Display,
        bytes: u64,
        create: impl Fn() -> Result<Storage, Error>,
    ) -> Result<Arc<Allocation>, Error> {
        Ok(Allocation::new(self, self.block(subject, bytes, create)?, bytes, false))
    }

    fn buffer_block(&self, request: Request, bytes: u64) -> Result<Arc<Block>, Error> {
        self.block(&request, bytes, || match self.engine() {
            Engine::Hardware(hardware) => hardware.create_buffer(&request, bytes),
            Engine::Simulator(simulator) => simulator.create(&request, bytes),
        })
    }

    fn block(
        &self,
        subject: &dyn fmt::Display,
        bytes: u64,
        create: impl Fn() -> Result<Storage, Error>,
    ) -> Result<Arc<Block>, Error> {
        let Budget { limit, used, pool } = self.budget();
        let attempt = || {
            let reserve = |used: u64| used.checked_add(bytes).filter(|&n| n <= limit.unwrap_or(n));
            if used.try_update(Ordering::Relaxed, Ordering::Relaxed, reserve).is_err() {
                let subject = subject.to_string();
                return Err(Error::OutOfMemory { subject, bytes: Some(bytes), limit: *limit });
            }
            create().inspect_err(|_| _ = used.fetch_sub(bytes, Ordering::Relaxed))
        };
        let storage = match attempt() {
            // Scratch blocks, and dropped buffers that queued work still uses, may be in the way.
            Err(Error::OutOfMemory { .. }) => {
                let pooled = std::mem::take(&mut *lock(pool));
                pooled.into_iter().for_each(|block| self.release(&block));
                pollster::block_on(self.finish_work(Patience::Block))?;
                attempt()
            }
            first => first,
        }?;
        Ok(Block::new(storage, bytes))
    }

    fn keep_for_reuse(&self, block: Arc<Block>) {
        let mut pool = lock(&self.budget().pool);
        pool.push(block);
        while pool.len() > MOST_POOLED_BLOCKS
            || pool.iter().map(|block| block.bytes).sum::<u64>() > MOST_POOLED_BYTES
        {
            self.release(&pool.remove(0));
        }
    }

    fn release(&self, block: &Block) {
        self.budget().used.fetch_sub(block.bytes, Ordering::Relaxed);
        if let Engine::Hardware(hardware) = self.engine() {
            hardware.forget(block);
        }
    }
}

/// A run of elements in an allocation.
#[derive(Clone)]
pub(crate) struct View {
    pub allocation: Arc<Allocation>,
    /// The byte offset of element 0 of the allocation, which any device can bind at.
    pub base: u64,
    pub element_size: usize,
    pub start: usize,
    /// With a counter, the most that the length can be.
    pub len: usize,
    pub counter: Option<Counter>,
}

/// A `u32` on the device that holds a view's length.
#[derive(Clone)]
pub(crate) struct Counter {
    pub allocation: Arc<Allocation>,
    pub offset: u64,
}

impl View {
    pub(crate) fn whole(allocation: Arc<Allocation>, request: Request) -> Self {
        let Request { element_size, len, header, .. } = request;
        Self { allocation, base: header, element_size, start: 0, len, counter: None }
    }

    pub(crate) fn bytes(&self) -> Range<u64> {
        let at = |index: usize| self.base + index as u64 * self.element_size as u64;
        at(self.start)..at(self.start + self.len)
    }

    /// The offset and size to bind, and the index of the view's first element in that binding.
    pub(crate) fn window(&self, alignment: u64) -> (u64, u64, u64) {
        let element = (self.element_size as u64).max(1);
        if self.len == 0 || self.element_size == 0 {
            return (self.base, element.next_multiple_of(4), 0);
        }
        // The alignment is a power of two, so this many elements make the least common multiple.
        let stride = alignment >> element.trailing_zeros().min(alignment.trailing_zeros());
        let start = self.start as u64 & (stride - 1);
        let bytes = self.bytes();
        let offset = bytes.start - start * element;
        (offset, (bytes.end - offset).next_multiple_of(4), start)
    }

    pub(crate) fn require_host_length(&self, action: &str) -> Result<(), Error> {
        match self.counter {
            None => Ok(()),
            Some(_) => Err(Error::unsupported(format!(
                "a list whose length is only known on the device cannot be {action}"
            ))),
        }
    }

    /// The length, read from the device if that is where it is kept.
    pub(crate) async fn current_len(&self, patience: Patience) -> Result<usize, Error> {
        let Some(counter) = &self.counter else { return Ok(self.len) };
        let mut word = [0; 4];
        counter.allocation.read(counter.offset, &mut Inbox::over(&mut word), patience).await?;
        let (needed, capacity) = (u32::from_ne_bytes(word) as usize, self.len);
        if needed > capacity {
            return Err(Error::Overflow { subject: "an append buffer".into(), needed, capacity });
        }
        Ok(needed)
    }
}
