//! The bodies of the library's [`Intrinsic`]s.

use super::value::{Place, Value};
use super::{Flow, Lowerer};
use crate::infer::Callee;
use crate::ir::{Id, fold};
use crate::source::Intrinsic;
use crate::ty::{Scalar, Ty};
use naga::{MathFunction, Statement};

/// A call of an intrinsic. Inference has checked it against the signature.
pub struct Call<'a> {
    pub callee: &'a Callee,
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

    /// The first generic argument.
    pub fn first_type(&self) -> Ty {
        self.callee.arguments.first().cloned().unwrap_or_else(Ty::error)
    }

    /// The scalar that it works on, which is `u32` unless it is generic.
    fn scalar(&self) -> Scalar {
        self.first_type().scalar().unwrap_or(Scalar::U32)
    }
}

/// The least or the greatest finite value.
fn extreme(scalar: Scalar, greatest: bool) -> naga::Literal {
    let magnitude = match scalar {
        Scalar::F16 => half::f16::MAX.to_f64(),
        Scalar::F32 => f32::MAX.into(),
        Scalar::F64 => f64::MAX,
        _ if greatest => return fold::from_integer(scalar.naga(), scalar.bounds().1),
        _ => return fold::from_integer(scalar.naga(), scalar.bounds().0),
    };
    fold::from_float(scalar.naga(), if greatest { magnitude } else { -magnitude })
}

impl Lowerer<'_> {
    pub fn leaf(&mut self, call: &Call, index: usize) -> Id {
        self.pack(&call.argument(index), &call.parameter(index))
    }

    fn leaves(&mut self, call: &Call) -> Vec<Id> {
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

    #[deny(clippy::wildcard_enum_match_arm)]
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, call: &Call) -> Flow<Value> {
        use {Intrinsic as I, Value::Leaf};
        let (ty, scalar) = (&call.first_type(), call.scalar());
        Ok(match intrinsic {
            I::Bits => Leaf(self.size_in_bits(ty)),
            I::IsSigned => Leaf(self.builder.bool(scalar.is_signed())),
            I::MinValue => Leaf(self.builder.literal(extreme(scalar, false))),
            I::MaxValue => Leaf(self.builder.literal(extreme(scalar, true))),
            I::Zeroed => self.zeroed(ty),
            I::DerivedDefault => self.derived_default(ty)?,
            I::DerivedClone => self.derived_clone(&call.referent(0), ty)?,
            I::DerivedEqual => {
                Leaf(self.derived_equal(&call.referent(0), &call.referent(1), ty)?)
            }
            I::DerivedOrder(order) => self.derived_order(
                order,
                [&call.referent(0), &call.referent(1)],
                ty,
                &call.result(),
            )?,
            I::Copy => {
                let value = self.load(&call.referent(0), ty);
                self.independent(value)
            }
            I::Select if ty.scalar().is_some() => {
                let [condition, accept, reject] = [0, 1, 2].map(|index| self.leaf(call, index));
                Leaf(self.builder.select(condition, accept, reject))
            }
            I::Select => {
                let condition = self.leaf(call, 0);
                self.branch(condition, ty, |_| Ok(call.argument(1)), |_| Ok(call.argument(2)))?
            }
            I::Hide => self.hidden(call.argument(0), ty),
            I::Transmute => self.transmute(call.argument(0), ty, &call.result()),
            I::Bitcast => Leaf(self.bitcast(call)),
            I::Binary(op) => {
                let (a, b) = (self.leaf(call, 0), self.leaf(call, 1));
                let result = self.builder.binary(op, a, b);
                Leaf(self.wrap(result, scalar))
            }
            I::Math(function) => Leaf(self.math(function, call)),
            I::SingleMath(function) => Leaf(self.single_math(function, call)),
            I::Build => {
                let count = self.part_types(&call.result()).len();
                let parts = self.unroll(count as u32, call, 0)?;
                self.assemble(parts, &call.result())
            }
            I::Unroll => {
                let count = self.constant_argument(call, 0);
                self.unroll(count, call, 1).map(|_| Value::UNIT)?
            }
            I::Length => Leaf(self.slice_parts(&call.referent(0)).2),
            I::Element => {
                let index = self.leaf(call, 1);
                self.element(&call.referent(0), ty, index).borrow()
            }
            I::Subslice => {
                let (start, length) = (self.leaf(call, 1), self.leaf(call, 2));
                self.subslice(&call.referent(0), start, length).borrow()
            }
            I::Chunks => {
                let (size, count) = (self.constant_argument(call, 1), self.leaf(call, 2));
                let array = Box::new(Place::Chunks { slice: Box::new(call.referent(0)), size });
                Place::Slice { array, start: self.builder.u32(0), length: count }.borrow()
            }
            I::Identity => call.argument(0),
            I::Field(index) => call.referent(0).field(index).borrow(),
            I::Rank => Leaf(self.builder.u32(self.rank as u32)),
            I::WorkgroupSize => {
                let axis = self.constant_argument(call, 0) as usize;
                Leaf(self.builder.u32(self.builder.notes.workgroup_size[axis % 3]))
            }
            I::Input(built_in) => Leaf(self.input(built_in, call)),
            I::Barrier(orders) => {
                self.builder.push(Statement::ControlBarrier(orders));
                Value::UNIT
            }
            I::Broadcast(orders) => self.broadcast(call, orders),
            I::Scratch => self.scratch(call),
            I::Atomic(access) => self.atomic(access, &call.referent(0), call),
            I::Texture(access) => self.texture_intrinsic(access, call)?,
            I::HasSubgroups { ordered } => {
                self.asked_for_subgroups = true;
                self.relies_on_lane_order |= self.has_subgroups && ordered;
                Leaf(self.builder.bool(self.has_subgroups))
            }
            I::Ballot => self.ballot(call),
            I::Collective(op, collective) => {
                let argument = self.leaf(call, 0);
                let result = self.collective(op, collective, argument);
                Leaf(self.wrap(result, scalar))
            }
            I::IsSubgroupOperation => {
                let operations = self.subgroup_operations(call)?;
                Leaf(self.builder.bool(operations.is_some()))
            }
            I::SubgroupReduce => self.subgroup_reduce(call)?,
            I::Gather(mode) => self.gather(mode, call),
            I::GatherBy(mode) => {
                let lane = self.leaf(call, 1);
                self.gather(mode(lane), call)
            }
            I::Mark(marker) => {
                let arguments = self.leaves(call);
                self.builder.mark(marker, arguments);
                Value::UNIT
            }
            I::TensorElement => {
                let (index, mut place) =
                    (Place::Value(call.argument(1)), call.referent(0).field(0));
                for axis in 0..call.parameter(1).length() as usize {
                    let at = self.part(&index, &call.parameter(1), axis);
                    let at = self.load(&at, &Scalar::Usize.into());
                    let at = self.pack(&at, &Scalar::Usize.into());
                    place = self.element(&place, ty, at);
                }
                place.borrow()
            }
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

    fn size_in_bits(&mut self, ty: &Ty) -> Id {
        if let Some(scalar) = ty.scalar() {
            return self.builder.u32(scalar.bits());
        }
        let refuse = |why| self.refuse(format!("kernels know the size only of `Pod` types: {why}"));
        let layout = self.program.host_layout(ty).map_err(refuse);
        self.builder.u32(layout.map_or(0, |layout| layout.size().saturating_mul(8)))
    }

    fn hidden(&mut self, value: Value, ty: &Ty) -> Value {
        let has_floats =
            self.program.any_part(ty, &|part| part.scalar().is_some_and(Scalar::is_float));
        if !has_floats || !self.program.is_data(ty) || self.evaluation.is_some() {
            return value;
        }
        let value = self.pack(&value, ty);
        let value = self.unpack(value, ty);
        self.map_scalars(&value, ty, &mut |Self { builder, .. }, id| {
            let zero = builder.number(naga::Scalar::I32, 0);
            let is_float = builder.scalar_of(id).kind == naga::ScalarKind::Float;
            if is_float { builder.math(MathFunction::Ldexp, &[id, zero]) } else { id }
        })
    }

    fn bitcast(&mut self, call: &Call) -> Id {
        let value = self.leaf(call, 0);
        let Some((from, to)) = call.first_type().scalar().zip(call.result().scalar()) else {
            self.ill_formed("a bitcast of more than a number");
            return value;
        };
        match from.is_integer() && to.is_integer() {
            true => self.convert(value, from, to),
            false => self.builder.bitcast(value, to.naga()),
        }
    }

    fn math(&mut self, function: MathFunction, call: &Call) -> Id {
        let arguments = self.leaves(call);
        let result = self.builder.math(function, &arguments);
        // Only the magnitude of a narrow type's minimum can leave the type's range.
        if function == MathFunction::Abs { self.wrap(result, call.scalar()) } else { result }
    }

    fn single_math(&mut self, function: MathFunction, call: &Call) -> Id {
        let result = self.math(function, call);
        if call.scalar() == Scalar::F64 && self.builder.as_literal(result).is_none() {
            let name = call.callee.function.name.to_string().replace("raw_", "");
            self.refuse(format!("GPUs have no `{name}` for `f64`; use `f32` (a float literal is an `f64` unless something says otherwise)"));
        }
        result
    }
}
