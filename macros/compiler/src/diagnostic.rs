//! Messages for the user, and where they point.

use laneguard_check::Lint;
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

/// What a diagnostic is about. Code asks this, and leaves the message to the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DiagnosticKind {
    /// A finding of the checker.
    Lint(Lint),
    /// A name that is neither the kernel's nor the library's.
    UnknownName,
    /// Nesting beyond [`crate::limits::RECURSION_DEPTH`].
    TooDeep,
    /// Anything else that kernels cannot compile.
    Unsupported,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub kind: DiagnosticKind,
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
        let (kind, related, notes) = (DiagnosticKind::Unsupported, Vec::new(), Vec::new());
        Self { kind, severity, extent, message, label: None, related, notes }
    }

    pub fn error(extent: impl Into<Extent>, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, extent, message)
    }

    /// The first line as the user sees it: the message, after the name of a lint.
    pub fn headline(&self) -> String {
        match self.kind {
            DiagnosticKind::Lint(lint) => format!("[{}] {}", lint.name(), self.message),
            _ => self.message.clone(),
        }
    }
}

impl From<syn::Error> for Diagnostic {
    fn from(error: syn::Error) -> Self {
        // Only its tokens tell where the error ends.
        Self::error(Extent::of(&error.to_compile_error()), error.to_string())
    }
}
