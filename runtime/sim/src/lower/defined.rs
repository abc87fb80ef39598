//! Tests for the operations that are undefined on a device once wgpu's checks are off.

use naga::BinaryOperator as Binary;

use super::value::{Scalar, Value};
use super::{Lowerer, Result};
use crate::code::Op;
use crate::layout::Kind;
use crate::operation::Num;

impl Lowerer<'_> {
    pub(super) fn require_that(&mut self, operator: Binary, a: Scalar, b: Scalar) -> Result<()> {
        let holds = self.binary(operator, a, b)?.low();
        if self.known(holds) != Some(1) {
            self.emit(Op::Require(holds));
        }
        Ok(())
    }

    pub(super) fn require_index(&mut self, list: &Value, index: Scalar) -> Result<()> {
        let count = match list {
            Value::Pointer(pointer) => match pointer.layout.kind {
                Kind::Array { count: Some(count), .. } => self.word(count),
                Kind::Array { count: None, .. } => self.array_length(pointer)?,
                Kind::Struct(_) | Kind::Scalar { .. } => return Ok(()),
            },
            list => self.word(list.items().len() as u32),
        };
        self.require_that(Binary::Less, index.cast(Num::U32), count)
    }

    pub(super) fn require_divisor(&mut self, operator: Binary, a: Scalar, b: Scalar) -> Result<()> {
        let is_integer = matches!(a.num, Num::U32 | Num::I32 | Num::U64 | Num::I64);
        if !(is_integer && matches!(operator, Binary::Divide | Binary::Modulo)) {
            return Ok(());
        }
        let zero = self.constant(a.num, 0);
        self.require_that(Binary::NotEqual, b, zero)?;
        let [least, minus_one] = match a.num {
            Num::I32 => [1 << 31, u32::MAX.into()],
            Num::I64 => [1 << 63, u64::MAX],
            _ => return Ok(()),
        }
        .map(|bits| self.constant(a.num, bits));
        let [a, b] =
            [(a, least), (b, minus_one)].map(|(x, y)| self.binary(Binary::ExclusiveOr, x, y));
        let difference = self.binary(Binary::InclusiveOr, a?, b?)?;
        self.require_that(Binary::NotEqual, difference, zero)
    }
}
