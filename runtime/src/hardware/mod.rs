//! Runs kernels through wgpu.
//!
//! Work gathers in a [`batch`], which is submitted when it is large, when something waits, or by
//! the [`pacer`] when the device runs short of work. Each submission maps a small receipt with
//! its panics, output and timestamps, and those are read in order by whichever thread next waits or launches.

mod batch;
mod encode;
#[cfg(not(target_arch = "wasm32"))]
mod exit;
mod facts;
mod helper;
mod lanes;
mod launch;
#[cfg_attr(target_arch = "wasm32", path = "page_pacer.rs")]
mod pacer;
mod parallel;
mod pipeline;
mod queue;
mod receipt;
mod recorded;
mod scopes;
mod signal;
mod staging;
mod texture;
mod transfer;
mod watch;

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use wgpu::BufferUsages;

pub(crate) use pacer::Paced;

use crate::Error;
use crate::assembly::Cache;
use crate::gpu::Common;
use crate::memory::{Allocation, Block, Storage};
use crate::sync::lock;

pub(crate) struct Hardware {
    device: wgpu::Device,
    queue: wgpu::Queue,
    common: Arc<Common>,
    lost: AtomicBool,
    fixtures: OnceLock<encode::Fixtures>,
    helpers: helper::Helpers,
    lanes: lanes::Verdicts,
    pub pipelines: Cache<pipeline::Pipeline>,
    /// Set only by [`crate::Gpu::set_checks`].
    pub skips_checks: AtomicBool,
    poller: signal::Poller,
    scopes: scopes::Scopes,
    staging: staging::Pool,
    /// No `Allocation` may be dropped while this is held.
    state: Mutex<queue::State>,
}

impl Hardware {
    pub(crate) fn new(device: wgpu::Device, queue: wgpu::Queue, common: Arc<Common>) -> Self {
        let (lost, fixtures, helpers, lanes, pipelines, skips_checks, poller, staging, state) =
            Default::default();
        Self {
            device,
            queue,
            common,
            lost,
            fixtures,
            helpers,
            lanes,
            pipelines,
            skips_checks,
            poller,
            scopes: Default::default(),
            staging,
            state,
        }
    }

    pub(crate) fn device_and_queue(&self) -> (&wgpu::Device, &wgpu::Queue) {
        (&self.device, &self.queue)
    }

    /// The device can bind a buffer at any multiple of this.
    fn alignment(&self) -> usize {
        let limits = &self.common.limits;
        let least = wgpu::Limits::defaults().min_storage_buffer_offset_alignment;
        limits
            .min_storage_buffer_offset_alignment
            .max(limits.min_uniform_buffer_offset_alignment)
            .max(least) as usize
    }

    fn check_alive(&self) -> Result<(), Error> {
        if self.lost.load(Ordering::Relaxed) { Err(Error::DeviceLost) } else { Ok(()) }
    }

    /// wgpu reports a lost device to one callback, which is the application's. Here it shows as a
    /// sound buffer that cannot be mapped.
    fn lose(&self) -> Error {
        self.lost.store(true, Ordering::Relaxed);
        Error::DeviceLost
    }

    fn guard<T>(&self, subject: &dyn fmt::Display, calls: impl FnOnce() -> T) -> Result<T, Error> {
        self.scopes.guard(&self.device, subject, calls)
    }

    fn allocate<T>(
        &self,
        subject: &dyn fmt::Display,
        bytes: u64,
        create: impl FnOnce() -> T,
    ) -> Result<T, Error> {
        self.check_alive()?;
        self.guard(subject, create).map_err(|error| match error {
            Error::OutOfMemory { .. } => Error::out_of_memory(subject, bytes),
            other => other,
        })
    }

    fn raw_buffer(
        &self,
        subject: &dyn fmt::Display,
        size: u64,
        usage: BufferUsages,
    ) -> Result<wgpu::Buffer, Error> {
        let mapped_at_creation = usage.contains(BufferUsages::MAP_WRITE);
        let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation };
        self.allocate(subject, size, || self.device.create_buffer(&descriptor))
    }

    pub(crate) fn create_buffer(
        &self,
        subject: &dyn fmt::Display,
        bytes: u64,
    ) -> Result<Storage, Error> {
        let copies = BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let draws = BufferUsages::VERTEX | BufferUsages::INDEX | BufferUsages::INDIRECT;
        let usage = BufferUsages::STORAGE | BufferUsages::UNIFORM | copies | draws;
        let buffer = self.raw_buffer(subject, bytes, usage)?;
        lock(&self.state).batch.load.allocated += bytes;
        Ok(Storage::Buffer(buffer))
    }

    /// Lets the application use an allocation through wgpu from now on.
    pub(crate) fn share(&self, allocation: &Allocation) -> Result<(), Error> {
        allocation.share();
        self.flush()
    }

    /// Drops the bind groups that would keep a block alive.
    pub(crate) fn forget(&self, block: &Block) {
        if block.bound.load(Ordering::Relaxed) {
            lock(&self.state).bind_groups.forget(block.id);
        }
    }
}

impl Allocation {
    pub(crate) fn buffer(&self) -> &wgpu::Buffer {
        match &self.block.storage {
            Storage::Buffer(buffer) => buffer,
            _ => unreachable!("a buffer on a wgpu device is a wgpu buffer"),
        }
    }

    pub(crate) fn texture(&self) -> &wgpu::Texture {
        match &self.block.storage {
            Storage::Texture(texture) => texture,
            _ => unreachable!("a texture on a wgpu device is a wgpu texture"),
        }
    }
}

pub(crate) fn require_usage(buffer: &wgpu::Buffer, usage: BufferUsages) -> Result<(), Error> {
    if buffer.usage().contains(usage) {
        return Ok(());
    }
    Err(Error::unsupported(format!(
        "a wgpu buffer needs {usage:?} for this, and has only {:?}",
        buffer.usage()
    )))
}
