//! Makes rustc show our messages. Stable Rust gives macros only `compile_error!`, so each other
//! kind is a piece of code that draws the wanted message.

use laneguard_compiler::{Diagnostic, Extent, Severity};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

pub fn emit_all(diagnostics: &[Diagnostic]) -> TokenStream {
    diagnostics.iter().map(emit).collect()
}

pub fn emit(diagnostic: &Diagnostic) -> TokenStream {
    match diagnostic.severity {
        Severity::Error => error(diagnostic),
        Severity::Warning => warning(diagnostic),
        Severity::Deferred => deferred_error(diagnostic),
    }
}

/// Another place that a message is about, drawn as rustc would draw it.
fn quotation(Extent { start, end }: Extent) -> Option<String> {
    let (first, last) = (start.start(), end.end());
    let source = std::fs::read_to_string(start.local_file()?).ok()?;
    let line =
        source.trim_start_matches('\u{feff}').lines().nth(first.line.checked_sub(1)?)?.trim_end();
    let indent = line.chars().take_while(|letter| letter.is_whitespace()).count();
    let until = if last.line == first.line { last.column } else { line.chars().count() };
    let (gap, marks) =
        (first.column.checked_sub(indent)?, until.saturating_sub(first.column).max(1));
    Some(format!("\n  | {}\n  | {}{}", line.trim_start(), " ".repeat(gap), "^".repeat(marks)))
}

/// rustc prints all of this above the code that it marks.
fn whole_text(diagnostic: &Diagnostic) -> String {
    let label = diagnostic.label.iter().map(|label| format!("marked below: {label}"));
    let related = diagnostic.related.iter().map(|&(extent, ref text)| {
        let (file, line, column) = extent.position();
        format!("at {file}:{line}:{column}: {text}{}", quotation(extent).unwrap_or_default())
    });
    let lines = std::iter::once(diagnostic.headline()).chain(label).chain(related);
    lines.chain(diagnostic.notes.iter().cloned()).collect::<Vec<_>>().join("\n")
}

fn error(diagnostic: &Diagnostic) -> TokenStream {
    let (Extent { start, end }, text) = (diagnostic.extent, whole_text(diagnostic));
    let (name, arguments) =
        (quote_spanned!(start=> ::core::compile_error!), quote_spanned!(end=> { #text }));
    quote!(#name #arguments)
}

/// Only a deprecation puts our text in a warning's first line, and only a macro's lets us choose the
/// name and mark several tokens. It reads "use of deprecated macro `input::to_laneguard`".
fn warning(diagnostic: &Diagnostic) -> TokenStream {
    let (Extent { start, end }, text) = (diagnostic.extent, whole_text(diagnostic));
    let (first, second) = (Ident::new("input", start), Ident::new("to_laneguard", end));
    let here = quote_spanned!(start=> #first::#second);
    quote! {
        const _: () = {
            #[allow(deprecated)]
            mod input {
                #[deprecated(note = #text)]
                macro_rules! to_laneguard { () => {} }
                pub(crate) use to_laneguard;
            }
            #here! {}
        };
    }
}

/// A late lint, which rustc runs only if the crate has no errors of its own. It reads "struct
/// `ShaderForThisCode` is never constructed".
fn deferred_error(diagnostic: &Diagnostic) -> TokenStream {
    let (at, text) = (diagnostic.extent.start, whole_text(diagnostic));
    let name = Ident::new("ShaderForThisCode", at);
    // With the user's hygiene, rustc names no hidden macro as the origin.
    let lint = Ident::new("dead_code", Span::call_site().resolved_at(at));
    let shader = quote_spanned!(at=> struct #name;);
    quote! {
        #[deny(#lint, reason = #text)]
        const _: () = { #shader };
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
