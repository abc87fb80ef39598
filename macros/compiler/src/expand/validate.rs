//! Refuses what a WGSL compiler would refuse at launch.

use super::BackEndError;
use crate::ir::{Shader, fold, walk};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{Block, Expression, Span};
use std::borrow::Cow;
use std::error::Error;

/// Tint allows 127 levels and counts two for each `if`. Expansion adds up to four blocks.
const NESTING_LIMIT: usize = 58;

pub fn limits(shader: &Shader) -> Result<(), BackEndError> {
    let Some(span) = too_deep(&shader.function().body, NESTING_LIMIT) else { return Ok(()) };
    let message = format!(
        "this code is nested more than {NESTING_LIMIT} blocks deep once its functions are \
         inlined, which WGSL compilers refuse; flatten it with early returns or a table"
    );
    Err(BackEndError { span, message })
}

fn too_deep(block: &Block, levels_left: usize) -> Option<Span> {
    block.span_iter().find_map(|(statement, &span)| {
        walk::blocks(statement).into_iter().flatten().find_map(|inner| match levels_left {
            0 => Some(span),
            _ => too_deep(inner, levels_left - 1),
        })
    })
}

pub fn module(shader: &Shader) -> Result<(), BackEndError> {
    // naga refuses infinite and NaN literals, which the printer has a way to write.
    let mut module = Cow::Borrowed(&shader.module);
    for (id, expression) in shader.function().expressions.iter() {
        if let Expression::Literal(literal) = *expression
            && fold::float(literal).is_some_and(|value| !value.is_finite())
        {
            let finite = Expression::Literal(fold::from_integer(literal.scalar(), 1));
            module.to_mut().entry_points[0].function.expressions[id] = finite;
        }
    }
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    let Err(error) = validator.validate(&module) else { return Ok(()) };
    let span = error.spans().map(|(span, _)| *span).filter(Span::is_defined).last();
    let causes = std::iter::successors(Some(error.as_inner() as &dyn Error), |&e| e.source());
    let cause = causes.last().map(ToString::to_string).unwrap_or_default();
    Err(bug(span.unwrap_or_default(), &cause))
}

pub fn bug(span: Span, cause: &str) -> BackEndError {
    let message = format!(
        "Laneguard could not make a valid shader from this code, which is a bug in Laneguard; \
         please report it with this cause: {cause}"
    );
    BackEndError { span, message }
}
