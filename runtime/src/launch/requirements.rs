//! What must hold before a kernel runs: its features, the device's limits, its proofs' assumptions.

use crate::kernel::{Kernel, LaneOrder, Precondition, Quantity, Term, Variant};
use crate::layout::{Access, ParameterKind};
use crate::{Error, Limit};

/// The most bytes in an argument block: the least uniform binding that WebGPU promises.
const MOST_ARGUMENT_BYTES: u64 = 1 << 16;

impl Kernel {
    /// The fastest variant that the device can run, or else why it cannot run the plainest.
    /// `lane_order` is asked only for a variant that needs some order, and otherwise fits.
    pub(crate) fn choose_variant(
        &self,
        features: wgpu::Features,
        limits: &wgpu::Limits,
        watches: bool,
        lane_order: impl Fn() -> Result<LaneOrder, Error>,
    ) -> Result<&'static Variant, Error> {
        let mut refusal =
            Error::unsupported(format!("{self} is too large to be watched for races"));
        let fits = |it: &&Variant| if watches { !it.is_blind } else { it.watched.is_empty() };
        for variant in self.variants.iter().filter(fits) {
            match self.check_variant(variant, features, limits) {
                Ok(())
                    if variant.lane_order > LaneOrder::Any
                        && variant.lane_order > lane_order()? =>
                {
                    refusal = Error::unsupported(format!(
                        "{self} needs subgroups that are consecutive runs of `local_index`, and \
                         in workgroups of {:?} threads this device orders or counts them otherwise",
                        self.layout.workgroup_size
                    ));
                }
                Ok(()) => return Ok(variant),
                Err(error) => refusal = error,
            }
        }
        Err(refusal)
    }

    fn check_variant(
        &self,
        variant: &Variant,
        features: wgpu::Features,
        limits: &wgpu::Limits,
    ) -> Result<(), Error> {
        if let Some(&feature) = variant.needs.iter().find(|need| !features.contains(need.to_wgpu()))
        {
            return Err(Error::MissingFeature { subject: self.to_string(), feature });
        }
        let textures = self.count(|kind| matches!(kind, ParameterKind::Texture { .. }));
        let sampled =
            self.count(|kind| matches!(kind, ParameterKind::Texture { access: Access::Read, .. }));
        let buffers = self.buffer_count() + variant.own_buffers();
        let watching =
            if variant.watched.is_empty() { "" } else { ", when it is watched for races," };
        let subject = format_args!("{self}{watching}");
        let [x, y, z] = self.layout.workgroup_size.map(u64::from);
        let argument_bytes = (self.argument_block().words as u64 * 4).next_multiple_of(16);
        let most_argument_bytes = limits.max_uniform_buffer_binding_size.min(MOST_ARGUMENT_BYTES);
        let threads = self.workgroup_threads();
        let shared = variant.shared_size.into();
        let stored = (textures - sampled) as u64;
        [
            (Limit::WorkgroupSize, threads, limits.max_compute_invocations_per_workgroup),
            (Limit::WorkgroupSize, x, limits.max_compute_workgroup_size_x),
            (Limit::WorkgroupSize, y, limits.max_compute_workgroup_size_y),
            (Limit::WorkgroupSize, z, limits.max_compute_workgroup_size_z),
            (Limit::SharedMemory, shared, limits.max_compute_workgroup_storage_size),
            (Limit::StorageBuffers, buffers as u64, limits.max_storage_buffers_per_shader_stage),
            (Limit::SampledTextures, sampled as u64, limits.max_sampled_textures_per_shader_stage),
            (Limit::StorageTextures, stored, limits.max_storage_textures_per_shader_stage),
            (Limit::ArgumentsSize, argument_bytes, most_argument_bytes as u32),
        ]
        .into_iter()
        .try_for_each(|(limit, requested, maximum)| limit.check(subject, requested, maximum))
    }

    /// Checks a grid of this many workgroups, which may be empty.
    pub(crate) fn check_grid(
        &self,
        workgroups: [u64; 3],
        rank: usize,
        most_per_axis: u32,
    ) -> Result<Workgroups, Error> {
        let total = workgroups.iter().fold(1u64, |all, &side| all.saturating_mul(side));
        if total == 0 {
            return Ok(Workgroups::NONE);
        }
        let threads = total.saturating_mul(self.workgroup_threads());
        Limit::GridThreads.check(self, threads, u32::MAX)?;
        Limit::Workgroups.check(self, total, self.max_workgroups.unwrap_or(u32::MAX))?;
        let counts = workgroups.map(|side| side as u32);
        let folded = if rank == 1 {
            let rows = counts[0].div_ceil(most_per_axis.max(1));
            [counts[0].div_ceil(rows), rows, 1]
        } else {
            counts
        };
        for side in folded {
            Limit::GridAxis.check(self, side.into(), most_per_axis)?;
        }
        Ok(Workgroups { counts, folded })
    }

    pub(crate) fn check_preconditions(
        &self,
        arguments: &[u32],
        workgroups: Workgroups,
    ) -> Result<(), Error> {
        let holds = |precondition: &&Precondition| {
            let mut values = precondition
                .sums
                .iter()
                .map(|terms| Term::sum(terms, arguments, workgroups.counts));
            values.any(|value| value.is_some_and(|value| value >= 0))
        };
        match self.preconditions.iter().find(|precondition| !holds(precondition)) {
            Some(broken) if workgroups.total() > 0 => Err(Error::Precondition {
                kernel: self.name,
                location: self.location(broken.site),
                condition: broken.description,
            }),
            _ => Ok(()),
        }
    }
}

impl Variant {
    /// The storage buffers that it binds beside the kernel's.
    pub(crate) fn own_buffers(&self) -> usize {
        [self.uses_status, !self.tables.is_empty(), !self.watched.is_empty()]
            .map(usize::from)
            .iter()
            .sum()
    }
}

impl Term {
    /// `None` if even 128 bits cannot hold it.
    fn sum(terms: &[Self], arguments: &[u32], workgroups: [u32; 3]) -> Option<i128> {
        let word = |offset: u32| arguments.get(offset as usize / 4).copied();
        terms.iter().try_fold(0i128, |sum, term| {
            let product = term.factors.iter().try_fold(term.coefficient, |product, factor| {
                product.checked_mul(match *factor {
                    Quantity::Unsigned(offset) => word(offset)?.into(),
                    Quantity::Signed(offset) => word(offset)?.cast_signed().into(),
                    Quantity::Workgroups(axis) => (*workgroups.get(axis)?).into(),
                })
            })?;
            sum.checked_add(product)
        })
    }
}

/// A grid that has passed its checks.
#[derive(Clone, Copy)]
pub(crate) struct Workgroups {
    /// As the kernel sees it.
    pub counts: [u32; 3],
    /// As the device runs it.
    pub folded: [u32; 3],
}

impl Workgroups {
    pub(crate) const NONE: Self = Self { counts: [0; 3], folded: [0; 3] };

    pub(crate) fn total(self) -> u32 {
        self.counts.iter().product()
    }
}
