//! What some statements may change.

use naga::{Expression, Function, Handle, Module, Statement, TypeInner};

use super::Global;
use crate::ir::{children, written};

/// A global, or one member of a struct that is a global.
pub(super) type Region = (Global, Option<u32>);

/// What some statements may change. It may list too much, and never too little.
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
            if let Statement::Call { function, .. } = *statement {
                let callee = &module.functions[function];
                pending.extend(callee.body.iter().map(|statement| (callee, statement)));
            }
            effects.barrier |= matches!(
                statement,
                Statement::ControlBarrier(_) | Statement::WorkGroupUniformLoad { .. }
            );
            for &target in written(statement) {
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
            pending
                .extend(children(statement).into_iter().flatten().map(|inner| (function, inner)));
        }
        effects.pointers.sort_unstable();
        effects.pointers.dedup();
        effects.regions.sort_unstable();
        effects.regions.dedup();
        effects
    }
}
