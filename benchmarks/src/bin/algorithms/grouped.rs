//! Laneguard's side of the benchmark for wide keys, segments and merging.

use bytemuck::cast_slice;
use laneguard::algo::Order;
use laneguard::prelude::*;
use laneguard::{Error, algo};
use laneguard_benchmarks::measure;

use crate::Measurement;
use crate::data::{Keys, checksum};

const CALLS: u32 = 40;
const SORTS: u32 = 8;
const TOP: usize = 1000;

pub fn run(gpu: &Gpu, keys: Keys) -> Result<Vec<Measurement>, Error> {
    let (host, mut all) = (keys.generate(), Vec::new());
    let mut report = |name: &str, micros, result: &[u32]| {
        all.push(Measurement { name: name.into(), micros, checksum: checksum(result) });
    };
    let (len, words) = (host.len(), gpu.upload(&host)?);
    let wide =
        Vec::from_iter((0..len).map(|i| u64::from(host[i]) << 32 | u64::from(host[len - 1 - i])));
    let (wide, mut wide_out, mut wide_one) = (gpu.upload(&wide)?, gpu.zeroed(len)?, gpu.zeroed(1)?);
    let (mut out, mut values) = (gpu.zeroed(len)?, gpu.zeroed(len)?);
    let (mut first, mut second) = (gpu.append_buffer(len)?, gpu.append_buffer(len)?);

    let time = measure(gpu, CALLS, || algo::sum_into(&wide, &mut wide_one))?;
    report("sum_u64", time, cast_slice(&wide_one.read()?));
    let time = measure(gpu, CALLS, || algo::exclusive_scan(&wide, &mut wide_out))?;
    report("exclusive_scan_u64", time, cast_slice(&wide_out.read()?));

    // The sorts are in place, so each call starts with copies, whose time is taken off.
    let copy = measure(gpu, SORTS, || out.copy_from(&words))?;
    let wide_copy = measure(gpu, SORTS, || wide_out.copy_from(&wide))?;
    let time =
        measure(gpu, SORTS, || wide_out.copy_from(&wide).and_then(|()| algo::sort(&mut wide_out)))?;
    report("sort_u64", time - wide_copy, cast_slice(&wide_out.read()?));
    let time = measure(gpu, SORTS, || {
        wide_out.copy_from(&wide)?;
        values.copy_from(&words)?;
        algo::sort_pairs(&mut wide_out, &mut values)
    })?;
    report("sort_pairs_u64", time - wide_copy - copy, &values.read()?);
    let time = measure(gpu, SORTS, || {
        out.copy_from(&words)?;
        wide_out.copy_from(&wide)?;
        algo::sort_pairs(&mut out, &mut wide_out)
    })?;
    report("sort_wide_values", time - wide_copy - copy, cast_slice(&wide_out.read()?));
    let order = Order::FALLING.bits(8..24);
    let time = measure(gpu, SORTS, || {
        out.copy_from(&words).and_then(|()| algo::sort_with(&mut out, order))
    })?;
    report("sort_falling_16_bits", time - copy, &out.read()?);
    report("argsort", measure(gpu, SORTS, || algo::argsort(&words, &mut out))?, &out.read()?);
    let mut top = gpu.zeroed(TOP)?;
    report("top_k", measure(gpu, SORTS, || algo::top_k(&words, &mut top))?, &top.read()?);

    let flags = gpu.upload(&Vec::from_iter(host.iter().map(|key| key & 1)))?;
    let time = measure(gpu, CALLS, || algo::partition(&words, &flags, &mut first, &mut second))?;
    report("partition", time, &first.read()?);
    values.copy_from(&words)?;
    algo::sort(&mut *values.slice_mut(..len / 2)?)?;
    algo::sort(&mut *values.slice_mut(len / 2..)?)?;
    let halves = [values.slice(..len / 2)?, values.slice(len / 2..)?];
    report(
        "merge",
        measure(gpu, CALLS, || algo::merge(&halves[0], &halves[1], &mut out))?,
        &out.read()?,
    );

    for (name, starts) in keys.segments() {
        let mut report = |operation: &str, micros, result: &[u32]| {
            report(&format!("{operation}/{name}"), micros, result)
        };
        let runs =
            starts.windows(2).zip(0..).flat_map(|(ends, run)| (ends[0]..ends[1]).map(move |_| run));
        let runs = gpu.upload(&runs.collect::<Vec<u32>>())?;
        let (mut sums, starts) = (gpu.zeroed(starts.len() - 1)?, gpu.upload(&starts)?);
        let time = measure(gpu, CALLS, || algo::segmented_sum(&words, &starts, &mut sums))?;
        report("segmented_sum", time, &sums.read()?);
        let time =
            measure(gpu, CALLS, || algo::segmented_inclusive_scan(&words, &starts, &mut out))?;
        report("segmented_scan", time, &out.read()?);
        let time = measure(gpu, SORTS, || {
            out.copy_from(&words).and_then(|()| algo::segmented_sort(&mut out, &starts))
        })?;
        report("segmented_sort", time - copy, &out.read()?);
        report("unique", measure(gpu, CALLS, || algo::unique(&runs, &mut first))?, &first.read()?);
        let time = measure(gpu, CALLS, || algo::run_lengths(&runs, &mut first, &mut second))?;
        report("run_lengths", time, &second.read()?);
        let time =
            measure(gpu, CALLS, || algo::sum_by_key(&runs, &words, &mut first, &mut second))?;
        report("sum_by_key", time, &second.read()?);
    }
    Ok(all)
}
