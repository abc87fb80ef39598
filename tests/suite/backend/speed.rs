//! What the compiler and the runtime do for speed leaves the results as they were.

use laneguard::glam::{Vec2, Vec4};
use laneguard::prelude::*;
use laneguard::{Backend, Error};

use super::{devices, panic_of};

type Outcome = Result<(), Error>;

fn ran(gpu: &Gpu) -> String {
    gpu.shaders().pop().expect("no kernel ran").wgsl
}

#[kernel(workgroup_size = 64)]
fn shifted(t: Thread, input: &[u32], output: &mut [u32], shift: usize) {
    output[t.global_index()] = input[t.global_index() + shift];
}

#[test]
fn a_shader_without_a_check_serves_only_the_launches_that_prove_it() -> Outcome {
    for gpu in devices() {
        let (input, mut output) = (gpu.upload(&Vec::from_iter(0..70))?, gpu.zeroed(64)?);
        for shift in [6, 1] {
            shifted(gpu.threads(64), &input, &mut output, shift)?;
            assert_eq!(output.read()?[63], 63 + shift as u32);
        }
        assert!(gpu.shaders().len() == 1 && !ran(&gpu).contains("= false;\nconst"));
        shifted(gpu.threads(64), &input, &mut output, 7)?;
        assert_eq!(
            panic_of(&gpu),
            (63, "index out of bounds: the len is 70 but the index is 70".into())
        );
        assert_eq!((gpu.shaders().len(), &output.read()?[62..]), (2, &[69, 64][..]));
    }
    Ok(())
}

#[kernel(workgroup_size = 1, workgroups = 1)]
fn chase(_t: Thread, links: &[u32], values: &mut [u32]) {
    for i in 0..links.len() {
        values[i] = values[links[i] as usize] + 1;
    }
}

#[test]
fn a_loop_sees_the_stores_of_the_iterations_before() -> Outcome {
    for gpu in devices() {
        let (links, mut values) = (gpu.upload(&[9, 9, 9, 9, 0, 4, 5, 1, 7, 2])?, gpu.zeroed(10)?);
        chase(gpu.threads(1), &links, &mut values)?;
        assert_eq!(values.read()?, [1, 1, 1, 1, 2, 3, 4, 2, 3, 2]);
    }
    Ok(())
}

#[kernel(workgroup_size = 4)]
fn blend(t: Thread, colours: &[Vec4], weights: &[Vec2], blended: &mut [Vec4]) {
    #[shared]
    let mut tile: [Vec4; 4];

    let i = t.local_index();
    tile[i] = colours[t.global_index()];
    t.barrier();
    blended[t.global_index()] = tile[i] * weights[i].x + tile[3 - i] * weights[i].y;
}

#[test]
fn floats_viewed_as_vectors_move_as_vectors() -> Outcome {
    for gpu in devices() {
        let floats = gpu.upload(&Vec::from_iter((0..20).map(|i| i as f32)))?;
        let (weights, mut blended) =
            (gpu.upload(&[Vec2::new(1.0, 100.0); 4])?, gpu.zeroed::<f32>(16)?);
        blend(
            gpu.threads(4),
            &floats.slice(4..)?.view_as()?,
            &weights,
            &mut blended.view_as_mut()?,
        )?;
        assert_eq!(blended.read()?[..5], [1604.0, 1705.0, 1806.0, 1907.0, 1208.0]);
        for declaration in [
            "colours: array<vec4",
            "weights: array<vec2",
            "blended: array<vec4",
            "tile: array<vec4",
        ] {
            assert!(ran(&gpu).contains(declaration), "{declaration}");
        }
        let Err(error) = floats.slice(2..18)?.view_as::<Vec4>().map(drop) else {
            panic!("it is 8 bytes in")
        };
        assert!(matches!(error, Error::Misaligned { offset: 8, bytes: 64, element_size: 16, .. }));
    }
    Ok(())
}

#[gpu]
mod spelled {
    use laneguard::prelude::*;

    pub fn in_chunks(words: &[u32], out: &mut [u32]) {
        let (quads, rest) = words.as_chunks::<4>();
        let sum = quads.iter().fold(0, |sum, &[a, b, c, d]| sum * 7 + a * b + c * d);
        if let Some((head, tail)) = out.split_first_chunk_mut::<2>() {
            *head = [sum, rest.len() as u32];
            tail.as_chunks_mut::<3>().0[0] = words.first_chunk().copied().unwrap_or([9; 3]);
            tail[3] = words.last_chunk::<2>().map_or(0, |[a, b]| a + 2 * b)
                + words.as_rchunks::<3>().0.len() as u32;
        }
    }

    #[kernel(workgroup_size = 1, workgroups = 1)]
    pub fn chunks(_t: Thread, words: &[u32], out: &mut [u32]) {
        in_chunks(words, out);
    }

    pub fn mixed(mut x: u32) -> u32 {
        #[unroll]
        for round in 0..40 {
            if (x + round).is_multiple_of(7) {
                continue;
            }
            #[unroll]
            for shift in 1..=round % 3 {
                x = x.wrapping_mul(5) ^ (x >> shift);
            }
            if x.is_multiple_of(61) {
                break;
            }
            x %= 1 << 20;
        }
        x
    }

    #[kernel(workgroup_size = 16)]
    pub fn unrolled(t: Thread, words: &mut [u32]) {
        words[t.global_index()] = mixed(words[t.global_index()]);
    }

    #[kernel(workgroup_size = 1, workgroups = 1)]
    pub fn products(_t: Thread, signed: &[[i8; 4]], unsigned: &[u32], x: f32, out: &mut [i32; 3]) {
        out[0] = signed[0].iter().zip(signed[1]).map(|(&a, b)| i32::from(a) * i32::from(b)).sum();
        let byte = |word: u32, at: u32| (word >> (8 * at)) & 255;
        out[1] = (0..4).map(|at| byte(unsigned[0], at) * byte(unsigned[1], at)).sum::<u32>() as i32;
        out[2] = (1000.0 * (1.0 / x.sqrt())).round() as i32;
    }

    #[kernel(workgroup_size = 96, workgroups = 1)]
    pub fn extremes(t: Thread, values: &[f32], out: &mut [f32; 4]) {
        let value = values[t.local_index()];
        let (least, most) = t.reduce((value, value), |a, b| (a.0.min(b.0), a.1.max(b.1)));
        let count = t.reduce(u32::from(value > 0.0), |a, b| a + b);
        // It looks like a maximum, but lets a NaN win.
        let strict = t.reduce(value, |a, b| {
            if a.is_nan() {
                a
            } else if b.is_nan() {
                b
            } else {
                a.max(b)
            }
        });
        if t.local_index() == 0 {
            *out = [least, most, count as f32, u32::from(strict.is_nan()) as f32];
        }
    }
}

#[test]
fn chunks_are_as_on_the_host() -> Outcome {
    for gpu in devices() {
        for len in [0, 2, 4, 11] {
            let (words, mut expected, mut out) =
                (Vec::from_iter(3..3 + len), [0; 7], gpu.zeroed(7)?);
            spelled::in_chunks(&words, &mut expected);
            spelled::chunks(gpu.threads(1), &gpu.upload(&words)?, &mut out)?;
            assert_eq!(out.read()?, expected);
        }
    }
    Ok(())
}

#[test]
fn a_loop_that_asks_for_it_is_unrolled() -> Outcome {
    for gpu in devices() {
        let mut words = gpu.upload(&Vec::from_iter(100..116))?;
        spelled::unrolled(gpu.threads(16), &mut words)?;
        assert_eq!(words.read()?, Vec::from_iter((100..116).map(spelled::mixed)));
        assert!(!ran(&gpu).contains("loop {"));
    }
    Ok(())
}

#[test]
fn spelled_out_products_become_instructions() -> Outcome {
    for gpu in devices() {
        let signed = gpu.upload(&[[-128, 127, -1, 5], [-128, -128, 3, 2]])?;
        let (unsigned, mut out) = (gpu.upload(&[0xff01_0280, 0xff03_0402])?, gpu.zeroed(1)?);
        spelled::products(gpu.threads(1), &signed, &unsigned, 16.0, &mut out)?;
        assert_eq!(out.read()?, [[135, 65_292, 250]]);
        for name in ["dot4I8Packed", "dot4U8Packed", "inverseSqrt"] {
            assert!(ran(&gpu).contains(name), "{name}");
        }
    }
    Ok(())
}

#[test]
fn a_reduction_by_the_subgroup_passes_over_nan_as_rust_does() -> Outcome {
    let value = |i: i16| if i % 5 == 0 || i < 40 { f32::NAN } else { f32::from(i - 50) };
    for gpu in devices() {
        let mut out = gpu.zeroed(1)?;
        spelled::extremes(
            gpu.threads(96),
            &gpu.upload(&Vec::from_iter((0..96).map(value)))?,
            &mut out,
        )?;
        assert_eq!(out.read()?, [[-9.0, 44.0, 36.0, 1.0]], "{}", gpu.name());
    }
    let gpu = Gpu::builder().backend(Backend::Cpu).build()?;
    spelled::extremes(gpu.threads(96), &gpu.zeroed(96)?, &mut gpu.zeroed(1)?)?;
    let count = |name| ran(&gpu).matches(name).count();
    assert_eq!(["subgroupMin", "subgroupMax", "subgroupAdd"].map(count), [1; 3]);
    Ok(())
}
