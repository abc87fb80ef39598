//! Runs a list of expressions on the device and on the host, and compares their digests.

use crate::support::launched;
use laneguard::bytemuck::Pod;
use laneguard::prelude::*;
use std::fmt::Debug;

#[gpu]
pub mod digest {
    use core::cmp::Ordering;
    use laneguard::glam::{DVec3, IVec3, Mat2, Mat3, Mat4, Quat, UVec2, Vec2, Vec3, Vec4};

    /// A word that is equal for equal values. All NaNs are equal, and so are the two zeros.
    pub trait Exact {
        fn exact(self) -> u32;
    }

    pub fn mix(a: u32, b: u32) -> u32 {
        (a.rotate_left(5) ^ b).wrapping_mul(0x9e37_79b1).wrapping_add(1)
    }

    /// A digest of the items, in order, as a `for` loop sees them.
    pub fn each<T: Exact>(items: impl IntoIterator<Item = T>) -> u32 {
        let mut digest = 0;
        for item in items {
            digest = mix(digest, item.exact());
        }
        digest
    }

    impl Exact for bool {
        fn exact(self) -> u32 {
            self as u32
        }
    }

    impl Exact for u8 {
        fn exact(self) -> u32 {
            self as u32
        }
    }

    impl Exact for i8 {
        fn exact(self) -> u32 {
            self as u32
        }
    }

    impl Exact for u16 {
        fn exact(self) -> u32 {
            self as u32
        }
    }

    impl Exact for i16 {
        fn exact(self) -> u32 {
            self as u32
        }
    }

    impl Exact for i32 {
        fn exact(self) -> u32 {
            self as u32
        }
    }

    impl Exact for usize {
        fn exact(self) -> u32 {
            self as u32
        }
    }

    impl Exact for Ordering {
        fn exact(self) -> u32 {
            self as u32
        }
    }

    impl Exact for u32 {
        fn exact(self) -> u32 {
            self
        }
    }

    impl Exact for u64 {
        fn exact(self) -> u32 {
            mix((self >> 32) as u32, self as u32)
        }
    }

    impl Exact for i64 {
        fn exact(self) -> u32 {
            (self as u64).exact()
        }
    }

    impl Exact for f32 {
        fn exact(self) -> u32 {
            if self.is_nan() {
                u32::MAX
            } else if self.to_bits() << 1 == 0 {
                0
            } else {
                self.to_bits()
            }
        }
    }

    impl Exact for f64 {
        fn exact(self) -> u32 {
            if self.is_nan() {
                u32::MAX
            } else if self.to_bits() << 1 == 0 {
                0
            } else {
                self.to_bits().exact()
            }
        }
    }

    impl<T: Exact + Copy> Exact for &T {
        fn exact(self) -> u32 {
            (*self).exact()
        }
    }

    impl<T: Exact + Copy> Exact for &[T] {
        fn exact(self) -> u32 {
            each(self)
        }
    }

    impl<T: Exact, const N: usize> Exact for [T; N] {
        fn exact(self) -> u32 {
            each(self)
        }
    }

    impl<A: Exact, B: Exact> Exact for (A, B) {
        fn exact(self) -> u32 {
            mix(self.0.exact(), self.1.exact())
        }
    }

    impl<T: Exact> Exact for Option<T> {
        fn exact(self) -> u32 {
            match self {
                Some(value) => mix(1, value.exact()),
                None => 0,
            }
        }
    }

    impl<T: Exact, E: Exact> Exact for Result<T, E> {
        fn exact(self) -> u32 {
            match self {
                Ok(value) => mix(1, value.exact()),
                Err(error) => mix(2, error.exact()),
            }
        }
    }

    impl Exact for IVec3 {
        fn exact(self) -> u32 {
            self.to_array().exact()
        }
    }

    impl Exact for UVec2 {
        fn exact(self) -> u32 {
            self.to_array().exact()
        }
    }

    /// A float that is close for close values: a sum with a different weight for each part.
    pub trait Close: Sized {
        fn blend(self) -> f32;

        fn close(self) -> u32 {
            self.blend().to_bits()
        }
    }

    impl Close for f32 {
        fn blend(self) -> f32 {
            self
        }
    }

    impl Close for bool {
        fn blend(self) -> f32 {
            f32::from(self)
        }
    }

    impl<A: Close, B: Close> Close for (A, B) {
        fn blend(self) -> f32 {
            self.0.blend() + 0.77 * self.1.blend()
        }
    }

    impl<T: Close> Close for Option<T> {
        fn blend(self) -> f32 {
            self.map_or(-99.0, T::blend)
        }
    }

    impl<const N: usize> Close for [f32; N] {
        fn blend(self) -> f32 {
            self.into_iter().fold(0.0, |total, part| 0.83 * total + part)
        }
    }

    impl Close for Vec2 {
        fn blend(self) -> f32 {
            self.to_array().blend()
        }
    }

    impl Close for Vec3 {
        fn blend(self) -> f32 {
            self.to_array().blend()
        }
    }

    impl Close for Vec4 {
        fn blend(self) -> f32 {
            self.to_array().blend()
        }
    }

    impl Close for Quat {
        fn blend(self) -> f32 {
            self.to_array().blend()
        }
    }

    impl Close for Mat2 {
        fn blend(self) -> f32 {
            self.to_cols_array().blend()
        }
    }

    impl Close for Mat3 {
        fn blend(self) -> f32 {
            self.to_cols_array().blend()
        }
    }

    impl Close for Mat4 {
        fn blend(self) -> f32 {
            self.to_cols_array().blend()
        }
    }

    impl Close for DVec3 {
        fn blend(self) -> f32 {
            self.as_vec3().blend()
        }
    }
}

pub fn exact(host: u32, device: u32) -> bool {
    host == device
}

pub fn close(host: u32, device: u32) -> bool {
    let (host, device) = (f32::from_bits(host), f32::from_bits(device));
    let near = host.is_finite() && (host - device).abs() <= 1e-3 * host.abs().max(1.0);
    near || host == device || (host.is_nan() && device.is_nan())
}

/// Every pair of `values`.
pub fn pairs<T: Copy>(values: &[T]) -> Vec<[T; 2]> {
    values.iter().flat_map(|&a| values.iter().map(move |&b| [a, b])).collect()
}

/// Seeded rows of random values.
pub fn rows<T, const N: usize>(mut make: impl FnMut(&mut fastrand::Rng) -> T) -> Vec<[T; N]> {
    let mut random = fastrand::Rng::with_seed(7);
    (0..48).map(|_| std::array::from_fn(|_| make(&mut random))).collect()
}

/// The best adapter, and the simulator.
pub fn devices() -> [Gpu; 2] {
    [crate::support::gpu(), Gpu::simulator()]
}

pub fn compare<I: Pod + Debug, const N: usize>(
    expressions: [&str; N],
    inputs: &[I],
    agree: fn(u32, u32) -> bool,
    on_host: fn(I) -> [u32; N],
    launch: impl Fn(&Gpu, &Buffer<I>, &mut Buffer<[u32; N]>) -> Result<(), laneguard::Error>,
) {
    let mut faults = Vec::new();
    for (gpu, name) in devices().iter().zip(["adapter", "simulator"]) {
        let mut digests = gpu.zeroed(inputs.len()).unwrap();
        if !launched(gpu, launch(gpu, &gpu.upload(inputs).unwrap(), &mut digests)) {
            continue;
        }
        let digests = digests.read().unwrap();
        let expected: Vec<_> = inputs.iter().map(|&input| on_host(input)).collect();
        for (column, expression) in expressions.iter().enumerate() {
            let both = |row: usize| (expected[row][column], digests[row][column]);
            if let Some(row) = (0..inputs.len()).find(|&row| !agree(both(row).0, both(row).1)) {
                let (input, (host, device)) = (inputs[row], both(row));
                faults.push(format!(
                    "`{expression}` of {input:?}: host {host:#x}, {name} {device:#x}"
                ));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// A test that each expression is `exact` or `close` to the host's, for each of `$inputs`.
macro_rules! agree {
    (
        $name:ident $(using $($module:ident)::+)?, $digest:ident, $inputs:expr,
        |$pattern:tt: $input:ty| { $($setup:tt)* } [$($expression:expr),* $(,)?]
    ) => {
        agree!(@counted $name $($($module)::+)?, $digest, $inputs, $pattern, $input, { $($setup)* } $($expression, 1;)*);
    };
    (
        @counted $name:ident $($($module:ident)::+)?, $digest:ident, $inputs:expr, $pattern:tt, $input:ty,
        { $($setup:tt)* } $($expression:expr, $one:tt;)*
    ) => {
        #[laneguard::gpu]
        mod $name {
            use crate::library::harness::digest::*;
            use laneguard::prelude::*;
            $(use $($module)::+::*;)?

            const COUNT: usize = 0 $(+ $one)*;

            pub fn digests(input: $input) -> [u32; COUNT] {
                let $pattern = input;
                $($setup)*
                [$($expression.$digest()),*]
            }

            #[kernel(workgroup_size = 16)]
            pub fn run(t: Thread, inputs: &[$input], out: &mut [[u32; COUNT]]) {
                let i = t.global_index();
                if i < inputs.len() {
                    out[i] = digests(inputs[i]);
                }
            }
        }

        #[test]
        fn $name() {
            use crate::library::harness;
            harness::compare(
                [$(stringify!($expression)),*],
                &$inputs,
                harness::$digest,
                $name::digests,
                |gpu, inputs, out| $name::run(gpu.threads(inputs.len()), inputs, out),
            );
        }
    };
}
