//! Optional abilities of a device.

use std::fmt;

/// An ability that only some devices have. See [`Gpu::has`](crate::Gpu::has).
///
/// ```
/// use laneguard::{Error, Feature, prelude::*};
///
/// #[kernel(workgroup_size = 1, workgroups = 1)]
/// fn double(_t: Thread, value: &mut u64) {
///     *value *= 2;
/// }
///
/// let gpu = Gpu::builder().without(Feature::Int64).build()?;
/// assert!(!gpu.has(Feature::Int64));
/// let launch = double(gpu.threads(1), &mut gpu.upload(&[1])?);
/// assert!(matches!(launch, Err(Error::MissingFeature { feature: Feature::Int64, .. })));
/// # Ok::<(), laneguard::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Feature {
    /// Operations across the threads of a subgroup.
    Subgroups,
    /// A native atomic add of `f32`. Without it, kernels use a compare-exchange loop.
    FloatAtomics,
    /// `u64` and `i64`.
    Int64,
    /// `AtomicU64` and `AtomicI64`.
    Int64Atomics,
    /// `f64`.
    F64,
    /// `half::f16`.
    F16,
    /// Arguments passed in the command stream. Without it, they go through a uniform buffer.
    Immediates,
    /// Timing on the device, for [`Gpu::profiler`](crate::Gpu::profiler).
    Timestamps,
}

impl Feature {
    /// Every feature.
    pub const ALL: &[Self] = &[
        Self::Subgroups,
        Self::FloatAtomics,
        Self::Int64,
        Self::Int64Atomics,
        Self::F64,
        Self::F16,
        Self::Immediates,
        Self::Timestamps,
    ];

    /// What to request of wgpu to get this feature on a device of your own.
    pub fn to_wgpu(self) -> wgpu::Features {
        use wgpu::Features as F;
        match self {
            Self::Subgroups => F::SUBGROUP,
            Self::FloatAtomics => F::SHADER_FLOAT32_ATOMIC,
            Self::Int64 => F::SHADER_INT64,
            Self::Int64Atomics => F::SHADER_INT64_ATOMIC_ALL_OPS | F::SHADER_INT64_ATOMIC_MIN_MAX,
            Self::F64 => F::SHADER_F64,
            Self::F16 => F::SHADER_F16,
            Self::Immediates => F::IMMEDIATES,
            Self::Timestamps => F::TIMESTAMP_QUERY,
        }
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Subgroups => "subgroups (wgpu's SUBGROUP)",
            Self::FloatAtomics => "float atomics (wgpu's SHADER_FLOAT32_ATOMIC)",
            Self::Int64 => "u64 and i64 (wgpu's SHADER_INT64)",
            Self::Int64Atomics => "64-bit atomics (wgpu's SHADER_INT64_ATOMIC_ALL_OPS)",
            Self::F64 => "f64 (wgpu's SHADER_F64)",
            Self::F16 => "f16 (wgpu's SHADER_F16)",
            Self::Immediates => "immediates (wgpu's IMMEDIATES)",
            Self::Timestamps => "timestamps (wgpu's TIMESTAMP_QUERY)",
        })
    }
}
