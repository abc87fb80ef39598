use laneguard::prelude::*;
use laneguard::random::{Rng, philox};

use super::{Outcome, devices, simulators};

#[gpu]
fn draws(seed: u64, stream: u64) -> [u32; 6] {
    let mut rng = Rng::new(seed, stream << 28);
    let (first, normal) = (rng.next_u32(), rng.normal());
    rng.skip_blocks(u64::from(u32::MAX));
    [
        first,
        normal.to_bits(),
        rng.uniform().to_bits(),
        rng.below(1000),
        (rng.next_u64() >> 20) as u32,
        rng.normal().to_bits(),
    ]
}

#[kernel(workgroup_size = 64)]
fn draw(t: Thread, seed: u64, drawn: &mut [[u32; 6]]) {
    drawn[t.global_index()] = draws(seed, t.global_index() as u64);
}

/// From the file `kat_vectors` of Random123, by the generator's authors.
#[test]
fn philox_gives_its_published_answers() {
    assert_eq!(philox([0; 4], [0; 2]), [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8]);
    assert_eq!(philox([!0; 4], [!0; 2]), [0x408f_276d, 0x41c8_3b0e, 0xa20b_c7c6, 0x6d54_51fd]);
    assert_eq!(
        philox([0x243f_6a88, 0x85a3_08d3, 0x1319_8a2e, 0x0370_7344], [0xa409_3822, 0x299f_31d0]),
        [0xd16c_fe09, 0x94fd_cceb, 0x5001_e420, 0x2412_6ea1]
    );
    let mut rng = Rng::new(0, 0);
    assert_eq!(
        [(); 8].map(|()| rng.next_u32()),
        *[philox([0; 4], [0; 2]), philox([1, 0, 0, 0], [0; 2])].as_flattened()
    );
}

#[test]
fn every_device_draws_what_the_host_does() -> Outcome {
    let seed = 0x0123_4567_89ab_cdef;
    for gpu in devices().iter().cloned().chain(simulators(1)) {
        let mut drawn = gpu.zeroed(256)?;
        draw(gpu.threads(256), seed, &mut drawn)?;
        assert_eq!(drawn.read()?, Vec::from_iter((0..256).map(|stream| draws(seed, stream))));
    }
    Ok(())
}

#[test]
fn normal_draws_are_those_of_box_and_muller() {
    let (mut rng, mut squares) = (Rng::new(7, 1), 0.0);
    for _ in 0..100_000 {
        let mut words = rng;
        let (size, turn) = (words.next_u32() | 1, words.next_u32());
        let radius = (-2.0 * (f64::from(size) / 2f64.powi(32)).ln()).sqrt();
        let angle = f64::from(turn << 1) / 2f64.powi(32) * std::f64::consts::FRAC_PI_2;
        let (expected, drawn) = (
            radius * angle.cos() * if turn >> 31 == 0 { 1.0 } else { -1.0 },
            f64::from(rng.normal()),
        );
        assert!((drawn - expected).abs() < 2e-6 + 3e-8 / radius, "{drawn} for {expected}");
        squares += drawn * drawn;
    }
    assert!((squares / 100_000.0 - 1.0f64).abs() < 0.02);
}

#[test]
fn uniform_draws_fill_their_range_evenly() {
    let (mut rng, mut counts) = (Rng::new(3, 0), [[0; 7]; 2]);
    for _ in 0..70_000 {
        counts[0][rng.below(7) as usize] += 1;
        counts[1][(rng.uniform() * 7.0) as usize] += 1;
    }
    assert!(
        counts.as_flattened().iter().all(|count| (9_600..10_400).contains(count)),
        "{counts:?}"
    );
    assert_eq!(rng.below(0), 0);
}
