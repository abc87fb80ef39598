use super::everywhere;
use super::tutorials::best::{settle, settle_by_argmax};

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
