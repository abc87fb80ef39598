use laneguard::prelude::*;

// ANCHOR: by_hand
#[kernel(workgroup_size = 64)]
pub fn weigh(t: Thread, masses: &[f32], total: &AtomicU32) {
    let Some(&mass) = masses.get(t.global_index()) else { return };
    let mut guess = total.load();
    loop {
        let sum = f32::from_bits(guess) + mass;
        match total.compare_exchange_weak(guess, sum.to_bits()) {
            Ok(_) => break,
            Err(old) => guess = old,
        }
    }
}
// ANCHOR_END: by_hand

// ANCHOR: atomic
#[kernel(workgroup_size = 64)]
pub fn weigh_atomically(t: Thread, masses: &[f32], total: &AtomicF32) {
    if let Some(&mass) = masses.get(t.global_index()) {
        total.fetch_add(mass);
    }
}
// ANCHOR_END: atomic

// ANCHOR: reduce
#[kernel(workgroup_size = 64)]
pub fn weigh_by_workgroup(t: Thread, masses: &[f32], total: &AtomicF32) {
    let mass = masses.get(t.global_index()).copied().unwrap_or(0.0);
    let ours = t.reduce(mass, |a, b| a + b);
    if t.local_index() == 0 {
        total.fetch_add(ours);
    }
}
// ANCHOR_END: reduce
