use laneguard::algo::{self, Element};
use laneguard::{Error, Gpu};

use super::{Outcome, at_all_lengths, devices, random, random_as};

#[test]
fn sums_match_the_cpu() -> Outcome {
    at_all_lengths(|gpu, len| {
        let words = random(len, 1);
        let expected = words.iter().fold(0u32, |sum, &word| sum.wrapping_add(word));
        let buffer = gpu.upload(&words)?;
        assert_eq!(algo::sum(&buffer)?, expected, "{len} on {gpu:?}");
        assert_eq!(algo::sum(buffer.cast::<i32>())?, expected as i32);
        // Small quarters add up exactly in any order.
        let floats = random_as(len, 2, |word| (word % 17) as f32 / 4.0 - 2.0);
        assert_eq!(algo::sum(&gpu.upload(&floats)?)?, floats.iter().sum::<f32>());
        Ok(())
    })
}

#[test]
fn a_float_sum_is_close_and_repeats_its_bits() -> Outcome {
    for gpu in devices() {
        let len = if gpu.is_simulator() { 20_000 } else { 5_000_000 };
        let floats = random_as(len, 3, |word| word as f32 / 7e6);
        let (buffer, exact) = (gpu.upload(&floats)?, floats.iter().map(|&x| x as f64).sum::<f64>());
        let first = algo::sum(&buffer)?;
        assert!((first as f64 / exact - 1.0).abs() < 1e-6, "{first} is not {exact}");
        for _ in 0..3 {
            assert_eq!(algo::sum(&buffer)?.to_bits(), first.to_bits());
        }
    }
    Ok(())
}

fn check_extremes<T: Element + std::fmt::Debug>(gpu: &Gpu, items: &[T]) -> Outcome {
    let first = |beats: fn(&T, &T) -> bool| {
        items.iter().copied().enumerate().reduce(|a, b| if beats(&b.1, &a.1) { b } else { a })
    };
    let buffer = gpu.upload(items)?;
    assert_eq!(algo::argmax(&buffer)?, first(T::gt), "{} on {gpu:?}", items.len());
    assert_eq!(algo::argmin(&buffer)?, first(T::lt), "{} on {gpu:?}", items.len());
    Ok(())
}

#[test]
fn the_first_extreme_wins() -> Outcome {
    at_all_lengths(|gpu, len| {
        check_extremes(gpu, &random_as(len, 4, |word| (word % 1000) << 22))?;
        check_extremes(gpu, &random_as(len, 5, |word| (word % 1000) as i32 - 500))?;
        check_extremes(gpu, &random_as(len, 6, |word| (word % 1000) as f32 - 700.5))
    })
}

#[test]
fn extremes_at_the_ends_of_a_type_are_found() -> Outcome {
    for gpu in devices() {
        check_extremes(gpu, &[0u32; 5000])?;
        check_extremes(gpu, &[u32::MAX; 5000])?;
        check_extremes(gpu, &[i32::MIN; 300])?;
        check_extremes(gpu, &[f32::NEG_INFINITY, f32::INFINITY, f32::MAX])?;
        check_extremes(gpu, &[-0.0f32, 0.0, -0.0])?;
    }
    Ok(())
}

#[test]
fn nan_wins_only_alone() -> Outcome {
    for gpu in devices() {
        let mixed = gpu.upload(&[f32::NAN, f32::NEG_INFINITY, -f32::NAN, -3.0])?;
        assert_eq!(algo::argmax(&mixed)?, Some((3, -3.0)));
        assert_eq!(algo::min(&mixed)?, Some(f32::NEG_INFINITY));
        let (index, value) = algo::argmax(&gpu.upload(&[f32::NAN; 9])?)?.unwrap();
        assert!(index == 0 && value.is_nan());
    }
    Ok(())
}

#[test]
fn results_can_stay_on_the_device() -> Outcome {
    let gpu = &devices()[0];
    let all = gpu.upload(&[100u32, 4, 9, 2, 9, 100])?;
    let (input, empty) = (all.slice(1..5)?, all.slice(..0)?);
    let mut results = gpu.upload(&[77u32; 7])?;
    algo::sum_into(&input, &mut *results.slice_mut(0..1)?)?;
    algo::max_into(&input, &mut *results.slice_mut(1..2)?)?;
    algo::min_into(&input, &mut *results.slice_mut(2..3)?)?;
    algo::argmax_into(&input, &mut results.slice_mut(3..4)?)?;
    algo::argmin_into(&input, &mut results.slice_mut(4..5)?)?;
    algo::argmax_into(&empty, &mut results.slice_mut(5..6)?)?;
    algo::max_into(&empty, &mut *results.slice_mut(6..7)?)?;
    assert_eq!(results.read()?, [24, 9, 2, 1, 2, u32::MAX, 77]);
    assert!(matches!(algo::sum_into(&input, &mut results), Err(Error::Length { .. })));
    assert!(matches!(algo::min_into(&input, &mut results), Err(Error::Length { .. })));
    Ok(())
}
