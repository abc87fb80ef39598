//! The one atomic operation that does what a load and a later write were meant to.

use naga::{BinaryOperator as B, MathFunction as M};

use super::Kernel;
use super::flow::{as_test, is_nan_test};
use crate::trace::{AccessId, Function, Node, Op, Sort, Term, Update};

/// An update, and whether it is of floats.
type Operation = (Update, bool);

/// What a test of `old` against `new` keeps, when the one that passes it is stored.
fn extreme(kernel: &Kernel<'_, '_>, test: Term, [old, new]: [Term; 2]) -> Option<Operation> {
    let terms = &kernel.trace().terms;
    let (test, holds) = match terms[test].node {
        Node::Not(inner) => (inner, false),
        _ => (test, true),
    };
    let compared = as_test(kernel.trace(), test).filter(|test| !test.equality)?;
    let rises = match terms[test].node {
        Node::Opaque(Function::Float(op) | Function::Wide(op), ..) => {
            matches!(op, B::Less | B::LessEqual)
        }
        _ => true,
    };
    let operands = compared.operands.map(|operand| plain(kernel, operand));
    let is_old_first = operands == [old, new];
    (is_old_first || operands == [new, old]).then_some((
        if (rises == holds) == is_old_first { Update::Max } else { Update::Min },
        compared.float,
    ))
}

/// A term without a change of type around it, or the tests for a NaN that a float's `max` makes.
fn plain(kernel: &Kernel<'_, '_>, term: Term) -> Term {
    let terms = &kernel.trace().terms;
    match terms[term].node {
        Node::Opaque(Function::ToBits | Function::FromBits, list, _) => {
            plain(kernel, terms.items(list)[0])
        }
        Node::Select(test, _, number) if is_nan_test(kernel.trace(), test) => plain(kernel, number),
        _ => term,
    }
}

fn operation(kernel: &Kernel<'_, '_>, load: AccessId, write: AccessId) -> Option<Operation> {
    let (terms, old) = (&kernel.trace().terms, kernel.access(load).found);
    let value = plain(kernel, kernel.access(write).value);
    let is_fresh = |term: Term| !kernel.flow.all(term).contains(&load);
    let (update, is_float, [a, b]) = match terms[value].node {
        _ if is_fresh(value) => {
            return kernel
                .guards(write)
                .into_iter()
                .find_map(|test| extreme(kernel, test, [old, value]));
        }
        Node::Select(test, yes, no) => {
            let [yes, no] = [yes, no].map(|arm| plain(kernel, arm));
            let (kept, is_float) = extreme(kernel, test, [no, yes])?;
            (kept, is_float, [yes, no])
        }
        Node::Binary(op, a, b) => (integer(op)?, false, [a, b]),
        Node::Opaque(function, list, _) => {
            let (update, is_float) = other(function)?;
            (update, is_float, (*terms.items(list)).try_into().ok()?)
        }
        _ => return None,
    };
    let updates = |own: Term, amount: Term| plain(kernel, own) == old && is_fresh(amount);
    // An update that the old value decides on needs that test in the same step.
    let is_tested = kernel.flow.deciding(kernel.trace(), write).contains(&load)
        && matches!(update, Update::Add | Update::Sub | Update::Xor);
    (!is_tested && (updates(a, b) || update != Update::Sub && updates(b, a)))
        .then_some((update, is_float))
}

fn integer(op: Op) -> Option<Update> {
    Some(match op {
        Op::Add => Update::Add,
        Op::Sub => Update::Sub,
        Op::Min | Op::MinSigned => Update::Min,
        Op::Max | Op::MaxSigned => Update::Max,
        Op::And => Update::And,
        Op::Or => Update::Or,
        Op::Xor => Update::Xor,
        _ => return None,
    })
}

fn other(function: Function) -> Option<Operation> {
    Some(match function {
        Function::Float(B::Add) => (Update::Add, true),
        Function::Float(B::Subtract) => (Update::Sub, true),
        Function::Math(M::Min) => (Update::Min, true),
        Function::Math(M::Max) => (Update::Max, true),
        Function::Wide(B::Add) => (Update::Add, false),
        Function::Wide(B::Subtract) => (Update::Sub, false),
        _ => return None,
    })
}

/// Names that operation, or else the general way.
pub(super) fn help(kernel: &Kernel<'_, '_>, load: AccessId, write: AccessId) -> String {
    let (cell, context) = (kernel.cell(write), kernel.context);
    let in_a_loop = "read and write in one step: compute the new value inside a loop around `atomicCompareExchangeWeak`";
    let Some((update, is_float)) = operation(kernel, load, write) else {
        let rust = format!(
            "read and write in one step: `{cell}.fetch_update(|old| Some(..))` computes the new value from the old, and `None` leaves the cell alone"
        );
        return context.say(rust, in_a_loop.to_owned());
    };
    let name = match update {
        Update::Add => "Add",
        Update::Sub => "Sub",
        Update::And => "And",
        Update::Or => "Or",
        Update::Xor => "Xor",
        Update::Min => "Min",
        Update::Max => "Max",
    };
    let holds_bits = is_float && kernel.access(write).sort != Sort::Other;
    let retype = if holds_bits { "make the cell an `AtomicF32`, and " } else { "" };
    let rust = format!(
        "{retype}read and write in one step: `{cell}.fetch_{}(x)`, which returns the old value",
        name.to_lowercase()
    );
    let wgsl = format!(
        "read and write in one step: `atomic{name}(&{cell}, x)`, which returns the old value"
    );
    context.say(rust, if is_float { in_a_loop.to_owned() } else { wgsl })
}

/// Whether a test of a load lets a write keep a minimum or a maximum.
pub(super) fn keeps_extreme(kernel: &Kernel<'_, '_>, load: AccessId, write: AccessId) -> bool {
    operation(kernel, load, write).is_some()
}
