use super::devices;
use laneguard::prelude::*;

#[kernel(workgroup_size = 64)]
fn accumulate(t: Thread, cells: &[AtomicF32]) {
    let i = t.global_index();
    cells[0].fetch_add(i as f32);
    cells[1].fetch_sub(0.5);
    cells[2].fetch_add(if i & 1 == 0 { 1.0 } else { -1.0 });
    cells[3].fetch_add(-0.0);
    cells[4].fetch_add(1.0);
}

#[test]
fn contended_float_additions_lose_nothing() {
    for gpu in devices() {
        let mut cells = gpu.upload(&[3.0, 0.0, -0.0, 2.0, f32::NAN]).unwrap();
        accumulate(gpu.threads(512), &mut cells).unwrap();
        let cells = cells.read().unwrap();
        assert_eq!(cells[..4], [3.0 + 511.0 * 256.0, -256.0, 0.0, 2.0], "{}", gpu.name());
        assert!(cells[4].is_nan());
    }
    assert!(accumulate::WGSL.contains("atomicExchange"));
}

#[kernel(workgroup_size = 64)]
fn float_tickets(t: Thread, counter: &AtomicF32, tickets: &mut [f32]) {
    tickets[t.global_index()] = counter.fetch_add(1.0);
}

#[test]
fn a_float_addition_whose_result_is_used_sees_whole_sums() {
    for gpu in devices() {
        let (mut counter, mut tickets) = (gpu.zeroed(1).unwrap(), gpu.zeroed(128).unwrap());
        float_tickets(gpu.threads(128), &mut counter, &mut tickets).unwrap();
        let mut tickets: Vec<f32> = tickets.read().unwrap();
        tickets.sort_by(f32::total_cmp);
        assert_eq!(tickets, (0..128).map(|i| i as f32).collect::<Vec<_>>());
    }
}

#[kernel(workgroup_size = 32)]
fn shared_rounds(t: Thread, sums: &mut [f32]) {
    #[shared]
    let total: AtomicF32;
    for round in 0..3 {
        total.fetch_add(t.local_index() as f32);
        t.barrier();
        sums[t.global_index() * 3 + round] = total.load();
        t.barrier();
    }
}

#[kernel(workgroup_size = 32)]
fn shared_glimpse(t: Thread, glimpses: &mut [f32]) {
    #[shared]
    let total: AtomicF32;
    total.fetch_add(1.0);
    #[laneguard::allow(unordered_atomic, reread_atomic, reason = "any sum so far will do")]
    let glimpse = total.load();
    glimpses[t.global_index()] = glimpse;
}

#[test]
fn a_shared_float_is_emptied_only_while_nothing_reads_it() {
    assert!(shared_rounds::WGSL.contains("atomicExchange"));
    assert!(!shared_glimpse::WGSL.contains("atomicExchange"));
    for gpu in devices() {
        let mut sums = gpu.zeroed(96).unwrap();
        shared_rounds(gpu.threads(32), &mut sums).unwrap();
        assert_eq!(sums.read().unwrap(), [496.0, 992.0, 1488.0].repeat(32));
        shared_glimpse(gpu.threads(96), &mut sums).unwrap();
        assert!(sums.read().unwrap().iter().all(|glimpse| (1.0..=32.0).contains(glimpse)));
    }
}

#[kernel(workgroup_size = 8)]
fn extremes(t: Thread, values: &[f32], lowest: &[AtomicF32], highest: &[AtomicF32]) {
    for cell in 0..lowest.len() {
        lowest[cell].fetch_min(values[t.global_index()]);
        highest[cell].fetch_max(values[t.global_index()]);
    }
}

#[test]
fn float_min_and_max_follow_rust() {
    let values = [f32::NAN, -2.5, 7.0, -f32::NAN, 0.0, 1e-40, -1.0, 6.0];
    let start = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1.0, -9.0];
    for gpu in devices() {
        let (mut lowest, mut highest) = (gpu.upload(&start).unwrap(), gpu.upload(&start).unwrap());
        extremes(gpu.threads(8), &gpu.upload(&values).unwrap(), &mut lowest, &mut highest).unwrap();
        let folded =
            |pick: fn(f32, f32) -> f32| start.map(|first| values.into_iter().fold(first, pick));
        assert_eq!(lowest.read().unwrap(), folded(f32::min));
        assert_eq!(highest.read().unwrap(), folded(f32::max));
    }
}

#[kernel(workgroup_size = 64)]
fn claim(t: Thread, words: &[AtomicU32], floats: &[AtomicF32], wins: &AtomicU32) {
    let cell = t.global_index() / 2;
    if words[cell].compare_exchange(0, 1).is_ok() {
        wins.fetch_add(1);
    }
    if floats[cell].compare_exchange(f32::NAN, 1.0).is_ok() {
        wins.fetch_add(1000);
    }
}

#[test]
fn a_strong_compare_exchange_has_exactly_one_winner() {
    for gpu in devices() {
        let (mut words, mut wins) = (gpu.zeroed(128).unwrap(), gpu.zeroed(1).unwrap());
        let mut floats = gpu.upload(&[f32::NAN; 128]).unwrap();
        claim(gpu.threads(256), &mut words, &mut floats, &mut wins).unwrap();
        assert_eq!(wins.read().unwrap(), [128_128], "{}", gpu.name());
    }
}
