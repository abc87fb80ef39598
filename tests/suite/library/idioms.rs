//! Ways to give each thread its own part of a slice, all of which the checker must prove.

use super::harness::devices;
use laneguard::prelude::*;

macro_rules! covers_each_cell_once {
    ($name:ident, $workgroups:literal, |$t:ident, $i:ident, $out:ident| $body:block) => {
        #[test]
        fn $name() {
            #[kernel(workgroup_size = 32)]
            #[laneguard::deny(unproven_access)]
            fn run($t: Thread, $out: &mut [u32]) {
                let $i = $t.global_index();
                $body
            }

            for gpu in devices() {
                let mut out = gpu.zeroed::<u32>(100).unwrap();
                run(gpu.workgroups($workgroups), &mut out).unwrap();
                assert_eq!(out.read().unwrap(), [1; 100]);
            }
        }
    };
}

covers_each_cell_once!(with_get_mut, 4, |t, i, out| {
    if let Some(cell) = out.get_mut(i) {
        *cell += 1;
    }
});

covers_each_cell_once!(with_nth, 4, |t, i, out| {
    if let Some(cell) = out.iter_mut().skip(1).nth(i) {
        *cell += 1;
    }
    if i == 0 {
        out[0] += 1;
    }
});

covers_each_cell_once!(by_stride, 2, |t, i, out| {
    for j in (i..out.len()).step_by(t.thread_count()) {
        out[j] += 1;
    }
});

covers_each_cell_once!(by_stride_of_an_iterator, 2, |t, i, out| {
    for cell in out.iter_mut().skip(i).step_by(t.thread_count()) {
        *cell += 1;
    }
});

covers_each_cell_once!(by_numbered_stride, 2, |t, i, out| {
    for (j, cell) in out.iter_mut().enumerate().skip(i).step_by(t.thread_count()) {
        *cell = u32::from(j < 1000);
    }
});

covers_each_cell_once!(by_chunk, 4, |t, i, out| {
    if let Some(chunk) = out.chunks_mut(3).nth(i) {
        chunk.fill(1);
    }
});

covers_each_cell_once!(by_exact_chunk, 4, |t, i, out| {
    if let Some(chunk) = out.chunks_exact_mut(4).nth(i) {
        chunk.copy_from_slice(&[1; 4]);
        chunk.reverse();
    }
});

covers_each_cell_once!(by_range, 4, |t, i, out| {
    if let Some(row) = out.get_mut(i * 4..(i + 1) * 4) {
        row.iter_mut().for_each(|cell| *cell += 1);
        row.sort();
    }
});

covers_each_cell_once!(by_inclusive_range, 4, |t, i, out| {
    for j in (4 * i..=4 * i + 3).rev() {
        if j < out.len() {
            out[j] += 1;
        }
    }
});

covers_each_cell_once!(by_take, 4, |t, i, out| {
    for cell in out.iter_mut().skip(i * 4).take(4) {
        *cell += 1;
    }
});

covers_each_cell_once!(by_zip, 4, |t, i, out| {
    for (cell, one) in out.iter_mut().skip(i * 2).zip([1, 1]) {
        *cell += one;
    }
});
