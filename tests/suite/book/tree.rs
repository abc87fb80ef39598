use super::everywhere;
use laneguard::prelude::*;

// ANCHOR: by_hand
#[kernel(workgroup_size = 64)]
fn insert(t: Thread, keys: &[u32], tree: &[[AtomicU32; 4]], nodes: &AtomicU32, leaves: &mut [u32]) {
    let Some(&key) = keys.get(t.global_index()) else { return };
    let mut node = 0;
    for digit in [key / 4 % 4, key % 4] {
        let link = &tree[node as usize][digit as usize];
        node = link.load();
        if node == 0 {
            let fresh = nodes.fetch_add(1);
            node = match link.compare_exchange(0, fresh) {
                Ok(_) => fresh,
                Err(winner) => winner,
            };
        }
    }
    leaves[t.global_index()] = node;
}
// ANCHOR_END: by_hand

// ANCHOR: library
#[kernel(workgroup_size = 64)]
fn grow(t: Thread, keys: &[u32], tree: &[[AtomicU32; 4]], nodes: &AtomicU32, leaves: &mut [u32]) {
    use laneguard::device::get_or_allocate;

    let Some(&key) = keys.get(t.global_index()) else { return };
    let mut node = 0;
    for digit in [key / 4 % 4, key % 4] {
        node = get_or_allocate(&tree[node as usize][digit as usize], nodes);
    }
    leaves[t.global_index()] = node;
}
// ANCHOR_END: library

/// Whether each key's path leads to the leaf that its thread found, and no two keys share one.
pub fn is_whole(keys: &[u32], tree: &[[u32; 4]], leaves: &[u32]) -> bool {
    let leaf = |key: usize| tree[tree[0][key / 4] as usize][key % 4];
    let found = || keys.iter().zip(leaves);
    found().all(|(&key, &end)| end != 0 && leaf(key as usize) == end)
        && found().all(|a| found().all(|b| (a.0 == b.0) == (a.1 == b.1)))
}

#[test]
fn every_key_reaches_its_leaf() {
    everywhere(|gpu| {
        let keys = Vec::from_iter((0..100).map(|i| i % 16));
        let (input, grid) = (gpu.upload(&keys)?, gpu.threads(100));
        for by_hand in [true, false] {
            let (mut tree, mut nodes) = (gpu.zeroed(201)?, gpu.upload(&[1])?);
            let mut leaves = gpu.zeroed(100)?;
            match by_hand {
                true => insert(grid, &input, &mut tree, &mut nodes, &mut leaves)?,
                false => grow(grid, &input, &mut tree, &mut nodes, &mut leaves)?,
            }
            assert!(is_whole(&keys, &tree.read()?, &leaves.read()?));
        }
        Ok(())
    });
}
