//! What the host passes for each parameter, and how that reaches the launch.

use laneguard_compiler::output::{Bundle, HostArgument};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};

/// The host's type for a parameter or a field, and the type whose bytes the kernel reads there.
pub fn types(
    written: &syn::Type,
    host: &HostArgument,
    runtime: &TokenStream,
) -> (TokenStream, Option<TokenStream>) {
    let (reference, referent) = open(written);
    let lifetime = reference.and_then(|it| it.lifetime.as_ref());
    let mutability = host.writes().then(|| quote!(mut));
    let borrow = quote!(&#lifetime #mutability);
    let parsed = |plain: &Option<String>| plain.as_ref().and_then(|plain| plain.parse().ok());
    match host {
        HostArgument::Value => (quote!(#written), Some(quote!(#written))),
        HostArgument::Parts { is_bundle: true, .. } => {
            let borrow = reference.map(|_| borrow);
            (quote!(#borrow #runtime::Host<#referent>), None)
        }
        HostArgument::Size
        | HostArgument::Flag
        | HostArgument::Tag(_)
        | HostArgument::Parts { .. } => (quote!(#written), None),
        HostArgument::Resource { .. } => (quote!(#borrow #referent), None),
        HostArgument::Tensor { writes, plain } => {
            let tensor = quote!(#referent as #runtime::kernel::Shaped);
            let element = parsed(plain).unwrap_or_else(|| quote!(<#tensor>::Element));
            let view = if *writes { quote!(ViewMut) } else { quote!(View) };
            let lifetime = lifetime.map_or(quote!('_), ToTokens::to_token_stream);
            (quote!(#borrow <#tensor>::#view<#lifetime, #element>), Some(element))
        }
        HostArgument::Append => {
            let item = quote!(<#referent as #runtime::kernel::Appends>::Item);
            (quote!(#borrow #runtime::AppendBuffer<#item>), Some(item))
        }
        HostArgument::Buffer { plain, is_slice, .. } => {
            let element = match referent {
                syn::Type::Slice(slice) => (*slice.elem).clone(),
                alias if *is_slice => {
                    syn::parse_quote!(<#alias as ::core::ops::Index<usize>>::Output)
                }
                single => single.clone(),
            };
            let plain = plain.as_ref().and_then(|plain| syn::parse_str(plain).ok());
            let element = plain.map_or(quote!(#element), |plain| with_lengths(&plain, &element));
            (quote!(#borrow #runtime::BufferSlice<#element>), Some(element))
        }
    }
}

/// `plain`, with the lengths of its arrays as they are written, since those may be generic.
fn with_lengths(plain: &syn::Type, written: &syn::Type) -> TokenStream {
    let (syn::Type::Array(plain), syn::Type::Array(written)) = (plain, written) else {
        return plain.to_token_stream();
    };
    let (element, length) = (with_lengths(&plain.elem, &written.elem), &written.len);
    quote!([#element; #length])
}

/// The outermost reference of a type, and what is behind them all.
fn open(ty: &syn::Type) -> (Option<&syn::TypeReference>, &syn::Type) {
    match ty {
        syn::Type::Reference(reference) => (Some(reference), open(&reference.elem).1),
        syn::Type::Paren(syn::TypeParen { elem, .. })
        | syn::Type::Group(syn::TypeGroup { elem, .. }) => open(elem),
        other => (None, other),
    }
}

/// The methods of `Launch` that take a value, with their arguments: one for each of its leaves.
pub fn calls(value: &TokenStream, host: &HostArgument) -> Vec<TokenStream> {
    vec![match host {
        HostArgument::Value => quote!(value(&{ #value })),
        HostArgument::Size => quote!(size(#value)),
        HostArgument::Flag => quote!(flag(#value)),
        HostArgument::Tag(scalar) => {
            let number = format_ident!("{}", scalar.name());
            quote!(value(&(#value as ::core::primitive::#number)))
        }
        HostArgument::Parts { parts, .. } => {
            let each = parts.iter().flat_map(|(step, part)| {
                let step: TokenStream = step.parse().unwrap_or_default();
                calls(&quote!(#value #step), part)
            });
            return each.collect();
        }
        HostArgument::Resource { writes: true } | HostArgument::Tensor { writes: true, .. } => {
            quote!(resource(&mut *#value))
        }
        HostArgument::Resource { .. } | HostArgument::Tensor { .. } => quote!(resource(#value)),
        HostArgument::Append => quote!(append(#value)),
        HostArgument::Buffer { writes: true, .. } => quote!(write(#value)),
        HostArgument::Buffer { .. } => quote!(read(#value)),
    }]
}

/// The struct that the host fills in for a struct of references. Only `Host` can name it, so it takes
/// no name from the user.
pub fn twin(item: &syn::ItemStruct, bundle: &Bundle, runtime: &TokenStream) -> TokenStream {
    let (name, visibility) = (&item.ident, &item.vis);
    let twin = format_ident!("Host_of_{name}", span = Span::call_site());
    let mut generics = item.generics.clone();
    let mut fields = Vec::new();
    for ((field, member), host) in item.fields.iter().zip(item.fields.members()).zip(&bundle.fields)
    {
        // rustc infers such a bound, but not through the associated types that stand for the referent.
        if let (Some(syn::TypeReference { lifetime: Some(lifetime), .. }), referent) =
            open(&field.ty)
        {
            generics.make_where_clause().predicates.push(syn::parse_quote!(#referent: #lifetime));
        }
        let (ty, _) = types(&field.ty, host, runtime);
        fields.push(if field.ident.is_some() { quote!(pub #member: #ty) } else { quote!(pub #ty) });
    }
    let (declared, arguments, clause) = generics.split_for_impl();
    let body = match item.fields {
        syn::Fields::Named(_) => quote!(#clause { #(#fields),* }),
        _ => quote!((#(#fields),*) #clause;),
    };
    let derive = bundle.is_copy.then(|| quote!(#[derive(Clone, Copy)]));
    quote! {
        #[allow(warnings, missing_docs, missing_debug_implementations, unreachable_pub, unnameable_types)]
        #[allow(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
        const _: () = {
            #derive
            #visibility struct #twin #declared #body
            impl #declared #runtime::Bundle for #name #arguments #clause {
                type Host = #twin #arguments;
            }
        };
    }
}
