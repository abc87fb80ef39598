//! Has the device check the facts about a launch's buffers, and hold the kernel back if one is false.
//!
//! A check reads the buffer, and leaves its answer in the status buffer. A gate then empties the
//! launch's grid if need be. Later launches in the batch share that answer, and once the receipt has
//! brought it to the host, a true fact costs nothing.

use std::sync::{Arc, OnceLock};

use bytemuck::{Pod, Zeroable};
use laneguard_interface::status::RECORD_WORDS;

use super::Hardware;
use super::batch::{Batch, GridAt};
use super::pipeline::{Pipeline, window};
use crate::kernel::{Fact, Kernel};
use crate::launch::dispatch::Dispatch;
use crate::launch::facts::{Breach, Doubt, Entry};
use crate::memory::Allocation;
use crate::{Error, Gpu};

/// Eight for each thread, until the grid is as large as a device can run at once.
const ENTRIES_PER_WORKGROUP: u32 = 8 * 256;
const MOST_WORKGROUPS: u32 = 4096;

/// `distinct.wgsl` spreads each run of this many values over 32 words.
const FEWEST_BITS: u64 = 1024;

#[derive(Clone, Copy)]
enum Shader {
    Sorted,
    Distinct,
    Gate,
}

/// Each [`Shader`] for each size of entry.
pub(super) type Shaders = [[OnceLock<Arc<Pipeline>>; 4]; 3];

/// The stages of `distinct.wgsl`, numbered as there.
#[derive(Clone, Copy)]
enum Stage {
    ClearBits,
    SetBits,
    ClearSlots,
    Insert,
}

/// `Job` of `table.wgsl`. The fields are explained there.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Job {
    first: u32,
    len: u32,
    late_len: u32,
    check: u32,
    record: u32,
    sign: [u32; 2],
    narrowed: u32,
    has_except: u32,
    except: [u32; 2],
    stage: u32,
    bits: u32,
    slots: u32,
    round: u32,
    rounds: u32,
}

/// A doubt, with all that its check needs.
pub(super) struct Check {
    doubt: Doubt,
    job: Job,
    pub scratch: Option<Arc<Allocation>>,
}

/// A fact that a launch waited on.
pub(super) struct Gate {
    doubt: Doubt,
    check: u32,
    record: u32,
}

impl Check {
    pub(super) fn new(gpu: &Gpu, dispatch: &Dispatch<'_>, doubt: Doubt) -> Result<Self, Error> {
        let (claim, len) = (doubt.claim, doubt.entries.len() as u64);
        let halves = |bits: u64| [bits as u32, (bits >> 32) as u32];
        let job = Job {
            first: doubt.entries.start,
            len: len as u32,
            sign: halves(u64::from(claim.signed) << (8 * claim.size - 1)),
            narrowed: claim.narrowed.into(),
            ..Job::default()
        };
        let Fact::Distinct { except } = claim.fact else {
            return Ok(Self { doubt, job, scratch: None });
        };
        let most_values = len.min(1u64.checked_shl(8 * claim.size).unwrap_or(u64::MAX));
        let wanted = (2 * most_values).max(FEWEST_BITS / 32);
        let slots =
            wanted.min(gpu.limits().max_storage_buffer_binding_size / 4).min(u32::MAX.into());
        // Values that index a buffer get a bit each, if the slots have room for that many.
        let longest = dispatch.longest_buffer().max(len).next_power_of_two();
        let bits = longest.clamp(FEWEST_BITS, (1 << (32 * slots).ilog2()).min(1 << 31));
        let job = Job {
            has_except: except.is_some().into(),
            except: halves(except.unwrap_or(0) as u64 & u64::MAX >> (64 - 8 * claim.size)),
            bits: bits as u32,
            slots: slots as u32,
            rounds: wanted.div_ceil(slots) as u32,
            ..job
        };
        let subject = format_args!("checking `{}` of {}", doubt.name, dispatch.plan.kernel);
        let scratch = Some(gpu.allocate_words(&subject, slots)?);
        Ok(Self { doubt, job, scratch })
    }
}

impl Gate {
    /// Remembers what the check found, and returns the error if it held the kernel back.
    pub(super) fn judge<'a>(
        &self,
        kernel: &Kernel,
        record: impl Fn(u32) -> &'a [u32],
    ) -> Option<Error> {
        if record(self.check)[0] == 0 {
            self.doubt.finding.confirm();
        }
        let (_, told) = record(self.record).split_first().filter(|it| *it.0 != 0)?;
        let [wrong, earlier] = [0, 3].map(|at| Entry {
            index: told[at],
            bits: u64::from(told[at + 1]) | u64::from(told[at + 2]) << 32,
        });
        Some(self.doubt.error(kernel, Breach { wrong, earlier }))
    }
}

impl Hardware {
    /// Puts a gate before a launch, which moves its `grid` to the arena. The fact is checked first,
    /// unless this batch does that already. The launch's late numbers, if it has any, are in the
    /// records from `late_records`.
    pub(super) fn add_gate(
        &self,
        batch: &mut Batch,
        (dispatch, late_records): (&Dispatch<'_>, u32),
        Check { doubt, job, scratch }: &Check,
        grid: &mut GridAt,
    ) -> Result<Gate, Error> {
        let (fixtures, binding) = (self.fixtures()?, &dispatch.bindings[doubt.binding]);
        let most = MOST_WORKGROUPS.min(self.common.limits.max_compute_workgroups_per_dimension);
        let all = job.len.div_ceil(ENTRIES_PER_WORKGROUP).min(most);
        let run = |batch: &mut Batch, shader, job: Job, more: Option<_>, workgroups| {
            let at = batch.put(bytemuck::bytes_of(&job), self.alignment());
            let common = [
                window(&fixtures.arena, at.into(), size_of::<Job>() as u64),
                window(binding.allocation.buffer(), binding.offset, binding.size),
                fixtures.status.as_entire_binding(),
            ];
            let pipeline = self.fact_shader(shader, doubt.claim.size)?;
            self.run_helper(batch, pipeline, common.into_iter().chain(more), workgroups)
        };
        let shared = batch.checks.iter().find(|(other, _)| Arc::ptr_eq(other, &doubt.finding));
        let shared = shared.map(|&(_, check)| check);
        let job = Job {
            late_len: doubt.late.map_or(0, |n| late_records + n as u32 * RECORD_WORDS),
            check: shared.unwrap_or_else(|| batch.reserve_records(1)),
            record: batch.reserve_records(1),
            ..*job
        };
        if shared.is_none() {
            if let Some(scratch) = scratch {
                let exact = |round| [(Stage::ClearSlots, round), (Stage::Insert, round)];
                let quick = [(Stage::ClearBits, 0), (Stage::SetBits, 0)];
                for (stage, round) in quick.into_iter().chain((0..job.rounds).flat_map(exact)) {
                    let scratch = window(scratch.buffer(), 0, 4 * u64::from(job.slots));
                    run(
                        batch,
                        Shader::Distinct,
                        Job { stage: stage as u32, round, ..job },
                        Some(scratch),
                        all,
                    )?;
                }
            } else {
                run(batch, Shader::Sorted, job, None, all)?;
            }
            batch.checks.push((doubt.finding.clone(), job.check));
            self.common.count_check();
        }
        let grid_at = match *grid {
            GridAt::Host(counts) => batch.put(bytemuck::bytes_of(&counts), self.alignment()),
            GridAt::Arena(at) => at,
        };
        *grid = GridAt::Arena(grid_at);
        let grid = window(&fixtures.arena, grid_at.into(), size_of::<[u32; 3]>() as u64);
        run(
            batch,
            Shader::Gate,
            job,
            Some(grid),
            if scratch.is_some() { all.div_ceil(32) } else { 1 },
        )?;
        Ok(Gate { doubt: doubt.clone(), check: job.check, record: job.record })
    }

    fn fact_shader(&self, shader: Shader, size: u32) -> Result<Arc<Pipeline>, Error> {
        let own = match shader {
            Shader::Sorted => include_str!("sorted.wgsl"),
            Shader::Distinct => include_str!("distinct.wgsl"),
            Shader::Gate => include_str!("gate.wgsl"),
        };
        let wgsl = format_args!("const SIZE = {size}u;\n{}{own}", include_str!("table.wgsl"));
        self.helper(&self.helpers.facts[shader as usize][size.ilog2() as usize], wgsl)
    }
}
