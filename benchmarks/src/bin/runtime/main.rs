//! What the runtime costs beside raw wgpu on the same device: launches, transfers and memory.
//!
//! `cargo run --release -p laneguard-benchmarks --bin runtime [launch] [transfer] [memory] [growth]`

mod growth;
mod kernels;
mod launch;
mod memory;
mod transfer;

use std::process::ExitCode;
use std::time::Instant;

use laneguard::{Backend, Gpu, wgpu};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// One way to do the work that is timed.
type Contender<'a> = &'a mut dyn FnMut() -> Result<()>;

/// A benchmark, which prints its table and says whether its targets were met.
type Benchmark = fn(&Gpu) -> Result<bool>;

const BENCHMARKS: [(&str, Benchmark); 4] = [
    ("memory", memory::run),
    ("launch", launch::run),
    ("transfer", transfer::run),
    ("growth", growth::run),
];

fn main() -> Result<ExitCode> {
    let chosen: Vec<String> = std::env::args().skip(1).collect();
    if let Some(unknown) = chosen.iter().find(|name| BENCHMARKS.iter().all(|b| b.0 != *name)) {
        return Err(
            format!("no benchmark `{unknown}`: try launch, transfer, memory or growth").into()
        );
    }
    let gpu = Gpu::builder().backend(Backend::Gpu).build()?;
    println!("{}", gpu.name());
    let mut met = true;
    for (name, run) in BENCHMARKS {
        if chosen.is_empty() || chosen.iter().any(|wanted| wanted == name) {
            println!();
            met &= run(&gpu)?;
        }
    }
    Ok(if met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The median seconds of each contender. They take turns, after a round to warm up, so that they
/// suffer any drift alike.
fn race<const N: usize>(rounds: usize, contenders: [Contender<'_>; N]) -> Result<[f64; N]> {
    let mut times: [Vec<f64>; N] = std::array::from_fn(|_| Vec::new());
    for round in 0..=rounds {
        for turn in 0..N {
            let which = (round + turn) % N;
            let start = Instant::now();
            contenders[which]()?;
            if round > 0 {
                times[which].push(start.elapsed().as_secs_f64());
            }
        }
    }
    Ok(times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    }))
}

fn verdict(met: bool) -> &'static str {
    if met { "met" } else { "MISSED" }
}

fn raw_buffer(device: &wgpu::Device, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    let mapped_at_creation = usage.contains(wgpu::BufferUsages::MAP_WRITE);
    device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation })
}

fn raw_wait(device: &wgpu::Device) -> Result<()> {
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(())
}
