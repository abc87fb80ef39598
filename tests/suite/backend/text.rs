use super::devices;
use laneguard::prelude::*;

#[kernel(workgroup_size = 1, workgroups = 1)]
fn awkward_names(_t: Thread, array: &[u32], main: &mut [u32], r#loop: u32) {
    let target = array[0];
    let __x = target + r#loop;
    let größe = __x * __x;
    let mut min = größe;
    let mut select = 0;
    while min > 10 {
        min = (min / 2).min(größe);
        select += if min < target { 1 } else { 2 };
    }
    main[0] = min;
    main[1] = select;
}

#[test]
fn names_that_wgsl_reserves_are_changed_just_enough() {
    assert!(awkward_names::WGSL.contains("target_"));
    for gpu in devices() {
        let mut out = gpu.zeroed(2).unwrap();
        awkward_names(gpu.threads(1), &gpu.upload(&[7]).unwrap(), &mut out, 1).unwrap();
        assert_eq!(out.read().unwrap(), [8, 6]);
    }
}

#[kernel(workgroup_size = 1, workgroups = 1)]
fn awkward_literals(_t: Thread, floats: &mut [f32], integers: &mut [i32]) {
    floats[0] /= 0.0;
    floats[1] = f32::NEG_INFINITY;
    floats[2] = f32::MAX;
    floats[3] = f32::MIN;
    floats[4] = f32::MIN_POSITIVE;
    floats[5] = 7.038531e-26;
    floats[6] = -floats[6] - -1.5;
    floats[7] = f32::NAN;
    integers[0] = i32::MIN;
    integers[1] -= -1;
}

#[test]
fn extreme_literals_arrive_exactly() {
    for gpu in devices() {
        let (mut floats, mut integers) =
            (gpu.upload(&[1.0f32; 8]).unwrap(), gpu.zeroed(2).unwrap());
        awkward_literals(gpu.threads(1), &mut floats, &mut integers).unwrap();
        let floats = floats.read().unwrap();
        let expected = [
            f32::INFINITY,
            f32::NEG_INFINITY,
            f32::MAX,
            f32::MIN,
            f32::MIN_POSITIVE,
            7.038531e-26,
            0.5,
        ];
        assert_eq!(floats[..7], expected);
        assert!(floats[7].is_nan());
        assert_eq!(integers.read().unwrap(), [i32::MIN, 1]);
    }
}

#[kernel(workgroup_size = 4)]
fn through_shared(t: Thread, input: &[u32], output: &mut [u32]) {
    #[shared]
    let mut tile: [u32; 4];
    tile[t.local_index()] = input[t.global_index()];
    t.barrier();
    output[t.global_index()] = tile[3 - t.local_index()];
}

#[kernel(workgroup_size = 4, workgroups = 1)]
fn through_buffer(t: Thread, cells: &mut [u32]) {
    let opposite = cells[3 - t.local_index()];
    t.barrier();
    cells[t.local_index()] = opposite;
}

/// The buffer is only after the barrier in the text, and before it by the back edge.
#[kernel(workgroup_size = 4, workgroups = 1)]
fn through_back_edge(t: Thread, cells: &mut [u32]) {
    for round in 0..4 {
        t.barrier();
        cells[(t.local_index() + round) % 4] += round as u32;
    }
}

#[test]
fn a_barrier_fences_buffers_only_where_they_cross_it() {
    assert!(!through_shared::WGSL.contains("storageBarrier"));
    assert!(through_buffer::WGSL.contains("storageBarrier"));
    assert!(through_back_edge::WGSL.contains("storageBarrier"));
    for gpu in devices() {
        let mut cells = gpu.zeroed(4).unwrap();
        through_shared(gpu.threads(4), &gpu.upload(&[1, 2, 3, 4]).unwrap(), &mut cells).unwrap();
        through_back_edge(gpu.threads(4), &mut cells).unwrap();
        through_buffer(gpu.threads(4), &mut cells).unwrap();
        assert_eq!(cells.read().unwrap(), [7, 8, 9, 10]);
    }
}

#[kernel(workgroup_size = 4)]
fn broadcast_three(t: Thread, input: &[u32], output: &mut [u32]) {
    let mine = input[t.global_index()];
    let (word, float, flag) = t.broadcast((mine, mine as f32 * 0.5, mine > 4));
    output[t.global_index()] = word + float as u32 + flag as u32;
}

#[test]
fn a_broadcast_is_one_uniform_load() {
    assert_eq!(broadcast_three::WGSL.matches("workgroupUniformLoad").count(), 1);
    assert!(!broadcast_three::WGSL.contains("Barrier"));
    for gpu in devices() {
        let mut output = gpu.zeroed(4).unwrap();
        broadcast_three(gpu.threads(4), &gpu.upload(&[6, 1, 1, 1]).unwrap(), &mut output).unwrap();
        assert_eq!(output.read().unwrap(), [10; 4]);
    }
}
