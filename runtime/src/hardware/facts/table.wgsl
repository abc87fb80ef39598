// What the shaders that check a fact have in common. `SIZE`, the bytes in an entry, is put before it.

struct Job {
    // The run of entries, in `table`.
    first: u32,
    len: u32,
    // Where `status` has a length that only the device knew, or 0.
    late_len: u32,
    // Where the check's answer goes, in `status`: the complement of the first wrong index, or 0.
    check: u32,
    // Where the gate tells the host why it held a launch back, in `status`.
    record: u32,
    // Flipping these bits puts entries in unsigned order.
    sign_low: u32,
    sign_high: u32,
    // Whether an entry is wrong unless it is from 0 to 2^31 - 1.
    narrowed: u32,
    // Whether one value may repeat, and its bits.
    has_except: u32,
    except_low: u32,
    except_high: u32,
    // For `distinct.wgsl`, which explains them. The other shaders have no `slots`.
    stage: u32,
    bits: u32,
    slots: u32,
    round: u32,
    rounds: u32,
}

@group(0) @binding(0) var<storage, read_write> given: Job;
@group(0) @binding(1) var<storage, read> table: array<u32>;
@group(0) @binding(2) var<storage, read_write> status: array<atomic<u32>>;

const THREADS = 256u;

var<private> job: Job;

fn begin() {
    job = given;
    if job.late_len != 0u {
        job.len = min(job.len, atomicLoad(&status[job.late_len]));
    }
}

// The low and the high word of an entry.
fn entry(index: u32) -> vec2<u32> {
    let at = job.first + index;
    if SIZE == 8u {
        return vec2(table[2u * at], table[2u * at + 1u]);
    }
    const IN_WORD = max(4u / SIZE, 1u);
    const BITS = 32u / IN_WORD;
    return vec2((table[at / IN_WORD] >> (at % IN_WORD * BITS)) & (0xffffffffu >> (32u - BITS)), 0u);
}

fn is_too_wide(value: vec2<u32>) -> bool {
    return job.narrowed != 0u && (value.y | (value.x & (job.sign_low | 0x80000000u))) != 0u;
}

fn blame(index: u32) {
    atomicMax(&status[job.check], ~index);
}
