// Ranges are disjoint only in a table that is the whole of a read-only parameter.

use laneguard::prelude::*;

#[kernel(workgroup_size = 4)]
fn slice(t: Thread, table: &[Offset], out: &mut [u32]) {
    out[table.range(t.global_index())].fill(1);
}

#[kernel(workgroup_size = 4)]
fn part_of_an_array(t: Thread, table: &[Offset; 9], out: &mut [u32]) {
    out[table[4..].range(t.global_index())].fill(1);
}

#[kernel(workgroup_size = 2)]
fn row(t: Thread, tables: &[[Offset; 5]], out: &mut [u32]) {
    out[tables[t.workgroup_index()].range(t.global_index())].fill(1); //~ [unproven_access]
}

#[kernel(workgroup_size = 4)]
fn first_row(t: Thread, tables: &[[Offset; 5]], out: &mut [u32]) {
    out[tables[0].range(t.global_index())].fill(1); //~ [unproven_access]
}

#[kernel(workgroup_size = 4)]
fn writable(t: Thread, table: &mut [Offset], out: &mut [u32]) {
    out[table.range(t.global_index())].fill(1); //~ [unproven_access]
}

#[kernel(workgroup_size = 4)]
fn either(t: Thread, a: &[Offset], b: &[Offset], out: &mut [u32]) {
    let table = if t.local_index() == 0 { a } else { b };
    out[table.range(t.global_index())].fill(1); //~ [unproven_access]
}

#[kernel(workgroup_size = 4)]
fn copy(t: Thread, tables: &[[Offset; 5]], out: &mut [u32]) {
    let mut table = tables[t.workgroup_index()];
    table.swap(0, 1);
    out[table.range(t.global_index())].fill(1); //~ [possible_race]
}
