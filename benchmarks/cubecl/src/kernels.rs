//! The same designs and tile sizes as Laneguard's kernels. Lengths are whole tiles.

use cubecl::prelude::*;

pub const THREADS: usize = 256;
pub const STREAM_ITEMS: usize = 8;
pub const PUSH_ITEMS: usize = 16;
/// Planes in a cube, at most.
const PLANES: usize = 64;

#[cube(launch)]
pub fn clear(words: &mut [u32]) {
    if ABSOLUTE_POS < words.len() {
        words[ABSOLUTE_POS] = 0;
    }
}

#[cube(launch)]
pub fn sum(input: &[u32], parts: &mut [u32]) {
    let mut totals = Shared::<[u32]>::new_slice(PLANES);
    let mut sum = 0u32;
    let tile = THREADS * STREAM_ITEMS;
    for start in range_stepped(CUBE_POS * tile, input.len(), CUBE_COUNT * tile) {
        #[unroll]
        for k in 0..STREAM_ITEMS {
            let i = start + k * THREADS + UNIT_POS as usize;
            sum += select(i < input.len(), input[i], 0u32);
        }
    }
    let sum = plane_sum(sum);
    if UNIT_POS_PLANE == 0 {
        totals[(UNIT_POS / PLANE_DIM) as usize] = sum;
    }
    sync_cube();
    if UNIT_POS == 0 {
        let mut total = 0u32;
        for plane in 0..CUBE_DIM / PLANE_DIM {
            total += totals[plane as usize];
        }
        parts[CUBE_POS] = total;
    }
}

/// Leaves each cube's greatest key and its first index. `indices` are those of `keys`, if `listed`.
#[cube(launch)]
pub fn argmax(
    keys: &[u32],
    indices: &[u32],
    best_keys: &mut [u32],
    best_indices: &mut [u32],
    #[comptime] listed: bool,
) {
    let mut plane_keys = Shared::<[u32]>::new_slice(PLANES);
    let mut plane_indices = Shared::<[u32]>::new_slice(PLANES);
    let mut most = 0u32;
    let mut index = 0u32;
    let tile = THREADS * STREAM_ITEMS;
    for start in range_stepped(CUBE_POS * tile, keys.len(), CUBE_COUNT * tile) {
        #[unroll]
        for k in 0..STREAM_ITEMS {
            let i = start + k * THREADS + UNIT_POS as usize;
            let key = select(i < keys.len(), keys[i], 0u32);
            if listed {
                if key > most || (key == most && indices[i] < index) {
                    most = key;
                    index = indices[i];
                }
            } else if key > most {
                most = key;
                index = i as u32;
            }
        }
    }
    let plane_most = plane_max(most);
    let plane_index = plane_min(select(most == plane_most, index, 0xffff_ffffu32));
    if UNIT_POS_PLANE == 0 {
        plane_keys[(UNIT_POS / PLANE_DIM) as usize] = plane_most;
        plane_indices[(UNIT_POS / PLANE_DIM) as usize] = plane_index;
    }
    sync_cube();
    if UNIT_POS == 0 {
        for plane in 0..CUBE_DIM / PLANE_DIM {
            let key = plane_keys[plane as usize];
            if key > most || (key == most && plane_indices[plane as usize] < index) {
                most = key;
                index = plane_indices[plane as usize];
            }
        }
        best_keys[CUBE_POS] = most;
        best_indices[CUBE_POS] = index;
    }
}

#[cube(launch)]
pub fn histogram(input: &[u32], bins: &[Atomic<u32>]) {
    let local = Shared::<[Atomic<u32>]>::new_slice(THREADS);
    local[UNIT_POS as usize].store(0);
    sync_cube();
    let tile = THREADS * STREAM_ITEMS;
    for start in range_stepped(CUBE_POS * tile, input.len(), CUBE_COUNT * tile) {
        let mut words = Array::<u32>::new(STREAM_ITEMS);
        #[unroll]
        for k in 0..STREAM_ITEMS {
            words[k] = input[start + k * THREADS + UNIT_POS as usize];
        }
        #[unroll]
        for k in 0..STREAM_ITEMS {
            if words[k] < 256 {
                local[words[k] as usize].fetch_add(1);
            }
        }
    }
    sync_cube();
    bins[UNIT_POS as usize].fetch_add(local[UNIT_POS as usize].load());
}

/// For planes of up to 32 units.
#[cube(launch)]
pub fn keep_odd(keys: &[u32], kept: &mut [u32], count: &[Atomic<u32>]) {
    let mut starts = Shared::<[u32]>::new_slice(PLANES + 1);
    let mut items = Array::<u32>::new(PUSH_ITEMS);
    let mut mine = 0u32;
    #[unroll]
    for k in 0..PUSH_ITEMS {
        items[k] = keys[(CUBE_POS * PUSH_ITEMS + k) * THREADS + UNIT_POS as usize];
        mine += items[k] & 1;
    }
    let plane = (UNIT_POS / PLANE_DIM) as usize;
    starts[plane] = plane_sum(mine);
    sync_cube();
    if UNIT_POS == 0 {
        let mut total = 0u32;
        for other in 0..CUBE_DIM / PLANE_DIM {
            let next = total + starts[other as usize];
            starts[other as usize] = total;
            total = next;
        }
        starts[PLANES] = count[0].fetch_add(total);
    }
    sync_cube();
    let mut slot = starts[PLANES] + starts[plane];
    #[unroll]
    for k in 0..PUSH_ITEMS {
        let odd = items[k] & 1 == 1;
        let votes = plane_ballot(odd).extract(0usize);
        if odd {
            let lower = votes & ((1u32 << UNIT_POS_PLANE) - 1);
            kept[(slot + lower.count_ones()) as usize] = items[k];
        }
        slot += votes.count_ones();
    }
}
