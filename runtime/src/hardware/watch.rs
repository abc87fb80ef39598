//! Watches a launch for races: lays out the shadow memory of `watch.wgsl`, and reads its report.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use laneguard_interface::status::RECORD_WORDS;
use laneguard_interface::watch::{tag, untag};

use super::Hardware;
use super::batch::{Batch, Command};
use crate::kernel::{Home, Kernel, Watched};
use crate::launch::dispatch::{Late, Plan};
use crate::layout::ParameterKind;
use crate::memory::Allocation;
use crate::{AccessKind, Error, Gpu, Limit, RacingAccess};

/// The words that a shared variable's shadow gets if nothing bounds the number of workgroups.
const UNBOUNDED_WORDS: u64 = 1 << 23;

const REPORT_BYTES: u64 = 4 * RECORD_WORDS as u64;

/// `LaneguardVariable` of `watch.wgsl`. The fields are explained there.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Variable {
    first: u32,
    cells: u32,
    workgroups: u32,
    tag_bits: u32,
    across: u32,
    within: u32,
}

/// What `watch.wgsl` leaves for the host.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Report {
    has_race: u32,
    variable: u32,
    cell: u32,
    /// The thread and the tag of the earlier access, and of the later one.
    accesses: [[u32; 2]; 2],
    /// Unless it is 0, four times a variable that could not be watched, plus one of [`LACKS`].
    lack: u32,
}

/// What there were too many of.
const LACKS: [&str; 3] = ["threads", "barriers", "workgroups"];

pub(super) struct Shadow {
    pub memory: Arc<Allocation>,
    pub bytes: u64,
    variables: Vec<Variable>,
}

/// The definition of the function that a kernel announces its accesses to.
pub(super) fn routine(kernel: &Kernel, watched: &[Watched]) -> String {
    let (variables, threads, binding) =
        (watched.len(), kernel.workgroup_threads(), kernel.shadow_binding());
    format!(
        "const LANEGUARD_VARIABLES = {variables}u;\nconst LANEGUARD_THREADS = {threads}u;\n\
         const LANEGUARD_SHADOW = {binding}u;\n{}",
        include_str!("watch.wgsl")
    )
}

impl Plan {
    /// The elements or the texels at a binding, at most.
    fn extent(&self, slot: u32) -> u64 {
        let word = |offset: u32| u64::from(self.arguments[offset as usize / 4]);
        let extent =
            self.kernel.layout.parameters.iter().find_map(|parameter| match parameter.kind {
                ParameterKind::Buffer { binding, length_offset, .. } if binding == slot => {
                    Some(word(length_offset))
                }
                ParameterKind::Texture { binding, size_offset, .. } if binding == slot => {
                    Some(word(size_offset) * word(size_offset + 4) * word(size_offset + 8))
                }
                _ => None,
            });
        extent.unwrap_or(0)
    }

    fn most_workgroups(&self) -> Option<u64> {
        match self.late.iter().find(|late| late.sizes_grid()) {
            None => Some(self.workgroups.total().into()),
            Some(&Late::Threads { capacity }) => {
                Some(u64::from(capacity).div_ceil(self.kernel.workgroup_threads()))
            }
            Some(_) => self.kernel.max_workgroups.map(u64::from),
        }
    }
}

impl Shadow {
    pub(super) fn new(gpu: &Gpu, plan: &Plan, watched: &[Watched]) -> Result<Self, Error> {
        let mut words = 0u64;
        let lay_out = |&Watched { home, cells, is_read, has_barriers, sites, .. }: &Watched| {
            let arbiter = 1 + u64::from(is_read);
            let (indices, across, within) = match home {
                Home::Binding(slot) => {
                    (plan.extent(slot), arbiter, arbiter * u64::from(has_barriers))
                }
                Home::Shared { indices } => (indices.into(), 0, arbiter),
            };
            let cells = indices * u64::from(cells);
            let each = cells.saturating_mul(across + within);
            let copies = (across == 0)
                .then(|| plan.most_workgroups().unwrap_or(UNBOUNDED_WORDS / each.max(1)));
            let first = words;
            words = words.saturating_add(each.saturating_mul(copies.unwrap_or(1)));
            let tag_bits = tag(sites.len() - 1, true).ilog2() + 1;
            let [first, cells, workgroups, across, within] =
                [first, cells, copies.unwrap_or(u32::MAX.into()), across, within]
                    .map(|it| it as u32);
            Variable { first, cells, workgroups, tag_bits, across, within }
        };
        let variables: Vec<_> = watched.iter().map(lay_out).collect();
        let header = REPORT_BYTES + size_of_val(&variables[..]) as u64;
        let bytes = words.max(1).saturating_mul(4).saturating_add(header);
        let subject = format_args!("watching {} for races", plan.kernel);
        let most = gpu.limits().max_storage_buffer_binding_size.min(4 * u64::from(u32::MAX));
        Limit::BindingSize.check(subject, bytes, most)?;
        Ok(Self { memory: gpu.allocate_words(&subject, bytes / 4)?, bytes, variables })
    }

    /// Makes it ready for the launch that is added next.
    pub(super) fn reset(&self, device: &Hardware, batch: &mut Batch) -> Result<(), Error> {
        let (buffer, variables) = (self.memory.buffer(), bytemuck::cast_slice(&self.variables));
        batch.commands.push(Command::Clear { buffer: buffer.clone(), range: 0..self.bytes });
        let from = (&device.fixtures()?.arena, batch.put(variables, 4).into());
        batch.copy(from, (buffer, REPORT_BYTES), variables.len() as u64);
        Ok(())
    }

    /// Has the report of the launch just added copied to a record, and returns that.
    pub(super) fn collect(&self, device: &Hardware, batch: &mut Batch) -> Result<u32, Error> {
        let record = batch.reserve_records(1);
        let to = (&device.fixtures()?.status, 4 * u64::from(record));
        batch.copy((self.memory.buffer(), 0), to, REPORT_BYTES);
        Ok(record)
    }
}

/// The race in a report, or else what kept the launch from being watched.
pub(super) fn judge(kernel: &Kernel, watched: &[Watched], record: &[u32]) -> Option<Error> {
    let report: Report =
        bytemuck::pod_read_unaligned(&bytemuck::cast_slice(record)[..size_of::<Report>()]);
    if report.has_race == 0 {
        let lack = LACKS[(report.lack % 4).checked_sub(1)? as usize];
        let name = watched.get(report.lack as usize / 4)?.name;
        return Some(Error::unsupported(format!(
            "{kernel} ran, but with too many {lack} for all its accesses to `{name}` to be watched for \
             races; try a smaller launch, or the simulator"
        )));
    }
    let variable = watched.get(report.variable as usize)?;
    let [first, second] = report.accesses.map(|[thread, tag]| {
        let (position, writes) = untag(tag);
        let location = kernel.location(variable.sites.get(position).copied().unwrap_or(0));
        let kind = if writes { AccessKind::Write } else { AccessKind::Read };
        RacingAccess { location, thread: thread as usize, kind }
    });
    let index = (report.cell / variable.cells.max(1)) as usize;
    Some(Error::Race { kernel: kernel.name, variable: variable.name, index, first, second })
}
