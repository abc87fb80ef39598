//! The host's layout, in buffers and by value.

use crate::support::gpu;
use laneguard::Error;
use laneguard::glam::{Vec3, vec3};
use laneguard::prelude::*;
use laneguard::texture::R32Uint;

#[gpu]
mod records {
    use bytemuck::{Pod, Zeroable};
    use laneguard::glam::{Mat3, Vec3};
    use laneguard::prelude::*;

    #[repr(C)]
    #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
    pub struct Mixed {
        pub position: Vec3,
        pub tint: [u8; 3],
        pub bias: i8,
        pub codes: [i16; 2],
    }

    #[repr(C)]
    #[derive(Clone, Copy, Pod, Zeroable)]
    pub struct Cell {
        pub limit: u32,
        pub hits: AtomicU32,
    }

    pub fn blend(mut own: Mixed, other: Mixed, turn: Mat3) -> Mixed {
        own.position = turn * own.position + other.position;
        own.tint[1] = own.tint[1].wrapping_add(other.tint[2]);
        own.codes = [other.codes[1], own.codes[0] + i16::from(other.bias)];
        own
    }

    #[kernel(workgroup_size = 8)]
    pub fn blend_all(t: Thread, odd: u8, other: Mixed, turn: Mat3, all: &mut [Mixed]) {
        let i = t.global_index();
        if i < all.len() {
            all[i] = blend(all[i], other, turn);
            all[i].tint[0] = odd;
        }
    }

    #[kernel(workgroup_size = 8)]
    pub fn hit(t: Thread, cells: &[Cell]) {
        let cell = &cells[t.local_index() % cells.len()];
        if (t.local_index() as u32) < cell.limit {
            cell.hits.fetch_add(1);
        }
    }
}

#[test]
fn structs_keep_the_layout_of_the_host() -> Result<(), Error> {
    let make = |i: u8| records::Mixed {
        position: vec3(1.0, 2.0, i.into()),
        tint: [i, 200, 100],
        bias: -3,
        codes: [-300, i.into()],
    };
    let (gpu, turn) = (gpu(), laneguard::glam::Mat3::from_cols(Vec3::Y, Vec3::Z, Vec3::X));
    let mut all = gpu.upload(&(0..11).map(make).collect::<Vec<_>>())?;
    records::blend_all(gpu.threads(11), 77, make(50), turn, &mut all)?;
    for (i, got) in (0..).zip(all.read()?) {
        let mut expected = records::blend(make(i), make(50), turn);
        expected.tint[0] = 77;
        assert_eq!(got, expected);
    }
    Ok(())
}

#[test]
fn structs_may_have_atomic_fields() -> Result<(), Error> {
    let gpu = gpu();
    let mut cells =
        gpu.upload(&[8, 4].map(|limit| records::Cell { limit, hits: AtomicU32::new(10) }))?;
    records::hit(gpu.threads(8), &mut cells)?;
    assert_eq!(cells.read()?.iter().map(|cell| cell.hits.load()).collect::<Vec<_>>(), [14, 12]);
    Ok(())
}

#[kernel(workgroup_size = (2, 3, 2))]
fn awkward_names(t: Thread, r#loop: f32, grid: Vec3, launch: &mut [[f32; 4]]) {
    let (target, main, __x) = (t.global_id(), f32::NEG_INFINITY, f32::MAX);
    let r#ref = vec3(target.x as f32, target.y as f32, target.z as f32).dot(grid);
    launch[t.global_index()] = [r#ref, main, __x, r#loop];
}

#[test]
fn names_and_literals_that_wgsl_refuses_still_work() -> Result<(), Error> {
    let gpu = gpu();
    let mut out = gpu.zeroed(24)?;
    awkward_names(gpu.threads((2, 3, 4)), 0.5, vec3(1.0, 2.0, 6.0), &mut out)?;
    assert_eq!(
        out.read()?,
        (0..24).map(|i| [i as f32, f32::NEG_INFINITY, f32::MAX, 0.5]).collect::<Vec<_>>()
    );
    Ok(())
}

#[kernel(workgroup_size = 4)]
fn mark(t: Thread, targets: &[u32], marks: &mut [u8]) {
    #[laneguard::allow(unproven_access, reason = "the test is of the simulator")]
    marks[targets[t.global_index()] as usize] = 1;
}

#[test]
fn bytes_of_one_word_race_only_with_themselves() -> Result<(), Error> {
    let gpu = Gpu::simulator();
    let mut marks = gpu.zeroed(6)?;
    mark(gpu.threads(4), &gpu.upload(&[0, 1, 3, 5])?, &mut marks)?;
    assert_eq!(marks.read()?, [1, 1, 0, 1, 0, 1]);
    mark(gpu.threads(4), &gpu.upload(&[0, 5, 3, 5])?, &mut marks)?;
    let message = marks.read().unwrap_err().to_string();
    assert!(message.contains("marks[5]"), "{message}");
    Ok(())
}

#[kernel(workgroup_size = (2, 2))]
fn number_texels(t: Thread, image: &mut Texture<R32Uint>) {
    let Dim3 { x, y, .. } = t.global_id();
    image.store(x, y, (10 * y + x) as u32);
}

#[test]
fn lone_kernel_can_name_a_texture_format() -> Result<(), Error> {
    let gpu = gpu();
    let mut image = gpu.texture::<R32Uint>(2, 2)?;
    number_texels(gpu.threads((2, 2)), &mut image)?;
    assert_eq!(image.read()?, [0, 1, 10, 11]);
    Ok(())
}
