//! Generics, traits, operators and closures.

use crate::support::gpu;
use laneguard::prelude::*;

same_on_device! {
    operators, trait_over_inherent, closures, returned_closures, own_iterator, const_generics, indexing,
    names_that_the_library_also_uses =>

    use core::ops::{Add, AddAssign, Index, IndexMut, Mul, Neg};

    #[derive(Clone, Copy, Default)]
    struct Complex<T>(T, T);

    impl<T: Add<Output = T>> Add for Complex<T> {
        type Output = Self;
        fn add(self, other: Self) -> Self {
            Self(self.0 + other.0, self.1 + other.1)
        }
    }

    impl<T: Copy + Mul<Output = T>> Mul<T> for Complex<T> {
        type Output = Self;
        fn mul(self, scale: T) -> Self::Output {
            Complex(self.0 * scale, self.1 * scale)
        }
    }

    impl Mul<Complex<i32>> for i32 {
        type Output = i32;
        fn mul(self, other: Complex<i32>) -> i32 {
            self * other.0 - other.1
        }
    }

    impl AddAssign<i32> for Complex<i32> {
        fn add_assign(&mut self, real: i32) {
            self.0 += real;
        }
    }

    impl Neg for Complex<i32> {
        type Output = Self;
        fn neg(self) -> Self {
            Self(-self.0, -self.1)
        }
    }

    impl From<u32> for Complex<i32> {
        fn from(x: u32) -> Self {
            Self((x % 10) as i32, (x % 7) as i32)
        }
    }

    pub fn operators(x: u32) -> u32 {
        let mut z: Complex<i32> = x.into();
        z += 3;
        (5 * (-z * 2 + Complex::default() + Complex::from(x / 3))) as u32
    }

    trait Measure {
        const UNIT: u32;
        fn count_ones(self) -> u32;
        fn scaled(self) -> u32 where Self: Sized {
            self.count_ones() * Self::UNIT
        }
    }

    impl Measure for u32 {
        const UNIT: u32 = 3;
        fn count_ones(self) -> u32 {
            self % 5 + 100
        }
    }

    fn measured<T: Measure + Copy>(value: T, plain: u32) -> u32 {
        value.count_ones() + value.scaled() + plain.count_ones() + T::UNIT
    }

    pub fn trait_over_inherent(x: u32) -> u32 {
        measured(x, x) + Measure::count_ones(x) + <u32 as Measure>::UNIT
    }

    fn twice(mut step: impl FnMut(u32) -> u32, x: u32) -> u32 {
        let once = step(x);
        step(once)
    }

    fn halve(x: u32) -> u32 {
        x / 2
    }

    pub fn closures(x: u32) -> u32 {
        let (mut calls, mut base) = (0, x % 10);
        let frozen = move |y: u32| y + base;
        base += 100;
        let mut counting = |y| {
            calls += 1;
            if y > 20 {
                return y;
            }
            twice(frozen, y)
        };
        let nested = twice(&mut counting, x % 30) + twice(|y| twice(halve, y), x);
        nested + calls + base
    }

    fn counter(mut next: u32) -> impl FnMut() -> u32 {
        move || {
            next += 2;
            next
        }
    }

    fn evens(below: u32) -> impl Iterator<Item = u32> {
        (0..below).filter(|n| n % 2 == 0)
    }

    pub fn returned_closures(x: u32) -> u32 {
        let mut next = counter(x % 10);
        next() * next() + evens(x % 9).map(|n| n * next()).sum::<u32>()
    }

    struct Digits(u32);

    impl Iterator for Digits {
        type Item = u32;
        fn next(&mut self) -> Option<u32> {
            let digit = (self.0 > 0).then_some(self.0 % 10)?;
            self.0 /= 10;
            Some(digit)
        }
    }

    pub fn own_iterator(x: u32) -> u32 {
        let mut total = Digits(x).max().unwrap_or(0);
        for (place, (digit, weight)) in Digits(x).zip([3, 5, 7]).enumerate() {
            total += place as u32 * digit * weight;
        }
        total
    }

    struct Ring<const N: usize> {
        cells: [u32; N],
    }

    impl<const N: usize> Ring<N> {
        const LAST: usize = N - 1;

        fn new(seed: u32) -> Self {
            Self { cells: core::array::from_fn(|i| seed % 9 + i as u32) }
        }
    }

    impl<const N: usize> Index<u32> for Ring<N> {
        type Output = u32;
        fn index(&self, at: u32) -> &u32 {
            &self.cells[at as usize % N]
        }
    }

    impl<const N: usize> IndexMut<u32> for Ring<N> {
        fn index_mut(&mut self, at: u32) -> &mut u32 {
            &mut self.cells[at as usize % N]
        }
    }

    fn last<const N: usize>(ring: &Ring<N>) -> u32 {
        ring.cells[Ring::<N>::LAST] * N as u32
    }

    pub fn const_generics(x: u32) -> u32 {
        last(&Ring::<3>::new(x)) + last::<{ 2 + 3 }>(&Ring::new(x))
    }

    trait Lanes {
        fn with(self, lane: usize, value: u32) -> u32;
        fn next_or(&self) -> u32 {
            0
        }
    }

    impl Lanes for laneguard::glam::UVec2 {
        fn with(self, lane: usize, value: u32) -> u32 {
            self[lane] + value
        }
    }

    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    struct Rank(u32);

    impl Rank {
        fn cmp(&self, other: &Self) -> core::cmp::Ordering {
            other.0.cmp(&self.0)
        }
    }

    fn is_below<T: Ord>(a: T, b: T) -> bool {
        a.cmp(&b).is_lt()
    }

    pub fn names_that_the_library_also_uses(x: u32) -> u32 {
        let pair = laneguard::glam::uvec2(1, 2);
        let greatest = (0..3).map(|i| Rank(x % 7 * i % 5)).max().map_or(0, |rank| rank.0);
        let orders = is_below(Rank(x), Rank(9)) as u32 + 2 * Rank(x).cmp(&Rank(9)).is_lt() as u32;
        pair.with(1, x % 3) + pair.next_or() + 10 * greatest + 100 * orders
    }

    pub fn indexing(x: u32) -> u32 {
        let mut ring = Ring::<4>::new(x);
        ring[x] += 50;
        ring[x / 2] + ring[1]
    }
}

#[kernel(workgroup_size = 32, instances(T = [u32, f32], N = [2, 3]))]
fn sum_runs<T: Copy + Default + core::ops::AddAssign, const N: usize>(
    t: Thread,
    input: &[[T; N]],
    sums: &mut [T],
) {
    let i = t.global_index();
    if i < sums.len() {
        let mut sum = T::default();
        input[i].iter().for_each(|&value| sum += value);
        sums[i] = sum;
    }
}

#[test]
fn generic_kernel_has_each_listed_instance() -> Result<(), laneguard::Error> {
    let gpu = gpu();
    let (mut integers, mut floats) = (gpu.zeroed(2)?, gpu.zeroed(1)?);
    sum_runs(gpu.threads(2), &gpu.upload(&[[1u32, 2], [3, 4]])?, &mut integers)?;
    sum_runs(gpu.threads(1), &gpu.upload(&[[0.5f32, 1.0, 2.0]])?, &mut floats)?;
    assert_eq!((integers.read()?, floats.read()?), (vec![3, 7], vec![3.5]));
    assert!(sum_runs::wgsl::<f32, 3>().contains("array<f32, 3>"));
    assert_eq!(sum_runs::layout::<u32, 2>().workgroup_size, [32, 1, 1]);
    Ok(())
}
