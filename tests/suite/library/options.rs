use super::harness::pairs;

agree!(of_option, exact, pairs(&[0u32, 1, 2, 3, 6]), |[x, y]: [u32; 2]| {
    let (a, b) = (x.checked_sub(2), (y % 2 == 1).then(|| y * 3));
} [
    a.is_some(), a.is_none(), a.as_ref(), a.unwrap_or_default(), a.and(b), a.or(b), a.xor(b),
    a.zip(b), a.is_some_and(|v| v > y), a.is_none_or(|v| v > y), a.unwrap_or(y),
    a.unwrap_or_else(|| y + 1), a.map(|v| v + y), a.map_or(9, |v| v + y),
    a.map_or_else(|| y + 2, |v| v * 2), a.ok_or(y), a.ok_or_else(|| y + 1),
    a.and_then(|v| v.checked_sub(y)), a.filter(|v| *v != y), a.or_else(|| y.checked_sub(1)),
    a.zip(b).unzip(), (x > 0).then_some(b).flatten(), a.as_ref().copied(),
    each(a.iter().chain(&b)), a.map(|_| b.ok_or(x)).transpose(), (a == b, a < b), a.cmp(&b),
    a.max(b), Option::<u32>::default(), a.or(b).or(x.checked_add(1)).expect("it is small"),
    { let mut c = a; (c.take(), c) }, { let mut c = a; (c.replace(y), c) },
    { let mut c = a; (c.take_if(|v| *v > y), c) }, { let mut c = a; *c.get_or_insert(y) += 1; c },
    { let mut c = a; if let Some(v) = c.as_mut() { *v += y } c },
]);

agree!(of_result, exact, pairs(&[0u32, 1, 2, 3, 6]), |[x, y]: [u32; 2]| {
    let (a, b) = (x.checked_sub(2).ok_or(y), y.checked_sub(2).ok_or(x));
} [
    a.is_ok(), a.is_err(), a.ok(), a.err(), a.unwrap_or_default(), a.and(b), a.or(b),
    a.is_ok_and(|v| v > y), a.is_err_and(|e| e > 1), a.map(|v| v + 1), a.map_err(|e| e + 1),
    a.map_or(9, |v| v + y), a.map_or_else(|e| e + 1, |v| v * 2), a.unwrap_or(7),
    a.unwrap_or_else(|e| e * 2), a.and_then(|v| b.map(|w| v + w)),
    a.or_else(|e| b.map(|w| e + w)), (x > 0).then_some(b).ok_or(y).flatten(),
    a.map(|v| v.checked_sub(1)).transpose(), (a == b, a <= b), each(a),
]);

agree!(of_ordering, exact, pairs(&[0u32, 1, 2, 3, 6]), |[x, y]: [u32; 2]| {
    use core::cmp::{self, Reverse};
    let a = x.cmp(&y);
    let (p, q) = (&(x as f32), y as f32);
} [
    a.is_eq(), a.is_ne(), a.is_lt(), a.is_le(), a.is_gt(), a.is_ge(), a.reverse(),
    a.then(y.cmp(&2)), a.then_with(|| x.cmp(&2)), cmp::min(x, y),
    cmp::max((x / 2, y), (y / 2, x)), cmp::min_by_key(x, y, |v| v / 4),
    cmp::max_by(x, y, |v, w| (v / 4).cmp(&(w / 4))), (x, 1u32).clamp((1, y), (3, y)),
    Reverse(x).cmp(&Reverse(y)), (x > 1).cmp(&(y > 1)), p.max(q), p.clamp(1.0, 2.0),
]);
