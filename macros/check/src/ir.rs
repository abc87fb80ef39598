//! What lies directly inside naga's expressions and statements.
//!
//! No match here has a catch-all arm, so a node that naga adds stops the build. A missed operand or
//! write would be a false proof.

use naga::{Block, Expression as E, Handle, ImageQuery, SampleLevel, Statement as S};

/// Matches the expressions that get their values from a statement.
macro_rules! statement_result {
    () => {
        naga::Expression::CallResult(_)
            | naga::Expression::AtomicResult { .. }
            | naga::Expression::WorkGroupUniformLoadResult { .. }
            | naga::Expression::RayQueryProceedResult
            | naga::Expression::SubgroupBallotResult
            | naga::Expression::SubgroupOperationResult { .. }
    };
}

/// Matches the statements that touch no memory that threads share, and need no other thread.
macro_rules! unfollowed {
    () => {
        naga::Statement::RayQuery { .. }
            | naga::Statement::RayPipelineFunction(_)
            | naga::Statement::HitObject { .. }
            | naga::Statement::DebugPrintf { .. }
    };
}
pub(crate) use {statement_result, unfollowed};

/// Calls `visit` with each operand of an expression.
pub fn each_operand(expression: &E, mut visit: impl FnMut(Handle<E>)) {
    let mut all = |handles: &[Option<Handle<E>>]| handles.iter().flatten().for_each(|&h| visit(h));
    match *expression {
        E::Compose { ref components, .. } => components.iter().for_each(|&h| visit(h)),
        E::AccessIndex { base: a, .. }
        | E::Splat { value: a, .. }
        | E::Swizzle { vector: a, .. }
        | E::Load { pointer: a }
        | E::Unary { expr: a, .. }
        | E::Derivative { expr: a, .. }
        | E::Relational { argument: a, .. }
        | E::As { expr: a, .. }
        | E::Bitcast { expr: a, .. }
        | E::RayQueryVertexPositions { query: a, .. }
        | E::RayQueryGetIntersection { query: a, .. }
        | E::HitObjectQuery { hit_object: a, .. }
        | E::ArrayLength(a) => visit(a),
        E::Access { base: a, index: b } | E::Binary { left: a, right: b, .. } => {
            visit(a);
            visit(b);
        }
        E::Select { condition: a, accept: b, reject: c }
        | E::CooperativeMultiplyAdd { a, b, c } => all(&[Some(a), Some(b), Some(c)]),
        E::Math { arg, arg1, arg2, arg3, .. } => all(&[Some(arg), arg1, arg2, arg3]),
        E::ImageSample { image, sampler, coordinate, array_index, depth_ref, level, .. } => {
            let (x, y) = match level {
                SampleLevel::Exact(level) | SampleLevel::Bias(level) => (Some(level), None),
                SampleLevel::Gradient { x, y } => (Some(x), Some(y)),
                SampleLevel::Auto | SampleLevel::Zero => (None, None),
            };
            all(&[Some(image), Some(sampler), Some(coordinate), array_index, depth_ref, x, y]);
        }
        E::ImageLoad { image, coordinate, array_index, sample, level } => {
            all(&[Some(image), Some(coordinate), array_index, sample, level]);
        }
        E::ImageQuery { image, query: ImageQuery::Size { level } } => all(&[Some(image), level]),
        E::ImageQuery { image, .. } => visit(image),
        E::CooperativeLoad { ref data, .. } => all(&[Some(data.pointer), Some(data.stride)]),
        E::Literal(_) | E::Constant(_) | E::Override(_) | E::ZeroValue(_) => {}
        E::FunctionArgument(_) | E::GlobalVariable(_) | E::LocalVariable(_) => {}
        statement_result!() => {}
    }
}

/// The blocks directly inside a statement, and the pointers and textures that it may write through.
/// The state of a ray is left out, as nothing is assumed of it.
fn parts(statement: &S) -> (Vec<&Block>, &[Handle<E>]) {
    match statement {
        S::Block(block) => (vec![block], &[]),
        S::If { accept: a, reject: b, .. } | S::Loop { body: a, continuing: b, .. } => {
            (vec![a, b], &[])
        }
        S::Switch { cases, .. } => (cases.iter().map(|case| &case.body).collect(), &[]),
        S::Store { pointer: target, .. }
        | S::Atomic { pointer: target, .. }
        | S::ImageStore { image: target, .. }
        | S::ImageAtomic { image: target, .. } => (vec![], std::slice::from_ref(target)),
        S::CooperativeStore { data, .. } => (vec![], std::slice::from_ref(&data.pointer)),
        S::Call { arguments, .. } => (vec![], arguments),
        S::Emit(_) | S::Break | S::Continue | S::Return { .. } | S::Kill => (vec![], &[]),
        S::ControlBarrier(_) | S::MemoryBarrier(_) | S::WorkGroupUniformLoad { .. } => {
            (vec![], &[])
        }
        S::SubgroupBallot { .. } | S::SubgroupBallotFindBit { .. } => (vec![], &[]),
        S::SubgroupGather { .. } | S::SubgroupCollectiveOperation { .. } => (vec![], &[]),
        unfollowed!() => (vec![], &[]),
    }
}

/// The blocks directly inside a statement.
pub fn children(statement: &S) -> Vec<&Block> {
    parts(statement).0
}

pub(crate) fn written(statement: &S) -> &[Handle<E>] {
    parts(statement).1
}
