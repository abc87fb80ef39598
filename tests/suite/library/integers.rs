use super::harness::pairs;

/// Small values, and those next to each end and the middle of the type.
macro_rules! edges {
    ($int:ty) => {{
        let (min, max) = (<$int>::MIN, <$int>::MAX);
        pairs(&[
            0,
            1,
            2,
            3,
            7,
            10,
            33,
            64,
            100,
            !0,
            !1,
            !99,
            min,
            min + 1,
            max / 3,
            max / 2 + 1,
            max - 1,
            max,
        ])
    }};
}

macro_rules! integer {
    ($name:ident, $int:ty, |$a:ident, $b:ident, $n:ident| [$($more:expr),* $(,)?]) => {
        agree!($name, exact, edges!($int), |[$a, $b]: [$int; 2]| {
            let $n = u32::from($b as u8);
        } [
            $a.count_ones(), $a.count_zeros(), $a.leading_zeros(), $a.trailing_zeros(),
            $a.leading_ones(), $a.trailing_ones(), $a.reverse_bits(), $a.swap_bytes(), $a.to_be(),
            $a.to_le_bytes(), $a.to_be_bytes(), $a.wrapping_neg(), $a.checked_neg(),
            $a.overflowing_neg(), $a.checked_ilog2(), $a.checked_ilog10(), $a.min($b), $a.max($b),
            $a.abs_diff($b), $a.midpoint($b), $a.checked_ilog($b), $a.wrapping_add($b),
            $a.wrapping_sub($b), $a.wrapping_mul($b), $a.checked_add($b), $a.checked_sub($b),
            $a.checked_mul($b), $a.overflowing_add($b), $a.overflowing_sub($b),
            $a.overflowing_mul($b), $a.saturating_add($b), $a.saturating_sub($b),
            $a.saturating_mul($b), $a.checked_div($b), $a.checked_rem($b),
            $a.checked_div_euclid($b), $a.checked_rem_euclid($b), $a.wrapping_div($b | 1),
            $a.wrapping_rem($b | 1), $a.overflowing_div($b | 1), $a.overflowing_rem($b | 1),
            $a.saturating_div($b | 1), $a.wrapping_div_euclid($b | 1),
            $a.wrapping_rem_euclid($b | 1), $a.rotate_left($n), $a.rotate_right($n),
            $a.wrapping_shl($n), $a.wrapping_shr($n), $a.checked_shl($n), $a.checked_shr($n),
            $a.overflowing_shl($n), $a.overflowing_shr($n), $a.unbounded_shl($n),
            $a.unbounded_shr($n), $a.wrapping_pow($n), $a.checked_pow($n), $a.saturating_pow($n),
            $a.cmp(&$b), $a.clamp(3, 100), $a.max(0).isqrt(), ($a % 5).pow(3),
            <$int>::from_be_bytes($b.to_le_bytes()), <$int>::BITS, u8::try_from($a).ok(),
            i32::try_from($a).ok(), u32::try_from($a).ok(), ($a as i8, $a as u16), ($a as f32),
            $($more),*
        ]);
    };
}

macro_rules! signed {
    ($name:ident, $int:ty) => {
        integer!($name, $int, |a, b, n| [
            a.wrapping_abs(),
            a.checked_abs(),
            a.saturating_abs(),
            a.saturating_neg(),
            a.unsigned_abs(),
            a.signum(),
            a.is_positive(),
            a.is_negative(),
            a.checked_isqrt(),
            a.cast_unsigned(),
            a.wrapping_add_unsigned(b.cast_unsigned()),
            a.wrapping_sub_unsigned(b.cast_unsigned()),
            a.checked_add_unsigned(b.cast_unsigned()),
            a.checked_sub_unsigned(b.cast_unsigned()),
            a.saturating_add_unsigned(b.cast_unsigned()),
            a.saturating_sub_unsigned(b.cast_unsigned()),
        ]);
    };
}

macro_rules! unsigned {
    ($name:ident, $int:ty) => {
        integer!($name, $int, |a, b, n| [
            a.is_power_of_two(),
            a.checked_next_power_of_two(),
            a.cast_signed(),
            a.is_multiple_of(b),
            a.checked_next_multiple_of(b),
            a.wrapping_add_signed(b.cast_signed()),
            a.wrapping_sub_signed(b.cast_signed()),
            a.checked_add_signed(b.cast_signed()),
            a.checked_sub_signed(b.cast_signed()),
            a.saturating_add_signed(b.cast_signed()),
            a.saturating_sub_signed(b.cast_signed()),
            a.div_ceil(b | 1),
            (a / 2).next_multiple_of(7),
            (a / 2).next_power_of_two(),
            a.carrying_add(b, n > 3),
            a.borrowing_sub(b, n > 3),
            a.carrying_mul_add(b, !a, a ^ b),
        ]);
    };
}

signed!(of_i8, i8);
signed!(of_i32, i32);
signed!(of_i64, i64);
unsigned!(of_u16, u16);
unsigned!(of_u32, u32);
unsigned!(of_u64, u64);

/// Drivers rewrite operations on a constant, or on a value that they know to be narrow.
macro_rules! widened {
    ($name:ident, $narrow:ty as $wide:ty) => {
        agree!($name, exact, edges!($narrow), |[a, b]: [$narrow; 2]| {
            let (a, b, minus_two) = (a as $wide, b as $wide, !1);
        } [
            (a < 3), (b >= 1), (a > minus_two), (b <= 0x7fff_ffff), (a == 7), (b != minus_two),
            (a < b), (a >= 1 << 40), matches!(b, 2..=10), a.min(5), b.max(minus_two),
            a.clamp(1, 64), a.wrapping_mul(b), a.wrapping_mul(8), b.wrapping_mul(minus_two),
            a.wrapping_add(b), (a / 4), (b / 7), (a % 8), (b % 10), a.rem_euclid(16), (a >> 31),
            (b >> 32), (a << 33), (a & 0xffff), (a.wrapping_mul(b) >> 32) as u32, a.leading_zeros(),
            b.trailing_zeros(), a.abs_diff(3), (a as f32), (b as f64), u32::try_from(a).ok(),
            i16::try_from(b).ok(),
        ]);
    };
}

widened!(i16_as_i64, i16 as i64);
widened!(i32_as_i64, i32 as i64);
widened!(u32_as_i64, u32 as i64);
widened!(i32_as_u64, i32 as u64);
widened!(u32_as_u64, u32 as u64);

/// Drivers replace these with single instructions. NVIDIA's fails on them beside its own 64-bit
/// routines.
macro_rules! spelled_out {
    ($name:ident, $int:ty) => {
        agree!($name, exact, edges!($int), |[a, b]: [$int; 2]| {
            let (sum, product) = (a.wrapping_add(b), a.wrapping_mul(b));
        } [
            (a as u64 / (b as u64 | 1)), a.cmp(&7), b.cmp(&!0), Ord::cmp(&3, &a),
            if a < b { 0 } else { a.wrapping_sub(b) }, if b > 8 { b - 8 } else { 0 },
            a.checked_sub(1).unwrap_or(0), b.checked_sub(a).unwrap_or(0),
            a.wrapping_sub(<$int>::from(a != 0)), if sum < a { <$int>::MAX } else { sum },
            a.checked_add(5).unwrap_or(<$int>::MAX),
            if a < b { b.wrapping_sub(a) } else { a.wrapping_sub(b) },
            if a > 9 { 1 } else if a >= 9 { 0 } else { -1 },
            (i32::from(b > 2) - i32::from(b <= 1)), (a & a.wrapping_sub(1) == 0),
            (a != 0 && product.wrapping_div(a) != b), (a << 5 | a >> (<$int>::BITS - 5)),
            (f64::from(a as f32) / 4.0, a as f32 as i64), (f64::from(b as u8).powi(2).sqrt(), a & 1),
            (a.wrapping_mul(7) / 7 == a), (a as u64).saturating_sub_signed(2),
            (b as u64).saturating_add_signed(-8),
        ]);
    };
}

spelled_out!(idioms_of_i32, i32);
spelled_out!(idioms_of_u32, u32);
spelled_out!(idioms_of_i64, i64);
spelled_out!(idioms_of_u64, u64);

/// Numbers of every length, with products and halfway cases that are off by one or not at all.
fn hard_pairs() -> Vec<[u64; 2]> {
    let mut random = fastrand::Rng::with_seed(3);
    let mut rows = Vec::new();
    for _ in 0..4000 {
        let [a, b] = [(); 2].map(|()| random.u64(..) >> random.u32(0..64));
        let (b, nudge) = (b.max(1), random.i64(-1..=1));
        let halfway =
            |bits: u32| (a >> (64 - bits) | 1 | 1 << (bits - 1)) << (b % u64::from(65 - bits));
        for near in [a, a / b * b, u64::MAX / b * b, halfway(25), halfway(54)] {
            rows.push([near.wrapping_add_signed(nudge), b]);
        }
    }
    rows
}

agree!(wide_division_and_conversion, exact, hard_pairs(), |[a, b]: [u64; 2]| {
    let (x, y) = (a as i64, (b as i64).wrapping_mul(1 - 2 * (a as i64 & 1)));
    let (single, double) = (f32::from_bits((a >> 3) as u32), f64::from_bits(a.rotate_left(17)));
} [
    a / b, a % b, a / 10, a % 1_000_000_007, a / (1 << 40), a % 64, x.wrapping_div(y),
    x.wrapping_rem(y), x / -3, x % 16, a as f32, a as f64, x as f32, x as f64, y as f32, y as f64,
    single as u64, single as i64, double as u64, double as i64, a as f32 as u64, y as f32 as i64,
    (a as f64 * 0.75) as u64, (y as f64 * 0.75) as i64,
]);

agree!(ascii, exact, (0..=255).collect::<Vec<u8>>(), |a: u8| {} [
    a.is_ascii_digit(), a.is_ascii_lowercase(), a.is_ascii_uppercase(), a.is_ascii_alphabetic(),
    a.is_ascii_alphanumeric(), a.is_ascii_hexdigit(), a.is_ascii_graphic(),
    a.is_ascii_punctuation(), a.is_ascii_control(), a.is_ascii_whitespace(), a.is_ascii(),
    a.to_ascii_lowercase(), a.to_ascii_uppercase(), a.eq_ignore_ascii_case(&b'Q'), u32::from(a),
    Into::<i16>::into(a),
]);

agree!(wrapping, exact, super::harness::pairs(&[i32::MIN, -7, -1, 1, 33, i32::MAX]), |[x, y]: [i32; 2]| {
    use core::num::Wrapping;
    let (a, b, small) = (Wrapping(x), Wrapping(y), Wrapping(x as u8));
} [
    (a + b * a - b).0, (a / b).0, (a % b).0, (-a & b | !a ^ b).0, (a << y as usize).0,
    ((small * small) >> 9).0, (a < b, a == b), a.max(b).reverse_bits().0,
    { let mut v = a; v *= b; v += 1; v ^= y; v >>= 2; v /= b; v.0 },
    [a, b].iter().sum::<Wrapping<i32>>().0, [a, b].into_iter().product::<Wrapping<i32>>().0,
]);
