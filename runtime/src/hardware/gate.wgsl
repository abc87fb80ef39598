// Empties a launch's grid if a fact about one of its buffers is false, and tells the host why.

struct Job {
    // The buffer's words, in `table`.
    first: u32,
    len: u32,
    // How many of them the fact is true of, less what a check has left at `check` in `status`.
    true_for: u32,
    check: u32,
    // Where `status` has a length that only the device knew, or 0.
    late_len: u32,
    // Where the host is told of the first wrong word: its index, its value and the one before.
    record: u32,
}

@group(0) @binding(0) var<storage, read_write> job: Job;
@group(0) @binding(1) var<storage, read> table: array<u32>;
@group(0) @binding(2) var<storage, read_write> status: array<u32>;
@group(0) @binding(3) var<storage, read_write> grid: array<u32, 3>;

@compute @workgroup_size(1)
fn main() {
    let index = job.true_for - select(0u, status[job.check], job.check != 0u);
    let len = select(job.len, min(status[job.late_len], job.len), job.late_len != 0u);
    // A launch of no threads assumes nothing.
    if index >= len || grid[0] == 0u {
        return;
    }
    grid = array(0u, 0u, 0u);
    status[job.record] = index;
    status[job.record + 1u] = table[job.first + index];
    status[job.record + 2u] = table[job.first + index - 1u];
}
