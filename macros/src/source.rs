//! A unit's source, as macros pass it around.

use crate::reader::Reader;
use laneguard_compiler::{Link, Unit, regroup};
use proc_macro2::{Ident, Punct, Spacing, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};

pub struct Source {
    pub id: String,
    pub links: Vec<Link>,
    /// How many items it has.
    pub size: usize,
    items: TokenStream,
    /// The bodies of the functions, if `items` has empty ones. Most are never called or parsed.
    bodies: TokenStream,
}

fn bodies_mut(items: &mut [syn::Item]) -> Vec<&mut syn::Block> {
    let mut bodies = Vec::new();
    for item in items {
        match item {
            syn::Item::Fn(function) => bodies.push(&mut *function.block),
            syn::Item::Impl(block) => bodies.extend(block.items.iter_mut().filter_map(|member| {
                if let syn::ImplItem::Fn(method) = member { Some(&mut method.block) } else { None }
            })),
            syn::Item::Mod(syn::ItemMod { content: Some((_, items)), .. }) => {
                bodies.extend(bodies_mut(items));
            }
            _ => {}
        }
    }
    bodies
}

impl Source {
    /// The source of a unit that is to be compiled.
    pub fn whole(Unit { id, items, links }: &Unit) -> Self {
        let (size, items) = (items.len(), quote!(#(#items)*));
        Self { id: id.clone(), links: links.clone(), size, items, bodies: TokenStream::new() }
    }

    /// The source that other units import.
    pub fn shared(mut unit: Unit) -> Self {
        let take = |body: &mut syn::Block| {
            let statements = std::mem::take(&mut body.stmts);
            quote!({ #(#statements)* })
        };
        let bodies = bodies_mut(&mut unit.items).into_iter().map(take).collect();
        Self { bodies, ..Self::whole(&unit) }
    }

    pub fn to_unit(&self) -> syn::Result<Unit> {
        let all = |input: ParseStream| -> syn::Result<Vec<syn::Item>> {
            std::iter::from_fn(|| (!input.is_empty()).then(|| input.parse())).collect()
        };
        let mut items = all.parse2(restore_dollars(self.items.clone()))?;
        let bodies = restore_dollars(self.bodies.clone());
        for (body, tokens) in bodies_mut(&mut items).into_iter().zip(bodies) {
            body.stmts = vec![syn::Stmt::Item(syn::Item::Verbatim(tokens.into()))];
        }
        Ok(Unit { id: self.id.clone(), items, links: self.links.clone() })
    }

    pub fn read(input: &mut Reader) -> Option<Self> {
        let link = |input: &mut Reader| {
            Some(Link {
                path: input.list(Reader::text)?,
                unit: input.text()?,
                item: Some(input.text()?).filter(|item| !item.is_empty()),
            })
        };
        let (id, links, size) = (input.text()?, input.list(link)?, input.number()?);
        Some(Self { id, links, size, items: input.group()?, bodies: input.group()? })
    }
}

impl ToTokens for Source {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { id, links, size, items, bodies } = self;
        let links = links.iter().map(|Link { path, unit, item }| {
            let item = item.as_deref().unwrap_or_default();
            quote!((#(#path)*) #unit #item)
        });
        tokens.extend(quote!(#id [#(#links)*] #size { #items } { #bodies }));
    }
}

/// Stands for the `$` of a module's own `macro_rules!`, which the exported macro would take for its.
const DOLLAR: &str = "__laneguard_dollar";

pub fn hide_dollars(tokens: TokenStream) -> TokenStream {
    map_leaves(tokens, "$", &|token| match token {
        TokenTree::Punct(punct) if punct.as_char() == '$' => {
            Ident::new(DOLLAR, punct.span()).into()
        }
        other => other,
    })
}

fn restore_dollars(tokens: TokenStream) -> TokenStream {
    map_leaves(tokens, DOLLAR, &|token| match token {
        TokenTree::Ident(ident) if ident == DOLLAR => Punct::new('$', Spacing::Alone).into(),
        other => other,
    })
}

/// rustc prints tokens much faster than we can walk them, so only groups that have `text` are walked.
fn map_leaves(
    tokens: TokenStream,
    text: &str,
    change: &dyn Fn(TokenTree) -> TokenTree,
) -> TokenStream {
    if !tokens.to_string().contains(text) {
        return tokens;
    }
    let map = |token| match token {
        TokenTree::Group(group) => regroup(&group, map_leaves(group.stream(), text, change)),
        leaf => change(leaf),
    };
    tokens.into_iter().map(map).collect()
}
