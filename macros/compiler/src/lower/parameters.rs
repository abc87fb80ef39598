//! The kinds of parameter: how each is bound, and its value inside the kernel. A new kind adds a
//! case to `plan_resource` and `argument`, and to `Input::host_argument`.

use super::Lowerer;
use super::entry::Request;
use super::layout::Atomics;
use super::value::{Place, Value};
use crate::inputs::Input;
use crate::interface::{APPEND_ITEMS, Buffer, Interface, Parameter, ParameterKind, Passing};
use crate::ir::{Pointer, Step};
use crate::limits;
use crate::program::Program;
use crate::source::Builtin;
use crate::ty::{Head, Scalar, Ty};
use laneguard_interface::{APPEND_HEADER_SIZE, Access, Shape, TextureShape};
use naga::{AddressSpace, BinaryOperator as Op, StorageAccess, TypeInner};

/// The members of the argument block, each of four bytes.
type Members = Vec<(String, naga::Scalar)>;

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
    pub fn plan(&mut self, request: &Request) -> Option<Interface> {
        let (mut members, mut parameters) = (Members::new(), Vec::new());
        let (mut binding, mut complete) = (1, true);
        for input in request.inputs.iter().flat_map(Input::leaves) {
            let (name, ty) = (input.name.clone(), &input.ty);
            self.at(input.at);
            let kind = match (ty.head(), input.mutable) {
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
                        buffer.stated = input.facts.clone();
                    }
                    parameters.push(Parameter { name, kind });
                }
                Err(why) => {
                    let is_part = request.inputs.iter().all(|whole| !std::ptr::eq(whole, input));
                    let (ty, place) = (
                        self.program.describe(ty),
                        if is_part { format!(" in `{name}`") } else { String::new() },
                    );
                    self.refuse(format!("a kernel cannot take `{ty}`{place}: {why}"));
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
        let tag = self.program.plain_tag(ty).map(Ty::from);
        let ty = tag.as_ref().unwrap_or(ty);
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
        if self.program.adt_of(ty).is_some_and(|adt| adt.is_enum) {
            return Err(
                "only an enum without fields can be passed; put the fields beside it in a struct"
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
            (_, Some(Builtin::Texture(shape))) => {
                self.plan_lengths(name, &["width", "height", "depth", "levels"], members);
                return self.plan_texture(name, (&ty.argument(0), shape), mutable, binding, offset);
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

    /// The value that an input has inside the kernel. It takes a parameter for each of its leaves.
    pub fn value_of_input(
        &mut self,
        input: &Input,
        parameters: &mut std::slice::Iter<Parameter>,
    ) -> Value {
        let Some(parts) = &input.parts else {
            return parameters.next().map_or(Value::Undefined, |it| self.argument(it, &input.ty));
        };
        let parts = parts.iter().map(|(_, part)| self.value_of_input(part, parameters)).collect();
        match input.mutable {
            None => self.assemble(parts, &input.ty),
            Some(false) => Place::Value(Value::Fields(parts)).borrow(),
            Some(true) => {
                self.materialize(None, Value::Fields(parts), &input.ty.argument(0)).borrow()
            }
        }
    }

    fn argument(&mut self, parameter: &Parameter, ty: &Ty) -> Value {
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
            &ParameterKind::Texture { global, access, shape, size_offset, .. } => {
                let varies = [true, true, shape != TextureShape::D2, access == Access::Read];
                let size = (0..).zip(varies).map(|(word, varies)| {
                    let number = if varies {
                        self.word_at(size_offset + 4 * word)
                    } else {
                        self.builder.u32(1)
                    };
                    Place::Value(Value::Leaf(number))
                });
                Place::Fields(
                    [Place::Memory(Pointer::global(global))].into_iter().chain(size).collect(),
                )
                .borrow()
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
