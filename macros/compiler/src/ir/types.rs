//! naga types, laid out as WGSL lays them out.

use super::{Builder, TypeId};
use naga::{ArraySize, Module, Scalar, Span, StructMember, Type, TypeInner, VectorSize};
use std::num::NonZeroU32;

/// naga gives a `bool` one byte. To WGSL, and so to the limit on shared memory, it has four.
const BOOL_SIZE: u32 = 4;

/// The bytes of a type. They saturate.
pub fn size_of(module: &Module, ty: TypeId) -> u32 {
    match &module.types[ty].inner {
        TypeInner::Scalar(Scalar::BOOL) => BOOL_SIZE,
        inner => inner.try_size(module.to_ctx()).unwrap_or(u32::MAX),
    }
}

/// The bytes that a variable of this type takes of a workgroup's memory, as WebGPU counts them.
pub fn shared_size_of(module: &Module, ty: TypeId) -> u32 {
    aligned(size_of(module, ty), 16)
}

/// Whether a type has a part, at any depth, that has no parts of its own and passes a test.
pub fn has_leaf(module: &Module, ty: TypeId, test: &dyn Fn(&TypeInner) -> bool) -> bool {
    match &module.types[ty].inner {
        TypeInner::Array { base, .. } => has_leaf(module, *base, test),
        TypeInner::Struct { members, .. } => members.iter().any(|m| has_leaf(module, m.ty, test)),
        leaf => test(leaf),
    }
}

/// How many members a struct has, or elements an array or a vector.
pub fn part_count(module: &Module, ty: TypeId) -> Option<u32> {
    match &module.types[ty].inner {
        TypeInner::Array { size: ArraySize::Constant(count), .. } => Some(count.get()),
        TypeInner::Struct { members, .. } => Some(members.len() as u32),
        TypeInner::Vector { size, .. } => Some((*size).into()),
        _ => None,
    }
}

/// Whether this is an array that is as long as its buffer allows.
pub fn is_buffer_array(module: &Module, ty: TypeId) -> bool {
    matches!(module.types[ty].inner, TypeInner::Array { size: ArraySize::Dynamic, .. })
}

fn aligned(offset: u32, alignment: u32) -> u32 {
    offset.checked_next_multiple_of(alignment).unwrap_or(u32::MAX)
}

impl Builder {
    fn alignment_of(&mut self, ty: TypeId) -> u32 {
        let is_bool = |leaf: &TypeInner| *leaf == TypeInner::Scalar(Scalar::BOOL);
        let least = if has_leaf(&self.module, ty, &is_bool) { BOOL_SIZE } else { 1 };
        // It fails only once some type is too large, and naga's validator will say so.
        let laid_out = self.layouter.update(self.module.to_ctx());
        laid_out.map_or(least, |()| least.max(self.layouter[ty].alignment * 1))
    }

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
        let stride = aligned(size_of(&self.module, base), self.alignment_of(base));
        self.intern_type(TypeInner::Array { base, size, stride })
    }

    pub fn struct_type(&mut self, name: &str, mut fields: Vec<(String, TypeId)>) -> TypeId {
        if fields.is_empty() {
            fields.push(("empty".into(), self.scalar_type(Scalar::U32)));
        }
        let (mut end, mut widest) = (0, 1);
        let mut members = Vec::with_capacity(fields.len());
        for (name, ty) in fields {
            let (size, alignment) = (size_of(&self.module, ty), self.alignment_of(ty));
            let offset = aligned(end, alignment);
            (end, widest) = (offset.saturating_add(size), widest.max(alignment));
            members.push(StructMember { name: Some(name), ty, binding: None, offset });
        }
        let inner = TypeInner::Struct { members, span: aligned(end, widest) };
        self.module.types.insert(Type { name: Some(name.into()), inner }, Span::UNDEFINED)
    }

    pub fn part_count(&self, ty: TypeId) -> Option<u32> {
        part_count(&self.module, ty)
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
