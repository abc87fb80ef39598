//! Branches, loops and early exits.

use super::extent::extent;
use super::instance::{Exit, ExitKind, Inference};
use super::tree::{Arm, Expr, Kind, LabelId, Pattern, Statement};
use crate::diagnostic::Extent;
use crate::macro_rules::declaration_for;
use crate::source::name_of;
use crate::ty::{Head, Scalar, Ty};

/// The longest chain of `else if` that stays nested. A longer one becomes a flat `match`.
const CHAIN_LIMIT: usize = 8;

/// The alternatives of an `if` or a `match`, as they are inferred one by one.
struct Alternatives {
    ty: Ty,
    diverged_before: bool,
    all_diverge: bool,
}

fn has_let(condition: &syn::Expr) -> bool {
    match condition {
        syn::Expr::Binary(both) => {
            matches!(both.op, syn::BinOp::And(_)) && (has_let(&both.left) || has_let(&both.right))
        }
        other => matches!(other, syn::Expr::Let(_)),
    }
}

impl Inference<'_> {
    fn alternatives(&mut self, expected: Option<&Ty>) -> Alternatives {
        let ty = expected.cloned().unwrap_or_else(|| self.fresh());
        Alternatives { ty, diverged_before: self.diverged, all_diverge: true }
    }

    fn alternative(
        &mut self,
        alternatives: &mut Alternatives,
        infer: impl FnOnce(&mut Self, &Ty) -> Expr,
    ) -> Expr {
        self.diverged = false;
        let value = infer(self, &alternatives.ty);
        alternatives.all_diverge &= self.diverged;
        self.diverged = alternatives.diverged_before;
        self.coerce(value, &alternatives.ty)
    }

    fn conclude(&mut self, alternatives: Alternatives, kind: Kind, at: Extent) -> Expr {
        Expr::new(kind, if alternatives.all_diverge { Ty::never() } else { alternatives.ty }, at)
    }

    /// `if condition { accept } else { reject }`, where the condition may bind variables.
    fn conditional(
        &mut self,
        condition: &syn::Expr,
        expected: Option<&Ty>,
        at: Extent,
        accept: impl FnOnce(&mut Self, &Ty) -> Expr,
        reject: impl FnOnce(&mut Self, &Ty) -> Expr,
    ) -> Expr {
        let visible = self.visible.len();
        let condition = self.expect(condition, &Scalar::Bool.into());
        let mut alternatives = self.alternatives(expected);
        let accept = self.alternative(&mut alternatives, accept);
        self.visible.truncate(visible);
        let reject = self.alternative(&mut alternatives, reject);
        let kind = match condition.kind {
            Kind::Matches(pattern, value) => {
                let arms = vec![
                    Arm { pattern, guard: None, body: accept },
                    Arm { pattern: Pattern::Any, guard: None, body: reject },
                ];
                Kind::Match(value, arms)
            }
            _ => Kind::If(Box::new(condition), Box::new(accept), Box::new(reject)),
        };
        self.conclude(alternatives, kind, at)
    }

    fn otherwise(&mut self, branch: &syn::ExprIf, ty: &Ty, at: Extent) -> Expr {
        branch
            .else_branch
            .as_ref()
            .map_or_else(|| Expr::unit(at), |(_, other)| self.infer(other, Some(ty)))
    }

    pub fn branch(&mut self, branch: &syn::ExprIf, expected: Option<&Ty>, at: Extent) -> Expr {
        let chain: Vec<&syn::ExprIf> = std::iter::successors(Some(branch), |link| {
            match link.else_branch.as_ref().map(|other| &*other.1) {
                Some(syn::Expr::If(next)) => Some(next),
                _ => None,
            }
        })
        .take_while(|link| !has_let(&link.cond))
        .collect();
        if chain.len() <= CHAIN_LIMIT {
            let accept =
                |inference: &mut Self, ty: &Ty| inference.block(&branch.then_branch, Some(ty));
            return self.conditional(&branch.cond, expected, at, accept, |inference, ty| {
                inference.otherwise(branch, ty, at)
            });
        }
        let (mut alternatives, mut arms) = (self.alternatives(expected), Vec::new());
        for link in &chain {
            let guard = Some(self.expect(&link.cond, &Scalar::Bool.into()));
            let body = self.alternative(&mut alternatives, |inference, ty| {
                inference.block(&link.then_branch, Some(ty))
            });
            arms.push(Arm { pattern: Pattern::Any, guard, body });
        }
        let body = self.alternative(&mut alternatives, |inference, ty| {
            inference.otherwise(chain[chain.len() - 1], ty, at)
        });
        arms.push(Arm { pattern: Pattern::Any, guard: None, body });
        self.conclude(alternatives, Kind::Match(Box::new(Expr::unit(at)), arms), at)
    }

    pub fn let_condition(&mut self, condition: &syn::ExprLet, at: Extent) -> Expr {
        let value = self.infer(&condition.expr, None);
        let pattern = self.arm_head(&condition.pat, &value).0;
        Expr::new(Kind::Matches(pattern, Box::new(value)), Scalar::Bool, at)
    }

    /// The pattern and the guard of an arm. Its variables stay visible.
    fn arm_head(&mut self, written: &syn::Pat, value: &Expr) -> (Pattern, Option<Expr>) {
        let (written, guard) = match written {
            syn::Pat::Guard(guarded) => (&*guarded.pat, Some(&guarded.guard)),
            other => (other, None),
        };
        let pattern = self.refutable_pattern(written, &value.ty);
        self.hand_on_from(&pattern, value);
        (pattern, guard.map(|guard| self.expect(guard, &Scalar::Bool.into())))
    }

    pub fn match_arms(
        &mut self,
        matching: &syn::ExprMatch,
        expected: Option<&Ty>,
        at: Extent,
    ) -> Expr {
        let value = self.infer(&matching.expr, None);
        let (mut alternatives, mut arms) = (self.alternatives(expected), Vec::new());
        for arm in &matching.arms {
            let visible = self.visible.len();
            let (pattern, guard) = self.arm_head(&arm.pat, &value);
            let body = self.alternative(&mut alternatives, |inference, ty| {
                inference.infer(&arm.body, Some(ty))
            });
            self.visible.truncate(visible);
            arms.push(Arm { pattern, guard, body: self.linted(&arm.attrs, body) });
        }
        self.conclude(alternatives, Kind::Match(Box::new(value), arms), at)
    }

    /// Infers something that can be left early. Returns its label, and whether it is so left.
    fn with_exit(
        &mut self,
        kind: ExitKind,
        label: Option<&syn::Label>,
        ty: &Ty,
        infer: impl FnOnce(&mut Self, LabelId) -> Expr,
    ) -> (Expr, LabelId, bool) {
        let (name, label) =
            (label.map(|label| label.name.ident.clone()), LabelId(self.program.fresh_id()));
        let diverged = self.diverged;
        self.exits.push(Exit { label, kind, name, ty: ty.clone(), taken: false });
        let value = infer(self, label);
        let taken = self.exits.pop().is_some_and(|exit| exit.taken);
        if taken {
            self.diverged = diverged;
        }
        (value, label, taken)
    }

    fn exitable(
        &mut self,
        kind: ExitKind,
        label: Option<&syn::Label>,
        ty: &Ty,
        infer: impl FnOnce(&mut Self) -> Expr,
    ) -> Expr {
        let (value, label, taken) =
            self.with_exit(kind, label, ty, |inference, _| infer(inference));
        let value = self.coerce(value, ty);
        if taken { value.wrap(|value| Kind::Labelled(label, value), ty.clone()) } else { value }
    }

    /// The body of a function or a closure.
    pub fn returning(&mut self, ty: &Ty, infer: impl FnOnce(&mut Self) -> Expr) -> Expr {
        self.exitable(ExitKind::Function, None, ty, infer)
    }

    pub fn labelled_block(&mut self, block: &syn::ExprBlock, expected: Option<&Ty>) -> Expr {
        if block.label.is_none() {
            return self.block(&block.block, expected);
        }
        let ty = expected.cloned().unwrap_or_else(|| self.fresh());
        self.exitable(ExitKind::Block, block.label.as_ref(), &ty, |inference| {
            inference.block(&block.block, Some(&ty))
        })
    }

    fn looping(
        &mut self,
        label: Option<&syn::Label>,
        attributes: &[syn::Attribute],
        ty: Ty,
        at: Extent,
        body: impl FnOnce(&mut Self, LabelId) -> Expr,
    ) -> Expr {
        let unrolling = self.unrolling(attributes);
        let (body, label, taken) = self.with_exit(ExitKind::Loop, label, &ty, body);
        Expr::new(
            Kind::Loop(label, Box::new(body), unrolling),
            if taken { ty } else { Ty::never() },
            at,
        )
    }

    pub fn endless_loop(&mut self, endless: &syn::ExprLoop, at: Extent) -> Expr {
        let ty = self.fresh();
        self.looping(endless.label.as_ref(), &endless.attrs, ty, at, |inference, _| {
            inference.block(&endless.body, Some(&Ty::unit()))
        })
    }

    pub fn while_loop(&mut self, looping: &syn::ExprWhile, at: Extent) -> Expr {
        self.looping(looping.label.as_ref(), &looping.attrs, Ty::unit(), at, |inference, _| {
            let body = |inference: &mut Self, ty: &Ty| inference.block(&looping.body, Some(ty));
            inference.conditional(&looping.cond, Some(&Ty::unit()), at, body, |inference, _| {
                inference.break_to(None, None, at)
            })
        })
    }

    /// `let mut iterator = into_iter(..); loop { let pattern = iterator.next_or(|| break); body }`
    pub fn for_loop(&mut self, looping: &syn::ExprForLoop, at: Extent) -> Expr {
        let source = self.infer(&looping.expr, None);
        let heading = extent(&looping.expr);
        self.known(&source.ty);
        let mutability = self.item_mutability(&source);
        let into_iter = self.trait_method("IntoIterator", "into_iter", &source.ty, heading);
        let iterator = self.apply(into_iter, vec![source], std::iter::empty(), heading);
        let iterator_ty = self.known(&iterator.ty);
        let name = if let syn::Pat::Ident(name) = &*looping.pat {
            format!("{}_loop", name_of(&name.ident))
        } else {
            "iterator".into()
        };
        let (variable, binding) = self.temporary(&name, iterator_ty.clone(), true);
        let body = self.looping(
            looping.label.as_ref(),
            &looping.attrs,
            Ty::unit(),
            at,
            |inference, label| {
                inference.exits.last_mut().into_iter().for_each(|exit| exit.taken = true);
                let leave = Expr::new(Kind::Break(label, None), Ty::never(), at);
                let done =
                    inference.build_closure(Ty::function(Ty::never(), []), false, at, |_| {
                        (Vec::new(), leave)
                    });
                let next = inference.trait_method("Iterator", "next_or", &iterator_ty, heading);
                let receiver = inference.mention(variable, heading).borrow(true);
                let item = inference.apply(next, vec![receiver, done], std::iter::empty(), heading);
                let visible = inference.visible.len();
                let pattern = inference.pattern(&looping.pat, &item.ty);
                inference.hand_on(&pattern, mutability);
                let body = inference.block(&looping.body, Some(&Ty::unit()));
                inference.visible.truncate(visible);
                Expr { ty: Ty::unit(), ..body.after(vec![Statement::binding(pattern, item)]) }
            },
        );
        body.after(vec![Statement::binding(binding, iterator)])
    }

    fn find_exit(&self, is_wanted: impl Fn(&Exit) -> bool, at: Extent) -> Option<usize> {
        let found = self.exits.iter().rposition(is_wanted);
        if found.is_none() {
            self.program.defer(at, "there is nothing here to leave");
        }
        found
    }

    fn find_loop(&self, label: Option<&syn::Lifetime>, at: Extent) -> Option<usize> {
        let Some(label) = label else {
            return self.find_exit(|exit| exit.kind == ExitKind::Loop, at);
        };
        let named = self.find_hygienic(&label.ident.to_string(), |name, in_scope| {
            let named = self.exits.iter().take(in_scope.exits).rev().filter_map(|exit| {
                exit.name.as_ref().filter(|&own| own == name).map(|own| (exit.label, own.span()))
            });
            declaration_for(label.ident.span(), named)
        });
        self.find_exit(|exit| Some(exit.label) == named, at)
    }

    fn leave(
        &mut self,
        exit: Option<usize>,
        at: Extent,
        value: impl FnOnce(&mut Self, &Ty) -> Expr,
    ) -> Expr {
        let Some(exit) = exit else { return Expr::error(at) };
        let (label, ty) = (self.exits[exit].label, self.exits[exit].ty.clone());
        self.exits[exit].taken = true;
        let value = value(self, &ty);
        Expr::new(Kind::Break(label, Some(Box::new(self.coerce(value, &ty)))), Ty::never(), at)
    }

    fn leave_with(&mut self, exit: Option<usize>, value: Option<&syn::Expr>, at: Extent) -> Expr {
        self.leave(exit, at, |inference, ty| {
            value.map_or_else(|| Expr::unit(at), |value| inference.infer(value, Some(ty)))
        })
    }

    pub fn break_to(
        &mut self,
        label: Option<&syn::Lifetime>,
        value: Option<&syn::Expr>,
        at: Extent,
    ) -> Expr {
        self.leave_with(self.find_loop(label, at), value, at)
    }

    pub fn return_with(&mut self, value: Option<&syn::Expr>, at: Extent) -> Expr {
        self.leave_with(self.find_exit(|exit| exit.kind == ExitKind::Function, at), value, at)
    }

    pub fn continue_to(&mut self, label: Option<&syn::Lifetime>, at: Extent) -> Expr {
        match self.find_loop(label, at).map(|exit| &self.exits[exit]) {
            Some(exit) if exit.kind == ExitKind::Loop => {
                Expr::new(Kind::Continue(exit.label), Ty::never(), at)
            }
            _ => Expr::error(at),
        }
    }

    /// `match value { Ok(x) => x, Err(e) => return Err(From::from(e)) }`, and the same for `Option`.
    pub fn question_mark(&mut self, attempt: &syn::ExprTry, at: Extent) -> Expr {
        let value = self.infer(&attempt.expr, None);
        let ty = self.known(&value.ty);
        let variants = self.program.adt_of(&ty).and_then(|adt| {
            let named =
                |success, failure| adt.variant_named(success).zip(adt.variant_named(failure));
            named("Some", "None").or(named("Ok", "Err"))
        });
        let Some((success, failure)) = variants else {
            if ty.head() != Head::Error {
                self.program.defer(at, "in kernels, `?` works on `Option` and `Result`");
            }
            return Expr::error(at);
        };
        let (kept, binding) = self.temporary("value", ty.argument(0), false);
        let pattern = Pattern::Fields { variant: success, fields: vec![(0, binding)] };
        let keep = Arm { pattern, guard: None, body: self.mention(kept, at) };
        let returned = Ty::new(ty.head(), ty.arguments().iter().map(|_| self.fresh()).collect());
        let (mut patterns, mut fields) = (Vec::new(), Vec::new());
        if let [_, error] = ty.arguments() {
            let (variable, binding) = self.temporary("error", error.clone(), false);
            let convert = self.trait_method("From", "from", &returned.argument(1), at);
            let error = self.mention(variable, at);
            patterns.push((0, binding));
            fields.push(self.apply(convert, vec![error], std::iter::empty(), at));
        }
        let function = self.find_exit(|exit| exit.kind == ExitKind::Function, at);
        let body = self.leave(function, at, |_, _| Expr::aggregate(failure, fields, returned, at));
        let pattern = Pattern::Fields { variant: failure, fields: patterns };
        let pass_on = Arm { pattern, guard: None, body };
        Expr::new(Kind::Match(Box::new(value), vec![pass_on, keep]), ty.argument(0), at)
    }
}
