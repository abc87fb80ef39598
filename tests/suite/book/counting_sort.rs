use super::{assert_prints, everywhere};
use laneguard::prelude::*;
use laneguard::{Error, algo};

// ANCHOR: group
#[kernel(workgroup_size = 64)]
fn group(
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
fn share_out(t: Thread, #[sorted] starts: &[u32], #[distinct] members: &[u32], masses: &mut [f32]) {
    let cell = t.global_index();
    let Some(&end) = starts.get(cell + 1) else { return };
    let own = &members[starts[cell] as usize..end as usize];
    let total: f32 = own.iter().map(|&particle| masses[particle as usize]).sum();
    for &particle in own {
        masses[particle as usize] = total / own.len() as f32;
    }
}
// ANCHOR_END: share

#[test]
fn groups_particles_by_cell() {
    everywhere(|gpu| {
        // ANCHOR: host
        let cells = gpu.upload(&[2, 0, 2, 1, 0])?;
        // The last bin stays empty, so that the scan ends with the total.
        let (mut counts, mut starts) = (gpu.zeroed(3 + 1)?, gpu.zeroed(3 + 1)?);
        algo::histogram(&cells, &mut counts)?;
        algo::exclusive_scan(&counts, &mut starts)?;
        assert_eq!(starts.read()?, [0, 2, 3, 5]);

        let mut members = gpu.zeroed(cells.len())?;
        group(gpu.threads(cells.len()), &cells, &starts, &mut gpu.zeroed(3)?, &mut members)?;
        // ANCHOR_END: host
        let mut masses = gpu.upload(&[1.0, 2.0, 7.0, 5.0, 4.0])?;
        share_out(gpu.threads(3), &starts, &members, &mut masses)?;
        assert_eq!(masses.read()?, [4.0, 3.0, 4.0, 5.0, 3.0]);
        Ok(())
    });
}

#[test]
fn counts_in_place_of_starts_are_refused() -> Result<(), Error> {
    let gpu = Gpu::new()?;
    let (cells, counts) = (gpu.upload(&[2, 0, 2, 1, 0])?, gpu.upload(&[2, 1, 2, 0])?);
    let mut members = gpu.zeroed(5)?;
    let launch = group(gpu.threads(5), &cells, &counts, &mut gpu.zeroed(3)?, &mut members);
    assert_prints("false_fact", launch.and_then(|()| gpu.wait()).unwrap_err());
    Ok(())
}
