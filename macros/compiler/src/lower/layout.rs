//! How Rust values are held as naga values.

use super::Lowerer;
use super::value::{Place, Value};
use crate::ir::{Id, TypeId};
use crate::limits;
use crate::ty::{Head, Ty};
use naga::TypeInner;

/// naga has atomics only in buffers and shared memory. Elsewhere they are plain numbers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Atomics {
    Kept,
    Plain,
}

impl Lowerer<'_> {
    pub fn naga_type(&mut self, ty: &Ty, atomics: Atomics) -> TypeId {
        if let Some(scalar) = ty.scalar() {
            return self.builder.scalar_type(scalar.naga());
        }
        if let Some(&known) = self.types.get(&(ty.clone(), atomics)) {
            return known;
        }
        let made = match self.program.scalar_in(ty) {
            Some(scalar) if atomics == Atomics::Kept => {
                self.builder.intern_type(TypeInner::Atomic(scalar.naga()))
            }
            Some(scalar) => self.builder.scalar_type(scalar.naga()),
            None if ty.head() == Head::Array => {
                let element = self.naga_type(&ty.argument(0), atomics);
                self.builder.array_type(element, Some(ty.length()))
            }
            None => {
                let shape = self.program.composition(ty);
                let padding =
                    self.program.is_padded(ty).then(|| ("padding".into(), ty.argument(0)));
                let fields = (shape.fields.iter().chain(&padding))
                    .map(|(name, field)| (identifier(name), self.naga_type(field, atomics)))
                    .collect();
                let name = if ty.head() == Head::Tuple {
                    "Tuple".into()
                } else {
                    identifier(&self.program.describe(ty))
                };
                self.builder.struct_type(&name, fields)
            }
        };
        self.types.insert((ty.clone(), atomics), made);
        made
    }

    /// A value as one expression.
    pub fn pack(&mut self, value: &Value, ty: &Ty) -> Id {
        if let Value::Leaf(id) = value {
            return *id;
        }
        let packed = self.naga_type(ty, Atomics::Plain);
        let Value::Fields(fields) = value else { return self.builder.zero(packed) };
        let shape = self.program.composition(ty);
        let mut components: Vec<Id> =
            fields.iter().zip(&shape.fields).map(|(field, (_, ty))| self.pack(field, ty)).collect();
        // As glam does.
        components.extend(components.last().copied().filter(|_| self.program.is_padded(ty)));
        self.builder.compose(packed, components)
    }

    pub fn unpack(&mut self, id: Id, ty: &Ty) -> Value {
        if ty.head() == Head::Array || self.program.scalar_in(ty).is_some() {
            return Value::Leaf(id);
        }
        let shape = self.program.composition(ty);
        let fields = shape.fields.iter().enumerate().map(|(index, (_, field))| {
            let member = self.builder.member(id, index as u32);
            self.unpack(member, field)
        });
        Value::Fields(fields.collect())
    }

    /// An array of these elements.
    pub fn array(&mut self, elements: Vec<Value>, ty: &Ty) -> Value {
        if !self.program.is_data(ty) {
            return Value::Fields(elements);
        }
        let (element, packed) = (ty.argument(0), self.naga_type(ty, Atomics::Plain));
        let components = elements.iter().map(|value| self.pack(value, &element)).collect();
        Value::Leaf(self.builder.compose(packed, components))
    }

    /// The types of a value's parts: its fields, or its elements.
    pub fn part_types(&self, ty: &Ty) -> Vec<Ty> {
        match ty.head() {
            Head::Array if self.fits(ty) => vec![ty.argument(0); ty.length() as usize],
            _ => self.program.composition(ty).fields.iter().map(|field| field.1.clone()).collect(),
        }
    }

    pub fn part(&mut self, place: &Place, ty: &Ty, index: usize) -> Place {
        if ty.head() != Head::Array {
            return place.field(index);
        }
        let index = self.builder.u32(index as u32);
        self.element(place, &ty.argument(0), index)
    }

    pub fn assemble(&mut self, parts: Vec<Value>, ty: &Ty) -> Value {
        if ty.head() == Head::Array { self.array(parts, ty) } else { Value::Fields(parts) }
    }

    /// A value of the same type, with each scalar replaced.
    pub fn map_scalars(
        &mut self,
        value: &Value,
        ty: &Ty,
        change: &mut dyn FnMut(&mut Self, Id) -> Id,
    ) -> Value {
        if self.program.scalar_in(ty).is_some() {
            let id = self.pack(value, ty);
            return Value::Leaf(change(self, id));
        }
        let whole = Place::Value(value.clone());
        let parts = self.part_types(ty).into_iter().enumerate().map(|(index, part_ty)| match self
            .part(&whole, ty, index)
        {
            Place::Value(part) => self.map_scalars(&part, &part_ty, change),
            _ => Value::Undefined,
        });
        let parts = parts.collect();
        self.assemble(parts, ty)
    }

    /// Whether one thread can hold a value of this type. Reports it if not.
    pub fn fits(&self, ty: &Ty) -> bool {
        let limit =
            if self.evaluation.is_some() { limits::CONSTANT_SIZE } else { limits::VALUE_SIZE };
        let fits = self.program.scalar_count(ty) <= limit;
        if !fits {
            self.refuse(format!("`{}` is too large for one thread to hold (the limit is {limit} numbers); keep it in a buffer", self.program.describe(ty)));
        }
        fits
    }
}

/// Text as part of a name in the shader.
fn identifier(text: &str) -> String {
    let words: Vec<&str> = text
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
        .collect();
    let prefix = if text.starts_with(|c: char| c.is_ascii_digit()) { "field" } else { "" };
    format!("{prefix}{}", words.join("_"))
}
