//! Refutes formulas over the integers. It never refutes one that has a solution, and gives up on
//! some that have none.
//!
//! Equations are solved and substituted, inequalities go to [`linear`], and the search splits on
//! disjunctions and on the sign of `q` in each product `size * q`.

mod linear;
pub(crate) mod poly;

use poly::{Poly, Var, factors, is_linear};

/// The assumptions that a conclusion rests on. The caller has the low 64 bits.
pub(crate) type PremiseSet = u128;

const MAX_DEPTH: u32 = 40;
const MAX_PRODUCTS: usize = 10;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Formula {
    NonNegative(Poly),
    Zero(Poly),
    All(Vec<Formula>),
    Any(Vec<Formula>),
}

impl Formula {
    pub const TRUE: Formula = Formula::All(Vec::new());

    pub fn at_most(a: &Poly, b: &Poly) -> Formula {
        Formula::NonNegative(b.minus(a))
    }

    pub fn less(a: &Poly, b: &Poly) -> Formula {
        Formula::NonNegative(b.minus(a).offset(-1))
    }

    pub fn equal(a: &Poly, b: &Poly) -> Formula {
        Formula::Zero(a.minus(b))
    }

    pub fn differ(a: &Poly, b: &Poly) -> Formula {
        Formula::Any(vec![Formula::less(a, b), Formula::less(b, a)])
    }

    pub fn negated(&self) -> Formula {
        match self {
            Formula::NonNegative(poly) => Formula::NonNegative(poly.scaled(-1).offset(-1)),
            Formula::Zero(poly) => Formula::differ(poly, &Poly::default()),
            Formula::All(parts) => Formula::Any(parts.iter().map(Formula::negated).collect()),
            Formula::Any(parts) => Formula::All(parts.iter().map(Formula::negated).collect()),
        }
    }

    pub fn each_poly(&self, visit: &mut impl FnMut(&Poly)) {
        match self {
            Formula::NonNegative(poly) | Formula::Zero(poly) => visit(poly),
            Formula::All(parts) | Formula::Any(parts) => {
                parts.iter().for_each(|part| part.each_poly(visit))
            }
        }
    }

    /// Returns whether anything changed.
    fn substitute(&mut self, var: Var, value: &Poly) -> bool {
        match self {
            Formula::NonNegative(poly) | Formula::Zero(poly) if poly.mentions(var) => {
                match poly.substitute(var, value) {
                    Some(new) => *poly = new,
                    None => *self = Formula::TRUE,
                }
                true
            }
            Formula::All(parts) | Formula::Any(parts) => {
                parts.iter_mut().fold(false, |changed, part| part.substitute(var, value) | changed)
            }
            _ => false,
        }
    }

    /// Drops the parts that are plainly decided, and says whether the whole is.
    fn simplify(&mut self) -> Option<bool> {
        let all = matches!(self, Formula::All(_));
        match self {
            Formula::NonNegative(poly) | Formula::Zero(poly) if !poly.is_tame() => Some(true),
            Formula::NonNegative(poly) => poly.as_constant().map(|constant| constant >= 0),
            Formula::Zero(poly) => match poly.content() {
                0 => Some(poly.constant == 0),
                content => (poly.constant % content != 0).then_some(false),
            },
            Formula::All(parts) | Formula::Any(parts) => {
                let mut decided = false;
                parts.retain_mut(|part| {
                    let truth = part.simplify();
                    decided |= truth == Some(!all);
                    truth.is_none()
                });
                if decided { Some(!all) } else { parts.is_empty().then_some(all) }
            }
        }
    }
}

/// A polynomial that is zero, or at least zero.
#[derive(Clone, Debug)]
struct Row {
    poly: Poly,
    why: PremiseSet,
    /// Whether the search may split on the signs in its products.
    splittable: bool,
    /// A hash of the terms, for `linear` alone.
    key: u64,
}

impl Row {
    fn new(poly: Poly, why: PremiseSet) -> Row {
        Row { poly, why, splittable: true, key: 0 }
    }

    /// Says whether an equation still constrains anything.
    fn normalise_equation(&mut self) -> Result<bool, PremiseSet> {
        match self.poly.content() {
            0 if self.poly.constant == 0 => Ok(false),
            content if content == 0 || self.poly.constant % content != 0 => Err(self.why),
            content => {
                self.poly.shrink(content);
                Ok(true)
            }
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Problem {
    equations: Vec<Row>,
    inequalities: Vec<Row>,
    clauses: Vec<(Formula, PremiseSet)>,
    /// The products whose signs are settled.
    split: Vec<(Var, Poly)>,
    /// The variables that may be negative.
    signed: Vec<Var>,
    contradiction: Option<PremiseSet>,
}

impl Problem {
    /// Adds a formula. Earlier ones are split on first.
    pub fn assert(&mut self, mut formula: Formula, why: PremiseSet) {
        match (formula.simplify(), formula) {
            (Some(true), _) => {}
            (Some(false), _) => _ = self.contradiction.get_or_insert(why),
            (None, Formula::NonNegative(poly)) => self.inequalities.push(Row::new(poly, why)),
            (None, Formula::Zero(poly)) => self.equations.push(Row::new(poly, why)),
            (None, Formula::Any(parts)) if parts.len() > 1 => {
                self.clauses.push((Formula::Any(parts), why))
            }
            (None, Formula::All(parts) | Formula::Any(parts)) => {
                parts.into_iter().for_each(|part| self.assert(part, why));
            }
        }
    }

    /// Adds a bound that holds by the types of the variables.
    pub fn bound(&mut self, poly: Poly) {
        if poly.is_tame() {
            self.inequalities.push(Row { splittable: false, ..Row::new(poly, 0) });
        }
    }

    pub fn may_be_negative(&mut self, var: Var) {
        self.signed.push(var);
    }

    /// The assumptions under which the problem has no solution, if it is shown to have none before
    /// `steps` reaches `limit`.
    pub fn refute(self, steps: &mut usize, limit: usize) -> Option<PremiseSet> {
        self.search(0, steps, limit).err()
    }

    fn search(mut self, depth: u32, steps: &mut usize, limit: usize) -> Result<(), PremiseSet> {
        self.solve_equations(steps)?;
        while self.propagate(steps) {
            self.solve_equations(steps)?;
        }
        let reduced = linear::eliminate(&self.equations, &self.inequalities)?;
        let reduced_product = self.product(&reduced, false);
        linear::consistent(reduced, steps, limit)?;
        if depth >= MAX_DEPTH || *steps > limit {
            return Ok(());
        }
        let mut product = self.product(&self.equations, true);
        if product.is_none() && self.clauses.is_empty() {
            product = self
                .product_of_two_equations()
                .or(self.product(&self.inequalities, false))
                .or(reduced_product);
        }
        let (branches, mut why, derived) = match product {
            Some((var, cofactor)) => (self.signs(var, cofactor), 0, true),
            None if self.clauses.is_empty() => return Ok(()),
            None => match self.clauses.remove(0) {
                (Formula::Any(parts), why) => (parts, why, false),
                (other, why) => (vec![other], why, false),
            },
        };
        let choice: PremiseSet = 1 << (64 + depth);
        for branch in branches {
            *steps += self.inequalities.len() + 4 * self.clauses.len();
            let mut child = self.clone();
            child.assert(branch, choice);
            if derived {
                child.inequalities[self.inequalities.len()..]
                    .iter_mut()
                    .for_each(|row| row.splittable = false);
            }
            match child.search(depth + 1, steps, limit) {
                Ok(()) => return Ok(()),
                Err(reason) if reason & choice == 0 => return Err(reason),
                Err(reason) => why |= reason & !choice,
            }
        }
        Err(why)
    }

    /// Drops the cases that one inequality rules out, and the clauses that one settles. Returns
    /// whether a clause was left with fewer than two cases.
    fn propagate(&mut self, steps: &mut usize) -> bool {
        *steps += self.clauses.len();
        let mut is_forced = false;
        for (clause, mut why) in std::mem::take(&mut self.clauses) {
            let Formula::Any(mut cases) = clause else { continue };
            if cases.iter().any(|case| self.implies(case)) {
                continue;
            }
            cases.retain(|case| self.excludes(case).inspect(|reason| why |= reason).is_none());
            is_forced |= cases.len() < 2;
            self.assert(Formula::Any(cases), why);
        }
        is_forced
    }

    fn implies(&self, formula: &Formula) -> bool {
        match formula {
            Formula::NonNegative(poly) => (self.inequalities.iter())
                .any(|row| row.poly.constant <= poly.constant && row.poly.terms == poly.terms),
            Formula::Zero(_) => false,
            Formula::All(parts) => parts.iter().all(|part| self.implies(part)),
            Formula::Any(parts) => parts.iter().any(|part| self.implies(part)),
        }
    }

    /// The reasons why a formula is false, if inequalities with the terms of its own show that.
    fn excludes(&self, formula: &Formula) -> Option<PremiseSet> {
        let keeps_negative = |poly: &Poly, sign: i128| {
            let opposes = |row: &&Row| {
                let (own, other) = (&poly.terms[..], &row.poly.terms[..]);
                own.len() == other.len()
                    && own.iter().zip(other).all(|(a, b)| a.0 == b.0 && a.1 * sign == -b.1)
                    && poly.constant * sign + row.poly.constant < 0
            };
            self.inequalities.iter().find(opposes).map(|row| row.why)
        };
        match formula {
            Formula::NonNegative(poly) => keeps_negative(poly, 1),
            Formula::Zero(poly) => keeps_negative(poly, 1).or_else(|| keeps_negative(poly, -1)),
            Formula::All(parts) => parts.iter().find_map(|part| self.excludes(part)),
            Formula::Any(parts) => {
                parts.iter().try_fold(0, |why, part| Some(why | self.excludes(part)?))
            }
        }
    }

    /// Substitutes away every linear equation.
    fn solve_equations(&mut self, steps: &mut usize) -> Result<(), PremiseSet> {
        for _ in 0..200 {
            self.contradiction.map_or(Ok(()), Err)?;
            let Some(at) = self.equations.iter().position(|row| row.poly.is_linear()) else {
                break;
            };
            let mut equation = self.equations.remove(at);
            if !equation.normalise_equation()? {
                continue;
            }
            let rows =
                self.equations.iter().chain(&self.inequalities).filter(|row| !row.poly.is_linear());
            let products: Vec<u64> = rows
                .flat_map(|row| &row.poly.terms)
                .map(|t| t.0)
                .filter(|&m| !is_linear(m))
                .collect();
            let multiplied =
                |var: u64| products.iter().any(|&m| factors(m).any(|f| u64::from(f.0) == var));
            let terms = equation.poly.terms.iter().rev();
            let Some(&(var, coefficient)) =
                terms.min_by_key(|term| (term.1.abs(), multiplied(term.0)))
            else {
                continue;
            };
            let (var, why) = (Var(var as u16), equation.why);
            *steps += self.inequalities.len() + 4 * self.clauses.len();
            let (_, mut rest) = equation.poly.divide(var);
            if coefficient.abs() == 1 {
                self.substitute(var, &rest.scaled(-coefficient), why);
                continue;
            }
            // As in Euclid's algorithm, a change of variable makes the other coefficients smaller.
            rest.terms.iter_mut().for_each(|term| term.1 /= coefficient);
            rest.constant /= coefficient;
            self.equations.insert(0, equation);
            self.signed.push(var);
            self.substitute(var, &Poly::from(var).minus(&rest), 0);
        }
        self.contradiction.map_or(Ok(()), Err)
    }

    fn substitute(&mut self, var: Var, value: &Poly, why: PremiseSet) {
        for rows in [&mut self.equations, &mut self.inequalities] {
            rows.retain_mut(|row| {
                if !row.poly.mentions(var) {
                    return true;
                }
                row.why |= why;
                row.poly.substitute(var, value).map(|poly| row.poly = poly).is_some()
            });
        }
        for (_, cofactor) in self.split.iter_mut().filter(|split| split.1.mentions(var)) {
            *cofactor = primitive(cofactor.substitute(var, value).unwrap_or_default());
        }
        for (mut clause, reason) in std::mem::take(&mut self.clauses) {
            if clause.substitute(var, value) {
                self.assert(clause, reason | why);
            } else {
                self.clauses.push((clause, reason));
            }
        }
    }

    /// A product `var * cofactor` in the rows whose sign is not settled yet.
    fn product(&self, rows: &[Row], any_signs: bool) -> Option<(Var, Poly)> {
        if self.split.len() >= MAX_PRODUCTS {
            return None;
        }
        for row in rows.iter().filter(|row| row.splittable && !row.poly.is_linear()) {
            let products = row.poly.terms.iter().filter(|term| !is_linear(term.0));
            let vars: Vec<Var> = products.flat_map(|term| factors(term.0)).collect();
            // The common factor is the size; of equals, the one declared as a size comes first.
            let uses = |var: Var| vars.iter().filter(|&&other| other == var).count();
            let most = vars.iter().map(|&var| uses(var)).max()?;
            for &var in vars.iter().filter(|&&var| uses(var) == most) {
                let cofactor = primitive(row.poly.divide(var).0);
                let mixed = cofactor.constant < 0 || cofactor.terms.iter().any(|term| term.1 < 0);
                let signed = self.signed.contains(&var);
                let candidate = (var, cofactor);
                if (mixed || signed || any_signs && candidate.1.terms.len() > 1)
                    && !self.split.contains(&candidate)
                {
                    return Some(candidate);
                }
            }
        }
        None
    }

    /// Two divisions by one size meet only in the difference of their equations.
    fn product_of_two_equations(&self) -> Option<(Var, Poly)> {
        let mut combined = Vec::new();
        for (at, a) in self.equations.iter().enumerate() {
            let mut reduced = a.clone();
            for b in self.equations.iter().take(at).chain(self.equations.iter().skip(at + 1)) {
                let shared = |term: &&(u64, i128)| {
                    is_linear(term.0) && term.1.abs() == 1 && a.poly.coefficient(term.0) != 0
                };
                if let Some(&(column, sign)) = b.poly.terms.iter().find(shared) {
                    reduced.poly =
                        reduced.poly.combine(1, &b.poly, -reduced.poly.coefficient(column) * sign);
                    if !reduced.poly.is_tame() {
                        break;
                    }
                    combined.push(reduced.clone());
                }
            }
        }
        self.product(&combined, false)
    }

    /// The cases of `cofactor`'s sign, each with what it says of `var * cofactor`.
    fn signs(&mut self, var: Var, cofactor: Poly) -> Vec<Formula> {
        let size = Poly::from(var);
        let mut cases = Vec::new();
        if self.signed.contains(&var) {
            cases.push(Formula::less(&size, &Poly::default()));
        }
        for sign in [1, -1] {
            let excess = cofactor.scaled(sign).offset(-1);
            let product = excess.times(&size).map_or(Formula::TRUE, Formula::NonNegative);
            cases.push(Formula::All(vec![Formula::NonNegative(excess), product]));
        }
        let product = cofactor.times(&size).map_or(Formula::TRUE, Formula::Zero);
        let zero = Formula::Zero(cofactor.clone());
        cases.push(if cofactor.is_linear() { zero } else { Formula::All(vec![zero, product]) });
        self.split.push((var, cofactor));
        cases
    }
}

/// The polynomial without its common divisor, and with a positive first coefficient.
fn primitive(mut poly: Poly) -> Poly {
    poly.shrink(poly::gcd(poly.content(), poly.constant));
    if poly.terms.first().is_some_and(|term| term.1 < 0) { poly.scaled(-1) } else { poly }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds(formula: &Formula, values: &[i128]) -> bool {
        let value = |poly: &Poly| {
            let product = |m| factors(m).map(|var| values[var.0 as usize - 1]).product::<i128>();
            poly.constant + poly.terms.iter().map(|&(m, c)| c * product(m)).sum::<i128>()
        };
        match formula {
            Formula::NonNegative(poly) => value(poly) >= 0,
            Formula::Zero(poly) => value(poly) == 0,
            Formula::All(parts) => parts.iter().all(|part| holds(part, values)),
            Formula::Any(parts) => parts.iter().any(|part| holds(part, values)),
        }
    }

    #[test]
    fn refutes_only_what_exhaustive_search_refutes() {
        let mut seed = 1u64;
        let mut random = move |below: i128| {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            i128::from(seed >> 33) % below
        };
        let (mut refuted, mut unsatisfiable) = (0, 0);
        for _ in 0..1500 {
            let mut atom = || {
                let mut poly = Poly::from(random(13) - 6);
                for _ in 0..3 {
                    let mut term = Poly::from(Var(random(4) as u16 + 1));
                    if random(4) == 0 {
                        term = term.times(&Var(random(2) as u16 + 1).into()).unwrap();
                    }
                    poly = poly.combine(1, &term, random(9) - 4);
                }
                if random(3) == 0 { Formula::Zero(poly) } else { Formula::NonNegative(poly) }
            };
            let formula =
                Formula::All(vec![atom(), atom(), atom(), Formula::Any(vec![atom(), atom()])]);
            let mut problem = Problem::default();
            problem.assert(formula.clone(), 0);
            problem.may_be_negative(Var(2));
            for (var, low) in [(1, 0), (2, -2), (3, 0), (4, 0)] {
                problem.bound(Poly::from(Var(var)).offset(-low));
                problem.bound(Poly::from(low + 3).minus(&Var(var).into()));
            }
            let solvable =
                (0..256).any(|n| holds(&formula, &[n & 3, (n >> 2 & 3) - 2, n >> 4 & 3, n >> 6]));
            let verdict = problem.refute(&mut 0, 100_000);
            assert!(!(solvable && verdict.is_some()), "{formula:?}");
            unsatisfiable += usize::from(!solvable);
            refuted += usize::from(verdict.is_some());
        }
        assert!(refuted * 2 > unsatisfiable, "{refuted} of {unsatisfiable}");
    }
}
