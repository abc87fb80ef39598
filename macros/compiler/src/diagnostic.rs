//! Messages for the user, and where they point.

use proc_macro2::Span;
use quote::ToTokens;

/// A run of tokens. Stable Rust cannot join spans, so it keeps the first and the last.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub start: Span,
    pub end: Span,
}

impl Extent {
    /// The extent of any syntax. It prints the syntax, so keep it off hot paths.
    pub fn of(syntax: &impl ToTokens) -> Self {
        let mut spans = syntax.to_token_stream().into_iter().map(|token| token.span());
        let start = spans.next().unwrap_or_else(Span::call_site);
        Self { start, end: spans.last().unwrap_or(start) }
    }

    pub fn to(self, other: impl Into<Self>) -> Self {
        Self { start: self.start, end: other.into().end }
    }

    pub fn position(self) -> (String, usize, usize) {
        let start = self.start.start();
        (self.start.file(), start.line, start.column + 1)
    }
}

impl From<Span> for Extent {
    fn from(span: Span) -> Self {
        Self { start: span, end: span }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
    /// An error that rustc will most likely explain better, to be shown only if it does not.
    Deferred,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub extent: Extent,
    pub message: String,
    /// Goes beside the tokens.
    pub label: Option<String>,
    /// Other places that matter.
    pub related: Vec<(Extent, String)>,
    pub notes: Vec<String>,
}

impl Diagnostic {
    pub fn new(severity: Severity, extent: impl Into<Extent>, message: impl Into<String>) -> Self {
        let (extent, message) = (extent.into(), message.into());
        Self { severity, extent, message, label: None, related: Vec::new(), notes: Vec::new() }
    }

    pub fn error(extent: impl Into<Extent>, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, extent, message)
    }
}

impl From<syn::Error> for Diagnostic {
    fn from(error: syn::Error) -> Self {
        // Only its tokens tell where the error ends.
        Self::error(Extent::of(&error.to_compile_error()), error.to_string())
    }
}
