//! Reads what a batch left for the host: its failures, its output and its times.

use std::mem::take;

use laneguard_interface::status::{FIRST_RECORD, RECORD_WORDS};

use super::batch::Launched;
use super::encode::{Encoded, Ending, Sections};
use super::recorded::Recorded;
use super::signal::Outcome;
use super::staging::Staging;
use super::{Hardware, watch};
use crate::Error;

impl Hardware {
    /// Enters a batch in the ledger, after the recorded ones that ran before it. `refusal` is why it
    /// could not be submitted, if it was not.
    pub(super) fn read_receipt(
        &self,
        mut encoded: Encoded,
        refusal: Option<Error>,
        recorded: &mut Recorded,
    ) {
        for (earlier, words) in recorded.take_finished(&encoded.snapshots) {
            self.enter(earlier, &words);
        }
        let ending = refusal.map_or(encoded.ending.as_ref().map_err(Error::clone), Err);
        let opened = ending.and_then(|Ending { signal, receipt }| {
            match (signal.outcome(), receipt.as_ref().map(Staging::contents).transpose()) {
                (Some(Outcome::Mapped), Ok(contents)) => Ok((contents, receipt.clone())),
                _ => Err(self.lose()),
            }
        });
        let (contents, receipt) = match opened {
            Ok(opened) => opened,
            // Every call reports this one.
            Err(Error::DeviceLost) => return,
            Err(error) => {
                for operation in encoded.operations {
                    self.common.ledger.enter(&operation.flow, Some(error.clone()));
                }
                return;
            }
        };
        let (uploads, snapshots) = (take(&mut encoded.uploads), take(&mut encoded.snapshots));
        self.enter(encoded, contents.as_deref().map_or(&[], bytemuck::cast_slice));
        drop(contents);
        let idle =
            uploads.into_iter().chain(receipt).chain(snapshots.into_iter().map(|it| it.copy));
        idle.for_each(|staging| self.staging.put(staging));
    }

    fn enter(&self, Encoded { operations, printer, sections, .. }: Encoded, words: &[u32]) {
        for operation in operations {
            let error = operation.launch.and_then(|launch| self.judge(launch, words, sections));
            self.common.ledger.enter(&operation.flow, error);
        }
        if let Some(kernel) = printer {
            kernel.print(&words[sections.log..]);
        }
    }

    /// Reports a launch's time, and returns its error if it failed.
    fn judge(&self, launch: Launched, receipt: &[u32], sections: Sections) -> Option<Error> {
        let record = |at: u32| &receipt[(at - FIRST_RECORD) as usize..][..RECORD_WORDS as usize];
        if let Some((audience, first)) = &launch.timing {
            let words = &receipt[sections.timestamps + *first as usize * 2..][..4];
            let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(bytemuck::cast_slice(words));
            // In integers, as a clock that counts from 1970 has more digits than an `f64`.
            let period = (f64::from(self.queue.get_timestamp_period()) * 65536.0) as u128;
            let nanoseconds = |ticks: u64| ((u128::from(ticks) * period) >> 16) as u64;
            audience.tell(launch.kernel.name, &(nanoseconds(start)..nanoseconds(end)));
        }
        let late = launch.late.and_then(|late| {
            let (mut plan, first) = *late;
            let values: Vec<[u32; 3]> = (0..plan.late.len() as u32)
                .map(|n| std::array::from_fn(|axis| record(first + n * RECORD_WORDS)[axis]))
                .collect();
            plan.resolve(&values, self.common.limits.max_compute_workgroups_per_dimension).err()
        });
        // Every gate is asked, as each has an answer to remember.
        let refusals = launch.gates.iter().map(|gate| gate.judge(launch.kernel, record));
        let refusal = refusals.fold(None, Option::or);
        let panic = launch.record.and_then(|at| launch.kernel.panic_in(record(at)));
        let seen =
            launch.watch.and_then(|(watched, at)| watch::judge(launch.kernel, watched, record(at)));
        late.or(refusal).or(Error::first_of(panic, seen))
    }
}
