//! `#[distinct]` and `#[sorted]` on a kernel's parameters, and on the fields of a struct that it takes.

use crate::diagnostic::Extent;
use crate::infer::Env;
use crate::inputs::{Written, is_mutable};
use crate::program::Program;
use crate::source::{Builtin, find_attribute};
use crate::ty::{Head, Scalar, Ty};
use laneguard_interface::Fact;
use quote::ToTokens;

/// Whether an attribute of a parameter states a fact.
pub fn states_fact(attribute: &syn::Attribute) -> bool {
    let is_named = |name| find_attribute(std::slice::from_ref(attribute), name).is_some();
    ["distinct", "sorted"].into_iter().any(is_named)
}

/// Takes the facts off a function's parameters, and returns the values that they name.
pub fn strip_facts(signature: &mut syn::Signature) -> Vec<syn::Expr> {
    let typed = signature.inputs.iter_mut().filter_map(|input| match input {
        syn::FnArg::Typed(input) => Some(input),
        syn::FnArg::Receiver(_) => None,
    });
    strip(typed.map(|input| &mut input.attrs))
}

/// Likewise, off a struct's fields.
pub fn strip_field_facts(fields: &mut syn::Fields) -> Vec<syn::Expr> {
    strip(fields.iter_mut().map(|field| &mut field.attrs))
}

fn strip<'a>(lists: impl Iterator<Item = &'a mut Vec<syn::Attribute>>) -> Vec<syn::Expr> {
    let facts = lists.flat_map(|attributes| attributes.extract_if(.., |it| states_fact(it)));
    facts.filter_map(|attribute| exception(&attribute).ok()?).collect()
}

/// The value in `#[distinct(except = ..)]`.
fn exception(attribute: &syn::Attribute) -> syn::Result<Option<syn::Expr>> {
    if let syn::Meta::Path(_) = attribute.meta {
        return Ok(None);
    }
    match attribute.parse_args::<syn::MetaNameValue>() {
        Ok(entry) if entry.path.is_ident("except") && !is_sorted(attribute) => {
            Ok(Some(entry.value))
        }
        _ => Err(syn::Error::new_spanned(
            attribute,
            "write `#[sorted]`, `#[distinct]`, or `#[distinct(except = u32::MAX)]` if one value marks empty entries",
        )),
    }
}

fn is_sorted(attribute: &syn::Attribute) -> bool {
    find_attribute(std::slice::from_ref(attribute), "sorted").is_some()
}

/// The integers of a read-only slice or array, or why it is no table.
fn integers(program: &Program, written: &syn::Type, ty: &Ty) -> Result<Scalar, &'static str> {
    let referent = ty.argument(0);
    let is_run = ty.head() == Head::Ref && matches!(referent.head(), Head::Slice | Head::Array);
    match referent.argument(0).scalar().filter(|scalar| is_run && scalar.is_integer()) {
        Some(_) if is_mutable(written) == Some(true) => {
            Err("the kernel could make it false; take the table by `&`")
        }
        Some(scalar) => Ok(scalar),
        None if is_run && is_offset(program, &referent.argument(0)) => {
            Err("a table of `Offset`s is checked without it")
        }
        None => Err("it must be a slice of integers, such as `&[u32]`"),
    }
}

pub fn is_offset(program: &Program, ty: &Ty) -> bool {
    program.builtin(ty) == Some(Builtin::Offset)
}

/// What a parameter's attributes say of it. Errors are reported to `program`.
pub fn stated(program: &Program, (written, attributes): Written, ty: &Ty, env: &Env) -> Vec<Fact> {
    let read = |attribute: &syn::Attribute| {
        let except = exception(attribute).map_err(|error| program.report(error.into())).ok()?;
        let scalar = integers(program, written, ty).map_err(|why| {
            let name = if is_sorted(attribute) { "sorted" } else { "distinct" };
            let message = format!("`#[{name}]` cannot stand on this parameter: {why}");
            program.error(Extent::of(attribute), message);
        });
        let scalar = scalar.ok()?;
        let Some(written) = except else {
            return Some(if is_sorted(attribute) {
                Fact::Sorted
            } else {
                Fact::Distinct { except: None }
            });
        };
        if !scalar.is_signed() && written.to_token_stream().to_string().starts_with('-') {
            let table = program.describe(ty);
            program.error(Extent::of(&written), format!("no entry of a `{table}` is negative"));
            return None;
        }
        // rustc never sees an attribute's arguments, so every error in them is ours to show.
        let reported = program.diagnostic_count();
        let except = program.evaluate_integer(&written, Some(scalar.into()), env.clone());
        program.revise(reported, |diagnostic| diagnostic.severity = crate::Severity::Error);
        Some(Fact::Distinct { except: Some(except?) })
    };
    attributes.iter().filter(|it| states_fact(it) && !ty.has_error()).filter_map(read).collect()
}
