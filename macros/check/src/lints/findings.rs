//! Builds findings, and applies the levels in force.

use naga::Span;

use crate::{Context, Finding, Level, Lint};

impl Finding {
    pub(super) fn new(
        lint: Lint,
        span: Span,
        message: impl Into<String>,
        label: impl Into<String>,
    ) -> Self {
        Finding {
            lint,
            level: lint.default_level(),
            span,
            message: message.into(),
            label: label.into(),
            related: Vec::new(),
            notes: Vec::new(),
            help: String::new(),
            witness: None,
        }
    }

    pub(super) fn with(mut self, span: Span, label: impl Into<String>) -> Self {
        if span.is_defined() && span != self.span {
            self.related.push((span, label.into()));
        }
        self
    }

    pub(super) fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub(super) fn help(self, help: impl Into<String>) -> Self {
        Finding { help: help.into(), ..self }
    }
}

pub(crate) struct Findings<'a> {
    pub(super) context: &'a Context<'a>,
    list: Vec<Finding>,
}

impl<'a> Findings<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Findings { context, list: Vec::new() }
    }

    pub fn has_error(&self) -> bool {
        self.list.iter().any(|finding| finding.level == Level::Deny)
    }

    pub(super) fn allows(&self, lint: Lint, spans: &[Span]) -> bool {
        spans.iter().any(|&span| (self.context.options.level)(lint, span) == Some(Level::Allow))
    }

    /// Keeps a finding and returns true, unless it is allowed at one of its places.
    pub(super) fn report(&mut self, mut finding: Finding) -> bool {
        let spans: Vec<Span> =
            finding.related.iter().map(|related| related.0).chain([finding.span]).collect();
        if self.allows(finding.lint, &spans) {
            return false;
        }
        let levels =
            spans.iter().filter_map(|&span| (self.context.options.level)(finding.lint, span));
        finding.level = levels.max().unwrap_or(finding.level);
        if !self.list.iter().any(|known| known.lint == finding.lint && known.span == finding.span) {
            self.list.push(finding);
        }
        true
    }

    pub fn finish(self) -> Vec<Finding> {
        self.list
    }
}
