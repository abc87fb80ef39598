//! How a loop's variables change, read off one pass over its body.

use super::{Carried, Function, Input, LoopId, Node, Op, Scope, Symbol, Term, Trace, Trend};

/// How one variable changes.
#[derive(Clone, Copy)]
pub(super) enum Motion {
    Step(Term),
    /// It has this value in odd iterations, and its first in even ones.
    Alternates(Term),
    Other {
        scope: Scope,
        input: Input,
        trend: Trend,
        power_of_two: bool,
    },
}

/// Nothing is known, which is always safe to say.
pub(super) const UNKNOWN: Motion = Motion::Other {
    scope: Scope::Thread,
    input: Input::Data,
    trend: Trend::Unknown,
    power_of_two: false,
};

/// What a first pass over a loop learns, so that the second can stand for any iteration.
pub(super) struct Survey {
    pub motions: Vec<Motion>,
    /// The threads that agree on each variable.
    pub scopes: Vec<Scope>,
    /// The threads that agree on the number of iterations.
    pub scope: Scope,
    /// Whether a variable follows from constants alone, but by no closed form.
    pub wants_unrolling: bool,
    /// Whether it loads, swaps or compare-exchanges, as the loops that lints study do.
    pub polls: bool,
}

impl Trace {
    pub(super) fn classify(&mut self, id: LoopId, barrier: bool, polls: bool) -> Survey {
        let carried = self.loops[id].carried.clone();
        let goes_on = self.goes_on(id);
        let goes_on = self.terms.all(&goes_on);
        let reads: Vec<Vec<usize>> =
            carried.iter().map(|c| self.carried_in(c.next, id, |_| true)).collect();
        let mut levels: Vec<(Scope, Input)> = carried
            .iter()
            .map(|c| {
                let (first, next) = (&self.terms[c.first], &self.terms[c.next]);
                (first.scope.max(next.scope), first.input.max(next.input).max(Input::Launch))
            })
            .collect();
        let mut constant: Vec<bool> =
            carried.iter().map(|c| self.terms[c.first].input == Input::Lane).collect();
        let mut seconds = self.alternations(id, &carried);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (index, reads) in reads.iter().enumerate() {
                let old = (levels[index], constant[index], seconds[index]);
                for &read in reads {
                    levels[index] =
                        (levels[index].0.max(levels[read].0), levels[index].1.max(levels[read].1));
                    constant[index] &= constant[read];
                    seconds[index] = seconds[read].and(seconds[index]);
                }
                changed |= old != (levels[index], constant[index], seconds[index]);
            }
        }
        // Lanes agree on a vote whatever each has given. The survey is repeated for such a loop, so
        // the scope of the vote itself is borne out.
        let is_own =
            |term: Term| !matches!(self.terms[term].node, Node::Opaque(Function::Subgroup(_), ..));
        let tested = self.carried_in(goes_on, id, is_own).into_iter().map(|read| levels[read].0);
        let scope = tested.fold(self.terms[goes_on].scope, Scope::max);
        let scope = if barrier { scope.min(Scope::Workgroup) } else { scope };
        let mut wants_unrolling = false;
        let mut motions = Vec::new();
        for (index, variable) in carried.iter().enumerate() {
            let (own_scope, input) = levels[index];
            motions.push(if let Some(second) = seconds[index] {
                Motion::Alternates(second)
            } else if let Some(step) = self.step(id, variable) {
                Motion::Step(step)
            } else {
                wants_unrolling |=
                    constant[index] && input == Input::Launch && reads[index].contains(&index);
                let (trend, power_of_two) = self.trend(variable);
                Motion::Other { scope: own_scope.max(scope), input, trend, power_of_two }
            });
        }
        let scopes = levels.iter().map(|level| level.0.max(scope)).collect();
        Survey { motions, scopes, scope, wants_unrolling, polls }
    }

    /// The positions of the loop's variables that a term reads.
    fn carried_in(&self, term: Term, id: LoopId, enter: impl Fn(Term) -> bool) -> Vec<usize> {
        let inside = self.terms.reach(&[term], |term| self.varies(term, id) && enter(term));
        let position = |term: Term| match self.terms[term].node {
            Node::Symbol(Symbol::Carried(of, position), _) if of == id => Some(position),
            _ => None,
        };
        inside.into_iter().filter_map(position).collect()
    }

    /// For each variable that is back at its first value after two iterations, its second value.
    fn alternations(&mut self, id: LoopId, carried: &[Carried]) -> Vec<Option<Term>> {
        let simple = |trace: &Trace, c: &Carried| trace.terms[c.next].depth <= 4;
        let firsts: Vec<_> = carried.iter().map(|c| (c.symbol, c.first)).collect();
        let mut seconds = Vec::new();
        for c in carried {
            let second =
                if simple(self, c) { self.terms.substitute(c.next, &firsts) } else { c.next };
            seconds.push((c.symbol, second));
        }
        let alternates = |(c, &(_, second)): (&Carried, &(Term, Term))| {
            let returns = simple(self, c)
                && !self.varies(second, id)
                && self.terms.substitute(c.next, &seconds) == c.first;
            returns.then_some(second)
        };
        carried.iter().zip(&seconds).map(alternates).collect()
    }

    fn step(&mut self, id: LoopId, variable: &Carried) -> Option<Term> {
        let mut sum = self.terms.sum(variable.next);
        sum.parts.remove(sum.parts.iter().position(|&part| part == (variable.symbol, 1))?);
        let fixed = sum.parts.iter().all(|part| !self.varies(part.0, id));
        fixed.then(|| self.terms.add_up(&sum.parts, sum.constant))
    }

    fn trend(&self, variable: &Carried) -> (Trend, bool) {
        if let Node::Binary(op @ (Op::Div | Op::Mul), operand, by) = self.terms[variable.next].node
            && let Some(by) = self.terms.as_constant(by)
            && operand == variable.symbol
        {
            let trend = if op == Op::Div { Trend::Falls } else { Trend::Unknown };
            return (trend, by.is_power_of_two() && self.is_power_of_two(variable.first));
        }
        (self.gain(variable.next, variable.symbol, 6).map_or(Trend::Unknown, Trend::Gains), false)
    }

    /// The most by which `value` exceeds `base`, if it is `base` plus something small.
    fn gain(&self, value: Term, base: Term, depth: u32) -> Option<u32> {
        let gain = |term| self.gain(term, base, depth.checked_sub(1)?);
        let most = match self.terms[value].node {
            _ if value == base => 0,
            Node::Select(_, a, b) => gain(a)?.max(gain(b)?),
            Node::Binary(Op::Add, a, b) => match gain(a) {
                Some(most) => most.checked_add(self.terms[b].max)?,
                None => gain(b)?.checked_add(self.terms[a].max)?,
            },
            _ => return None,
        };
        (most < 1 << 16).then_some(most)
    }

    /// Whether a term is `base` plus a constant, whichever way its branches go.
    pub fn is_offset_of(&self, term: Term, base: Term, depth: u32) -> bool {
        let inner = |term| depth > 0 && self.is_offset_of(term, base, depth - 1);
        match self.terms[term].node {
            Node::Select(_, a, b) => inner(a) && inner(b),
            Node::Binary(Op::Add | Op::Sub, a, b) => {
                self.terms.as_constant(b).is_some() && inner(a)
            }
            _ => term == base,
        }
    }

    /// Whether a term is `base` plus something, whichever way its branches go.
    pub fn is_added_to(&self, term: Term, base: Term, depth: u32) -> bool {
        let inner = |term| depth > 0 && self.is_added_to(term, base, depth - 1);
        match self.terms[term].node {
            Node::Select(_, a, b) => inner(a) && inner(b),
            Node::Binary(Op::Add, a, b) => inner(a) || inner(b),
            _ => term == base,
        }
    }

    /// Whether a term is plainly zero or a power of two.
    pub fn is_power_of_two(&self, term: Term) -> bool {
        match self.terms[term].node {
            Node::Const(value) => value.count_ones() <= 1,
            Node::Binary(Op::Shl | Op::Shr, a, _) => self.is_power_of_two(a),
            Node::Binary(Op::Mul | Op::Div, a, b) => {
                self.terms.as_constant(b).is_some_and(u32::is_power_of_two)
                    && self.is_power_of_two(a)
            }
            _ => self.variable(term).is_some_and(|variable| variable.power_of_two),
        }
    }
}
