//! What some statements may change.

use naga::{Expression, Function, Handle, Module, Statement, TypeInner};

use super::Global;
use crate::ir::each_child;

/// A global, or one member of a struct that is a global.
pub(super) type Region = (Global, Option<u32>);

#[derive(Default)]
pub(super) struct Effects {
    /// The locals and arguments of the statements' own function that they may store through.
    pub pointers: Vec<Handle<Expression>>,
    pub regions: Vec<Region>,
    pub barrier: bool,
}

/// The variable or argument that a pointer leads into, and its first index if that is constant.
fn root(function: &Function, mut pointer: Handle<Expression>) -> (Handle<Expression>, Option<u32>) {
    let mut first = None;
    loop {
        (pointer, first) = match function.expressions[pointer] {
            Expression::Access { base, .. } if base < pointer => (base, None),
            Expression::AccessIndex { base, index } if base < pointer => (base, Some(index)),
            _ => return (pointer, first),
        };
    }
}

impl Effects {
    pub fn of(module: &Module, owner: &Function, statements: &[Statement]) -> Effects {
        let mut effects = Effects::default();
        let mut pending = Vec::from_iter(statements.iter().map(|statement| (owner, statement)));
        while let Some((function, statement)) = pending.pop() {
            let targets = match statement {
                Statement::Store { pointer: target, .. }
                | Statement::Atomic { pointer: target, .. }
                | Statement::ImageStore { image: target, .. }
                | Statement::ImageAtomic { image: target, .. } => std::slice::from_ref(target),
                Statement::CooperativeStore { data, .. } => std::slice::from_ref(&data.pointer),
                Statement::Call { function, arguments, .. } => {
                    let callee = &module.functions[*function];
                    pending.extend(callee.body.iter().map(|statement| (callee, statement)));
                    arguments
                }
                Statement::ControlBarrier(_) | Statement::WorkGroupUniformLoad { .. } => {
                    effects.barrier = true;
                    continue;
                }
                _ => &[],
            };
            for &target in targets {
                let (root, first) = root(function, target);
                match function.expressions[root] {
                    Expression::GlobalVariable(global) => {
                        let ty = &module.types[module.global_variables[global].ty].inner;
                        let member = first.filter(|_| matches!(ty, TypeInner::Struct { .. }));
                        effects.regions.push((global, member));
                    }
                    Expression::LocalVariable(_) | Expression::FunctionArgument(_)
                        if std::ptr::eq(function, owner) =>
                    {
                        effects.pointers.push(root);
                    }
                    _ => {}
                }
            }
            each_child(statement, |block| pending.extend(block.iter().map(|s| (function, s))));
        }
        effects.pointers.sort_unstable();
        effects.pointers.dedup();
        effects.regions.sort_unstable();
        effects.regions.dedup();
        effects
    }
}
