//! Places in the user's source. The span of an IR node is an index into a table of them.

use crate::diagnostic::Extent;
use crate::infer::tree::{Levels, Lints};
use crate::source::Function;
use crate::ty::Scalar;
use laneguard_check::{Level, Lint};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

#[derive(Clone)]
pub struct Site {
    /// For code of the library, the user's call of it.
    pub extent: Extent,
    /// For code of another module, the call in this one that leads to it.
    pub anchor: Option<Extent>,
    pub called: Option<Called>,
    pub levels: Option<Rc<Enclosing>>,
    pub event: Event,
}

/// The library's function that the user calls.
#[derive(Clone)]
pub struct Called {
    pub function: Rc<Function>,
    pub is_of_thread: bool,
}

impl fmt::Display for Called {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.is_of_thread { "t." } else { "" }, self.function.name)
    }
}

/// The lint attributes around a place, innermost first.
pub struct Enclosing {
    pub levels: Levels,
    pub outer: Option<Rc<Enclosing>>,
}

/// What a shader reports from a site.
pub type Event = laneguard_interface::status::Event<String, Text>;

/// A message that the host puts together from recorded words.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Text {
    pub pieces: Vec<Piece>,
    pub words: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Fixed(String),
    /// A scalar in one word, or two if it has 64 bits, and what follows the colon in its braces.
    Scalar {
        scalar: Scalar,
        word: usize,
        style: String,
    },
    /// The variant of an enum, by the low word of its tag.
    Variant {
        word: usize,
        cases: Vec<(u32, Vec<Piece>)>,
    },
}

#[derive(Default)]
pub struct SiteTable(Vec<Site>);

impl SiteTable {
    pub fn add(&mut self, site: Site) -> naga::Span {
        self.0.push(site);
        // The default span means none, so count from one.
        naga::Span::new(self.0.len() as u32, self.0.len() as u32 + 1)
    }

    /// The files and lines are all that a kernel's shaders have beyond its tokens.
    pub fn hash_places(&self, hasher: &mut impl Hasher) {
        for Site { extent: Extent { start, .. }, .. } in &self.0 {
            (start.file(), start.start().line).hash(hasher);
        }
    }

    pub fn get(&self, span: naga::Span) -> Option<&Site> {
        self.0.get(span.to_range()?.start.checked_sub(1)?)
    }

    /// The level that the innermost attribute around a span gives a lint. As in rustc,
    /// `deny(warnings)` does not undo an `allow`, since what is allowed is no warning.
    pub fn level(&self, lint: Lint, span: naga::Span) -> Option<Level> {
        let innermost = self.get(span)?.levels.as_deref();
        let level_of = |lints: Lints| {
            std::iter::successors(innermost, |inner| inner.outer.as_deref())
                .find_map(|enclosing| enclosing.levels.iter().rev().find(|entry| entry.0 == lints))
                .map(|entry| entry.1)
        };
        level_of(Lints::One(lint)).or_else(|| level_of(Lints::Warnings))
    }
}
