//! How a run is scheduled and watched.

/// How closely a run is watched. Every mode reports hangs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// A stand-in for a GPU: all cores, and no race detection.
    Fast,
    /// Detects races. Workgroups start in order, and none starts because another waits for it.
    DetectRaces,
    /// Detects races on the worst legal GPU, on one core. The seed decides the order of threads and
    /// workgroups, the subgroup size, spurious failures of compare-exchange and stale atomic loads.
    /// The same seed replays the same run.
    Explore {
        /// Any number.
        seed: u64,
    },
}

/// The settings of one run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[must_use = "a configuration does nothing until it is passed to a run"]
pub struct Config {
    /// How closely the run is watched.
    pub mode: Mode,
    /// A power of two from 4 to 128. `None` means 32, or the seed's choice in [`Mode::Explore`].
    pub subgroup_size: Option<u32>,
    /// Whether to fill [`Report::costs`](crate::Report::costs).
    pub measure_cost: bool,
    /// Whether to fill [`Report::undefined`](crate::Report::undefined).
    pub find_undefined: bool,
}

impl Config {
    /// The given mode, with the default subgroup size and no cost report.
    pub const fn new(mode: Mode) -> Self {
        Self { mode, subgroup_size: None, measure_cost: false, find_undefined: false }
    }

    /// Keeps the subgroup size within two powers of two. The seed still chooses among those.
    pub fn within(self, sizes: std::ops::RangeInclusive<u32>) -> Self {
        let (least, most) = sizes.into_inner();
        self.with_subgroup_size(match self.mode {
            Mode::Explore { seed } => least << (seed % u64::from((most / least).ilog2() + 1)),
            Mode::Fast | Mode::DetectRaces => crate::run::DEFAULT_SUBGROUP_SIZE.clamp(least, most),
        })
    }

    /// Fixes the subgroup size.
    pub const fn with_subgroup_size(self, size: u32) -> Self {
        Self { subgroup_size: Some(size), ..self }
    }

    /// Asks for the cost report.
    pub const fn with_cost(self) -> Self {
        Self { measure_cost: true, ..self }
    }

    /// Asks for the first operation that would be undefined without wgpu's run-time checks.
    pub const fn with_undefined(self) -> Self {
        Self { find_undefined: true, ..self }
    }
}

/// A race that something else has predicted.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct Suspect {
    /// As in [`Race`](crate::Race).
    pub variable: String,
    /// How the path of the [`Race`](crate::Race) begins.
    pub path: Vec<crate::Step>,
    /// Each thread's workgroup id and local index.
    pub threads: [([u32; 3], u32); 2],
}

/// The only races that a run reports.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub enum Watch<'a> {
    Pair(&'a Suspect),
    /// Those of any threads of the grid, anywhere in the variable of this name.
    Variable(&'a str),
}

impl<'a> From<&'a Suspect> for Watch<'a> {
    fn from(suspect: &'a Suspect) -> Self {
        Watch::Pair(suspect)
    }
}
