//! What is known of a loop's variables and iterations, much of it by induction.

use super::Condition;
use super::query::{Effort, Query, Role, Side, WORD};
use crate::solver::Formula;
use crate::solver::poly::Poly;
use crate::trace::{Carried, Induction, Input, LoopId, Node, Op, Scope, Sort, Term, Trend};

/// The most by which a counter is thought to pass the limit that it is tested against.
const MAX_OVERSHOOT: i128 = 3;

/// What is known of whether a loop's variable wraps.
#[derive(Clone)]
pub(super) enum Progress {
    Examining,
    Wraps,
    Stays(Vec<Condition>),
}

/// A variable that starts at or below `limit + excess` stays there.
#[derive(Clone)]
pub(super) struct Cap {
    limit: Term,
    excess: i128,
    conditions: Vec<Condition>,
}

impl Query<'_, '_> {
    pub fn carried(&mut self, id: LoopId, position: usize, side: Side, value: &Poly) {
        let of = &self.prover.trace.loops[id];
        let (variable, iteration) = (of.carried[position], of.iteration);
        match variable.trend {
            Trend::Falls => self.state(|query| {
                Formula::at_most(
                    &query.unsigned(variable.symbol, side),
                    &query.unsigned(variable.first, side),
                )
            }),
            // The variable gives way to its first value plus a gain, which is congruent to it.
            Trend::Gains(most) => {
                let (ring, why) = self.tracking(|query| {
                    let gain = query.variable(0, i128::from(most) << 31, Role::Plain);
                    let limit = query.ring(iteration, side).scaled(most.into());
                    query.add(Formula::at_most(&gain, &limit));
                    query.ring(variable.first, side).plus(&gain)
                });
                self.rings.insert((variable.symbol, side), (ring, why));
            }
            Trend::Unknown => self.growth(id, position, side),
        }
        if self.effort != Effort::Arithmetic {
            self.capped(id, variable, side);
        }
        if self.effort != Effort::Arithmetic
            && self.prover.trace.terms[variable.first].input < Input::Data
            && !matches!(variable.trend, Trend::Gains(_))
        {
            self.state(|query| {
                let signed = query.interval(value).0 < 0;
                let unchanged = Formula::equal(value, &query.value(variable.first, side, signed));
                Formula::Any(vec![
                    Formula::less(&0.into(), &query.ring(iteration, side)),
                    unchanged,
                ])
            });
        }
    }

    /// A loop that only counts up to or down from `n - 1` would run for ever if that wrapped, and
    /// none is taken to. So `n` is at least 1.
    pub fn ends(&mut self, id: LoopId, side: Side) {
        let trace = &mut self.prover.trace;
        let [test] = trace.goes_on(id)[..] else { return };
        let (low, high) = match trace.terms[test].node {
            Node::Binary(Op::Less, low, high) => (low, high),
            Node::Not(inner)
                if let Node::Binary(Op::Equal, high, Term::ZERO) = trace.terms[inner].node =>
            {
                (Term::ZERO, high)
            }
            _ => return,
        };
        let counter = |term: Term, step: u32| {
            let counter = trace.inductions.get(&term)?;
            (counter.of == id && trace.terms.as_constant(counter.step) == Some(step))
                .then_some(counter.first)
        };
        let (start, end) = match (counter(low, 1), counter(high, u32::MAX)) {
            (Some(start), None) => (start, high),
            (None, Some(end)) => (low, end),
            _ => return,
        };
        if let Node::Binary(Op::Sub, size, less) = trace.terms[end].node
            && [start, less].iter().all(|&term| trace.terms[term].max < 1 << 16)
            && [start, end].iter().all(|&term| !trace.varies(term, id))
        {
            let wraps = trace.terms.binary(Op::Less, size, less);
            let fact = trace.terms.not(wraps);
            self.assume(fact, side);
        }
    }

    /// An iteration other than the first follows one that went on.
    pub fn earlier_iterations(&mut self, id: LoopId, side: Side) {
        let iteration = self.prover.trace.loops[id].iteration;
        for term in self.prover.trace.goes_on(id) {
            let trace = &self.prover.trace;
            if self.effort == Effort::Arithmetic
                || self.known[side as usize].contains(&term)
                || !trace.varies(term, id)
                || trace.terms[term].newest != iteration.0
            {
                continue;
            }
            let terms = self.terms();
            let previous = terms.binary(Op::Sub, iteration, Term::ONE);
            let earlier = terms.substitute(term, &[(iteration, previous)]);
            let first = terms.binary(Op::Equal, iteration, Term::ZERO);
            let fact = terms.binary(Op::Or, first, earlier);
            self.assume(fact, side);
        }
    }

    /// Relates the iterations of a loop, in which one thread is ahead of the other.
    pub fn lag(&mut self, id: LoopId, earlier: Side, by_one: bool) {
        let later = if earlier == Side::First { Side::Second } else { Side::First };
        let of = self.prover.trace.loops[id].clone();
        let [before, after] = [earlier, later].map(|side| self.ring(of.iteration, side));
        self.state(|_| {
            if by_one {
                Formula::equal(&before.offset(1), &after)
            } else {
                Formula::less(&before, &after)
            }
        });
        for variable in of.carried.iter().filter(|_| by_one) {
            if self.prover.trace.terms[variable.symbol].scope != Scope::Thread
                && self.rings.contains_key(&(variable.symbol, later))
            {
                self.state(|query| {
                    Formula::equal(
                        &query.unsigned(variable.next, earlier),
                        &query.unsigned(variable.symbol, later),
                    )
                });
            }
        }
    }

    /// States that a variable with a fixed step has not wrapped, if that can be shown.
    pub fn induction(&mut self, term: Term, side: Side, ring: &Poly) {
        let Induction { of, signed, .. } = self.prover.trace.inductions[&term];
        let low = if signed { -WORD / 2 } else { 0 };
        let (least, most) = self.interval(ring);
        if low <= least && most < low + WORD {
            return;
        }
        self.tracking(|query| {
            let (value, _) = query.closed_form(term, side)?;
            let next = |query: &mut Query<'_, '_>| {
                query
                    .closed_form(term, Side::First)
                    .is_some_and(|(value, step)| query.fits(&value.plus(&step), low))
            };
            query.never_wraps(term, of, next).then_some(())?;
            let (least, most) = query.interval(&value);
            if least < low {
                query.add(Formula::NonNegative(value.offset(-low)));
            }
            if most >= low + WORD {
                query.add(Formula::less(&value, &(low + WORD).into()));
            }
            query.values.insert((term, side, signed), (value, query.why))
        });
    }

    /// `first + step * iteration` in wide integers, and the step.
    fn closed_form(&mut self, term: Term, side: Side) -> Option<(Poly, Poly)> {
        let Induction { of, first, step, signed } = self.prover.trace.inductions[&term];
        let iteration = self.ring(self.prover.trace.loops[of].iteration, side);
        let mut stride = self.factor(step, side);
        if stride.as_constant().is_none()
            && !stride.terms.iter().all(|term| term.1 < 0)
            && self.unwrapped(&stride, 0).is_none()
        {
            stride = self.value(step, side, true);
        }
        Some((self.value(first, side, signed).plus(&stride.times(&iteration)?), stride))
    }

    /// States that a variable which is multiplied in each iteration never falls, if it cannot wrap.
    fn growth(&mut self, id: LoopId, position: usize, side: Side) {
        let variable = self.prover.trace.loops[id].carried[position];
        let Node::Binary(Op::Mul, operand, by) = self.node(variable.next) else { return };
        let Node::Const(by @ 1..1024) = self.node(by) else { return };
        self.tracking(|query| {
            let next = |query: &mut Query<'_, '_>| {
                let value = query.unsigned(operand, Side::First);
                query.fits(&value.scaled(by.into()), 0)
            };
            if operand == variable.symbol && query.never_wraps(operand, id, next) {
                let fact = Formula::at_most(
                    &query.unsigned(variable.first, side),
                    &query.unsigned(operand, side),
                );
                query.add(fact);
            }
        });
    }

    /// By induction: `next_fits` is asked at the end of an iteration, assuming no wrap so far.
    fn never_wraps(
        &mut self,
        term: Term,
        id: LoopId,
        next_fits: impl FnOnce(&mut Query<'_, '_>) -> bool,
    ) -> bool {
        let Some(back) = self.prover.trace.loops[id].back else { return true };
        if !self.prover.progress.contains_key(&term) {
            if self.prover.examining.len() >= 3 {
                return false;
            }
            self.prover.progress.insert(term, Progress::Examining);
            self.prover.examining.push(term);
            let mut query = Query::single(self.prover, back, term);
            let progress = if next_fits(&mut query) {
                Progress::Stays(query.conditions())
            } else {
                Progress::Wraps
            };
            self.prover.examining.pop();
            self.prover.progress.insert(term, progress);
        }
        match self.prover.progress[&term].clone() {
            Progress::Examining => self.prover.examining.last() == Some(&term),
            Progress::Wraps => false,
            Progress::Stays(conditions) => self.adopt(&conditions),
        }
    }

    /// States that a count or a stack's height stays within a limit that its loop tests.
    fn capped(&mut self, id: LoopId, variable: Carried, side: Side) {
        if !self.prover.caps.contains_key(&variable.symbol) && self.prover.examining.is_empty() {
            self.prover.caps.insert(variable.symbol, None);
            self.prover.examining.push(variable.symbol);
            let cap = self.find_cap(id, variable);
            self.prover.examining.pop();
            self.prover.caps.insert(variable.symbol, cap);
        }
        let Some(Some(cap)) = self.prover.caps.get(&variable.symbol).cloned() else { return };
        self.tracking(|query| {
            if query.adopt(&cap.conditions) {
                let limit = query.unsigned(cap.limit, side).offset(cap.excess);
                let [first, value] =
                    [variable.first, variable.symbol].map(|term| query.unsigned(term, side));
                let stays = Formula::at_most(&value, &limit);
                let fact = if query.interval(&limit.minus(&first)).0 >= 0 {
                    stays
                } else {
                    Formula::Any(vec![Formula::less(&limit, &first), stays])
                };
                query.add(fact);
            }
        });
    }

    fn find_cap(&mut self, id: LoopId, variable: Carried) -> Option<Cap> {
        let (back, limit) = (self.prover.trace.loops[id].back?, self.tested_limit(id, variable)?);
        let mut query = Query::single(self.prover, back, variable.next);
        let [value, next, most] =
            [variable.symbol, variable.next, limit].map(|term| query.unsigned(term, Side::First));
        let excess = (-1..=MAX_OVERSHOOT).find(|&excess| {
            let most = most.offset(excess);
            query.refute(Formula::All(vec![
                Formula::at_most(&value, &most),
                Formula::less(&most, &next),
            ]))
        })?;
        Some(Cap { limit, excess, conditions: query.conditions() })
    }

    /// What a loop compares a variable with, if that variable moves by constants alone.
    fn tested_limit(&self, id: LoopId, variable: Carried) -> Option<Term> {
        let trace = &self.prover.trace;
        let terms = &trace.terms;
        matches!(terms[variable.symbol].node, Node::Symbol(_, Sort::Unsigned)).then_some(())?;
        trace.is_offset_of(variable.next, variable.symbol, 6).then_some(())?;
        let roots = [trace.goes_on(id), vec![variable.next]].concat();
        terms.reach(&roots, |term| trace.varies(term, id)).into_iter().find_map(|term| {
            let Node::Binary(Op::Less | Op::Equal, a, b) = terms[term].node else { return None };
            let compares = |&(count, limit): &(Term, Term)| {
                limit != Term::ZERO
                    && !trace.varies(limit, id)
                    && trace.is_offset_of(count, variable.symbol, 6)
            };
            [(a, b), (b, a)].into_iter().find(compares).map(|(_, limit)| limit)
        })
    }
}
