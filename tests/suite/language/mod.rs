//! Kernels mean what their Rust says.

/// Tests functions from `u32` to `u32` of the `#[gpu] mod` that it makes: each must give on the
/// device what it gives on the host.
macro_rules! same_on_device {
    ($($name:ident),* => $($item:item)*) => {
        #[laneguard::gpu]
        #[allow(clippy::all, reason = "the tests spell out what Clippy would shorten")]
        mod subject {
            use laneguard::prelude::*;

            $($item)*

            #[kernel(workgroup_size = 64)]
            pub fn run(t: Thread, which: u32, values: &mut [u32]) {
                let (i, mut position) = (t.global_index(), 0);
                if i < values.len() {
                    $(
                        position += 1;
                        if which == position {
                            values[i] = $name(values[i]);
                        }
                    )*
                }
            }
        }

        $(
            #[test]
            fn $name() {
                let inputs: Vec<u32> = (0..100).chain((1..100u32).map(|i| i.wrapping_mul(0x9e37_79b9))).chain([u32::MAX]).collect();
                let which = 1 + NAMES.iter().position(|name| *name == stringify!($name)).unwrap() as u32;
                let gpu = crate::support::gpu();
                let mut values = gpu.upload(&inputs).unwrap();
                subject::run(gpu.threads(inputs.len()), which, &mut values).unwrap();
                for (input, got) in inputs.iter().zip(values.read().unwrap()) {
                    assert_eq!(got, subject::$name(*input), "for {input}");
                }
            }
        )*

        const NAMES: &[&str] = &[$(stringify!($name)),*];
    };
}

mod closures;
mod control;
mod data;
mod exactness;
mod generics;
mod layout;
mod long;
mod macros;
mod modules;
mod panics;
mod patterns;
#[allow(non_local_definitions, reason = "each test keeps its own `impl`s")]
mod resolution;
