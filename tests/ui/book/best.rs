use laneguard::prelude::*;

// ANCHOR: kernel
#[kernel(workgroup_size = 64)]
fn settle(t: Thread, prices: &[u32], bidders: &[u32], sales: &mut [[u32; 2]]) {
    #[shared]
    let highest: AtomicU32;

    let i = t.global_index();
    if prices[i] > highest.fetch_max(prices[i]) {
        sales[t.workgroup_index()] = [prices[i], bidders[i]]; //~ [torn_payload]
    }
}
// ANCHOR_END: kernel
