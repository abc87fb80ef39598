//! Ranges of 32-bit integers, which settle most bounds checks at compile time.

use super::fold;
use naga::{BinaryOperator as Op, Literal, Scalar};

/// The integers from `low` to `high`, inclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: i64,
    pub high: i64,
}

impl Interval {
    /// The range of a buffer's length.
    pub const LENGTH: Self = Self { low: 0, high: i32::MAX as i64 };

    /// The one value of a literal, if it is a 32-bit integer.
    pub fn of(literal: Literal) -> Option<Self> {
        let value = Self::all(literal.scalar()).and(fold::integer(literal))? as i64;
        Some(Self { low: value, high: value })
    }

    /// Every value of a type, if it is a 32-bit integer.
    pub fn all(scalar: Scalar) -> Option<Self> {
        match scalar {
            Scalar::U32 => Some(Self { low: 0, high: u32::MAX.into() }),
            Scalar::I32 => Some(Self { low: i32::MIN.into(), high: i32::MAX.into() }),
            _ => None,
        }
    }

    /// What both ranges hold. They are disjoint only in dead code, where either will do.
    pub fn meet(self, other: Self) -> Self {
        let both = Self { low: self.low.max(other.low), high: self.high.min(other.high) };
        if both.low <= both.high { both } else { self }
    }

    pub fn join(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn contains(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    /// The range of `self op other` in unbounded integers. It holds for a machine's too, if their
    /// type contains it.
    pub fn apply(self, op: Op, other: Self) -> Option<Self> {
        let (a, b) = (self, other);
        let natural = a.low >= 0 && b.low >= 0;
        let all_ones = |high: i64| (high as u64 + 1).next_power_of_two() as i64 - 1;
        let (low, high) = match op {
            Op::Add => (a.low + b.low, a.high + b.high),
            Op::Subtract => (a.low - b.high, a.high - b.low),
            Op::Multiply if natural => (a.low.checked_mul(b.low)?, a.high.checked_mul(b.high)?),
            Op::Divide if natural && b.low > 0 => (a.low / b.high, a.high / b.low),
            Op::Modulo if natural && b.low > 0 => (0, a.high.min(b.high - 1)),
            Op::And if natural => (0, a.high.min(b.high)),
            Op::And if b.low >= 0 => (0, b.high),
            Op::InclusiveOr | Op::ExclusiveOr if natural => (0, all_ones(a.high.max(b.high))),
            Op::ShiftRight if natural && b.high < 32 => (a.low >> b.high, a.high >> b.low),
            Op::ShiftLeft if natural && b.high < 31 => (a.low << b.low, a.high << b.high),
            _ => return None,
        };
        Some(Self { low, high })
    }
}
