//! The front ends, which turn each kind of input into naga's IR.

mod facts;
pub mod glsl;
mod host;
mod language;
pub mod spirv;
mod strings;
pub mod wgsl;

use std::collections::BTreeSet;

use crate::Lint;

pub use facts::{Facts, Table};
pub use host::Host;
pub use language::Language;
pub use spirv::is_spirv;
pub use strings::{Constant, Strings};

use crate::cli::problem::Problem;
use crate::cli::text::{Kind, Origins, Syntax, Token};

/// One shader, ready for the checker.
pub struct Program {
    pub module: naga::Module,
    pub origins: Origins,
    pub language: Language,
    pub facts: Facts,
    /// SPIR-V's constants, which have their values in the module.
    pub specialised: Vec<Specialised>,
    pub unmodelled: BTreeSet<Unmodelled>,
}

/// A way to order accesses that SPIR-V has, and that the checker does not follow.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unmodelled {
    SubgroupBarrier,
    /// A memory barrier or an atomic that releases or acquires a buffer for the whole device.
    DeviceFence,
}

impl Program {
    /// Why a lint's findings may be false here, so that they are only warnings.
    pub fn doubt(&self, lint: Lint) -> Option<String> {
        let (means, name) = match lint {
            Lint::DataRace | Lint::UnorderedAtomic => {
                (Unmodelled::SubgroupBarrier, "subgroup barriers")
            }
            Lint::RelaxedPublish => (Unmodelled::DeviceFence, "memory barriers between workgroups"),
            _ => return None,
        };
        let note = || format!("the checker does not follow {name}, which may order these accesses");
        self.unmodelled.contains(&means).then(note)
    }
}

pub struct Specialised {
    /// What `--override` may call it, the best name first.
    pub names: Vec<String>,
    pub value: u32,
    pub is_guessed: bool,
    pub is_float: bool,
}

/// The values taken for constants that set a workgroup's size and have none of their own, by how
/// many axes have one.
pub const GUESSED_SIZES: [u32; 3] = [64, 8, 4];

/// The syntax of a text whose file does not say.
pub fn syntax_of(text: &str) -> Syntax {
    let is_glsl = text.contains("#version ") || text.contains("local_size_x");
    if is_glsl && !text.contains("@compute") { Syntax::Glsl } else { Syntax::Wgsl }
}

fn refuse_placeholders(tokens: &[Token]) -> Result<(), Problem> {
    /// The most that a message names.
    const MOST: usize = 20;
    let mut seen = BTreeSet::new();
    let missing = tokens.iter().filter(|it| it.kind == Kind::Placeholder && seen.insert(it.text));
    let missing: Vec<&Token> = missing.take(MOST).collect();
    let Some(first) = missing.first() else { return Ok(()) };
    if let Some(statement) = missing.iter().find(|it| it.text.starts_with('%')) {
        let problem =
            Problem::new("a template with statements cannot be checked").at(statement.place);
        return Err(problem.help("render it first, and check the result"));
    }
    let names = Vec::from_iter(missing.iter().map(|token| format!("`{}`", token.text))).join(", ");
    let problem = match missing.len() {
        1 => Problem::new(format!("the placeholder {names} has no value")),
        _ => Problem::new(format!("the placeholders {names} have no values")),
    };
    let help = format!("use `-D '{}=..'`, or `[define]` in laneguard.toml", first.text);
    Err(missing.iter().fold(problem, |problem, token| problem.at(token.place)).help(help))
}
