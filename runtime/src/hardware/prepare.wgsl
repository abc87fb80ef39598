// Moves a number that an earlier launch left on the device into a launch's arguments and grid.
// It mirrors `Plan::resolve`, which repeats the work on the host afterwards to find any error.

const LENGTH = 0u;
const THREADS = 1u;

struct Job {
    // Out: the grid to dispatch.
    grid: array<u32, 3>,
    mode: u32,
    // The number's index in `source`, and how many words it has.
    first: u32,
    words: u32,
    capacity: u32,
    // What a length is multiplied by.
    scale: u32,
    workgroup_threads: u32,
    most_workgroups: u32,
    most_per_axis: u32,
    // Where the host is told the number, in `status`.
    record: u32,
    // Where the length or the workgroup count goes, in `after`. The grid follows the count.
    argument: u32,
    after: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> job: Job;
@group(0) @binding(1) var<storage, read> source: array<u32>;
@group(0) @binding(2) var<storage, read_write> status: array<u32>;

@compute @workgroup_size(1)
fn main() {
    // FXC cannot index a vector in a loop.
    var number = array(1u, 1u, 1u);
    for (var axis = 0u; axis < job.words; axis++) {
        number[axis] = source[job.first + axis];
        status[job.record + axis] = number[axis];
    }
    var grid = vec3(number[0], number[1], number[2]);
    if job.mode == LENGTH {
        job.after[job.argument] = min(grid.x, job.capacity) * job.scale;
        return;
    }
    if job.mode == THREADS {
        grid.x = divide_up(min(grid.x, job.capacity), job.workgroup_threads);
    }
    if any(grid == vec3(0u)) || grid.x > job.most_workgroups / grid.y / grid.z {
        return;
    }
    job.after[job.argument] = grid.x * grid.y * grid.z;
    if job.words == 1u {
        grid.y = divide_up(grid.x, job.most_per_axis);
        grid.x = divide_up(grid.x, grid.y);
    }
    if all(grid <= vec3(job.most_per_axis)) {
        job.grid = array(grid.x, grid.y, grid.z);
        job.after[job.argument + 1u] = grid.x;
        job.after[job.argument + 2u] = grid.y;
        job.after[job.argument + 3u] = grid.z;
    }
}

fn divide_up(a: u32, b: u32) -> u32 {
    return a / b + u32(a % b != 0u);
}
