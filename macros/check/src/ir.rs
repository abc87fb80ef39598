//! What lies directly inside naga's expressions and statements.

use naga::{Block, Expression as E, Handle, ImageQuery, SampleLevel, Statement};

/// Calls `visit` with each operand of an expression.
pub(crate) fn each_operand(expression: &E, mut visit: impl FnMut(Handle<E>)) {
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
        _ => {}
    }
}

/// Calls `visit` with each block directly inside a statement.
pub(crate) fn each_child<'a>(statement: &'a Statement, mut visit: impl FnMut(&'a Block)) {
    match statement {
        Statement::Block(block) => visit(block),
        Statement::If { accept: a, reject: b, .. }
        | Statement::Loop { body: a, continuing: b, .. } => {
            visit(a);
            visit(b);
        }
        Statement::Switch { cases, .. } => cases.iter().for_each(|case| visit(&case.body)),
        _ => {}
    }
}
