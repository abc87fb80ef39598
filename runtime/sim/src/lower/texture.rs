//! Textures, and the accesses to their texels.

use naga::{BinaryOperator::Less, Handle, ImageClass, ImageDimension, ImageQuery};
use naga::{StorageAccess, TypeInner};

use super::value::{Scalar, Value};
use super::{Lowerer, Result};
use crate::code::{Address, Input, Memory, Op, Touch};
use crate::operation::{self, Num};

/// A texture, as a value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Image {
    memory: usize,
    /// The type of its channels.
    num: Num,
    /// How many of its axes shrink from one mip level to the next.
    axes: usize,
}

/// A texel's coordinates, and its layer if the texture is an array.
type Position<'a> = (&'a Value, Option<Value>);

fn image_in(value: &Value) -> Image {
    let Value::Texture(image) = *value else { unreachable!("not a texture") };
    image
}

fn indices((coordinates, layer): Position<'_>) -> Vec<Scalar> {
    let all = coordinates.scalars().into_iter().chain(layer.map(|layer| layer.scalar()));
    all.map(|index| index.cast(Num::U32)).collect()
}

impl Lowerer<'_> {
    pub(super) fn image(
        &self,
        number: usize,
        ty: Handle<naga::Type>,
        memory: &mut Memory,
    ) -> Result<Image> {
        let (class, axes) = match self.module.types[ty].inner {
            TypeInner::Image { dim: ImageDimension::D2, class, .. } => (Some(class), 2),
            TypeInner::Image { dim: ImageDimension::D3, class, .. } => (Some(class), 3),
            _ => (None, 0),
        };
        let scalar = match class {
            Some(ImageClass::Sampled { kind, multi: false }) => {
                Some(naga::Scalar { kind, width: 4 })
            }
            Some(ImageClass::Storage { format, access }) => {
                memory.writable = access.contains(StorageAccess::STORE);
                Some(format.into())
            }
            _ => None,
        };
        let scalar =
            self.require(scalar, "samplers, or textures other than plain 2-D and 3-D ones")?;
        let num = Num::of(scalar).map_err(|what| self.unsupported(what))?;
        Ok(Image { memory: number, num, axes })
    }

    fn level(&mut self, level: Option<Value>) -> Scalar {
        level.map_or_else(|| self.word(0), |level| level.scalar().cast(Num::U32))
    }

    /// The width, the height, and the depth or the layers of a mip level.
    fn sides(&mut self, image: Image, level: Scalar) -> [Scalar; 3] {
        [0, 1, 2].map(|axis| {
            let side = self.input(Input::Side(image.memory, axis));
            if axis >= image.axes || self.known(level.low()) == Some(0) {
                return side;
            }
            self.apply(operation::LEVEL_SIDE, Num::U32, &[side, level])
        })
    }

    /// Announces an access to a texel, and returns its address within a mip level of these sides.
    fn texel(&mut self, image: Image, at: &[Scalar], sides: [Scalar; 3], kind: Touch) -> Address {
        let one = self.word(1);
        let row = self.apply(operation::SCALE, Num::U32, &[at[1], sides[0], sides[1]]);
        let column = self.apply(operation::SCALE, Num::U32, &[at[0], one, sides[0]]);
        let mut index = self.apply(operation::OFFSET, Num::U32, &[row, column]);
        if let Some(&z) = at.get(2) {
            let endless = self.word(u32::MAX);
            let area = self.apply(operation::SCALE, Num::U32, &[sides[1], sides[0], endless]);
            let slice = self.apply(operation::SCALE, Num::U32, &[z, area, sides[2]]);
            index = self.apply(operation::OFFSET, Num::U32, &[slice, index]);
        }
        let at = Address { memory: image.memory, index: index.low(), offset: 0 };
        self.emit(Op::Touch { at, kind, words: 1 });
        at
    }

    pub(super) fn query_texture(
        &mut self,
        texture: &Value,
        query: ImageQuery,
        level: Option<Value>,
    ) -> Value {
        let (image, level) = (image_in(texture), self.level(level));
        Value::Scalar(match query {
            ImageQuery::Size { .. } => {
                return self.sides(image, level).into_iter().take(image.axes).collect();
            }
            ImageQuery::NumLevels => self.input(Input::Levels(image.memory)),
            ImageQuery::NumLayers => self.input(Input::Side(image.memory, 2)),
            ImageQuery::NumSamples => self.word(1),
        })
    }

    pub(super) fn load_texel(
        &mut self,
        texture: &Value,
        at: Position<'_>,
        level: Option<Value>,
    ) -> Result<Value> {
        let (image, at, level) = (image_in(texture), indices(at), self.level(level));
        let sides = self.sides(image, level);
        if self.known(level.low()) != Some(0) {
            let levels = self.input(Input::Levels(image.memory));
            self.require_that(Less, level, levels)?;
        }
        at.iter().zip(sides).try_for_each(|(&at, side)| self.require_that(Less, at, side))?;
        let at = self.texel(image, &at, sides, Touch::Read);
        let to = [(); 4].map(|()| self.temporary());
        self.emit(Op::LoadTexel { to, at, level: level.low() });
        Ok(to.into_iter().map(|channel| Scalar::narrow(image.num, channel)).collect())
    }

    pub(super) fn store_texel(&mut self, texture: &Value, at: Position<'_>, texel: &Value) {
        let (image, level) = (image_in(texture), self.word(0));
        let sides = self.sides(image, level);
        let at = self.texel(image, &indices(at), sides, Touch::Write);
        let from = [0, 1, 2, 3].map(|channel| texel.items()[channel].scalar().low());
        self.emit(Op::StoreTexel { at, from });
    }
}
