//! `#[laneguard::allow(..)]`, `#[laneguard::deny(..)]` and `#[unroll]`.

use super::instance::Inference;
use super::tree::{Expr, Kind, Levels, Lints, Unrolling};
use crate::diagnostic::{Diagnostic, Extent};
use crate::source::find_attribute;

use laneguard_check::{Level, Lint};

/// The level that an attribute with this path sets. Rust's own `allow` has one segment.
fn level_set_by(path: &[String], crate_name: &str) -> Option<Level> {
    match path {
        [owner, name] if owner == "laneguard" || owner == crate_name => match name.as_str() {
            "allow" => Some(Level::Allow),
            "deny" => Some(Level::Deny),
            _ => None,
        },
        _ => None,
    }
}

pub fn is_lint_attribute(path: &[String], crate_name: &str) -> bool {
    level_set_by(path, crate_name).is_some()
}

fn level_of(attribute: &syn::Attribute, crate_name: &str) -> Option<Level> {
    let segments = attribute.path().segments.iter();
    level_set_by(&segments.map(|segment| segment.ident.to_string()).collect::<Vec<_>>(), crate_name)
}

/// `None` unless it is a lint attribute, and otherwise whether it is well formed.
pub fn check_lint_attribute(
    attribute: &syn::Attribute,
    crate_name: &str,
) -> Option<syn::Result<()>> {
    Some(parse(attribute, level_of(attribute, crate_name)?).map(drop))
}

/// Moves a module's lint attributes, outer and inner, to its kernels. Returns the errors of those that
/// are not well formed.
pub fn hand_down_lints(
    attributes: &mut Vec<syn::Attribute>,
    items: &mut [syn::Item],
    crate_name: &str,
) -> Vec<Diagnostic> {
    let (mut lints, mut errors) = (Vec::new(), Vec::new());
    for attribute in std::mem::take(attributes) {
        match check_lint_attribute(&attribute, crate_name) {
            None => attributes.push(attribute),
            Some(Ok(())) => {
                lints.push(syn::Attribute { style: syn::AttrStyle::Outer, ..attribute })
            }
            Some(Err(error)) => errors.push(error.into()),
        }
    }
    for item in items {
        if let syn::Item::Fn(function) = item
            && find_attribute(&function.attrs, "kernel").is_some()
        {
            // In front, so that the kernel's own have the last word.
            function.attrs.splice(..0, lints.iter().cloned());
        }
    }
    errors
}

fn parse(attribute: &syn::Attribute, level: Level) -> syn::Result<Vec<Lints>> {
    let (mut lints, mut reason) = (Vec::new(), None);
    attribute.parse_nested_meta(|entry| {
        let name =
            entry.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        if name == "reason" {
            reason = Some(entry.value()?.parse::<syn::LitStr>()?.value());
            return Ok(());
        }
        if name == "warnings" {
            if level == Level::Allow {
                return Err(entry.error(
                    "`warnings` can be denied but not allowed; name each lint to opt out of, as in `#[laneguard::allow(unproven_access, reason = \"..\")]`",
                ));
            }
            lints.push(Lints::Warnings);
            return Ok(());
        }
        lints.push(Lint::from_name(&name).map(Lints::One).ok_or_else(|| match Lint::suggest(&name) {
            Some(lint) => {
                entry.error(format!("unknown lint `{name}`; did you mean `{}`?", lint.name()))
            }
            None => {
                let names: Vec<_> = Lint::ALL.iter().map(|lint| lint.name()).collect();
                entry.error(format!("unknown lint `{name}`; the lints are {}", names.join(", ")))
            }
        })?);
        Ok(())
    })?;
    let message = match lints.first() {
        None => {
            "name at least one lint, as in `#[laneguard::allow(unproven_access, reason = \"..\")]`"
                .into()
        }
        Some(Lints::One(lint))
            if level == Level::Allow && reason.is_none_or(|reason| reason.trim().is_empty()) =>
        {
            format!(
                "opting out of a lint needs a reason: write `#[laneguard::allow({}, reason = \"why this is safe\")]`",
                lint.name()
            )
        }
        Some(_) => return Ok(lints),
    };
    Err(syn::Error::new_spanned(attribute, message))
}

impl Inference<'_> {
    pub fn levels(&self, attributes: &[syn::Attribute]) -> Option<Levels> {
        let mut levels = Vec::new();
        for attribute in attributes {
            if let Some(level) = level_of(attribute, &self.program.crate_name) {
                match parse(attribute, level) {
                    Ok(lints) => levels.extend(lints.into_iter().map(|lint| (lint, level))),
                    Err(error) => self.program.report(error.into()),
                }
            }
        }
        (!levels.is_empty()).then(|| levels.into())
    }

    pub fn unrolling(&self, attributes: &[syn::Attribute]) -> Unrolling {
        let Some(attribute) = find_attribute(attributes, "unroll") else {
            return Unrolling::Automatic;
        };
        if attribute.meta.require_path_only().is_err() {
            self.program.error(
                Extent::of(attribute),
                "`#[unroll]` takes no arguments, as it always unrolls the whole loop",
            );
        }
        Unrolling::Requested
    }

    /// Reports `#[unroll]` among the attributes of something other than a loop.
    pub fn refuse_unroll(&self, attributes: &[syn::Attribute]) {
        if let Some(attribute) = find_attribute(attributes, "unroll") {
            self.program.error(
                Extent::of(attribute),
                "`#[unroll]` must stand directly before `for`, `while` or `loop`",
            );
        }
    }

    /// The expression, under the levels that these attributes set.
    pub fn linted(&self, attributes: &[syn::Attribute], value: Expr) -> Expr {
        let ty = value.ty.clone();
        match self.levels(attributes) {
            Some(levels) => value.wrap(|value| Kind::Linted(levels, value), ty),
            None => value,
        }
    }
}

/// The attributes written before an expression, which the parser gives to its leftmost operand.
pub fn leading(expression: &syn::Expr) -> &[syn::Attribute] {
    use syn::Expr as E;
    let (own, left) = match expression {
        E::Assign(e) => (&e.attrs, Some(&e.left)),
        E::Binary(e) => (&e.attrs, Some(&e.left)),
        E::Cast(e) => (&e.attrs, Some(&e.expr)),
        E::Block(e) => (&e.attrs, None),
        E::Break(e) => (&e.attrs, None),
        E::Call(e) => (&e.attrs, None),
        E::Field(e) => (&e.attrs, None),
        E::ForLoop(e) => (&e.attrs, None),
        E::If(e) => (&e.attrs, None),
        E::Index(e) => (&e.attrs, None),
        E::Loop(e) => (&e.attrs, None),
        E::Macro(e) => (&e.attrs, None),
        E::Match(e) => (&e.attrs, None),
        E::MethodCall(e) => (&e.attrs, None),
        E::Paren(e) => (&e.attrs, None),
        E::Path(e) => (&e.attrs, None),
        E::Return(e) => (&e.attrs, None),
        E::Try(e) => (&e.attrs, None),
        E::Tuple(e) => (&e.attrs, None),
        E::Unary(e) => (&e.attrs, None),
        E::While(e) => (&e.attrs, None),
        _ => return &[],
    };
    left.filter(|_| own.is_empty()).map_or(own, |left| leading(left))
}
