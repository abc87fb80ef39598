//! The pass that deals with memory: it gives each variable a type that WGSL has, and rebuilds the
//! accesses to match.

use super::atomics;
use super::survey::{Survey, Usage, is_float_cell};
use super::words::PackedPlace;
use crate::interface::{APPEND_ITEMS, Shape};
use crate::ir::rewrite::{Copier, Rewrite};
use crate::ir::{Builder, Global, Id, Pointer, Root, Shader, TypeId, walk};
use naga::{ArraySize, AtomicFunction, BinaryOperator as Op, Scalar, Statement, TypeInner};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FloatAtomics {
    /// The device's own, for each buffer that uses only operations which devices have.
    Native,
    Emulated,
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
    memory.copy_body();
    Some(memory.finish())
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
            Root::Global(global) => self.survey.usage(global),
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

    fn place(&self, pointer: &Pointer) -> Option<PackedPlace<'a>> {
        PackedPlace::of(self.usage(pointer.root).words?, pointer)
    }

    /// Whether a cell is an atomic float that has become an atomic word.
    fn holds_bits(&self, pointer: &Pointer, old_address: Id) -> bool {
        self.emulates_floats(pointer.root) && is_float_cell(self.copier.old, old_address)
    }

    fn store(&mut self, address: Id, value: Id) {
        let (pointer, mut value) = (self.pointer(address), self.value(value));
        if let Some(place) = self.place(&pointer) {
            return place.store(self.builder(), value);
        }
        if self.holds_bits(&pointer, address) {
            value = self.builder().bitcast(value, Scalar::U32);
        }
        self.builder().store(&pointer, value);
    }

    fn atomic(&mut self, address: Id, function: AtomicFunction, value: Id, result: Id) {
        let (pointer, value) = (self.pointer(address), self.value(value));
        let expected = walk::compared(function).map(|expected| self.value(expected));
        let old = self.copier.old;
        let place = self.place(&pointer);
        let on_bits = place.is_some() || self.holds_bits(&pointer, address);
        let builder = &mut self.copier.builder;
        let cell = place.map_or(pointer, |place| place.cell(builder));
        let scalar = builder.scalar_of(value);
        let new = match expected {
            Some(expected) => {
                let stored = if on_bits { Scalar::U32 } else { scalar };
                let [expected, value] = [expected, value].map(|id| builder.bitcast(id, stored));
                let (found, succeeded) = if old.strong_exchanges.contains(&result) {
                    let found = atomics::strong_exchange(builder, &cell, expected, value);
                    (found, builder.binary(Op::Equal, found, expected))
                } else {
                    atomics::weak_exchange(builder, &cell, expected, value)
                };
                let found = builder.bitcast(found, scalar);
                builder.compose(old.types[result.index()], vec![found, succeeded])
            }
            None if !on_bits => builder.atomic(&cell, function, value),
            None if self.survey.only_accumulates(result) => {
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
        if let Statement::Store { pointer, value } = *statement {
            self.store(pointer, value);
        } else if let Statement::Atomic { pointer, fun, value, result: Some(result) } = *statement {
            self.atomic(pointer, fun, value, result);
        } else {
            self.copy_statement(statement);
        }
    }
}
