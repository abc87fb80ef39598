//! Code in which a near miss of one of rustc's rules would give another result.

same_on_device! {
    own_max_beats_ord, glob_brings_only_its_own_names, trait_must_be_in_scope, bound_on_an_impl,
    arrays_own_len, comparison_with_a_reference, shared_reference_passes_over_mut,
    generic_code_sees_only_the_trait, literal_takes_the_only_impl, wide_discriminant,
    guard_is_tried_for_each_alternative, assignment_reads_its_right_side_first,
    forwarded_fragment_is_opaque, conditions_hold_anywhere, private_import_hides_a_glob,
    tuple_uses_own_order, blanket_by_value_beats_a_borrowing_bound,
    glob_of_an_enum_hides_no_constant, clone_through_mut_copies_the_referent,
    reference_has_the_trait_before_its_referent, glob_exports_nothing_private =>

    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    struct Bounds(u32, u32);

    impl Bounds {
        fn max(self, other: Self) -> Self {
            Self(self.0.max(other.0), self.1.max(other.1))
        }
    }

    pub fn own_max_beats_ord(x: u32) -> u32 {
        Bounds(x, 1).max(Bounds(50, 2 + x % 3)).1
    }

    const EPSILON: f32 = 0.5;

    pub fn glob_brings_only_its_own_names(x: u32) -> u32 {
        use core::f32::consts::*;
        ((x % 8) as f32 * EPSILON + PI) as u32
    }

    mod hidden {
        #[allow(dead_code)]
        pub trait Far {
            fn which(self) -> u32 where Self: Sized { 1 }
        }
        impl Far for u32 {}
    }

    trait Near {
        fn which(&self) -> u32 { 2 }
    }
    impl Near for u32 {}

    pub fn trait_must_be_in_scope(x: u32) -> u32 {
        x.which()
    }

    #[allow(dead_code)]
    trait OfCopies {
        fn kind(&self) -> u32 { 1 }
    }
    impl<T: Copy> OfCopies for T {}
    struct Inner;
    struct Outer(Inner);
    impl Inner {
        fn kind(&self) -> u32 { 2 }
    }
    impl core::ops::Deref for Outer {
        type Target = Inner;
        fn deref(&self) -> &Inner { &self.0 }
    }

    pub fn bound_on_an_impl(_: u32) -> u32 {
        let mut outer = Outer(Inner);
        Outer(Inner).kind() * 10 + (&mut outer).kind()
    }

    trait Length {
        fn len(&self) -> usize { 7 }
    }
    impl Length for [u32; 1] {}

    pub fn arrays_own_len(x: u32) -> u32 {
        ([x].len() * 10 + [x, x].len()) as u32
    }

    struct Same;
    impl PartialEq for Same {
        fn eq(&self, _: &Same) -> bool { false }
    }
    impl PartialEq<&Same> for Same {
        fn eq(&self, _: &&Same) -> bool { true }
    }

    pub fn comparison_with_a_reference(_: u32) -> u32 {
        u32::from(Same == &Same) * 10 + u32::from(Same == Same)
    }

    impl Same {
        fn touch(&mut self) -> u32 { 1 }
    }
    trait Touch {
        fn touch(&self) -> u32 { 2 }
    }
    impl Touch for Same {}

    pub fn shared_reference_passes_over_mut(_: u32) -> u32 {
        let (shared, unique) = (&Same, &mut Same);
        shared.touch() * 10 + unique.touch()
    }

    struct Lanes<const N: usize>;
    impl Lanes<2> {
        fn width(&self) -> u32 { 1 }
    }
    trait Width {
        fn width(&self) -> u32 { 2 }
    }
    impl<const N: usize> Width for Lanes<N> {}

    pub fn generic_code_sees_only_the_trait(_: u32) -> u32 {
        fn of_any<const N: usize>(lanes: Lanes<N>) -> u32 { lanes.width() }
        of_any(Lanes::<2>) * 10 + Lanes::<2>.width()
    }

    trait Flip {
        fn flip(self) -> u32;
    }
    impl Flip for u8 {
        fn flip(self) -> u32 { u32::from(!self) }
    }

    pub fn literal_takes_the_only_impl(_: u32) -> u32 {
        fn flipped(value: impl Flip) -> u32 { value.flip() }
        flipped(3)
    }

    #[derive(Clone, Copy)]
    #[repr(u64)]
    enum Wide { Low = 1, High = 1 << 40, Next }

    pub fn wide_discriminant(x: u32) -> u32 {
        let tag = [Wide::Low, Wide::High, Wide::Next][x as usize % 3] as u64;
        (tag >> 36) as u32 + tag as u32
    }

    pub fn guard_is_tried_for_each_alternative(x: u32) -> u32 {
        match Some((x % 4, x % 7)) {
            Some((a, _) | (_, a)) if a > 2 => a,
            _ => 99,
        }
    }

    pub fn assignment_reads_its_right_side_first(x: u32) -> u32 {
        let mut total = x % 100;
        total += { total *= 2; 1 };
        total
    }

    macro_rules! classify {
        (0) => { 1 };
        ($any:expr) => { 2 };
    }
    macro_rules! forward {
        ($value:expr) => { classify!($value) };
    }

    pub fn forwarded_fragment_is_opaque(_: u32) -> u32 {
        classify!(0) * 10 + forward!(0)
    }

    #[cfg(target_endian = "little")]
    const STEP: u32 = 3;
    #[cfg(not(target_endian = "little"))]
    const STEP: u32 = 5;

    pub fn conditions_hold_anywhere(x: u32) -> u32 {
        let mut total = u32::from(cfg!(unix));
        for i in 0..x % 5 {
            if i == 1 {
                #[cfg(any())]
                continue;
            }
            #[cfg_attr(all(), cfg(any()))]
            { total += 100; }
            total += STEP;
        }
        total
    }

    #[allow(dead_code, unused_imports, hidden_glob_reexports)]
    mod layers {
        pub mod first { pub const N: u32 = 1; }
        pub mod second { pub const N: u32 = 2; }
        pub mod closed {
            pub use super::first::*;
            use super::first::N;
        }
    }

    #[allow(unused_imports)]
    pub fn private_import_hides_a_glob(_: u32) -> u32 {
        use layers::closed::*;
        use layers::second::*;
        N
    }

    #[allow(dead_code)]
    trait Borrowing {
        fn pick(&self) -> u32 { 1 }
    }
    impl Borrowing for u32 {}
    trait Taking: Sized {
        fn pick(self) -> u32 { 2 }
    }
    impl<T: Copy> Taking for T {}

    pub fn blanket_by_value_beats_a_borrowing_bound(x: u32) -> u32 {
        fn of_any<T: Borrowing + Copy>(value: T) -> u32 { value.pick() }
        of_any(x)
    }

    #[allow(non_upper_case_globals)]
    const Ordering: u32 = 7;

    pub fn glob_of_an_enum_hides_no_constant(x: u32) -> u32 {
        use core::cmp::*;
        min(x, Ordering)
    }

    trait Depth {
        fn depth(self) -> u32;
    }
    impl Depth for Bounds {
        fn depth(self) -> u32 { 0 }
    }
    impl Depth for &Bounds {
        fn depth(self) -> u32 { 1 }
    }

    #[allow(clippy::clone_on_copy, clippy::unnecessary_mut_passed, clippy::needless_borrow)]
    pub fn clone_through_mut_copies_the_referent(x: u32) -> u32 {
        let mut bounds = &Bounds(x, x);
        Depth::depth((&mut bounds).clone())
    }

    #[allow(dead_code, unused_imports)]
    mod kinds {
        pub mod hidden {
            enum Kind { Near = 1 }
            pub use Kind::*;
        }
        pub enum Kind { Near = 2 }
    }

    #[allow(unused_imports)]
    pub fn glob_exports_nothing_private(_: u32) -> u32 {
        use kinds::hidden::*;
        use kinds::Kind::*;
        Near as u32
    }

    trait Changing {
        fn change(&mut self) -> u32 { 1 }
    }
    impl Changing for Backwards {}
    impl<T: Copy> Changing for T {
        fn change(&mut self) -> u32 { 2 }
    }

    #[allow(clippy::needless_borrow)]
    pub fn reference_has_the_trait_before_its_referent(x: u32) -> u32 {
        (&Backwards(x)).change() * 10 + Backwards(x).change()
    }

    #[derive(PartialEq, Eq, PartialOrd)]
    struct Backwards(u32);
    impl Ord for Backwards {
        fn cmp(&self, other: &Self) -> core::cmp::Ordering { other.0.cmp(&self.0) }
    }

    pub fn tuple_uses_own_order(x: u32) -> u32 {
        (Backwards(x), 0).cmp(&(Backwards(50), 0)) as u32
    }
}
