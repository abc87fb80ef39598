// Each thread tells where it stands in its subgroup. `lanes.rs` puts `SHAPE`, `SCRAMBLED` and the
// entry point after this.

struct Seat {
    size: u32,
    count: u32,
    lane: u32,
    subgroup: u32,
    // The local indices of the threads in lane 0, and in the lane that should be this thread's.
    in_first_lane: u32,
    in_own_lane: u32,
}

@group(0) @binding(0) var<storage, read_write> seats: array<Seat>;

const THREADS = SHAPE.x * SHAPE.y * SHAPE.z;

fn tell(workgroup: u32, local_index: u32, size: u32, count: u32, lane: u32, subgroup: u32) {
    let index = select(local_index, THREADS - 1u - local_index, SCRAMBLED);
    let in_first_lane = subgroupShuffle(index, 0u);
    let in_own_lane = subgroupShuffle(index, index % size);
    seats[workgroup * THREADS + index] =
        Seat(size, count, lane, subgroup, in_first_lane, in_own_lane);
}
