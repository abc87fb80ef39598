//! Sets of 32-bit integers, and what a shader's arithmetic makes of them.

named_enum! {
    /// A type of 32-bit integer.
    pub enum Word {
        /// `u32`
        Unsigned,
        /// `i32`
        Signed,
    }
}

named_enum! {
    /// A function of two sets. It gives at least all that it could give for their members.
    pub enum Operation {
        /// `a + b`, wrapping.
        Add,
        /// `a - b`, wrapping.
        Subtract,
        /// `a * b`, wrapping.
        Multiply,
        /// `a / b`, where a zero divisor counts as 1.
        Divide,
        /// `a % b`, likewise.
        Remainder,
        /// `a << b`
        ShiftLeft,
        /// `a >> b`
        ShiftRight,
        /// `a & b`
        And,
        /// `a | b`, or `a ^ b`.
        Or,
        /// The less of the two.
        Min,
        /// The greater of the two.
        Max,
        /// Either of the two.
        Either,
        /// `a`, given `a < b`.
        Below,
        /// `a`, given `a <= b`.
        AtMost,
        /// `a`, given `a > b`.
        Above,
        /// `a`, given `a >= b`.
        AtLeast,
        /// `a`, given `a == b`.
        Equal,
        /// `a`, given `a != b`.
        Except,
    }
}

/// The integers from `low` to `high` that are a multiple of `stride` apart. Both ends are members.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Numbers {
    low: i64,
    high: i64,
    /// Zero if there are fewer than two.
    stride: i64,
}

fn gcd(a: i64, b: i64) -> i64 {
    match b {
        0 => a.abs(),
        1 => 1,
        _ => gcd(b, a % b),
    }
}

impl Word {
    /// Every value of the type.
    pub const fn all(self) -> Numbers {
        match self {
            Self::Unsigned => Numbers::between(0, u32::MAX as i64),
            Self::Signed => Numbers::between(i32::MIN as i64, i32::MAX as i64),
        }
    }

    /// What the type makes of the integers from `low` to `high`.
    fn wrap(self, low: i128, high: i128, stride: i64) -> Numbers {
        let all = self.all();
        let shift = (low - i128::from(all.low)) >> 32 << 32;
        match high - shift <= all.high.into() {
            true => Numbers::every(stride, (low - shift) as i64, (high - shift) as i64),
            false => all,
        }
    }
}

impl Numbers {
    /// The values of code that no thread reaches.
    pub const NONE: Self = Self { low: 1, high: 0, stride: 0 };

    /// The integers from `low` to `high`, inclusive.
    pub const fn between(low: i64, high: i64) -> Self {
        Self::every(1, low, high)
    }

    /// `low`, and each `stride`th integer after it up to `high`.
    pub const fn every(stride: i64, low: i64, high: i64) -> Self {
        if low > high {
            Self::NONE
        } else if stride == 0 || high - low < stride {
            Self { low, high: low, stride: 0 }
        } else {
            Self { low, high: high - (high - low) % stride, stride }
        }
    }

    /// The arguments of [`Self::every`].
    pub const fn parts(self) -> [i64; 3] {
        [self.stride, self.low, self.high]
    }

    /// Whether it has no members.
    pub const fn is_empty(self) -> bool {
        self.low > self.high
    }

    fn within(self, low: i64, high: i64) -> Self {
        let stride = self.stride.max(1);
        let skipped = ((low - self.low).max(0) + stride - 1) / stride;
        Self::every(self.stride, self.low + skipped * stride, self.high.min(high))
    }

    pub(crate) fn join(self, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return if self.is_empty() { other } else { self };
        }
        let stride = gcd(gcd(self.stride, other.stride), self.low - other.low);
        Self::every(stride, self.low.min(other.low), self.high.max(other.high))
    }

    /// Both sets, and all of the type beyond each end at which `other` is the longer.
    pub(crate) fn widen(self, other: Self, word: Word) -> Self {
        let (both, all) = (self.join(other), word.all());
        if both == self || self.is_empty() {
            return both;
        }
        let lowest = all.low + (both.low - all.low) % both.stride;
        let low = if both.low < self.low { lowest } else { both.low };
        Self::every(both.stride, low, if both.high > self.high { all.high } else { both.high })
    }

    /// `word` is the type of the result.
    pub fn apply(self, operation: Operation, word: Word, other: Self) -> Self {
        use Operation::*;
        let (a, b) = (self, other);
        let (is_natural, is_shift) = (a.low >= 0 && b.low >= 0, b.low >= 0 && b.high < 32);
        let powers = || Self::between(1 << b.low, 1 << b.high);
        let both_strides = || gcd(a.stride, b.stride);
        match operation {
            Either => a.join(b),
            _ if a.is_empty() || b.is_empty() => Self::NONE,
            Add => word.wrap((a.low + b.low).into(), (a.high + b.high).into(), both_strides()),
            Subtract => word.wrap((a.low - b.high).into(), (a.high - b.low).into(), both_strides()),
            Multiply => a.multiply(word, b),
            Divide if is_natural => {
                let is_exact = b.stride == 0 && b.low > 0 && a.stride % b.low == 0;
                let stride = if is_exact { a.stride / b.low } else { 1 };
                Self::every(stride, a.low / b.high.max(1), a.high / b.low.max(1))
            }
            Remainder if is_natural && a.high < b.low => a,
            Remainder if is_natural => Self::between(0, a.high.min(b.high.max(1) - 1)),
            ShiftLeft if is_shift => a.multiply(word, powers()),
            ShiftRight if is_shift => a.apply(Divide, word, powers()),
            And if a.low >= 0 || b.low >= 0 => {
                let highest = |set: Self| if set.low >= 0 { set.high } else { i64::MAX };
                let stride = if b.stride == 0 { b.low & -b.low } else { 1 };
                Self::every(stride, 0, highest(a).min(highest(b)))
            }
            Or if is_natural => {
                let all_ones = (a.high.max(b.high) as u64 + 1).next_power_of_two() as i64 - 1;
                Self::between(0, all_ones.min(a.high + b.high))
            }
            Divide | Remainder | ShiftLeft | ShiftRight | And | Or => word.all(),
            Min => a.join(b).within(i64::from(i32::MIN), a.high.min(b.high)),
            Max => a.join(b).within(a.low.max(b.low), u32::MAX.into()),
            Below => a.within(a.low, b.high - 1),
            AtMost => a.within(a.low, b.high),
            Above => a.within(b.low + 1, a.high),
            AtLeast => a.within(b.low, a.high),
            Equal => a.within(b.low, b.high),
            Except if b.stride != 0 => a,
            Except => {
                a.within(a.low + i64::from(a.low == b.low), a.high - i64::from(a.high == b.low))
            }
        }
    }

    fn multiply(self, word: Word, other: Self) -> Self {
        let times = |a: i64, b: i64| i128::from(a) * i128::from(b);
        let [p, q, r, s] = [
            times(self.low, other.low),
            times(self.low, other.high),
            times(self.high, other.low),
            times(self.high, other.high),
        ];
        // Each stride divides the distance between two products, which fits unless they wrap.
        let steps =
            [(self.stride, other.low), (other.stride, self.low), (self.stride, other.stride)];
        let stride = steps.iter().fold(0, |all, &(a, b)| gcd(a.checked_mul(b).unwrap_or(1), all));
        word.wrap(p.min(q).min(r).min(s), p.max(q).max(r).max(s), stride)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Named;

    fn members(set: Numbers) -> impl Iterator<Item = i64> {
        (set.low..=set.high).step_by(set.stride.max(1) as usize)
    }

    fn contains(set: Numbers, value: i64) -> bool {
        (set.low..=set.high).contains(&value) && (value - set.low) % set.stride.max(1) == 0
    }

    /// What a device may give, which is nothing where a condition fails.
    fn results(operation: Operation, word: Word, a: i64, b: i64) -> Vec<i64> {
        use Operation::*;
        let (given, divisor) =
            (|holds: bool| Vec::from_iter(holds.then_some(a)), if b == 0 { 1 } else { b });
        let results = match operation {
            Add => vec![a + b],
            Subtract => vec![a - b],
            Multiply => vec![a.wrapping_mul(b)],
            Divide => vec![a / divisor],
            Remainder => vec![a % divisor],
            ShiftLeft => vec![a << (b & 31)],
            ShiftRight => vec![a >> (b & 31)],
            And => vec![a & b],
            Or => vec![a | b, a ^ b],
            Min => vec![a.min(b)],
            Max => vec![a.max(b)],
            Either => vec![a, b],
            Below => given(a < b),
            AtMost => given(a <= b),
            Above => given(a > b),
            AtLeast => given(a >= b),
            Equal => given(a == b),
            Except => given(a != b),
        };
        let wrap = |value: i64| {
            if word == Word::Signed { (value as i32).into() } else { i64::from(value as u32) }
        };
        results.into_iter().map(wrap).collect()
    }

    /// Small sets at each place where arithmetic changes its ways.
    fn sets(word: Word) -> Vec<Numbers> {
        let all = word.all();
        let lows = [
            all.low,
            all.low + 1,
            -7,
            -1,
            0,
            1,
            2,
            6,
            30,
            65_535,
            (1 << 31) - 3,
            all.high - 8,
            all.high,
        ];
        let shapes = [(0, 0), (1, 1), (1, 3), (2, 4), (4, 8), (3, 6), (1 << 30, 1 << 31)];
        let sets = lows
            .iter()
            .flat_map(|&low| shapes.map(|(stride, span)| Numbers::every(stride, low, low + span)));
        sets.filter(|set| all.low <= set.low && set.high <= all.high).collect()
    }

    #[test]
    fn every_result_is_in_the_set_that_is_given_for_it() {
        for &word in Word::ALL {
            let sets = sets(word);
            for (&a, &b) in sets.iter().flat_map(|a| sets.iter().map(move |b| (a, b))) {
                for &operation in Operation::ALL {
                    let set = a.apply(operation, word, b);
                    assert_eq!(word.all().join(set), word.all(), "{a:?} {operation:?} {b:?}");
                    for (x, y) in members(a).flat_map(|x| members(b).map(move |y| (x, y))) {
                        for result in results(operation, word, x, y) {
                            assert!(
                                contains(set, result),
                                "{a:?} {operation:?} {b:?} lacks {result}"
                            );
                        }
                    }
                }
                let wide = a.widen(b, word);
                assert!(members(a).chain(members(b)).all(|value| contains(wide, value)));
            }
        }
    }

    #[test]
    fn a_stride_survives_arithmetic_and_a_bound() {
        let apply = |a: Numbers, operation, b| a.apply(operation, Word::Unsigned, b);
        let tiles = apply(Word::Unsigned.all(), Operation::Below, Numbers::between(100, 100));
        let starts = apply(tiles, Operation::Multiply, Numbers::between(8, 8));
        assert_eq!(
            apply(starts, Operation::Below, Numbers::between(64, 64)),
            Numbers::every(8, 0, 56)
        );
    }
}
