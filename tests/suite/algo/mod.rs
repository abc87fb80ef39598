//! The algorithm library against the CPU, in every variant and under many schedules.

mod collective;
mod compact;
mod container;
mod histogram;
mod moves;
mod operator;
mod orders;
mod random;
mod reduce;
mod scan;
mod search;
mod segments;
mod sort;

use std::sync::LazyLock;

use bytemuck::Pod;
use laneguard::{AppendBuffer, Backend, Error, Feature, Gpu, algo, wgpu};

type Outcome = Result<(), laneguard::Error>;

/// The default device, and the same with no more than a browser promises.
fn devices() -> &'static [Gpu] {
    static DEVICES: LazyLock<[Gpu; 2]> = LazyLock::new(|| {
        let plain = Gpu::builder().limits(wgpu::Limits::default());
        let plain = Feature::ALL.iter().fold(plain, |builder, &feature| builder.without(feature));
        [Gpu::new().unwrap(), plain.build().unwrap()]
    });
    &*DEVICES
}

/// Simulators that watch for races, the first with no subgroups. From its seed, each of the others
/// picks a new schedule and subgroup size for every launch.
fn simulators(count: u64) -> impl Iterator<Item = Gpu> {
    (0..count).map(|seed| {
        let builder = Gpu::builder().backend(Backend::Simulator).seed(seed);
        if seed == 0 { builder.without(Feature::Subgroups) } else { builder }.build().unwrap()
    })
}

/// Runs `test` at lengths around the sizes of workgroups and tiles on the devices, and at a few
/// tiles on the simulators.
fn at_all_lengths(test: impl Fn(&Gpu, usize) -> Outcome) -> Outcome {
    for gpu in devices() {
        let large = if gpu.is_simulator() { 17_001 } else { 300_007 };
        for len in [0, 1, 2, 255, 257, 2_048, 3_328, 3_329, 8_192, 8_193, large] {
            test(gpu, len)?;
        }
    }
    simulators(5).try_for_each(|gpu| test(&gpu, 17_003))
}

/// [`at_all_lengths`], for what takes many launches. The test is also given a seed.
fn at_some_lengths(test: impl Fn(&Gpu, usize, u64) -> Outcome) -> Outcome {
    let [full, plain] = devices() else { unreachable!() };
    let large = if full.is_simulator() { 7_001 } else { 60_013 };
    for (len, seed) in [0, 1, 2, 257, 3_328, large].into_iter().zip(0..) {
        test(full, len, seed)?;
    }
    test(plain, 7_003, 6)?;
    let mut seeds = 7..;
    Gpu::explore(2, |gpu| test(gpu, 3_501, seeds.next().unwrap()))
}

/// A list of these words, whose length only the device knows. It has room for `capacity`, and what
/// lies past its end is not zero.
fn list_of(gpu: &Gpu, words: &[u32], capacity: usize) -> Result<AppendBuffer<u32>, Error> {
    let padded = Vec::from_iter(words.iter().copied().chain(std::iter::repeat(3)).take(capacity));
    let (padded, mut list) = (gpu.upload(&padded)?, gpu.append_buffer(capacity)?);
    for len in [capacity, words.len()] {
        let flags = Vec::from_iter((0..capacity).map(|i| u32::from(i < len)));
        algo::compact(&padded, &gpu.upload(&flags)?, &mut list)?;
    }
    Ok(list)
}

/// Where segments start among `len` elements. By the seed they are tiny, middling or of every size.
/// Some are empty, and the first and the last elements may be in none.
fn random_starts(len: usize, seed: u64) -> Vec<u32> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let (mut starts, end) = (vec![rng.usize(..=len.min(2))], len.saturating_sub(rng.usize(..2)));
    while starts[starts.len() - 1] < end {
        let longest = [4, 1 << rng.u32(..16), 600][seed as usize % 2 + usize::from(seed % 4 == 3)];
        starts.push(end.min(starts[starts.len() - 1] + rng.usize(..longest)));
    }
    starts.into_iter().map(|start| start as u32).collect()
}

fn ranges(starts: &[u32]) -> impl Iterator<Item = std::ops::Range<usize>> {
    starts.windows(2).map(|pair| pair[0] as usize..pair[1] as usize)
}

/// Words of which each half has few values, so that both halves tie often.
fn random_wide<T: Pod>(len: usize, seed: u64) -> Vec<T> {
    let words = random_as(len * size_of::<T>() / 4, seed, |word| word & 0x8301_1083);
    words
        .chunks(size_of::<T>() / 4)
        .map(|it| bytemuck::pod_read_unaligned(bytemuck::cast_slice(it)))
        .collect()
}

fn everywhere(test: impl Fn(&Gpu) -> Outcome) -> Outcome {
    devices().iter().cloned().chain(simulators(16)).try_for_each(|gpu| test(&gpu))
}

/// The same well-mixed words on every run.
fn random(len: usize, seed: u64) -> Vec<u32> {
    let word = |i: u64| {
        let x = (i + (seed << 32) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((x ^ (x >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32
    };
    (0..len as u64).map(word).collect()
}

fn random_as<T>(len: usize, seed: u64, make: impl Fn(u32) -> T) -> Vec<T> {
    random(len, seed).into_iter().map(make).collect()
}

/// Like `assert_eq!`, but names the first difference in place of printing both lists.
#[track_caller]
fn assert_same<T: PartialEq + std::fmt::Debug>(gpu: &Gpu, got: &[T], expected: &[T]) {
    assert_eq!(got.len(), expected.len(), "the length, on {gpu:?}");
    for (i, pair) in got.iter().zip(expected).enumerate() {
        assert_eq!(pair.0, pair.1, "element {i} of {}, on {gpu:?}", got.len());
    }
}
