use super::everywhere;
use super::tutorials::tree::{grow, insert};

/// Whether each key's path leads to the leaf that its thread found, and no two keys share one.
fn is_whole(keys: &[u32], tree: &[[u32; 4]], leaves: &[u32]) -> bool {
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
