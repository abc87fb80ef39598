//! The formats of textures.

use crate::Named;

/// Gives the table of texture formats to another macro. A row has the name that wgpu and naga give
/// a format, its [`Channel`] and how many of them a texel has, the host's type for a texel, and the
/// kernel's, which is a scalar or one of glam's vectors.
///
/// A new format is a new row. Only if it needs a new [`Channel`] must the simulator learn of it.
///
/// `laneguard::layout::TextureFormat` is made from this table and is not a re-export, since it has
/// a method that returns a type of wgpu's.
#[macro_export]
macro_rules! texture_formats {
    ($reader:ident) => {
        $reader! {
            /// Red, green, blue and alpha bytes, which a kernel sees as numbers from 0 to 1.
            Rgba8Unorm: Unorm8 * 4, [u8; 4] => Vec4;
            /// Four `f16`, which a kernel sees as `f32`.
            Rgba16Float: Float16 * 4, [half::f16; 4] => Vec4;
            /// Four `f32`.
            Rgba32Float: Float32 * 4, [f32; 4] => Vec4;
            /// One `f32`.
            R32Float: Float32 * 1, f32 => f32;
            /// One `u32`.
            R32Uint: Uint32 * 1, u32 => u32;
            /// One `i32`.
            R32Sint: Sint32 * 1, i32 => i32;
        }
    };
}

macro_rules! define_format {
    ($($(#[$doc:meta])* $name:ident: $channel:ident * $count:literal, $texel:ty => $value:ident;)*) => {
        named_enum! {
            /// How a texel is stored. Channels are in order from the lowest bits of the first word.
            #[non_exhaustive]
            pub enum TextureFormat { $($(#[$doc])* $name,)* }
        }

        impl TextureFormat {
            /// How each channel is stored, and how many a texel has.
            #[doc(hidden)]
            pub const fn channels(self) -> (Channel, usize) {
                [$((Channel::$channel, $count)),*][self as usize]
            }
        }
    };
}

texture_formats!(define_format);

impl TextureFormat {
    /// The format that a kernel's source calls `name`.
    #[doc(hidden)]
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| format.name() == name)
    }

    /// The number of `u32` words in a texel.
    pub const fn words(self) -> usize {
        let (channel, count) = self.channels();
        channel.bits() * count / 32
    }
}

/// How one channel of a texel is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    /// A byte that stands for a number from 0 to 1.
    Unorm8,
    /// An `f16`.
    Float16,
    /// An `f32`.
    Float32,
    /// A `u32`.
    Uint32,
    /// An `i32`.
    Sint32,
}

impl Channel {
    /// Its size.
    pub const fn bits(self) -> usize {
        match self {
            Self::Unorm8 => 8,
            Self::Float16 => 16,
            Self::Float32 | Self::Uint32 | Self::Sint32 => 32,
        }
    }
}
