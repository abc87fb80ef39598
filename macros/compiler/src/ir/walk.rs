//! Reading the IR that the builder makes.

use super::{Id, Pointer, Root, Step};
use naga::{AtomicFunction, Block, Expression, Function, GatherMode, Statement};

/// Calls `visit` on each expression that this one reads.
pub fn operands(expression: &Expression, mut visit: impl FnMut(Id)) {
    match *expression {
        Expression::Compose { ref components, .. } => components.iter().copied().for_each(visit),
        Expression::AccessIndex { base: only, .. }
        | Expression::Load { pointer: only }
        | Expression::Unary { expr: only, .. }
        | Expression::As { expr: only, .. }
        | Expression::Bitcast { expr: only, .. } => visit(only),
        Expression::Access { base: first, index: second }
        | Expression::Binary { left: first, right: second, .. } => {
            visit(first);
            visit(second);
        }
        Expression::Select { condition, accept, reject } => {
            [condition, accept, reject].into_iter().for_each(visit);
        }
        Expression::Math { arg, arg1, arg2, .. } => {
            [Some(arg), arg1, arg2].into_iter().flatten().for_each(visit);
        }
        Expression::ImageLoad { image, coordinate, level, .. } => {
            [Some(image), Some(coordinate), level].into_iter().flatten().for_each(visit);
        }
        _ => {}
    }
}

/// Calls `visit` on each expression that a statement reads, but not those of its blocks.
pub fn inputs(statement: &Statement, mut visit: impl FnMut(Id)) {
    let inputs = match *statement {
        Statement::Call { ref arguments, .. } => return arguments.iter().copied().for_each(visit),
        Statement::If { condition: only, .. }
        | Statement::Switch { selector: only, .. }
        | Statement::WorkGroupUniformLoad { pointer: only, .. }
        | Statement::SubgroupCollectiveOperation { argument: only, .. } => return visit(only),
        Statement::Store { pointer, value } => [Some(pointer), Some(value), None],
        Statement::Atomic { pointer, fun, value, .. } => {
            [Some(pointer), compared(fun), Some(value)]
        }
        Statement::ImageStore { image, coordinate, value, .. } => {
            [image, coordinate, value].map(Some)
        }
        Statement::SubgroupBallot { predicate, .. } => [predicate, None, None],
        Statement::SubgroupGather { mut mode, argument, .. } => {
            [Some(argument), gather_lane(&mut mode).copied(), None]
        }
        _ => return,
    };
    inputs.into_iter().flatten().for_each(visit);
}

/// The value that a statement produces.
pub fn result(statement: &Statement) -> Option<Id> {
    match *statement {
        Statement::Atomic { result, .. } => result,
        Statement::WorkGroupUniformLoad { result, .. }
        | Statement::SubgroupBallot { result, .. }
        | Statement::SubgroupGather { result, .. }
        | Statement::SubgroupCollectiveOperation { result, .. } => Some(result),
        _ => None,
    }
}

/// The expected value of a compare-exchange.
pub fn compared(function: AtomicFunction) -> Option<Id> {
    if let AtomicFunction::Exchange { compare } = function { compare } else { None }
}

pub fn gather_lane(mode: &mut GatherMode) -> Option<&mut Id> {
    match mode {
        GatherMode::Shuffle(lane)
        | GatherMode::ShuffleUp(lane)
        | GatherMode::ShuffleDown(lane)
        | GatherMode::ShuffleXor(lane) => Some(lane),
        _ => None,
    }
}

/// The blocks directly inside a statement.
pub fn blocks(statement: &Statement) -> [Option<&Block>; 2] {
    match statement {
        Statement::If { accept, reject, .. } => [Some(accept), Some(reject)],
        Statement::Loop { body, .. } => [Some(body), None],
        Statement::Switch { cases, .. } => [cases.first().map(|case| &case.body), None],
        _ => [None, None],
    }
}

/// Calls `visit` on every statement at any depth, outer ones first.
pub fn statements<'a>(block: &'a [Statement], visit: &mut dyn FnMut(&'a Statement)) {
    for statement in block {
        visit(statement);
        if !matches!(statement, Statement::Emit(_)) {
            for inner in blocks(statement).into_iter().flatten() {
                statements(inner, visit);
            }
        }
    }
}

/// Whether anything reads each expression, by its index.
pub fn used(function: &Function) -> Vec<bool> {
    let mut used = vec![false; function.expressions.len()];
    statements(&function.body, &mut |statement| match statement {
        Statement::Emit(range) => (range.clone()).for_each(|id| {
            operands(&function.expressions[id], |operand| used[operand.index()] = true)
        }),
        other => inputs(other, |input| used[input.index()] = true),
    });
    used
}

pub fn any(block: &[Statement], test: impl Fn(&Statement) -> bool) -> bool {
    let mut found = false;
    statements(block, &mut |statement| found = found || test(statement));
    found
}

/// How many blocks deep the deepest statement is.
pub fn depth(block: &[Statement]) -> usize {
    block.iter().flat_map(blocks).flatten().map(|inner| 1 + depth(inner)).max().unwrap_or(0)
}

/// Whether a block breaks out of whatever directly encloses it.
pub fn breaks(block: &[Statement]) -> bool {
    block.iter().any(|statement| match statement {
        Statement::If { accept, reject, .. } => breaks(accept) || breaks(reject),
        other => matches!(other, Statement::Break),
    })
}

/// Whether the threads of a workgroup or a subgroup must reach a statement together.
pub fn is_collective(statement: &Statement) -> bool {
    matches!(statement, Statement::ControlBarrier(_))
        || (result(statement).is_some() && !matches!(statement, Statement::Atomic { .. }))
}

/// The variable that an expression points into, if it is a pointer.
pub fn root(function: &Function, mut id: Id) -> Option<Root> {
    loop {
        match function.expressions[id] {
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => id = base,
            Expression::LocalVariable(local) => return Some(Root::Local(local)),
            Expression::GlobalVariable(global) => return Some(Root::Global(global)),
            _ => return None,
        }
    }
}

pub fn pointer(function: &Function, id: Id) -> Option<Pointer> {
    let (base, step) = match function.expressions[id] {
        Expression::Access { base, index } => (base, Step::Element(index)),
        Expression::AccessIndex { base, index } => (base, Step::Member(index)),
        _ => return Some(Pointer { root: root(function, id)?, path: Vec::new() }),
    };
    let mut pointer = pointer(function, base)?;
    pointer.path.push(step);
    Some(pointer)
}
