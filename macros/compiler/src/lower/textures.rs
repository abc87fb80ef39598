//! Binding textures, and loading and storing their texels.

use super::intrinsics::Call;
use super::value::{Place, Value};
use super::{Flow, Lowerer};
use crate::interface::ParameterKind;
use crate::ir::Id;
use crate::source::{Builtin, TextureAccess};
use crate::ty::Ty;
use laneguard_interface::{Access, TextureFormat, TextureShape, texture_formats};
use naga::{AddressSpace, ImageClass, ImageDimension, Scalar, Statement, StorageAccess};
use naga::{StorageFormat, TypeInner, VectorSize};

macro_rules! define_formats {
    ($($(#[$doc:meta])* $name:ident in $stored:ident: $channel:ident * $count:literal, $texel:ty => $value:ident;)*) => {
        /// naga's name for what each [`TextureFormat`] is stored in, in the same order.
        const STORAGE_FORMATS: &[StorageFormat] = &[$(StorageFormat::$stored),*];

        /// The file of the library that stands for `laneguard::texture`.
        pub const TEXTURE_LIBRARY: &str = concat!("pub trait Format {\n    type Value;\n}\n", $(
            "pub struct ", stringify!($name), ";\n",
            "impl Format for ", stringify!($name), " {\n    type Value = ", stringify!($value), ";\n}\n",
        )*);
    };
}

texture_formats!(define_formats);

impl Lowerer<'_> {
    /// Declares a texture whose format is the type `marker`.
    pub fn plan_texture(
        &mut self,
        name: &str,
        (marker, shape): (&Ty, TextureShape),
        mutable: bool,
        binding: u32,
        size_offset: u32,
    ) -> Result<ParameterKind, String> {
        let format = TextureFormat::named(&self.program.describe(marker))
            .ok_or("the format must be one of those in `laneguard::texture`")?;
        let (storage, (channel, count)) = (STORAGE_FORMATS[format as usize], format.channels());
        let stored = |access| ImageClass::Storage { format: storage, access };
        // Only textures of one 32-bit channel can be read and written at once on every GPU.
        let (access, class) = match (mutable, count, channel.bits()) {
            (true, 1, 32) => {
                (Access::ReadWrite, stored(StorageAccess::LOAD | StorageAccess::STORE))
            }
            (true, ..) => (Access::Write, stored(StorageAccess::STORE)),
            (false, ..) => (
                Access::Read,
                ImageClass::Sampled { kind: Scalar::from(storage).kind, multi: false },
            ),
        };
        let dim = if shape == TextureShape::D3 { ImageDimension::D3 } else { ImageDimension::D2 };
        let image = TypeInner::Image { dim, arrayed: shape == TextureShape::D2Array, class };
        let image = self.builder.intern_type(image);
        let global = self.builder.add_global(name, AddressSpace::Handle, Some(binding), image);
        let format = if mutable { format.stored() } else { format };
        Ok(ParameterKind::Texture { global, binding, access, format, shape, size_offset })
    }

    /// A texture's place is its variable, and then the four numbers of its size.
    pub fn texture_intrinsic(&mut self, access: TextureAccess, call: &Call) -> Flow<Value> {
        let (texture, ty) = (call.referent(0), call.first_type());
        if access == TextureAccess::Size {
            let size = [1, 2, 3, 4]
                .map(|axis| self.load(&texture.field(axis), &call.result().argument(0)));
            return Ok(Value::Fields(size.into()));
        }
        let Place::Memory(pointer) = texture.field(0) else {
            self.refuse(
                "a kernel cannot choose a texture at run time; use each one in its own branch",
            );
            return Ok(Value::Undefined);
        };
        let image = self.builder.address(&pointer);
        let [x, y, z] = [1, 2, 3].map(|axis| self.leaf(call, axis));
        let (size, position, array_index) = match self.program.builtin(&ty) {
            Some(Builtin::Texture(TextureShape::D3)) => (VectorSize::Tri, vec![x, y, z], None),
            Some(Builtin::Texture(TextureShape::D2Array)) => (VectorSize::Bi, vec![x, y], Some(z)),
            _ => (VectorSize::Bi, vec![x, y], None),
        };
        let vector = self.builder.vector_type(size, Scalar::U32);
        let coordinate = self.builder.compose(vector, position);
        if access == TextureAccess::Load {
            if self.builder.is_write_only(image) {
                self.refuse("not every GPU can load from a four-channel texture that the kernel may also store to; take the input as a second texture, by `&`");
            }
            let level = self.leaf(call, 4);
            let texel = self.builder.image_load(image, (coordinate, array_index), level);
            let is_scalar = call.result().scalar().is_some();
            let value = if is_scalar { self.builder.member(texel, 0) } else { texel };
            return Ok(self.unpack(value, &call.result()));
        }
        let mut texel = call.argument(4);
        let format = TextureFormat::named(&self.program.describe(&ty.argument(0)));
        if format.is_some_and(|format| format != format.stored()) {
            texel = self.call_library("encode_srgb", Vec::new(), vec![texel])?;
        }
        let channels = self.four_channels(&texel, &call.parameter(4));
        let quad = self.builder.vector_type(VectorSize::Quad, self.builder.scalar_of(channels[0]));
        let value = self.builder.compose(quad, channels);
        self.builder.push(Statement::ImageStore { image, coordinate, array_index, value });
        Ok(Value::UNIT)
    }

    /// WGSL stores four channels whatever the format, so a scalar or a shorter vector is repeated.
    fn four_channels(&mut self, value: &Value, ty: &Ty) -> Vec<Id> {
        if ty.scalar().is_some() {
            return vec![self.pack(value, ty); 4];
        }
        let lanes = self.part_types(ty).into_iter().enumerate().cycle().take(4);
        lanes.map(|(lane, channel)| self.pack(&value.field(lane), &channel)).collect()
    }
}
