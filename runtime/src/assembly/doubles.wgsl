// The routines for `f64`. `routines.rs` says why they exist. They rely on a fused `fma`.

// A number's size is `mantissa * 2^exponent`, with the mantissa from 1 to 2.
struct laneguard_Parts {
    mantissa: f64,
    exponent: i32,
}

fn laneguard_high_word(x: f64) -> u32 {
    return u32(bitcast<u64>(x) >> 32u);
}

fn laneguard_from_high_word(word: u32) -> f64 {
    return bitcast<f64>(u64(word) << 32u);
}

fn laneguard_power_of_two(exponent: i32) -> f64 {
    return laneguard_from_high_word(u32(exponent + 1023i) << 20u);
}

// Whether it is neither zero, infinite nor NaN.
fn laneguard_is_ordinary(x: f64) -> bool {
    return (bitcast<u64>(x) << 1u) - 1lu < 0xffdffffffffffffflu;
}

fn laneguard_parts(x: f64) -> laneguard_Parts {
    let is_subnormal = (laneguard_high_word(x) & 0x7ff00000u) == 0u;
    let bits = bitcast<u64>(select(x, x * 0x1p64, is_subnormal));
    let exponent = i32(u32(bits >> 52u) & 0x7ffu) - select(1023i, 1087i, is_subnormal);
    return laneguard_Parts(bitcast<f64>((bits & 0xffffffffffffflu) | (1023lu << 52u)), exponent);
}

// For a positive number that is not subnormal.
fn laneguard_widen(x: f32) -> f64 {
    return bitcast<f64>((u64(bitcast<u32>(x)) << 29u) + (896lu << 52u));
}

fn laneguard_f64_from_f32(x: f32) -> f64 {
    let bits = bitcast<u32>(x);
    let size = bits & 0x7fffffffu;
    var wide = (u64(size) << 29u) + (select(896lu, 1792lu, size >= 0x7f800000u) << 52u);
    if size < 0x800000u {
        wide = bitcast<u64>(f64(size) * 0x1p-149);
    }
    return bitcast<f64>(wide | (u64(bits ^ size) << 32u));
}

// Rounds to nearest. A subnormal result is rounded twice.
fn laneguard_divide_f64(a: f64, b: f64) -> f64 {
    let sign = (laneguard_high_word(a) ^ laneguard_high_word(b)) & 0x80000000u;
    if !(laneguard_is_ordinary(a) & laneguard_is_ordinary(b)) {
        let a_size = bitcast<u64>(a) << 1u;
        let b_size = bitcast<u64>(b) << 1u;
        let is_nan = (a_size == b_size) | (max(a_size, b_size) > (0x7fflu << 53u));
        let size = select(select(0u, 0x7ff00000u, a_size > b_size), 0x7ff80000u, is_nan);
        return laneguard_from_high_word(sign | size);
    }
    let top = laneguard_parts(a);
    let bottom = laneguard_parts(b);
    let d = bottom.mantissa;
    let is_smaller = top.mantissa < d;
    let n = select(top.mantissa, top.mantissa * 2, is_smaller);

    let rough = laneguard_widen(1f / f32(d));
    let reciprocal = fma(rough, fma(-d, rough, 1), rough);
    var q = n * reciprocal;
    q = fma(fma(-d, q, n), reciprocal, q);
    let rest = fma(-d, q, n);
    if abs(rest) > d * 0x1p-53 {
        q = bitcast<f64>(bitcast<i64>(q) + select(1li, -1li, rest < 0));
    }

    let exponent = clamp(top.exponent - bottom.exponent - i32(is_smaller), -1100i, 1100i);
    // Half of the exponent goes in by bits, so that no compiler can multiply the powers first.
    let half = bitcast<f64>(bitcast<u64>(q) + (u64(u32(exponent >> 1u)) << 52u));
    let size = half * laneguard_power_of_two(exponent - (exponent >> 1u));
    return bitcast<f64>(bitcast<u64>(size) | (u64(sign) << 32u));
}

// Rounds to nearest.
fn laneguard_sqrt_f64(x: f64) -> f64 {
    if laneguard_high_word(x) >= 0x80000000u && bitcast<u64>(x) << 1u != 0lu {
        return laneguard_from_high_word(0x7ff80000u);
    }
    if !laneguard_is_ordinary(x) {
        return x;
    }
    let parts = laneguard_parts(x);
    let m = select(parts.mantissa, parts.mantissa * 2, (parts.exponent & 1i) != 0i);

    let rough = laneguard_widen(inverseSqrt(f32(m)));
    var root = m * rough;
    root = fma(fma(-root, root, m), rough * 0.5, root);
    root = fma(fma(-root, root, m), rough * 0.5, root);
    let rest = fma(-root, root, m);
    let step = i64(rest > root * 0x1p-52) - i64(rest <= root * -0x1p-52);
    return bitcast<f64>(bitcast<i64>(root) + step) * laneguard_power_of_two(parts.exponent >> 1u);
}
