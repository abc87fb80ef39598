//! Reading the IR. What each node is made of comes from [`subset`].

use super::{Id, Local, Pointer, Role, Root, Source, Step, subset};
use naga::{AtomicFunction, Block, Expression, FastIndexMap, Function, Statement};

/// Calls `visit` on each expression that this one reads.
pub fn operands(expression: &Expression, mut visit: impl FnMut(Id)) {
    subset::expression(expression, |&operand| visit(operand));
}

/// Calls `visit` on each expression that a statement reads, but not those of its blocks.
pub fn inputs(statement: &Statement, mut visit: impl FnMut(Id)) {
    subset::statement(statement, |&input| visit(input));
}

pub fn source(expression: &Expression) -> Source {
    subset::expression(expression, |_| {})
}

pub fn role(statement: &Statement) -> Role<&Block> {
    subset::statement(statement, |_| {}).0
}

/// The value that a statement produces.
pub fn result(statement: &Statement) -> Option<Id> {
    subset::statement(statement, |_| {}).1.copied()
}

/// The expected value of a compare-exchange.
pub fn compared(function: AtomicFunction) -> Option<Id> {
    if let AtomicFunction::Exchange { compare } = function { compare } else { None }
}

/// The blocks directly inside a statement.
pub fn blocks(statement: &Statement) -> [Option<&Block>; 2] {
    role(statement).blocks()
}

/// Calls `visit` on every statement at any depth, outer ones first.
pub fn statements<'a>(block: &'a [Statement], visit: &mut dyn FnMut(&'a Statement)) {
    for statement in block {
        visit(statement);
        // Most are of this kind, and the macros are built without optimisation.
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
    let mut note = |id: &Id| used[id.index()] = true;
    statements(&function.body, &mut |statement| {
        if let (Role::Evaluate(id), _) = subset::statement(statement, &mut note) {
            subset::expression(&function.expressions[id], &mut note);
        }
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
    block.iter().any(|statement| {
        matches!(statement, Statement::Break)
            || matches!(statement, Statement::If { accept, reject, .. } if breaks(accept) || breaks(reject))
    })
}

/// Whether a block has a `Continue` of the loop around it.
pub fn continues(block: &[Statement]) -> bool {
    block.iter().filter(|statement| !matches!(statement, Statement::Loop { .. })).any(|statement| {
        matches!(statement, Statement::Continue)
            || blocks(statement).into_iter().flatten().any(|inner| continues(inner))
    })
}

/// The pointer or the texture that a statement reads or writes.
pub fn accessed(function: &Function, statement: &Statement) -> Option<Id> {
    use Role::*;
    match role(statement) {
        Write(address) => Some(address),
        Evaluate(id) if let Source::Memory(address) = source(&function.expressions[id]) => {
            Some(address)
        }
        Evaluate(_) | Branch(..) | Loop(_) | Breakable(_) | Jump | Call | Collective | Foreign => {
            None
        }
    }
}

/// Each local that a block stores, with its new value if every store is of that one whole value.
pub fn stored_locals(function: &Function, block: &[Statement]) -> FastIndexMap<Local, Option<Id>> {
    let mut stored = FastIndexMap::default();
    statements(block, &mut |statement| {
        if let Statement::Store { pointer, value } = *statement
            && let Some(Root::Local(local)) = root(function, pointer)
        {
            let value = as_local(function, pointer).and(Some(value));
            let only = stored.entry(local).or_insert(value);
            *only = value.filter(|_| *only == value);
        }
    });
    stored
}

/// The local that a pointer points to the whole of.
pub fn as_local(function: &Function, id: Id) -> Option<Local> {
    if let Expression::LocalVariable(local) = function.expressions[id] { Some(local) } else { None }
}

/// The variable that an expression points into, if it is a pointer.
pub fn root(function: &Function, id: Id) -> Option<Root> {
    let whole = whole(function, id, &mut |_| {});
    if let Expression::GlobalVariable(global) = function.expressions[whole] {
        return Some(Root::Global(global));
    }
    as_local(function, whole).map(Root::Local)
}

pub fn pointer(function: &Function, id: Id) -> Option<Pointer> {
    let mut pointer = Pointer { root: root(function, id)?, path: Vec::new() };
    whole(function, id, &mut |step| pointer.path.push(step));
    Some(pointer)
}

/// The value or the variable that an expression is a part of. Calls `visit` on each step from there.
pub fn whole(function: &Function, id: Id, visit: &mut dyn FnMut(Step)) -> Id {
    let (base, step) = if let Expression::Access { base, index } = function.expressions[id] {
        (base, Step::Element(index))
    } else if let Expression::AccessIndex { base, index } = function.expressions[id] {
        (base, Step::Member(index))
    } else {
        return id;
    };
    let whole = whole(function, base, visit);
    visit(step);
    whole
}
