// One mistake draws one error, however many accesses it lets race.

use laneguard::prelude::*;

#[kernel(workgroup_size = 64)]
fn reverse_twice(t: Thread, items: &mut [u32]) {
    let i = t.global_index();
    if i < items.len() {
        items.swap(i, items.len() - 1 - i); //~ [data_race]
    }
}

#[kernel(workgroup_size = 64)]
fn in_lockstep(t: Thread, terms: &[f32], sums: &mut [f32]) {
    #[shared]
    let mut tile: [f32; 64];

    let lane = t.local_index();
    tile[lane] = terms[t.global_index()];
    t.barrier();
    if lane < 32 {
        tile[lane] += tile[lane + 32];
        tile[lane] += tile[lane + 16]; //~ [data_race]
        tile[lane] += tile[lane + 8];
    }
    t.barrier();
    if lane == 0 {
        sums[t.workgroup_index()] = tile[..8].iter().sum();
    }
}
