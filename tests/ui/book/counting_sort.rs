use laneguard::prelude::*;

// ANCHOR: kernel
#[kernel(workgroup_size = 64)]
fn group(t: Thread, cells: &[u32], starts: &[u32], taken: &[AtomicU32], members: &mut [u32]) {
    let Some(&cell) = cells.get(t.global_index()) else { return };
    let cell = cell as usize;
    let slot = starts[cell] + taken[cell].fetch_add(1);
    members[slot as usize] = t.global_index() as u32; //~ [unproven_access]
}
// ANCHOR_END: kernel
