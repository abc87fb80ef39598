//! Lowering a whole kernel, starting with how its parameters are bound.

use super::Lowerer;
use super::layout::Atomics;
use super::value::{Place, Value};
use crate::diagnostic::Extent;
use crate::infer::Body;
use crate::infer::tree::Kind;
use crate::interface::{
    APPEND_HEADER_SIZE, APPEND_ITEMS, Access, Buffer, HostLayout, Interface, Parameter,
    ParameterKind, Passing, Shape, TextureFormat,
};
use crate::ir::{Global, Id, Notes, Pointer, Shader, Step, rewrite, walk};
use crate::limits;
use crate::program::Program;
use crate::site::SiteTable;
use crate::source::{Builtin, name_of};
use crate::ty::{Head, Scalar, Ty};
use naga::{
    AddressSpace, BinaryOperator as Op, ImageClass, ImageDimension, StorageAccess, StorageFormat,
    TypeInner,
};
use std::rc::Rc;

pub struct Request<'a> {
    pub body: Rc<Body>,
    /// The parameters as written, the `Thread` first.
    pub inputs: &'a [syn::PatType],
    pub workgroup_size: [u32; 3],
    pub rank: usize,
    pub has_subgroups: bool,
}

pub struct Lowered {
    pub shader: Shader,
    pub interface: Interface,
    pub sites: SiteTable,
    /// The kernel differs by whether the device has subgroups.
    pub asked_for_subgroups: bool,
}

/// The members of the argument block, each of four bytes.
type Members = Vec<(String, naga::Scalar)>;

/// `None` if the kernel has errors, which have been reported.
pub fn lower_kernel(program: &Program, request: &Request) -> Option<Lowered> {
    let (body, failures) = (&request.body, program.failures());
    let mut lowerer = Lowerer::new(
        program,
        body.clone(),
        Notes { workgroup_size: request.workgroup_size, ..Notes::default() },
    );
    (lowerer.rank, lowerer.has_subgroups) = (request.rank, request.has_subgroups);
    let types: Vec<Ty> = body.parameters.iter().map(|(_, ty)| body.resolve(ty)).collect();
    let interface = lowerer.plan(request, &types).filter(|_| !body.broken)?;
    let arguments = interface
        .parameters
        .iter()
        .zip(&types[1..])
        .map(|(parameter, ty)| lowerer.argument(parameter, ty));
    let arguments: Vec<Value> = std::iter::once(Value::UNIT).chain(arguments).collect();
    let mut top = &body.value;
    while let Kind::Linted(_, inner) = &top.kind {
        top = inner;
    }
    if let Kind::Labelled(label, _) = top.kind {
        lowerer.entry_label = Some(label);
    }
    let mut bindings = body.parameters.iter().zip(&types).zip(arguments);
    let bound = bindings.try_for_each(|(((pattern, _), ty), value)| {
        lowerer.bind(pattern, &Place::Value(value), ty)
    });
    // A kernel may well end in a `return` or a panic.
    let _ = bound.and_then(|()| lowerer.value(&body.value));
    if program.failures() > failures {
        return None;
    }
    let shader = lowerer.builder.finish();
    if walk::depth(&shader.function().body) > limits::BLOCK_DEPTH {
        let message = format!(
            "this kernel's branches and loops are nested more than {} deep once its calls are inlined; flatten them, with early returns or `match`",
            limits::BLOCK_DEPTH
        );
        program.error(Extent::of(&request.inputs[0]), message);
        return None;
    }
    Some(Lowered {
        shader: rewrite::simplify(shader),
        interface,
        sites: lowerer.sites,
        asked_for_subgroups: lowerer.asked_for_subgroups,
    })
}

/// Whether a type that is written as a reference is a mutable one.
pub fn is_mutable(ty: &syn::Type) -> Option<bool> {
    match ty {
        syn::Type::Reference(reference) => Some(reference.mutability.is_some()),
        syn::Type::Paren(syn::TypeParen { elem, .. })
        | syn::Type::Group(syn::TypeGroup { elem, .. }) => is_mutable(elem),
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
            .shape(ty)
            .fields
            .iter()
            .all(|(field, ty)| name_scalars(program, &format!("{name}_{field}"), ty, members)),
    }
}

impl Lowerer<'_> {
    /// Declares the buffers, the textures and the argument block.
    fn plan(&mut self, request: &Request, types: &[Ty]) -> Option<Interface> {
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

    /// The member of the argument block that holds this byte.
    fn word_at(&mut self, offset: u32) -> Id {
        let block: Option<Global> = self.builder.notes.arguments;
        match block {
            Some(block) => {
                self.builder.load(&Pointer::global(block).then(Step::Member(offset / 4)))
            }
            None => self.builder.u32(0),
        }
    }

    fn argument(&mut self, parameter: &Parameter, ty: &Ty) -> Value {
        match &parameter.kind {
            &ParameterKind::Value { offset, passing: Passing::Bytes, .. } => {
                self.read_argument(ty, &mut { offset })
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
                let (whole, start, length) = (
                    Pointer::global(buffer.global),
                    self.builder.u32(0),
                    self.word_at(buffer.length_offset),
                );
                let slice =
                    |array| Place::Slice { array: Box::new(Place::Memory(array)), start, length };
                match buffer.shape {
                    Shape::Slice => slice(whole),
                    Shape::Single => Place::Memory(whole.then(Step::Element(start))),
                    Shape::Append => Place::Fields(vec![
                        Place::Memory(whole.then(Step::Member(0))),
                        slice(whole.then(Step::Member(APPEND_ITEMS))),
                    ]),
                }
                .borrow()
            }
        }
    }

    /// Reads a `Pod` value from the argument block, and moves `offset` past it.
    fn read_argument(&mut self, ty: &Ty, offset: &mut u32) -> Value {
        let (Some(scalar), Ok(HostLayout::Scalar { size, .. })) =
            (ty.scalar(), self.program.host_layout(ty))
        else {
            let parts =
                self.part_types(ty).iter().map(|part| self.read_argument(part, offset)).collect();
            return self.assemble(parts, ty);
        };
        let start = std::mem::replace(offset, *offset + size);
        let bits = match size {
            4 if start.is_multiple_of(4) => self.word_at(start),
            8 => {
                let [low, high] = [0, 4].map(|half| {
                    let word = self.bytes_at(start + half, 4);
                    self.builder.convert(word, naga::Scalar::U64)
                });
                let high = self.builder.binary_with(Op::ShiftLeft, high, 32);
                self.builder.binary(Op::InclusiveOr, low, high)
            }
            _ => self.bytes_at(start, size),
        };
        let value = self.builder.bitcast(bits, scalar.naga());
        Value::Leaf(self.wrap(value, scalar))
    }

    /// A word whose low `size` bytes are those at `offset`, which a packed struct may not align.
    fn bytes_at(&mut self, offset: u32, size: u32) -> Id {
        let (first, skipped) = (self.word_at(offset), i128::from(offset % 4 * 8));
        let low = self.builder.binary_with(Op::ShiftRight, first, skipped);
        if offset % 4 + size <= 4 {
            return low;
        }
        let second = self.word_at(offset + 4);
        let high = self.builder.binary_with(Op::ShiftLeft, second, 32 - skipped);
        self.builder.binary(Op::InclusiveOr, low, high)
    }
}
