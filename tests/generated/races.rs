//! Holds `detect_races` on an adapter against the simulator. `--nocapture` shows the counts.

use std::collections::BTreeMap;

use fastrand::Rng;
use laneguard::prelude::*;
use laneguard::{Error, algo};

const LAUNCHES: u64 = 6;
const SCHEDULES: u64 = 40;

pub struct Buffers {
    pub input: Buffer<u32>,
    pub sizes: Buffer<u32>,
    pub a: Buffer<u32>,
    pub b: Buffer<u32>,
    pub counters: Buffer<u32>,
    pub offsets: Buffer<Offset>,
    pub starts: Buffer<u32>,
    pub order: Buffer<u32>,
}

pub struct Racer {
    pub seed: u64,
    /// Then the schedule may decide which cells are used, and so whether there is a race.
    pub has_atomics: bool,
    pub launch: fn(&Gpu, [u32; 4], &mut Buffers) -> Result<(), Error>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Clean,
    Race,
    /// It panicked, or was refused.
    Stopped,
}

impl Racer {
    fn run(&self, gpu: &Gpu, launch: u64) -> Result<Outcome, Error> {
        let mut rng = Rng::with_seed(self.seed * LAUNCHES + launch);
        let sizes = [(); 4].map(|()| rng.u32(..1 << (1 + launch % 5)));
        let largest = rng.choice([1, 3, 8, 300]).unwrap();
        let input = Vec::from_iter((0..256).map(|_| rng.u32(..=largest)));
        let counts = gpu.upload(&Vec::from_iter((0..600).map(|_| rng.u32(..4))))?;
        let mut order = Vec::from_iter(0..600);
        order.chunks_mut(8).for_each(|entries| rng.shuffle(entries));
        let mut buffers = Buffers {
            input: gpu.upload(&input)?,
            sizes: gpu.upload(&sizes)?,
            a: gpu.zeroed(4096)?,
            b: gpu.zeroed(4096)?,
            counters: gpu.zeroed(16)?,
            offsets: algo::offsets(&counts)?.0,
            starts: gpu.zeroed(600)?,
            order: gpu.upload(&order)?,
        };
        algo::exclusive_scan(&counts, &mut buffers.starts)?;
        match (self.launch)(gpu, sizes, &mut buffers).and_then(|()| gpu.wait()) {
            Ok(()) => Ok(Outcome::Clean),
            Err(Error::Race { .. }) => Ok(Outcome::Race),
            Err(Error::Panic { .. } | Error::Precondition { .. }) => Ok(Outcome::Stopped),
            Err(error) => Err(error),
        }
    }

    fn may_give(&self, outcome: Outcome, launch: u64) -> Result<bool, Error> {
        let mut is_given = false;
        Gpu::explore(SCHEDULES, |gpu| {
            is_given = is_given || self.run(gpu, launch)? == outcome;
            Ok(())
        })?;
        Ok(is_given)
    }
}

#[test]
fn an_adapter_finds_the_races_that_the_simulator_does() -> Result<(), Error> {
    let (adapter, simulator) = (Gpu::builder().detect_races(true).build()?, Gpu::simulator());
    let (mut counts, mut faults) = (BTreeMap::<_, u32>::new(), Vec::new());
    for racer in crate::programs::RACES {
        for launch in 0..LAUNCHES {
            let (simulated, watched) =
                (racer.run(&simulator, launch)?, racer.run(&adapter, launch)?);
            *counts.entry((simulated, watched)).or_default() += 1;
            // A launch that both panics and races may report either.
            let agree = simulated == watched || simulated.min(watched) == Outcome::Race;
            if !(agree || racer.has_atomics && racer.may_give(watched, launch)?) {
                faults.push((racer.seed, launch, simulated, watched));
            }
        }
    }
    println!("launches, by the outcome when simulated and when watched: {counts:?}");
    assert_eq!(faults, [], "the sources are in {}", env!("OUT_DIR"));
    let has = |outcome| counts.contains_key(&(outcome, outcome));
    assert!(counts.is_empty() || has(Outcome::Clean) && has(Outcome::Race), "{counts:?}");
    Ok(())
}
