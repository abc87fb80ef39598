use super::harness::{pairs, rows};

agree!(ranges, exact, pairs(&[0u8, 1, 2, 9, 100, 250, 254, 255]), |[a, b]: [u8; 2]| {
    let (low, high, step) = (a as i8, b as i8, usize::from(b) * 2 + 1);
    let (near, wide) = (u32::MAX - u32::from(a), i32::MAX - i32::from(a));
} [
    each(a..b), each(a..=b), each((a..b).rev()), each((a..=b).rev()), each(low..=high),
    each((low..=high).rev()), each((a..b).step_by(7)), each((a..=255).step_by(step)),
    each((low..127).step_by(step)), each((low..=high).step_by(3).rev()),
    each((a..b).step_by(3).rev()), each((a..b).rev().step_by(4)),
    each((low..=high).rev().step_by(step)), each((near..=u32::MAX).step_by(step)),
    each((wide..i32::MAX).step_by(step)), each((i32::MIN..wide).step_by(0x9000_0000)),
    each((u64::from(a)..u64::from(b)).step_by(9)), each((u32::from(a)..).step_by(3).take(4)),
    (low..high).len(), (a..=b).count(), (a..b).step_by(5).len(), (a..b).nth(step),
    (low..=high).nth_back(3), each((a..=b).skip(250)),
    ((a..b).contains(&9), (a..=b).contains(&9)), ((..b).contains(&a), (a..).contains(&b)),
    ((a..b).is_empty(), (a..=b).is_empty()), (0.5..2.0).contains(&f32::from(a)), (*(a..=b).end()),
]);

agree!(adaptors, exact, rows(|random| random.u32(0..9)), |all: [u32; 8]| {
    use core::iter::{empty, from_fn, once, repeat, repeat_n, repeat_with, successors, zip};
    let (n, m) = (all[0] as usize, all[1] as usize);
    let items = &all[..all[2] as usize];
} [
    each(items.iter().map(|x| x * 3 + 1)), each(items.iter().filter(|&&x| x > 3).rev()),
    each(items.iter().filter_map(|x| x.checked_sub(4))), each(items.iter().enumerate().rev()),
    each(items.iter().rev().enumerate()), each(items.iter().zip(&all[n..])),
    each(items.iter().zip(3..9u32).rev()), each(zip(all, items)),
    each(items.iter().copied().chain(5..8)), each(items.iter().cloned().chain(once(1)).rev()),
    each(all[..n].iter().chain(&all[m..])), each(items.iter().take(n).rev()),
    each(items.iter().skip(n).rev()), each(items.iter().skip(n).step_by(m + 1)),
    each(items.iter().take(n).enumerate().skip(m)), each(items.iter().step_by(m + 1).rev()),
    each(items.iter().map(|x| x + 1).skip(n).step_by(2)),
    each(items.iter().map(|x| x + 1).skip(1).step_by(3).rev()),
    each(items.iter().take_while(|x| **x != 3)), each(items.iter().skip_while(|x| **x > 3)),
    each(items.iter().map_while(|x| x.checked_sub(2))),
    each(items.iter().scan(0, |total, x| { *total += x; (*total < 20).then_some(*total) })),
    each(items.iter().flat_map(|&x| 0..x)), each((0..3u32).flat_map(|x| [x, all[3]]).rev()),
    each(all.map(|x| x.checked_sub(3)).into_iter().flatten()), each(items.iter().fuse()),
    each(items.iter().cycle().take(11)), each(repeat(n).zip(items)), each(repeat_n(n, m)),
    each(empty::<u32>()), each(successors(Some(n), |x| x.checked_sub(3))),
    { let mut x = n; each(from_fn(|| { x += 2; (x < 9).then_some(x) })) },
    { let mut x = 1u32; each(repeat_with(move || { x *= 2; x }).take(n)) },
    { let mut seen = 0; (each(items.iter().inspect(|x| seen += **x).skip(n).take(2)), seen) },
    { let mut rest = items.iter(); (each(rest.by_ref().take(n)), each(rest)) },
    { let mut rest = items.iter().copied().peekable(); ((rest.next_if(|x| *x > 3), rest.peek().copied()), each(rest)) },
]);

agree!(consumers, exact, rows(|random| random.u32(0..9)), |all: [u32; 8]| {
    let (n, m) = (all[0] as usize, all[1] as usize);
    let items = &all[..all[2] as usize];
} [
    items.iter().sum::<u32>(), items.iter().map(|&x| x as f32).sum::<f32>(),
    items.iter().product::<u32>(), items.iter().map(|x| x.checked_sub(1)).sum::<Option<u32>>(),
    (0..all[0]).flat_map(|x| 0..x).chain(1..3).sum::<u32>(),
    items.iter().filter(|x| **x > 2).count(), items.iter().map(|x| x + 1).fold(7, mix),
    items.iter().copied().rfold(7, mix), items.iter().copied().reduce(mix),
    items.iter().try_fold(20u32, |left, x| left.checked_sub(*x)),
    items.iter().try_for_each(|&x| if x == 3 { Err(x) } else { Ok(()) }).err(),
    items.iter().take_while(|x| **x < 5).last(), items.iter().nth_back(n),
    items.iter().filter(|x| **x > 2).nth(m), items.iter().skip(n).len(),
    items.iter().any(|x| x % 4 == 3), items.iter().all(|x| *x > 0),
    items.iter().find(|x| **x > 5), items.iter().rfind(|x| **x > 5),
    items.iter().find_map(|x| x.checked_sub(6)), items.iter().position(|x| *x > 5),
    items.iter().rposition(|x| *x > 5), items.iter().min(), items.iter().copied().max(),
    items.iter().copied().zip(0..9u32).max(),
    items.iter().enumerate().min_by_key(|pair| pair.1 / 3),
    items.iter().enumerate().max_by_key(|pair| pair.1 / 3),
    items.iter().enumerate().min_by(|a, b| a.1.cmp(b.1)),
    items.iter().map(|&x| x as f32).max_by(f32::total_cmp),
    items.iter().map(|&x| x as f32).fold(f32::INFINITY, f32::min),
    items.iter().take(3).is_sorted(), items.iter().eq(&all[..n]), items.iter().cmp(&all[..n]),
    { let mut total = 0; items.iter().filter(|x| **x > 1).for_each(|x| total = mix(total, *x)); total },
]);
