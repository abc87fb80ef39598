// Finds the first word of a run that is less than the one before it.

struct Job {
    // The run, in `table`.
    first: u32,
    len: u32,
    // Where the answer goes, in `status`: how many words are left from that one on, or 0.
    record: u32,
}

@group(0) @binding(0) var<storage, read> job: Job;
@group(0) @binding(1) var<storage, read> table: array<u32>;
@group(0) @binding(2) var<storage, read_write> status: array<atomic<u32>>;

const THREADS = 128u;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>) {
    for (var index = id.x + 1u; index < job.len; index += grid.x * THREADS) {
        if table[job.first + index] < table[job.first + index - 1u] {
            atomicMax(&status[job.record], job.len - index);
            return;
        }
    }
}
