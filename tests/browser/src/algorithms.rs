//! Each function of `algo`, against the standard library.

use laneguard::algo::{self, Order};
use wasm_bindgen::prelude::*;

use crate::Device;

/// From nothing to several tiles, the last of them partly filled.
const LENGTHS: [usize; 4] = [0, 1, 300, 20_011];

fn numbers(len: usize, below: u32) -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(len as u64 ^ u64::from(below));
    (0..len).map(|_| random.u32(..below)).collect()
}

fn sorted<T: Ord + Clone>(values: &[T]) -> Vec<T> {
    let mut values = values.to_vec();
    values.sort();
    values
}

/// The positions of `keys`, in the order of a stable sort.
fn ranking<K: Ord>(keys: &[u32], by: impl Fn(u32) -> K) -> Vec<u32> {
    let mut positions: Vec<_> = (0..keys.len() as u32).collect();
    positions.sort_by_key(|&i| by(keys[i as usize]));
    positions
}

fn positions(len: usize) -> Vec<u32> {
    (0..len as u32).collect()
}

fn sums_before(values: &[u32]) -> Vec<u32> {
    values.iter().scan(0, |sum, value| Some(std::mem::replace(sum, *sum + value))).collect()
}

fn sums_through(values: &[u32]) -> Vec<u32> {
    sums_before(values).iter().zip(values).map(|(before, value)| before + value).collect()
}

#[wasm_bindgen]
pub async fn test_reductions(device: Device) -> Result<(), JsError> {
    let gpu = device.open().await?;
    for len in LENGTHS {
        let values = numbers(len, 5000);
        let input = gpu.upload(&values)?;
        let (least, most) = (values.iter().min().copied(), values.iter().max().copied());
        let first = |value| Some((values.iter().position(|&it| it == value)?, value));
        assert_eq!(algo::sum_async(&input).await?, values.iter().sum());
        assert_eq!((algo::min_async(&input).await?, algo::max_async(&input).await?), (least, most));
        assert_eq!(algo::argmin_async(&input).await?, least.and_then(first));
        assert_eq!(algo::argmax_async(&input).await?, most.and_then(first));

        let wide: Vec<u64> = values.iter().map(|&value| u64::from(value) << 30).collect();
        assert_eq!(algo::sum_async(&gpu.upload(&wide)?).await?, wide.iter().sum());
    }
    let (input, mut results) = (gpu.upload(&[4, 1, 9, 2])?, gpu.zeroed::<u32>(5)?);
    algo::sum_into(&input, &mut results.slice_mut(0..1)?)?;
    algo::min_into(&input, &mut results.slice_mut(1..2)?)?;
    algo::max_into(&input, &mut results.slice_mut(2..3)?)?;
    algo::argmin_into(&input, &mut results.slice_mut(3..4)?)?;
    algo::argmax_into(&input, &mut results.slice_mut(4..5)?)?;
    assert_eq!(results.read_async().await?, [16, 1, 9, 1, 2]);
    Ok(())
}

#[wasm_bindgen]
pub async fn test_scans(device: Device) -> Result<(), JsError> {
    let gpu = device.open().await?;
    for len in LENGTHS {
        let values = numbers(len, 100);
        let (input, mut output) = (gpu.upload(&values)?, gpu.zeroed(len)?);
        let total: u32 = values.iter().sum();
        algo::inclusive_scan(&input, &mut output)?;
        assert_eq!(output.read_async().await?, sums_through(&values));
        algo::exclusive_scan(&input, &mut output)?;
        assert_eq!(output.read_async().await?, sums_before(&values));
        assert_eq!(algo::exclusive_scan_total_async(&input, &mut output).await?, total);
        let (table, slots) = algo::offsets_async(&input).await?;
        assert_eq!((table.len(), slots), (len + 1, total as usize));
        let (mut table, mut totals) = (gpu.zeroed(len + 1)?, gpu.zeroed(2)?);
        algo::exclusive_scan_total_into(&input, &mut output, &mut totals.slice_mut(..1)?)?;
        algo::offsets_into(&input, &mut table, &mut totals.slice_mut(1..)?)?;
        assert_eq!(totals.read_async().await?, [total; 2]);
        assert_eq!(table.cast::<u32>().read_async().await?[..len], sums_before(&values));

        let widen =
            |values: &[u32]| values.iter().map(|&it| u64::from(it) << 25).collect::<Vec<_>>();
        let mut output = gpu.zeroed(len)?;
        algo::exclusive_scan(&gpu.upload(&widen(&values))?, &mut output)?;
        assert_eq!(output.read_async().await?, widen(&sums_before(&values)));
    }
    Ok(())
}

#[wasm_bindgen]
pub async fn test_sorts(device: Device) -> Result<(), JsError> {
    let gpu = device.open().await?;
    for len in LENGTHS {
        let values = numbers(len, u32::MAX);
        let (input, mut order) = (gpu.upload(&values)?, gpu.zeroed(len)?);
        let mut keys = gpu.upload(&values)?;
        algo::sort(&mut keys)?;
        assert_eq!(keys.read_async().await?, sorted(&values));
        algo::sort_with(&mut keys, Order::FALLING)?;
        assert!(keys.read_async().await?.iter().eq(sorted(&values).iter().rev()));

        algo::argsort(&input, &mut order)?;
        assert_eq!(order.read_async().await?, ranking(&values, |key| key));
        let (by_byte, falling) = (Order::FALLING.bits(0..8), ranking(&values, |key| !key & 255));
        algo::argsort_with(&input, &mut order, by_byte)?;
        assert_eq!(order.read_async().await?, falling);

        order.write(&positions(len))?;
        algo::sort_pairs_with(&mut gpu.upload(&values)?, &mut order, by_byte)?;
        assert_eq!(order.read_async().await?, falling);
        order.write(&positions(len))?;
        let wide: Vec<u64> = values.iter().map(|&value| u64::from(value) << 20).collect();
        algo::sort_pairs(&mut gpu.upload(&wide)?, &mut order)?;
        assert_eq!(order.read_async().await?, ranking(&values, |key| key));

        let mut best = gpu.zeroed(len.min(10))?;
        algo::top_k(&input, &mut best)?;
        assert_eq!(best.read_async().await?, ranking(&values, |key| !key)[..best.len()]);
    }
    Ok(())
}

#[wasm_bindgen]
pub async fn test_segments(device: Device) -> Result<(), JsError> {
    let gpu = device.open().await?;
    for len in LENGTHS {
        let values = numbers(len, 1000);
        let cuts = [&[0], &*sorted(&numbers(len / 50, len as u32 + 1)), &[len as u32]].concat();
        let each = |part: &dyn Fn(&[u32]) -> Vec<u32>| -> Vec<u32> {
            cuts.windows(2)
                .flat_map(|cut| part(&values[cut[0] as usize..cut[1] as usize]))
                .collect()
        };
        let (input, starts) = (gpu.upload(&values)?, gpu.upload(&cuts)?);
        let (mut sums, mut output) = (gpu.zeroed(cuts.len() - 1)?, gpu.zeroed(len)?);
        algo::segmented_sum(&input, &starts, &mut sums)?;
        assert_eq!(sums.read_async().await?, each(&|part| vec![part.iter().sum()]));
        algo::segmented_inclusive_scan(&input, &starts, &mut output)?;
        assert_eq!(output.read_async().await?, each(&sums_through));
        algo::segmented_exclusive_scan(&input, &starts, &mut output)?;
        assert_eq!(output.read_async().await?, each(&sums_before));

        output.write(&values)?;
        algo::segmented_sort(&mut output, &starts)?;
        assert_eq!(output.read_async().await?, each(&sorted));
        output.write(&values)?;
        algo::segmented_sort_pairs(&mut gpu.upload(&values)?, &mut output, &starts)?;
        assert_eq!(output.read_async().await?, each(&sorted));
    }
    Ok(())
}

#[wasm_bindgen]
pub async fn test_runs(device: Device) -> Result<(), JsError> {
    let gpu = device.open().await?;
    for len in LENGTHS {
        let values = numbers(len, 3);
        let each =
            |of: fn(&[u32]) -> u32| values.chunk_by(|a, b| a == b).map(of).collect::<Vec<_>>();
        let (keys, list) = (gpu.upload(&values)?, || gpu.append_buffer(len));
        let (mut kept, mut lengths, mut sums) = (list()?, list()?, list()?);
        algo::unique(&keys, &mut kept)?;
        assert_eq!(kept.read_async().await?, each(|run| run[0]));
        algo::run_lengths(&keys, &mut list()?, &mut lengths)?;
        assert_eq!(lengths.read_async().await?, each(|run| run.len() as u32));
        algo::sum_by_key(&keys, &keys, &mut list()?, &mut sums)?;
        assert_eq!(sums.read_async().await?, each(|run| run.iter().sum()));
    }
    Ok(())
}

algo::filter! {
    mod odd {
        pub type Item = u32;
        fn keep(item: Item) -> bool {
            item % 2 == 1
        }
    }
}

#[wasm_bindgen]
pub async fn test_selections(device: Device) -> Result<(), JsError> {
    let gpu = device.open().await?;
    for len in LENGTHS {
        let values = numbers(len, 64);
        let (odds, evens): (Vec<u32>, Vec<u32>) = values.iter().partition(|&value| value % 2 == 1);
        let flags = gpu.upload(&values.iter().map(|value| value % 2).collect::<Vec<_>>())?;
        let (input, list) = (gpu.upload(&values)?, || gpu.append_buffer(len));
        let (mut compacted, mut filtered, mut rest) = (list()?, list()?, list()?);
        algo::compact(&input, &flags, &mut compacted)?;
        odd::filter(&input, &mut filtered)?;
        algo::partition(&input, &flags, &mut list()?, &mut rest)?;
        assert_eq!(compacted.read_async().await?, odds);
        assert_eq!(filtered.read_async().await?, odds);
        assert_eq!(rest.read_async().await?, evens);

        let counts = |width: u32| -> Vec<u32> {
            let count = |bin| values.iter().filter(|&value| value / width == bin).count() as u32;
            (0..64 / width).map(count).collect()
        };
        let (mut fine, mut coarse) = (gpu.zeroed(64)?, gpu.zeroed(8)?);
        algo::histogram(&input, &mut fine)?;
        algo::histogram_even(&input, 0, 8, &mut coarse)?;
        assert_eq!((fine.read_async().await?, coarse.read_async().await?), (counts(1), counts(8)));
    }
    Ok(())
}

#[wasm_bindgen]
pub async fn test_moves(device: Device) -> Result<(), JsError> {
    let gpu = device.open().await?;
    for len in LENGTHS {
        let values = numbers(len, 50);
        let (input, order) = (gpu.upload(&values)?, gpu.upload(&ranking(&values, |key| key))?);
        let (mut gathered, mut scattered) = (gpu.zeroed(len)?, gpu.zeroed(len)?);
        algo::gather(&input, &order, &mut gathered)?;
        algo::scatter(&gathered, &order, &mut scattered)?;
        assert_eq!(gathered.read_async().await?, sorted(&values));
        assert_eq!(scattered.read_async().await?, values);

        let (mut sums, mut expected) = (gpu.zeroed(50)?, [0.0; 50]);
        values.iter().for_each(|&value| expected[value as usize] += 0.5);
        algo::scatter_add(&gpu.upload(&vec![0.5f32; len])?, &input, &mut sums)?;
        assert_eq!(sums.read_async().await?, expected);
    }
    Ok(())
}

#[wasm_bindgen]
pub async fn test_searches(device: Device) -> Result<(), JsError> {
    let gpu = device.open().await?;
    for len in LENGTHS {
        let (first, second) = (sorted(&numbers(len, 900)), sorted(&numbers(500, 1000)));
        let (haystack, needles) = (gpu.upload(&first)?, gpu.upload(&second)?);
        let bounds = |is_before: fn(&u32, &u32) -> bool| -> Vec<u32> {
            second
                .iter()
                .map(|needle| first.partition_point(|it| is_before(it, needle)) as u32)
                .collect()
        };
        let mut found = gpu.zeroed(second.len())?;
        algo::lower_bound(&haystack, &needles, &mut found)?;
        assert_eq!(found.read_async().await?, bounds(u32::lt));
        algo::upper_bound(&haystack, &needles, &mut found)?;
        assert_eq!(found.read_async().await?, bounds(u32::le));

        let all = sorted(&[&*first, &*second].concat());
        let (mut keys, mut values) = (gpu.zeroed(all.len())?, gpu.zeroed(all.len())?);
        algo::merge(&haystack, &needles, &mut keys)?;
        assert_eq!(keys.read_async().await?, all);
        algo::merge_pairs((&haystack, &haystack), (&needles, &needles), (&mut keys, &mut values))?;
        assert_eq!(values.read_async().await?, all);
    }
    Ok(())
}

algo::operator! {
    mod latest {
        pub type Item = u32;
        const IDENTITY: Item = 0;
        fn combine(first: Item, then: Item) -> Item {
            if then == 0 { first } else { then }
        }
    }
}

/// `latest` of everything before each value, and then of all.
fn latest_so_far(values: &[u32]) -> Vec<u32> {
    let step = |last: &mut u32, &value: &u32| {
        *last = if value == 0 { *last } else { value };
        Some(*last)
    };
    [0].iter().chain(values).scan(0, step).collect()
}

#[wasm_bindgen]
pub async fn test_own_operators(device: Device) -> Result<(), JsError> {
    let gpu = device.open().await?;
    for len in LENGTHS {
        let values = numbers(len, 3);
        let (input, mut output) = (gpu.upload(&values)?, gpu.zeroed(len)?);
        let (whole, mut total) = (latest_so_far(&values), gpu.upload(&[9])?);
        assert_eq!(latest::reduce_async(&input).await?, whole[len]);
        latest::reduce_into(&input, &mut total)?;
        assert_eq!(total.read_async().await?, whole[len..]);
        latest::inclusive_scan(&input, &mut output)?;
        assert_eq!(output.read_async().await?, whole[1..]);
        latest::exclusive_scan(&input, &mut output)?;
        assert_eq!(output.read_async().await?, whole[..len]);

        let parts = Vec::from_iter(values.chunks(7).map(latest_so_far));
        let each =
            |of: fn(&[u32]) -> &[u32]| Vec::from_iter(parts.iter().flat_map(|it| of(it)).copied());
        let starts = gpu.upload(&Vec::from_iter((0..len as u32).step_by(7).chain([len as u32])))?;
        latest::segmented_inclusive_scan(&input, &starts, &mut output)?;
        assert_eq!(output.read_async().await?, each(|part| &part[1..]));
        latest::segmented_exclusive_scan(&input, &starts, &mut output)?;
        assert_eq!(output.read_async().await?, each(|part| &part[..part.len() - 1]));

        let (totals, mut results) =
            (each(|part| &part[part.len() - 1..]), gpu.zeroed(parts.len())?);
        latest::segmented_reduce(&input, &starts, &mut results)?;
        assert_eq!(results.read_async().await?, totals);
        let keys = gpu.upload(&Vec::from_iter((0..len as u32).map(|i| i / 7)))?;
        let (mut run_keys, mut results) = (gpu.append_buffer(len)?, gpu.append_buffer(len)?);
        latest::reduce_by_key(&keys, &input, &mut run_keys, &mut results)?;
        assert_eq!(results.read_async().await?, totals);
    }
    Ok(())
}
