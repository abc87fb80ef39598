//! Each tutorial's input, and what the CPU says its kernels must give.

use crate::listings::{best, collect, float_sum, recurrence::fibonacci, tree};
use crate::{Outcome, Table};
use laneguard::prelude::*;

/// The loop by hand takes quadratic time, so it gets at most this many masses.
const FEW_MASSES: usize = 1 << 14;

fn heading(title: &str) {
    println!("\n| {title} | µs |\n|---|--:|");
}

fn scrambled(count: usize, bound: u32) -> Vec<u32> {
    (0..count as u32).map(|i| (i.wrapping_mul(0x9e37_79b9) >> 8) % bound).collect()
}

fn sorted(mut items: Vec<u32>) -> Vec<u32> {
    items.sort_unstable();
    items
}

pub fn collect(gpu: &Gpu, threads: usize) -> Outcome {
    let data = scrambled(threads, 202);
    let loud = sorted(data.iter().copied().filter(|&sample| sample > 100).collect());
    let (samples, grid) = (gpu.upload(&data)?, gpu.threads(threads));
    let mut table = Table {
        gpu,
        state: (gpu.zeroed(loud.len())?, gpu.zeroed(1)?),
        reset: &|(slots, count)| slots.fill(0).and_then(|()| count.fill(0)),
        is_right: &|(slots, _)| Ok(sorted(slots.read()?) == loud),
    };
    heading(&format!("2^{} samples, half of them kept", threads.ilog2()));
    table.row("By hand", |(slots, count)| collect::keep_loud(grid, &samples, slots, count))?;
    let mut table = Table {
        gpu,
        state: gpu.append_buffer(loud.len())?,
        reset: &AppendBuffer::clear,
        is_right: &|list| Ok(sorted(list.read()?) == loud),
    };
    table.row("`push`", |list| collect::push_loud(grid, &samples, list))?;
    table.row("`push_some`", |list| collect::push_loud_together(grid, &samples, list))
}

pub fn best(gpu: &Gpu, threads: usize) -> Outcome {
    let (bids, names) = (scrambled(threads, 1000), Vec::from_iter(0..threads as u32));
    let winner = |lot: &[u32]| {
        let earliest = lot.iter().rev().map(|&name| [bids[name as usize], name]);
        earliest.max_by_key(|[price, _]| *price)
    };
    let sold: Vec<[u32; 2]> = names.chunks(64).filter_map(winner).collect();
    let (prices, bidders, grid) = (gpu.upload(&bids)?, gpu.upload(&names)?, gpu.threads(threads));
    let mut table = Table {
        gpu,
        state: gpu.zeroed(sold.len())?,
        reset: &|sales| sales.fill([0; 2]),
        is_right: &|sales| Ok(sales.read()? == sold),
    };
    heading(&format!("2^{} bids", threads.ilog2()));
    table.row("By hand", |sales| best::settle(grid, &prices, &bidders, sales))?;
    table.row("`t.argmax`", |sales| best::settle_by_argmax(grid, &prices, &bidders, sales))
}

pub fn float_sum(gpu: &Gpu, threads: usize) -> Outcome {
    for count in [FEW_MASSES.min(threads / 2), threads] {
        // Halves add exactly, in any order.
        let (masses, grid) = (gpu.upload(&vec![0.5; count])?, gpu.threads(count));
        let mut table = Table {
            gpu,
            state: gpu.zeroed::<f32>(1)?,
            reset: &|total| total.fill(0.0),
            is_right: &|total| Ok(total.read()? == [count as f32 / 2.0]),
        };
        heading(&format!("2^{} masses", count.ilog2()));
        if count < threads {
            table.row("By hand", |total| float_sum::weigh(grid, &masses, total.cast_mut()))?;
        }
        table.row("`AtomicF32`", |total| float_sum::weigh_atomically(grid, &masses, total))?;
        table
            .row("`t.reduce` first", |total| float_sum::weigh_by_workgroup(grid, &masses, total))?;
    }
    Ok(())
}

pub fn tree(gpu: &Gpu, threads: usize) -> Outcome {
    let data = scrambled(threads, 16);
    let (keys, grid) = (gpu.upload(&data)?, gpu.threads(threads));
    let mut table = Table {
        gpu,
        state: (gpu.zeroed::<[u32; 4]>(2 * threads + 1)?, gpu.zeroed(1)?, gpu.zeroed(threads)?),
        reset: &|(links, nodes, _)| links.fill([0; 4]).and_then(|()| nodes.fill(1)),
        is_right: &|(links, _, leaves)| {
            let (links, leaves) = (links.read()?, leaves.read()?);
            let leaf = |key: usize| links[links[0][key / 4] as usize][key % 4];
            Ok(data.iter().zip(leaves).all(|(&key, end)| end != 0 && leaf(key as usize) == end))
        },
    };
    heading(&format!("2^{} keys", threads.ilog2()));
    table
        .row("By hand", |(links, nodes, leaves)| tree::insert(grid, &keys, links, nodes, leaves))?;
    table.row("`get_or_allocate`", |(links, nodes, leaves)| {
        tree::grow(grid, &keys, links, nodes, leaves)
    })?;
    println!("\nThe last run took {} nodes, for a tree of 21.", table.state.1.read()?[0]);
    Ok(())
}

pub fn recurrence(gpu: &Gpu) -> Outcome {
    let pairs = std::iter::successors(Some((0, 1)), |&(a, b)| Some((b, a + b)));
    let sequence: Vec<u32> = pairs.map(|(term, _)| term).take(32).collect();
    let mut table = Table {
        gpu,
        state: gpu.zeroed(32)?,
        reset: &|terms| terms.fill(0),
        is_right: &|terms| Ok(terms.read()? == sequence),
    };
    heading("32 terms");
    table.row("By hand", |terms| fibonacci::by_doubling(gpu.workgroups(1), terms))?;
    table.row("`t.inclusive_scan`", |terms| fibonacci::by_scan(gpu.workgroups(1), terms))
}
