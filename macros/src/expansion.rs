//! What each macro expands to.

use crate::linking::{self, Request, Source};
use crate::manifest::{RuntimeCrate, runtime_crate};
use crate::{fragments, launch, messages, module_lints, reemit, tracing};
use laneguard_compiler::interface::TextureFormat;
use laneguard_compiler::output::Output;
use laneguard_compiler::{
    Diagnostic, DiagnosticKind, Extent, Input, Severity, Unit, external_imports, find_attribute,
    is_for_tests, limits,
};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

fn error(extent: impl Into<Extent>, message: &str) -> TokenStream {
    messages::emit(&Diagnostic::error(extent, message))
}

/// The item, or else what to expand to.
fn parse_item(tokens: TokenStream, runtime: &RuntimeCrate) -> Result<syn::Item, TokenStream> {
    limits::check_nesting(tokens.clone()).map_err(syn::Error::into_compile_error)?;
    let tokens = fragments::parenthesise(tokens);
    syn::parse2(tokens.clone()).map_err(|error| {
        let (plain, message) = (
            reemit::plain_rust(tokens, runtime),
            Diagnostic { severity: Severity::Deferred, ..error.into() },
        );
        let message = messages::emit(&message);
        quote!(#plain #message)
    })
}

pub fn lone_kernel(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let (started, runtime) = (Instant::now(), runtime_crate());
    let mut function = match parse_item(item, &runtime) {
        Ok(syn::Item::Fn(function)) => function,
        Ok(other) => {
            let message = error(
                Span::call_site(),
                "`#[kernel]` goes on a function; for a module, use `#[gpu]`",
            );
            return quote!(#other #message);
        }
        Err(expansion) => return expansion,
    };
    if let Err(error) = limits::check_nesting(arguments.clone()) {
        return error.into_compile_error();
    }
    function.attrs.push(syn::parse_quote!(#[kernel(#arguments)]));
    let unit = Unit { id: String::new(), items: vec![syn::Item::Fn(function)], links: Vec::new() };
    build(unit, None, &runtime, Stage::Whole, started)
}

pub fn module(arguments: &TokenStream, item: TokenStream) -> TokenStream {
    let (started, runtime) = (Instant::now(), runtime_crate());
    let (mut module, mut items) = match parse_item(item, &runtime) {
        Ok(syn::Item::Mod(mut module)) if module.content.is_some() => {
            let items = module
                .content
                .iter_mut()
                .flat_map(|(_, items)| std::mem::take(items))
                .collect::<Vec<_>>();
            (module, items)
        }
        Ok(other) => {
            let message = error(
                Span::call_site(),
                "`#[gpu]` goes on a module with its items in braces: `#[gpu] mod name { .. }`",
            );
            return quote!(#other #message);
        }
        Err(expansion) => return expansion,
    };
    let lint_errors = module_lints::hand_down(&mut module.attrs, &mut items, &runtime);
    let paths = external_imports(&items, &runtime.name, &linking::is_nameable);
    let unit = Unit { id: unique_id(&module.ident), items, links: Vec::new() };
    let own_macro = linking::module_macro(&unit.id);
    let mut content = match (paths.first(), paths.last()) {
        (Some(first), Some(last)) => {
            // The items come first, so that an import that fails costs one error and not dozens.
            let watch = messages::unless_imports_resolve(
                Extent::from(first[0].span()).to(last[last.len() - 1].span()),
            );
            let items = &unit.items;
            let early = items.iter().filter(|item| !reemit::awaits_lints(item));
            let plain = early.map(|item| reemit::item(item.clone(), &runtime, &|_| false));
            let source =
                Source { id: unit.id.clone(), links: Vec::new(), items: quote!(#(#items)*) };
            let call = Request {
                source,
                paths: paths.iter().map(|path| quote!(#(#path)::*)).collect(),
                answers: Vec::new(),
            }
            .next_call(&runtime);
            quote!(#(#plain)* #watch #call)
        }
        _ => build(unit, Some(&[]), &runtime, Stage::Whole, started),
    };
    content.extend(lint_errors);
    if !arguments.is_empty() {
        content.extend(error(Extent::of(arguments), "`#[gpu]` takes no arguments"));
    }
    module
        .content
        .iter_mut()
        .for_each(|(_, items)| items.push(syn::Item::Verbatim(content.clone())));
    let (visibility, name) = (&module.vis, &module.ident);
    let alias = linking::is_nameable(&name.to_string()).then(|| {
        quote!(#[doc(hidden)] #[allow(unused_imports, unreachable_pub)] #visibility use #name::#own_macro as #name;)
    });
    quote!(#module #alias)
}

pub fn resume(input: TokenStream) -> TokenStream {
    let (started, runtime) = (Instant::now(), runtime_crate());
    let expand = |request: Request| {
        if let Some(call) = request.next_call(&runtime) {
            return Ok(call);
        }
        let refusals: TokenStream = request.host_imports().map(messages::host_import).collect();
        let stage = if refusals.is_empty() { Stage::Linked } else { Stage::Unlinkable };
        let (source, imported) = request.conclude();
        let built = build(source.to_unit()?, Some(&imported), &runtime, stage, started);
        let resolved = messages::imports_resolved();
        Ok(quote!(#refusals #built #resolved))
    };
    syn::parse2(input).and_then(expand).unwrap_or_else(syn::Error::into_compile_error)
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

/// A name that no other module in the build has, even one that a macro stamped from the same tokens.
fn unique_id(name: &Ident) -> String {
    static EXPANSIONS: AtomicU64 = AtomicU64::new(0);
    let package = ["CARGO_PKG_NAME", "CARGO_PKG_VERSION", "CARGO_CRATE_NAME"]
        .map(|variable| std::env::var(variable).ok());
    format!(
        "{:016x}",
        tracing::hash(&(
            package,
            name.to_string(),
            name.span().file(),
            EXPANSIONS.fetch_add(1, Ordering::Relaxed)
        ))
    )
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// The unit imports nothing, so this is its only expansion.
    Whole,
    /// Its imports have been fetched, and most of its items emitted already.
    Linked,
    /// The same, but an import has been refused. Any other message may only follow from that.
    Unlinkable,
}

/// Compiles a unit. `imported` is `None` for a lone kernel.
fn build(
    unit: Unit,
    imported: Option<&[Source]>,
    runtime: &RuntimeCrate,
    stage: Stage,
    started: Instant,
) -> TokenStream {
    let (items, mut tokens) = (
        unit.items.clone(),
        imported.map(|imported| linking::exports(&unit, imported)).unwrap_or_default(),
    );
    let kernels: Vec<&syn::ItemFn> = (items.iter().filter(|item| !is_for_tests(item)))
        .filter_map(|item| if let syn::Item::Fn(function) = item { Some(function) } else { None })
        .filter(|function| find_attribute(&function.attrs, "kernel").is_some())
        .collect();
    let output = compile(unit, imported, runtime);
    for (function, kernel) in kernels.iter().zip(&output.kernels) {
        tokens.extend(launch::items(function, kernel, runtime));
    }
    if stage != Stage::Unlinkable {
        tokens.extend(messages::emit_all(&output.diagnostics));
        tokens.extend(confirm_presumed(output.presumed, runtime));
    }
    let names: Vec<String> =
        kernels.iter().map(|function| function.sig.ident.to_string()).collect();
    let has_lint = output.diagnostics.iter().any(|diagnostic| {
        diagnostic.severity == Severity::Error && matches!(diagnostic.kind, DiagnosticKind::Lint(_))
    });
    let is_loose =
        |name: &Ident| has_lint && output.loose_readers.iter().any(|reader| name == reader);
    let due = items.into_iter().filter(|item| stage == Stage::Whole || reemit::awaits_lints(item));
    tokens = due.map(|item| reemit::item(item, runtime, &is_loose)).chain([tokens]).collect();
    tracing::report_time(
        started,
        &names,
        output.kernels.iter().map(|kernel| kernel.instances.len()).sum(),
    );
    tokens
}

fn compile(unit: Unit, imported: Option<&[Source]>, runtime: &RuntimeCrate) -> Output {
    let failure = |diagnostic| Output {
        kernels: Vec::new(),
        diagnostics: vec![diagnostic],
        loose_readers: Vec::new(),
        presumed: Vec::new(),
    };
    let units = match imported.unwrap_or_default().iter().map(Source::to_unit).collect() {
        Ok(units) => units,
        Err(error) => return failure(syn::Error::into(error)),
    };
    let input = Input {
        crate_name: runtime.name.clone(),
        unit,
        is_lone_kernel: imported.is_none(),
        imported: units,
        dump: tracing::wants_dump(),
    };
    // A bug of ours must not take the user's items, and with them every other message, down too.
    catch_unwind(AssertUnwindSafe(|| tracing::compile(input))).unwrap_or_else(|cause| {
        let cause = cause
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(cause.downcast_ref::<&str>().copied());
        failure(Diagnostic::error(
            Span::call_site(),
            format!(
                "Laneguard has a bug and cannot compile this ({}); please report it",
                cause.unwrap_or("no details")
            ),
        ))
    })
}

/// Has rustc confirm that these names, imported where we cannot see, are glam's or texture formats.
fn confirm_presumed(mut names: Vec<Ident>, runtime: &RuntimeCrate) -> TokenStream {
    names.sort();
    names.dedup();
    let runtime = &runtime.path;
    let confirm = |name: &Ident| match name.to_string().starts_with(char::is_uppercase) {
        true if TextureFormat::named(&name.to_string()).is_some() => {
            quote!(const _: fn(#name) -> #runtime::texture::#name = ::core::convert::identity;)
        }
        true => quote!(const _: fn(#name) -> #runtime::glam::#name = ::core::convert::identity;),
        false => {
            quote!(const _: () = { const fn same<T>(_: &T, _: &T) {} same(&#name, &#runtime::glam::#name) };)
        }
    };
    names.iter().map(confirm).collect()
}
