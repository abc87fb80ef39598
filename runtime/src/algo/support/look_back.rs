//! How a tile learns the sum of all tiles before it.

use crate::memory::Request;
use crate::{Buffer, Error, Gpu, gpu};

/// The links through which `tiles` workgroups pass on their sums, with the ticket counter first.
pub fn chain_for(gpu: &Gpu, tiles: usize) -> Result<Buffer<[u32; 32]>, Error> {
    gpu.allocate_zeros(Request::of::<[u32; 32]>(tiles + 1)).map(Buffer::new)
}

/// A sum across workgroups in one pass: the Decoupled Fallback of Smith, Levien and Owens.
///
/// Each workgroup publishes its tile's sum, adds up the tiles before it back to one that knows its
/// whole prefix, and publishes its own prefix. Nothing promises that another workgroup makes
/// progress, so after a few polls it adds up a silent tile's elements itself.
///
/// Every tile has a link. They are fetched with `get` all the same, because a thread that might
/// panic carries the details in registers, which costs a compaction a tenth of its speed.
#[gpu]
pub mod chain {
    use laneguard::prelude::*;

    /// Two words, padded because polls of one cache line queue behind each other.
    pub type Link = [AtomicU32; 32];

    /// How many tiles are polled at once, at most.
    const WINDOW: usize = 32;
    const MOST_POLLS: u32 = 32;

    // Atomics order nothing, so each word of a link has half of the value under a tag of its own.
    const HALF: u32 = 0xffff;
    const SILENT: u32 = 0;
    const TILE_SUM: u32 = 1 << 16;
    const PREFIX: u32 = 2 << 16;

    // The kinds of addition, which a kernel chooses by a constant. The word 0 is each one's zero.
    pub const WRAPPING: u32 = 0;
    pub const SATURATING: u32 = 1;
    pub const FLOAT: u32 = 2;

    pub fn add(kind: u32, a: u32, b: u32) -> u32 {
        if kind == WRAPPING {
            a.wrapping_add(b)
        } else if kind == SATURATING {
            a.saturating_add(b)
        } else {
            (f32::from_bits(a) + f32::from_bits(b)).to_bits()
        }
    }

    /// The sum over the lanes of the subgroup before this one.
    fn sum_lower_lanes(t: Thread, kind: u32, word: u32) -> u32 {
        if kind == WRAPPING {
            t.subgroup_exclusive_sum(word)
        } else if kind == SATURATING {
            let low = t.subgroup_exclusive_sum(word & HALF);
            let high = t.subgroup_exclusive_sum(word >> 16) + (low >> 16);
            if high > HALF { u32::MAX } else { (high << 16) | (low & HALF) }
        } else {
            t.subgroup_exclusive_sum(f32::from_bits(word)).to_bits()
        }
    }

    /// This workgroup's tile. Tiles go out in order, so all earlier ones have been started.
    pub fn take_tile(t: Thread, links: &[Link]) -> usize {
        let mut ticket = 0;
        if t.local_index() == 0
            && let Some(counter) = links.first()
        {
            ticket = counter[0].fetch_add(1);
        }
        t.shared_broadcast(ticket) as usize
    }

    fn publish(t: Thread, links: &[Link], tile: usize, tag: u32, value: u32) {
        if t.local_index() == 0
            && let Some(link) = links.get(tile + 1)
        {
            link[0].store(tag | (value & HALF));
            link[1].store(tag | (value >> 16));
        }
    }

    /// Tells later tiles the sum of this one.
    pub fn announce(t: Thread, links: &[Link], tile: usize, sum: u32) {
        publish(t, links, tile, TILE_SUM, sum);
    }

    /// Consecutive tiles, going back: the tag of the last plus the number that are not silent, and
    /// the sum of those.
    type Run = (u32, u32);

    fn poll(link: &Link) -> Run {
        let mut run = (SILENT, 0);
        for _ in 0..MOST_POLLS {
            #[laneguard::allow(
                unordered_atomic,
                reason = "the halves count only if their tags match"
            )]
            let (low, high) = (link[0].load(), link[1].load());
            let tag = low & !HALF;
            if tag != SILENT && tag == high & !HALF {
                run = (tag + 1, (high << 16) | (low & HALF));
                break;
            }
        }
        run
    }

    /// The run that goes back from tile `end - 1` until a tile is silent or has its prefix.
    fn poll_window(t: Thread, links: &[Link], end: usize, kind: u32) -> Run {
        let window = if t.has_ordered_subgroups() { t.subgroup_size().min(WINDOW) } else { WINDOW };
        let mut run = (TILE_SUM, 0);
        if t.local_index() < end.min(window)
            && let Some(link) = links.get(end - t.local_index())
        {
            run = poll(link);
        }
        if t.has_ordered_subgroups() {
            let stops = t.subgroup_ballot(run.0 & !HALF != TILE_SUM)[0];
            let last = (stops.trailing_zeros() as usize).min(end.min(window) - 1);
            let through = add(kind, sum_lower_lanes(t, kind, run.1), run.1);
            t.shared_broadcast(t.subgroup_shuffle((run.0 + last as u32, through), last))
        } else {
            t.reduce(run, |near, far| {
                let goes_on = near.0 & !HALF == TILE_SUM;
                if goes_on { (far.0 + (near.0 & HALF), add(kind, near.1, far.1)) } else { near }
            })
        }
    }

    /// The sum of all tiles before this one, which has announced `sum`. `recount` gives this
    /// thread's share of another tile's sum.
    pub fn look_back(
        t: Thread,
        links: &[Link],
        tile: usize,
        sum: u32,
        kind: u32,
        recount: impl Fn(usize) -> u32,
    ) -> u32 {
        let (mut before, mut remaining) = (0, tile);
        while remaining > 0 {
            let (end, run_sum) = poll_window(t, links, remaining, kind);
            before = add(kind, run_sum, before);
            remaining -= (end & HALF) as usize;
            if end & !HALF == PREFIX {
                break;
            }
            if end & !HALF == SILENT {
                remaining -= 1;
                before = add(kind, t.reduce(recount(remaining), |a, b| add(kind, a, b)), before);
            }
        }
        publish(t, links, tile, PREFIX, add(kind, before, sum));
        before
    }
}
