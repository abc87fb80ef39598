//! What a loop may change, read off its statements.

use naga::{Expression, Function, Handle, Module, Statement};

use super::Global;
use crate::ir::each_child;

#[derive(Default)]
pub(super) struct Effects {
    /// The locals and arguments of the loop's own function that it may store through.
    pub pointers: Vec<Handle<Expression>>,
    pub globals: Vec<Global>,
    pub barrier: bool,
}

/// The variable or argument that a pointer leads into.
pub(super) fn root(function: &Function, mut pointer: Handle<Expression>) -> Handle<Expression> {
    while let Expression::Access { base, .. } | Expression::AccessIndex { base, .. } =
        function.expressions[pointer]
        && base < pointer
    {
        pointer = base;
    }
    pointer
}

impl Effects {
    pub fn of(module: &Module, owner: &Function, statement: &Statement) -> Effects {
        let mut effects = Effects::default();
        let mut pending = vec![(owner, statement)];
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
                let root = root(function, target);
                match function.expressions[root] {
                    Expression::GlobalVariable(global) => effects.globals.push(global),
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
        effects.globals.sort_unstable();
        effects.globals.dedup();
        effects
    }
}
