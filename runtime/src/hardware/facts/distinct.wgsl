// Finds the first entry that repeats an earlier one.
//
// Each value first sets one of `bits` bits. If none was set twice the values differ, which settles
// most tables while touching little memory. Otherwise the indices go into a hash table of `slots`
// words. If one binding cannot hold that, each of several `rounds` takes a share of the values.

const CLEAR_BITS = 0u;
const SET_BITS = 1u;
const CLEAR_SLOTS = 2u;

@group(0) @binding(3) var<storage, read_write> scratch: array<atomic<u32>>;

fn mix_bits(word: u32) -> u32 {
    var x = (word ^ (word >> 16u)) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    return x ^ (x >> 16u);
}

fn fold(value: vec2<u32>) -> u32 {
    return value.x ^ mix_bits(value.y);
}

fn is_empty(value: vec2<u32>) -> bool {
    return job.has_except != 0u && all(value == vec2(job.except_low, job.except_high));
}

// Whether the value needs a closer look. Neighbouring values go to neighbouring words, so that a
// subgroup's atomics do not queue for one.
fn set_bit(index: u32, value: vec2<u32>) -> u32 {
    if index >= job.len || is_empty(value) {
        return 0u;
    }
    let place = fold(value) & (job.bits - 1u);
    let bit = 1u << ((place >> 5u) & 31u);
    return (atomicOr(&scratch[((place >> 10u) << 5u) | (place & 31u)], bit) & bit) | u32(is_too_wide(value));
}

// A slot keeps the least index of its value, plus one. Of any two that meet, the later is a repeat.
fn insert(index: u32) {
    let value = entry(index);
    let hash = mix_bits(fold(value));
    if is_too_wide(value) {
        blame(index);
    }
    if is_empty(value) || mix_bits(hash) % job.rounds != job.round {
        return;
    }
    // There are at least as many slots as values, so this ends.
    var slot = hash % job.slots;
    loop {
        let outcome = atomicCompareExchangeWeak(&scratch[slot], 0u, index + 1u);
        if outcome.exchanged {
            break;
        }
        if outcome.old_value != 0u {
            if all(entry(outcome.old_value - 1u) == value) {
                blame(max(atomicMin(&scratch[slot], index + 1u) - 1u, index));
                break;
            }
            slot = (slot + 1u) % job.slots;
        }
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>) {
    begin();
    let step = grid.x * THREADS;
    let doubt = job.check + 1u;
    if job.stage == SET_BITS {
        for (var first = id.x; first < job.len; first += 4u * step) {
            let at = first + vec4(0u, 1u, 2u, 3u) * step;
            let within = min(at, vec4(job.len - 1u));
            let a = entry(within.x);
            let b = entry(within.y);
            let c = entry(within.z);
            let d = entry(within.w);
            if (set_bit(at.x, a) | set_bit(at.y, b) | set_bit(at.z, c) | set_bit(at.w, d)) != 0u {
                atomicStore(&status[doubt], 1u);
                return;
            }
        }
    } else if job.stage != CLEAR_BITS && atomicLoad(&status[doubt]) == 0u {
        return;
    } else if job.stage == CLEAR_BITS || job.stage == CLEAR_SLOTS {
        let words = select(job.slots, job.bits / 32u, job.stage == CLEAR_BITS);
        for (var word = id.x; word < words; word += step) {
            atomicStore(&scratch[word], 0u);
        }
    } else {
        // Nothing after a repeat that is already known can be the first.
        for (var index = id.x; index < min(job.len, ~atomicLoad(&status[job.check])); index += step) {
            insert(index);
        }
    }
}
