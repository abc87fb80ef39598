//! naga types, laid out as WGSL lays them out.

use super::{Builder, TypeId};
use naga::{ArraySize, Module, Scalar, Span, StructMember, Type, TypeInner, VectorSize};
use std::num::NonZeroU32;

/// The size and the alignment of a type, in bytes. Sizes saturate.
fn layout(module: &Module, ty: TypeId) -> (u32, u32) {
    match &module.types[ty].inner {
        TypeInner::Scalar(Scalar::BOOL) => (4, 4),
        TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => {
            (scalar.width.into(), scalar.width.into())
        }
        TypeInner::Vector { size, scalar } => {
            let size = u32::from(*size) * u32::from(scalar.width);
            (size, size.next_power_of_two())
        }
        TypeInner::Array { base, size, stride } => {
            let count = if let ArraySize::Constant(count) = size { count.get() } else { 1 };
            (stride.saturating_mul(count), layout(module, *base).1)
        }
        TypeInner::Struct { members, span } => {
            (*span, members.iter().map(|member| layout(module, member.ty).1).max().unwrap_or(4))
        }
        _ => (0, 4),
    }
}

pub fn size_of(module: &Module, ty: TypeId) -> u32 {
    layout(module, ty).0
}

fn aligned(offset: u32, alignment: u32) -> u32 {
    offset.checked_next_multiple_of(alignment).unwrap_or(u32::MAX)
}

impl Builder {
    pub fn intern_type(&mut self, inner: TypeInner) -> TypeId {
        self.module.types.insert(Type { name: None, inner }, Span::UNDEFINED)
    }

    pub fn scalar_type(&mut self, scalar: Scalar) -> TypeId {
        if let Some(&(_, ty)) = self.scalar_types.iter().find(|entry| entry.0 == scalar) {
            return ty;
        }
        let ty = self.intern_type(TypeInner::Scalar(scalar));
        self.scalar_types.push((scalar, ty));
        ty
    }

    pub fn vector_type(&mut self, size: VectorSize, scalar: Scalar) -> TypeId {
        self.intern_type(TypeInner::Vector { size, scalar })
    }

    /// An array of `length` elements, or of as many as its buffer holds. WGSL has no empty arrays,
    /// so those get one element that nothing reads.
    pub fn array_type(&mut self, base: TypeId, length: Option<u32>) -> TypeId {
        let size = length.map_or(ArraySize::Dynamic, |length| {
            ArraySize::Constant(NonZeroU32::new(length).unwrap_or(NonZeroU32::MIN))
        });
        let (element_size, alignment) = layout(&self.module, base);
        self.intern_type(TypeInner::Array { base, size, stride: aligned(element_size, alignment) })
    }

    pub fn struct_type(&mut self, name: &str, mut fields: Vec<(String, TypeId)>) -> TypeId {
        if fields.is_empty() {
            fields.push(("empty".into(), self.scalar_type(Scalar::U32)));
        }
        let (mut end, mut widest) = (0, 1);
        let mut members = Vec::with_capacity(fields.len());
        for (name, ty) in fields {
            let (size, alignment) = layout(&self.module, ty);
            let offset = aligned(end, alignment);
            (end, widest) = (offset.saturating_add(size), widest.max(alignment));
            members.push(StructMember { name: Some(name), ty, binding: None, offset });
        }
        let inner = TypeInner::Struct { members, span: aligned(end, widest) };
        self.module.types.insert(Type { name: Some(name.into()), inner }, Span::UNDEFINED)
    }

    /// How many members a struct has, or elements an array or a vector.
    pub fn part_count(&self, ty: TypeId) -> Option<u32> {
        match &self.module.types[ty].inner {
            TypeInner::Array { size: ArraySize::Constant(count), .. } => Some(count.get()),
            TypeInner::Struct { members, .. } => Some(members.len() as u32),
            TypeInner::Vector { size, .. } => Some((*size).into()),
            _ => None,
        }
    }

    pub fn part_type(&mut self, ty: TypeId, index: u32) -> TypeId {
        match &self.module.types[ty].inner {
            TypeInner::Array { base, .. } => *base,
            TypeInner::Struct { members, .. } => members.get(index as usize).map_or(ty, |m| m.ty),
            &TypeInner::Vector { scalar, .. } => self.scalar_type(scalar),
            _ => ty,
        }
    }

    /// The scalar that a value of this type is, or that an atomic of this type holds.
    pub fn scalar_in(&self, ty: TypeId) -> Option<Scalar> {
        match self.module.types[ty].inner {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => Some(scalar),
            _ => None,
        }
    }
}
