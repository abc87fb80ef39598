//! The procedural macros of Laneguard. Use them through the `laneguard` crate.
//!
//! That crate documents each one, and rustdoc puts the remark here at the end of its page.

mod descriptor;
mod expansion;
mod fragments;
mod launch;
mod linking;
mod manifest;
mod messages;
mod module_lints;
mod reemit;
mod tracing;

use proc_macro::TokenStream;

/// On its own, a kernel sees the prelude and the items in its body. In a `#[gpu]` module it also sees
/// that module's items and imports.
#[proc_macro_attribute]
pub fn kernel(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expansion::lone_kernel(arguments.into(), item.into()).into()
}

/// The module must be written inline, as a macro cannot read another file's items.
#[proc_macro_attribute]
pub fn gpu(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expansion::module(&arguments.into(), item.into()).into()
}

/// This works on or inside a `#[kernel]` or a `#[gpu]` module, and covers all that it encloses.
#[proc_macro_attribute]
pub fn allow(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expansion::stray_lint_attribute("allow", &arguments.into(), item.into()).into()
}

/// This works on or inside a `#[kernel]` or a `#[gpu]` module, and covers all that it encloses.
#[proc_macro_attribute]
pub fn deny(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expansion::stray_lint_attribute("deny", &arguments.into(), item.into()).into()
}

/// Goes on with a `#[gpu] mod` once another module has handed over its source.
#[doc(hidden)]
#[proc_macro]
pub fn __resume(input: TokenStream) -> TokenStream {
    expansion::resume(input.into()).into()
}
