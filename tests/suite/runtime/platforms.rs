//! Code that some driver, or some platform's compiler, has got wrong. The build's shaders also go to
//! the compilers of the platforms that are not run here.

use laneguard::prelude::*;
use laneguard::{Error, Feature, algo, wgpu};

use super::{Outcome, add, assert_says, devices, numbers};
use crate::support::{gpu, supports};

#[kernel(workgroup_size = 4)]
fn next_nonzero(t: Thread, input: &[u32; 4], counter: &AtomicF32, out: &mut [[f32; 2]]) {
    let mut i = t.local_index();
    let value = loop {
        let value = input[i % 4];
        if (value != 0) | (i >= 100) {
            break value;
        }
        i += 1;
    };
    out[t.global_index()] = [value as f32, counter.fetch_add(1.0)];
}

#[test]
fn a_lane_that_leaves_a_loop_early_keeps_what_it_loaded() -> Outcome {
    for gpu in devices()? {
        let mut out = gpu.zeroed(4)?;
        next_nonzero(
            gpu.threads(4),
            &gpu.upload(&[[5, 0, 0, 7]])?,
            &mut gpu.upload(&[10.0])?,
            &mut out,
        )?;
        let (values, tickets): (Vec<f32>, Vec<f32>) =
            out.read()?.into_iter().map(Into::into).unzip();
        assert_eq!((values, tickets.iter().sum()), (vec![5.0, 7.0, 7.0, 7.0], 46.0));
    }
    Ok(())
}

#[kernel(workgroup_size = 1, workgroups = 1)]
#[allow(clippy::eq_op)]
fn awkward(_t: Thread, n: u32, x: f32, nan: f32, out: &mut [u32; 6]) {
    let squares = (0..n).map(|i| i * i).sum();
    let signed = x.copysign(-x) + (-x).atan2(0.0).signum();
    *out = [
        (0..n).rev().sum(),
        squares,
        signed.to_bits(),
        (nan != nan).into(),
        (nan >= nan).into(),
        (x == x).into(),
    ];
}

#[test]
fn sums_of_counters_signs_and_tests_for_nan_keep_their_meaning() -> Outcome {
    let (gpu, mut out) = (gpu(), gpu().zeroed(1)?);
    awkward(gpu.threads(1), 5, 2.0, f32::NAN, &mut out)?;
    assert_eq!(out.read()?, [[10, 30, (-3f32).to_bits(), 1, 0, 1]]);
    Ok(())
}

#[kernel(workgroup_size = 4)]
fn signed_bits(t: Thread, values: &mut [i32]) {
    let value = values[t.global_index()];
    values[t.global_index()] = t.subgroup_and(value) + t.subgroup_or(value) + t.subgroup_xor(value);
}

#[test]
fn signed_bits_are_combined_across_a_subgroup() -> Outcome {
    if supports(&gpu(), Feature::Subgroups) {
        let mut values = gpu().upload(&[-1, -2, -4, -16])?;
        signed_bits(gpu().threads(4), &mut values)?;
        assert_eq!(values.read()?, [-16 - 1 + 13; 4]);
    }
    Ok(())
}

#[kernel(workgroup_size = 8)]
fn leave_marks(t: Thread, out: &mut [u32]) {
    #[shared]
    let mut grid: [[(u32, [f32; 3]); 8]; 5];
    #[shared]
    let counts: [AtomicU32; 21];

    let lane = t.local_index();
    let seen = grid.iter().map(|row| row[lane].0 + row[lane].1[lane % 3] as u32).sum::<u32>();
    out[t.global_index()] = seen + counts.iter().map(AtomicU32::load).sum::<u32>();
    t.barrier();
    for row in &mut grid {
        row[lane] = (1, [1.0; 3]);
    }
    counts.iter().for_each(|count| _ = count.fetch_add(1));
}

#[test]
fn each_workgroup_finds_its_shared_memory_zeroed() -> Outcome {
    let mut out = gpu().upload(&[9; 512])?;
    leave_marks(gpu().threads(512), &mut out)?;
    assert_eq!(out.read()?, [0; 512]);
    Ok(())
}

#[kernel(workgroup_size = 1)]
fn count_down(_t: Thread, from: u32, list: &Append<u32>) {
    (1..=from).rev().for_each(|item| list.push(item));
}

#[kernel(workgroup_size = 1)]
fn first_of(t: Thread, triples: &[[u32; 3]], out: &mut [u32]) {
    out[t.global_index()] = triples[t.global_index()][0];
}

#[test]
fn a_device_may_bind_only_at_multiples_of_512() -> Outcome {
    let (min_storage_buffer_offset_alignment, min_uniform_buffer_offset_alignment) = (512, 512);
    let limits = wgpu::Limits {
        min_storage_buffer_offset_alignment,
        min_uniform_buffer_offset_alignment,
        ..Default::default()
    };
    let gpu = Gpu::builder().limits(limits).build()?;
    let (input, mut out) = (gpu.upload(&numbers(1000))?, gpu.zeroed::<u32>(1000)?);
    for start in [1, 64, 65, 200] {
        add(gpu.threads(3), 1, &input.slice(start..start + 3)?, &mut out.slice_mut(start..)?)?;
        assert_eq!(out.slice(start..start + 3)?.read()?, [1, 2, 3].map(|n| n + start as u32));
    }
    let (mut bytes, mut list) = (gpu.zeroed::<u8>(600)?, gpu.append_buffer(8)?);
    bytes.slice_mut(301..303)?.fill(7)?;
    assert_eq!(bytes.read()?[300..304], [0, 7, 7, 0]);
    count_down(gpu.threads(1), 3, &mut list)?;
    add(gpu.threads_for(&list), 10, &list, &mut out)?;
    algo::exclusive_scan(&out.slice(..3)?, &mut gpu.zeroed(3)?)?;
    assert_eq!(out.read()?[..3], [13, 12, 11]);
    let refusal = first_of(gpu.threads(1), &gpu.append_buffer(8)?, &mut out).unwrap_err();
    assert_says(&refusal, &["multiples of 512 bytes", "`triples`"]);
    Ok(())
}

#[test]
fn lists_of_unequal_length_are_refused_and_left_alone() -> Outcome {
    let gpu = Gpu::new()?;
    let list = |len| {
        let mut list = gpu.append_buffer::<u32>(8)?;
        count_down(gpu.threads(1), len, &mut list).map(|()| list)
    };
    let (mut keys, mut values, mut kept) = (list(5)?, list(3)?, list(0)?);
    algo::sort_pairs(&mut keys, &mut values)?;
    assert_says(&values.read().unwrap_err(), &["equally long", "5 and 3"]);
    assert_eq!((keys.read()?, values.read()?), (vec![5, 4, 3, 2, 1], vec![3, 2, 1]));
    algo::compact(&keys, &values, &mut kept)?;
    assert!(matches!(kept.read(), Err(Error::Panic { .. })));

    let mut values = list(5)?;
    algo::sort_pairs(&mut keys, &mut values)?;
    assert_eq!(values.read()?, [1, 2, 3, 4, 5]);
    Ok(())
}

#[test]
fn a_histogram_spans_the_largest_and_the_smallest_floats() -> Outcome {
    let tiny = f32::from_bits(1);
    for (values, start, width) in [
        ([-3e38, 0.0, 3e38, f32::NAN], -3.2e38, 2.5e38),
        ([-3.0 * tiny, tiny, 5.0 * tiny, -5.0 * tiny], -4.0 * tiny, 4.0 * tiny),
        ([0.0, 1.5, 2.5, -tiny], 0.0, 1.0),
    ] {
        let mut bins = gpu().zeroed(4)?;
        algo::histogram_even(&gpu().upload(&values)?, start, width, &mut bins)?;
        assert_eq!(bins.read()?, [1, 1, 1, 0], "{values:?}");
    }
    Ok(())
}
