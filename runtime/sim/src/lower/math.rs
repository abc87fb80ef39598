//! Built-in functions, in terms of scalar operations.

use naga::{BinaryOperator as Binary, MathFunction as Math};

use super::value::{Scalar, Value};
use super::{Lowerer, Result};
use crate::operation::{self, Num};

impl Lowerer<'_> {
    pub(super) fn math(&mut self, function: Math, args: &[&Value]) -> Result<Value> {
        let a = args[0];
        let num = a.scalars()[0].num;
        Ok(match function {
            Math::Dot => Value::Scalar(self.dot(a, args[1])?),
            Math::Length if !a.is_list() => self.math(Math::Abs, args)?,
            Math::Length => {
                let square = Value::Scalar(self.dot(a, a)?);
                self.math(Math::Sqrt, &[&square])?
            }
            Math::Distance => {
                let difference = self.each(Binary::Subtract, a, args[1])?;
                self.math(Math::Length, &[&difference])?
            }
            Math::Normalize => {
                let length = self.math(Math::Length, args)?;
                self.each(Binary::Divide, a, &length)?
            }
            Math::Cross => {
                let (a, b) = (a.scalars(), args[1].scalars());
                let minor = |(i, j): (usize, usize)| vec![vec![a[i], a[j]], vec![b[i], b[j]]];
                let minors = [(1, 2), (2, 0), (0, 1)].map(minor);
                minors.iter().map(|minor| self.determinant(minor)).collect::<Result<_>>()?
            }
            Math::FaceForward => {
                let (dot, zero) = (self.dot(args[1], args[2])?, self.number(num, 0.0));
                let facing = self.binary(Binary::Less, dot, zero)?;
                let opposite = self.negate(a)?;
                Value::zip(&[a, &opposite], &mut |x| Ok(self.select(facing, x[0], x[1])))?
            }
            Math::Reflect => {
                let dot = self.dot(a, args[1])?;
                let twice = Value::Scalar(self.binary(Binary::Add, dot, dot)?);
                let along = self.multiply(args[1], &twice)?;
                self.each(Binary::Subtract, a, &along)?
            }
            Math::Refract => self.refract(a, args[1], args[2].scalar())?,
            Math::Transpose => a.transposed(),
            Math::Determinant => {
                let columns: Vec<_> = a.items().iter().map(Value::scalars).collect();
                Value::Scalar(self.determinant(&columns)?)
            }
            Math::Modf => {
                let whole = self.math(Math::Trunc, args)?;
                [self.each(Binary::Subtract, a, &whole)?, whole].into_iter().collect()
            }
            Math::Frexp => {
                let exponent = a.map(|x| {
                    let x = self.convert(x, Num::F64);
                    Ok(self.apply(operation::EXPONENT, Num::I32, &[x]))
                })?;
                let inverse = self.negate(&exponent)?;
                [self.math(Math::Ldexp, &[a, &inverse])?, exponent].into_iter().collect()
            }
            Math::Ldexp => {
                let exponent = args[1].map(|x| Ok(self.convert(x, num)))?;
                self.componentwise(function, num, &[a, &exponent])?
            }
            Math::InsertBits => Value::zip(args, &mut |x| self.insert_bits(x))?,
            Math::Dot4I8Packed | Math::Dot4U8Packed => {
                let num = if function == Math::Dot4I8Packed { Num::I32 } else { Num::U32 };
                let (a, b) = (self.fields(a, num, 8)?, self.fields(args[1], num, 8)?);
                Value::Scalar(self.dot(&a, &b)?)
            }
            Math::Pack2x16float => Value::Scalar(self.pack_halves(&a.scalars())?),
            Math::Unpack2x16float => {
                (0..2).map(|i| self.unpack_half(a.scalar(), i, Num::F32)).collect::<Result<_>>()?
            }
            Math::Pack4xI8 | Math::Pack4xU8 => Value::Scalar(self.pack_fields(&a.scalars(), 8)?),
            Math::Pack4xI8Clamp | Math::Pack4xU8Clamp => {
                let low = if num == Num::I32 { -128.0 } else { 0.0 };
                let clamped = self.clamp(a, num, low, low + 255.0)?;
                self.math(Math::Pack4xU8, &[&clamped])?
            }
            Math::Unpack4xI8 => self.fields(a, Num::I32, 8)?,
            Math::Unpack4xU8 => self.fields(a, Num::U32, 8)?,
            Math::Pack4x8snorm => self.pack_normalised(a, Num::I32, 8)?,
            Math::Pack4x8unorm => self.pack_normalised(a, Num::U32, 8)?,
            Math::Pack2x16snorm => self.pack_normalised(a, Num::I32, 16)?,
            Math::Pack2x16unorm => self.pack_normalised(a, Num::U32, 16)?,
            Math::Unpack4x8snorm => self.unpack_normalised(a, Num::I32, 8)?,
            Math::Unpack4x8unorm => self.unpack_normalised(a, Num::U32, 8)?,
            Math::Unpack2x16snorm => self.unpack_normalised(a, Num::I32, 16)?,
            Math::Unpack2x16unorm => self.unpack_normalised(a, Num::U32, 16)?,
            _ => self.componentwise(function, num, args)?,
        })
    }

    fn componentwise(&mut self, function: Math, num: Num, args: &[&Value]) -> Result<Value> {
        let operation = self.math_operation(function, num)?;
        Value::zip(args, &mut |x| Ok(self.apply(operation, num, x)))
    }

    fn clamp(&mut self, value: &Value, num: Num, low: f64, high: f64) -> Result<Value> {
        let [low, high] = [low, high].map(|bound| Value::Scalar(self.number(num, bound)));
        self.math(Math::Clamp, &[value, &low, &high])
    }

    fn determinant(&mut self, columns: &[Vec<Scalar>]) -> Result<Scalar> {
        let mut sum = columns[0][0];
        if columns.len() == 1 {
            return Ok(sum);
        }
        for row in 0..columns.len() {
            let without_row = |column: &Vec<Scalar>| [&column[..row], &column[row + 1..]].concat();
            let minor: Vec<_> = columns[1..].iter().map(without_row).collect();
            let minor = self.determinant(&minor)?;
            let term = self.binary(Binary::Multiply, columns[0][row], minor)?;
            let sign = if row % 2 == 0 { Binary::Add } else { Binary::Subtract };
            sum = if row == 0 { term } else { self.binary(sign, sum, term)? };
        }
        Ok(sum)
    }

    fn refract(&mut self, incident: &Value, normal: &Value, ratio: Scalar) -> Result<Value> {
        let [zero, one] = [0.0, 1.0].map(|value| self.number(ratio.num, value));
        let cosine = self.dot(normal, incident)?;
        let square = self.binary(Binary::Multiply, cosine, cosine)?;
        let sine_square = self.binary(Binary::Subtract, one, square)?;
        let bent = self.fold(Binary::Multiply, &[ratio, ratio, sine_square])?;
        let k = self.binary(Binary::Subtract, one, bent)?;
        let root = self.math(Math::Sqrt, &[&Value::Scalar(k)])?.scalar();
        let scaled = self.binary(Binary::Multiply, ratio, cosine)?;
        let factor = Value::Scalar(self.binary(Binary::Add, scaled, root)?);
        let along = self.multiply(incident, &Value::Scalar(ratio))?;
        let across = self.multiply(normal, &factor)?;
        let reflected = self.binary(Binary::Less, k, zero)?;
        self.each(Binary::Subtract, &along, &across)?.map(|x| Ok(self.select(reflected, zero, x)))
    }

    fn insert_bits(&mut self, args: &[Scalar]) -> Result<Scalar> {
        let (base, new, offset, count) = (args[0], args[1], args[2], args[3]);
        let unsigned = if base.num.is_wide() { Num::U64 } else { Num::U32 };
        let (extract, ones) =
            (self.math_operation(Math::ExtractBits, unsigned)?, self.constant(unsigned, u64::MAX));
        let mask = self.apply(extract, base.num, &[ones, offset, count]);
        let difference = self.binary(Binary::ShiftLeft, new, offset)?;
        let difference = self.binary(Binary::ExclusiveOr, difference, base)?;
        let mask = self.binary(Binary::ShiftLeft, mask, offset)?;
        let difference = self.binary(Binary::And, difference, mask)?;
        self.binary(Binary::ExclusiveOr, base, difference)
    }

    /// Splits a word into integers of `width` bits.
    fn fields(&mut self, word: &Value, num: Num, width: u32) -> Result<Value> {
        let extract = self.math_operation(Math::ExtractBits, num)?;
        let fields = (0..32 / width).map(|i| {
            let args = [word.scalar(), self.word(i * width), self.word(width)];
            self.apply(extract, num, &args)
        });
        Ok(fields.collect())
    }

    /// The integer that stands for 1.0.
    fn full_scale(&mut self, num: Num, width: u32) -> Value {
        let bits = width - u32::from(num == Num::I32);
        Value::Scalar(self.number(Num::F32, f64::from((1u32 << bits) - 1)))
    }

    fn pack_normalised(&mut self, value: &Value, num: Num, width: u32) -> Result<Value> {
        let clamped = self.clamp(value, Num::F32, if num == Num::I32 { -1.0 } else { 0.0 }, 1.0)?;
        let (scale, half) = (self.full_scale(num, width), self.number(Num::F32, 0.5));
        let scaled = self.multiply(&clamped, &scale)?;
        let scaled = self.each(Binary::Add, &scaled, &Value::Scalar(half))?;
        let fields = self.math(Math::Floor, &[&scaled])?.map(|x| Ok(self.convert(x, num)))?;
        self.pack_fields(&fields.scalars(), width).map(Value::Scalar)
    }

    fn unpack_normalised(&mut self, word: &Value, num: Num, width: u32) -> Result<Value> {
        let fields = self.fields(word, num, width)?.map(|x| Ok(self.convert(x, Num::F32)))?;
        let scale = self.full_scale(num, width);
        let scaled = self.each(Binary::Divide, &fields, &scale)?;
        self.clamp(&scaled, Num::F32, -1.0, 1.0)
    }
}
