use laneguard::Error;
use laneguard::prelude::*;

use super::{Outcome, add, assert_says, devices, numbers};

#[kernel(workgroup_size = 64)]
fn keep_odd(t: Thread, input: &[u32], odd: &Append<[u32; 3]>) {
    let i = t.global_index();
    if i < input.len() && input[i] % 2 == 1 {
        odd.push([input[i], 0, 1]);
    }
}

#[kernel(workgroup_size = 16)]
fn total(t: Thread, items: &[[u32; 3]], sums: &[AtomicU32]) {
    let i = t.global_index();
    if i < items.len() {
        sums[0].fetch_add(items[i][0]);
        sums[1].fetch_add(items[i][2]);
    }
    sums[2].fetch_add(1);
}

#[test]
fn pushes_gather_until_the_list_is_cleared() -> Outcome {
    let gpu = Gpu::new()?;
    let (input, mut odd) = (gpu.upload(&numbers(6))?, gpu.append_buffer(6)?);
    assert!(odd.is_empty()?);
    keep_odd(gpu.threads(6), &input, &mut odd)?;
    keep_odd(gpu.threads(6), &input, &mut odd)?;
    let mut items = odd.read()?;
    items.sort_unstable();
    assert_eq!(items, [1, 1, 3, 3, 5, 5].map(|n| [n, 0, 1]));

    odd.clear()?;
    keep_odd(gpu.threads(2), &input.slice(..2)?, &mut odd)?;
    assert_eq!((odd.len()?, odd.capacity(), odd.read()?), (1, 6, vec![[1, 0, 1]]));
    assert!(matches!(odd.slice(..1), Err(Error::Unsupported { .. })));
    Ok(())
}

#[test]
fn a_list_feeds_and_sizes_the_next_launch_without_a_read() -> Outcome {
    for gpu in devices()? {
        let mut odd = gpu.append_buffer(1000)?;
        for (len, expected) in [(100, [2500, 50, 64]), (1, [0, 0, 0]), (32, [256, 16, 16])] {
            let mut sums = gpu.zeroed::<u32>(3)?;
            odd.clear()?;
            keep_odd(gpu.threads(len as usize), &gpu.upload(&numbers(len))?, &mut odd)?;
            total(gpu.threads_for(&odd), &odd, &mut sums)?;
            assert_eq!(sums.read()?, expected);
        }
    }
    Ok(())
}

#[test]
fn overflow_is_reported_to_a_read_and_through_a_launch() -> Outcome {
    for gpu in devices()? {
        for capacity in [0, 10] {
            let (mut odd, mut sums) = (gpu.append_buffer(capacity)?, gpu.zeroed::<u32>(3)?);
            keep_odd(gpu.threads(100), &gpu.upload(&numbers(100))?, &mut odd)?;
            let error = odd.read().unwrap_err();
            assert!(matches!(error, Error::Overflow { needed: 50, .. }), "{error}");

            total(gpu.threads(64), &odd, &mut sums)?;
            assert_says(&sums.read().unwrap_err(), &["`items` of kernel `total`", "50"]);
            assert_eq!(sums.read()?[1], capacity as u32);

            total(gpu.threads_for(&odd), &gpu.zeroed(0)?, &mut sums)?;
            assert!(matches!(gpu.wait(), Err(Error::Overflow { needed: 50, .. })));

            odd.clear()?;
            assert_eq!(odd.len()?, 0);
        }
    }
    Ok(())
}

#[test]
fn any_view_can_take_its_length_from_the_device() -> Outcome {
    for gpu in devices()? {
        let (input, counts) = (gpu.upload(&numbers(9))?, gpu.upload(&[0, 2])?);
        let (tail, count) = (input.slice(4..)?, counts.slice(1..)?);
        let counted = tail.with_device_len(&count)?;
        let mut output = gpu.zeroed::<u32>(4)?;
        add(gpu.threads_for(&counted), 10, &counted, &mut output)?;
        assert_eq!((counted.read()?, output.read()?), (vec![4, 5], vec![14, 15, 0, 0]));
    }
    Ok(())
}

/// Where the count stops.
const MOST: u32 = 1 << 31;

#[kernel(workgroup_size = 1)]
fn start_at(_t: Thread, count: u32, list: &Append<u32>) {
    list.set_count(count);
}

#[kernel(workgroup_size = 64, instances(FORM = [0, 1]))]
fn push_one<const FORM: u32>(t: Thread, list: &Append<u32>) {
    if FORM == 0 {
        list.push(1);
    } else {
        list.push_some(t, [Some(1)]);
    }
}

#[kernel(workgroup_size = 64)]
fn push_many(t: Thread, counts: &[u32], list: &Append<u32>) {
    let count = counts.get(t.global_index()).copied().unwrap_or(0);
    list.push_each(t, count as usize, |k| k as u32);
}

#[track_caller]
fn assert_needs(list: &AppendBuffer<u32>, count: u32) {
    let result = list.read();
    let expected = count as usize;
    assert!(
        matches!(result, Err(Error::Overflow { needed, .. }) if needed == expected),
        "{result:?}"
    );
}

#[test]
fn the_count_stops_short_of_wrapping() -> Outcome {
    type Push<'a> = &'a dyn Fn(&mut AppendBuffer<u32>) -> Outcome;
    for gpu in devices()?.into_iter().chain([Gpu::simulator()]) {
        let (mut list, ones) = (gpu.append_buffer(0)?, gpu.upload(&[1; 128])?);
        let pushes: [Push<'_>; 3] = [
            &|list| push_one::<0>(gpu.threads(128), list),
            &|list| push_one::<1>(gpu.threads(128), list),
            &|list| push_many(gpu.threads(128), &ones, list),
        ];
        for push in pushes {
            for (start, end) in [(MOST - 129, MOST - 1), (MOST - 9, MOST), (u32::MAX - 127, MOST)] {
                start_at(gpu.threads(1), start, &mut list)?;
                push(&mut list)?;
                assert_needs(&list, end);
                push(&mut list)?;
                assert_needs(&list, MOST);
            }
        }
        assert_says(&list.read().unwrap_err(), &["2147483648 or more"]);
    }
    Ok(())
}

#[test]
fn counts_whose_sum_wraps_are_an_overflow() -> Outcome {
    for gpu in devices()?.into_iter().chain([Gpu::simulator()]) {
        let mut list = gpu.append_buffer(8)?;
        let in_two_workgroups = [vec![MOST], vec![0; 63], vec![MOST, 0]].concat();
        for counts in [vec![u32::MAX], vec![u32::MAX, 2], vec![1 << 26; 64], in_two_workgroups] {
            list.clear()?;
            push_many(gpu.threads(counts.len()), &gpu.upload(&counts)?, &mut list)?;
            push_one::<0>(gpu.threads(64), &mut list)?;
            assert_needs(&list, MOST);
        }
    }
    Ok(())
}
