//! Threads and textures.

use super::harness::devices;
use laneguard::glam::Vec4;
use laneguard::prelude::*;
use laneguard::texture::{R32Uint, Rgba8Unorm};

#[kernel(workgroup_size = (4, 2, 3))]
fn coordinates(t: Thread, out: &mut [[u32; 6]]) {
    let pack = |id: Dim3| id.x + 100 * id.y + 10_000 * id.z;
    let (global, local, group) = (t.global_id(), t.local_id(), t.workgroup_id());
    let sizes = [t.workgroup_dims(), t.grid_dims()].map(pack);
    out[t.global_index()] =
        [pack(global), pack(local), pack(group), sizes[0], sizes[1], t.thread_count()]
            .map(|n| n as u32);
}

#[test]
fn indices_count_along_x_first() {
    let cells = |[x, y, z]: [u32; 3]| (0..x * y * z).map(move |i| [i % x, i / x % y, i / x / y]);
    let pack = |[x, y, z]: [u32; 3]| x + 100 * y + 10_000 * z;
    let (size, grid) = ([4, 2, 3], [2, 3, 2]);
    let mut expected = Vec::new();
    for group in cells(grid) {
        for local in cells(size) {
            let global = std::array::from_fn(|axis| group[axis] * size[axis] + local[axis]);
            expected.push([pack(global), pack(local), pack(group), pack(size), pack(grid), 288]);
        }
    }
    for gpu in devices() {
        let mut out = gpu.zeroed(288).unwrap();
        coordinates(gpu.workgroups((2, 3, 2)), &mut out).unwrap();
        assert_eq!(out.read().unwrap(), expected);
    }
}

#[kernel(workgroup_size = (4, 4))]
fn shade(
    t: Thread,
    shift: usize,
    levels: &Texture<laneguard::texture::R32Uint>,
    image: &mut Texture<laneguard::texture::Rgba8Unorm>,
) {
    let Dim3 { x, y, .. } = t.global_id();
    if x < image.width() && y < image.height() {
        let level = levels.load(x + shift, y) as f32 / 255.0;
        image.store(x, y, Vec4::new(level, 0.0, 1.0 - level, 1.0));
    }
}

#[test]
fn textures_load_and_store_within_their_bounds() {
    for gpu in devices() {
        let levels = gpu.upload_texture::<R32Uint>(3, 2, &[0, 10, 20, 30, 40, 255]).unwrap();
        let mut image = gpu.texture::<Rgba8Unorm>(3, 2).unwrap();
        shade(gpu.threads((3, 2)), 0, &levels, &mut image).unwrap();
        assert_eq!(image.read().unwrap(), [0, 10, 20, 30, 40, 255].map(|n| [n, 0, 255 - n, 255]));
        shade(gpu.threads((3, 2)), 1, &levels, &mut image).unwrap();
        assert!(image.read().unwrap_err().to_string().contains("texel out of bounds"));
    }
}
