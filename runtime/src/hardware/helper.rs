//! Runs the runtime's own shaders, among them one that moves bytes and one that prepares an
//! indirect launch.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bytemuck::{Pod, Zeroable};
use laneguard_interface::status::RECORD_WORDS;

use super::Hardware;
use super::batch::{ArgumentsAt, Batch, Command, DispatchCommand, GridAt};
use super::pipeline::{Pipeline, window};
use super::queue::State;
use crate::Error;
use crate::launch::dispatch::{Dispatch, Late};
use crate::memory::Allocation;

/// The most bytes that one run of `blit.wgsl` writes, within any device's grid and binding limits.
pub(super) const MOST_BLIT_BYTES: u64 = 16 << 20;
const BLIT_THREADS: u64 = 128;

const CLEAR_WORD: &str = "@group(0) @binding(0) var<storage, read_write> word: u32;
    @compute @workgroup_size(1) fn main() { word = 0u; }";

/// `Job` of `prepare.wgsl`, up to `after`. The fields are explained there.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PrepareJob {
    grid: [u32; 3],
    mode: u32,
    first: u32,
    words: u32,
    capacity: u32,
    scale: u32,
    workgroup_threads: u32,
    most_workgroups: u32,
    most_per_axis: u32,
    record: u32,
    argument: u32,
}

/// A [`Late`], numbered as `prepare.wgsl` numbers it.
enum Mode {
    Length = 0,
    Threads = 1,
    Workgroups = 2,
}

/// Each is compiled when it is first needed.
#[derive(Default)]
pub(super) struct Helpers {
    blit: OnceLock<Arc<Pipeline>>,
    prepare: OnceLock<Arc<Pipeline>>,
    clear: OnceLock<Arc<Pipeline>>,
    pub facts: super::facts::Shaders,
}

/// Bytes of a buffer to repeat for as long as needed, beginning `phase` bytes in.
pub(super) struct Pattern<'a> {
    pub buffer: &'a wgpu::Buffer,
    pub bytes: Range<u64>,
    pub phase: u64,
}

fn helper_command(
    pipeline: Arc<Pipeline>,
    bind_group: Arc<wgpu::BindGroup>,
    workgroups: u32,
) -> Command {
    let (arguments, grid) = (ArgumentsAt::Bound, GridAt::Host([workgroups, 1, 1]));
    Command::Dispatch(DispatchCommand { pipeline, bind_group, arguments, grid, timestamp: None })
}

impl Hardware {
    /// A binding that covers `bytes`, and where they start in it.
    fn covering<'a>(
        &self,
        buffer: &'a wgpu::Buffer,
        bytes: &Range<u64>,
    ) -> (wgpu::BindingResource<'a>, u32) {
        let start = bytes.start % self.alignment() as u64;
        let offset = bytes.start - start;
        (window(buffer, offset, bytes.end.next_multiple_of(4) - offset), start as u32)
    }

    pub(super) fn helper(
        &self,
        slot: &OnceLock<Arc<Pipeline>>,
        wgsl: impl ToString,
    ) -> Result<Arc<Pipeline>, Error> {
        if let Some(pipeline) = slot.get() {
            return Ok(pipeline.clone());
        }
        let pipeline = self.compile_helper(&wgsl.to_string())?;
        Ok(slot.get_or_init(|| Arc::new(pipeline)).clone())
    }

    pub(super) fn compile_helper(&self, wgsl: &str) -> Result<Pipeline, Error> {
        let (raw, layout) = self.guard(&"the runtime's own shader", || {
            let (label, source) = (Some("laneguard"), wgpu::ShaderSource::Wgsl(wgsl.into()));
            let module =
                self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
            let raw = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: None,
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            });
            let layout = raw.get_bind_group_layout(0);
            (raw, layout)
        })?;
        Ok(Pipeline { raw, layout, source: Default::default(), tables: None, prints: false })
    }

    fn bind_helper<'a>(
        &self,
        pipeline: &Pipeline,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> Result<wgpu::BindGroup, Error> {
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        let descriptor =
            wgpu::BindGroupDescriptor { label: None, layout: &pipeline.layout, entries: &entries };
        self.guard(&"a buffer", || self.device.create_bind_group(&descriptor))
    }

    pub(super) fn run_helper<'a>(
        &self,
        batch: &mut Batch,
        pipeline: Arc<Pipeline>,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
        workgroups: u32,
    ) -> Result<(), Error> {
        let bind_group = Arc::new(self.bind_helper(&pipeline, resources)?);
        batch.commands.push(helper_command(pipeline, bind_group, workgroups));
        Ok(())
    }

    /// Zeroes a buffer's first word, as a counter needs between launches. Unlike wgpu's own clearing,
    /// this does not end their pass.
    pub(super) fn clear_word(&self, state: &mut State, target: &Allocation) -> Result<(), Error> {
        let pipeline = self.helper(&self.helpers.clear, CLEAR_WORD)?;
        let bind = || self.bind_helper(&pipeline, [window(target.buffer(), 0, 4)]);
        let bind_group =
            state.bind_groups.get(&pipeline, [(&*target.block, 0, 4)].into_iter(), bind)?;
        state.batch.commands.push(helper_command(pipeline, bind_group, 1));
        Ok(())
    }

    /// Writes `pattern` over at most [`MOST_BLIT_BYTES`] of a buffer, at any alignment.
    pub(super) fn blit(
        &self,
        batch: &mut Batch,
        pattern: Pattern<'_>,
        buffer: &wgpu::Buffer,
        bytes: Range<u64>,
    ) -> Result<(), Error> {
        let pipeline = self.helper(&self.helpers.blit, include_str!("blit.wgsl"))?;
        let (source, source_start) = self.covering(pattern.buffer, &pattern.bytes);
        let (destination, start) = self.covering(buffer, &bytes);
        let end = start + (bytes.end - bytes.start) as u32;
        let period = (pattern.bytes.end - pattern.bytes.start) as u32;
        let job = [start, end, source_start, period, pattern.phase as u32];
        let at = batch.put(bytemuck::bytes_of(&job), self.alignment());
        let job = window(&self.fixtures()?.arena, at.into(), size_of_val(&job) as u64);
        let workgroups = (bytes.end.div_ceil(4) - bytes.start / 4).div_ceil(BLIT_THREADS);
        self.run_helper(batch, pipeline, [job, source, destination], workgroups as u32)
    }

    /// Has the device fill in a launch's late numbers, in the argument block that is put in the arena
    /// next, and copy them to the records from `first_record`. Returns where the grid will be.
    pub(super) fn prepare(
        &self,
        batch: &mut Batch,
        dispatch: &Dispatch<'_>,
        first_record: u32,
    ) -> Result<GridAt, Error> {
        let pipeline = self.helper(&self.helpers.prepare, include_str!("prepare.wgsl"))?;
        let (fixtures, plan) = (self.fixtures()?, &dispatch.plan);
        let workgroup_threads = plan.kernel.workgroup_threads() as u32;
        let most_workgroups =
            (u32::MAX / workgroup_threads).min(plan.kernel.max_workgroups.unwrap_or(u32::MAX));
        let arguments_at = batch.arena.len().next_multiple_of(self.alignment())
            + plan.late.len() * self.alignment();
        let arguments_end = arguments_at + plan.arguments.len() * 4;
        let mut grid = GridAt::Host(plan.workgroups.folded);
        for (n, (&late, &(allocation, offset))) in
            plan.late.iter().zip(&dispatch.late_sources).enumerate()
        {
            let (mode, capacity, scale, word) = match late {
                Late::Length { word, capacity, scale, .. } => (Mode::Length, capacity, scale, word),
                Late::Threads { capacity } => (Mode::Threads, capacity, 1, plan.block.workgroups),
                Late::Workgroups => (Mode::Workgroups, 0, 1, plan.block.workgroups),
            };
            let words = late.words(plan.rank) as u32;
            let bytes = offset..offset + u64::from(words) * 4;
            let (source, source_start) = self.covering(allocation.buffer(), &bytes);
            let at = batch.arena.len().next_multiple_of(self.alignment());
            let job = PrepareJob {
                grid: [0; 3],
                mode: mode as u32,
                first: source_start / 4,
                words,
                capacity,
                scale,
                workgroup_threads,
                most_workgroups,
                most_per_axis: self.common.limits.max_compute_workgroups_per_dimension,
                record: first_record + n as u32 * RECORD_WORDS,
                argument: ((arguments_at - at - size_of::<PrepareJob>()) / 4 + word) as u32,
            };
            batch.put(bytemuck::bytes_of(&job), self.alignment());
            let job = window(&fixtures.arena, at as u64, (arguments_end - at) as u64);
            let resources = [job, source, fixtures.status.as_entire_binding()];
            self.run_helper(batch, pipeline.clone(), resources, 1)?;
            if late.sizes_grid() {
                grid = GridAt::Arena(at as u32);
            }
        }
        Ok(grid)
    }
}
