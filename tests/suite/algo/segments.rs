use laneguard::{Error, Feature, Gpu, algo};

use super::{Outcome, assert_same, at_some_lengths, devices, list_of, random, random_as};
use super::{random_starts, ranges};
use crate::support::supports;

algo::operator! {
    /// Products of matrices, which do not commute, and are too large for shared memory's stage.
    mod product {
        pub type Item = [u32; 4];
        const IDENTITY: Item = [1, 0, 0, 1];
        fn combine(a: Item, b: Item) -> Item {
            let dot = |row: usize, column: usize| {
                a[row].wrapping_mul(b[column]).wrapping_add(a[row + 1].wrapping_mul(b[column + 2]))
            };
            [dot(0, 0), dot(0, 1), dot(2, 0), dot(2, 1)]
        }
    }
}

fn wide(len: usize, seed: u64) -> Vec<u64> {
    random_as(len, seed, |word| u64::from(word).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

fn total(terms: &[u64]) -> u64 {
    terms.iter().fold(0, |sum, term| sum.wrapping_add(*term))
}

fn running(terms: &[u64]) -> impl Iterator<Item = u64> {
    terms.iter().scan(0u64, |sum, term| Some(std::mem::replace(sum, sum.wrapping_add(*term))))
}

/// Keys whose runs are the segments, and those runs.
fn runs_of(len: usize, seed: u64) -> (Vec<u32>, Vec<u32>) {
    let mut starts = [&[0], &random_starts(len, seed)[..], &[len as u32]].concat();
    starts.dedup();
    (
        ranges(&starts).zip(0..).flat_map(|(range, run)| range.map(move |_| run % 3)).collect(),
        starts,
    )
}

#[test]
fn wide_numbers_add_up() -> Outcome {
    at_some_lengths(|gpu, len, seed| {
        let terms = wide(len, seed);
        let (input, mut sums) = (gpu.upload(&terms)?, gpu.zeroed(len)?);
        assert_eq!(algo::exclusive_scan_total(&input, &mut sums)?, total(&terms));
        assert_same(gpu, &sums.read()?, &Vec::from_iter(running(&terms)));
        Ok(())
    })?;
    let (gpu, mut sums) = (&devices()[0], devices()[0].zeroed(3)?);
    algo::inclusive_scan(&gpu.upload(&[-1i64 << 40, 5, -9])?, &mut sums)?;
    assert_eq!(sums.read()?, [-1 << 40, (-1 << 40) + 5, (-1 << 40) - 4]);
    if supports(gpu, Feature::F64) {
        assert_eq!(
            algo::sum(&gpu.upload(&[1.0 + 2f64.powi(-30); 4096])?)?,
            4096.0 + 2f64.powi(-18)
        );
    }
    Ok(())
}

#[test]
fn each_segment_is_added_up_by_itself() -> Outcome {
    at_some_lengths(|gpu, len, seed| {
        let (terms, starts) = (wide(len, seed), random_starts(len, seed));
        let narrow = Vec::from_iter(terms.iter().map(|&term| term as u32));
        let (table, mut sums, mut scanned) =
            (gpu.upload(&starts)?, gpu.zeroed(starts.len() - 1)?, gpu.zeroed(len)?);
        algo::segmented_sum(&gpu.upload(&narrow)?, &table, &mut sums)?;
        assert_same(
            gpu,
            &sums.read()?,
            &Vec::from_iter(ranges(&starts).map(|it| total(&terms[it]) as u32)),
        );

        algo::segmented_exclusive_scan(&gpu.upload(&terms)?, &table, &mut scanned)?;
        let all = [&[0], &starts[..], &[len as u32]].concat();
        assert_same(
            gpu,
            &scanned.read()?,
            &Vec::from_iter(ranges(&all).flat_map(|it| running(&terms[it]))),
        );
        Ok(())
    })
}

#[test]
fn each_run_of_keys_gets_one_item() -> Outcome {
    at_some_lengths(|gpu, len, seed| {
        let ((keys, starts), terms) = (runs_of(len, seed), wide(len, seed));
        let firsts = Vec::from_iter(ranges(&starts).map(|run| keys[run.start]));
        let (mut run_keys, mut sums) = (gpu.append_buffer(len)?, gpu.append_buffer(len)?);
        algo::sum_by_key(&gpu.upload(&keys)?, &gpu.upload(&terms)?, &mut run_keys, &mut sums)?;
        assert_same(gpu, &run_keys.read()?, &firsts);
        assert_same(
            gpu,
            &sums.read()?,
            &Vec::from_iter(ranges(&starts).map(|run| total(&terms[run]))),
        );

        let widen = |keys: &[u32]| Vec::from_iter(keys.iter().map(|&key| u64::from(key) << 31));
        let mut lengths = gpu.append_buffer(len)?;
        algo::run_lengths(&gpu.upload(&widen(&keys))?, &mut sums, &mut lengths)?;
        assert_same(gpu, &sums.read()?, &widen(&firsts));
        assert_same(
            gpu,
            &lengths.read()?,
            &Vec::from_iter(ranges(&starts).map(|run| run.len() as u32)),
        );
        Ok(())
    })
}

#[test]
fn an_operator_keeps_the_order_within_segments() -> Outcome {
    let multiply = |a: [u32; 4], b: &[u32; 4]| {
        let dot = |r: usize, c: usize| {
            a[r].wrapping_mul(b[c]).wrapping_add(a[r + 1].wrapping_mul(b[c + 2]))
        };
        [dot(0, 0), dot(0, 1), dot(2, 0), dot(2, 1)]
    };
    at_some_lengths(|gpu, len, seed| {
        // Their determinants are odd, so long products do not become zero.
        let factors = random_as(len, seed, |word| [word | 1, word << 1, word >> 7, word >> 3 | 1]);
        let expected = |starts| {
            Vec::from_iter(ranges(starts).map(|it| factors[it].iter().fold([1, 0, 0, 1], multiply)))
        };
        let (input, starts, (keys, runs)) =
            (gpu.upload(&factors)?, random_starts(len, seed), runs_of(len, seed));
        let mut results = gpu.zeroed(starts.len() - 1)?;
        product::segmented_reduce(&input, &gpu.upload(&starts)?, &mut results)?;
        assert_same(gpu, &results.read()?, &expected(&starts));
        let (mut run_keys, mut results) = (gpu.append_buffer(len)?, gpu.append_buffer(len)?);
        product::reduce_by_key(&gpu.upload(&keys)?, &input, &mut run_keys, &mut results)?;
        assert_same(gpu, &results.read()?, &expected(&runs));
        Ok(())
    })
}

/// More tiles than one tile of tails holds.
#[test]
fn carries_cross_two_levels() -> Outcome {
    let gpu = &devices()[0];
    if !gpu.is_simulator() {
        let (terms, starts) = (wide(1_700_000, 1), [0, 5, 1_699_000, 1_700_000]);
        let mut sums = gpu.zeroed(3)?;
        algo::segmented_sum(&gpu.upload(&terms)?, &gpu.upload(&starts)?, &mut sums)?;
        assert_eq!(sums.read()?, Vec::from_iter(ranges(&starts).map(|it| total(&terms[it]))));
    }
    Ok(())
}

#[test]
fn lists_are_grouped_up_to_their_length() -> Outcome {
    let gpu = &devices()[0];
    let (keys, values) = (list_of(gpu, &[7, 7, 3, 3], 5000)?, list_of(gpu, &[1, 2, 4, 8], 5000)?);
    let (mut run_keys, mut sums) = (gpu.append_buffer(2)?, gpu.append_buffer(2)?);
    algo::sum_by_key(&keys, &values, &mut run_keys, &mut sums)?;
    assert_eq!((run_keys.read()?, sums.read()?), (vec![7, 3], vec![3, 12]));
    let mut sums = gpu.upload(&[9; 3])?;
    algo::segmented_sum(&values, &list_of(gpu, &[0, 1, 4], 4)?, &mut sums)?;
    assert_eq!(sums.read()?, [1, 14, 0]);
    algo::unique(&list_of(gpu, &[], 40)?, &mut run_keys)?;
    assert_eq!(run_keys.read()?, []);
    Ok(())
}

#[test]
fn wrong_tables_and_short_lists_are_errors() -> Outcome {
    let gpu = Gpu::new()?;
    let (mut values, mut sums) = (gpu.upload(&random(10, 1))?, gpu.zeroed(2)?);
    for (starts, says) in
        [([0, 6, 5], "`starts[2]` is 5, after 6"), ([0, 6, 11], "only 10 elements")]
    {
        algo::segmented_sum(&values, &gpu.upload(&starts)?, &mut sums)?;
        assert!(sums.read().unwrap_err().to_string().contains(says));
        let mut keys = values.to_buffer()?;
        let sorted =
            algo::segmented_sort(&mut keys, &gpu.upload(&starts)?).and_then(|()| keys.read());
        assert!(sorted.unwrap_err().to_string().contains(says));
    }
    let short = algo::segmented_sum(&values, &gpu.upload(&[0, 10])?, &mut sums);
    assert!(matches!(short, Err(Error::Length { .. })));
    let mut few = gpu.append_buffer(3)?;
    algo::sort(&mut values)?;
    algo::unique(&values, &mut few)?;
    assert!(matches!(few.read(), Err(Error::Overflow { needed: 10, .. })));
    Ok(())
}
