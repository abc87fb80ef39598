use laneguard::prelude::*;

// ANCHOR: kernel
#[kernel(workgroup_size = 64)]
fn weigh_by_swap(t: Thread, masses: &[f32], total: &AtomicU32) {
    let Some(&mass) = masses.get(t.global_index()) else { return };
    let mut guess = total.load();
    loop {
        let sum = f32::from_bits(guess) + mass;
        let old = total.swap(sum.to_bits()); //~ [swap_as_cas]
        if old == guess {
            break;
        }
        guess = old;
    }
}
// ANCHOR_END: kernel
