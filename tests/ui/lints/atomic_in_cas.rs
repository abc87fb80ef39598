use laneguard::prelude::*;

#[kernel(workgroup_size = 32)]
fn nested(t: Thread, owners: &[AtomicU32], issued: &AtomicU32) {
    let _ = owners[t.global_index() / 4].compare_exchange(0, 1 + issued.fetch_add(1)); //~ [atomic_in_cas]
}

#[kernel(workgroup_size = 32)]
fn outcome_ignored(t: Thread, owners: &[AtomicU32], issued: &AtomicU32, mine: &mut [u32]) {
    let fresh = (1 + issued.fetch_add(1), t.global_index());
    let _ = owners[fresh.1 / 4].compare_exchange(0, fresh.0); //~ [atomic_in_cas]
    mine[fresh.1] = fresh.0;
}

#[kernel(workgroup_size = 32)]
fn winner_adopted(t: Thread, owners: &[AtomicU32], issued: &AtomicU32, mine: &mut [u32]) {
    let fresh = 1 + issued.fetch_add(1);
    mine[t.global_index()] = owners[t.global_index() / 4].compare_exchange(0, fresh).err().unwrap_or(fresh);
}

#[kernel(workgroup_size = 32)]
fn plain_argument(t: Thread, owners: &[AtomicU32]) {
    let _ = owners[t.global_index() / 4].compare_exchange(0, 1 + t.global_index() as u32);
}
