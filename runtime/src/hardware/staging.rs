//! Reusable buffers that the host can map. Fresh ones cost a page fault for every 4 KiB.

use wgpu::{BufferUsages, MapMode};

use super::Hardware;
use super::signal::{Outcome, Signal};
use crate::Error;
use crate::sync::lock;

/// Large transfers go in pieces of this size, so that the host's copying overlaps the device's.
pub(super) const CHUNK_BYTES: usize = 4 << 20;

/// How many pieces one thread may have on their way at once.
pub(super) const CHUNKS_IN_FLIGHT: usize = 2;

/// How many threads may share a transfer.
pub(super) const MOST_COPIERS: usize = 4;

const SMALLEST_BYTES: u64 = 4096;
const MOST_POOLED_BYTES: u64 = (3 * MOST_COPIERS * CHUNKS_IN_FLIGHT * CHUNK_BYTES) as u64;
const MOST_POOLED_BUFFERS: usize = 256;

#[derive(Clone)]
pub(super) struct Staging {
    pub buffer: wgpu::Buffer,
    pub mode: MapMode,
    /// Raised when the buffer is mapped after its use.
    pub signal: Signal,
}

impl Staging {
    /// Maps the buffer again once the commands of `encoder` have run.
    pub(super) fn map_after(&self, encoder: &wgpu::CommandEncoder) {
        encoder.map_buffer_on_submit(&self.buffer, self.mode, .., self.signal.callback());
    }

    /// The bytes read back, once the signal is raised.
    pub(super) fn contents(&self) -> Result<wgpu::BufferView, Error> {
        match self.signal.outcome() {
            Some(Outcome::Mapped) => {
                self.buffer.get_mapped_range(..).map_err(|_| Error::DeviceLost)
            }
            _ => Err(Error::DeviceLost),
        }
    }
}

/// Idle staging buffers, oldest first. They are kept mapped.
#[derive(Default)]
pub(super) struct Pool(std::sync::Mutex<Vec<Staging>>);

impl Pool {
    pub(super) fn put(&self, staging: Staging) {
        let mut idle = lock(&self.0);
        idle.push(staging);
        while idle.len() > MOST_POOLED_BUFFERS
            || idle.iter().map(|staging| staging.buffer.size()).sum::<u64>() > MOST_POOLED_BYTES
        {
            idle.remove(0);
        }
    }
}

impl Hardware {
    /// A buffer of at least `bytes`: mapped if it is for writing, unmapped if it is for reading.
    pub(super) fn staging(&self, mode: MapMode, bytes: u64) -> Result<Staging, Error> {
        let largest = self.common.limits.max_buffer_size & !7;
        let size = bytes.next_power_of_two().max(SMALLEST_BYTES).min(largest);
        let fits = |idle: &Staging| {
            idle.mode == mode
                && idle.buffer.size() == size
                && idle.signal.outcome() == Some(Outcome::Mapped)
        };
        let reused = {
            let mut idle = lock(&self.staging.0);
            idle.iter().rposition(fits).map(|found| idle.remove(found).buffer)
        };
        let subject = &"staging memory";
        let buffer = match (reused, mode) {
            (Some(buffer), MapMode::Write) => buffer,
            (Some(buffer), MapMode::Read) => {
                self.unmap(&buffer);
                buffer
            }
            (None, MapMode::Write) => {
                self.raw_buffer(subject, size, BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC)?
            }
            (None, MapMode::Read) => {
                self.raw_buffer(subject, size, BufferUsages::MAP_READ | BufferUsages::COPY_DST)?
            }
        };
        Ok(Staging { buffer, mode, signal: Signal::default() })
    }

    /// A staging buffer of `bytes` that `write` has filled, ready for the device to copy from.
    pub(super) fn stage(
        &self,
        bytes: usize,
        write: impl FnOnce(&mut wgpu::BufferViewMut),
    ) -> Result<Staging, Error> {
        let bytes = (bytes as u64).next_multiple_of(8);
        let staging = self.staging(MapMode::Write, bytes)?;
        write(&mut staging.buffer.get_mapped_range_mut(..bytes).map_err(|_| self.lose())?);
        self.unmap(&staging.buffer);
        Ok(staging)
    }

    /// This fails only on a lost device, which the submission that follows finds.
    fn unmap(&self, buffer: &wgpu::Buffer) {
        let _ignore_errors = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        buffer.unmap();
    }
}
