//! Bounds a polynomial from above by one in the launch's sizes alone.
//!
//! **Sound** because each step adds something that is not negative: a fact `row >= 0`, or the room
//! below a variable's upper bound, times variables that are not negative either. Which steps are
//! tried, and which of several ceilings is kept, only decides how many launches a premise admits.

use super::query::{Query, Role, WORD};
use super::tuning::{self, ROOMY, SMALL_VARIABLE};
use crate::solver::poly::{Monomial, Poly, Var, factors, gcd, without};
use crate::solver::{Formula, PremiseSet};
use crate::trace::{Info, Node, Term};

/// Which facts a bound may rest on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Using {
    /// Any, and the first bound found will do.
    Anything,
    /// Any, and the loosest bound is sought.
    Sizes,
    /// None that names an argument.
    Lengths,
    Grid,
}

/// The search for a polynomial in sizes that is at least a given one.
struct Ceiling {
    rows: Vec<(Poly, PremiseSet)>,
    natural: Vec<Var>,
    used: Vec<usize>,
    fuel: usize,
    thorough: bool,
}

impl Query<'_, '_> {
    /// The term of a variable that a ceiling may keep.
    pub fn size(&self, var: Var) -> Option<Term> {
        match self.describe(var).role {
            Role::Size(term) => Some(term),
            Role::Drawn(term) if self.kept == Some(var) => Some(term),
            _ => None,
        }
    }

    /// A ceiling in the sizes and one drawn number.
    pub fn ceiling_with(&mut self, drawn: Var, excess: &Poly) -> Option<(Poly, PremiseSet)> {
        self.kept = Some(drawn);
        let found = self.ceiling(excess, Using::Anything, PremiseSet::MAX);
        self.kept = None;
        found
    }

    fn is_open(&self, monomial: Monomial) -> bool {
        factors(monomial).any(|var| self.size(var).is_none())
    }

    /// How many terms are not sizes alone: those of one sign, or for 0 of either.
    pub fn open_terms(&self, poly: &Poly, sign: i128) -> usize {
        poly.terms.iter().filter(|term| term.1 * sign >= 0 && self.is_open(term.0)).count()
    }

    pub fn rows(&self) -> Vec<(Poly, PremiseSet)> {
        self.rows_among(0..self.facts.len())
    }

    fn rows_among(&self, facts: impl IntoIterator<Item = usize>) -> Vec<(Poly, PremiseSet)> {
        let mut rows = Vec::new();
        for (fact, why) in facts.into_iter().map(|at| &self.facts[at]) {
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
    pub fn ceiling(
        &mut self,
        excess: &Poly,
        using: Using,
        granted: PremiseSet,
    ) -> Option<(Poly, PremiseSet)> {
        let all = self.rows();
        let count = all.len();
        self.ceiling_by(all, excess, using, granted).or_else(|| {
            // The other thread's facts may have led the search astray.
            (using == Using::Anything).then_some(())?;
            let near =
                self.rows_among(tuning::facts_near(self, &Formula::NonNegative(excess.clone())));
            self.ceiling_by(Some(near).filter(|near| near.len() < count)?, excess, using, granted)
        })
    }

    fn ceiling_by(
        &mut self,
        mut rows: Vec<(Poly, PremiseSet)>,
        excess: &Poly,
        using: Using,
        granted: PremiseSet,
    ) -> Option<(Poly, PremiseSet)> {
        let terms = &self.prover.trace.terms;
        let usable = |size: Term| match terms[size].node {
            Node::Groups(_) => true,
            _ => using == Using::Sizes || using == Using::Lengths && terms[size].max < u32::MAX,
        };
        let vars =
            |poly: &Poly| poly.terms.iter().flat_map(|term| factors(term.0)).collect::<Vec<Var>>();
        if using != Using::Anything {
            rows.retain(|row| {
                row.1 & !granted == 0
                    && vars(&row.0).into_iter().filter_map(|var| self.size(var)).all(usable)
            });
        }
        let mut signed = if excess.is_linear() { Vec::new() } else { vars(excess) };
        signed.sort_unstable();
        signed.dedup();
        let (natural, why) = self.tracking(|query| {
            signed.retain(|&var| query.describe(var).low < 0 && query.at_least(&var.into(), 0));
            signed
        });
        let thorough = using == Using::Sizes;
        let fuel = match using {
            Using::Anything => 40,
            Using::Sizes => 120,
            Using::Lengths | Using::Grid => 14,
        };
        let mut search = Ceiling { rows, natural, used: Vec::new(), fuel, thorough };
        let found = self.raise(excess, &mut search);
        self.prover.steps += (fuel - search.fuel) * (8 + search.rows.len());
        found.map(|(ceiling, used)| (ceiling, used | why))
    }

    /// Replaces variables by their upper bounds, depth first, the most promising step first.
    fn raise(&self, poly: &Poly, search: &mut Ceiling) -> Option<(Poly, PremiseSet)> {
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
                let high = self.describe(var).high;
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
                    if high <= SMALL_VARIABLE { 4 * open - 3 } else { 4 * open + 12 },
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
        // A step that uses up the whole word leaves no room for the terms that remain.
        let has_room = |poly: &Poly| poly.constant < -1 || poly.terms.iter().all(|term| term.1 < 0);
        steps.retain(|step| step.2.is_tame() && has_room(&step.2));
        steps.sort_by_key(|step| step.0);
        let mut best: Option<(Poly, PremiseSet)> = None;
        for (_, row, raised) in steps.into_iter().take(if search.used.len() < 8 { 3 } else { 0 }) {
            let depth = search.used.len();
            search.used.extend(row);
            let found = self.raise(&raised, search);
            search.used.truncate(depth);
            if let Some((ceiling, why)) = found
                && best
                    .as_ref()
                    .is_none_or(|best| self.share_used(&ceiling) < self.share_used(&best.0))
            {
                best = Some((ceiling, why | row.map_or(0, |at| search.rows[at].1)));
            }
            if best
                .as_ref()
                .is_some_and(|best| !search.thorough || self.share_used(&best.0) < ROOMY)
            {
                break;
            }
        }
        best
    }

    /// The share of a ceiling's room that a launch of a million threads takes up.
    pub fn share_used(&self, ceiling: &Poly) -> f64 {
        let (terms, single) =
            (&self.prover.trace.terms, self.prover.context.options.single_workgroup);
        let side = if single[1] && single[2] { 1e6 } else { 1e3 };
        let sample = |var: Var| match self.size(var).map(|size| terms[size]) {
            Some(Info { node: Node::Groups(axis), .. }) => 1.5 * side / f64::from(terms.size[axis]),
            Some(info) if info.max < u32::MAX => 1e6,
            // A lone argument may be a sentinel for "no limit".
            _ if ceiling.is_linear() => 4e6,
            _ => 1e3,
        };
        let used = ceiling.terms.iter().map(|&(monomial, scale)| {
            scale as f64 * factors(monomial).map(sample).product::<f64>()
        });
        used.sum::<f64>() / (-ceiling.constant).max(1) as f64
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
}
