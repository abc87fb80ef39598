//! How the host's data reaches a lowered kernel: what lowering tells expansion and the macros.

use crate::ir::Global;
pub use laneguard_interface::{Access, Shape, TextureFormat, TextureShape};
use laneguard_interface::{ArgumentBlock, Fact, status};
use std::ops::Range;

/// The parameters of a kernel after its `Thread`, with the fields of a struct in the struct's place.
#[derive(Clone, Debug, Default)]
pub struct Interface {
    /// How many axes the grid has.
    pub rank: usize,
    pub parameters: Vec<Parameter>,
    /// Bytes in the argument block, whose members are all 32-bit scalars.
    pub arguments_size: u32,
}

impl Interface {
    /// The buffer parameters, with their names.
    pub fn buffers(&self) -> impl Iterator<Item = (&str, &Buffer)> {
        self.parameters.iter().filter_map(|parameter| match &parameter.kind {
            ParameterKind::Buffer(buffer) => Some((parameter.name.as_str(), buffer)),
            ParameterKind::Value { .. } | ParameterKind::Texture { .. } => None,
        })
    }

    /// The member of the argument block that holds a texture's width. Its other sides follow.
    pub fn texture_sides(&self, texture: Global) -> Option<u32> {
        self.parameters.iter().find_map(|parameter| match parameter.kind {
            ParameterKind::Texture { global, size_offset, .. } if global == texture => {
                Some(size_offset / 4)
            }
            _ => None,
        })
    }

    /// The argument block of an executable shader.
    pub fn argument_block(&self) -> ArgumentBlock {
        ArgumentBlock::new(self.arguments_size, self.buffers().count())
    }

    pub fn status_binding(&self) -> u32 {
        let kinds = self.parameters.iter().map(|parameter| &parameter.kind);
        status::binding(kinds.filter(|kind| !matches!(kind, ParameterKind::Value { .. })).count())
    }

    pub fn tables_binding(&self) -> u32 {
        self.status_binding() + 1
    }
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
        /// That of the view that is bound.
        format: TextureFormat,
        shape: TextureShape,
        /// Of its width, height, depth or layers, and mip levels.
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
    /// The axes of a tensor, and otherwise 0. Its shape and then its strides follow its length.
    pub rank: u32,
    /// What its attributes say, which every launch checks.
    pub stated: Vec<Fact>,
    /// Whether it is a table of `Offset`s, which is checked if a proof needs it sorted.
    pub is_offsets: bool,
}

impl Buffer {
    /// The members of the argument block that hold a tensor's shape.
    pub fn shape_members(&self) -> Range<u32> {
        self.length_offset / 4 + 1..self.length_offset / 4 + 1 + self.rank
    }

    pub fn strides(&self) -> Range<u32> {
        self.shape_members().end..self.shape_members().end + self.rank
    }

    /// What the checker may take to be true of it.
    pub fn facts(&self) -> impl Iterator<Item = Fact> {
        self.stated.iter().copied().chain(self.is_offsets.then_some(Fact::Sorted))
    }
}

/// The member of an append buffer's struct that holds its elements.
pub const APPEND_ITEMS: u32 = 2;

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
    /// The kind and the size of its first scalar.
    pub fn first_scalar(&self) -> Option<(naga::ScalarKind, u32)> {
        match self {
            Self::Scalar { scalar, size } => Some((scalar.kind, *size)),
            Self::Array(element, _) => element.first_scalar(),
            Self::Struct(fields) => fields.first()?.first_scalar(),
        }
    }

    pub fn size(&self) -> u32 {
        match self {
            Self::Scalar { size, .. } => *size,
            Self::Array(element, length) => element.size().saturating_mul(*length),
            Self::Struct(fields) => fields.iter().map(Self::size).fold(0, u32::saturating_add),
        }
    }
}
