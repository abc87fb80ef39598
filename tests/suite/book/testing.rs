use super::assert_prints;
use laneguard::Error;
use laneguard::prelude::*;

// ANCHOR: allow
#[kernel(workgroup_size = 64)]
fn invert(t: Thread, order: &[u32], inverse: &mut [u32]) {
    #[laneguard::allow(unproven_access, reason = "`order` is a permutation")]
    if let Some(&place) = order.get(t.global_index()) {
        inverse[place as usize] = t.global_index() as u32;
    }
}
// ANCHOR_END: allow

// ANCHOR: explore
#[test]
fn inverts_a_rotation() -> Result<(), Error> {
    let order = Vec::from_iter((1..100).chain([0]));
    let expected = Vec::from_iter([99].into_iter().chain(0..99));
    Gpu::explore(20, |gpu| {
        let mut inverse = gpu.zeroed(100)?;
        invert(gpu.threads(100), &gpu.upload(&order)?, &mut inverse)?;
        assert_eq!(inverse.read()?, expected);
        Ok(())
    })
}
// ANCHOR_END: explore

#[test]
fn a_repeated_index_is_a_race() -> Result<(), Error> {
    // ANCHOR: race
    let gpu = Gpu::simulator();
    let mut inverse = gpu.zeroed(3)?;
    invert(gpu.threads(3), &gpu.upload(&[1, 0, 1])?, &mut inverse)?;
    let error = inverse.read().unwrap_err();
    assert!(matches!(error, Error::Race { index: 1, .. }));
    // ANCHOR_END: race
    assert_prints("race", error);
    Ok(())
}

#[test]
fn inverts_on_a_lesser_device() -> Result<(), Error> {
    // ANCHOR: lesser
    let gpu = Gpu::builder()
        .without(laneguard::Feature::Subgroups)
        .without(laneguard::Feature::FloatAtomics)
        .limits(laneguard::wgpu::Limits::default())
        .build()?;
    // ANCHOR_END: lesser
    let mut inverse = gpu.zeroed(3)?;
    invert(gpu.threads(3), &gpu.upload(&[1, 2, 0])?, &mut inverse)?;
    assert_eq!(inverse.read()?, [2, 0, 1]);
    Ok(())
}
