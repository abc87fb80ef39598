//! Makes rustc show our messages. Stable Rust gives macros only `compile_error!`, so each other
//! kind is a piece of code that draws the wanted message.

use laneguard_compiler::{Diagnostic, Extent, Severity};
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};

pub fn emit_all(diagnostics: &[Diagnostic]) -> TokenStream {
    diagnostics.iter().map(emit).collect()
}

pub fn emit(diagnostic: &Diagnostic) -> TokenStream {
    match diagnostic.severity {
        Severity::Error if diagnostic.label.is_none() && diagnostic.related.is_empty() => {
            plain_error(diagnostic)
        }
        Severity::Error => rich_error(diagnostic),
        Severity::Warning => warning(diagnostic),
        Severity::Deferred => deferred_error(diagnostic),
    }
}

/// The related places as text, and then the notes.
fn notes(diagnostic: &Diagnostic) -> Vec<String> {
    let related = diagnostic.related.iter().map(|(extent, text)| {
        let (file, line, column) = extent.position();
        format!("{file}:{line}:{column}: {text}")
    });
    related.chain(diagnostic.notes.iter().cloned()).collect()
}

fn whole_text(diagnostic: &Diagnostic) -> String {
    std::iter::once(diagnostic.headline()).chain(notes(diagnostic)).collect::<Vec<_>>().join("\n")
}

fn plain_error(diagnostic: &Diagnostic) -> TokenStream {
    let (Extent { start, end }, text) = (diagnostic.extent, whole_text(diagnostic));
    let (name, arguments) =
        (quote_spanned!(start=> ::core::compile_error!), quote_spanned!(end=> { #text }));
    quote!(#name #arguments)
}

/// A path of two segments, which rustc underlines from the start of the extent to its end.
fn spanning(extent: Extent, first: &str, second: &str) -> TokenStream {
    let Extent { start, end } = extent;
    let (first, second) = (Ident::new(first, start), Ident::new(second, end));
    quote_spanned!(start=> #first::#second)
}

/// An unmet trait bound, which has a label, notes, and a second snippet for the bound itself.
fn rich_error(diagnostic: &Diagnostic) -> TokenStream {
    let escape = |text: &String| text.replace('{', "{{").replace('}', "}}");
    let (message, label) =
        (escape(&diagnostic.headline()), diagnostic.label.as_ref().map_or("here".into(), escape));
    let notes = notes(diagnostic).iter().map(escape).collect::<Vec<_>>();
    let here = spanning(diagnostic.extent, "this", "Kernel");
    let requirement = match diagnostic.related.first() {
        Some((extent, text)) => {
            let there = spanning(*extent, "this", "Correct");
            // rustc labels the snippet with the function's name, so that says what happens there.
            let words: Vec<&str> = text
                .split(|c: char| !c.is_ascii_alphanumeric())
                .filter(|word| !word.is_empty())
                .collect();
            let name = Ident::new(&format!("_{}", words.join("_").to_lowercase()), extent.start);
            quote_spanned!(extent.start=> fn #name<T: #there>() {} let _ = #name::<#here>;)
        }
        None => {
            let proof = Ident::new("Proof", diagnostic.extent.end);
            quote_spanned!(diagnostic.extent.start=> let _: <#here as this::Correct>::#proof;)
        }
    };
    quote! {
        const _: () = {
            mod this {
                pub type Kernel = ();
                #[diagnostic::on_unimplemented(message = #message, label = #label #(, note = #notes)*)]
                pub trait Correct { type Proof; }
                #[diagnostic::do_not_recommend]
                impl Correct for u8 { type Proof = (); }
            }
            #requirement
        };
    }
}

fn warning(diagnostic: &Diagnostic) -> TokenStream {
    let text = format!("\n{}", whole_text(diagnostic));
    let here = spanning(diagnostic.extent, "laneguard", "warning");
    quote! {
        const _: () = {
            #[allow(deprecated)]
            mod laneguard {
                #[deprecated(note = #text)]
                macro_rules! warning { () => {} }
                pub(crate) use warning;
            }
            #here! {}
        };
    }
}

/// A late lint, which rustc runs only if the crate has no errors of its own.
fn deferred_error(diagnostic: &Diagnostic) -> TokenStream {
    let (Extent { start, end }, text) = (diagnostic.extent, whole_text(diagnostic));
    let name = Ident::new("KernelsCannotCompileThis", start);
    let (call, finish) = (quote_spanned!(end=> ()), quote_spanned!(start=> ;));
    quote! {
        #[deny(unused_results, reason = #text)]
        const _: () = {
            struct KernelsCannotCompileThis();
            #name #call #finish
        };
    }
}

/// The error for a `use` of something that is in no `#[gpu] mod`.
pub fn host_import(path: &[Ident]) -> TokenStream {
    let path = &quote!(#(#path)::*);
    let name = path.to_string().replace(' ', "");
    let message = format!(
        "`{name}` is host code, and a `#[gpu] mod` can import only from other `#[gpu]` modules\n\
         for kernels to use it, mark it `#[gpu]`, or move it to the top level of a `#[gpu] mod`\n\
         if only host code uses it, put the `use` inside the function that needs it"
    );
    emit(&Diagnostic::error(Extent::of(path), message))
}

/// An error at the imports, unless the module gets as far as [`imports_resolved`].
pub fn unless_imports_resolve(extent: Extent) -> TokenStream {
    let proof = Ident::new("Proof", extent.end);
    let demand = quote_spanned!(extent.start=> <() as __LaneguardImports>::#proof);
    quote! {
        #[diagnostic::on_unimplemented(
            message = "a `#[gpu] mod` can import only from other `#[gpu]` modules, and not in a cycle",
            label = "this imports a host item, or a module that imports this one",
            note = "mark the other module `#[gpu]`; to break a cycle, move what both need into a third module",
            note = "for an item that only host code uses, put the `use` inside the function that needs it"
        )]
        trait __LaneguardImports { type Proof; }
        #[diagnostic::do_not_recommend]
        impl __LaneguardImports for u8 { type Proof = (); }
        #[allow(dead_code)]
        struct __LaneguardImported(#demand);
    }
}

pub fn imports_resolved() -> TokenStream {
    quote!(impl __LaneguardImports for () { type Proof = (); })
}
