//! Laneguard's side of the benchmark.

use laneguard::prelude::*;
use laneguard::{Error, algo};
use laneguard_benchmarks::measure;

use crate::Measurement;
use crate::data::{Keys, checksum};

const CALLS: u32 = 200;
const SORTS: u32 = 20;

algo::filter! {
    mod odd {
        pub type Item = u32;
        fn keep(item: Item) -> bool {
            item & 1 == 1
        }
    }
}

#[gpu]
mod unordered {
    use laneguard::prelude::*;

    pub const ITEMS: usize = 16;

    #[kernel(workgroup_size = 256)]
    pub fn keep_odd(t: Thread, keys: &[u32], kept: &Append<u32>) {
        let mut items = [None; ITEMS];
        #[expect(clippy::needless_range_loop, reason = "drivers unroll a counted loop")]
        for k in 0..ITEMS {
            let i = (t.workgroup_index() * ITEMS + k) * 256 + t.local_index();
            let key = if i < keys.len() { keys[i] } else { 0 };
            items[k] = if key & 1 == 1 { Some(key) } else { None };
        }
        kept.push_some(t, items);
    }
}

pub fn run(gpu: &Gpu, keys: Keys) -> Result<Vec<Measurement>, Error> {
    let host = keys.generate();
    let masked = |mask: u32| gpu.upload(&host.iter().map(|key| key & mask).collect::<Vec<_>>());
    let (keys, bytes, flags, len) = (gpu.upload(&host)?, masked(255)?, masked(1)?, host.len());
    let (mut one, mut bins) = (gpu.zeroed(1)?, gpu.zeroed(256)?);
    let (mut out, mut values, mut kept) =
        (gpu.zeroed(len)?, gpu.zeroed(len)?, gpu.append_buffer(len)?);

    let mut all = Vec::new();
    let mut report = |name: &str, micros, result: Vec<u32>| {
        all.push(Measurement { name: name.into(), micros, checksum: checksum(&result) });
    };
    report("sum", measure(gpu, CALLS, || algo::sum_into(&keys, &mut one))?, one.read()?);
    report("argmax", measure(gpu, CALLS, || algo::argmax_into(&keys, &mut one))?, one.read()?);
    report("histogram", measure(gpu, CALLS, || algo::histogram(&bytes, &mut bins))?, bins.read()?);
    let time = measure(gpu, CALLS, || algo::exclusive_scan(&keys, &mut out))?;
    report("exclusive_scan", time, out.read()?);
    report("filter", measure(gpu, CALLS, || odd::filter(&keys, &mut kept))?, kept.read()?);
    let time = measure(gpu, CALLS, || {
        kept.clear()?;
        unordered::keep_odd(gpu.threads(len / unordered::ITEMS), &keys, &mut kept)
    })?;
    report("push_some", time, vec![kept.len()? as u32]);
    report(
        "compact",
        measure(gpu, CALLS, || algo::compact(&keys, &flags, &mut kept))?,
        kept.read()?,
    );

    // Ours sorts in place, so each call starts with a copy, whose time is taken off.
    let copy = measure(gpu, SORTS, || out.copy_from(&keys))?;
    let time = measure(gpu, SORTS, || out.copy_from(&keys).and_then(|()| algo::sort(&mut out)))?;
    report("sort", time - copy, out.read()?);
    let time = measure(gpu, SORTS, || {
        out.copy_from(&keys)?;
        values.copy_from(&bytes)?;
        algo::sort_pairs(&mut out, &mut values)
    })?;
    report("sort_pairs", time - 2.0 * copy, values.read()?);
    Ok(all)
}
