use laneguard::prelude::*;

#[kernel(workgroup_size = 64)]
fn misplaced(_t: Thread, total: &AtomicU32) {
    #[unroll] //~ unroll
    total.fetch_add(1);
}
