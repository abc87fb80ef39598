//! What launches on the simulator cost, by line of Rust.

use std::fmt;
use std::sync::{Arc, Mutex, Weak};

use laneguard_sim as sim;

use super::shader::Shader;
use crate::gpu::Engine;
use crate::sync::lock;
use crate::{Error, Gpu, Location};

/// What would slow some launches on a GPU, by line. It prints as a table.
///
/// ```
/// use laneguard::prelude::*;
///
/// #[kernel(workgroup_size = 32)]
/// fn count(_t: Thread, total: &AtomicU32) {
///     total.fetch_add(1);
/// }
///
/// let gpu = Gpu::simulator();
/// let mut total = gpu.zeroed::<u32>(1)?;
/// let report = gpu.cost_report(|| count(gpu.threads(32), &mut total))?;
/// println!("{report}");
/// let [line] = report.lines() else { panic!("one line touches memory") };
/// assert_eq!((line.variable, line.accesses), ("total", 32));
/// assert!(line.contended_atomics > 16);
/// # Ok::<(), laneguard::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CostReport {
    lines: Vec<LineCost>,
}

/// What one line's accesses to one variable cost. A *request* is one access by the threads of one
/// subgroup together.
///
/// [`CostReport`] has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct LineCost {
    /// The kernel's name.
    pub kernel: &'static str,
    /// The line.
    pub location: Location,
    /// The parameter or shared variable.
    pub variable: &'static str,
    /// Accesses, counted by thread.
    pub accesses: u64,
    /// Atomic writes that queued behind another of the same request on the same cell.
    pub contended_atomics: u64,
    /// Extra passes over shared memory because different words lay in one of its 32 banks.
    pub bank_conflicts: u64,
    /// 32-byte sectors of a buffer that requests touched.
    pub sectors: u64,
    /// How many of those would have been saved had each request been contiguous.
    pub uncoalesced_sectors: u64,
}

/// The reports that are being gathered.
#[derive(Default)]
pub(super) struct Meters(Mutex<Vec<Weak<Mutex<CostReport>>>>);

impl Meters {
    pub(super) fn are_running(&self) -> bool {
        let mut meters = lock(&self.0);
        meters.retain(|meter| meter.strong_count() > 0);
        !meters.is_empty()
    }

    pub(super) fn add(&self, shader: &Shader, costs: &[sim::Cost]) {
        for report in lock(&self.0).iter().filter_map(Weak::upgrade) {
            costs.iter().for_each(|cost| lock(&report).add(shader, cost));
        }
    }
}

impl Gpu {
    /// Runs `launches` and reports the contended atomics, bank conflicts and uncoalesced accesses of
    /// what was launched meanwhile.
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`] on anything but the simulator, or what `launches` returns.
    pub fn cost_report(
        &self,
        launches: impl FnOnce() -> Result<(), Error>,
    ) -> Result<CostReport, Error> {
        let Engine::Simulator(simulator) = self.engine() else {
            return Err(Error::unsupported(
                "only the simulator reports costs: use `Gpu::simulator`",
            ));
        };
        let meter = Arc::default();
        lock(&simulator.costs.0).push(Arc::downgrade(&meter));
        launches()?;
        let mut report: CostReport = std::mem::take(&mut lock(&meter));
        report.lines.sort_by_key(|line| (line.location, line.kernel, line.variable));
        Ok(report)
    }
}

impl CostReport {
    /// Each line and variable that was accessed, in source order. The memory that collectives use
    /// inside is left out.
    pub fn lines(&self) -> &[LineCost] {
        &self.lines
    }

    fn add(&mut self, shader: &Shader, cost: &sim::Cost) {
        let Some(variable) = shader.rust_name(&cost.variable) else { return };
        let (kernel, location) = (shader.kernel.name, shader.location(cost.span));
        let same = |line: &LineCost| {
            (line.kernel, line.location, line.variable) == (kernel, location, variable)
        };
        let index = self.lines.iter().position(same).unwrap_or_else(|| {
            self.lines.push(LineCost {
                kernel,
                location,
                variable,
                accesses: 0,
                contended_atomics: 0,
                bank_conflicts: 0,
                sectors: 0,
                uncoalesced_sectors: 0,
            });
            self.lines.len() - 1
        });
        let line = &mut self.lines[index];
        line.accesses += cost.accesses;
        line.contended_atomics += cost.contended_atomics;
        line.bank_conflicts += cost.bank_conflicts;
        line.sectors += cost.sectors;
        line.uncoalesced_sectors += cost.uncoalesced_sectors;
    }
}

impl fmt::Display for CostReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = |line: &LineCost| format!("{} `{}`", line.location, line.variable);
        let width = self.lines.iter().map(|line| place(line).len()).fold(4, usize::max);
        write!(
            f,
            "{:width$}    accesses  contended atomics  bank conflicts     sectors  uncoalesced",
            "line"
        )?;
        self.lines.iter().try_for_each(|line| {
            write!(
                f,
                "\n{:width$}  {:10}  {:17}  {:14}  {:10}  {:11}",
                place(line),
                line.accesses,
                line.contended_atomics,
                line.bank_conflicts,
                line.sectors,
                line.uncoalesced_sectors,
            )
        })
    }
}
