//! Optional abilities of a device.

use std::fmt;

macro_rules! define_feature {
    ($($(#[$doc:meta])* $name:ident: $flag:ident $(| $more:ident)*, $what:literal;)*) => {
        /// An ability that only some devices have. See [`Gpu::has`](crate::Gpu::has).
        ///
        /// ```
        /// use laneguard::{Error, Feature, prelude::*};
        ///
        /// #[kernel(workgroup_size = 1, workgroups = 1)]
        /// fn double(_t: Thread, value: &mut f64) {
        ///     *value *= 2.0;
        /// }
        ///
        /// let gpu = Gpu::builder().without(Feature::F64).build()?;
        /// assert!(!gpu.has(Feature::F64));
        /// let launch = double(gpu.threads(1), &mut gpu.upload(&[1.0])?);
        /// assert!(matches!(launch, Err(Error::MissingFeature { feature: Feature::F64, .. })));
        /// # Ok::<(), laneguard::Error>(())
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Feature { $($(#[$doc])* $name,)* }

        impl Feature {
            /// Every feature.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// What to request of wgpu to get this feature on a device of your own.
            pub fn to_wgpu(self) -> wgpu::Features {
                [$(wgpu::Features::$flag $(| wgpu::Features::$more)*),*][self as usize]
            }
        }

        impl fmt::Display for Feature {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str([$(concat!($what, " (wgpu's ", stringify!($flag), ")")),*][*self as usize])
            }
        }
    };
}

laneguard_interface::features!(define_feature);
