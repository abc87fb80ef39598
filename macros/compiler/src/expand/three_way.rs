//! Keeps drivers from seeing a three-way comparison in a shader with 64-bit types.
//!
//! NVIDIA's driver 580 merges `a < b` and `a > b` into one instruction, and then fails to compile it
//! if the shader also needs its routines for 64-bit division or conversion. So where two integers
//! are compared in more than one way, all ways but one get an operand that the driver cannot match.

use super::arguments;
use crate::ir::rewrite::{Copier, Rewrite};
use crate::ir::{Id, Shader, fold, walk};
use naga::{BinaryOperator as Op, Expression, FastHashMap, FastHashSet, ScalarKind, TypeInner};
use std::hash::{DefaultHasher, Hash, Hasher};

/// Equal for values that are computed alike, whenever their loads happen.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Formula(u64);

/// What a comparison or its negation asks about two formulas, of which the smaller is the first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Question {
    Less,
    Greater,
    Equal,
}

struct Disguise<'a> {
    copier: Copier<'a>,
    /// The comparisons to change, each with the operand to disguise.
    operands: FastHashMap<Id, Id>,
}

/// `None` if the shader needs no change.
pub fn disguise(shader: &Shader) -> Option<Shader> {
    let is_wide = |ty: &naga::Type| ty.inner.scalar().is_some_and(|scalar| scalar.width == 8);
    if !shader.module.types.iter().any(|(_, ty)| is_wide(ty)) {
        return None;
    }
    let operands = Some(repeated_comparisons(shader)).filter(|found| !found.is_empty())?;
    let mut pass = Disguise { copier: Copier::new(shader), operands };
    pass.block(&shader.function().body);
    Some(pass.copier.builder.finish())
}

fn formulas(shader: &Shader) -> Vec<Formula> {
    let mut formulas: Vec<Formula> = Vec::new();
    for (id, expression) in shader.function().expressions.iter() {
        let mut hasher = DefaultHasher::new();
        (std::mem::discriminant(expression), shader.types[id.index()]).hash(&mut hasher);
        match *expression {
            Expression::Binary { op, .. } => op.hash(&mut hasher),
            Expression::Math { fun, .. } => fun.hash(&mut hasher),
            Expression::AccessIndex { index, .. } => index.hash(&mut hasher),
            _ => {}
        }
        let mut is_leaf = true;
        walk::operands(expression, |operand| {
            is_leaf = false;
            formulas[operand.index()].hash(&mut hasher);
        });
        is_leaf.then_some(id).hash(&mut hasher);
        formulas.push(Formula(hasher.finish()));
    }
    formulas
}

fn repeated_comparisons(shader: &Shader) -> FastHashMap<Id, Id> {
    let (formulas, used) = (formulas(shader), walk::used(shader.function()));
    let is_integer = |id: Id| {
        matches!(shader.module.types[shader.types[id.index()]].inner,
            TypeInner::Scalar(scalar) if matches!(scalar.kind, ScalarKind::Sint | ScalarKind::Uint))
    };
    let mut comparisons = Vec::new();
    for (id, expression) in shader.function().expressions.iter() {
        let Expression::Binary { op, left, right } = *expression else { continue };
        if used[id.index()] && fold::is_comparison(op) && is_integer(left) {
            let in_order = formulas[left.index()] <= formulas[right.index()];
            let question = match op {
                Op::Equal | Op::NotEqual => Question::Equal,
                _ if matches!(op, Op::Less | Op::GreaterEqual) == in_order => Question::Less,
                _ => Question::Greater,
            };
            comparisons.push((id, question, if in_order { [left, right] } else { [right, left] }));
        }
    }
    let key = |question, pair: [Id; 2]| (question, pair.map(|id| formulas[id.index()]));
    let asked: FastHashSet<_> =
        comparisons.iter().map(|&(_, question, pair)| key(question, pair)).collect();
    let to_disguise = |&(id, question, pair): &(Id, Question, [Id; 2])| {
        let also = |other| asked.contains(&key(other, pair));
        match question {
            Question::Greater if also(Question::Less) => Some((id, pair[0])),
            Question::Equal if also(Question::Less) || also(Question::Greater) => {
                Some((id, pair[1]))
            }
            _ => None,
        }
    };
    comparisons.iter().filter_map(to_disguise).collect()
}

impl<'a> Rewrite<'a> for Disguise<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn expression(&mut self, old: Id) -> Id {
        let (Some(&operand), &Expression::Binary { op, left, right }) =
            (self.operands.get(&old), &self.copier.old.function().expressions[old])
        else {
            return self.copy_expression(old);
        };
        let [left, right] = [left, right].map(|side| {
            let value = self.value(side);
            if side != operand {
                return value;
            }
            let builder = self.builder();
            let zero = arguments::opaque_zero(builder);
            let zero = builder.convert(zero, builder.scalar_of(value));
            builder.binary(Op::ExclusiveOr, value, zero)
        });
        self.builder().binary(op, left, right)
    }
}
