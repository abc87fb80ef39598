//! The memory that a run works on.

pub use laneguard_interface::TextureFormat;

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

    /// Makes the words the texels of a 2-D texture, row after row with no padding.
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

/// The size and format of a 2-D texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Texture {
    /// Texels in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// How a texel is stored.
    pub format: TextureFormat,
}

impl Texture {
    /// A texture of `height` rows of `width` texels.
    pub const fn new(width: u32, height: u32, format: TextureFormat) -> Self {
        Self { width, height, format }
    }
}
