use std::collections::{BTreeMap, BTreeSet};

use laneguard::prelude::*;
use laneguard::{Error, algo};

use super::{Outcome, assert_same, devices, everywhere, random_as};

/// Thread `i` pushes `[i, 0]` to `[i, counts[i] - 1]` to each list.
#[kernel(workgroup_size = 64)]
#[laneguard::deny(unproven_access)]
fn push_three_ways(
    t: Thread,
    counts: &[u32],
    singly: &Append<[u32; 2]>,
    each: &Append<[u32; 2]>,
    some: &Append<[u32; 2]>,
) {
    let i = t.global_index() as u32;
    let count = if t.global_index() < counts.len() { counts[t.global_index()] } else { 0 };
    let mut items = [None; 3];
    for k in 0..count {
        singly.push([i, k]);
        items[2 - k as usize] = Some([i, k]);
    }
    each.push_each(t, count as usize, |k| [i, k as u32]);
    some.push_some(t, items);
}

#[test]
fn every_push_arrives_once_or_is_reported() -> Outcome {
    let counts = random_as(300, 1, |word| word % 4);
    let expected: Vec<[u32; 2]> =
        (0..).zip(&counts).flat_map(|(i, &n)| (0..n).map(move |k| [i, k])).collect();
    everywhere(|gpu| {
        for capacity in [expected.len(), 17] {
            let list = || gpu.append_buffer(capacity);
            let (mut a, mut b, mut c) = (list()?, list()?, list()?);
            push_three_ways(gpu.threads(300), &gpu.upload(&counts)?, &mut a, &mut b, &mut c)?;
            for list in [a, b, c] {
                match list.read() {
                    Err(Error::Overflow { needed, capacity: 17, .. }) => {
                        assert_eq!(needed, expected.len())
                    }
                    items => {
                        let mut items = items?;
                        items.sort();
                        assert_same(gpu, &items, &expected);
                    }
                }
            }
        }
        Ok(())
    })
}

/// Node `n` has edges to `2 * n` and `n + 3`, around the ring.
#[kernel(workgroup_size = 64)]
fn advance(t: Thread, frontier: &[u32], depth: u32, depths: &[AtomicU32], next: &Append<u32>) {
    if t.global_index() < frontier.len() {
        let node = frontier[t.global_index()];
        for neighbour in [2 * node, node + 3] {
            let neighbour = neighbour % depths.len() as u32;
            if depths[neighbour as usize].compare_exchange(u32::MAX, depth).is_ok() {
                next.push(neighbour);
            }
        }
    }
}

#[test]
fn a_breadth_first_search_stays_on_the_device() -> Outcome {
    const NODES: usize = 1001;
    let mut unvisited = vec![u32::MAX; NODES];
    unvisited[0] = 0;
    let (mut expected, mut queue) = (unvisited.clone(), std::collections::VecDeque::from([0]));
    while let Some(node) = queue.pop_front() {
        for neighbour in [2 * node % NODES, (node + 3) % NODES] {
            if expected[neighbour] == u32::MAX {
                expected[neighbour] = expected[node] + 1;
                queue.push_back(neighbour);
            }
        }
    }
    for gpu in devices() {
        let mut depths = gpu.upload(&unvisited)?;
        let (mut frontier, mut next) = (gpu.append_buffer(NODES)?, gpu.append_buffer(NODES)?);
        advance(gpu.threads(1), &gpu.upload(&[0])?, 1, &mut depths, &mut frontier)?;
        for depth in 2..25 {
            next.clear()?;
            advance(gpu.threads_for(&frontier), &frontier, depth, &mut depths, &mut next)?;
            std::mem::swap(&mut frontier, &mut next);
        }
        assert_same(gpu, &depths.read()?, &expected);
    }
    Ok(())
}

#[kernel(workgroup_size = 64)]
fn link(t: Thread, choices: &[u32], children: &[AtomicU32], count: &AtomicU32, got: &mut [u32]) {
    let child = &children[choices[t.global_index()] as usize];
    got[t.global_index()] = laneguard::device::get_or_allocate(child, count);
}

#[kernel(workgroup_size = 64)]
fn link_once(
    t: Thread,
    choices: &[u32],
    children: &[AtomicU32],
    count: &AtomicU32,
    got: &mut [u32],
) {
    let child = &children[choices[t.global_index()] as usize];
    got[t.global_index()] = laneguard::device::allocate_once(child, count).unwrap_or(0);
}

#[test]
fn all_threads_agree_on_each_child() -> Outcome {
    let choices = random_as(256, 2, |word| word % 20);
    everywhere(|gpu| {
        let (input, mut got) = (gpu.upload(&choices)?, gpu.zeroed(256)?);
        let (mut children, mut count) = (gpu.zeroed(20)?, gpu.upload(&[1])?);
        link(gpu.threads(256), &input, &mut children, &mut count, &mut got)?;
        let nodes = children.read()?;
        assert_same(
            gpu,
            &got.read()?,
            &choices.iter().map(|&c| nodes[c as usize]).collect::<Vec<_>>(),
        );
        assert_eq!(nodes.iter().filter(|&&node| node != 0).collect::<BTreeSet<_>>().len(), 20);

        let (mut children, mut count) = (gpu.zeroed(20)?, gpu.upload(&[1])?);
        link_once(gpu.threads(256), &input, &mut children, &mut count, &mut got)?;
        assert_eq!(count.read()?, [21], "no node is wasted");
        for mut nodes in [children.read()?, got.read()?] {
            nodes.retain(|&node| node != 0);
            nodes.sort();
            assert_same(gpu, &nodes, &Vec::from_iter(1..21));
        }
        Ok(())
    })
}

#[kernel(workgroup_size = 64)]
fn count_keys(t: Thread, keys: &[u32], slots: &[[AtomicU32; 2]], refused: &AtomicU32) {
    if AtomicMap::new(slots).add(keys[t.global_index()], 1).is_err() {
        refused.fetch_add(1);
    }
}

#[kernel(workgroup_size = 64)]
fn insert_inverses(t: Thread, keys: &[u32], slots: &[[AtomicU32; 2]]) {
    let key = keys[t.global_index()];
    assert!(AtomicMap::new(slots).insert(key, !key).is_ok());
}

#[kernel(workgroup_size = 64)]
fn look_up(t: Thread, keys: &[u32], slots: &[[AtomicU32; 2]], values: &mut [u32]) {
    values[t.global_index()] = AtomicMap::new(slots).get(keys[t.global_index()]).unwrap_or(12345);
}

#[test]
fn a_map_takes_any_key_until_it_is_full() -> Outcome {
    let keys = random_as(256, 3, |word| (word % 50).wrapping_sub(25));
    let mut counts = BTreeMap::new();
    keys.iter().for_each(|&key| *counts.entry(key).or_insert(0) += 1);
    assert!(counts.contains_key(&0) && counts.contains_key(&u32::MAX));
    everywhere(|gpu| {
        let (input, grid) = (gpu.upload(&keys)?, gpu.threads(256));
        let (mut slots, mut refused) = (gpu.zeroed(counts.len())?, gpu.zeroed(1)?);
        count_keys(grid, &input, &mut slots, &mut refused)?;
        assert_eq!(BTreeMap::from_iter(algo::map_entries(&slots)?), counts);
        assert_eq!(refused.read()?, [0]);

        insert_inverses(grid, &input, &mut slots)?;
        let asked: Vec<u32> = (0..64u32).map(|key| key.wrapping_sub(32)).collect();
        let mut values = gpu.zeroed(64)?;
        look_up(gpu.threads(64), &gpu.upload(&asked)?, &mut slots, &mut values)?;
        let value = |key: &u32| if counts.contains_key(key) { !key } else { 12345 };
        assert_same(gpu, &values.read()?, &asked.iter().map(value).collect::<Vec<_>>());

        let mut small = gpu.zeroed(10)?;
        count_keys(grid, &input, &mut small, &mut refused)?;
        let counted: u32 = algo::map_entries(&small)?.iter().map(|entry| entry.1).sum();
        assert!(counted < 256 && counted + refused.read()?[0] == 256);
        Ok(())
    })
}

#[kernel(workgroup_size = 64)]
fn tally_wide(t: Thread, keys: &[u64], slots: &[[AtomicU64; 2]]) {
    if let Some(&key) = keys.get(t.global_index()) {
        AtomicMap::new(slots).add(key, 1 << 33).unwrap();
    }
}

#[gpu]
fn count_of(map: AtomicMap<'_, AtomicU64>, key: u64) -> u64 {
    map.get(key).unwrap_or(0) >> 33
}

#[kernel(workgroup_size = 4)]
fn look_up_wide(t: Thread, slots: &[[AtomicU64; 2]], keys: &mut [u64]) {
    keys[t.global_index()] = count_of(AtomicMap::new(slots), keys[t.global_index()]);
}

#[test]
fn a_map_tells_wide_keys_apart() -> Outcome {
    let keys = Vec::from_iter((0..300u64).map(|i| (i % 50) << 32).chain([
        u64::MAX,
        u32::MAX.into(),
        u64::MAX,
    ]));
    for gpu in super::devices()[..1].iter().cloned().chain(super::simulators(3)) {
        if crate::support::supports(&gpu, laneguard::Feature::Int64Atomics) {
            let mut slots = gpu.zeroed(64)?;
            tally_wide(gpu.threads(keys.len()), &gpu.upload(&keys)?, &mut slots)?;
            let mut sought = gpu.upload(&[49 << 32, u64::MAX, u32::MAX.into(), 50 << 32])?;
            look_up_wide(gpu.threads(4), &mut slots, &mut sought)?;
            assert_eq!(sought.read()?, [6, 2, 1, 0]);
            let mut entries = algo::wide_map_entries(&slots)?;
            entries.sort();
            assert_eq!((entries.len(), entries[51]), (52, (u64::MAX, 2 << 33)));
        }
    }
    Ok(())
}
