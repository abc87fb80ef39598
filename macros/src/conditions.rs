//! Asks rustc which `#[cfg]` conditions hold.
//!
//! rustc expands the `cfg_attr`s on an item before it calls the item's macro. So the macro first
//! expands to itself, with a `cfg_attr` for each condition inside that leaves a marker if it holds.

use laneguard_compiler::{open_conditions, settle};
use proc_macro2::{TokenStream, TokenTree};
use quote::{format_ident, quote};

const MARKER: &str = "__laneguard_holds";

/// A macro's arguments and its item with their conditions settled, or else what to expand to first.
/// `attribute` is the path of the macro.
pub fn settled(
    attribute: &TokenStream,
    arguments: TokenStream,
    item: TokenStream,
) -> Result<(TokenStream, TokenStream), TokenStream> {
    let (trees, mut holding) = (Vec::from_iter(item.clone()), Vec::new());
    let mut rest = &trees[..];
    while let [TokenTree::Punct(_), TokenTree::Group(contents), after @ ..] = rest
        && let [name, TokenTree::Group(condition)] = &Vec::from_iter(contents.stream())[..]
        && name.to_string() == MARKER
    {
        holding.push(condition.stream());
        rest = after;
    }
    if holding.is_empty() {
        let (open, marker) =
            (open_conditions(&quote!(#arguments #item)), format_ident!("{MARKER}"));
        return match open.is_empty() {
            true => Ok((arguments, settle(item, &|_| None))),
            false => Err(
                quote!(#[#attribute(#arguments)] #[#marker()] #(#[cfg_attr(#open, #marker(#open))])* #item),
            ),
        };
    }
    let item: TokenStream = rest.iter().cloned().collect();
    let open = open_conditions(&quote!(#arguments #item));
    let lists = |all: &[TokenStream], one: &TokenStream| {
        all.iter().any(|it| it.to_string() == one.to_string())
    };
    let holds =
        |condition: &TokenStream| lists(&open, condition).then(|| lists(&holding, condition));
    Ok((settle(arguments, &holds), settle(item, &holds)))
}
