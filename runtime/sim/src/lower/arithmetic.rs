//! Operators, conversions and bit casts.

use naga::{BinaryOperator as Binary, MathFunction as Math};

use super::value::{Scalar, Value};
use super::{Lowerer, Result};
use crate::code::{Op, ZERO};
use crate::operation::{self, Num, Operation};

impl Lowerer<'_> {
    /// Emits an operation whose result has type `num`, or computes it now if it can.
    pub(super) fn apply(&mut self, operation: Operation, num: Num, args: &[Scalar]) -> Scalar {
        let result = self.apply_unrounded(operation, num, args);
        if num == Num::F16 {
            return self.apply_unrounded(operation::ROUND_TO_F16, num, &[result]);
        }
        result
    }

    fn apply_unrounded(&mut self, operation: Operation, num: Num, args: &[Scalar]) -> Scalar {
        let args = [0, 1, 2].map(|i| args.get(i).map_or([ZERO; 2], |arg| arg.pair));
        let known = args.map(|[low, high]| {
            Some(u64::from(self.known(low)?) | u64::from(self.known(high)?) << 32)
        });
        if let [Some(a), Some(b), Some(c)] = known {
            return self.constant(num, operation.apply(a, b, c));
        }
        match operation {
            Operation::Narrow(function) => {
                let to = self.temporary();
                self.emit(Op::Narrow { function, to, args: args.map(|[low, _]| low) });
                Scalar::narrow(num, to)
            }
            Operation::Wide(function) => {
                let (to, result) = self.temporary_pair(num);
                self.emit(Op::Wide { function, to, args });
                result
            }
        }
    }

    /// Two temporaries for an op to write, and the scalar that they will hold.
    pub(super) fn temporary_pair(&mut self, num: Num) -> (crate::code::Pair, Scalar) {
        let pair = [self.temporary(), self.temporary()];
        (pair, if num.is_wide() { Scalar { num, pair } } else { Scalar::narrow(num, pair[0]) })
    }

    pub(super) fn binary_operation(&self, operator: Binary, num: Num) -> Result<Operation> {
        self.require(operation::binary(operator, num), format_args!("{operator:?} on {num:?}"))
    }

    pub(super) fn math_operation(&self, function: Math, num: Num) -> Result<Operation> {
        self.require(operation::math(function, num), format_args!("{function:?} on {num:?}"))
    }

    pub(super) fn binary(&mut self, operator: Binary, a: Scalar, b: Scalar) -> Result<Scalar> {
        use Binary::*;
        let word = self.known(b.low());
        match (operator, a.num, word) {
            (Divide, Num::U32, Some(word)) if word.is_power_of_two() => {
                return self.by_word(ShiftRight, a, word.ilog2());
            }
            (Multiply, Num::U32, Some(word)) if word.is_power_of_two() => {
                return self.by_word(ShiftLeft, a, word.ilog2());
            }
            (Modulo, Num::U32, Some(word)) if word.is_power_of_two() => {
                return self.by_word(And, a, word - 1);
            }
            (Add | ShiftLeft | ShiftRight, Num::U32, Some(0)) => return Ok(a),
            _ => {}
        }
        let operation = self.binary_operation(operator, a.num)?;
        let compares =
            matches!(operator, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual);
        Ok(self.apply(operation, if compares { Num::Bool } else { a.num }, &[a, b]))
    }

    pub(super) fn by_word(&mut self, operator: Binary, a: Scalar, word: u32) -> Result<Scalar> {
        let b = self.word(word);
        self.binary(operator, a, b)
    }

    /// A binary operator on each component.
    pub(super) fn each(&mut self, operator: Binary, a: &Value, b: &Value) -> Result<Value> {
        Value::zip(&[a, b], &mut |x| self.binary(operator, x[0], x[1]))
    }

    pub(super) fn multiply(&mut self, a: &Value, b: &Value) -> Result<Value> {
        let is_matrix = |value: &Value| value.items()[0].is_list();
        if !a.is_list() || !b.is_list() || !(is_matrix(a) || is_matrix(b)) {
            self.each(Binary::Multiply, a, b)
        } else if !is_matrix(a) {
            b.items().iter().map(|column| self.dot(a, column)).collect()
        } else if !is_matrix(b) {
            self.multiply(b, &a.transposed())
        } else {
            b.items().iter().map(|column| self.multiply(a, column)).collect()
        }
    }

    pub(super) fn dot(&mut self, a: &Value, b: &Value) -> Result<Scalar> {
        let products = self.each(Binary::Multiply, a, b)?;
        self.fold(Binary::Add, &products.scalars())
    }

    pub(super) fn fold(&mut self, operator: Binary, scalars: &[Scalar]) -> Result<Scalar> {
        scalars[1..].iter().try_fold(scalars[0], |sum, next| self.binary(operator, sum, *next))
    }

    pub(super) fn negate(&mut self, value: &Value) -> Result<Value> {
        self.unary(naga::UnaryOperator::Negate, value)
    }

    pub(super) fn unary(&mut self, operator: naga::UnaryOperator, value: &Value) -> Result<Value> {
        value.map(|a| Ok(self.apply(operation::unary(operator, a.num), a.num, &[a])))
    }

    pub(super) fn select(&mut self, condition: Scalar, accept: Scalar, reject: Scalar) -> Scalar {
        let pair = [0, 1].map(|half| {
            let [a, b] = [accept, reject].map(|arm| Scalar::narrow(Num::U32, arm.pair[half]));
            if a.low() == b.low() {
                return a.low();
            }
            self.apply(operation::SELECT, Num::U32, &[condition, a, b]).low()
        });
        Scalar { num: accept.num, pair }
    }

    pub(super) fn convert(&mut self, value: Scalar, to: Num) -> Scalar {
        match (value.num, to) {
            (from, to) if from == to => value,
            (Num::Bool | Num::U32 | Num::I32 | Num::U64 | Num::I64, Num::U32 | Num::I32)
            | (Num::Bool | Num::U32, Num::U64 | Num::I64)
            | (Num::F16, Num::F32) => Scalar::narrow(to, value.low()),
            (from, to) => self.apply(operation::convert(from, to), to, &[value]),
        }
    }

    /// The bits of `value` as a value of the same form as `like`.
    pub(super) fn bitcast(&mut self, value: &Value, like: &Value) -> Result<Value> {
        let (from, to) = (value.scalars(), like.scalars());
        if from[0].num == to[0].num {
            return Ok(value.clone());
        }
        let mut words = Vec::new();
        if from[0].num == Num::F16 {
            for halves in from.chunks(2) {
                words.push(self.pack_halves(halves)?.low());
            }
        } else {
            words.extend(from.iter().flat_map(Scalar::registers));
        }
        let mut next = 0;
        like.map(|Scalar { num, .. }| {
            let i = next;
            next += 1;
            Ok(match num {
                Num::F16 => self.unpack_half(Scalar::narrow(Num::U32, words[i / 2]), i % 2, num)?,
                _ if num.is_wide() => Scalar { num, pair: [words[2 * i], words[2 * i + 1]] },
                _ => Scalar::narrow(num, words[i]),
            })
        })
    }

    pub(super) fn pack_halves(&mut self, halves: &[Scalar]) -> Result<Scalar> {
        let halves =
            halves.iter().map(|half| self.apply(operation::ENCODE_F16, Num::U32, &[*half]));
        let halves: Vec<_> = halves.collect();
        self.pack_fields(&halves, 16)
    }

    pub(super) fn unpack_half(&mut self, word: Scalar, which: usize, num: Num) -> Result<Scalar> {
        let bits = self.by_word(Binary::ShiftRight, word, 16 * which as u32)?;
        Ok(self.apply(operation::DECODE_F16, Num::F32, &[bits]).cast(num))
    }

    /// Joins the low `width` bits of each integer, the first lowest.
    pub(super) fn pack_fields(&mut self, fields: &[Scalar], width: u32) -> Result<Scalar> {
        let mut placed = Vec::new();
        for (i, field) in (0..).zip(fields) {
            let bits = self.by_word(Binary::And, field.cast(Num::U32), (1 << width) - 1)?;
            placed.push(self.by_word(Binary::ShiftLeft, bits, i * width)?);
        }
        self.fold(Binary::InclusiveOr, &placed)
    }
}
