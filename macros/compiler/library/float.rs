// Floats. A GPU may assume that there are no NaNs or infinities, so the tests for them read bits.

// The bits of the nearest `f32`, which has the same sign and is a NaN just when `x` is.
fn single_bits<T>(x: T) -> u32 { raw_bitcast(x as f32) }

// `a % b`, exactly, by long division of the significands.
fn float_remainder<T>(a: T, b: T) -> T {
    if raw_bits::<T>() == 64 {
        f64::from_bits(remainder_of_bits((a as f64).to_bits(), (b as f64).to_bits(), 52)) as T
    } else {
        f32::from_bits(remainder_of_bits(single_bits(a), single_bits(b), 23)) as T
    }
}

fn remainder_of_bits<U>(a: U, b: U, fraction_bits: u32) -> U {
    let one = (1 as U) << fraction_bits;
    let magnitude = U::MAX >> 1u32;
    let infinity = magnitude & !(one - 1);
    let (x, y) = (a & magnitude, b & magnitude);
    if (y == 0) | (x >= infinity) | (y > infinity) {
        return infinity | (one >> 1u32);
    }
    if x < y {
        return a;
    }
    // Subnormals share the least exponent, and lack the leading one.
    let x_exponent = raw_max((x >> fraction_bits) as u32, 1) - 1;
    let y_exponent = raw_max((y >> fraction_bits) as u32, 1) - 1;
    let divisor = y - ((y_exponent as U) << fraction_bits);
    let spare = U::BITS - 1 - fraction_bits;
    let gap = x_exponent - y_exponent;
    let mut rest = raw_remainder((x - ((x_exponent as U) << fraction_bits)) << (gap % spare), divisor);
    for _ in 0..gap / spare {
        rest = raw_remainder(rest << spare, divisor);
    }
    let shift = raw_min(rest.leading_zeros() - spare, y_exponent);
    let result = (rest << shift) + (((y_exponent - shift) as U) << fraction_bits);
    (a & !magnitude) | raw_select(rest == 0, 0, result)
}

pub enum FpCategory {
    Nan,
    Infinite,
    Zero,
    Subnormal,
    Normal,
}

impl<T: Float> T {
    pub const MIN: T = raw_min_value();
    pub const MAX: T = raw_max_value();
    pub const INFINITY: T = f32::from_bits(0x7f80_0000) as T;
    pub const NEG_INFINITY: T = f32::from_bits(0xff80_0000) as T;
    pub const NAN: T = f32::from_bits(0x7fc0_0000) as T;
    pub const RADIX: u32 = 2;

    pub const PI: T = 3.14159265358979323846264338327950288;
    pub const TAU: T = 6.28318530717958647692528676655900577;
    pub const E: T = 2.71828182845904523536028747135266250;
    pub const GOLDEN_RATIO: T = 1.618033988749894848204586834365638118;
    pub const EULER_GAMMA: T = 0.577215664901532860606512090082402431;
    pub const FRAC_PI_2: T = 1.57079632679489661923132169163975144;
    pub const FRAC_PI_3: T = 1.04719755119659774615421446109316763;
    pub const FRAC_PI_4: T = 0.785398163397448309615660845819875721;
    pub const FRAC_PI_6: T = 0.52359877559829887307710723054658381;
    pub const FRAC_PI_8: T = 0.39269908169872415480783042290993786;
    pub const FRAC_1_PI: T = 0.318309886183790671537767526745028724;
    pub const FRAC_2_PI: T = 0.636619772367581343075535053490057448;
    pub const FRAC_2_SQRT_PI: T = 1.12837916709551257389615890312154517;
    pub const SQRT_2: T = 1.41421356237309504880168872420969808;
    pub const FRAC_1_SQRT_2: T = 0.707106781186547524400844362104849039;
    pub const LN_2: T = 0.693147180559945309417232121458176568;
    pub const LN_10: T = 2.30258509299404568401799145468436421;
    pub const LOG2_E: T = 1.44269504088896340735992468100189214;
    pub const LOG2_10: T = 3.32192809488736234787031942948939018;
    pub const LOG10_E: T = 0.434294481903251827651128918916605082;
    pub const LOG10_2: T = 0.301029995663981195213738894724493027;

    pub fn is_nan(self) -> bool { single_bits(self) & 0x7fff_ffff > 0x7f80_0000 }
    pub fn is_infinite(self) -> bool {
        if raw_bits::<T>() == 64 { raw_abs(self) > T::MAX } else { single_bits(self) & 0x7fff_ffff == 0x7f80_0000 }
    }
    pub fn is_finite(self) -> bool {
        if raw_bits::<T>() == 64 { raw_abs(self) <= T::MAX } else { single_bits(self) & 0x7fff_ffff < 0x7f80_0000 }
    }
    pub fn is_subnormal(self) -> bool {
        let doubled = self.to_bits() << 1u32;
        (doubled != 0) & (doubled < T::MIN_POSITIVE.to_bits() << 1u32)
    }
    pub fn is_normal(self) -> bool { self.is_finite() & (raw_abs(self) >= T::MIN_POSITIVE) }
    pub fn classify(self) -> FpCategory {
        if self.is_nan() {
            FpCategory::Nan
        } else if self.is_infinite() {
            FpCategory::Infinite
        } else if self.is_subnormal() {
            FpCategory::Subnormal
        } else if self == 0.0 {
            FpCategory::Zero
        } else {
            FpCategory::Normal
        }
    }
    pub fn is_sign_negative(self) -> bool { single_bits(self) >= 0x8000_0000 }
    pub fn is_sign_positive(self) -> bool { single_bits(self) < 0x8000_0000 }
    pub fn total_cmp(&self, other: &T) -> Ordering {
        let key = |x: T| {
            let bits = x.to_bits().cast_signed();
            bits ^ shift_in_zeros(bits >> (raw_bits::<T>() - 1), 1)
        };
        let (a, b) = (key(*self), key(*other));
        ordering_of(a < b, a > b)
    }
    pub fn next_up(self) -> T {
        let bits = self.to_bits();
        let next = raw_select(bits << 1u32 == 0, 1, raw_select(self.is_sign_negative(), bits - 1, bits + 1));
        T::from_bits(raw_select(self.is_nan() | (bits == T::INFINITY.to_bits()), bits, next))
    }
    pub fn next_down(self) -> T {
        let bits = self.to_bits();
        let least = 1 | (1 as <T as Width>::AsUnsigned) << (raw_bits::<T>() - 1);
        let next = raw_select(bits << 1u32 == 0, least, raw_select(self.is_sign_negative(), bits + 1, bits - 1));
        T::from_bits(raw_select(self.is_nan() | (bits == T::NEG_INFINITY.to_bits()), bits, next))
    }

    pub fn abs(self) -> T { raw_abs(self) }
    pub fn copysign(self, sign: T) -> T {
        if raw_bits::<T>() == 64 {
            raw_select(sign.is_sign_negative(), -raw_abs(self), raw_abs(self))
        } else {
            // FXC fails on `|` here, if either float is a negation.
            f32::from_bits((single_bits(self) & 0x7fff_ffff) ^ (single_bits(sign) & 0x8000_0000)) as T
        }
    }
    pub fn signum(self) -> T { raw_select(self.is_nan(), self, raw_select(self.is_sign_negative(), -1.0, 1.0)) }
    pub fn min(self, other: T) -> T {
        raw_select(self.is_nan(), other, raw_select(other.is_nan(), self, raw_min(self, other)))
    }
    pub fn max(self, other: T) -> T {
        raw_select(self.is_nan(), other, raw_select(other.is_nan(), self, raw_max(self, other)))
    }
    pub fn clamp(self, min: T, max: T) -> T {
        assert!(min <= max, "`clamp` needs min <= max, and neither to be NaN");
        raw_select(self.is_nan(), self, raw_min(raw_max(self, min), max))
    }
    pub fn midpoint(self, other: T) -> T {
        let small = raw_max(raw_abs(self), raw_abs(other)) <= T::MAX * 0.5;
        raw_select(small, (self + other) * 0.5, self * 0.5 + other * 0.5)
    }

    pub fn floor(self) -> T { raw_floor(self) }
    pub fn ceil(self) -> T { raw_ceil(self) }
    pub fn trunc(self) -> T {
        // lavapipe's own, and its rounding to even, leave a large `f64` as it is.
        if raw_bits::<T>() == 64 { raw_select(self < 0.0, raw_ceil(self), raw_floor(self)) } else { raw_trunc(self) }
    }
    pub fn fract(self) -> T { self - self.trunc() }
    pub fn round_ties_even(self) -> T {
        if raw_bits::<T>() != 64 {
            return raw_round_ties_even(self);
        }
        raw_select(raw_abs(self.fract()) == 0.5, 2.0 * (self * 0.5).round(), self.round())
    }
    pub fn round(self) -> T {
        let whole = self.trunc();
        raw_select(raw_abs(self - whole) >= 0.5, whole + raw_select(self < 0.0, -1.0, 1.0), whole)
    }
    pub fn div_euclid(self, rhs: T) -> T {
        let quotient = (self / rhs).trunc();
        raw_select(self % rhs < 0.0, raw_select(rhs > 0.0, quotient - 1.0, quotient + 1.0), quotient)
    }
    pub fn rem_euclid(self, rhs: T) -> T {
        let remainder = self % rhs;
        raw_select(remainder < 0.0, remainder + raw_abs(rhs), remainder)
    }

    pub fn mul_add(self, a: T, b: T) -> T { raw_fma(self, a, b) }
    pub fn recip(self) -> T { 1.0 / self }
    pub fn sqrt(self) -> T { raw_sqrt(self) }
    pub fn to_degrees(self) -> T { self * 57.2957795130823208767981548141051703 }
    pub fn to_radians(self) -> T { self * (T::PI / 180.0) }
    pub fn powi(self, n: i32) -> T {
        let result = power(self, n.unsigned_abs());
        raw_select(n < 0, 1.0 / result, result)
    }
    pub fn hypot(self, other: T) -> T {
        // Scaling by a power of two is exact, and keeps the squares in range.
        let big = power(2.0 as T, if raw_bits::<T>() == 64 { 20 } else { 3 });
        let (limit, far) = (power(big, 20), power(big, 30));
        let larger = raw_max(raw_abs(self), raw_abs(other));
        let scale = raw_select(larger > limit, 1.0 / far, raw_select(larger < 1.0 / limit, far, 1.0));
        let (a, b) = (self * scale, other * scale);
        raw_select(self.is_infinite() | other.is_infinite(), T::INFINITY, raw_sqrt(a * a + b * b) / scale)
    }
    pub fn cbrt(self) -> T {
        let size = raw_abs(self);
        let guess = size.pow_of_positive(1.0 / 3.0);
        let root = guess + (size / (guess * guess) - guess) / 3.0;
        raw_select((size == 0.0) | !self.is_finite(), self, root.copysign(self))
    }
    pub fn powf(self, n: T) -> T {
        let size = raw_abs(self);
        let whole = n.trunc() == n;
        let odd = whole & ((n * 0.5).trunc() != n * 0.5);
        let at_limit = (size == 0.0) | self.is_infinite() | n.is_infinite();
        let limit = raw_select((size > 1.0) == (n > 0.0), T::INFINITY, 0.0);
        let magnitude = raw_select(size == 1.0, 1.0, raw_select(at_limit, limit, size.pow_of_positive(n)));
        let signed = raw_select(odd & self.is_sign_negative(), -magnitude, magnitude);
        let undefined = self.is_nan() | n.is_nan() | ((self < 0.0) & !whole & !at_limit);
        raw_select((n == 0.0) | (self == 1.0), 1.0, raw_select(undefined, T::NAN, signed))
    }

    pub fn log10(self) -> T { self.log2() * T::LOG10_2 }
    pub fn log(self, base: T) -> T { self.log2() / base.log2() }
    pub fn sin_cos(self) -> (T, T) { (self.sin(), self.cos()) }
    pub fn atan2(self, other: T) -> T {
        let on_axis = raw_select(other.is_sign_negative(), T::PI, 0.0).copysign(self);
        raw_select((self == 0.0) & !other.is_nan(), on_axis, self.atan2_off_axis(other))
    }
}

impl f32 {
    pub const EPSILON: f32 = 1.1920929e-7;
    pub const MIN_POSITIVE: f32 = 1.17549435e-38;
    pub const MANTISSA_DIGITS: u32 = 24;
    pub const DIGITS: u32 = 6;
    pub const MIN_EXP: i32 = -125;
    pub const MAX_EXP: i32 = 128;
    pub const MIN_10_EXP: i32 = -37;
    pub const MAX_10_EXP: i32 = 38;

    fn pow_of_positive(self, n: f32) -> f32 { raw_pow(self, n) }
    fn atan2_off_axis(self, other: f32) -> f32 { raw_atan2(self, other) }
    pub fn exp(self) -> f32 { raw_exp(self) }
    pub fn exp2(self) -> f32 { raw_exp2(self) }
    pub fn ln(self) -> f32 { raw_ln(self) }
    pub fn log2(self) -> f32 { raw_log2(self) }
    pub fn sin(self) -> f32 { raw_sin(self) }
    pub fn cos(self) -> f32 { raw_cos(self) }
    pub fn tan(self) -> f32 { raw_tan(self) }
    pub fn asin(self) -> f32 { raw_asin(self) }
    pub fn acos(self) -> f32 { raw_acos(self) }
    pub fn atan(self) -> f32 { raw_atan(self) }
    pub fn sinh(self) -> f32 { raw_sinh(self) }
    pub fn cosh(self) -> f32 { raw_cosh(self) }
    pub fn acosh(self) -> f32 { raw_acosh(self) }
    pub fn atanh(self) -> f32 { raw_atanh(self) }
    pub fn asinh(self) -> f32 { raw_asinh(raw_abs(self)).copysign(self) }
    // Some GPUs divide two overflowed exponentials.
    pub fn tanh(self) -> f32 { raw_select(raw_abs(self) > 20.0, 1.0f32.copysign(self), raw_tanh(self)) }
    pub fn exp_m1(self) -> f32 { raw_select(raw_abs(self) < 0.25, exp_m1_series(self, 7), self.exp() - 1.0) }
    pub fn ln_1p(self) -> f32 { raw_select(raw_abs(self) < 0.3, ln_1p_series(self, 5), (1.0 + self).ln()) }
}

impl f64 {
    pub const EPSILON: f64 = 2.2204460492503131e-16;
    pub const MIN_POSITIVE: f64 = 2.2250738585072014e-308;
    pub const MANTISSA_DIGITS: u32 = 53;
    pub const DIGITS: u32 = 15;
    pub const MIN_EXP: i32 = -1021;
    pub const MAX_EXP: i32 = 1024;
    pub const MIN_10_EXP: i32 = -307;
    pub const MAX_10_EXP: i32 = 308;
}

impl f16 {
    pub const EPSILON: f16 = f16::from_bits(0x1400);
    pub const MIN_POSITIVE: f16 = f16::from_bits(0x0400);
    pub const MIN_POSITIVE_SUBNORMAL: f16 = f16::from_bits(0x0001);
    pub const MAX_SUBNORMAL: f16 = f16::from_bits(0x03ff);
    pub const ZERO: f16 = f16::from_bits(0);
    pub const NEG_ZERO: f16 = f16::from_bits(0x8000);
    pub const ONE: f16 = f16::from_bits(0x3c00);
    pub const NEG_ONE: f16 = f16::from_bits(0xbc00);
    pub const MANTISSA_DIGITS: u32 = 11;
    pub const DIGITS: u32 = 3;
    pub const MIN_EXP: i32 = -13;
    pub const MAX_EXP: i32 = 16;
    pub const MIN_10_EXP: i32 = -4;
    pub const MAX_10_EXP: i32 = 4;

    pub fn from_f32(value: f32) -> f16 { value as f16 }
    pub fn from_f32_const(value: f32) -> f16 { value as f16 }
    pub fn from_f64(value: f64) -> f16 { value as f16 }
    pub fn from_f64_const(value: f64) -> f16 { value as f16 }
    pub fn to_f32(self) -> f32 { self as f32 }
    pub fn to_f32_const(self) -> f32 { self as f32 }
    pub fn to_f64(self) -> f64 { self as f64 }
    pub fn to_f64_const(self) -> f64 { self as f64 }
}
