use laneguard::prelude::*;

// ANCHOR: kernel
#[kernel(workgroup_size = 32, workgroups = 1)]
fn fibonacci(_t: Thread, terms: &mut [u32]) {
    #[shared]
    let tickets: AtomicU32;

    let n = tickets.fetch_add(1) as usize;
    terms[n] = if n < 2 { n as u32 } else { terms[n - 2..n].iter().sum() }; //~ [ticket_order]
}
// ANCHOR_END: kernel
