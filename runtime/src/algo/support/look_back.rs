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
    use core::array::from_fn;

    use laneguard::prelude::*;

    /// A few words, padded because polls of one cache line queue behind each other.
    pub type Link = [AtomicU32; 32];

    /// How many tiles are polled at once, at most.
    const WINDOW: usize = 32;
    const MOST_POLLS: u32 = 32;

    // Atomics order nothing, so each word of a link has half a word of the value under a tag of its own.
    const HALF: u32 = 0xffff;
    const SILENT: u32 = 0;
    const TILE_SUM: u32 = 1 << 16;
    const PREFIX: u32 = 2 << 16;

    // The kinds of addition, which a kernel chooses by a constant. The word 0 is each one's zero.
    pub const WRAPPING: u32 = 0;
    pub const SATURATING: u32 = 1;
    pub const FLOAT: u32 = 2;

    /// A number, by its words from the lowest on. One of two words can only wrap.
    pub type Sum<const WORDS: usize> = [u32; WORDS];

    pub fn add<const WORDS: usize>(kind: u32, a: Sum<WORDS>, b: Sum<WORDS>) -> Sum<WORDS> {
        let low = match kind {
            WRAPPING => a[0].wrapping_add(b[0]),
            SATURATING => a[0].saturating_add(b[0]),
            _ => (f32::from_bits(a[0]) + f32::from_bits(b[0])).to_bits(),
        };
        from_fn(|k| {
            if k == 0 { low } else { a[k].wrapping_add(b[k]).wrapping_add((low < b[0]) as u32) }
        })
    }

    /// The sum over the lanes of the subgroup before this one.
    fn sum_lower_lanes<const WORDS: usize>(t: Thread, kind: u32, words: Sum<WORDS>) -> Sum<WORDS> {
        if kind == FLOAT {
            return [t.subgroup_exclusive_sum(f32::from_bits(words[0])).to_bits(); WORDS];
        } else if kind == WRAPPING && WORDS == 1 {
            return [t.subgroup_exclusive_sum(words[0]); WORDS];
        }
        let low = t.subgroup_exclusive_sum(words[0] & HALF);
        let high = t.subgroup_exclusive_sum(words[0] >> 16) + (low >> 16);
        from_fn(|k| match k {
            0 if kind == SATURATING && high > HALF => u32::MAX,
            0 => (high << 16) | (low & HALF),
            _ => t.subgroup_exclusive_sum(words[k]).wrapping_add(high >> 16),
        })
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

    fn publish<const WORDS: usize>(
        t: Thread,
        links: &[Link],
        tile: usize,
        tag: u32,
        value: Sum<WORDS>,
    ) {
        if t.local_index() == 0
            && let Some(link) = links.get(tile + 1)
        {
            #[unroll]
            for k in 0..WORDS {
                link[2 * k].store(tag | (value[k] & HALF));
                link[2 * k + 1].store(tag | (value[k] >> 16));
            }
        }
    }

    /// Tells later tiles the sum of this one.
    pub fn announce_words<const WORDS: usize>(
        t: Thread,
        links: &[Link],
        tile: usize,
        sum: Sum<WORDS>,
    ) {
        publish(t, links, tile, TILE_SUM, sum);
    }

    /// `announce_words`, for a sum of one word.
    pub fn announce(t: Thread, links: &[Link], tile: usize, sum: u32) {
        announce_words(t, links, tile, [sum]);
    }

    /// Consecutive tiles, going back: the tag of the last plus the number that are not silent, and
    /// the sum of those.
    type Run<const WORDS: usize> = (u32, Sum<WORDS>);

    fn poll<const WORDS: usize>(link: &Link) -> Run<WORDS> {
        let mut run = (SILENT, [0; WORDS]);
        for _ in 0..MOST_POLLS {
            #[laneguard::allow(
                unordered_atomic,
                reason = "the halves count only if their tags match"
            )]
            let halves: [[u32; 2]; WORDS] =
                from_fn(|k| [link[2 * k].load(), link[2 * k + 1].load()]);
            let tag = halves[0][0] & !HALF;
            let strays = halves.iter().fold(0, |any, [low, high]| any | (low ^ tag) | (high ^ tag));
            if tag != SILENT && strays & !HALF == 0 {
                run = (tag + 1, halves.map(|[low, high]| (high << 16) | (low & HALF)));
                break;
            }
        }
        run
    }

    /// The run that goes back from tile `end - 1` until a tile is silent or has its prefix.
    fn poll_window<const WORDS: usize>(
        t: Thread,
        links: &[Link],
        end: usize,
        kind: u32,
    ) -> Run<WORDS> {
        let window = if t.has_ordered_subgroups() { t.subgroup_size().min(WINDOW) } else { WINDOW };
        let mut run = (TILE_SUM, [0; WORDS]);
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
    pub fn look_back_words<const WORDS: usize>(
        t: Thread,
        links: &[Link],
        tile: usize,
        sum: Sum<WORDS>,
        kind: u32,
        recount: impl Fn(usize) -> Sum<WORDS>,
    ) -> Sum<WORDS> {
        let (mut before, mut remaining) = ([0; WORDS], tile);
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

    /// `look_back_words`, for a sum of one word.
    pub fn look_back(
        t: Thread,
        links: &[Link],
        tile: usize,
        sum: u32,
        kind: u32,
        recount: impl Fn(usize) -> u32,
    ) -> u32 {
        look_back_words(t, links, tile, [sum], kind, |other| [recount(other)])[0]
    }
}
