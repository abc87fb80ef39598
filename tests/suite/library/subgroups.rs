//! Each operation across a subgroup, whatever its size.

use super::harness::devices;
use laneguard::prelude::*;

#[kernel(workgroup_size = 128)]
fn lanes(t: Thread, out: &mut [[u32; 10]]) {
    let lane = t.lane_index() as u32;
    out[t.global_index()] = [
        t.subgroup_size() as u32,
        lane,
        t.subgroup_sum(lane),
        t.subgroup_exclusive_sum(2u32),
        t.subgroup_max(lane as f32) as u32,
        t.subgroup_or(lane),
        t.subgroup_ballot(lane == 1)[0],
        u32::from(t.subgroup_any(lane == 1)) + u32::from(t.subgroup_all(lane == 1)),
        t.subgroup_shuffle_xor((lane, true), 1).0,
        t.subgroup_broadcast_first(lane + 5) + t.subgroup_shuffle(lane, 2),
    ];
}

#[test]
fn subgroups_exchange_values() {
    for gpu in devices() {
        let mut out = gpu.zeroed(128).unwrap();
        lanes(gpu.workgroups(1), &mut out).unwrap();
        for row in out.read().unwrap() {
            let (size, lane) = (row[0], row[1]);
            let last = size - 1;
            assert_eq!(row[2..], [size * last / 2, 2 * lane, last, last, 2, 1, lane ^ 1, 7]);
        }
    }
}

#[kernel(workgroup_size = 128)]
fn folds(t: Thread, words: &[u32], out: &mut [[u32; 12]]) {
    let word = words[t.global_index()];
    let (signed, float) = (word as i32, f32::from(word as i8));
    out[t.global_index()] = [
        t.subgroup_count() as u32,
        t.subgroup_index() as u32,
        t.subgroup_and(word | 0x0f0f),
        t.subgroup_xor(signed) as u32,
        t.subgroup_product(word | 1),
        t.subgroup_min(word),
        t.subgroup_min(signed) as u32,
        t.subgroup_min(float).to_bits(),
        t.subgroup_inclusive_sum(signed) as u32,
        t.subgroup_inclusive_sum(float) as i32 as u32,
        t.subgroup_shuffle_up(word, 1),
        t.subgroup_shuffle_down([1, word], 3)[1],
    ];
}

#[test]
fn subgroups_fold_and_shift_as_the_host_does() {
    let words: Vec<u32> = (1..=128u32).map(|i| i.wrapping_mul(0x9e37_79b9)).collect();
    for gpu in devices() {
        let mut out = gpu.zeroed(128).unwrap();
        folds(gpu.workgroups(1), &gpu.upload(&words).unwrap(), &mut out).unwrap();
        let out = out.read().unwrap();
        let size = 128 / out[0][0] as usize;
        for (thread, row) in out.iter().enumerate() {
            let (subgroup, lane) = (thread / size, thread % size);
            let peers = &words[subgroup * size..][..size];
            let (all, so_far) = (peers.iter().copied(), peers[..=lane].iter().copied());
            let expected = [
                subgroup as u32,
                all.clone().fold(u32::MAX, |all, word| all & word) | 0x0f0f,
                all.clone().fold(0, |all, word| all ^ word),
                all.clone().fold(1u32, |all, word| all.wrapping_mul(word | 1)),
                all.clone().min().unwrap(),
                all.clone().min_by_key(|&word| word as i32).unwrap(),
                f32::from(all.map(|word| word as i8).min().unwrap()).to_bits(),
                so_far.clone().fold(0, u32::wrapping_add),
                so_far.map(|word| i32::from(word as i8)).sum::<i32>() as u32,
            ];
            assert_eq!(row[1..10], expected, "thread {thread} on {}", gpu.name());
            // A shuffle from outside the subgroup gives any value.
            assert!(lane < 1 || row[10] == peers[lane - 1]);
            assert!(lane + 3 >= size || row[11] == peers[lane + 3]);
        }
    }
}
