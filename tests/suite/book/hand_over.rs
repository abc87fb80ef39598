use super::everywhere;
use super::tutorials::hand_over::{draw, find_depths, find_owners, refit, weigh};
use laneguard::Feature;
use laneguard::device::unpack_key;

const LEAVES: usize = 100;

#[test]
fn every_node_gets_all_its_leaves() {
    // A heap: the inner nodes come first, and then the leaves.
    let parents = Vec::from_iter((0..2 * LEAVES as u32 - 1).map(|node| node.saturating_sub(1) / 2));
    let places = Vec::from_iter((0..LEAVES).map(|leaf| (leaf * 37 % 101) as f32 - 50.0));
    let mut expected = vec![([f32::INFINITY, f32::NEG_INFINITY], 0.0); LEAVES - 1];
    expected.extend(places.iter().map(|&place| ([place, place + 1.0], place)));
    for node in (0..LEAVES - 1).rev() {
        let [(a, left), (b, right)] = [1, 2].map(|side| expected[2 * node + side]);
        expected[node] = ([a[0].min(b[0]), a[1].max(b[1])], left + right);
    }
    let (boxes, weights): (Vec<_>, Vec<_>) = expected.into_iter().unzip();
    everywhere(|gpu| {
        let (grid, parents) = (gpu.threads(LEAVES), gpu.upload(&parents)?);
        let mut bounds = gpu.upload(&[[f32::INFINITY, f32::NEG_INFINITY]; LEAVES - 1])?;
        refit(grid, &gpu.upload(&boxes[LEAVES - 1..])?, &parents, &mut bounds)?;
        assert_eq!(bounds.read()?, boxes[..LEAVES - 1]);
        let (mut slots, mut masses) = (gpu.zeroed(LEAVES - 1)?, gpu.zeroed(LEAVES - 1)?);
        weigh(grid, &gpu.upload(&places)?, &parents, &mut slots, &mut masses)?;
        assert_eq!(masses.read()?, weights[..LEAVES - 1]);
        Ok(())
    });
}

#[test]
fn each_pixel_gets_its_nearest_fragment() {
    everywhere(|gpu| {
        let (grid, pixels) =
            (gpu.threads(128), gpu.upload(&Vec::from_iter((0..128).map(|i| i % 2)))?);
        let depths = gpu.upload(&Vec::from_iter((0..128).map(|i| 3.0 - (i % 10) as f32)))?;
        let (mut nearest, mut owners) =
            (gpu.upload(&[f32::INFINITY; 2])?, gpu.upload(&[u32::MAX; 2])?);
        find_depths(grid, &pixels, &depths, &mut nearest)?;
        find_owners(grid, &pixels, &depths, &nearest, &mut owners)?;
        assert_eq!(owners.read()?, [8, 9]);
        if crate::support::supports(gpu, Feature::Int64Atomics) {
            let (colours, mut image) =
                (gpu.upload(&Vec::from_iter(100..228))?, gpu.upload(&[u64::MAX; 2])?);
            draw(grid, &pixels, &depths, &colours, &mut image)?;
            assert_eq!(
                Vec::from_iter(image.read()?.into_iter().map(unpack_key)),
                [(-5.0, 108), (-6.0, 109)]
            );
        }
        Ok(())
    });
}
