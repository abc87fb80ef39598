//! Numbers that a device may lack, and arithmetic that a driver must not simplify.

use super::harness::{pairs, rows};
use laneguard::half::{bf16, f16};
use laneguard::prelude::*;
use laneguard::{Backend, Feature};

fn lacking_devices() -> [Gpu; 2] {
    let lacking = || Gpu::builder().without(Feature::Int64).without(Feature::F16);
    [lacking(), lacking().backend(Backend::Simulator)].map(|builder| builder.build().unwrap())
}

#[gpu]
mod subject {
    use laneguard::half::{bf16, f16};
    use laneguard::prelude::*;

    pub fn wide([a, b]: [u64; 2]) -> [u64; 24] {
        let (x, y, shift) = (a as i64, b as i64, b as u32 % 64);
        let single = f32::from_bits((a >> 3) as u32);
        let tests = [a < b, a <= b, a == b, x < y, x >= y, x > y];
        [
            a.wrapping_add(b),
            a.wrapping_sub(b),
            a.wrapping_mul(b),
            a.checked_div(b).unwrap_or(1),
            a.checked_rem(b).unwrap_or(1),
            x.checked_div(y).unwrap_or(1) as u64,
            x.checked_rem(y).unwrap_or(1) as u64,
            a << shift,
            a >> shift,
            (x >> shift) as u64,
            a.rotate_left(shift) ^ !b & (a | 5),
            x.wrapping_abs() as u64,
            x.wrapping_neg() as u64,
            a.min(b) ^ x.max(y) as u64,
            a.saturating_mul(b),
            tests.iter().fold(0, |all, &test| all * 2 + u64::from(test)),
            u64::from(a.leading_zeros() + 100 * a.count_ones() + 10_000 * a.trailing_zeros()),
            (a as f32).to_bits().into(),
            (x as f32).to_bits().into(),
            single as u64,
            single as i64 as u64,
            i64::from(a as i32) as u64,
            i64::from(a as i8) as u64,
            match a {
                0 => 7,
                u64::MAX => 8,
                _ => a.swap_bytes(),
            },
        ]
    }

    #[kernel(workgroup_size = 16)]
    pub fn wide_on_device(t: Thread, inputs: &[[u64; 2]], out: &mut [[u64; 24]]) {
        let i = t.global_index();
        if i < inputs.len() {
            out[i] = wide(inputs[i]);
        }
    }

    #[kernel(workgroup_size = 16)]
    pub fn halves(t: Thread, scale: f16, inputs: &[f32], short: &mut [f16], brain: &mut [bf16]) {
        let i = t.global_index();
        short[i] = f16::from_f32(inputs[i]) * scale + short[i];
        brain[i] = bf16::from_f32(inputs[i] + brain[i].to_f32());
    }

    #[kernel(workgroup_size = 1, workgroups = 1)]
    pub fn sums(_t: Thread, values: &[f32], out: &mut [f32; 3]) {
        let (mut sum, mut lost) = (0.0, 0.0);
        for value in values {
            let next = sum + (value - lost);
            lost = (next - sum) - (value - lost);
            sum = next;
        }
        let rounded = core::hint::black_box(values[1] + values[0]) - values[0];
        *out = [sum, rounded, (values[1] + 12_582_912.0) - 12_582_912.0];
    }
}

#[test]
fn wide_integers_need_no_feature() {
    let mut inputs = pairs(&[0, 1, 31, 32, 33, u32::MAX.into(), 1 << 32, 1 << 63, u64::MAX]);
    inputs.extend(rows(|random| random.u64(..) >> random.u32(0..64)));
    inputs.extend(rows(|random| !(random.u64(..) >> random.u32(0..64))));
    for gpu in lacking_devices() {
        let mut out = gpu.zeroed(inputs.len()).unwrap();
        let grid = gpu.threads(inputs.len());
        subject::wide_on_device(grid, &gpu.upload(&inputs).unwrap(), &mut out).unwrap();
        for (&input, found) in inputs.iter().zip(out.read().unwrap()) {
            assert_eq!(found, subject::wide(input), "for {input:x?} on {}", gpu.name());
        }
    }
}

#[test]
fn short_floats_need_no_feature() {
    let inputs = rows(|random| random.f32() * 200.0 - 100.0).into_iter().map(|[x]| x);
    let (inputs, scale) = (Vec::from_iter(inputs), f16::from_f32(0.3));
    for gpu in lacking_devices() {
        let mut short = gpu.upload(&[f16::ONE; 48]).unwrap();
        let mut brain = gpu.upload(&[bf16::ONE; 48]).unwrap();
        let values = gpu.upload(&inputs).unwrap();
        subject::halves(gpu.threads(48), scale, &values, &mut short, &mut brain).unwrap();
        let expected = inputs.iter().map(|&x| f16::from_f32(x) * scale + f16::ONE);
        assert_eq!(short.read().unwrap(), Vec::from_iter(expected));
        let expected = inputs.iter().map(|&x| bf16::from_f32(x + 1.0));
        assert_eq!(brain.read().unwrap(), Vec::from_iter(expected));
    }
}

#[test]
fn a_cancellation_is_kept() {
    let mut values = [0.25f32; 1001];
    values[0] = 16_777_216.0;
    for gpu in super::harness::devices() {
        let mut out = gpu.zeroed(1).unwrap();
        subject::sums(gpu.threads(1), &gpu.upload(&values).unwrap(), &mut out).unwrap();
        assert_eq!(out.read().unwrap(), [[16_777_466.0, 0.0, 0.0]]);
    }
}

agree!(casts, exact, rows(|random| random.u32(..) >> 2), |words: [u32; 2]| {
    use laneguard::bytemuck::cast;
    use laneguard::glam::UVec2;
    use laneguard::half::bf16;
} [
    cast::<_, [u8; 8]>(words), cast::<_, u64>(words), cast::<_, [i16; 2]>(words[0]),
    cast::<_, UVec2>(words), cast::<[u8; 4], i32>(words[1].to_be_bytes()),
    cast::<_, [bf16; 2]>(words[0])[1].to_bits(), bf16::from_f32(words[1] as f32).to_f32(),
]);

#[kernel(workgroup_size = 1)]
fn complain(_t: Thread, value: bf16) {
    panic!("{value} is too low");
}

#[test]
fn a_bf16_is_shown_as_a_number() {
    let gpu = Gpu::simulator();
    complain(gpu.threads(1), bf16::from_f32(-2.5)).unwrap();
    assert!(gpu.wait().unwrap_err().to_string().contains("-2.5 is too low"));
}
