//! Our own 64-bit division, square root and conversions from `f32`, for NVIDIA's driver.
//!
//! Driver 580 miscompiles the rest of a shader that needs its routines for these: a `u64`'s `x & 1`
//! or saturating subtraction may give garbage, and a three-way comparison does not build.

use crate::kernel::Choice;

/// A shader that leaves out one function of a file gets the whole file.
pub(super) const FILES: [(Choice, &str); 2] = [
    (Choice::IntegerRoutines, include_str!("integers.wgsl")),
    (Choice::DoubleRoutines, include_str!("doubles.wgsl")),
];

#[cfg(test)]
mod tests {
    use laneguard_sim::{Binding, Config, Mode, Program};

    const COUNT: usize = 20_000;

    /// The value of an expression of the `u64`s `a` and `b`, for each pair, on the simulator.
    fn evaluate(routine: &str, expression: &str, pairs: &[[u64; 2]]) -> Vec<u64> {
        let files = super::FILES.map(|(_, file)| file).concat();
        let wgsl = format!(
            "enable wgpu_f64;
            @group(0) @binding(0) var<storage, read_write> pairs: array<array<u64, 2>>;
            @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3<u32>) {{
                let a = pairs[id.x][0];
                let b = pairs[id.x][1];
                let x = bitcast<f64>(a);
                let single = bitcast<f32>(u32(a >> 32u));
                pairs[id.x][0] = bitcast<u64>(laneguard_{routine}({expression}));
            }}
            {files}"
        );
        let module = naga::front::wgsl::parse_str(&wgsl).unwrap();
        let mut pairs = pairs.to_vec();
        let grid = [pairs.len() as u32, 1, 1];
        let bindings = &mut [Binding::read_write(0, bytemuck::cast_slice_mut(&mut pairs))];
        let program = Program::new(&module, "main").unwrap();
        let report = program.run(bindings, grid, &Config::new(Mode::Fast)).unwrap();
        assert!(report.hang.is_none());
        pairs.iter().map(|pair| pair[0]).collect()
    }

    /// `host` gives `None` where any answer will do.
    fn check(
        routine: &str,
        arguments: &str,
        pairs: &[[u64; 2]],
        host: fn(u64, u64) -> Option<u64>,
    ) {
        for (&[a, b], found) in pairs.iter().zip(evaluate(routine, arguments, pairs)) {
            let expected = host(a, b).unwrap_or(found);
            let is_nan = |bits| routine.contains("f64") && f64::from_bits(bits).is_nan();
            let agree = found == expected || (is_nan(found) && is_nan(expected));
            assert!(agree, "{routine} of {a:#x}, {b:#x} is {found:#x}, not {expected:#x}");
        }
    }

    /// Numbers of every length, and ones next to a multiple of the other.
    fn integers() -> Vec<[u64; 2]> {
        let mut random = fastrand::Rng::with_seed(1);
        let pair = |_| {
            let [a, b] = [(); 2].map(|()| (random.u64(..) >> random.u32(0..64)).max(1));
            let near = [a, a / b * b, u64::MAX / b * b, a.wrapping_neg()][random.usize(0..4)];
            let divisor = if random.u8(0..4) == 0 { b.wrapping_neg() } else { b };
            [near.wrapping_add_signed(random.i64(-1..=1)), divisor]
        };
        (0..COUNT).map(pair).chain([[1 << 63, u64::MAX], [u64::MAX, 1]]).collect()
    }

    /// The bits of floats, many with a mantissa or an exponent at one end of its range.
    fn floats() -> Vec<[u64; 2]> {
        let mut random = fastrand::Rng::with_seed(2);
        let mut float = |()| {
            let (any, few) = (random.u64(..), random.u64(0..4));
            let mantissa = [any, any, few, !few, any << 30][random.usize(0..5)] & (u64::MAX >> 12);
            let exponent = [any >> 53, 1020 + few, 1020 + few, few / 2, 2047 - few / 2];
            random.u64(0..2) << 63 | exponent[random.usize(0..5)] << 52 | mantissa
        };
        (0..COUNT).map(|_| [(); 2].map(&mut float)).collect()
    }

    fn single(bits: u64) -> f32 {
        f32::from_bits((bits >> 32) as u32)
    }

    #[test]
    fn integers_divide_as_on_the_host() {
        let (pairs, signed) = (integers(), "i64(a), i64(b)");
        check("divide_u64", "a, b", &pairs, |a, b| Some(a / b));
        check("remainder_u64", "a, b", &pairs, |a, b| Some(a % b));
        check("divide_i64", signed, &pairs, |a, b| Some((a as i64).wrapping_div(b as i64) as u64));
        check("remainder_i64", signed, &pairs, |a, b| {
            Some((a as i64).wrapping_rem(b as i64) as u64)
        });
    }

    #[test]
    fn singles_convert_as_on_the_host() {
        let pairs = floats();
        check("f64_from_f32", "single", &pairs, |a, _| Some(f64::from(single(a)).to_bits()));
        check("u64_from_f32", "single", &pairs, |a, _| {
            (single(a) < u64::MAX as f32).then_some(single(a) as u64)
        });
        check("i64_from_f32", "single", &pairs, |a, _| {
            (single(a) < i64::MAX as f32).then_some(single(a) as i64 as u64)
        });
    }

    #[test]
    fn doubles_round_as_on_the_host() {
        let pairs = floats();
        check("sqrt_f64", "x", &pairs, |a, _| Some(f64::from_bits(a).sqrt().to_bits()));
        check("divide_f64", "x, bitcast<f64>(b)", &pairs, |a, b| {
            let quotient = f64::from_bits(a) / f64::from_bits(b);
            (!quotient.is_subnormal()).then_some(quotient.to_bits())
        });
    }
}
