//! Fragments that one macro passes to another.
//!
//! What a variable such as `$e:expr` has matched stays in one piece, and keeps its kind: the next
//! macro sees an expression, and not its tokens. So a fragment is a group with invisible brackets
//! whose first token names the kind, until it reaches a place where it is parsed.

use super::rules::Fragment;
use crate::source::{is_macro_input, regroup, without_disabled};
use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::quote;

const PREFIX: &str = "__laneguard_fragment_";

pub(super) fn wrap(kind: Fragment, tokens: TokenStream) -> TokenTree {
    let label = Ident::new(&format!("{PREFIX}{}", kind.name()), Span::call_site());
    let first = tokens.clone().into_iter().next();
    let mut group = Group::new(Delimiter::None, quote!(#label #tokens));
    group.set_span(first.map_or(label.span(), |first| first.span()));
    group.into()
}

/// The kind and the tokens of a fragment.
pub(super) fn unwrap(tree: &TokenTree) -> Option<(Fragment, TokenStream)> {
    let TokenTree::Group(group) = tree else { return None };
    let mut inside =
        Some(group).filter(|it| it.delimiter() == Delimiter::None)?.stream().into_iter();
    let TokenTree::Ident(label) = inside.next()? else { return None };
    Some((Fragment::named(label.to_string().strip_prefix(PREFIX)?)?, inside.collect()))
}

/// One tree as a parser must see it.
pub(super) fn unlabelled(tree: &TokenTree) -> TokenTree {
    let TokenTree::Group(group) = tree else { return tree.clone() };
    regroup(group, without_labels(unwrap(tree).map_or_else(|| group.stream(), |(_, inner)| inner)))
}

fn without_labels(tokens: TokenStream) -> TokenStream {
    let mut trees: Vec<TokenTree> = Vec::new();
    for tree in tokens {
        match unwrap(&tree) {
            // rustc needs no semicolon after one, and syn does.
            Some((Fragment::Statement, inner)) => {
                let inner = without_labels(inner);
                trees.extend(quote!(#inner;));
            }
            _ if matches!(tree, TokenTree::Group(_)) && !is_macro_input(&trees) => {
                trees.push(unlabelled(&tree));
            }
            _ => trees.push(tree),
        }
    }
    trees.into_iter().collect()
}

/// The code that some tokens stand for, apart from the inputs of the macros that they call.
pub fn plain(tokens: TokenStream) -> TokenStream {
    without_disabled(without_labels(tokens))
}

impl Fragment {
    /// Whether a fragment of this kind can start with an earlier one, as rustc has it.
    pub(super) fn may_start_with(self, earlier: Self) -> bool {
        use Fragment::*;
        match self {
            Tree | Item | Statement | Visibility => true,
            Identifier | Lifetime => false,
            Block => earlier == Block,
            Expression => matches!(earlier, Block | Expression | Literal | Path),
            Literal => matches!(earlier, Literal | Expression),
            Type | Path => matches!(earlier, Type | Path),
            Meta => matches!(earlier, Meta | Type | Path),
            Pattern | SinglePattern => {
                matches!(earlier, Pattern | SinglePattern | Literal | Expression | Path)
            }
        }
    }
}
