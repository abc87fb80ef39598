//! Optional abilities of a device.

/// Gives the table of features to another macro. A row has a feature's name, its flags in
/// `wgpu::Features`, and what a message calls it.
///
/// `laneguard::Feature` is made from this table and is not a re-export, since it has a method that
/// returns a type of wgpu's.
#[macro_export]
macro_rules! features {
    ($reader:ident) => {
        $reader! {
            /// Operations across the threads of a subgroup.
            Subgroups: SUBGROUP, "subgroups";
            /// A native atomic add of `f32`. Without it, kernels use a compare-exchange loop.
            FloatAtomics: SHADER_FLOAT32_ATOMIC, "float atomics";
            /// Native `u64` and `i64`. Without it, kernels use pairs of words.
            Int64: SHADER_INT64, "u64 and i64";
            /// `AtomicU64` and `AtomicI64`.
            Int64Atomics: SHADER_INT64_ATOMIC_ALL_OPS | SHADER_INT64_ATOMIC_MIN_MAX, "64-bit atomics";
            /// `f64`.
            F64: SHADER_F64, "f64";
            /// Native `half::f16`. Without it, kernels compute in `f32` and round each result.
            F16: SHADER_F16, "f16";
            /// Arguments passed in the command stream. Without it, they go through a uniform buffer.
            Immediates: IMMEDIATES, "immediates";
            /// Timing on the device, for [`Gpu::profiler`](crate::Gpu::profiler).
            Timestamps: TIMESTAMP_QUERY, "timestamps";
        }
    };
}

macro_rules! define_feature {
    ($($(#[$doc:meta])* $name:ident: $($flag:ident)|+, $what:literal;)*) => {
        named_enum! {
            /// An ability that only some devices have.
            #[derive(PartialOrd, Ord)]
            pub enum Feature { $(#[doc = $what] $name,)* }
        }
    };
}

features!(define_feature);
