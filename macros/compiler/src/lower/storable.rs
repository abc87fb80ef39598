//! Which types memory can hold, and how the host lays them out.

use crate::interface::HostLayout;
use crate::program::Program;
use crate::source::Builtin;
use crate::ty::{Head, Scalar, Ty};

impl Program {
    /// The scalar that a type is, or that it is an atomic of.
    pub fn scalar_in(&self, ty: &Ty) -> Option<Scalar> {
        ty.scalar().or_else(|| {
            ty.argument(0).scalar().filter(|_| self.builtin(ty) == Some(Builtin::Atomic))
        })
    }

    /// Whether this is a `Vec3A`, after whose fields memory has one more number.
    pub fn is_padded(&self, ty: &Ty) -> bool {
        matches!(ty.argument(2).head(), Head::Adt(_)) && self.builtin(ty) == Some(Builtin::Vector)
    }

    pub fn has_atomics(&self, ty: &Ty) -> bool {
        self.any_part(ty, &|part| self.builtin(part) == Some(Builtin::Atomic))
    }

    /// Whether a type is all numbers, so that memory can hold it.
    pub fn is_data(&self, ty: &Ty) -> bool {
        !self.any_part(ty, &|part| {
            matches!(part.head(), Head::Ref | Head::Function | Head::Slice | Head::Str)
        })
    }

    /// The layout of a `Pod` type, or why it has none.
    pub fn host_layout(&self, ty: &Ty) -> Result<HostLayout, String> {
        let name = self.describe(ty);
        match (self.scalar_in(ty), ty.head(), self.adt_of(ty)) {
            (Some(Scalar::Bool), ..) => Err("`bool` is not `Pod`; use `u32` or `u8`".into()),
            (Some(Scalar::Usize | Scalar::Isize), ..) => Err(format!(
                "`{name}` has 32 bits in a kernel but not on the host; use `u32` or `i32`"
            )),
            (Some(scalar), ..) => {
                Ok(HostLayout::Scalar { scalar: scalar.naga(), size: scalar.bits() / 8 })
            }
            (_, Head::Array, _) if ty.length() > 0 => {
                Ok(HostLayout::Array(Box::new(self.host_layout(&ty.argument(0))?), ty.length()))
            }
            (_, _, Some(adt)) if adt.is_enum => Err(format!(
                "the enum `{name}` is not `Pod`; keep a `u32` in its place, and `match` on that in the kernel"
            )),
            (_, _, Some(adt)) if !self.composition(ty).fields.is_empty() => {
                let is_laid_out = adt.builtin.is_some_and(|builtin| builtin != Builtin::Wrapping)
                    || ["C", "transparent"].iter().any(|repr| adt.lists("repr", repr));
                if !is_laid_out {
                    return Err(format!(
                        "`{name}` has no fixed layout; give it `#[repr(C)]` and `#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]`"
                    ));
                }
                let composition = self.composition(ty);
                let padding = composition.fields.last().filter(|_| self.is_padded(ty));
                let fields = composition
                    .fields
                    .iter()
                    .chain(padding)
                    .map(|(_, field)| self.host_layout(field));
                fields.collect::<Result<_, _>>().map(HostLayout::Struct)
            }
            (_, Head::Tuple, _) => {
                Err("a tuple is not `Pod`; use an array or a `#[repr(C)]` struct".into())
            }
            _ => Err(format!(
                "`{name}` is not `Pod` data of some size; use numbers, arrays, vectors and `#[repr(C)]` structs of them"
            )),
        }
    }
}
