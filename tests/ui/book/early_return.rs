use laneguard::prelude::*;

// ANCHOR: kernel
#[kernel(workgroup_size = 4)]
fn reverse_fours(t: Thread, values: &mut [u32]) {
    #[shared]
    let mut tile: [u32; 4];

    if t.global_index() >= values.len() {
        return;
    }
    tile[t.local_index()] = values[t.global_index()];
    t.barrier(); //~ [divergent_barrier]
    values[t.global_index()] = tile[3 - t.local_index()];
}
// ANCHOR_END: kernel
