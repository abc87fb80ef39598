//! Variables that change, and the results of branches.
//!
//! A GPU cannot store a pointer. So a variable that holds a reference keeps, at run time, only the
//! indices in it and which of the places stored so far it is.

use super::Lowerer;
use super::layout::Atomics;
use super::value::{Identity, Place, Value};
use crate::ir::{Local, Pointer};
use crate::ty::{Head, Ty};
use std::cell::RefCell;
use std::rc::Rc;

/// A variable that holds a reference or a closure.
pub struct ReferenceCell {
    /// How many loops were open when it was declared.
    loops: usize,
    selector: Local,
    state: RefCell<CellState>,
}

#[derive(Default)]
struct CellState {
    /// Each value that has been stored, with its run-time parts blanked, and the locals for those.
    options: Vec<(Value, Vec<Local>)>,
    /// The outermost loop that has read it, and so would miss an option added later in that loop.
    read_in_loop: Option<usize>,
}

impl Lowerer<'_> {
    pub fn declare(&mut self, name: Option<&str>, ty: &Ty) -> Place {
        let is_leaf = self.program.scalar_in(ty).is_some()
            || (ty.head() == Head::Array && self.program.is_data(ty));
        match ty.head() {
            _ if is_leaf && self.fits(ty) => {
                let held = self.naga_type(ty, Atomics::Plain);
                Place::Memory(Pointer::local(self.builder.declare_local(name, held)))
            }
            Head::Ref | Head::Function => {
                let word = self.builder.scalar_type(naga::Scalar::U32);
                let cell = ReferenceCell {
                    loops: self.open_loops().count(),
                    selector: self.builder.declare_local(name, word),
                    state: RefCell::default(),
                };
                Place::Cell(Identity(Rc::new(cell)))
            }
            Head::Array if !is_leaf => Place::Fields(
                self.part_types(ty).iter().map(|element| self.declare(name, element)).collect(),
            ),
            Head::Tuple | Head::Adt(_) => {
                let composition = self.program.composition(ty);
                let fields = composition.fields.iter().map(|(field, ty)| {
                    self.declare(name.map(|name| format!("{name}_{field}")).as_deref(), ty)
                });
                Place::Fields(fields.collect())
            }
            _ => Place::UNDEFINED,
        }
    }

    /// A new variable that holds a value.
    pub fn materialize(&mut self, name: Option<&str>, value: Value, ty: &Ty) -> Place {
        let place = self.declare(name, ty);
        self.store(&place, value, ty);
        place
    }

    pub fn store_cell(&mut self, cell: &ReferenceCell, mut value: Value, ty: &Ty) {
        // Kept whole, choices would nest deeper with each turn of a loop.
        if let Value::Ref(place) = &value
            && let Some((selector, options)) = place.choices()
        {
            self.with_chosen(selector, &options, 0, &Ty::unit(), &|this, option| {
                this.store_cell(cell, option.clone().borrow(), ty);
                Value::UNIT
            });
            return;
        }
        let (mut parts, blank) = (Vec::new(), self.builder.u32(0));
        value.visit_ids(&mut |id| parts.push(std::mem::replace(id, blank)));
        let mut state = cell.state.borrow_mut();
        let types: Vec<_> = parts.iter().map(|&part| self.builder.type_of(part)).collect();
        let holds = |locals: &[Local]| {
            locals.iter().map(|&local| self.builder.local_type(local)).eq(types.iter().copied())
        };
        let is_same = |(blanked, locals): &(Value, Vec<Local>)| *blanked == value && holds(locals);
        let index = state.options.iter().position(is_same).unwrap_or(state.options.len());
        if index == state.options.len() {
            let reader =
                state.read_in_loop.filter(|&reader| self.open_loops().any(|open| open == reader));
            self.stale_loops.extend(reader);
            if ty.head() == Head::Function && index > 0 && self.evaluation.is_none() {
                self.refuse("a kernel cannot choose a function at run time, as a GPU has no function pointers; call each one in its own branch of an `if` or a `match`");
            }
            let locals = types.iter().map(|&ty| self.builder.add_local(None, ty)).collect();
            state.options.push((value, locals));
        }
        let selector = self.builder.u32(index as u32);
        self.builder.store(&Pointer::local(cell.selector), selector);
        for (&local, part) in state.options[index].1.iter().zip(parts) {
            self.builder.store(&Pointer::local(local), part);
        }
    }

    pub fn load_cell(&mut self, cell: &ReferenceCell) -> Value {
        let mut state = cell.state.borrow_mut();
        state.read_in_loop = self.open_loops().nth(cell.loops).or(state.read_in_loop);
        let selector = match state.options.len() {
            0 => return Value::Undefined,
            1 => self.builder.u32(0),
            _ => self.builder.load(&Pointer::local(cell.selector)),
        };
        let mut rebuild = |(blanked, locals): &(Value, Vec<Local>)| {
            let (mut value, mut locals) = (blanked.clone(), locals.iter());
            value.visit_ids(&mut |id| {
                *id = locals.next().map_or(*id, |&local| self.builder.load(&Pointer::local(local)))
            });
            value
        };
        let mut options: Vec<Value> = state.options.iter().map(&mut rebuild).collect();
        if let Some(index) = self.builder.as_integer(selector) {
            return options.swap_remove(index as usize);
        }
        let options = options.into_iter().map(Value::referent).collect();
        Place::Choice { selector, options }.borrow()
    }
}
