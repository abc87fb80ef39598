// Empties a launch's grid if a check has found a wrong entry, and tells the host of that entry and
// of the earlier one that it offends against.

@group(0) @binding(3) var<storage, read_write> grid: array<u32, 3>;

fn tell(at: u32, index: u32) {
    let value = entry(index);
    atomicStore(&status[at], index);
    atomicStore(&status[at + 1u], value.x);
    atomicStore(&status[at + 2u], value.y);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) size: vec3<u32>) {
    begin();
    let wrong = ~atomicLoad(&status[job.check]);
    if wrong >= job.len {
        return;
    }
    if id.x == 0u {
        // A launch of no threads assumes nothing.
        atomicStore(&status[job.record], grid[0]);
        grid = array(0u, 0u, 0u);
        tell(job.record + 1u, wrong);
        if job.slots == 0u {
            tell(job.record + 4u, max(wrong, 1u) - 1u);
        }
    }
    // The first repeat has just one earlier twin.
    for (var index = id.x; job.slots != 0u && index < wrong; index += size.x * THREADS) {
        if all(entry(index) == entry(wrong)) {
            tell(job.record + 4u, index);
        }
    }
}
