//! Builds findings, and applies the levels in force.

use naga::Span;

use crate::grounds::Grounds;
use crate::{Assumption, Context, Finding, Level, Lint, Report};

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
            opt_out: String::new(),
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

    pub(super) fn into_warning(self) -> Self {
        Finding { level: Level::Warn, ..self }
    }

    pub(crate) fn shares_place(&self, other: &Finding) -> bool {
        self.spans().any(|span| other.spans().any(|theirs| span == theirs))
    }

    pub(crate) fn spans(&self) -> impl Iterator<Item = Span> {
        self.related.iter().map(|related| related.0).chain([self.span])
    }
}

/// Collects an entry point's findings, each at the level that the source asks for there.
pub(crate) struct Findings<'a> {
    pub(super) context: &'a Context<'a>,
    list: Vec<Finding>,
    /// The lints that had something to say, and were allowed.
    allowed: Vec<Lint>,
}

impl<'a> Findings<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Findings { context, list: Vec::new(), allowed: Vec::new() }
    }

    pub fn list(&self) -> &[Finding] {
        &self.list
    }

    pub(super) fn level(&self, lint: Lint, span: Span) -> Option<Level> {
        let level = |lint| (self.context.options.level)(lint, span);
        let inherited = || level(Lint::UnprovenAccess).filter(|&level| level == Level::Deny);
        level(lint).or_else(|| (lint == Lint::PossibleRace).then(inherited)?)
    }

    pub(super) fn allows(&mut self, lint: Lint, spans: impl IntoIterator<Item = Span>) -> bool {
        let allows = spans.into_iter().any(|span| self.level(lint, span) == Some(Level::Allow));
        self.allowed.extend(allows.then_some(lint));
        allows
    }

    /// Keeps a finding and returns true, unless it is allowed at one of its places.
    pub(super) fn report(&mut self, mut finding: Finding) -> bool {
        if self.allows(finding.lint, finding.spans()) {
            return false;
        }
        let levels = finding.spans().filter_map(|span| self.level(finding.lint, span));
        finding.level = levels.max().unwrap_or(finding.level);
        finding.opt_out =
            format!("if you know it is safe, say why with {}", self.context.opt_out(finding.lint));
        if !self.list.iter().any(|known| known.lint == finding.lint && known.span == finding.span) {
            self.list.push(finding);
        }
        true
    }

    /// Takes over the findings for each size of subgroup, or the one list that holds for any. Each
    /// place is reported once, and is an error only if it is one at every size.
    pub fn merge(&mut self, all: Vec<Findings<'_>>, sizes: &[u32]) {
        let mut ranked: Vec<(usize, &Finding)> = all
            .iter()
            .enumerate()
            .flat_map(|(at, of)| of.list.iter().map(move |finding| (at, finding)))
            .collect();
        if all.len() > 1 {
            ranked.sort_by_key(|(_, finding)| {
                (finding.level != Level::Deny, finding.lint == Lint::UnprovenAccess)
            });
        }
        let mut taken: Vec<(usize, &Finding)> = Vec::new();
        for (at, finding) in ranked {
            if taken.iter().any(|known| known.0 != at && known.1.shares_place(finding)) {
                continue;
            }
            taken.push((at, finding));
            let agrees = |of: &Findings<'_>| {
                of.list
                    .iter()
                    .any(|other| other.level >= finding.level && other.shares_place(finding))
            };
            let mut finding = finding.clone();
            if !all.iter().all(agrees) {
                finding = finding.into_warning();
                if finding.lint == Lint::DataRace {
                    finding.lint = Lint::PossibleRace;
                    finding.message =
                        format!("with subgroups of {}, {}", sizes[at], finding.message);
                }
                finding = finding.note(format!(
                    "this is so where a subgroup has {} lanes, and not at every size",
                    sizes[at]
                ));
            }
            self.report(finding);
        }
        self.allowed.extend(all.iter().flat_map(|of| &of.allowed));
    }

    pub fn finish(self, mut grounds: Grounds) -> Report {
        grounds.assumptions.extend(self.allowed.into_iter().map(Assumption::Allowed));
        grounds.report(self.list)
    }
}
