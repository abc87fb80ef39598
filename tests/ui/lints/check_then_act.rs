use laneguard::prelude::*;

#[kernel(workgroup_size = 64)]
fn first_empty(t: Thread, keys: &[u32], table: &[AtomicU32]) {
    if let Some(slot) = table.iter().find(|slot| slot.load() == 0) {
        slot.store(keys[t.global_index()]); //~ [check_then_act]
    }
}

#[kernel(workgroup_size = 64)]
fn first_won(t: Thread, keys: &[u32], table: &[AtomicU32], owners: &mut [u32]) {
    let key = keys[t.global_index()];
    assert!(key != 0);
    if let Some(at) = table.iter().position(|slot| slot.compare_exchange(0, key).is_ok()) {
        owners[at] = t.global_index() as u32;
    }
}
