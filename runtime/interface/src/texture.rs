//! The formats and shapes of textures.

use crate::Named;

/// Gives the table of texture formats to another macro. A row has the name that wgpu gives a
/// format, the format that it is [stored in](TextureFormat::stored), its [`Channel`] and how many of
/// them a texel has, the host's type for a texel, and the kernel's, which is a scalar or one of
/// glam's vectors.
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
            Rgba8Unorm in Rgba8Unorm: Unorm8 * 4, [u8; 4] => Vec4;
            /// Four `f16`, which a kernel sees as `f32`.
            Rgba16Float in Rgba16Float: Float16 * 4, [half::f16; 4] => Vec4;
            /// Four `f32`.
            Rgba32Float in Rgba32Float: Float32 * 4, [f32; 4] => Vec4;
            /// One `f32`.
            R32Float in R32Float: Float32 * 1, f32 => f32;
            /// One `u32`.
            R32Uint in R32Uint: Uint32 * 1, u32 => u32;
            /// One `i32`.
            R32Sint in R32Sint: Sint32 * 1, i32 => i32;
            /// Red, green and blue bytes in sRGB, which a kernel sees as linear numbers from 0 to 1,
            /// and a linear alpha byte.
            Rgba8UnormSrgb in Rgba8Unorm: Srgb8 * 4, [u8; 4] => Vec4;
        }
    };
}

macro_rules! define_format {
    ($($(#[$doc:meta])* $name:ident in $stored:ident: $channel:ident * $count:literal, $texel:ty => $value:ident;)*) => {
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

            /// The format through which a shader writes it. No device stores sRGB by itself.
            #[doc(hidden)]
            pub const fn stored(self) -> Self {
                [$(Self::$stored),*][self as usize]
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
    /// The same through sRGB's curve, unless it is alpha.
    Srgb8,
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
            Self::Unorm8 | Self::Srgb8 => 8,
            Self::Float16 => 16,
            Self::Float32 | Self::Uint32 | Self::Sint32 => 32,
        }
    }
}

named_enum! {
    /// What the axes of a texture are.
    #[non_exhaustive]
    pub enum TextureShape {
        /// A width and a height.
        D2,
        /// A width, a height and a depth.
        D3,
        /// Layers, each with the same width and height.
        D2Array,
    }
}

impl TextureShape {
    /// The sides of a mip level, from those of the first. The third is the depth or the layers.
    #[doc(hidden)]
    pub fn level_size(self, size: [u32; 3], level: u32) -> [u32; 3] {
        let mut sides = size.map(|side| side.checked_shr(level).unwrap_or(0).max(side.min(1)));
        if self != Self::D3 {
            sides[2] = size[2];
        }
        sides
    }

    /// The texels in the first `levels` mip levels together.
    #[doc(hidden)]
    pub fn texels(self, size: [u32; 3], levels: u32) -> u64 {
        let volume = |level| self.level_size(size, level).map(u64::from).into_iter();
        (0..levels)
            .map(|level| volume(level).fold(1, u64::saturating_mul))
            .fold(0, u64::saturating_add)
    }
}
