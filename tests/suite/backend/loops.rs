//! wgpu does not bound these loops, so each must be proved to end or count its iterations.

use laneguard::kernel::{Event, Kernel};
use laneguard::prelude::*;

fn counted_loops(kernel: &Kernel) -> usize {
    kernel.sites.iter().filter(|site| matches!(site.event, Event::EndlessLoop)).count()
}

#[kernel(workgroup_size = 4)]
fn ending(t: Thread, input: &[u32], sum: &AtomicU32, n: u32, low: i32) {
    let mut total = 0;
    for i in 0..n {
        if i % 2 == 0 {
            continue;
        }
        total += i;
    }
    for i in (low..3).rev() {
        total += (i * i) as u32;
    }
    for i in (t.global_index()..input.len()).step_by(t.thread_count()) {
        total += input[i];
    }
    for i in (0..n).step_by(3) {
        total += i;
    }
    let mut rest = n;
    while rest != 0 {
        total += rest & 1;
        rest >>= 1;
    }
    let mut power = 1;
    while power < 256 {
        total += power;
        power *= 2;
    }
    for i in 1..=4 {
        total += i;
    }
    sum.fetch_add(total);
}

#[test]
fn ordinary_loops_are_proved_to_end() {
    assert_eq!(counted_loops(&ending::KERNEL), 0);
    let gpu = crate::support::gpu();
    let mut sum = gpu.zeroed(1).unwrap();
    ending(gpu.threads(4), &gpu.upload(&[100; 9]).unwrap(), &mut sum, 7, -2).unwrap();
    assert_eq!(sum.read().unwrap(), [900 + 4 * (9 + 10 + 9 + 3 + 255 + 10)]);
}

/// For some argument, each of these loops never ends.
#[kernel(workgroup_size = 1)]
fn doubtful(_t: Thread, sum: &AtomicU32, n: u32, step: u32, signed: i32) {
    let mut i = 0u32;
    while i <= n {
        i = i.wrapping_add(1);
    }
    let mut j = 0u32;
    while j < n {
        j = j.wrapping_add(2);
    }
    let mut k = 0u32;
    while k < 10 {
        k = k.wrapping_add(step);
    }
    let mut skipping = 0u32;
    while skipping < 10 {
        if skipping == n {
            continue;
        }
        skipping += 1;
    }
    let mut power = 1u32;
    while power < n {
        power = power.wrapping_mul(2);
    }
    let mut shifted = signed;
    while shifted != 0 {
        shifted >>= 1;
    }
    let mut swinging = 1u32;
    while swinging > 0 && swinging < 20 {
        if swinging < step {
            swinging += 1;
            continue;
        }
        swinging -= 1;
    }
    sum.fetch_add(i + j + k + skipping + power + shifted as u32 + swinging);
}

#[test]
fn a_loop_that_may_not_end_is_counted() {
    assert_eq!(counted_loops(&doubtful::KERNEL), 7);
    let gpu = crate::support::gpu();
    let mut sum = gpu.zeroed(1).unwrap();
    doubtful(gpu.threads(1), &mut sum, 11, 25, 5).unwrap();
    assert_eq!(sum.read().unwrap(), [12 + 12 + 25 + 10 + 16 + 20]);
}

#[kernel(workgroup_size = 2)]
fn exitless(t: Thread, sum: &AtomicU32, stuck: usize) {
    if t.global_index() == stuck {
        loop {
            sum.fetch_add(1);
        }
    }
    t.barrier();
    sum.fetch_add(1);
}

#[test]
fn a_loop_without_an_exit_is_given_one() {
    assert_eq!(counted_loops(&exitless::KERNEL), 1);
    assert!(exitless::WGSL.contains("break"));
    let gpu = crate::support::gpu();
    let mut sum = gpu.zeroed(1).unwrap();
    exitless(gpu.threads(2), &mut sum, 2).unwrap();
    assert_eq!(sum.read().unwrap(), [2]);
}

#[kernel(workgroup_size = 8, workgroups = 1)]
fn fold_in_half(t: Thread, sum: &AtomicU32) {
    #[shared]
    let mut partial: [u32; 8];
    let (me, mut half) = (t.local_index(), 4);
    partial[me] = me as u32;
    while half > 0 {
        t.barrier();
        if me < half {
            partial[me] += partial[me + half];
        }
        half /= 2;
    }
    if me == 0 {
        sum.fetch_add(partial[0]);
    }
}

#[kernel(workgroup_size = 1)]
fn one_doubling_too_many(_t: Thread, sum: &AtomicU32) {
    let table = [1, 2, 3, 4, 5, 6, 7, 8];
    let mut at = 1;
    while at <= 8 {
        sum.fetch_add(table[at]);
        at *= 2;
    }
}

#[test]
fn the_range_of_a_loop_variable_settles_only_the_checks_that_cannot_fail() {
    assert!(!fold_in_half::KERNEL.variants[0].uses_status);
    let gpu = crate::support::gpu();
    let mut sum = gpu.zeroed(1).unwrap();
    fold_in_half(gpu.threads(8), &mut sum).unwrap();
    assert_eq!(sum.read().unwrap(), [28]);

    let gpu = Gpu::new().unwrap();
    let mut sum = gpu.zeroed(1).unwrap();
    one_doubling_too_many(gpu.threads(1), &mut sum).unwrap();
    assert_eq!(super::panic_of(&gpu).1, "index out of bounds: the len is 8 but the index is 8");
}

#[kernel(workgroup_size = 8)]
fn running_sums(t: Thread, input: &[u32], output: &mut [u32]) {
    let mut sums = [0; 12];
    let mut total = 0;
    for k in 0..12 {
        if k == t.local_index() + 3 {
            break;
        }
        for j in 0..=k {
            sums[k] += input[j];
        }
    }
    t.barrier();
    for k in (0..12).rev() {
        total = total * 2 + sums[k];
    }
    output[t.global_index()] = total;
}

#[test]
fn short_loops_over_local_arrays_are_unrolled_for_the_runtime_only() {
    assert!(running_sums::KERNEL.variants[0].wgsl.contains("sums[11]"));
    assert!(!running_sums::WGSL.contains("sums[11]"));
    let expected: Vec<u32> = (3..11).map(|count| (0..count).map(|k| (k + 1) << k).sum()).collect();
    for gpu in super::devices() {
        let mut output = gpu.zeroed(8).unwrap();
        running_sums(gpu.threads(8), &gpu.upload(&[1; 10]).unwrap(), &mut output).unwrap();
        assert_eq!(output.read().unwrap(), expected);
        running_sums(gpu.threads(8), &gpu.upload(&[1; 9]).unwrap(), &mut output).unwrap();
        assert_eq!(super::panic_of(&gpu).0, 7);
    }
}

/// It cannot panic, so it has no status buffer of its own.
#[kernel(workgroup_size = 1, workgroups = 1)]
fn churn(_t: Thread, rounds: u32, state: &mut u32) {
    let mut x = *state;
    for _ in 0..rounds {
        x = x.rotate_left(5) ^ x.wrapping_mul(33);
    }
    *state = x;
}

#[test]
fn a_long_loop_gives_its_result_or_an_error_that_blames_the_driver() {
    for gpu in super::devices() {
        for rounds in [100_000, 60_000] {
            let mut state = gpu.upload(&[1]).unwrap();
            churn(gpu.threads(1), rounds, &mut state).unwrap();
            let expected = (0..rounds).fold(1u32, |x, _| x.rotate_left(5) ^ x.wrapping_mul(33));
            match state.read() {
                Err(error) if rounds > 65_535 && gpu.name().contains("llvmpipe") => {
                    assert!(error.to_string().contains("65,535 iterations"), "{error}");
                }
                result => assert_eq!(result.unwrap(), [expected]),
            }
        }
    }
}

/// From zero it never ends, which is what a driver's spare lanes start from.
#[kernel(workgroup_size = (3, 2))]
fn collatz(t: Thread, numbers: &mut [u32]) {
    let (mut n, mut steps) = (numbers[t.global_index()], 0);
    for _ in 0..2 {
        while n != 1 {
            n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
            steps += 1;
        }
        n = t.local_id().y as u32 * 2 + 2;
    }
    t.barrier();
    numbers[t.global_index()] = steps;
}

#[test]
fn lanes_outside_the_workgroup_use_up_no_iterations() {
    for gpu in super::devices() {
        let mut numbers = gpu.upload(&[1, 2, 3, 6, 7, 27]).unwrap();
        collatz(gpu.workgroups((1, 1)), &mut numbers).unwrap();
        assert_eq!(numbers.read().unwrap(), [1, 2, 8, 10, 18, 113]);
    }
}
