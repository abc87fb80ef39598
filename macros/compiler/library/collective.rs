// Reductions and scans across a workgroup.
//
// The threads form runs of neighbours: subgroups where there are any. Each run is scanned on its
// own, then thread 0 goes through the runs' totals and broadcasts the result. No scratch memory is
// read after the broadcast and written before the next call's first barrier, so calls can follow
// one another with no barrier between.

fn collective_threads() -> usize {
    raw_workgroup_size(0) * raw_workgroup_size(1) * raw_workgroup_size(2)
}

fn collective_uses_subgroups() -> bool {
    if raw_rank() == 1 { raw_has_ordered_subgroups() } else { false }
}

// Without subgroups. Near the square root of the threads, and odd, to spread runs over the banks.
fn collective_portable_run() -> usize {
    if collective_threads() > 256 {
        33
    } else if collective_threads() > 64 {
        17
    } else {
        9
    }
}

fn collective_run() -> usize {
    if collective_uses_subgroups() { raw_subgroup_size() } else { collective_portable_run() }
}

fn collective_runs() -> usize {
    raw_divide(collective_threads() + collective_run() - 1, collective_run())
}

// A constant.
fn collective_most_runs() -> usize {
    let shortest = if collective_uses_subgroups() { 4 } else { collective_portable_run() };
    (collective_threads() + shortest - 1) / shortest
}

// Leaves the value of each subgroup's last thread in scratch memory, behind a barrier.
fn collective_share_total<T: Copy>(total: T) {
    let (me, size) = (raw_local_index(), raw_subgroup_size());
    let totals = raw_scratch::<T>("run_totals", collective_most_runs());
    if (collective_most_runs() > 1 && me & (size - 1) == size - 1) || me == collective_threads() - 1 {
        #[laneguard::allow(unproven_access, reason = "a subgroup has one last thread")]
        totals[(me >> raw_trailing_zeros(size as u32)) % collective_most_runs()] = total;
    }
    raw_shared_barrier();
}

// Leaves each run's total in scratch memory, behind a barrier. Returns the scan of this thread's
// run up to this thread, and up to the one before it if the run has one.
#[laneguard::allow(subgroup_size, reason = "it asks for the size")]
fn collective_scan_runs<T: Copy>(value: T, combine: &impl Fn(T, T) -> T) -> (T, T) {
    let (me, threads) = (raw_local_index(), collective_threads());
    if collective_uses_subgroups() {
        let size = raw_subgroup_size();
        let lane = me & (size - 1);
        let mut through = value;
        for step in 0..7usize {
            let distance = 1usize << step;
            if distance < size {
                let earlier = raw_shuffle_up(through, distance);
                if lane >= distance {
                    through = combine(earlier, through);
                }
            }
        }
        collective_share_total(through);
        (through, raw_shuffle_up(through, 1))
    } else {
        let totals = raw_scratch::<T>("run_totals", collective_most_runs());
        let values = raw_scratch::<T>("run_values", threads);
        let run = collective_portable_run();
        values[me] = value;
        raw_shared_barrier();
        if me < collective_most_runs() {
            let mut total = values[me * run];
            for k in 1..run {
                if me * run + k < threads {
                    total = combine(total, values[me * run + k]);
                    values[me * run + k] = total;
                }
            }
            totals[me] = total;
        }
        raw_shared_barrier();
        (values[me], values[raw_max(me, 1) - 1])
    }
}

// Tells `visit` the total of all runs before each but the first, and returns the total of all.
fn collective_fold_runs<T: Copy>(combine: &impl Fn(T, T) -> T, visit: impl Fn(usize, T)) -> T {
    let totals = raw_scratch::<T>("run_totals", collective_most_runs());
    let mut total = raw_zeroed::<T>();
    if raw_local_index() == 0 {
        total = totals[0];
        for run in 1..raw_min(collective_runs(), collective_most_runs()) {
            visit(run, total);
            total = combine(total, totals[run]);
        }
    }
    raw_shared_broadcast(total)
}

// The total of the runs before this thread's, if there are any, and the total of all.
fn collective_carry<T: Copy>(combine: &impl Fn(T, T) -> T) -> (T, T) {
    let carries = raw_scratch::<T>("run_carries", collective_most_runs());
    let total = collective_fold_runs(combine, |run, before| carries[run] = before);
    let run = raw_divide(raw_local_index(), collective_run());
    (carries[run % collective_most_runs()], total)
}

// The key and payload of the first thread whose key no other's beats. Any key beats a NaN.
fn collective_elect<K: Copy + PartialOrd, P: Copy>(t: Thread, key: K, payload: P, beats: impl Fn(K, K) -> bool) -> (K, P) {
    let (best, winner) = t.reduce((key, raw_local_index()), |a, b| {
        if beats(b.0, a.0) || (a.0.partial_cmp(&a.0).is_none() && b.0.partial_cmp(&b.0).is_some()) { b } else { a }
    });
    let prize = raw_scratch::<P>("payload", 1);
    if raw_local_index() == winner {
        prize[0] = payload;
    }
    raw_shared_barrier();
    let mut won = raw_zeroed::<P>();
    if raw_local_index() == 0 {
        won = prize[0];
    }
    (best, raw_shared_broadcast(won))
}

impl Thread {
    pub fn shared_barrier(self) {
        raw_shared_barrier()
    }

    pub fn shared_broadcast<T>(self, value: T) -> T {
        raw_shared_broadcast(value)
    }

    pub fn reduce<T: Copy>(self, value: T, combine: impl Fn(T, T) -> T) -> T {
        if collective_uses_subgroups() && raw_is_subgroup_operation(value, &combine) {
            #[laneguard::allow(subgroup_size, reason = "it asks for the size")]
            collective_share_total(raw_subgroup_reduce(value, &combine));
        } else {
            collective_scan_runs(value, &combine);
        }
        collective_fold_runs(&combine, |_, _| {})
    }

    pub fn inclusive_scan<T: Copy>(self, value: T, combine: impl Fn(T, T) -> T) -> T {
        let (through, _) = collective_scan_runs(value, &combine);
        let (carry, _) = collective_carry(&combine);
        if raw_local_index() < collective_run() { through } else { combine(carry, through) }
    }

    pub fn exclusive_scan<T: Copy>(self, value: T, identity: T, combine: impl Fn(T, T) -> T) -> (T, T) {
        let (_, previous) = collective_scan_runs(value, &combine);
        let (carry, total) = collective_carry(&combine);
        let mut before = if raw_local_index() < collective_run() { identity } else { carry };
        if raw_remainder(raw_local_index(), collective_run()) != 0 {
            before = combine(before, previous);
        }
        (before, total)
    }

    pub fn exclusive_sum(self, count: u32) -> (u32, u32) {
        let add = |a: u32, b: u32| a + b;
        let (through, _) = collective_scan_runs(count, &add);
        let (carry, total) = collective_carry(&add);
        let offset = through - count + if raw_local_index() < collective_run() { 0 } else { carry };
        raw_scan_slots(count, offset, total);
        (offset, total)
    }

    pub fn argmax<K: Copy + PartialOrd, P: Copy>(self, key: K, payload: P) -> (K, P) {
        collective_elect(self, key, payload, |a, b| a > b)
    }

    pub fn argmin<K: Copy + PartialOrd, P: Copy>(self, key: K, payload: P) -> (K, P) {
        collective_elect(self, key, payload, |a, b| a < b)
    }
}
