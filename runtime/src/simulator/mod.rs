//! Runs kernels on `laneguard-sim`. A launch runs to its end on the calling thread, and its failure
//! is reported later, as a GPU's would be.

mod cost;
mod explore;
mod facts;
mod shader;

use std::fmt;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use bytemuck::{cast_slice, cast_slice_mut};
use laneguard_interface::Safeguards;
use laneguard_interface::status::{FIRST_RECORD, RECORD_WORDS};
use laneguard_sim as sim;

pub use cost::{CostReport, LineCost};
pub(crate) use explore::seed_from_env;
use shader::Shader;

use crate::Error;
use crate::assembly::{Backend, Cache, Demands};
use crate::gpu::Common;
use crate::kernel::{Kernel, LaneOrder, Variant};
use crate::launch::dispatch::{Binding, Dispatch, Late, Plan};
use crate::layout::ParameterKind;
use crate::memory::{Allocation, Inbox, Storage};
use crate::platform::Instant;

/// Those of an ordinary desktop GPU, but with no room for immediates: arguments are always in a buffer.
pub(crate) fn limits() -> wgpu::Limits {
    wgpu::Limits {
        max_texture_dimension_2d: 16384,
        max_texture_array_layers: 2048,
        max_buffer_size: (1 << 31) - 4,
        max_storage_buffer_binding_size: (1 << 31) - 4,
        max_storage_buffers_per_shader_stage: 64,
        max_sampled_textures_per_shader_stage: 128,
        max_storage_textures_per_shader_stage: 64,
        max_compute_workgroup_storage_size: 32 << 10,
        max_compute_invocations_per_workgroup: 1024,
        max_compute_workgroup_size_x: 1024,
        max_compute_workgroup_size_y: 1024,
        max_compute_workgroup_size_z: 1024,
        ..wgpu::Limits::default()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Races {
    Detect,
    Ignore,
}

pub(crate) struct Simulator {
    common: Arc<Common>,
    races: Races,
    seed: Option<u64>,
    launches: AtomicU64,
    started: Instant,
    pub shaders: Cache<Shader>,
    costs: cost::Meters,
}

enum Guard<'a> {
    Read(RwLockReadGuard<'a, Vec<u32>>),
    Write(RwLockWriteGuard<'a, Vec<u32>>),
    Copy(Vec<u32>),
}

impl<'a> Guard<'a> {
    /// An allocation can be locked only once, so a later binding of it, such as another mip level, works
    /// on a copy.
    fn of_all(bindings: &[Binding<'a>]) -> Vec<Self> {
        let copies = Vec::from_iter(bindings.iter().enumerate().map(|(position, binding)| {
            let repeats =
                bindings[..position].iter().any(|it| it.allocation.is(binding.allocation));
            let is_written =
                bindings.iter().any(|it| it.writes && it.allocation.is(binding.allocation));
            (repeats && is_written).then(|| Self::Copy(binding.allocation.words().clone()))
        }));
        let lock = |binding: &Binding<'a>| match binding.writes {
            true => Self::Write(binding.allocation.words_mut()),
            false => Self::Read(binding.allocation.words()),
        };
        copies
            .into_iter()
            .zip(bindings)
            .map(|(copy, it)| copy.unwrap_or_else(|| lock(it)))
            .collect()
    }

    /// Unlocks the binding, or puts back what was written to its copy. The lock comes first.
    fn release(self, binding: &Binding<'_>) {
        if let (Self::Copy(copy), true) = (self, binding.writes) {
            let bytes = binding.viewed.start as usize..binding.viewed.end as usize;
            let written: &[u8] = &cast_slice(&copy)[bytes.clone()];
            cast_slice_mut(&mut binding.allocation.words_mut())[bytes].copy_from_slice(written);
        }
    }

    fn bind(&mut self, slot: u32, words: Range<usize>) -> sim::Binding<'_> {
        match self {
            Self::Read(all) => sim::Binding::read(slot, &all[words]),
            Self::Write(all) => sim::Binding::read_write(slot, &mut all[words]),
            Self::Copy(all) => sim::Binding::read_write(slot, &mut all[words]),
        }
    }
}

impl Allocation {
    fn host(&self) -> &RwLock<Vec<u32>> {
        match &self.block.storage {
            Storage::Host(words) => words,
            _ => unreachable!("the simulator's memory is on the host"),
        }
    }

    fn words(&self) -> RwLockReadGuard<'_, Vec<u32>> {
        self.host().read().unwrap_or_else(PoisonError::into_inner)
    }

    fn words_mut(&self) -> RwLockWriteGuard<'_, Vec<u32>> {
        self.host().write().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Simulator {
    pub(crate) fn new(common: Arc<Common>, races: Races, seed: Option<u64>) -> Self {
        let (launches, shaders, costs) = Default::default();
        let seed = seed.filter(|_| races == Races::Detect);
        Self { common, races, seed, launches, started: Instant::now(), shaders, costs }
    }

    pub(crate) fn create(&self, subject: &dyn fmt::Display, bytes: u64) -> Result<Storage, Error> {
        let words =
            usize::try_from(bytes.div_ceil(4)).map_err(drop).and_then(bytemuck::try_zeroed_vec);
        Ok(Storage::Host(RwLock::new(words.map_err(|()| Error::out_of_memory(subject, bytes))?)))
    }

    pub(crate) fn read(&self, allocation: &Allocation, offset: u64, into: &mut Inbox<'_>) {
        into.push(&cast_slice(&allocation.words())[offset as usize..][..into.room()]);
    }

    pub(crate) fn write(&self, allocation: &Allocation, offset: u64, data: &[u8]) {
        let mut words = allocation.words_mut();
        cast_slice_mut(&mut words)[offset as usize..][..data.len()].copy_from_slice(data);
        self.common.ledger.enter(&allocation.flow_from(None, data.len() as u64), None);
    }

    pub(crate) fn fill(&self, allocation: &Allocation, range: Range<u64>, pattern: &[u8]) {
        let mut words = allocation.words_mut();
        let bytes = &mut cast_slice_mut(&mut words)[range.start as usize..range.end as usize];
        bytes[..pattern.len()].copy_from_slice(pattern);
        let mut filled = pattern.len();
        while filled < bytes.len() {
            let more = filled.min(bytes.len() - filled);
            bytes.copy_within(..more, filled);
            filled += more;
        }
        self.common.ledger.enter(&allocation.flow_from(None, filled as u64), None);
    }

    pub(crate) fn copy(&self, source: &Allocation, from: Range<u64>, target: &Allocation, to: u64) {
        let words = source.words();
        self.write(target, to, &cast_slice(&words)[from.start as usize..from.end as usize]);
        self.common.ledger.enter(&target.flow_from(Some(source), from.end - from.start), None);
    }

    pub(crate) fn launch(&self, dispatch: &mut Dispatch<'_>) -> Result<(), Error> {
        let shader = self.shaders.get(self, dispatch)?;
        let (doubts, mut late_error) = (Vec::from_iter(dispatch.doubts()), None);
        let plan = &mut dispatch.plan;
        if plan.workgroups.total() == 0 && !plan.is_indirect() {
            return Ok(());
        }
        if !plan.late.is_empty() {
            let fetch = |(late, &(source, offset)): (&Late, _)| {
                let mut value = [0; 3];
                let words = cast_slice_mut(&mut value[..late.words(plan.rank)]);
                self.read(source, offset, &mut Inbox::over(words));
                value
            };
            let values: Vec<[u32; 3]> =
                plan.late.iter().zip(&dispatch.late_sources).map(fetch).collect();
            let most_per_axis = self.common.limits.max_compute_workgroups_per_dimension;
            late_error = plan.resolve(&values, most_per_axis).err();
        }
        plan.set_record(FIRST_RECORD);

        let clock = || self.started.elapsed().as_nanos() as u64;
        let start = clock();
        let error = match self.false_fact(dispatch, &doubts) {
            None => self.run(&shader, dispatch)?,
            refusal => refusal,
        };
        if let Some(audience) = self.common.profilers.audience() {
            audience.tell(dispatch.plan.kernel.name, &(start..clock()));
        }
        self.common.ledger.enter(&dispatch.flow(), late_error.or(error));
        Ok(())
    }

    fn config(&self, kernel: &Kernel) -> sim::Config {
        let config = sim::Config::new(match self.seed {
            // Each launch gets a schedule of its own.
            Some(seed) => {
                let launch = self.launches.fetch_add(1, Ordering::Relaxed);
                sim::Mode::Explore { seed: seed ^ launch.wrapping_mul(0x9e37_79b9_7f4a_7c15) }
            }
            None if self.races == Races::Detect => sim::Mode::DetectRaces,
            None => sim::Mode::Fast,
        });
        let config = kernel.subgroup_size.clone().map_or(config, |sizes| config.within(sizes));
        // Race detection runs without the clamps.
        let config = if self.races == Races::Ignore { config.with_undefined() } else { config };
        if self.costs.are_running() { config.with_cost() } else { config }
    }

    /// Returns how the kernel failed, if it did.
    fn run(&self, shader: &Shader, dispatch: &Dispatch<'_>) -> Result<Option<Error>, Error> {
        let (plan, kernel) = (&dispatch.plan, dispatch.plan.kernel);
        if plan.workgroups.total() == 0 {
            return Ok(None);
        }
        let status_words = if shader.source.uses_status { FIRST_RECORD + RECORD_WORDS } else { 0 };
        let mut status = vec![0; status_words as usize];
        let mut guards = Guard::of_all(&dispatch.bindings);

        let mut bindings = vec![
            sim::Binding::read(0, &plan.arguments),
            sim::Binding::read_write(kernel.status_binding(), &mut status),
            sim::Binding::read(kernel.tables_binding(), shader.source.tables),
        ];
        for ((kind, binding), guard) in kernel.resources().zip(&dispatch.bindings).zip(&mut guards)
        {
            bindings.push(bind(plan, kind, binding, guard));
        }
        let report =
            shader.program.run(&mut bindings, plan.workgroups.folded, &self.config(kernel));
        guards.into_iter().zip(&dispatch.bindings).for_each(|(guard, it)| guard.release(it));
        let report = report.map_err(|error| Error::backend(kernel, error))?;

        if let Some(location) = report.undefined.map(|span| shader.location(span)) {
            let bug =
                format!("Laneguard has a bug: an index or a divisor at {location} has no guard");
            return Err(Error::backend(kernel, bug));
        }
        self.costs.add(shader, &report.costs);
        kernel.print(&status);
        let record = status.get(FIRST_RECORD as usize..);
        let panic = record.and_then(|record| kernel.panic_in(record));
        let race = report.race.map(|race| shader.race(&race, plan));
        Ok(Error::first_of(panic, race).or(report.hang.map(|hang| shader.hang(&hang))))
    }
}

impl Backend for Simulator {
    type Built = Shader;

    fn choose_variant(&self, dispatch: &Dispatch<'_>) -> Result<&'static Variant, Error> {
        let Common { features, limits, scrambled_lanes, .. } = &*self.common;
        // The simulator cuts a workgroup into subgroups in order.
        let order = if *scrambled_lanes { LaneOrder::Any } else { LaneOrder::Counted };
        dispatch.plan.kernel.choose_variant(*features, limits, false, || Ok(order))
    }

    /// A clamp would turn a read out of bounds into a false race on the last element.
    fn omissions(&self) -> Safeguards {
        if self.races == Races::Detect { Safeguards::CLAMPS } else { Safeguards::NONE }
    }

    fn build(
        &self,
        dispatch: &Dispatch<'_>,
        variant: &'static Variant,
        demands: Demands,
    ) -> Result<Arc<Shader>, Error> {
        let kernel = dispatch.plan.kernel;
        Shader::prepare(kernel, variant, demands.choices(kernel, variant, &self.common, None))
    }
}

fn bind<'a>(
    plan: &Plan,
    kind: ParameterKind,
    binding: &Binding<'_>,
    guard: &'a mut Guard<'_>,
) -> sim::Binding<'a> {
    match kind {
        ParameterKind::Texture { binding: slot, format, shape, size_offset, .. } => {
            let [width, height, depth, levels] =
                [0, 1, 2, 3].map(|word| plan.arguments[size_offset as usize / 4 + word].max(1));
            let texture = sim::Texture::new(width, height, format.to_interface());
            let words = binding.viewed.start as usize / 4..binding.viewed.end as usize / 4;
            guard.bind(slot, words).texture(texture.with_depth(shape, depth).with_levels(levels))
        }
        ParameterKind::Buffer { binding: slot, .. } => guard
            .bind(slot, binding.offset as usize / 4..(binding.offset + binding.size) as usize / 4),
        ParameterKind::Value { .. } => unreachable!("values are not bound"),
    }
}
