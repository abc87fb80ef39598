//! The programs in which many things have one name.

use crate::programs::RESULTS;
use laneguard::prelude::*;
use laneguard::{Error, Grid};

type Results = [u32; RESULTS];
type Launch = fn(Grid<'_, 1>, &Buffer<u32>, &mut Buffer<Results>) -> Result<(), Error>;

pub struct Names {
    pub seed: u64,
    pub on_host: fn(u32, &mut Results),
    pub on_device: Launch,
}

impl Names {
    pub fn check(&self, gpu: &Gpu) -> Result<(), Box<dyn std::error::Error>> {
        let inputs = [0, 2, 77, 123_456];
        let mut results = gpu.zeroed(inputs.len())?;
        (self.on_device)(gpu.threads(inputs.len()), &gpu.upload(&inputs)?, &mut results)?;
        for (x, found) in inputs.into_iter().zip(results.read()?) {
            let mut expected = [0; RESULTS];
            (self.on_host)(x, &mut expected);
            if let Some(slot) = (0..RESULTS).find(|&slot| found[slot] != expected[slot]) {
                let (found, expected) = (found[slot], expected[slot]);
                return Err(
                    format!("{x} gives out[{slot}] = {found}, and {expected} on the host").into()
                );
            }
        }
        Ok(())
    }
}
