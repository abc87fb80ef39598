//! Legal and distinct WGSL names that stay close to the user's.

use naga::keywords::wgsl::{BUILTIN_IDENTIFIER_SET, RESERVED_SET};
use naga::{FastHashMap, FastHashSet};

/// Names that the printer relies on, besides those of standard WGSL.
const OURS: [&str; 8] = [
    "main",
    "float_from_bits",
    "i64",
    "u64",
    "f64",
    "laneguard_watch",
    "laneguard_shadow",
    "laneguard_arbitrate",
];

#[derive(Clone, Default)]
pub struct Names {
    taken: FastHashSet<String>,
    /// How many suffixes each stem has used.
    suffixes: FastHashMap<String, u32>,
}

impl Names {
    /// A name for a variable, a value, a type or a function.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let mut stem = legal(wanted);
        if BUILTIN_IDENTIFIER_SET.contains(&stem) || OURS.contains(&stem.as_str()) {
            stem.push('_');
        }
        self.distinct(stem)
    }

    /// A name for a struct's member, which hides nothing.
    pub fn fresh_member(&mut self, wanted: &str) -> String {
        self.distinct(legal(wanted))
    }

    fn distinct(&mut self, stem: String) -> String {
        if self.taken.insert(stem.clone()) {
            return stem;
        }
        let suffix = self.suffixes.entry(stem.clone()).or_insert(0);
        loop {
            *suffix += 1;
            let name = format!("{}_{suffix}", stem.trim_end_matches('_'));
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}

/// Sticks to ASCII, as Rust and each WGSL compiler may follow different versions of Unicode.
fn legal(wanted: &str) -> String {
    let mut name = String::new();
    for character in wanted.trim_start_matches("r#").chars() {
        match character {
            'a'..='z' | 'A'..='Z' | '0'..='9' => name.push(character),
            _ if !character.is_ascii() => name.push_str(&format!("u{:x}", u32::from(character))),
            _ if name.is_empty() || name.ends_with('_') => {}
            _ => name.push('_'),
        }
    }
    if !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        name.insert(0, 'v');
    }
    if RESERVED_SET.contains(&name) {
        name.push('_');
    }
    name
}
