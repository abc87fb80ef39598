//! The bounds that a device or a kernel sets, and how an error words them.

use std::fmt;

use crate::Error;

/// A quantity with an upper bound.
///
/// ```
/// use laneguard::{Error, Limit};
///
/// # let gpu = laneguard::Gpu::new()?;
/// let refused = gpu.zeroed::<u32>(usize::MAX);
/// assert!(matches!(refused, Err(Error::Limit { limit: Limit::BufferSize, .. })));
/// # Ok::<(), laneguard::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Limit {
    /// Bytes in a buffer.
    BufferSize,
    /// Bytes of a buffer that one parameter sees.
    BindingSize,
    /// Elements of a buffer that one parameter sees.
    Elements,
    /// Buffer parameters, plus one for a kernel that can panic or print.
    StorageBuffers,
    /// Texture parameters that are only read.
    SampledTextures,
    /// Texture parameters that are written.
    StorageTextures,
    /// Texels along one side of a 2-D texture, or of a layer.
    TextureSize,
    /// Bytes of arguments passed by value.
    ArgumentsSize,
    /// Bytes of `#[shared]` variables.
    SharedMemory,
    /// Threads in a workgroup, in all or along one axis.
    WorkgroupSize,
    /// Workgroups along one axis of a grid.
    GridAxis,
    /// Threads in a grid.
    GridThreads,
    /// Workgroups in a grid, for a kernel declared with `workgroups = n`.
    Workgroups,
    /// The value of a `usize`, which has 32 bits in a kernel.
    Usize,
    /// Texels along one side of a 3-D texture.
    Texture3dSize,
    /// Layers in a texture array.
    TextureLayers,
}

impl Limit {
    pub(crate) fn check(
        self,
        subject: impl fmt::Display,
        requested: u64,
        maximum: impl Into<u64>,
    ) -> Result<(), Error> {
        let maximum = maximum.into();
        if requested <= maximum {
            return Ok(());
        }
        Err(Error::Limit { subject: subject.to_string(), limit: self, requested, maximum })
    }

    /// The unit, and where the limit comes from.
    pub(crate) fn wording(self) -> (&'static str, &'static str) {
        match self {
            Self::BufferSize => ("bytes", "max_buffer_size"),
            Self::BindingSize => {
                ("bytes in one binding", "max_storage_buffer_binding_size; pass slices of it")
            }
            Self::Elements => ("elements", "a kernel's slices are shorter than 2^31"),
            Self::StorageBuffers => (
                "storage buffer bindings",
                "max_storage_buffers_per_shader_stage; a kernel that can panic takes one for that",
            ),
            Self::SampledTextures => ("textures to read", "max_sampled_textures_per_shader_stage"),
            Self::StorageTextures => ("textures to write", "max_storage_textures_per_shader_stage"),
            Self::TextureSize => ("texels along a side", "max_texture_dimension_2d"),
            Self::Texture3dSize => ("texels along a side", "max_texture_dimension_3d"),
            Self::TextureLayers => ("layers", "max_texture_array_layers"),
            Self::ArgumentsSize => ("bytes of arguments", "pass large values in a buffer"),
            Self::SharedMemory => ("bytes of shared memory", "max_compute_workgroup_storage_size"),
            Self::WorkgroupSize => ("threads in a workgroup", "the device's workgroup size"),
            Self::GridAxis => {
                ("workgroups along an axis of its grid", "max_compute_workgroups_per_dimension")
            }
            Self::GridThreads => ("threads in its grid", "a thread's index has 32 bits"),
            Self::Workgroups => ("workgroups", "the kernel's `workgroups` attribute"),
            Self::Usize => ("as a `usize`", "a kernel's `usize` has 32 bits"),
        }
    }
}
