// Kernels that a fact about a table proves.

use laneguard::prelude::*;

#[kernel(workgroup_size = 64)]
fn scatter(t: Thread, #[distinct] order: &[u32], out: &mut [u32]) {
    let i = t.global_index();
    out[order[i] as usize] = 1;
}

#[kernel(workgroup_size = 64)]
fn scatter_stride(t: Thread, #[distinct] order: &[u32], out: &mut [u32]) {
    for i in (t.global_index()..order.len()).step_by(t.thread_count()) {
        out[order[i] as usize] = 1;
    }
}

#[kernel(workgroup_size = 64)]
fn scatter_i32(t: Thread, #[distinct(except = -1)] order: &[i32], out: &mut [u32]) {
    let i = t.global_index();
    let j = order[i];
    if j >= 0 {
        out[j as usize] = 1;
    }
}

#[kernel(workgroup_size = 64)]
fn scatter_except(t: Thread, #[distinct(except = u32::MAX)] order: &[u32], out: &mut [u32]) {
    let i = t.global_index();
    let j = order[i];
    if j != u32::MAX {
        out[j as usize] = 1;
    }
}

#[kernel(workgroup_size = 64)]
fn scatter_offset(t: Thread, #[distinct] order: &[u32], base: u32, out: &mut [u32]) {
    let i = t.global_index();
    out[(base + order[i]) as usize] = 1;
}

#[kernel(workgroup_size = 64)]
fn twice(t: Thread, #[distinct] order: &[u32], #[distinct] second: &[u32], out: &mut [u32]) {
    let i = t.global_index();
    out[second[order[i] as usize] as usize] = 1;
}

#[kernel(workgroup_size = 64)]
fn rows_group(t: Thread, #[distinct] order: &[u32], width: u32, out: &mut [u32]) {
    let row = order[t.workgroup_id().x as usize];
    let mut c = t.local_index() as u32;
    while c < width {
        out[(row * width + c) as usize] += 1;
        c += 64;
    }
}

#[kernel(workgroup_size = 64)]
fn rows_flat(t: Thread, #[distinct] order: &[u32], width: u32, out: &mut [u32]) {
    let i = t.global_index();
    let w = width as usize;
    out[order[i / w] as usize * w + i % w] = 1;
}

#[kernel(workgroup_size = 64)]
fn paged(t: Thread, #[distinct] order: &[u32], out: &mut [u32]) {
    let i = t.global_index();
    out[order[i / 16] as usize * 16 + i % 16] = 1;
}

#[kernel(workgroup_size = 64)]
fn swap_pairs(t: Thread, #[distinct] order: &[u32], out: &mut [u32]) {
    let i = t.global_index();
    let (a, b) = (order[2 * i] as usize, order[2 * i + 1] as usize);
    let x = out[a];
    out[a] = out[b];
    out[b] = x;
}

#[kernel(workgroup_size = 64)]
fn edges(t: Thread, #[distinct] ends: &[u32], first: u32, count: u32, out: &mut [u32]) {
    let i = t.global_index();
    if i < count as usize {
        let e = first as usize + i;
        out[ends[2 * e] as usize] += 1;
        out[ends[2 * e + 1] as usize] -= 1;
    }
}

#[kernel(workgroup_size = 64)]
fn csr(t: Thread, #[sorted] starts: &[u32], out: &mut [u32]) {
    let i = t.global_index();
    for j in starts[i]..starts[i + 1] {
        out[j as usize] *= 2;
    }
}

#[kernel(workgroup_size = 64)]
fn csr_i32(t: Thread, #[sorted] starts: &[i32], out: &mut [u32]) {
    let i = t.global_index();
    for j in starts[i]..starts[i + 1] {
        out[j as usize] *= 2;
    }
}

#[kernel(workgroup_size = 64)]
fn csr_i64(t: Thread, #[sorted] starts: &[i64], out: &mut [u32]) {
    let i = t.global_index();
    for j in starts[i] as usize..starts[i + 1] as usize {
        out[j] *= 2;
    }
}

#[kernel(workgroup_size = 64)]
fn csr_group_step(t: Thread, #[sorted] starts: &[u32], out: &mut [u32]) {
    let r = t.workgroup_id().x as usize;
    for j in (starts[r] as usize + t.local_index()..starts[r + 1] as usize).step_by(64) {
        out[j] *= 2;
    }
}

#[kernel(workgroup_size = 64)]
fn csr_warp(t: Thread, #[sorted] starts: &[u32], out: &mut [u32]) {
    let i = t.global_index();
    let (r, lane) = (i / 32, i % 32);
    if r + 1 < starts.len() {
        for j in (starts[r] as usize + lane..starts[r + 1] as usize).step_by(32) {
            out[j] *= 2;
        }
    }
}

#[kernel(workgroup_size = 64)]
fn csr_stride(t: Thread, #[sorted] starts: &[u32], out: &mut [u32]) {
    let mut r = t.global_index();
    while r + 1 < starts.len() {
        for j in starts[r]..starts[r + 1] {
            out[j as usize] *= 2;
        }
        r += t.thread_count();
    }
}

#[kernel(workgroup_size = 64)]
fn csr_rows_listed(
    t: Thread,
    #[sorted] starts: &[u32],
    #[distinct] order: &[u32],
    out: &mut [u32],
) {
    let i = t.global_index();
    let r = order[i] as usize;
    for j in starts[r]..starts[r + 1] {
        out[j as usize] *= 2;
    }
}

#[kernel(workgroup_size = 64)]
fn label_listed(t: Thread, #[sorted] starts: &[u32], #[distinct] order: &[u32], out: &mut [u32]) {
    let i = t.global_index();
    for j in starts[i]..starts[i + 1] {
        out[order[j as usize] as usize] = i as u32;
    }
}

#[kernel(workgroup_size = 64)]
fn ragged(t: Thread, #[sorted] starts: &[u32], dim: u32, out: &mut [u32]) {
    let i = t.global_index();
    for tok in starts[i]..starts[i + 1] {
        for d in 0..dim {
            out[(tok * dim + d) as usize] += 1;
        }
    }
}

#[kernel(workgroup_size = 64)]
fn ragged_group(t: Thread, #[sorted] starts: &[u32], dim: u32, out: &mut [u32]) {
    let b = t.workgroup_id().x as usize;
    for tok in starts[b]..starts[b + 1] {
        for d in (t.local_index() as u32..dim).step_by(64) {
            out[(tok * dim + d) as usize] += 1;
        }
    }
}

#[kernel(workgroup_size = 64)]
fn ragged_flat(t: Thread, #[sorted] starts: &[u32], dim: u32, out: &mut [u32]) {
    let i = t.global_index();
    for j in starts[i] * dim..starts[i + 1] * dim {
        out[j as usize] += 1;
    }
}

#[kernel(workgroup_size = 64)]
fn blocks3(t: Thread, #[sorted] starts: &[u32], out: &mut [u32]) {
    let i = t.global_index();
    for j in starts[i]..starts[i + 1] {
        for c in 0..3 {
            out[(3 * j + c) as usize] += 1;
        }
    }
}

#[kernel(workgroup_size = 64)]
fn ends_only(t: Thread, #[sorted] ends: &[u32], out: &mut [u32]) {
    let i = t.global_index();
    let s = if i == 0 { 0 } else { ends[i - 1] };
    for j in s..ends[i] {
        out[j as usize] = i as u32;
    }
}

#[kernel(workgroup_size = 64)]
fn compact_inclusive(t: Thread, #[sorted] starts: &[u32], input: &[u32], out: &mut [u32]) {
    let i = t.global_index();
    let before = if i == 0 { 0 } else { starts[i - 1] };
    if starts[i] > before {
        out[starts[i] as usize - 1] = input[i];
    }
}

#[kernel(workgroup_size = 64)]
fn insertion_sort_slice(t: Thread, #[sorted] starts: &[u32], out: &mut [u32]) {
    let i = t.global_index();
    let row = &mut out[starts[i] as usize..starts[i + 1] as usize];
    for a in 1..row.len() {
        let mut b = a;
        while b > 0 && row[b - 1] > row[b] {
            row.swap(b - 1, b);
            b -= 1;
        }
    }
}

#[kernel(workgroup_size = 64)]
fn row_two_passes(t: Thread, #[sorted] starts: &[u32], out: &mut [f32]) {
    let i = t.global_index();
    let (s, e) = (starts[i], starts[i + 1]);
    let mut sum = 0.0;
    for j in s..e {
        sum += out[j as usize];
    }
    for j in s..e {
        out[j as usize] /= sum;
    }
}

#[kernel(workgroup_size = 64)]
fn first_of_each(t: Thread, #[sorted] cells: &[u32], out: &mut [u32]) {
    let i = t.global_index();
    if i < cells.len() && (i == 0 || cells[i - 1] != cells[i]) {
        out[cells[i] as usize] = i as u32;
    }
}

#[kernel(workgroup_size = 64)]
fn first_prev(t: Thread, #[sorted] cells: &[u32], out: &mut [u32]) {
    let i = t.global_index();
    let prev = if i == 0 { u32::MAX } else { cells[i - 1] };
    if cells[i] != prev {
        out[cells[i] as usize] = i as u32;
    }
}

#[kernel(workgroup_size = 64)]
fn first_i64(t: Thread, #[sorted] cells: &[u64], out: &mut [u32]) {
    let i = t.global_index();
    if i == 0 || cells[i - 1] != cells[i] {
        out[cells[i] as usize] = i as u32;
    }
}

#[kernel(workgroup_size = 64)]
fn cell_ranges(t: Thread, #[sorted] cells: &[u32], firsts: &mut [u32], ends: &mut [u32]) {
    let i = t.global_index();
    if i >= cells.len() {
        return;
    }
    let c = cells[i];
    if i == 0 || c != cells[i - 1] {
        firsts[c as usize] = i as u32;
        if i > 0 {
            ends[cells[i - 1] as usize] = i as u32;
        }
    }
    if i == cells.len() - 1 {
        ends[c as usize] = i as u32 + 1;
    }
}

#[kernel(workgroup_size = 64)]
fn coo_to_csr(t: Thread, #[sorted] cells: &[u32], out: &mut [u32]) {
    let i = t.global_index();
    if i < cells.len() {
        let from = if i == 0 { 0 } else { cells[i - 1] + 1 };
        for r in from..=cells[i] {
            out[r as usize] = i as u32;
        }
    }
}

#[kernel(workgroup_size = 64)]
fn sum_runs(t: Thread, #[sorted] cells: &[u32], input: &[u32], out: &mut [u32]) {
    let i = t.global_index();
    if i < cells.len() && (i == 0 || cells[i - 1] != cells[i]) {
        let mut j = i;
        while j < cells.len() && cells[j] == cells[i] {
            out[cells[i] as usize] += input[j];
            j += 1;
        }
    }
}

#[kernel(workgroup_size = 64)]
fn runs_in_place(t: Thread, #[sorted] cells: &[u32], out: &mut [u32]) {
    let i = t.global_index();
    if i < cells.len() && (i == 0 || cells[i - 1] != cells[i]) {
        let mut j = i;
        while j < cells.len() && cells[j] == cells[i] {
            out[j] = (j - i) as u32;
            j += 1;
        }
    }
}

#[kernel(workgroup_size = 64)]
fn bucket(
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
    if at < starts[key + 1] {
        out[at as usize] = i as u32;
    }
}

#[kernel(workgroup_size = 64)]
fn bucket_slice(
    t: Thread,
    keys: &[u32],
    #[sorted] starts: &[u32],
    cursors: &[AtomicU32],
    out: &mut [u32],
) {
    let i = t.global_index();
    let key = keys[i] as usize;
    let rank = cursors[key].fetch_add(1);
    let row = &mut out[starts[key] as usize..starts[key + 1] as usize];
    row[rank as usize] = i as u32;
}

#[kernel(workgroup_size = 64)]
fn bucket_cursor(
    t: Thread,
    keys: &[u32],
    #[sorted] starts: &[u32],
    cursors: &[AtomicU32],
    out: &mut [u32],
) {
    let i = t.global_index();
    let key = keys[i] as usize;
    let rank = cursors[key].fetch_add(1);
    assert!(starts[key] <= rank && rank < starts[key + 1]);
    out[rank as usize] = i as u32;
}

#[kernel(workgroup_size = (8, 8))]
fn transpose(t: Thread, a: &Tensor<f32, 2>, b: &mut Tensor<f32, 2>) {
    let (x, y) = (t.global_id().x as usize, t.global_id().y as usize);
    b[[x, y]] = a[[y, x]];
}

#[kernel(workgroup_size = 64)]
fn tensor_rows(t: Thread, #[distinct] order: &[u32], a: &Tensor<f32, 2>, b: &mut Tensor<f32, 2>) {
    let i = t.global_index();
    for c in 0..b.shape()[1] {
        b[[order[i] as usize, c]] = a[[i, c]];
    }
}

#[kernel(workgroup_size = 64)]
fn tensor_ragged(t: Thread, #[sorted] starts: &[u32], a: &Tensor<f32, 2>, b: &mut Tensor<f32, 2>) {
    let i = t.global_index();
    for r in starts[i]..starts[i + 1] {
        for c in 0..b.shape()[1] {
            b[[r as usize, c]] = a[[i, c]];
        }
    }
}

#[kernel(workgroup_size = (8, 8))]
fn volume(t: Thread, b: &mut Tensor<f32, 3>) {
    let (x, y) = (t.global_id().x as usize, t.global_id().y as usize);
    let [d, h, w] = b.shape();
    if x < w && y < h {
        for z in 1..d {
            b[[z, y, x]] += b[[z - 1, y, x]];
        }
    }
}
