//! Code that is laid out as in any crate: items beside a kernel, paths, and inner modules.

use laneguard::prelude::*;

#[gpu]
const SCALE: u32 = 3;

#[gpu]
#[derive(Clone, Copy)]
enum Side {
    Left,
    Right,
}

#[gpu]
fn scaled(x: u32, side: Side) -> u32 {
    match side {
        Side::Left => x * SCALE,
        Side::Right => crate::language::layout::math::square(x),
    }
}

#[gpu]
pub mod math {
    pub fn square(x: u32) -> u32 {
        x * x
    }

    pub mod bits {
        pub fn low(x: u32) -> u32 {
            x & 0xf
        }
    }
}

/// What a module that is spread over files shows to its users.
mod facade {
    pub use super::math::*;
}

#[kernel(workgroup_size = 4)]
fn alone(t: Thread, values: &mut [u32]) {
    let value = &mut values[t.global_index()];
    *value =
        scaled(*value, if *value < 3 { Side::Left } else { Side::Right }) + math::square(SCALE);
}

#[gpu]
mod user {
    use super::facade::square;
    use super::math::bits::low;
    use laneguard::prelude::*;

    #[kernel(workgroup_size = 4)]
    pub fn run(t: Thread, values: &mut [u32]) {
        let value = &mut values[t.global_index()];
        *value = low(square(*value)) + super::scaled(1, super::Side::Left);
    }

    #[cfg(any())]
    #[kernel(workgroup_size = 4)]
    pub fn run(t: Thread) {
        no_such_function();
    }
}

#[kernel(workgroup_size = 4, instances((ROWS, COLUMNS) = [(1, 2), (3, 4)]))]
fn area<const ROWS: u32, const COLUMNS: u32>(t: Thread, values: &mut [u32]) {
    values[t.global_index()] *= ROWS * COLUMNS;
}

#[test]
fn kernels_follow_paths_to_marked_items() -> Result<(), laneguard::Error> {
    let gpu = crate::support::gpu();
    let mut values = gpu.upload(&[1, 2, 3, 5])?;
    alone(gpu.threads(4), &mut values)?;
    assert_eq!(values.read()?, [12, 15, 18, 34]);
    values = gpu.upload(&[1, 2, 3, 5])?;
    user::run(gpu.threads(4), &mut values)?;
    assert_eq!(values.read()?, [4, 7, 12, 12]);
    area::<3, 4>(gpu.threads(4), &mut values)?;
    area::<1, 2>(gpu.threads(4), &mut values)?;
    assert_eq!(values.read()?, [96, 168, 288, 288]);
    Ok(())
}

#[gpu]
fn half(x: u32) -> u32 {
    x / 2
}

#[gpu]
fn core(x: u32) -> u32 {
    x + 1
}

#[kernel(workgroup_size = 1, workgroups = 1)]
fn call_namesakes(_: Thread, out: &mut [u32]) {
    out[0] = core(half(out[0]));
}

#[test]
fn a_function_may_have_the_name_of_a_crate() -> Result<(), laneguard::Error> {
    let gpu = crate::support::gpu();
    let mut out = gpu.upload(&[10])?;
    call_namesakes(gpu.workgroups(1), &mut out)?;
    assert_eq!(out.read()?, [6]);
    Ok(())
}
