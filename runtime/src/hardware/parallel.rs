//! Spreads a large transfer over a few threads, since one core copies more slowly than the bus.

use std::sync::{LazyLock, Mutex};
use std::thread;

use super::staging::{CHUNK_BYTES, MOST_COPIERS};
use crate::Error;
use crate::sync::{Patience, lock};

/// How many threads should share a transfer. A future stays on its own.
pub(super) fn copiers_for(bytes: usize, patience: Patience) -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    match (patience, bytes / (2 * CHUNK_BYTES)) {
        (Patience::Block, worthwhile @ 2..) => worthwhile.min(*CORES).min(MOST_COPIERS),
        _ => 1,
    }
}

/// Runs `work` on up to `copiers` threads, this one among them, which draw from the same `items`.
pub(super) fn in_parallel<T>(
    copiers: usize,
    items: impl Iterator<Item = T> + Send,
    work: impl Fn(&mut (dyn Iterator<Item = T> + Send)) -> Result<(), Error> + Sync,
) -> Result<(), Error> {
    let items = Mutex::new(items);
    let copier = || work(&mut std::iter::from_fn(|| lock(&items).next()));
    thread::scope(|scope| {
        // If a thread cannot be started, the others take its share.
        let others: Vec<_> = (1..copiers)
            .filter_map(|_| thread::Builder::new().spawn_scoped(scope, copier).ok())
            .collect();
        others.into_iter().fold(copier(), |result, other| {
            result.and(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    })
}
