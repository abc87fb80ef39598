//! What a proof takes for granted, for the host or the kernel to check.
//!
//! A fact that rests on a premise carries that premise's bit in its [`PremiseSet`]. The solver returns the
//! bits of the facts that it used, so a proof asks only for what it needs.

use super::ceiling::Using;
use super::query::{Query, Role, SIDES, Side};
use crate::Assumption;
use crate::solver::poly::{Poly, Var, factors};
use crate::solver::{Formula, PremiseSet};
use crate::trace::{AccessId, Term};

/// A statement that hands a thread a number which the launch does not decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Draw {
    /// An atomic.
    Ticket(AccessId),
    /// A marker, by its position in [`Trace::claims`](crate::trace::Trace).
    Claim(usize),
    /// A subgroup's sum, by its position in [`Trace::meetings`](crate::trace::Trace).
    Sum(usize),
    /// A read of a table that has a fact. The bound is checked at that thread's access, as an entry
    /// which no access uses may be anything.
    Entry(Term, Side),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Factor {
    /// A number that is fixed for the launch.
    Size(Term),
    /// The number that was drawn.
    Start,
    /// How much the draw was for.
    Amount,
}

/// A sum of products that must be at least zero. Its constant comes last.
pub(crate) type Bound = Vec<(i128, Vec<Factor>)>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Condition {
    /// One of the bounds holds: for the launch, or each time that a thread makes the draw.
    Bounds(Vec<Bound>, Option<Draw>),
    /// What the host must see to, and the kernel cannot.
    Assumed(Assumption),
}

impl Condition {
    /// The range that a draw hands out ends at or below `limit`.
    pub(super) fn ends_by(limit: i128, draw: Draw) -> Self {
        let bound =
            vec![(-1, vec![Factor::Start]), (-1, vec![Factor::Amount]), (limit, Vec::new())];
        Condition::Bounds(vec![bound], Some(draw))
    }
}

#[derive(Clone, PartialEq)]
pub(super) enum Premise {
    /// `excess` is not positive, which follows from `ceiling` not being.
    Fits {
        excess: Poly,
        ceiling: Poly,
    },
    Stated(Vec<Condition>),
}

impl Query<'_, '_> {
    /// Makes what is being translated rest on a premise, if there is a bit left for it.
    pub fn premise(&mut self, premise: Premise) -> bool {
        let known = self.premises.iter().position(|known| *known == premise);
        let bit = known.unwrap_or(self.premises.len());
        if bit >= u64::BITS as usize {
            return false;
        }
        self.why |= 1 << bit;
        self.premises.extend(known.is_none().then_some(premise));
        true
    }

    pub fn adopt(&mut self, conditions: &[Condition]) -> bool {
        conditions.is_empty() || self.premise(Premise::Stated(conditions.to_vec()))
    }

    /// Adds a fact that holds under some conditions.
    pub fn state_given(
        &mut self,
        conditions: &[Condition],
        fact: impl FnOnce(&mut Self) -> Formula,
    ) {
        self.state(|query| if query.adopt(conditions) { fact(query) } else { Formula::TRUE });
    }

    /// Assumes that a polynomial is at most zero, if it is in sizes alone.
    pub fn require_of_sizes(&mut self, excess: &Poly) -> bool {
        let (low, high) = self.interval(excess);
        high <= 0
            || low <= 0
                && self.open_terms(excess, 0) == 0
                && self.adopt(&[Condition::Bounds(vec![self.bound(excess)], None)])
    }

    /// Assumes that a polynomial in sizes and one drawn number is at most zero.
    pub fn require_of_draw(&mut self, ceiling: &Poly, drawn: Var) -> bool {
        let Role::Drawn(term) = self.describe(drawn).role else { return false };
        let bounds = vec![self.bound(ceiling)];
        let mut draws = self.prover.draws(term);
        draws.extend(self.loader(term, drawn).map(|side| Draw::Entry(term, side)));
        let require = |&draw| Condition::Bounds(bounds.clone(), Some(draw));
        !draws.is_empty() && self.adopt(&Vec::from_iter(draws.iter().map(require)))
    }

    /// A thread for which a variable is a table's entry, and which loads that before its access.
    fn loader(&self, entry: Term, var: Var) -> Option<Side> {
        let accesses = self.accesses.filter(|_| self.prover.known_entry(entry).is_some())?;
        SIDES.into_iter().find(|&side| {
            self.rings.get(&(entry, self.owner(entry, side))).is_some_and(|it| it.0.mentions(var))
                && self.prover.trace.loads_of(entry, accesses[side as usize]).next().is_some()
        })
    }

    /// The bound that says `ceiling <= 0`.
    fn bound(&self, ceiling: &Poly) -> Bound {
        let mut room = ceiling.scaled(-1);
        room.shrink(room.content());
        let product = |monomial| {
            let factor = |var| match self.describe(var).role {
                Role::Size(term) => Factor::Size(term),
                Role::Drawn(_) | Role::Plain => Factor::Start,
            };
            let mut product: Vec<Factor> = factors(monomial).map(factor).collect();
            product.sort_unstable();
            product
        };
        let mut bound: Bound =
            room.terms.iter().map(|&(monomial, scale)| (scale, product(monomial))).collect();
        bound.sort_by(|a, b| a.1.cmp(&b.1));
        bound.push((room.constant, Vec::new()));
        bound
    }

    /// The conditions behind the premises used.
    pub fn conditions(&mut self) -> Vec<Condition> {
        // These have set the ranges of variables, which carry no bit.
        let narrowed =
            self.seen.narrowed.iter().map(|&it| Condition::Assumed(Assumption::Indices(it)));
        let (mut conditions, used) = (Vec::from_iter(narrowed), self.why);
        for (bit, premise) in self.premises.clone().into_iter().enumerate() {
            match premise {
                _ if used >> bit & 1 == 0 => {}
                Premise::Stated(stated) => conditions.extend(stated),
                Premise::Fits { excess, ceiling } => {
                    conditions.extend(self.condition(&excess, ceiling, used & ((1 << bit) - 1)))
                }
            }
        }
        conditions
    }

    /// Every bound found that keeps `excess` from being positive, given the earlier premises, the
    /// loosest first. There is no condition if one of them always holds.
    fn condition(
        &mut self,
        excess: &Poly,
        ceiling: Poly,
        granted: PremiseSet,
    ) -> Option<Condition> {
        let mut ceilings = vec![ceiling];
        for using in [Using::Lengths, Using::Grid] {
            let found = self.ceiling(excess, using, granted);
            ceilings.extend(found.filter(|found| found.1 & !granted == 0).map(|found| found.0));
        }
        ceilings.iter().all(|ceiling| self.interval(ceiling).1 > 0).then_some(())?;
        ceilings.sort_by(|a, b| self.share_used(a).total_cmp(&self.share_used(b)));
        // A launch that fails a guard on its sizes never makes the access.
        let unreached =
            self.rows().into_iter().filter(|row| row.1 == 0 && self.open_terms(&row.0, 0) == 0);
        ceilings.extend(unreached.map(|row| row.0.offset(1)));
        let mut condition = Vec::new();
        for bound in ceilings.iter().map(|ceiling| self.bound(ceiling)) {
            if !condition.contains(&bound) {
                condition.push(bound);
            }
        }
        Some(Condition::Bounds(condition, None))
    }
}
