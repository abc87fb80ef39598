//! Reads what a batch left for the host: its failures, its output and its times.

use laneguard_interface::status::{FIRST_RECORD, RECORD_WORDS};

use super::Hardware;
use super::batch::Launched;
use super::encode::{Encoded, Ending, Sections};
use super::signal::Outcome;
use super::staging::Staging;
use crate::Error;

impl Hardware {
    /// Enters a batch in the ledger. `refusal` is why it could not be submitted, if it was not.
    pub(super) fn read_receipt(&self, encoded: Encoded, refusal: Option<Error>) {
        let Encoded { operations, uploads, printer, ending, .. } = encoded;
        let ledger = &self.common.ledger;
        let opened = refusal.map_or(ending, Err).and_then(|ending| {
            let contents = ending.receipt.as_ref().map(Staging::contents).transpose();
            match (ending.signal.outcome(), contents) {
                (Some(Outcome::Mapped), Ok(contents)) => Ok((contents, ending)),
                _ => Err(self.lose()),
            }
        });
        let (contents, Ending { receipt, sections, .. }) = match opened {
            Ok(opened) => opened,
            // Every call reports this one.
            Err(Error::DeviceLost) => return,
            Err(error) => {
                for operation in operations {
                    ledger.enter(&operation.flow, Some(error.clone()));
                }
                return;
            }
        };
        let words: &[u32] = contents.as_deref().map_or(&[], bytemuck::cast_slice);
        for operation in operations {
            let error = operation.launch.and_then(|launch| self.judge(launch, words, sections));
            ledger.enter(&operation.flow, error);
        }
        if let Some(kernel) = printer {
            kernel.print(&words[sections.log..]);
        }
        drop(contents);
        uploads.into_iter().chain(receipt).for_each(|staging| self.staging.put(staging));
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
        late.or(refusal).or_else(|| launch.kernel.panic_in(record(launch.record?)))
    }
}
