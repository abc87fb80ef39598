//! Paths by which rustc finds our types, traits and functions from the top of the unit.

use super::Referee;
use crate::infer::parameters;
use crate::source::{Container, Def, Function, Namespace, ScopeId, home_in_core, name_of};
use crate::ty::{Head, Scalar, Ty};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{format_ident, quote};

fn ident(name: &str) -> Option<Ident> {
    match name {
        "crate" | "super" | "self" => Some(Ident::new(name, Span::call_site())),
        _ => syn::parse_str(&format!("r#{name}")).ok(),
    }
}

impl Referee<'_> {
    pub(super) fn scalar(&self, scalar: Scalar) -> TokenStream {
        let (runtime, name) = (&self.runtime, format_ident!("{}", scalar.name()));
        if scalar == Scalar::F16 {
            quote!(#runtime::half::#name)
        } else {
            quote!(::core::primitive::#name)
        }
    }

    /// A path from the unit to an item: its name, perhaps after that of a module.
    fn find(&self, name: &str, is_it: impl Fn(&Def) -> bool) -> Option<TokenStream> {
        let (program, unit, last) = (self.program, self.unit, ident(name)?);
        let visible = |name: &str| {
            let linked = || Some(program.follow_link(unit, &[name.into()], Namespace::Type)?.0);
            program.lookup_in(&Def::Module(unit), name, Namespace::Type, unit).or_else(linked)
        };
        if visible(name).is_some_and(|def| is_it(&def)) {
            return Some(quote!(#last));
        }
        let mut modules: Vec<String> = program.with_scope(unit, |scope| {
            let imported = scope.imports.iter().filter_map(|import| import.name.clone());
            scope.items.keys().map(|(name, _)| name.clone()).chain(imported).collect()
        });
        modules.sort();
        // What a module only imports may be private there.
        let has_it = |module: &String| match visible(module) {
            Some(module @ Def::Module(scope))
                if program.with_scope(scope, |it| {
                    it.items.contains_key(&(name.into(), Namespace::Type))
                }) =>
            {
                program
                    .lookup_in(&module, name, Namespace::Type, unit)
                    .is_some_and(|def| is_it(&def))
            }
            _ => false,
        };
        let module = ident(&modules.into_iter().find(has_it)?)?;
        Some(quote!(#module::#last))
    }

    /// A type, where `unit` is the path to the unit's own module. References have no spelling, as
    /// we do not know which are mutable.
    pub(super) fn spell(&self, ty: &Ty, unit: &TokenStream) -> Option<TokenStream> {
        let parts =
            || ty.arguments().iter().map(|part| self.spell(part, unit)).collect::<Option<Vec<_>>>();
        Some(match (ty.head(), self.program.adt_of(ty)) {
            (Head::Scalar(scalar), _) => self.scalar(scalar),
            (Head::Const(value), _) => {
                let value = Literal::i128_unsuffixed(value);
                quote!({ #value })
            }
            (Head::Tuple, _) => parts().map(|parts| quote!((#(#parts,)*)))?,
            (Head::Array | Head::Slice, _) => parts().map(|parts| quote!([#(#parts);*]))?,
            (_, Some(adt)) if adt.scope == ScopeId::LIBRARY => {
                let (runtime, name) = (&self.runtime, self.program.describe(ty));
                self.program.library_export(
                    crate::source::LibraryModule::Glam,
                    &name,
                    Namespace::Type,
                )?;
                ident(&name).map(|name| quote!(#runtime::glam::#name))?
            }
            (_, Some(adt)) => {
                let is_flag = |(_, parameter): (_, &syn::GenericParam)| matches!(parameter, syn::GenericParam::Const(it) if super::copies::has_word(&quote!(#it), &["bool"]));
                if parameters(&adt.generics).any(is_flag) {
                    return None;
                }
                let path = self.find(
                    &name_of(&adt.name),
                    |def| matches!(def, Def::Adt(found) if found.id == adt.id),
                )?;
                let (lifetimes, parts) =
                    (adt.generics.lifetimes().map(|_| quote!('static)), parts()?);
                quote!(#unit::#path::<#(#lifetimes,)* #(#parts),*>)
            }
            (_, None) => return None,
        })
    }

    /// A trait that needs no arguments.
    pub(super) fn trait_path(&self, of_trait: &Container) -> Option<TokenStream> {
        let name = of_trait.trait_name()?;
        let has_default = |(_, parameter): (_, &syn::GenericParam)| matches!(parameter, syn::GenericParam::Type(it) if it.default.is_some());
        if !parameters(&of_trait.generics).all(has_default) {
            return None;
        } else if of_trait.scope == ScopeId::LIBRARY {
            let (module, name) = (ident(home_in_core(name)?)?, ident(name)?);
            return Some(quote!(::core::#module::#name));
        }
        let path =
            self.find(name, |def| matches!(def, Def::Trait(found) if found.id == of_trait.id))?;
        Some(quote!(self::#path))
    }

    /// A function at the top of this unit or of one that it links to, by a path that no glob can hide.
    pub(super) fn path_of(&self, function: &Function) -> Option<TokenStream> {
        let name = name_of(&function.name);
        let declared = self.program.lookup_in(
            &Def::Module(function.scope),
            &name,
            Namespace::Value,
            self.unit,
        );
        declared.filter(|def| matches!(def, Def::Function(found) if found.id == function.id))?;
        let links = self.program.with_scope(self.unit, |unit| unit.links.clone());
        let mut links = links.into_iter().filter(|(_, target)| *target == function.scope);
        let path = links.find_map(|(link, _)| match link.item {
            None => Some([link.path, vec![name.clone()]].concat()),
            Some(item) => (item == name).then_some(link.path),
        });
        let path = path.or_else(|| (function.scope == self.unit).then(|| vec![name]))?;
        let segments = path.iter().map(|segment| ident(segment)).collect::<Option<Vec<_>>>()?;
        let start = (segments.len() == 1).then(|| quote!(self::));
        Some(quote!(#start #(#segments)::*))
    }
}
