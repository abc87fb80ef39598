use laneguard::prelude::*;

// ANCHOR: group
#[kernel(workgroup_size = 64)]
pub fn group(
    t: Thread,
    cells: &[u32],
    #[sorted] starts: &[u32],
    taken: &[AtomicU32],
    members: &mut [u32],
) {
    let Some(&cell) = cells.get(t.global_index()) else { return };
    let cell = cell as usize;
    let slot = starts[cell] + taken[cell].fetch_add(1);
    assert!(slot < starts[cell + 1], "cell {cell} has more members than were counted");
    members[slot as usize] = t.global_index() as u32;
}
// ANCHOR_END: group

// ANCHOR: share
#[kernel(workgroup_size = 64)]
pub fn share_out(
    t: Thread,
    #[sorted] starts: &[u32],
    #[distinct] members: &[u32],
    masses: &mut [f32],
) {
    let cell = t.global_index();
    let Some(&end) = starts.get(cell + 1) else { return };
    let own = &members[starts[cell] as usize..end as usize];
    let total: f32 = own.iter().map(|&particle| masses[particle as usize]).sum();
    for &particle in own {
        masses[particle as usize] = total / own.len() as f32;
    }
}
// ANCHOR_END: share
