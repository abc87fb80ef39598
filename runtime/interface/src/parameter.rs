//! How a kernel's parameters reach its shader.

use std::ops::Range;

named_enum! {
    /// What a shader may do with a buffer or a texture.
    #[non_exhaustive]
    pub enum Access {
        /// Read it.
        Read,
        /// Write it. Only textures are write-only.
        Write,
        /// Read and write it.
        ReadWrite,
    }
}

named_enum! {
    /// What a buffer parameter holds.
    #[non_exhaustive]
    pub enum Shape {
        /// Any number of elements.
        Slice,
        /// Exactly one element.
        Single,
        /// A `u32` count of pushes, which may pass the capacity, and then the elements from byte
        /// [`APPEND_HEADER_SIZE`].
        Append,
        /// Any number of elements, which the kernel sees through a shape and strides.
        Tensor,
    }
}

/// Bytes before the first element of an append buffer: enough to bind the elements on their own.
pub const APPEND_HEADER_SIZE: u32 = 256;

/// Where the runtime's own words lie in the argument block, after those of the kernel's parameters.
///
/// The block holds only 32-bit scalars, and every position here counts words.
#[derive(Clone, Debug)]
pub struct ArgumentBlock {
    /// For each buffer parameter in order, the index within the binding of the view's first element.
    /// It is 0 for an append buffer.
    pub starts: Range<usize>,
    /// The number of workgroups of a 1-D grid. Workgroup `id.y * grid.x + id.x` returns at
    /// once unless it is below that number, so the runtime may fold a long grid into two axes.
    pub workgroups: usize,
    /// The workgroups that are dispatched along each axis, right after that. `num_workgroups` can be 0
    /// in an indirect launch on DirectX.
    pub grid: Range<usize>,
    /// The index of the launch's record in the [status buffer](crate::status).
    pub record: usize,
    /// The length of the whole block.
    pub words: usize,
}

impl ArgumentBlock {
    /// The block of a kernel whose parameters take `arguments_size` bytes of it.
    pub fn new(arguments_size: u32, buffers: usize) -> Self {
        let first = arguments_size as usize / 4;
        let end = first + buffers;
        Self {
            starts: first..end,
            workgroups: end,
            grid: end + 1..end + 4,
            record: end + 4,
            words: end + 5,
        }
    }
}
