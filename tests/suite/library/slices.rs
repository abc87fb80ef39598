use super::harness::rows;

agree!(reading, exact, rows(|random| random.u32(0..9)), |all: [u32; 8]| {
    let (n, m) = (all[0] as usize, all[1] as usize);
    let items = &all[..all[2] as usize];
    let mut sorted = all;
    sorted.sort();
} [
    items.get(n), items.get(n..m), items.get(n..=m), items.get(n..), items.get(..=m), (&all[n..]),
    items.first(), items.last(), items.is_empty(), items.split_first(), items.split_last(),
    all.split_at(n), items.split_at_checked(n), each(items.chunks(m + 1)),
    each(items.chunks(3).rev()), each(items.chunks_exact(m + 1)),
    items.chunks_exact(3).remainder(), each(items.windows(n + 1)), items.chunks(2).nth(n),
    items.contains(&3), items.starts_with(&all[..n]), items.ends_with(&all[7..]),
    (items == &all[..n]), (all[..2] == [all[0], 3]), (all == sorted), (items < &sorted[..]),
    (all > sorted), items.is_sorted(), sorted, sorted.binary_search(&4),
    sorted[..n].binary_search_by_key(&2, |x| x / 2), sorted[..m].partition_point(|x| *x < 5),
    all.map(|x| x * 2), core::array::from_fn::<usize, 40, _>(|i| i * n),
    <[u32; 3]>::try_from(items).ok(), each(all.into_iter().rev().skip(n)),
]);

agree!(writing, exact, rows(|random| random.u32(0..9)), |all: [u32; 8]| {
    use core::cmp::Reverse;
    use core::mem;
    let (n, m) = (all[0] as usize, all[1] as usize);
} [
    { let mut v = all; v.swap(n % 8, m % 8); v }, { let mut v = all; v[n..].reverse(); v },
    { let mut v = all; v.rotate_left(n); v }, { let mut v = all; v.rotate_right(m); v },
    { let mut v = all; v[..n].fill(77); v },
    { let mut v = all; v[..n].copy_from_slice(&all[8 - n..]); v },
    { let mut v = all; v.copy_within(n / 2..n, m / 2); v },
    { let mut v = all; let (a, b) = v.split_at_mut(4); a.swap_with_slice(b); v },
    { let mut v = all; v.iter_mut().skip(n).for_each(|x| *x += 1); v },
    { let mut v = all; v.chunks_mut(3).for_each(|chunk| chunk[0] = 50); v },
    { let mut v = all; if let Some(x) = v.get_mut(n) { *x = 60 } v[0] += 1; v },
    { let mut v = all; for (x, y) in v.iter_mut().zip(all) { *x *= y } v[0] += 1; v },
    { let mut v = all; v[..n].sort_unstable(); v },
    { let mut v = all; v.sort_by_key(|x| Reverse(x / 3)); v },
    { let mut v = all; v.sort_by(|a, b| (a % 3).cmp(&(b % 3)).then(b.cmp(a))); v },
    { let mut v = all; v[1] = mem::replace(&mut v[n % 8], 40); v },
    { let mut v = all; v[1] = mem::take(&mut v[n % 8]); v },
    { let mut v = all; let [a, .., b] = &mut v; mem::swap(a, b); v },
    { let mut v = all; *v.select_nth_unstable(4).1 },
]);

agree!(references_that_loops_change, exact, rows(|random| random.u32(0..9)), |all: [u32; 8]| {
    let rows = [[all[0], all[1]], [all[2], all[3]], [all[4], all[5]]];
} [
    each(rows.iter().flatten()),
    each(rows.iter().flat_map(|row| (0..row[0]).map(move |x| x + row[1]))),
    each(all.chunks(3).flat_map(|chunk| chunk.iter().skip(1)).rev()),
    {
        let mut best: Option<&u32> = None;
        for item in &all {
            if best.is_none_or(|best| item % 4 > best % 4) {
                best = Some(item);
            }
        }
        best
    },
    {
        let (mut a, mut b) = (all, [0; 8]);
        let (mut from, mut to) = (&mut a, &mut b);
        for _ in 0..all[0] {
            *to = core::array::from_fn(|i| from[i] + from[(i + 1) % 8]);
            core::mem::swap(&mut from, &mut to);
        }
        *from
    },
    {
        let (mut rest, mut runs) = (all.iter().peekable(), 0u32);
        while let Some(first) = rest.next() {
            while rest.next_if(|next| *next >= first).is_some() {}
            runs += 1;
        }
        runs
    },
    size_of::<[u16; 3]>(),
]);

agree!(cut_by_contents, exact, rows(|random| random.u32(0..9)), |all: [u32; 8]| {
    let (n, items) = (all[0] as usize, &all[..all[1] as usize]);
    let is_gap = |x: &u32| x.is_multiple_of(3);
    fn first(items: impl AsRef<[u32]>) -> Option<u32> { items.as_ref().first().copied() }
} [
    each(items.split(is_gap)), each(items.rsplit(is_gap)), each(items.splitn(n, is_gap)),
    each(items.rsplitn(n, is_gap)), each(items.split_inclusive(is_gap)),
    each(items.split_inclusive(is_gap).rev()), each(items.chunk_by(|a, b| a <= b)),
    each(items.chunk_by(|a, b| a % 2 == b % 2).rev()), each(items.rchunks(n + 1)),
    each(items.rchunks_exact(3).rev()), items.rchunks_exact(3).remainder(),
    items.strip_prefix(&all[..n]), items.strip_suffix(&[all[2]]), (first(all), first(items)),
    { let mut v = all; v.split_mut(is_gap).for_each(|run| run.reverse()); v },
]);

agree!(of_ascii, exact, rows(|random| u32::from(b" \n\tqQ7\xe9"[random.usize(..7)])), |all: [u32; 6]| {
    let text = all.map(|code| code as u8);
} [
    text.is_ascii(), text.trim_ascii(), text.trim_ascii_start(), text[..2].trim_ascii_end(),
    text[..1].eq_ignore_ascii_case(b"q"), { let mut v = text; v.make_ascii_uppercase(); v },
    { let mut v = text; v[1..].make_ascii_lowercase(); v },
]);
