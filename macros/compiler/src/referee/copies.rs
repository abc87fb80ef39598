//! Confirms what holds inside a function, in a copy of it that nothing calls.
//!
//! The user's own function stays as it was written. The copy's body is unreachable, so rustc checks
//! only its names and types.

use crate::source::{is_macro_input, regroup};
use naga::FastHashMap;
use proc_macro2::{Delimiter, LineColumn, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};

/// What a copy would define a second time, or could not be passed on through a `macro_rules!`.
const UNCOPIABLE: &[&str] = &["impl", "macro_rules", "mod", "static", "extern"];

/// What to confirm at each token, by where that starts.
#[derive(Default)]
pub struct Notes {
    /// `None` where tokens in one place differ.
    numbers: FastHashMap<LineColumn, Option<TokenStream>>,
    items: FastHashMap<LineColumn, Vec<TokenStream>>,
}

pub fn has_word(tokens: &TokenStream, words: &[&str]) -> bool {
    let text = tokens.to_string();
    text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| words.contains(&word))
}

struct Copier<'a> {
    notes: &'a Notes,
    runtime: &'a TokenStream,
    /// How many of the unit's tokens start at each place. A macro may have put several in one.
    counts: FastHashMap<LineColumn, usize>,
    has_checks: bool,
}

impl Notes {
    pub fn number(&mut self, token: Span, ty: Option<TokenStream>) {
        self.numbers.entry(token.start()).or_insert(ty);
    }

    /// An item for the block in these braces.
    pub fn item(&mut self, braces: Span, check: TokenStream) {
        let items = self.items.entry(braces.start()).or_default();
        if items.iter().all(|old| old.to_string() != check.to_string()) {
            items.push(check);
        }
    }

    /// Copies of those functions among some items that have something to confirm.
    pub fn copies(&self, items: &[syn::Item], runtime: &TokenStream) -> TokenStream {
        if self.numbers.is_empty() && self.items.is_empty() {
            return TokenStream::new();
        }
        let mut copier =
            Copier { notes: self, runtime, counts: FastHashMap::default(), has_checks: false };
        items.iter().for_each(|item| copier.count(item.to_token_stream()));
        let copies = items.iter().filter_map(|item| match item {
            syn::Item::Fn(function) => {
                copier.function(&function.attrs, &function.sig, &function.block)
            }
            syn::Item::Impl(block) if block.trait_.is_none() && !crate::is_for_tests(item) => {
                let methods = block.items.iter().filter_map(|member| match member {
                    syn::ImplItem::Fn(method) => {
                        copier.function(&method.attrs, &method.sig, &method.block)
                    }
                    _ => None,
                });
                let methods = Some(methods.collect::<TokenStream>()).filter(|it| !it.is_empty())?;
                let ((generics, _, bounds), ty) = (block.generics.split_for_impl(), &block.self_ty);
                Some(quote!(impl #generics #ty #bounds { #methods }))
            }
            _ => None,
        });
        copies.collect()
    }
}

impl Copier<'_> {
    fn count(&mut self, tokens: TokenStream) {
        for tree in tokens {
            match &tree {
                TokenTree::Punct(_) => continue,
                TokenTree::Group(group) => self.count(group.stream()),
                TokenTree::Ident(_) | TokenTree::Literal(_) => {}
            }
            *self.counts.entry(tree.span().start()).or_default() += 1;
        }
    }

    fn function(
        &mut self,
        attributes: &[syn::Attribute],
        signature: &syn::Signature,
        body: &syn::Block,
    ) -> Option<TokenStream> {
        self.has_checks = false;
        let copy = self.copy(body.to_token_stream());
        if !self.has_checks || has_word(&quote!(#signature #body), UNCOPIABLE) {
            return None;
        }
        let ident =
            format_ident!("__laneguard_copy_of_{}", signature.ident, span = Span::call_site());
        let mut signature = syn::Signature { ident, constness: None, ..signature.clone() };
        crate::strip_facts(&mut signature);
        let allowed = attributes
            .iter()
            .filter(|it| it.path().is_ident("allow") && matches!(it.style, syn::AttrStyle::Outer));
        Some(quote!(#(#allowed)* #signature { loop {} #copy }))
    }

    /// What is noted for a token, if no other is in its place.
    fn noted<'n, T>(
        &self,
        notes: &'n FastHashMap<LineColumn, T>,
        tree: &TokenTree,
    ) -> Option<&'n T> {
        let start = tree.span().start();
        notes.get(&start).filter(|_| self.counts.get(&start) == Some(&1))
    }

    /// A call that confirms a token's type, and gives back `value`.
    fn number(&mut self, tree: &TokenTree, value: &TokenStream) -> Option<TokenStream> {
        let (ty, runtime) = (self.noted(&self.notes.numbers, tree)?.as_ref()?, self.runtime);
        self.has_checks = true;
        let placed = |tokens: TokenStream| {
            tokens.into_iter().map(|mut token| {
                token.set_span(super::at(tree.span()));
                token
            })
        };
        let function: TokenStream = placed(quote!(#runtime::confirm::number::<#ty, _>)).collect();
        Some(quote_spanned!(super::at(tree.span())=> #function(#value)))
    }

    /// The statements that confirm the variables in a pattern.
    fn variables(&mut self, pattern: &[TokenTree]) -> TokenStream {
        let each = pattern.iter().map(|tree| match tree {
            TokenTree::Group(group) => self.variables(&Vec::from_iter(group.stream())),
            TokenTree::Ident(name) => self
                .number(tree, &quote_spanned!(name.span()=> &#name))
                .map(|call| quote!(#call;))
                .unwrap_or_default(),
            TokenTree::Punct(_) | TokenTree::Literal(_) => TokenStream::new(),
        });
        each.collect()
    }

    fn copy(&mut self, tokens: TokenStream) -> TokenStream {
        let (trees, mut copied, mut after_let) =
            (Vec::from_iter(tokens), TokenStream::new(), TokenStream::new());
        let is = |tree: &TokenTree, wanted: &str| matches!(tree, TokenTree::Punct(it) if wanted.contains(it.as_char()));
        for (index, tree) in trees.iter().enumerate() {
            let (before, rest) = trees.split_at(index);
            match tree {
                TokenTree::Group(group) if !is_macro_input(before) => {
                    let inside = self.copy(group.stream());
                    let has_attribute =
                        inside.clone().into_iter().nth(1).is_some_and(|second| is(&second, "!"))
                            && inside.to_string().starts_with('#');
                    let items = self
                        .noted(&self.notes.items, tree)
                        .filter(|_| group.delimiter() == Delimiter::Brace && !has_attribute);
                    self.has_checks |= items.is_some();
                    let items = items.into_iter().flatten();
                    copied.extend([regroup(group, quote!(#(#items)* #inside))]);
                }
                TokenTree::Literal(literal) => {
                    let plain = literal.to_token_stream();
                    copied.extend(self.number(tree, &plain).unwrap_or(plain));
                }
                TokenTree::Ident(word)
                    if word == "let"
                        && before
                            .last()
                            .is_none_or(|it| is(it, ";") || matches!(it, TokenTree::Group(_))) =>
                {
                    let length = rest.iter().position(|it| is(it, "=;")).unwrap_or(0);
                    after_let = self.variables(&rest[..length]);
                    copied.extend([tree.clone()]);
                }
                _ if is(tree, ";") => copied
                    .extend(std::iter::once(tree.clone()).chain(std::mem::take(&mut after_let))),
                _ => copied.extend([tree.clone()]),
            }
        }
        copied
    }
}
