//! Settles accesses within a workgroup by listing what each lane touches.
//!
//! **Sound** because both threads add the same number to the part that is listed, so their indices
//! are equal only if those parts are. Ignoring an index or a guard only makes more lanes collide.

use super::Prover;
use super::family::{Outline, outline};
use super::query::Sharing;
use crate::trace::{AccessId, Input, Term, Trace};

/// One index of an access, as `rest + lane + constant`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct SplitIndex {
    pub rest: Term,
    pub outline: Outline,
    /// The part that depends on the lane alone.
    pub lane: Term,
    pub constant: u32,
}

impl Trace {
    pub(super) fn split_index(&mut self, index: Term) -> SplitIndex {
        let sum = self.terms.sum(index);
        let (lane, rest): (Vec<_>, Vec<_>) =
            sum.parts.iter().partition(|part| self.terms[part.0].input == Input::Lane);
        let rest = self.terms.add_up(&rest, 0);
        SplitIndex {
            rest,
            outline: outline(&self.terms, rest),
            lane: self.terms.add_up(&lane, 0),
            constant: sum.constant,
        }
    }
}

const EMPTY: u32 = u32::MAX;
const SEVERAL: u32 = u32::MAX - 1;

impl Prover<'_> {
    /// Whether no location is touched by one lane in `a` and another in `b`. An index whose `rest`
    /// may differ between two members or between the threads is ignored.
    pub(super) fn footprints_disjoint(
        &mut self,
        a: &[AccessId],
        b: &[AccessId],
        sharing: Sharing,
    ) -> bool {
        let (x, y) = (&self.split_indices[a[0]], &self.split_indices[b[0]]);
        let comparable = |&at: &usize| {
            a.iter().chain(b).all(|&id| self.split_indices[id][at].rest == x[at].rest)
                && sharing.covers(&self.trace.terms, x[at].rest)
        };
        let axes: Vec<usize> = (0..x.len().min(y.len())).filter(comparable).collect();
        let (a, b) =
            (self.touches(a, &axes), if a == b { None } else { Some(self.touches(b, &axes)) });
        self.steps += (a.len() + b.as_ref().map_or(0, Vec::len)) / 16;
        let mask = (2 * a.len()).next_power_of_two() - 1;
        let mut table = vec![(0u64, EMPTY); mask + 1];
        let table = &mut table[..];
        for (touches, inserting) in [(&a[..], true), (b.as_deref().unwrap_or(&[]), false)] {
            let mut at = 0;
            while at < touches.len() {
                let (key, lane) = touches[at];
                let mut slot = (key >> 40) as usize & mask;
                while table[slot].1 != EMPTY && table[slot].0 != key {
                    slot = (slot + 1) & mask;
                }
                let shared = table[slot].1 != EMPTY && table[slot].1 != lane;
                if shared && (!inserting || b.is_none()) {
                    return false;
                }
                if inserting {
                    table[slot] = (key, if shared { SEVERAL } else { lane });
                }
                at += 1;
            }
        }
        true
    }

    /// A hash of the location, for each lane of each access. Collisions only lose proofs.
    fn touches(&mut self, set: &[AccessId], axes: &[usize]) -> Vec<(u64, u32)> {
        let (mut touches, mut seen) = (Vec::new(), naga::FastHashSet::default());
        for &id in set {
            let access = &self.trace.accesses[id];
            if set.len() > 1 && !seen.insert((access.at.guards, access.index.clone())) {
                continue;
            }
            let (lanes, start) = (&*self.trace.paths.lanes(access.at.guards), touches.len());
            touches.resize(start + lanes.len(), (0, 0));
            let out = &mut touches[start..];
            for axis in std::iter::once(None)
                .chain(axes.iter().map(Some))
                .skip(usize::from(!axes.is_empty()))
            {
                let split = axis.map(|&axis| self.split_indices[id][axis]);
                let table = &*self.trace.terms.table(split.map_or(Term::ZERO, |split| split.lane));
                let (constant, mut at) = (split.map_or(0, |split| split.constant) as u64, 0);
                while at < lanes.len() {
                    let offset = (table[lanes[at] as usize] as u64 + constant) & 0xffff_ffff;
                    let key = ((out[at].0 ^ offset) + 1) as u128 * 0x9e37_79b9_7f4a_7c15;
                    out[at] = (key as u64 >> 1, lanes[at]);
                    at += 1;
                }
            }
        }
        touches
    }
}
