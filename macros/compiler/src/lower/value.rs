//! Values and places, as lowering knows them.

#![deny(clippy::wildcard_enum_match_arm)]

use super::Context;
use super::slots::ReferenceCell;
use crate::infer::Callee;
use crate::infer::tree::{Closure, VariableId};
use crate::ir::{Id, Pointer, Step};
use std::rc::Rc;

/// What an expression gives. Only its [`Id`]s exist at run time, and each is valid just in the block
/// that made it; so a value leaves a branch or a loop through a [`Place`]. It does not know its type.
#[derive(Clone, PartialEq)]
pub enum Value {
    /// Never read, as are the fields of the variants that an enum is not.
    Undefined,
    /// A scalar, or an array that naga can hold.
    Leaf(Id),
    /// The parts that the type's [`crate::infer::Composition`] lists, or the elements of any other array.
    Fields(Vec<Value>),
    Ref(Box<Place>),
    Callable(Callable),
    Text(Rc<str>),
}

/// Where a value is kept. Naming a place reads nothing: only a load or a store is an access.
#[derive(Clone, PartialEq)]
pub enum Place {
    /// A variable that never changes, or a temporary.
    Value(Value),
    Memory(Pointer),
    Fields(Vec<Place>),
    /// A variable that holds a reference or a closure.
    Cell(Identity<ReferenceCell>),
    Slice {
        array: Box<Place>,
        start: Id,
        length: Id,
    },
    /// A slice, as an array of arrays of this size.
    Chunks {
        slice: Box<Place>,
        size: u32,
    },
    /// One of several places, by a `u32` that is known at run time.
    Choice {
        selector: Id,
        options: Vec<Place>,
    },
}

/// A closure or a function as a value. Which one it is must be known at compile time.
#[derive(Clone)]
pub struct Callable {
    pub code: Code,
    pub captures: Vec<(VariableId, Place)>,
    /// It stands for a reference to the closure, so its copies share what that owns.
    pub is_lent: bool,
    /// Where it was made.
    pub(super) context: Context,
}

#[derive(Clone)]
pub enum Code {
    Closure(Rc<Closure>),
    Function(Callee),
    Constructor(usize),
}

impl PartialEq for Callable {
    fn eq(&self, other: &Self) -> bool {
        self.captures == other.captures
            && match (&self.code, &other.code) {
                (Code::Closure(a), Code::Closure(b)) => Rc::ptr_eq(a, b),
                (Code::Function(a), Code::Function(b)) => {
                    a.function.id == b.function.id && a.types().eq(b.types())
                }
                (Code::Constructor(a), Code::Constructor(b)) => a == b,
                (Code::Closure(_) | Code::Function(_) | Code::Constructor(_), _) => false,
            }
    }
}

/// Equal only to itself.
pub struct Identity<T>(pub Rc<T>);

impl<T> Clone for Identity<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Identity<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Value {
    pub const UNIT: Self = Self::Fields(Vec::new());

    pub fn field(&self, index: usize) -> Self {
        let Self::Fields(fields) = self else { return Self::Undefined };
        fields.get(index).cloned().unwrap_or(Self::Undefined)
    }

    /// What a reference refers to.
    pub fn referent(self) -> Place {
        if let Self::Ref(place) = self { *place } else { Place::Value(Self::Undefined) }
    }

    /// Calls `visit` on each run-time part, always in the same order.
    pub fn visit_ids(&mut self, visit: &mut dyn FnMut(&mut Id)) {
        match self {
            Self::Leaf(id) => visit(id),
            Self::Fields(fields) => fields.iter_mut().for_each(|field| field.visit_ids(visit)),
            Self::Ref(place) => place.visit_ids(visit),
            Self::Callable(callable) => {
                callable.captures.iter_mut().for_each(|(_, place)| place.visit_ids(visit))
            }
            Self::Undefined | Self::Text(_) => {}
        }
    }
}

impl Place {
    pub const UNDEFINED: Self = Self::Value(Value::Undefined);

    pub fn borrow(self) -> Value {
        Value::Ref(Box::new(self))
    }

    pub fn field(&self, index: usize) -> Self {
        match self {
            Self::Value(value) => Self::Value(value.field(index)),
            Self::Memory(pointer) => Self::Memory(pointer.then(Step::Member(index as u32))),
            Self::Fields(fields) if index < fields.len() => fields[index].clone(),
            Self::Choice { selector, options } => Self::Choice {
                selector: *selector,
                options: options.iter().map(|option| option.field(index)).collect(),
            },
            Self::Fields(_) | Self::Cell(_) | Self::Slice { .. } | Self::Chunks { .. } => {
                Self::UNDEFINED
            }
        }
    }

    /// The selector and the options, if this is one of several places.
    pub fn choices(&self) -> Option<(Id, Vec<Self>)> {
        match *self {
            Self::Choice { selector, ref options } => Some((selector, options.clone())),
            Self::Slice { ref array, start, length } => {
                let (selector, arrays) = array.choices()?;
                let slice = |array| Self::Slice { array: Box::new(array), start, length };
                Some((selector, arrays.into_iter().map(slice).collect()))
            }
            Self::Chunks { ref slice, size } => {
                let (selector, slices) = slice.choices()?;
                let chunks = |slice| Self::Chunks { slice: Box::new(slice), size };
                Some((selector, slices.into_iter().map(chunks).collect()))
            }
            Self::Value(_) | Self::Memory(_) | Self::Fields(_) | Self::Cell(_) => None,
        }
    }

    fn visit_ids(&mut self, visit: &mut dyn FnMut(&mut Id)) {
        match self {
            Self::Value(value) => value.visit_ids(visit),
            Self::Memory(pointer) => {
                for step in &mut pointer.path {
                    if let Step::Element(index) = step {
                        visit(index);
                    }
                }
            }
            Self::Fields(fields) => fields.iter_mut().for_each(|field| field.visit_ids(visit)),
            Self::Cell(_) => {}
            Self::Chunks { slice, .. } => slice.visit_ids(visit),
            Self::Slice { array, start, length } => {
                array.visit_ids(visit);
                visit(start);
                visit(length);
            }
            Self::Choice { selector, options } => {
                visit(selector);
                options.iter_mut().for_each(|option| option.visit_ids(visit));
            }
        }
    }
}
