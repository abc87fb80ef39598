//! Has rustc confirm what we have inferred.
//!
//! rustc compiles the same code in the same build, and sees what a macro cannot: the rest of the
//! crate, and 64-bit sizes. So inference notes [`Claim`]s, and each becomes an item that compiles
//! only if it is true. A claim is dropped if its subject has no name where that item must stand.

mod copies;
mod names;
mod values;

pub use copies::has_word;

use crate::infer::Callee;
use crate::program::Program;
use crate::source::{Container, Function, LibraryModule, ScopeId, name_of};
use crate::ty::Ty;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use std::collections::BTreeMap;
use std::rc::Rc;

/// Something that a kernel's meaning rests on.
pub enum Claim {
    /// A name that is imported where we cannot see is glam's, half's or a sampler's.
    Presumed(Ident),
    /// An unsuffixed literal, or a variable of a `let`, has this type.
    Number {
        token: Span,
        ty: Ty,
    },
    /// A path in a scope has the value that we give this constant.
    Constant {
        path: syn::Path,
        scope: ScopeId,
        callee: Callee,
        ty: Ty,
    },
    Function {
        path: syn::Path,
        scope: ScopeId,
        function: Rc<Function>,
    },
    /// Whether a type has an inherent member of this name.
    Inherent {
        ty: Ty,
        member: Ident,
        exists: bool,
    },
    /// A type lacks a trait, whose member would otherwise have been chosen.
    Lacks {
        ty: Ty,
        of_trait: Rc<Container>,
        member: Ident,
    },
}

impl Claim {
    /// The claim with its type settled, unless `settle` cannot do that.
    pub fn settled(mut self, settle: impl Fn(&Ty) -> Option<Ty>) -> Option<Self> {
        match &mut self {
            Self::Number { ty, .. }
            | Self::Constant { ty, .. }
            | Self::Inherent { ty, .. }
            | Self::Lacks { ty, .. } => *ty = settle(ty)?,
            Self::Presumed(_) | Self::Function { .. } => {}
        }
        Some(self)
    }
}

/// Writes the items for one unit.
struct Referee<'p> {
    program: &'p Program,
    unit: ScopeId,
    /// An absolute path to the `laneguard` crate.
    runtime: TokenStream,
}

/// Our tokens, shown at the user's. Lints leave them alone.
fn at(span: Span) -> Span {
    Span::call_site().located_at(span)
}

fn demand(span: Span, holds: &TokenStream, otherwise: &str) -> TokenStream {
    quote_spanned!(at(span)=> ::core::assert!(#holds, #otherwise);)
}

/// The items that confirm a unit's claims, to stand beside its own `items`. After an error only
/// the presumed names are worth confirming.
pub fn confirmations(program: &Program, unit: ScopeId, items: &[syn::Item]) -> TokenStream {
    let name = format_ident!("{}", program.crate_name);
    let referee = Referee { program, unit, runtime: quote!(::#name) };
    let (mut claims, is_sound) = (program.claims.take(), program.failures() == 0);
    claims.retain(|claim| is_sound || matches!(claim, Claim::Presumed(_)));
    let mut notes = copies::Notes::default();
    // By their text, which removes repeats and fixes their order.
    let mut checks = BTreeMap::new();
    for claim in &claims {
        let (scope, check) = match claim {
            Claim::Number { token, ty } => {
                notes.number(*token, ty.scalar().map(|scalar| referee.scalar(scalar)));
                continue;
            }
            Claim::Presumed(name) => (unit, Some(referee.presumed(name))),
            Claim::Constant { path, scope, callee, ty } => {
                (*scope, referee.constant(path, callee, ty))
            }
            Claim::Function { path, scope, function } => {
                (*scope, referee.function(path, *scope, function))
            }
            Claim::Inherent { ty, member, exists } => (unit, referee.inherent(ty, member, *exists)),
            Claim::Lacks { ty, of_trait, member } => (unit, referee.lacks(ty, of_trait, member)),
        };
        let Some(check) = check.map(|check| quote!(const _: () = { #check };)) else { continue };
        match program.with_scope(scope, |scope| scope.braces) {
            Some(braces) => notes.item(braces, check),
            None if scope == unit => drop(checks.entry(check.to_string()).or_insert(check)),
            None => {}
        }
    }
    let types = Vec::from_iter(program.compositions.borrow().keys().filter(|_| is_sound).cloned());
    let of_types = types.iter().flat_map(|ty| [referee.no_drop(ty), referee.discriminants(ty)]);
    checks.extend(
        of_types.flatten().map(|check| (check.to_string(), quote!(const _: () = { #check };))),
    );
    let (checks, copies) = (checks.into_values(), notes.copies(items, &referee.runtime));
    quote! {
        #[allow(warnings, unused, deprecated, nonstandard_style, overflowing_literals, long_running_const_eval)]
        #[allow(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
        const _: () = { #(#checks)* #copies };
    }
}

impl Referee<'_> {
    fn presumed(&self, name: &Ident) -> TokenStream {
        let (runtime, text) = (&self.runtime, name.to_string());
        let is_half = LibraryModule::Half.exports(&text);
        let module = match crate::source::is_for_sampling(&text) {
            true => quote!(texture),
            false if is_half => quote!(half),
            false => quote!(glam),
        };
        match is_half || text.starts_with(char::is_uppercase) {
            true => {
                quote!(let _: fn(#name) -> #runtime::#module::#name = ::core::convert::identity;)
            }
            false => {
                quote_spanned!(at(name.span())=> #runtime::confirm::same(#name, #runtime::glam::#name);)
            }
        }
    }

    fn function(
        &self,
        path: &syn::Path,
        scope: ScopeId,
        function: &Function,
    ) -> Option<TokenStream> {
        let is_generic =
            function.inputs.iter().any(|input| copies::has_word(&quote!(#input), &["impl"]));
        // Nothing can hide a module's own item at its top.
        if is_generic || (scope == self.unit && function.scope == self.unit) {
            return None;
        }
        let (runtime, chosen) = (&self.runtime, self.path_of(function)?);
        let span = at(path.segments.last()?.ident.span());
        Some(quote_spanned!(span=> #runtime::confirm::same(#path, #chosen);))
    }

    fn inherent(&self, ty: &Ty, member: &Ident, exists: bool) -> Option<TokenStream> {
        let (runtime, subject) = (&self.runtime, self.spell(ty, &quote!(super))?);
        let (ty, name) = (self.program.describe(ty), name_of(member));
        let otherwise = match exists {
            true => format!(
                "rustc finds no inherent `{name}` in `{ty}`, and kernels would call one; write `Trait::{name}(..)` to call your trait's"
            ),
            false => format!(
                "`{ty}` has an inherent `{name}` that kernels cannot see, so they would call another than rustc does; move its `impl` into the `#[gpu] mod`, or write `Trait::{name}(..)`"
            ),
        };
        let probe = Ident::new_raw(&name, Span::call_site());
        let check = demand(
            member.span(),
            &quote!(#runtime::confirm::exists(&<#subject>::#probe) == #exists),
            &otherwise,
        );
        // No trait is in scope in the module but this one, which any inherent member hides.
        Some(quote! {
            #[no_implicit_prelude]
            mod probe {
                trait Fallback { const #probe: #runtime::confirm::Absent = #runtime::confirm::ABSENT; }
                impl<T: ?::core::marker::Sized> Fallback for T {}
                const _: () = { #check };
            }
        })
    }

    fn lacks(&self, ty: &Ty, of_trait: &Container, member: &Ident) -> Option<TokenStream> {
        if of_trait.scope == ScopeId::LIBRARY && !self.program.mentions_own_type(ty) {
            return None;
        }
        let (subject, bound) = (self.spell(ty, &quote!(self))?, self.trait_path(of_trait)?);
        let (ty, of_trait, name) =
            (self.program.describe(ty), of_trait.trait_name()?, name_of(member));
        let otherwise = format!(
            "`{ty}` has an `impl` of `{of_trait}` that kernels cannot see, so they would call another `{name}` than rustc does; move that `impl` into the `#[gpu] mod`"
        );
        let check = demand(member.span(), &quote!(!<__Probe<#subject>>::HAS_TRAIT), &otherwise);
        Some(quote! {
            struct __Probe<T: ?Sized>(T);
            trait __Fallback { const HAS_TRAIT: bool = false; }
            impl<T: ?Sized> __Fallback for __Probe<T> {}
            impl<__T: #bound> __Probe<__T> { const HAS_TRAIT: bool = true; }
            #check
        })
    }

    fn no_drop(&self, ty: &Ty) -> Option<TokenStream> {
        let adt = self.program.adt_of(ty).filter(|adt| adt.scope != ScopeId::LIBRARY)?;
        let (subject, name) = (self.spell(ty, &quote!(self))?, &adt.name);
        let otherwise = format!(
            "`{name}`, or a field of it, implements `Drop`, and kernels do not run `Drop`; call a method where the value ends"
        );
        Some(demand(name.span(), &quote!(!::core::mem::needs_drop::<#subject>()), &otherwise))
    }
}
