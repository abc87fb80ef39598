use laneguard::{Error, algo};

use super::{Outcome, assert_same, at_all_lengths, devices, random_as};

fn tally(bins: usize, indices: impl Iterator<Item = i64>) -> Vec<u32> {
    let mut counts = vec![0; bins];
    indices.filter(|i| (0..bins as i64).contains(i)).for_each(|i| counts[i as usize] += 1);
    counts
}

#[test]
fn few_bins_and_many_match_the_cpu() -> Outcome {
    at_all_lengths(|gpu, len| {
        let items = random_as(len, 1, |word| (word % 6000) >> (word >> 29));
        let input = gpu.upload(&items)?;
        for bins in [100, 5000] {
            let mut counts = gpu.upload(&vec![9; bins])?;
            algo::histogram(&input, &mut counts)?;
            assert_same(gpu, &counts.read()?, &tally(bins, items.iter().map(|&i| i.into())));
        }
        Ok(())
    })
}

#[test]
fn even_bins_take_any_start_and_width() -> Outcome {
    for gpu in devices() {
        let mut counts = gpu.zeroed(40)?;
        let mut items = random_as(5_000, 2, |word| (word % 1000) as i32 - 500);
        items.extend([i32::MIN, i32::MAX]);
        for (start, width) in [(-100, 7), (-300, 16), (i32::MIN, i32::MAX)] {
            algo::histogram_even(&gpu.upload(&items)?, start, width, &mut counts)?;
            let bins = items.iter().map(|&i| (i as i64 - start as i64).div_euclid(width.into()));
            assert_same(gpu, &counts.read()?, &tally(40, bins));
        }

        let floats = [-1.1, -0.9, 0.1, 0.2, 18.9, 19.1, 1e30, f32::NAN, f32::INFINITY];
        algo::histogram_even(&gpu.upload(&floats)?, -1.0, 0.5, &mut counts)?;
        assert_same(gpu, &counts.read()?, &tally(40, [0, 2, 2, 39].into_iter()));
        for width in [0.0, -1.0, f32::NAN, f32::INFINITY] {
            let refused = algo::histogram_even(&gpu.upload(&floats)?, 0.0, width, &mut counts);
            assert!(matches!(refused, Err(Error::Unsupported { .. })));
        }
    }
    Ok(())
}
