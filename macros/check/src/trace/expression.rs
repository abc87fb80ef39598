//! Expressions: 32-bit integers and booleans are modelled exactly, and the rest is opaque.

use std::rc::Rc;

use naga::front::Typifier;
use naga::{
    ArraySize, BinaryOperator as B, Expression as E, Handle, Literal, MathFunction as M,
    RelationalFunction, ScalarKind, Span, Type, TypeInner, UnaryOperator,
};

use super::machine::{Frame, Machine, State, Value};
use super::place::Place;
use super::{Bits, Function, Node, Op, Site, Sort, Term};
use crate::ir::each_operand;

/// The longest array whose elements are followed one by one.
const MAX_ELEMENTS: u32 = 32;
/// The deepest 64-bit arithmetic whose low word is worked out.
const MAX_WIDE_DEPTH: u32 = 8;

impl Sort {
    pub(super) fn of(ty: &TypeInner) -> Sort {
        match *ty {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => Sort::of_scalar(scalar),
            _ => Sort::Other,
        }
    }

    fn of_scalar(scalar: naga::Scalar) -> Sort {
        match (scalar.kind, scalar.width) {
            (ScalarKind::Bool, _) => Sort::Bool,
            (ScalarKind::Uint, 4) => Sort::Unsigned,
            (ScalarKind::Sint, 4) => Sort::Signed,
            _ => Sort::Other,
        }
    }
}

impl<'a> Machine<'a> {
    pub fn evaluate_constants(&mut self, types: &Typifier) {
        for (handle, expression) in self.module.global_expressions.iter() {
            let mut operands = Vec::new();
            each_operand(expression, |operand| operands.push(self.constants[operand.index()]));
            let value = self.compute(expression, handle, types, &operands);
            self.constants.push(value);
        }
    }

    pub fn zero(&mut self, ty: Handle<Type>) -> Term {
        let items = match self.module.types[ty].inner {
            TypeInner::Scalar(scalar) => return self.zero_scalar(scalar),
            TypeInner::Vector { size, scalar } => vec![self.zero_scalar(scalar); size as usize],
            TypeInner::Array { base, size: ArraySize::Constant(n), .. }
                if n.get() <= MAX_ELEMENTS =>
            {
                vec![self.zero(base); n.get() as usize]
            }
            TypeInner::Struct { ref members, .. } => {
                members.iter().map(|m| self.zero(m.ty)).collect()
            }
            _ => return self.trace.terms.opaque(Function::Literal(0), &[], Sort::Other),
        };
        self.trace.terms.compose(&items)
    }

    fn zero_scalar(&mut self, scalar: naga::Scalar) -> Term {
        let function = match scalar.kind {
            _ if Sort::of_scalar(scalar) != Sort::Other => return Term::ZERO,
            ScalarKind::Float => Function::Literal(0),
            _ => Function::WideLiteral(0),
        };
        self.trace.terms.opaque(function, &[], Sort::Other)
    }

    /// An expression's value. Those that need no `Emit` are evaluated on first use.
    pub fn value(&mut self, frame: &mut Frame<'a>, handle: Handle<E>) -> Value {
        if let Value::Pending = frame.values[handle.index()] {
            let function = frame.function;
            frame.values[handle.index()] = match function.expressions[handle] {
                E::FunctionArgument(index) => frame.arguments[index as usize].clone(),
                E::LocalVariable(local) => {
                    Value::Place(Rc::new(Place::variable(frame.first_variable + local.index())))
                }
                E::GlobalVariable(global) => {
                    Value::Place(Rc::new(Place::global(self.module, global)))
                }
                E::CallResult(_) | E::Load { .. } | E::RayQueryProceedResult => {
                    let sort = Sort::of(frame.types.get(handle, &self.module.types));
                    return Value::Term(self.unknown(sort));
                }
                _ => self.pure(frame, handle),
            };
        }
        frame.values[handle.index()].clone()
    }

    pub fn term(&mut self, frame: &mut Frame<'a>, handle: Handle<E>) -> Term {
        if let Value::Term(term) = frame.values[handle.index()] {
            return term;
        }
        match self.value(frame, handle) {
            Value::Term(term) => term,
            Value::Place(place) if let Some(handle) = self.handle(&place) => handle,
            _ => self.unknown(Sort::Other),
        }
    }

    pub fn emit(
        &mut self,
        frame: &mut Frame<'a>,
        handle: Handle<E>,
        span: Span,
        state: &State,
    ) -> Value {
        match frame.function.expressions[handle] {
            E::Load { .. } | E::ImageLoad { .. } | E::CooperativeLoad { .. } => {
                Value::Term(self.load_expression(frame, handle, span, state))
            }
            E::RayQueryGetIntersection { .. }
            | E::RayQueryVertexPositions { .. }
            | E::HitObjectQuery { .. }
            | E::Derivative { .. } => {
                Value::Term(self.unknown(Sort::of(frame.types.get(handle, &self.module.types))))
            }
            _ => self.pure(frame, handle),
        }
    }

    fn pure(&mut self, frame: &mut Frame<'a>, handle: Handle<E>) -> Value {
        let (function, types) = (frame.function, Rc::clone(&frame.types));
        let expression = &function.expressions[handle];
        if let E::Access { base, .. } | E::AccessIndex { base, .. } | E::ArrayLength(base) =
            *expression
            && let Value::Place(place) = self.value(frame, base)
        {
            let index = match *expression {
                E::Access { index, .. } => self.term(frame, index),
                E::AccessIndex { index, .. } => self.trace.terms.constant(index),
                _ => return Value::Term(self.length(&place)),
            };
            let pointer = types.get(base, &self.module.types);
            return Value::Place(Rc::new(place.step(
                self.module,
                pointer,
                index,
                self.options.semantics,
            )));
        }
        let mut operands = Vec::new();
        each_operand(expression, |operand| operands.push(self.term(frame, operand)));
        Value::Term(self.compute(expression, handle, &types, &operands))
    }

    fn compute(
        &mut self,
        expression: &E,
        handle: Handle<E>,
        types: &Typifier,
        operands: &[Term],
    ) -> Term {
        let module = self.module;
        let ty = types.get(handle, &module.types);
        let (sort, terms) = (Sort::of(ty), &mut self.trace.terms);
        match *expression {
            E::Literal(literal) => self.literal(literal),
            E::Constant(constant) => self.constants[module.constants[constant].init.index()],
            E::Override(constant) => match module.overrides[constant].init {
                Some(init) if init.index() < self.constants.len() => self.constants[init.index()],
                // The command appends the values that it is given, after their uses.
                Some(init) if let E::Literal(literal) = module.global_expressions[init] => {
                    self.literal(literal)
                }
                _ => terms.opaque(Function::Override(constant), &[], sort),
            },
            E::ZeroValue(ty) => self.zero(ty),
            E::Compose { ref components, .. } => {
                let mut items = Vec::new();
                for (&component, &term) in components.iter().zip(operands) {
                    match (ty, types.get(component, &module.types)) {
                        (TypeInner::Vector { .. }, part @ &TypeInner::Vector { size, .. }) => {
                            items.extend((0..size as u32).map(|i| self.component(term, part, i)));
                        }
                        _ => items.push(term),
                    }
                }
                self.trace.terms.compose(&items)
            }
            E::Access { .. } => terms.extract(operands[0], operands[1], sort),
            E::AccessIndex { index, .. } => {
                let index = terms.constant(index);
                terms.extract(operands[0], index, sort)
            }
            E::Splat { size, .. } => terms.compose(&vec![operands[0]; size as usize]),
            E::Swizzle { size, vector, pattern } => {
                let from = types.get(vector, &module.types);
                let items = pattern.map(|i| self.component(operands[0], from, i as u32));
                self.trace.terms.compose(&items[..size as usize])
            }
            E::Relational {
                fun: fun @ (RelationalFunction::All | RelationalFunction::Any),
                argument,
            } => {
                let from = types.get(argument, &module.types);
                let count =
                    if let TypeInner::Vector { size, .. } = *from { size as u32 } else { 1 };
                let op = if fun == RelationalFunction::All { Op::And } else { Op::Or };
                (0..count).fold(Term(u32::from(op == Op::And)), |all, i| {
                    let next = self.component(operands[0], from, i);
                    self.trace.terms.binary(op, all, next)
                })
            }
            E::ImageQuery { query: naga::ImageQuery::Size { .. }, .. } => {
                let levels = operands[1..].iter().filter(|&&level| level != Term::ZERO);
                let operands: Vec<Term> = operands[..1].iter().chain(levels).copied().collect();
                terms.opaque(Function::Size, &operands, sort)
            }
            E::Math { fun: M::Dot, arg, .. } if sort != Sort::Other => {
                let from = types.get(arg, &module.types);
                let TypeInner::Vector { size, .. } = *from else { return self.unknown(sort) };
                (0..size as u32).fold(Term::ZERO, |sum, i| {
                    let [a, b] = [0, 1].map(|side| self.component(operands[side], from, i));
                    let product = self.trace.terms.binary(Op::Mul, a, b);
                    self.trace.terms.binary(Op::Add, sum, product)
                })
            }
            _ => self.componentwise(expression, ty, types, operands),
        }
    }

    fn literal(&mut self, literal: Literal) -> Term {
        let function = match literal {
            Literal::U32(value) => return self.trace.terms.constant(value),
            Literal::I32(value) => return self.trace.terms.constant(value as u32),
            Literal::Bool(value) => return Term(value.into()),
            Literal::F64(value) | Literal::AbstractFloat(value) => {
                Function::Literal(value.to_bits())
            }
            Literal::F32(value) => Function::Literal(f64::from(value).to_bits()),
            Literal::F16(value) => Function::Literal(value.to_f64().to_bits()),
            Literal::U16(value) => Function::WideLiteral(value.into()),
            Literal::I16(value) => Function::WideLiteral(value as u64),
            Literal::U64(value) => Function::WideLiteral(value),
            Literal::I64(value) | Literal::AbstractInt(value) => {
                Function::WideLiteral(value as u64)
            }
        };
        self.trace.terms.opaque(function, &[], Sort::Other)
    }

    /// One component of a vector. A scalar stands for all of its components.
    pub fn component(&mut self, value: Term, ty: &TypeInner, index: u32) -> Term {
        let TypeInner::Vector { scalar, .. } = *ty else { return value };
        let index = self.trace.terms.constant(index);
        self.trace.terms.extract(value, index, Sort::of_scalar(scalar))
    }

    fn componentwise(
        &mut self,
        expression: &E,
        ty: &TypeInner,
        types: &Typifier,
        operands: &[Term],
    ) -> Term {
        let mut inputs = Vec::new();
        each_operand(expression, |operand| inputs.push(types.get(operand, &self.module.types)));
        let (from, to) = (inputs.last().and_then(|ty| ty.scalar()), ty.scalar());
        let from = if let E::Binary { .. } | E::Math { .. } = expression {
            inputs[0].scalar()
        } else {
            from
        };
        let count = |ty: &TypeInner| match *ty {
            TypeInner::Vector { size, .. } => size as u32,
            _ => 1,
        };
        let (Some(from), Some(to)) = (from, to) else {
            if let E::Select { .. } = expression {
                return self.trace.terms.select(operands[0], operands[1], operands[2]);
            }
            return self.trace.terms.opaque(
                Function::Other(Site::of(expression).0),
                operands,
                Sort::of(ty),
            );
        };
        let modelled = Sort::of_scalar(to) != Sort::Other || matches!(expression, E::Select { .. });
        let lanewise = match *expression {
            E::Math { fun, .. } => {
                matches!(fun, M::Min | M::Max | M::Clamp | M::Abs)
                    || inputs.iter().all(|input| count(input) == 1 || count(input) == count(ty))
                        && count(inputs[0]) == count(ty)
            }
            E::Bitcast { .. } => count(inputs[0]) == count(ty),
            E::Unary { .. } | E::Binary { .. } | E::Select { .. } | E::As { .. } => true,
            _ => false,
        };
        match *ty {
            TypeInner::Scalar(_) if inputs.iter().all(|ty| matches!(ty, TypeInner::Scalar(_))) => {
                self.scalar(expression, from, to, operands)
            }
            TypeInner::Vector { size, .. } if modelled && lanewise => {
                let items = (0..size as u32).map(|i| {
                    let parts =
                        operands.iter().zip(&inputs).map(|(&v, ty)| self.component(v, ty, i));
                    let parts: Vec<Term> = parts.collect();
                    self.scalar(expression, from, to, &parts)
                });
                let items: Vec<Term> = items.collect();
                self.trace.terms.compose(&items)
            }
            _ => self.trace.terms.opaque(unmodelled(expression, from, to), operands, Sort::of(ty)),
        }
    }

    fn scalar(
        &mut self,
        expression: &E,
        from: naga::Scalar,
        to: naga::Scalar,
        operands: &[Term],
    ) -> Term {
        let (input, output) = (Sort::of_scalar(from), Sort::of_scalar(to));
        let terms = &mut self.trace.terms;
        let exact = match (expression, operands) {
            (E::Select { .. }, &[test, yes, no]) => Some(terms.select(test, yes, no)),
            (E::As { .. }, &[a])
                if is_wide(from) && matches!(output, Sort::Unsigned | Sort::Signed) =>
            {
                terms.low_word(a, MAX_WIDE_DEPTH)
            }
            (&E::Binary { op, .. }, &[a, b])
                if from == naga::Scalar::U64 && output == Sort::Bool =>
            {
                let narrow = terms.narrowed(a).zip(terms.narrowed(b));
                narrow.map(|(a, b)| self.integer_operator(op, Sort::Unsigned, a, b))
            }
            _ if input == Sort::Other || output == Sort::Other => None,
            (E::As { .. }, &[a]) if output == Sort::Bool => Some(terms.differ(a, Term::ZERO)),
            (E::As { .. } | E::Bitcast { .. }, &[a]) => Some(a),
            (E::Unary { op, .. }, &[a]) => Some(match op {
                UnaryOperator::LogicalNot => terms.not(a),
                UnaryOperator::Negate => terms.binary(Op::Sub, Term::ZERO, a),
                UnaryOperator::BitwiseNot => {
                    let ones = terms.constant(u32::MAX);
                    terms.binary(Op::Sub, ones, a)
                }
            }),
            (&E::Binary { op, .. }, &[a, b]) => Some(self.integer_operator(op, input, a, b)),
            (&E::Math { fun, .. }, _) => self.integer_function(fun, input, operands),
            _ => None,
        };
        exact.unwrap_or_else(|| {
            self.trace.terms.opaque(unmodelled(expression, from, to), operands, output)
        })
    }

    fn integer_operator(&mut self, op: B, sort: Sort, a: Term, b: Term) -> Term {
        let pick = |unsigned, signed| if sort == Sort::Signed { signed } else { unsigned };
        let less = pick(Op::Less, Op::LessSigned);
        let (exact, a, b) = match op {
            B::Add => (Op::Add, a, b),
            B::Subtract => (Op::Sub, a, b),
            B::Multiply => (Op::Mul, a, b),
            B::Divide => (pick(Op::Div, Op::DivSigned), a, b),
            B::Modulo => (pick(Op::Rem, Op::RemSigned), a, b),
            B::Equal | B::NotEqual => (Op::Equal, a, b),
            B::Less | B::GreaterEqual => (less, a, b),
            B::Greater | B::LessEqual => (less, b, a),
            B::And | B::LogicalAnd => (Op::And, a, b),
            B::InclusiveOr | B::LogicalOr => (Op::Or, a, b),
            B::ExclusiveOr => (Op::Xor, a, b),
            B::ShiftLeft => (Op::Shl, a, b),
            B::ShiftRight => (pick(Op::Shr, Op::ShrSigned), a, b),
        };
        let value = self.trace.terms.binary(exact, a, b);
        let negated = matches!(op, B::NotEqual | B::GreaterEqual | B::LessEqual);
        if negated { self.trace.terms.not(value) } else { value }
    }

    fn integer_function(&mut self, function: M, sort: Sort, operands: &[Term]) -> Option<Term> {
        let terms = &mut self.trace.terms;
        let signed = sort == Sort::Signed;
        let (min, max) = if signed { (Op::MinSigned, Op::MaxSigned) } else { (Op::Min, Op::Max) };
        Some(match (function, operands) {
            (M::Min, &[a, b]) => terms.binary(min, a, b),
            (M::Max, &[a, b]) => terms.binary(max, a, b),
            (M::Clamp, &[a, low, high]) => {
                let raised = terms.binary(max, a, low);
                terms.binary(min, raised, high)
            }
            (M::Abs, &[a]) if signed => {
                let negated = terms.binary(Op::Sub, Term::ZERO, a);
                terms.binary(max, a, negated)
            }
            (M::Abs, &[a]) => a,
            (M::ReverseBits, &[a]) => terms.bits(Bits::Reverse, a),
            (M::CountOneBits, &[a]) => terms.bits(Bits::CountOnes, a),
            (M::CountLeadingZeros, &[a]) => terms.bits(Bits::LeadingZeros, a),
            (M::CountTrailingZeros, &[a]) => terms.bits(Bits::TrailingZeros, a),
            (M::FirstLeadingBit, &[a]) if !signed => {
                let (top, zeros) = (terms.constant(31), terms.bits(Bits::LeadingZeros, a));
                terms.binary(Op::Sub, top, zeros)
            }
            (M::FirstTrailingBit, &[a]) => {
                let (none, zeros) = (terms.constant(u32::MAX), terms.bits(Bits::TrailingZeros, a));
                let empty = terms.binary(Op::Equal, a, Term::ZERO);
                terms.select(empty, none, zeros)
            }
            (M::ExtractBits, &[a, offset, count]) if !signed => {
                let (Node::Const(0..32), Node::Const(count @ 0..32)) =
                    (terms[offset].node, terms[count].node)
                else {
                    return None;
                };
                let (shifted, mask) =
                    (terms.binary(Op::Shr, a, offset), terms.constant((1 << count) - 1));
                terms.binary(Op::And, shifted, mask)
            }
            (M::InsertBits, &[a, new, offset, count]) => {
                let (Node::Const(shift @ 0..32), Node::Const(count @ 0..32)) =
                    (terms[offset].node, terms[count].node)
                else {
                    return None;
                };
                let ones = (1u32 << count) - 1;
                let [low, others] = [ones, !(ones << shift)].map(|mask| terms.constant(mask));
                let (kept, new) =
                    (terms.binary(Op::And, a, others), terms.binary(Op::And, new, low));
                let placed = terms.binary(Op::Shl, new, offset);
                terms.binary(Op::Add, kept, placed)
            }
            _ => return None,
        })
    }
}

fn is_wide(scalar: naga::Scalar) -> bool {
    scalar == naga::Scalar::U64 || scalar == naga::Scalar::I64
}

fn unmodelled(expression: &E, from: naga::Scalar, to: naga::Scalar) -> Function {
    let float = |scalar: naga::Scalar| scalar.kind == ScalarKind::Float;
    match *expression {
        E::Binary { op, .. } if float(from) => Function::Float(op),
        E::Binary { op: op @ (B::Add | B::Subtract | B::Multiply), .. } => Function::Wide(op),
        // Operators that depend on the sign are told apart by their place instead.
        E::Binary { op, .. } if from.kind == ScalarKind::Uint => Function::Wide(op),
        E::Math { fun, .. } if float(from) => Function::Math(fun),
        E::Bitcast { .. } if float(from) && !float(to) => Function::ToBits,
        E::Bitcast { .. } if !float(from) && float(to) => Function::FromBits,
        E::As { .. } if from.kind == ScalarKind::Uint && to == naga::Scalar::F32 => {
            Function::FromUnsigned
        }
        E::As { .. } if from == naga::Scalar::U32 && is_wide(to) => Function::Resize,
        E::As { .. } => Function::Convert(from, to),
        _ => Function::Other(Site::of(expression).0),
    }
}
