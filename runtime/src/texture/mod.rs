//! Textures, their formats, and how to sample them.

pub(crate) mod formats;
mod image;
mod sampler;

use std::fmt;
use std::marker::PhantomData;

use bytemuck::Pod;

pub use self::formats::markers::*;
pub(crate) use self::image::Description;
use self::image::{Image, Levels};
pub use self::sampler::{AddressMode, FilterMode, Sampler};
use crate::kernel::{Launch, Resource};
use crate::layout::{TextureFormat, TextureShape};
use crate::platform::block_on;
use crate::sync::Patience;
use crate::{Error, Gpu};

/// A texel format: one of the types of this module. It is sealed.
///
/// ```
/// use laneguard::texture::{Format, R32Float, Rgba8Unorm};
/// use laneguard::{Error, Gpu};
///
/// fn blank_texel<F: Format>(gpu: &Gpu) -> Result<F::Texel, Error> {
///     Ok(gpu.texture::<F>(1, 1)?.read()?[0])
/// }
///
/// let gpu = Gpu::new()?;
/// assert_eq!(blank_texel::<Rgba8Unorm>(&gpu)?, [0u8; 4]);
/// assert_eq!(blank_texel::<R32Float>(&gpu)?, 0.0);
/// # Ok::<(), laneguard::Error>(())
/// ```
pub trait Format: formats::Sealed + 'static {
    /// What a kernel loads and stores.
    type Value: Copy;
    /// What the host reads and writes.
    type Texel: Pod + Send + Sync;
    /// The format's name in a [`Layout`](crate::layout::Layout).
    const FORMAT: TextureFormat;
}

/// A format whose texels can be blended: all but those of integers.
#[diagnostic::on_unimplemented(
    message = "a texture of `{Self}` cannot be sampled",
    note = "integers cannot be blended; `load` the texel, or use a format of floats"
)]
pub trait Filterable: Format {}

impl Filterable for Rgba8Unorm {}
impl Filterable for Rgba8UnormSrgb {}
impl Filterable for Rgba16Float {}
impl Filterable for Rgba32Float {}
impl Filterable for R32Float {}

/// A 2-D image on the device. A kernel takes it as `&Texture<F>` or `&mut Texture<F>`.
///
/// The host reads and writes its texels row by row from the top, with no padding.
///
/// ```
/// use laneguard::prelude::*;
/// use laneguard::texture::R32Uint;
///
/// #[kernel(workgroup_size = (8, 8))]
/// fn transpose(t: Thread, input: &Texture<R32Uint>, output: &mut Texture<R32Uint>) {
///     let Dim3 { x, y, .. } = t.global_id();
///     if x < output.width() && y < output.height() {
///         output.store(x, y, input.load(y, x));
///     }
/// }
///
/// let gpu = Gpu::new()?;
/// let input = gpu.upload_texture::<R32Uint>(3, 2, &[1, 2, 3, 4, 5, 6])?;
/// let mut output = gpu.texture::<R32Uint>(2, 3)?;
/// transpose(gpu.threads((2, 3)), &input, &mut output)?;
/// assert_eq!(output.read()?, [1, 4, 2, 5, 3, 6]);
/// # Ok::<(), laneguard::Error>(())
/// ```
pub struct Texture<F> {
    format: PhantomData<fn() -> F>,
    image: Image,
}

/// A 3-D grid of texels on the device, which is filtered along all three axes.
///
/// The host reads and writes it slice by slice, each laid out as a [`Texture`].
///
/// ```
/// use laneguard::glam::Vec3;
/// use laneguard::prelude::*;
///
/// #[kernel(workgroup_size = 1, workgroups = 1)]
/// fn middle(_t: Thread, density: &Texture3d<R32Float>, out: &mut f32) {
///     *out = density.sample(Vec3::splat(0.5));
/// }
///
/// let gpu = Gpu::new()?;
/// let (density, mut out) = (gpu.upload_texture_3d(1, 1, 2, &[2.0, 4.0])?, gpu.zeroed(1)?);
/// middle(gpu.threads(1), &density, &mut out)?;
/// assert_eq!(out.read()?, [3.0]);
/// # Ok::<(), laneguard::Error>(())
/// ```
pub struct Texture3d<F> {
    format: PhantomData<fn() -> F>,
    image: Image,
}

/// 2-D images of one size on the device, among which a kernel chooses by index.
///
/// The host reads and writes it layer by layer, each laid out as a [`Texture`].
///
/// ```
/// use laneguard::glam::Vec2;
/// use laneguard::prelude::*;
///
/// #[kernel(workgroup_size = 2)]
/// fn middles(t: Thread, images: &TextureArray<R32Float>, out: &mut [f32]) {
///     out[t.global_index()] = images.sample(Vec2::splat(0.5), t.global_index());
/// }
///
/// let gpu = Gpu::new()?;
/// let images = gpu.upload_texture_array(2, 1, 2, &[1.0, 3.0, 10.0, 30.0])?;
/// let mut out = gpu.zeroed(2)?;
/// middles(gpu.threads(2), &images, &mut out)?;
/// assert_eq!(out.read()?, [2.0, 20.0]);
/// # Ok::<(), laneguard::Error>(())
/// ```
pub struct TextureArray<F> {
    format: PhantomData<fn() -> F>,
    image: Image,
}

/// Defines the host's side of one shape of texture, whose third axis may have a name.
macro_rules! host_side {
    ($name:ident, $shape:ident $(by $third:ident)?: $new:ident, $upload:ident, $mipmapped:ident, $wrap:ident) => {
        impl Gpu {
            #[doc = concat!("A [`", stringify!($name), "`] whose texels are all zero.")]
            ///
            /// # Errors
            ///
            /// [`Error::Limit`] if a side is longer than the device allows, and
            /// [`Error::OutOfMemory`] if there is no room for it.
            pub fn $new<F: Format>(
                &self, width: usize, height: usize $(, $third: usize)?
            ) -> Result<$name<F>, Error> {
                let size = [width, height, 1 $(* $third)?];
                Image::new(self, $name::<F>::KIND, size, Levels::One).map($name::of)
            }

            #[doc = concat!("A [`", stringify!($name), "`] with a copy of `texels`.")]
            ///
            /// # Errors
            ///
            #[doc = concat!("As [`Self::", stringify!($new), "`], and [`Error::Length`] unless")]
            /// `texels` fills it exactly.
            pub fn $upload<F: Format>(
                &self, width: usize, height: usize $(, $third: usize)?, texels: &[F::Texel],
            ) -> Result<$name<F>, Error> {
                let mut texture = self.$new(width, height $(, $third)?)?;
                texture.write(texels)?;
                Ok(texture)
            }

            #[doc = concat!("A [`", stringify!($name), "`] with every mip level, all zero.")]
            /// Each level has half the sides of the one before, rounded down but at least 1. The
            /// layers of an array stay as many.
            ///
            /// # Errors
            ///
            #[doc = concat!("As [`Self::", stringify!($new), "`].")]
            pub fn $mipmapped<F: Format>(
                &self, width: usize, height: usize $(, $third: usize)?
            ) -> Result<$name<F>, Error> {
                let size = [width, height, 1 $(* $third)?];
                Image::new(self, $name::<F>::KIND, size, Levels::All).map($name::of)
            }

            #[doc = concat!("Uses a texture of this `Gpu`'s device as a [`", stringify!($name), "`],")]
            /// with all its mip levels and without a copy.
            ///
            /// It needs the usage `TEXTURE_BINDING` for kernels to read it and `STORAGE_BINDING` for
            /// them to write it, and `COPY_SRC` and `COPY_DST` for the host to. Work on it is
            /// submitted at once, so it keeps its order with your own submissions.
            ///
            /// # Errors
            ///
            /// [`Error::Unsupported`] on the simulator, for another format or shape, or unless it has
            /// one sample.
            pub fn $wrap<F: Format>(&self, texture: wgpu::Texture) -> Result<$name<F>, Error> {
                Image::wrap(self, $name::<F>::KIND, texture).map($name::of)
            }
        }

        impl<F: Format> $name<F> {
            const KIND: (TextureFormat, TextureShape) = (F::FORMAT, TextureShape::$shape);

            fn of(image: Image) -> Self {
                Self { format: PhantomData, image }
            }

            /// Texels in a row.
            pub fn width(&self) -> usize {
                self.image.size()[0]
            }

            /// The number of rows.
            pub fn height(&self) -> usize {
                self.image.size()[1]
            }

            $(
                /// Its size along the third axis.
                pub fn $third(&self) -> usize {
                    self.image.size()[2]
                }
            )?

            /// The number of mip levels. A kernel that takes it by `&mut` sees only the first.
            pub fn levels(&self) -> usize {
                self.image.levels.len()
            }

            /// On the host, one mip level as a texture that shares its texels with this one. A launch
            /// may read some levels while it writes others.
            ///
            /// # Errors
            ///
            /// [`Error::Range`] if there is no such level.
            pub fn level(&self, level: usize) -> Result<Self, Error> {
                self.image.level(level).map(Self::of)
            }

            /// The `Gpu` that holds the texels.
            pub fn gpu(&self) -> &Gpu {
                &self.image.allocation.gpu
            }

            /// The wgpu texture with all its levels, for a render pass or any other use. One that was
            /// created as [`Rgba8UnormSrgb`] is `Rgba8Unorm`, and allows views in sRGB.
            ///
            /// This submits the queued work, and from now on work on this texture is submitted at
            /// once, so it keeps its order with your own submissions.
            ///
            /// # Errors
            ///
            /// [`Error::Unsupported`] on the simulator.
            pub fn as_wgpu(&self) -> Result<&wgpu::Texture, Error> {
                self.gpu().hardware("give out a wgpu texture")?.share(&self.image.allocation)?;
                Ok(self.image.allocation.texture())
            }

            /// Waits for the queued work and returns the texels of the first level.
            ///
            /// # Errors
            ///
            /// The failure of a launch that the texels depend on, once. For a wrapped texture without
            /// `COPY_SRC`, [`Error::Unsupported`].
            pub fn read(&self) -> Result<Vec<F::Texel>, Error> {
                let (offset, count) = self.image.texels();
                block_on("read_async", self.image.allocation.read_vec(offset, count, Patience::Block))
            }

            /// [`read`](Self::read), which never blocks.
            pub async fn read_async(&self) -> Result<Vec<F::Texel>, Error> {
                let (offset, count) = self.image.texels();
                self.image.allocation.read_vec(offset, count, Patience::Suspend).await
            }

            /// Replaces all the texels of the first level, after the work queued so far.
            ///
            /// # Errors
            ///
            /// [`Error::Length`] unless `texels` fills it exactly, and [`Error::Unsupported`] for a
            /// wrapped texture without `COPY_DST`.
            pub fn write(&mut self, texels: &[F::Texel]) -> Result<(), Error> {
                block_on("write_async", self.image.write(bytemuck::cast_slice(texels), texels.len(), Patience::Block))
            }

            /// [`write`](Self::write), which never blocks.
            pub async fn write_async(&mut self, texels: &[F::Texel]) -> Result<(), Error> {
                self.image.write(bytemuck::cast_slice(texels), texels.len(), Patience::Suspend).await
            }
        }

        #[doc(hidden)]
        impl<'a, F: Format> Resource<'a> for &'a $name<F> {
            fn pass_to(self, launch: &mut Launch<'a>) {
                self.image.bind(launch, false);
            }
        }

        #[doc(hidden)]
        impl<'a, F: Format> Resource<'a> for &'a mut $name<F> {
            fn pass_to(self, launch: &mut Launch<'a>) {
                self.image.bind(launch, true);
            }
        }

        impl<F: Format> fmt::Debug for $name<F> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}<{:?}> of {}", stringify!($name), F::FORMAT, self.image)
            }
        }
    };
}

host_side!(Texture, D2: texture, upload_texture, mipmapped_texture, wrap_texture);
host_side!(Texture3d, D3 by depth: texture_3d, upload_texture_3d, mipmapped_texture_3d, wrap_texture_3d);
host_side!(TextureArray, D2Array by layers:
    texture_array, upload_texture_array, mipmapped_texture_array, wrap_texture_array);
