//! One question to the solver, about two threads: its variables and its facts.

use naga::FastHashMap;

use super::Prover;
use super::axioms::Met;
use super::wrap::Premise;
use crate::solver::poly::{Poly, Var, factors, is_linear};
use crate::solver::{Formula, Problem, Why};
use crate::trace::{Function, Input, Node, Op, Point, Scope, Term, Terms};

pub(super) const WORD: i128 = 1 << 32;
/// The most facts taken from one thread's path.
const MAX_FACTS: usize = 40;
/// The most bounds checks taken from it, which are the latest.
pub(super) const MAX_CHECKS: usize = 6;
/// The steps that one call of the solver may take.
const SOLVER_STEPS: usize = 25_000;
/// The steps that a query may take in all.
const QUERY_STEPS: usize = 50_000;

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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Plain,
    /// Fixed for the launch, so a precondition may name it.
    Size(Term),
    /// Taken from a counter, which is assumed not to come near wrapping.
    Ticket,
}

/// How much of a thread's path is used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effort {
    /// The branches and assertions on ids and sizes, which settle most questions.
    Arithmetic,
    Everything,
    /// Everything but the conditions on memory that the indices do not come from, whose cases may
    /// have used up the steps.
    Related,
}

pub(super) struct Query<'q, 'a> {
    pub prover: &'q mut Prover<'a>,
    pub sharing: Sharing,
    pub effort: Effort,
    variables: Vec<Variable>,
    pub facts: Vec<(Formula, Why)>,
    /// The conjuncts known to hold for each thread.
    pub known: [Vec<Term>; 2],
    /// Those too that are yet to be translated.
    pub upcoming: [Vec<Term>; 2],
    /// The assumptions used by the translation in progress.
    pub why: Why,
    pub rings: FastHashMap<(Term, Side), (Poly, Why)>,
    pub values: FastHashMap<(Term, Side, bool), (Poly, Why)>,
    pub quotients: Vec<([Poly; 2], [Poly; 2])>,
    pub met: Met,
    /// Terms that are taken to be any number, and so known only by their upper bounds.
    pub hidden: Vec<Term>,
    /// The parts of the indices that come from memory.
    pub sources: Vec<Term>,
    /// What each bit of a [`Why`] stands for.
    pub premises: Vec<Premise>,
    pub depth: u32,
    /// The count of steps at which it gives up.
    pub limit: usize,
}

/// The parts of some terms that depend on memory.
pub(super) fn from_memory(terms: &Terms, roots: &[Term]) -> Vec<Term> {
    let depends = |term: Term| terms[term].input >= Input::Data;
    // All reads between two writes share one.
    let is_version =
        |term: Term| matches!(terms[term].node, Node::Opaque(Function::Version(_), ..));
    terms
        .reach(roots, depends)
        .into_iter()
        .filter(|&part| depends(part) && !is_version(part))
        .collect()
}

/// Whether a condition is on memory, but on none of `sources`.
pub(super) fn is_unrelated(terms: &Terms, condition: Term, sources: &[Term]) -> bool {
    let parts = from_memory(terms, &[condition]);
    !parts.is_empty() && !parts.iter().any(|part| sources.contains(part))
}

impl<'q, 'a> Query<'q, 'a> {
    pub fn new(prover: &'q mut Prover<'a>, sharing: Sharing, effort: Effort) -> Self {
        Query {
            limit: prover.limit.min(prover.steps + QUERY_STEPS),
            prover,
            sharing,
            effort,
            variables: Vec::new(),
            facts: Vec::new(),
            known: Default::default(),
            upcoming: Default::default(),
            why: 0,
            rings: FastHashMap::default(),
            values: FastHashMap::default(),
            quotients: Vec::new(),
            met: Met::default(),
            hidden: Vec::new(),
            sources: Vec::new(),
            premises: Vec::new(),
            depth: 0,
        }
    }

    /// A question about one thread, at a point.
    pub fn single(prover: &'q mut Prover<'a>, at: Point, about: Term) -> Self {
        let mut query =
            Query::new(prover, Sharing { scope: Scope::Dispatch, before: 1 }, Effort::Everything);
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
        self.variables.push(Variable { low, high, role });
        // Past the limit the numbers repeat, and `refute` declines to answer.
        Var(self.variables.len().min(Var::LIMIT - 1) as u16).into()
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
    pub fn tracking<T>(&mut self, translate: impl FnOnce(&mut Self) -> T) -> (T, Why) {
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
                let terms = &self.prover.trace.terms;
                let is_dropped =
                    self.effort == Effort::Related && is_unrelated(terms, term, &self.sources);
                if !repeats && !is_dropped {
                    self.state(|query| query.formula(term, side, true));
                }
            }
        }
    }

    /// Assumes what holds when a thread is at a point, as far as it may bear on some terms.
    pub fn reach(&mut self, at: Point, side: Side, about: &[Term]) {
        let trace = &self.prover.trace;
        let roots: Vec<Term> =
            trace.paths.iter(at.guards).take(MAX_FACTS).chain(about.iter().copied()).collect();
        let oldest = trace
            .terms
            .reach(&roots, |term| trace.terms[term].newest > 0)
            .into_iter()
            .map(|term| trace.terms[term].newest)
            .min();
        // How earlier loops ended, and what earlier atomics found, is beside the point.
        let bears = |term: &Term| {
            trace.terms[*term].newest == 0
                || oldest.is_some_and(|oldest| trace.terms[*term].newest >= oldest)
        };
        let wanted = |term: &Term| {
            let info = &trace.terms[*term];
            self.effort != Effort::Arithmetic
                || matches!(info.node, Node::Binary(Op::Less, offset, _) if self.hidden.contains(&offset))
                || info.input <= Input::Launch
                    && info.depth <= 24
                    && !trace.checks.contains(term)
                    && !self.hides_part_of(*term)
        };
        let mut conjuncts: Vec<Term> = trace.paths.iter(at.guards).filter(wanted).collect();
        if conjuncts.len() > MAX_FACTS {
            conjuncts.drain(MAX_FACTS / 2..conjuncts.len() - MAX_FACTS / 2);
        }
        conjuncts.reverse();
        let (mut checks, mut facts): (Vec<Term>, Vec<Term>) = trace
            .paths
            .iter(at.facts)
            .filter(bears)
            .filter(wanted)
            .partition(|term| trace.checks.contains(term));
        facts.drain(..facts.len().saturating_sub(MAX_FACTS / 2));
        checks.truncate(MAX_CHECKS);
        // Simple facts go first, as they show that the others do not wrap.
        conjuncts.extend(facts.into_iter().rev());
        conjuncts.sort_by_key(|&term| {
            (self.multiplies(term, 4), self.prover.trace.terms[term].scope != Scope::Dispatch)
        });
        self.upcoming[side as usize].extend(&conjuncts);
        let nest = self.prover.trace.nest(at.within);
        nest.iter().for_each(|&id| self.ends(id, side));
        for term in conjuncts.into_iter().chain(checks) {
            self.assume(term, side);
        }
        nest.iter().for_each(|&id| self.earlier_iterations(id, side));
    }

    fn hides_part_of(&self, term: Term) -> bool {
        let Some(&oldest) = self.hidden.iter().min() else { return false };
        let parts = self.prover.trace.terms.reach(&[term], |part| part >= oldest);
        parts.iter().any(|part| self.hidden.contains(part))
    }

    fn multiplies(&self, term: Term, depth: u32) -> bool {
        match self.node(term) {
            Node::Binary(Op::Mul, _, by) if !matches!(self.node(by), Node::Const(_)) => true,
            Node::Binary(_, a, b) if depth > 0 => {
                self.multiplies(a, depth - 1) || self.multiplies(b, depth - 1)
            }
            Node::Not(a) => self.multiplies(a, depth),
            _ => false,
        }
    }

    /// Whether the facts rule out `goal`. If so, the assumptions used are added to `self.why`.
    pub fn refute(&mut self, goal: Formula) -> bool {
        let limit = self.limit.min(self.prover.steps + SOLVER_STEPS);
        if self.variables.len() >= Var::LIMIT || self.prover.steps > limit {
            return false;
        }
        let mut monomials = Vec::new();
        let mut large = false;
        for formula in self.facts.iter().map(|fact| &fact.0).chain([&goal]) {
            formula.each_poly(&mut |poly| {
                large |= poly.constant.abs() >= 1 << 24;
                for &(monomial, coefficient) in &poly.terms {
                    large |= coefficient.abs() >= 1 << 24;
                    if !is_linear(monomial) && !monomials.contains(&monomial) {
                        monomials.push(monomial);
                    }
                }
            });
        }
        let mut problem = Problem::default();
        problem.assert(goal, 0);
        for (formula, why) in &self.facts {
            problem.assert(formula.clone(), *why);
        }
        for (variable, number) in self.variables.iter().zip(1..) {
            if variable.low < 0 {
                problem.may_be_negative(Var(number));
            }
            // Bounds near the word's size matter only beside other numbers that large.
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
        low >= bound || high >= bound && self.refute(Formula::less(poly, &bound.into()))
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
