// The routines for 64-bit integers. `routines.rs` says why they exist.

fn laneguard_magnitude(x: i64) -> u64 {
    return bitcast<u64>(select(x, -x, x < 0li));
}

fn laneguard_signed(magnitude: u64, negative: bool) -> i64 {
    return bitcast<i64>(select(magnitude, 0lu - magnitude, negative));
}

// The roundings of a step add up to less than 2^-20, so with this reciprocal it never overshoots,
// and gets 18 bits. After four steps the quotient is short by one at most.
fn laneguard_divide_u64(a: u64, divisor: u64) -> u64 {
    let b = max(divisor, 1lu);
    if (a | b) >> 32u == 0lu {
        return u64(u32(a) / u32(b));
    }
    let reciprocal = (1f - 0x1p-19f) / f32(b);
    var quotient = laneguard_u64_from_f32(f32(a) * reciprocal);
    quotient += laneguard_u64_from_f32(f32(a - quotient * b) * reciprocal);
    quotient += u64(u32(f32(a - quotient * b) * reciprocal));
    quotient += u64(u32(f32(a - quotient * b) * reciprocal));
    return quotient + u64(a - quotient * b >= b);
}

fn laneguard_remainder_u64(a: u64, b: u64) -> u64 {
    return a - laneguard_divide_u64(a, b) * b;
}

fn laneguard_divide_i64(a: i64, b: i64) -> i64 {
    let size = laneguard_divide_u64(laneguard_magnitude(a), laneguard_magnitude(b));
    return laneguard_signed(size, (a ^ b) < 0li);
}

fn laneguard_remainder_i64(a: i64, b: i64) -> i64 {
    return a - laneguard_divide_i64(a, b) * b;
}

// Each half is exact. Past the range the result is at least 2^63, and the caller replaces it.
fn laneguard_u64_from_f32(x: f32) -> u64 {
    let high = u32(x * 0x1p-32f);
    return (u64(high) << 32u) | u64(u32(x - f32(high) * 0x1p32f));
}

fn laneguard_i64_from_f32(x: f32) -> i64 {
    return laneguard_signed(min(laneguard_u64_from_f32(abs(x)), 1lu << 63u), x < 0f);
}
