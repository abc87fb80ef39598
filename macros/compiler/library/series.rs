// Power series, and from them the functions of `f64`, which no GPU has.

fn polynomial<T>(x: T, terms: usize, coefficient: impl Fn(usize) -> T) -> T {
    let mut total = coefficient(terms - 1);
    raw_unroll(terms - 1, |i| total = total * x + coefficient(terms - 2 - i));
    total
}
fn inverse_factorial<T>(n: usize) -> T {
    let mut product: T = 1.0;
    raw_unroll(n, |i| product *= (i + 1) as T);
    1.0 / product
}
fn exp_m1_series<T>(x: T, terms: usize) -> T { x * polynomial::<T>(x, terms, |i| inverse_factorial::<T>(i + 1)) }
// The sum of `squareⁱ / (2i + 1)`, which is in both `atan` and `atanh`.
fn odd_series<T>(square: T, terms: usize) -> T { polynomial::<T>(square, terms, |i| 1.0 / (2 * i + 1) as T) }
fn ln_1p_series<T>(x: T, terms: usize) -> T {
    let ratio: T = x / (2.0 + x);
    2.0 * ratio * odd_series(ratio * ratio, terms)
}

// `exp(x) * 2^exponent` for a small `x`, in two steps so that neither factor overflows.
fn scaled_exp(x: f64, exponent: f64) -> f64 {
    let two_to = |n: i32| f64::from_bits(((n + 1023) as u64) << 52u32);
    let whole = exponent as i32;
    (1.0 + exp_m1_series(x, 13)) * two_to(whole >> 1u32) * two_to(whole - (whole >> 1u32))
}

// `ln(m) * per_nat + e * per_bit`, where `x` is `m * 2^e` with `m` near 1.
fn logarithm(x: f64, per_nat: f64, per_bit: f64) -> f64 {
    let tiny = x < f64::MIN_POSITIVE;
    let bits = raw_select(tiny, x * 18446744073709551616.0, x).to_bits() as i64;
    let exponent = (bits - f64::FRAC_1_SQRT_2.to_bits() as i64) >> 52u32;
    let near_one = f64::from_bits((bits - (exponent << 52u32)) as u64);
    let result = ln_1p_series(near_one - 1.0, 11) * per_nat + (exponent as i32 - raw_select(tiny, 64, 0)) as f64 * per_bit;
    let at_limit = raw_select(x == 0.0, f64::NEG_INFINITY, raw_select(x < 0.0, f64::NAN, x));
    raw_select((x > 0.0) & x.is_finite(), result, at_limit)
}

// The sine of `x` plus `quarters` right angles. The right angle is in three parts, each short enough
// that its multiples are exact up to about a million.
fn turned_sine(x: f64, quarters: i32) -> f64 {
    let turns = raw_round_ties_even(x * f64::FRAC_2_PI);
    let rest = raw_fma(turns, -6.077100506303966e-11, raw_fma(turns, -1.5707963267341256, x));
    let rest = raw_fma(turns, -2.0222662487959506e-21, rest);
    let sine = rest * polynomial::<f64>(-rest * rest, 9, |i| inverse_factorial::<f64>(2 * i + 1));
    let cosine = polynomial::<f64>(-rest * rest, 9, |i| inverse_factorial::<f64>(2 * i));
    let quadrant = (turns - 4.0 * raw_floor(turns * 0.25)) as i32 + quarters;
    let size = raw_select(quadrant & 1 == 0, sine, cosine);
    raw_select(quadrant & 2 == 0, size, -size)
}

impl f64 {
    fn pow_of_positive(self, n: f64) -> f64 { (n * self.log2()).exp2() }
    fn atan2_off_axis(self, other: f64) -> f64 {
        let slope = raw_select(raw_abs(self) == raw_abs(other), 1.0, raw_abs(self / other));
        raw_select(other < 0.0, f64::PI - slope.atan(), slope.atan()).copysign(self)
    }

    pub fn exp(self) -> f64 {
        let x = self.clamp(-750.0, 750.0);
        let exponent = raw_round_ties_even(x * f64::LOG2_E);
        scaled_exp(raw_fma(exponent, -1.9082149292705877e-10, raw_fma(exponent, -0.6931471803691238, x)), exponent)
    }
    pub fn exp2(self) -> f64 {
        let x = self.clamp(-1100.0, 1100.0);
        let exponent = raw_round_ties_even(x);
        scaled_exp((x - exponent) * f64::LN_2, exponent)
    }
    pub fn exp_m1(self) -> f64 { raw_select(raw_abs(self) < 0.34, exp_m1_series(self, 13), self.exp() - 1.0) }
    pub fn ln(self) -> f64 { logarithm(self, 1.0, f64::LN_2) }
    pub fn log2(self) -> f64 { logarithm(self, f64::LOG2_E, 1.0) }
    pub fn ln_1p(self) -> f64 { raw_select(raw_abs(self) < 0.29, ln_1p_series(self, 11), (1.0 + self).ln()) }
    pub fn sin(self) -> f64 { turned_sine(self, 0) }
    pub fn cos(self) -> f64 { turned_sine(self, 1) }
    pub fn tan(self) -> f64 { self.sin() / self.cos() }
    pub fn atan(self) -> f64 {
        let size = raw_abs(self);
        let (steep, middling) = (size > 1.0 + f64::SQRT_2, size > f64::SQRT_2 - 1.0);
        let rest = raw_select(steep, -1.0 / size, raw_select(middling, (size - 1.0) / (size + 1.0), size));
        let start = raw_select(steep, f64::FRAC_PI_2, raw_select(middling, f64::FRAC_PI_4, 0.0));
        (start + rest * odd_series(-rest * rest, 21)).copysign(self)
    }
    pub fn asin(self) -> f64 { self.atan2(raw_sqrt((1.0 - self) * (1.0 + self))) }
    pub fn acos(self) -> f64 { raw_sqrt((1.0 - self) * (1.0 + self)).atan2(self) }
    pub fn sinh(self) -> f64 {
        let grown = raw_abs(self).exp_m1();
        (0.5 * (grown + raw_select(grown > 1e20, 1.0, grown / (grown + 1.0)))).copysign(self)
    }
    pub fn cosh(self) -> f64 {
        let grown = raw_abs(self).exp();
        0.5 * (grown + 1.0 / grown)
    }
    pub fn tanh(self) -> f64 {
        let grown = (2.0 * raw_abs(self.clamp(-25.0, 25.0))).exp_m1();
        (grown / (grown + 2.0)).copysign(self)
    }
    pub fn asinh(self) -> f64 {
        let size = raw_abs(self);
        (size + size / (1.0f64.hypot(1.0 / size) + 1.0 / size)).ln_1p().copysign(self)
    }
    pub fn acosh(self) -> f64 { (self - 1.0 + raw_sqrt(self - 1.0) * raw_sqrt(self + 1.0)).ln_1p() }
    pub fn atanh(self) -> f64 {
        let size = raw_abs(self);
        (0.5 * (2.0 * size / (1.0 - size)).ln_1p()).copysign(self)
    }
}
