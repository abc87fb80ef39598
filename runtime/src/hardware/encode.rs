//! Turns a batch into wgpu commands.
//!
//! A batch is self-contained: it loads the arena, clears its part of the status buffer, runs, and
//! copies the status to a receipt. So all batches share those two buffers, also a batch that is
//! recorded into the application's encoder and runs at a time of its choosing.

use std::sync::{Arc, OnceLock};

use laneguard_interface::status::{FIRST_RECORD, RECORD_WORDS};
use wgpu::{BufferUsages, MapMode};

use super::Hardware;
use super::batch::{
    ARENA_BYTES, ArgumentsAt, Batch, Command, DispatchCommand, GridAt, Load, MOST_OPERATIONS,
    Operation, RECORDS,
};
use super::recorded::{NOT_RUN, Recorded, Snapshot};
use super::signal::Signal;
use super::staging::Staging;
use crate::Error;
use crate::kernel::Kernel;

/// Each launch may be timed at its start and at its end.
const TIMESTAMPS: u32 = 2 * MOST_OPERATIONS as u32;

const FIRST_RECORD_BYTE: u64 = FIRST_RECORD as u64 * 4;

/// The device objects that all batches share.
pub(super) struct Fixtures {
    /// Argument blocks, small writes and the jobs of helper shaders.
    pub arena: wgpu::Buffer,
    pub status: wgpu::Buffer,
    /// Made for the first timed launch, as Metal has only 32 query sets for a process.
    timestamps: OnceLock<(wgpu::QuerySet, wgpu::Buffer)>,
}

/// Where the parts of a receipt are, in words. The records come first.
#[derive(Clone, Copy)]
pub(super) struct Sections {
    pub timestamps: usize,
    pub log: usize,
    end: usize,
}

impl Sections {
    fn of(batch: &Batch) -> Self {
        let timestamps = (batch.records * RECORD_WORDS) as usize;
        let log = timestamps + 2 * batch.timestamps as usize;
        let printed = if batch.printer.is_some() { FIRST_RECORD as usize } else { 0 };
        Self { timestamps, log, end: log + printed }
    }

    fn bytes(self) -> [u64; 3] {
        [self.timestamps, self.log, self.end].map(|words| words as u64 * 4)
    }
}

/// A batch that has been encoded.
pub(super) struct Encoded {
    pub operations: Vec<Operation>,
    pub uploads: Vec<Staging>,
    pub printer: Option<&'static Kernel>,
    pub snapshots: Vec<Snapshot>,
    pub load: Load,
    pub sections: Sections,
    pub ending: Result<Ending, Error>,
}

/// How the host learns that a batch has run.
pub(super) struct Ending {
    pub signal: Signal,
    pub receipt: Option<Staging>,
}

impl Hardware {
    pub(super) fn fixtures(&self) -> Result<&Fixtures, Error> {
        if let Some(fixtures) = self.fixtures.get() {
            return Ok(fixtures);
        }
        let subject = &"the runtime's own buffers";
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let arena_usage = usage | BufferUsages::UNIFORM | BufferUsages::INDIRECT;
        let arena = self.raw_buffer(subject, ARENA_BYTES as u64, arena_usage)?;
        let status_words = FIRST_RECORD + RECORDS * RECORD_WORDS;
        let status = self.raw_buffer(subject, u64::from(status_words) * 4, usage)?;
        Ok(self.fixtures.get_or_init(|| Fixtures { arena, status, timestamps: OnceLock::new() }))
    }

    fn prepare_timestamps(&self, fixtures: &Fixtures) -> Result<(), Error> {
        if fixtures.timestamps.get().is_none() {
            let (subject, ty, count) =
                (&"a profiler's clock", wgpu::QueryType::Timestamp, TIMESTAMPS);
            let descriptor = wgpu::QuerySetDescriptor { label: None, ty, count };
            let queries = self.guard(subject, || self.device.create_query_set(&descriptor))?;
            let usage = BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC;
            _ = fixtures
                .timestamps
                .set((queries, self.raw_buffer(subject, u64::from(count) * 8, usage)?));
        }
        Ok(())
    }

    pub(super) fn encode(&self, mut batch: Batch, encoder: &mut wgpu::CommandEncoder) -> Encoded {
        let ending = self.encode_own(&mut batch, encoder);
        Encoded::of(batch, ending)
    }

    fn encode_own(
        &self,
        batch: &mut Batch,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<Ending, Error> {
        let (len, [.., bytes]) = (batch.arena.len(), Sections::of(batch).bytes());
        let stage = || self.stage(len, |to| to.slice(..len).copy_from_slice(&batch.arena));
        let arena = (len > 0).then(stage).transpose()?;
        self.encode_commands(batch, arena.as_ref().map(|staged| (&staged.buffer, 0)), encoder)?;
        batch.staging.extend(arena);
        batch.staging.iter().for_each(|staging| staging.map_after(encoder));
        // With nothing to tell, the mapping of any buffer in the batch shows that it has run.
        if let Some(staging) = batch.staging.last().filter(|_| bytes == 0) {
            return Ok(Ending { signal: staging.signal.clone(), receipt: None });
        }
        let receipt = self.staging(MapMode::Read, bytes)?;
        if bytes == 0 {
            encoder.copy_buffer_to_buffer(&self.fixtures()?.status, 0, &receipt.buffer, 0, 4);
        }
        self.fixtures()?.encode_receipt(batch, (&receipt.buffer, 0), encoder);
        receipt.map_after(encoder);
        Ok(Ending { signal: receipt.signal.clone(), receipt: Some(receipt) })
    }

    /// Encodes a batch for the application to submit.
    pub(super) fn encode_recorded(
        &self,
        batch: Batch,
        recorded: &mut Recorded,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<(), Error> {
        let (len, [.., bytes]) = (batch.arena.len() as u64, Sections::of(&batch).bytes());
        let arena =
            (len > 0).then(|| recorded.uploads.take(self, &batch.arena, len)).transpose()?;
        let (stamp, signal) = (NOT_RUN.len() as u64, Signal::default());
        let receipt = recorded.receipts.take(self, &NOT_RUN, stamp + bytes)?;
        self.encode_commands(
            &batch,
            arena.as_ref().map(|slot| (&slot.page, slot.bytes.start)),
            encoder,
        )?;
        self.fixtures()?.encode_receipt(
            &batch,
            (&receipt.page, receipt.bytes.start + stamp),
            encoder,
        );
        encoder.clear_buffer(&receipt.page, receipt.bytes.start, Some(stamp));
        let raise = signal.callback();
        encoder.on_submitted_work_done(move || raise(Ok(())));
        let ending = Ending { signal: signal.clone(), receipt: None };
        recorded.add(Encoded::of(batch, Ok(ending)), receipt, signal);
        Ok(())
    }

    /// `arena` is where the contents of the batch's arena lie, if it has any.
    fn encode_commands(
        &self,
        batch: &Batch,
        arena: Option<(&wgpu::Buffer, u64)>,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<(), Error> {
        let (fixtures, [records, log_at, end]) = (self.fixtures()?, Sections::of(batch).bytes());
        if batch.timestamps > 0 {
            self.prepare_timestamps(fixtures)?;
        }
        if let Some((buffer, at)) = arena {
            encoder.copy_buffer_to_buffer(buffer, at, &fixtures.arena, 0, batch.arena.len() as u64);
        }
        if records > 0 {
            let log = end - log_at;
            encoder.clear_buffer(&fixtures.status, FIRST_RECORD_BYTE - log, Some(log + records));
        }
        batch.runs().for_each(|run| fixtures.encode_run(run, &batch.immediates, encoder));
        Ok(())
    }
}

impl Encoded {
    fn of(batch: Batch, ending: Result<Ending, Error>) -> Self {
        let sections = Sections::of(&batch);
        let Batch { operations, mut staging, printer, snapshots, load, .. } = batch;
        // Whoever reads a download returns it to the pool.
        staging.retain(|staging| staging.mode == MapMode::Write);
        let load = Load { operations: operations.len(), ..load };
        Self { operations, uploads: staging, printer, snapshots, load, sections, ending }
    }
}

impl Fixtures {
    fn encode_receipt(
        &self,
        batch: &Batch,
        (to, at): (&wgpu::Buffer, u64),
        encoder: &mut wgpu::CommandEncoder,
    ) {
        let [records, log_at, end] = Sections::of(batch).bytes();
        if records > 0 {
            encoder.copy_buffer_to_buffer(&self.status, FIRST_RECORD_BYTE, to, at, records);
        }
        if let Some((queries, resolved)) = self.timestamps.get().filter(|_| log_at > records) {
            encoder.resolve_query_set(queries, 0..batch.timestamps, resolved, 0);
            encoder.copy_buffer_to_buffer(resolved, 0, to, at + records, log_at - records);
        }
        if end > log_at {
            encoder.copy_buffer_to_buffer(&self.status, 0, to, at + log_at, end - log_at);
        }
    }

    /// Encodes one command, or several dispatches.
    fn encode_run(&self, run: &[Command], immediates: &[u32], encoder: &mut wgpu::CommandEncoder) {
        match &run[0] {
            Command::Dispatch(first) => {
                let timed = first.timestamp.zip(self.timestamps.get());
                let timestamp_writes =
                    timed.map(|(index, (query_set, _))| wgpu::ComputePassTimestampWrites {
                        query_set,
                        beginning_of_pass_write_index: Some(index),
                        end_of_pass_write_index: Some(index + 1),
                    });
                let descriptor = wgpu::ComputePassDescriptor { label: None, timestamp_writes };
                self.encode_pass(run, immediates, &mut encoder.begin_compute_pass(&descriptor));
            }
            Command::Copy { from, from_offset, to, to_offset, bytes } => {
                encoder.copy_buffer_to_buffer(from, *from_offset, to, *to_offset, *bytes);
            }
            Command::Clear { buffer, range } => {
                encoder.clear_buffer(buffer, range.start, Some(range.end - range.start));
            }
            Command::Rows { staging, texture, level, rows, pitch } => {
                let whole = texture.size().mip_level_size(*level, texture.dimension());
                for z in rows.start / whole.height..rows.end.div_ceil(whole.height) {
                    let top = z * whole.height;
                    let (first, end) = (rows.start.max(top), rows.end.min(top + whole.height));
                    let layout = wgpu::TexelCopyBufferLayout {
                        offset: u64::from(first - rows.start) * u64::from(*pitch),
                        bytes_per_row: Some(*pitch),
                        rows_per_image: None,
                    };
                    let buffer = wgpu::TexelCopyBufferInfo { buffer: &staging.buffer, layout };
                    let origin = wgpu::Origin3d { x: 0, y: first - top, z };
                    let image = wgpu::TexelCopyTextureInfo {
                        origin,
                        mip_level: *level,
                        ..texture.as_image_copy()
                    };
                    let size =
                        wgpu::Extent3d { height: end - first, depth_or_array_layers: 1, ..whole };
                    match staging.mode {
                        MapMode::Write => encoder.copy_buffer_to_texture(buffer, image, size),
                        MapMode::Read => encoder.copy_texture_to_buffer(image, buffer, size),
                    }
                }
            }
        }
    }

    fn encode_pass(&self, run: &[Command], immediates: &[u32], pass: &mut wgpu::ComputePass<'_>) {
        let mut previous: Option<&DispatchCommand> = None;
        for command in run {
            let Command::Dispatch(dispatch) = command else { continue };
            let same_pipeline =
                previous.is_some_and(|p| Arc::ptr_eq(&p.pipeline, &dispatch.pipeline));
            let same_group =
                previous.is_some_and(|p| Arc::ptr_eq(&p.bind_group, &dispatch.bind_group));
            previous = Some(dispatch);
            if !same_pipeline {
                pass.set_pipeline(&dispatch.pipeline.raw);
            }
            match &dispatch.arguments {
                ArgumentsAt::Arena(offset) => {
                    pass.set_bind_group(0, &*dispatch.bind_group, &[*offset]);
                }
                _ if same_group => {}
                _ => pass.set_bind_group(0, &*dispatch.bind_group, &[]),
            }
            if let ArgumentsAt::Immediates(words) = &dispatch.arguments {
                pass.set_immediates(0, bytemuck::cast_slice(&immediates[words.clone()]));
            }
            match dispatch.grid {
                GridAt::Host([x, y, z]) => pass.dispatch_workgroups(x, y, z),
                GridAt::Arena(at) => pass.dispatch_workgroups_indirect(&self.arena, at.into()),
            }
        }
    }
}
