//! Loads, stores and atomics: variables are updated, and the rest is recorded.

use naga::{
    AddressSpace, ArraySize, AtomicFunction, Expression as E, Handle, ImageClass, Module, Span,
    Statement, StorageAccess, TypeInner,
};

use super::machine::{Frame, Machine, State, Value};
use super::{
    Access, Action, Exchange, Function, Global, Input, Node, Scope, Site, Sort, Space, Step,
    Symbol, Term, Trace, Update,
};
use crate::Dialect;
use crate::names::{is_length, member};
use crate::operands::each_operand;

/// How many earlier accesses are searched for the write that a read sees.
const LOOKBACK: usize = 256;

#[derive(Clone, Copy)]
pub(super) enum Root {
    /// A local or private variable, by its position in the state.
    Variable(usize),
    Constant(Global),
    Mutable(Global, Space),
}

#[derive(Clone)]
pub(super) struct Place {
    pub root: Root,
    index: Vec<Term>,
    /// Shorter than `index` by a vector's component, as a whole vector is one location.
    steps: Vec<Step>,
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
    pub fn step(&self, module: &Module, pointer: &TypeInner, index: Term) -> Place {
        let mut place = self.clone();
        place.index.push(index);
        place.steps.extend(match *pointer {
            TypeInner::Pointer { base, .. } => match module.types[base].inner {
                TypeInner::Struct { .. } => Some(Step::Field(base)),
                TypeInner::Array { size: ArraySize::Constant(n), .. } => {
                    Some(Step::Element(Some(n.get())))
                }
                TypeInner::Vector { .. } => None,
                _ => Some(Step::Element(None)),
            },
            TypeInner::ValuePointer { .. } => None,
            _ => Some(Step::Element(None)),
        });
        place
    }
}

/// An access about to be recorded.
#[derive(Clone, Copy)]
struct Operation {
    site: Site,
    span: Span,
    action: Action,
    sort: Sort,
    value: Term,
}

impl<'a> Machine<'a> {
    pub fn length(&mut self, place: &Place) -> Term {
        match place.root {
            Root::Constant(global) | Root::Mutable(global, _) => {
                self.trace.terms.intern(Node::Length(global))
            }
            Root::Variable(_) => self.unknown(Sort::Unsigned),
        }
    }

    pub fn image_size(&mut self, place: &Place, ty: &TypeInner) -> Term {
        let (Root::Constant(global) | Root::Mutable(global, _)) = place.root else {
            return self.unknown(Sort::of(ty));
        };
        let list = self.trace.terms.list(&[&[Term::ZERO], &place.index[..]].concat());
        self.trace.terms.intern(Node::Memory(global, list, Sort::of(ty)))
    }

    fn place(&mut self, frame: &mut Frame<'a>, pointer: Handle<E>) -> Option<std::rc::Rc<Place>> {
        match self.value(frame, pointer) {
            Value::Place(place) => Some(place),
            _ => None,
        }
    }

    fn texel(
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
    fn matrix(&mut self, frame: &mut Frame<'a>, pointer: Handle<E>) -> Option<Place> {
        let mut place = Place::clone(&*self.place(frame, pointer)?);
        *place.index.last_mut()? = self.unknown(Sort::Unsigned);
        Some(place)
    }

    pub fn load_expression(
        &mut self,
        frame: &mut Frame<'a>,
        handle: Handle<E>,
        span: Span,
        state: &State,
    ) -> Term {
        let function = frame.function;
        let expression = &function.expressions[handle];
        let sort = Sort::of(frame.types.get(handle, &self.module.types));
        let span =
            Some(function.expressions.get_span(handle)).filter(Span::is_defined).unwrap_or(span);
        let mut operation = Operation {
            site: Site::of(expression),
            span,
            action: Action::Read,
            sort,
            value: Term::ZERO,
        };
        let place = match *expression {
            E::Load { pointer } => {
                let Some(place) = self.place(frame, pointer) else { return self.unknown(sort) };
                if let Root::Mutable(..) = place.root
                    && frame
                        .types
                        .get(pointer, &self.module.types)
                        .is_atomic_pointer(&self.module.types)
                {
                    operation.action = Action::Load;
                }
                return self.load(&place, operation, state);
            }
            E::ImageLoad { image, coordinate, array_index, .. } => {
                self.texel(frame, image, coordinate, array_index)
            }
            E::CooperativeLoad { ref data, .. } => self.matrix(frame, data.pointer),
            _ => None,
        };
        let unknown = self.unknown(sort);
        if let Some(place) = place {
            self.record(&place, operation, unknown, state);
        }
        unknown
    }

    fn load(&mut self, place: &Place, operation: Operation, state: &State) -> Term {
        let sort = operation.sort;
        match place.root {
            Root::Variable(position) => {
                let mut value = self.resolve(Term(state.variables[position]), state);
                for (depth, &index) in place.index.iter().enumerate() {
                    let sort = if depth + 1 == place.index.len() { sort } else { Sort::Other };
                    value = self.trace.terms.extract(value, index, sort);
                }
                if sort == Sort::Bool { self.trace.terms.differ(value, Term::ZERO) } else { value }
            }
            Root::Constant(global) => self.constant_memory(global, place, sort),
            Root::Mutable(global, _) => {
                let moving = operation.action == Action::Load
                    && !self.strategy.settled.contains(&operation.site);
                let found = if moving || self.options.trusted.contains(&global) {
                    let symbol = Symbol::Found(self.trace.accesses.len());
                    self.trace.terms.symbol(symbol, sort, Scope::Thread, Input::Data)
                } else {
                    self.still_memory(global, place, sort, state)
                };
                self.record(place, operation, found, state);
                found
            }
        }
    }

    /// Picks the arm of a merged value that the branches taken since then imply.
    pub fn resolve(&self, mut value: Term, state: &State) -> Term {
        let Trace { terms, paths, .. } = &self.trace;
        while let Node::Select(test, yes, no) = terms[value].node
            && let Some(holds) = paths.decides(terms, state.guards, test)
        {
            value = if holds { yes } else { no };
        }
        value
    }

    fn constant_memory(&mut self, global: Global, place: &Place, sort: Sort) -> Term {
        let variable = &self.module.global_variables[global];
        let terms = &mut self.trace.terms;
        let is_argument = matches!(variable.space, AddressSpace::Uniform | AddressSpace::Immediate)
            && place.index.iter().all(|&index| terms.as_constant(index).is_some());
        let version = if is_argument {
            Term::ZERO
        } else {
            terms.opaque(Function::Version(0), &[], Sort::Other)
        };
        let list = terms.list(&[&[version], &place.index[..]].concat());
        let value = terms.intern(Node::Memory(global, list, sort));
        if is_argument
            && self.options.dialect == Dialect::Rust
            && member(self.module, terms, value).is_some_and(|m| is_length(self.module, m))
        {
            terms.refine(value).max = i32::MAX as u32;
        }
        value
    }

    /// Until the first race, threads of a workgroup that read one location between the same two
    /// barriers or writes read the same value.
    fn still_memory(&mut self, global: Global, place: &Place, sort: Sort, state: &State) -> Term {
        let changing =
            self.open.iter().rfind(|open| open.barrier || open.globals.contains(&global));
        let iteration = changing.map(|open| self.trace.loops[open.id].iteration);
        let terms = &mut self.trace.terms;
        let version = Function::Version(self.versions[global.index()] + 1);
        let version = terms.opaque(version, iteration.as_slice(), Sort::Other);
        let scope = &mut terms.refine(version).scope;
        *scope = Scope::Workgroup.max(*scope);
        let list = terms.list(&[&[version], &place.index[..]].concat());
        let unknown = terms.intern(Node::Memory(global, list, sort));
        self.forward(global, place, unknown, state).unwrap_or(unknown)
    }

    /// What a single thread left at a place before the last barrier, for all to read.
    fn forward(
        &mut self,
        global: Global,
        place: &Place,
        otherwise: Term,
        state: &State,
    ) -> Option<Term> {
        let Trace { terms, paths, accesses, barriers, .. } = &mut self.trace;
        if place.index.iter().any(|&index| terms[index].scope == Scope::Thread) {
            return None;
        }
        let apart = |(&a, &b): (&Term, &Term)| {
            a != b && terms.as_constant(a).and(terms.as_constant(b)).is_some()
        };
        let write = accesses.iter_mut().rev().take(LOOKBACK).find(|access| {
            access.global == global
                && access.action.writes()
                && !access.index.iter().zip(&place.index).any(apart)
        })?;
        let &[lane] = &*paths.lanes(write.at.guards) else { return None };
        let inner = match write.at.within {
            Some(id) => self.open.iter().position(|open| open.id == id)? + 1,
            None => 0,
        };
        let barrier = barriers[write.at.segment..]
            .iter()
            .find(|b| b.orders(write.space) && paths.starts_with(state.guards, b.at.guards))?;
        let whole = write.index == place.index && write.steps.len() == place.index.len();
        if !whole
            || !matches!(write.action, Action::Write | Action::Store | Action::Swap)
            || self.open[inner..].iter().any(|open| open.globals.contains(&global))
        {
            return None;
        }
        let written = terms.all(&paths.beyond(write.at.guards, barrier.at.guards));
        let (written, value) = (terms.at_lane(written, lane), terms.at_lane(write.value, lane));
        write.forwarded = write.space == Space::Shared;
        let merged = terms.select(written, value, otherwise);
        Some(self.resolve(merged, state))
    }

    fn record(&mut self, place: &Place, operation: Operation, found: Term, state: &State) {
        let Root::Mutable(global, space) = place.root else { return };
        let Operation { site, span, action, sort, mut value } = operation;
        if action.writes() {
            self.versions[global.index()] += 1;
            if place.index.len() > place.steps.len() {
                // One component changes, so the location's new value is not the operand.
                let rest = self.unknown(Sort::Other);
                value = self.trace.terms.opaque(Function::Other(0), &[value, rest], Sort::Other);
            }
        }
        let (index, steps) = (place.index[..place.steps.len()].to_vec(), place.steps.clone());
        let at = self.point(state);
        self.trace.accesses.push(Access {
            site,
            span,
            at,
            global,
            space,
            index,
            steps,
            action,
            sort,
            value,
            found,
            forwarded: false,
        });
    }

    /// An aggregate with one part replaced.
    fn insert(&mut self, whole: Term, index: &[Term], value: Term) -> Term {
        let [first, ref rest @ ..] = *index else { return value };
        let terms = &mut self.trace.terms;
        if let (Node::Compose(list), Some(position)) = (terms[whole].node, terms.as_constant(first))
        {
            let mut items = terms.items(list).to_vec();
            if let Some(item) = items.get_mut(position as usize) {
                *item = self.insert(*item, rest, value);
                return self.trace.terms.compose(&items);
            }
        }
        self.trace.terms.opaque(Function::Other(0), &[&[whole, value], index].concat(), Sort::Other)
    }

    pub fn memory_statement(
        &mut self,
        frame: &mut Frame<'a>,
        statement: &Statement,
        span: Span,
        state: &mut State,
    ) -> Option<()> {
        let (types, module) = (std::rc::Rc::clone(&frame.types), self.module);
        let mut operation = Operation {
            site: Site::of(statement),
            span,
            action: Action::Write,
            sort: Sort::Other,
            value: Term::ZERO,
        };
        if let Statement::Store { value, .. }
        | Statement::Atomic { value, .. }
        | Statement::ImageStore { value, .. }
        | Statement::ImageAtomic { value, .. }
        | Statement::CooperativeStore { target: value, .. } = *statement
        {
            operation.value = self.term(frame, value);
            operation.sort = Sort::of(types.get(value, &module.types));
        }
        let place = match *statement {
            Statement::Store { pointer, .. } => {
                let place = self.place(frame, pointer)?;
                if let Root::Variable(position) = place.root {
                    let old = Term(state.variables[position]);
                    state.variables[position] = self.insert(old, &place.index, operation.value).0;
                    return Some(());
                }
                if types.get(pointer, &module.types).is_atomic_pointer(&module.types) {
                    operation.action = Action::Store;
                }
                Place::clone(&place)
            }
            Statement::Atomic { pointer, fun, value, result } => {
                let place = self.place(frame, pointer)?;
                self.atomic(frame, &place, (fun, value, result), operation, state);
                return Some(());
            }
            Statement::ImageAtomic { image, coordinate, array_index, fun, value } => {
                let place = self.texel(frame, image, coordinate, array_index)?;
                self.atomic(frame, &place, (fun, value, None), operation, state);
                return Some(());
            }
            Statement::WorkGroupUniformLoad { pointer, result } => {
                let place = self.place(frame, pointer)?;
                let sort = Sort::of(types.get(result, &module.types));
                let atomic = types.get(pointer, &module.types).is_atomic_pointer(&module.types);
                let action = if atomic { Action::Load } else { Action::Read };
                self.barrier(naga::Barrier::WORK_GROUP, state);
                let value = self.load(&place, Operation { action, sort, ..operation }, state);
                self.barrier(naga::Barrier::WORK_GROUP, state);
                frame.values[result.index()] = Value::Term(value);
                return Some(());
            }
            Statement::ImageStore { image, coordinate, array_index, .. } => {
                self.texel(frame, image, coordinate, array_index)?
            }
            Statement::CooperativeStore { ref data, .. } => self.matrix(frame, data.pointer)?,
            _ => return None,
        };
        self.record(&place, operation, Term::ZERO, state);
        Some(())
    }

    fn atomic(
        &mut self,
        frame: &mut Frame<'a>,
        place: &Place,
        (function, operand, result): (AtomicFunction, Handle<E>, Option<Handle<E>>),
        mut operation: Operation,
        state: &State,
    ) {
        let id = self.trace.accesses.len();
        let found = self.trace.terms.symbol(
            Symbol::Found(id),
            operation.sort,
            Scope::Thread,
            Input::Update,
        );
        let mut value = found;
        operation.action = match function {
            AtomicFunction::Add => Action::Update(Update::Add),
            AtomicFunction::Subtract => Action::Update(Update::Sub),
            AtomicFunction::And => Action::Update(Update::And),
            AtomicFunction::InclusiveOr => Action::Update(Update::Or),
            AtomicFunction::ExclusiveOr => Action::Update(Update::Xor),
            AtomicFunction::Min => Action::Update(Update::Min),
            AtomicFunction::Max => Action::Update(Update::Max),
            AtomicFunction::Exchange { compare: None } => Action::Swap,
            AtomicFunction::Exchange { compare: Some(compare) } => {
                let expected = self.term(frame, compare);
                let terms = &mut self.trace.terms;
                let stored =
                    terms.symbol(Symbol::Stored(id), Sort::Bool, Scope::Thread, Input::Update);
                value = terms.compose(&[found, stored]);
                let in_entry = frame.first_variable == self.module.global_variables.len();
                let strong =
                    in_entry && result.is_some_and(|r| self.options.strong_exchanges.contains(&r));
                let nests_atomic = nests_atomic(frame.function, vec![operand, compare]);
                Action::Exchange(Exchange { expected, stored, strong, nests_atomic })
            }
        };
        if let Root::Mutable(..) = place.root {
            self.record(place, operation, found, state);
        } else {
            value = self.unknown(Sort::Other);
        }
        if let Some(result) = result {
            frame.values[result.index()] = Value::Term(value);
        }
    }
}

/// Whether the expressions hold a read-modify-write's result that was never given a name.
fn nests_atomic(function: &naga::Function, mut pending: Vec<Handle<E>>) -> bool {
    for _ in 0..32 {
        let Some(handle) = pending.pop() else { break };
        match function.expressions[handle] {
            _ if function.named_expressions.contains_key(&handle) => {}
            E::AtomicResult { comparison: false, .. } => return true,
            E::Load { .. } => {}
            ref other => each_operand(other, |operand| pending.push(operand)),
        }
    }
    false
}
