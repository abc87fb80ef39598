//! Questions about types that wait until enough is known to answer them.

use super::Solver;
use super::table::Class;
use super::traits::{Answer, Callee, Selection, TraitRef};
use crate::diagnostic::Extent;
use crate::source::{Builtin, Def};
use crate::ty::{Head, Scalar, Ty};
use naga::BinaryOperator as Op;

/// The most rounds of answering, as one answer can raise further questions without end.
const ROUND_LIMIT: usize = 200;

#[derive(Clone)]
pub enum Obligation {
    Implements(TraitRef),
    /// `result` is the associated type `name` of `ty`.
    Associated {
        ty: Ty,
        of_trait: Option<TraitRef>,
        name: String,
        result: Ty,
    },
    /// `result` is `None` for a compound assignment.
    Arithmetic {
        op: Op,
        left: Ty,
        right: Ty,
        result: Option<Ty>,
    },
    /// The `Output` of `Neg` or `Not`.
    Unary {
        of_trait: &'static str,
        operand: Ty,
        result: Ty,
    },
    Index {
        base: Ty,
        index: Ty,
        result: Ty,
    },
    /// The result of `signature` is what a function that returns `impl Trait` really returns.
    Opaque {
        callee: Callee,
        signature: Ty,
    },
}

pub struct Pending {
    obligation: Obligation,
    extent: Extent,
    /// The table's progress when it was last tried.
    tried_at: Option<usize>,
}

/// The trait and the method of an operator, and the same for its compound assignment.
pub fn operator_names(op: Op, assigning: bool) -> (&'static str, &'static str) {
    let names = match op {
        Op::Add => [("Add", "add"), ("AddAssign", "add_assign")],
        Op::Subtract => [("Sub", "sub"), ("SubAssign", "sub_assign")],
        Op::Multiply => [("Mul", "mul"), ("MulAssign", "mul_assign")],
        Op::Divide => [("Div", "div"), ("DivAssign", "div_assign")],
        Op::Modulo => [("Rem", "rem"), ("RemAssign", "rem_assign")],
        Op::And | Op::LogicalAnd => [("BitAnd", "bitand"), ("BitAndAssign", "bitand_assign")],
        Op::InclusiveOr | Op::LogicalOr => [("BitOr", "bitor"), ("BitOrAssign", "bitor_assign")],
        Op::ExclusiveOr => [("BitXor", "bitxor"), ("BitXorAssign", "bitxor_assign")],
        Op::ShiftLeft => [("Shl", "shl"), ("ShlAssign", "shl_assign")],
        Op::ShiftRight => [("Shr", "shr"), ("ShrAssign", "shr_assign")],
        Op::Equal => [("PartialEq", "eq"); 2],
        Op::NotEqual => [("PartialEq", "ne"); 2],
        Op::Less => [("PartialOrd", "lt"); 2],
        Op::LessEqual => [("PartialOrd", "le"); 2],
        Op::Greater => [("PartialOrd", "gt"); 2],
        Op::GreaterEqual => [("PartialOrd", "ge"); 2],
    };
    names[usize::from(assigning)]
}

impl Solver<'_> {
    pub fn require(&mut self, obligation: Obligation, extent: Extent) {
        if !self.answer(&obligation, extent) {
            let tried_at = Some(self.table.progress());
            self.pending.push(Pending { obligation, extent, tried_at });
        }
    }

    /// Points the questions raised since there were `count` at the user's tokens.
    pub fn blame(&mut self, count: usize, extent: Extent) {
        self.pending.iter_mut().skip(count).for_each(|pending| pending.extent = extent);
    }

    pub fn solve(&mut self) {
        for _ in 0..ROUND_LIMIT {
            let before = self.table.progress();
            for mut pending in std::mem::take(&mut self.pending) {
                let now = Some(self.table.progress());
                if pending.tried_at == now || !self.answer(&pending.obligation, pending.extent) {
                    pending.tried_at = now;
                    self.pending.push(pending);
                }
            }
            if self.table.progress() == before {
                return;
            }
        }
    }

    /// Applies Rust's defaults, and reports what still has no answer.
    pub fn finish(&mut self) {
        self.solve();
        for index in 0..self.pending.len() {
            if let Obligation::Arithmetic { left, right, .. } =
                self.pending[index].obligation.clone()
                && (self.table.is_scalar(&left) || self.table.is_scalar(&right))
                && (self.table.is_unknown(&left) || self.table.is_unknown(&right))
            {
                self.table.unify(&left, &right);
            }
        }
        self.settle_conversions();
        for class in [Class::Integer, Class::Float, Class::Any] {
            self.solve();
            self.table.default_all(class);
        }
        self.solve();
        for pending in std::mem::take(&mut self.pending) {
            if !matches!(pending.obligation, Obligation::Implements(_)) {
                self.cannot_infer(pending.extent);
            }
        }
    }

    /// The narrowest numbers convert only from themselves, so that gives a literal its type.
    fn settle_conversions(&mut self) {
        for pending in &self.pending {
            let Obligation::Implements(TraitRef { of_trait, arguments }) = &pending.obligation
            else {
                continue;
            };
            let (from, to) = match (of_trait.trait_name(), &arguments[..]) {
                (Some("From"), [to, from]) | (Some("Into"), [from, to]) => (from, to),
                _ => continue,
            };
            let is_narrowest = matches!(
                self.table.shallow(to).scalar(),
                Some(Scalar::U8 | Scalar::I8 | Scalar::F32)
            );
            if is_narrowest && self.table.is_scalar(from) {
                self.table.unify(from, to);
            }
        }
    }

    pub fn cannot_infer(&self, extent: Extent) {
        self.program.defer(
            extent,
            "Laneguard cannot infer a type here; write it out, as in `let x: f32 = ..`",
        );
    }

    pub fn equate(&mut self, expected: &Ty, found: &Ty, extent: Extent) {
        if !self.table.unify(expected, found) {
            let [expected, found] =
                [expected, found].map(|ty| self.program.describe(&self.table.resolve(ty)));
            let message = format!(
                "Laneguard expected `{expected}` here and inferred `{found}`; write the types out, or convert explicitly"
            );
            self.program.defer(extent, message);
        }
    }

    /// Returns whether the question is settled.
    fn answer(&mut self, obligation: &Obligation, extent: Extent) -> bool {
        let Some(_level) = self.program.descend(|| extent) else { return true };
        match obligation {
            Obligation::Implements(TraitRef { arguments, .. })
                if let [only] = &arguments[..]
                    && self.table.resolve(only).is_settled() =>
            {
                true
            }
            Obligation::Implements(wanted) => match self.select(wanted) {
                Selection::One(container, arguments) => {
                    self.enter_impl(&container, &arguments);
                    true
                }
                Selection::None => true,
                Selection::Ambiguous => false,
            },
            Obligation::Associated { ty, of_trait, name, result } => {
                self.associated(ty, of_trait.clone(), name, result, extent)
            }
            Obligation::Arithmetic { op, left, right, result } => {
                self.arithmetic(*op, left, right, result.as_ref(), extent)
            }
            Obligation::Unary { of_trait, operand, result } => {
                let referent = self.table.referent(operand);
                if self.table.is_scalar(&referent) {
                    self.equate(result, &referent, extent);
                    return true;
                }
                let as_written = self.program.library_trait(of_trait).is_some_and(|of_trait| {
                    let wanted = TraitRef { of_trait, arguments: vec![operand.clone()] };
                    self.holds(&wanted, 0) == Answer::Yes
                });
                let operand = if as_written { operand.clone() } else { referent };
                self.output(of_trait, vec![operand], result, extent)
            }
            Obligation::Index { base, index, result } => self.index(base, index, result, extent),
            Obligation::Opaque { callee, signature } => self.opaque(callee, signature, extent),
        }
    }

    fn associated(
        &mut self,
        ty: &Ty,
        of_trait: Option<TraitRef>,
        name: &str,
        result: &Ty,
        extent: Extent,
    ) -> bool {
        if self.table.is_unknown(ty) {
            return false;
        }
        let of_trait = of_trait.or_else(|| {
            self.program
                .containers_declaring(name, &self.table.shallow(ty))
                .into_iter()
                .filter(|container| !container.is_inherent())
                .find_map(|container| {
                    let wanted = self.open_trait_ref(container, ty);
                    (self.holds(&wanted, 0) != Answer::No).then_some(wanted)
                })
        });
        match of_trait.as_ref().map_or(Selection::None, |wanted| self.select(wanted)) {
            Selection::Ambiguous => return false,
            Selection::One(container, arguments)
                if let Some(Def::Alias(alias)) = self.program.member(&container, name)
                    && let Some(written) = &alias.ty =>
            {
                let env = self.enter_impl(&container, &arguments);
                let found = self.lower_type(written, &env);
                self.equate(result, &found, extent);
            }
            Selection::One(..) | Selection::None => {
                let ty = self.table.resolve(ty);
                let mut arguments = of_trait.iter().flat_map(|of| &of.arguments);
                if !ty.has_error() && !arguments.any(|it| self.table.resolve(it).has_error()) {
                    let trait_name = of_trait.as_ref().and_then(|of| of.of_trait.trait_name());
                    let (what, ty) = (trait_name.unwrap_or(name), self.program.describe(&ty));
                    let message = format!("kernels see no `{what}` for `{ty}` that fits here");
                    self.program.defer(extent, message);
                }
                self.table.unify(result, &Ty::error());
            }
        }
        true
    }

    /// The `Output` of an operator's trait.
    fn output(
        &mut self,
        trait_name: &str,
        arguments: Vec<Ty>,
        result: &Ty,
        extent: Extent,
    ) -> bool {
        let ty = arguments[0].clone();
        let of_trait =
            self.program.library_trait(trait_name).map(|of_trait| TraitRef { of_trait, arguments });
        self.associated(&ty, of_trait, "Output", result, extent)
    }

    fn arithmetic(
        &mut self,
        op: Op,
        left: &Ty,
        right: &Ty,
        result: Option<&Ty>,
        extent: Extent,
    ) -> bool {
        let (a, b) = (self.table.referent(left), self.table.referent(right));
        let shifts = matches!(op, Op::ShiftLeft | Op::ShiftRight);
        if a.head() == Head::Error || b.head() == Head::Error {
            result.map(|result| self.table.unify(result, &Ty::error()));
            return true;
        }
        if self.table.is_scalar(&a) && (self.table.is_scalar(&b) || b.head() == Head::Never) {
            if !shifts && b.head() != Head::Never {
                self.equate(&a, &b, extent);
            }
            // Through `left`, so that a type parameter stays one.
            let ty = if self.table.is_scalar(left) { left } else { &a };
            result.inspect(|result| self.equate(result, ty, extent));
            return true;
        }
        if self.table.is_unknown(&a) || (self.table.is_scalar(&a) && self.table.is_unknown(&b)) {
            return false;
        }
        let trait_name = operator_names(op, result.is_none()).0;
        let Some(wanted) = self.operator_trait(trait_name, left, right) else { return true };
        let Some(result) = result else {
            return self.answer(&Obligation::Implements(wanted), extent);
        };
        self.output(trait_name, wanted.arguments, result, extent)
    }

    /// An operator's trait for its operands, or else for what they refer to. The library leaves out
    /// the implementations that only dereference.
    pub fn operator_trait(&mut self, trait_name: &str, left: &Ty, right: &Ty) -> Option<TraitRef> {
        let of_trait = self.program.library_trait(trait_name)?;
        let as_written =
            TraitRef { of_trait: of_trait.clone(), arguments: vec![left.clone(), right.clone()] };
        let referents = vec![self.table.referent(left), self.table.referent(right)];
        let refers = [left, right].iter().any(|ty| self.table.shallow(ty).head() == Head::Ref);
        Some(match refers && self.holds(&as_written, 0) == Answer::No {
            true => TraitRef { of_trait, arguments: referents },
            false => as_written,
        })
    }

    fn index(&mut self, base: &Ty, index: &Ty, result: &Ty, extent: Extent) -> bool {
        let base = self.table.shallow(base);
        let element = match (base.head(), self.program.builtin(&base)) {
            (Head::Array | Head::Slice, _) | (_, Some(Builtin::Vector)) => base.argument(0),
            (_, Some(Builtin::Matrix)) => {
                self.program.library_type("Vector", base.arguments().to_vec())
            }
            (Head::Error, _) => return self.table.unify(result, &base),
            _ => return self.output("Index", vec![base, index.clone()], result, extent),
        };
        if self.table.is_unknown(index) {
            return false;
        }
        if self.table.is_scalar(index) {
            self.equate(&Scalar::Usize.into(), index, extent);
            self.equate(result, &element, extent);
            return true;
        }
        self.output("Index", vec![element.slice(), index.clone()], result, extent)
    }

    fn opaque(&mut self, callee: &Callee, signature: &Ty, extent: Extent) -> bool {
        let (callee, signature) = (callee.resolved(&self.table), self.table.resolve(signature));
        if !callee.types().chain(&signature.arguments()[1..]).all(Ty::is_settled) {
            return false;
        }
        let body = self
            .program
            .dispatch(&callee, extent)
            .and_then(|callee| self.program.instance(&callee, &signature.arguments()[1..], extent));
        let found = body.map_or_else(Ty::error, |body| body.resolve(&body.value.ty));
        self.equate(&signature.argument(0), &found, extent);
        true
    }
}
