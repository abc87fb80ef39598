//! The procedural macros of Laneguard. Use them through the `laneguard` crate.

mod descriptor;
mod expansion;
mod launch;
mod linking;
mod manifest;
mod messages;
mod reemit;
mod tracing;

use proc_macro::TokenStream;

/// Use this through the `laneguard` crate.
#[proc_macro_attribute]
pub fn kernel(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expansion::lone_kernel(arguments.into(), item.into()).into()
}

/// Use this through the `laneguard` crate.
#[proc_macro_attribute]
pub fn gpu(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expansion::module(&arguments.into(), item.into()).into()
}

/// Use this through the `laneguard` crate.
#[proc_macro_attribute]
pub fn allow(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expansion::stray_lint_attribute("allow", &arguments.into(), item.into()).into()
}

/// Use this through the `laneguard` crate.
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
