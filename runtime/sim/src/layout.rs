//! Where the scalars of a type lie in memory.

use std::sync::Arc;

use naga::{ArraySize, Handle, Module, Type, TypeInner};

use crate::Step;
use crate::operation::Num;

/// The unit of a [`Layout`]'s sizes and offsets, and who chose them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Packing {
    /// Memory that the host never sees: one word for each register, and no padding.
    Registers,
    /// WGSL's layout, in words.
    Words,
    /// WGSL's layout, in half words.
    Halves,
}

/// The size of a type and the places of its parts, in the units of a [`Packing`].
#[derive(Debug)]
pub(crate) struct Layout {
    pub size: u32,
    pub kind: Kind,
}

#[derive(Debug)]
pub(crate) enum Kind {
    Scalar {
        num: Num,
        atomic: bool,
    },
    /// An array, a matrix or a vector. Without a `count` it runs to the end of its buffer.
    Array {
        element: Arc<Layout>,
        count: Option<u32>,
        stride: u32,
        vector: bool,
    },
    Struct(Vec<Member>),
}

#[derive(Debug)]
pub(crate) struct Member {
    pub name: String,
    pub offset: u32,
    pub layout: Arc<Layout>,
}

impl Layout {
    /// The layout of `ty`, or a description of the part that is not supported.
    pub fn of(module: &Module, ty: Handle<Type>, packing: Packing) -> Result<Arc<Self>, String> {
        let unit = if packing == Packing::Halves { 2 } else { 4 };
        let scalar = |scalar: naga::Scalar, atomic| -> Result<_, String> {
            let kind = Kind::Scalar { num: Num::of(scalar)?, atomic };
            Ok(Arc::new(Self { size: u32::from(scalar.width).div_ceil(unit), kind }))
        };
        let array = |element: Arc<Self>, count: Option<u32>, stride: u32, vector| {
            let stride = if packing == Packing::Registers { element.size } else { stride / unit };
            let size = stride.saturating_mul(count.unwrap_or(0));
            Arc::new(Self { size, kind: Kind::Array { element, count, stride, vector } })
        };
        let vector = |of: naga::Scalar, size: naga::VectorSize| -> Result<_, String> {
            Ok(array(scalar(of, false)?, Some(size.into()), of.width.into(), true))
        };
        match module.types[ty].inner {
            TypeInner::Scalar(of) => scalar(of, false),
            TypeInner::Atomic(of) => scalar(of, true),
            TypeInner::Vector { size, scalar } => vector(scalar, size),
            TypeInner::Matrix { columns, rows, scalar } => {
                let stride = u32::from(rows).next_power_of_two() * u32::from(scalar.width);
                Ok(array(vector(scalar, rows)?, Some(columns.into()), stride, false))
            }
            TypeInner::Array { base, size, stride } => {
                let count = match size {
                    ArraySize::Constant(count) => Some(count.get()),
                    ArraySize::Dynamic => None,
                    ArraySize::Pending(_) => return Err("an array sized by an override".into()),
                };
                Ok(array(Self::of(module, base, packing)?, count, stride, false))
            }
            TypeInner::Struct { ref members, span } => {
                let mut end = 0u32;
                let mut fields = Vec::new();
                for member in members {
                    let layout = Self::of(module, member.ty, packing)?;
                    let packed = packing == Packing::Registers;
                    let offset = if packed { end } else { member.offset / unit };
                    end = offset.saturating_add(layout.size);
                    let name = member.name.clone().unwrap_or_default();
                    fields.push(Member { name, offset, layout });
                }
                let size = if packing == Packing::Registers { end } else { span / unit };
                Ok(Arc::new(Self { size, kind: Kind::Struct(fields) }))
            }
            ref other => Err(format!("values of type {other:?}")),
        }
    }

    pub fn holds_f16(&self) -> bool {
        match &self.kind {
            Kind::Scalar { num, .. } => *num == Num::F16,
            Kind::Array { element, .. } => element.holds_f16(),
            Kind::Struct(members) => members.iter().any(|member| member.layout.holds_f16()),
        }
    }

    /// The way to the scalar or vector at `offset`.
    pub fn path(&self, mut offset: u32) -> Vec<Step> {
        let mut path = Vec::new();
        let mut layout = self;
        loop {
            match &layout.kind {
                Kind::Scalar { .. } | Kind::Array { vector: true, .. } => return path,
                Kind::Array { element, stride, .. } => {
                    path.push(Step::Index(offset / stride));
                    offset %= stride;
                    layout = element;
                }
                Kind::Struct(members) => {
                    let Some(member) = members.iter().rfind(|member| member.offset <= offset)
                    else {
                        return path;
                    };
                    path.push(Step::Member(member.name.clone()));
                    offset -= member.offset;
                    layout = &member.layout;
                }
            }
        }
    }
}
