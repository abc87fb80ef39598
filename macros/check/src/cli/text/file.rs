//! The files that the user keeps, and places in them.

use std::cmp::Ordering;
use std::ops::Range;
use std::path::PathBuf;

pub struct File {
    pub path: PathBuf,
    /// What messages call it.
    pub name: String,
    /// With every line end as `\n`.
    pub text: String,
    line_starts: Vec<usize>,
}

/// A line and a column, counted from 1. Columns count characters.
#[derive(Clone, Copy)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl File {
    /// A file lasts until the command ends, so that tokens and findings can simply point into it.
    pub fn new(path: PathBuf, name: String, text: String) -> &'static File {
        let later = text.match_indices('\n').map(|(at, _)| at + 1);
        let line_starts = std::iter::once(0).chain(later).collect();
        Box::leak(Box::new(File { path, name, text, line_starts }))
    }

    pub fn place(&'static self, range: Range<usize>) -> Place {
        Place { file: self, start: range.start as u32, end: range.end as u32 }
    }

    /// The line of a byte, counted from 0.
    pub fn line_index(&self, at: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= at) - 1
    }

    /// The bytes of a line, with its end.
    pub fn line_range(&self, index: usize) -> Option<Range<usize>> {
        let end = self.line_starts.get(index + 1).copied().unwrap_or(self.text.len());
        Some(*self.line_starts.get(index)?..end)
    }

    /// A line without the space around it.
    pub fn code_of_line(&'static self, index: usize) -> Option<Place> {
        let range = self.line_range(index)?;
        let line = &self.text[range.clone()];
        let start = range.end - line.trim_start().len();
        Some(self.place(start..start + line.trim().len()))
    }

    pub fn position(&self, at: usize) -> Position {
        let index = self.line_index(at);
        let column = self.text[self.line_starts[index]..at].chars().count() + 1;
        Position { line: index + 1, column }
    }
}

#[derive(Clone, Copy)]
pub struct Place {
    pub file: &'static File,
    start: u32,
    end: u32,
}

impl Place {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn text(self) -> &'static str {
        &self.file.text[self.range()]
    }

    pub fn start(self) -> Position {
        self.file.position(self.start as usize)
    }

    pub fn end(self) -> Position {
        self.file.position(self.end as usize)
    }

    /// From here to the end of `last`, if that comes later in the same file.
    pub fn through(self, last: Place) -> Place {
        let end = if self.shares_file(last) { self.end.max(last.end) } else { self.end };
        Place { end, ..self }
    }

    pub fn shares_file(self, other: Place) -> bool {
        std::ptr::eq(self.file, other.file)
    }

    pub fn holds_start_of(self, other: Place) -> bool {
        self.shares_file(other) && (self.start..self.end).contains(&other.start)
    }
}

impl Ord for Place {
    fn cmp(&self, other: &Self) -> Ordering {
        let key = |place: &Place| (place.file.name.as_str(), place.start, place.end);
        key(self).cmp(&key(other))
    }
}

impl PartialOrd for Place {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Place {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Place {}
