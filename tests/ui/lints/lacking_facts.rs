// Kernels that their facts do not prove, and the advice for those that lack one.

use laneguard::prelude::*;

#[kernel(workgroup_size = 64)]
fn scatter_except(t: Thread, #[distinct(except = 0)] order: &[u32], out: &mut [u32]) {
    let i = t.global_index();
    out[order[i] as usize] = 1; //~ [unproven_access]
}

#[kernel(workgroup_size = 64)]
fn halved(t: Thread, #[distinct] order: &[u32], out: &mut [u32]) {
    let i = t.global_index();
    out[order[i] as usize / 2] = 1; //~ [unproven_access]
}

#[kernel(workgroup_size = 64)]
fn swap_pairs(t: Thread, #[distinct] order: &[u32], out: &mut [u32]) {
    let i = t.global_index();
    let (a, b) = (order[i] as usize, order[i + 1] as usize);
    let x = out[a]; //~ [possible_race]
    out[a] = out[b];
    out[b] = x;
}

#[kernel(workgroup_size = 64)]
fn csr_unstated(t: Thread, starts: &[u32], out: &mut [u32]) {
    let i = t.global_index();
    for j in starts[i]..starts[i + 1] {
        out[j as usize] *= 2; //~ [unproven_access]
    }
}

#[kernel(workgroup_size = 64)]
fn csr_inclusive(t: Thread, #[sorted] starts: &[u32], out: &mut [u32]) {
    let i = t.global_index();
    for j in starts[i]..=starts[i + 1] {
        out[j as usize] *= 2; //~ [unproven_access]
    }
}

#[kernel(workgroup_size = 64)]
fn csr_first(t: Thread, #[sorted] starts: &[u32], out: &mut [u32]) {
    let i = t.global_index();
    out[starts[i] as usize] = 1; //~ [unproven_access]
}

#[kernel(workgroup_size = 64)]
fn csr_warp(t: Thread, #[sorted] starts: &[u32], out: &mut [u32]) {
    let i = t.global_index();
    let (r, lane) = (i / 32, i % 32);
    for j in (starts[r] as usize + lane..starts[r + 1] as usize).step_by(16) {
        out[j] *= 2; //~ [unproven_access]
    }
}

#[kernel(workgroup_size = 64)]
fn listed_unstated(t: Thread, starts: &[u32], order: &[u32], out: &mut [u32]) {
    let i = t.global_index();
    let r = order[i] as usize;
    for j in starts[r]..starts[r + 1] {
        out[j as usize] *= 2; //~ [unproven_access]
    }
}

#[kernel(workgroup_size = 64)]
fn first_unstated(t: Thread, cells: &[u32], out: &mut [u32]) {
    let i = t.global_index();
    if i < cells.len() && (i == 0 || cells[i - 1] != cells[i]) {
        out[cells[i] as usize] = i as u32; //~ [unproven_access]
    }
}

#[kernel(workgroup_size = 64)]
fn first(t: Thread, #[sorted] cells: &[u32], out: &mut [u32]) {
    let i = t.global_index();
    if i < 2 || cells[i - 2] != cells[i] {
        out[cells[i] as usize] = i as u32; //~ [unproven_access]
    }
}

#[kernel(workgroup_size = 64)]
fn bucket_unguarded_unstated(
    t: Thread,
    keys: &[u32],
    #[sorted] starts: &[u32],
    cursors: &[AtomicU32],
    out: &mut [u32],
) {
    let i = t.global_index();
    let key = keys[i] as usize;
    let rank = cursors[key].fetch_add(1);
    out[(starts[key] + rank) as usize] = i as u32; //~ [unproven_access]
}

#[kernel(workgroup_size = 64)]
fn bucket_unstated(
    t: Thread,
    keys: &[u32],
    starts: &[u32],
    cursors: &[AtomicU32],
    out: &mut [u32],
) {
    let i = t.global_index();
    let key = keys[i] as usize;
    let rank = cursors[key].fetch_add(1);
    let at = starts[key] + rank;
    if at < starts[key + 1] {
        out[at as usize] = i as u32; //~ [unproven_access]
    }
}

#[kernel(workgroup_size = 64)]
fn bucket_le(
    t: Thread,
    keys: &[u32],
    #[sorted] starts: &[u32],
    cursors: &[AtomicU32],
    out: &mut [u32],
) {
    let i = t.global_index();
    let key = keys[i] as usize;
    let rank = cursors[key].fetch_add(1);
    let at = starts[key] + rank;
    if at <= starts[key + 1] {
        out[at as usize] = i as u32; //~ [unproven_access]
    }
}

#[kernel(workgroup_size = (8, 8))]
fn tensor_row(t: Thread, a: &Tensor<f32, 2>, b: &mut Tensor<f32, 2>) {
    let (x, y) = (t.global_id().x as usize, t.global_id().y as usize);
    b[[0, y]] = a[[y, x]]; //~ [data_race]
}
