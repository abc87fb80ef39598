//! Creates wgpu's textures, and the views through which kernels see them.

use std::fmt;
use std::ops::Range;

use laneguard_interface::Channel;
use wgpu::{BindingType, TextureUsages, TextureViewDimension};

use super::Hardware;
use crate::Error;
use crate::layout::{Access, TextureFormat, TextureShape};
use crate::memory::Storage;
use crate::sync::lock;
use crate::texture::Description;

fn view_dimension(shape: TextureShape) -> TextureViewDimension {
    match shape {
        TextureShape::D3 => TextureViewDimension::D3,
        TextureShape::D2Array => TextureViewDimension::D2Array,
        _ => TextureViewDimension::D2,
    }
}

pub(super) fn binding_type(
    access: Access,
    format: TextureFormat,
    shape: TextureShape,
) -> BindingType {
    let view_dimension = view_dimension(shape);
    if access == Access::Read {
        let sample_type = match format.to_interface().channels().0 {
            Channel::Uint32 => wgpu::TextureSampleType::Uint,
            Channel::Sint32 => wgpu::TextureSampleType::Sint,
            _ => wgpu::TextureSampleType::Float { filterable: false },
        };
        return BindingType::Texture { sample_type, view_dimension, multisampled: false };
    }
    let access = match access {
        Access::Write => wgpu::StorageTextureAccess::WriteOnly,
        _ => wgpu::StorageTextureAccess::ReadWrite,
    };
    BindingType::StorageTexture { access, format: format.to_wgpu(), view_dimension }
}

pub(super) fn require_usage(texture: &wgpu::Texture, usage: TextureUsages) -> Result<(), Error> {
    if texture.usage().contains(usage) {
        return Ok(());
    }
    Err(Error::unsupported(format!(
        "a wgpu texture needs {usage:?} for this, and has only {:?}",
        texture.usage()
    )))
}

/// The mip level that starts this many bytes into a texture, and the bytes in one of its rows.
pub(super) fn level_at(texture: &wgpu::Texture, offset: u64) -> (u32, u32) {
    let (mut level, mut start) = (0, 0);
    loop {
        let size = texture.size().mip_level_size(level, texture.dimension());
        let row = size.width * texture.format().block_copy_size(None).unwrap_or(4);
        start += u64::from(row) * u64::from(size.height) * u64::from(size.depth_or_array_layers);
        if start > offset {
            return (level, row);
        }
        level += 1;
    }
}

impl Hardware {
    pub(crate) fn create_texture(
        &self,
        subject: &dyn fmt::Display,
        description: &Description,
        bytes: u64,
    ) -> Result<Storage, Error> {
        let (&Description { format, shape, levels, .. }, [width, height, depth]) =
            (description, description.padded_size());
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: depth },
            mip_level_count: levels,
            sample_count: 1,
            dimension: view_dimension(shape).compatible_texture_dimension(),
            format: format.stored().to_wgpu(),
            usage: TextureUsages::TEXTURE_BINDING
                | TextureUsages::STORAGE_BINDING
                | TextureUsages::COPY_SRC
                | TextureUsages::COPY_DST,
            view_formats: &[format.to_wgpu()][..usize::from(format != format.stored())],
            texture_binding_view_dimension: Some(view_dimension(shape)),
        };
        let texture = self.allocate(subject, bytes, || self.device.create_texture(&descriptor))?;
        lock(&self.state).batch.load.allocated += bytes;
        Ok(Storage::Texture(texture))
    }

    /// Checks that an application's texture has this format and shape.
    pub(crate) fn describe_texture(
        &self,
        texture: &wgpu::Texture,
        format: TextureFormat,
        shape: TextureShape,
    ) -> Result<Description, Error> {
        let size = [texture.width(), texture.height(), texture.depth_or_array_layers()];
        let fits = texture.dimension() == view_dimension(shape).compatible_texture_dimension()
            && (shape != TextureShape::D2 || size[2] == 1)
            && texture.sample_count() == 1
            && [format, format.stored()].iter().any(|it| it.to_wgpu() == texture.format());
        if !fits {
            return Err(Error::unsupported(format!(
                "this needs a wgpu texture that is {format:?}, {shape:?}, with one sample, but it is \
                 {:?}, {:?}, with {} layers and {} samples",
                texture.format(),
                texture.dimension(),
                size[2],
                texture.sample_count(),
            )));
        }
        // This finds a texture that is invalid, or that cannot be viewed as sRGB.
        self.view(
            texture,
            (format, shape),
            0..1,
            texture.usage() & TextureUsages::TEXTURE_BINDING,
        )?;
        Ok(Description { format, shape, size, levels: texture.mip_level_count() })
    }

    pub(super) fn view(
        &self,
        texture: &wgpu::Texture,
        (format, shape): (TextureFormat, TextureShape),
        levels: Range<u32>,
        usage: TextureUsages,
    ) -> Result<wgpu::TextureView, Error> {
        require_usage(texture, usage)?;
        let descriptor = wgpu::TextureViewDescriptor {
            format: Some(format.to_wgpu()),
            dimension: Some(view_dimension(shape)),
            usage: Some(usage).filter(|usage| !usage.is_empty()),
            base_mip_level: levels.start,
            mip_level_count: Some(levels.end - levels.start),
            ..Default::default()
        };
        self.guard(&"a view of a wgpu texture", || texture.create_view(&descriptor))
    }
}
