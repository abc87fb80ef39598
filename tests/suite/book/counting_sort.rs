use super::tutorials::counting_sort::{group, share_out};
use super::{assert_prints, everywhere};
use laneguard::{Error, Gpu, algo};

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
