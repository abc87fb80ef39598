//! Calls to empty functions, which tell the checker and the later passes what IR cannot.

use super::{Builder, Ground, Id};
use naga::{Scalar, Statement};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    /// `(condition, words..)`: the thread panics unless the condition holds.
    Check,
    /// `(words..)`: the thread prints.
    Print,
    /// `(count, offset, total)`: the threads' ranges are disjoint parts of `0..total`.
    ScanSlots,
    /// Announces an access, as [`laneguard_interface::watch`] says. The control pass adds the last
    /// argument, and this marker alone is printed.
    Watch,
}

impl Marker {
    fn name(self) -> &'static str {
        match self {
            Self::Check => "laneguard_assume",
            Self::ScanSlots => "laneguard_scan_slots",
            Self::Watch => "laneguard_watch",
            Self::Print => "laneguard_print",
        }
    }

    /// What it tells the checker.
    pub fn meaning(self) -> Option<laneguard_check::Marker> {
        match self {
            Self::Check => Some(laneguard_check::Marker::Assume),
            Self::ScanSlots => Some(laneguard_check::Marker::ScanSlots),
            Self::Print | Self::Watch => None,
        }
    }
}

impl Builder {
    /// Calls a marker. Its arguments are `u32`, but for a check's condition.
    pub fn mark(&mut self, marker: Marker, arguments: Vec<Id>) {
        if marker == Marker::Check {
            if self.truth(arguments[0]) == Some(true) {
                return;
            }
            self.assume(arguments[0], true, Ground::Check);
        }
        let declared = self.notes.markers.iter().find(|&(&function, &kind)| {
            kind == marker && self.module.functions[function].arguments.len() == arguments.len()
        });
        let function = match declared {
            Some((&function, _)) => function,
            None => {
                let parameters: Vec<(String, Scalar)> = (arguments.iter().enumerate())
                    .map(|(index, &id)| (format!("word{index}"), self.scalar_of(id)))
                    .collect();
                let name = format!("{}_{}", marker.name(), arguments.len());
                let function = self.define_function(&name, &parameters, |_, _| {});
                self.notes.markers.insert(function, marker);
                function
            }
        };
        self.push(Statement::Call { function, arguments, result: None });
    }
}
