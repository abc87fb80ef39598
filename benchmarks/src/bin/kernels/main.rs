//! Times Laneguard kernels, with their panic checks on, beside hand-written WGSL on raw wgpu.
//!
//! usage: kernels [LOG2_ITEMS]

#[expect(clippy::needless_range_loop, reason = "the loops mirror those of the twins")]
mod kernels;
mod twin;
mod workloads;

use laneguard::{Backend, Buffer, Error, Feature, Gpu, wgpu};
use std::time::{Duration, Instant};
use twin::{Checks, Twin};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
type Launch<'a> = dyn Fn(&mut [Buffer<u32>]) -> Result<(), Error> + 'a;
type Verdict<'a> = dyn Fn(Vec<Vec<u32>>) -> bool + 'a;

const ROUNDS: usize = 33;

/// A GPU lowers its clocks while the CPU checks a result, and is slow to raise them again.
const WARM_UP: Duration = Duration::from_secs(2);

/// One computation, written twice. Every buffer holds words, whatever they stand for.
struct Workload<'a> {
    name: String,
    twin: &'static str,
    workgroups: [usize; 2],
    /// The twin's one argument. It gets it as an immediate, as Laneguard's kernels get theirs.
    size: usize,
    inputs: Vec<&'a Buffer<u32>>,
    /// The length of each buffer that is written. They start out zeroed.
    outputs: Vec<usize>,
    launch: Box<Launch<'a>>,
    is_right: Box<Verdict<'a>>,
}

fn main() -> Outcome {
    let log2_items = match std::env::args().nth(1).map(|text| text.parse()) {
        None => 26,
        Some(Ok(log2 @ 12..=26)) => log2,
        Some(_) => return Err("usage: kernels [LOG2_ITEMS], from 12 to 26".into()),
    };
    let data = workloads::random_words(1 << log2_items);
    let gpu = Gpu::builder().backend(Backend::Gpu).build()?;
    if !gpu.has(Feature::Immediates) || !gpu.has(Feature::Timestamps) {
        return Err(format!("{} lacks immediates or timestamps", gpu.name()).into());
    }
    println!("{}, 2^{log2_items} items, milliseconds, median of {ROUNDS}\n", gpu.name());
    println!("| Kernel | Laneguard | WGSL, checks off | Ratio | WGSL, default checks | Ratio |");
    println!("|---|--:|--:|--:|--:|--:|");

    let input = gpu.upload(&data)?;
    compare(&gpu, workloads::copy(&input, &data))?;
    compare(&gpu, workloads::sum(&input, &data))?;
    compare(&gpu, workloads::histogram(&input, &data))?;
    compare(&gpu, workloads::append(&input, &data))?;
    if gpu.has(Feature::FloatAtomics) {
        compare(&gpu, workloads::float_add(&input, &data, 1 << 16))?;
    }
    let side = 1 << (log2_items / 2 - 2);
    let matrices = workloads::matrices(&data, side);
    let uploaded = [gpu.upload(&matrices[0])?, gpu.upload(&matrices[1])?];
    compare(&gpu, workloads::matmul(&uploaded, &matrices, side))?;

    let gpu = Gpu::builder().backend(Backend::Gpu).without(Feature::FloatAtomics).build()?;
    compare(&gpu, workloads::float_add(&gpu.upload(&data)?, &data, 1 << 16))?;
    let few = &data[..data.len().min(1 << 14)];
    compare(&gpu, workloads::float_add(&gpu.upload(few)?, few, 1))
}

/// Prints a workload's row. The three contenders take turns, on the same buffers.
fn compare(gpu: &Gpu, workload: Workload<'_>) -> Outcome {
    let mut outputs = (workload.outputs.iter().map(|&len| gpu.zeroed(len)))
        .collect::<Result<Vec<Buffer<u32>>, _>>()?;
    let twins = {
        let buffers = workload.inputs.iter().copied().chain(&outputs);
        let bindings = buffers.map(binding).collect::<Outcome<Vec<_>>>()?;
        let (device, workgroups) = (gpu.as_wgpu()?, workload.workgroups.map(|count| count as u32));
        [Checks::Off, Checks::Default].map(|checks| {
            Twin::new(device, workload.twin, checks, &bindings, workgroups, workload.size as u32)
        })
    };
    let contenders = [None, Some(&twins[0]), Some(&twins[1])];
    let run = |twin: Option<&Twin>, outputs: &mut [Buffer<u32>]| {
        outputs.iter_mut().try_for_each(|output| output.fill(0))?;
        gpu.wait()?;
        twin.map_or_else(
            || {
                let profiler = gpu.profiler()?;
                (workload.launch)(outputs)?;
                Ok(profiler.finish()?.total())
            },
            Twin::run,
        )
    };
    for twin in contenders {
        run(twin, &mut outputs)?;
        if !(workload.is_right)(
            outputs.iter().map(|output| output.read()).collect::<Result<_, _>>()?,
        ) {
            let who = if twin.is_some() { "the twin" } else { "Laneguard" };
            return Err(format!("{}: {who} gave a wrong result", workload.name).into());
        }
    }
    let started = Instant::now();
    for twin in contenders.into_iter().cycle().take_while(|_| started.elapsed() < WARM_UP) {
        run(twin, &mut outputs)?;
    }
    let mut times = [const { Vec::new() }; 3];
    for turn in (0..ROUNDS).flat_map(|round| (round..round + 3).map(|place| place % 3)) {
        times[turn].push(run(contenders[turn], &mut outputs)?);
    }
    let [ours, off, default] = times.map(median_milliseconds);
    let (name, to_off, to_default) = (workload.name, ours / off, ours / default);
    println!("| {name} | {ours:.4} | {off:.4} | {to_off:.3} | {default:.4} | {to_default:.2} |");
    Ok(())
}

fn binding(buffer: &Buffer<u32>) -> Outcome<wgpu::BufferBinding<'_>> {
    let size = wgpu::BufferSize::new(buffer.len() as u64 * 4);
    Ok(wgpu::BufferBinding { buffer: buffer.as_wgpu()?, offset: 0, size })
}

fn median_milliseconds(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e3
}
