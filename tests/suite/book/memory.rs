use super::everywhere;
use laneguard::prelude::*;

// ANCHOR: reverse
#[kernel(workgroup_size = 4)]
fn reverse_fours(t: Thread, values: &mut [u32]) {
    #[shared]
    let mut tile: [u32; 4];

    let i = t.global_index();
    if i < values.len() {
        tile[t.local_index()] = values[i];
    }
    t.barrier();
    if i < values.len() {
        values[i] = tile[3 - t.local_index()];
    }
}
// ANCHOR_END: reverse

#[test]
fn a_barrier_orders_a_workgroup() {
    everywhere(|gpu| {
        let mut values = gpu.upload(&[1, 2, 3, 4, 5, 6, 7])?;
        reverse_fours(gpu.threads(7), &mut values)?;
        assert_eq!(values.read()?, [4, 3, 2, 1, 0, 7, 6]);
        Ok(())
    });
}

// ANCHOR: step
#[kernel(workgroup_size = 64)]
fn pascal(t: Thread, row: &[u32], next: &mut [u32]) {
    let i = t.global_index();
    if i < next.len() {
        next[i] = if i == 0 { 1 } else { row[i - 1] + row[i] };
    }
}
// ANCHOR_END: step

#[test]
fn launches_order_everything() {
    everywhere(|gpu| {
        // ANCHOR: steps
        let (mut row, mut next) = (gpu.upload(&[1, 0, 0, 0, 0])?, gpu.zeroed(5)?);
        for _ in 0..4 {
            pascal(gpu.threads(5), &row, &mut next)?;
            std::mem::swap(&mut row, &mut next);
        }
        assert_eq!(row.read()?, [1, 4, 6, 4, 1]);
        // ANCHOR_END: steps
        Ok(())
    });
}
