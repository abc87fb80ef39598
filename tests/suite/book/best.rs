use super::everywhere;
use laneguard::prelude::*;

// ANCHOR: by_hand
#[kernel(workgroup_size = 64)]
fn settle(t: Thread, prices: &[u32], bidders: &[u32], sales: &mut [[u32; 2]]) {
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
fn settle_by_argmax(t: Thread, prices: &[u32], bidders: &[u32], sales: &mut [[u32; 2]]) {
    let i = t.global_index();
    let (price, bidder) = t.argmax(prices[i], bidders[i]);
    if t.local_index() == 0 {
        sales[t.workgroup_index()] = [price, bidder];
    }
}
// ANCHOR_END: library

#[test]
fn the_earliest_of_the_highest_bids_wins() {
    everywhere(|gpu| {
        let prices = gpu.upload(&Vec::from_iter((0..128).map(|i| i % 10)))?;
        let bidders = gpu.upload(&Vec::from_iter(1000..1128))?;
        let (mut by_hand, mut by_argmax) = (gpu.zeroed(2)?, gpu.zeroed(2)?);
        settle(gpu.workgroups(2), &prices, &bidders, &mut by_hand)?;
        settle_by_argmax(gpu.workgroups(2), &prices, &bidders, &mut by_argmax)?;
        assert_eq!(by_hand.read()?, [[9, 1009], [9, 1069]]);
        assert_eq!(by_argmax.read()?, by_hand.read()?);

        // ANCHOR: whole
        let prices = gpu.upload(&[30u32, 70, 70, 10])?;
        assert_eq!(laneguard::algo::argmax(&prices)?, Some((1, 70)));
        // ANCHOR_END: whole
        Ok(())
    });
}
