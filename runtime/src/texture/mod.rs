//! 2-D textures and their formats.

pub(crate) mod formats;

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use bytemuck::Pod;
use pollster::block_on;

pub use self::formats::markers::*;
use crate::gpu::Engine;
use crate::kernel::{Launch, Resource};
use crate::launch::dispatch::Binding;
use crate::layout::{Access, ParameterKind, TextureFormat};
use crate::memory::{Allocation, Storage};
use crate::sync::Patience;
use crate::{Error, Gpu, Limit};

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
    allocation: Arc<Allocation>,
    width: usize,
    height: usize,
}

impl Gpu {
    /// A texture whose texels are all zero.
    ///
    /// # Errors
    ///
    /// [`Error::Limit`] if a side is longer than the device allows, and [`Error::OutOfMemory`] if
    /// there is no room for it.
    pub fn texture<F: Format>(&self, width: usize, height: usize) -> Result<Texture<F>, Error> {
        let subject = format!("a {width} by {height} texture of {:?}", F::FORMAT);
        let most = self.limits().max_texture_dimension_2d;
        Limit::TextureSize.check(&subject, width.max(height) as u64, most)?;
        // wgpu has no empty textures.
        let sides = [width, height].map(|side| side.max(1) as u32);
        let bytes = u64::from(sides[0]) * u64::from(sides[1]) * size_of::<F::Texel>() as u64;
        let allocation = self.allocate_texture(&subject, bytes, || match self.engine() {
            Engine::Hardware(hardware) => {
                hardware.create_texture(&subject, sides, F::FORMAT, bytes)
            }
            Engine::Simulator(simulator) => simulator.create(&subject, bytes),
        })?;
        Ok(Texture { format: PhantomData, allocation, width, height })
    }

    /// A texture with a copy of `texels`.
    ///
    /// # Errors
    ///
    /// As [`texture`](Self::texture), and [`Error::Length`] unless there are `width * height`
    /// texels.
    pub fn upload_texture<F: Format>(
        &self,
        width: usize,
        height: usize,
        texels: &[F::Texel],
    ) -> Result<Texture<F>, Error> {
        let mut texture = self.texture(width, height)?;
        texture.write(texels)?;
        Ok(texture)
    }

    /// Uses the first mip level of a 2-D texture of this `Gpu`'s device, without a copy.
    ///
    /// It needs the usage `TEXTURE_BINDING` for kernels to read it and `STORAGE_BINDING` for them to
    /// write it, and `COPY_SRC` and `COPY_DST` for the host to. Work on it is submitted at once, so
    /// it keeps its order with your own submissions.
    ///
    /// ```
    /// use laneguard::texture::R32Uint;
    ///
    /// # let gpu = laneguard::Gpu::new()?;
    /// # if gpu.is_simulator() { return Ok(()) }
    /// let image = gpu.upload_texture::<R32Uint>(2, 1, &[4, 5])?;
    /// let raw: laneguard::wgpu::Texture = image.as_wgpu()?.clone();
    /// assert_eq!(gpu.wrap_texture::<R32Uint>(raw)?.read()?, [4, 5]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`] on the simulator, for another format, or unless it is 2-D with one
    /// layer and one sample.
    pub fn wrap_texture<F: Format>(&self, texture: wgpu::Texture) -> Result<Texture<F>, Error> {
        let view = self.hardware("wrap a wgpu texture")?.view_texture(&texture, F::FORMAT)?;
        let allocation = Allocation::wrap(self, Storage::Texture(view), 0);
        let (width, height) = (texture.width() as usize, texture.height() as usize);
        Ok(Texture { format: PhantomData, allocation, width, height })
    }
}

impl<F: Format> Texture<F> {
    /// Texels in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.height
    }

    /// The `Gpu` that holds the texels.
    pub fn gpu(&self) -> &Gpu {
        &self.allocation.gpu
    }

    /// The wgpu texture, for a render pass or any other use.
    ///
    /// This submits the queued work, and from now on work on this texture is submitted at once, so
    /// it keeps its order with your own submissions.
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`] on the simulator.
    pub fn as_wgpu(&self) -> Result<&wgpu::Texture, Error> {
        self.gpu().hardware("give out a wgpu texture")?.share(&self.allocation)?;
        Ok(self.allocation.texture_view().texture())
    }

    /// Waits for the queued work and returns the texels.
    ///
    /// # Errors
    ///
    /// The failure of a launch that the texels depend on, once. For a wrapped texture without
    /// `COPY_SRC`, [`Error::Unsupported`].
    pub fn read(&self) -> Result<Vec<F::Texel>, Error> {
        block_on(self.read_with(Patience::Block))
    }

    /// [`read`](Self::read), which never blocks.
    pub async fn read_async(&self) -> Result<Vec<F::Texel>, Error> {
        self.read_with(Patience::Suspend).await
    }

    async fn read_with(&self, patience: Patience) -> Result<Vec<F::Texel>, Error> {
        self.allocation.read_vec(0, self.width * self.height, patience).await
    }

    /// Replaces all the texels, after the work queued so far.
    ///
    /// ```
    /// # let gpu = laneguard::Gpu::new()?;
    /// let mut image = gpu.texture::<laneguard::texture::Rgba8Unorm>(2, 1)?;
    /// let (red, blue) = ([255, 0, 0, 255], [0, 0, 255, 255]);
    /// image.write(&[red, blue])?;
    /// assert_eq!(image.read()?, [red, blue]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Length`] unless there are `width * height` texels, and [`Error::Unsupported`] for a
    /// wrapped texture without `COPY_DST`.
    pub fn write(&mut self, texels: &[F::Texel]) -> Result<(), Error> {
        block_on(self.write_with(texels, Patience::Block))
    }

    /// [`write`](Self::write), which never blocks.
    pub async fn write_async(&mut self, texels: &[F::Texel]) -> Result<(), Error> {
        self.write_with(texels, Patience::Suspend).await
    }

    async fn write_with(&mut self, texels: &[F::Texel], patience: Patience) -> Result<(), Error> {
        let expected = self.width * self.height;
        Error::check_length("the data to write to a texture", expected, texels.len())?;
        self.allocation.write(0, bytemuck::cast_slice(texels), patience).await
    }

    fn bind<'a>(&'a self, launch: &mut Launch<'a>, mutable: bool) {
        launch.next(|launch, argument, kind| {
            let ParameterKind::Texture { access, size_offset, .. } = kind else {
                return Err(argument.mismatch());
            };
            let (name, allocation) = (argument.name, &*self.allocation);
            let writes = access != Access::Read;
            if writes && !mutable {
                return Err(argument.mismatch());
            }
            launch.gpu.check_owns(allocation, argument)?;
            launch.set_words(size_offset, &[self.width as u32, self.height as u32]);
            launch.bind(Binding { name, allocation, offset: 0, size: 0, viewed: 0..0, writes })
        });
    }
}

#[doc(hidden)]
impl<'a, F: Format> Resource<'a> for &'a Texture<F> {
    fn pass_to(self, launch: &mut Launch<'a>) {
        self.bind(launch, false);
    }
}

#[doc(hidden)]
impl<'a, F: Format> Resource<'a> for &'a mut Texture<F> {
    fn pass_to(self, launch: &mut Launch<'a>) {
        self.bind(launch, true);
    }
}

impl<F: Format> fmt::Debug for Texture<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Texture<{:?}> of {} by {}", F::FORMAT, self.width, self.height)
    }
}
