use laneguard::Gpu;
use laneguard::algo::{self, Number};

use super::{Outcome, assert_same, at_some_lengths, devices, list_of, random_wide};

fn sorted<K: Number + Ord>(len: usize, seed: u64) -> Vec<K> {
    let mut keys = random_wide::<K>(len, seed);
    keys.sort();
    keys
}

#[test]
fn searches_agree_with_the_hosts() -> Outcome {
    fn check<K: Number + Ord>(gpu: &Gpu, len: usize, seed: u64) -> Outcome {
        let (keys, needles) = (sorted::<K>(len, seed), random_wide::<K>(300, 9));
        let (table, sought, mut found) =
            (gpu.upload(&keys)?, gpu.upload(&needles)?, gpu.zeroed(300)?);
        let expected = |is_before: fn(&K, &K) -> bool| {
            Vec::from_iter(
                needles.iter().map(|it| keys.partition_point(|key| is_before(key, it)) as u32),
            )
        };
        algo::lower_bound(&table, &sought, &mut found)?;
        assert_same(gpu, &found.read()?, &expected(K::lt));
        algo::upper_bound(&table, &sought, &mut found)?;
        assert_same(gpu, &found.read()?, &expected(K::le));
        Ok(())
    }
    at_some_lengths(|gpu, len, seed| check::<i32>(gpu, len, seed).and(check::<i64>(gpu, len, seed)))
}

#[test]
fn a_merge_is_stable() -> Outcome {
    fn check<K: Number + Ord + std::fmt::Debug>(gpu: &Gpu, len: usize, seed: u64) -> Outcome {
        let middle = fastrand::Rng::with_seed(seed).usize(..=len);
        let keys = [sorted::<K>(middle, seed), sorted(len - middle, 9)].concat();
        let mut values = Vec::from_iter((0..len as u32).map(|i| [i, !i]));
        let (all_keys, all_values) = (gpu.upload(&keys)?, gpu.upload(&values)?);
        let (mut merged, mut moved) = (gpu.zeroed(len)?, gpu.zeroed(len)?);
        algo::merge_pairs(
            (&*all_keys.slice(..middle)?, &*all_values.slice(..middle)?),
            (&*all_keys.slice(middle..)?, &*all_values.slice(middle..)?),
            (&mut merged, &mut moved),
        )?;
        values.sort_by_key(|value| keys[value[0] as usize]);
        assert_same(gpu, &moved.read()?, &values);
        assert_same(
            gpu,
            &merged.read()?,
            &Vec::from_iter(values.iter().map(|it| keys[it[0] as usize])),
        );
        Ok(())
    }
    at_some_lengths(|gpu, len, seed| check::<i32>(gpu, len, seed).and(check::<u64>(gpu, len, seed)))
}

#[test]
fn lists_and_floats_are_merged_and_searched() -> Outcome {
    let gpu = &devices()[0];
    let (list, mut merged) = (list_of(gpu, &[1, 8], 4)?, gpu.zeroed(6)?);
    algo::merge(&list, &gpu.upload(&[2, 9])?, &mut merged)?;
    assert_eq!(merged.read()?, [1, 2, 8, 9, 0, 0]);
    algo::lower_bound(&list, &gpu.upload(&[0, 1, 2, 8, 9, 99])?, &mut merged)?;
    assert_eq!(merged.read()?, [0, 0, 1, 1, 2, 2]);
    algo::merge(
        &gpu.upload(&[-3.0f32, -1.0, 2.0])?,
        &gpu.upload(&[-2.0, 0.0, 4.0])?,
        merged.cast_mut(),
    )?;
    assert_eq!(merged.cast::<f32>().read()?, [-3.0, -2.0, -1.0, 0.0, 2.0, 4.0]);
    Ok(())
}
