use bytemuck::Pod;
use laneguard::algo::{self, Number, Order};
use laneguard::{Error, Gpu};

use super::{Outcome, assert_same, at_some_lengths, devices, list_of, random, random_as};
use super::{random_starts, random_wide, ranges};

fn permuted<T: Copy>(items: &[T], order: &[u32]) -> Vec<T> {
    order.iter().map(|&i| items[i as usize]).collect()
}

fn order_by<K: Ord>(len: usize, key: impl Fn(usize) -> K) -> Vec<u32> {
    let mut order = Vec::from_iter(0..len as u32);
    order.sort_by_key(|&i| key(i as usize));
    order
}

/// `rank` gives the order that is expected.
fn check_pairs<K: Number, V: Pod + PartialEq + std::fmt::Debug, R: Ord>(
    gpu: &Gpu,
    (keys, values): (&[K], &[V]),
    order: Order,
    rank: impl Fn(K) -> R,
) -> Outcome {
    let expected = order_by(keys.len(), |i| rank(keys[i]));
    let (mut sorted, mut moved) = (gpu.upload(keys)?, gpu.upload(values)?);
    algo::sort_pairs_with(&mut sorted, &mut moved, order)?;
    assert_same(gpu, &moved.read()?, &permuted(values, &expected));
    let words = |keys: &[K]| bytemuck::cast_slice::<K, u32>(keys).to_vec();
    assert_same(gpu, &words(&sorted.read()?), &words(&permuted(keys, &expected)));
    Ok(())
}

#[test]
fn wide_keys_sort_stably() -> Outcome {
    at_some_lengths(|gpu, len, seed| {
        let keys = random_wide::<i64>(len, seed);
        if seed % 2 == 0 {
            return check_pairs(gpu, (&keys, &random(len, 1)), Order::RISING, |key| key);
        }
        let (mut sorted, mut expected) = (gpu.upload(&keys)?, keys);
        algo::sort(&mut sorted)?;
        expected.sort();
        assert_same(gpu, &sorted.read()?, &expected);
        Ok(())
    })
}

#[test]
fn every_order_and_size_of_value() -> Outcome {
    use std::cmp::Reverse;
    let (gpu, len) = (&devices()[0], 3_500);
    let (words, wide) = (random(len, 1), random_wide::<u64>(len, 2));
    let floats =
        Vec::from_iter(wide.iter().map(|&bits| f64::from_bits(bits | bits << 52 & 1 << 62)));
    let total = |key: f64| key.to_bits() as i64 ^ ((key.to_bits() as i64 >> 63) as u64 >> 1) as i64;
    check_pairs(gpu, (&words, &wide), Order::FALLING, Reverse)?;
    check_pairs(
        gpu,
        (&words, &random_wide::<[u32; 3]>(len, 3)),
        Order::RISING.bits(5..11),
        |key| key >> 5 & 63,
    )?;
    check_pairs(
        gpu,
        (&words, &random_wide::<[u32; 5]>(len, 4)),
        Order::FALLING.bits(12..32),
        |key| Reverse(key >> 12),
    )?;
    check_pairs(
        gpu,
        (&words, &random_as(len, 5, |word| [word as u8; 3])),
        Order::RISING.bits(32..32),
        |_| 0,
    )?;
    check_pairs(gpu, (&floats, &random_as(len, 6, |word| word as u16)), Order::FALLING, |key| {
        Reverse(total(key))
    })?;
    check_pairs(gpu, (&wide, &wide), Order::RISING.bits(24..40), |key| key >> 24 & 0xffff)?;
    let beyond = algo::sort_with(&mut gpu.upload(&words)?, Order::RISING.bits(0..33));
    assert!(matches!(beyond, Err(Error::Unsupported { .. })));
    Ok(())
}

#[test]
fn positions_come_in_order_and_need_no_check() -> Outcome {
    at_some_lengths(|gpu, len, seed| {
        let keys = random_wide::<i32>(len, seed);
        let (unsorted, mut order) = (gpu.upload(&keys)?, gpu.zeroed(len)?);
        algo::argsort(&unsorted, &mut order)?;
        assert_same(gpu, &order.read()?, &order_by(len, |i| keys[i]));
        assert_same(gpu, &unsorted.read()?, &keys);
        Ok(())
    })?;
    let (gpu, keys) = (Gpu::new()?, random_wide::<u64>(300, 1));
    let mut order = gpu.zeroed(300)?;
    algo::argsort_with(&gpu.upload(&keys)?, &mut order, Order::FALLING.bits(8..48))?;
    let checks = gpu.checks_made();
    algo::scatter(&gpu.upload(&keys)?, &order, &mut gpu.zeroed(300)?)?;
    assert_eq!(order.read()?, order_by(300, |i| !keys[i] >> 8 & 0xff_ffff_ffff));
    assert_eq!(gpu.checks_made(), checks);
    Ok(())
}

#[test]
fn the_greatest_come_first_and_the_first_wins_a_tie() -> Outcome {
    fn check<K: Number + Ord>(gpu: &Gpu, values: &[K], wanted: usize) -> Outcome {
        let mut best = gpu.zeroed(wanted)?;
        algo::top_k(&gpu.upload(values)?, &mut best)?;
        let order = order_by(values.len(), |i| std::cmp::Reverse(values[i]));
        assert_same(gpu, &best.read()?, &order[..wanted]);
        Ok(())
    }
    at_some_lengths(|gpu, len, seed| match seed % 3 {
        0 => check(gpu, &random_wide::<i64>(len, seed), len.min(100)),
        1 => check(gpu, &random(len, seed), len.min(1000)),
        _ => check(gpu, &random_wide::<i32>(len, seed), len.div_ceil(5)),
    })?;
    let gpu = Gpu::new()?;
    let (mut two, mut three) = (gpu.zeroed(2)?, gpu.zeroed(3)?);
    algo::top_k(&gpu.upload(&[-1.5f32, -7.0, -0.5])?, &mut two)?;
    assert_eq!(two.read()?, [2, 0]);
    assert!(matches!(algo::top_k(&two, &mut three), Err(Error::Length { .. })));
    algo::top_k(&list_of(&gpu, &[1, 2], 9)?, &mut two)?;
    assert_eq!(two.read()?, [1, 0]);
    algo::top_k(&list_of(&gpu, &[1, 2], 9)?, &mut three)?;
    assert!(three.read().unwrap_err().to_string().contains("only 2 values"));
    Ok(())
}

#[test]
fn each_segment_is_sorted_by_itself() -> Outcome {
    fn check<K: Number + Ord + std::fmt::Debug>(
        gpu: &Gpu,
        keys: &[K],
        seed: u64,
        has_values: bool,
    ) -> Outcome {
        let (starts, mut order) =
            (random_starts(keys.len(), seed), Vec::from_iter(0..keys.len() as u32));
        let (mut sorted, mut values, table) =
            (gpu.upload(keys)?, gpu.upload(&order)?, gpu.upload(&starts)?);
        ranges(&starts).for_each(|range| order[range].sort_by_key(|&i| keys[i as usize]));
        if has_values {
            algo::segmented_sort_pairs(&mut sorted, &mut values, &table)?;
            assert_same(gpu, &values.read()?, &order);
        } else {
            algo::segmented_sort(&mut sorted, &table)?;
        }
        assert_same(gpu, &sorted.read()?, &permuted(keys, &order));
        Ok(())
    }
    at_some_lengths(|gpu, len, seed| {
        check(gpu, &random_wide::<i32>(len, seed), seed, seed % 4 < 2)
    })?;
    check(&devices()[0], &random_wide::<u64>(900, 1), 3, true)
}

#[test]
fn lists_are_sorted_up_to_their_length() -> Outcome {
    let (gpu, words) = (&devices()[0], random_as(700, 1, |word| word % 300));
    let (list, expected) = (|| list_of(gpu, &words, 4000), order_by(700, |i| words[i]));
    let (mut keys, mut order) = (list()?, gpu.zeroed(4000)?);
    algo::argsort_with(&keys, &mut order, Order::RISING.bits(0..24))?;
    assert_eq!(order.read()?[..700], expected);

    let mut values = gpu.upload(&Vec::from_iter((0..4000).map(|i| [i; 4])))?;
    algo::sort_pairs(&mut keys, &mut values)?;
    let moved = Vec::from_iter(values.read()?.into_iter().map(|value| value[3]));
    assert_eq!(moved, Vec::from_iter(expected.iter().copied().chain(700..4000)));

    let mut keys = list()?;
    algo::segmented_sort(&mut keys, &list_of(gpu, &[0, 700], 5)?)?;
    assert_eq!(keys.read()?, permuted(&words, &expected));

    let (mut wide, mut ones) = (gpu.append_buffer(4000)?, gpu.append_buffer(4000)?);
    let numbers = Vec::from_iter(words.iter().zip(0..).map(|(&word, i)| u64::from(word) << 31 | i));
    algo::run_lengths(&gpu.upload(&numbers)?, &mut wide, &mut ones)?;
    algo::sort_pairs(&mut wide, &mut ones)?;
    assert_eq!(wide.read()?, permuted(&numbers, &expected));
    Ok(())
}
