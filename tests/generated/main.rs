//! Random programs, each compiled by rustc for the host and by Laneguard for the device.
//!
//! `LANEGUARD_SEEDS=100..200` chooses other programs, and the `run` script tries many batches. The
//! workspace builds this crate without overflow checks, so that the host wraps as the device does.

use laneguard::Error;
use laneguard::prelude::*;
use std::panic;
use support::common::Outcome;

#[allow(dead_code, reason = "a batch of programs need not call everything")]
mod support;

type Input = [u32; 4];
type Launch = fn(&Gpu, &Buffer<Input>, &mut Buffer<Outcome>) -> Result<(), Error>;

struct Program {
    seed: u64,
    on_host: fn(Input, &mut [u32; 3], &mut Outcome),
    on_device: Launch,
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
    /// What the host gives, or nothing if it panics.
    fn expected(&self, input: Input) -> Option<Outcome> {
        let evaluate = || {
            let mut outcome = Outcome::default();
            (self.on_host)(input, &mut [0; 3], &mut outcome);
            outcome
        };
        panic::catch_unwind(evaluate).ok()
    }

    fn launch(&self, gpu: &Gpu, inputs: &[Input]) -> Result<Vec<Outcome>, Error> {
        let mut outcomes = gpu.zeroed(inputs.len())?;
        (self.on_device)(gpu, &gpu.upload(inputs)?, &mut outcomes)?;
        outcomes.read()
    }

    fn check(&self, gpu: &Gpu, cases: &[(Input, Option<Outcome>)]) -> Result<(), String> {
        let (inputs, expected): (Vec<_>, Vec<_>) =
            cases.iter().filter_map(|&(input, outcome)| Some((input, outcome?))).unzip();
        let outcomes = self.launch(gpu, &inputs).map_err(|error| error.to_string())?;
        if let Some(i) = (0..inputs.len()).find(|&i| outcomes[i] != expected[i]) {
            return Err(format!(
                "{:?} gives {:?}, and {:?} on the host",
                inputs[i], outcomes[i], expected[i]
            ));
        }
        for (input, _) in cases.iter().filter(|case| case.1.is_none()).take(3) {
            match self.launch(gpu, &[*input]) {
                Err(Error::Panic { .. }) => {}
                other => return Err(format!("{input:?} gives {other:?}, and panics on the host")),
            }
        }
        Ok(())
    }
}

#[test]
fn the_device_agrees_with_the_host() {
    assert!(!programs::ALL.is_empty(), "LANEGUARD_SEEDS is an empty range");
    let (inputs, mut faults) = (inputs(), Vec::new());
    let devices = [(Gpu::new().unwrap(), "adapter"), (Gpu::simulator(), "simulator")];
    for program in programs::ALL {
        let hook = panic::take_hook();
        panic::set_hook(Box::new(|_| {}));
        let cases: Vec<_> = inputs.iter().map(|&input| (input, program.expected(input))).collect();
        panic::set_hook(hook);
        for (gpu, name) in &devices {
            if let Err(fault) = program.check(gpu, &cases) {
                faults.push(format!("seed {} on the {name}: {fault}", program.seed));
            }
        }
    }
    assert!(faults.is_empty(), "{}\nThe sources are in {}", faults.join("\n"), env!("OUT_DIR"));
}
