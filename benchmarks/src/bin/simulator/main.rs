//! The simulator's time and memory, beside the default adapter's time. The targets assume that the
//! adapter is lavapipe, which runs on the same cores.
//!
//! `cargo run --release -p laneguard-benchmarks --bin simulator`

mod kernels;

use std::process::ExitCode;
use std::time::Instant;

use cpu_time::ProcessTime;
use laneguard::{Backend, Gpu};

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const ROUNDS: usize = 7;

/// The fallback against the adapter, and race detection against the fallback.
const TIME_TARGET: f64 = 5.0;
/// Heap in use during a launch with race detection, against the writable buffers.
const MEMORY_TARGET: f64 = 8.0;
/// The cost of an item at the largest size, against the smallest.
const GROWTH_TARGET: f64 = 1.5;

/// A kernel's buffers on one device. Calling it runs the kernel; with `true` it checks the result.
type Workload = Box<dyn FnMut(bool) -> Result<()>>;

/// The least wall-clock and CPU seconds of any round, and the most heap that any added.
#[derive(Clone, Copy)]
struct Measure {
    wall: f64,
    cpu: f64,
    heap: usize,
}

fn main() -> Result<ExitCode> {
    let adapter = Gpu::builder().backend(Backend::Gpu).build()?;
    let fallback = Gpu::builder().backend(Backend::Cpu).build()?;
    let devices = [adapter, fallback, Gpu::simulator()];
    println!("{}, {} cores", devices[0].name(), std::thread::available_parallelism()?);
    let mut met = speed("histogram of 2^24 items", &devices, |gpu| histogram(gpu, 1 << 24))?;
    met &= speed("tiled matmul, 512 x 512", &devices, |gpu| matmul(gpu, 512))?;
    met &= growth("histogram", &devices, histogram, false)?;
    met &= growth("saxpy", &devices, saxpy, true)?;
    met &= growth("reversal", &devices, reversal, true)?;
    Ok(if met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn speed(name: &str, devices: &[Gpu; 3], set_up: fn(&Gpu) -> Result<Workload>) -> Result<bool> {
    let measures = measure(devices.iter().map(set_up).collect::<Result<_>>()?)?;
    println!("\n{name:26} {:>8} {:>8}   against the row above", "wall ms", "CPU ms");
    let mut met = true;
    for (i, label) in ["adapter", "fallback", "race detection"].into_iter().enumerate() {
        let Measure { wall, cpu, .. } = measures[i];
        print!("{label:26} {:8.1} {:8.1}", wall * 1e3, cpu * 1e3);
        if let Some(above) = measures[..i].last() {
            let (wall, cpu) = (wall / above.wall, cpu / above.cpu);
            print!(
                "   wall {wall:.2}, CPU {cpu:.2}  {}",
                verdict(wall.max(cpu) <= TIME_TARGET, &mut met)
            );
        }
        println!();
    }
    Ok(met)
}

/// `writes_items` says that the writable buffer has a word for each item.
fn growth(
    name: &str,
    [_, simulators @ ..]: &[Gpu; 3],
    set_up: fn(&Gpu, usize) -> Result<Workload>,
    writes_items: bool,
) -> Result<bool> {
    println!("\n{name:10} CPU ns an item: fallback  race detection   its heap in KiB");
    let (mut met, mut smallest) = (true, None);
    for power in [20, 22, 24] {
        let items = 1usize << power;
        let measures =
            measure(simulators.iter().map(|gpu| set_up(gpu, items)).collect::<Result<_>>()?)?;
        let (fast, watched) = (measures[0], measures[1]);
        let costs =
            [fast.cpu * 1e9, watched.cpu * 1e9, watched.heap as f64].map(|c| c / items as f64);
        let base = *smallest.get_or_insert(costs);
        let mut holds = costs.iter().zip(base).all(|(cost, base)| cost / base <= GROWTH_TARGET);
        print!("2^{power:<24} {:8.2} {:15.2} {:17}", costs[0], costs[1], watched.heap >> 10);
        if writes_items {
            let ratio = costs[2] / size_of::<f32>() as f64;
            holds &= ratio <= MEMORY_TARGET;
            print!(", {ratio:.2} times the writable buffer");
        }
        println!("  {}", verdict(holds, &mut met));
    }
    Ok(met)
}

fn verdict(holds: bool, all_met: &mut bool) -> &'static str {
    *all_met &= holds;
    if holds { "met" } else { "MISSED" }
}

/// The workloads take turns, after a checked round to warm up, so that they suffer any drift alike.
fn measure(mut workloads: Vec<Workload>) -> Result<Vec<Measure>> {
    workloads.iter_mut().try_for_each(|workload| workload(true))?;
    let mut best = vec![Measure { wall: f64::MAX, cpu: f64::MAX, heap: 0 }; workloads.len()];
    for _ in 0..ROUNDS {
        for (workload, best) in workloads.iter_mut().zip(&mut best) {
            HEAP.reset_peak_usage();
            let (heap, wall, cpu) = (HEAP.current_usage(), Instant::now(), ProcessTime::now());
            workload(false)?;
            best.cpu = best.cpu.min(cpu.elapsed().as_secs_f64());
            best.wall = best.wall.min(wall.elapsed().as_secs_f64());
            best.heap = best.heap.max(HEAP.peak_usage().saturating_sub(heap));
        }
    }
    Ok(best)
}

fn histogram(gpu: &Gpu, items: usize) -> Result<Workload> {
    let values: Vec<u32> = (0..items as u32).map(|i| i.wrapping_mul(0x9e37_79b9) >> 24).collect();
    let mut expected = [0; 256];
    values.iter().for_each(|value| expected[*value as usize] += 1);
    let (gpu, pixels, mut bins) = (gpu.clone(), gpu.upload(&values)?, gpu.zeroed::<u32>(256)?);
    Ok(Box::new(move |check| {
        kernels::histogram(gpu.threads(items), &pixels, &mut bins)?;
        assert!(!check || bins.read()? == expected);
        Ok(gpu.wait()?)
    }))
}

fn matmul(gpu: &Gpu, n: usize) -> Result<Workload> {
    // Small integers keep every sum exact.
    let values: Vec<f32> = (0..n * n).map(|i| (i % 7) as f32).collect();
    let (gpu, a, mut product) = (gpu.clone(), gpu.upload(&values)?, gpu.zeroed::<f32>(n * n)?);
    Ok(Box::new(move |check| {
        kernels::matmul(gpu.threads((n, n)), n, &a, &a, &mut product)?;
        if check {
            let entry =
                |i: usize| (0..n).map(|k| values[i / n * n + k] * values[k * n + i % n]).sum();
            let product = product.read()?;
            assert!((0..n * n).step_by(97).all(|i| product[i].eq(&entry(i))));
        }
        Ok(gpu.wait()?)
    }))
}

fn saxpy(gpu: &Gpu, items: usize) -> Result<Workload> {
    let (gpu, x, mut y) = (gpu.clone(), gpu.upload(&vec![2f32; items])?, gpu.zeroed::<f32>(items)?);
    Ok(Box::new(move |check| {
        kernels::saxpy(gpu.threads(items), 3.0, &x, &mut y)?;
        assert!(!check || y.read()?.iter().all(|y| *y == 6.0));
        Ok(gpu.wait()?)
    }))
}

/// Neighbouring threads write in falling order, so the race detector needs a cell for every word.
fn reversal(gpu: &Gpu, items: usize) -> Result<Workload> {
    let (gpu, mut output) = (gpu.clone(), gpu.zeroed::<u32>(items)?);
    Ok(Box::new(move |check| {
        kernels::count_down(gpu.threads(items), &mut output)?;
        assert!(!check || output.read()?.into_iter().eq((0..items as u32).rev()));
        Ok(gpu.wait()?)
    }))
}
