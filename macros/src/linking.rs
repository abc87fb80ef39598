//! How one `#[gpu] mod` gets the source of those that it imports.
//!
//! A macro sees only its own input. So each module exports `macro_rules!` under its own name and
//! the name of each public item, which `use` carries along with the item. An importer calls the
//! macro at each imported path in turn. That appends the module's source, and that of all it
//! imports, to the tokens it was given, and passes them to `__resume!`.
//!
//! A host item has no such macro, and calling it anyway draws confusing errors from rustc. So a path
//! within the crate is first imported as `cfg_select`. If it brings no macro, that name still means
//! std's, which expands to an answer without a source.

use crate::manifest::RuntimeCrate;
use laneguard_compiler::{Link, Unit, find_attribute, is_for_tests, name_of};
use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::parse::{Parse, ParseStream};

/// A glob import would make a macro of one of these names ambiguous.
const TAKEN_NAMES: &[&str] = &[
    "assert",
    "assert_eq",
    "assert_ne",
    "cfg",
    "cfg_select",
    "column",
    "compile_error",
    "concat",
    "dbg",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
    "env",
    "eprint",
    "eprintln",
    "file",
    "format",
    "format_args",
    "include",
    "include_bytes",
    "include_str",
    "line",
    "matches",
    "module_path",
    "option_env",
    "panic",
    "print",
    "println",
    "stringify",
    "thread_local",
    "todo",
    "try",
    "unimplemented",
    "unreachable",
    "vec",
    "write",
    "writeln",
    "gpu",
    "kernel",
    "test",
    "derive",
    "bench",
    "Debug",
    "Clone",
    "Copy",
    "Default",
    "Hash",
    "Eq",
    "Ord",
];

pub fn is_nameable(name: &str) -> bool {
    !TAKEN_NAMES.contains(&name)
}

/// A module's source, as macros pass it around.
pub struct Source {
    pub id: String,
    pub links: Vec<Link>,
    pub items: TokenStream,
}

/// What the macro at one imported path says.
pub struct Answer {
    item: Option<String>,
    /// The module's own source is the first. A host item has none.
    sources: Vec<Source>,
}

/// A module on its way through its imports.
pub struct Request {
    pub source: Source,
    pub paths: Vec<TokenStream>,
    pub answers: Vec<Answer>,
}

fn group(input: ParseStream) -> syn::Result<TokenStream> {
    input.parse::<Group>().map(|group| group.stream())
}

fn repeated<T>(
    tokens: TokenStream,
    parse: fn(ParseStream) -> syn::Result<T>,
) -> syn::Result<Vec<T>> {
    let all = |input: ParseStream| {
        std::iter::from_fn(|| (!input.is_empty()).then(|| parse(input))).collect()
    };
    syn::parse::Parser::parse2(all, tokens)
}

fn text(input: ParseStream) -> syn::Result<String> {
    input.parse::<syn::LitStr>().map(|text| text.value())
}

fn optional_text(input: ParseStream) -> syn::Result<Option<String>> {
    text(input).map(|text| Some(text).filter(|text| !text.is_empty()))
}

impl Parse for Source {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let link = |input: ParseStream| {
            Ok(Link {
                path: repeated(group(input)?, text)?,
                unit: text(input)?,
                item: optional_text(input)?,
            })
        };
        Ok(Self { id: text(input)?, links: repeated(group(input)?, link)?, items: group(input)? })
    }
}

impl ToTokens for Source {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { id, links, items } = self;
        let links = links.iter().map(|Link { path, unit, item }| {
            let item = item.as_deref().unwrap_or_default();
            quote!((#(#path)*) #unit #item)
        });
        tokens.extend(quote!(#id [#(#links)*] { #items }));
    }
}

impl Parse for Request {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let answer = |input: ParseStream| {
            Ok(Answer {
                item: optional_text(input)?,
                sources: repeated(group(input)?, Source::parse)?,
            })
        };
        Ok(Self {
            source: input.parse()?,
            paths: repeated(group(input)?, group)?,
            answers: repeated(input.parse()?, answer)?,
        })
    }
}

impl Source {
    pub fn parse_items(&self) -> syn::Result<Vec<syn::Item>> {
        repeated(map_leaves(self.items.clone(), &restore_dollar), syn::Item::parse)
    }

    pub fn to_unit(&self) -> syn::Result<Unit> {
        Ok(Unit { id: self.id.clone(), items: self.parse_items()?, links: self.links.clone() })
    }
}

impl Request {
    /// The call that fetches the next import, if one is left.
    pub fn next_call(&self, runtime: &RuntimeCrate) -> Option<TokenStream> {
        let (Self { source, paths, answers }, runtime) = (self, &runtime.path);
        let next = paths.get(answers.len())?;
        let answers = answers.iter().map(|Answer { item, sources }| {
            let item = item.as_deref().unwrap_or_default();
            quote!(#item { #(#sources)* })
        });
        let request = quote!((#runtime::__resume) #source [#((#paths))*] #(#answers)*);
        let from_child = match next.clone().into_iter().next().filter(|_| runs_in_rustc()) {
            Some(TokenTree::Ident(first)) if first == "super" => quote!(super::#next),
            Some(TokenTree::Ident(first)) if first == "crate" => next.clone(),
            _ => return Some(quote!(#next! { #request })),
        };
        let probe = format_ident!("__laneguard_import_{}", self.answers.len());
        Some(quote! {
            #[allow(unused_imports, unused_macros, clippy::all)]
            mod #probe {
                pub(super) use #from_child as cfg_select;
                cfg_select! { _ => {
                    macro_rules! no_source {
                        (($($resume:tt)*) $($request:tt)*) => { $($resume)*! { $($request)* "" {} } };
                    }
                    pub(super) use no_source as answer;
                } }
            }
            #probe::answer! { #request }
        })
    }

    /// The imported paths that lead to no `#[gpu] mod`.
    pub fn host_imports(&self) -> impl Iterator<Item = &TokenStream> {
        let answered = self.paths.iter().zip(&self.answers);
        answered.filter(|(_, answer)| answer.sources.is_empty()).map(|(path, _)| path)
    }

    /// The module with its links, and everything that it imports, once each.
    pub fn conclude(self) -> (Source, Vec<Source>) {
        let (mut source, mut imported) = (self.source, Vec::<Source>::new());
        for (path, Answer { item, sources }) in self.paths.into_iter().zip(self.answers) {
            let path = path.into_iter().filter_map(|token| {
                if let TokenTree::Ident(ident) = token { Some(name_of(&ident)) } else { None }
            });
            source.links.extend(sources.first().map(|first| Link {
                path: path.collect(),
                unit: first.id.clone(),
                item,
            }));
            for other in sources {
                if imported.iter().all(|known| known.id != other.id) {
                    imported.push(other);
                }
            }
        }
        (source, imported)
    }
}

/// rust-analyzer does not wait for an import before it falls back on std's macro.
fn runs_in_rustc() -> bool {
    let program = std::env::current_exe().unwrap_or_default();
    ["rustc", "clippy-driver", "rustdoc"]
        .iter()
        .any(|name| program.file_stem() == Some(name.as_ref()))
}

/// The name by which a module's own macro is found inside it. A glob brings in other modules' too.
pub fn module_macro(id: &str) -> Ident {
    format_ident!("__laneguard_module_{id}")
}

/// The macros through which other modules import this one.
pub fn exports(unit: &Unit, imported: &[Source]) -> TokenStream {
    let is_shared = |item: &&syn::Item| match item {
        syn::Item::Fn(function) if find_attribute(&function.attrs, "kernel").is_some() => false,
        other => !is_for_tests(other),
    };
    let items = unit.items.iter().filter(is_shared);
    let own = Source { id: unit.id.clone(), links: unit.links.clone(), items: quote!(#(#items)*) };
    let sources =
        Group::new(Delimiter::Brace, map_leaves(quote!(#own #(#imported)*), &hide_dollar));
    let mut names: Vec<&Ident> =
        unit.items.iter().filter(|item| !is_for_tests(item)).filter_map(public_name).collect();
    names.sort();
    names.dedup();
    let aliases = names
        .into_iter()
        .map(|name| (name.clone(), name_of(name)))
        .filter(|(_, item)| is_nameable(item));
    let definitions = aliases.chain([(module_macro(&unit.id), String::new())]).enumerate().map(|(index, (mut alias, item))| {
        let unique = format_ident!("__laneguard_{}_{index}", unit.id);
        alias.set_span(Span::call_site());
        quote! {
            #[doc(hidden)]
            #[macro_export]
            #[allow(non_local_definitions, clippy::crate_in_macro_def)]
            macro_rules! #unique {
                (_ => $otherwise:tt) => { pub(super) use self::cfg_select as answer; };
                (($($resume:tt)*) $($request:tt)*) => { $($resume)*! { $($request)* #item #sources } };
            }
            #[doc(hidden)]
            #[allow(unused_imports, unreachable_pub)]
            pub use #unique as #alias;
        }
    });
    definitions.collect()
}

fn public_name(item: &syn::Item) -> Option<&Ident> {
    let (visibility, name) = match item {
        syn::Item::Const(item) => (&item.vis, &item.ident),
        syn::Item::Enum(item) => (&item.vis, &item.ident),
        syn::Item::Fn(item) => (&item.vis, &item.sig.ident),
        syn::Item::Mod(item) => (&item.vis, &item.ident),
        syn::Item::Struct(item) => (&item.vis, &item.ident),
        syn::Item::Trait(item) => (&item.vis, &item.ident),
        syn::Item::Type(item) => (&item.vis, &item.ident),
        _ => return None,
    };
    Some(name).filter(|&name| name != "_" && !matches!(visibility, syn::Visibility::Inherited))
}

/// Stands for the `$` of a module's own `macro_rules!`, which the exported macro would take for its.
const DOLLAR: &str = "__laneguard_dollar";

fn hide_dollar(token: TokenTree) -> TokenTree {
    match token {
        TokenTree::Punct(punct) if punct.as_char() == '$' => {
            Ident::new(DOLLAR, punct.span()).into()
        }
        other => other,
    }
}

fn restore_dollar(token: TokenTree) -> TokenTree {
    match token {
        TokenTree::Ident(ident) if ident == DOLLAR => Punct::new('$', Spacing::Alone).into(),
        other => other,
    }
}

fn map_leaves(tokens: TokenStream, change: &dyn Fn(TokenTree) -> TokenTree) -> TokenStream {
    let map = |token| match token {
        TokenTree::Group(group) => {
            let mut inner = Group::new(group.delimiter(), map_leaves(group.stream(), change));
            inner.set_span(group.span());
            inner.into()
        }
        leaf => change(leaf),
    };
    tokens.into_iter().map(map).collect()
}
