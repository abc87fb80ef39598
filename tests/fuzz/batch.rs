//! Chooses the seeds, and spreads work over all cores.

use std::ops::Range;
use std::sync::Mutex;
use std::thread::{Builder, available_parallelism, scope};

/// The seeds that the environment asks for, or else the quick ones.
pub fn seeds(quick: Range<u64>) -> Range<u64> {
    let Ok(text) = std::env::var("LANEGUARD_FUZZ_SEEDS") else { return quick };
    let range = text.split_once("..").and_then(|(a, b)| Some(a.parse().ok()?..b.parse().ok()?));
    range.expect("LANEGUARD_FUZZ_SEEDS must be a range such as 0..100000")
}

/// The results are in the items' order.
pub fn map<T, U: Send>(
    items: impl Iterator<Item = T> + Send,
    each: impl Fn(T) -> U + Sync,
) -> Vec<U> {
    let items = Mutex::new(items.enumerate());
    let next = || items.lock().unwrap().next();
    let work = || std::iter::from_fn(next).map(|(i, item)| (i, each(item))).collect::<Vec<_>>();
    let mut results: Vec<_> = scope(|scope| {
        // As much stack as rustc gives a macro.
        let spawn = |_| Builder::new().stack_size(8 << 20).spawn_scoped(scope, work).unwrap();
        let workers: Vec<_> =
            (0..available_parallelism().map_or(1, usize::from)).map(spawn).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    results.sort_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}
