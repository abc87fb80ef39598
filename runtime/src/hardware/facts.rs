//! Has the device check the facts about a launch's buffers, and hold the kernel back if one is false.
//!
//! A check reads the buffer, and leaves its answer in the status buffer. A gate then empties the
//! launch's grid if need be. Later launches in the batch share that answer, and once the receipt has
//! brought it to the host, a true fact costs nothing.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use laneguard_interface::status::RECORD_WORDS;

use super::Hardware;
use super::batch::{Batch, GridAt};
use super::pipeline::window;
use crate::Error;
use crate::kernel::{Fact, Kernel};
use crate::launch::dispatch::Dispatch;
use crate::launch::facts::{Breach, Doubt};

/// Eight for each thread of a workgroup, unless the device's grid is too small for that.
const WORDS_PER_WORKGROUP: u32 = 8 * 128;

/// `Job` of `gate.wgsl`. The fields are explained there.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct GateJob {
    first: u32,
    len: u32,
    true_for: u32,
    check: u32,
    late_len: u32,
    record: u32,
}

/// A fact that a launch waited on.
pub(super) struct Gate {
    doubt: Doubt,
    /// The record of the check, unless the host had the answer already.
    check: Option<u32>,
    record: u32,
}

impl Gate {
    /// Remembers what the check found, and returns the error if it held the kernel back.
    pub(super) fn judge<'a>(
        &self,
        kernel: &Kernel,
        record: impl Fn(u32) -> &'a [u32],
    ) -> Option<Error> {
        if let Some(check) = self.check {
            let len = self.doubt.words.len() as u32;
            self.doubt.finding.true_for.get_or_init(|| len - record(check)[0]);
        }
        // One word alone breaks no fact, so the index is never 0.
        let &[index @ 1..=u32::MAX, value, previous] = record(self.record).first_chunk()? else {
            return None;
        };
        Some(self.doubt.error(kernel, Breach { index, value, previous }))
    }
}

impl Hardware {
    /// Puts a gate before a launch for each fact in doubt, which moves its `grid` to the arena.
    /// The launch's late numbers, if it has any, are in the records from `late_records`.
    pub(super) fn add_gates(
        &self,
        batch: &mut Batch,
        dispatch: &Dispatch<'_>,
        late_records: u32,
        grid: &mut GridAt,
    ) -> Result<Vec<Gate>, Error> {
        let add = |doubt: Doubt| {
            let fixtures = self.fixtures()?;
            let pipeline = self.helper(&self.helpers.gate, include_str!("gate.wgsl"))?;
            let binding = &dispatch.bindings[doubt.binding];
            let table = window(binding.allocation.buffer(), binding.offset, binding.size);
            let len = doubt.words.len() as u32;
            let (true_for, check) = match doubt.finding.true_for.get() {
                Some(&known) => (known, None),
                None => (len, Some(self.add_check(batch, &doubt, table.clone())?)),
            };
            let grid_at = match *grid {
                GridAt::Host(counts) => batch.put(bytemuck::bytes_of(&counts), self.alignment()),
                GridAt::Arena(at) => at,
            };
            *grid = GridAt::Arena(grid_at);
            let late = doubt.late_length(&dispatch.plan.late);
            let job = GateJob {
                first: doubt.words.start,
                len,
                true_for,
                check: check.unwrap_or(0),
                late_len: late.map_or(0, |n| late_records + n as u32 * RECORD_WORDS),
                record: batch.reserve_records(1),
            };
            let at = batch.put(bytemuck::bytes_of(&job), self.alignment());
            let resources = [
                window(&fixtures.arena, at.into(), size_of::<GateJob>() as u64),
                table,
                fixtures.status.as_entire_binding(),
                window(&fixtures.arena, grid_at.into(), size_of::<[u32; 3]>() as u64),
            ];
            self.run_helper(batch, pipeline, resources, 1)?;
            Ok(Gate { doubt, check, record: job.record })
        };
        dispatch.doubts().into_iter().map(add).collect()
    }

    /// Checks a fact, unless this batch does already. Returns the record that gets the answer.
    fn add_check(
        &self,
        batch: &mut Batch,
        doubt: &Doubt,
        table: wgpu::BindingResource<'_>,
    ) -> Result<u32, Error> {
        let mut checks = batch.checks.iter();
        if let Some(&(_, record)) = checks.find(|(other, _)| Arc::ptr_eq(other, &doubt.finding)) {
            return Ok(record);
        }
        let pipeline = match doubt.fact {
            Fact::Sorted => self.helper(&self.helpers.sorted, include_str!("sorted.wgsl"))?,
        };
        let (fixtures, record) = (self.fixtures()?, batch.reserve_records(1));
        let len = doubt.words.len() as u32;
        let job = [doubt.words.start, len, record];
        let at = batch.put(bytemuck::bytes_of(&job), self.alignment());
        let job = window(&fixtures.arena, at.into(), size_of_val(&job) as u64);
        let most = self.common.limits.max_compute_workgroups_per_dimension;
        let resources = [job, table, fixtures.status.as_entire_binding()];
        self.run_helper(batch, pipeline, resources, len.div_ceil(WORDS_PER_WORKGROUP).min(most))?;
        batch.checks.push((doubt.finding.clone(), record));
        self.common.count_check();
        Ok(record)
    }
}
