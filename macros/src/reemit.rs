//! Gives the user's code back to rustc, so that it reports type and borrow errors, and editors work.

use crate::manifest::RuntimeCrate;
use laneguard_compiler::{find_attribute, is_lint_attribute, strip_facts, strip_field_facts};
use proc_macro2::{Delimiter, Group, Punct, Spacing, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;

/// An item as rustc should see it. `is_loose` tells the functions whose bodies it would refuse for
/// a mistake that a lint has explained already.
pub fn item(
    mut item: syn::Item,
    runtime: &RuntimeCrate,
    is_loose: &dyn Fn(&syn::Ident) -> bool,
) -> TokenStream {
    let blank = |attributes: &mut Vec<syn::Attribute>,
                 signature: &mut syn::Signature,
                 body: &mut syn::Block| {
        mention(strip_facts(signature), body);
        if is_loose(&signature.ident) {
            attributes.push(syn::parse_quote!(#[allow(unused)]));
            *body = syn::parse_quote!({ ::core::unreachable!() });
        }
    };
    match &mut item {
        syn::Item::Fn(function) => {
            blank(&mut function.attrs, &mut function.sig, &mut function.block)
        }
        syn::Item::Impl(block) => {
            for member in &mut block.items {
                if let syn::ImplItem::Fn(method) = member {
                    blank(&mut method.attrs, &mut method.sig, &mut method.block);
                }
            }
        }
        syn::Item::Struct(item) => {
            let values = strip_field_facts(&mut item.fields);
            if !values.is_empty() && item.generics.lifetimes().count() == item.generics.params.len()
            {
                let mut uses = syn::parse_quote!({});
                mention(values, &mut uses);
                return plain_rust(quote!(#item const _: () = #uses;), runtime);
            }
        }
        _ => {}
    }
    match item {
        syn::Item::Fn(mut kernel) if find_attribute(&kernel.attrs, "kernel").is_some() => {
            let sizes = find_attribute(&kernel.attrs, "kernel").map(sizes);
            mention(sizes.unwrap_or_default(), &mut kernel.block);
            kernel.attrs.retain(|attribute| {
                ["kernel", "doc"]
                    .iter()
                    .all(|name| find_attribute(std::slice::from_ref(attribute), name).is_none())
            });
            kernel.vis = syn::Visibility::Inherited;
            let kernel = plain_rust(kernel.into_token_stream(), runtime);
            // The launch function takes the name, so the body goes where nothing can call it.
            quote! {
                const _: () = {
                    #[allow(dead_code, clippy::too_many_arguments, clippy::trivially_copy_pass_by_ref, clippy::large_types_passed_by_value)]
                    #kernel
                };
            }
        }
        other => plain_rust(other.into_token_stream(), runtime),
    }
}

/// Whether an item is a function that takes atomics, whose body [`item`] may yet have to blank.
pub fn awaits_lints(item: &syn::Item) -> bool {
    let syn::Item::Fn(function) = item else { return false };
    find_attribute(&function.attrs, "kernel").is_some()
        || function.sig.inputs.to_token_stream().to_string().contains("Atomic")
}

/// The values in `#[kernel(..)]`.
fn sizes(attribute: &syn::Attribute) -> Vec<syn::Expr> {
    let parser = Punctuated::<syn::Meta, syn::Token![,]>::parse_terminated;
    let options = attribute.parse_args_with(parser).into_iter().flatten();
    let sizes = options.filter_map(|option| {
        if let syn::Meta::NameValue(size) = option { Some(size.value) } else { None }
    });
    sizes.collect()
}

/// Has a body use the constants in our attributes, which would otherwise count as unused.
fn mention(values: Vec<syn::Expr>, body: &mut syn::Block) {
    // After the items at the top, as Clippy would have it.
    let items = body.stmts.iter().take_while(|it| matches!(it, syn::Stmt::Item(_))).count();
    let named = values.into_iter().filter(|value| !matches!(value, syn::Expr::Lit(_)));
    let uses =
        named.map(|it| syn::parse_quote!(#[allow(clippy::all, clippy::pedantic)] let _ = #it;));
    body.stmts.splice(items..items, uses);
}

/// Removes our attributes. It works on tokens, so that it also serves code that does not parse.
pub fn plain_rust(tokens: TokenStream, runtime: &RuntimeCrate) -> TokenStream {
    let (mut plain, mut tokens) = (Vec::new(), tokens.into_iter().peekable());
    let mut needs_value = false;
    while let Some(token) = tokens.next() {
        match &token {
            TokenTree::Punct(punct) if punct.as_char() == '#' => {
                let path = if let Some(TokenTree::Group(group)) = tokens.peek() {
                    attribute_path(group)
                } else {
                    Vec::new()
                };
                if path == ["shared"] {
                    needs_value = true;
                    // Other threads read what this one assigns.
                    plain.extend(quote!(#[allow(unused_assignments)]));
                }
                if path == ["shared"]
                    || is_unroll(&path, &runtime.name)
                    || is_lint_attribute(&path, &runtime.name)
                {
                    tokens.next();
                    continue;
                }
            }
            TokenTree::Punct(punct) if punct.as_char() == '=' => needs_value = false,
            TokenTree::Punct(punct)
                if punct.as_char() == ';' && std::mem::take(&mut needs_value) =>
            {
                let runtime = &runtime.path;
                plain.push(Punct::new('=', Spacing::Alone).into());
                plain.extend(quote!(#runtime::device::shared()));
            }
            TokenTree::Group(group) => {
                let mut inner = Group::new(group.delimiter(), plain_rust(group.stream(), runtime));
                inner.set_span(group.span());
                plain.push(inner.into());
                continue;
            }
            _ => {}
        }
        plain.push(token);
    }
    plain.into_iter().collect()
}

fn is_unroll(path: &[String], crate_name: &str) -> bool {
    path == ["unroll"] || path == ["laneguard", "unroll"] || path == [crate_name, "unroll"]
}

fn attribute_path(group: &Group) -> Vec<String> {
    let tokens = group.stream().into_iter().filter(|_| group.delimiter() == Delimiter::Bracket);
    let path =
        tokens.take_while(|token| matches!(token, TokenTree::Ident(_) | TokenTree::Punct(_)));
    path.filter(|token| matches!(token, TokenTree::Ident(_)))
        .map(|ident| ident.to_string())
        .collect()
}
