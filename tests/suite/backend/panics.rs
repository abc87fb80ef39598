use super::{devices, panic_of};
use laneguard::prelude::*;

#[kernel(workgroup_size = 8)]
fn gather_then_count(
    t: Thread,
    table: &[u32],
    indices: &[u32],
    seen: &mut [u32],
    count: &AtomicU32,
) {
    let value = table[indices[t.global_index()] as usize];
    count.fetch_add(1);
    t.barrier();
    seen[t.global_index()] = value;
}

#[test]
fn a_thread_that_panics_before_a_barrier_writes_nothing_more() {
    for gpu in devices() {
        let table = gpu.upload(&[5, 6]).unwrap();
        let indices = gpu.upload(&[0, 1, 0, 7, 0, 1, 0, 1]).unwrap();
        let (mut seen, mut count) = (gpu.upload(&[9; 8]).unwrap(), gpu.zeroed(1).unwrap());
        gather_then_count(gpu.threads(8), &table, &indices, &mut seen, &mut count).unwrap();
        let message = "index out of bounds: the len is 2 but the index is 7";
        assert_eq!(panic_of(&gpu), (3, message.into()));
        assert_eq!(seen.read().unwrap(), [5, 6, 5, 9, 5, 6, 5, 6]);
        assert_eq!(count.read().unwrap(), [7]);
    }
}

#[kernel(workgroup_size = 8)]
fn wait_for_progress(t: Thread, divisors: &[u32], done: &mut [u32]) {
    #[shared]
    let progress: AtomicU32;
    loop {
        if t.local_index() == 5 {
            progress.fetch_add(10 / divisors[0]);
        }
        t.barrier();
        if t.broadcast(progress.load()) >= 20 {
            break;
        }
    }
    done[t.global_index()] = 1;
}

#[test]
fn a_broadcast_ends_a_loop_that_waits_for_a_thread_that_panicked() {
    for gpu in devices() {
        let mut done = gpu.zeroed(8).unwrap();
        wait_for_progress(gpu.threads(8), &gpu.upload(&[0]).unwrap(), &mut done).unwrap();
        assert_eq!(panic_of(&gpu), (5, "attempt to divide by zero".into()));
        assert_eq!(done.read().unwrap(), [0; 8]);
        wait_for_progress(gpu.threads(8), &gpu.upload(&[2]).unwrap(), &mut done).unwrap();
        assert_eq!(done.read().unwrap(), [1; 8]);
    }
}

#[kernel(workgroup_size = 4)]
fn search_then_meet(t: Thread, haystack: &[u32], found: &mut [u32]) {
    let mut at = 0;
    while haystack[at] != t.local_index() as u32 + 1 {
        at += 1;
    }
    t.barrier();
    found[t.global_index()] = at as u32;
}

#[test]
fn a_thread_that_panics_leaves_a_loop_that_would_not_end() {
    for gpu in devices() {
        let mut found = gpu.upload(&[9; 4]).unwrap();
        search_then_meet(gpu.threads(4), &gpu.upload(&[4, 1, 2]).unwrap(), &mut found).unwrap();
        assert_eq!(panic_of(&gpu).0, 2);
        assert_eq!(found.read().unwrap(), [1, 2, 9, 0]);
    }
}

#[kernel(workgroup_size = (2, 2))]
fn one_workgroup_fails(t: Thread, marks: &mut [u32]) {
    assert!(t.workgroup_index() != 4, "workgroup {} is cursed", t.workgroup_index());
    t.barrier();
    marks[t.global_index()] = 1;
}

#[test]
fn a_uniform_panic_stops_its_workgroup_and_no_other() {
    for gpu in devices() {
        let mut marks = gpu.zeroed(24).unwrap();
        one_workgroup_fails(gpu.workgroups((3, 2)), &mut marks).unwrap();
        let (thread, message) = panic_of(&gpu);
        assert_eq!((thread / 4, message.as_str()), (4, "workgroup 4 is cursed"));
        let expected: Vec<u32> = (0..24).map(|thread| u32::from(thread / 4 != 4)).collect();
        assert_eq!(marks.read().unwrap(), expected);
    }
}

#[kernel(workgroup_size = 1)]
fn count_workgroups(t: Thread, seen: &AtomicU32, last: &AtomicU32, limit: usize) {
    seen.fetch_add(1);
    last.fetch_max((t.workgroup_index() + t.workgroup_count()) as u32);
    assert!(t.global_index() < limit);
}

#[test]
fn a_folded_grid_looks_unfolded() {
    let gpu = Gpu::new().unwrap();
    let (mut seen, mut last) = (gpu.zeroed(1).unwrap(), gpu.zeroed(1).unwrap());
    count_workgroups(gpu.workgroups(70_001), &mut seen, &mut last, 70_000).unwrap();
    assert_eq!(panic_of(&gpu).0, 70_000);
    assert_eq!((seen.read().unwrap(), last.read().unwrap()), (vec![70_001], vec![140_001]));
}

#[kernel(workgroup_size = 2, workgroups = 1)]
fn chain_reaction(t: Thread, input: &[u32], output: &mut [u32], wordy: bool) {
    #[shared]
    let mut divisors: [u32; 2];
    let me = t.local_index();
    assert!(!wordy || me == 0, "{} and {} and {}", me, me + 1, me + 2);
    divisors[me] = input[me] + input[me * 5];
    t.barrier();
    output[me] = 10 / divisors[1 - me];
}

#[test]
fn the_first_panic_is_reported_and_not_those_that_it_causes() {
    for gpu in devices() {
        let (input, mut output) = (gpu.upload(&[1]).unwrap(), gpu.zeroed(2).unwrap());
        chain_reaction(gpu.threads(2), &input, &mut output, false).unwrap();
        let message = "index out of bounds: the len is 1 but the index is 1";
        assert_eq!(panic_of(&gpu), (1, message.into()));
        chain_reaction(gpu.threads(2), &input, &mut output, true).unwrap();
        assert_eq!(panic_of(&gpu), (1, "1 and 2 and 3".into()));
    }
}
