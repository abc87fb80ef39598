//! Subgroup operations. A subgroup is a run of consecutive local indices.

use super::registers::{Active, Registers, Results};
use crate::code::{Collective, Pair, Reg};

/// What a shuffle gets from a thread that is not running. WGSL leaves it open, and zero would hide
/// mistakes.
const INDETERMINATE: u64 = 0x7fde_adbe_7fde_adbe;

/// Splits ascending local indices by subgroup. The size is a power of two.
pub(super) fn subgroups(lanes: &[u32], size: u32) -> impl Iterator<Item = &[u32]> {
    let mut rest = lanes;
    std::iter::from_fn(move || {
        let last = *rest.first()? | (size - 1);
        let (mut count, most) = (1, rest.len());
        while count < most && rest[count] <= last {
            count += 1;
        }
        rest.split_off(..count)
    })
}

impl Registers {
    pub fn collective(
        &mut self,
        collective: Collective,
        (to, value, source): (Pair, Pair, Reg),
        size: u32,
        active: &Active<'_>,
    ) {
        let mut results = Results::take(self, to, active);
        for lanes in subgroups(active.lanes, size) {
            let (first, count) = (lanes[0] & !(size - 1), lanes.len());
            let mut total = 0;
            let mut i = 0;
            while i < count {
                let lane = lanes[i] as usize;
                let (own, before) = (self.get_pair(value, lane), total);
                total = match collective {
                    Collective::Ballot(word) if (lanes[i] - first) / 32 == word => {
                        total | own << ((lanes[i] - first) % 32)
                    }
                    Collective::Ballot(_) => total,
                    Collective::Shuffle => {
                        let index = self.get(source, lane);
                        let running = index < size
                            && (count == size as usize
                                || lanes.binary_search(&(first + index)).is_ok());
                        match running {
                            true => self.get_pair(value, (first + index) as usize),
                            false => INDETERMINATE,
                        }
                    }
                    _ if i == 0 => own,
                    Collective::BroadcastFirst => total,
                    Collective::Reduce(operation)
                    | Collective::InclusiveScan(operation)
                    | Collective::ExclusiveScan(operation, _) => operation.apply(total, own, 0),
                };
                match collective {
                    Collective::ExclusiveScan(_, identity) if i == 0 => results.set(lane, identity),
                    Collective::ExclusiveScan(..) => results.set(lane, before),
                    _ => results.set(lane, total),
                }
                i += 1;
            }
            if let Collective::Reduce(_) | Collective::Ballot(_) = collective {
                while i > 0 {
                    i -= 1;
                    results.set(lanes[i] as usize, total);
                }
            }
        }
        results.put(self);
    }
}
