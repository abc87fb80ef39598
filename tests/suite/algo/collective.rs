use laneguard::prelude::*;

use super::operator::affine::{self, Affine};
use super::operator::prefixes;
use super::{Outcome, assert_same, everywhere, random_as};

#[gpu]
mod kernels {
    use laneguard::prelude::*;

    use crate::algo::operator::affine::{Affine, UNCHANGED, compose};

    fn all_forms(t: Thread, steps: &[Affine], results: &mut [[Affine; 4]]) {
        let step = steps[t.global_index()];
        let (before, total) = t.exclusive_scan(step, UNCHANGED, compose);
        let through = t.inclusive_scan(step, compose);
        results[t.global_index()] = [before, through, total, t.reduce(step, compose)];
    }

    #[kernel(workgroup_size = N, instances(N = [1, 3, 7, 100, 256]))]
    #[laneguard::deny(unproven_access)]
    pub fn line<const N: usize>(t: Thread, steps: &[Affine], results: &mut [[Affine; 4]]) {
        all_forms(t, steps, results);
    }

    #[kernel(workgroup_size = (8, 6))]
    #[laneguard::deny(unproven_access)]
    pub fn plane(t: Thread, steps: &[Affine], results: &mut [[Affine; 4]]) {
        all_forms(t, steps, results);
    }
}

fn check_forms(
    gpu: &Gpu,
    size: usize,
    launch: impl Fn(&Buffer<Affine>, &mut Buffer<[Affine; 4]>) -> Outcome,
) -> Outcome {
    let steps = random_as(2 * size, size as u64, affine::from_word);
    let mut results = gpu.zeroed(steps.len())?;
    launch(&gpu.upload(&steps)?, &mut results)?;
    let expected: Vec<[Affine; 4]> = (steps.chunks(size).map(prefixes))
        .flat_map(|all| (0..size).map(move |i| [all[i], all[i + 1], all[size], all[size]]))
        .collect();
    assert_same(gpu, &results.read()?, &expected);
    Ok(())
}

#[test]
fn threads_combine_in_order_in_workgroups_of_any_shape() -> Outcome {
    everywhere(|gpu| {
        let grid = gpu.workgroups(2);
        check_forms(gpu, 1, |steps, results| kernels::line::<1>(grid, steps, results))?;
        check_forms(gpu, 3, |steps, results| kernels::line::<3>(grid, steps, results))?;
        check_forms(gpu, 7, |steps, results| kernels::line::<7>(grid, steps, results))?;
        check_forms(gpu, 100, |steps, results| kernels::line::<100>(grid, steps, results))?;
        check_forms(gpu, 256, |steps, results| kernels::line::<256>(grid, steps, results))?;
        check_forms(gpu, 48, |steps, results| {
            kernels::plane(gpu.workgroups((2, 1)), steps, results)
        })
    })
}

#[kernel(workgroup_size = 64)]
#[laneguard::deny(unproven_access)]
fn winners(t: Thread, keys: &[f32], found: &mut [[u32; 2]]) {
    let i = t.global_index();
    let (_, [most, _]) = t.argmax(keys[i], [i as u32, 0]);
    let (_, least) = t.argmin(keys[i], i as u32);
    if t.local_index() == 63 {
        found[t.workgroup_index()] = [most, least];
    }
}

#[test]
fn the_first_best_key_wins_and_nan_loses() -> Outcome {
    let mut keys = [1.0; 192];
    (keys[0], keys[9], keys[40], keys[17], keys[63]) = (f32::NAN, 5.0, 5.0, -2.0, -2.0);
    keys[128..].fill(f32::NAN);
    everywhere(|gpu| {
        let mut found = gpu.zeroed(3)?;
        winners(gpu.workgroups(3), &gpu.upload(&keys)?, &mut found)?;
        assert_same(gpu, &found.read()?, &[[9, 17], [64, 64], [128, 128]]);
        Ok(())
    })
}

#[kernel(workgroup_size = 96, workgroups = 1)]
#[laneguard::deny(unproven_access)]
fn expand(t: Thread, counts: &[u32], output: &mut [u32]) {
    let count = counts[t.local_index()];
    let (offset, _) = t.exclusive_sum(count);
    for k in 0..count {
        output[(offset + k) as usize] = t.local_index() as u32;
    }
}

#[test]
fn slots_from_a_sum_of_counts_are_proved_disjoint() -> Outcome {
    let counts = random_as(96, 1, |word| word % 5);
    let expected: Vec<u32> = (0..).zip(&counts).flat_map(|(i, &n)| vec![i; n as usize]).collect();
    everywhere(|gpu| {
        let mut output = gpu.zeroed(expected.len())?;
        expand(gpu.workgroups(1), &gpu.upload(&counts)?, &mut output)?;
        assert_same(gpu, &output.read()?, &expected);
        Ok(())
    })
}

#[kernel(workgroup_size = 40, workgroups = 1)]
fn wide(t: Thread, sums: &mut [[u64; 2]]) {
    let mine = 0xffff_fff0 + t.local_index() as u64;
    let halves = t.reduce(mine as f64 + 0.5, |a, b| a + b);
    sums[t.local_index()] = [t.inclusive_scan(mine, |a, b| a + b), halves as u64];
}

#[test]
fn values_of_64_bits_are_combined_whole() -> Outcome {
    let through = |last: u64| (0..=last).map(|i| 0xffff_fff0 + i).sum::<u64>();
    everywhere(|gpu| {
        if !crate::support::supports(gpu, laneguard::Feature::F64) {
            return Ok(());
        }
        let mut sums = gpu.zeroed(40)?;
        wide(gpu.workgroups(1), &mut sums)?;
        assert_eq!(sums.read()?, Vec::from_iter((0..40).map(|i| [through(i), through(39) + 20])));
        Ok(())
    })
}
