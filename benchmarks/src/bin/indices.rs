//! What stated facts, tensors and watching for races cost, each beside the same work without them.
//!
//! The argument is the number of elements, as an even power of two: 26 if there is none.

use std::error::Error;

use laneguard::Backend;
use laneguard::prelude::*;
use laneguard_benchmarks::measure;

const CALLS: u32 = 20;

#[kernel(workgroup_size = 256)]
fn scatter(t: Thread, input: &[u32], #[distinct] order: &[u32], output: &mut [u32]) {
    let i = t.global_index();
    if i < input.len() {
        output[order[i] as usize] = input[i];
    }
}

#[kernel(workgroup_size = 256)]
#[laneguard::allow(unproven_access, reason = "`order` is a permutation")]
fn scatter_on_trust(t: Thread, input: &[u32], order: &[u32], output: &mut [u32]) {
    let i = t.global_index();
    if i < input.len() {
        output[order[i] as usize] = input[i];
    }
}

#[kernel(workgroup_size = 256)]
fn copy_words(t: Thread, input: &[[u32; 4]], output: &mut [[u32; 4]]) {
    output[t.global_index()] = input[t.global_index()];
}

/// Does next to nothing, so that its time is its check's.
#[kernel(workgroup_size = 1)]
fn first_entry(t: Thread, #[sorted] starts: &[u32], output: &mut [u32]) {
    output[t.global_index()] = starts[0];
}

#[kernel(workgroup_size = 1)]
fn first_on_trust(t: Thread, starts: &[u32], output: &mut [u32]) {
    output[t.global_index()] = starts[0];
}

#[kernel(workgroup_size = (32, 8))]
fn smooth(t: Thread, from: &Tensor<f32, 2>, to: &mut Tensor<f32, 2>) {
    let (Dim3 { x, y, .. }, [height, width]) = (t.global_id(), to.shape());
    if x > 0 && y > 0 && x + 1 < width && y + 1 < height {
        let around = from[[y, x - 1]] + from[[y, x + 1]] + from[[y - 1, x]] + from[[y + 1, x]];
        to[[y, x]] = 0.5 * from[[y, x]] + 0.125 * around;
    }
}

#[kernel(workgroup_size = (32, 8))]
fn smooth_flat(t: Thread, width: usize, height: usize, from: &[f32], to: &mut [f32]) {
    let Dim3 { x, y, .. } = t.global_id();
    if x > 0 && y > 0 && x + 1 < width && y + 1 < height {
        let i = y * width + x;
        to[i] =
            0.5 * from[i] + 0.125 * (from[i - 1] + from[i + 1] + from[i - width] + from[i + width]);
    }
}

fn report(work: &str, micros: f64, baseline: &str, theirs: f64) {
    println!("| {work} | {micros:.0} | {baseline} | {theirs:.0} | {:.2} |", micros / theirs);
}

/// A permutation that keeps each index within its own run of `run` indices.
fn shuffled(len: usize, run: usize) -> Vec<u32> {
    let (mut order, mut random) = (Vec::from_iter(0..len as u32), fastrand::Rng::with_seed(1));
    order.chunks_mut(run).for_each(|indices| random.shuffle(indices));
    order
}

fn scatters(gpu: &Gpu, table: &[u32], name: &str) -> Result<(), Box<dyn Error>> {
    let buffers = |gpu: &Gpu| {
        Ok::<_, laneguard::Error>([
            gpu.upload(table)?,
            gpu.upload(table)?,
            gpu.zeroed(table.len())?,
        ])
    };
    let ([input, mut order, mut output], grid) = (buffers(gpu)?, gpu.threads(table.len()));
    let trusting = measure(gpu, CALLS, || scatter_on_trust(grid, &input, &order, &mut output))?;
    output.fill(0)?;
    let remembered = measure(gpu, CALLS, || scatter(grid, &input, &order, &mut output))?;
    let checked = measure(gpu, CALLS, || {
        order.slice_mut(..1)?.write(&table[..1])?;
        scatter(grid, &input, &order, &mut output)
    })?;
    if !output.read()?.into_iter().eq(0..table.len() as u32) {
        return Err("the scatter is wrong".into());
    }
    let baseline = "The scatter with an `allow`";
    report(&format!("A {name} scatter whose fact is remembered"), remembered, baseline, trusting);
    report("Checking its `#[distinct]`", checked - remembered, baseline, trusting);

    let watching = &Gpu::builder().backend(Backend::Gpu).detect_races(true).build()?;
    let ([input, order, mut output], grid) = (buffers(watching)?, watching.threads(table.len()));
    let before = watching.memory_in_use();
    scatter_on_trust(grid, &input, &order, &mut output)?;
    let shadow = (watching.memory_in_use() - before) as f64 / table.len() as f64;
    let watched = measure(watching, CALLS, || scatter_on_trust(grid, &input, &order, &mut output))?;
    report(
        &format!("Watching it, with {shadow:.1} bytes more for each element"),
        watched,
        baseline,
        trusting,
    );
    Ok(())
}

fn sorted(gpu: &Gpu, len: usize) -> Result<(), Box<dyn Error>> {
    let (mut starts, mut copy) = (gpu.upload(&Vec::from_iter(0..len as u32))?, gpu.zeroed(len)?);
    let grid = gpu.threads(len / 4);
    let copying =
        measure(gpu, CALLS, || copy_words(grid, &starts.view_as()?, &mut copy.view_as_mut()?))?;
    let [checked, trusted] = [first_entry, first_on_trust].map(|launch| {
        measure(gpu, CALLS, || {
            starts.slice_mut(..1)?.write(&[0])?;
            launch(gpu.threads(1), &starts, &mut copy)
        })
    });
    let checking = checked? - trusted?;
    report("Checking `#[sorted]`", checking, "A kernel that copies the table", copying);
    Ok(())
}

fn stencil(gpu: &Gpu, side: usize) -> Result<(), Box<dyn Error>> {
    let from = gpu.upload(&Vec::from_iter((0..side * side).map(|i| (i % 251) as f32)))?;
    let (mut flat, mut to) = (gpu.zeroed(from.len())?, gpu.zeroed(from.len())?);
    let (grid, shape) = (gpu.threads((side, side)), [side; 2]);
    let by_hand = measure(gpu, CALLS, || smooth_flat(grid, side, side, &from, &mut flat))?;
    let by_axes =
        measure(gpu, CALLS, || smooth(grid, &from.tensor(shape)?, &mut to.tensor_mut(shape)?))?;
    if to.read()? != flat.read()? {
        return Err("the stencils differ".into());
    }
    report("A stencil on tensors", by_axes, "The same on slices", by_hand);
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let log_len: u32 = std::env::args().nth(1).map_or(Ok(26), |text| text.parse())?;
    if !(10..=26).contains(&log_len) || log_len % 2 == 1 {
        return Err("the length is an even power of two from 10 to 26".into());
    }
    let gpu = Gpu::builder().backend(Backend::Gpu).build()?;
    println!("{}\n\n| Work | µs | Compared with | µs | Ratio |\n|---|--:|---|--:|--:|", gpu.name());
    let len = 1 << log_len;
    scatters(&gpu, &shuffled(len, len), "random")?;
    scatters(&gpu, &shuffled(len, 1024), "local")?;
    sorted(&gpu, len)?;
    stencil(&gpu, 1 << (log_len / 2))
}
