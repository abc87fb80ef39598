//! Statements: branches are both taken, and their states merged.

use std::rc::Rc;

use naga::front::Typifier;
use naga::{
    AddressSpace, Binding, Block, BuiltIn, EntryPoint, Expression, FastHashMap, FastHashSet,
    Handle, Module, Span, Statement, SwitchCase, SwitchValue, Type, TypeInner,
};

use super::effects::Effects;
use super::memory::Place;
use super::{
    Barrier, Claim, ClaimKind, Function, Global, Input, LoopId, Node, Op, Path, Paths, Point,
    Scope, Site, Sort, Strategy, Symbol, Term, Terms, Trace,
};
use crate::{Marker, Options};

#[derive(Clone)]
pub(super) enum Value {
    /// Not evaluated yet.
    Pending,
    Term(Term),
    Place(Rc<Place>),
}

/// What a thread knows at one point.
#[derive(Clone)]
pub(super) struct State {
    pub guards: Path,
    pub facts: Path,
    /// Terms as bare numbers, which unoptimised code copies and compares in bulk.
    pub variables: Vec<u32>,
}

pub(super) struct Frame<'a> {
    pub function: &'a naga::Function,
    pub types: Rc<Typifier>,
    pub arguments: Vec<Value>,
    pub values: Vec<Value>,
    pub first_variable: usize,
    pub breaks: Vec<State>,
    pub continues: Vec<State>,
    /// The returned value is in the variable after the locals.
    pub returns: Vec<State>,
}

/// A loop that is being run for any iteration.
pub(super) struct OpenLoop {
    pub id: LoopId,
    pub globals: Vec<Global>,
    pub barrier: bool,
}

pub(super) struct Machine<'a> {
    pub module: &'a Module,
    pub options: &'a Options<'a>,
    pub strategy: &'a Strategy,
    pub trace: Trace,
    pub variable_types: Vec<Handle<Type>>,
    /// The values of the module's constant expressions.
    pub constants: Vec<Term>,
    pub open: Vec<OpenLoop>,
    /// Whether this pass over a loop only looks for the way its variables change.
    pub surveying: bool,
    /// Whether a test that may leave a loop turned out to be constant.
    pub decided_exit: bool,
    pub steps: usize,
    /// For each global, a number that changes whenever its contents may.
    pub versions: Vec<u32>,
    pub effects: FastHashMap<Site, Rc<Effects>>,
    /// Loops that failed to unroll, and whether that was during a survey.
    pub not_unrollable: FastHashSet<(Site, bool)>,
    types: FastHashMap<Site, Rc<Typifier>>,
}

/// Traces an entry point that is within the limits. Fails on one that is ill-typed.
pub(crate) fn run<'a>(
    module: &'a Module,
    entry: &'a EntryPoint,
    size: [u32; 3],
    options: &'a Options<'a>,
    strategy: &'a Strategy,
) -> Option<Trace> {
    let terms = Terms::new(size);
    let mut machine = Machine {
        module,
        options,
        strategy,
        trace: Trace {
            paths: Paths::new(terms.lanes()),
            terms,
            accesses: Vec::new(),
            barriers: Vec::new(),
            loops: Vec::new(),
            claims: Vec::new(),
            inductions: FastHashMap::default(),
            checks: FastHashSet::default(),
            subgroup_ids: Vec::new(),
        },
        variable_types: module.global_variables.iter().map(|(_, global)| global.ty).collect(),
        constants: Vec::new(),
        open: Vec::new(),
        surveying: false,
        decided_exit: false,
        steps: 0,
        versions: vec![0; module.global_variables.len()],
        effects: FastHashMap::default(),
        not_unrollable: FastHashSet::default(),
        types: FastHashMap::default(),
    };
    for function in module.functions.iter().map(|(_, f)| f).chain([&entry.function]) {
        let types = typify(module, function, &function.expressions)?;
        machine.types.insert(Site::of(function), Rc::new(types));
    }
    machine.evaluate_constants(&typify(module, &entry.function, &module.global_expressions)?);
    let variables = module.global_variables.iter().map(|(_, global)| match global.init {
        _ if global.space != AddressSpace::Private => 0,
        Some(init) => machine.constants[init.index()].0,
        None => machine.zero(global.ty).0,
    });
    let state = State { guards: Path::EMPTY, facts: Path::EMPTY, variables: variables.collect() };
    let arguments = entry.function.arguments.iter();
    let arguments =
        arguments.map(|a| Value::Term(machine.input(a.binding.as_ref(), a.ty))).collect();
    machine.call(&entry.function, arguments, state);
    Some(machine.trace)
}

fn typify(
    module: &Module,
    function: &naga::Function,
    expressions: &naga::Arena<Expression>,
) -> Option<Typifier> {
    let (locals, arguments) = (&function.local_variables, &function.arguments);
    let context = naga::proc::ResolveContext::with_locals(module, locals, arguments);
    let mut types = Typifier::new();
    if let Some((last, _)) = expressions.iter().next_back() {
        types.grow(last, expressions, &context).ok()?;
    }
    Some(types)
}

impl<'a> Machine<'a> {
    fn input(&mut self, binding: Option<&Binding>, ty: Handle<Type>) -> Term {
        if let TypeInner::Struct { members, .. } = &self.module.types[ty].inner {
            let members: Vec<_> =
                members.iter().map(|m| self.input(m.binding.as_ref(), m.ty)).collect();
            return self.trace.terms.compose(&members);
        }
        let (terms, single) = (&mut self.trace.terms, self.options.single_workgroup);
        let group = |terms: &mut Terms, axis: usize| match single[axis] {
            true => Term::ZERO,
            false => terms.intern(Node::Group(axis)),
        };
        let Some(&Binding::BuiltIn(builtin)) = binding else { return self.unknown(Sort::Other) };
        let vector = match builtin {
            BuiltIn::LocalInvocationIndex => return terms.local_index(),
            BuiltIn::LocalInvocationId => [0, 1, 2].map(|axis| terms.local(axis)),
            BuiltIn::WorkGroupId => [0, 1, 2].map(|axis| group(terms, axis)),
            BuiltIn::WorkGroupSize => terms.size.map(|size| terms.constant(size)),
            BuiltIn::NumWorkGroups => [0, 1, 2].map(|axis| match single[axis] {
                true => Term::ONE,
                false => terms.intern(Node::Groups(axis)),
            }),
            BuiltIn::GlobalInvocationId => [0, 1, 2].map(|axis| {
                let parts = [(group(terms, axis), terms.size[axis]), (terms.local(axis), 1)];
                terms.add_up(&parts, 0)
            }),
            BuiltIn::SubgroupSize | BuiltIn::NumSubgroups => {
                let size =
                    terms.symbol(Symbol::Unknown, Sort::Unsigned, Scope::Dispatch, Input::Data);
                terms.refine(size).max = 1024;
                return size;
            }
            _ => {
                let id = self.unknown(Sort::Unsigned);
                self.trace.terms.refine(id).max = 1023;
                self.trace.subgroup_ids.push((builtin, id));
                return id;
            }
        };
        terms.compose(&vector)
    }

    pub fn unknown(&mut self, sort: Sort) -> Term {
        self.trace.terms.symbol(Symbol::Unknown, sort, Scope::Thread, Input::Data)
    }

    pub fn point(&self, state: &State) -> Point {
        let (within, segment) = (self.open.last().map(|open| open.id), self.trace.barriers.len());
        Point { guards: state.guards, facts: state.facts, within, segment }
    }

    fn call(
        &mut self,
        function: &'a naga::Function,
        arguments: Vec<Value>,
        mut state: State,
    ) -> Option<(State, Term)> {
        let first_variable = state.variables.len();
        let mut frame = Frame {
            function,
            types: Rc::clone(&self.types[&Site::of(function)]),
            arguments,
            values: vec![Value::Pending; function.expressions.len()],
            first_variable,
            breaks: Vec::new(),
            continues: Vec::new(),
            returns: Vec::new(),
        };
        for (_, local) in function.local_variables.iter() {
            let value = match local.init {
                Some(init) => self.term(&mut frame, init),
                None => self.zero(local.ty),
            };
            state.variables.push(value.0);
            self.variable_types.push(local.ty);
        }
        state.variables.push(0);
        self.variable_types.extend(self.module.types.iter().next().map(|(any, _)| any));
        let end = self.block(&mut frame, &function.body, state);
        self.variable_types.truncate(first_variable);
        frame.returns.extend(end);
        let mut state = self.merge_all(frame.returns)?;
        let result = Term(state.variables.pop()?);
        state.variables.truncate(first_variable);
        Some((state, result))
    }

    pub fn block(
        &mut self,
        frame: &mut Frame<'a>,
        block: &'a Block,
        mut state: State,
    ) -> Option<State> {
        for (statement, &span) in block.span_iter() {
            self.steps += 1;
            state = match *statement {
                Statement::Block(ref block) => self.block(frame, block, state)?,
                Statement::If { condition, ref accept, ref reject } => {
                    self.branch(frame, condition, [accept, reject], state)?
                }
                Statement::Switch { selector, ref cases } => {
                    self.switch(frame, selector, cases, state)?
                }
                Statement::Loop { .. } => self.repeat(frame, statement, state)?,
                Statement::Call { .. } => self.call_statement(frame, statement, state)?,
                Statement::Break
                | Statement::Continue
                | Statement::Return { .. }
                | Statement::Kill => {
                    self.jump(frame, statement, state);
                    return None;
                }
                _ => {
                    self.simple(frame, statement, span, &mut state);
                    state
                }
            };
        }
        Some(state)
    }

    fn jump(&mut self, frame: &mut Frame<'a>, statement: &Statement, mut state: State) {
        match *statement {
            Statement::Break => frame.breaks.push(state),
            Statement::Continue => frame.continues.push(state),
            Statement::Return { value } => {
                if let (Some(value), Some(slot)) = (value, state.variables.last_mut()) {
                    *slot = self.term(frame, value).0;
                }
                frame.returns.push(state);
            }
            _ => {}
        }
    }

    /// The states in which a test holds and fails, where it can.
    pub fn fork(&mut self, state: State, test: Term) -> [Option<State>; 2] {
        let Trace { terms, paths, .. } = &mut self.trace;
        let opposite = terms.not(test);
        match [test, opposite].map(|test| paths.and(terms, state.guards, test)) {
            [Some(yes), Some(no)] => {
                [Some(State { guards: yes, ..state.clone() }), Some(State { guards: no, ..state })]
            }
            [Some(_), None] => [Some(state), None],
            [None, Some(_)] => [None, Some(state)],
            [None, None] => [None, None],
        }
    }

    fn branch(
        &mut self,
        frame: &mut Frame<'a>,
        condition: Handle<Expression>,
        blocks: [&'a Block; 2],
        state: State,
    ) -> Option<State> {
        let test = self.term(frame, condition);
        if self.trace.terms[test].input == Input::Lane {
            self.decided_exit |= blocks.iter().any(|b| matches!(b.last(), Some(Statement::Break)));
        }
        let before = state.guards;
        let jumps =
            |frame: &Frame<'_>| frame.breaks.len() + frame.continues.len() + frame.returns.len();
        let (jumps_before, barriers) = (jumps(frame), self.trace.barriers.len());
        let [yes, no] = self.fork(state, test);
        let yes = yes.and_then(|state| self.block(frame, blocks[0], state));
        let no = no.and_then(|state| self.block(frame, blocks[1], state));
        let falls_through = jumps(frame) == jumps_before;
        match (yes, no) {
            (Some(yes), Some(no)) if falls_through => {
                let facts = self.trace.paths.common(yes.facts, no.facts);
                Some(State { guards: before, facts, variables: self.choose(test, yes, &no) })
            }
            (Some(yes), Some(no)) => Some(self.merge(yes, no)),
            // The other arm panicked or never ends, so passing this one is a fact.
            (Some(mut state), None) | (None, Some(mut state))
                if falls_through && barriers == self.trace.barriers.len() =>
            {
                self.demote(&mut state, before);
                Some(state)
            }
            (yes, no) => yes.or(no),
        }
    }

    /// Turns the guards after `before` into facts, as every thread that goes on passes them.
    pub fn demote(&mut self, state: &mut State, before: Path) {
        let Trace { terms, paths, .. } = &mut self.trace;
        for term in paths.beyond(state.guards, before) {
            state.facts = paths.and(terms, state.facts, term).unwrap_or(state.facts);
        }
        state.guards = before;
    }

    fn switch(
        &mut self,
        frame: &mut Frame<'a>,
        selector: Handle<Expression>,
        cases: &'a [SwitchCase],
        state: State,
    ) -> Option<State> {
        let selector = self.term(frame, selector);
        let (before, jumps) = (state.guards, frame.continues.len() + frame.returns.len());
        let outer = std::mem::take(&mut frame.breaks);
        let mut rest = Some(state);
        let mut entries = Vec::new();
        for case in cases {
            let value = match case.value {
                SwitchValue::I32(value) => value as u32,
                SwitchValue::U32(value) => value,
                SwitchValue::Default => {
                    entries.push(None);
                    continue;
                }
            };
            let value = self.trace.terms.constant(value);
            let test = self.trace.terms.binary(Op::Equal, selector, value);
            let [matched, others] = rest.map_or([None, None], |state| self.fork(state, test));
            entries.push(matched);
            rest = others;
        }
        let mut falling = None;
        for (case, entry) in cases.iter().zip(entries) {
            let entry = if case.value == SwitchValue::Default { rest.take() } else { entry };
            let entry = self.merge_all(falling.take().into_iter().chain(entry).collect());
            let end = entry.and_then(|state| self.block(frame, &case.body, state));
            if case.fall_through { falling = end } else { frame.breaks.extend(end) }
        }
        let mut ends = std::mem::replace(&mut frame.breaks, outer);
        ends.extend(falling.into_iter().chain(rest));
        let mut end = self.merge_all(ends)?;
        if jumps == frame.continues.len() + frame.returns.len() {
            self.demote(&mut end, before);
        }
        Some(end)
    }

    pub fn merge_all(&mut self, states: Vec<State>) -> Option<State> {
        states.into_iter().rev().reduce(|later, earlier| self.merge(earlier, later))
    }

    /// Joins two states that no thread is in at once.
    fn merge(&mut self, a: State, b: State) -> State {
        let Trace { terms, paths, .. } = &mut self.trace;
        let (only_a, only_b) = (paths.beyond(a.guards, b.guards), paths.beyond(b.guards, a.guards));
        let (in_a, in_b) = (terms.all(&only_a), terms.all(&only_b));
        let test = match (only_a.first(), only_b.first()) {
            (Some(&x), Some(&y)) if terms.opposite(x, y) => x,
            (None, _) => terms.not(in_b),
            _ => in_a,
        };
        let (common, either) = (paths.common(a.guards, b.guards), terms.binary(Op::Or, in_a, in_b));
        let guards = paths.and(terms, common, either).unwrap_or(common);
        let facts = paths.common(a.facts, b.facts);
        State { guards, facts, variables: self.choose(test, a, &b) }
    }

    fn choose(&mut self, test: Term, yes: State, no: &State) -> Vec<u32> {
        const CHUNK: usize = 32;
        let mut variables = yes.variables;
        for (ours, theirs) in variables.chunks_mut(CHUNK).zip(no.variables.chunks(CHUNK)) {
            if ours != theirs {
                for (ours, &theirs) in ours.iter_mut().zip(theirs).filter(|(a, b)| **a != **b) {
                    *ours = self.trace.terms.select(test, Term(*ours), Term(theirs)).0;
                }
            }
        }
        variables
    }

    fn call_statement(
        &mut self,
        frame: &mut Frame<'a>,
        statement: &Statement,
        state: State,
    ) -> Option<State> {
        let Statement::Call { function, ref arguments, result } = *statement else { return None };
        let callee = &self.module.functions[function];
        if let Some(marker) = Marker::of(callee) {
            let arguments: Vec<Term> = arguments.iter().map(|&a| self.term(frame, a)).collect();
            return self.marker(marker, &arguments, state);
        }
        let arguments = arguments.iter().map(|&argument| self.value(frame, argument)).collect();
        let before = state.guards;
        let (mut state, value) = self.call(callee, arguments, state)?;
        self.demote(&mut state, before);
        if let Some(result) = result {
            frame.values[result.index()] = Value::Term(value);
        }
        Some(state)
    }

    fn marker(&mut self, marker: Marker, arguments: &[Term], mut state: State) -> Option<State> {
        let at = self.point(&state);
        let Trace { terms, paths, claims, checks, .. } = &mut self.trace;
        match (marker, arguments) {
            (Marker::Assume, &[condition, ref details @ ..]) => {
                if terms[condition].input != Input::Lane || condition == Term::FALSE {
                    state.facts = paths.and(terms, state.facts, condition)?;
                }
                if !details.is_empty() {
                    checks.insert(condition);
                }
            }
            (Marker::ScanSlots, &[count, start, total]) => {
                if terms[total].scope == Scope::Thread {
                    terms.refine(total).scope = Scope::Workgroup;
                }
                claims.push(Claim { at, start, kind: ClaimKind::Slots { count, total } });
            }
            (Marker::DisjointRange, &[table, key, start, end]) => {
                claims.push(Claim { at, start, kind: ClaimKind::Range { table, key, end } });
            }
            _ => {}
        }
        Some(state)
    }

    pub fn barrier(&mut self, flags: naga::Barrier, state: &State) {
        self.trace.barriers.push(Barrier { at: self.point(state), flags });
        self.versions.iter_mut().for_each(|version| *version += 1);
    }

    fn simple(
        &mut self,
        frame: &mut Frame<'a>,
        statement: &Statement,
        span: Span,
        state: &mut State,
    ) {
        match *statement {
            Statement::Emit(ref range) => {
                for handle in range.clone() {
                    self.steps += 1;
                    frame.values[handle.index()] = self.emit(frame, handle, span, state);
                }
            }
            Statement::ControlBarrier(flags) => self.barrier(flags, state),
            Statement::SubgroupBallot { result, predicate: argument } => {
                self.collective(frame, argument, result);
            }
            Statement::SubgroupGather { result, argument, .. }
            | Statement::SubgroupCollectiveOperation { result, argument, .. }
            | Statement::SubgroupBallotFindBit { result, argument, .. } => {
                self.collective(frame, Some(argument), result);
            }
            _ => _ = self.memory_statement(frame, statement, span, state),
        }
    }

    /// A subgroup operation's result is unknown, but still flows from its argument.
    fn collective(
        &mut self,
        frame: &mut Frame<'a>,
        argument: Option<Handle<Expression>>,
        result: Handle<Expression>,
    ) {
        let argument = argument.map_or(Term::ZERO, |argument| self.term(frame, argument));
        let inputs = [self.unknown(Sort::Other), argument];
        let sort = Sort::of(frame.types.get(result, &self.module.types));
        frame.values[result.index()] =
            Value::Term(self.trace.terms.opaque(Function::Other(0), &inputs, sort));
    }
}
