//! Finds out whether the device's subgroups are consecutive runs of `local_index`, which WGSL does
//! not promise.

use std::sync::Mutex;

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use wgpu::{BufferUsages, MapMode};

use super::Hardware;
use crate::Error;
use crate::kernel::LaneOrder;
use crate::platform::{IS_BROWSER, SUBGROUP_DIRECTIVES};
use crate::sync::{Patience, lock};

const SUBJECT: &str = "the test of the device's subgroups";
const WORKGROUPS: u32 = 4;

/// By the workgroup's shape.
#[derive(Default)]
pub(super) struct Verdicts(Mutex<HashMap<[u32; 3], Verdict>>);

#[derive(Clone, Copy)]
pub(super) struct Verdict {
    pub order: LaneOrder,
    /// The size that the device chose, if it ran the probe.
    pub size: Option<u32>,
}

impl Verdict {
    const UNKNOWN: Self = Self { order: LaneOrder::Any, size: None };
}

/// `Seat` of `lanes.wgsl`.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Seat {
    size: u32,
    count: u32,
    lane: u32,
    subgroup: u32,
    in_first_lane: u32,
    in_own_lane: u32,
}

impl Seat {
    fn in_order(index: u32, threads: u32, size: u32) -> Self {
        let (count, lane, subgroup) = (threads.div_ceil(size), index % size, index / size);
        Self { size, count, lane, subgroup, in_first_lane: index - lane, in_own_lane: index }
    }
}

/// Judges the seats of whole workgroups, each by local index.
fn judge(seats: &[Seat], threads: u32) -> LaneOrder {
    let size = seats.first().map_or(0, |seat| seat.size);
    if !size.is_power_of_two() || !(4..=128).contains(&size) {
        return LaneOrder::Any;
    }
    let verdict = |(&seat, index)| match Seat::in_order(index, threads, size) {
        right if seat == right => LaneOrder::Counted,
        right if Seat { count: right.count, ..seat } == right => LaneOrder::Consecutive,
        _ => LaneOrder::Any,
    };
    seats.iter().zip((0..threads).cycle()).map(verdict).fold(LaneOrder::Counted, LaneOrder::min)
}

fn source([x, y, z]: [u32; 3], scrambled: bool) -> String {
    // wgpu has these two inputs only in 1-D workgroups. Elsewhere the shuffles alone show the order.
    let (inputs, place) = match [y, z] {
        [1, 1] => (
            "@builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_id) subgroup: u32",
            "lane, subgroup",
        ),
        _ => ("", "index % size, index / size"),
    };
    let body = include_str!("lanes.wgsl");
    format!(
        "{SUBGROUP_DIRECTIVES}{body}
        const SHAPE = vec3<u32>({x}, {y}, {z});
        const SCRAMBLED = {scrambled};
        @compute @workgroup_size({x}, {y}, {z})
        fn main(
            @builtin(workgroup_id) workgroup: vec3<u32>,
            @builtin(local_invocation_index) index: u32,
            @builtin(subgroup_size) size: u32,
            @builtin(num_subgroups) count: u32,
            {inputs}
        ) {{
            tell(workgroup.x, index, size, count, {place});
        }}"
    )
}

impl Hardware {
    /// The first call for a shape waits for the device. It holds no lock meanwhile, and touches
    /// neither the batch nor an encoder of the application's.
    pub(super) fn lanes(&self, shape: [u32; 3]) -> Result<Verdict, Error> {
        if let Some(&verdict) = lock(&self.lanes.0).get(&shape) {
            return Ok(verdict);
        }
        if IS_BROWSER {
            let size = lock(&self.lanes.0).get(&[64, 1, 1]).and_then(|usual| usual.size);
            return Ok(Verdict { size, ..Verdict::UNKNOWN });
        }
        pollster::block_on(self.find_lanes(shape, Patience::Block))
    }

    /// A launch cannot wait in a browser, so there the order is unknown for other shapes.
    pub(crate) async fn probe_usual_shapes(&self) -> Result<(), Error> {
        for threads in [32, 64, 128, 256] {
            self.find_lanes([threads, 1, 1], Patience::Suspend).await?;
        }
        Ok(())
    }

    async fn find_lanes(&self, shape: [u32; 3], patience: Patience) -> Result<Verdict, Error> {
        self.common.count_check();
        let verdict = match self.probe(shape, patience).await {
            Ok(seats) => Verdict {
                order: judge(&seats, shape.iter().product()),
                size: seats.first().map(|seat| seat.size),
            },
            // A device that refuses the probe may still run a variant that does not need it.
            Err(Error::Backend { .. }) => Verdict::UNKNOWN,
            Err(error) => return Err(error),
        };
        Ok(*lock(&self.lanes.0).entry(shape).or_insert(verdict))
    }

    async fn probe(&self, shape: [u32; 3], patience: Patience) -> Result<Vec<Seat>, Error> {
        let pipeline = self.compile_helper(&source(shape, self.common.scrambled_lanes))?;
        let threads = WORKGROUPS * shape.iter().product::<u32>();
        let bytes = u64::from(threads) * size_of::<Seat>() as u64;
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
        let seats = self.raw_buffer(&SUBJECT, bytes, usage)?;
        let staging = self.staging(MapMode::Read, bytes)?;
        let submission = self.guard(&SUBJECT, || {
            let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &pipeline.layout,
                entries: &[wgpu::BindGroupEntry {
                    binding: 0,
                    resource: seats.as_entire_binding(),
                }],
            });
            let mut encoder = self.device.create_command_encoder(&Default::default());
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline.raw);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups(WORKGROUPS, 1, 1);
            drop(pass);
            encoder.copy_buffer_to_buffer(&seats, 0, &staging.buffer, 0, bytes);
            staging.map_after(&encoder);
            self.queue.submit([encoder.finish()])
        })?;
        self.wait_for(&staging.signal, &self.accepted(submission)?, patience).await?;
        self.scopes.first_error().await?;
        let contents = staging.contents().map_err(|_| self.lose())?;
        let seats = bytemuck::pod_collect_to_vec(&contents[..bytes as usize]);
        drop(contents);
        self.staging.put(staging);
        Ok(seats)
    }
}

#[cfg(test)]
mod tests {
    use super::{LaneOrder, Seat, judge};

    fn two_workgroups(threads: u32, size: u32) -> Vec<Seat> {
        (0..2 * threads).map(|index| Seat::in_order(index % threads, threads, size)).collect()
    }

    #[test]
    fn consecutive_runs_pass_at_every_size() {
        for size in [4, 8, 16, 32, 64, 128] {
            for threads in [1, 7, 64, 100, 1024] {
                assert_eq!(judge(&two_workgroups(threads, size), threads), LaneOrder::Counted);
            }
        }
    }

    #[test]
    fn one_wrong_word_fails() {
        let right = two_workgroups(20, 8);
        for word in 0..size_of_val(&right[..]) / 4 {
            let mut seats = right.clone();
            bytemuck::cast_slice_mut::<_, u32>(&mut seats)[word] ^= 1;
            let expected = if word % 6 == 1 { LaneOrder::Consecutive } else { LaneOrder::Any };
            assert_eq!(judge(&seats, 20), expected, "word {word}");
        }
    }

    #[test]
    fn other_layouts_fail() {
        let dealt_in_turn = |index: u32| {
            let (lane, subgroup) = (index / 2, index % 2);
            let (in_first_lane, in_own_lane) = (subgroup, index % 8 * 2 + subgroup);
            Seat { size: 8, count: 2, lane, subgroup, in_first_lane, in_own_lane }
        };
        assert_eq!(judge(&(0..16).map(dealt_in_turn).collect::<Vec<_>>(), 16), LaneOrder::Any);
        let half_full = two_workgroups(16, 8).into_iter().map(|seat| Seat { size: 16, ..seat });
        assert_eq!(judge(&half_full.collect::<Vec<_>>(), 16), LaneOrder::Any);
        for size in [1, 12, 256] {
            assert_eq!(judge(&two_workgroups(16, size), 16), LaneOrder::Any);
        }
        let never_ran = [bytemuck::Zeroable::zeroed(); 16];
        assert_eq!(judge(&never_ran, 16), LaneOrder::Any);
    }
}
