//! Loads, stores and atomics: variables are updated, and the rest is recorded.

use naga::{AtomicFunction, Expression as E, Handle, Scalar, Span, Statement, TypeInner};

use super::machine::{Frame, Machine, State, Value};
use super::place::{Place, Root};
use super::{
    Access, Action, Exchange, Function, Input, Node, Op, Scope, Site, Sort, Space, Step, Symbol,
    Term, Trace, Update,
};
use crate::Dialect;
use crate::ir::each_operand;
use crate::tables::Load;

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
                let scalar = frame.types.get(handle, &self.module.types);
                let is_narrowed = matches!(*scalar, TypeInner::Scalar(Scalar::U64 | Scalar::I64))
                    && matches!(place.root, Root::Constant(table) if self.options.facts.iter().any(|known| known.0 == table));
                operation.sort = if is_narrowed { Sort::Unsigned } else { sort };
                let (value, before) =
                    (self.load(&place, operation, state), self.trace.accesses.len());
                if let Node::Memory(_, list, Sort::Unsigned | Sort::Signed) =
                    self.trace.terms[value].node
                    && self.trace.terms.items(list)[0] == Term::ZERO
                    && !self.trace.terms[value].is_fixed()
                    && !matches!(place.root, Root::Variable(_))
                {
                    let at = self.point(state);
                    self.trace.loads.push(Load { expression: handle, value, at, before });
                }
                return match is_narrowed {
                    true => self.trace.terms.opaque(Function::Resize, &[value], sort),
                    false => value,
                };
            }
            E::ImageLoad { image, coordinate, array_index, sample, level } => {
                let mut texel = self.texel(frame, image, coordinate, array_index);
                if let Some(Place { root: Root::Constant(global), index, .. }) = &mut texel {
                    index.extend(sample.into_iter().chain(level).map(|at| self.term(frame, at)));
                    return self.constant_memory(*global, index, sort);
                }
                texel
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
            Root::Constant(global) => self.constant_memory(global, &place.index, sort),
            Root::Mutable(global, Space::Buffer)
                if operation.action == Action::Read && !self.may_be_written(global, place) =>
            {
                self.constant_memory(global, &place.index, sort)
            }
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
        let index = place.index[..place.steps.len()].iter();
        let index = index.map(|&index| self.resolve(index, state)).collect();
        let (steps, at) = (place.steps.clone(), self.point(state));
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
            is_idle_update: false,
        });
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
                match result.filter(|_| self.is_idle(frame, (fun, value), operation)) {
                    Some(result) => {
                        let found = self.idle_update(&place, fun, operation, state);
                        frame.values[result.index()] = Value::Term(found);
                    }
                    None => self.atomic(frame, &place, (fun, value, result), operation, state),
                }
                self.assume_in_bounds(&place, state);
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

    /// A shader has no checks, so this says that a key from memory is within its array of counters.
    fn assume_in_bounds(&mut self, place: &Place, state: &mut State) {
        let Trace { terms, paths, checks, .. } = &mut self.trace;
        let mut steps = place.index.iter().zip(&place.steps);
        if self.options.dialect == Dialect::Wgsl
            && let Root::Mutable(global, _) = place.root
            && let Some((&key, &Step::Element(length))) = steps.find(|step| *step.1 != Step::Field)
            && terms[key].input == Input::Data
        {
            let length = terms.intern(length.map_or(Node::Length(global), Node::Const));
            let check = terms.binary(Op::Less, key, length);
            checks.insert(check);
            state.facts = paths.and(terms, state.facts, check).unwrap_or(state.facts);
        }
    }

    /// Whether an update leaves its cell as it is, by a constant that says so.
    fn is_idle(
        &mut self,
        frame: &mut Frame<'a>,
        (function, operand): (AtomicFunction, Handle<E>),
        Operation { value, sort, .. }: Operation,
    ) -> bool {
        use AtomicFunction as F;
        let is_zero = matches!(
            self.trace.terms[value].node,
            Node::Const(0) | Node::Opaque(Function::Literal(0) | Function::WideLiteral(0), ..)
        );
        let is_full = self.trace.terms.as_constant(value) == Some(u32::MAX);
        matches!(
            frame.function.expressions[operand],
            E::Literal(_) | E::Constant(_) | E::ZeroValue(_)
        ) && match function {
            F::Add | F::Subtract | F::InclusiveOr | F::ExclusiveOr => is_zero,
            F::And => is_full,
            F::Max => is_zero && sort == Sort::Unsigned,
            F::Min => is_full && sort == Sort::Unsigned,
            F::Exchange { compare } => compare.is_some_and(|it| self.term(frame, it) == value),
        }
    }

    fn idle_update(
        &mut self,
        place: &Place,
        function: AtomicFunction,
        operation: Operation,
        state: &State,
    ) -> Term {
        let id = self.trace.accesses.len();
        let found = self.load(
            place,
            Operation { action: Action::Load, value: Term::ZERO, ..operation },
            state,
        );
        self.trace.accesses[id..].iter_mut().for_each(|load| load.is_idle_update = true);
        let AtomicFunction::Exchange { .. } = function else { return found };
        let stored = self.unknown(Sort::Bool);
        let terms = &mut self.trace.terms;
        let matched = terms.binary(Op::Equal, found, operation.value);
        let stored = terms.binary(Op::And, matched, stored);
        terms.compose(&[found, stored])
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
                let strong = self.options.semantics == crate::Semantics::Spirv
                    || in_entry
                        && result.is_some_and(|r| self.options.strong_exchanges.contains(&r));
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
