//! How each kernel is launched, and what the CPU says it must give.

use crate::Workload;
use crate::kernels::{
    self, APPEND_ITEMS, BINS, COPY_ITEMS, HISTOGRAM_ITEMS, SUM_ITEMS, THREADS, TILE,
};
use laneguard::{Buffer, Feature};

/// Each append has the shape that is fastest for it. The twin's is 512 threads of 16 items.
const TWIN_APPEND_TILE: usize = 512 * 16;

pub fn random_words(count: usize) -> Vec<u32> {
    let mut state = 1u64;
    let next = || {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 32) as u32
    };
    std::iter::repeat_with(next).take(count).collect()
}

pub fn copy<'a>(input: &'a Buffer<u32>, data: &'a [u32]) -> Workload<'a> {
    let groups = data.len().div_ceil(THREADS * COPY_ITEMS);
    Workload {
        name: "copy".into(),
        twin: include_str!("twins/copy.wgsl"),
        workgroups: [groups, 1],
        size: data.len(),
        inputs: vec![input],
        outputs: vec![data.len()],
        launch: Box::new(move |out| {
            kernels::copy(input.gpu().workgroups(groups), input, &mut out[0])
        }),
        is_right: Box::new(move |out| out[0] == data),
    }
}

pub fn sum<'a>(input: &'a Buffer<u32>, data: &'a [u32]) -> Workload<'a> {
    let groups = data.len().div_ceil(THREADS * SUM_ITEMS);
    let total = data.iter().copied().fold(0, u32::wrapping_add);
    Workload {
        name: "sum".into(),
        twin: include_str!("twins/sum.wgsl"),
        workgroups: [groups, 1],
        size: data.len(),
        inputs: vec![input],
        outputs: vec![1],
        launch: Box::new(move |out| {
            kernels::sum(input.gpu().workgroups(groups), input, &mut out[0])
        }),
        is_right: Box::new(move |out| out[0] == [total]),
    }
}

pub fn histogram<'a>(input: &'a Buffer<u32>, data: &'a [u32]) -> Workload<'a> {
    let groups = data.len().div_ceil(THREADS * HISTOGRAM_ITEMS);
    let mut bins = [0; BINS];
    data.iter().for_each(|&item| bins[item as usize % BINS] += 1);
    Workload {
        name: "shared histogram".into(),
        twin: include_str!("twins/histogram.wgsl"),
        workgroups: [groups, 1],
        size: data.len(),
        inputs: vec![input],
        outputs: vec![BINS],
        launch: Box::new(move |out| {
            kernels::histogram(input.gpu().workgroups(groups), input, &mut out[0])
        }),
        is_right: Box::new(move |out| out[0] == bins),
    }
}

pub fn append<'a>(input: &'a Buffer<u32>, data: &'a [u32]) -> Workload<'a> {
    let groups = data.len().div_ceil(THREADS * APPEND_ITEMS);
    let mut odd: Vec<u32> = data.iter().copied().filter(|item| item & 1 == 1).collect();
    odd.sort_unstable();
    Workload {
        name: "workgroup append".into(),
        twin: include_str!("twins/append.wgsl"),
        workgroups: [data.len().div_ceil(TWIN_APPEND_TILE), 1],
        size: data.len(),
        inputs: vec![input],
        outputs: vec![1, data.len()],
        launch: Box::new(move |out| {
            let (count, kept) = out.split_at_mut(1);
            kernels::append(input.gpu().workgroups(groups), input, &mut count[0], &mut kept[0])
        }),
        is_right: Box::new(move |mut out| {
            let count = out[0][0] as usize;
            out[1].truncate(count);
            out[1].sort_unstable();
            count == odd.len() && out[1] == odd
        }),
    }
}

/// The sums are small integers, so they are exact in any order.
pub fn float_add<'a>(input: &'a Buffer<u32>, data: &'a [u32], cells: usize) -> Workload<'a> {
    let groups = data.len().div_ceil(THREADS * COPY_ITEMS);
    let mut sums = vec![0.0f32; cells];
    data.iter().for_each(|&item| sums[(item >> 1) as usize % cells] += (item & 1) as f32);
    let (kind, twin) = match input.gpu().has(Feature::FloatAtomics) {
        true => ("float add", include_str!("twins/float_add.wgsl")),
        false => ("emulated float add", include_str!("twins/float_add_loop.wgsl")),
    };
    Workload {
        name: format!("{kind}, 2^{} into {cells}", data.len().ilog2()),
        twin,
        workgroups: [groups, 1],
        size: data.len(),
        inputs: vec![input],
        outputs: vec![cells],
        launch: Box::new(move |out| {
            kernels::float_add(input.gpu().workgroups(groups), input, out[0].cast_mut::<f32>())
        }),
        is_right: Box::new(move |out| bytemuck::cast_slice::<u32, f32>(&out[0]) == sums),
    }
}

/// The bits of two matrices of small integers, whose product is exact.
pub fn matrices(data: &[u32], side: usize) -> [Vec<u32>; 2] {
    let entries = |shift: u32| {
        data[..side * side].iter().map(move |word| ((word >> shift & 7) as f32).to_bits())
    };
    [entries(0).collect(), entries(8).collect()]
}

pub fn matmul<'a>(
    buffers: &'a [Buffer<u32>; 2],
    matrices: &[Vec<u32>; 2],
    side: usize,
) -> Workload<'a> {
    let [a, b] = matrices.each_ref().map(|bits| bytemuck::cast_slice::<u32, f32>(bits));
    let mut product = vec![0.0f32; side * side];
    for (row, a_row) in product.chunks_mut(side).zip(a.chunks(side)) {
        for (&factor, b_row) in a_row.iter().zip(b.chunks(side)) {
            row.iter_mut().zip(b_row).for_each(|(sum, &entry)| *sum += factor * entry);
        }
    }
    let [a, b] = buffers;
    Workload {
        name: format!("tiled matmul, {side} by {side}"),
        twin: include_str!("twins/matmul.wgsl"),
        workgroups: [side / TILE; 2],
        size: side,
        inputs: vec![a, b],
        outputs: vec![side * side],
        launch: Box::new(move |out| {
            let grid = a.gpu().threads((side, side));
            kernels::matmul(grid, a.cast::<f32>(), b.cast::<f32>(), out[0].cast_mut::<f32>(), side)
        }),
        is_right: Box::new(move |out| bytemuck::cast_slice::<u32, f32>(&out[0]) == product),
    }
}
