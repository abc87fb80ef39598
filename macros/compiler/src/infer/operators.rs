//! Operators, assignments and casts.

use super::instance::Inference;
use super::obligations::{Obligation, operator_names};
use super::traits::TraitRef;
use super::tree::{Expr, Kind, Statement};
use crate::diagnostic::Extent;
use crate::ir::fold::is_comparison;
use crate::limits;
use crate::source::{Builtin, ScopeId};
use crate::ty::{Head, Scalar, Ty};
use naga::BinaryOperator as Op;
use syn::punctuated::Punctuated;

/// The operator, and whether it assigns.
fn operator(op: &syn::BinOp) -> Option<(Op, bool)> {
    use syn::BinOp as B;
    let assigns = matches!(
        op,
        B::AddAssign(_)
            | B::SubAssign(_)
            | B::MulAssign(_)
            | B::DivAssign(_)
            | B::RemAssign(_)
            | B::BitAndAssign(_)
            | B::BitOrAssign(_)
            | B::BitXorAssign(_)
            | B::ShlAssign(_)
            | B::ShrAssign(_)
    );
    let op = match op {
        B::Add(_) | B::AddAssign(_) => Op::Add,
        B::Sub(_) | B::SubAssign(_) => Op::Subtract,
        B::Mul(_) | B::MulAssign(_) => Op::Multiply,
        B::Div(_) | B::DivAssign(_) => Op::Divide,
        B::Rem(_) | B::RemAssign(_) => Op::Modulo,
        B::BitAnd(_) | B::BitAndAssign(_) => Op::And,
        B::BitOr(_) | B::BitOrAssign(_) => Op::InclusiveOr,
        B::BitXor(_) | B::BitXorAssign(_) => Op::ExclusiveOr,
        B::Shl(_) | B::ShlAssign(_) => Op::ShiftLeft,
        B::Shr(_) | B::ShrAssign(_) => Op::ShiftRight,
        B::And(_) => Op::LogicalAnd,
        B::Or(_) => Op::LogicalOr,
        B::Eq(_) => Op::Equal,
        B::Ne(_) => Op::NotEqual,
        B::Lt(_) => Op::Less,
        B::Le(_) => Op::LessEqual,
        B::Gt(_) => Op::Greater,
        B::Ge(_) => Op::GreaterEqual,
        _ => return None,
    };
    Some((op, assigns))
}

/// Whether rustc would give a literal in here the type that the whole is cast to.
fn takes_cast_hint(expression: &syn::Expr) -> bool {
    match expression {
        syn::Expr::Lit(_) => true,
        syn::Expr::Paren(syn::ExprParen { expr, .. })
        | syn::Expr::Group(syn::ExprGroup { expr, .. }) => takes_cast_hint(expr),
        syn::Expr::Unary(unary) => {
            !matches!(unary.op, syn::UnOp::Deref(_)) && takes_cast_hint(&unary.expr)
        }
        syn::Expr::Block(block) => {
            matches!(block.block.stmts.last(), Some(syn::Stmt::Expr(tail, None)) if takes_cast_hint(tail))
        }
        _ => false,
    }
}

fn parts_of(expression: &syn::Expr) -> Option<&Punctuated<syn::Expr, syn::Token![,]>> {
    match expression {
        syn::Expr::Tuple(syn::ExprTuple { elems, .. })
        | syn::Expr::Array(syn::ExprArray { elems, .. }) => Some(elems),
        _ => None,
    }
}

impl Inference<'_> {
    pub fn unary(&mut self, unary: &syn::ExprUnary, at: Extent) -> Expr {
        let operand = self.infer(&unary.expr, None);
        let (kind, of_trait): (fn(_) -> _, _) = match unary.op {
            syn::UnOp::Neg(_) => (Kind::Negate, "Neg"),
            syn::UnOp::Not(_) => (Kind::Not, "Not"),
            _ if let Some(target) = self.deref_target(&operand) => {
                return Expr::new(Kind::Deref(Box::new(operand)), target, at);
            }
            _ => {
                let (referent, pointer) = (self.fresh(), self.known(&operand.ty));
                self.solver.equate(&referent.reference(), &pointer, at);
                let ty = if pointer.head() == Head::Error { pointer } else { referent };
                return Expr::new(Kind::Deref(Box::new(operand)), ty, at);
            }
        };
        let result = self.fresh();
        self.solver.require(
            Obligation::Unary { of_trait, operand: operand.ty.clone(), result: result.clone() },
            at,
        );
        Expr::new(kind(Box::new(operand)), result, at)
    }

    pub fn binary(&mut self, binary: &syn::ExprBinary, at: Extent) -> Expr {
        let Some((op, assigns)) = operator(&binary.op) else {
            return self.refuse(at, "kernels do not support this operator");
        };
        if matches!(op, Op::LogicalAnd | Op::LogicalOr) {
            let left = self.expect(&binary.left, &Scalar::Bool.into());
            let diverged = self.diverged;
            let right = self.expect(&binary.right, &Scalar::Bool.into());
            self.diverged = diverged;
            return Expr::new(Kind::Binary(op, Box::new(left), Box::new(right)), Scalar::Bool, at);
        }
        let (left, right) = (self.infer(&binary.left, None), self.infer(&binary.right, None));
        self.combine(op, assigns, left, right, at)
    }

    pub fn combine(&mut self, op: Op, assigns: bool, left: Expr, right: Expr, at: Extent) -> Expr {
        let (left, right) = (Box::new(self.read_loosely(left)), Box::new(self.read_loosely(right)));
        if is_comparison(op) {
            self.known(&left.ty);
            let is_users = self.require_own_comparison(op, &left.ty, &right.ty, at);
            let table = &self.solver.table;
            let (a, b) = (table.referent(&left.ty), table.referent(&right.ty));
            match (a.head(), b.head()) {
                _ if is_users => {}
                _ if table.is_unknown(&left.ty) || table.is_unknown(&right.ty) => {
                    self.solver.equate(&left.ty, &right.ty, at)
                }
                (Head::Array, Head::Slice) | (Head::Slice, Head::Array) => {
                    self.solver.equate(&a.argument(0), &b.argument(0), at)
                }
                // A user may compare two different types; lowering finds out.
                (Head::Adt(_), _) | (_, Head::Adt(_) | Head::Never) => {
                    _ = self.solver.table.unify(&a, &b)
                }
                _ => self.solver.equate(&a, &b, at),
            }
            return Expr::new(Kind::Binary(op, left, right), Scalar::Bool, at);
        }
        let result = (!assigns).then(|| self.fresh());
        let (a, b) = (left.ty.clone(), right.ty.clone());
        let obligation = Obligation::Arithmetic { op, left: a, right: b, result: result.clone() };
        self.solver.require(obligation, at);
        match result {
            Some(ty) => Expr::new(Kind::Binary(op, left, right), ty, at),
            // Through a trait, Rust finds the place first, even where the type is a number.
            None if [&left, &right].iter().any(|it| self.solver.table.is_generic(&it.ty)) => {
                let lent = left.borrow(true);
                let (place, binding) = self.temporary("place", lent.ty.clone(), false);
                let place = self.mention(place, lent.extent);
                let place = Box::new(self.dereference(place));
                let change = Expr::new(Kind::AssignWith(op, place, right), Ty::unit(), at);
                change.after(vec![Statement::binding(binding, lent)])
            }
            None => Expr::new(Kind::AssignWith(op, left, right), Ty::unit(), at),
        }
    }

    /// Lets the user's `impl`s decide the types of a comparison, if one of them is for other types
    /// than two of a kind.
    fn require_own_comparison(&mut self, op: Op, left: &Ty, right: &Ty, at: Extent) -> bool {
        let (name, table) = (operator_names(op, false).0, &self.solver.table);
        let (mut left, mut right) = (table.shallow(left), table.shallow(right));
        while left.head() == Head::Ref && right.head() == Head::Ref {
            (left, right) = (table.shallow(&left.argument(0)), table.shallow(&right.argument(0)));
        }
        let is_own =
            |ty: &Ty| self.program.adt_of(ty).is_some_and(|adt| adt.scope != ScopeId::LIBRARY);
        let is_mixed = left.head() != right.head() && (is_own(&left) || is_own(&right));
        let of_trait = Some(name)
            .filter(|name| is_mixed && !table.is_unknown(&left) && self.program.has_own_impl(name));
        let Some(of_trait) = of_trait.and_then(|name| self.program.library_trait(name)) else {
            return false;
        };
        let is_open = table.is_unknown(&right);
        let wanted = TraitRef { of_trait, arguments: vec![left, right.clone()] };
        self.solver.require(Obligation::Implements(wanted), at);
        !(is_open && self.solver.table.is_unknown(&right))
    }

    pub fn assign(&mut self, assignment: &syn::ExprAssign, at: Extent) -> Expr {
        if let Some(assigned) = self.assign_around_rest(assignment, at) {
            return assigned;
        }
        let mut place = self.infer(&assignment.left, None);
        // An atomic may be given a number, loosely, so its type is no hint.
        let builtin = self.program.builtin(&self.solver.table.shallow(&place.ty));
        let expected = Some(&place.ty).filter(|_| builtin != Some(Builtin::Atomic));
        let value = self.infer(&assignment.right, expected);
        if self.solver.table.is_scalar(&value.ty) {
            place = self.read_loosely(place);
        }
        let value = self.coerce(value, &place.ty);
        Expr::new(Kind::Assign(Box::new(place), Box::new(value)), Ty::unit(), at)
    }

    /// `(a, .., b) = value` or `[a, .., b] = value`, where the value says how long the gap is.
    fn assign_around_rest(&mut self, assignment: &syn::ExprAssign, at: Extent) -> Option<Expr> {
        let is_rest = |part: &syn::Expr| {
            matches!(part, syn::Expr::Range(syn::ExprRange { start: None, end: None, .. }))
        };
        let written = parts_of(&assignment.left)?;
        let gap = written.iter().position(is_rest)?;
        let value = self.infer(&assignment.right, None);
        let ty = self.known(&value.ty);
        let count = match ty.head() {
            Head::Array => self.solver.table.resolve(&ty).length().min(limits::VALUE_SIZE) as usize,
            _ => ty.arguments().len(),
        };
        let mut parts = Vec::from_iter(written.iter().cloned());
        let missing = (count + 1).saturating_sub(parts.len());
        parts.splice(gap..=gap, std::iter::repeat_n(syn::parse_quote!(_), missing));
        let spelt_out = match *assignment.left {
            syn::Expr::Array(_) => syn::parse_quote!([#(#parts),*]),
            _ => syn::parse_quote!((#(#parts,)*)),
        };
        let place = self.infer(&spelt_out, None);
        let value = self.coerce(value, &place.ty);
        Some(Expr::new(Kind::Assign(Box::new(place), Box::new(value)), Ty::unit(), at))
    }

    pub fn cast(&mut self, cast: &syn::ExprCast, at: Extent) -> Expr {
        let target = self.solver.lower_type(&cast.ty, &self.env);
        if let syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Char(character), .. }) = &*cast.expr {
            let code =
                Expr::new(Kind::Integer(u32::from(character.value()).into()), Scalar::U32, at);
            return code.wrap(Kind::Cast, target);
        }
        let claims = self.claims.len();
        let value = self.infer(&cast.expr, None);
        if matches!(self.solver.table.shallow(&target).head(), Head::Ref | Head::Function) {
            return self.coerce(value, &target);
        }
        if takes_cast_hint(&cast.expr) && !self.solver.table.is_unknown(&target) {
            self.solver.table.unify(&value.ty, &target);
            // Inside a call that confirms its type, the literal would not get the hint.
            self.claims.truncate(claims);
        }
        Expr::new(Kind::Cast(Box::new(self.read_loosely(value))), target, at)
    }
}
