//! Allocating within a `Gpu`'s memory limit, and reusing scratch memory.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use super::{Allocation, Block, Storage};
use crate::gpu::Engine;
use crate::platform::IS_BROWSER;
use crate::sync::{Patience, lock};
use crate::{Error, Gpu, Limit};

/// The most bytes of scratch memory kept for reuse.
/// The pool keeps this much, or this many times its largest block: what one large sort takes.
const POOLED_BYTES: u64 = 1 << 30;
const POOLED_LARGEST: u64 = 8;
const MOST_POOLED_BLOCKS: usize = 64;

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
        let allocation = self.reuse(request)?;
        allocation.block.zeros.store(0, Ordering::Relaxed);
        Ok(allocation)
    }

    /// Scratch memory for the runtime's own shaders.
    pub(crate) fn allocate_words(
        &self,
        subject: &dyn fmt::Display,
        words: u64,
    ) -> Result<Arc<Allocation>, Error> {
        self.allocate_scratch(Request::of::<u32>(words as usize)).map_err(|error| match error {
            Error::OutOfMemory { bytes, limit, .. } => {
                Error::OutOfMemory { subject: subject.to_string(), bytes, limit }
            }
            other => other,
        })
    }

    /// Scratch memory that is zero. It is a piece of a longer block, so one clearing serves many calls.
    #[cfg(feature = "algo")]
    pub(crate) fn allocate_zeros(&self, request: Request) -> Result<super::View, Error> {
        const MOST_PIECES: u64 = 32;
        const MOST_BYTES: u64 = 16 << 20;

        let alignment = self.limits().min_storage_buffer_offset_alignment.max(256);
        let piece = self.padded_size(request)?.next_multiple_of(alignment.into());
        let bytes = piece * (MOST_BYTES / piece).clamp(1, MOST_PIECES);
        let allocation = self.reuse(Request::of::<u8>(bytes as usize))?;
        let mut zeros = allocation.block.zeros.load(Ordering::Relaxed);
        if zeros < piece {
            allocation.fill(0..bytes, &[0; 4])?;
            zeros = bytes;
        }
        allocation.block.zeros.store(zeros - piece, Ordering::Relaxed);
        Ok(super::View::whole(allocation, Request { header: zeros - piece, ..request }))
    }

    fn reuse(&self, request: Request) -> Result<Arc<Allocation>, Error> {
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
                if !IS_BROWSER {
                    pollster::block_on(self.finish_work(Patience::Block))?;
                }
                attempt()
            }
            first => first,
        }?;
        Ok(Block::new(storage, bytes))
    }

    pub(super) fn keep_for_reuse(&self, block: Arc<Block>) {
        let mut pool = lock(&self.budget().pool);
        pool.push(block);
        let most =
            pool.iter().map(|block| POOLED_LARGEST * block.bytes).fold(POOLED_BYTES, u64::max);
        while pool.len() > MOST_POOLED_BLOCKS
            || pool.iter().map(|block| block.bytes).sum::<u64>() > most
        {
            self.release(&pool.remove(0));
        }
    }

    pub(super) fn release(&self, block: &Block) {
        self.budget().used.fetch_sub(block.bytes, Ordering::Relaxed);
        if let Engine::Hardware(hardware) = self.engine() {
            hardware.forget(block);
        }
    }
}
