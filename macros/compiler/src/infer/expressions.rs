//! The kinds of expression, and those that only make or select data.

use super::extent::extent;
use super::generics::Omitted;
use super::instance::Inference;
use super::obligations::Obligation;

use super::table::Class;
use super::tree::{Expr, Kind};
use crate::diagnostic::Extent;
use crate::source::{Namespace, ScopeId, name_of};
use crate::ty::{Head, Scalar, Ty};

pub fn member_name(member: &syn::Member) -> String {
    match member {
        syn::Member::Named(name) => name_of(name),
        syn::Member::Unnamed(index) => index.index.to_string(),
    }
}

impl Inference<'_> {
    /// Infers an expression and coerces it to a type.
    pub fn expect(&mut self, expression: &syn::Expr, ty: &Ty) -> Expr {
        let value = self.infer(expression, Some(ty));
        self.coerce(value, ty)
    }

    /// `expected` is the type that the result will be coerced to.
    pub fn infer(&mut self, expression: &syn::Expr, expected: Option<&Ty>) -> Expr {
        let at = extent(expression);
        if self.env.scope != ScopeId::LIBRARY {
            self.program.source_size.update(|size| size + 1);
        }
        let Some(_level) = self.program.descend(|| at) else { return Expr::error(at) };
        let value = self.dispatch(expression, expected, at);
        self.diverged |= self.solver.table.shallow(&value.ty).head() == Head::Never;
        value
    }

    fn dispatch(&mut self, expression: &syn::Expr, expected: Option<&Ty>, at: Extent) -> Expr {
        use syn::Expr as E;
        match expression {
            E::Lit(e) => {
                let value = self.literal(&e.lit, at);
                if matches!(e.lit, syn::Lit::Int(_) | syn::Lit::Float(_))
                    && e.lit.suffix().is_empty()
                {
                    self.claim_number(at.start, &value.ty);
                }
                value
            }
            E::Path(e) => self.path(e.qself.as_ref(), &e.path, at),
            E::Paren(syn::ExprParen { expr, .. }) | E::Group(syn::ExprGroup { expr, .. }) => {
                self.infer(expr, expected)
            }
            E::Tuple(e) => self.tuple(e, expected, at),
            E::Array(e) => self.array(e, expected, at),
            E::Repeat(e) => self.repeat(e, at),
            E::Struct(e) => self.structure(e, at),
            E::Range(e) => self.range(e, at),
            E::Field(e) => self.field(e, at),
            E::Index(e) => self.index(e, at),
            E::Reference(e) => self.reference(e, expected, at),
            E::Unary(e) => self.unary(e, at),
            E::Binary(e) => self.binary(e, at),
            E::Assign(e) => self.assign(e, at),
            E::Cast(e) => self.cast(e, at),
            E::Call(e) => self.call(e, expected, at),
            E::MethodCall(e) => self.method_call(e, at),
            E::Closure(e) => self.closure(e, expected, at),
            E::Macro(e) => self.macro_call(&e.mac, expected, at),
            E::Block(e) => self.labelled_block(e, expected),
            E::Const(e) => self.block(&e.block, expected),
            E::If(e) => self.branch(e, expected, at),
            E::Let(e) => self.let_condition(e, at),
            E::Match(e) => self.match_arms(e, expected, at),
            E::Loop(e) => self.endless_loop(e, at),
            E::While(e) => self.while_loop(e, at),
            E::ForLoop(e) => self.for_loop(e, at),
            E::Break(e) => self.break_to(e.label.as_ref(), e.expr.as_deref(), at),
            E::Continue(e) => self.continue_to(e.label.as_ref(), at),
            E::Return(e) => self.return_with(e.expr.as_deref(), at),
            E::Try(e) => self.question_mark(e, at),
            E::Infer(_) => Expr::new(Kind::Discard, self.fresh(), at),
            other => self.unsupported(other, at),
        }
    }

    fn unsupported(&mut self, expression: &syn::Expr, at: Extent) -> Expr {
        let advice = match expression {
            syn::Expr::Unsafe(_) => {
                "kernels have no `unsafe`; bounds checks that cannot fail are removed anyway, so index as usual"
            }
            syn::Expr::Async(_) | syn::Expr::Await(_) => {
                "kernels have no `async`; threads wait at `t.barrier()`"
            }
            syn::Expr::RawAddr(_) => {
                "kernels have no raw pointers; use a reference, or an index into a slice"
            }
            _ => {
                "kernels do not support this kind of expression; write it with `if`, `match`, loops and calls"
            }
        };
        self.refuse(at, advice)
    }

    fn reference(
        &mut self,
        reference: &syn::ExprReference,
        expected: Option<&Ty>,
        at: Extent,
    ) -> Expr {
        // The elements of `&[a, b]` are coerced one by one, as they may be arrays of different lengths.
        let referent = expected.map(|ty| self.solver.table.referent(ty));
        let is_literal = matches!(*reference.expr, syn::Expr::Array(_));
        let sequence =
            referent.filter(|ty| is_literal && matches!(ty.head(), Head::Slice | Head::Array));
        let array = sequence.map(|ty| Ty::new(Head::Array, vec![ty.argument(0), self.fresh()]));
        let value = self.infer(&reference.expr, array.as_ref());
        Expr { extent: at, ..value.borrow(reference.mutability.is_some()) }
    }

    pub fn literal(&mut self, literal: &syn::Lit, at: Extent) -> Expr {
        let mut typed = |suffix: &str, class: Class| match suffix {
            "" => Some(self.solver.table.fresh_in(class)),
            _ => Scalar::named(suffix).map(Ty::from),
        };
        let parts = match literal {
            syn::Lit::Int(number) if number.suffix().starts_with('f') => {
                typed(number.suffix(), Class::Float)
                    .map(|ty| (Kind::Float(number.base10_digits().into()), ty))
            }
            syn::Lit::Int(number) => number
                .base10_parse()
                .ok()
                .map(Kind::Integer)
                .zip(typed(number.suffix(), Class::Integer)),
            syn::Lit::Float(number) => typed(number.suffix(), Class::Float)
                .map(|ty| (Kind::Float(number.base10_digits().into()), ty)),
            syn::Lit::Bool(truth) => Some((Kind::Integer(truth.value.into()), Scalar::Bool.into())),
            syn::Lit::Byte(byte) => Some((Kind::Integer(byte.value().into()), Scalar::U8.into())),
            syn::Lit::Str(text) => {
                Some((Kind::Str(text.value().into()), Ty::plain(Head::Str).reference()))
            }
            syn::Lit::ByteStr(bytes) => {
                let element = |byte: u8| Expr::new(Kind::Integer(byte.into()), Scalar::U8, at);
                let bytes: Vec<_> = bytes.value().into_iter().map(element).collect();
                let ty = Ty::from(Scalar::U8).array(bytes.len() as i128);
                return Expr::new(Kind::Array(bytes), ty, at).borrow(false);
            }
            syn::Lit::Char(_) => {
                return self.refuse(
                    at,
                    "`char` is not supported in kernels; use `u32`, or a byte such as `b'a'`",
                );
            }
            _ => None,
        };
        match parts {
            Some((kind, ty)) => Expr::new(kind, ty, at),
            None => self.refuse(at, "this literal's type is not supported in kernels; the widest integers are `u64` and `i64`, not `u128` and `i128`"),
        }
    }

    /// The argument of an expected type, if it has this head.
    fn expected_part(&mut self, expected: Option<&Ty>, head: Head, index: usize) -> Ty {
        let expected =
            expected.map(|ty| self.solver.table.shallow(ty)).filter(|ty| ty.head() == head);
        expected.and_then(|ty| ty.arguments().get(index).cloned()).unwrap_or_else(|| self.fresh())
    }

    fn tuple(&mut self, tuple: &syn::ExprTuple, expected: Option<&Ty>, at: Extent) -> Expr {
        let types: Vec<Ty> = (0..tuple.elems.len())
            .map(|index| self.expected_part(expected, Head::Tuple, index))
            .collect();
        let fields = tuple.elems.iter().zip(&types).map(|(field, ty)| self.expect(field, ty));
        Expr::aggregate(0, fields, Ty::tuple(types.clone()), at)
    }

    fn array(&mut self, array: &syn::ExprArray, expected: Option<&Ty>, at: Extent) -> Expr {
        let element = self.expected_part(expected, Head::Array, 0);
        let elements: Vec<Expr> =
            array.elems.iter().map(|value| self.expect(value, &element)).collect();
        let ty = element.array(elements.len() as i128);
        Expr::new(Kind::Array(elements), ty, at)
    }

    fn repeat(&mut self, repeat: &syn::ExprRepeat, at: Extent) -> Expr {
        let element = self.infer(&repeat.expr, None);
        let length = self.solver.lower_const(&repeat.len, Scalar::Usize.into(), &self.env);
        let ty = Ty::new(Head::Array, vec![element.ty.clone(), length]);
        Expr::new(Kind::Repeat(Box::new(element)), ty, at)
    }

    /// The type and the variant that a struct expression or pattern names.
    pub fn variant(
        &mut self,
        qself: Option<&syn::QSelf>,
        path: &syn::Path,
        namespace: Namespace,
    ) -> (Ty, usize) {
        let Some(target) = self.solver.resolve(qself, path, namespace, &self.env) else {
            return (Ty::error(), 0);
        };
        let variant = target.variant();
        (self.solver.target_type(target, Omitted::Inferred, &self.env), variant)
    }

    pub fn find_field(
        &mut self,
        ty: &Ty,
        fields: &[(String, Ty)],
        name: &str,
        at: Extent,
    ) -> (usize, Ty) {
        let Some(index) = fields.iter().position(|field| field.0 == name) else {
            if !self.solver.table.resolve(ty).has_error() {
                self.program
                    .defer(at, format!("kernels see no field `{name}` in `{}`", self.describe(ty)));
            }
            return (0, Ty::error());
        };
        (index, fields[index].1.clone())
    }

    fn structure(&mut self, structure: &syn::ExprStruct, at: Extent) -> Expr {
        let (ty, variant) =
            self.variant(structure.qself.as_ref(), &structure.path, Namespace::Type);
        let declared = self.solver.fields(&ty, variant);
        let fields = (structure.fields.iter())
            .map(|field| {
                let (index, field_ty) =
                    self.find_field(&ty, &declared, &member_name(&field.member), at);
                (index, self.expect(&field.expr, &field_ty))
            })
            .collect();
        let rest = structure.rest.as_ref().map(|rest| Box::new(self.expect(rest, &ty)));
        Expr::new(Kind::Aggregate { variant, fields, rest }, ty, at)
    }

    fn range(&mut self, range: &syn::ExprRange, at: Extent) -> Expr {
        let element = self.fresh();
        let written = range.start.iter().chain(&range.end);
        let bounds: Vec<Expr> = written.map(|bound| self.expect(bound, &element)).collect();
        let closed = matches!(range.limits, syn::RangeLimits::Closed(_));
        let name = match (&range.start, &range.end, closed) {
            (Some(_), Some(_), false) => "Range",
            (Some(_), Some(_), true) => {
                let ty = self.program.library_type("RangeInclusive", vec![element]);
                let new = syn::Ident::new("new", at.start);
                let constructor = self.associated(&ty, None, &new, &syn::PathArguments::None, at);
                return Expr::new(Kind::Call(Box::new(constructor), bounds), ty, at);
            }
            (Some(_), None, _) => "RangeFrom",
            (None, Some(_), false) => "RangeTo",
            (None, Some(_), true) => "RangeToInclusive",
            (None, None, _) => "RangeFull",
        };
        let arguments = if bounds.is_empty() { Vec::new() } else { vec![element] };
        Expr::aggregate(0, bounds, self.program.library_type(name, arguments), at)
    }

    fn sees_field(&self, ty: &Ty, position: usize) -> bool {
        self.program.adt_of(&self.solver.table.shallow(ty)).is_none_or(|adt| {
            let field = adt.variants.first().and_then(|only| only.fields.iter().nth(position));
            let reach = field.map(|field| self.program.reach(adt.scope, &field.vis));
            reach.is_none_or(|reach| self.program.reaches(reach, self.env.scope))
        })
    }

    fn field(&mut self, field: &syn::ExprField, at: Extent) -> Expr {
        let base = self.infer(&field.base, None);
        let name = member_name(&field.member);
        let base = self.dereference_until(base, |this, ty| {
            let position = this.solver.fields(ty, 0).iter().position(|field| field.0 == name);
            position.is_some_and(|position| this.sees_field(ty, position))
        });
        let fields = self.solver.fields(&base.ty, 0);
        let (index, ty) = self.find_field(&base.ty, &fields, &name, at);
        Expr::new(Kind::Field(Box::new(base), index), ty, at)
    }

    fn index(&mut self, indexing: &syn::ExprIndex, at: Extent) -> Expr {
        let base = self.infer(&indexing.expr, None);
        let base = self.dereference_until(base, |this, ty| {
            let of_trait = this.program.library_trait("Index");
            let wanted = of_trait.map(|of_trait| this.solver.open_trait_ref(of_trait, ty));
            wanted.is_some_and(|wanted| this.solver.holds(&wanted, 0) != super::traits::Answer::No)
        });
        let index = self.infer(&indexing.index, None);
        let result = self.fresh();
        let obligation = Obligation::Index {
            base: base.ty.clone(),
            index: index.ty.clone(),
            result: result.clone(),
        };
        self.solver.require(obligation, at);
        Expr::new(Kind::Index(Box::new(base), Box::new(index)), result, at)
    }
}
