//! The algorithm library against the CPU, in every variant and under many schedules.

mod collective;
mod compact;
mod container;
mod histogram;
mod operator;
mod reduce;
mod scan;
mod sort;

use std::sync::LazyLock;

use laneguard::{Backend, Feature, Gpu, wgpu};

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
