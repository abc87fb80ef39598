//! Runs a test under many of the simulator's schedules.

use std::env;

use super::Races;
use crate::gpu::Engine;
use crate::{Error, Gpu, GpuBuilder};

pub(crate) fn seed_from_env() -> Option<u64> {
    let text = env::var("LANEGUARD_SEED").ok().filter(|text| !text.is_empty())?;
    let ignore = |_: &_| eprintln!("laneguard: ignoring LANEGUARD_SEED={text}: not a whole number");
    text.trim().parse().inspect_err(ignore).ok()
}

/// Names the seed when a run ends early, by an error or by a panic.
struct Replay(u64);

impl Drop for Replay {
    fn drop(&mut self) {
        eprintln!("laneguard: seed {0} failed; replay it with LANEGUARD_SEED={0}", self.0);
    }
}

impl Gpu {
    /// Runs `test` once for each seed below `seeds`, on a simulator that plays the worst legal GPU.
    ///
    /// The first error or panic ends it, and prints the seed to stderr. With `LANEGUARD_SEED` set,
    /// only that seed runs.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 4)]
    /// fn queue_up(t: Thread, next: &AtomicU32, tickets: &mut [u32]) {
    ///     tickets[t.global_index()] = next.fetch_add(1);
    /// }
    ///
    /// let mut orders = std::collections::HashSet::new();
    /// Gpu::explore(20, |gpu| {
    ///     let mut tickets = gpu.zeroed(8)?;
    ///     queue_up(gpu.threads(8), &mut gpu.zeroed(1)?, &mut tickets)?;
    ///     orders.insert(tickets.read()?);
    ///     Ok(())
    /// })?;
    /// # if std::env::var_os("LANEGUARD_SEED").is_some() { return Ok(()) }
    /// assert!(orders.len() > 1, "tickets go out in any order");
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// What `test` returns, or the failure of a launch that it did not read or wait for.
    pub fn explore(seeds: u64, test: impl FnMut(&Gpu) -> Result<(), Error>) -> Result<(), Error> {
        Self::builder().explore(seeds, test)
    }

    /// The seed of the simulator's schedule, if it has one.
    pub fn seed(&self) -> Option<u64> {
        match self.engine() {
            Engine::Simulator(simulator) => simulator.seed,
            Engine::Hardware(_) => None,
        }
    }
}

impl GpuBuilder {
    /// [`Gpu::explore`], on simulators with these features and limits.
    pub fn explore(
        self,
        seeds: u64,
        mut test: impl FnMut(&Gpu) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let run = |seed| {
            let replay = Replay(seed);
            let gpu = self.clone().seed(seed).build_simulator(Races::Detect);
            test(&gpu)?;
            gpu.wait()?;
            std::mem::forget(replay);
            Ok(())
        };
        match self.chosen_seed() {
            Some(seed) => (seed..=seed).try_for_each(run),
            None => (0..seeds).try_for_each(run),
        }
    }
}
