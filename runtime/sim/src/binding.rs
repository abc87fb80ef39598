//! The memory that a run works on.

pub use laneguard_interface::{TextureFormat, TextureShape};

/// A buffer or a texture, and the place where the shader expects it.
#[derive(Debug)]
#[must_use = "a binding does nothing until it is passed to a run"]
pub struct Binding<'a> {
    pub(crate) slot: naga::ResourceBinding,
    pub(crate) words: Words<'a>,
    pub(crate) texture: Option<Texture>,
}

#[derive(Debug)]
pub(crate) enum Words<'a> {
    Read(&'a [u32]),
    ReadWrite(&'a mut [u32]),
}

impl<'a> Binding<'a> {
    /// A uniform or read-only storage buffer at `binding` of group 0.
    pub fn read(binding: u32, words: &'a [u32]) -> Self {
        Self::new(binding, Words::Read(words))
    }

    /// A storage buffer at `binding` of group 0, which the shader may write.
    pub fn read_write(binding: u32, words: &'a mut [u32]) -> Self {
        Self::new(binding, Words::ReadWrite(words))
    }

    /// Makes the words the texels of a texture, with no padding: row after row, then slice after slice
    /// or layer after layer, then mip level after mip level.
    pub fn texture(self, texture: Texture) -> Self {
        Self { texture: Some(texture), ..self }
    }

    /// Moves the binding to another bind group.
    pub fn in_group(mut self, group: u32) -> Self {
        self.slot.group = group;
        self
    }

    fn new(binding: u32, words: Words<'a>) -> Self {
        Self { slot: naga::ResourceBinding { group: 0, binding }, words, texture: None }
    }
}

/// The size and format of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Texture {
    /// Texels in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// Slices or layers.
    pub depth: u32,
    /// Mip levels.
    pub levels: u32,
    /// What its axes are.
    pub shape: TextureShape,
    /// How a texel is stored.
    pub format: TextureFormat,
}

impl Texture {
    /// A texture of `height` rows of `width` texels.
    pub const fn new(width: u32, height: u32, format: TextureFormat) -> Self {
        Self { width, height, depth: 1, levels: 1, shape: TextureShape::D2, format }
    }

    /// Makes it a 3-D texture of `depth` slices, or an array of that many layers.
    #[must_use]
    pub const fn with_depth(self, shape: TextureShape, depth: u32) -> Self {
        Self { shape, depth, ..self }
    }

    /// Gives it this many mip levels.
    #[must_use]
    pub const fn with_levels(self, levels: u32) -> Self {
        Self { levels, ..self }
    }

    pub(crate) fn size(self) -> [u32; 3] {
        [self.width, self.height, self.depth]
    }

    /// The texels before a mip level. If it has no such level, all of them.
    pub(crate) fn texels_before(self, level: u32) -> u64 {
        self.shape.texels(self.size(), level.min(self.levels))
    }
}
