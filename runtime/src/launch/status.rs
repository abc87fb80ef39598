//! Reads what a kernel left in the status buffer: a panic, and text to print.

use laneguard_interface::status::{LOG_WORDS, LOOPS_CUT};

use crate::kernel::{Event, Kernel, Text};
use crate::platform::{Stream, notify, print};
use crate::{Error, Location};

impl Kernel {
    pub(crate) fn location(&self, site: u32) -> Location {
        match self.sites.get(site as usize) {
            Some(site) => Location { file: site.file, line: site.line },
            None => Location { file: self.name, line: 0 },
        }
    }

    pub(crate) fn prints(&self) -> bool {
        self.sites.iter().any(|site| matches!(site.event, Event::Print(_) | Event::PrintError(_)))
    }

    /// The panic in a launch's record, if there was one.
    pub(crate) fn panic_in(&self, record: &[u32]) -> Option<Error> {
        let (&[site, thread], words) = record.split_first_chunk()?;
        if site == LOOPS_CUT {
            let reason = "lavapipe lets a thread's loops run 65,535 iterations in all, and has cut \
                this launch short; use a real GPU or `LANEGUARD_BACKEND=sim`, or give each thread less to do";
            return Some(Error::backend(self, reason));
        }
        let site = site.checked_sub(1)?;
        let (kernel, location, thread) = (self.name, self.location(site), thread as usize);
        let message = match (self.sites.get(site as usize).map(|site| &site.event), words) {
            (Some(Event::EndlessLoop), _) => return Some(Error::Hang { kernel, location, thread }),
            (Some(&Event::Precondition(condition)), _) => {
                return Some(Error::Precondition { kernel, location, condition });
            }
            (Some(Event::Index), [index, len, ..]) => {
                format!("index out of bounds: the len is {len} but the index is {index}")
            }
            (Some(Event::Panic(text)), _) => text.render(words).unwrap_or_default(),
            _ => String::from("explicit panic"),
        };
        Some(Error::Panic { kernel, location, thread, message, race: None })
    }

    /// Prints a launch's output. `log` is the status buffer from word 0.
    pub(crate) fn print(&self, log: &[u32]) {
        let Some((&asked, log)) = log.split_first() else { return };
        let mut rest = &log[..log.len().min(asked.min(LOG_WORDS) as usize)];
        // An entry starts with its record's index, which is never 0.
        while let Some((&[1..=u32::MAX, site], words)) = rest.split_first_chunk() {
            let Some(event) = self.sites.get(site as usize).map(|site| &site.event) else { break };
            let (Event::Print(text) | Event::PrintError(text)) = event else { break };
            let Some(line) = text.render(words) else { break };
            match event {
                Event::Print(_) => print(Stream::Output, &line),
                _ => print(Stream::Errors, &line),
            }
            rest = &words[text.words()..];
        }
        if asked > LOG_WORDS {
            notify(format_args!(
                "output of kernel `{}` was cut short: it needed {asked} words, and a \
                 launch has {LOG_WORDS}",
                self.name
            ));
        }
    }
}

impl Text {
    fn words(&self) -> usize {
        match self {
            Self::Fixed(_) => 0,
            Self::Formatted { words, .. } => *words as usize,
        }
    }

    fn render(&self, words: &[u32]) -> Option<String> {
        match self {
            Self::Fixed(text) => Some(String::from(*text)),
            Self::Formatted { format, .. } => words.get(..self.words()).map(format),
        }
    }
}
