//! Lint attributes that stand above a module's `#[gpu]`.

use crate::manifest::RuntimeCrate;
use laneguard_compiler::{check_lint_attribute, find_attribute};
use proc_macro2::TokenStream;
use quote::quote;
use syn::Attribute;
use syn::parse::{ParseStream, Parser};

/// The item with a lint attribute that stood above its `#[gpu]` moved below, where that macro sees
/// it. `None` if the item has no `#[gpu]`.
pub fn move_below_gpu(
    lint: &Attribute,
    item: TokenStream,
    runtime: &RuntimeCrate,
) -> Option<TokenStream> {
    let split =
        |input: ParseStream| Ok((Attribute::parse_outer(input)?, input.parse::<TokenStream>()?));
    let (mut above, module) = split.parse2(item).ok()?;
    let is_gpu = |attribute| find_attribute(std::slice::from_ref(attribute), "gpu").is_some();
    let mut below = above.split_off(above.iter().position(is_gpu)?);
    let gpu = below.remove(0);
    // The other lint attributes go along, so that all keep their order.
    let (lints, others): (Vec<_>, Vec<_>) = (above.into_iter())
        .partition(|attribute| check_lint_attribute(attribute, &runtime.name).is_some());
    Some(quote!(#(#others)* #gpu #lint #(#lints)* #(#below)* #module))
}
