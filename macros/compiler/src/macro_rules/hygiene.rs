//! Keeps a macro's variables and labels apart from its caller's.
//!
//! Where we expand the macro, each name in its own text gets a suffix for that expansion, which only
//! the lookup of variables and labels heeds. Where rustc has, because the macro wrote the whole
//! kernel, the names' spans tell them apart.

use proc_macro2::{Ident, Span};

const SEPARATOR: &str = "__laneguard_mark_";

/// Tells one expansion from the others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Mark(usize);

impl Mark {
    pub(super) fn new(id: usize) -> Self {
        Self(id)
    }

    pub(super) fn after(self, text: &str) -> String {
        format!("{text}{SEPARATOR}{}", self.0)
    }

    /// A name without its latest mark, and that mark.
    pub fn split(name: &str) -> Option<(&str, Self)> {
        let (rest, id) = name.rsplit_once(SEPARATOR)?;
        Some((rest, Self(id.parse().ok()?)))
    }
}

/// An identifier with its marks, and without its `r#`.
pub fn spelling(ident: &Ident) -> String {
    let name = ident.to_string();
    name.strip_prefix("r#").map(Into::into).unwrap_or(name)
}

pub fn without_marks(text: String) -> String {
    if text.len() <= SEPARATOR.len() {
        return text;
    }
    let mut pieces = text.split(SEPARATOR);
    let first = pieces.next().into_iter();
    first
        .chain(pieces.map(|piece| piece.trim_start_matches(|c: char| c.is_ascii_digit())))
        .collect()
}

pub fn unmarked(ident: Ident) -> Ident {
    let name = ident.to_string();
    match Mark::split(&name) {
        Some(_) => Ident::new(&without_marks(name), ident.span()),
        None => ident,
    }
}

/// Of the declarations of one name, innermost first, the one that a mention means: the first that
/// the same expansion wrote, or else the first.
pub fn declaration_for<T>(
    mention: Span,
    declarations: impl Iterator<Item = (T, Span)>,
) -> Option<T> {
    let mut declarations: Vec<(T, Span)> = declarations.collect();
    let own = match declarations.len() {
        0 => return None,
        1 => None,
        _ => declarations.iter().position(|&(_, span)| same_expansion(mention, span)),
    };
    Some(declarations.swap_remove(own.unwrap_or(0)).0)
}

/// Whether one of rustc's expansions wrote both tokens. Their places cannot tell, as a recursive
/// macro writes from the same place each time.
///
/// `resolved_at` gives `a` the hygiene of `b`, which changes nothing just if it was the same.
/// Stable Rust has no `==` for spans, so we compare how they print. That assumes no format, only
/// that different spans print differently; the suite's macros that write kernels test this.
fn same_expansion(a: Span, b: Span) -> bool {
    format!("{a:?}") == format!("{:?}", a.resolved_at(b))
}
