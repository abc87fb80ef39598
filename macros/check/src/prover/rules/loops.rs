//! What is known of a loop's variables and iterations, much of it by induction.
//!
//! **Assumes** that no loop runs 2^32 iterations in one thread.
//!
//! **Sound** because each bound holds in the first iteration, and is shown to be kept from one to
//! the next by a query of its own about the end of the body, whose premises become this one's. Such a
//! query may assume the bound that it is proving, and no other that is still under way.

use crate::prover::Condition;
use crate::prover::query::{Query, Role, Side, WORD};
use crate::prover::tuning::{Effort, MAX_INDUCTIONS, MAX_OVERSHOOT};
use crate::solver::Formula;
use crate::solver::poly::Poly;
use crate::trace::{
    Carried, Induction, Input, Loop, LoopId, Node, Op, Point, Sort, Symbol, Term, Trace, Trend,
};

/// What is known of whether a loop's variable wraps.
#[derive(Clone)]
pub(in crate::prover) enum Progress {
    Examining,
    Wraps,
    /// In every iteration that passes the test.
    Stays(Vec<Condition>, Term),
}

/// A variable that starts at or below `limit + excess` stays there.
#[derive(Clone)]
pub(in crate::prover) struct Cap {
    limit: Term,
    excess: i128,
    conditions: Vec<Condition>,
}

impl Trace {
    /// The loops that a thread at a point has been through, and whose last iterations some terms name.
    pub(in crate::prover) fn ended_before(&self, at: Point, about: &[Term]) -> Vec<LoopId> {
        let (nest, terms) = (self.nest(at.within), &self.terms);
        let named = terms.reach(about, |term| terms[term].newest > 0).into_iter();
        let ids = named.filter_map(|term| match terms[term].node {
            Node::Symbol(Symbol::Iteration(id), _) => Some(id),
            _ => None,
        });
        let was_entered = |&id: &LoopId| {
            let entry = self.loops[id].entry;
            self.paths.starts_with(at.guards, entry.guards)
                && self.nest(entry.within).iter().all(|outer| nest.contains(outer))
        };
        ids.filter(|id| !nest.contains(id) && was_entered(id)).collect()
    }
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
                    let gain = query.variable(0, i128::from(most) << 32, Role::Plain);
                    let limit = query.ring(iteration, side).scaled(most.into());
                    query.add(Formula::at_most(&gain, &limit));
                    query.ring(variable.first, side).plus(&gain)
                });
                self.rings.insert((variable.symbol, side), (ring, why));
            }
            Trend::Unknown => self.growth(id, variable, side),
        }
        if self.tactic.effort != Effort::Arithmetic {
            self.capped(id, variable, side);
        }
        // For a flag that is known to be as it began, the first iteration would be a needless case.
        let is_clear = |&test: &Term| self.node(test) == Node::Not(variable.symbol);
        let is_as_first =
            variable.first == Term::FALSE && self.known[side as usize].iter().any(is_clear);
        if self.tactic.effort != Effort::Arithmetic
            && !is_as_first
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

    /// A loop that only counts up to or down from `n - 1` is not meant to run if that wraps. So it is
    /// a fair premise that `n` is at least 1.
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
            self.state(|query| {
                let room = query.unsigned(size, side).minus(&query.unsigned(less, side));
                match query.require_of_sizes(&room.scaled(-1)) {
                    true => Formula::NonNegative(room),
                    false => Formula::TRUE,
                }
            });
        }
    }

    /// An iteration other than the first follows one that went on.
    pub fn earlier_iterations(&mut self, id: LoopId, side: Side) {
        for term in self.prover.trace.goes_on(id) {
            if self.tactic.effort != Effort::Arithmetic
                && !self.known[side as usize].contains(&term)
                && let Some(fact) = self.prover.trace.at_iteration_before(term, id)
            {
                self.assume(fact, side);
            }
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
            let trace = &self.prover.trace;
            if !trace.terms[variable.symbol].scope.is_per_thread()
                && !self
                    .loops
                    .iter()
                    .any(|&inner| inner > id && trace.comes_from(variable.next, inner))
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
        let Loop { entry, iteration, .. } = self.prover.trace.loops[of];
        // A thread that skips the loop must not be held to the iterations of one that runs it.
        if self.sharing.covers(&self.prover.trace.terms, iteration) && !self.is_sure_of(entry, side)
        {
            return;
        }
        self.tracking(|query| {
            let (value, _) = query.closed_form(term, side)?;
            let next = |query: &mut Query<'_, '_>| {
                query
                    .closed_form(term, Side::First)
                    .is_some_and(|(value, step)| query.fits(&value.plus(&step), low))
            };
            query.never_wraps(term, of, side, next).then_some(())?;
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

    /// Whether a thread gets to a point if the other does.
    fn is_sure_of(&self, at: Point, side: Side) -> bool {
        let Trace { terms, paths, .. } = &self.prover.trace;
        let is_passed = |guard| {
            self.points[side as usize]
                .iter()
                .any(|&own: &Point| paths.iter(own.guards).any(|test| test == guard))
        };
        paths.iter(at.guards).all(|guard| self.sharing.covers(terms, guard) || is_passed(guard))
    }

    /// `first + step * iteration` in wide integers, and the step.
    fn closed_form(&mut self, term: Term, side: Side) -> Option<(Poly, Poly)> {
        let Induction { of, first, step, signed } = self.prover.trace.inductions[&term];
        let iteration = self.ring(self.prover.trace.loops[of].iteration, side);
        let mut stride = self.factor(step, side);
        if stride.as_constant().is_none() && !stride.terms.iter().all(|term| term.1 < 0) {
            // The induction holds for one reading of the step, which every query must then use.
            let fits = self.unwrapped(&stride, 0).is_some();
            let is_signed = *self.prover.signed_steps.entry(term).or_insert(!fits);
            if is_signed || !fits {
                stride = self.value(step, side, is_signed);
            }
        }
        Some((self.value(first, side, signed).plus(&stride.times(&iteration)?), stride))
    }

    /// States that a variable never falls, if each iteration multiplies it or adds to it, and does
    /// not wrap.
    fn growth(&mut self, id: LoopId, variable: Carried, side: Side) {
        let Carried { symbol, first, next, .. } = variable;
        let factor = match self.node(next) {
            Node::Binary(Op::Mul, operand, by) if operand == symbol => {
                self.terms().as_constant(by).filter(|by| (1..1024).contains(by))
            }
            _ => None,
        };
        let adds = self.tactic.effort != Effort::Arithmetic
            && self.prover.examining.iter().all(|&examined| examined == symbol)
            && matches!(self.node(symbol), Node::Symbol(_, Sort::Unsigned))
            && self.prover.trace.is_added_to(next, symbol, 6);
        let grows = |query: &mut Query<'_, '_>| {
            let value = query.unsigned(symbol, Side::First);
            match factor {
                Some(by) => query.fits(&value.scaled(by.into()), 0),
                None => {
                    let falls = Formula::less(&query.unsigned(next, Side::First), &value);
                    query.refute(falls)
                }
            }
        };
        self.tracking(|query| {
            if (factor.is_some() || adds) && query.never_wraps(symbol, id, side, grows) {
                let fact =
                    Formula::at_most(&query.unsigned(first, side), &query.unsigned(symbol, side));
                query.add(fact);
            }
        });
    }

    /// By induction: `next_fits` is asked at the end of an iteration, assuming no wrap so far.
    fn never_wraps(
        &mut self,
        term: Term,
        id: LoopId,
        side: Side,
        next_fits: impl Fn(&mut Query<'_, '_>) -> bool,
    ) -> bool {
        let Some(back) = self.prover.trace.loops[id].back else { return true };
        if !self.prover.progress.contains_key(&term) {
            if self.prover.examining.len() >= MAX_INDUCTIONS {
                return false;
            }
            self.prover.progress.insert(term, Progress::Examining);
            self.prover.examining.push(term);
            let next = self.prover.trace.variable(term).map_or(term, |variable| variable.next);
            let progress = self.flags(id).into_iter().find_map(|[now, then]| {
                let mut query = Query::single(self.prover, back, next);
                query.assume(then, Side::First);
                next_fits(&mut query).then(|| Progress::Stays(query.conditions(), now))
            });
            let progress = progress.unwrap_or(Progress::Wraps);
            self.prover.examining.pop();
            self.prover.progress.insert(term, progress);
        }
        match self.prover.progress[&term].clone() {
            Progress::Examining => self.prover.examining.last() == Some(&term),
            Progress::Wraps => false,
            Progress::Stays(conditions, test) => {
                (test == Term::TRUE || self.known[side as usize].contains(&test))
                    && self.adopt(&conditions)
            }
        }
    }

    /// Tests that every iteration but the last passes, each with its value in the next iteration:
    /// none at all, and then the flags by which a loop ends when its counter has just wrapped.
    fn flags(&mut self, id: LoopId) -> Vec<[Term; 2]> {
        let (trace, mut flags) = (&mut self.prover.trace, vec![[Term::TRUE; 2]]);
        for test in trace.goes_on(id) {
            let flag = if let Node::Not(flag) = trace.terms[test].node { flag } else { test };
            if let Some(of) = trace.loops[id].carried.iter().find(|of| of.symbol == flag) {
                flags.push([test, trace.terms.substitute(test, &[(flag, of.next)])]);
            }
        }
        flags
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
