//! The table of source lines that the runtime gets with a kernel.

use crate::diagnostic::Extent;
use crate::expand::{self, Reported};
use crate::output::Location;
use crate::site::{Event, SiteTable};
use naga::FastHashMap;

pub fn location(extent: Extent, event: Event) -> Location {
    Location { file: extent.start.file(), line: extent.start.start().line as u32, event }
}

/// The runtime's table of sites, which has only those that a shader mentions.
pub struct Locations<'a> {
    table: &'a SiteTable,
    known: FastHashMap<Option<std::ops::Range<usize>>, u32>,
    all: &'a mut Vec<Location>,
}

impl<'a> Locations<'a> {
    pub fn new(table: &'a SiteTable, all: &'a mut Vec<Location>) -> Self {
        Self { table, known: FastHashMap::default(), all }
    }

    fn add(&mut self, span: naga::Span, event: impl FnOnce(&Event) -> Event) -> u32 {
        let Some(site) = self.table.get(span) else { return 0 };
        let wanted = location(site.extent, event(&site.event));
        let index = self
            .all
            .iter()
            .rposition(|known| known.line == wanted.line && *known == wanted)
            .unwrap_or_else(|| {
                self.all.push(wanted);
                self.all.len() - 1
            });
        index as u32
    }

    pub fn locate(&mut self, span: naga::Span) -> u32 {
        if let Some(&index) = self.known.get(&span.to_range()) {
            return index;
        }
        let index = self.add(span, |_| Event::None);
        self.known.insert(span.to_range(), index);
        index
    }
}

impl expand::Sites for Locations<'_> {
    fn report(&mut self, span: naga::Span, kind: Reported) -> u32 {
        self.add(span, |event| {
            if kind == Reported::EndlessLoop { Event::EndlessLoop } else { event.clone() }
        })
    }
}
