//! WGSL's rule for each statement and expression, as edges of the graph.
//!
//! SPIR-V asks only that the threads do agree. So there, private variables are followed as locals
//! are, and threads that read one place get one value: if they did not, the read would race. Only
//! a buffer's atomics can change under them with no race.

use std::collections::BTreeMap;

use naga::diagnostic_filter::{FilterableTriggeringRule, Severity};
use naga::{
    AddressSpace, Binding, Block, BuiltIn, EntryPoint, Expression, Function, Handle, ImageClass,
    Module, Span, Statement, StorageAccess, SubgroupOperation, TypeInner,
};

use super::graph::{BREAK, Behaviour, CONTINUE, Graph, NEXT, Node, Origin, RETURN, UNIFORM};
use super::{Collective, Source, address};
use crate::ir::{children, each_operand, unfollowed, written};
use crate::{Level, Semantics, limits};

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

/// Control is again as it was before a statement that no thread can jump out of.
fn reconverge(before: Node, after: Node, behaviour: Behaviour) -> (Node, Behaviour) {
    (if behaviour == NEXT { before } else { after }, behaviour)
}

fn holds_atomic(module: &Module, ty: Handle<naga::Type>) -> bool {
    match module.types[ty].inner {
        TypeInner::Array { base, .. } | TypeInner::BindingArray { base, .. } => {
            holds_atomic(module, base)
        }
        TypeInner::Struct { ref members, .. } => {
            members.iter().any(|it| holds_atomic(module, it.ty))
        }
        ref other => matches!(other, TypeInner::Atomic(_)),
    }
}

/// Builds the [`Graph`] of an entry point, and lists the collectives with their control.
pub(super) struct Walk<'a> {
    module: &'a Module,
    semantics: Semantics,
    /// The private globals that are followed, whose positions are those of their variables.
    privates: Vec<usize>,
    /// What the functions being walked ask for by `diagnostic(.., subgroup_uniformity)`.
    subgroup_level: Option<Level>,
    pub graph: Graph,
    /// The node of each expression of the entry function.
    pub values: Vec<Node>,
    pub statements: BTreeMap<usize, (Node, Node)>,
    pub collectives: Vec<(Span, Collective, Node)>,
}

impl<'a> Walk<'a> {
    pub fn through(semantics: Semantics, module: &'a Module, entry: &'a EntryPoint) -> Self {
        let globals = module.global_variables.iter().filter(|_| semantics == Semantics::Spirv);
        let privates = globals.filter(|it| it.1.space == AddressSpace::Private);
        let mut walk = Walk {
            module,
            semantics,
            privates: privates.map(|it| it.0.index()).collect(),
            subgroup_level: None,
            graph: Graph::new(),
            values: Vec::new(),
            statements: BTreeMap::new(),
            collectives: Vec::new(),
        };
        walk.graph.variables.resize(module.global_variables.len(), UNIFORM);
        if limits::measure(module, &entry.function.body).is_ok() {
            let arguments = entry.function.arguments.iter();
            let arguments = arguments.map(|a| walk.input(a.binding.as_ref(), a.ty)).collect();
            let (frame, _) = walk.function(&entry.function, arguments, UNIFORM);
            walk.values = frame.values.iter().map(|value| value.node).collect();
        }
        walk
    }

    fn source(&mut self, span: Span, source: Source) -> Value {
        Value::plain(self.graph.node(Origin::Source(span, source), &[]))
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

    fn function(
        &mut self,
        function: &'a Function,
        arguments: Vec<Value>,
        control: Node,
    ) -> (Frame<'a>, Node) {
        let first = self.graph.variables.len();
        self.graph.variables.resize(first + function.local_variables.len(), UNIFORM);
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
                Expression::GlobalVariable(global) if self.privates.contains(&global.index()) => {
                    Root::Variable { index: global.index(), whole: true }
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
        let result = self.graph.node(Origin::Derived, &[]);
        let mut frame = Frame { function, values, result };
        let pointees = arguments.iter().filter_map(|argument| match argument.root {
            Root::Variable { index, .. } => Some(index),
            _ => None,
        });
        self.graph.open(RETURN, &Vec::from_iter(pointees.chain(self.privates.clone())));
        let outer = self.subgroup_level;
        self.subgroup_level = self.filter(function).or(outer);
        if self.block(&mut frame, &function.body, control).1 & NEXT != 0 {
            self.graph.jump(RETURN);
        }
        self.subgroup_level = outer;
        self.graph.close();
        (frame, result)
    }

    /// The level that a function's attributes or its module's directives give `subgroup_uniformity`.
    fn filter(&self, function: &Function) -> Option<Level> {
        let filters = &self.module.diagnostic_filters;
        let chain =
            std::iter::successors(function.diagnostic_filter_leaf, |&at| filters[at].parent);
        chain.map(|at| &filters[at].inner).find_map(|filter| {
            let FilterableTriggeringRule::Unknown(rule) = &filter.triggering_rule else {
                return None;
            };
            (&**rule == "subgroup_uniformity").then_some(match filter.new_severity {
                Severity::Off | Severity::Info => Level::Allow,
                Severity::Warning => Level::Warn,
                Severity::Error => Level::Deny,
            })
        })
    }

    fn is_mutable(&self, global: Handle<naga::GlobalVariable>) -> bool {
        let global = &self.module.global_variables[global];
        if self.semantics == Semantics::Spirv {
            return global.space != AddressSpace::WorkGroup && holds_atomic(self.module, global.ty);
        }
        match (global.space, &self.module.types[global.ty].inner) {
            (AddressSpace::Storage { access }, _)
            | (_, &TypeInner::Image { class: ImageClass::Storage { access, .. }, .. }) => {
                access.contains(StorageAccess::STORE)
            }
            (AddressSpace::Uniform | AddressSpace::Immediate | AddressSpace::Handle, _) => false,
            _ => true,
        }
    }

    /// The variables that a statement may assign.
    fn assigned(&self, frame: &Frame<'_>, statement: &Statement) -> Vec<usize> {
        let mut found = self.privates.clone();
        let mut pending = vec![statement];
        while let Some(statement) = pending.pop() {
            for pointer in written(statement) {
                if let Root::Variable { index, .. } = frame.values[pointer.index()].root {
                    found.push(index);
                }
            }
            pending.extend(children(statement).into_iter().flatten());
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
                self.graph.edges.extend([(value, frame.result), (control, frame.result)]);
                RETURN
            }
            _ => {
                self.simple(frame, statement, span, control);
                return (control, NEXT);
            }
        };
        self.graph.jump(jump);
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
        let test =
            self.graph.node(Origin::Branch(span.unwrap_or(at)), &[frame.values[on.index()].node]);
        self.graph.join(control, test)
    }

    fn choose(
        &mut self,
        frame: &mut Frame<'a>,
        blocks: [&Block; 2],
        control: Node,
        inside: Node,
    ) -> (Node, Behaviour) {
        let mark = self.graph.trail.len();
        let (mut after, mut behaviour) = (UNIFORM, 0);
        let mut arms = Vec::new();
        for block in blocks {
            let (end, ends) = self.block(frame, block, inside);
            after = self.graph.join(after, end);
            behaviour |= ends;
            let changed = self.graph.undo(mark);
            if ends & NEXT != 0 {
                arms.push(changed);
            }
        }
        let mut merged = BTreeMap::new();
        for &variable in arms.iter().flat_map(BTreeMap::keys) {
            let old = self.graph.variables[variable];
            let ends = arms.iter().map(|arm| *arm.get(&variable).unwrap_or(&old));
            merged.insert(variable, ends.fold(UNIFORM, |a, b| self.graph.join(a, b)));
        }
        for (variable, node) in merged {
            self.graph.assign(variable, node);
        }
        reconverge(control, after, behaviour)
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
        self.graph.open(BREAK, &self.assigned(frame, statement));
        let mark = self.graph.trail.len();
        let (mut after, mut behaviour) = (UNIFORM, 0);
        for case in cases.iter().filter(|case| !(case.fall_through && case.body.is_empty())) {
            let (end, ends) = self.block(frame, &case.body, inside);
            if ends & NEXT != 0 {
                self.graph.jump(BREAK);
            }
            self.graph.undo(mark);
            after = self.graph.join(after, end);
            behaviour |= if ends & BREAK != 0 { ends & !BREAK | NEXT } else { ends };
        }
        self.graph.close();
        reconverge(control, after, behaviour)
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
        let head = self.graph.node(Origin::Derived, &[control]);
        self.statements.insert(address(statement), (control, head));
        let assigned = self.assigned(frame, statement);
        let mut carried = Vec::new();
        for &variable in &assigned {
            let node = self.graph.node(Origin::Derived, &[self.graph.variables[variable]]);
            self.graph.assign(variable, node);
            carried.push((variable, node));
        }
        self.graph.open(BREAK, &assigned);
        self.graph.open(CONTINUE, &assigned);
        let (mut end, mut behaviour) = self.block(frame, body, head);
        if behaviour & NEXT != 0 {
            self.graph.jump(CONTINUE);
        }
        self.graph.close();
        if behaviour & (NEXT | CONTINUE) != 0 {
            end = self.block(frame, continuing, end).0;
            if let Some(condition) = *break_if {
                end = self.branch(frame, condition, span, end);
                self.graph.jump(BREAK);
                behaviour |= BREAK;
            }
            self.graph.edges.push((end, head));
            self.graph
                .edges
                .extend(carried.iter().map(|&(v, node)| (self.graph.variables[v], node)));
        }
        self.graph.close();
        let behaviour = behaviour & RETURN | if behaviour & BREAK != 0 { NEXT } else { 0 };
        reconverge(control, self.graph.join(head, end), behaviour)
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
                    let old = if whole { UNIFORM } else { self.graph.variables[index] };
                    let inputs = [frame.values[value.index()].node, pointer.node, old, control];
                    let node = self.graph.node(Origin::Derived, &inputs);
                    self.graph.assign(index, node);
                }
            }
            Statement::Atomic { result: Some(result), .. } => {
                frame.values[result.index()] = self.source(span, Source::Memory);
            }
            Statement::ControlBarrier(_) | Statement::MemoryBarrier(_) => {
                self.collectives.push((span, Collective::Barrier, control));
            }
            Statement::WorkGroupUniformLoad { pointer, .. } => {
                let needed = self.graph.join(control, frame.values[pointer.index()].node);
                self.collectives.push((span, Collective::Barrier, needed));
            }
            Statement::SubgroupBallot { result, .. }
            | Statement::SubgroupGather { result, .. }
            | Statement::SubgroupCollectiveOperation { result, .. } => {
                let collective = match *statement {
                    Statement::SubgroupCollectiveOperation {
                        op: SubgroupOperation::All | SubgroupOperation::Any,
                        ..
                    } => Collective::Vote(self.subgroup_level),
                    _ => Collective::Subgroup(self.subgroup_level),
                };
                self.collectives.push((span, collective, control));
                frame.values[result.index()] = self.source(span, Source::Subgroup);
            }
            Statement::SubgroupBallotFindBit { argument, result, .. } => {
                frame.values[result.index()] = frame.values[argument.index()];
            }
            Statement::Call { function, ref arguments, result } => {
                let callee = &self.module.functions[function];
                if callee.body.is_empty() {
                    let nodes = arguments.iter().map(|a| frame.values[a.index()].node);
                    let node = nodes.fold(UNIFORM, |all, node| self.graph.join(all, node));
                    result.into_iter().for_each(|it| frame.values[it.index()] = Value::plain(node));
                    return;
                }
                let arguments = arguments.iter().map(|a| frame.values[a.index()]).collect();
                let (_, value) = self.function(callee, arguments, control);
                if let Some(result) = result {
                    frame.values[result.index()] = Value::plain(value);
                }
            }
            Statement::Atomic { result: None, .. } | Statement::CooperativeStore { .. } => {}
            Statement::ImageStore { .. } | Statement::ImageAtomic { .. } | unfollowed!() => {}
            // `statement` follows these.
            Statement::Block(_) | Statement::If { .. } | Statement::Switch { .. } => {}
            Statement::Loop { .. } | Statement::Break | Statement::Continue => {}
            Statement::Return { .. } | Statement::Kill => {}
        }
    }

    fn expression(&mut self, frame: &Frame<'_>, handle: Handle<Expression>, control: Node) -> Node {
        let expression = &frame.function.expressions[handle];
        let mut node = UNIFORM;
        each_operand(expression, |operand| {
            node = self.graph.join(node, frame.values[operand.index()].node)
        });
        let root = match *expression {
            Expression::Load { pointer: from } | Expression::ImageLoad { image: from, .. } => {
                frame.values[from.index()].root
            }
            Expression::CooperativeLoad { ref data, .. } => frame.values[data.pointer.index()].root,
            Expression::RayQueryGetIntersection { .. }
            | Expression::RayQueryVertexPositions { .. }
            | Expression::HitObjectQuery { .. } => Root::Mutable,
            _ => Root::ReadOnly,
        };
        match root {
            Root::ReadOnly => node,
            Root::Mutable => {
                self.source(frame.function.expressions.get_span(handle), Source::Memory).node
            }
            Root::Variable { index, .. } => {
                self.graph.node(Origin::Derived, &[node, self.graph.variables[index], control])
            }
        }
    }
}
