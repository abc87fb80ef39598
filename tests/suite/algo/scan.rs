use laneguard::algo::support::chain;
use laneguard::prelude::*;
use laneguard::{Backend, Error, algo};

use super::{Outcome, assert_same, at_all_lengths, devices, everywhere, random, random_as};

fn running<T: Copy + Default>(items: &[T], add: impl Fn(T, T) -> T) -> Vec<T> {
    let mut sums = vec![T::default()];
    items.iter().for_each(|&item| sums.push(add(sums[sums.len() - 1], item)));
    sums
}

#[test]
fn scans_match_the_cpu() -> Outcome {
    at_all_lengths(|gpu, len| {
        let words = random(len, 1);
        let sums = running(&words, u32::wrapping_add);
        let (input, mut output) = (gpu.upload(&words)?, gpu.upload(&vec![9; len])?);
        assert_eq!(algo::exclusive_scan_total(&input, &mut output)?, sums[len]);
        assert_same(gpu, &output.read()?, &sums[..len]);

        let floats = random_as(len, 2, |word| (word % 17) as f32 / 4.0 - 2.0);
        algo::inclusive_scan(&gpu.upload(&floats)?, output.cast_mut())?;
        assert_same(gpu, &output.cast::<f32>().read()?, &running(&floats, |a, b| a + b)[1..]);
        Ok(())
    })
}

#[test]
fn a_scan_keeps_to_its_views() -> Outcome {
    let gpu = &devices()[0];
    let (input, mut output) = (gpu.upload(&[5, -1, 2, 3, 5])?, gpu.upload(&[9; 6])?);
    algo::exclusive_scan(&*input.slice(1..4)?, &mut *output.slice_mut(2..5)?)?;
    assert_eq!(output.read()?, [9, 9, 0, -1, 1, 9]);
    assert!(matches!(algo::exclusive_scan(&input, &mut output), Err(Error::Length { .. })));
    Ok(())
}

#[gpu]
mod stalled {
    use laneguard::prelude::*;

    use super::chain::{Link, WRAPPING, announce, look_back, take_tile};

    /// Tile `i` adds up to `64 * i`. Those that `silent` marks never publish anything.
    #[kernel(workgroup_size = 64)]
    pub fn prefixes(t: Thread, silent: &[u32], links: &[Link], before: &[AtomicU32]) {
        let tile = take_tile(t, links);
        if silent[tile] == 0 {
            announce(t, links, tile, 64 * tile as u32);
            let sum = look_back(t, links, tile, 64 * tile as u32, WRAPPING, |i| i as u32);
            before[tile].fetch_max(sum);
        }
    }
}

#[test]
fn a_look_back_gets_past_workgroups_that_never_answer() -> Outcome {
    let silent = random_as(90, 3, |word| u32::from(word % 3 == 0));
    let expected: Vec<u32> =
        (0..90).map(|i| (1 - silent[i as usize]) * 32 * i * i.saturating_sub(1)).collect();
    let test = |gpu: &Gpu| {
        let (mut links, mut before) = (gpu.zeroed(91)?, gpu.zeroed(90)?);
        stalled::prefixes(gpu.workgroups(90), &gpu.upload(&silent)?, &mut links, &mut before)?;
        assert_same(gpu, &before.read()?, &expected);
        Ok(())
    };
    devices().iter().try_for_each(test)?;
    (0..8)
        .try_for_each(|seed| test(&Gpu::builder().backend(Backend::Simulator).seed(seed).build()?))
}

#[kernel(workgroup_size = 64)]
#[laneguard::deny(unproven_access)]
fn repeat_each(t: Thread, offsets: &[Offset], output: &mut [u32]) {
    let item = t.global_index();
    if item + 1 < offsets.len() {
        for slot in offsets.range(item) {
            output[slot] = item as u32;
        }
    }
}

#[test]
fn count_scan_fill_needs_no_opt_out() -> Outcome {
    everywhere(|gpu| {
        let counts = random_as(4_000, 4, |word| word % 4);
        let (offsets, total) = algo::offsets(&gpu.upload(&counts)?)?;
        let mut output = gpu.zeroed(total)?;
        repeat_each(gpu.threads(counts.len()), &offsets, &mut output)?;
        let expected: Vec<u32> = (0..).zip(counts).flat_map(|(i, n)| vec![i; n as usize]).collect();
        assert_same(gpu, &output.read()?, &expected);
        Ok(())
    })
}

#[test]
fn offsets_do_not_wrap() -> Outcome {
    let gpu = &devices()[0];
    let counts = gpu.upload(&[3 << 30, 3 << 30, 5])?;
    assert!(matches!(algo::offsets(&counts), Err(Error::Unsupported { .. })));
    let mut table = gpu.zeroed(4)?;
    algo::offsets_into(&counts, &mut table, &mut gpu.zeroed(1)?)?;
    assert_eq!(table.cast::<u32>().read()?, [0, 3 << 30, u32::MAX, u32::MAX]);
    Ok(())
}

/// Each call needs links that are zero, and they come from a block that other scratch buffers use too.
#[test]
fn many_scans_in_a_row_each_start_afresh() -> Outcome {
    for gpu in devices() {
        let (ones, mut sums) = (gpu.upload(&[1u32; 9_000])?, gpu.zeroed(9_000)?);
        for round in 0..70 {
            assert_eq!(algo::exclusive_scan_total(&ones, &mut sums)?, 9_000);
            if round == 40 {
                (6..15).try_for_each(|size| gpu.scratch(1 << size)?.fill(u32::MAX))?;
            }
        }
    }
    Ok(())
}
