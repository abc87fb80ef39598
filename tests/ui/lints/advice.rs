//! The help names the operation that fits, and the call that the user wrote.

use laneguard::prelude::*;

#[kernel(workgroup_size = 64)]
fn updates(t: Thread, values: &[u32], cells: &[AtomicU32]) {
    let x = values[t.global_index()];
    cells[0].swap(cells[0].load().max(x)); //~ fetch_max(x)
    cells[1].store(cells[1].load() - x); //~ fetch_sub(x)
    cells[2].store(x - cells[2].load()); //~ fetch_update(
    cells[3].store(cells[3].load() * 3 + x); //~ fetch_update(
    let old = cells[4].load();
    cells[4].store(if x < old { x } else { old }); //~ fetch_min(x)
    if cells[5].load() <= x {
        cells[5].store(x); //~ fetch_max(x)
    }
    if cells[6].load() == 0 {
        cells[6].store(x); //~ compare_exchange(empty, new)
    }
    let old = cells[7].load();
    if old < 100 {
        cells[7].store(old + x); //~ fetch_update(
    }
}

#[kernel(workgroup_size = 64)]
fn floats(t: Thread, values: &[f32], bits: &AtomicU32, most: &AtomicF32, least: &AtomicF32) {
    let x = values[t.global_index()];
    bits.store((f32::from_bits(bits.load()) + x).to_bits()); //~ make the cell an `AtomicF32`
    most.store(most.load().max(x)); //~ fetch_max(x)
    if x < least.load() {
        least.store(x); //~ fetch_min(x)
    }
}

#[kernel(workgroup_size = 64)]
fn reduce_in_a_branch(t: Thread, values: &mut [u32]) {
    if t.global_index() < values.len() {
        values[t.global_index()] = t.reduce(values[t.global_index()], |a, b| a + b); //~ may reach `t.reduce`
    }
}

#[kernel(workgroup_size = 64)]
fn swap_undone(t: Thread, owner: &AtomicU32) {
    let held = owner.swap(t.global_index() as u32 + 1); //~ [swap_as_cas]
    if held != 0 {
        owner.store(held);
    }
}

#[kernel(workgroup_size = 64)]
fn credit_for_a_lost_claim(t: Thread, nodes: &[u32], levels: &[AtomicU32], next: &Append<u32>) {
    let node = nodes[t.global_index()];
    if levels[node as usize].load() == u32::MAX { //~ go by the result of the exchange
        let _ = levels[node as usize].compare_exchange(u32::MAX, 1);
        next.push(node);
    }
}
