//! Random programs, each compiled by rustc for the host and by Laneguard for the device.
//!
//! `LANEGUARD_SEEDS=100..200` chooses other programs, and the `run` script tries many batches.
//! `LANEGUARD_ONLY` keeps one family of programs: `values`, `names`, `atomics` or `races`. The
//! workspace builds this crate without overflow checks, so that the host wraps as the device does.

use accesses::Accesses;
use laneguard::prelude::*;
use laneguard::{Backend, Error};
use names::Names;
use panics::Panic;
use support::common::Outcome;

mod accesses;
mod atomics;
mod names;
mod panics;
mod races;
#[allow(dead_code, reason = "a batch of programs need not call everything")]
mod support;

type Input = [u32; 4];
type Launch = fn(&Gpu, &Buffer<Input>, &mut Buffer<Outcome>) -> Result<(), Error>;

struct Program {
    seed: u64,
    on_host: fn(Input, &mut [u32; 3], &mut Outcome),
    on_device: Launch,
    accesses: Accesses,
}

// Random code is full of things that no one would write.
#[allow(warnings, clippy::all, arithmetic_overflow, overflowing_literals, unconditional_panic)]
mod programs {
    include!(concat!(env!("OUT_DIR"), "/programs.rs"));
}

fn inputs() -> Vec<Input> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut word = || match random.u8(0..4) {
        0 => random.u32(0..8),
        1 => (1u32 << random.u32(0..32)).wrapping_sub(random.u32(0..3)),
        2 => !random.u32(0..8),
        _ => random.u32(..),
    };
    (0..32).map(|_| std::array::from_fn(|_| word())).collect()
}

impl Program {
    /// What the host leaves, and its panic.
    fn expected(&self, input: Input) -> (Outcome, Option<Panic>) {
        let mut outcome = Outcome::default();
        let panic = panics::on_host(|| (self.on_host)(input, &mut [0; 3], &mut outcome));
        (outcome, panic)
    }

    /// One launch has all the inputs that pass. A few of those that panic have a launch each.
    fn check(&self, gpu: &Gpu) -> Result<(), Box<dyn std::error::Error>> {
        let (passing, failing): (Vec<_>, Vec<_>) =
            inputs().into_iter().partition(|&input| self.expected(input).1.is_none());
        for inputs in [&passing[..]].into_iter().chain(failing.chunks(1).take(3)) {
            let mut outcomes = gpu.zeroed(inputs.len())?;
            (self.on_device)(gpu, &gpu.upload(inputs)?, &mut outcomes)?;
            let panic = panics::on_device(gpu)?.map(|(_, panic)| panic);
            for (&input, outcome) in inputs.iter().zip(outcomes.read()?) {
                let (found, expected) = ((outcome, panic.clone()), self.expected(input));
                if found != expected {
                    return Err(
                        format!("{input:?} gives {found:?}, and {expected:?} on the host").into()
                    );
                }
            }
        }
        self.accesses.check(gpu)
    }
}

/// The simulator's fast mode also fails at an index or a divisor that no guard keeps safe.
#[test]
fn the_device_agrees_with_the_host() -> Result<(), Error> {
    assert!(!programs::NAMES.is_empty(), "LANEGUARD_SEEDS is an empty range");
    let devices = [
        (Gpu::new()?, "adapter"),
        (Gpu::builder().backend(Backend::Cpu).build()?, "fast simulator"),
        (Gpu::simulator(), "simulator"),
    ];
    let mut faults = Vec::new();
    for program in programs::ALL {
        for (gpu, name) in &devices {
            if let Err(fault) = program.check(gpu) {
                faults.push(format!("seed {} on the {name}: {fault}", program.seed));
            }
        }
    }
    for program in programs::NAMES {
        for (gpu, name) in [&devices[0], &devices[2]] {
            if let Err(fault) = program.check(gpu) {
                faults.push(format!("names of seed {} on the {name}: {fault}", program.seed));
            }
        }
    }
    assert!(faults.is_empty(), "{}\nThe sources are in {}", faults.join("\n"), env!("OUT_DIR"));
    Ok(())
}
