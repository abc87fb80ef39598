//! Threads, atomics, textures and subgroups.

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

#[kernel(workgroup_size = 32)]
fn update(t: Thread, words: &[AtomicU32], signed: &[AtomicI32], floats: &[AtomicF32]) {
    let i = t.global_index() as u32;
    words[0].fetch_or(1 << (i % 8));
    words[1].fetch_and(!(1 << (i % 8)));
    words[2].fetch_xor(i * i);
    if words[3].fetch_update(|seen| (seen < 40).then_some(seen + 1)).is_err() {
        words[4].fetch_add(1);
    }
    if words[5].compare_exchange(0, 9).is_ok() {
        words[6].fetch_add(1);
    }
    signed[0].fetch_min(10 - i as i32);
    signed[1].fetch_sub(2);
    floats[0].fetch_add(0.5);
    floats[1].fetch_min(10.0 - i as f32);
    floats[2].fetch_max(-1.0 - i as f32);
}

#[test]
fn atomics_apply_every_update() {
    for gpu in devices() {
        let mut words = gpu.upload(&[0, 0xfff, 0, 0, 0, 0, 0u32]).unwrap();
        let mut signed = gpu.zeroed::<i32>(2).unwrap();
        let mut floats = gpu.upload(&[0.0, 0.0, -100.0f32]).unwrap();
        update(gpu.workgroups(2), &mut words, &mut signed, &mut floats).unwrap();
        let squares = (0..64).fold(0, |all, i| all ^ (i * i));
        assert_eq!(words.read().unwrap(), [0xff, 0xf00, squares, 40, 24, 9, 1]);
        assert_eq!(signed.read().unwrap(), [-53, -128]);
        assert_eq!(floats.read().unwrap(), [32.0, -53.0, -1.0]);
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

#[kernel(workgroup_size = 128)]
fn lanes(t: Thread, out: &mut [[u32; 10]]) {
    let lane = t.lane_index() as u32;
    out[t.global_index()] = [
        t.subgroup_size() as u32,
        lane,
        t.subgroup_sum(lane),
        t.subgroup_exclusive_sum(2u32),
        t.subgroup_max(lane as f32) as u32,
        t.subgroup_or(lane),
        t.subgroup_ballot(lane == 1)[0],
        u32::from(t.subgroup_any(lane == 1)) + u32::from(t.subgroup_all(lane == 1)),
        t.subgroup_shuffle_xor((lane, true), 1).0,
        t.subgroup_broadcast_first(lane + 5) + t.subgroup_shuffle(lane, 2),
    ];
}

#[test]
fn subgroups_exchange_values() {
    for gpu in devices() {
        let mut out = gpu.zeroed(128).unwrap();
        lanes(gpu.workgroups(1), &mut out).unwrap();
        for row in out.read().unwrap() {
            let (size, lane) = (row[0], row[1]);
            let last = size - 1;
            assert_eq!(row[2..], [size * last / 2, 2 * lane, last, last, 2, 1, lane ^ 1, 7]);
        }
    }
}
