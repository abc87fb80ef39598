//! Breaks a shader in one place: deletes a barrier, or splits an atomic into a load and a store.

use naga::{
    AtomicFunction as A, BinaryOperator as B, Block, Expression, Function, MathFunction as M,
    Module, Range, Span, Statement,
};

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Mutation {
    DeleteBarrier,
    SplitAtomic,
}

/// Every mutant of the functions of a module that has one entry point, with the place changed.
pub fn mutants(module: &Module) -> impl Iterator<Item = (Mutation, Span, Module)> {
    (0..).map_while(|mut skip: usize| {
        let mut mutant = module.clone();
        let entry = mutant.entry_points.iter_mut().map(|entry| &mut entry.function);
        let mut functions = entry.chain(mutant.functions.iter_mut().map(|(_, function)| function));
        let (mutation, span) = functions.find_map(|function| {
            let mut body = std::mem::take(&mut function.body);
            let changed = mutate(function, &mut body, &mut skip);
            function.body = body;
            changed
        })?;
        drop(functions);
        Some((mutation, span, mutant))
    })
}

fn mutate(
    function: &mut Function,
    block: &mut Block,
    skip: &mut usize,
) -> Option<(Mutation, Span)> {
    for (statement, span) in block.span_iter_mut() {
        let span = span.map_or(Span::UNDEFINED, |span| *span);
        let children: Vec<&mut Block> = match statement {
            Statement::Block(block) => vec![block],
            Statement::If { accept: a, reject: b, .. }
            | Statement::Loop { body: a, continuing: b, .. } => vec![a, b],
            Statement::Switch { cases, .. } => {
                cases.iter_mut().map(|case| &mut case.body).collect()
            }
            Statement::Atomic { fun: A::Exchange { .. }, .. } => continue,
            Statement::ControlBarrier(_) | Statement::Atomic { .. } if *skip > 0 => {
                *skip -= 1;
                continue;
            }
            Statement::ControlBarrier(_) => {
                *statement = Statement::Block(Block::new());
                return Some((Mutation::DeleteBarrier, span));
            }
            Statement::Atomic { .. } => {
                *statement = split(function, statement, span)?;
                return Some((Mutation::SplitAtomic, span));
            }
            _ => continue,
        };
        if let Some(changed) = children.into_iter().find_map(|child| mutate(function, child, skip))
        {
            return Some(changed);
        }
    }
    None
}

fn split(function: &mut Function, atomic: &Statement, span: Span) -> Option<Statement> {
    let Statement::Atomic { pointer, fun, value, result } = *atomic else { return None };
    let expressions = &mut function.expressions;
    let old = result.unwrap_or_else(|| expressions.append(Expression::Load { pointer }, span));
    *expressions.get_mut(old) = Expression::Load { pointer };
    let binary = |op| Expression::Binary { op, left: old, right: value };
    let math = |fun| Expression::Math { fun, arg: old, arg1: Some(value), arg2: None, arg3: None };
    let new = match fun {
        A::Add => binary(B::Add),
        A::Subtract => binary(B::Subtract),
        A::And => binary(B::And),
        A::InclusiveOr => binary(B::InclusiveOr),
        A::ExclusiveOr => binary(B::ExclusiveOr),
        A::Min => math(M::Min),
        A::Max => math(M::Max),
        A::Exchange { .. } => return None,
    };
    let new = expressions.append(new, span);
    let mut block = Block::new();
    for handle in [old, new] {
        block.push(Statement::Emit(Range::new_from_bounds(handle, handle)), span);
    }
    block.push(Statement::Store { pointer, value: new }, span);
    Some(Statement::Block(block))
}
