fn laneguard_round_to_f16(x: f32) -> f32 {
    let size = bitcast<u32>(x) & 0x7fffffffu;
    let normal = (size + 0xfffu + ((size >> 13u) & 1u)) & 0xffffe000u;
    let subnormal = bitcast<u32>(round(abs(x) * 16777216.0) * 5.9604644775390625e-8);
    let finite = select(normal, subnormal, size < 0x38800000u);
    let rounded = select(finite, max(size, 0x7f800000u), size >= 0x477ff000u);
    return bitcast<f32>(rounded | (bitcast<u32>(x) & 0x80000000u));
}

fn laneguard_add_u64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    let low = a.x + b.x;
    return vec2<u32>(low, a.y + b.y + u32(low < a.x));
}

fn laneguard_subtract_u64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return vec2<u32>(a.x - b.x, a.y - b.y - u32(a.x < b.x));
}

fn laneguard_negate_i64(a: vec2<u32>) -> vec2<u32> {
    return laneguard_subtract_u64(vec2<u32>(), a);
}

fn laneguard_abs_i64(a: vec2<u32>) -> vec2<u32> {
    return select(a, laneguard_negate_i64(a), i32(a.y) < 0);
}

fn laneguard_multiply_u64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    let low = (a.x & 0xffffu) * (b.x & 0xffffu);
    let first = (a.x >> 16u) * (b.x & 0xffffu) + (low >> 16u);
    let second = (a.x & 0xffffu) * (b.x >> 16u) + (first & 0xffffu);
    let high = (a.x >> 16u) * (b.x >> 16u) + (first >> 16u) + (second >> 16u);
    return vec2<u32>(a.x * b.x, high + a.x * b.y + a.y * b.x);
}

fn laneguard_shift_left_u64(a: vec2<u32>, count: u32) -> vec2<u32> {
    let n = count & 31u;
    let near = vec2<u32>(a.x << n, (a.y << n) | ((a.x >> 1u) >> (31u - n)));
    return select(near, vec2<u32>(0u, near.x), (count & 32u) != 0u);
}

fn laneguard_shift_right_u64(a: vec2<u32>, count: u32) -> vec2<u32> {
    let n = count & 31u;
    let near = vec2<u32>((a.x >> n) | ((a.y << 1u) << (31u - n)), a.y >> n);
    return select(near, vec2<u32>(near.y, 0u), (count & 32u) != 0u);
}

fn laneguard_shift_right_i64(a: vec2<u32>, count: u32) -> vec2<u32> {
    let signs = vec2<u32>(u32(i32(a.y) >> 31u));
    return laneguard_shift_right_u64(a ^ signs, count) ^ signs;
}

fn laneguard_equal_u64(a: vec2<u32>, b: vec2<u32>) -> bool {
    return (a.x == b.x) & (a.y == b.y);
}

fn laneguard_less_u64(a: vec2<u32>, b: vec2<u32>) -> bool {
    return select((a.y < b.y), (a.x < b.x), a.y == b.y);
}

fn laneguard_less_i64(a: vec2<u32>, b: vec2<u32>) -> bool {
    return select((i32(a.y) < i32(b.y)), (a.x < b.x), a.y == b.y);
}

fn laneguard_min_u64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return select(b, a, laneguard_less_u64(a, b));
}

fn laneguard_max_u64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return select(a, b, laneguard_less_u64(a, b));
}

fn laneguard_min_i64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return select(b, a, laneguard_less_i64(a, b));
}

fn laneguard_max_i64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return select(a, b, laneguard_less_i64(a, b));
}

fn laneguard_bit_length_u64(a: vec2<u32>) -> u32 {
    return select(64u - countLeadingZeros(a.y), 32u - countLeadingZeros(a.x), a.y == 0u);
}

// The quotient, then the remainder. It ends for any divisor.
fn laneguard_division_u64(a: vec2<u32>, b: vec2<u32>) -> vec4<u32> {
    if (a.y | b.y) == 0u {
        return vec4<u32>(a.x / max(b.x, 1u), 0u, a.x % max(b.x, 1u), 0u);
    }
    var quotient = vec2<u32>();
    var rest = a;
    let spare = i32(laneguard_bit_length_u64(a)) - i32(laneguard_bit_length_u64(b));
    for (var bit = spare; bit >= 0; bit -= 1) {
        let multiple = laneguard_shift_left_u64(b, u32(bit));
        let fits = !laneguard_less_u64(rest, multiple);
        rest = select(rest, laneguard_subtract_u64(rest, multiple), fits);
        quotient = laneguard_shift_left_u64(quotient, 1u) | vec2<u32>(u32(fits), 0u);
    }
    return vec4<u32>(quotient, rest);
}

fn laneguard_quotient_u64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return laneguard_division_u64(a, b).xy;
}

fn laneguard_modulo_u64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return laneguard_division_u64(a, b).zw;
}

fn laneguard_quotient_i64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    let size = laneguard_quotient_u64(laneguard_abs_i64(a), laneguard_abs_i64(b));
    return select(size, laneguard_negate_i64(size), i32(a.y ^ b.y) < 0);
}

fn laneguard_modulo_i64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    let size = laneguard_modulo_u64(laneguard_abs_i64(a), laneguard_abs_i64(b));
    return select(size, laneguard_negate_i64(size), i32(a.y) < 0);
}

fn laneguard_i32_to_i64(x: i32) -> vec2<u32> {
    return vec2<u32>(u32(x), u32(x >> 31u));
}

// The bits that are dropped leave a trace in the last one, so that it rounds only once.
fn laneguard_u64_to_f32(a: vec2<u32>) -> f32 {
    // SwiftShader rounds twice if the top bit of a word is set, so 31 bits are kept.
    let dropped = select(33u - countLeadingZeros(a.y), a.x >> 31u, a.y == 0u);
    let kept = laneguard_shift_right_u64(a, dropped);
    let is_exact = laneguard_equal_u64(laneguard_shift_left_u64(kept, dropped), a);
    return f32(kept.x | u32(!is_exact)) * bitcast<f32>((127u + dropped) << 23u);
}

fn laneguard_i64_to_f32(a: vec2<u32>) -> f32 {
    let size = laneguard_u64_to_f32(laneguard_abs_i64(a));
    return select(size, -size, i32(a.y) < 0);
}

fn laneguard_f32_to_u64(x: f32) -> vec2<u32> {
    let exponent = i32((bitcast<u32>(x) >> 23u) & 0xffu) - 150;
    // FXC fails on `|` here, if `x` is an absolute value.
    let digits = vec2<u32>((bitcast<u32>(x) & 0x7fffffu) ^ 0x800000u, 0u);
    let large = laneguard_shift_left_u64(digits, u32(exponent));
    let small = laneguard_shift_right_u64(digits, u32(-exponent));
    let size = select(select(small, large, exponent >= 0), vec2<u32>(0xffffffffu), exponent > 40);
    return select(vec2<u32>(), size, x >= 1.0);
}

fn laneguard_f32_to_i64(x: f32) -> vec2<u32> {
    let size = laneguard_min_u64(laneguard_f32_to_u64(abs(x)), vec2<u32>(0u, 0x80000000u));
    return select(size, laneguard_negate_i64(size), x < 0.0);
}
