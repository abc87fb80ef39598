use laneguard::prelude::*;

// ANCHOR: kernel
#[kernel(workgroup_size = 64)]
fn weigh_as_in_cuda(t: Thread, masses: &[f32], total: &AtomicU32) {
    let Some(&mass) = masses.get(t.global_index()) else { return };
    let mut guess = total.load();
    loop {
        let sum = f32::from_bits(guess) + mass;
        let (Ok(old) | Err(old)) = total.compare_exchange_weak(guess, sum.to_bits()); //~ [weak_cas]
        if old == guess {
            break;
        }
        guess = old;
    }
}
// ANCHOR_END: kernel
