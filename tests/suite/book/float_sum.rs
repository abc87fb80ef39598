use super::everywhere;
use super::tutorials::float_sum::{weigh, weigh_atomically, weigh_by_workgroup};

#[test]
fn each_form_adds_every_mass() {
    everywhere(|gpu| {
        // Halves add exactly, in any order.
        let (masses, grid) = (gpu.upload(&[0.5; 100])?, gpu.threads(100));
        let (mut bits, mut total) = (gpu.zeroed(1)?, gpu.zeroed(1)?);
        weigh(grid, &masses, &mut bits)?;
        assert_eq!(bits.read()?, [50f32.to_bits()]);
        weigh_atomically(grid, &masses, &mut total)?;
        assert_eq!(total.read()?, [50.0]);
        weigh_by_workgroup(grid, &masses, &mut total)?;
        assert_eq!(total.read()?, [100.0]);
        Ok(())
    });
}
