//! What every generated program may call.

#[laneguard::gpu]
pub mod common {
    use core::ops::Add;
    use laneguard::bytemuck::{Pod, Zeroable};

    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[bytemuck(crate = "laneguard::bytemuck")]
    #[repr(C)]
    pub struct Outcome {
        pub digest: u32,
        pub bytes: [u8; 4],
        pub halves: [i16; 2],
    }

    pub fn mix(a: u32, b: u32) -> u32 {
        (a.rotate_left(5) ^ b) * 0x9e37_79b1 + 1
    }

    /// Floats stay small multiples of a quarter, so that no result depends on a GPU's rounding.
    pub fn tame(x: f32) -> f32 {
        ((x * 4.0).trunc() * 0.25).clamp(-500.0, 500.0)
    }

    pub trait Digest: Copy {
        fn digest(self) -> u32;

        fn note(self, trace: &mut u32) {
            *trace = mix(*trace, self.digest());
        }
    }

    impl Digest for bool {
        fn digest(self) -> u32 {
            self as u32
        }
    }

    impl Digest for u8 {
        fn digest(self) -> u32 {
            self as u32
        }
    }

    impl Digest for i8 {
        fn digest(self) -> u32 {
            self as u32
        }
    }

    impl Digest for u16 {
        fn digest(self) -> u32 {
            self as u32
        }
    }

    impl Digest for i16 {
        fn digest(self) -> u32 {
            self as u32
        }
    }

    impl Digest for i32 {
        fn digest(self) -> u32 {
            self as u32
        }
    }

    impl Digest for u32 {
        fn digest(self) -> u32 {
            self
        }
    }

    impl Digest for u64 {
        fn digest(self) -> u32 {
            mix((self >> 32) as u32, self as u32)
        }
    }

    impl Digest for i64 {
        fn digest(self) -> u32 {
            (self as u64).digest()
        }
    }

    impl Digest for f32 {
        fn digest(self) -> u32 {
            (self * 4.0) as i32 as u32
        }
    }

    impl<T: Digest> Digest for Option<T> {
        fn digest(self) -> u32 {
            self.map_or(5, |value| value.digest() * 3)
        }
    }

    impl<A: Digest, B: Digest> Digest for (A, B) {
        fn digest(self) -> u32 {
            mix(self.0.digest(), self.1.digest())
        }
    }

    impl<T: Digest, const N: usize> Digest for [T; N] {
        fn digest(self) -> u32 {
            self.iter().fold(N as u32, |all, item| mix(all, item.digest()))
        }
    }

    #[derive(Clone, Copy, PartialEq, PartialOrd)]
    pub struct Pair<T> {
        pub left: T,
        pub right: T,
    }

    impl<T: Copy> Pair<T> {
        pub fn map<U>(self, f: impl Fn(T) -> U) -> Pair<U> {
            Pair { left: f(self.left), right: f(self.right) }
        }

        pub fn side(&mut self, left: bool) -> &mut T {
            if left { &mut self.left } else { &mut self.right }
        }
    }

    impl<T: Add<Output = T>> Add for Pair<T> {
        type Output = Self;

        fn add(self, other: Self) -> Self {
            Self { left: self.left + other.left, right: self.right + other.right }
        }
    }

    impl<T: Digest> Digest for Pair<T> {
        fn digest(self) -> u32 {
            (self.left, self.right).digest()
        }
    }

    pub fn lesser<T: PartialOrd>(a: T, b: T) -> T {
        if b < a { b } else { a }
    }

    pub fn iterate<T, const TIMES: usize>(mut value: T, mut step: impl FnMut(T) -> T) -> T {
        for _ in 0..TIMES {
            value = step(value);
        }
        value
    }
}
