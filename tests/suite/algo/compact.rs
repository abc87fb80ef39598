use laneguard::{Error, algo};

use super::{Outcome, assert_same, at_all_lengths, devices, random, random_as};

#[test]
fn compaction_keeps_the_order() -> Outcome {
    at_all_lengths(|gpu, len| {
        let items = random(len, 1);
        let (input, mut kept) = (gpu.upload(&items)?, gpu.append_buffer(len)?);
        // Stretches where all stay, where none does, and where some do.
        let mut flags = random_as(len, 2, |word| word % 2 * 7);
        flags[..len / 4].fill(1);
        flags[len / 4..len * 3 / 4].fill(0);
        algo::compact(&input, &gpu.upload(&flags)?, &mut kept)?;
        let expected: Vec<u32> = (0..len).filter(|&i| flags[i] != 0).map(|i| items[i]).collect();
        assert_same(gpu, &kept.read()?, &expected);
        Ok(())
    })
}

algo::filter! {
    mod rising {
        pub type Item = [u32; 3];
        fn keep([a, b, c]: Item) -> bool {
            a < b && b < c
        }
    }
}

#[test]
fn a_filter_takes_any_type_and_test() -> Outcome {
    at_all_lengths(|gpu, len| {
        let mut items: Vec<[u32; 3]> = random(3 * len, 3).as_chunks().0.to_vec();
        let mut kept = gpu.append_buffer(len)?;
        rising::filter(&gpu.upload(&items)?, &mut kept)?;
        items.retain(|[a, b, c]| a < b && b < c);
        assert_same(gpu, &kept.read()?, &items);
        Ok(())
    })
}

#[test]
fn too_small_a_list_says_what_is_needed() -> Outcome {
    let gpu = &devices()[0];
    let (ones, mut kept) = (gpu.upload(&[1u32; 5000])?, gpu.append_buffer(10)?);
    algo::compact(&ones, &ones, &mut kept)?;
    assert!(matches!(kept.read(), Err(Error::Overflow { needed: 5000, capacity: 10, .. })));
    let short = algo::compact(&ones, &ones.slice(1..)?, &mut kept);
    assert!(matches!(short, Err(Error::Length { .. })));
    Ok(())
}

#[test]
fn a_list_of_unread_length_feeds_the_other_algorithms() -> Outcome {
    for gpu in devices() {
        let items = random_as(9_000, 4, |word| word % 500);
        let flags: Vec<u32> = items.iter().map(|item| item % 2).collect();
        let (input, mut kept) = (gpu.upload(&items)?, gpu.append_buffer(items.len())?);
        // This leaves other items in the slots past the end.
        algo::compact(&input, &input, &mut kept)?;
        algo::compact(&input, &gpu.upload(&flags)?, &mut kept)?;
        algo::sort(&mut kept)?;

        let mut expected: Vec<u32> = items.into_iter().filter(|item| item % 2 == 1).collect();
        expected.sort();
        assert_same(gpu, &kept.read()?, &expected);
        assert_eq!(algo::sum(&kept)?, expected.iter().sum());
        assert_eq!(algo::min(&kept)?, Some(1));
        assert_eq!(
            algo::exclusive_scan_total(&kept, &mut gpu.zeroed(9_000)?)?,
            expected.iter().sum()
        );
    }
    Ok(())
}
