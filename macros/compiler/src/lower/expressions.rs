//! The kinds of expression, and the ones that only make data.

use super::layout::Atomics;
use super::value::{Callable, Code, Place, Value};
use super::{Diverged, Flow, Lowerer, closure_copies};
use crate::diagnostic::{Diagnostic, Extent};
use crate::infer::tree::{Expr, Kind, Levels, Statement, VariableId};
use crate::ir::{Assigned, Id, Pointer, Step, fold};
use crate::limits;
use crate::program::Nesting;
use crate::site::Enclosing;
use crate::ty::{Scalar, Ty};
use naga::{BinaryOperator as Op, Literal, UnaryOperator};
use std::rc::Rc;

/// The longest `[value; N]` that is written out. A longer one is filled by a loop.
const SPELLED_LENGTH: u32 = 64;

impl<'p> Lowerer<'p> {
    pub fn descend(&mut self, extent: Extent) -> Flow<Nesting<'p>> {
        self.steps += 1;
        let for_source = self.program.source_size.get() * limits::STEPS_PER_EXPRESSION;
        if !self.has_run_out && self.steps >= limits::STEPS + self.extra_steps + for_source {
            self.has_run_out = true;
            self.refuse_size();
        }
        let blamed = self.context.anchor.or(self.context.call).unwrap_or(extent);
        self.program.descend(|| blamed).filter(|_| !self.has_run_out).ok_or(Diverged)
    }

    fn refuse_size(&self) {
        let Some(name) = &self.kernel else {
            return self.refuse(format!("this constant is too large to evaluate: it takes more than {} steps; work it out on the host, and pass it in a buffer", self.steps));
        };
        let mut diagnostic = Diagnostic::error(
            name.span(),
            format!(
                "the kernel `{name}` is too large to compile: it has more than {} expressions once its calls are inlined",
                self.steps
            ),
        );
        let repeated = self.outlining.most_repeated().into_iter();
        diagnostic.notes.extend(
            repeated
                .map(|(name, calls)| format!("`{name}` had been inlined {calls} times by then")),
        );
        diagnostic.notes.push("help: a function is compiled only once if it takes and returns plain values, and no slices, atomics, closures or `Thread`; split such parts off, or use loops in place of repeated calls".into());
        self.program.report(diagnostic);
    }

    pub fn scalar(&mut self, expression: &Expr) -> Flow<Id> {
        let value = self.value(expression)?;
        Ok(self.pack(&value, &self.resolve(&expression.ty)))
    }

    pub fn values(&mut self, expressions: &[Expr]) -> Flow<Vec<Value>> {
        expressions.iter().map(|expression| self.value(expression)).collect()
    }

    #[deny(clippy::wildcard_enum_match_arm)]
    pub fn value(&mut self, expression: &Expr) -> Flow<Value> {
        let _level = self.descend(expression.extent)?;
        let (ty, at) = (&self.resolve(&expression.ty), expression.extent);
        match &expression.kind {
            Kind::Variable(_)
            | Kind::Field(..)
            | Kind::Index(..)
            | Kind::Deref(_)
            | Kind::Unsize(_) => self.read(expression, ty).map(|value| self.taken(value)),
            Kind::Integer(value) => Ok(Value::Leaf(self.integer(*value, ty))),
            Kind::Float(digits) => Ok(Value::Leaf(self.float(digits, ty))),
            Kind::Str(text) => Ok(Place::Value(Value::Text(text.clone())).borrow()),
            Kind::Lend(closure) => self.read(closure, ty).map(closure_copies::lent),
            Kind::Const(callee) => Ok(self.constant(callee, ty, at)),
            Kind::Function(callee) => {
                let callee = self.context.body.resolve_callee(callee);
                Ok(self.callable(Code::Function(callee), Vec::new()))
            }
            Kind::Constructor(variant) => {
                Ok(self.callable(Code::Constructor(*variant), Vec::new()))
            }
            Kind::Closure(closure) => {
                let captures = closure.captures.iter();
                let captures = captures.filter_map(|&id| self.capture(id, closure.moves)).collect();
                Ok(self.callable(Code::Closure(closure.clone()), captures))
            }
            Kind::Aggregate { variant, fields, rest } => {
                self.aggregate(*variant, fields, rest.as_deref(), ty)
            }
            Kind::Array(elements) => self.values(elements).map(|elements| self.array(elements, ty)),
            Kind::Repeat(element) => self.repeat(element, ty, at),
            Kind::Borrow { place, mutable } => self.place(place, *mutable).map(Place::borrow),
            Kind::Negate(operand) => self.unary(UnaryOperator::Negate, operand, at),
            Kind::Not(operand) => self.unary(UnaryOperator::BitwiseNot, operand, at),
            Kind::Binary(op, left, right) => self.binary(*op, left, right, at),
            Kind::Cast(operand) => self.cast(operand, ty, at),
            Kind::Assign(place, value) => self.assignment(place, value),
            Kind::AssignWith(op, place, value) => self.assign_with(*op, place, value, at),
            Kind::Call(function, arguments) => self.call_expression(function, arguments, at),
            Kind::If(condition, accept, reject) => {
                self.if_expression(condition, [accept, reject], ty)
            }
            Kind::Matches(pattern, value) => self.matches(pattern, value),
            Kind::Match(value, arms) => self.match_expression(value, arms, ty),
            Kind::Block(statements, tail) => self.block(statements, tail.as_deref()),
            Kind::Labelled(label, body) => self.labelled(*label, ty, |this| this.value(body)),
            Kind::Loop(label, body, unrolling) => self.looping(*label, body, *unrolling, ty, at),
            Kind::Break(label, value) => self.break_expression(*label, value.as_deref(), at),
            Kind::Continue(label) => self.continue_expression(*label, at),
            Kind::Format(destination, message) => self.format(*destination, message, at),
            Kind::Linted(levels, inner) => self.linted(levels, inner),
            Kind::Discard | Kind::Error => {
                self.ill_formed("this expression");
                Ok(Value::Undefined)
            }
        }
    }

    pub fn read(&mut self, expression: &Expr, ty: &Ty) -> Flow<Value> {
        Ok(match self.place(expression, false)? {
            Place::Value(value) => value,
            place => {
                self.at(expression.extent);
                self.load(&place, ty)
            }
        })
    }

    fn float(&mut self, digits: &str, ty: &Ty) -> Id {
        self.builder.literal(match ty.scalar().unwrap_or(Scalar::U32) {
            // Rounding to an `f64` first could give the neighbour.
            Scalar::F32 => Literal::F32(digits.parse().unwrap_or_default()),
            scalar => fold::from_float(scalar.naga(), digits.parse().unwrap_or_default()),
        })
    }

    fn integer(&mut self, value: i128, ty: &Ty) -> Id {
        let scalar = ty.scalar().unwrap_or(Scalar::U32);
        // rustc checks literals against the host's `usize`, which is wider.
        let greatest = scalar.bounds().1 + i128::from(scalar.is_signed());
        if matches!(scalar, Scalar::Usize | Scalar::Isize) && value > greatest {
            let name = scalar.name();
            self.refuse(format!(
                "`{name}` has 32 bits in a kernel, and {value} does not fit; use `u64`"
            ));
        }
        let id = self.builder.number(scalar.naga(), value);
        self.wrap(id, scalar)
    }

    fn callable(&self, code: Code, captures: Vec<(VariableId, Place)>) -> Value {
        Value::Callable(Callable { code, captures, is_lent: false, context: self.context.clone() })
    }

    fn capture(&mut self, variable: VariableId, moves: bool) -> Option<(VariableId, Place)> {
        let (place, body) = (self.variables.get(&variable)?.clone(), self.context.body.clone());
        if !moves || matches!(place, Place::Value(_)) {
            return Some((variable, place));
        }
        let (name, ty) = body.variable(variable);
        let value = self.load(&place, &ty);
        let value = self.taken(value);
        Some((variable, self.materialize(Some(name), value, &ty)))
    }

    /// A struct, or one variant of an enum, with those of its fields that are given.
    pub fn construct(
        &mut self,
        ty: &Ty,
        variant: usize,
        fields: impl IntoIterator<Item = (usize, Value)>,
    ) -> Value {
        let composition = self.program.composition(ty);
        let mut all = vec![Value::Undefined; composition.fields.len()];
        if let Some(own) = composition.variants.get(variant) {
            all[0] = Value::Leaf(self.builder.number(composition.tag_type().naga(), own.tag));
        }
        for (index, value) in fields {
            if let Some(field) = all.get_mut(composition.offset(variant) + index) {
                *field = value;
            }
        }
        Value::Fields(all)
    }

    fn aggregate(
        &mut self,
        variant: usize,
        fields: &[(usize, Expr)],
        rest: Option<&Expr>,
        ty: &Ty,
    ) -> Flow<Value> {
        let mut values = fields
            .iter()
            .map(|(index, field)| Ok((*index, self.value(field)?)))
            .collect::<Flow<Vec<_>>>()?;
        if let Some(rest) = rest {
            let base = self.place(rest, false)?;
            self.at(rest.extent);
            for (index, field_ty) in self.part_types(ty).iter().enumerate() {
                if fields.iter().all(|field| field.0 != index) {
                    let value = self.load(&base.field(index), field_ty);
                    values.push((index, self.taken(value)));
                }
            }
        }
        Ok(self.construct(ty, variant, values))
    }

    fn repeat(&mut self, element: &Expr, ty: &Ty, at: Extent) -> Flow<Value> {
        let value = self.value(element)?;
        self.at(at);
        if !self.fits(ty) {
            return Ok(Value::Undefined);
        }
        if !self.program.is_data(ty) {
            return Ok(Value::Fields(
                (0..ty.length()).map(|_| self.taken(value.clone())).collect(),
            ));
        }
        let (element, array) =
            (self.pack(&value, &ty.argument(0)), self.naga_type(ty, Atomics::Plain));
        let builder = &mut self.builder;
        if ty.length() <= SPELLED_LENGTH || builder.is_zero(element) || self.evaluation.is_some() {
            return Ok(Value::Leaf(builder.compose(array, vec![element; ty.length() as usize])));
        }
        let (zero, filled) = (builder.u32(0), Pointer::local(builder.declare_local(None, array)));
        let counter = Pointer::local(builder.declare_local(None, builder.type_of(zero)));
        builder.store(&counter, zero);
        let nest = builder.begin_loop(Assigned::Any);
        let index = builder.load(&counter);
        let done = builder.binary_with(Op::GreaterEqual, index, ty.length().into());
        builder.jump_if(done, naga::Statement::Break);
        builder.store(&filled.then(Step::Element(index)), element);
        let next = builder.binary_with(Op::Add, index, 1);
        builder.store(&counter, next);
        builder.end_loop(nest);
        Ok(Value::Leaf(builder.load(&filled)))
    }

    fn assignment(&mut self, place: &Expr, value: &Expr) -> Flow<Value> {
        let value = self.value(value)?;
        self.assign(place, value).map(|()| Value::UNIT)
    }

    fn assign(&mut self, target: &Expr, value: Value) -> Flow<()> {
        let (ty, source) = (self.resolve(&target.ty), Place::Value(value.clone()));
        let parts: Vec<(usize, &Expr)> = match &target.kind {
            Kind::Discard => Vec::new(),
            Kind::Aggregate { fields, .. } => {
                fields.iter().map(|(index, field)| (*index, field)).collect()
            }
            Kind::Array(elements) | Kind::Call(_, elements) => {
                elements.iter().enumerate().collect()
            }
            _ => {
                let place = self.place(target, true)?;
                self.at(target.extent);
                self.store(&place, value, &ty);
                return Ok(());
            }
        };
        for (index, part) in parts {
            let from = self.part(&source, &ty, index);
            let value = self.load(&from, &self.resolve(&part.ty));
            self.assign(part, value)?;
        }
        Ok(())
    }

    fn linted(&mut self, levels: &Levels, inner: &Expr) -> Flow<Value> {
        let outer = self.context.levels.clone();
        self.context.levels =
            Some(Rc::new(Enclosing { levels: levels.clone(), outer: outer.clone() }));
        let value = self.value(inner);
        self.context.levels = outer;
        value
    }

    fn block(&mut self, statements: &[Statement], tail: Option<&Expr>) -> Flow<Value> {
        let is_if = |it: &Statement| matches!(it, Statement::Expr(Expr { kind: Kind::If(..), .. }));
        for series in statements.chunk_by(|a, b| is_if(a) && is_if(b)) {
            self.in_runs(series, &Self::statement)?;
        }
        tail.map_or(Ok(Value::UNIT), |tail| self.value(tail))
    }

    fn statement(&mut self, statement: &Statement) -> Flow<()> {
        match statement {
            Statement::Expr(expression) => drop(self.value(expression)?),
            Statement::Shared(variable, extent) => self.shared_variable(*variable, *extent),
            Statement::Let { pattern, value: None, .. } => self.declare_bindings(pattern),
            Statement::Let { pattern, value: Some(value), otherwise } => {
                self.let_statement(pattern, value, otherwise.as_ref())?
            }
        }
        Ok(())
    }
}
