//! Puts together the shader that a device or the simulator runs, from a variant and the alternatives
//! that the compiler wrote for it. Nothing here reads WGSL.

mod cache;
mod routines;
#[cfg(test)]
mod tests;

pub use cache::Shader;
pub(crate) use cache::{Backend, Cache};
use laneguard_interface::Safeguards;

use crate::Feature;
use crate::gpu::Common;
use crate::kernel::{Choice, Kernel, Variant, Watched};
use crate::launch::dispatch::Plan;
use crate::platform::IS_BROWSER;

const NVIDIA: u32 = 0x10de;

/// What a launch asks of its kernel's shader.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Demands {
    /// The device fills in some arguments, so they must be in a buffer.
    late_arguments: bool,
    starts: bool,
    omitted: Safeguards,
}

impl Demands {
    fn of(plan: &Plan, omitted: Safeguards) -> Self {
        Self { late_arguments: !plan.late.is_empty(), starts: plan.has_starts(), omitted }
    }

    /// Whether a shader that was built for these demands is safe for another launch.
    fn serve(self, launch: Self) -> bool {
        launch.omitted.includes(self.omitted) && launch == Self { omitted: launch.omitted, ..self }
    }

    /// The choices that suit such a launch on a device. The simulator has no `adapter`.
    pub(crate) fn choices(
        self,
        kernel: &Kernel,
        variant: &Variant,
        device: &Common,
        adapter: Option<&wgpu::AdapterInfo>,
    ) -> Vec<Choice> {
        let has = |feature: Feature| device.features.contains(feature.to_wgpu());
        let arguments_fit =
            4 * kernel.argument_block().words <= device.limits.max_immediate_size as usize;
        let own_routines = has(Feature::Int64) && adapter.is_some_and(|it| it.vendor == NVIDIA);
        // Once a thread has run 65,535 iterations, of all its loops together, Mesa's driver for the
        // CPU leaves every loop after one pass and says nothing.
        let cuts_loops = adapter.is_some_and(|it| it.name.starts_with("llvmpipe"));
        // For Metal, and for drivers that have no way of their own, naga leaves it all to one thread.
        let zeroes_slowly = adapter.is_some_and(|it| {
            it.backend == wgpu::Backend::Metal || it.device_type == wgpu::DeviceType::Cpu
        });
        let buffers =
            kernel.buffer_count() + variant.own_buffers() + usize::from(!variant.uses_status);
        let status_fits = buffers <= device.limits.max_storage_buffers_per_shader_stage as usize;
        let choices = [
            (Choice::Immediates, has(Feature::Immediates) && arguments_fit && !self.late_arguments),
            (Choice::NoStarts, !self.starts),
            (Choice::IntegerRoutines, own_routines),
            (Choice::DoubleRoutines, own_routines),
            (Choice::LoopProbe, cuts_loops && status_fits),
            (Choice::ZeroShared, zeroes_slowly),
            (Choice::ConstantTables, IS_BROWSER && adapter.is_some()),
            (Choice::Watch, !variant.watched.is_empty()),
        ];
        let is_omitted = |choice: &Choice| matches!(*choice, Choice::Omit(it) if self.omitted.includes(Safeguards::of(it)));
        let omissions = variant.alternatives.iter().map(|it| it.choice).filter(is_omitted);
        choices
            .into_iter()
            .filter_map(|(choice, is_made)| is_made.then_some(choice))
            .chain(omissions)
            .collect()
    }
}

/// A shader that is ready to run.
#[derive(Default)]
pub(crate) struct Assembled {
    pub wgsl: String,
    /// For each line of `wgsl`, an index into [`Kernel::sites`].
    pub line_sites: Vec<u32>,
    pub immediates: bool,
    pub uses_status: bool,
    pub tables: &'static [u32],
    pub watched: &'static [Watched],
}

impl Assembled {
    pub(crate) fn push(&mut self, lines: &str, site: u32) {
        for line in lines.lines() {
            self.wgsl.extend([line, "\n"]);
            self.line_sites.push(site);
        }
    }
}

impl Variant {
    /// A choice for which this variant has no alternative changes nothing.
    pub(crate) fn assemble(&self, choices: &[Choice]) -> Assembled {
        let chosen: Vec<_> =
            self.alternatives.iter().filter(|it| choices.contains(&it.choice)).collect();
        let is_made = |choice| chosen.iter().any(|alternative| alternative.choice == choice);
        let mut shader = Assembled {
            wgsl: String::new(),
            tables: self.tables,
            watched: self.watched,
            line_sites: Vec::new(),
            immediates: is_made(Choice::Immediates),
            uses_status: self.uses_status || is_made(Choice::LoopProbe),
        };
        let lines = self.wgsl.split_inclusive('\n').zip(self.line_sites);
        for (number, (line, &site)) in lines.enumerate() {
            match chosen.iter().find(|alternative| alternative.lines.contains(&number)) {
                None => shader.push(line, site),
                Some(alternative) if alternative.lines.start == number => {
                    shader.push(alternative.wgsl, site)
                }
                Some(_) => {}
            }
        }
        for (_, file) in routines::FILES.into_iter().filter(|&(choice, _)| is_made(choice)) {
            shader.push(file, 0);
        }
        shader
    }
}
