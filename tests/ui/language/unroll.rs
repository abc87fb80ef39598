use laneguard::prelude::*;

#[kernel(workgroup_size = 64)]
fn unknown_count(t: Thread, count: u32, total: &AtomicU32) {
    #[unroll]
    for i in 0..count { //~ this loop cannot be unrolled
        total.fetch_add(i + t.local_index() as u32);
    }
}
