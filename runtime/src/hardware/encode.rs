//! Turns a batch into wgpu commands.
//!
//! A batch is self-contained: it loads the arena, clears its part of the status buffer, runs, and
//! copies the status to a receipt. So all batches share those two buffers, also a batch that is
//! recorded into the application's encoder and runs at a time of its choosing.

use std::sync::Arc;

use laneguard_interface::status::{FIRST_RECORD, RECORD_WORDS};
use wgpu::{BufferUsages, MapMode};

use super::Hardware;
use super::batch::{
    ARENA_BYTES, ArgumentsAt, Batch, Command, DispatchCommand, GridAt, Load, MOST_OPERATIONS,
    Operation, RECORDS,
};
use super::signal::Signal;
use super::staging::Staging;
use crate::kernel::Kernel;
use crate::{Error, Feature};

/// Each launch may be timed at its start and at its end.
const TIMESTAMPS: u32 = 2 * MOST_OPERATIONS as u32;

/// The device objects that all batches share.
pub(super) struct Fixtures {
    /// Argument blocks, small writes and the jobs of helper shaders.
    pub arena: wgpu::Buffer,
    pub status: wgpu::Buffer,
    timestamps: Option<(wgpu::QuerySet, wgpu::Buffer)>,
}

/// Where the parts of a receipt are, in words. The records come first.
#[derive(Clone, Copy)]
pub(super) struct Sections {
    pub timestamps: usize,
    pub log: usize,
}

/// A batch that has been encoded.
pub(super) struct Encoded {
    pub operations: Vec<Operation>,
    pub uploads: Vec<Staging>,
    pub printer: Option<&'static Kernel>,
    pub load: Load,
    pub ending: Result<Ending, Error>,
}

/// How the host learns that a batch has run.
pub(super) struct Ending {
    pub signal: Signal,
    pub receipt: Option<Staging>,
    pub sections: Sections,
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
        let mut timestamps = None;
        if self.common.features.contains(Feature::Timestamps.to_wgpu()) {
            let (ty, count) = (wgpu::QueryType::Timestamp, TIMESTAMPS);
            let descriptor = wgpu::QuerySetDescriptor { label: None, ty, count };
            let queries = self.guard(subject, || self.device.create_query_set(&descriptor))?;
            let usage = BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC;
            timestamps = Some((queries, self.raw_buffer(subject, u64::from(count) * 8, usage)?));
        }
        Ok(self.fixtures.get_or_init(|| Fixtures { arena, status, timestamps }))
    }

    pub(super) fn encode(&self, mut batch: Batch, encoder: &mut wgpu::CommandEncoder) -> Encoded {
        let ending = self.encode_commands(&mut batch, encoder);
        let Batch { operations, mut staging, printer, load, .. } = batch;
        // Whoever reads a download returns it to the pool.
        staging.retain(|staging| staging.mode == MapMode::Write);
        let load = Load { operations: operations.len(), ..load };
        Encoded { operations, uploads: staging, printer, load, ending }
    }

    fn encode_commands(
        &self,
        batch: &mut Batch,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<Ending, Error> {
        let fixtures = self.fixtures()?;
        let records = u64::from(batch.records * RECORD_WORDS) * 4;
        let timestamps = u64::from(batch.timestamps) * 8;
        let first_record = u64::from(FIRST_RECORD) * 4;
        let log = if batch.printer.is_some() { first_record } else { 0 };
        let log_at = records + timestamps;
        let sections = Sections { timestamps: records as usize / 4, log: log_at as usize / 4 };

        if !batch.arena.is_empty() {
            let bytes = batch.arena.len();
            let staged = self.stage(bytes, |to| to.slice(..bytes).copy_from_slice(&batch.arena))?;
            encoder.copy_buffer_to_buffer(&staged.buffer, 0, &fixtures.arena, 0, bytes as u64);
            batch.staging.push(staged);
        }
        if batch.records > 0 {
            encoder.clear_buffer(&fixtures.status, first_record - log, Some(log + records));
        }
        // Dispatches in a row share a pass, unless they are timed.
        let shares_pass = |command: &Command| {
            matches!(command, Command::Dispatch(DispatchCommand { timestamp: None, .. }))
        };
        for run in batch.commands.chunk_by(|a, b| shares_pass(a) && shares_pass(b)) {
            fixtures.encode_run(run, &batch.immediates, encoder);
        }

        batch.staging.iter().for_each(|staging| staging.map_after(encoder));
        // With nothing to tell, the mapping of any buffer in the batch shows that it has run.
        if let Some(staging) = batch.staging.last().filter(|_| log_at == 0) {
            return Ok(Ending { signal: staging.signal.clone(), receipt: None, sections });
        }
        let receipt = self.staging(MapMode::Read, log_at + log)?;
        let some = records.max(wgpu::COPY_BUFFER_ALIGNMENT);
        encoder.copy_buffer_to_buffer(&fixtures.status, first_record, &receipt.buffer, 0, some);
        if let Some((queries, resolved)) = fixtures.timestamps.as_ref().filter(|_| timestamps > 0) {
            encoder.resolve_query_set(queries, 0..batch.timestamps, resolved, 0);
            encoder.copy_buffer_to_buffer(resolved, 0, &receipt.buffer, records, timestamps);
        }
        if log > 0 {
            encoder.copy_buffer_to_buffer(&fixtures.status, 0, &receipt.buffer, log_at, log);
        }
        receipt.map_after(encoder);
        Ok(Ending { signal: receipt.signal.clone(), receipt: Some(receipt), sections })
    }
}

impl Fixtures {
    /// Encodes one command, or several dispatches.
    fn encode_run(&self, run: &[Command], immediates: &[u32], encoder: &mut wgpu::CommandEncoder) {
        match &run[0] {
            Command::Dispatch(first) => {
                let timed = first.timestamp.zip(self.timestamps.as_ref());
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
            Command::Rows { staging, texture, rows, pitch } => {
                let layout = wgpu::TexelCopyBufferLayout {
                    bytes_per_row: Some(*pitch),
                    ..Default::default()
                };
                let buffer = wgpu::TexelCopyBufferInfo { buffer: &staging.buffer, layout };
                let origin = wgpu::Origin3d { x: 0, y: rows.start, z: 0 };
                let image = wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() };
                let size = wgpu::Extent3d { height: rows.end - rows.start, ..texture.size() };
                match staging.mode {
                    MapMode::Write => encoder.copy_buffer_to_texture(buffer, image, size),
                    MapMode::Read => encoder.copy_texture_to_buffer(image, buffer, size),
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
