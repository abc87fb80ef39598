use laneguard::prelude::*;

// ANCHOR: by_hand
#[kernel(workgroup_size = 64)]
pub fn insert(
    t: Thread,
    keys: &[u32],
    tree: &[[AtomicU32; 4]],
    nodes: &AtomicU32,
    leaves: &mut [u32],
) {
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
pub fn grow(
    t: Thread,
    keys: &[u32],
    tree: &[[AtomicU32; 4]],
    nodes: &AtomicU32,
    leaves: &mut [u32],
) {
    use laneguard::device::get_or_allocate;

    let Some(&key) = keys.get(t.global_index()) else { return };
    let mut node = 0;
    for digit in [key / 4 % 4, key % 4] {
        node = get_or_allocate(&tree[node as usize][digit as usize], nodes);
    }
    leaves[t.global_index()] = node;
}
// ANCHOR_END: library
