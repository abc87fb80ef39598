//! The library panics where the host does, and blames the caller's line.

use super::harness::devices;
use laneguard::Error;
use laneguard::prelude::*;

const FIRST_ARM: u32 = line!() + 6;

#[kernel(workgroup_size = 1, workgroups = 1)]
fn misuse(_t: Thread, which: u32, zero: usize, items: &[u32], out: &mut u32) {
    let none = zero.checked_sub(1);
    *out = match which {
        0 => none.unwrap(),
        1 => none.expect("my own words"),
        2 => none.ok_or(zero).unwrap(),
        3 => items[zero + 2..zero + 1].len(),
        4 => items[..=zero + 3].len(),
        5 => items.split_at(zero + 4).0.len(),
        6 => items.chunks(zero).count(),
        7 => (0..3).step_by(zero).count(),
        8 => 5usize.div_ceil(zero),
        9 => zero.ilog2() as usize,
        10 => 5usize.clamp(1, zero),
        11 => (i32::MIN + zero as i32).rem_euclid(zero as i32 - 1) as usize,
        _ => items[zero + 3..].len(),
    } as u32;
}

#[test]
fn a_panic_in_the_library_names_the_callers_line() {
    for gpu in devices() {
        let items = gpu.upload(&[1u32, 2, 3]).unwrap();
        let mut out = gpu.zeroed::<u32>(1).unwrap();
        for which in 0..12 {
            misuse(gpu.workgroups(1), which, 0, &items, &mut out).unwrap();
            let error = out.read().unwrap_err();
            assert!(matches!(error, Error::Panic { .. }), "{error}");
            let text = error.to_string();
            assert!(text.contains(&format!("panics.rs:{}", FIRST_ARM + which)), "{which}: {text}");
            assert_eq!(text.contains("starts at 2 but ends at 1"), which == 3, "{text}");
            assert_eq!(
                text.contains("index 3 out of range for slice of length 3"),
                which == 4,
                "{text}"
            );
            assert_eq!(text.contains("my own words"), which == 1, "{text}");
        }
        misuse(gpu.workgroups(1), 12, 0, &items, &mut out).unwrap();
        assert_eq!(out.read().unwrap(), [0]);
    }
}

#[kernel(workgroup_size = 1)]
fn complain(_t: Thread, w: f32) {
    let (turn, count) = (laneguard::glam::quat(0.0, 1.0, 2.0, w), core::num::Wrapping(w as u32));
    panic!("{turn} {turn:?} {count} {count:?}");
}

#[test]
fn the_librarys_types_print_as_on_the_host() {
    let (turn, count) = (laneguard::glam::quat(0.0, 1.0, 2.0, 3.5), core::num::Wrapping(3));
    let gpu = Gpu::simulator();
    complain(gpu.threads(1), 3.5).unwrap();
    let text = gpu.wait().unwrap_err().to_string();
    assert!(text.ends_with(&format!("{turn} {turn:?} {count} {count:?}")), "{text}");
}
