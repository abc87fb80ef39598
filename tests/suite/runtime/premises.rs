//! Preconditions that only the kernel can check: on sizes in buffers, tickets and sums.

use laneguard::Error;
use laneguard::prelude::*;

use super::{Outcome, assert_says, devices};

#[kernel(workgroup_size = 4)]
#[laneguard::deny(warnings)]
fn reserve(t: Thread, counts: &[u32], next: &AtomicU32, out: &mut [u32]) {
    let count = counts[t.global_index()];
    let start = next.fetch_add(count) as usize;
    if count > 0 && start < out.len() {
        out[start] += 1;
    }
}

#[kernel(workgroup_size = 4, workgroups = 1)]
#[laneguard::deny(warnings)]
fn scan(t: Thread, counts: &[u32], out: &mut [u32]) {
    let count = counts[t.local_index()];
    let (start, _) = t.exclusive_sum(count);
    if count > 0 && (start as usize) < out.len() {
        out[start as usize] += 1;
    }
}

#[kernel(workgroup_size = 4)]
#[laneguard::deny(warnings)]
fn rows(t: Thread, sizes: &[u32], out: &mut [u32]) {
    let (row, width) = (t.global_index(), sizes[0] as usize);
    if width > 0 && row * width < out.len() {
        out[row * width] += 1;
    }
}

/// Runs a launch with numbers that fit, and then with ones that wrap onto the first element.
fn refuses_to_wrap(launch: fn(&Gpu, &Buffer<u32>, &mut Buffer<u32>) -> Outcome) -> Outcome {
    for gpu in devices()? {
        let mut out = gpu.zeroed::<u32>(8)?;
        launch(&gpu, &gpu.upload(&[2; 4])?, &mut out)?;
        assert_eq!(out.read()?, [1, 0, 1, 0, 1, 0, 1, 0]);

        launch(&gpu, &gpu.upload(&[1 << 31; 4])?, &mut out)?;
        let error = gpu.wait().unwrap_err();
        assert!(matches!(error, Error::Precondition { .. }), "{error}");
        assert_says(&error, &["premises.rs", "free of races"]);
    }
    Ok(())
}

#[test]
fn a_ticket_that_wraps_fails_the_launch() -> Outcome {
    refuses_to_wrap(|gpu, counts, out| reserve(gpu.threads(4), counts, &mut gpu.zeroed(1)?, out))
}

#[test]
fn an_exclusive_sum_that_wraps_fails_the_launch() -> Outcome {
    refuses_to_wrap(|gpu, counts, out| scan(gpu.workgroups(1), counts, out))
}

#[test]
fn a_size_in_a_buffer_that_makes_an_index_wrap_fails_the_launch() -> Outcome {
    refuses_to_wrap(|gpu, sizes, out| rows(gpu.threads(4), sizes, out))
}
