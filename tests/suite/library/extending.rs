//! A user's types and traits, meeting the library's.

use super::harness::rows;

#[laneguard::gpu]
pub mod own {
    use core::cmp::Ordering;
    use core::iter::Sum;
    use core::ops::{Deref, DerefMut, Index, IndexMut, Mul};
    use laneguard::glam::Vec3;

    /// The positions of the bits that are set.
    pub struct Bits(pub u32);

    impl Iterator for Bits {
        type Item = u32;

        fn next(&mut self) -> Option<u32> {
            let lowest = (self.0 != 0).then(|| self.0.trailing_zeros())?;
            self.0 &= self.0 - 1;
            Some(lowest)
        }

        fn size_hint(&self) -> (usize, Option<usize>) {
            (self.0.count_ones() as usize, Some(self.0.count_ones() as usize))
        }
    }

    impl DoubleEndedIterator for Bits {
        fn next_back(&mut self) -> Option<u32> {
            let highest = self.0.checked_ilog2()?;
            self.0 ^= 1 << highest;
            Some(highest)
        }
    }

    impl ExactSizeIterator for Bits {}

    /// Ordered by its last digit first.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Digits(pub u32);

    impl Ord for Digits {
        fn cmp(&self, other: &Self) -> Ordering {
            (self.0 % 10, self.0).cmp(&(other.0 % 10, other.0))
        }
    }

    impl PartialOrd for Digits {
        fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
            Some(self.cmp(other))
        }
    }

    impl Sum for Digits {
        fn sum<I: Iterator<Item = Self>>(items: I) -> Self {
            items.fold(Self::default(), |a, b| Self(a.0 + b.0 % 10))
        }
    }

    impl From<u32> for Digits {
        fn from(value: u32) -> Self {
            Self(value * 3)
        }
    }

    impl Mul<Digits> for Vec3 {
        type Output = f32;

        fn mul(self, digits: Digits) -> f32 {
            self.z * digits.0 as f32
        }
    }

    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    pub struct Entry(pub Digits, pub u32);

    pub struct Table(pub [u32; 8]);

    impl Index<(usize, usize)> for Table {
        type Output = u32;

        fn index(&self, (row, column): (usize, usize)) -> &u32 {
            &self.0[row * 4 + column]
        }
    }

    impl IndexMut<(usize, usize)> for Table {
        fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut u32 {
            &mut self.0[row * 4 + column]
        }
    }

    pub struct Prefix(pub [u32; 8], pub usize);

    impl Deref for Prefix {
        type Target = [u32];

        fn deref(&self) -> &[u32] {
            &self.0[..self.1]
        }
    }

    impl DerefMut for Prefix {
        fn deref_mut(&mut self) -> &mut [u32] {
            &mut self.0[..self.1]
        }
    }

    pub struct Boxed<T>(pub T);

    impl<T> Deref for Boxed<T> {
        type Target = T;

        fn deref(&self) -> &T {
            &self.0
        }
    }

    impl<T> DerefMut for Boxed<T> {
        fn deref_mut(&mut self) -> &mut T {
            &mut self.0
        }
    }

    impl<'a> IntoIterator for &'a Table {
        type Item = &'a u32;
        type IntoIter = core::slice::Iter<'a, u32>;

        fn into_iter(self) -> Self::IntoIter {
            self.0[4..].iter()
        }
    }

    pub trait Spread: Iterator<Item = u32> + Sized {
        fn spread(self) -> u32 {
            let (low, high) = self.fold((u32::MAX, 0), |(low, high), x| (x.min(low), x.max(high)));
            high.saturating_sub(low)
        }
    }

    impl<I: Iterator<Item = u32>> Spread for I {}

    pub fn multiples(items: &[u32], of: u32) -> impl Iterator<Item = u32> + '_ {
        items.iter().copied().filter(move |item| item.is_multiple_of(of))
    }

    pub fn total<T: Copy + Sum<T>>(items: &[T]) -> T {
        items.iter().copied().sum()
    }

    pub fn widened(item: impl Into<u64>) -> u64 {
        item.into() << 33
    }

    pub fn checked(value: u32) -> Result<u32, Digits> {
        Ok(value.checked_sub(40).ok_or(value)? + 1)
    }
}

agree!(own_impls using super::own, exact, rows(|random| random.u32(0..100)), |all: [u32; 8]| {
    use laneguard::glam::Vec3;
    let (digits, n) = (all.map(Digits), all[0] as usize % 8);
} [
    each(Bits(all[0]).map(|bit| bit * 2).zip(Bits(all[1]).rev())),
    each(Bits(all[0]).enumerate().rev()),
    Bits(all[0]).skip(1).len(),
    Bits(all[0]).max(),
    Bits(all[0]).chain(3..5).spread(),
    digits.iter().max().map(|best| best.0),
    digits[0].min(digits[1]).0,
    { let mut sorted = digits; sorted.sort(); sorted.map(|item| item.0) },
    digits.iter().map(|&item| Entry(item, n as u32)).min().map(|entry| entry.0.0),
    (total(&digits).0, total(&all)),
    Into::<Digits>::into(all[0]).0,
    checked(all[0]).map_err(|error| error.0),
    (Vec3::ONE * digits[0]),
    { let mut table = Table(all); table[(n / 4, n % 4)] += 5; (table[(0, 1)], each(&table)) },
    { let mut prefix = Prefix(all, n); prefix.reverse(); (prefix.len(), each(prefix.iter())) },
    { let mut prefix = Prefix(all, n + 1); prefix[n] += 1; total(&prefix) },
    { let mut inner = Boxed(Entry(digits[0], 1)); inner.1 += 2; inner.0.1 += 3; (*inner).0.0 + inner.1 },
    each(multiples(&all, 3)),
    widened(all[0] as u8),
]);
