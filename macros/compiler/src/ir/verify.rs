//! Tests that a shader is valid naga IR, and that it keeps the rules in [`ir`](super).

use super::{Fault, Id, Role, Shader, Source, TypeId, fold, subset, walk};
use crate::stages::Stage;
use naga::valid::{Capabilities, FunctionInfo, ModuleInfo, ValidationFlags, Validator};
use naga::{Block, Expression, Function, Scalar, Span, Type, TypeInner};
use std::borrow::Cow;
use std::error::Error;

fn is_subroutine(shader: &Shader) -> bool {
    shader.function().result.is_some()
}

/// Runs naga's validator on a shader at some stage.
pub fn validate(shader: &Shader, stage: Stage) -> Result<ModuleInfo, Fault> {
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
    if is_subroutine(shader) {
        let entry_point = module.to_mut().entry_points.remove(0);
        module.to_mut().functions.append(entry_point.function, Span::UNDEFINED);
    }
    // Its test of statements refuses the float atomics that the memory pass is yet to replace.
    let is_float_atomic = |(_, ty): (_, &Type)| ty.inner == TypeInner::Atomic(Scalar::F32);
    let mut flags = ValidationFlags::all();
    if stage < Stage::Memory && module.types.iter().any(is_float_atomic) {
        flags -= ValidationFlags::BLOCKS;
    }
    Validator::new(flags, Capabilities::all()).validate(&module).map_err(|error| {
        let span = error.spans().map(|(span, _)| *span).filter(Span::is_defined).last();
        let causes = std::iter::successors(Some(error.as_inner() as &dyn Error), |&e| e.source());
        Fault::bug(span.unwrap_or_default(), causes.last().unwrap_or(&error))
    })
}

/// Runs naga's validator, and tests each function by our rules for this stage.
pub fn verify(shader: &Shader, stage: Stage) -> Result<(), Fault> {
    let infos = validate(shader, stage)?;
    let helpers = (shader.notes.helper_types.iter())
        .map(|(&helper, types)| (&shader.module.functions[helper], &infos[helper], types));
    let info = match is_subroutine(shader) {
        true => {
            &infos[shader.module.functions.clone().append(Function::default(), Span::UNDEFINED)]
        }
        false => infos.get_entry_point(0),
    };
    let entry = (shader.function(), info, &shader.types);
    helpers.chain([entry]).try_for_each(|(function, info, types)| {
        let in_scope = vec![None; function.expressions.len()];
        let mut verifier = Verifier { shader, stage, function, info, types, in_scope };
        let has_no_initialiser = function.local_variables.iter().all(|(_, l)| l.init.is_none());
        verifier.require(has_no_initialiser, Span::UNDEFINED, "a local has an initialiser")?;
        verifier.block(&function.body)
    })
}

struct Verifier<'a> {
    shader: &'a Shader,
    stage: Stage,
    function: &'a Function,
    info: &'a FunctionInfo,
    types: &'a [TypeId],
    /// By expression index. `None` until the value is made.
    in_scope: Vec<Option<bool>>,
}

impl Verifier<'_> {
    fn require(&self, holds: bool, span: Span, otherwise: &str) -> Result<(), Fault> {
        let fault =
            || Fault::bug(span, format_args!("at stage `{}`, {otherwise}", self.stage.name()));
        holds.then_some(()).ok_or_else(fault)
    }

    fn is_in_scope(&self, id: Id) -> bool {
        self.in_scope[id.index()] == Some(true)
            || walk::source(&self.function.expressions[id]) == Source::Timeless
    }

    fn block(&mut self, block: &Block) -> Result<(), Fault> {
        let (mut made, mut has_jumped) = (Vec::new(), false);
        for (statement, &span) in block.span_iter() {
            let mut in_scope = true;
            let (role, result) =
                subset::statement(statement, |&id| in_scope &= self.is_in_scope(id));
            self.require(in_scope, span, "an input is out of scope")?;
            self.require(!has_jumped, span, "a statement follows a jump")?;
            match role {
                Role::Evaluate(id) => made.push(self.make(id, span)?),
                Role::Jump => has_jumped = true,
                Role::Call => {
                    let is_marker = self.shader.as_marker(statement).is_some();
                    let is_watch =
                        matches!(self.shader.as_marker(statement), Some((super::Marker::Watch, _)));
                    let is_due =
                        is_marker == (self.stage < Stage::Control) || is_watch || result.is_some();
                    self.require(is_due, span, "a call of this kind is out of its time")?;
                }
                Role::Foreign => self.require(false, span, "a statement is outside the subset")?,
                Role::Branch(..)
                | Role::Loop(_)
                | Role::Breakable(_)
                | Role::Write(_)
                | Role::Collective => {}
            }
            made.extend(result.map(|&id| self.make(id, span)).transpose()?);
            role.blocks().into_iter().flatten().try_for_each(|inner| self.block(inner))?;
        }
        made.into_iter().for_each(|id| self.in_scope[id.index()] = Some(false));
        Ok(())
    }

    /// Tests a value at the statement that makes it, and brings it into scope.
    fn make(&mut self, id: Id, span: Span) -> Result<Id, Fault> {
        let (expressions, types) = (&self.function.expressions, &self.shader.module.types);
        let mut in_scope = true;
        let source = subset::expression(&expressions[id], |&id| in_scope &= self.is_in_scope(id));
        self.require(source != Source::Foreign, span, "an expression is outside the subset")?;
        self.require(in_scope, span, "an operand is out of scope")?;

        let is_first = self.in_scope[id.index()].replace(true).is_none();
        self.require(is_first, span, "a value is made twice")?;
        let is_strong = self.stage >= Stage::Memory && !self.shader.strong_exchanges.is_empty();
        self.require(!is_strong, span, "a strong exchange is left")?;

        let (noted, resolved) = (&types[self.types[id.index()]].inner, &self.info[id].ty);
        let pointee = resolved.inner_with(types).pointer_base_type();
        let is_same = pointee.as_ref().unwrap_or(resolved).inner_with(types) == noted;
        self.require(is_same, span, "the type noted for a value is not naga's")?;

        let literal = |operand: Id| fold::as_literal(&expressions[operand]);
        let folded = fold::expression(&expressions[id], noted.scalar(), literal);
        self.require(folded.is_none(), span, "an operation on literals is not folded")?;
        Ok(id)
    }
}
