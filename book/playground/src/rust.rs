//! Checks a file of Rust as the macros do.

use crate::language::Language;
use crate::report::{Finding, Level, Location, Related, Report, Shader};
use crate::units::Units;
use laneguard_compiler::{Diagnostic, DiagnosticKind, Extent, Severity, limits, settle};
use proc_macro2::{LexError, Span, TokenStream};
use quote::quote;
use syn::punctuated::Punctuated;

pub fn check(source: &str) -> Report {
    let mut report = Report::new(Language::Rust);
    let (file, diagnostics) = match source.parse::<TokenStream>() {
        Ok(tokens) => {
            let first = tokens.clone().into_iter().next().map(|token| token.span());
            let compiled = compile(tokens, &mut report.shaders);
            (first, compiled.unwrap_or_else(|error| error.into_iter().map(Into::into).collect()))
        }
        Err(error) => (Some(error.span()), vec![unreadable(&error)]),
    };
    for diagnostic in diagnostics {
        report.add(finding(diagnostic, file));
    }
    report.or_else("there is no `#[kernel]` function to check")
}

fn unreadable(error: &LexError) -> Diagnostic {
    let message = "this bracket, quote or comment has no partner, or Rust has no such token";
    Diagnostic::error(error.span(), message)
}

fn compile(tokens: TokenStream, shaders: &mut Vec<Shader>) -> syn::Result<Vec<Diagnostic>> {
    limits::check_nesting(tokens.clone())?;
    let tokens = settle(tokens, &|condition| holds(&syn::parse2(condition.clone()).ok()?));
    let Units { with_kernels, shared, random, mut diagnostics } = Units::of(syn::parse2(tokens)?);
    for unit in with_kernels {
        let output = unit.compile(&shared, &random);
        for (name, kernel) in unit.kernels().zip(output.kernels) {
            for instance in kernel.instances {
                let Some(compiled) = instance.compiled else { continue };
                let name = match &instance.generic_arguments[..] {
                    [] => name.to_string(),
                    arguments => format!("{name}<{}>", quote!(#(#arguments),*)),
                };
                shaders.push(Shader { name, wgsl: compiled.portable });
            }
        }
        // With no rustc to explain these better, they stand unless another error may be their cause.
        let has_cause = output.diagnostics.iter().any(|it| it.severity == Severity::Error);
        let is_shown = |it: &Diagnostic| !has_cause || it.severity != Severity::Deferred;
        diagnostics.extend(output.diagnostics.into_iter().filter(is_shown));
    }
    Ok(diagnostics)
}

/// Whether a `cfg` holds when no option is set.
fn holds(condition: &syn::Meta) -> Option<bool> {
    let syn::Meta::List(list) = condition else { return Some(false) };
    let parts = list.parse_args_with(Punctuated::<syn::Meta, syn::Token![,]>::parse_terminated);
    let parts: Vec<bool> = parts.ok()?.iter().map(holds).collect::<Option<_>>()?;
    match (list.path.get_ident()?.to_string().as_str(), &parts[..]) {
        ("all", _) => Some(!parts.contains(&false)),
        ("any", _) => Some(parts.contains(&true)),
        ("not", [part]) => Some(!part),
        _ => None,
    }
}

/// `file` is any token of the reader's text. Other tokens are the library's, or the compiler's own.
fn finding(diagnostic: Diagnostic, file: Option<Span>) -> Finding {
    let locate = |Extent { start, end }| {
        let span = file?.join(start).and(start.join(end))?;
        let (start, end) = (span.start(), span.end());
        Some(Location {
            line: start.line,
            column: start.column + 1,
            end_line: end.line,
            end_column: end.column + 1,
        })
    };
    let Diagnostic { kind, severity, extent, message, label, related, notes } = diagnostic;
    let related = related.into_iter().map(|(at, label)| Related { location: locate(at), label });
    Finding {
        level: match severity {
            Severity::Warning => Level::Warning,
            Severity::Error | Severity::Deferred => Level::Error,
        },
        lint: if let DiagnosticKind::Lint(lint) = kind { Some(lint.name().into()) } else { None },
        message,
        location: locate(extent),
        label,
        related: related.collect(),
        notes,
    }
}
