//! What each macro expands to.

use crate::build::Build;
use crate::linking::{Request, Waiter};
use crate::manifest::{RuntimeCrate, runtime_crate};
use crate::reader::Reader;
use crate::{conditions, exports, fragments, messages, module_lints, reemit, tracing};
use laneguard_compiler::{
    Diagnostic, Extent, Need, Severity, Unit, Wanted, external_imports, find_attribute,
    hand_down_lints, limits, name_of,
};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use std::sync::atomic::{AtomicU64, Ordering};

fn error(extent: impl Into<Extent>, message: &str) -> TokenStream {
    messages::emit(&Diagnostic::error(extent, message))
}

/// The arguments and the item of the attribute with this name, or else what to expand to.
fn parse_input(
    name: &str,
    [arguments, item]: [TokenStream; 2],
    runtime: &RuntimeCrate,
) -> Result<(TokenStream, syn::Item), TokenStream> {
    limits::check_nesting(quote!(#arguments, #item)).map_err(syn::Error::into_compile_error)?;
    let (path, name) = (&runtime.path, format_ident!("{name}"));
    let (arguments, tokens) = conditions::settled(&quote!(#path::#name), arguments, item)?;
    let tokens = fragments::parenthesise(tokens);
    let item = syn::parse2(tokens.clone()).map_err(|error| {
        let message = messages::emit(&Diagnostic { severity: Severity::Deferred, ..error.into() });
        let plain = reemit::plain_rust(tokens, runtime);
        quote!(#plain #message)
    })?;
    Ok((arguments, item))
}

pub fn lone_kernel(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let runtime = runtime_crate();
    let (arguments, mut function) = match parse_input("kernel", [arguments, item], &runtime) {
        Ok((arguments, syn::Item::Fn(function))) => (arguments, function),
        Ok((_, other)) => {
            let message = error(
                Span::call_site(),
                "`#[kernel]` goes on a function; for a module, use `#[gpu]`",
            );
            return quote!(#other #message);
        }
        Err(expansion) => return expansion,
    };
    function.attrs.push(syn::parse_quote!(#[kernel(#arguments)]));
    let (name, visibility) = (function.sig.ident.clone(), function.vis.clone());
    let unit =
        Unit { id: unique_id(&name), items: vec![syn::Item::Fn(function)], links: Vec::new() };
    let build = Build::new(unit, &[], Waiter::LoneKernel, &runtime);
    let rest = match first_fetch(&build, Waiter::LoneKernel, &runtime) {
        Some(call) => waiting_room(&name, &call, &visibility, &quote!(#name)),
        None => build.results(),
    };
    [build.items(|_| true), rest].into_iter().collect()
}

/// The call that fetches the first of the units that a build has turned out to need.
fn first_fetch(build: &Build, waiter: Waiter, runtime: &RuntimeCrate) -> Option<TokenStream> {
    let request =
        build.wants_more().then(|| Request::new(waiter, &build.unit, Vec::new(), runtime));
    build.fetch_more(&mut request?)
}

/// The module in which a lone kernel or item waits for other units, and the `use` of its product.
fn waiting_room(
    name: &Ident,
    contents: &TokenStream,
    visibility: &syn::Visibility,
    product: &TokenStream,
) -> TokenStream {
    let room = format_ident!("__gpu_{name}");
    quote! {
        #[allow(unused_imports, unreachable_pub, private_interfaces, non_snake_case, clippy::wildcard_imports)]
        mod #room { use super::*; #contents }
        #[allow(unused_imports, unreachable_pub, deprecated)]
        #visibility use #room::#product;
        const _: () = { #room::confirm! {} };
    }
}

pub fn gpu(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let runtime = runtime_crate();
    let (arguments, item) = match parse_input("gpu", [arguments, item], &runtime) {
        Ok(input) => input,
        Err(expansion) => return expansion,
    };
    let mut expansion = match item {
        syn::Item::Mod(item) if item.content.is_some() => module(item, &runtime),
        other => lone_item(other, &runtime),
    };
    if !arguments.is_empty() {
        expansion.extend(error(Extent::of(&arguments), "`#[gpu]` takes no arguments"));
    }
    expansion
}

fn lone_item(item: syn::Item, runtime: &RuntimeCrate) -> TokenStream {
    let named = exports::name_and_visibility(&item).map(|(name, own)| (name.clone(), own.clone()));
    let refusal = match (&item, named) {
        (syn::Item::Fn(function), _) if find_attribute(&function.attrs, "kernel").is_some() => {
            return item.into_token_stream();
        }
        (syn::Item::Mod(_) | syn::Item::Trait(_), _) | (_, None) => {
            "`#[gpu]` goes on a function, a constant or a type, or on a module with its items in braces: `#[gpu] mod name { .. }`".into()
        }
        (_, Some((name, _))) if !exports::is_nameable(&name_of(&name)) => {
            format!("a `#[gpu]` item cannot be called `{name}`, as a standard macro is; rename it, or put it in a `#[gpu] mod`")
        }
        (_, Some((name, visibility))) => {
            let id = unique_id(&name) + Unit::LONE_ITEM;
            let build = Build::new(Unit { id, items: vec![item], links: Vec::new() }, &[], Waiter::LoneItem, runtime);
            let contents = first_fetch(&build, Waiter::LoneItem, runtime);
            let contents = contents.unwrap_or_else(|| build.results_of_waiting(&[]));
            let own_macro = exports::own_macro(&build.unit.id);
            let room = waiting_room(&name, &contents, &visibility, &quote!(#own_macro as #name));
            return [build.items(|_| true), room].into_iter().collect();
        }
    };
    let message = error(Span::call_site(), &refusal);
    quote!(#item #message)
}

fn module(mut module: syn::ItemMod, runtime: &RuntimeCrate) -> TokenStream {
    let mut items: Vec<_> =
        module.content.iter_mut().flat_map(|(_, items)| std::mem::take(items)).collect();
    let lint_errors =
        messages::emit_all(&hand_down_lints(&mut module.attrs, &mut items, &runtime.name));
    let paths = external_imports(&items, &runtime.name, &exports::is_nameable);
    let unit = Unit { id: unique_id(&module.ident), items, links: Vec::new() };
    let own_macro = exports::own_macro(&unit.id);
    let is_early = |item: &syn::Item| !reemit::awaits_lints(item);
    let content = match (paths.first(), paths.last()) {
        (Some(first), Some(last)) => {
            let watch = messages::unless_imports_resolve(
                Extent::from(first[0].span()).to(last[last.len() - 1].span()),
            );
            // The items come first, so that an import that fails costs one error and not dozens.
            let early = unit.items.iter().filter(|item| is_early(item));
            let plain = early.map(|item| reemit::item(item.clone(), runtime, &|_| false));
            let call = Request::new(Waiter::Module, &unit, paths, runtime).next_call(runtime);
            quote!(#(#plain)* #watch #call)
        }
        _ => {
            let exports = exports::of_module(&unit, &[]);
            let build = Build::new(unit, &[], Waiter::Kernels, runtime);
            match first_fetch(&build, Waiter::Kernels, runtime) {
                Some(call) => [build.items(is_early), exports, call],
                None => [build.items(|_| true), exports, build.results()],
            }
            .into_iter()
            .collect()
        }
    };
    let content = syn::Item::Verbatim(quote!(#content #lint_errors));
    module.content.iter_mut().for_each(|(_, items)| items.push(content.clone()));
    let (visibility, name) = (&module.vis, &module.ident);
    let alias = exports::is_nameable(&name.to_string()).then(|| {
        quote!(#[doc(hidden)] #[allow(unused_imports, unreachable_pub)] #visibility use #name::#own_macro as #name;)
    });
    quote!(#module #alias)
}

pub fn resume(input: TokenStream) -> TokenStream {
    let runtime = runtime_crate();
    let expand = |mut request: Request| {
        if request.waiter == Waiter::Module {
            // An item of an inner module has no macro, but the `#[gpu] mod` on the way has.
            let paths = request.host_paths().into_iter();
            request.ask(&Vec::from_iter(paths.map(|path| Wanted { path, need: Need::Item })));
        }
        if let Some(call) = request.next_call(&runtime) {
            return Ok(call);
        }
        let ((unit, imported), waiter) = (request.conclude()?, request.waiter);
        let (mut tokens, mut is_linked) = (TokenStream::new(), true);
        if waiter == Waiter::Module {
            tokens.extend(request.host_paths().iter().map(|path| messages::host_import(path)));
            is_linked = tokens.is_empty();
            tokens.extend([exports::of_module(&unit, &imported), messages::imports_resolved()]);
        }
        let build = Build::new(unit, &imported, waiter, &runtime);
        let results = match waiter {
            Waiter::LoneKernel | Waiter::LoneItem => build.results_of_waiting(&imported),
            // Any other message may only follow from the import that was refused.
            _ if !is_linked => {
                [build.items(reemit::awaits_lints), build.launches(None)].into_iter().collect()
            }
            _ => [build.items(reemit::awaits_lints), build.results()].into_iter().collect(),
        };
        if waiter == Waiter::Module {
            request.waiter = Waiter::Kernels;
        }
        let more = is_linked.then(|| build.fetch_more(&mut request)).flatten();
        tokens.extend(more.unwrap_or(results));
        Ok(tokens)
    };
    match Request::read(&mut Reader::new(input)) {
        Some(request) => expand(request).unwrap_or_else(syn::Error::into_compile_error),
        None => error(Span::call_site(), "a `#[gpu]` item comes from another version of Laneguard"),
    }
}

/// Inside a kernel these attributes never expand, as the kernel's macro has removed them.
pub fn stray_lint_attribute(name: &str, arguments: &TokenStream, item: TokenStream) -> TokenStream {
    let runtime = runtime_crate();
    let (path, name) = (&runtime.path, Ident::new(name, Span::call_site()));
    let attribute = syn::parse_quote!(#[#path::#name(#arguments)]);
    if let Some(module) = module_lints::move_below_gpu(&attribute, item.clone(), &runtime) {
        return module;
    }
    match syn::parse2::<syn::ItemFn>(item.clone()) {
        Ok(mut function) if find_attribute(&function.attrs, "kernel").is_some() => {
            function.attrs.push(attribute);
            function.into_token_stream()
        }
        _ => {
            let message = error(
                Span::call_site(),
                "this attribute goes on a kernel, on a `#[gpu] mod`, or on a function or a statement in one",
            );
            quote!(#item #message)
        }
    }
}

/// A name that no other unit in the build has, even one that a macro stamped from the same tokens.
fn unique_id(name: &Ident) -> String {
    static EXPANSIONS: AtomicU64 = AtomicU64::new(0);
    let krate = ["CARGO_PKG_NAME", "CARGO_PKG_VERSION", "CARGO_CRATE_NAME", "CARGO_BIN_NAME"]
        .map(|variable| std::env::var(variable).ok());
    let unit = (name.to_string(), name.span().file(), EXPANSIONS.fetch_add(1, Ordering::Relaxed));
    format!("{:08x}_{:012x}", tracing::hash(&krate) >> 32, tracing::hash(&unit) >> 16)
}
