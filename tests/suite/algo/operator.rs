use laneguard::algo;

use super::{Outcome, assert_same, at_all_lengths, devices, random_as};

#[laneguard::gpu]
pub mod affine {
    /// `x * scale + shift`. Composing two is associative and not commutative.
    #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    pub struct Affine {
        pub scale: u32,
        pub shift: u32,
    }

    pub const UNCHANGED: Affine = Affine { scale: 1, shift: 0 };

    pub fn from_word(word: u32) -> Affine {
        Affine { scale: word | 1, shift: word >> 7 }
    }

    pub fn compose(first: Affine, then: Affine) -> Affine {
        let shift = first.shift.wrapping_mul(then.scale).wrapping_add(then.shift);
        Affine { scale: first.scale.wrapping_mul(then.scale), shift }
    }
}

algo::operator! {
    mod composition {
        use crate::algo::operator::affine::{Affine, UNCHANGED, compose};

        pub type Item = Affine;
        const IDENTITY: Item = UNCHANGED;
        fn combine(first: Item, then: Item) -> Item {
            compose(first, then)
        }
    }
}

/// The composition of the first 0, 1, and so on up to all of `steps`.
pub fn prefixes(steps: &[affine::Affine]) -> Vec<affine::Affine> {
    let mut all = vec![affine::UNCHANGED];
    steps.iter().for_each(|&step| all.push(affine::compose(all[all.len() - 1], step)));
    all
}

fn check(gpu: &laneguard::Gpu, len: usize) -> Outcome {
    let steps = random_as(len, 1, affine::from_word);
    let (input, mut output, expected) = (gpu.upload(&steps)?, gpu.zeroed(len)?, prefixes(&steps));
    assert_eq!(composition::reduce(&input)?, expected[len]);
    composition::exclusive_scan(&input, &mut output)?;
    assert_same(gpu, &output.read()?, &expected[..len]);
    composition::inclusive_scan(&input, &mut output)?;
    assert_same(gpu, &output.read()?, &expected[1..]);
    Ok(())
}

#[test]
fn an_operator_is_applied_in_order() -> Outcome {
    at_all_lengths(check)
}

#[test]
fn totals_that_need_tiles_of_their_own_are_in_order_too() -> Outcome {
    check(&devices()[0], (1 << 20) + 5)
}
