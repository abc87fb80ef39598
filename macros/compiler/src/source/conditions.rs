//! `#[cfg]`, `#[cfg_attr]` and `cfg!`.
//!
//! A macro is not told which conditions hold. So the macros ask rustc about the [`open_conditions`]
//! first, and [`settle`] writes its answers into the tokens. Everything later sees only what is on.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};

/// What a condition guards.
#[derive(Clone, Copy, PartialEq)]
enum Guarded {
    /// An item under a plain `#[cfg(test)]`, which kernels usually leave to the host.
    TestItem,
    Other,
}

type Judge<'a> = dyn FnMut(&TokenStream, Guarded) -> Option<bool> + 'a;

/// The conditions that only rustc can decide, once each.
pub fn open_conditions(tokens: &TokenStream) -> Vec<TokenStream> {
    let mut found: Vec<(TokenStream, Guarded)> = Vec::new();
    if tokens.to_string().contains("cfg") {
        rewrite(tokens.clone(), &mut |condition, guarded| {
            found.push((condition.clone(), guarded));
            Some(true)
        });
    }
    // Items for tests matter only where something else depends on `test`, such as their twins.
    if !found.iter().any(|(tokens, guarded)| *guarded == Guarded::Other && has_word(tokens, "test"))
    {
        found.retain(|(_, guarded)| *guarded == Guarded::Other);
    }
    let mut conditions: Vec<TokenStream> = found.into_iter().map(|(tokens, _)| tokens).collect();
    conditions.sort_by_cached_key(ToString::to_string);
    conditions.dedup_by_key(|condition| condition.to_string());
    conditions
}

/// Leaves out what is off. Inside macros, the conditions become `true` or `false`.
pub fn settle(tokens: TokenStream, holds: &dyn Fn(&TokenStream) -> Option<bool>) -> TokenStream {
    match tokens.to_string().contains("cfg") {
        true => without_disabled(rewrite(tokens, &mut |condition, _| holds(condition))),
        false => tokens,
    }
}

/// The condition of an attribute that is still to be decided, outside any macro.
pub fn undecided(tokens: TokenStream) -> Option<TokenStream> {
    let mut found = None;
    let mut note = |condition: &TokenStream, guarded| {
        found = found.take().or((guarded == Guarded::Other).then(|| condition.clone()));
        None
    };
    let trees: Vec<TokenTree> = tokens.into_iter().collect();
    for (index, tree) in trees.iter().enumerate() {
        let TokenTree::Group(group) = tree else { continue };
        if is_attribute(&trees[..index], group) {
            attribute(group.stream(), &trees[index + 1..], &mut note);
        } else if !is_macro_input(&trees[..index])
            && let Some(inner) = undecided(group.stream())
        {
            return Some(inner);
        }
    }
    found
}

fn has_word(tokens: &TokenStream, word: &str) -> bool {
    tokens.clone().into_iter().any(|tree| match tree {
        TokenTree::Group(group) => has_word(&group.stream(), word),
        other => other.to_string() == word,
    })
}

fn is_punct(tree: &TokenTree, wanted: char) -> bool {
    matches!(tree, TokenTree::Punct(punct) if punct.as_char() == wanted)
}

/// Whether a group after these tokens is the arguments of a macro, or its rules.
pub fn is_macro_input(before: &[TokenTree]) -> bool {
    match before {
        [.., TokenTree::Ident(name), bang] if is_punct(bang, '!') => {
            syn::parse2::<Ident>(name.to_token_stream()).is_ok()
        }
        [.., TokenTree::Ident(word), bang, _] => word == "macro_rules" && is_punct(bang, '!'),
        _ => false,
    }
}

/// How many tokens at the end of `before` are the `#` or `#!` of an attribute.
fn pound_length(before: &[TokenTree]) -> usize {
    match before {
        [.., pound] if is_punct(pound, '#') => 1,
        [.., pound, bang] if is_punct(pound, '#') && is_punct(bang, '!') => 2,
        _ => 0,
    }
}

fn is_attribute(before: &[TokenTree], group: &Group) -> bool {
    group.delimiter() == Delimiter::Bracket && pound_length(before) > 0
}

/// The same delimiters, in the same place, around other tokens.
pub fn regroup(group: &Group, inside: TokenStream) -> TokenTree {
    let mut new = Group::new(group.delimiter(), inside);
    new.set_span(group.span());
    new.into()
}

/// The tokens inside any invisible brackets, as a `$m:meta` has.
fn visible(tokens: TokenStream) -> Vec<TokenTree> {
    let trees: Vec<TokenTree> = tokens.into_iter().collect();
    match &trees[..] {
        [TokenTree::Group(only)] if only.delimiter() == Delimiter::None => visible(only.stream()),
        _ => trees,
    }
}

fn decide(condition: &TokenStream, guarded: Guarded, judge: &mut Judge) -> Option<bool> {
    let text = condition.to_string();
    text.parse().ok().or_else(|| judge(condition, guarded).filter(|_| !text.contains('$')))
}

/// The first word after any attributes and visibility.
fn keyword(following: &[TokenTree]) -> Option<String> {
    let is_prefix = |tree: &&TokenTree| match tree {
        TokenTree::Group(group) => group.delimiter() != Delimiter::Brace,
        other => is_punct(other, '#') || other.to_string() == "pub",
    };
    following.iter().find(|tree| !is_prefix(tree)).map(ToString::to_string)
}

const ITEM_WORDS: &[&str] = &[
    "async",
    "const",
    "enum",
    "extern",
    "fn",
    "impl",
    "macro_rules",
    "mod",
    "static",
    "struct",
    "trait",
    "type",
    "union",
    "unsafe",
    "use",
];

/// What takes the place of one attribute's contents.
fn attribute(tokens: TokenStream, following: &[TokenTree], judge: &mut Judge) -> Vec<TokenStream> {
    let trees = visible(tokens.clone());
    let [TokenTree::Ident(name), TokenTree::Group(list)] = &trees[..] else { return vec![tokens] };
    let arguments: Vec<TokenTree> = list.stream().into_iter().collect();
    let mut parts = (arguments.split(|tree| is_punct(tree, ',')))
        .filter(|part| !part.is_empty())
        .map(|part| TokenStream::from_iter(part.iter().cloned()));
    let Some(condition) = parts.next().filter(|_| name == "cfg" || name == "cfg_attr") else {
        return vec![tokens];
    };
    let item = keyword(following).filter(|word| {
        name == "cfg" && condition.to_string() == "test" && ITEM_WORDS.contains(&word.as_str())
    });
    let holds = match item.as_deref() {
        Some("mod") => None,
        Some(_) => decide(&condition, Guarded::TestItem, judge),
        None => decide(&condition, Guarded::Other, judge),
    };
    match holds {
        None => vec![tokens],
        Some(holds) if name == "cfg" => vec![quote!(#name(#holds))],
        Some(true) => parts.flat_map(|part| attribute(part, following, judge)).collect(),
        Some(false) => Vec::new(),
    }
}

fn rewrite(tokens: TokenStream, judge: &mut Judge) -> TokenStream {
    let (trees, mut written) = (Vec::from_iter(tokens), Vec::new());
    for (index, tree) in trees.iter().enumerate() {
        let before = &trees[..index];
        match tree {
            TokenTree::Group(group) if is_attribute(before, group) => {
                let pound = written.split_off(written.len() - pound_length(before));
                for contents in attribute(group.stream(), &trees[index + 1..], judge) {
                    written.extend(pound.iter().cloned().chain([regroup(group, contents)]));
                }
            }
            TokenTree::Group(group) => written.push(match before {
                [.., TokenTree::Ident(name), bang] if name == "cfg" && is_punct(bang, '!') => {
                    let holds = decide(&group.stream(), Guarded::Other, judge);
                    regroup(group, holds.map_or(group.stream(), |holds| quote!(#holds)))
                }
                _ => regroup(group, rewrite(group.stream(), judge)),
            }),
            leaf => written.push(leaf.clone()),
        }
    }
    written.into_iter().collect()
}

/// Removes whatever has `#[cfg(false)]`, outside any macro, and expands a `cfg_attr` of a literal.
pub fn without_disabled(tokens: TokenStream) -> TokenStream {
    let is_off = |attribute: &syn::Attribute| {
        let condition = attribute.parse_args::<syn::LitBool>();
        attribute.path().is_ident("cfg") && condition.is_ok_and(|condition| !condition.value)
    };
    let strip = |input: ParseStream| {
        let mut kept: Vec<TokenTree> = Vec::new();
        while let Some((tree, _)) = input.cursor().token_tree() {
            if is_punct(&tree, '#') {
                let [inner, outer] = [syn::Attribute::parse_inner, syn::Attribute::parse_outer]
                    .map(|parse| input.fork().call(parse).is_ok_and(|all| all.iter().any(is_off)));
                if inner {
                    input.parse::<TokenStream>()?;
                    continue;
                } else if outer {
                    input.call(syn::Attribute::parse_outer)?;
                    skip_node(input)?;
                    continue;
                }
            }
            input.parse::<TokenTree>()?;
            match &tree {
                TokenTree::Group(group) if !is_macro_input(&kept) => {
                    let inside = without_disabled(group.stream());
                    // syn cannot pass over what is left of a macro's `$item`.
                    if group.delimiter() != Delimiter::None || !inside.is_empty() {
                        kept.push(regroup(group, inside));
                    }
                }
                _ => kept.push(tree),
            }
        }
        Ok(kept.into_iter().collect())
    };
    match tokens.to_string().contains("cfg") {
        true => strip.parse2(rewrite(tokens.clone(), &mut |_, _| None)).unwrap_or(tokens),
        false => tokens,
    }
}

/// Passes over one thing that can have attributes, and its comma.
fn skip_node(input: ParseStream) -> syn::Result<()> {
    fn node<T: syn::parse::Parse>(input: ParseStream) -> syn::Result<()> {
        input.parse::<T>().map(drop)
    }
    type Skip = fn(ParseStream) -> syn::Result<()>;
    let complete: [Skip; 4] =
        [node::<syn::Item>, node::<syn::TraitItem>, node::<syn::Arm>, node::<syn::Stmt>];
    let listed: [Skip; 8] = [
        |input| syn::Field::parse_named(input).map(drop),
        node::<syn::FieldValue>,
        node::<syn::Variant>,
        node::<syn::FnArg>,
        node::<syn::Expr>,
        |input| syn::Field::parse_unnamed(input).map(drop),
        node::<syn::GenericParam>,
        |input| {
            input.parse::<Option<syn::Token![ref]>>()?;
            input.parse::<Option<syn::Token![mut]>>()?;
            node::<syn::Member>(input)?;
            let colon = input.parse::<Option<syn::Token![:]>>()?;
            colon.map_or(Ok(()), |_| syn::Pat::parse_multi(input).map(drop))
        },
    ];
    let ends = |ahead: ParseStream| {
        use syn::Token;
        ahead.is_empty() || ahead.peek(Token![,]) || ahead.peek(Token![>]) || ahead.peek(Token![|])
    };
    for (skip, is_complete) in
        complete.map(|skip| (skip, true)).into_iter().chain(listed.map(|skip| (skip, false)))
    {
        let ahead = input.fork();
        if skip(&ahead).is_ok() && (is_complete || ends(&ahead)) {
            input.advance_to(&ahead);
            return input.parse::<Option<syn::Token![,]>>().map(drop);
        }
    }
    Err(input.error("nothing follows this attribute"))
}
