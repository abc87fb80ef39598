//! Each atomic operation, under contention.

use super::harness::devices;
use laneguard::prelude::*;
use laneguard::{Error, Feature};

#[kernel(workgroup_size = 32)]
fn update(t: Thread, words: &[AtomicU32], signed: &[AtomicI32], floats: &[AtomicF32]) {
    let i = t.global_index() as u32;
    words[0].fetch_or(1 << (i % 8));
    words[1].fetch_and(!(1 << (i % 8)));
    words[2].fetch_xor(i * i);
    if words[3].fetch_update(|seen| (seen < 40).then_some(seen + 1)).is_err() {
        words[4].fetch_add(1);
    }
    if words[5].compare_exchange(0, 9).is_ok() {
        words[6].fetch_add(1);
    }
    signed[0].fetch_min(10 - i as i32);
    signed[1].fetch_sub(2);
    floats[0].fetch_add(0.5);
    floats[1].fetch_min(10.0 - i as f32);
    floats[2].fetch_max(-1.0 - i as f32);
}

#[test]
fn atomics_apply_every_update() {
    for gpu in devices() {
        let mut words = gpu.upload(&[0, 0xfff, 0, 0, 0, 0, 0u32]).unwrap();
        let mut signed = gpu.zeroed::<i32>(2).unwrap();
        let mut floats = gpu.upload(&[0.0, 0.0, -100.0f32]).unwrap();
        update(gpu.workgroups(2), &mut words, &mut signed, &mut floats).unwrap();
        let squares = (0..64).fold(0, |all, i| all ^ (i * i));
        assert_eq!(words.read().unwrap(), [0xff, 0xf00, squares, 40, 24, 9, 1]);
        assert_eq!(signed.read().unwrap(), [-53, -128]);
        assert_eq!(floats.read().unwrap(), [32.0, -53.0, -1.0]);
    }
}

/// Every operation here carries into the upper word, or depends on it.
#[kernel(workgroup_size = 32)]
fn update_wide(t: Thread, words: &[AtomicU64], signed: &[AtomicI64]) {
    let i = t.global_index() as u64;
    words[0].fetch_add(0xffff_ffff);
    words[1].fetch_or(1 << i);
    words[2].fetch_and(!(1 << (i | 1)));
    words[3].fetch_xor((i * i) << 28);
    words[4].fetch_max((i << 58) | (63 - i));
    if words[5].fetch_update(|seen| (seen >> 32 < 40).then_some(seen + (1 << 32))).is_err() {
        words[6].fetch_add(1);
    }
    match words[7].compare_exchange(0, 9 << 32) {
        Ok(_) => words[8].fetch_add(1),
        Err(seen) => words[9].fetch_add(seen),
    };
    words[11].fetch_add(words[10].swap((i + 1) << 32));
    signed[0].fetch_min((10 - i as i64) << 32);
    signed[1].fetch_max((10 - i as i64) << 32);
    signed[2].fetch_sub(3_000_000_000);
}

#[test]
fn wide_atomics_apply_every_update_or_name_their_feature() {
    for gpu in devices() {
        let mut start = [0; 12];
        start[2] = u64::MAX;
        let (mut words, mut signed) = (gpu.upload(&start).unwrap(), gpu.zeroed::<i64>(3).unwrap());
        let launched = update_wide(gpu.workgroups(2), &mut words, &mut signed);
        if !crate::support::supports(&gpu, Feature::Int64Atomics) {
            let error: Error = launched.unwrap_err();
            let lacking = if gpu.has(Feature::Int64) { "64-bit atomics" } else { "u64 and i64" };
            assert!(error.to_string().contains(lacking), "{error}");
            continue;
        }
        launched.unwrap();
        let (words, squares) = (words.read().unwrap(), (0..64).fold(0, |all, i| all ^ (i * i)));
        assert_eq!(words[..5], [64 * 0xffff_ffff, u64::MAX, u64::MAX / 3, squares << 28, 63 << 58]);
        assert_eq!(words[5..10], [40 << 32, 24, 9 << 32, 1, (63 * 9) << 32]);
        assert_eq!(words[10] + words[11], (1..=64).sum::<u64>() << 32);
        assert_eq!(signed.read().unwrap(), [-53 << 32, 10 << 32, -192_000_000_000]);
    }
}

#[kernel(workgroup_size = 64, workgroups = 1)]
fn total_wide(t: Thread, total: &AtomicU64) {
    #[shared]
    let sum: AtomicU64;

    sum.fetch_add(0xffff_ffff);
    t.barrier();
    if t.local_index() == 0 {
        total.store(sum.load());
    }
}

#[test]
fn wide_atomics_work_in_shared_memory() {
    for gpu in
        devices().into_iter().filter(|gpu| crate::support::supports(gpu, Feature::Int64Atomics))
    {
        let mut total = gpu.zeroed::<u64>(1).unwrap();
        total_wide(gpu.workgroups(1), &mut total).unwrap();
        assert_eq!(total.read().unwrap(), [64 * 0xffff_ffff]);
    }
}
