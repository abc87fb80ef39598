//! The lints' names, levels and explanations.

use std::fmt;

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

macro_rules! lints {
    ($($variant:ident $name:literal $summary:literal,)*) => {
        /// One kind of mistake.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Lint {
            $(#[doc = $summary] $variant,)*
        }

        impl Lint {
            /// Every lint.
            pub const ALL: &'static [Lint] = &[$(Lint::$variant),*];

            /// The name that messages and opt-outs use, such as `data_race`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Lint::$variant => $name,)*
                }
            }

            /// What the lint finds, in one sentence.
            pub fn summary(self) -> &'static str {
                match self {
                    $(Lint::$variant => $summary,)*
                }
            }

            /// The mistake, its fix and when to opt out, as Markdown.
            pub fn explanation(self) -> &'static str {
                match self {
                    $(Lint::$variant => include_str!(concat!("../lints/", $name, ".md")),)*
                }
            }
        }
    };
}

lints! {
    LostUpdate "lost_update" "A value read from a cell feeds a store or swap of it.",
    AtomicInCas "atomic_in_cas" "A read-modify-write runs for a compare-exchange that may not use it.",
    SwapAsCas "swap_as_cas" "A loop retries a swap as if it were a compare-exchange.",
    WeakCas "weak_cas" "A compare-exchange is judged or retried wrongly.",
    CheckThenAct "check_then_act" "A store or swap relies on an earlier test of the cell.",
    RereadAtomic "reread_atomic" "A separate load stands in for a read-modify-write's result.",
    UnorderedAtomic "unordered_atomic" "A cell is reset or read while other threads still update it.",
    TornPayload "torn_payload" "Plain data is written by each thread that improves or ties a minimum or maximum.",
    TicketOrder "ticket_order" "Tickets are taken for an order of execution.",
    RelaxedPublish "relaxed_publish" "Plain data is handed to another thread through an atomic.",
    SpinWait "spin_wait" "A loop needs another thread to move.",
    DivergentBarrier "divergent_barrier" "Only some threads may reach a barrier or collective.",
    DataRace "data_race" "Two threads access one plain location, one writing, with no barrier between.",
    PossibleRace "possible_race" "Two threads race at particular sizes, or for nearly any contents of a buffer.",
    FloatBitsOrder "float_bits_order" "An integer minimum or maximum runs over a float's bits.",
    UnprovenAccess "unproven_access" "A plain access is neither proved safe nor shown to race.",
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

    /// The level where no `allow` or `deny` is in force.
    pub fn default_level(self) -> Level {
        match self {
            Lint::FloatBitsOrder | Lint::PossibleRace | Lint::UnprovenAccess => Level::Warn,
            _ => Level::Deny,
        }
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
