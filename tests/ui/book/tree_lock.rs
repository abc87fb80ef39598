use laneguard::prelude::*;

// ANCHOR: kernel
#[kernel(workgroup_size = 64)]
fn child_by_lock(t: Thread, link: &AtomicU32, nodes: &AtomicU32, found: &mut [u32]) {
    const LOCKED: u32 = u32::MAX;
    if link.compare_exchange(0, LOCKED).is_err() {
        while link.load() == LOCKED {} //~ [spin_wait]
    } else {
        link.store(nodes.fetch_add(1));
    }
    found[t.global_index()] = link.load();
}
// ANCHOR_END: kernel
