//! The control pass's part for loops: their counters, and the faster copies that go with them.

use super::Reported;
use super::control::Control;
use super::hoisting::Hoisting;
use super::lookahead::Lookahead;
use super::panics::Panics;
use super::plan::{Decision, StatementId};
use crate::ir::rewrite::Rewrite;
use crate::ir::{Assigned, Id, Interval, Marker, Pointer, walk};
use naga::{BinaryOperator as Op, Block, Expression, Span, Statement};

impl<'a> Control<'a> {
    pub fn repetition(&mut self, statement: &Statement, body: &'a Block) {
        let decision = self.plan.decision(statement);
        // In any other loop a check only sets the flag, and nothing tests that.
        let tests_each_iteration = !decision.is_awaited || decision.is_abandoned;
        if self.panics.is_none() || !tests_each_iteration {
            return self.repeat(statement, body);
        }
        let Some(hoisting) = Hoisting::of(self.copier.old, body) else {
            return self.repeat_quickly(statement, body);
        };
        let fits = hoisting.test(self);
        let branch = self.builder().begin_if(fits);
        self.hoisted = hoisting.checks().collect();
        self.repeat_quickly(statement, body);
        self.hoisted.clear();
        let branch = self.builder().begin_else(branch);
        self.repeat(statement, body);
        self.builder().end_if(branch);
    }

    fn repeat_quickly(&mut self, statement: &Statement, body: &'a Block) {
        let (span, mut checks) = (self.copier.builder.span, Vec::new());
        self.find_checks(body, &mut checks);
        if !self.plan.decision(statement).is_counted
            && let Some(lookahead) = Lookahead::of(self.copier.old, &self.plan, body)
        {
            let is_needless = match lookahead.overlaps_stores(self.copier.old) {
                true => self.builder().bool(false),
                false => self.all_proved(&checks),
            };
            self.unless(is_needless, |this| lookahead.build(this));
            self.builder().span = span;
        }
        self.repeat(statement, body);
    }

    /// Gathers the places of the checks in a block, but for those that have been hoisted.
    fn find_checks(&self, block: &Block, checks: &mut Vec<Span>) {
        for (statement, &span) in block.span_iter() {
            let is_check = matches!(self.copier.old.as_marker(statement), Some((Marker::Check, _)));
            checks.extend(
                (is_check && !self.hoisted.contains(&StatementId::of(statement))).then_some(span),
            );
            walk::blocks(statement)
                .into_iter()
                .flatten()
                .for_each(|inner| self.find_checks(inner, checks));
        }
    }

    fn all_proved(&mut self, checks: &[Span]) -> Id {
        checks.iter().fold(self.builder().bool(true), |all, &span| {
            let proved = self.proved_at(span);
            self.builder().binary(Op::LogicalAnd, all, proved)
        })
    }

    fn repeat(&mut self, statement: &Statement, body: &'a Block) {
        let (decision, mut assigned) = (self.plan.decision(statement), self.copier.assigned(body));
        if let Some(panics) =
            self.panics.as_ref().filter(|_| !decision.is_awaited || decision.may_set_flag)
        {
            assigned.extend(panics.stored_by_loop(decision.is_awaited));
        }
        let count = decision.is_counted.then(|| {
            let advances = self.plan.advances.get(&StatementId::of(statement));
            let builder = &mut self.copier.builder;
            let (zero, is_unwatched) = (builder.u32(0), builder.bool(advances.is_none()));
            let (counter, stalled) =
                (builder.variable("iterations", zero), builder.variable("stalled", is_unwatched));
            assigned
                .extend([(counter, None)].into_iter().chain(advances.and(Some((stalled, None)))));
            self.stalls
                .extend(advances.into_iter().flatten().map(|&id| (id, Pointer::local(stalled))));
            [counter, stalled].map(Pointer::local)
        });
        let counts = walk::any(std::slice::from_ref(statement), |inner| {
            self.plan.decision(inner).is_counted
        });
        let restatement = (decision.may_set_flag && !counts).then(|| {
            let mut checks = Vec::new();
            self.find_checks(body, &mut checks);
            (self.panicked(), self.all_proved(&checks))
        });

        let nest = self.builder().begin_loop(Assigned::Only(&assigned));
        let was_in_loop = self
            .panics
            .as_mut()
            .is_some_and(|panics| std::mem::replace(&mut panics.is_in_loop, true));
        if let Some((before, cannot_fail)) = restatement {
            self.with_panics(|panics, builder| panics.restate(builder, before, cannot_fail));
        }
        if let Some([counter, stalled]) = &count {
            self.count(counter, stalled, decision);
        }
        if decision.is_abandoned {
            self.with_panics(Panics::carry);
            let panicked = self.panicked();
            self.builder().jump_if(panicked, Statement::Break);
        }
        self.copy_block(body);
        self.with_panics(if decision.is_awaited { Panics::carry } else { Panics::stop });
        self.builder().end_loop(nest);
        self.panics.iter_mut().for_each(|panics| panics.is_in_loop = was_in_loop);
    }

    /// Sets a flag unless a sum or a difference moves its left operand without wrapping.
    pub fn watch_advance(&mut self, advance: Id, stalled: &Pointer) {
        let Expression::Binary { op, left, right } =
            self.copier.old.function().expressions[advance]
        else {
            return;
        };
        let (from, step, builder) = (self.value(left), self.value(right), self.builder());
        let Some(all) = Interval::all(builder.scalar_of(from)) else { return };
        let (end, back, within) = if op == Op::Add {
            (all.high, Op::Subtract, Op::LessEqual)
        } else {
            (all.low, Op::Add, Op::GreaterEqual)
        };
        let end = builder.number(builder.scalar_of(from), end.into());
        let last = builder.binary(back, end, step);
        let (moves, fits) =
            (builder.binary_with(Op::Greater, step, 0), builder.binary(within, from, last));
        let advances = builder.binary(Op::LogicalAnd, moves, fits);
        let stalls = self.unless_proved(advances);
        self.builder().raise(stalled, stalls);
    }

    /// Begins an iteration by counting it. A loop that has always advanced is not endless, so in a
    /// launch which proves that it does, nothing is left of the count.
    fn count(&mut self, counter: &Pointer, stalled: &Pointer, decision: Decision) {
        let builder = self.builder();
        let before = builder.load(counter);
        let count = builder.binary_with(Op::Add, before, 1);
        builder.store(counter, count);
        let (has_wrapped, has_stalled) =
            (builder.binary_with(Op::Equal, count, 0), builder.load(stalled));
        let is_endless = builder.binary(Op::LogicalAnd, has_stalled, has_wrapped);
        self.note(
            is_endless,
            Reported::EndlessLoop,
            &[],
            decision.is_awaited && !decision.is_abandoned,
        );
    }
}
