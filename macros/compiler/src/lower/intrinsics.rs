//! The bodies of the functions in `library/intrinsic.rs` that compute. [`super::device`] has the rest.

use super::value::{Place, Value};
use super::{Flow, Lowerer};
use crate::ir::{Id, fold};
use crate::ty::{Head, Scalar, Ty};
use naga::{BinaryOperator as Op, MathFunction as Math};

/// A call of an intrinsic.
pub struct Call<'a> {
    /// The generic arguments.
    pub types: &'a [Ty],
    pub signature: &'a Ty,
    pub arguments: Vec<Value>,
}

impl Call<'_> {
    pub fn result(&self) -> Ty {
        self.signature.argument(0)
    }

    pub fn parameter(&self, index: usize) -> Ty {
        self.signature.argument(index + 1)
    }

    pub fn argument(&self, index: usize) -> Value {
        self.arguments.get(index).cloned().unwrap_or(Value::Undefined)
    }

    pub fn referent(&self, index: usize) -> Place {
        self.argument(index).referent()
    }

    pub fn first_type(&self) -> Ty {
        self.types.first().cloned().unwrap_or_else(Ty::error)
    }
}

/// A function of naga's, and whether GPUs have it for `f64`.
fn math_function(name: &str) -> Option<(Math, bool)> {
    let exact = match name {
        "abs" => Some(Math::Abs),
        "min" => Some(Math::Min),
        "max" => Some(Math::Max),
        "count_ones" => Some(Math::CountOneBits),
        "leading_zeros" => Some(Math::CountLeadingZeros),
        "trailing_zeros" => Some(Math::CountTrailingZeros),
        "reverse_bits" => Some(Math::ReverseBits),
        "floor" => Some(Math::Floor),
        "ceil" => Some(Math::Ceil),
        "trunc" => Some(Math::Trunc),
        "round_ties_even" => Some(Math::Round),
        "sqrt" => Some(Math::Sqrt),
        "fma" => Some(Math::Fma),
        _ => None,
    };
    let approximate = || {
        Some(match name {
            "exp" => Math::Exp,
            "exp2" => Math::Exp2,
            "ln" => Math::Log,
            "log2" => Math::Log2,
            "pow" => Math::Pow,
            "sin" => Math::Sin,
            "cos" => Math::Cos,
            "tan" => Math::Tan,
            "asin" => Math::Asin,
            "acos" => Math::Acos,
            "atan" => Math::Atan,
            "atan2" => Math::Atan2,
            "sinh" => Math::Sinh,
            "cosh" => Math::Cosh,
            "tanh" => Math::Tanh,
            "asinh" => Math::Asinh,
            "acosh" => Math::Acosh,
            "atanh" => Math::Atanh,
            _ => return None,
        })
    };
    exact.or_else(approximate).map(|function| (function, exact.is_some()))
}

/// The least or the greatest finite value.
fn extreme(scalar: Scalar, greatest: bool) -> naga::Literal {
    let magnitude = match scalar {
        Scalar::F16 => half::f16::MAX.to_f64(),
        Scalar::F32 => f32::MAX.into(),
        Scalar::F64 => f64::MAX,
        _ => {
            return fold::from_integer(
                scalar.naga(),
                if greatest { scalar.bounds().1 } else { scalar.bounds().0 },
            );
        }
    };
    fold::from_float(scalar.naga(), if greatest { magnitude } else { -magnitude })
}

impl Lowerer<'_> {
    pub fn leaf(&mut self, call: &Call, index: usize) -> Id {
        self.pack(&call.argument(index), &call.parameter(index))
    }

    pub fn leaves(&mut self, call: &Call) -> Vec<Id> {
        (0..call.arguments.len()).map(|index| self.leaf(call, index)).collect()
    }

    /// An argument that the library always gives as a constant.
    pub fn constant_argument(&mut self, call: &Call, index: usize) -> u32 {
        let id = self.leaf(call, index);
        self.builder.as_integer(id).map(|value| value as u32).unwrap_or_else(|| {
            self.refuse("this needs a value that is known at compile time");
            0
        })
    }

    pub fn intrinsic(
        &mut self,
        name: &str,
        types: &[Ty],
        signature: &Ty,
        arguments: Vec<Value>,
    ) -> Flow<Value> {
        let call = &Call { types, signature, arguments };
        if let Some(id) = self.numeric_intrinsic(name, call) {
            return Ok(Value::Leaf(id));
        }
        let ty = &call.first_type();
        Ok(match name {
            "zeroed" => self.zeroed(ty),
            "default" => self.derived_default(ty)?,
            "clone" => self.derived_clone(&call.referent(0), ty)?,
            "equal" => Value::Leaf(self.derived_equal(&call.referent(0), &call.referent(1), ty)?),
            "partial_cmp" => {
                self.derived_order(&call.referent(0), &call.referent(1), ty, &call.result())?
            }
            "select" => {
                let condition = self.leaf(call, 0);
                self.branch(condition, ty, |_| Ok(call.argument(1)), |_| Ok(call.argument(2)))?
            }
            "vector" | "matrix" | "array" => {
                let count = self.part_types(&call.result()).len();
                let parts = self.unroll(count as u32, call, 0)?;
                self.assemble(parts, &call.result())
            }
            "unroll" => {
                let count = self.constant_argument(call, 0);
                self.unroll(count, call, 1).map(|_| Value::UNIT)?
            }
            "len" => Value::Leaf(self.slice_parts(&call.referent(0)).2),
            "element" => {
                let index = self.leaf(call, 1);
                self.element(&call.referent(0), ty, index).borrow()
            }
            "subslice" => {
                let (start, length) = (self.leaf(call, 1), self.leaf(call, 2));
                self.subslice(&call.referent(0), start, length).borrow()
            }
            _ => self.device_intrinsic(name, call),
        })
    }

    /// Calls an argument with each index below `count`.
    fn unroll(&mut self, count: u32, call: &Call, function: usize) -> Flow<Vec<Value>> {
        let (callable, signature) = (call.argument(function), call.parameter(function));
        let each = |index| {
            let index = Value::Leaf(self.builder.u32(index));
            self.call_value(&callable, &signature, vec![index])
        };
        (0..count).map(each).collect()
    }

    fn numeric_intrinsic(&mut self, name: &str, call: &Call) -> Option<Id> {
        let scalar = call.first_type().scalar().unwrap_or(Scalar::U32);
        if let Some((function, has_f64)) = math_function(name) {
            let arguments = self.leaves(call);
            let result = self.builder.math(function, &arguments);
            if scalar == Scalar::F64 && !has_f64 && self.builder.as_literal(result).is_none() {
                self.refuse(format!("GPUs have no `{name}` for `f64`; use `f32` (a float literal is an `f64` unless something says otherwise)"));
            }
            return Some(if function == Math::Abs { self.wrap(result, scalar) } else { result });
        }
        Some(match name {
            "bits" if call.first_type().head() == Head::Scalar(scalar) => {
                self.builder.u32(scalar.bits())
            }
            "bits" => {
                let size = self.program.host_layout(&call.first_type()).map_err(|why| {
                    self.refuse(format!("kernels know the size only of `Pod` types: {why}"))
                });
                self.builder.u32(size.map_or(0, |layout| layout.size().saturating_mul(8)))
            }
            "is_signed" => self.builder.bool(scalar.is_signed()),
            "min_value" | "max_value" => self.builder.literal(extreme(scalar, name == "max_value")),
            "select" if call.first_type().scalar().is_some() => {
                let [condition, accept, reject] = [0, 1, 2].map(|index| self.leaf(call, index));
                self.builder.select(condition, accept, reject)
            }
            "bitcast" => {
                let (value, target) = (self.leaf(call, 0), call.result().scalar()?);
                match scalar.is_integer() && target.is_integer() {
                    true => self.convert(value, scalar, target),
                    false => self.builder.bitcast(value, target.naga()),
                }
            }
            "divide" | "remainder" => {
                let (a, b) = (self.leaf(call, 0), self.leaf(call, 1));
                let result = self.builder.binary(
                    if name == "divide" { Op::Divide } else { Op::Modulo },
                    a,
                    b,
                );
                self.wrap(result, scalar)
            }
            _ => return None,
        })
    }
}
