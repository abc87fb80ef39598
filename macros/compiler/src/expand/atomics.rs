//! The atomic operations that WGSL lacks, as loops on those it has.
//!
//! Each loop is lock-free: a thread goes round again only because another has got further.

use crate::ir::{Builder, Id, Pointer};
use naga::{
    AtomicFunction as Atomic, BinaryOperator as Op, BuiltIn, Scalar, Statement, UnaryOperator,
};

const SIGN: i128 = 1 << 31;
const INFINITY: i128 = 0x7f80_0000;
const SWAP: Atomic = Atomic::Exchange { compare: None };

/// WGSL's compare-exchange, which may fail for no reason. Gives the old value, and whether it stored.
pub fn weak_exchange(builder: &mut Builder, cell: &Pointer, expected: Id, value: Id) -> (Id, Id) {
    let outcome = builder.atomic(cell, Atomic::Exchange { compare: Some(expected) }, value);
    (builder.member(outcome, 0), builder.member(outcome, 1))
}

/// A compare-exchange that fails only if the cell differs. Gives the old value.
pub fn strong_exchange(builder: &mut Builder, cell: &Pointer, expected: Id, value: Id) -> Id {
    let found = Pointer::local(builder.variable("found", expected));
    builder.repeat(&[&found], |builder| {
        let (old, stored) = weak_exchange(builder, cell, expected, value);
        builder.store(&found, old);
        let differs = builder.binary(Op::NotEqual, old, expected);
        let settled = builder.binary(Op::LogicalOr, stored, differs);
        builder.jump_if(settled, Statement::Break);
    });
    builder.load(&found)
}

/// Replaces a word by a function of it, which may break to leave it alone. Gives the old word.
fn update(builder: &mut Builder, cell: &Pointer, next: impl FnOnce(&mut Builder, Id) -> Id) -> Id {
    let first = builder.load(cell);
    let seen = Pointer::local(builder.variable("seen", first));
    builder.repeat(&[&seen], |builder| {
        let old = builder.load(&seen);
        let new = next(builder, old);
        if builder.is_reachable() {
            let (found, stored) = weak_exchange(builder, cell, old, new);
            builder.store(&seen, found);
            builder.jump_if(stored, Statement::Break);
        }
    });
    builder.load(&seen)
}

/// A read-modify-write of an `i32` or an `f32`, on a cell that holds its bits. Gives the old bits.
pub fn on_word(builder: &mut Builder, cell: &Pointer, function: Atomic, value: Id) -> Id {
    let (scalar, bits) = (builder.scalar_of(value), builder.bitcast(value, Scalar::U32));
    match (function, scalar) {
        (Atomic::Add | Atomic::Subtract, Scalar::F32) => update(builder, cell, |builder, old| {
            let old = builder.bitcast(old, Scalar::F32);
            let op = if function == Atomic::Add { Op::Add } else { Op::Subtract };
            let new = builder.binary(op, old, value);
            builder.bitcast(new, Scalar::U32)
        }),
        (Atomic::Min | Atomic::Max, Scalar::F32 | Scalar::I32) => {
            update(builder, cell, |builder, old| {
                let op = if function == Atomic::Min { Op::GreaterEqual } else { Op::LessEqual };
                let stays = match scalar {
                    Scalar::F32 => float_stays(builder, op, bits, old),
                    _ => {
                        let old = builder.bitcast(old, scalar);
                        builder.binary(op, value, old)
                    }
                };
                builder.jump_if(stays, Statement::Break);
                bits
            })
        }
        _ => builder.atomic(cell, function, bits),
    }
}

/// `new op old`, where a NaN loses to any number. It is all in integers, as a device may assume
/// that no float is NaN, infinite or subnormal.
fn float_stays(builder: &mut Builder, op: Op, new: Id, old: Id) -> Id {
    let [(new_key, new_magnitude), (old_key, old_magnitude)] = [new, old].map(|bits| {
        let magnitude = builder.binary_with(Op::And, bits, SIGN - 1);
        let negative = builder.binary_with(Op::GreaterEqual, bits, SIGN);
        let below = builder.unary(UnaryOperator::BitwiseNot, bits);
        let above = builder.binary_with(Op::InclusiveOr, bits, SIGN);
        (builder.select(negative, below, above), magnitude)
    });
    let new_is_nan = builder.binary_with(Op::Greater, new_magnitude, INFINITY);
    let old_is_number = builder.binary_with(Op::LessEqual, old_magnitude, INFINITY);
    let no_better = builder.binary(op, new_key, old_key);
    let old_wins = builder.binary(Op::LogicalAnd, old_is_number, no_better);
    builder.binary(Op::LogicalOr, new_is_nan, old_wins)
}

/// Adds to a cell that nothing reads while any thread is adding, in time that stays linear when
/// every thread wants the same cell.
///
/// A thread carries a part of the sum. In each turn it either *takes* what the cell holds into its
/// part, leaving the cell empty, or *puts* its part there and carries on with what that displaced.
/// It is done when it displaces nothing. So every take lets the next put finish, whoever makes it.
/// The first two turns are a take and a put. The later ones differ between threads, so that those
/// in lockstep pair off rather than finish one a round.
pub fn accumulate(builder: &mut Builder, cell: &Pointer, function: Atomic, value: Id) {
    let value =
        if function == Atomic::Add { value } else { builder.unary(UnaryOperator::Negate, value) };
    // The bits of -0.0, which adds nothing to any float.
    let empty = builder.number(Scalar::U32, SIGN);
    let bits = builder.bitcast(value, Scalar::U32);
    let carried = Pointer::local(builder.variable("carried", bits));
    let thread = builder.built_in(BuiltIn::LocalInvocationIndex, None);
    let scrambled = builder.binary_with(Op::Multiply, thread, 0x9e37_79b9 << 2);
    let pattern = builder.binary_with(Op::ExclusiveOr, scrambled, 0x5555_5555);
    let turns = Pointer::local(builder.variable("turns", pattern));
    builder.repeat(&[&carried, &turns], |builder| {
        let (part, pattern) = (builder.load(&carried), builder.load(&turns));
        let turn = builder.binary_with(Op::And, pattern, 1);
        let puts = builder.binary_with(Op::Equal, turn, 0);
        let left = builder.select(puts, part, empty);
        let found = builder.atomic(cell, SWAP, left);
        let was_empty = builder.binary(Op::Equal, found, empty);
        let done = builder.binary(Op::LogicalAnd, puts, was_empty);
        builder.jump_if(done, Statement::Break);

        let [a, b] = [found, part].map(|bits| builder.bitcast(bits, Scalar::F32));
        let sum = builder.binary(Op::Add, a, b);
        let sum = builder.bitcast(sum, Scalar::U32);
        let next = builder.select(puts, found, sum);
        builder.store(&carried, next);
        let rest = builder.binary_with(Op::ShiftRight, pattern, 1);
        let last = builder.binary_with(Op::ShiftLeft, pattern, 31);
        let rotated = builder.binary(Op::InclusiveOr, rest, last);
        builder.store(&turns, rotated);
    });
}
