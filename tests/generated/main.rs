//! Random programs, each compiled by rustc for the host and by Laneguard for the device.
//!
//! `LANEGUARD_SEEDS=100..200` chooses other programs, and the `run` script tries many batches. The
//! workspace builds this crate without overflow checks, so that the host wraps as the device does.

use laneguard::prelude::*;

#[allow(dead_code, reason = "a batch of programs need not call everything")]
mod support;

type Input = [u32; 4];
type Launch = fn(&Gpu, &Buffer<Input>, &mut Buffer<u32>) -> Result<(), laneguard::Error>;

struct Program {
    seed: u64,
    on_host: fn(Input) -> u32,
    on_device: Launch,
}

// Random code is full of things that no one would write.
#[allow(warnings, clippy::all, arithmetic_overflow)]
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

fn disagreement(
    program: &Program,
    gpu: &Gpu,
    inputs: &[Input],
) -> Result<Option<String>, laneguard::Error> {
    let mut digests = gpu.zeroed(inputs.len())?;
    (program.on_device)(gpu, &gpu.upload(inputs)?, &mut digests)?;
    Ok(inputs.iter().zip(digests.read()?).find_map(|(&input, device)| {
        let host = (program.on_host)(input);
        (host != device).then(|| format!("{input:?} gives {device}, and {host} on the host"))
    }))
}

#[test]
fn the_device_agrees_with_the_host() {
    let (inputs, mut faults) = (inputs(), Vec::new());
    assert!(!programs::ALL.is_empty(), "LANEGUARD_SEEDS is an empty range");
    for (gpu, name) in [(Gpu::new().unwrap(), "adapter"), (Gpu::simulator(), "simulator")] {
        for program in programs::ALL {
            let fault = disagreement(program, &gpu, &inputs)
                .unwrap_or_else(|error| Some(error.to_string()));
            faults
                .extend(fault.map(|fault| format!("seed {} on the {name}: {fault}", program.seed)));
        }
    }
    assert!(faults.is_empty(), "{}\nThe sources are in {}", faults.join("\n"), env!("OUT_DIR"));
}
