//! The names of types. Naming a type declares it and notes the features that it needs.

use super::Writer;
use super::names::Names;
use crate::ir::TypeId;
use laneguard_interface::Feature;
use naga::common::wgsl::ToWgsl;
use naga::{ArraySize, ImageClass, Scalar, StorageAccess, StructMember, TypeInner};

/// How the name of a texture's type ends.
fn axes(dimension: naga::ImageDimension, is_array: bool) -> String {
    format!("{}{}", dimension.to_wgsl(), if is_array { "_array" } else { "" })
}

impl Writer<'_> {
    pub(super) fn scalar_name(&mut self, scalar: Scalar) -> String {
        let (name, feature) = match scalar {
            _ if let Some(stand_in) = self.emulation.stand_in(scalar) => (stand_in, None),
            Scalar::BOOL => ("bool", None),
            Scalar::I32 => ("i32", None),
            Scalar::F32 => ("f32", None),
            Scalar::F16 => ("f16", Some(Feature::F16)),
            Scalar::F64 => ("f64", Some(Feature::F64)),
            Scalar::I64 => ("i64", Some(Feature::Int64)),
            Scalar::U64 => ("u64", Some(Feature::Int64)),
            Scalar::U32 => ("u32", None),
            Scalar { .. } => return self.refuse("an unknown scalar type"),
        };
        self.text.needs.extend(feature);
        name.into()
    }

    pub(super) fn type_name(&mut self, ty: TypeId) -> String {
        match self.shader.module.types[ty].inner {
            TypeInner::Scalar(scalar) => self.scalar_name(scalar),
            TypeInner::Vector { scalar, .. } | TypeInner::Atomic(scalar)
                if scalar.width == 8 && self.emulation.stand_in(scalar).is_some() =>
            {
                self.refuse("no emulation of a type")
            }
            TypeInner::Vector { size, scalar } => {
                format!("vec{}<{}>", u8::from(size), self.scalar_name(scalar))
            }
            TypeInner::Atomic(scalar) => {
                self.text.needs.extend((scalar == Scalar::F32).then_some(Feature::FloatAtomics));
                self.text.needs.extend((scalar.width == 8).then_some(Feature::Int64Atomics));
                format!("atomic<{}>", self.scalar_name(scalar))
            }
            TypeInner::Array { base, size: ArraySize::Constant(length), .. } => {
                format!("array<{}, {length}>", self.type_name(base))
            }
            TypeInner::Array { base, size: ArraySize::Dynamic, .. } => {
                format!("array<{}>", self.type_name(base))
            }
            TypeInner::Struct { ref members, .. } => match self.structs.get(&ty) {
                Some((name, _)) => name.clone(),
                None => self.declare_struct(ty, members),
            },
            TypeInner::Image { class: ImageClass::Storage { format, access }, dim, arrayed } => {
                let reads = access.contains(StorageAccess::LOAD);
                let access = if reads { "read_write" } else { "write" };
                format!("texture_storage_{}<{}, {access}>", axes(dim, arrayed), format.to_wgsl())
            }
            TypeInner::Image { class: ImageClass::Sampled { kind, .. }, dim, arrayed } => {
                format!(
                    "texture_{}<{}>",
                    axes(dim, arrayed),
                    self.scalar_name(Scalar { kind, width: 4 })
                )
            }
            TypeInner::Array { size: ArraySize::Pending(_), .. }
            | TypeInner::Image { class: ImageClass::Depth { .. } | ImageClass::External, .. }
            | TypeInner::Matrix { .. }
            | TypeInner::CooperativeMatrix { .. }
            | TypeInner::Pointer { .. }
            | TypeInner::ValuePointer { .. }
            | TypeInner::Sampler { .. }
            | TypeInner::AccelerationStructure { .. }
            | TypeInner::RayQuery { .. }
            | TypeInner::HitObject
            | TypeInner::BindingArray { .. } => self.refuse("an unknown type"),
        }
    }

    fn declare_struct(&mut self, ty: TypeId, members: &[StructMember]) -> String {
        let types: Vec<String> = members.iter().map(|member| self.type_name(member.ty)).collect();
        let name =
            self.names.fresh(self.shader.module.types[ty].name.as_deref().unwrap_or("Struct"));
        let mut taken = Names::default();
        let names: Vec<String> = members
            .iter()
            .map(|m| taken.fresh_member(m.name.as_deref().unwrap_or("field")))
            .collect();
        self.struct_lines.plain(&format!("struct {name} {{"));
        for (member, ty) in names.iter().zip(types) {
            self.struct_lines.plain(&format!("    {member}: {ty},"));
        }
        self.struct_lines.plain("}");
        self.struct_lines.plain("");
        self.structs.insert(ty, (name.clone(), names));
        name
    }

    /// What follows a value to pick one of its parts.
    pub(super) fn part_suffix(&self, ty: TypeId, index: u32) -> String {
        let inner = &self.shader.module.types[ty].inner;
        if let TypeInner::Struct { members, .. } = inner {
            let name = match self.structs.get(&ty) {
                Some((_, names)) => Some(&names[index as usize]),
                // The result of a compare-exchange, whose type WGSL declares.
                None => members[index as usize].name.as_ref(),
            };
            format!(".{}", name.map_or("", String::as_str))
        } else if let TypeInner::Vector { .. } = inner {
            [".x", ".y", ".z", ".w"][index as usize % 4].into()
        } else {
            format!("[{index}]")
        }
    }
}
