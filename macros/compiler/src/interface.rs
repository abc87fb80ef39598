//! How the host's data reaches a lowered kernel: what lowering tells expansion and the macros.

use crate::ir::Global;

/// The parameters of a kernel after its `Thread`.
#[derive(Clone, Debug, Default)]
pub struct Interface {
    /// How many axes the grid has.
    pub rank: usize,
    pub parameters: Vec<Parameter>,
    /// Bytes in the argument block, whose members are all 32-bit scalars.
    pub arguments_size: u32,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub kind: ParameterKind,
}

/// Offsets are bytes into the argument block.
#[derive(Clone, Debug)]
pub enum ParameterKind {
    Value {
        offset: u32,
        size: u32,
        passing: Passing,
    },
    Buffer(Buffer),
    Texture {
        global: Global,
        binding: u32,
        access: Access,
        format: TextureFormat,
        size_offset: u32,
    },
}

/// How the host turns a value into words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    Bytes,
    Size,
    Flag,
}

#[derive(Clone, Debug)]
pub struct Buffer {
    /// An array of elements. For [`Shape::Append`], a struct of the count, padding, and that array.
    pub global: Global,
    pub binding: u32,
    pub access: Access,
    pub shape: Shape,
    pub element: HostLayout,
    /// Whether an element has atomics in Rust.
    pub has_atomics: bool,
    pub length_offset: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    ReadWrite,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Slice,
    Single,
    Append,
}

/// The member of an append buffer's struct that holds its elements.
pub const APPEND_ITEMS: u32 = 2;

/// Bytes before an append buffer's elements.
pub const APPEND_HEADER_SIZE: u32 = 256;

/// Named as the runtime names them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextureFormat {
    Rgba8Unorm,
    Rgba16Float,
    Rgba32Float,
    R32Float,
    R32Uint,
    R32Sint,
}

impl TextureFormat {
    pub fn named(name: &str) -> Option<Self> {
        let all = [
            Self::Rgba8Unorm,
            Self::Rgba16Float,
            Self::Rgba32Float,
            Self::R32Float,
            Self::R32Uint,
            Self::R32Sint,
        ];
        all.into_iter().find(|format| format!("{format:?}") == name)
    }
}

/// Where the host keeps each scalar of a `Pod` type. It has the shape of the type's naga type, and
/// no padding.
#[derive(Clone, Debug, PartialEq)]
pub enum HostLayout {
    /// `size` bytes, which stand for a `scalar`, or an atomic one. An integer of one or two bytes
    /// is a 32-bit `scalar` in the IR, extended by its sign.
    Scalar {
        scalar: naga::Scalar,
        size: u32,
    },
    Array(Box<HostLayout>, u32),
    Struct(Vec<HostLayout>),
}

impl HostLayout {
    pub fn size(&self) -> u32 {
        match self {
            Self::Scalar { size, .. } => *size,
            Self::Array(element, length) => element.size().saturating_mul(*length),
            Self::Struct(fields) => fields.iter().map(Self::size).fold(0, u32::saturating_add),
        }
    }
}
