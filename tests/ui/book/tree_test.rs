use laneguard::prelude::*;

// ANCHOR: kernel
#[kernel(workgroup_size = 64)]
fn insert(t: Thread, keys: &[u32], tree: &[[AtomicU32; 4]], nodes: &AtomicU32, leaves: &mut [u32]) {
    let Some(&key) = keys.get(t.global_index()) else { return };
    let mut node = 0;
    for digit in [key / 4 % 4, key % 4] {
        let link = &tree[node as usize][digit as usize];
        node = link.load();
        if node == 0 {
            node = nodes.fetch_add(1);
            link.store(node); //~ [check_then_act]
        }
    }
    leaves[t.global_index()] = node;
}
// ANCHOR_END: kernel
