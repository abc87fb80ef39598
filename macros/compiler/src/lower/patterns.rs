//! Testing a place against a pattern, and binding the pattern's variables.

use super::value::{Place, Value};
use super::{Flow, Lowerer};
use crate::infer::tree::{Arm, Expr, LabelId, Pattern, VariableId};
use crate::ir::Id;
use crate::ty::{Head, Scalar, Ty};
use naga::BinaryOperator as Op;

/// The most arms that nest as `else if`. More follow one another, each leaving a block.
const NESTED_ARMS: usize = 8;

/// The most cases of the `|`s in one arm with a guard, each of which gets a copy of the arm.
const GUARDED_CASES: usize = 1024;

/// Where the variables of a pattern go.
#[derive(Clone, Copy, PartialEq)]
enum Binding {
    Fresh,
    /// Into slots declared beforehand, as they must outlive a branch.
    Declared,
}

/// A part of what is being matched, with the pattern for it.
type Part<'a> = (&'a Pattern, Place, Ty);

type Case<'a> = (&'a Pattern, &'a Arm);

impl Lowerer<'_> {
    fn scrutinee<'a>(
        &mut self,
        value: &Expr,
        mut patterns: impl Iterator<Item = &'a Pattern>,
    ) -> Flow<(Place, Ty)> {
        let borrows = patterns.any(|pattern| {
            !matches!(pattern, Pattern::Deref(_)) && pattern.binds(|by_reference| by_reference)
        });
        let (place, ty) = (self.place(value, borrows)?, self.resolve(&value.ty));
        self.at(value.extent);
        // Another thread may change the place between two tests.
        let reads_now = !borrows && ty.scalar().is_some();
        Ok((if reads_now { Place::Value(self.load(&place, &ty)) } else { place }, ty))
    }

    /// The parts of a place that a pattern looks into.
    fn parts<'a>(&mut self, pattern: &'a Pattern, place: &Place, ty: &Ty) -> Vec<Part<'a>> {
        match pattern {
            Pattern::Bind { inner, .. } => vec![(inner, place.clone(), ty.clone())],
            Pattern::Deref(inner) => vec![(inner, self.load(place, ty).referent(), ty.argument(0))],
            Pattern::Fields { variant, fields } => {
                let composition = self.program.composition(ty);
                let part = |(index, field): &'a (usize, Pattern)| {
                    let index = composition.offset(*variant) + index;
                    Some((field, place.field(index), composition.fields.get(index)?.1.clone()))
                };
                fields.iter().filter_map(part).collect()
            }
            Pattern::Elements { before, rest, after } => {
                let (slice, element) = (self.as_slice(place.clone(), ty), ty.argument(0));
                let (length, mut parts) = (self.slice_parts(&slice).2, Vec::new());
                let fixed = (before.len() + after.len()) as i128;
                for (position, pattern) in before.iter().chain(after).enumerate() {
                    let from_end = fixed - position as i128;
                    let index = match position < before.len() {
                        true => self.builder.u32(position as u32),
                        false => self.builder.binary_with(Op::Subtract, length, from_end),
                    };
                    parts.push((pattern, self.element(&slice, &element, index), element.clone()));
                }
                if let Some(rest) = rest {
                    let start = self.builder.u32(before.len() as u32);
                    let count = self.builder.binary_with(Op::Subtract, length, fixed);
                    let shorter = element.array(i128::from(ty.length()) - fixed);
                    let rest_ty = if ty.head() == Head::Array { shorter } else { ty.clone() };
                    parts.push((rest, self.subslice(&slice, start, count), rest_ty));
                }
                parts
            }
            Pattern::Any | Pattern::Equal(_) | Pattern::Range { .. } | Pattern::Or(_) => Vec::new(),
        }
    }

    /// Whether an enum is this variant. A struct always is.
    pub fn is_variant(&mut self, place: &Place, ty: &Ty, variant: usize) -> Id {
        let composition = self.program.composition(ty);
        let Some(own) =
            composition.variants.get(variant).filter(|_| composition.variants.len() > 1)
        else {
            return self.builder.bool(true);
        };
        let tag = self.load_packed(&place.field(0), &composition.tag_type().into());
        self.builder.binary_with(Op::Equal, tag, own.tag)
    }

    fn compare_with(
        &mut self,
        op: Op,
        place: &Place,
        ty: &Ty,
        constant: Option<&Expr>,
    ) -> Flow<Id> {
        let Some(constant) = constant else { return Ok(self.builder.bool(true)) };
        let constant = self.value(constant)?;
        self.compare(op, (place.clone(), ty.clone()), (Place::Value(constant), ty.clone()))
    }

    fn test(&mut self, pattern: &Pattern, place: &Place, ty: &Ty) -> Flow<Id> {
        let mut holds = match pattern {
            Pattern::Equal(constant) => {
                return self.compare_with(Op::Equal, place, ty, Some(constant));
            }
            Pattern::Range { low, high, inclusive } => {
                let above = self.compare_with(Op::GreaterEqual, place, ty, low.as_deref())?;
                let op = if *inclusive { Op::LessEqual } else { Op::Less };
                let below = self.compare_with(op, place, ty, high.as_deref())?;
                return Ok(self.builder.binary(Op::LogicalAnd, above, below));
            }
            Pattern::Or(cases) => {
                let none = self.builder.bool(false);
                return cases.iter().try_fold(none, |any, case| {
                    self.short_circuit(Op::LogicalOr, any, |this| this.test(case, place, ty))
                });
            }
            Pattern::Fields { variant, .. } => self.is_variant(place, ty, *variant),
            Pattern::Elements { before, rest, after } if ty.head() == Head::Slice => {
                let length = self.slice_parts(place).2;
                let op = if rest.is_some() { Op::GreaterEqual } else { Op::Equal };
                self.builder.binary_with(op, length, (before.len() + after.len()) as i128)
            }
            Pattern::Any | Pattern::Bind { .. } | Pattern::Deref(_) | Pattern::Elements { .. } => {
                self.builder.bool(true)
            }
        };
        for (inner, part, part_ty) in self.parts(pattern, place, ty) {
            if !matches!(inner, Pattern::Any)
                && !matches!(inner, Pattern::Bind { inner, .. } if matches!(**inner, Pattern::Any))
            {
                holds = self.short_circuit(Op::LogicalAnd, holds, |this| {
                    this.test(inner, &part, &part_ty)
                })?;
            }
        }
        Ok(holds)
    }

    pub fn declare_bindings(&mut self, pattern: &Pattern) {
        let body = self.context.body.clone();
        pattern.bindings(&mut |id, _| {
            let (name, ty) = body.variable(id);
            let slot = self.declare(Some(name), &ty);
            self.variables.insert(id, slot);
        });
    }

    /// Whether a value is a whole copy of a long local array. Indexing such a value at run time makes
    /// the driver copy it again at each access, so it is better kept in a variable.
    fn is_copied_array(&self, value: &Value) -> bool {
        let (builder, &Value::Leaf(id)) = (&self.builder, value) else { return false };
        let naga::Expression::Load { pointer } = *builder.expression(id) else { return false };
        matches!(builder.expression(pointer), naga::Expression::LocalVariable(_))
            && builder.part_count(builder.type_of(id)).is_some_and(|length| length > 4)
    }

    fn bind_variable(&mut self, id: VariableId, value: Value, binding: Binding) {
        let body = self.context.body.clone();
        let variable = &body.variables[id.0];
        let place = match binding {
            Binding::Declared => {
                let slot = self.variables.get(&id).cloned().unwrap_or(Place::UNDEFINED);
                return self.store(&slot, value, &body.resolve(&variable.ty));
            }
            Binding::Fresh if variable.mutable || self.is_copied_array(&value) => {
                self.materialize(Some(&variable.name), value, &body.resolve(&variable.ty))
            }
            Binding::Fresh => {
                if let (Value::Leaf(leaf), false) = (&value, self.is_in_library()) {
                    self.builder.name(*leaf, &variable.name);
                }
                Place::Value(value)
            }
        };
        self.variables.insert(id, place);
    }

    /// Binds the variables of a pattern that is known to match.
    pub fn bind(&mut self, pattern: &Pattern, place: &Place, ty: &Ty) -> Flow<()> {
        self.bind_as(pattern, place, ty, Binding::Fresh)
    }

    fn bind_as(&mut self, pattern: &Pattern, place: &Place, ty: &Ty, binding: Binding) -> Flow<()> {
        match pattern {
            Pattern::Bind { variable, by_reference, inner } => {
                let value =
                    if *by_reference { place.clone().borrow() } else { self.load(place, ty) };
                let value = self.taken(value);
                self.bind_variable(*variable, value, binding);
                self.bind_as(inner, place, ty, binding)
            }
            _ if !pattern.binds(|_| true) => Ok(()),
            Pattern::Or(cases) => {
                if binding == Binding::Fresh {
                    self.declare_bindings(pattern);
                }
                self.bind_first_match(cases, place, ty).map(drop)
            }
            Pattern::Deref(_) | Pattern::Fields { .. } | Pattern::Elements { .. } => {
                let mut parts = self.parts(pattern, place, ty).into_iter();
                parts.try_for_each(|(inner, part, ty)| self.bind_as(inner, &part, &ty, binding))
            }
            Pattern::Any | Pattern::Equal(_) | Pattern::Range { .. } => Ok(()),
        }
    }

    fn bind_first_match(&mut self, cases: &[Pattern], place: &Place, ty: &Ty) -> Flow<Value> {
        let Some((case, others)) = cases.split_first() else { return Ok(Value::UNIT) };
        let _level = self.descend(self.extent)?;
        let holds =
            if others.is_empty() { self.builder.bool(true) } else { self.test(case, place, ty)? };
        let accept = |this: &mut Self| {
            this.bind_as(case, place, ty, Binding::Declared).map(|()| Value::UNIT)
        };
        self.branch(holds, &Ty::unit(), accept, |this| this.bind_first_match(others, place, ty))
    }

    pub fn let_statement(
        &mut self,
        pattern: &Pattern,
        value: &Expr,
        otherwise: Option<&Expr>,
    ) -> Flow<()> {
        let (place, ty) = self.scrutinee(value, std::iter::once(pattern))?;
        if let Some(otherwise) = otherwise {
            let holds = self.test(pattern, &place, &ty)?;
            self.branch(holds, &Ty::unit(), |_| Ok(Value::UNIT), |this| this.value(otherwise))?;
        }
        self.bind(pattern, &place, &ty)
    }

    pub fn matches(&mut self, pattern: &Pattern, value: &Expr) -> Flow<Value> {
        let (place, ty) = self.scrutinee(value, std::iter::once(pattern))?;
        let holds = self.test(pattern, &place, &ty)?;
        self.declare_bindings(pattern);
        let bind = |this: &mut Self| {
            this.bind_as(pattern, &place, &ty, Binding::Declared).map(|()| Value::UNIT)
        };
        self.branch(holds, &Ty::unit(), bind, |_| Ok(Value::UNIT))?;
        Ok(Value::Leaf(holds))
    }

    pub fn match_expression(&mut self, value: &Expr, arms: &[Arm], result: &Ty) -> Flow<Value> {
        let (place, ty) = self.scrutinee(value, arms.iter().map(|arm| &arm.pattern))?;
        // A guard that fails is tried again with the bindings of the next case of a `|`.
        let alternatives: Vec<Vec<Pattern>> = (arms.iter())
            .map(|arm| {
                arm.guard.iter().flat_map(|_| arm.pattern.alternatives(GUARDED_CASES + 1)).collect()
            })
            .collect();
        if alternatives.iter().any(|cases| cases.len() > GUARDED_CASES) {
            self.refuse(format!("an arm of this `match` has a guard and more than {GUARDED_CASES} ways to bind its variables; split the arm"));
        }
        let cases: Vec<Case> = (arms.iter().zip(&alternatives))
            .flat_map(|(arm, cases)| {
                let whole = cases.is_empty().then_some(&arm.pattern);
                cases.iter().chain(whole).map(move |case| (case, arm))
            })
            .collect();
        let at = value.extent;
        if cases.len() <= NESTED_ARMS {
            return self.nested_arms(&cases, (&place, &ty, at), result);
        }
        let (label, (leading, last)) =
            (LabelId(self.program.fresh_id()), cases.split_at(cases.len() - 1));
        self.labelled(label, result, |this| {
            this.in_runs(leading, &|this, &case| {
                let holds = this.test_arm(case, (&place, &ty, at))?;
                let take = |this: &mut Self| {
                    this.arm_body(case, &place, &ty).and_then(|value| this.break_with(label, value))
                };
                this.branch(holds, &Ty::unit(), take, |_| Ok(Value::UNIT)).map(drop)
            })?;
            this.nested_arms(last, (&place, &ty, at), result)
        })
    }

    fn nested_arms(
        &mut self,
        cases: &[Case],
        matched: (&Place, &Ty, crate::Extent),
        result: &Ty,
    ) -> Flow<Value> {
        match cases {
            [] => Err(super::Diverged),
            // rustc has checked that some arm matches.
            [last] => self.arm_body(*last, matched.0, matched.1),
            [first, others @ ..] => {
                let holds = self.test_arm(*first, matched)?;
                let accept = |this: &mut Self| this.arm_body(*first, matched.0, matched.1);
                self.branch(holds, result, accept, |this| this.nested_arms(others, matched, result))
            }
        }
    }

    fn test_arm(
        &mut self,
        (pattern, arm): Case,
        (place, ty, at): (&Place, &Ty, crate::Extent),
    ) -> Flow<Id> {
        self.at(at);
        let holds = self.test(pattern, place, ty)?;
        let Some(guard) = &arm.guard else { return Ok(holds) };
        let holds = self.short_circuit(Op::LogicalAnd, holds, |this| {
            this.bind(pattern, place, ty)?;
            let value = this.value(guard)?;
            Ok(this.pack(&value, &Scalar::Bool.into()))
        });
        self.at(guard.extent);
        holds
    }

    fn arm_body(&mut self, (pattern, arm): Case, place: &Place, ty: &Ty) -> Flow<Value> {
        self.bind(pattern, place, ty)?;
        self.value(&arm.body)
    }
}
