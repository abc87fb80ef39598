use super::devices;
use laneguard::glam::Vec3;
use laneguard::prelude::*;

#[gpu]
mod kernels {
    use laneguard::glam::Vec3;
    use laneguard::prelude::*;

    /// Ten bytes, so every other one starts in the middle of a word.
    #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    pub struct Odd {
        pub level: i16,
        pub tag: u8,
        pub step: i8,
        pub samples: [u16; 3],
    }

    #[kernel(workgroup_size = 16)]
    pub fn advance(t: Thread, input: &[Odd], output: &mut [Odd]) {
        let i = t.global_index();
        if i < input.len() {
            let mut item = input[i];
            item.level += item.step as i16;
            item.samples[i % 3] = item.tag as u16;
            output[i] = item;
            output[i].tag = 9;
        }
    }

    #[kernel(workgroup_size = 16)]
    pub fn negate_bytes(t: Thread, bytes: &mut [i8]) {
        let i = t.global_index();
        if i < bytes.len() {
            bytes[i] = -bytes[i];
        }
    }

    #[kernel(workgroup_size = 16)]
    pub fn swap_channels(t: Thread, pixels: &mut [[u8; 4]]) {
        let pixel = pixels[t.global_index()];
        pixels[t.global_index()] = [pixel[2], pixel[1], pixel[0], pixel[3]];
    }

    #[kernel(workgroup_size = 16)]
    pub fn stretch(t: Thread, points: &mut [Vec3]) {
        points[t.global_index()] *= Vec3::new(1.0, 2.0, 3.0);
    }

    #[kernel(workgroup_size = 16)]
    pub fn rotate(t: Thread, input: &[[u32; 4]], whole: &mut [[u32; 4]], parts: &mut [[u32; 4]]) {
        let i = t.global_index();
        let quad = input[i];
        whole[i] = [quad[1], quad[2], quad[3], quad[0]];
        parts[i / 4][i % 4] = input[i][i % 4];
    }
}
use kernels::*;

#[test]
fn a_struct_of_narrow_fields_keeps_the_hosts_layout() {
    let item = |i: u8| Odd {
        level: -300 * i16::from(i),
        tag: 200 + i,
        step: -(i as i8),
        samples: [65_535, 1, 2],
    };
    let input: Vec<Odd> = (0..21).map(item).collect();
    let advanced = |(i, item): (usize, &Odd)| {
        let mut samples = item.samples;
        samples[i % 3] = item.tag.into();
        Odd { level: item.level + i16::from(item.step), tag: 9, samples, ..*item }
    };
    for gpu in devices() {
        let mut output = gpu.zeroed(21).unwrap();
        advance(gpu.threads(21), &gpu.upload(&input).unwrap(), &mut output).unwrap();
        assert_eq!(
            output.read().unwrap(),
            input.iter().enumerate().map(advanced).collect::<Vec<_>>()
        );
    }
}

#[test]
fn a_view_of_bytes_leaves_its_neighbours_alone() {
    for gpu in devices() {
        let mut bytes = gpu.upload(&[1i8, 2, 3, 4, -5, 6, 7, 8, 9]).unwrap();
        negate_bytes(gpu.threads(5), &mut bytes.slice_mut(1..6).unwrap()).unwrap();
        assert_eq!(bytes.read().unwrap(), [1, -2, -3, -4, 5, -6, 7, 8, 9]);
    }
}

#[test]
fn only_part_of_a_word_is_stored_through_atomics() {
    assert!(negate_bytes::WGSL.contains("atomic"));
    assert!(!swap_channels::WGSL.contains("atomic"));
    for gpu in devices() {
        let mut pixels = gpu.upload(&[[1u8, 2, 250, 4]; 16]).unwrap();
        swap_channels(gpu.threads(16), &mut pixels).unwrap();
        assert_eq!(pixels.read().unwrap(), [[250, 2, 1, 4]; 16]);
    }
}

#[test]
fn vectors_of_three_are_packed() {
    let points: Vec<Vec3> = (0..16).map(|i| Vec3::splat(i as f32)).collect();
    let stretched: Vec<Vec3> =
        points.iter().map(|point| point * Vec3::new(1.0, 2.0, 3.0)).collect();
    for gpu in devices() {
        let mut buffer = gpu.upload(&points).unwrap();
        stretch(gpu.threads(16), &mut buffer).unwrap();
        assert_eq!(buffer.read().unwrap(), stretched);
    }
}

#[test]
fn arrays_of_four_are_vectors_unless_a_part_is_stored() {
    assert!(rotate::WGSL.contains("input: array<vec4<u32>>"));
    assert!(rotate::WGSL.contains("whole: array<vec4<u32>>"));
    assert!(rotate::WGSL.contains("parts: array<array<u32, 4>>"));
    for gpu in devices() {
        let (mut whole, mut parts) = (gpu.zeroed(16).unwrap(), gpu.zeroed(4).unwrap());
        rotate(gpu.threads(16), &gpu.upload(&[[1, 2, 3, 4]; 16]).unwrap(), &mut whole, &mut parts)
            .unwrap();
        assert_eq!(whole.read().unwrap(), [[2, 3, 4, 1]; 16]);
        assert_eq!(parts.read().unwrap(), [[1, 2, 3, 4]; 4]);
    }
}
