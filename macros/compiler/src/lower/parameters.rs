//! The kinds of parameter: what the host passes for each, how it is bound, and its value inside the
//! kernel. A new kind adds a case to `host_argument`, `plan_resource` and `argument`.

use super::Lowerer;
use super::entry::Request;
use super::layout::Atomics;
use super::value::{Place, Value};
use crate::diagnostic::Extent;
use crate::interface::{APPEND_ITEMS, Buffer, Interface, Parameter, ParameterKind, Passing};
use crate::ir::{Pointer, Step};
use crate::limits;
use crate::output::HostArgument;
use crate::program::Program;
use crate::source::{Builtin, name_of};
use crate::ty::{Head, Scalar, Ty};
use laneguard_interface::{APPEND_HEADER_SIZE, Access, Shape};
use naga::{AddressSpace, BinaryOperator as Op, StorageAccess, TypeInner};

/// The members of the argument block, each of four bytes.
type Members = Vec<(String, naga::Scalar)>;

/// Whether a type that is written as a reference is a mutable one.
pub fn is_mutable(ty: &syn::Type) -> Option<bool> {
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
        Some(Builtin::Texture) => HostArgument::Resource { writes: mutable },
        Some(Builtin::Tensor) => HostArgument::Tensor {
            writes: mutable || program.has_atomics(&referent.argument(0)),
            plain: without_atomics(program, &referent.argument(0)),
        },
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
        _ => {
            let padding = program.is_padded(ty).then(|| ("padding".into(), ty.argument(0)));
            (program.composition(ty).fields.iter().chain(&padding))
                .all(|(field, ty)| name_scalars(program, &format!("{name}_{field}"), ty, members))
        }
    }
}

impl Lowerer<'_> {
    /// Declares the buffers, the textures and the argument block.
    pub fn plan(&mut self, request: &Request, types: &[Ty]) -> Option<Interface> {
        let (mut members, mut parameters) = (Members::new(), Vec::new());
        let (mut binding, mut complete) = (1, true);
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
                Ok(mut kind) => {
                    if let ParameterKind::Buffer(buffer) = &mut kind {
                        buffer.stated = request.facts[position].clone();
                    }
                    parameters.push(Parameter { name, kind });
                }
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
            let passing = if scalar == Scalar::Bool { Passing::Flag } else { Passing::Size };
            return Ok(ParameterKind::Value { offset, size: 4, passing });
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
            (_, Some(Builtin::Tensor)) => (Shape::Tensor, ty.argument(0)),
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
        let rank = if shape == Shape::Tensor { ty.length() } else { 0 };
        if shape == Shape::Tensor {
            if !(1..=limits::TENSOR_RANK).contains(&rank) {
                return Err(format!("a tensor has from 1 to {} axes", limits::TENSOR_RANK));
            }
            for part in ["shape", "stride"] {
                (0..rank).for_each(|axis| {
                    self.plan_lengths(name, &[&format!("{part}_{axis}")], members)
                });
            }
            contents = (1..rank).fold(contents, |inner, _| self.builder.array_type(inner, None));
            self.builder.notes.has_tensors = true;
        }
        if shape == Shape::Append {
            let count = self.builder.intern_type(TypeInner::Atomic(naga::Scalar::U32));
            let word = self.builder.scalar_type(naga::Scalar::U32);
            let padding = self.builder.array_type(word, Some(APPEND_HEADER_SIZE / 4 - 1));
            let fields = [("count", count), ("padding", padding), ("items", contents)];
            let fields = fields.map(|(name, ty)| (name.into(), ty));
            contents = self.builder.struct_type("Append", fields.into());
        }
        let has_atomics = self.program.has_atomics(&element);
        let (access, flags) = match mutable || has_atomics || shape == Shape::Append {
            true => (Access::ReadWrite, StorageAccess::LOAD | StorageAccess::STORE),
            false => (Access::Read, StorageAccess::LOAD),
        };
        let space = AddressSpace::Storage { access: flags };
        let global = self.builder.add_global(name, space, Some(binding), contents);
        Ok(ParameterKind::Buffer(Buffer {
            global,
            binding,
            access,
            shape,
            element: layout,
            has_atomics,
            length_offset: offset,
            rank,
            stated: Vec::new(),
            is_offsets: access == Access::Read
                && matches!(ty.head(), Head::Slice | Head::Array)
                && crate::facts::is_offset(self.program, &ty.argument(0)),
        }))
    }

    fn plan_lengths(&mut self, name: &str, suffixes: &[&str], members: &mut Members) {
        for suffix in suffixes {
            self.builder.notes.lengths.insert(members.len() as u32);
            members.push((format!("{name}_{suffix}"), naga::Scalar::U32));
        }
    }

    /// The value that a parameter has inside the kernel.
    pub fn argument(&mut self, parameter: &Parameter, ty: &Ty) -> Value {
        match &parameter.kind {
            &ParameterKind::Value { offset, passing: Passing::Bytes, .. } => {
                self.read_bytes(&Self::word_at, ty, &mut { offset })
            }
            &ParameterKind::Value { offset, passing, .. } => {
                let word = self.word_at(offset);
                Value::Leaf(if passing == Passing::Flag {
                    self.builder.binary_with(Op::NotEqual, word, 0)
                } else {
                    word
                })
            }
            &ParameterKind::Texture { global, size_offset, .. } => {
                let [width, height] = [0, 4]
                    .map(|offset| Place::Value(Value::Leaf(self.word_at(size_offset + offset))));
                Place::Fields(vec![Place::Memory(Pointer::global(global)), width, height]).borrow()
            }
            ParameterKind::Buffer(buffer) => {
                let whole = Pointer::global(buffer.global);
                let (start, length) = (self.builder.u32(0), self.word_at(buffer.length_offset));
                let contents = if buffer.shape == Shape::Single {
                    whole.then(Step::Element(start))
                } else {
                    whole
                };
                let slice =
                    |array| Place::Slice { array: Box::new(Place::Memory(array)), start, length };
                match buffer.shape {
                    Shape::Single => Place::Memory(contents),
                    Shape::Tensor => {
                        let shape =
                            buffer.shape_members().map(|at| Value::Leaf(self.word_at(4 * at)));
                        Place::Fields(vec![
                            Place::Memory(contents),
                            Place::Value(Value::Fields(shape.collect())),
                        ])
                    }
                    Shape::Append => Place::Fields(vec![
                        Place::Memory(contents.then(Step::Member(0))),
                        slice(contents.then(Step::Member(APPEND_ITEMS))),
                    ]),
                    _ => slice(contents),
                }
                .borrow()
            }
        }
    }
}
