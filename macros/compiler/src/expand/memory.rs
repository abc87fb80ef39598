//! The pass that deals with memory: it gives each variable a type that WGSL has, and rebuilds the
//! accesses to match.

use super::words::{self, Place};
use super::{BackEndError, atomics};
use crate::interface::{APPEND_ITEMS, Buffer, HostLayout, Interface, ParameterKind, Shape};
use crate::ir::rewrite::{Copier, Rewrite};
use crate::ir::{Builder, Global, Id, Pointer, Root, Shader, TypeId, walk};
use naga::{
    AddressSpace, ArraySize, AtomicFunction, BinaryOperator as Op, Expression, Module, Scalar,
    Statement, TypeInner,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FloatAtomics {
    /// The device's own, for each buffer that uses only operations which devices have.
    Native,
    Emulated,
}

/// How a shader uses a variable.
#[derive(Clone, Copy, Default)]
struct Usage<'a> {
    /// It is a buffer that must become an array of words.
    words: Option<&'a Buffer>,
    /// Those words must be atomic.
    shares_words: bool,
    has_floats: bool,
    adds_floats: bool,
    /// It has a float operation that no device has.
    needs_emulation: bool,
    /// Something other than an addition whose result is unused touches its floats.
    observes_floats: bool,
}

impl Usage<'_> {
    fn can_be_native(&self) -> bool {
        self.adds_floats && !self.needs_emulation && self.words.is_none()
    }
}

pub struct Survey<'a> {
    /// By the variable's index.
    usages: Vec<Usage<'a>>,
}

fn holds(module: &Module, ty: TypeId, test: &impl Fn(Scalar) -> bool) -> bool {
    match &module.types[ty].inner {
        TypeInner::Atomic(scalar) => test(*scalar),
        TypeInner::Array { base, .. } => holds(module, *base, test),
        TypeInner::Struct { members, .. } => members.iter().any(|m| holds(module, m.ty, test)),
        _ => false,
    }
}

fn element_array(module: &Module, buffer: &Buffer) -> TypeId {
    let ty = module.global_variables[buffer.global].ty;
    match &module.types[ty].inner {
        TypeInner::Struct { members, .. } => {
            members.get(APPEND_ITEMS as usize).map_or(ty, |m| m.ty)
        }
        _ => ty,
    }
}

impl<'a> Survey<'a> {
    pub fn of(shader: &Shader, interface: &'a Interface) -> Result<Self, BackEndError> {
        let module = &shader.module;
        let usages = module.global_variables.iter().map(|(_, variable)| Usage {
            has_floats: holds(module, variable.ty, &|scalar| scalar == Scalar::F32),
            needs_emulation: variable.space == AddressSpace::WorkGroup,
            ..Usage::default()
        });
        let mut survey = Self { usages: usages.collect() };
        for parameter in &interface.parameters {
            let ParameterKind::Buffer(buffer) = &parameter.kind else { continue };
            let array = element_array(module, buffer);
            if words::is_native(
                module,
                array,
                &HostLayout::Array(Box::new(buffer.element.clone()), 1),
            ) {
                continue;
            }
            if holds(module, array, &|scalar| scalar.width == 8) {
                let message = format!(
                    "an element of `{}` has 64-bit atomics beside fields that WGSL cannot lay out \
                     as Rust does; move the atomics to a buffer of their own",
                    parameter.name
                );
                return Err(BackEndError {
                    span: module.global_variables.get_span(buffer.global),
                    message,
                });
            }
            let usage = &mut survey.usages[buffer.global.index()];
            (usage.words, usage.shares_words) = (Some(buffer), holds(module, array, &|_| true));
        }
        if survey.changes_types() {
            let used = walk::used(shader.function());
            walk::statements(&shader.function().body, &mut |s| survey.note(shader, s, &used));
        }
        Ok(survey)
    }

    fn changes_types(&self) -> bool {
        self.usages.iter().any(|usage| usage.has_floats || usage.words.is_some())
    }

    pub fn has_native_floats(&self) -> bool {
        self.usages.iter().any(Usage::can_be_native)
    }

    fn note(&mut self, shader: &Shader, statement: &Statement, used: &[bool]) {
        let function = shader.function();
        let address = match *statement {
            Statement::Store { pointer, .. } | Statement::Atomic { pointer, .. } => pointer,
            Statement::Emit(ref range) => {
                match range.clone().next().map(|id| &function.expressions[id]) {
                    Some(&Expression::Load { pointer }) => pointer,
                    _ => return,
                }
            }
            _ => return,
        };
        let Some(pointer @ Pointer { root: Root::Global(global), .. }) =
            walk::pointer(function, address)
        else {
            return;
        };
        let usage = &mut self.usages[global.index()];
        if let (Statement::Store { .. }, Some(buffer)) = (statement, usage.words) {
            usage.shares_words |= Place::of(buffer, &pointer).is_some_and(|p| !p.is_whole_words());
        }
        if !is_float_cell(shader, address) {
            return;
        }
        match *statement {
            Statement::Atomic {
                fun: AtomicFunction::Add | AtomicFunction::Subtract,
                result,
                ..
            } => {
                usage.adds_floats = true;
                usage.observes_floats |= result.is_some_and(|result| used[result.index()]);
            }
            Statement::Atomic { fun, .. } => {
                usage.needs_emulation |= fun != AtomicFunction::Exchange { compare: None };
                usage.observes_floats = true;
            }
            _ => usage.observes_floats = true,
        }
    }
}

fn is_float_cell(shader: &Shader, address: Id) -> bool {
    shader.module.types[shader.types[address.index()]].inner == TypeInner::Atomic(Scalar::F32)
}

struct Memory<'a> {
    copier: Copier<'a>,
    survey: &'a Survey<'a>,
    floats: FloatAtomics,
}

/// `None` if the shader needs no change.
pub fn expand(shader: &Shader, survey: &Survey<'_>, floats: FloatAtomics) -> Option<Shader> {
    if !survey.changes_types() && shader.strong_exchanges.is_empty() {
        return None;
    }
    let mut memory = Memory { copier: Copier::new(shader), survey, floats };
    for (global, variable) in shader.module.global_variables.iter() {
        let ty = memory.retype(global, variable.ty);
        memory.builder().module.global_variables[global].ty = ty;
    }
    memory.block(&shader.function().body);
    Some(memory.copier.builder.finish())
}

/// A struct with its members' types changed, or any other type as it is.
fn map_members(
    builder: &mut Builder,
    ty: TypeId,
    map: &dyn Fn(&mut Builder, u32, TypeId) -> TypeId,
) -> TypeId {
    let naga::Type { name, inner: TypeInner::Struct { members, .. } } =
        builder.module.types[ty].clone()
    else {
        return ty;
    };
    let fields = (0..)
        .zip(members)
        .map(|(index, m)| (m.name.unwrap_or_default(), map(builder, index, m.ty)));
    let fields = fields.collect();
    builder.struct_type(&name.unwrap_or_default(), fields)
}

fn without_float_atomics(builder: &mut Builder, ty: TypeId) -> TypeId {
    match builder.module.types[ty].inner {
        TypeInner::Atomic(Scalar::F32) => builder.intern_type(TypeInner::Atomic(Scalar::U32)),
        TypeInner::Array { base, size, .. } => {
            let base = without_float_atomics(builder, base);
            let length =
                if let ArraySize::Constant(length) = size { Some(length.get()) } else { None };
            builder.array_type(base, length)
        }
        _ => map_members(builder, ty, &|builder, _, ty| without_float_atomics(builder, ty)),
    }
}

impl<'a> Memory<'a> {
    fn usage(&self, root: Root) -> Usage<'a> {
        match root {
            Root::Global(global) => self.survey.usages[global.index()],
            Root::Local(_) => Usage::default(),
        }
    }

    fn emulates_floats(&self, root: Root) -> bool {
        let usage = self.usage(root);
        usage.has_floats && !(self.floats == FloatAtomics::Native && usage.can_be_native())
    }

    fn retype(&mut self, global: Global, ty: TypeId) -> TypeId {
        let (usage, emulates) =
            (self.usage(Root::Global(global)), self.emulates_floats(Root::Global(global)));
        let builder = self.builder();
        let Some(buffer) = usage.words else {
            return if emulates { without_float_atomics(builder, ty) } else { ty };
        };
        let word = if usage.shares_words { TypeInner::Atomic } else { TypeInner::Scalar };
        let word = builder.intern_type(word(Scalar::U32));
        let words = builder.array_type(word, None);
        match buffer.shape {
            Shape::Append => map_members(builder, ty, &|_, index, ty| {
                if index == APPEND_ITEMS { words } else { ty }
            }),
            _ => words,
        }
    }

    fn place(&self, pointer: &Pointer) -> Option<Place<'a>> {
        Place::of(self.usage(pointer.root).words?, pointer)
    }

    fn holds_bits(&self, pointer: &Pointer, old_address: Id) -> bool {
        self.emulates_floats(pointer.root) && is_float_cell(self.copier.old, old_address)
    }

    fn atomic(&mut self, address: Id, function: AtomicFunction, value: Id, result: Id) {
        let (pointer, value) = (self.pointer(address), self.value(value));
        let (function, old) = (self.atomic_function(function), self.copier.old);
        let (place, usage) = (self.place(&pointer), self.usage(pointer.root));
        let on_bits = place.is_some() || self.holds_bits(&pointer, address);
        let builder = self.builder();
        let cell = place.map_or(pointer, |place| place.cell(builder));
        let scalar = builder.scalar_of(value);
        let new = match walk::compared(function) {
            Some(expected) => {
                let stored = if on_bits { Scalar::U32 } else { scalar };
                let [expected, value] = [expected, value].map(|id| builder.bitcast(id, stored));
                let (found, succeeded) = if old.strong_exchanges.contains(&result) {
                    let found = atomics::strong_exchange(builder, &cell, expected, value);
                    (found, builder.binary(Op::Equal, found, expected))
                } else {
                    let outcome = builder.atomic(
                        &cell,
                        AtomicFunction::Exchange { compare: Some(expected) },
                        value,
                    );
                    (builder.member(outcome, 0), builder.member(outcome, 1))
                };
                let found = builder.bitcast(found, scalar);
                builder.compose(old.types[result.index()], vec![found, succeeded])
            }
            None if !on_bits => builder.atomic(&cell, function, value),
            None if scalar == Scalar::F32 && !usage.observes_floats => {
                return atomics::accumulate(builder, &cell, function, value);
            }
            None => {
                let bits = atomics::on_word(builder, &cell, function, value);
                builder.bitcast(bits, scalar)
            }
        };
        self.copier.define(result, new);
    }
}

impl<'a> Rewrite<'a> for Memory<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn load(&mut self, address: Id) -> Id {
        let pointer = self.pointer(address);
        if let Some(place) = self.place(&pointer) {
            return place.load(&mut self.copier.builder, self.copier.old.types[address.index()]);
        }
        let value = self.builder().load(&pointer);
        if self.holds_bits(&pointer, address) {
            self.builder().bitcast(value, Scalar::F32)
        } else {
            value
        }
    }

    fn statement(&mut self, statement: &'a Statement) {
        match *statement {
            Statement::Store { pointer: address, value } => {
                let (pointer, mut value) = (self.pointer(address), self.value(value));
                if let Some(place) = self.place(&pointer) {
                    return place.store(self.builder(), value);
                }
                if self.holds_bits(&pointer, address) {
                    value = self.builder().bitcast(value, Scalar::U32);
                }
                self.builder().store(&pointer, value);
            }
            Statement::Atomic { pointer, fun, value, result: Some(result) } => {
                self.atomic(pointer, fun, value, result);
            }
            _ => self.copy_statement(statement),
        }
    }
}
