//! One question to the solver, about two threads: its variables and its facts.

use naga::FastHashMap;

use super::Prover;
use super::premise::Premise;
use super::rules::Seen;
use super::tuning::{self, LEMMA_STEPS, RANGE_STEPS, Tactic};
use crate::solver::poly::{Poly, Var, factors, is_linear};
use crate::solver::{Formula, PremiseSet, Problem};
use crate::trace::{LoopId, Node, Point, Scope, Term, Terms};

pub(super) const WORD: i128 = 1 << 32;

/// One of the two threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    First,
    Second,
}

pub(super) const SIDES: [Side; 2] = [Side::First, Side::Second];

/// Which values the two threads are known to agree on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sharing {
    pub scope: Scope,
    /// The oldest symbol of a loop in which they may be at different iterations.
    pub before: u32,
}

impl Sharing {
    pub fn covers(self, terms: &Terms, term: Term) -> bool {
        terms[term].scope <= self.scope && terms[term].newest < self.before
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Variable {
    pub low: i128,
    pub high: i128,
    pub role: Role,
    /// Whether it was made for a term that both threads agree on. This only guides the search.
    pub is_shared: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Plain,
    /// Fixed for the launch, so a precondition may name it.
    Size(Term),
    /// Handed to a thread by a statement or a table, so that the kernel can check a bound on it.
    Drawn(Term),
}

/// Facts about two threads of one launch, as formulas over the integers.
///
/// Each variable stands for a number of one thread, or of both where [`Sharing`] says that they
/// agree. In every execution that fits the scenario, those numbers lie within the variables' ranges,
/// and satisfy each fact whose premises hold. So if the facts have no solution, there is no such
/// execution. A range holds without any premise.
pub(super) struct Query<'q, 'a> {
    pub prover: &'q mut Prover<'a>,
    pub sharing: Sharing,
    pub tactic: Tactic,
    variables: Vec<Variable>,
    pub facts: Vec<(Formula, PremiseSet)>,
    /// The conjuncts known to hold for each thread.
    pub known: [Vec<Term>; 2],
    /// Where each thread is.
    pub points: [Option<Point>; 2],
    /// The same, in a question about two accesses.
    pub accesses: Option<[Point; 2]>,
    /// Those too that are yet to be translated.
    pub upcoming: [Vec<Term>; 2],
    /// The assumptions used by the translation in progress.
    pub why: PremiseSet,
    pub rings: FastHashMap<(Term, Side), (Poly, PremiseSet)>,
    pub values: FastHashMap<(Term, Side, bool), (Poly, PremiseSet)>,
    pub quotients: Vec<([Poly; 2], [Poly; 2])>,
    pub seen: Seen,
    /// The loops that either thread is in.
    pub loops: Vec<LoopId>,
    /// The drawn number that the ceiling being sought may keep.
    pub kept: Option<Var>,
    /// What each bit of a [`PremiseSet`] stands for.
    pub premises: Vec<Premise>,
    pub depth: u32,
    /// The count of steps at which it gives up.
    pub limit: usize,
}

impl<'q, 'a> Query<'q, 'a> {
    pub fn new(prover: &'q mut Prover<'a>, sharing: Sharing, tactic: Tactic) -> Self {
        Query {
            limit: prover.limit.min(prover.steps + tactic.steps()),
            prover,
            sharing,
            tactic,
            variables: Vec::new(),
            facts: Vec::new(),
            known: Default::default(),
            points: [None; 2],
            accesses: None,
            upcoming: Default::default(),
            why: 0,
            rings: FastHashMap::default(),
            values: FastHashMap::default(),
            quotients: Vec::new(),
            seen: Seen::default(),
            loops: Vec::new(),
            kept: None,
            premises: Vec::new(),
            depth: 0,
        }
    }

    /// A question about one thread, at a point.
    pub fn single(prover: &'q mut Prover<'a>, at: Point, about: Term) -> Self {
        let mut query =
            Query::new(prover, Sharing { scope: Scope::Dispatch, before: 1 }, Tactic::default());
        query.reach(at, Side::First, &[about]);
        query
    }

    pub fn terms(&mut self) -> &mut Terms {
        &mut self.prover.trace.terms
    }

    pub fn node(&self, term: Term) -> Node {
        self.prover.trace.terms[term].node
    }

    /// The side that a term's variables belong to: the first, if the threads agree on it.
    pub fn owner(&self, term: Term, side: Side) -> Side {
        if self.sharing.covers(&self.prover.trace.terms, term) { Side::First } else { side }
    }

    pub fn variable(&mut self, low: i128, high: i128, role: Role) -> Poly {
        self.prover.steps += 4;
        self.variables.push(Variable { low, high, role, is_shared: false });
        // Past the limit the numbers repeat, and `refute` declines to answer.
        Var(self.variables.len().min(Var::LIMIT - 1) as u16).into()
    }

    pub fn variable_count(&self) -> usize {
        self.variables.len()
    }

    /// Marks the variables made since there were `count`.
    pub fn share_since(&mut self, count: usize) {
        self.variables[count..].iter_mut().for_each(|variable| variable.is_shared = true);
    }

    pub fn describe(&self, var: Var) -> Variable {
        self.variables[var.0 as usize - 1]
    }

    pub fn interval(&self, poly: &Poly) -> (i128, i128) {
        let (mut low, mut high) = (poly.constant, poly.constant);
        for &(monomial, coefficient) in &poly.terms {
            let (mut least, mut most) = (coefficient, coefficient);
            for var in factors(monomial) {
                let Variable { low: a, high: b, .. } = self.describe(var);
                let (p, q) = (least.saturating_mul(a), least.saturating_mul(b));
                let (r, s) = (most.saturating_mul(a), most.saturating_mul(b));
                (least, most) = (p.min(q).min(r.min(s)), p.max(q).max(r.max(s)));
            }
            // Clamping keeps sums from overflowing, far outside any range that matters.
            let far = 1 << 110;
            low += if least < -far { -far } else { least.min(1 << 100) };
            high += if most > far { far } else { most.max(-1 << 100) };
        }
        (low, high)
    }

    /// Runs a translation, and returns the assumptions it used along with its result.
    pub fn tracking<T>(&mut self, translate: impl FnOnce(&mut Self) -> T) -> (T, PremiseSet) {
        let outer = std::mem::take(&mut self.why);
        let result = translate(self);
        (result, std::mem::replace(&mut self.why, outer))
    }

    /// Adds a fact that rests on the assumptions used so far.
    pub fn add(&mut self, formula: Formula) {
        match formula {
            Formula::All(parts) => parts.into_iter().for_each(|part| self.add(part)),
            Formula::NonNegative(Poly { ref terms, constant })
                if self.why == 0
                    && let [(var, coefficient)] = terms[..]
                    && is_linear(var) =>
            {
                let variable = &mut self.variables[var as usize - 1];
                let bound = constant.div_euclid(coefficient.abs());
                if coefficient > 0 {
                    variable.low = variable.low.max(-bound);
                } else {
                    variable.high = variable.high.min(bound);
                }
                self.facts.push((formula, 0));
            }
            _ => self.facts.push((formula, self.why)),
        }
    }

    pub fn state(&mut self, fact: impl FnOnce(&mut Self) -> Formula) {
        self.tracking(|query| {
            let formula = fact(query);
            query.add(formula);
        });
    }

    pub fn assume(&mut self, condition: Term, side: Side) {
        let mut conjuncts = Vec::new();
        self.terms().conjuncts(condition, &mut conjuncts);
        for term in conjuncts {
            let repeats = self.owner(term, side) != side && self.known[0].contains(&term);
            if !self.known[side as usize].contains(&term) {
                self.known[side as usize].push(term);
                if !repeats && !self.tactic.skips(&self.prover.trace.terms, term) {
                    self.state(|query| query.formula(term, side, true));
                }
            }
        }
    }

    /// Assumes what holds when a thread is at a point, as far as it may bear on some terms.
    pub fn reach(&mut self, at: Point, side: Side, about: &[Term]) {
        let [conjuncts, checks] = self.tactic.conditions(&self.prover.trace, at, about);
        self.points[side as usize] = Some(at);
        self.upcoming[side as usize].extend(&conjuncts);
        let nest = self.prover.trace.nest(at.within);
        self.loops.extend(&nest);
        nest.iter().for_each(|&id| self.ends(id, side));
        for term in conjuncts.into_iter().chain(checks) {
            self.assume(term, side);
        }
        let ended = self.prover.trace.ended_before(at, about);
        nest.iter().chain(&ended).for_each(|&id| self.earlier_iterations(id, side));
    }

    /// Whether the facts rule out `goal`. If so, the assumptions used are added to `self.why`.
    pub fn refute(&mut self, goal: Formula) -> bool {
        self.refute_within(goal, self.tactic.solver_steps())
    }

    pub fn refute_within(&mut self, goal: Formula, steps: usize) -> bool {
        self.refute_by(goal, &Vec::from_iter(0..self.facts.len()), steps)
    }

    /// Whether a formula follows from the facts about its own variables.
    pub fn proves(&mut self, lemma: &Formula) -> bool {
        self.refute_by(lemma.negated(), &tuning::facts_near(self, lemma), LEMMA_STEPS)
    }

    fn refute_by(&mut self, goal: Formula, facts: &[usize], steps: usize) -> bool {
        let limit = self.limit.min(self.prover.steps + steps);
        if self.variables.len() >= Var::LIMIT || self.prover.steps > limit {
            return false;
        }
        let (mut monomials, mut is_used) = (Vec::new(), vec![false; self.variables.len() + 1]);
        // Bounds near the word's size matter only beside other numbers that large.
        let is_large = |number: i128| number.abs() >= 1 << 24;
        let is_loose = |formula: &Formula| {
            matches!(formula, Formula::NonNegative(poly) if poly.constant >= 1 << 24
                && !poly.terms.iter().any(|term| is_large(term.1)))
        };
        let mut large = false;
        for formula in facts.iter().map(|&at| &self.facts[at].0).chain([&goal]) {
            formula.each_poly(&mut |poly| {
                large |= is_large(poly.constant) && !is_loose(formula);
                for &(monomial, coefficient) in &poly.terms {
                    large |= is_large(coefficient);
                    if is_linear(monomial) {
                        is_used[monomial as usize] = true;
                    } else if !monomials.contains(&monomial) {
                        factors(monomial).for_each(|var| is_used[var.0 as usize] = true);
                        monomials.push(monomial);
                    }
                }
            });
        }
        let mut problem = Problem::default();
        problem.assert(goal, 0);
        for (formula, why) in facts.iter().map(|&at| &self.facts[at]) {
            if large || !is_loose(formula) {
                problem.assert(formula.clone(), *why);
            }
        }
        for (variable, number) in
            self.variables.iter().zip(1..).filter(|pair| is_used[pair.1 as usize])
        {
            if variable.low < 0 {
                problem.may_be_negative(Var(number));
            }
            for (sign, bound) in [(1, -variable.low), (-1, variable.high)] {
                if large || bound < 1 << 20 {
                    problem.bound(Poly { terms: vec![(number.into(), sign)], constant: bound });
                }
            }
        }
        for monomial in monomials {
            let product = Poly::monomial(monomial, 1);
            let (low, high) = self.interval(&product);
            problem.bound(product.offset(-low));
            if large || high < 1 << 20 {
                problem.bound(product.scaled(-1).offset(high));
            }
        }
        self.prover.steps += self.facts.len() + self.variables.len();
        let verdict = problem.refute(&mut self.prover.steps, limit);
        self.why |= verdict.unwrap_or(0);
        verdict.is_some()
    }

    /// Whether `poly` is at least `bound`.
    pub fn at_least(&mut self, poly: &Poly, bound: i128) -> bool {
        let (low, high) = self.interval(poly);
        low >= bound || high >= bound && self.is_in_range(&Formula::at_most(&bound.into(), poly))
    }

    /// Whether a bound follows from the facts about its variables, or else from all.
    pub fn is_in_range(&mut self, bound: &Formula) -> bool {
        let near = tuning::facts_near(self, bound);
        self.refute_by(bound.negated(), &near, RANGE_STEPS)
            || near.len() < self.facts.len() && self.refute_within(bound.negated(), RANGE_STEPS)
    }

    /// States that the two threads are not one.
    pub fn distinct(&mut self) -> Formula {
        let single = self.prover.context.options.single_workgroup;
        let ids = match self.sharing.scope {
            Scope::Dispatch => (0..3)
                .filter(|&axis| !single[axis])
                .map(|axis| self.terms().intern(Node::Group(axis)))
                .collect(),
            _ => (0..3).map(|axis| self.terms().local(axis)).collect::<Vec<Term>>(),
        };
        let mut cases = Vec::new();
        for id in ids {
            let [a, b] = SIDES.map(|side| self.ring(id, side));
            cases.extend([Formula::less(&a, &b), Formula::less(&b, &a)]);
        }
        Formula::Any(cases)
    }
}
