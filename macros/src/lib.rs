//! The procedural macros of Laneguard. Use them through the `laneguard` crate.
//!
//! That crate documents each one, and rustdoc puts the remark here at the end of its page.

mod build;
mod cache;
mod conditions;
mod descriptor;
mod expansion;
mod exports;
mod fragments;
mod host;
mod launch;
mod linking;
mod manifest;
mod messages;
mod module_lints;
mod reader;
mod reemit;
mod source;
mod tracing;

use proc_macro::TokenStream;

/// A kernel sees the prelude, the items in its body, and whatever else is marked `#[gpu]` or lies in a
/// `#[gpu]` module.
#[proc_macro_attribute]
pub fn kernel(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expansion::lone_kernel(arguments.into(), item.into()).into()
}

/// A module must be written inline, as a macro cannot read another file's items.
#[proc_macro_attribute]
pub fn gpu(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expansion::gpu(arguments.into(), item.into()).into()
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

/// Goes on with a module, a kernel or an item once another has handed over its source.
#[doc(hidden)]
#[proc_macro]
pub fn __resume(input: TokenStream) -> TokenStream {
    expansion::resume(input.into()).into()
}
