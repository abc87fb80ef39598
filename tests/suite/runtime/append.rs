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
