//! Removes values that nothing uses, and stores to locals that nothing reads.

use super::{Id, Root, walk};
use naga::{Block, Expression, Function, Statement};

struct Liveness<'a> {
    function: &'a Function,
    values: Vec<bool>,
    locals: Vec<bool>,
    /// The locals with a store that was passed over, as nothing had yet been seen to read them.
    doubted: Vec<bool>,
    settled: bool,
}

pub fn prune(function: &mut Function) {
    let body = std::mem::take(&mut function.body);
    let mut liveness = Liveness {
        function,
        values: vec![false; function.expressions.len()],
        locals: vec![false; function.local_variables.len()],
        doubted: vec![false; function.local_variables.len()],
        settled: false,
    };
    while !liveness.settled {
        liveness.settled = true;
        liveness.mark(&body);
    }
    function.body = liveness.sweep(body);
}

impl Liveness<'_> {
    /// Walks backwards, so that one walk suffices outside loops. Returns whether anything stays.
    fn mark(&mut self, block: &[Statement]) -> bool {
        let mut any = false;
        for statement in block.iter().rev() {
            let stays = match statement {
                Statement::Emit(range) => {
                    range.clone().for_each(|id| self.mark_operands(id));
                    continue;
                }
                Statement::Store { pointer, .. } => match walk::root(self.function, *pointer) {
                    Some(Root::Local(local)) => {
                        self.doubted[local.index()] |= !self.locals[local.index()];
                        self.locals[local.index()]
                    }
                    _ => true,
                },
                Statement::If { accept, reject, .. } => self.mark(reject) | self.mark(accept),
                other => {
                    walk::blocks(other)[0].map(|inner| self.mark(inner));
                    true
                }
            };
            if stays {
                walk::inputs(statement, |id| self.values[id.index()] = true);
                any = true;
            }
        }
        any
    }

    fn mark_operands(&mut self, id: Id) {
        if !self.values[id.index()] {
            return;
        }
        let expression = &self.function.expressions[id];
        walk::operands(expression, |operand| self.values[operand.index()] = true);
        if let Expression::Load { pointer } = *expression
            && let Some(Root::Local(local)) = walk::root(self.function, pointer)
        {
            self.locals[local.index()] = true;
            self.settled &= !std::mem::take(&mut self.doubted[local.index()]);
        }
    }

    fn sweep(&self, block: Block) -> Block {
        let mut kept = Block::with_capacity(block.len());
        for (mut statement, span) in block.span_into_iter() {
            let sweep = |inner: &mut Block| *inner = self.sweep(std::mem::take(inner));
            let stays = match &mut statement {
                Statement::Emit(range) => self.values[range.index_range().start as usize],
                Statement::Store { pointer, .. } => match walk::root(self.function, *pointer) {
                    Some(Root::Local(local)) => self.locals[local.index()],
                    _ => true,
                },
                Statement::If { accept, reject, .. } => {
                    sweep(accept);
                    sweep(reject);
                    !accept.is_empty() || !reject.is_empty()
                }
                Statement::Loop { body, .. } => {
                    sweep(body);
                    true
                }
                Statement::Switch { cases, .. } => {
                    cases.iter_mut().for_each(|case| sweep(&mut case.body));
                    true
                }
                _ => true,
            };
            if stays {
                kept.push(statement, span);
            }
        }
        kept
    }
}
