//! The symbolic thread's state, and how it goes through blocks and calls.

use std::rc::Rc;

use naga::front::Typifier;
use naga::{
    AddressSpace, Block, EntryPoint, Expression, FastHashMap, FastHashSet, Handle, Module,
    RayQueryFunction, Span, Statement, Type,
};

use super::effects::{Effects, Region};
use super::place::Place;
use super::{
    Barrier, Function, Global, Input, LoopId, Path, Paths, Point, Scope, Site, Sort, Strategy,
    Symbol, Term, Terms, Trace,
};
use crate::Options;
use crate::ir::unfollowed;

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

/// One call of a function, with the states that wait for the targets of their jumps.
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
}

/// Builds a [`Trace`]. It takes both sides of each branch and merges their states, so its work
/// grows with the code and not with the number of paths.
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
    /// For each global, how many writes to it have been passed.
    pub versions: Vec<u32>,
    /// What the entry point may write.
    pub written: Vec<Region>,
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
    let terms = Terms::new(size, strategy);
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
            loads: Vec::new(),
            inductions: FastHashMap::default(),
            checks: FastHashSet::default(),
            assertions: Vec::new(),
            subgroup_ids: Vec::new(),
            meetings: Vec::new(),
            values: Vec::new(),
            escaped: Vec::new(),
        },
        variable_types: module.global_variables.iter().map(|(_, global)| global.ty).collect(),
        constants: Vec::new(),
        open: Vec::new(),
        surveying: false,
        decided_exit: false,
        steps: 0,
        versions: vec![0; module.global_variables.len()],
        written: Effects::of(module, &entry.function, &entry.function.body).regions,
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
        if first_variable == self.module.global_variables.len() {
            let term =
                |value: &Value| if let Value::Term(term) = *value { Some(term) } else { None };
            self.trace.values = frame.values.iter().map(term).collect();
        }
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
            state = self.statement(frame, statement, span, state)?;
        }
        Some(state)
    }

    /// The state after a statement, unless control leaves by a jump.
    fn statement(
        &mut self,
        frame: &mut Frame<'a>,
        statement: &'a Statement,
        span: Span,
        mut state: State,
    ) -> Option<State> {
        match *statement {
            Statement::Block(ref block) => return self.block(frame, block, state),
            Statement::If { condition, ref accept, ref reject } => {
                return self.branch(frame, condition, [accept, reject], state);
            }
            Statement::Switch { selector, ref cases } => {
                return self.switch(frame, selector, cases, state);
            }
            Statement::Loop { .. } => return self.repeat(frame, statement, state),
            Statement::Call { .. } => return self.call_statement(frame, statement, state),
            Statement::Break => return leave(&mut frame.breaks, state),
            Statement::Continue => return leave(&mut frame.continues, state),
            Statement::Return { value } => {
                if let (Some(value), Some(slot)) = (value, state.variables.last_mut()) {
                    *slot = self.term(frame, value).0;
                }
                return leave(&mut frame.returns, state);
            }
            Statement::Kill => return None,
            Statement::Emit(ref range) => {
                for handle in range.clone() {
                    self.steps += 1;
                    frame.values[handle.index()] = self.emit(frame, handle, span, &state);
                }
            }
            Statement::ControlBarrier(flags) => self.barrier(flags, &state),
            Statement::SubgroupBallot { result, predicate } => {
                self.subgroup_statement(frame, (statement, span), (predicate, result), &state);
            }
            Statement::SubgroupGather { result, argument, .. }
            | Statement::SubgroupCollectiveOperation { result, argument, .. } => {
                self.subgroup_statement(frame, (statement, span), (Some(argument), result), &state);
            }
            Statement::SubgroupBallotFindBit { result, argument, .. } => {
                let (function, ballot) =
                    (Function::Other(Site::of(statement).0), self.term(frame, argument));
                let bit = self.trace.terms.opaque(function, &[ballot], Sort::Unsigned);
                frame.values[result.index()] = Value::Term(bit);
            }
            Statement::RayQuery {
                fun: RayQueryFunction::Initialize { descriptor, .. }, ..
            } => {
                let ray = self.term(frame, descriptor);
                self.trace.escaped.push(ray);
            }
            Statement::Store { .. }
            | Statement::Atomic { .. }
            | Statement::ImageStore { .. }
            | Statement::ImageAtomic { .. }
            | Statement::WorkGroupUniformLoad { .. }
            | Statement::CooperativeStore { .. } => {
                self.memory_statement(frame, statement, span, &mut state);
            }
            // A barrier that makes no thread wait orders no two threads.
            Statement::MemoryBarrier(_) | unfollowed!() => {}
        }
        Some(state)
    }

    fn call_statement(
        &mut self,
        frame: &mut Frame<'a>,
        statement: &Statement,
        state: State,
    ) -> Option<State> {
        let Statement::Call { function, ref arguments, result } = *statement else { return None };
        let callee = &self.module.functions[function];
        if let Some(&marker) = self.options.markers.get(&function) {
            let arguments: Vec<Term> = arguments.iter().map(|&a| self.term(frame, a)).collect();
            return self.marker((marker, Site::of(statement)), &arguments, state);
        }
        // A function with a result and no body is one of its arguments alone.
        if let Some(result) = result.filter(|_| callee.body.is_empty()) {
            let arguments: Vec<Term> = arguments.iter().map(|&a| self.term(frame, a)).collect();
            let sort = super::Sort::of(frame.types.get(result, &self.module.types));
            let value =
                self.trace.terms.opaque(super::Function::Declared(function), &arguments, sort);
            frame.values[result.index()] = Value::Term(value);
            return Some(state);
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

    pub fn barrier(&mut self, flags: naga::Barrier, state: &State) {
        self.trace.barriers.push(Barrier { at: self.point(state), flags });
    }
}

/// Sets a state aside until the walk comes to the target of its jump.
fn leave(waiting: &mut Vec<State>, state: State) -> Option<State> {
    waiting.push(state);
    None
}
