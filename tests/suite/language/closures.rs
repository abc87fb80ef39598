//! What a `move` closure owns goes with each copy of it.

same_on_device! {
    copied, passed_by_value, inside_others, cloned_with_an_iterator, changed_in_a_loop =>

    fn counter(mut count: u32) -> impl FnMut() -> u32 + Copy {
        move || {
            count = count.wrapping_mul(3).wrapping_add(1);
            count
        }
    }

    fn twice(mut next: impl FnMut() -> u32) -> u32 {
        next();
        next()
    }

    pub fn copied(x: u32) -> u32 {
        let mut first = counter(x);
        first();
        let (mut second, mut third) = (first, first.clone());
        second();
        first() ^ second().rotate_left(8) ^ third().rotate_left(16)
    }

    pub fn passed_by_value(x: u32) -> u32 {
        let mut next = counter(x);
        twice(next) ^ twice(&mut next).rotate_left(8) ^ twice(next).rotate_left(16)
    }

    pub fn inside_others(x: u32) -> u32 {
        let mut inner = counter(x);
        let mut outer = move || inner() ^ 5;
        let (mut pair, [mut left, mut right]) = ((outer, 1), [inner; 2]);
        let mut copy = pair;
        outer();
        left();
        pair.0();
        [inner(), outer(), pair.0(), copy.0(), left(), right()].iter().fold(0, |all, x| all.rotate_left(5) ^ x)
    }

    pub fn cloned_with_an_iterator(x: u32) -> u32 {
        let mut next = counter(x % 50);
        let terms = core::iter::from_fn(move || Some(next())).map(|term| term % 100);
        terms.clone().take(3).sum::<u32>() * 1000 + terms.take(2).sum::<u32>()
    }

    pub fn changed_in_a_loop(x: u32) -> u32 {
        let (mut next, mut all) = (counter(x), 0);
        for _ in 0..x % 4 {
            let mut ahead = next;
            ahead();
            all ^= ahead().wrapping_add(next());
        }
        all
    }
}
