//! How a kernel's parameters are bound: its buffers, its textures and its argument block.

use super::Lowerer;
use super::entry::Request;
use super::layout::Atomics;
use crate::diagnostic::Extent;
use crate::interface::{
    APPEND_HEADER_SIZE, Access, Buffer, Interface, Parameter, ParameterKind, Passing, Shape,
    TextureFormat,
};
use crate::limits;
use crate::output::HostArgument;
use crate::program::Program;
use crate::source::{Builtin, name_of};
use crate::ty::{Head, Scalar, Ty};
use naga::{AddressSpace, ImageClass, ImageDimension, StorageAccess, StorageFormat, TypeInner};

/// The members of the argument block, each of four bytes.
type Members = Vec<(String, naga::Scalar)>;

/// Whether a type that is written as a reference is a mutable one.
fn is_mutable(ty: &syn::Type) -> Option<bool> {
    match ty {
        syn::Type::Reference(reference) => Some(reference.mutability.is_some()),
        syn::Type::Paren(syn::TypeParen { elem, .. })
        | syn::Type::Group(syn::TypeGroup { elem, .. }) => is_mutable(elem),
        _ => None,
    }
}

/// What the host passes for each parameter after the `Thread`. This is known even for a kernel
/// with errors, so that its callers draw none of their own.
pub fn host_arguments(program: &Program, request: &Request) -> Vec<HostArgument> {
    let parameters = request.inputs.iter().zip(request.types()).skip(1);
    parameters.map(|(input, ty)| host_argument(program, input, &ty)).collect()
}

fn host_argument(program: &Program, input: &syn::PatType, ty: &Ty) -> HostArgument {
    let (Some(mutable), referent) = (is_mutable(&input.ty), ty.argument(0)) else {
        return match ty.scalar() {
            Some(Scalar::Usize) => HostArgument::Size,
            Some(Scalar::Bool) => HostArgument::Flag,
            _ => HostArgument::Value,
        };
    };
    match program.builtin(&referent) {
        Some(Builtin::Append) => HostArgument::Append,
        Some(Builtin::Texture) => HostArgument::Texture { writes: mutable },
        _ => {
            let element =
                if referent.head() == Head::Slice { referent.argument(0) } else { referent };
            HostArgument::Buffer {
                writes: mutable || program.has_atomics(&element),
                plain: without_atomics(program, &element),
            }
        }
    }
}

fn without_atomics(program: &Program, ty: &Ty) -> Option<String> {
    match ty.head() {
        Head::Array => {
            Some(format!("[{}; {}]", without_atomics(program, &ty.argument(0))?, ty.length()))
        }
        Head::Adt(_) => program.scalar_in(ty).map(|scalar| scalar.name().into()),
        _ => None,
    }
}

/// Adds a member for each scalar of a value, or returns `false` if one is not of four bytes.
fn name_scalars(program: &Program, name: &str, ty: &Ty, members: &mut Members) -> bool {
    if let Some(scalar) = program.scalar_in(ty) {
        members.push((name.into(), scalar.naga()));
        return scalar.bits() == 32;
    }
    match ty.head() {
        Head::Array => (0..ty.length()).all(|index| {
            name_scalars(program, &format!("{name}_{index}"), &ty.argument(0), members)
        }),
        _ => program
            .composition(ty)
            .fields
            .iter()
            .all(|(field, ty)| name_scalars(program, &format!("{name}_{field}"), ty, members)),
    }
}

impl Lowerer<'_> {
    /// Declares the buffers, the textures and the argument block.
    pub fn plan(&mut self, request: &Request, types: &[Ty]) -> Option<Interface> {
        let (mut members, mut parameters, mut binding, mut complete) =
            (Members::new(), Vec::new(), 1, true);
        for (position, (input, ty)) in request.inputs.iter().zip(types).enumerate().skip(1) {
            let name = if let syn::Pat::Ident(name) = &*input.pat {
                name_of(&name.ident)
            } else {
                format!("argument{position}")
            };
            self.at(Extent::of(&input.ty));
            let kind = match (ty.head(), is_mutable(&input.ty)) {
                _ if ty.has_error() => return None,
                (Head::Ref, Some(mutable)) => self
                    .plan_resource(&name, &ty.argument(0), mutable, binding, &mut members)
                    .inspect(|_| binding += 1),
                (Head::Ref, None) => {
                    Err("write the `&` or `&mut` out, as it decides what the host must pass".into())
                }
                _ => self.plan_value(&name, ty, &mut members),
            };
            match kind {
                Ok(kind) => parameters.push(Parameter { name, kind }),
                Err(why) => {
                    self.refuse(format!(
                        "a kernel cannot take `{}`: {why}",
                        self.program.describe(ty)
                    ));
                    complete = false;
                }
            }
        }
        let arguments_size = 4 * members.len() as u32;
        if !members.is_empty() {
            let fields = members
                .into_iter()
                .map(|(name, scalar)| (name, self.builder.scalar_type(scalar)))
                .collect();
            let block = self.builder.struct_type("Arguments", fields);
            self.builder.notes.arguments =
                Some(self.builder.add_global("arguments", AddressSpace::Uniform, Some(0), block));
        }
        complete.then_some(Interface { rank: request.rank, parameters, arguments_size })
    }

    fn plan_value(
        &mut self,
        name: &str,
        ty: &Ty,
        members: &mut Members,
    ) -> Result<ParameterKind, String> {
        let (start, offset) = (members.len(), 4 * members.len() as u32);
        if let Some(scalar @ (Scalar::Bool | Scalar::Usize)) = ty.scalar() {
            members.push((name.into(), naga::Scalar::U32));
            return Ok(ParameterKind::Value {
                offset,
                size: 4,
                passing: if scalar == Scalar::Bool { Passing::Flag } else { Passing::Size },
            });
        }
        if self.program.has_atomics(ty) {
            return Err(
                "an atomic passed by value would be each thread's own copy; take it by reference"
                    .into(),
            );
        }
        let size = self.program.host_layout(ty)?.size();
        if offset.saturating_add(size) > limits::ARGUMENTS_SIZE {
            return Err(format!(
                "at most {} bytes can be passed by value; take it by reference, from a buffer",
                limits::ARGUMENTS_SIZE
            ));
        }
        if !name_scalars(self.program, name, ty, members) {
            members.truncate(start);
            members.extend(
                (0..size.div_ceil(4)).map(|word| (format!("{name}_{word}"), naga::Scalar::U32)),
            );
        }
        Ok(ParameterKind::Value { offset, size, passing: Passing::Bytes })
    }

    fn plan_resource(
        &mut self,
        name: &str,
        ty: &Ty,
        mutable: bool,
        binding: u32,
        members: &mut Members,
    ) -> Result<ParameterKind, String> {
        let offset = 4 * members.len() as u32;
        let (shape, element) = match (ty.head(), self.program.builtin(ty)) {
            (_, Some(Builtin::Texture)) => {
                self.plan_lengths(name, &["width", "height"], members);
                return self.plan_texture(name, &ty.argument(0), mutable, binding, offset);
            }
            (_, Some(Builtin::Append)) => (Shape::Append, ty.argument(0)),
            (Head::Slice, _) => (Shape::Slice, ty.argument(0)),
            _ => (Shape::Single, ty.clone()),
        };
        let layout = self.program.host_layout(&element)?;
        if layout.size() > i32::MAX as u32 {
            return Err("one element is larger than any buffer can be".into());
        }
        self.plan_lengths(name, &["len"], members);
        let held = self.naga_type(&element, Atomics::Kept);
        let mut contents = self.builder.array_type(held, None);
        if shape == Shape::Append {
            let (count, word) = (
                self.builder.intern_type(TypeInner::Atomic(naga::Scalar::U32)),
                self.builder.scalar_type(naga::Scalar::U32),
            );
            let padding = self.builder.array_type(word, Some(APPEND_HEADER_SIZE / 4 - 1));
            contents = self.builder.struct_type(
                "Append",
                vec![
                    ("count".into(), count),
                    ("padding".into(), padding),
                    ("items".into(), contents),
                ],
            );
        }
        let (access, flags) =
            match mutable || shape == Shape::Append || self.program.has_atomics(&element) {
                true => (Access::ReadWrite, StorageAccess::LOAD | StorageAccess::STORE),
                false => (Access::Read, StorageAccess::LOAD),
            };
        let global = self.builder.add_global(
            name,
            AddressSpace::Storage { access: flags },
            Some(binding),
            contents,
        );
        Ok(ParameterKind::Buffer(Buffer {
            global,
            binding,
            access,
            shape,
            element: layout,
            has_atomics: self.program.has_atomics(&element),
            length_offset: offset,
        }))
    }

    fn plan_lengths(&mut self, name: &str, suffixes: &[&str], members: &mut Members) {
        for suffix in suffixes {
            self.builder.notes.lengths.insert(members.len() as u32);
            members.push((format!("{name}_{suffix}"), naga::Scalar::U32));
        }
    }

    fn plan_texture(
        &mut self,
        name: &str,
        marker: &Ty,
        mutable: bool,
        binding: u32,
        size_offset: u32,
    ) -> Result<ParameterKind, String> {
        // Only textures of one 32-bit channel can be read and written at once on every GPU.
        let format = TextureFormat::named(&self.program.describe(marker))
            .ok_or("the format must be one of those in `laneguard::texture`")?;
        let (storage, writing) = match format {
            TextureFormat::Rgba8Unorm => (StorageFormat::Rgba8Unorm, Access::Write),
            TextureFormat::Rgba16Float => (StorageFormat::Rgba16Float, Access::Write),
            TextureFormat::Rgba32Float => (StorageFormat::Rgba32Float, Access::Write),
            TextureFormat::R32Float => (StorageFormat::R32Float, Access::ReadWrite),
            TextureFormat::R32Uint => (StorageFormat::R32Uint, Access::ReadWrite),
            TextureFormat::R32Sint => (StorageFormat::R32Sint, Access::ReadWrite),
        };
        let access = if mutable { writing } else { Access::Read };
        let class = match access {
            Access::Read => {
                ImageClass::Sampled { kind: naga::Scalar::from(storage).kind, multi: false }
            }
            Access::Write => ImageClass::Storage { format: storage, access: StorageAccess::STORE },
            Access::ReadWrite => ImageClass::Storage {
                format: storage,
                access: StorageAccess::LOAD | StorageAccess::STORE,
            },
        };
        let image = self.builder.intern_type(TypeInner::Image {
            dim: ImageDimension::D2,
            arrayed: false,
            class,
        });
        let global = self.builder.add_global(name, AddressSpace::Handle, Some(binding), image);
        Ok(ParameterKind::Texture { global, binding, access, format, size_offset })
    }
}
