use laneguard::prelude::*;

// ANCHOR: kernel
#[kernel(workgroup_size = 64)]
fn place(t: Thread, keys: &[u32], table: &mut [u32]) {
    if let Some(&key) = keys.get(t.global_index()) {
        table[key as usize % table.len()] = key; //~ [unproven_access]
    }
}
// ANCHOR_END: kernel
