//! How a kernel reads between texels.

/// How to turn a position into a value: a plain value, which can be a constant or a kernel's
/// parameter. A constant costs least, as only its own modes are compiled.
///
/// ```
/// use laneguard::glam::vec2;
/// use laneguard::prelude::*;
/// use laneguard::texture::{AddressMode, Sampler};
///
/// #[kernel(workgroup_size = 1, workgroups = 1)]
/// fn left_edge(_t: Thread, image: &Texture<R32Float>, sampler: Sampler, out: &mut f32) {
///     *out = image.sample_with(sampler, vec2(0.0, 0.5));
/// }
///
/// let gpu = Gpu::new()?;
/// let (image, mut out) = (gpu.upload_texture(2, 1, &[1.0, 3.0])?, gpu.zeroed(1)?);
/// left_edge(gpu.threads(1), &image, Sampler::LINEAR.address(AddressMode::Repeat), &mut out)?;
/// assert_eq!(out.read()?, [2.0]);
/// # Ok::<(), laneguard::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// Between texels, and between mip levels.
    pub filter: FilterMode,
    /// Past the left and right edges.
    pub u: AddressMode,
    /// Past the top and bottom edges.
    pub v: AddressMode,
    /// Past the first and last slices of a 3-D texture.
    pub w: AddressMode,
}

impl Sampler {
    /// Blends the texels around a position, and clamps at the edges. This is what `sample` uses.
    pub const LINEAR: Self = Self { filter: FilterMode::Linear, ..Self::NEAREST };

    /// Takes the texel that a position lies in, and clamps at the edges.
    pub const NEAREST: Self = Self {
        filter: FilterMode::Nearest,
        u: AddressMode::ClampToEdge,
        v: AddressMode::ClampToEdge,
        w: AddressMode::ClampToEdge,
    };

    /// The same filter, with this mode on every axis.
    #[must_use]
    pub const fn address(self, mode: AddressMode) -> Self {
        Self { filter: self.filter, u: mode, v: mode, w: mode }
    }
}

// The variants of these enums are in the same order in the compiler's `library/texture.rs`.

/// What a [`Sampler`] gives between the centres of texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FilterMode {
    /// The nearest texel of the nearest mip level.
    Nearest,
    /// A blend of the two nearest texels along each axis, in the two nearest mip levels.
    Linear,
}

/// What a [`Sampler`] finds outside the texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AddressMode {
    /// The texel at the edge.
    ClampToEdge,
    /// Copies of the texture.
    Repeat,
    /// Copies of the texture, of which every other one is reversed.
    MirrorRepeat,
    /// Zero in every channel.
    ClampToBorder,
}
