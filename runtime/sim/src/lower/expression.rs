//! Expressions.

use naga::{BinaryOperator as Binary, Expression, Handle, Literal, RelationalFunction, TypeInner};

use super::statement::Frame;
use super::value::{Scalar, Value};
use super::{Lowerer, Result};
use crate::layout::Packing;
use crate::operation::Num;

/// Gives the value of an operand.
type Operand<'a, 'm> = dyn FnMut(&mut Lowerer<'m>, Handle<Expression>) -> Result<Value> + 'a;

impl<'m> Lowerer<'m> {
    pub(super) fn global_expression(&mut self, handle: Handle<Expression>) -> Result<Value> {
        if let Some(value) = &self.global_values[handle.index()] {
            return Ok(value.clone());
        }
        let expression = &self.module.global_expressions[handle];
        let value = self.expression(expression, &mut Self::global_expression)?;
        self.global_values[handle.index()] = Some(value.clone());
        Ok(value)
    }

    /// The value of an expression, which is evaluated here unless it has been already.
    pub(super) fn value(
        &mut self,
        frame: &mut Frame<'m>,
        handle: Handle<Expression>,
    ) -> Result<Value> {
        if let Some(value) = &frame.values[handle.index()] {
            return Ok(value.clone());
        }
        let expressions = &frame.function.expressions;
        let value = match &expressions[handle] {
            Expression::FunctionArgument(index) => frame.arguments[*index as usize].clone(),
            Expression::LocalVariable(local) => Value::Pointer(frame.locals[local.index()].clone()),
            other => self.expression(other, &mut |this, operand| this.value(frame, operand))?,
        };
        if let Expression::Load { pointer } = expressions[handle]
            && let Some(Value::Pointer(pointer)) = &frame.values[pointer.index()]
        {
            self.read_fields(pointer, expressions, handle)?;
        }
        frame.values[handle.index()] = Some(value.clone());
        Ok(value)
    }

    fn expression(&mut self, expression: &Expression, get: &mut Operand<'_, 'm>) -> Result<Value> {
        Ok(match *expression {
            Expression::Literal(literal) => Value::Scalar(self.literal(literal)?),
            Expression::Constant(constant) => {
                self.global_expression(self.module.constants[constant].init)?
            }
            Expression::Override(handle) => {
                let init = self.module.overrides[handle].init;
                self.global_expression(self.require(init, "an override without a default")?)?
            }
            Expression::ZeroValue(ty) => self.zero(ty)?,
            Expression::GlobalVariable(global) => self.global(global)?,
            Expression::Compose { ty, ref components } => {
                let list: Value =
                    components.iter().map(|c| get(self, *c)).collect::<Result<_>>()?;
                match self.module.types[ty].inner {
                    TypeInner::Vector { .. } => list.scalars().into_iter().collect(),
                    _ => list,
                }
            }
            Expression::Access { base, index } => {
                let (base, index) = (get(self, base)?, get(self, index)?.scalar());
                self.require_index(&base, index)?;
                match &base {
                    Value::Pointer(pointer) => Value::Pointer(self.element(pointer, index)),
                    list => self.item(list, index)?,
                }
            }
            Expression::AccessIndex { base, index } => match get(self, base)? {
                Value::Pointer(pointer) => {
                    let (part, index) = (pointer.part(index), self.word(index));
                    self.require_index(&Value::Pointer(pointer), index)?;
                    Value::Pointer(part)
                }
                list => list.items()[index as usize].clone(),
            },
            Expression::Splat { size, value } => {
                std::iter::repeat_n(get(self, value)?, size as usize).collect()
            }
            Expression::Swizzle { size, vector, pattern } => {
                let components = get(self, vector)?.scalars();
                pattern[..size as usize].iter().map(|c| components[*c as usize]).collect()
            }
            Expression::Load { pointer } => {
                let pointer = get(self, pointer)?;
                self.load(pointer.pointer())?
            }
            Expression::ArrayLength(array) => {
                let array = get(self, array)?;
                Value::Scalar(self.array_length(array.pointer())?)
            }
            Expression::ImageLoad { image, coordinate, array_index, level, .. } => {
                let (texture, at) = (get(self, image)?, get(self, coordinate)?);
                let [layer, level] = [array_index, level].map(|it| it.map(|it| get(self, it)));
                self.load_texel(&texture, (&at, layer.transpose()?), level.transpose()?)?
            }
            Expression::ImageQuery { image, query } => {
                let level = if let naga::ImageQuery::Size { level } = query { level } else { None };
                let (texture, level) = (get(self, image)?, level.map(|it| get(self, it)));
                self.query_texture(&texture, query, level.transpose()?)
            }
            Expression::Unary { op, expr } => {
                let value = get(self, expr)?;
                self.unary(op, &value)?
            }
            Expression::Binary { op, left, right } => {
                let (left, right) = (get(self, left)?, get(self, right)?);
                match op {
                    Binary::Multiply => self.multiply(&left, &right)?,
                    _ => Value::zip(&[&left, &right], &mut |x| {
                        self.require_divisor(op, x[0], x[1])?;
                        let result = self.binary(op, x[0], x[1])?;
                        self.follow_packed(op, [x[0], x[1], result]).map(|()| result)
                    })?,
                }
            }
            Expression::Select { condition, accept, reject } => {
                let args = [&get(self, condition)?, &get(self, accept)?, &get(self, reject)?];
                Value::zip(&args, &mut |x| Ok(self.select(x[0], x[1], x[2])))?
            }
            Expression::Relational { fun, argument } => {
                let value = get(self, argument)?;
                self.relational(fun, &value)?
            }
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let args = [Some(arg), arg1, arg2, arg3].into_iter().flatten();
                let args = args.map(|arg| get(self, arg)).collect::<Result<Vec<_>>>()?;
                self.math(fun, &args.iter().collect::<Vec<_>>())?
            }
            Expression::As { expr, target } => {
                let num = Num::of(target).map_err(|what| self.unsupported(what))?;
                get(self, expr)?.map(|x| Ok(self.convert(x, num)))?
            }
            Expression::Bitcast { expr, ty } => {
                let (value, like) = (get(self, expr)?, self.zero(ty)?);
                self.bitcast(&value, &like)?
            }
            ref other => return Err(self.unsupported_node(other)),
        })
    }

    fn zero(&mut self, ty: Handle<naga::Type>) -> Result<Value> {
        let layout = self.layout(ty, Packing::Registers)?;
        self.check_count(layout.size as usize)?;
        Ok(Value::zero(&layout))
    }

    fn literal(&mut self, literal: Literal) -> Result<Scalar> {
        Ok(match literal {
            Literal::Bool(value) => self.constant(Num::Bool, value.into()),
            Literal::U32(value) => self.word(value),
            Literal::I32(value) => self.constant(Num::I32, value as u64),
            Literal::U64(value) => self.constant(Num::U64, value),
            Literal::I64(value) => self.constant(Num::I64, value as u64),
            Literal::F16(value) => self.number(Num::F16, value.to_f64()),
            Literal::F32(value) => self.constant(Num::F32, value.to_bits().into()),
            Literal::F64(value) => self.number(Num::F64, value),
            other => return Err(self.unsupported(format!("the literal {other:?}"))),
        })
    }

    fn relational(&mut self, function: RelationalFunction, value: &Value) -> Result<Value> {
        match function {
            RelationalFunction::All => self.fold(Binary::And, &value.scalars()).map(Value::Scalar),
            RelationalFunction::Any => {
                self.fold(Binary::InclusiveOr, &value.scalars()).map(Value::Scalar)
            }
            RelationalFunction::IsNan => self.each(Binary::NotEqual, value, value),
            RelationalFunction::IsInf => self.math(naga::MathFunction::Abs, &[value])?.map(|x| {
                let infinity = self.number(x.num, f64::INFINITY);
                self.binary(Binary::Equal, x, infinity)
            }),
        }
    }
}
