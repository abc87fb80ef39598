//! The source text that a diagnostic shows: whole lines, or windows of lines that are too long.

use std::ops::Range;

use codespan_reporting::files::{Error, Files};

use crate::cli::text::Place;

/// The most bytes in a line that is shown whole.
const MAX_LINE: usize = 240;
/// The bytes of a window on each side of its place, and the most within it.
const MARGIN: usize = 40;
const MAX_MARKED: usize = 80;
const CUT: &str = "...";

struct Excerpt {
    place: Place,
    /// The text of a window, which begins a little before the place.
    window: Option<String>,
}

#[derive(Default)]
pub struct Excerpts(Vec<Excerpt>);

impl Excerpts {
    /// The excerpt that shows a place, and the bytes of the place in it.
    pub fn add(&mut self, place: Place) -> (usize, Range<usize>) {
        let (file, range) = (place.file, place.range());
        let (first, last) = (file.line_index(range.start), file.line_index(range.end));
        // The line between two labels is shown too.
        let mut near =
            (first.saturating_sub(1)..=last + 1).filter_map(|line| file.line_range(line));
        if near.all(|line| line.len() <= MAX_LINE) {
            let known =
                self.0.iter().position(|it| it.window.is_none() && it.place.shares_file(place));
            self.0.extend(known.is_none().then_some(Excerpt { place, window: None }));
            return (known.unwrap_or(self.0.len() - 1), range);
        }
        let line = file.line_range(first).unwrap_or_default();
        let line = line.start..line.start + file.text[line].trim_end_matches('\n').len();
        let within = |at: usize| file.text.floor_char_boundary(at.clamp(line.start, line.end));
        let marked_end = within(range.end.min(range.start + MAX_MARKED));
        let (start, end) =
            (within(range.start.saturating_sub(MARGIN)), within(marked_end + MARGIN));
        let [before, after] =
            [start > line.start, end < line.end].map(|is_cut| if is_cut { CUT } else { "" });
        let window = Some([before, &file.text[start..end], after].concat());
        self.0.push(Excerpt { place, window });
        (self.0.len() - 1, range.start - start + before.len()..marked_end - start + before.len())
    }
}

impl<'a> Files<'a> for Excerpts {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, id: usize) -> Result<&'a str, Error> {
        Ok(&self.0[id].place.file.name)
    }

    fn source(&'a self, id: usize) -> Result<&'a str, Error> {
        Ok(self.0[id].window.as_ref().unwrap_or(&self.0[id].place.file.text))
    }

    fn line_index(&'a self, id: usize, at: usize) -> Result<usize, Error> {
        let Excerpt { place, window } = &self.0[id];
        Ok(place.file.line_index(if window.is_some() { place.range().start } else { at }))
    }

    fn line_range(&'a self, id: usize, index: usize) -> Result<Range<usize>, Error> {
        let Excerpt { place, window } = &self.0[id];
        let whole = || place.file.line_range(index).unwrap_or_default();
        Ok(window.as_ref().map_or_else(whole, |window| 0..window.len()))
    }

    fn column_number(&'a self, id: usize, _: usize, at: usize) -> Result<usize, Error> {
        let Excerpt { place, window } = &self.0[id];
        Ok(place.file.position(if window.is_some() { place.range().start } else { at }).column)
    }
}
