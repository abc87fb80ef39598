//! The public types for the table of formats in `laneguard-interface`.

use laneguard_interface as interface;

/// Nothing outside the crate can name this.
pub trait Sealed {}

macro_rules! define_formats {
    ($($(#[$doc:meta])* $name:ident in $stored:ident: $channel:ident * $count:literal, $texel:ty => $value:ident;)*) => {
        /// The texel formats that kernels can use.
        ///
        /// ```
        /// use laneguard::layout::TextureFormat;
        /// use laneguard::wgpu;
        ///
        /// assert_eq!(TextureFormat::R32Uint.to_wgpu(), wgpu::TextureFormat::R32Uint);
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum TextureFormat { $($(#[$doc])* $name,)* }

        impl TextureFormat {
            /// wgpu's name for the format.
            pub fn to_wgpu(self) -> wgpu::TextureFormat {
                [$(wgpu::TextureFormat::$name),*][self as usize]
            }

            /// The format that a texture is created in, and that a shader writes it through.
            pub(crate) fn stored(self) -> Self {
                [$(Self::$stored),*][self as usize]
            }

            pub(crate) fn to_interface(self) -> interface::TextureFormat {
                [$(interface::TextureFormat::$name),*][self as usize]
            }
        }

        pub(crate) mod markers {
            use glam::*;

            $(
                $(#[$doc])*
                #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
                pub enum $name {}

                impl super::Sealed for $name {}

                impl crate::texture::Format for $name {
                    type Value = $value;
                    type Texel = $texel;
                    const FORMAT: super::TextureFormat = super::TextureFormat::$name;
                }
            )*
        }

        $(const _: () = assert!(size_of::<$texel>() == 4 * interface::TextureFormat::$name.words());)*
    };
}

interface::texture_formats!(define_formats);
