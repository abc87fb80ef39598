//! Confirms the values of constants and discriminants.
//!
//! A constant's numbers are folded into one digest, here and by rustc, so that the check of a long
//! table is no longer than that of a number.

use super::{Referee, demand};
use crate::infer::Callee;
use crate::ir::fold;
use crate::lower::Constant;
use crate::source::{Builtin, ScopeId, name_of};
use crate::ty::{Head, Scalar, Ty};
use laneguard_interface::digest;
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

/// From this magnitude on, a size may well stem from `usize::MAX`, which differs by design.
const LARGE_SIZE: i128 = 1 << 30;

/// Which numbers of a constant count.
#[derive(Clone, Copy, PartialEq)]
enum Sizes {
    Counted,
    Skipped,
}

fn is_size(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::Usize | Scalar::Isize)
}

impl Referee<'_> {
    pub(super) fn constant(
        &self,
        path: &syn::Path,
        callee: &Callee,
        ty: &Ty,
    ) -> Option<TokenStream> {
        let (program, last) = (self.program, &path.segments.last()?.ident);
        let is_of_size = callee.owner.is_some()
            && callee.function.scope == ScopeId::LIBRARY
            && path
                .segments
                .iter()
                .any(|it| Scalar::named(&name_of(&it.ident)).is_some_and(is_size));
        let value =
            program.known_constant(callee).filter(|_| !is_of_size && !program.has_atomics(ty))?;
        let mut numbers = Vec::new();
        self.numbers(&value, ty, &mut numbers);
        let is_large = |&(scalar, literal): &(Scalar, naga::Literal)| {
            is_size(scalar) && fold::integer(literal).is_some_and(|value| value.abs() >= LARGE_SIZE)
        };
        let sizes = if numbers.iter().any(is_large) { Sizes::Skipped } else { Sizes::Counted };
        numbers.retain(|&(scalar, _)| sizes == Sizes::Counted || !is_size(scalar));
        let word = |literal| match fold::float(literal) {
            Some(value) if value.is_nan() => 0,
            Some(_) => fold::bits(literal),
            None => fold::integer(literal).map_or(fold::bits(literal), |value| value as u64),
        };
        let expected = numbers.iter().fold(0, |sum, &(_, literal)| digest(sum, word(literal)));
        let (steps, name) = (self.steps(ty, sizes), name_of(last));
        let otherwise = format!(
            "rustc gives `{name}` another value than kernels would; if it comes from a `usize`, which has 32 bits in a kernel, use `u64`, and if a glob from outside brings this name, write its whole path"
        );
        let check = demand(last.span(), &quote!(__digest == #expected), &otherwise);
        (!numbers.is_empty())
            .then(|| quote!(let (__part, mut __digest) = (&#path, 0u64); #steps #check))
    }

    /// The fields of a type that rustc lets us read, each with its position and its member.
    fn readable_fields(&self, ty: &Ty) -> Vec<(usize, syn::Member, Ty)> {
        let (program, adt) = (self.program, self.program.adt_of(ty));
        let is_readable = |position: usize| match &adt {
            None => true,
            Some(adt) if adt.scope == ScopeId::LIBRARY => adt.builtin == Some(Builtin::Wrapping),
            Some(adt) => {
                !adt.is_enum
                    && !adt.lists("repr", "packed")
                    && adt.variants[0].fields.iter().nth(position).is_some_and(|field| {
                        program.reaches(program.reach(adt.scope, &field.vis), self.unit)
                    })
            }
        };
        let composition = program.composition(ty);
        let fields =
            composition.fields.iter().enumerate().filter(|(position, _)| is_readable(*position));
        let member = |name: &str| {
            name.parse::<usize>()
                .map_or_else(|_| format_ident!("r#{name}").into(), syn::Member::from)
        };
        fields.map(|(position, (name, ty))| (position, member(name), ty.clone())).collect()
    }

    /// The method of one of glam's types that gives its numbers as an array, and their type.
    fn as_array(&self, ty: &Ty) -> Option<(TokenStream, Ty)> {
        let element = Some(ty.argument(0)).filter(|it| it.scalar() != Some(Scalar::Bool))?;
        match self.program.builtin(ty)? {
            Builtin::Vector | Builtin::Quaternion => Some((quote!(to_array), element)),
            Builtin::Matrix => Some((quote!(to_cols_array), element)),
            _ => None,
        }
    }

    /// The numbers that [`Self::steps`] reads, in the same order.
    fn numbers(&self, value: &Constant, ty: &Ty, found: &mut Vec<(Scalar, naga::Literal)>) {
        match value {
            Constant::Scalar(literal) => found.extend(ty.scalar().map(|scalar| (scalar, *literal))),
            Constant::Ref(inner) => self.numbers(inner, &ty.argument(0), found),
            Constant::Parts(parts) if matches!(ty.head(), Head::Array | Head::Slice) => {
                parts.iter().for_each(|part| self.numbers(part, &ty.argument(0), found));
            }
            Constant::Parts(parts) if self.as_array(ty).is_some() => {
                let composition = self.program.composition(ty);
                parts
                    .iter()
                    .zip(&composition.fields)
                    .for_each(|(part, (_, ty))| self.numbers(part, ty, found));
            }
            Constant::Parts(parts) => {
                for (position, _, ty) in self.readable_fields(ty) {
                    parts.get(position).into_iter().for_each(|part| self.numbers(part, &ty, found));
                }
            }
            Constant::Static(_) => {}
        }
    }

    /// Statements that add the numbers of `*__part` to `__digest`.
    fn steps(&self, ty: &Ty, sizes: Sizes) -> TokenStream {
        let runtime = &self.runtime;
        let within = |place: TokenStream, ty: &Ty| {
            let inner = self.steps(ty, sizes);
            quote!({ let __part = &#place; #inner })
        };
        let add = |word| quote!(__digest = #runtime::confirm::digest(__digest, #word););
        match ty.head() {
            Head::Scalar(scalar) if is_size(scalar) && sizes == Sizes::Skipped => quote!(),
            Head::Scalar(scalar) if scalar.is_float() => {
                add(quote!(if __part.is_nan() { 0 } else { __part.to_bits() as u64 }))
            }
            Head::Scalar(_) => add(quote!(*__part as u64)),
            Head::Ref => within(quote!(**__part), &ty.argument(0)),
            Head::Array | Head::Slice => {
                let each = within(quote!(__part[__index]), &ty.argument(0));
                quote!(let mut __index = 0; while __index < __part.len() { #each __index += 1; })
            }
            _ if let Some((method, element)) = self.as_array(ty) => {
                within(quote!(__part.#method()), &element.slice())
            }
            _ => self
                .readable_fields(ty)
                .iter()
                .map(|(_, member, ty)| within(quote!(__part.#member), ty))
                .collect(),
        }
    }

    pub(super) fn discriminants(&self, ty: &Ty) -> Option<TokenStream> {
        let adt = self.program.adt_of(ty).filter(|adt| adt.scope != ScopeId::LIBRARY)?;
        let is_unit = |variant: &syn::Variant| {
            matches!(variant.fields, syn::Fields::Unit)
                && crate::source::find_attribute(&variant.attrs, "non_exhaustive").is_none()
        };
        let subject = self.spell(ty, &quote!(self)).filter(|_| adt.variants.iter().all(is_unit))?;
        let composition = self.program.composition(ty);
        let written = adt
            .variants
            .iter()
            .zip(&composition.variants)
            .filter(|(it, _)| it.discriminant.is_some());
        let checks = written.map(|(syn::Variant { ident, .. }, variant)| {
            let otherwise = format!("rustc gives `{ident}` another discriminant than kernels would, where `isize` has 32 bits; give the enum a `#[repr(..)]` of a fixed size");
            let tag = Literal::i128_suffixed(variant.tag);
            demand(ident.span(), &quote!(#subject::#ident as i128 == #tag), &otherwise)
        });
        Some(checks.collect::<TokenStream>()).filter(|checks| !checks.is_empty())
    }
}
