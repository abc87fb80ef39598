//! Removes values that nothing uses, and stores to locals that nothing reads.

use super::{Id, Local, Role, Root, subset, walk};
use naga::{Block, Expression, Function, Statement};

/// Which values and locals matter, by index, as far as has been seen.
struct Liveness<'a> {
    function: &'a Function,
    values: Vec<bool>,
    locals: Vec<bool>,
    /// The locals with a store that was passed over, as nothing had yet been seen to read them.
    passed_over: Vec<bool>,
    /// No store that was passed over has turned out to be read, so another walk would find nothing.
    settled: bool,
}

pub fn prune(function: &mut Function) {
    let mut body = std::mem::take(&mut function.body);
    let mut liveness = Liveness {
        function,
        values: vec![false; function.expressions.len()],
        locals: vec![false; function.local_variables.len()],
        passed_over: vec![false; function.local_variables.len()],
        settled: false,
    };
    while !liveness.settled {
        liveness.settled = true;
        liveness.mark(&body);
    }
    liveness.sweep(&mut body);
    function.body = body;
}

impl Liveness<'_> {
    fn local_of(&self, pointer: Id) -> Option<Local> {
        if let Root::Local(local) = walk::root(self.function, pointer)? {
            Some(local)
        } else {
            None
        }
    }

    /// Walks backwards, so that one walk suffices outside loops. Returns whether anything stays.
    fn mark(&mut self, block: &[Statement]) -> bool {
        let mut any = false;
        for statement in block.iter().rev() {
            let stays = match walk::role(statement) {
                Role::Evaluate(id) => {
                    self.mark_operands(id);
                    false
                }
                Role::Write(pointer) => self.local_of(pointer).is_none_or(|local| {
                    self.passed_over[local.index()] |= !self.locals[local.index()];
                    self.locals[local.index()]
                }),
                Role::Branch(_, accept, reject) => self.mark(reject) | self.mark(accept),
                Role::Loop(body) | Role::Breakable(body) => {
                    self.mark(body);
                    true
                }
                Role::Call => walk::result(statement).is_none_or(|id| self.values[id.index()]),
                Role::Jump | Role::Collective | Role::Foreign => true,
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
            && let Some(local) = self.local_of(pointer)
        {
            self.locals[local.index()] = true;
            self.settled &= !std::mem::take(&mut self.passed_over[local.index()]);
        }
    }

    /// Returns whether anything stays.
    fn sweep(&self, block: &mut Block) -> bool {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            let result = walk::result(&statement);
            let stays = match subset::statement_mut(&mut statement, |_| {}).0 {
                Role::Evaluate(id) => self.values[id.index()],
                Role::Write(pointer) => {
                    self.local_of(pointer).is_none_or(|l| self.locals[l.index()])
                }
                Role::Branch(_, accept, reject) => self.sweep(accept) | self.sweep(reject),
                Role::Loop(body) | Role::Breakable(body) => {
                    self.sweep(body);
                    true
                }
                Role::Call => result.is_none_or(|id| self.values[id.index()]),
                Role::Jump | Role::Collective | Role::Foreign => true,
            };
            block.extend(stays.then_some((statement, span)));
        }
        !block.is_empty()
    }
}
