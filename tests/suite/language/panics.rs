//! Panics come back with Rust's message and the user's line.

use crate::support::gpu;
use laneguard::prelude::*;

const FIRST_LINE: u32 = line!() + 5;

#[kernel(workgroup_size = 1, workgroups = 1)]
fn fail(_t: Thread, how: u32, value: i32, out: &mut [i32]) {
    out[0] = match how {
        0 => 10 / (value - value / 2 * 2),
        1 => i32::MIN % (value - 5),
        2 => value.checked_sub(i32::MIN).expect("it fits"),
        3 => panic!("{value:#x} and {:?} and {:.1}", (Some(value), [true]), value as f32),
        4 => out[..value as usize][0],
        5 => {
            assert_eq!(value + 1, 7, "with {how}");
            0
        }
        _ => unreachable!(),
    };
}

#[test]
fn each_kind_of_panic_is_reported() {
    let expected = [
        (0, "attempt to divide by zero"),
        (1, "attempt to calculate the remainder with overflow"),
        (2, "it fits"),
        (3, "0x4 and (Some(4), [true]) and 4.0"),
        (4, "range end index 4 out of range for slice of length 1"),
        (6, "assertion `left == right` failed: with 5\n  left: 5\n right: 7"),
        (9, "internal error: entered unreachable code"),
    ];
    for (how, (line, text)) in (0..).zip(expected) {
        let gpu = gpu();
        let mut out = gpu.upload(&[-1]).unwrap();
        fail(gpu.workgroups(1), how, 4, &mut out).unwrap();
        let error = out.read().unwrap_err();
        let message = error.to_string();
        assert!(matches!(error, laneguard::Error::Panic { .. }), "{message}");
        assert!(
            message.contains(text) && message.contains(&format!("panics.rs:{}", FIRST_LINE + line)),
            "{message}"
        );
        assert_eq!(out.read().unwrap(), [-1]);
    }
}
