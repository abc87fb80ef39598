use laneguard::prelude::*;

#[kernel(workgroup_size = 32)]
fn own_trip_count(t: Thread, rounds: &[u32]) {
    for _ in 0..rounds[t.global_index()] {
        t.barrier(); //~ [divergent_barrier]
    }
}

#[kernel(workgroup_size = 32)]
fn in_a_closure(t: Thread, rounds: &[u32]) {
    rounds.get(t.local_index()).map(|&own| t.broadcast(own)); //~ [divergent_barrier]
}

#[kernel(workgroup_size = 32)]
fn workgroups_trip_count(t: Thread, rounds: &[u32]) {
    for _ in 0..rounds[t.workgroup_index()] {
        t.barrier();
    }
}

#[kernel(workgroup_size = 32)]
fn broadcast_trip_count(t: Thread, rounds: &[u32]) {
    for _ in 0..t.broadcast(rounds[t.global_index()]) {
        t.barrier();
    }
}

// Only one field differs between threads, and a panic or a helper's early return skips no barrier.
#[kernel(workgroup_size = 32)]
fn mixed_struct(t: Thread, rounds: &[u32], out: &mut [u32]) {
    fn position(values: &[u32], wanted: u32) -> Option<usize> {
        for (index, &value) in values.iter().enumerate() {
            if value == wanted {
                return Some(index);
            }
        }
        None
    }
    let mut plan = (rounds.len(), t.local_index() as u32);
    while plan.0 > 0 {
        plan = (plan.0 - 1, position(rounds, plan.1).unwrap() as u32);
        t.barrier();
    }
    out[t.global_index()] = plan.1;
}
