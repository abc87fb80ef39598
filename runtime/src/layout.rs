//! How to bind a kernel's `WGSL` from another host.
//!
//! Everything is in bind group 0. Binding 0 is a uniform buffer, the *argument block*, which holds
//! the arguments passed by value and the length of every buffer. Buffers and textures follow from
//! binding 1, in the order of the kernel's parameters.

pub use laneguard_interface::{APPEND_HEADER_SIZE, Access, Shape, TextureShape};

pub use crate::texture::formats::TextureFormat;

/// The interface of a kernel's shader: `name::LAYOUT`.
///
/// ```
/// use laneguard::layout::{Access, ParameterKind, Shape};
/// use laneguard::prelude::*;
///
/// #[kernel(workgroup_size = 64)]
/// fn scale(t: Thread, factor: f32, values: &mut [f32]) {
///     values[t.global_index()] *= factor;
/// }
///
/// assert_eq!(scale::LAYOUT.workgroup_size, [64, 1, 1]);
/// let [factor, values] = scale::LAYOUT.parameters else { panic!("it has two") };
/// assert_eq!(factor.name, "factor");
/// assert!(matches!(factor.kind, ParameterKind::Value { offset: 0, size: 4, .. }));
/// assert!(matches!(
///     values.kind,
///     ParameterKind::Buffer { binding: 1, access: Access::ReadWrite, shape: Shape::Slice, .. }
/// ));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Layout {
    /// The name of the shader's entry point.
    pub entry_point: &'static str,
    /// Threads in a workgroup along x, y and z.
    pub workgroup_size: [u32; 3],
    /// Bytes in the argument block, a multiple of 4. When it is 0 there is no binding 0.
    pub arguments_size: u32,
    /// The kernel's parameters after the `Thread`, in order.
    pub parameters: &'static [Parameter],
}

/// One parameter of a kernel.
///
/// [`Layout`] has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name in the Rust source.
    pub name: &'static str,
    /// How it reaches the shader.
    pub kind: ParameterKind,
}

/// How a parameter reaches the shader. Offsets are bytes into the argument block.
///
/// [`Layout`] has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ParameterKind {
    /// The host's bytes of the value, padded with zeros to a multiple of 4. A `bool` or a `usize`
    /// is one `u32`.
    #[non_exhaustive]
    Value {
        /// Where the bytes go.
        offset: u32,
        /// How many there are, before padding.
        size: u32,
    },
    /// A storage buffer.
    #[non_exhaustive]
    Buffer {
        /// Its binding in group 0.
        binding: u32,
        /// Whether the shader declares it writable.
        access: Access,
        /// What it holds.
        shape: Shape,
        /// Bytes in one element.
        element_size: u32,
        /// Where its length in elements goes, as a `u32`. For an append buffer, its capacity.
        length_offset: u32,
        /// The axes of a tensor, and otherwise 0. A `u32` for the length of each follows the buffer's
        /// length, and then one for the stride of each.
        rank: u32,
    },
    /// A texture: sampled if it is only read, and otherwise a storage texture of one mip level.
    /// It needs no sampler.
    #[non_exhaustive]
    Texture {
        /// Its binding in group 0.
        binding: u32,
        /// How the shader declares it.
        access: Access,
        /// The format of the view to bind. A kernel writes sRGB through a view of `Rgba8Unorm`.
        format: TextureFormat,
        /// What its axes are.
        shape: TextureShape,
        /// Where four `u32` go: its width, its height, its depth or layers, and its mip levels.
        size_offset: u32,
    },
}

// Generated code lies in other crates, so it cannot write these types as literals.
#[doc(hidden)]
impl Layout {
    pub const fn new(
        entry_point: &'static str,
        workgroup_size: [u32; 3],
        arguments_size: u32,
        parameters: &'static [Parameter],
    ) -> Self {
        Self { entry_point, workgroup_size, arguments_size, parameters }
    }
}

#[doc(hidden)]
impl Parameter {
    pub const fn new(name: &'static str, kind: ParameterKind) -> Self {
        Self { name, kind }
    }
}

#[doc(hidden)]
impl ParameterKind {
    pub const fn value(offset: u32, size: u32) -> Self {
        Self::Value { offset, size }
    }

    pub const fn buffer(
        binding: u32,
        access: Access,
        shape: Shape,
        element_size: u32,
        length_offset: u32,
        rank: u32,
    ) -> Self {
        Self::Buffer { binding, access, shape, element_size, length_offset, rank }
    }

    pub const fn texture(
        binding: u32,
        access: Access,
        format: TextureFormat,
        shape: TextureShape,
        size_offset: u32,
    ) -> Self {
        Self::Texture { binding, access, format, shape, size_offset }
    }
}
