//! A texture of any format and shape.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::gpu::Engine;
use crate::kernel::Launch;
use crate::launch::dispatch::Binding;
use crate::layout::{Access, ParameterKind, TextureFormat, TextureShape};
use crate::memory::{Allocation, Storage};
use crate::sync::Patience;
use crate::{Error, Gpu, Limit};

#[derive(Clone, Copy)]
pub(crate) struct Description {
    pub format: TextureFormat,
    pub shape: TextureShape,
    /// The width, the height, and the depth or the layers.
    pub size: [u32; 3],
    pub levels: u32,
}

impl Description {
    /// wgpu has no empty textures.
    pub(crate) fn padded_size(&self) -> [u32; 3] {
        self.size.map(|side| side.max(1))
    }

    /// The bytes in the first `levels` mip levels.
    fn bytes(&self, levels: u32) -> u64 {
        let texel = 4 * self.format.to_interface().words() as u64;
        self.shape.texels(self.padded_size(), levels).saturating_mul(texel)
    }
}

/// How many mip levels a new texture gets.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Levels {
    One,
    /// Down to a single texel.
    All,
}

/// Some mip levels of an allocation.
pub(super) struct Image {
    pub allocation: Arc<Allocation>,
    whole: Description,
    pub levels: Range<u32>,
}

impl Image {
    pub(super) fn new(
        gpu: &Gpu,
        (format, shape): (TextureFormat, TextureShape),
        size: [usize; 3],
        levels: Levels,
    ) -> Result<Self, Error> {
        let (subject, limits) =
            (format!("a {} texture of {format:?}", Sides(shape, size)), gpu.limits());
        let [width, height, depth] = size.map(|side| side as u64);
        let mut longest = width.max(height);
        if shape == TextureShape::D3 {
            longest = longest.max(depth);
            Limit::Texture3dSize.check(&subject, longest, limits.max_texture_dimension_3d)?;
        } else {
            Limit::TextureSize.check(&subject, longest, limits.max_texture_dimension_2d)?;
            Limit::TextureLayers.check(&subject, depth, limits.max_texture_array_layers)?;
        }
        let levels =
            if levels == Levels::One || size.contains(&0) { 1 } else { longest.ilog2() + 1 };
        let whole = Description { format, shape, size: size.map(|side| side as u32), levels };
        let bytes = whole.bytes(levels);
        let allocation = gpu.allocate_texture(&subject, bytes, || match gpu.engine() {
            Engine::Hardware(hardware) => hardware.create_texture(&subject, &whole, bytes),
            Engine::Simulator(simulator) => simulator.create(&subject, bytes),
        })?;
        Ok(Self { allocation, whole, levels: 0..levels })
    }

    pub(super) fn wrap(
        gpu: &Gpu,
        (format, shape): (TextureFormat, TextureShape),
        texture: wgpu::Texture,
    ) -> Result<Self, Error> {
        let whole =
            gpu.hardware("wrap a wgpu texture")?.describe_texture(&texture, format, shape)?;
        let allocation =
            Allocation::wrap(gpu, Storage::Texture(texture), whole.bytes(whole.levels));
        Ok(Self { allocation, whole, levels: 0..whole.levels })
    }

    pub(super) fn level(&self, level: usize) -> Result<Self, Error> {
        let (end, len) = (level.saturating_add(1), self.levels.len());
        let first =
            self.levels.clone().nth(level).ok_or(Error::Range { start: level, end, len })?;
        Ok(Self { allocation: self.allocation.clone(), levels: first..first + 1, ..*self })
    }

    /// That of its first level.
    pub(super) fn size(&self) -> [usize; 3] {
        self.whole.shape.level_size(self.whole.size, self.levels.start).map(|side| side as usize)
    }

    /// Where its first level starts, in bytes, and how many texels that has.
    pub(super) fn texels(&self) -> (u64, usize) {
        (self.whole.bytes(self.levels.start), self.size().iter().product())
    }

    pub(super) async fn write(
        &self,
        bytes: &[u8],
        count: usize,
        patience: Patience,
    ) -> Result<(), Error> {
        let (offset, expected) = self.texels();
        Error::check_length("the data to write to a texture", expected, count)?;
        self.allocation.write(offset, bytes, patience).await
    }

    pub(super) fn bind<'a>(&'a self, launch: &mut Launch<'a>, mutable: bool) {
        launch.next(|launch, argument, kind| {
            let ParameterKind::Texture { access, format, shape, size_offset, .. } = kind else {
                return Err(argument.mismatch());
            };
            let (name, allocation, whole) = (argument.name, &*self.allocation, &self.whole);
            let writes = access != Access::Read;
            if (writes && !mutable)
                || (format.stored(), shape) != (whole.format.stored(), whole.shape)
            {
                return Err(argument.mismatch());
            }
            launch.gpu.check_owns(allocation, argument)?;
            let (first, count) =
                (self.levels.start, if writes { 1 } else { self.levels.len() as u32 });
            let [width, height, depth] = self.size().map(|side| side as u32);
            launch.set_words(size_offset, &[width, height, depth, count]);
            let viewed = whole.bytes(first)..whole.bytes(first + count);
            launch.bind(Binding {
                name,
                allocation,
                offset: first.into(),
                size: count.into(),
                viewed,
                writes,
                is_texture: true,
            })
        });
    }
}

struct Sides(TextureShape, [usize; 3]);

impl fmt::Display for Sides {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(shape, [width, height, depth]) = *self;
        write!(f, "{width} by {height}")?;
        if shape == TextureShape::D2 { Ok(()) } else { write!(f, " by {depth}") }
    }
}

impl fmt::Display for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Sides(self.whole.shape, self.size()).fmt(f)
    }
}
