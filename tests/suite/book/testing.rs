use super::assert_prints;
use laneguard::Error;
use laneguard::prelude::*;

// ANCHOR: allow
#[kernel(workgroup_size = 64)]
fn place(t: Thread, keys: &[u32], table: &mut [u32]) {
    #[laneguard::allow(unproven_access, reason = "the keys are consecutive, and fit in the table")]
    if let Some(&key) = keys.get(t.global_index()) {
        table[key as usize % table.len()] = key;
    }
}
// ANCHOR_END: allow

// ANCHOR: explore
#[test]
fn places_consecutive_keys() -> Result<(), Error> {
    let keys = Vec::from_iter(1..=100);
    let expected = Vec::from_iter([100].into_iter().chain(1..100));
    Gpu::explore(20, |gpu| {
        let mut table = gpu.zeroed(100)?;
        place(gpu.threads(100), &gpu.upload(&keys)?, &mut table)?;
        assert_eq!(table.read()?, expected);
        Ok(())
    })
}
// ANCHOR_END: explore

#[test]
fn a_shared_slot_is_a_race() -> Result<(), Error> {
    // ANCHOR: race
    let gpu = Gpu::simulator();
    let mut table = gpu.zeroed(3)?;
    place(gpu.threads(3), &gpu.upload(&[1, 3, 4])?, &mut table)?;
    let error = table.read().unwrap_err();
    assert!(matches!(error, Error::Race { index: 1, .. }));
    // ANCHOR_END: race
    assert_prints("race", error);
    Ok(())
}

#[test]
fn places_on_a_lesser_device() -> Result<(), Error> {
    // ANCHOR: lesser
    let gpu = Gpu::builder()
        .without(laneguard::Feature::Subgroups)
        .without(laneguard::Feature::FloatAtomics)
        .limits(laneguard::wgpu::Limits::default())
        .build()?;
    // ANCHOR_END: lesser
    let mut table = gpu.zeroed(3)?;
    place(gpu.threads(3), &gpu.upload(&[4, 5, 6])?, &mut table)?;
    assert_eq!(table.read()?, [6, 4, 5]);
    Ok(())
}
