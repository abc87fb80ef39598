//! WGSL's uniformity analysis: a graph of what depends on what, searched from the values that
//! may differ between the threads of a workgroup.

use std::collections::{BTreeMap, VecDeque};

use naga::{
    AddressSpace, Binding, Block, BuiltIn, EntryPoint, Expression, Function, Handle, ImageClass,
    Module, Span, Statement, StorageAccess, TypeInner,
};

use crate::limits::{self, each_child};
use crate::operands::each_operand;

type Node = usize;
/// The node that depends on nothing.
const UNIFORM: Node = 0;

/// Which values and statements of an entry function are uniform across a workgroup, by the rules
/// that browsers enforce. Past the checker's limits on size and nesting, nothing is.
pub struct Uniformity {
    /// For each non-uniform node, the node that made it so; itself for a source.
    cause: Vec<Option<Node>>,
    origins: Vec<Origin>,
    values: Vec<Node>,
    /// By the statement's address: control on reaching it, and at the head of a loop.
    statements: BTreeMap<usize, (Node, Node)>,
    collectives: Vec<(Span, Collective, Node)>,
}

#[derive(Clone, Copy)]
enum Origin {
    Derived,
    Branch(Span),
    Source(Span, Source),
}

/// Why a value may differ between threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    ThreadId,
    Memory,
    Subgroup,
}

/// An operation that all threads must reach together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Collective {
    Barrier,
    Subgroup,
}

/// A collective under non-uniform control.
pub(crate) struct Divergence {
    pub span: Span,
    pub collective: Collective,
    pub branch: Option<Span>,
    pub source: (Span, Source),
}

impl Uniformity {
    /// Analyses an entry point. Statements are known by address, so ask before moving them.
    pub fn of(module: &Module, entry: &EntryPoint) -> Self {
        let mut graph = Graph {
            module,
            edges: Vec::new(),
            origins: vec![Origin::Derived],
            variables: Vec::new(),
            trail: Vec::new(),
            targets: Vec::new(),
            statements: BTreeMap::new(),
            collectives: Vec::new(),
        };
        let mut values = Vec::new();
        if limits::measure(module, &entry.function.body).is_ok() {
            let arguments = entry.function.arguments.iter();
            let arguments = arguments.map(|a| graph.input(a.binding.as_ref(), a.ty)).collect();
            let (frame, _) = graph.function(&entry.function, arguments, UNIFORM);
            values = frame.values.iter().map(|value| value.node).collect();
        }
        let cause = graph.spread();
        let Graph { origins, statements, collectives, .. } = graph;
        Uniformity { cause, origins, values, statements, collectives }
    }

    /// Whether an expression of the entry function has one value for the whole workgroup.
    pub fn value_is_uniform(&self, expression: Handle<Expression>) -> bool {
        self.values.get(expression.index()).is_some_and(|&node| self.cause[node].is_none())
    }

    /// Whether all threads of a workgroup reach a statement together. Unreachable ones are not.
    pub fn control_is_uniform(&self, statement: &Statement) -> bool {
        self.statements.get(&address(statement)).is_some_and(|at| self.cause[at.0].is_none())
    }

    /// Whether all threads of a workgroup make the same iterations of a loop.
    pub fn loop_is_uniform(&self, statement: &Statement) -> bool {
        self.statements.get(&address(statement)).is_some_and(|at| self.cause[at.1].is_none())
    }

    pub(crate) fn divergences(&self) -> Vec<Divergence> {
        let trace = |&(span, collective, mut node): &(Span, Collective, Node)| {
            let mut branch = None;
            loop {
                match self.origins[node] {
                    Origin::Source(at, why) => {
                        return Some(Divergence { span, collective, branch, source: (at, why) });
                    }
                    Origin::Branch(at) => branch = branch.or(Some(at)),
                    Origin::Derived => {}
                }
                node = self.cause[node]?;
            }
        };
        self.collectives.iter().filter_map(trace).collect()
    }
}

fn address(statement: &Statement) -> usize {
    std::ptr::from_ref(statement).addr()
}

#[derive(Clone, Copy)]
struct Value {
    node: Node,
    root: Root,
}

/// What a pointer or handle leads to.
#[derive(Clone, Copy)]
enum Root {
    ReadOnly,
    Mutable,
    Variable { index: usize, whole: bool },
}

impl Value {
    fn plain(node: Node) -> Self {
        Value { node, root: Root::ReadOnly }
    }
}

struct Frame<'a> {
    function: &'a Function,
    values: Vec<Value>,
    result: Node,
}

/// The ways in which a statement may end, as bits.
type Behaviour = u8;
const NEXT: Behaviour = 1;
const BREAK: Behaviour = 2;
const CONTINUE: Behaviour = 4;
const RETURN: Behaviour = 8;

/// A place that control jumps to, with a node for each variable that may have changed on the way.
struct Target {
    jump: Behaviour,
    joins: Vec<(usize, Node)>,
}

struct Graph<'a> {
    module: &'a Module,
    /// Pairs of a node and a node that depends on it.
    edges: Vec<(Node, Node)>,
    origins: Vec<Origin>,
    variables: Vec<Node>,
    /// Assignments with the node that each replaced, so that a branch can be undone.
    trail: Vec<(usize, Node)>,
    targets: Vec<Target>,
    statements: BTreeMap<usize, (Node, Node)>,
    collectives: Vec<(Span, Collective, Node)>,
}

impl<'a> Graph<'a> {
    fn node(&mut self, origin: Origin, inputs: &[Node]) -> Node {
        self.origins.push(origin);
        let node = self.origins.len() - 1;
        for &input in inputs {
            self.edges.push((input, node));
        }
        node
    }

    fn join(&mut self, a: Node, b: Node) -> Node {
        match (a, b) {
            (UNIFORM, other) | (other, UNIFORM) => other,
            _ if a == b => a,
            _ => self.node(Origin::Derived, &[a, b]),
        }
    }

    fn source(&mut self, span: Span, source: Source) -> Value {
        Value::plain(self.node(Origin::Source(span, source), &[]))
    }

    fn spread(&mut self) -> Vec<Option<Node>> {
        let mut users = vec![Vec::new(); self.origins.len()];
        for &(input, user) in &self.edges {
            users[input].push(user);
        }
        let is_source = |node: &Node| matches!(self.origins[*node], Origin::Source(..));
        let mut cause: Vec<_> = (0..users.len()).map(|node| Some(node).filter(is_source)).collect();
        let mut queue: VecDeque<Node> = cause.iter().flatten().copied().collect();
        while let Some(node) = queue.pop_front() {
            for &user in &users[node] {
                if cause[user].is_none() {
                    cause[user] = Some(node);
                    queue.push_back(user);
                }
            }
        }
        cause
    }

    /// A struct of builtins is uniform only if all its members are.
    fn input(&mut self, binding: Option<&Binding>, ty: Handle<naga::Type>) -> Value {
        let uniform = |binding: Option<&Binding>| {
            use BuiltIn::{NumSubgroups, NumWorkGroups, SubgroupSize, WorkGroupId, WorkGroupSize};
            matches!(
                binding,
                Some(Binding::BuiltIn(
                    WorkGroupId | NumWorkGroups | WorkGroupSize | SubgroupSize | NumSubgroups
                ))
            )
        };
        let uniform = match &self.module.types[ty].inner {
            TypeInner::Struct { members, .. } => {
                members.iter().all(|m| uniform(m.binding.as_ref()))
            }
            _ => uniform(binding),
        };
        if uniform { Value::plain(UNIFORM) } else { self.source(Span::UNDEFINED, Source::ThreadId) }
    }

    fn assign(&mut self, variable: usize, node: Node) {
        self.trail.push((variable, std::mem::replace(&mut self.variables[variable], node)));
    }

    /// Undoes the assignments since `mark`, and returns the last node of each variable.
    fn undo(&mut self, mark: usize) -> BTreeMap<usize, Node> {
        let mut changed = BTreeMap::new();
        for (variable, old) in self.trail.drain(mark..).rev() {
            changed
                .entry(variable)
                .or_insert(std::mem::replace(&mut self.variables[variable], old));
        }
        changed
    }

    fn function(
        &mut self,
        function: &'a Function,
        arguments: Vec<Value>,
        control: Node,
    ) -> (Frame<'a>, Node) {
        let first = self.variables.len();
        self.variables.resize(first + function.local_variables.len(), UNIFORM);
        let mut values: Vec<Value> = Vec::with_capacity(function.expressions.len());
        for (_, expression) in function.expressions.iter() {
            let root = match *expression {
                Expression::FunctionArgument(index) => {
                    values.push(*arguments.get(index as usize).unwrap_or(&Value::plain(UNIFORM)));
                    continue;
                }
                Expression::LocalVariable(local) => {
                    Root::Variable { index: first + local.index(), whole: true }
                }
                Expression::GlobalVariable(global) if self.is_mutable(global) => Root::Mutable,
                Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => {
                    match values.get(base.index()).map_or(Root::ReadOnly, |base| base.root) {
                        Root::Variable { index, .. } => Root::Variable { index, whole: false },
                        other => other,
                    }
                }
                _ => Root::ReadOnly,
            };
            values.push(Value { node: UNIFORM, root });
        }
        let result = self.node(Origin::Derived, &[]);
        let mut frame = Frame { function, values, result };
        let pointees = arguments.iter().filter_map(|argument| match argument.root {
            Root::Variable { index, .. } => Some(index),
            _ => None,
        });
        self.open(RETURN, &pointees.collect::<Vec<_>>());
        if self.block(&mut frame, &function.body, control).1 & NEXT != 0 {
            self.jump(RETURN);
        }
        self.close();
        (frame, result)
    }

    fn is_mutable(&self, global: Handle<naga::GlobalVariable>) -> bool {
        let global = &self.module.global_variables[global];
        match (global.space, &self.module.types[global.ty].inner) {
            (AddressSpace::Storage { access }, _)
            | (_, &TypeInner::Image { class: ImageClass::Storage { access, .. }, .. }) => {
                access.contains(StorageAccess::STORE)
            }
            (AddressSpace::Uniform | AddressSpace::Immediate | AddressSpace::Handle, _) => false,
            _ => true,
        }
    }

    fn open(&mut self, jump: Behaviour, variables: &[usize]) {
        let joins = variables.iter().map(|&v| (v, self.node(Origin::Derived, &[]))).collect();
        self.targets.push(Target { jump, joins });
    }

    fn jump(&mut self, jump: Behaviour) {
        if let Some(target) = self.targets.iter().rfind(|target| target.jump == jump) {
            self.edges.extend(target.joins.iter().map(|&(v, join)| (self.variables[v], join)));
        }
    }

    fn close(&mut self) {
        for (variable, join) in self.targets.pop().map_or(Vec::new(), |target| target.joins) {
            self.assign(variable, join);
        }
    }

    /// The variables that a statement may assign.
    fn assigned(frame: &Frame<'_>, statement: &Statement) -> Vec<usize> {
        let mut found = Vec::new();
        let mut pending = vec![statement];
        while let Some(statement) = pending.pop() {
            let pointers = match statement {
                Statement::Store { pointer, .. } => std::slice::from_ref(pointer),
                Statement::Call { arguments, .. } => arguments,
                _ => &[],
            };
            for pointer in pointers {
                if let Root::Variable { index, .. } = frame.values[pointer.index()].root {
                    found.push(index);
                }
            }
            each_child(statement, |block| pending.extend(block.iter()));
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    fn block(
        &mut self,
        frame: &mut Frame<'a>,
        block: &Block,
        mut control: Node,
    ) -> (Node, Behaviour) {
        let mut behaviour = NEXT;
        for (statement, &span) in block.span_iter() {
            self.statements.insert(address(statement), (control, control));
            let (after, ends) = self.statement(frame, statement, span, control);
            control = after;
            behaviour = behaviour & !NEXT | ends;
            if ends & NEXT == 0 {
                break;
            }
        }
        (control, behaviour)
    }

    fn statement(
        &mut self,
        frame: &mut Frame<'a>,
        statement: &Statement,
        span: Span,
        control: Node,
    ) -> (Node, Behaviour) {
        let jump = match *statement {
            Statement::Block(ref block) => return self.block(frame, block, control),
            Statement::If { condition, ref accept, ref reject } => {
                let inside = self.branch(frame, condition, span, control);
                return self.choose(frame, [accept, reject], control, inside);
            }
            Statement::Switch { .. } => return self.switch(frame, statement, span, control),
            Statement::Loop { .. } => return self.repeat(frame, statement, span, control),
            Statement::Break => BREAK,
            Statement::Continue => CONTINUE,
            Statement::Kill => RETURN,
            Statement::Return { value } => {
                let value = value.map_or(UNIFORM, |value| frame.values[value.index()].node);
                self.edges.extend([(value, frame.result), (control, frame.result)]);
                RETURN
            }
            _ => {
                self.simple(frame, statement, span, control);
                return (control, NEXT);
            }
        };
        self.jump(jump);
        (control, jump)
    }

    fn branch(
        &mut self,
        frame: &Frame<'_>,
        on: Handle<Expression>,
        at: Span,
        control: Node,
    ) -> Node {
        let span = Some(frame.function.expressions.get_span(on)).filter(Span::is_defined);
        let test = self.node(Origin::Branch(span.unwrap_or(at)), &[frame.values[on.index()].node]);
        self.join(control, test)
    }

    fn choose(
        &mut self,
        frame: &mut Frame<'a>,
        blocks: [&Block; 2],
        control: Node,
        inside: Node,
    ) -> (Node, Behaviour) {
        let mark = self.trail.len();
        let (mut after, mut behaviour) = (UNIFORM, 0);
        let mut arms = Vec::new();
        for block in blocks {
            let (end, ends) = self.block(frame, block, inside);
            after = self.join(after, end);
            behaviour |= ends;
            let changed = self.undo(mark);
            if ends & NEXT != 0 {
                arms.push(changed);
            }
        }
        let mut merged = BTreeMap::new();
        for &variable in arms.iter().flat_map(BTreeMap::keys) {
            let old = self.variables[variable];
            let ends = arms.iter().map(|arm| *arm.get(&variable).unwrap_or(&old));
            merged.insert(variable, ends.fold(UNIFORM, |a, b| self.join(a, b)));
        }
        for (variable, node) in merged {
            self.assign(variable, node);
        }
        (if behaviour == NEXT { control } else { after }, behaviour)
    }

    fn switch(
        &mut self,
        frame: &mut Frame<'a>,
        statement: &Statement,
        span: Span,
        control: Node,
    ) -> (Node, Behaviour) {
        let Statement::Switch { selector, cases } = statement else { return (control, NEXT) };
        let inside = self.branch(frame, *selector, span, control);
        self.open(BREAK, &Self::assigned(frame, statement));
        let mark = self.trail.len();
        let (mut after, mut behaviour) = (UNIFORM, 0);
        for case in cases.iter().filter(|case| !(case.fall_through && case.body.is_empty())) {
            let (end, ends) = self.block(frame, &case.body, inside);
            if ends & NEXT != 0 {
                self.jump(BREAK);
            }
            self.undo(mark);
            after = self.join(after, end);
            behaviour |= if ends & BREAK != 0 { ends & !BREAK | NEXT } else { ends };
        }
        self.close();
        (if behaviour == NEXT { control } else { after }, behaviour)
    }

    fn repeat(
        &mut self,
        frame: &mut Frame<'a>,
        statement: &Statement,
        span: Span,
        control: Node,
    ) -> (Node, Behaviour) {
        let Statement::Loop { body, continuing, break_if } = statement else {
            return (control, NEXT);
        };
        let head = self.node(Origin::Derived, &[control]);
        self.statements.insert(address(statement), (control, head));
        let assigned = Self::assigned(frame, statement);
        let mut carried = Vec::new();
        for &variable in &assigned {
            let node = self.node(Origin::Derived, &[self.variables[variable]]);
            self.assign(variable, node);
            carried.push((variable, node));
        }
        self.open(BREAK, &assigned);
        self.open(CONTINUE, &assigned);
        let (mut end, mut behaviour) = self.block(frame, body, head);
        if behaviour & NEXT != 0 {
            self.jump(CONTINUE);
        }
        self.close();
        if behaviour & (NEXT | CONTINUE) != 0 {
            end = self.block(frame, continuing, end).0;
            if let Some(condition) = *break_if {
                end = self.branch(frame, condition, span, end);
                self.jump(BREAK);
                behaviour |= BREAK;
            }
            self.edges.push((end, head));
            self.edges.extend(carried.iter().map(|&(v, node)| (self.variables[v], node)));
        }
        self.close();
        let behaviour = behaviour & RETURN | if behaviour & BREAK != 0 { NEXT } else { 0 };
        (if behaviour == NEXT { control } else { self.join(head, end) }, behaviour)
    }

    fn simple(&mut self, frame: &mut Frame<'a>, statement: &Statement, span: Span, control: Node) {
        match *statement {
            Statement::Emit(ref range) => {
                for handle in range.clone() {
                    frame.values[handle.index()].node = self.expression(frame, handle, control);
                }
            }
            Statement::Store { pointer, value } => {
                let pointer = frame.values[pointer.index()];
                if let Root::Variable { index, whole } = pointer.root {
                    let old = if whole { UNIFORM } else { self.variables[index] };
                    let inputs = [frame.values[value.index()].node, pointer.node, old, control];
                    let node = self.node(Origin::Derived, &inputs);
                    self.assign(index, node);
                }
            }
            Statement::Atomic { result: Some(result), .. } => {
                frame.values[result.index()] = self.source(span, Source::Memory);
            }
            Statement::ControlBarrier(_) | Statement::MemoryBarrier(_) => {
                self.collectives.push((span, Collective::Barrier, control));
            }
            Statement::WorkGroupUniformLoad { pointer, .. } => {
                let needed = self.join(control, frame.values[pointer.index()].node);
                self.collectives.push((span, Collective::Barrier, needed));
            }
            Statement::SubgroupBallot { result, .. }
            | Statement::SubgroupGather { result, .. }
            | Statement::SubgroupCollectiveOperation { result, .. } => {
                self.collectives.push((span, Collective::Subgroup, control));
                frame.values[result.index()] = self.source(span, Source::Subgroup);
            }
            Statement::SubgroupBallotFindBit { argument, result, .. } => {
                frame.values[result.index()] = frame.values[argument.index()];
            }
            Statement::Call { function, ref arguments, result } => {
                let callee = &self.module.functions[function];
                if callee.body.is_empty() {
                    return;
                }
                let arguments = arguments.iter().map(|a| frame.values[a.index()]).collect();
                let (_, value) = self.function(callee, arguments, control);
                if let Some(result) = result {
                    frame.values[result.index()] = Value::plain(value);
                }
            }
            _ => {}
        }
    }

    fn expression(&mut self, frame: &Frame<'_>, handle: Handle<Expression>, control: Node) -> Node {
        let expression = &frame.function.expressions[handle];
        let mut node = UNIFORM;
        each_operand(expression, |operand| {
            node = self.join(node, frame.values[operand.index()].node)
        });
        let root = match *expression {
            Expression::Load { pointer: from } | Expression::ImageLoad { image: from, .. } => {
                frame.values[from.index()].root
            }
            Expression::CooperativeLoad { ref data, .. } => frame.values[data.pointer.index()].root,
            Expression::RayQueryGetIntersection { .. } => Root::Mutable,
            _ => Root::ReadOnly,
        };
        match root {
            Root::ReadOnly => node,
            Root::Mutable => {
                self.source(frame.function.expressions.get_span(handle), Source::Memory).node
            }
            Root::Variable { index, .. } => {
                self.node(Origin::Derived, &[node, self.variables[index], control])
            }
        }
    }
}
