//! Puts a shader together as its host would: conditions, macros, includes and imports.
//!
//! `preprocess` runs over a file for one combination of conditions, `module` splits the result
//! into declarations, and `link` gathers those that an entry point uses. Each notes the open
//! conditions that bore on its result, from which `combinations` picks what to try next.

mod branches;
mod combinations;
mod condition;
mod link;
mod lookup;
mod macros;
mod module;
mod preprocess;

use std::collections::BTreeSet;
use std::path::Path;

pub use combinations::{Allowance, Combination, Explorer, Setting};
pub use link::{Linked, Linker, unmangled, unmangled_name};
use lookup::Lookup;

use crate::cli::project::Project;
use crate::cli::settings::Settings;
use crate::cli::text::{Levels, Syntax, Unit};

/// What the combinations of one shader have in common.
pub struct Composer<'a> {
    syntax: Syntax,
    root: &'static Unit,
    /// The file that holds the root.
    path: &'a Path,
    settings: &'a Settings,
    lookup: Lookup<'a>,
    /// The addresses of the units whose comments are in `levels`.
    seen: BTreeSet<usize>,
    pub levels: Levels,
}

impl<'a> Composer<'a> {
    pub fn new(
        project: &'a Project,
        settings: &'a Settings,
        path: &'a Path,
        (syntax, root): (Syntax, &'static Unit),
    ) -> Self {
        let (lookup, seen) = (Lookup::new(project, settings, syntax), BTreeSet::new());
        Composer { syntax, root, path, settings, lookup, seen, levels: Levels::default() }
    }

    fn enter(&mut self, unit: &Unit) {
        if self.seen.insert(std::ptr::from_ref(unit).addr()) {
            self.levels.extend(&unit.levels);
        }
    }
}
