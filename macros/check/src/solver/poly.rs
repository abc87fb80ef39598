//! Polynomials with integer coefficients.

/// Past this, a coefficient could overflow in one more product, so its constraint is dropped.
const TAME: i128 = 1 << 58;
const VAR_BITS: u32 = 12;

/// An unknown integer, numbered from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Var(pub u16);

impl Var {
    pub const LIMIT: usize = 1 << VAR_BITS;
}

/// A product of up to five variables, packed in order. The empty product is 0.
pub(crate) type Monomial = u64;

pub(crate) fn factors(mut monomial: Monomial) -> impl Iterator<Item = Var> {
    std::iter::from_fn(move || {
        let var = (monomial != 0).then_some(Var((monomial % Var::LIMIT as u64) as u16));
        monomial >>= VAR_BITS;
        var
    })
}

pub(crate) fn is_linear(monomial: Monomial) -> bool {
    monomial >> VAR_BITS == 0
}

fn product(a: Monomial, b: Monomial) -> Option<Monomial> {
    if a == 0 || b == 0 {
        return Some(a | b);
    }
    let mut vars: Vec<Var> = factors(a).chain(factors(b)).collect();
    vars.sort_unstable();
    (vars.len() <= 5).then(|| vars.iter().fold(0, |all, var| all << VAR_BITS | u64::from(var.0)))
}

/// The monomial with one factor removed, if it has that factor.
pub(crate) fn without(monomial: Monomial, var: Var) -> Option<Monomial> {
    let mut shift = 0;
    while shift < 60 && monomial >> shift != 0 {
        if (monomial >> shift) % Var::LIMIT as u64 == var.0 as u64 {
            return Some(monomial >> (shift + VAR_BITS) << shift | monomial & ((1 << shift) - 1));
        }
        shift += VAR_BITS;
    }
    None
}

pub(crate) fn gcd(a: i128, b: i128) -> i128 {
    let (mut a, mut b) = (if a < 0 { -a } else { a } as u64, if b < 0 { -b } else { b } as u64);
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a as i128
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Poly {
    /// Sorted by monomial, with no zero coefficient.
    pub terms: Vec<(Monomial, i128)>,
    pub constant: i128,
}

impl From<i128> for Poly {
    fn from(constant: i128) -> Poly {
        Poly { terms: Vec::new(), constant }
    }
}

impl From<Var> for Poly {
    fn from(var: Var) -> Poly {
        Poly::monomial(var.0.into(), 1)
    }
}

impl Poly {
    pub fn monomial(monomial: Monomial, coefficient: i128) -> Poly {
        match monomial {
            0 => coefficient.into(),
            _ => Poly { terms: vec![(monomial, coefficient)], constant: 0 },
        }
    }

    pub fn as_constant(&self) -> Option<i128> {
        if self.terms.is_empty() { Some(self.constant) } else { None }
    }

    pub fn is_linear(&self) -> bool {
        self.terms.last().is_none_or(|term| is_linear(term.0))
    }

    pub fn is_tame(&self) -> bool {
        let (terms, mut at) = (&self.terms[..], 0);
        while at < terms.len() && -TAME < terms[at].1 && terms[at].1 < TAME {
            at += 1;
        }
        at == terms.len() && -TAME < self.constant && self.constant < TAME
    }

    pub fn coefficient(&self, monomial: Monomial) -> i128 {
        let (terms, mut at) = (&self.terms[..], 0);
        while at < terms.len() {
            if terms[at].0 == monomial {
                return terms[at].1;
            }
            at += 1;
        }
        0
    }

    /// `scale * self + other_scale * other`, all four being tame.
    pub fn combine(&self, scale: i128, other: &Poly, other_scale: i128) -> Poly {
        let (a, b) = (&self.terms[..], &other.terms[..]);
        let mut terms = Vec::with_capacity(a.len() + b.len());
        let (mut i, mut j) = (0, 0);
        while i < a.len() || j < b.len() {
            let monomial =
                if j == b.len() || i < a.len() && a[i].0 < b[j].0 { a[i].0 } else { b[j].0 };
            let mut coefficient = 0;
            if i < a.len() && a[i].0 == monomial {
                coefficient = a[i].1 * scale;
                i += 1;
            }
            if j < b.len() && b[j].0 == monomial {
                coefficient += b[j].1 * other_scale;
                j += 1;
            }
            if coefficient != 0 {
                terms.push((monomial, coefficient));
            }
        }
        Poly { terms, constant: self.constant * scale + other.constant * other_scale }
    }

    pub fn plus(&self, other: &Poly) -> Poly {
        self.combine(1, other, 1)
    }

    pub fn minus(&self, other: &Poly) -> Poly {
        self.combine(1, other, -1)
    }

    pub fn scaled(&self, scale: i128) -> Poly {
        self.combine(scale, &Poly::default(), 0)
    }

    pub fn offset(&self, by: i128) -> Poly {
        Poly { terms: self.terms.clone(), constant: self.constant + by }
    }

    /// The product of two tame polynomials, unless it is too large.
    pub fn times(&self, other: &Poly) -> Option<Poly> {
        if self.terms.len() * other.terms.len() > 64 {
            return None;
        }
        let mut result = self.scaled(other.constant);
        for &(b, scale) in &other.terms {
            result = result.plus(&Poly::monomial(b, 1).scaled(self.constant * scale));
            for &(a, coefficient) in &self.terms {
                result = result.plus(&Poly::monomial(product(a, b)?, coefficient * scale));
            }
        }
        Some(result)
    }

    pub fn mentions(&self, var: Var) -> bool {
        let (terms, mut at) = (&self.terms[..], 0);
        while at < terms.len() {
            let monomial = terms[at].0;
            if monomial == var.0 as u64
                || monomial >> VAR_BITS != 0 && without(monomial, var).is_some()
            {
                return true;
            }
            at += 1;
        }
        false
    }

    /// The `q` and `r` of `self = var * q + r`.
    pub fn divide(&self, var: Var) -> (Poly, Poly) {
        let (mut quotient, mut rest) = (Poly::default(), Poly::from(self.constant));
        for &(monomial, coefficient) in &self.terms {
            match without(monomial, var) {
                Some(0) => quotient.constant = coefficient,
                Some(others) => quotient = quotient.plus(&Poly::monomial(others, coefficient)),
                None => rest.terms.push((monomial, coefficient)),
            }
        }
        (quotient, rest)
    }

    pub fn substitute(&self, var: Var, value: &Poly) -> Option<Poly> {
        let (mut quotient, rest) = self.divide(var);
        if let Some(scale) = quotient.as_constant() {
            return Some(rest.combine(1, value, scale)).filter(Poly::is_tame);
        }
        if quotient.mentions(var) {
            quotient = quotient.substitute(var, value)?;
        }
        Some(rest.plus(&quotient.times(value)?)).filter(Poly::is_tame)
    }

    /// The greatest common divisor of the coefficients, the constant aside.
    pub fn content(&self) -> i128 {
        let (terms, mut divisor, mut at) = (&self.terms[..], 0, 0);
        while at < terms.len() && divisor != 1 {
            divisor = gcd(terms[at].1, divisor);
            at += 1;
        }
        divisor
    }

    /// Divides by a divisor of the coefficients, rounding the constant down.
    pub fn shrink(&mut self, divisor: i128) {
        if divisor > 1 {
            self.terms.iter_mut().for_each(|term| term.1 /= divisor);
            self.constant = self.constant.div_euclid(divisor);
        }
    }
}
