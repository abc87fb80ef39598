//! Counts the bytes of a file on the GPU: `cargo run --release --example histogram [FILE]`.

use laneguard::prelude::*;
use std::error::Error;
use std::time::Instant;

/// Words that each thread counts, so that a workgroup merges its bins only once for many.
const WORDS_PER_THREAD: usize = 16;

/// Bytes in one launch, which fits a buffer on every GPU.
const CHUNK: usize = 128 << 20;

#[kernel(workgroup_size = 256)]
fn histogram(t: Thread, words: &[u32], bins: &[AtomicU32]) {
    #[shared]
    let local: [AtomicU32; 256];

    for i in (t.global_index()..words.len()).step_by(t.thread_count()) {
        for byte in words[i].to_le_bytes() {
            local[byte as usize].fetch_add(1);
        }
    }
    t.barrier();
    bins[t.local_index()].fetch_add(local[t.local_index()].load());
}

fn main() -> Result<(), Box<dyn Error>> {
    let bytes = match std::env::args().nth(1) {
        Some(path) => {
            std::fs::read(&path).map_err(|error| format!("cannot read {path}: {error}"))?
        }
        None => (0..1u32 << 26)
            .map(|i| (i.wrapping_mul(0x9e37_79b9) >> 24) as u8 & (i >> 3) as u8)
            .collect(),
    };
    let gpu = Gpu::new()?;
    println!("adapter: {}", gpu.name());

    // The first launch builds the pipeline, which is no part of the throughput.
    count(&gpu, &[0; 4])?;
    let (mut counts, mut seconds) = ([0u64; 256], 0.0);
    for chunk in bytes.chunks(CHUNK) {
        let (part, elapsed) = count(&gpu, chunk)?;
        counts.iter_mut().zip(part).for_each(|(total, part)| *total += u64::from(part));
        seconds += elapsed;
    }

    let mut expected = [0u64; 256];
    bytes.iter().for_each(|&byte| expected[byte as usize] += 1);
    if counts != expected {
        return Err("the GPU's counts differ from the CPU's".into());
    }
    println!("{} bytes; the counts match the CPU's", bytes.len());
    if let Some((byte, most)) =
        counts.iter().enumerate().max_by_key(|entry| entry.1).filter(|entry| *entry.1 > 0)
    {
        println!("commonest: {byte:#04x}, {most} times");
        println!("throughput: {:.2} GB/s, upload excluded", bytes.len() as f64 / seconds / 1e9);
    }
    Ok(())
}

/// The counts, and the seconds that the kernel and the read-back took.
fn count(gpu: &Gpu, bytes: &[u8]) -> Result<(Vec<u32>, f64), laneguard::Error> {
    let (whole, rest) = bytes.as_chunks::<4>();
    let words =
        gpu.upload(&whole.iter().map(|&word| u32::from_le_bytes(word)).collect::<Vec<_>>())?;
    let mut bins = gpu.zeroed::<u32>(256)?;
    gpu.wait()?;

    let started = Instant::now();
    histogram(gpu.threads(words.len().div_ceil(WORDS_PER_THREAD)), &words, &mut bins)?;
    let mut counts = bins.read()?;
    rest.iter().for_each(|&byte| counts[byte as usize] += 1);
    Ok((counts, started.elapsed().as_secs_f64()))
}
