//! Which types memory can hold, and how the host lays them out.

use crate::interface::HostLayout;
use crate::program::Program;
use crate::source::{Builtin, attribute_name};
use crate::ty::{Head, Scalar, Ty};

impl Program {
    /// The scalar that a type is, or that it is an atomic of.
    pub fn scalar_in(&self, ty: &Ty) -> Option<Scalar> {
        ty.scalar().or_else(|| {
            ty.argument(0).scalar().filter(|_| self.builtin(ty) == Some(Builtin::Atomic))
        })
    }

    fn any_part(&self, ty: &Ty, test: &dyn Fn(&Ty) -> bool) -> bool {
        test(ty)
            || match ty.head() {
                Head::Array | Head::Slice => self.any_part(&ty.argument(0), test),
                Head::Tuple | Head::Adt(_) => {
                    self.composition(ty).fields.iter().any(|(_, field)| self.any_part(field, test))
                }
                _ => false,
            }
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
                "the enum `{name}` is not `Pod`; pass a `u32` and `match` on it in the kernel"
            )),
            (_, _, Some(adt)) if !self.composition(ty).fields.is_empty() => {
                let fixes_order = |attribute: &syn::Attribute| {
                    attribute_name(attribute) == "repr"
                        && attribute.meta.require_list().is_ok_and(|list| {
                            list.tokens.clone().into_iter().any(|token| {
                                matches!(token.to_string().as_str(), "C" | "transparent")
                            })
                        })
                };
                if adt.builtin.is_none() && !adt.attributes.iter().any(fixes_order) {
                    return Err(format!(
                        "`{name}` has no fixed layout; give it `#[repr(C)]` and `#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]`"
                    ));
                }
                self.composition(ty)
                    .fields
                    .iter()
                    .map(|(_, field)| self.host_layout(field))
                    .collect::<Result<_, _>>()
                    .map(HostLayout::Struct)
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
