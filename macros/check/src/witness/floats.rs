//! Arithmetic on floats, so that a replay can follow a test such as `f32(id) < 0.5`.
//!
//! Every float is taken to be an `f32`. A GPU rounds some results differently, so an index that rests
//! on these makes only a possible race.

use naga::{BinaryOperator as B, MathFunction as M, Scalar};

use crate::trace::{Function, Sort};

/// Whether the components of vectors are given to [`apply`] one after another.
pub(super) fn takes_vectors(function: Function) -> bool {
    matches!(function, Function::Math(M::Dot | M::Length))
}

/// A function's result on known words, if it is one of those that are worked out.
pub(super) fn apply(function: Function, words: &[u32], sort: Sort) -> Option<u32> {
    let floats: Vec<f32> = words.iter().copied().map(f32::from_bits).collect();
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let result = match (function, &floats[..]) {
        (Function::Literal(bits), _) => f64::from_bits(bits) as f32,
        (Function::ToBits | Function::FromBits, &[a]) => a,
        (Function::FromUnsigned, [_]) => words[0] as f32,
        (Function::Convert(Scalar::I32, Scalar::F32), [_]) => words[0] as i32 as f32,
        (Function::Convert(Scalar::F32, Scalar::U32), &[a]) => return Some(a as u32),
        (Function::Convert(Scalar::F32, Scalar::I32), &[a]) => return Some(a as i32 as u32),
        (Function::Float(op), &[a, b]) if sort == Sort::Bool => {
            return compare(op, a, b).map(u32::from);
        }
        (Function::Float(B::Add), &[a, b]) => a + b,
        (Function::Float(B::Subtract), &[a, b]) => a - b,
        (Function::Float(B::Multiply), &[a, b]) => a * b,
        (Function::Float(B::Divide), &[a, b]) => a / b,
        (Function::Math(M::Min), &[a, b]) => a.min(b),
        (Function::Math(M::Max), &[a, b]) => a.max(b),
        (Function::Math(M::Abs), &[a]) => a.abs(),
        (Function::Math(M::Floor), &[a]) => a.floor(),
        (Function::Math(M::Fract), &[a]) => a - a.floor(),
        (Function::Math(M::Sqrt), &[a]) => a.sqrt(),
        (Function::Math(M::Sin), &[a]) => a.sin(),
        (Function::Math(M::Cos), &[a]) => a.cos(),
        (Function::Math(M::Length), all) => dot(all, all).sqrt(),
        (Function::Math(M::Dot), all) => dot(all, &all[all.len() / 2..]),
        _ => return None,
    };
    Some(result.to_bits())
}

fn compare(op: B, a: f32, b: f32) -> Option<bool> {
    Some(match op {
        B::Equal => a == b,
        B::NotEqual => a != b,
        B::Less => a < b,
        B::LessEqual => a <= b,
        B::Greater => a > b,
        B::GreaterEqual => a >= b,
        _ => return None,
    })
}
