//! Patterns, with Rust's default binding modes.

use super::expressions::member_name;
use super::instance::Inference;
use super::mutability::Mutability;
use super::tree::{Kind, Pattern, VariableId};
use crate::diagnostic::Extent;
use crate::macro_rules::spelling;
use crate::source::{Def, Namespace, Need, name_of};
use crate::ty::{Head, Ty};
use std::rc::Rc;
use syn::Pat;

/// How the names in a pattern bind.
#[derive(Clone, Copy)]
struct Mode<'a> {
    /// The pattern has looked through a reference.
    by_reference: bool,
    refutable: bool,
    /// The variables of the first case of an enclosing `|`, which the others bind again.
    shared: &'a [VariableId],
}

fn is_rest(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(binding) => binding.subpat.as_ref().is_some_and(|(_, inner)| is_rest(inner)),
        other => matches!(other, Pat::Rest(_)),
    }
}

impl Inference<'_> {
    pub fn pattern(&mut self, pattern: &Pat, ty: &Ty) -> Pattern {
        self.pattern_in(pattern, ty, Mode { by_reference: false, refutable: false, shared: &[] })
    }

    /// A pattern that may fail to match, so that a name in it may be a constant's.
    pub fn refutable_pattern(&mut self, pattern: &Pat, ty: &Ty) -> Pattern {
        self.pattern_in(pattern, ty, Mode { by_reference: false, refutable: true, shared: &[] })
    }

    fn pattern_in(&mut self, pattern: &Pat, ty: &Ty, mode: Mode) -> Pattern {
        let Some(_level) = self.program.descend(|| Extent::of(pattern)) else {
            return Pattern::Any;
        };
        match pattern {
            Pat::Wild(_) | Pat::Rest(_) => Pattern::Any,
            Pat::Paren(inner) => self.pattern_in(&inner.pat, ty, mode),
            Pat::Ident(binding) if !self.names_value(binding) => self.binding(binding, ty, mode),
            Pat::Or(cases) => self.cases(cases, ty, mode),
            Pat::Type(typed) => {
                let written = self.solver.lower_type(&typed.ty, &self.env);
                self.solver.equate(&written, ty, typed.colon_token.span.into());
                let pattern = self.pattern_in(&typed.pat, &written, mode);
                self.hand_on(&pattern, Mutability::written(&typed.ty));
                pattern
            }
            Pat::Reference(reference) => {
                let referent = if ty.head() == Head::Error { Ty::error() } else { self.fresh() };
                self.solver.equate(&referent.reference(), ty, reference.and_token.span.into());
                let mode = Mode { by_reference: false, ..mode };
                Pattern::Deref(Box::new(self.pattern_in(&reference.pat, &referent, mode)))
            }
            _ if let reference = self.known(ty)
                && reference.head() == Head::Ref =>
            {
                let mode = Mode { by_reference: true, ..mode };
                Pattern::Deref(Box::new(self.pattern_in(pattern, &reference.argument(0), mode)))
            }
            _ => self.structural(pattern, ty, mode),
        }
    }

    /// Whether a bare name is a constant or a variant, and so binds nothing.
    fn names_value(&self, binding: &syn::PatIdent) -> bool {
        let name = name_of(&binding.ident);
        let def = self.program.lookup(self.env.scope, &name, Namespace::Value).or_else(|| {
            Some(self.program.follow_link(self.env.scope, &[name], Namespace::Value)?.0)
        });
        matches!(def, Some(Def::Const(_) | Def::Variant(..) | Def::Adt(_)))
    }

    fn binding(&mut self, binding: &syn::PatIdent, ty: &Ty, mode: Mode) -> Pattern {
        let name = spelling(&binding.ident);
        if mode.refutable && name.starts_with(char::is_uppercase) {
            // If it is a constant from outside, rustc compares with it where we would bind it.
            self.program.want(self.env.scope, std::slice::from_ref(&binding.ident), Need::Item);
            self.program.error(
                binding.ident.span(),
                format!("cannot find a constant or a variant `{name}` in this kernel; define it in the kernel's body or in its `#[gpu] mod`, or give the variable a lowercase name"),
            );
        }
        let by_reference =
            binding.by_ref.is_some() || (mode.by_reference && binding.mutability.is_none());
        let own = if by_reference { ty.reference() } else { ty.clone() };
        let span = binding.ident.span();
        let earlier = mode.shared.iter().find(|id| self.variables[id.0].spelling == name);
        let variable = match earlier {
            Some(&variable) => {
                self.solver.equate(&self.variables[variable.0].ty, &own, span.into());
                variable
            }
            None => self.declare(&name, span, own, binding.mutability.is_some() && !by_reference),
        };
        if binding.by_ref.is_some() {
            self.variables[variable.0].reference =
                Some(Mutability::of(binding.mutability.is_some()));
        }
        let inner = binding
            .subpat
            .as_ref()
            .map_or(Pattern::Any, |(_, inner)| self.pattern_in(inner, ty, mode));
        Pattern::Bind { variable, by_reference, inner: Box::new(inner) }
    }

    fn cases(&mut self, cases: &syn::PatOr, ty: &Ty, mode: Mode) -> Pattern {
        let visible = self.visible.len();
        let mut patterns = Vec::new();
        for case in &cases.cases {
            let shared = [mode.shared, &self.visible[visible..]].concat();
            patterns.push(self.pattern_in(case, ty, Mode { shared: &shared, ..mode }));
        }
        Pattern::Or(patterns)
    }

    fn structural(&mut self, pattern: &Pat, ty: &Ty, mode: Mode) -> Pattern {
        let at = Extent::of(pattern);
        let is_error = self.solver.table.shallow(ty).head() == Head::Error;
        let constant = match pattern {
            Pat::Lit(syn::PatLit { lit: syn::Lit::ByteStr(text), .. }) => {
                let bytes =
                    text.value().into_iter().map(|byte| syn::LitByte::new(byte, text.span()));
                let elements = syn::PatSlice {
                    attrs: Vec::new(),
                    bracket_token: Default::default(),
                    elems: bytes.map(|byte| Pat::Lit(syn::parse_quote!(#byte))).collect(),
                };
                return self.elements(&elements, ty, mode, at);
            }
            Pat::Lit(literal) => self.literal(&literal.lit, at),
            Pat::Ident(name) => self.path(None, &name.ident.clone().into(), at),
            Pat::Path(path) => self.path(path.qself.as_ref(), &path.path, at),
            Pat::Range(range) => {
                let claims = self.claims.len();
                let [low, high] = [&range.start, &range.end]
                    .map(|bound| bound.as_ref().map(|bound| Rc::new(self.expect(bound, ty))));
                // A pattern cannot hold the call that confirms a literal's type.
                self.claims.truncate(claims);
                let inclusive = matches!(range.limits, syn::RangeLimits::Closed(_));
                return Pattern::Range { low, high, inclusive };
            }
            Pat::Tuple(tuple) => {
                if !tuple.elems.iter().any(is_rest) {
                    let field = |_| if is_error { Ty::error() } else { self.fresh() };
                    let own = Ty::tuple(tuple.elems.iter().map(field));
                    self.solver.equate(&own, ty, at);
                }
                return self.positional(tuple.elems.iter().collect(), ty, 0, mode);
            }
            Pat::TupleStruct(tuple) => {
                let (own, variant) =
                    self.variant(tuple.qself.as_ref(), &tuple.path, Namespace::Value);
                self.solver.equate(&own, ty, at);
                let own = if self.solver.table.shallow(ty).head() == Head::Error {
                    Ty::error()
                } else {
                    own
                };
                return self.positional(tuple.elems.iter().collect(), &own, variant, mode);
            }
            Pat::Struct(structure) => return self.named_fields(structure, ty, mode, at),
            Pat::Slice(slice) => return self.elements(slice, ty, mode, at),
            _ => self.refuse(at, "kernels do not support this kind of pattern; use a guard"),
        };
        self.solver.equate(ty, &constant.ty, at);
        match constant.kind {
            Kind::Aggregate { variant, .. } => Pattern::Fields { variant, fields: Vec::new() },
            _ => Pattern::Equal(Rc::new(constant)),
        }
    }

    fn positional(&mut self, patterns: Vec<&Pat>, ty: &Ty, variant: usize, mode: Mode) -> Pattern {
        let declared = self.solver.fields(ty, variant);
        let rest = patterns.iter().position(|pattern| is_rest(pattern));
        let mut fields = Vec::new();
        for (position, pattern) in
            patterns.iter().enumerate().filter(|&(position, _)| Some(position) != rest)
        {
            let from_end = rest.is_some_and(|rest| position > rest);
            let index = if from_end {
                (declared.len() + position).saturating_sub(patterns.len())
            } else {
                position
            };
            let (index, field) = match declared.get(index) {
                Some(field) => (index, field.1.clone()),
                None => self.find_field(ty, &[], &index.to_string(), Extent::of(pattern)),
            };
            fields.push((index, self.pattern_in(pattern, &field, mode)));
        }
        Pattern::Fields { variant, fields }
    }

    fn named_fields(
        &mut self,
        structure: &syn::PatStruct,
        ty: &Ty,
        mode: Mode,
        at: Extent,
    ) -> Pattern {
        let (own, variant) =
            self.variant(structure.qself.as_ref(), &structure.path, Namespace::Type);
        self.solver.equate(&own, ty, at);
        let declared = self.solver.fields(&own, variant);
        let fields = structure.fields.iter().map(|field| {
            let (index, field_ty) =
                self.find_field(&own, &declared, &member_name(&field.member), at);
            (index, self.pattern_in(&field.pat, &field_ty, mode))
        });
        Pattern::Fields { variant, fields: fields.collect() }
    }

    fn elements(&mut self, slice: &syn::PatSlice, ty: &Ty, mode: Mode, at: Extent) -> Pattern {
        let fixed = slice.elems.iter().filter(|pattern| !is_rest(pattern)).count() as i128;
        if fixed == slice.elems.len() as i128 && self.solver.table.shallow(ty).head() != Head::Slice
        {
            let array = self.fresh().array(fixed);
            self.solver.equate(&array, ty, at);
        }
        let whole = self.solver.table.shallow(ty);
        let element = whole.argument(0);
        let remainder = match (whole.head(), self.solver.table.shallow(&whole.argument(1)).head()) {
            (Head::Array, Head::Const(length)) => element.array(length - fixed),
            (Head::Slice | Head::Error, _) => whole,
            _ => {
                self.solver.cannot_infer(at);
                Ty::error()
            }
        };
        let (mut before, mut rest, mut after) = (Vec::new(), None, Vec::new());
        for pattern in &slice.elems {
            if is_rest(pattern) {
                rest = Some(Box::new(self.pattern_in(pattern, &remainder, mode)));
            } else {
                let side = if rest.is_some() { &mut after } else { &mut before };
                side.push(self.pattern_in(pattern, &element, mode));
            }
        }
        Pattern::Elements { before, rest, after }
    }
}
