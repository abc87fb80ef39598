//! Whether the process grows when work is queued and never waited for.

use laneguard::Gpu;

use crate::kernels::add;
use crate::{Result, verdict};

/// The peak over the whole run may be this many times the peak over its first fifth.
const TARGET: f64 = 1.1;

pub fn run(gpu: &Gpu) -> Result<bool> {
    println!("peak resident memory with no wait, in MiB");
    println!("{:38} {:>11} {:>9} {:>6}", "", "first fifth", "whole run", "ratio");
    let mut cells = gpu.zeroed::<u32>(64)?;
    let launches =
        watch("1,000,000 launches", 1_000_000, || Ok(add(gpu.threads(64), 1, &mut cells)?))?;
    assert_eq!(cells.read()?, [1_000_000; 64]);

    let data = [7u32; 1024];
    let buffers = watch("100,000 buffers uploaded, used, dropped", 100_000, || {
        Ok(add(gpu.threads(64), 1, &mut gpu.upload(&data)?)?)
    })?;
    gpu.wait()?;
    Ok(launches && buffers)
}

fn watch(name: &str, steps: usize, mut step: impl FnMut() -> Result<()>) -> Result<bool> {
    let mut samples = Vec::new();
    for done in 1..=steps {
        step()?;
        if done % (steps / 500) == 0 {
            samples.push(resident_mib()?);
        }
    }
    let peak = |samples: &[f64]| samples.iter().copied().fold(0.0, f64::max);
    let (early, whole) = (peak(&samples[..samples.len() / 5]), peak(&samples));
    let met = whole / early <= TARGET;
    println!("{name:38} {early:11.1} {whole:9.1} {:6.2}  {}", whole / early, verdict(met));
    Ok(met)
}

fn resident_mib() -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")
        .map_err(|error| format!("the memory benchmark needs Linux's /proc: {error}"))?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).ok_or("no VmRSS")?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0)
}
