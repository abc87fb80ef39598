//! What a pointer or a texture's coordinates lead to.

use naga::{
    AddressSpace, ArraySize, Expression as E, Handle, ImageClass, Module, StorageAccess, TypeInner,
};

use super::machine::{Frame, Machine, Value};
use super::{Function, Global, Node, Sort, Space, Step, Term};
use crate::Semantics;

#[derive(Clone, Copy)]
pub(super) enum Root {
    /// A local or private variable, by its position in the state.
    Variable(usize),
    Constant(Global),
    Mutable(Global, Space),
}

/// What a pointer leads to: a variable, and the indices into it.
#[derive(Clone)]
pub(super) struct Place {
    pub root: Root,
    pub index: Vec<Term>,
    /// Shorter than `index` by a vector's component, where a whole vector is one location.
    pub steps: Vec<Step>,
}

impl Place {
    pub fn variable(position: usize) -> Place {
        Place { root: Root::Variable(position), index: Vec::new(), steps: Vec::new() }
    }

    pub fn global(module: &Module, global: Global) -> Place {
        let variable = &module.global_variables[global];
        let mut ty = &module.types[variable.ty].inner;
        if let TypeInner::BindingArray { base, .. } = *ty {
            ty = &module.types[base].inner;
        }
        let writable = |access: StorageAccess| access.contains(StorageAccess::STORE);
        let root = match (variable.space, ty) {
            (AddressSpace::Private, _) => Root::Variable(global.index()),
            (AddressSpace::WorkGroup, _) => Root::Mutable(global, Space::Shared),
            (AddressSpace::Storage { access }, _) if writable(access) => {
                Root::Mutable(global, Space::Buffer)
            }
            (_, &TypeInner::Image { class: ImageClass::Storage { access, .. }, .. })
                if writable(access) =>
            {
                Root::Mutable(global, Space::Texture)
            }
            _ => Root::Constant(global),
        };
        Place { root, index: Vec::new(), steps: Vec::new() }
    }

    /// The part of this place that an index selects, given the type of the pointer to it.
    pub fn step(
        &self,
        module: &Module,
        pointer: &TypeInner,
        index: Term,
        semantics: Semantics,
    ) -> Place {
        let component = (semantics == Semantics::Spirv).then_some(Step::Element(None));
        let mut place = self.clone();
        place.index.push(index);
        place.steps.extend(match *pointer {
            TypeInner::Pointer { base, .. } => match module.types[base].inner {
                TypeInner::Struct { .. } => Some(Step::Field),
                TypeInner::Array { size: ArraySize::Constant(n), .. } => {
                    Some(Step::Element(Some(n.get())))
                }
                TypeInner::Vector { .. } => component,
                _ => Some(Step::Element(None)),
            },
            TypeInner::ValuePointer { .. } => component,
            _ => Some(Step::Element(None)),
        });
        place
    }
}

impl<'a> Machine<'a> {
    pub fn length(&mut self, place: &Place) -> Term {
        let is_several = |global: super::Global| {
            let ty = &self.module.types[self.module.global_variables[global].ty];
            matches!(ty.inner, naga::TypeInner::BindingArray { .. })
        };
        match place.root {
            Root::Constant(global) | Root::Mutable(global, _) if is_several(global) => {
                let buffer = Vec::from_iter(self.handle(place));
                self.trace.terms.opaque(Function::Size, &buffer, Sort::Unsigned)
            }
            Root::Constant(global) | Root::Mutable(global, _) => {
                self.trace.terms.intern(Node::Length(global))
            }
            Root::Variable(_) => self.unknown(Sort::Unsigned),
        }
    }

    /// A value that stands for a texture or a sampler, so that what is asked of it has one answer.
    pub fn handle(&mut self, place: &Place) -> Option<Term> {
        let (Root::Constant(global) | Root::Mutable(global, _)) = place.root else { return None };
        let name = self.trace.terms.constant(global.index() as u32);
        let operands = [&[name], &place.index[..]].concat();
        Some(self.trace.terms.opaque(Function::Handle, &operands, Sort::Other))
    }

    pub fn place(
        &mut self,
        frame: &mut Frame<'a>,
        pointer: Handle<E>,
    ) -> Option<std::rc::Rc<Place>> {
        match self.value(frame, pointer) {
            Value::Place(place) => Some(place),
            _ => None,
        }
    }

    pub fn texel(
        &mut self,
        frame: &mut Frame<'a>,
        image: Handle<E>,
        coordinate: Handle<E>,
        layer: Option<Handle<E>>,
    ) -> Option<Place> {
        let mut place = Place::clone(&*self.place(frame, image)?);
        let (value, types) = (self.term(frame, coordinate), std::rc::Rc::clone(&frame.types));
        let ty = types.get(coordinate, &self.module.types);
        let axes = if let TypeInner::Vector { size, .. } = *ty { size as u32 } else { 1 };
        place.index.extend((0..axes).map(|axis| self.component(value, ty, axis)));
        place.index.extend(layer.map(|layer| self.term(frame, layer)));
        place.steps.resize(place.index.len(), Step::Element(None));
        Some(place)
    }

    /// The whole array that a cooperative matrix is loaded from or stored to.
    pub fn matrix(&mut self, frame: &mut Frame<'a>, pointer: Handle<E>) -> Option<Place> {
        let mut place = Place::clone(&*self.place(frame, pointer)?);
        let first = std::mem::replace(place.index.last_mut()?, self.unknown(Sort::Unsigned));
        self.trace.escaped.push(first);
        Some(place)
    }
}
