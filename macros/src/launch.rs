//! The function that launches a kernel, and the module of the same name.

use crate::cache::Shaders;
use crate::manifest::RuntimeCrate;
use crate::{descriptor, host, tracing};
use laneguard_compiler::interface::ParameterKind;
use laneguard_compiler::output::{Compiled, Fingerprint, HostArgument, Kernel};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use std::collections::HashMap;

/// One parameter of the launch function.
struct Argument {
    name: Ident,
    ty: TokenStream,
    /// The methods of `Launch` that take it, with their arguments.
    calls: Vec<TokenStream>,
    /// The type whose bytes the kernel reads.
    data: Option<TokenStream>,
}

pub fn items(
    function: &syn::ItemFn,
    visibility: &syn::Visibility,
    kernel: &Kernel,
    shaders: &HashMap<Fingerprint, Shaders>,
    runtime: &RuntimeCrate,
) -> TokenStream {
    let (name, runtime) = (&function.sig.ident, &runtime.path);
    let inputs = function.sig.inputs.iter().skip(1).filter_map(|input| match input {
        syn::FnArg::Typed(input) => Some(input),
        syn::FnArg::Receiver(_) => None,
    });
    let arguments: Vec<Argument> = inputs
        .zip(&kernel.arguments)
        .enumerate()
        .map(|(index, (input, host))| argument(index, input, host, runtime))
        .collect();
    let compiled: Option<Vec<(&Compiled, &Shaders)>> = kernel
        .instances
        .iter()
        .map(|instance| {
            instance.compiled.as_ref().and_then(|it| Some((it, shaders.get(&it.fingerprint)?)))
        })
        .collect();
    let compiled = compiled.filter(|compiled| !compiled.is_empty());
    tracing::dump(&name.to_string(), &kernel.listings);
    compiled.iter().flatten().for_each(|(_, it)| tracing::record(&name.to_string(), &it.portable));

    let mut generics = function.sig.generics.clone();
    let parameters = Generic::of(&generics);
    let (contents, beside, chosen) = match (&compiled, &parameters) {
        (Some(compiled), None) => {
            let assertions = size_assertions(&arguments, compiled[0].0);
            (single(name, compiled[0], runtime), assertions, quote!(&#name::KERNEL))
        }
        (Some(compiled), Some(generic @ Generic { names, .. })) => {
            generics
                .make_where_clause()
                .predicates
                .push(syn::parse_quote!((): #name::Instance<#names>));
            let (contents, impls) = instances(name, generic, kernel, compiled, runtime);
            (contents, impls, quote!(<() as #name::Instance<#names>>::KERNEL))
        }
        (None, _) => (stand_ins(runtime), TokenStream::new(), TokenStream::new()),
    };
    let [grid, launch] = ["grid", "launch"].map(|name| Ident::new(name, Span::mixed_site()));
    let calls = arguments.iter().flat_map(|argument| &argument.calls);
    let body = match compiled {
        Some(_) => quote! {
            let mut #launch = #runtime::kernel::Launch::new(#grid, #chosen);
            #(#launch.#calls;)*
            #launch.submit()
        },
        // Where Cargo silences the lint that carries a deferred error, this still stops the build.
        // It is generic so that rustc evaluates it after that lint, which it would otherwise hide.
        None => quote! {
            fn refuse<T>() -> T {
                const { ::core::panic!("this kernel has errors; build its crate on its own to see them") }
            }
            refuse()
        },
    };
    let declarations = arguments.iter().map(|Argument { name, ty, .. }| quote!(#name: #ty));
    let documentation = function.attrs.iter().filter(|attribute| {
        ["doc", "allow", "deprecated"].iter().any(|kept| attribute.path().is_ident(kept))
    });
    let (rank, where_clause, summary) =
        (kernel.rank, &generics.where_clause, format!("The shader of the kernel `{name}`."));
    quote! {
        #(#documentation)*
        #[allow(unused_variables, unused_mut, clippy::too_many_arguments, clippy::pedantic)]
        #visibility fn #name #generics(#grid: #runtime::Grid<'_, #rank>, #(#declarations),*)
            -> ::core::result::Result<(), #runtime::Error> #where_clause
        {
            #body
        }

        #[doc = #summary]
        #[allow(dead_code, non_snake_case, unreachable_pub, clippy::all, clippy::pedantic)]
        #visibility mod #name { #contents }

        #beside
    }
}

fn argument(
    index: usize,
    input: &syn::PatType,
    host: &HostArgument,
    runtime: &TokenStream,
) -> Argument {
    let name = match &*input.pat {
        syn::Pat::Ident(binding) => binding.ident.clone(),
        _ => format_ident!("argument{}", index + 1, span = Span::mixed_site()),
    };
    let (ty, data) = host::types(&input.ty, host, runtime);
    Argument { calls: host::calls(&quote!(#name), host), name, ty, data }
}

/// The fields of a `#[repr(C)]` type are where we put them if their sizes add up to its size.
fn size_assertions(arguments: &[Argument], compiled: &Compiled) -> TokenStream {
    let leaves = arguments.iter().flat_map(|it| std::iter::repeat_n(it, it.calls.len()));
    let assertions = leaves.zip(&compiled.interface.parameters).filter_map(|(argument, parameter)| {
        let (data, size) = match &parameter.kind {
            ParameterKind::Value { size, .. } => (argument.data.as_ref()?, *size as usize),
            ParameterKind::Buffer(buffer) => (argument.data.as_ref()?, buffer.element.size() as usize),
            ParameterKind::Texture { .. } => return None,
        };
        let message = format!("the type of `{}` has padding, so it is not `Pod`; reorder its fields, or add fields that fill the gaps", parameter.name);
        Some(quote!(const _: () = ::core::assert!(::core::mem::size_of::<#data>() == #size, #message);))
    });
    assertions.collect()
}

fn single(
    name: &Ident,
    (compiled, shaders): (&Compiled, &Shaders),
    runtime: &TokenStream,
) -> TokenStream {
    let (wgsl, layout) = (&shaders.portable, descriptor::layout(compiled, runtime));
    let kernel = descriptor::kernel(name, compiled, shaders, &quote!(LAYOUT), runtime);
    quote! {
        /// The kernel as portable WGSL, without panic checks.
        pub const WGSL: &str = #wgsl;
        /// How to bind [`WGSL`].
        pub const LAYOUT: #runtime::layout::Layout = #layout;
        #[doc(hidden)]
        pub static KERNEL: #runtime::kernel::Kernel = #kernel;
    }
}

/// What a kernel with errors has, so that its users draw no errors of their own.
fn stand_ins(runtime: &TokenStream) -> TokenStream {
    quote! {
        #[doc(hidden)]
        pub const WGSL: &str = "";
        #[doc(hidden)]
        pub const LAYOUT: #runtime::layout::Layout = #runtime::layout::Layout::new("", [1; 3], 0, &[]);
    }
}

/// The type and const parameters of a generic kernel, without their bounds.
struct Generic {
    declarations: TokenStream,
    names: TokenStream,
}

impl Generic {
    fn of(generics: &syn::Generics) -> Option<Self> {
        let (declarations, names): (Vec<_>, Vec<_>) = (generics.params.iter())
            .filter_map(|parameter| match parameter {
                syn::GenericParam::Type(syn::TypeParam { ident, .. }) => {
                    Some((quote!(#ident), ident))
                }
                syn::GenericParam::Const(syn::ConstParam { ident, ty, .. }) => {
                    Some((quote!(const #ident: #ty), ident))
                }
                syn::GenericParam::Lifetime(_) => None,
            })
            .unzip();
        (!names.is_empty())
            .then(|| Self { declarations: quote!(#(#declarations),*), names: quote!(#(#names),*) })
    }
}

/// The contents of a generic kernel's module, and the `impl` blocks that go beside it.
fn instances(
    name: &Ident,
    generic: &Generic,
    kernel: &Kernel,
    compiled: &[(&Compiled, &Shaders)],
    runtime: &TokenStream,
) -> (TokenStream, TokenStream) {
    let Generic { declarations, names } = generic;
    let message = format!("the kernel `{name}` is not compiled for these generic arguments");
    let mut contents = quote! {
        /// Implemented by `()` for each set of generic arguments that the kernel is compiled for.
        #[diagnostic::on_unimplemented(message = #message, note = "add them to `instances(..)` in its `#[kernel(..)]`")]
        pub trait Instance<#declarations> {
            #[doc(hidden)]
            const KERNEL: &'static #runtime::kernel::Kernel;
            #[doc(hidden)]
            const WGSL: &'static str;
        }
        /// One instance of the kernel as portable WGSL, without panic checks.
        pub const fn wgsl<#declarations>() -> &'static str where (): Instance<#names> {
            <() as Instance<#names>>::WGSL
        }
        /// How to bind [`wgsl`].
        pub const fn layout<#declarations>() -> #runtime::layout::Layout where (): Instance<#names> {
            <() as Instance<#names>>::KERNEL.layout
        }
    };
    let mut impls = TokenStream::new();
    for (index, (instance, (compiled, shaders))) in
        kernel.instances.iter().zip(compiled).enumerate()
    {
        let (own, arguments, wgsl) =
            (format_ident!("KERNEL_{index}"), &instance.generic_arguments, &shaders.portable);
        let kernel = descriptor::kernel(
            name,
            compiled,
            shaders,
            &descriptor::layout(compiled, runtime),
            runtime,
        );
        contents
            .extend(quote!(#[doc(hidden)] pub static #own: #runtime::kernel::Kernel = #kernel;));
        impls.extend(quote! {
            impl #name::Instance<#(#arguments),*> for () {
                const KERNEL: &'static #runtime::kernel::Kernel = &#name::#own;
                const WGSL: &'static str = #wgsl;
            }
        });
    }
    (contents, impls)
}
