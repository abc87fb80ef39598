//! Expressions.

use super::routines::Routine;
use super::statement::Body;
use crate::ir::{Id, fold, is_buffer_array, walk};
use laneguard_interface::Safeguard;
use naga::common::wgsl::TryToWgsl;
use naga::{BinaryOperator as Op, Expression, MathFunction, TypeInner, UnaryOperator};

fn symbol(op: Op) -> &'static str {
    match op {
        Op::Add => "+",
        Op::Subtract => "-",
        Op::Multiply => "*",
        Op::Divide => "/",
        Op::Modulo => "%",
        Op::Equal => "==",
        Op::NotEqual => "!=",
        Op::Less => "<",
        Op::LessEqual => "<=",
        Op::Greater => ">",
        Op::GreaterEqual => ">=",
        // Both sides have been evaluated already, so a short circuit would only cost a branch.
        Op::And | Op::LogicalAnd => "&",
        Op::InclusiveOr | Op::LogicalOr => "|",
        Op::ExclusiveOr => "^",
        Op::ShiftLeft => "<<",
        Op::ShiftRight => ">>",
    }
}

impl Body<'_, '_> {
    /// A value where nothing binds to it.
    pub(super) fn value(&mut self, id: Id) -> String {
        match &self.values[id.index()] {
            Some(name) => name.clone(),
            None => self.spell(id),
        }
    }

    /// A call of the routine that computes a value, if there is one.
    fn call_routine(&mut self, id: Id) -> Option<String> {
        let (expression, types) =
            (&self.function.expressions[id], &self.writer.shader.module.types);
        let scalar = |id: Id| types[*self.types.get(id.index())?].inner.scalar();
        let result = scalar(id).filter(|scalar| scalar.width == 8)?;
        let mut operands = Vec::new();
        walk::operands(expression, |operand| operands.push(operand));
        let routine = Routine::computing(expression, scalar(*operands.first()?)?)?;
        let name = self.writer.routine_name(routine, result)?;
        Some(match self.guarded_divisor(id) {
            Some(divisor) => format!("{name}({}, {divisor})", self.list(&operands[..1])),
            None => format!("{name}({})", self.list(&operands)),
        })
    }

    /// The operator of a value that is spelt out as a binary operation.
    fn operator(&self, id: Id) -> Option<Op> {
        match self.function.expressions[id] {
            Expression::Binary { op, .. } if self.values[id.index()].is_none() => Some(op),
            _ => None,
        }
    }

    pub(super) fn operand(&mut self, id: Id) -> String {
        let text = self.value(id);
        if self.operator(id).is_some() || text.starts_with('-') {
            format!("({text})")
        } else {
            text
        }
    }

    /// WGSL would read `f(a < b, c > d)` as a template, hence the brackets.
    pub(super) fn list(&mut self, ids: &[Id]) -> String {
        let items = ids.iter().map(|&id| match self.operator(id) {
            Some(Op::Less) => self.operand(id),
            _ => self.value(id),
        });
        items.collect::<Vec<_>>().join(", ")
    }

    /// naga's HLSL loads and stores only half of such a cell, so they are written as updates.
    pub(super) fn is_wide_atomic(&self, pointer: Id) -> bool {
        let pointee = &self.writer.shader.module.types[self.types[pointer.index()]];
        matches!(pointee.inner, TypeInner::Atomic(naga::Scalar { width: 8, .. }))
    }

    pub(super) fn is_atomic(&self, pointer: Id) -> bool {
        let pointee = &self.writer.shader.module.types[self.types[pointer.index()]];
        matches!(pointee.inner, TypeInner::Atomic(_))
    }

    pub(super) fn spell(&mut self, id: Id) -> String {
        let text = self.spell_wide(id).or_else(|| self.call_routine(id));
        let text = text.unwrap_or_else(|| self.spell_natively(id));
        let text = self.rounded(id, text);
        match self.hidden[id.index()].then(|| self.scalar_of(id)).flatten() {
            Some(scalar) => self.writer.hide(&text, scalar),
            None => text,
        }
    }

    fn spell_natively(&mut self, id: Id) -> String {
        match self.function.expressions[id] {
            Expression::Literal(literal) => self.writer.literal(literal),
            Expression::ZeroValue(ty) => format!("{}()", self.writer.type_name(ty)),
            Expression::GlobalVariable(global)
                if let Some(name) = self.writer.text.globals.get(&global) =>
            {
                name.clone()
            }
            Expression::Compose { ty, ref components } => {
                let parts = self.list(components);
                self.writer.composite(ty, components.len(), &parts)
            }
            Expression::Access { base, index } => {
                let index = self.value(index);
                self.element(id, base, index)
            }
            Expression::AccessIndex { base, index }
                if is_buffer_array(&self.writer.shader.module, self.types[base.index()]) =>
            {
                self.element(id, base, index.to_string())
            }
            Expression::Override(proved) => {
                self.writer.safeguards[&Safeguard::Check(proved.index() as u32)].clone()
            }
            Expression::AccessIndex { base, index } => {
                self.value(base) + &self.writer.part_suffix(self.types[base.index()], index)
            }
            Expression::Load { pointer } if self.is_wide_atomic(pointer) => {
                format!("atomicOr(&{}, 0)", self.value(pointer))
            }
            Expression::Load { pointer } if self.is_atomic(pointer) => {
                format!("atomicLoad(&{})", self.value(pointer))
            }
            Expression::Load { pointer } => {
                self.view_start(pointer).unwrap_or_else(|| self.value(pointer))
            }
            Expression::Unary { op, expr } => {
                let sign = match op {
                    UnaryOperator::Negate => '-',
                    UnaryOperator::LogicalNot => '!',
                    UnaryOperator::BitwiseNot => '~',
                };
                format!("{sign}{}", self.operand(expr))
            }
            Expression::Binary { op, left, right } => match self.guarded_divisor(id) {
                Some(divisor) => format!("{} {} {divisor}", self.operand(left), symbol(op)),
                None => self.binary(op, left, right),
            },
            Expression::Select { condition, accept, reject } => {
                format!("select({})", self.list(&[reject, accept, condition]))
            }
            Expression::Math { fun: MathFunction::Ldexp, arg, .. }
                if let Some(scalar) = self.scalar_of(id) =>
            {
                let value = self.value(arg);
                self.writer.hide(&value, scalar)
            }
            Expression::Math { fun, arg, arg1, arg2, arg3: None }
                if let Some(name) = fun.try_to_wgsl() =>
            {
                let arguments: Vec<Id> = [Some(arg), arg1, arg2].into_iter().flatten().collect();
                format!("{name}({})", self.list(&arguments))
            }
            Expression::As { expr, target } => {
                format!("{}({})", self.writer.scalar_name(target), self.value(expr))
            }
            Expression::Bitcast { expr, ty } => {
                format!("bitcast<{}>({})", self.writer.type_name(ty), self.value(expr))
            }
            Expression::ImageLoad { image, coordinate, level, array_index, sample: None } => {
                let texel = self.texel(id, image, (coordinate, array_index), level);
                format!("textureLoad({}, {texel})", self.value(image))
            }
            // Each of these has a name by the time that it may be used.
            Expression::GlobalVariable(_)
            | Expression::LocalVariable(_)
            | Expression::FunctionArgument(_)
            | Expression::CallResult(_)
            | Expression::AtomicResult { .. }
            | Expression::WorkGroupUniformLoadResult { .. }
            | Expression::SubgroupBallotResult
            | Expression::SubgroupOperationResult { .. } => {
                self.writer.refuse("a value that is used before it is declared")
            }
            Expression::Math { .. }
            | Expression::ImageLoad { .. }
            | Expression::Constant(_)
            | Expression::Splat { .. }
            | Expression::Swizzle { .. }
            | Expression::ImageSample { .. }
            | Expression::ImageQuery { .. }
            | Expression::Derivative { .. }
            | Expression::Relational { .. }
            | Expression::ArrayLength(_)
            | Expression::RayQueryVertexPositions { .. }
            | Expression::RayQueryProceedResult
            | Expression::RayQueryGetIntersection { .. }
            | Expression::HitObjectQuery { .. }
            | Expression::CooperativeLoad { .. }
            | Expression::CooperativeMultiplyAdd { .. } => {
                self.writer.refuse("an unknown expression")
            }
        }
    }

    fn binary(&mut self, op: Op, left: Id, right: Id) -> String {
        let is_sum = |op: Op| matches!(op, Op::Add | Op::Subtract);
        let is_product = |op: Op| matches!(op, Op::Multiply | Op::Divide | Op::Modulo);
        let binds_tighter = |inner: Op| {
            (is_product(inner) && is_sum(op))
                || ((is_product(inner) || is_sum(inner)) && fold::is_comparison(op))
        };
        let left = match self.operator(left) {
            Some(inner) if binds_tighter(inner) || (is_sum(inner) && is_sum(op)) => {
                self.value(left)
            }
            _ => self.operand(left),
        };
        let right = match self.operator(right) {
            Some(inner) if binds_tighter(inner) => self.value(right),
            _ => self.operand(right),
        };
        format!("{left} {} {right}", symbol(op))
    }
}
