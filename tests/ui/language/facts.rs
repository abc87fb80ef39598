use laneguard::prelude::*;

#[kernel(workgroup_size = 64)]
fn written(_t: Thread, #[sorted] _table: &mut [u32]) {} //~ take the table by `&`

#[kernel(workgroup_size = 64)]
fn floats(_t: Thread, #[sorted] _table: &[f32]) {} //~ a slice of integers

#[kernel(workgroup_size = 64)]
fn number(_t: Thread, #[distinct] _count: u32) {} //~ a slice of integers

#[kernel(workgroup_size = 64)]
fn unknown_option(_t: Thread, #[distinct(but = 0)] _table: &[u32]) {} //~ marks empty entries

#[kernel(workgroup_size = 64)]
fn empty_out_of_range(_t: Thread, #[distinct(except = -1)] _table: &[u32]) {} //~ u32

#[gpu]
mod helpers {
    #[kernel(workgroup_size = 1, workgroups = 1)]
    pub fn copy(_t: laneguard::Thread, table: &[u32], out: &mut u32) {
        *out = first(table);
    }

    pub fn first(#[sorted] table: &[u32]) -> u32 { //~ kernel
        table[0]
    }
}
