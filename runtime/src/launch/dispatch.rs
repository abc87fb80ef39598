//! A checked launch, as a backend receives it.

use std::ops::Range;

use laneguard_interface::ArgumentBlock;
use smallvec::SmallVec;

use super::requirements::Workgroups;
use crate::Error;
use crate::kernel::Kernel;
use crate::ledger::Flow;
use crate::memory::Allocation;

/// The words of an argument block.
pub(crate) type Arguments = SmallVec<[u32; 24]>;

pub(crate) struct Dispatch<'a> {
    pub plan: Plan,
    /// From binding 1 on.
    pub bindings: SmallVec<[Binding<'a>; 8]>,
    /// Where the number for each of `plan.late` lies: an allocation and a byte offset.
    pub late_sources: Vec<(&'a Allocation, u64)>,
}

/// A byte range of a buffer, or some mip levels of a texture.
pub(crate) struct Binding<'a> {
    pub name: &'static str,
    pub allocation: &'a Allocation,
    /// With `size`, the bytes or the levels that are bound.
    pub offset: u64,
    pub size: u64,
    /// The bytes of the allocation that the kernel sees, which may be fewer than are bound.
    pub viewed: Range<u64>,
    pub writes: bool,
    pub is_texture: bool,
}

/// A launch's numbers.
#[derive(Clone)]
pub(crate) struct Plan {
    pub kernel: &'static Kernel,
    pub rank: usize,
    pub arguments: Arguments,
    /// Where the runtime's own words are among `arguments`.
    pub block: ArgumentBlock,
    /// Meaningless until resolved, if one of `late` sizes the grid.
    pub workgroups: Workgroups,
    pub late: Vec<Late>,
}

/// A number that earlier launches leave on the device, so that the host learns it too late to pass.
#[derive(Clone, Copy)]
pub(crate) enum Late {
    /// A parameter's length, which goes in this word of the arguments, multiplied by `scale`.
    Length { name: &'static str, word: usize, capacity: u32, scale: u32 },
    /// The number of threads in a 1-D grid.
    Threads { capacity: u32 },
    /// The number of workgroups along each axis.
    Workgroups,
}

impl Late {
    pub(crate) fn sizes_grid(self) -> bool {
        !matches!(self, Self::Length { .. })
    }

    /// How many words the device holds for it.
    pub(crate) fn words(self, rank: usize) -> usize {
        if matches!(self, Self::Workgroups) { rank } else { 1 }
    }
}

impl Plan {
    pub(crate) fn is_indirect(&self) -> bool {
        self.late.iter().any(|late| late.sizes_grid())
    }

    /// Whether some view begins past the start of its binding.
    pub(crate) fn has_starts(&self) -> bool {
        self.arguments[self.block.starts.clone()].iter().any(|&start| start != 0)
    }

    pub(crate) fn set_workgroups(&mut self, workgroups: Workgroups) {
        self.arguments[self.block.workgroups] = workgroups.total();
        self.arguments[self.block.grid.clone()].copy_from_slice(&workgroups.folded);
        self.workgroups = workgroups;
    }

    pub(crate) fn set_record(&mut self, record: u32) {
        self.arguments[self.block.record] = record;
    }

    /// Fills in the late numbers as `hardware/prepare.wgsl` does, and makes the checks that had to
    /// wait for them. A count past its capacity is clamped, and a refused grid is empty.
    pub(crate) fn resolve(&mut self, values: &[[u32; 3]], most_per_axis: u32) -> Result<(), Error> {
        let kernel = self.kernel;
        let mut result = Ok(());
        let overflow = |subject: &dyn Fn() -> String, needed: u32, capacity: u32| {
            if needed <= capacity {
                return Ok(());
            }
            let (needed, capacity) = (needed as usize, capacity as usize);
            Err(Error::Overflow { subject: subject(), needed, capacity })
        };
        for (late, value) in std::mem::take(&mut self.late).into_iter().zip(values) {
            let workgroups = match late {
                Late::Length { name, word, capacity, scale } => {
                    let subject = || format!("`{name}` of {kernel}");
                    result = result.and(overflow(&subject, value[0], capacity));
                    self.arguments[word] = value[0].min(capacity) * scale;
                    continue;
                }
                Late::Threads { capacity } => {
                    let subject = || format!("the list that sizes {kernel}");
                    result = result.and(overflow(&subject, value[0], capacity));
                    [u64::from(value[0].min(capacity)).div_ceil(kernel.workgroup_threads()), 1, 1]
                }
                Late::Workgroups => {
                    std::array::from_fn(
                        |axis| if axis < self.rank { value[axis].into() } else { 1 },
                    )
                }
            };
            let checked = kernel.check_grid(workgroups, self.rank, most_per_axis);
            self.set_workgroups(*checked.as_ref().unwrap_or(&Workgroups::NONE));
            result = result.and(checked.map(drop));
        }
        result.and_then(|()| kernel.check_preconditions(&self.arguments, self.workgroups))
    }
}

impl Dispatch<'_> {
    pub(crate) fn allocations(&self) -> impl Iterator<Item = (&Allocation, bool)> {
        let bound = self.bindings.iter().map(|binding| (binding.allocation, binding.writes));
        bound.chain(self.late_sources.iter().map(|&(allocation, _)| (allocation, false)))
    }

    pub(crate) fn flow(&self) -> Flow {
        let mut flow = Flow::new();
        self.allocations().for_each(|(allocation, writes)| flow.touch(&allocation.marks, writes));
        flow
    }
}
