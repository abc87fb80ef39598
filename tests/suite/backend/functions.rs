//! Helpers that stay functions in the shader.

use super::{devices, panic_of};
use laneguard::prelude::*;

#[gpu]
mod calls {
    use laneguard::prelude::*;

    const WEIGHTS: [u32; 12] = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8];

    #[inline(never)]
    fn stir(state: &mut [u32; 3], rounds: u32) -> Option<u32> {
        for round in 0..rounds % 5 {
            let i = (state[0] ^ round) as usize % 3;
            state[i] = state[i].rotate_left(7) ^ WEIGHTS[state[1] as usize % 12];
        }
        (state[2] & 1 == 0).then_some(state[0])
    }

    #[inline(always)]
    fn always(x: u32) -> u32 {
        let mut state = [x, !x, 5];
        stir(&mut state, x).unwrap_or(state[1]) ^ stir(&mut state, x >> 2).unwrap_or(7)
    }

    pub fn digest(x: u32) -> u32 {
        always(x) ^ always(x.wrapping_mul(77)).rotate_left(3)
    }

    #[kernel(workgroup_size = 16)]
    pub fn mixed(t: Thread, out: &mut [u32]) {
        out[t.global_index()] = digest(t.global_index() as u32);
    }

    #[inline(never)]
    fn weight(i: usize) -> u32 {
        WEIGHTS[i]
    }

    #[inline(never)]
    fn two_weights(i: usize) -> u32 {
        weight(i / 2) + weight(i)
    }

    #[kernel(workgroup_size = 13)]
    pub fn failing(t: Thread, out: &mut [[u32; 2]]) {
        let i = t.global_index();
        out[i][0] = 1;
        out[i][1] = two_weights(i);
    }

    #[inline(never)]
    fn twice(i: usize) -> usize {
        2 * i
    }

    /// The proof needs what the function does.
    #[laneguard::deny(warnings)]
    #[kernel(workgroup_size = 4)]
    pub fn spread(t: Thread, out: &mut [u32]) {
        out[twice(t.global_index())] = 1;
    }

    pub fn lattice(x: u32) -> u32 {
        let mut h = x;
        macro_rules! rounds {
            ($($shift:literal)*) => { $(h = (h ^ h >> $shift).wrapping_mul(0x9e37_79b1).rotate_left($shift) ^ x;)* };
        }
        rounds!(3 5 7 9 11 13 15 17 4 6 8 10 12 14 16 18 3 5 7 9 11 13 15 17 4 6 8 10 12 14 16 18);
        h
    }

    macro_rules! eight {
        ($step:expr) => {{
            $step;
            $step;
            $step;
            $step;
            $step;
            $step;
            $step;
            $step;
        }};
    }

    #[kernel(workgroup_size = 16)]
    pub fn often(t: Thread, out: &mut [u32]) {
        let mut x = t.global_index() as u32;
        eight!(eight!(eight!(x = lattice(x))));
        out[t.global_index()] = x;
    }
}

#[test]
fn a_function_changes_what_it_borrows_and_returns_its_value() {
    let text = calls::mixed::WGSL;
    assert!(text.contains("fn stir(") && !text.contains("fn always("), "{text}");
    for gpu in devices() {
        let mut out = gpu.zeroed(64).unwrap();
        calls::mixed(gpu.threads(64), &mut out).unwrap();
        assert_eq!(out.read().unwrap(), Vec::from_iter((0..64).map(calls::digest)));
    }
}

#[test]
fn a_panic_in_a_function_stops_its_callers() {
    for gpu in devices() {
        let mut out = gpu.zeroed(13).unwrap();
        calls::failing(gpu.threads(13), &mut out).unwrap();
        let (thread, message) = panic_of(&gpu);
        assert!(thread == 12 && message.contains("the len is 12 but the index is 12"), "{message}");
        assert_eq!(out.read().unwrap()[11..], [[1, 17], [1, 0]]);
    }
}

#[test]
fn the_checker_looks_into_a_function_that_makes_an_index() {
    let gpu = Gpu::simulator();
    let mut out = gpu.zeroed(8).unwrap();
    calls::spread(gpu.threads(4), &mut out).unwrap();
    assert_eq!(out.read().unwrap(), [1, 0, 1, 0, 1, 0, 1, 0]);
}

#[test]
fn a_large_helper_is_written_once() {
    assert_eq!(calls::often::WGSL.matches("0x9e3779b1u").count(), 32);
    let gpu = Gpu::simulator();
    let mut out = gpu.zeroed(16).unwrap();
    calls::often(gpu.threads(16), &mut out).unwrap();
    let expected = (0..16).map(|x| (0..512).fold(x, |x, _| calls::lattice(x)));
    assert_eq!(out.read().unwrap(), Vec::from_iter(expected));
}
