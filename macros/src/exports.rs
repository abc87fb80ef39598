//! The macros through which other units get this one's source. [`crate::linking`] calls them.

use crate::source::{Source, hide_dollars};
use laneguard_compiler::{Unit, find_attribute, is_for_tests, name_of};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

/// Each macro holds a copy of all the source, which rustc keeps in memory. So that this stays
/// linear, items share macros once their copies would come to more than this many items.
const COPIED_ITEMS: usize = 10_000;

/// A glob import would make a macro of one of these names ambiguous.
const TAKEN_NAMES: &str = "assert assert_eq assert_ne cfg cfg_select column compile_error concat dbg \
    debug_assert debug_assert_eq debug_assert_ne env eprint eprintln file format format_args include \
    include_bytes include_str line matches module_path option_env panic print println stringify \
    thread_local todo try unimplemented unreachable vec write writeln gpu kernel test derive bench \
    Debug Clone Copy Default Hash Eq Ord";

pub fn is_nameable(name: &str) -> bool {
    TAKEN_NAMES.split(' ').all(|taken| taken != name)
}

/// The name by which a unit's own macro is found inside it. A glob brings in other units' too.
pub fn own_macro(id: &str) -> Ident {
    format_ident!("__laneguard_module_{id}")
}

pub fn name_and_visibility(item: &syn::Item) -> Option<(&Ident, &syn::Visibility)> {
    Some(match item {
        syn::Item::Const(item) => (&item.ident, &item.vis),
        syn::Item::Enum(item) => (&item.ident, &item.vis),
        syn::Item::Fn(item) => (&item.sig.ident, &item.vis),
        syn::Item::Mod(item) => (&item.ident, &item.vis),
        syn::Item::Struct(item) => (&item.ident, &item.vis),
        syn::Item::Trait(item) => (&item.ident, &item.vis),
        syn::Item::Type(item) => (&item.ident, &item.vis),
        _ => return None,
    })
    .filter(|&(name, _)| name != "_")
}

/// A macro under the name of each public item of a module, and its [`own_macro`].
pub fn of_module(unit: &Unit, imported: &[&Source]) -> TokenStream {
    let named =
        unit.items.iter().filter(|item| !is_for_tests(item)).filter_map(name_and_visibility);
    let public = named.filter(|(_, visibility)| !matches!(visibility, syn::Visibility::Inherited));
    let mut names: Vec<Ident> = public.map(|(name, _)| name.clone()).collect();
    names.retain(|name| is_nameable(&name_of(name)));
    names.sort();
    names.dedup();
    let size = unit.items.len() + imported.iter().map(|source| source.size).sum::<usize>();
    let sharers = names.len().div_ceil((COPIED_ITEMS / size.max(1)).max(1)).max(1);
    let sources = sources(unit, imported);
    let of_items = names.chunks(sharers).enumerate().map(|(index, names)| {
        let items: Vec<String> = names.iter().map(name_of).collect();
        definition(&format!("{}_{index}", unit.id), names, &items, &sources)
    });
    of_items.chain([definition(&unit.id, &[own_macro(&unit.id)], &[], &sources)]).collect()
}

/// The [`own_macro`] of a lone item, which stands for that item.
pub fn of_item(unit: &Unit, imported: &[&Source], name: &Ident) -> TokenStream {
    definition(&unit.id, &[own_macro(&unit.id)], &[name_of(name)], &sources(unit, imported))
}

fn sources(unit: &Unit, imported: &[&Source]) -> TokenStream {
    let is_shared = |item: &&syn::Item| match item {
        syn::Item::Fn(function) if find_attribute(&function.attrs, "kernel").is_some() => false,
        other => !is_for_tests(other),
    };
    let own = Source::shared(Unit {
        id: unit.id.clone(),
        items: unit.items.iter().filter(is_shared).cloned().collect(),
        links: unit.links.clone(),
    });
    hide_dollars(quote!(#own #(#imported)*))
}

fn definition(id: &str, aliases: &[Ident], items: &[String], sources: &TokenStream) -> TokenStream {
    let unique = format_ident!("__laneguard_{id}");
    let aliases = aliases.iter().cloned().map(|mut alias| {
        alias.set_span(Span::call_site());
        alias
    });
    quote! {
        #[doc(hidden)]
        #[macro_export]
        #[allow(non_local_definitions, clippy::crate_in_macro_def)]
        macro_rules! #unique {
            (_ => $otherwise:tt) => { pub(super) use self::cfg_select as source; };
            (($($resume:tt)*) $($request:tt)*) => { $($resume)*! { $($request)* [#(#items)*] { #sources } } };
        }
        #[doc(hidden)]
        #[allow(unused_imports, unreachable_pub)]
        pub use {#(#unique as #aliases),*};
    }
}
