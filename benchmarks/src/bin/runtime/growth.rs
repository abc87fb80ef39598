//! Whether ten times the work takes about ten times as long.

use laneguard::Gpu;

use crate::kernels::add;
use crate::{Result, race, verdict};

/// The larger size may take this many times as long as the smaller.
const TARGET: f64 = 15.0;
const ROUNDS: usize = 7;

pub fn run(gpu: &Gpu) -> Result<bool> {
    println!("{:38} {:>9} {:>13} {:>6}", "", "ms", "ten times, ms", "ratio");
    let recorded = compare("record and run 500 launches", 500, |n| record(gpu, n))?;
    let dropped = compare("create, use and drop 1,000 buffers", 1000, |n| use_and_drop(gpu, n))?;
    Ok(recorded && dropped)
}

fn compare(name: &str, size: u32, work: impl Fn(u32) -> Result<()>) -> Result<bool> {
    let [small, large] = race(ROUNDS, [&mut || work(size), &mut || work(10 * size)])?;
    let (ratio, [small, large]) = (large / small, [small * 1e3, large * 1e3]);
    println!("{name:38} {small:9.1} {large:13.1} {ratio:6.1}  {}", verdict(ratio <= TARGET));
    Ok(ratio <= TARGET)
}

fn record(gpu: &Gpu, launches: u32) -> Result<()> {
    let (device, queue) = gpu.as_wgpu()?;
    let mut cells = gpu.zeroed::<u32>(64)?;
    let mut encoder = device.create_command_encoder(&Default::default());
    for _ in 0..launches {
        add(gpu.threads(64).record(&mut encoder), 1, &mut cells)?;
    }
    queue.submit([encoder.finish()]);
    assert_eq!(cells.read()?, [launches; 64]);
    Ok(())
}

fn use_and_drop(gpu: &Gpu, count: u32) -> Result<()> {
    let mut buffers = Vec::new();
    for amount in 0..count {
        let mut cells = gpu.zeroed::<u32>(64)?;
        add(gpu.threads(64), amount, &mut cells)?;
        buffers.push(cells);
    }
    assert_eq!(buffers[count as usize - 1].read()?, [count - 1; 64]);
    drop(buffers);
    Ok(gpu.wait()?)
}
