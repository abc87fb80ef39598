use super::{assert_prints, everywhere};
use laneguard::prelude::*;

// ANCHOR: indices
#[kernel(workgroup_size = 4)]
fn introduce(t: Thread, out: &mut [[u32; 2]]) {
    if t.global_index() < out.len() {
        out[t.global_index()] = [t.workgroup_index() as u32, t.local_index() as u32];
    }
}
// ANCHOR_END: indices

#[test]
fn threads_know_their_place() {
    everywhere(|gpu| {
        // ANCHOR: launch
        let mut out = gpu.zeroed(10)?;
        introduce(gpu.threads(10), &mut out)?;
        assert_eq!(out.read()?[6], [1, 2]);
        // ANCHOR_END: launch
        Ok(())
    });
}

#[kernel(workgroup_size = 4)]
fn unguarded(t: Thread, out: &mut [u32]) {
    out[t.global_index()] = 1;
}

#[test]
fn surplus_threads_panic_without_a_guard() -> Result<(), laneguard::Error> {
    let gpu = Gpu::simulator();
    let mut out = gpu.zeroed(10)?;
    unguarded(gpu.threads(10), &mut out)?;
    assert_prints("panic", out.read().unwrap_err());
    Ok(())
}

// ANCHOR: image
#[kernel(workgroup_size = (8, 8))]
fn checkerboard(t: Thread, width: usize, height: usize, pixels: &mut [u32]) {
    let Dim3 { x, y, .. } = t.global_id();
    if x < width && y < height {
        pixels[y * width + x] = ((x + y) % 2) as u32;
    }
}
// ANCHOR_END: image

#[test]
fn a_grid_has_two_axes() {
    everywhere(|gpu| {
        // ANCHOR: image_launch
        let mut pixels = gpu.zeroed(3 * 2)?;
        checkerboard(gpu.threads((3, 2)), 3, 2, &mut pixels)?;
        assert_eq!(pixels.read()?, [0, 1, 0, 1, 0, 1]);
        // ANCHOR_END: image_launch
        Ok(())
    });
}
