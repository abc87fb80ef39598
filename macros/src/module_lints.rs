//! Lint attributes on a `#[gpu] mod`, which stand for the same on each of its kernels.

use crate::manifest::RuntimeCrate;
use crate::messages;
use laneguard_compiler::{check_lint_attribute, find_attribute};
use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{AttrStyle, Attribute, Item};

/// Moves a module's lint attributes, outer and inner, to its kernels. Returns the messages for those
/// that are not well formed.
pub fn hand_down(
    attributes: &mut Vec<Attribute>,
    items: &mut [Item],
    runtime: &RuntimeCrate,
) -> TokenStream {
    let (mut lints, mut errors) = (Vec::new(), TokenStream::new());
    for attribute in std::mem::take(attributes) {
        match check_lint_attribute(&attribute, &runtime.name) {
            None => attributes.push(attribute),
            Some(Ok(())) => lints.push(Attribute { style: AttrStyle::Outer, ..attribute }),
            Some(Err(error)) => errors.extend(messages::emit(&error.into())),
        }
    }
    for item in items {
        if let Item::Fn(function) = item
            && find_attribute(&function.attrs, "kernel").is_some()
        {
            // In front, so that the kernel's own have the last word.
            function.attrs.splice(..0, lints.iter().cloned());
        }
    }
    errors
}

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
