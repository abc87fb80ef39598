//! Reading, writing and indexing places.

use super::value::{Place, Value};
use super::{Flow, Lowerer};
use crate::infer::tree::{Expr, Kind};
use crate::ir::{Id, Marker, Pointer, Root, Step};
use crate::site::Event;
use crate::source::Builtin;
use crate::ty::{Head, Scalar, Ty};
use naga::BinaryOperator as Op;

impl Lowerer<'_> {
    /// The place that an expression names. Any other expression gives a temporary.
    pub fn place(&mut self, expression: &Expr, mutable: bool) -> Flow<Place> {
        let _level = self.descend(expression.extent)?;
        Ok(match &expression.kind {
            Kind::Variable(variable) => {
                self.variables.get(variable).cloned().unwrap_or(Place::UNDEFINED)
            }
            Kind::Field(base, index) => self.place(base, mutable)?.field(*index),
            Kind::Deref(wrapper)
                if let ty = self.resolve(&wrapper.ty)
                    && matches!(ty.head(), Head::Adt(_)) =>
            {
                let mutable = mutable && self.program.implements("DerefMut", vec![ty.clone()]);
                let (of_trait, method) =
                    if mutable { ("DerefMut", "deref_mut") } else { ("Deref", "deref") };
                let wrapper = self.place(wrapper, mutable)?.borrow();
                self.at(expression.extent);
                self.call_trait(of_trait, method, vec![ty], vec![wrapper])?.referent()
            }
            Kind::Deref(reference) => self.value(reference)?.referent(),
            Kind::Unsize(array) => {
                let place = self.place(array, mutable)?;
                self.as_slice(place, &self.resolve(&array.ty))
            }
            Kind::Index(base, index) => self.index(base, index, mutable, expression)?,
            _ => {
                let value = self.value(expression)?;
                if mutable {
                    self.materialize(None, value, &self.resolve(&expression.ty))
                } else {
                    Place::Value(value)
                }
            }
        })
    }

    /// An array or a slice, as a slice.
    pub fn as_slice(&mut self, place: Place, ty: &Ty) -> Place {
        if ty.head() == Head::Slice {
            return place;
        }
        let (start, length) = (self.builder.u32(0), self.builder.u32(ty.length()));
        Place::Slice { array: Box::new(place), start, length }
    }

    /// The array that a slice is part of, where it starts, and its length.
    pub fn slice_parts(&mut self, slice: &Place) -> (Place, Id, Id) {
        let zero = self.builder.u32(0);
        match slice {
            Place::Slice { array, start, length } => ((**array).clone(), *start, *length),
            &Place::Choice { selector, ref options } => {
                let (mut arrays, mut start, mut length) = (Vec::new(), zero, zero);
                for (index, option) in options.iter().enumerate() {
                    let (array, own_start, own_length) = self.slice_parts(option);
                    let chosen = match index {
                        0 => self.builder.bool(true),
                        _ => self.builder.binary_with(Op::Equal, selector, index as i128),
                    };
                    start = self.builder.select(chosen, own_start, start);
                    length = self.builder.select(chosen, own_length, length);
                    arrays.push(array);
                }
                (Place::Choice { selector, options: arrays }, start, length)
            }
            Place::Value(_)
            | Place::Memory(_)
            | Place::Fields(_)
            | Place::Cell(_)
            | Place::Chunks { .. } => (Place::UNDEFINED, zero, zero),
        }
    }

    pub fn subslice(&mut self, slice: &Place, offset: Id, length: Id) -> Place {
        let (array, start, _) = self.slice_parts(slice);
        let start = self.builder.binary(Op::Add, start, offset);
        Place::Slice { array: Box::new(array), start, length }
    }

    fn index(&mut self, base: &Expr, index: &Expr, mutable: bool, whole: &Expr) -> Flow<Place> {
        let (mut place, base_ty) = (self.place(base, mutable)?, self.resolve(&base.ty));
        let (position, index_ty) = (self.value(index)?, self.resolve(&index.ty));
        self.at(whole.extent);
        let is_sequence = matches!(base_ty.head(), Head::Array | Head::Slice);
        let has_lanes =
            matches!(self.program.builtin(&base_ty), Some(Builtin::Vector | Builtin::Matrix));
        if index_ty.scalar() == Some(Scalar::Usize) && (is_sequence || has_lanes) {
            let position = self.pack(&position, &index_ty);
            let length = if base_ty.head() == Head::Slice {
                self.slice_parts(&place).2
            } else {
                self.builder.u32(base_ty.length())
            };
            let inside = self.builder.binary(Op::Less, position, length);
            self.check(inside, Event::Index, &[position, length]);
            if is_sequence {
                return Ok(self.element(&place, &self.resolve(&whole.ty), position));
            }
            let lanes = (0..base_ty.length() as usize).map(|lane| place.field(lane));
            return Ok(self.choose(position, lanes.collect()));
        }
        let mut indexed = base_ty;
        if is_sequence {
            (place, indexed) = (self.as_slice(place, &indexed), indexed.argument(0).slice());
        }
        let (of_trait, method) =
            if mutable && !is_sequence { ("IndexMut", "index_mut") } else { ("Index", "index") };
        let (types, arguments) = (vec![indexed, index_ty], vec![place.borrow(), position]);
        self.call_trait(of_trait, method, types, arguments).map(Value::referent)
    }

    /// Panics unless a condition holds.
    pub fn check(&mut self, condition: Id, event: Event, words: &[Id]) {
        if self.builder.truth(condition) == Some(true) {
            return;
        }
        if self.evaluation.is_some() {
            self.ill_formed("a constant that panics");
        }
        let outer = self.builder.span;
        self.announce(event);
        self.builder.mark(Marker::Check, [&[condition], words].concat());
        self.builder.span = outer;
    }

    fn choose(&mut self, selector: Id, mut options: Vec<Place>) -> Place {
        match self.builder.as_integer(selector) {
            Some(index) if (index as usize) < options.len() => options.swap_remove(index as usize),
            _ => Place::Choice { selector, options },
        }
    }

    /// An element of an array or a slice, unchecked. `ty` is the element's.
    pub fn element(&mut self, place: &Place, ty: &Ty, index: Id) -> Place {
        match place {
            Place::Slice { array, start, .. } => {
                let index = self.builder.binary(Op::Add, *start, index);
                self.element(array, ty, index)
            }
            Place::Chunks { slice, size } => {
                let start = self.builder.binary_with(Op::Multiply, index, (*size).into());
                Place::Slice { array: slice.clone(), start, length: self.builder.u32(*size) }
            }
            Place::Memory(pointer) => Place::Memory(pointer.then(Step::Element(index))),
            Place::Value(Value::Leaf(array)) => {
                let element = self.builder.element(*array, index);
                Place::Value(self.unpack(element, ty))
            }
            Place::Value(Value::Fields(elements)) => {
                self.choose(index, elements.iter().cloned().map(Place::Value).collect())
            }
            Place::Fields(elements) => self.choose(index, elements.clone()),
            &Place::Choice { selector, ref options } => Place::Choice {
                selector,
                options: options.iter().map(|option| self.element(option, ty, index)).collect(),
            },
            Place::Value(_) | Place::Cell(_) => Place::UNDEFINED,
        }
    }

    /// Does something with whichever option is chosen, and gives its result.
    pub fn with_chosen(
        &mut self,
        selector: Id,
        options: &[Place],
        first: usize,
        ty: &Ty,
        act: &dyn Fn(&mut Self, &Place) -> Value,
    ) -> Value {
        let (left, right) = match options {
            [] => return Value::Undefined,
            [only] => return act(self, only),
            _ => options.split_at(options.len() / 2),
        };
        let middle = first + left.len();
        let in_left = self.builder.binary_with(Op::Less, selector, middle as i128);
        let accept = |this: &mut Self| Ok(this.with_chosen(selector, left, first, ty, act));
        let reject = |this: &mut Self| Ok(this.with_chosen(selector, right, middle, ty, act));
        self.branch(in_left, ty, accept, reject).unwrap_or(Value::Undefined)
    }

    /// Whether naga can move this array as a whole. Reports it if not.
    fn can_copy_array(&self, pointer: &Pointer, ty: &Ty) -> bool {
        let has_atomics = matches!(pointer.root, Root::Global(_)) && self.program.has_atomics(ty);
        if has_atomics {
            self.refuse("an array of atomics cannot be copied as a whole; borrow it with `&`, or `load` and `store` its elements");
        }
        !has_atomics && self.fits(ty)
    }

    pub fn load(&mut self, place: &Place, ty: &Ty) -> Value {
        match place {
            Place::Value(value) => value.clone(),
            Place::Cell(cell) => self.load_cell(&cell.0),
            Place::Choice { selector, options } => {
                self.with_chosen(*selector, options, 0, ty, &|this, option| this.load(option, ty))
            }
            Place::Memory(pointer) if self.program.scalar_in(ty).is_some() => {
                Value::Leaf(self.builder.load(pointer))
            }
            Place::Memory(pointer) if ty.head() == Head::Array => {
                match self.can_copy_array(pointer, ty) {
                    true => Value::Leaf(self.builder.load(pointer)),
                    false => Value::Undefined,
                }
            }
            Place::Memory(_) | Place::Fields(_) | Place::Slice { .. } | Place::Chunks { .. } => {
                let parts = self.part_types(ty).into_iter().enumerate().map(|(index, part_ty)| {
                    let part = self.part(place, ty, index);
                    self.load(&part, &part_ty)
                });
                let parts = parts.collect();
                self.assemble(parts, ty)
            }
        }
    }

    /// What a place holds, as one expression.
    pub fn load_packed(&mut self, place: &Place, ty: &Ty) -> Id {
        let value = self.load(place, ty);
        self.pack(&value, ty)
    }

    pub fn store(&mut self, place: &Place, value: Value, ty: &Ty) {
        match (place, value) {
            (_, Value::Undefined) | (Place::Value(Value::Undefined), _) => {}
            (Place::Cell(cell), value) => self.store_cell(&cell.0, value, ty),
            (Place::Choice { selector, options }, value) => {
                self.with_chosen(*selector, options, 0, &Ty::unit(), &|this, option| {
                    this.store(option, value.clone(), ty);
                    Value::UNIT
                });
            }
            (Place::Memory(pointer), Value::Leaf(id)) => {
                if ty.head() != Head::Array || self.can_copy_array(pointer, ty) {
                    self.builder.store(pointer, id);
                }
            }
            (Place::Value(_), _) => self.ill_formed("a change to something that is not `mut`"),
            (
                Place::Memory(_) | Place::Fields(_) | Place::Slice { .. } | Place::Chunks { .. },
                value,
            ) => {
                let source = Place::Value(value);
                for (index, part_ty) in self.part_types(ty).iter().enumerate() {
                    let (from, to) = (self.part(&source, ty, index), self.part(place, ty, index));
                    let part = self.load(&from, part_ty);
                    self.store(&to, part, part_ty);
                }
            }
        }
    }
}
