//! Loading and storing texels.

use super::Lowerer;
use super::intrinsics::Call;
use super::value::{Place, Value};
use crate::ir::Id;
use crate::source::TextureAccess;
use naga::{Scalar, Statement, VectorSize};

impl Lowerer<'_> {
    /// A texture's place is its variable, its width and its height.
    pub fn texture_intrinsic(&mut self, access: TextureAccess, call: &Call) -> Value {
        let texture = call.referent(0);
        if access == TextureAccess::Size {
            let size =
                [1, 2].map(|axis| self.load(&texture.field(axis), &call.result().argument(0)));
            return Value::Fields(size.into());
        }
        let Place::Memory(pointer) = texture.field(0) else {
            self.refuse(
                "a kernel cannot choose a texture at run time; use each one in its own branch",
            );
            return Value::Undefined;
        };
        let (image, pair) =
            (self.builder.address(&pointer), self.builder.vector_type(VectorSize::Bi, Scalar::U32));
        let position = vec![self.leaf(call, 1), self.leaf(call, 2)];
        let coordinate = self.builder.compose(pair, position);
        if access == TextureAccess::Load {
            if self.builder.is_write_only(image) {
                self.refuse("not every GPU can load from a four-channel texture that the kernel may also store to; take the input as a second texture, by `&`");
            }
            let texel = self.builder.image_load(image, coordinate);
            return self.unpack(texel, &call.result());
        }
        let channel = call.parameter(3).argument(0);
        let channels: Vec<Id> =
            (0..4).map(|lane| self.pack(&call.argument(3).field(lane), &channel)).collect();
        let quad = self.builder.vector_type(VectorSize::Quad, self.builder.scalar_of(channels[0]));
        let value = self.builder.compose(quad, channels);
        self.builder.push(Statement::ImageStore { image, coordinate, array_index: None, value });
        Value::UNIT
    }
}
