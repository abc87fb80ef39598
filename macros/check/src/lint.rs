//! The levels of findings, and how a name that a user wrote is matched to a lint.

use std::fmt;

use crate::Lint;

/// How seriously a finding is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Level {
    /// Not reported.
    Allow,
    /// Reported as a warning.
    Warn,
    /// Reported as an error.
    Deny,
}

impl Lint {
    /// The lint with exactly this name.
    pub fn from_name(name: &str) -> Option<Lint> {
        Lint::ALL.iter().copied().find(|lint| lint.name() == name)
    }

    /// The lint that a misspelt or shortened name most likely means.
    pub fn suggest(name: &str) -> Option<Lint> {
        let name: String = name.chars().take(64).collect();
        let name = name.to_lowercase().replace('-', "_");
        let name = name.strip_prefix("laneguard::").unwrap_or(&name);
        let lints = Lint::ALL.iter().copied();
        let (distance, nearest) =
            lints.clone().map(|lint| (edit_distance(name, lint.name()), lint)).min()?;
        if distance <= nearest.name().len() / 3 {
            return Some(nearest);
        }
        let shares_word =
            |lint: &Lint| name.split('_').any(|word| word.len() > 3 && lint.name().contains(word));
        lints.filter(shares_word).min_by_key(|lint| edit_distance(name, lint.name()))
    }
}

impl fmt::Display for Lint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

fn edit_distance(a: &str, b: &str) -> usize {
    let mut row: Vec<usize> = (0..=b.len()).collect();
    for (i, x) in a.bytes().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], i + 1);
        for (j, y) in b.bytes().enumerate() {
            let best = (diagonal + usize::from(x != y)).min(row[j] + 1).min(row[j + 1] + 1);
            diagonal = std::mem::replace(&mut row[j + 1], best);
        }
    }
    row[b.len()]
}

#[cfg(test)]
mod tests {
    use super::Lint;

    #[test]
    fn near_misses_get_a_suggestion() {
        assert_eq!(Lint::suggest("lost_updates"), Some(Lint::LostUpdate));
        assert_eq!(Lint::suggest("DataRace"), Some(Lint::DataRace));
        assert_eq!(Lint::suggest("unproven"), Some(Lint::UnprovenAccess));
        assert_eq!(Lint::suggest("dead_code"), None);
    }
}
