// Integer arithmetic.

fn unless_overflowed<T>(outcome: (T, bool)) -> Option<T> { (!outcome.1).then_some(outcome.0) }
fn division_overflows<T>(a: T, b: T) -> bool { raw_is_signed::<T>() && ((a == T::MIN) & (b == !0)) }
fn can_divide<T>(a: T, b: T) -> bool { (b != 0) & !division_overflows(a, b) }
// `b`, or 1 in place of the -1 that would overflow.
fn wrapping_divisor<T>(a: T, b: T) -> T { raw_select(division_overflows(a, b), 1, b) }
// The limit on the side of a result's true sign.
fn limit_toward<T>(negative: bool) -> T { raw_select(negative, T::MIN, T::MAX) }

// By squaring. The low bits are unrolled, so that a small constant exponent leaves only products.
fn power<T>(base: T, exponent: u32) -> T {
    let mut result = 1u32 as T;
    let mut square = base;
    raw_unroll(5, |bit| {
        result = raw_select((exponent >> bit) & 1 != 0, result * square, result);
        square = square * square;
    });
    if exponent >= 32 {
        for bit in 5..32 - exponent.leading_zeros() {
            result = raw_select((exponent >> bit) & 1 != 0, result * square, result);
            square = square * square;
        }
    }
    result
}

impl<T: Int> T {
    pub const MIN: T = raw_min_value();
    pub const MAX: T = raw_max_value();

    pub fn min_value() -> T { T::MIN }
    pub fn max_value() -> T { T::MAX }
    pub fn min(self, other: T) -> T { raw_min(self, other) }
    pub fn max(self, other: T) -> T { raw_max(self, other) }
    pub fn clamp(self, min: T, max: T) -> T {
        assert!(min <= max, "`clamp` needs min <= max");
        raw_min(raw_max(self, min), max)
    }
    pub fn abs_diff(self, other: T) -> <T as Width>::AsUnsigned {
        (raw_max(self, other) - raw_min(self, other)) as <T as Width>::AsUnsigned
    }
    pub fn midpoint(self, other: T) -> T {
        let floor = (self & other) + ((self ^ other) >> 1u32);
        if raw_is_signed::<T>() { floor + ((floor < 0) as T & (self ^ other)) } else { floor }
    }
    pub fn pow(self, exponent: u32) -> T { power(self, exponent) }
    pub fn div_euclid(self, rhs: T) -> T {
        let quotient = self / rhs;
        if !raw_is_signed::<T>() {
            return quotient;
        }
        raw_select(self - quotient * rhs < 0, raw_select(rhs > 0, quotient - 1, quotient + 1), quotient)
    }
    pub fn rem_euclid(self, rhs: T) -> T {
        let remainder = self % rhs;
        if raw_is_signed::<T>() { raw_select(remainder < 0, remainder + raw_abs(rhs), remainder) } else { remainder }
    }
    pub fn isqrt(self) -> T {
        assert!(self >= 0, "the argument of an integer square root cannot be negative");
        let mut rest = self;
        let mut root: T = 0;
        for digit in 0..T::BITS / 2 {
            let bit = (1 as T) << (T::BITS - 2 - 2 * digit);
            let fits = rest - root >= bit && rest >= root;
            rest = raw_select(fits, rest - root - bit, rest);
            root = (root >> 1u32) + raw_select(fits, bit, 0);
        }
        root
    }
    pub fn ilog2(self) -> u32 {
        assert!(self > 0, "the argument of an integer logarithm must be positive");
        T::BITS - 1 - self.leading_zeros()
    }
    pub fn ilog10(self) -> u32 { self.ilog(10) }
    pub fn ilog(self, base: T) -> u32 {
        assert!(base >= 2, "the base of an integer logarithm must be at least 2");
        let mut rest = self;
        let mut digits = 0u32;
        for _ in 0..self.ilog2() {
            if rest < base {
                break;
            }
            rest = raw_divide(rest, base);
            digits += 1;
        }
        digits
    }

    pub fn wrapping_add(self, rhs: T) -> T { self + rhs }
    pub fn wrapping_sub(self, rhs: T) -> T { self - rhs }
    pub fn wrapping_mul(self, rhs: T) -> T { self * rhs }
    pub fn wrapping_neg(self) -> T { (0 as T) - self }
    pub fn wrapping_shl(self, rhs: u32) -> T { self << rhs }
    pub fn wrapping_shr(self, rhs: u32) -> T { self >> rhs }
    pub fn wrapping_pow(self, exponent: u32) -> T { power(self, exponent) }
    pub fn wrapping_div(self, rhs: T) -> T { self / wrapping_divisor(self, rhs) }
    pub fn wrapping_rem(self, rhs: T) -> T { self % wrapping_divisor(self, rhs) }
    pub fn wrapping_div_euclid(self, rhs: T) -> T { self.div_euclid(wrapping_divisor(self, rhs)) }
    pub fn wrapping_rem_euclid(self, rhs: T) -> T { self.rem_euclid(wrapping_divisor(self, rhs)) }
    pub fn unbounded_shl(self, rhs: u32) -> T { raw_select(rhs < T::BITS, self << rhs, 0) }
    pub fn unbounded_shr(self, rhs: u32) -> T {
        if raw_is_signed::<T>() { self >> raw_min(rhs, T::BITS - 1) } else { raw_select(rhs < T::BITS, self >> rhs, 0) }
    }

    pub fn overflowing_add(self, rhs: T) -> (T, bool) {
        let sum = self + rhs;
        (sum, if raw_is_signed::<T>() { (sum < self) != (rhs < 0) } else { self > T::MAX - rhs })
    }
    pub fn overflowing_sub(self, rhs: T) -> (T, bool) {
        let difference = self - rhs;
        (difference, if raw_is_signed::<T>() { (difference > self) != (rhs < 0) } else { self < rhs })
    }
    pub fn overflowing_mul(self, rhs: T) -> (T, bool) {
        let product = self * rhs;
        let undone = raw_divide(product, raw_select(can_divide(product, rhs), rhs, 1));
        (product, division_overflows(self, rhs) | ((rhs != 0) & (undone != self)))
    }
    pub fn overflowing_neg(self) -> (T, bool) { (0 as T).overflowing_sub(self) }
    pub fn overflowing_shl(self, rhs: u32) -> (T, bool) { (self << rhs, rhs >= T::BITS) }
    pub fn overflowing_shr(self, rhs: u32) -> (T, bool) { (self >> rhs, rhs >= T::BITS) }
    pub fn overflowing_div(self, rhs: T) -> (T, bool) { (self.wrapping_div(rhs), division_overflows(self, rhs)) }
    pub fn overflowing_rem(self, rhs: T) -> (T, bool) { (self.wrapping_rem(rhs), division_overflows(self, rhs)) }
    pub fn overflowing_pow(self, exponent: u32) -> (T, bool) {
        let mut result: T = 1;
        let mut overflowed = false;
        for bit in (0..32 - exponent.leading_zeros()).rev() {
            let (square, first) = result.overflowing_mul(result);
            let (product, second) = square.overflowing_mul(raw_select((exponent >> bit) & 1 != 0, self, 1));
            result = product;
            overflowed = overflowed | first | second;
        }
        (result, overflowed)
    }

    pub fn checked_add(self, rhs: T) -> Option<T> { unless_overflowed(self.overflowing_add(rhs)) }
    pub fn checked_sub(self, rhs: T) -> Option<T> { unless_overflowed(self.overflowing_sub(rhs)) }
    pub fn checked_mul(self, rhs: T) -> Option<T> { unless_overflowed(self.overflowing_mul(rhs)) }
    pub fn checked_neg(self) -> Option<T> { unless_overflowed(self.overflowing_neg()) }
    pub fn checked_shl(self, rhs: u32) -> Option<T> { unless_overflowed(self.overflowing_shl(rhs)) }
    pub fn checked_shr(self, rhs: u32) -> Option<T> { unless_overflowed(self.overflowing_shr(rhs)) }
    pub fn checked_pow(self, exponent: u32) -> Option<T> { unless_overflowed(self.overflowing_pow(exponent)) }
    pub fn checked_div(self, rhs: T) -> Option<T> { can_divide(self, rhs).then(|| raw_divide(self, rhs)) }
    pub fn checked_rem(self, rhs: T) -> Option<T> { can_divide(self, rhs).then(|| raw_remainder(self, rhs)) }
    pub fn checked_div_euclid(self, rhs: T) -> Option<T> { can_divide(self, rhs).then(|| self.div_euclid(rhs)) }
    pub fn checked_rem_euclid(self, rhs: T) -> Option<T> { can_divide(self, rhs).then(|| self.rem_euclid(rhs)) }
    pub fn checked_ilog2(self) -> Option<u32> { (self > 0).then_some(T::BITS - 1 - self.leading_zeros()) }
    pub fn checked_ilog10(self) -> Option<u32> { (self > 0).then(|| self.ilog10()) }
    pub fn checked_ilog(self, base: T) -> Option<u32> { ((self > 0) & (base >= 2)).then(|| self.ilog(base)) }

    pub fn strict_add(self, rhs: T) -> T { self.checked_add(rhs).expect("attempt to add with overflow") }
    pub fn strict_sub(self, rhs: T) -> T { self.checked_sub(rhs).expect("attempt to subtract with overflow") }
    pub fn strict_mul(self, rhs: T) -> T { self.checked_mul(rhs).expect("attempt to multiply with overflow") }

    pub fn saturating_add(self, rhs: T) -> T {
        let (sum, overflowed) = self.overflowing_add(rhs);
        raw_select(overflowed, limit_toward(raw_is_signed::<T>() && rhs < 0), sum)
    }
    pub fn saturating_sub(self, rhs: T) -> T {
        if !raw_is_signed::<T>() {
            return raw_max(self, rhs) - rhs;
        }
        let (difference, overflowed) = self.overflowing_sub(rhs);
        raw_select(overflowed, limit_toward(rhs > 0), difference)
    }
    pub fn saturating_mul(self, rhs: T) -> T {
        let (product, overflowed) = self.overflowing_mul(rhs);
        raw_select(overflowed, limit_toward((self < 0) != (rhs < 0)), product)
    }
    pub fn saturating_div(self, rhs: T) -> T {
        raw_select(division_overflows(self, rhs), T::MAX, self.wrapping_div(rhs))
    }
    pub fn saturating_pow(self, exponent: u32) -> T {
        let (result, overflowed) = self.overflowing_pow(exponent);
        raw_select(overflowed, limit_toward((self < 0) & (exponent & 1 == 1)), result)
    }
}

impl<T: Signed> T {
    pub fn abs(self) -> T { raw_abs(self) }
    pub fn signum(self) -> T { raw_min(raw_max(self, -1), 1) }
    pub fn is_positive(self) -> bool { self > 0 }
    pub fn is_negative(self) -> bool { self < 0 }
    pub fn cast_unsigned(self) -> <T as Width>::AsUnsigned { self as <T as Width>::AsUnsigned }
    pub fn unsigned_abs(self) -> <T as Width>::AsUnsigned { raw_abs(self).cast_unsigned() }
    pub fn wrapping_abs(self) -> T { raw_abs(self) }
    pub fn overflowing_abs(self) -> (T, bool) { (raw_abs(self), self == T::MIN) }
    pub fn checked_abs(self) -> Option<T> { unless_overflowed(self.overflowing_abs()) }
    pub fn saturating_abs(self) -> T { raw_abs(raw_max(self, -T::MAX)) }
    pub fn saturating_neg(self) -> T { -raw_max(self, -T::MAX) }
    pub fn checked_isqrt(self) -> Option<T> { (self >= 0).then(|| self.isqrt()) }

    pub fn wrapping_add_unsigned(self, rhs: <T as Width>::AsUnsigned) -> T { self + rhs as T }
    pub fn wrapping_sub_unsigned(self, rhs: <T as Width>::AsUnsigned) -> T { self - rhs as T }
    pub fn overflowing_add_unsigned(self, rhs: <T as Width>::AsUnsigned) -> (T, bool) {
        (self + rhs as T, rhs > (T::MAX - self).cast_unsigned())
    }
    pub fn overflowing_sub_unsigned(self, rhs: <T as Width>::AsUnsigned) -> (T, bool) {
        (self - rhs as T, rhs > (self - T::MIN).cast_unsigned())
    }
    pub fn checked_add_unsigned(self, rhs: <T as Width>::AsUnsigned) -> Option<T> {
        unless_overflowed(self.overflowing_add_unsigned(rhs))
    }
    pub fn checked_sub_unsigned(self, rhs: <T as Width>::AsUnsigned) -> Option<T> {
        unless_overflowed(self.overflowing_sub_unsigned(rhs))
    }
    pub fn saturating_add_unsigned(self, rhs: <T as Width>::AsUnsigned) -> T {
        self.checked_add_unsigned(rhs).unwrap_or(T::MAX)
    }
    pub fn saturating_sub_unsigned(self, rhs: <T as Width>::AsUnsigned) -> T {
        self.checked_sub_unsigned(rhs).unwrap_or(T::MIN)
    }
}

impl<T: Unsigned> T {
    pub fn cast_signed(self) -> <T as Width>::AsSigned { self as <T as Width>::AsSigned }
    pub fn div_ceil(self, rhs: T) -> T { self / rhs + (raw_remainder(self, rhs) != 0) as T }
    pub fn is_multiple_of(self, rhs: T) -> bool { if rhs == 0 { self == 0 } else { raw_remainder(self, rhs) == 0 } }
    pub fn next_multiple_of(self, rhs: T) -> T { self.div_ceil(rhs) * rhs }
    pub fn checked_next_multiple_of(self, rhs: T) -> Option<T> {
        let remainder = self.checked_rem(rhs)?;
        self.checked_add(raw_select(remainder == 0, 0, rhs - remainder))
    }
    pub fn is_power_of_two(self) -> bool { self.count_ones() == 1 }
    pub fn next_power_of_two(self) -> T { raw_select(self <= 1, 1, (T::MAX >> (self - 1).leading_zeros()) + 1) }
    pub fn checked_next_power_of_two(self) -> Option<T> {
        let power = self.next_power_of_two();
        (power != 0).then_some(power)
    }
    pub fn carrying_add(self, rhs: T, carry: bool) -> (T, bool) {
        let (sum, first) = self.overflowing_add(rhs);
        let (sum, second) = sum.overflowing_add(carry as T);
        (sum, first | second)
    }
    pub fn borrowing_sub(self, rhs: T, borrow: bool) -> (T, bool) {
        let (difference, first) = self.overflowing_sub(rhs);
        let (difference, second) = difference.overflowing_sub(borrow as T);
        (difference, first | second)
    }
    pub fn carrying_mul(self, rhs: T, carry: T) -> (T, T) { self.carrying_mul_add(rhs, carry, 0) }
    // By halves, so that it needs no wider type.
    pub fn carrying_mul_add(self, rhs: T, carry: T, add: T) -> (T, T) {
        let half = T::BITS / 2;
        let mask = T::MAX >> half;
        let low = (self & mask) * (rhs & mask) + (carry & mask) + (add & mask);
        let cross = (self >> half) * (rhs & mask) + (carry >> half) + (low >> half);
        let middle = (self & mask) * (rhs >> half) + (add >> half) + (cross & mask);
        (self * rhs + carry + add, (self >> half) * (rhs >> half) + (cross >> half) + (middle >> half))
    }

    pub fn wrapping_add_signed(self, rhs: <T as Width>::AsSigned) -> T { self + rhs as T }
    pub fn wrapping_sub_signed(self, rhs: <T as Width>::AsSigned) -> T { self - rhs as T }
    pub fn overflowing_add_signed(self, rhs: <T as Width>::AsSigned) -> (T, bool) {
        let (sum, carried) = self.overflowing_add(rhs as T);
        (sum, carried != (rhs < 0))
    }
    pub fn overflowing_sub_signed(self, rhs: <T as Width>::AsSigned) -> (T, bool) {
        let (difference, borrowed) = self.overflowing_sub(rhs as T);
        (difference, borrowed != (rhs < 0))
    }
    pub fn checked_add_signed(self, rhs: <T as Width>::AsSigned) -> Option<T> {
        unless_overflowed(self.overflowing_add_signed(rhs))
    }
    pub fn checked_sub_signed(self, rhs: <T as Width>::AsSigned) -> Option<T> {
        unless_overflowed(self.overflowing_sub_signed(rhs))
    }
    pub fn saturating_add_signed(self, rhs: <T as Width>::AsSigned) -> T {
        let (sum, overflowed) = self.overflowing_add_signed(rhs);
        raw_select(overflowed, limit_toward(rhs < 0), sum)
    }
    pub fn saturating_sub_signed(self, rhs: <T as Width>::AsSigned) -> T {
        let (difference, overflowed) = self.overflowing_sub_signed(rhs);
        raw_select(overflowed, limit_toward(rhs > 0), difference)
    }
}
