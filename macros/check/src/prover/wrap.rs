//! Shows that arithmetic does not wrap, if need be by a condition on the launch's sizes.

use super::query::{Query, Role, Side, WORD};
use crate::solver::poly::{Monomial, Poly, Var, factors, gcd, without};
use crate::solver::{Formula, Why};
use crate::trace::{Induction, LoopId, Node, Op, Term};

/// The ticket that stands for "not near wrapping".
const LARGE_TICKET: i128 = 1 << 16;

/// A sum of products of sizes, that must be at least zero.
pub(crate) type Bound = Vec<(i128, Vec<Term>)>;
/// Bounds of which a launch must meet one.
pub(crate) type Condition = Vec<Bound>;

/// Something assumed of the launch.
#[derive(Clone)]
pub(super) enum Premise {
    /// `excess` is not positive, which `bound` ensures.
    Fits {
        excess: Poly,
        bound: Bound,
    },
    Adopted(Condition),
}

/// What is known of whether a loop's variable wraps.
#[derive(Clone)]
pub(super) enum Progress {
    Examining,
    Wraps,
    Stays(Vec<Condition>),
}

/// The sizes whose guards a bound may use.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Using {
    Anything,
    Lengths,
    Grid,
}

/// The search for a polynomial in sizes that is at least a given one.
struct Ceiling {
    rows: Vec<(Poly, Why)>,
    natural: Vec<Var>,
    used: Vec<usize>,
    fuel: u32,
}

impl Query<'_, '_> {
    /// The number in `low..low + 2^32` that is congruent to `poly`, if `poly` does not wrap.
    pub fn unwrapped(&mut self, poly: &Poly, low: i128) -> Option<Poly> {
        let (least, most) = self.interval(poly);
        let turns = (least - low).div_euclid(WORD);
        if turns == (most - low).div_euclid(WORD) && turns.abs() < 4 {
            return Some(poly.offset(-turns * WORD));
        }
        let before = self.why;
        let fits = self.fits(poly, low);
        if !fits {
            self.why = before;
        }
        fits.then(|| poly.clone())
    }

    fn fits(&mut self, poly: &Poly, low: i128) -> bool {
        // A difference that goes below zero is a mistake or a sentinel, never a launch too large.
        let above = if low < 0 {
            self.not_positive(&poly.scaled(-1).offset(low), 2)
        } else {
            self.at_least(poly, low)
        };
        above && self.not_positive(&poly.offset(1 - WORD - low), 2)
    }

    pub fn wrapped(&mut self, poly: &Poly, low: i128) -> Poly {
        let (least, most) = self.interval(poly);
        let (least, most) = ((least - low).div_euclid(WORD), (most - low).div_euclid(WORD));
        let (value, turns) = (
            self.variable(low, low + WORD - 1, Role::Plain),
            self.variable(least, most, Role::Plain),
        );
        self.add(Formula::equal(&value, &poly.combine(1, &turns, -WORD)));
        if most - least <= 2 {
            self.add(Formula::Any(
                (least..=most).map(|n| Formula::Zero(turns.offset(-n))).collect(),
            ));
        }
        value
    }

    /// The formula for two indices being equal, given their ring forms.
    pub fn same_index(&mut self, a: &Poly, b: &Poly) -> Formula {
        let difference = a.minus(b);
        let (low, high) = self.interval(&difference);
        if -WORD < low && high < WORD {
            return Formula::Zero(difference);
        }
        // What both add, such as an offset, may wrap as it likes.
        let terms =
            a.terms.iter().filter(|term| b.coefficient(term.0) == term.1).copied().collect();
        let common = Poly { terms, constant: 0 };
        let own = [a.minus(&common), b.minus(&common)];
        let sign =
            if own.iter().all(|poly| poly.terms.iter().all(|term| term.1 < 0)) { -1 } else { 1 };
        let own = own.map(|poly| poly.scaled(sign));
        let lift = -self.interval(&own[0]).0.min(self.interval(&own[1]).0).min(0);
        let mut candidates = vec![[a.clone(), b.clone()]];
        if lift > 0 && lift < 1 << 24 || lift == 0 && own != candidates[0] {
            candidates.insert(0, own.map(|poly| poly.offset(lift)));
        }
        let before = self.why;
        for [a, b] in candidates {
            if self.fits(&a, 0) && self.fits(&b, 0) {
                return Formula::Zero(difference);
            }
            self.why = before;
        }
        Formula::Zero(self.wrapped(&difference, 0))
    }

    /// Whether `excess` is at most zero, perhaps by a premise.
    fn not_positive(&mut self, excess: &Poly, choices: u32) -> bool {
        let (low, high) = self.interval(excess);
        if high <= 0 || low > 0 || !excess.is_tame() {
            return high <= 0;
        }
        let found = self.ceiling(excess, Using::Anything);
        if let Some((ceiling, why)) = &found
            && self.interval(ceiling).1 <= 0
        {
            self.why |= why;
            return true;
        }
        if excess.is_linear()
            && high < WORD << 8
            && self.refute(Formula::NonNegative(excess.offset(-1)))
        {
            return true;
        }
        if let Some((ceiling, why)) = found {
            self.why |= why;
            return self
                .premise(Premise::Fits { excess: excess.clone(), bound: self.bound(&ceiling) });
        }
        let chosen = self.met.choices.iter().map(|(var, arms)| (Var(var.terms[0].0 as u16), arms));
        let Some((var, arms)) = chosen.rev().find(|(var, _)| choices > 0 && excess.mentions(*var))
        else {
            return false;
        };
        arms.clone().iter().all(|arm| {
            excess.substitute(var, arm).is_some_and(|e| self.not_positive(&e, choices - 1))
        })
    }

    fn premise(&mut self, premise: Premise) -> bool {
        let room = self.premises.len() < 64;
        if room {
            self.why |= 1 << self.premises.len();
            self.premises.push(premise);
        }
        room
    }

    /// Makes the conditions of another proof premises of this one.
    pub fn adopt(&mut self, conditions: &[Condition]) -> bool {
        conditions.iter().all(|condition| self.premise(Premise::Adopted(condition.clone())))
    }

    /// The conditions behind the premises used.
    pub fn conditions(&mut self) -> Vec<Condition> {
        let (mut conditions, used) = (Vec::new(), self.why);
        for (bit, premise) in self.premises.clone().into_iter().enumerate() {
            match premise {
                _ if used >> bit & 1 == 0 => {}
                Premise::Adopted(condition) => conditions.push(condition),
                Premise::Fits { excess, bound } => {
                    let mut condition = vec![bound];
                    let others =
                        [Using::Lengths, Using::Grid].map(|using| self.ceiling(&excess, using));
                    // A launch that fails a guard on its sizes never makes the access.
                    let unreached = self
                        .rows()
                        .into_iter()
                        .filter(|row| row.1 == 0 && self.open_terms(&row.0, 0) == 0);
                    let ceilings = others
                        .into_iter()
                        .flatten()
                        .chain(unreached.map(|row| (row.0.offset(1), 0)));
                    for (ceiling, why) in ceilings.collect::<Vec<_>>() {
                        let bound = self.bound(&ceiling);
                        if why == 0 && ceiling.terms.len() < 8 && !condition.contains(&bound) {
                            condition.push(bound);
                        }
                    }
                    conditions.push(condition);
                }
            }
        }
        conditions
    }

    fn size(&self, var: Var) -> Option<Term> {
        if let Role::Size(term) = self.describe(var).role { Some(term) } else { None }
    }

    /// The bound that says `ceiling <= 0`.
    fn bound(&self, ceiling: &Poly) -> Bound {
        let mut room = ceiling.scaled(-1);
        room.shrink(room.content());
        let sizes = |monomial| {
            let mut sizes: Vec<Term> = factors(monomial).filter_map(|var| self.size(var)).collect();
            sizes.sort_unstable();
            sizes
        };
        let mut bound: Bound =
            room.terms.iter().map(|&(monomial, scale)| (scale, sizes(monomial))).collect();
        bound.sort_by(|a, b| a.1.cmp(&b.1));
        bound.push((room.constant, Vec::new()));
        bound
    }

    fn is_open(&self, monomial: Monomial) -> bool {
        factors(monomial).any(|var| self.size(var).is_none())
    }

    /// How many terms are not sizes alone: those of one sign, or for 0 of either.
    fn open_terms(&self, poly: &Poly, sign: i128) -> usize {
        poly.terms.iter().filter(|term| term.1 * sign >= 0 && self.is_open(term.0)).count()
    }

    fn rows(&self) -> Vec<(Poly, Why)> {
        let mut rows = Vec::new();
        for (fact, why) in &self.facts {
            match fact {
                Formula::NonNegative(poly) if poly.is_tame() => rows.push((poly.clone(), *why)),
                Formula::Zero(poly) if poly.is_tame() => {
                    rows.extend([(poly.clone(), *why), (poly.scaled(-1), *why)])
                }
                _ => {}
            }
        }
        rows
    }

    /// A polynomial in sizes alone that, where it is at most zero, shows `excess` to be.
    fn ceiling(&mut self, excess: &Poly, using: Using) -> Option<(Poly, Why)> {
        let mut rows = self.rows();
        let terms = &self.prover.trace.terms;
        let usable = |size: Term| match terms[size].node {
            Node::Groups(_) => true,
            _ => using == Using::Lengths && terms[size].max < u32::MAX,
        };
        let vars =
            |poly: &Poly| poly.terms.iter().flat_map(|term| factors(term.0)).collect::<Vec<Var>>();
        if using != Using::Anything {
            rows.retain(|row| {
                row.1 == 0 && vars(&row.0).into_iter().filter_map(|var| self.size(var)).all(usable)
            });
        }
        let mut signed = if excess.is_linear() { Vec::new() } else { vars(excess) };
        signed.sort_unstable();
        signed.dedup();
        let (natural, why) = self.tracking(|query| {
            signed.retain(|&var| query.describe(var).low < 0 && query.at_least(&var.into(), 0));
            signed
        });
        let mut search = Ceiling { rows, natural, used: Vec::new(), fuel: 40 };
        let found = self.raise(excess, &mut search);
        self.prover.steps += (40 - search.fuel as usize) * (8 + search.rows.len());
        found.map(|(ceiling, used)| (ceiling, used | why))
    }

    /// Replaces variables by their upper bounds, depth first, the most promising step first.
    fn raise(&self, poly: &Poly, search: &mut Ceiling) -> Option<(Poly, Why)> {
        search.fuel = search.fuel.checked_sub(1)?;
        let natural = |monomial| {
            factors(monomial)
                .all(|var| self.describe(var).low >= 0 || search.natural.contains(&var))
        };
        let open = self.open_terms(poly, 1);
        if open == 0 {
            let mut ceiling = poly.clone();
            for &(monomial, scale) in poly.terms.iter().filter(|term| self.is_open(term.0)) {
                let term = Poly::monomial(monomial, scale);
                let most = if natural(monomial) { 0 } else { self.interval(&term).1 };
                ceiling = ceiling.minus(&term).offset(most);
            }
            return (ceiling.is_tame() && self.admits_small_launches(&ceiling))
                .then_some((ceiling, 0));
        }
        let mut steps = Vec::new();
        for &(monomial, scale) in
            poly.terms.iter().filter(|term| term.1 > 0 && self.is_open(term.0))
        {
            for var in factors(monomial).filter(|&var| self.size(var).is_none()) {
                let variable = self.describe(var);
                let high = if variable.role == Role::Ticket { LARGE_TICKET } else { variable.high };
                let Some(rest) =
                    without(monomial, var).filter(|&rest| natural(rest) && high < WORD)
                else {
                    continue;
                };
                let raised = poly.minus(&Poly::monomial(monomial, scale)).combine(
                    1,
                    &Poly::monomial(rest, 1),
                    scale * high,
                );
                steps.push((
                    if high <= LARGE_TICKET { 4 * open - 3 } else { 4 * open + 12 },
                    None,
                    raised,
                ));
            }
            for (at, (row, _)) in search.rows.iter().enumerate() {
                for &(divisor, weight) in &row.terms {
                    if weight > 0
                        || !self.is_open(divisor)
                        || search.used.iter().filter(|&&used| used == at).count() > 1
                    {
                        continue;
                    }
                    let Some(rest) =
                        factors(divisor).try_fold(monomial, without).filter(|&rest| natural(rest))
                    else {
                        continue;
                    };
                    let Some(multiple) = row.times(&Poly::monomial(rest, 1)) else { continue };
                    let common = gcd(scale, weight);
                    let raised = poly.combine(-weight / common, &multiple, scale / common);
                    let by_grid = row.terms.iter().flat_map(|term| factors(term.0)).any(|var| {
                        self.size(var)
                            .is_some_and(|size| matches!(self.node(size), Node::Groups(_)))
                    });
                    if !steps.iter().any(|step| step.2 == raised) {
                        steps.push((
                            4 * self.open_terms(&raised, 1) + 2 * usize::from(by_grid),
                            Some(at),
                            raised,
                        ));
                    }
                }
            }
        }
        steps.retain(|step| step.2.is_tame());
        steps.sort_by_key(|step| step.0);
        for (_, row, raised) in steps.into_iter().take(3) {
            let depth = search.used.len();
            search.used.extend(row);
            let found = self.raise(&raised, search);
            search.used.truncate(depth);
            if let Some((ceiling, why)) = found {
                return Some((ceiling, why | row.map_or(0, |at| search.rows[at].1)));
            }
        }
        None
    }

    /// A bound that even a small launch breaks is about a hash, which is meant to wrap.
    fn admits_small_launches(&self, ceiling: &Poly) -> bool {
        let sample = |var: Var| match self.size(var).map(|size| self.prover.trace.terms[size]) {
            Some(info) if matches!(info.node, Node::Groups(_)) => 8,
            Some(info) if info.max < u32::MAX => 2048,
            _ => 32,
        };
        let value = |&(monomial, scale): &(Monomial, i128)| {
            scale * factors(monomial).map(sample).product::<i128>()
        };
        ceiling.constant + ceiling.terms.iter().map(value).sum::<i128>() <= 0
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
    pub fn growth(&mut self, id: LoopId, position: usize, side: Side) {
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
            let mut query = Query::single(self.prover, back);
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
}
