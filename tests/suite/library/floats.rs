use super::harness::{devices, pairs, rows};
use laneguard::prelude::*;

macro_rules! exact_methods {
    ($name:ident, $float:ty) => {
        agree!($name, exact, pairs::<$float>(&[
            0.0, -0.0, 0.49999997, 0.5, -0.5, 1.0, -1.5, 2.5, 0.1, 7.0, -300.7, 8388609.0, 16777217.5, -1081840152.5, 3e9, -1e20, 1e-20,
            <$float>::MAX, <$float>::INFINITY, <$float>::NEG_INFINITY, <$float>::NAN,
        ]), |[a, b]: [$float; 2]| {} [
            a.is_nan(), a.is_infinite(), a.is_finite(), a.is_normal(), a.is_subnormal(), a.abs(),
            a.floor(), a.ceil(), a.trunc(), a.round(), a.round_ties_even(), a.fract(), a.min(b),
            a.max(b), (a.signum(), a.is_sign_negative()), (a + 1.0).copysign(b),
            a.clamp(-1.0, 2.5), a.total_cmp(&b), a.partial_cmp(&b), (a % b), a.rem_euclid(b),
            (a.next_up().to_bits() << 2), (a.next_down().to_bits() << 2), (a as u8, a as i16),
            (a as u32, a as i32), (a as u64, a as i64), (a < b, a >= b), (a == b, a != b),
            <$float>::from_be_bytes(a.to_be_bytes()), (<$float>::EPSILON, <$float>::MIN_POSITIVE),
            (<$float>::MIN, <$float>::NEG_INFINITY),
        ]);
    };
}

exact_methods!(of_f32, f32);
exact_methods!(of_f64, f64);

agree!(doubles_divide_exactly, exact, rows(|random| f64::from_bits(random.u64(..) >> 3 | 3 << 60)), |[a, b]: [f64; 2]| {} [
    a / b, -b / 3.0, 1.0 / a, a.sqrt(), (-b).sqrt(), a / (b - b.abs()), f64::from(a.fract() as f32 + 1.0),
    a.total_cmp(&b), if a.to_bits() >> 60 < 4 { 0 } else { (a.to_bits() >> 60) - 4 },
]);

agree!(functions, close, pairs(&[-3.0f32, -2.0, -0.7, -1e-3, 0.0, 0.2, 0.5, 1.0, 2.0, 5.5]), |[a, b]: [f32; 2]| {
    let (unit, positive) = (a / 6.0, a.abs() + 0.01);
} [
    a.exp(), a.exp2(), a.sin(), a.cos(), a.tan(), a.sin_cos(), a.atan(), a.sinh(), a.cosh(),
    a.tanh(), a.asinh(), a.cbrt(), a.to_degrees(), a.to_radians(), unit.asin(), unit.acos(),
    unit.atanh(), positive.ln(), positive.log2(), positive.log10(), positive.sqrt(),
    positive.recip(), a.powf(b), a.hypot(b), a.atan2(b), a.midpoint(b), (a.exp_m1() * 1e3),
    (unit.ln_1p() * 1e3), (positive + 1.0).acosh(), positive.log(3.0), (a * 100.0).tanh(),
    a.mul_add(b, 1.0), a.div_euclid(0.75), a.powi(3), a.powi(b as i32),
    (1.0 + unit / 8.0).powi(-41), ((a * 1e30).hypot(b * 1e30) * 1e-30), core::f32::consts::TAU,
    std::f32::consts::FRAC_1_SQRT_2,
]);

agree!(powers_at_the_limits, close, pairs(&[0.0, 0.5, 1.0, -1.0, -3.0, 2.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN]), |[a, b]: [f32; 2]| {} [
    a.powf(b), a.hypot(b), a.cbrt(),
]);

agree!(of_f16, exact, pairs(&[0.0f32, 1.0, -1.5, 0.25, 1000.0, 65504.0, f32::INFINITY, f32::NAN]), |[x, y]: [f32; 2]| {
    use laneguard::half::f16;
    let (a, b) = (f16::from_f32(x), f16::from_f32(y));
} [
    a.is_nan(), a.is_infinite(), a.is_finite(), a.is_normal(), a.is_sign_negative(), a.to_f32(),
    (a - b).to_f32(), (-a).signum().to_f32(), f32::from(a.copysign(b)), a.max(b).to_f32(),
    (a < b), a.partial_cmp(&b), (a * f16::NEG_ONE).to_f32(), (a.to_bits() & 0x7c00),
    f16::from_bits(0x3555).to_f32(), (f16::MAX.to_bits(), f16::EPSILON.to_bits()),
    f16::PI.to_bits(),
]);

#[gpu]
mod doubles {
    use laneguard::prelude::*;

    pub fn functions(x: f64) -> [f64; 22] {
        [
            x.exp(),
            x.exp2(),
            x.exp_m1(),
            x.ln(),
            x.log2(),
            x.log10(),
            x.ln_1p(),
            x.sin(),
            x.cos(),
            x.tan(),
            x.asin(),
            x.acos(),
            x.atan(),
            x.sinh(),
            x.cosh(),
            x.tanh(),
            x.asinh(),
            x.acosh(),
            x.atanh(),
            x.cbrt(),
            x.atan2(-2.0),
            1.7f64.powf(x.clamp(-40.0, 40.0)),
        ]
    }

    #[kernel(workgroup_size = 16)]
    pub fn run(t: Thread, inputs: &[f64], out: &mut [[f64; 22]]) {
        if let Some(&x) = inputs.get(t.global_index()) {
            out[t.global_index()] = functions(x);
        }
    }
}

#[test]
fn the_functions_of_f64_have_thirteen_digits() {
    let sizes =
        [0.0, 1e-300, 1e-9, 0.01, 0.28, 0.41, 0.5, 0.9, 1.0, 1.5, 2.5, 10.0, 33.3, 700.0, 9e5];
    let limits = [f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    let inputs: Vec<f64> = sizes.into_iter().flat_map(|x| [x, -x]).chain(limits).collect();
    for gpu in devices() {
        let mut out = gpu.zeroed(inputs.len()).unwrap();
        let result =
            doubles::run(gpu.threads(inputs.len()), &gpu.upload(&inputs).unwrap(), &mut out);
        if !crate::support::launched(&gpu, result) {
            continue;
        }
        for (&x, row) in inputs.iter().zip(out.read().unwrap()) {
            let expected = doubles::functions(x);
            for (column, (host, device)) in expected.into_iter().zip(row).enumerate() {
                let near = host.is_finite() && (host - device).abs() <= 1e-13 * host.abs();
                let same = host == device || (host.is_nan() && device.is_nan());
                assert!(near || same, "function {column} of {x}: {device}, and {host} on the host");
            }
        }
    }
}
