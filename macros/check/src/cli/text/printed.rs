//! Text for a compiler, and the way back from its spans.

use std::ops::Range;

use super::{Gap, Place, Token};

/// Where the parts of a compiler's input came from, in the order of that input.
#[derive(Default)]
pub struct Origins(Vec<(Range<usize>, Place)>);

impl Origins {
    pub fn push(&mut self, range: Range<usize>, place: Place) {
        self.0.push((range, place));
    }

    pub fn of_range(&self, range: Range<usize>) -> Option<Place> {
        let first = self.0.partition_point(|part| part.0.end <= range.start);
        let end = self.0.partition_point(|part| part.0.start < range.end.max(range.start + 1));
        let parts = self.0.get(first..end)?;
        Some(parts.first()?.1.through(parts.last()?.1))
    }

    pub fn of(&self, span: naga::Span) -> Option<Place> {
        self.of_range(span.to_range()?)
    }
}

#[derive(Default)]
pub struct Printed {
    pub text: String,
    pub origins: Origins,
}

impl Printed {
    pub fn push(&mut self, token: &Token) {
        self.text += match token.gap {
            Gap::None => "",
            Gap::Space => " ",
            Gap::Line => "\n",
        };
        let start = self.text.len();
        self.text += token.text;
        self.origins.push(start..self.text.len(), token.place);
    }
}
