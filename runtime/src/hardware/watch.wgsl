// Finds races among the accesses that a kernel announces. `LANEGUARD_VARIABLES`, `LANEGUARD_THREADS`
// and `LANEGUARD_SHADOW`, the binding, are put before it.
//
// A cell has up to two arbiters: one for threads that no barrier can order, and one for the threads of
// a workgroup between two barriers. Each is a word that only compare-exchanges change, so it sees the
// accesses in some order, and in any order one of a racing pair finds the other's mark. The word
// holds an access as `who << (tag_bits + 1) | many << tag_bits | tag`: the write if there was one, and
// otherwise a read. `many` says that a rival has read the cell too. Whoever set that bit keeps the
// rival's access in the next word, only so that a report can name it.

struct LaneguardVariable {
    // Its first word, and its cells. Shared memory has that many for each of `workgroups`.
    first: u32,
    cells: u32,
    workgroups: u32,
    tag_bits: u32,
    // The words of each arbiter, which are 0 if it is not needed.
    across: u32,
    within: u32,
}

struct LaneguardShadow {
    // As `Report` in `watch.rs`.
    report: array<atomic<u32>, 16>,
    variables: array<LaneguardVariable, LANEGUARD_VARIABLES>,
    words: array<atomic<u32>>,
}

@group(0) @binding(LANEGUARD_SHADOW) var<storage, read_write> laneguard_shadow: LaneguardShadow;

struct LaneguardVerdict {
    // The access that this one races with, or 0.
    rival: u32,
    is_read_by_many: bool,
}

// Those whose `who / team` agree are no rivals. An access whose `who` is below `oldest` is over.
fn laneguard_arbitrate(word: u32, tag_bits: u32, who: u32, tag: u32, team: u32, oldest: u32) -> LaneguardVerdict {
    let many = 1u << tag_bits;
    let mine = (who << (tag_bits + 1u)) | tag;
    let writes = (tag & 1u) != 0u;
    var verdict = LaneguardVerdict(0u, false);
    var seen = 0u;
    // A word changes only a few times between two barriers, so this ends.
    loop {
        let other = seen >> (tag_bits + 1u);
        let is_mate = other / team == who / team;
        var next = mine;
        if seen != 0u && other >= oldest {
            let was_written = (seen & 1u) != 0u;
            verdict.is_read_by_many = (seen & many) != 0u;
            if !is_mate && (writes || was_written) {
                verdict.rival = seen;
                break;
            } else if verdict.is_read_by_many && writes {
                // If the rival is not there yet, no barrier stands between this write and a mate's read.
                let kept = atomicLoad(&laneguard_shadow.words[word + 1u]);
                verdict.rival = select(seen, kept, kept != 0u);
                break;
            } else if verdict.is_read_by_many || (is_mate && (was_written || !writes)) {
                break;
            } else if !is_mate {
                next |= many;
            }
        }
        let outcome = atomicCompareExchangeWeak(&laneguard_shadow.words[word], seen, next);
        if outcome.exchanged {
            if (next & many) != 0u {
                atomicStore(&laneguard_shadow.words[word + 1u], seen);
                verdict.is_read_by_many = true;
            }
            break;
        }
        seen = outcome.old_value;
    }
    return verdict;
}

fn laneguard_watch(variable: u32, tag: u32, cell: u32, count: u32, epoch: u32, thread: u32) {
    let own = laneguard_shadow.variables[variable];
    let workgroup = thread / LANEGUARD_THREADS;
    let room = 0x80000000u >> own.tag_bits;
    var first = own.first;
    if own.across == 0u {
        first += workgroup * own.cells * own.within;
    }
    let lacks = vec3(own.across != 0u && thread >= room, epoch >= room / LANEGUARD_THREADS, workgroup >= own.workgroups);
    if any(lacks) {
        atomicStore(&laneguard_shadow.report[7], variable * 4u + select(select(3u, 2u, lacks.y), 1u, lacks.x));
        return;
    }
    for (var at = cell; at - cell < count && at < own.cells; at++) {
        let word = first + at * (own.across + own.within);
        var verdict = LaneguardVerdict(0u, false);
        var rival_thread = 0u;
        if own.across != 0u {
            verdict = laneguard_arbitrate(word, own.tag_bits, thread, tag, select(1u, LANEGUARD_THREADS, own.within != 0u), 0u);
            rival_thread = verdict.rival >> (own.tag_bits + 1u);
        }
        // Only the first workgroup to come gets this far.
        if own.within != 0u && verdict.rival == 0u && !verdict.is_read_by_many {
            let oldest = epoch * LANEGUARD_THREADS;
            verdict = laneguard_arbitrate(word + own.across, own.tag_bits, oldest + thread % LANEGUARD_THREADS, tag, 1u, oldest);
            rival_thread = workgroup * LANEGUARD_THREADS + (verdict.rival >> (own.tag_bits + 1u)) % LANEGUARD_THREADS;
        }
        if verdict.rival != 0u && atomicExchange(&laneguard_shadow.report[0], 1u) == 0u {
            atomicStore(&laneguard_shadow.report[1], variable);
            atomicStore(&laneguard_shadow.report[2], at);
            atomicStore(&laneguard_shadow.report[3], rival_thread);
            atomicStore(&laneguard_shadow.report[4], verdict.rival & ((1u << own.tag_bits) - 1u));
            atomicStore(&laneguard_shadow.report[5], thread);
            atomicStore(&laneguard_shadow.report[6], tag);
        }
    }
}
