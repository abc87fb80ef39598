use laneguard::prelude::*;

// ANCHOR: kernel
#[kernel(workgroup_size = 4)]
fn reverse_fours(t: Thread, values: &mut [u32]) {
    #[shared]
    let mut tile: [u32; 4];

    tile[t.local_index()] = values[t.global_index()];
    values[t.global_index()] = tile[3 - t.local_index()]; //~ [data_race]
}
// ANCHOR_END: kernel
