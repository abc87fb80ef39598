//! The kernel that the benchmarks launch.

use laneguard::prelude::*;

/// It has no guard, so that its launches pay for reporting a panic too.
#[kernel(workgroup_size = 64)]
pub fn add(t: Thread, amount: u32, cells: &mut [u32]) {
    cells[t.global_index()] += amount;
}
