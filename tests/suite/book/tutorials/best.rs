use laneguard::prelude::*;

// ANCHOR: by_hand
#[kernel(workgroup_size = 64)]
pub fn settle(t: Thread, prices: &[u32], bidders: &[u32], sales: &mut [[u32; 2]]) {
    #[shared]
    let highest: AtomicU32;
    #[shared]
    let earliest: AtomicU32;

    let (i, seat) = (t.global_index(), t.local_index() as u32);
    highest.fetch_max(prices[i]);
    t.barrier();
    if prices[i] == highest.load() {
        // Counted from the far end, since shared memory starts at 0.
        earliest.fetch_max(64 - seat);
    }
    t.barrier();
    if earliest.load() == 64 - seat {
        sales[t.workgroup_index()] = [prices[i], bidders[i]];
    }
}
// ANCHOR_END: by_hand

// ANCHOR: library
#[kernel(workgroup_size = 64)]
pub fn settle_by_argmax(t: Thread, prices: &[u32], bidders: &[u32], sales: &mut [[u32; 2]]) {
    let i = t.global_index();
    let (price, bidder) = t.argmax(prices[i], bidders[i]);
    if t.local_index() == 0 {
        sales[t.workgroup_index()] = [price, bidder];
    }
}
// ANCHOR_END: library
