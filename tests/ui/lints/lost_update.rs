use laneguard::prelude::*;

#[gpu]
mod steps {
    pub fn next(x: u32) -> u32 {
        x + 1
    }
}

#[gpu]
mod wrong {
    use super::steps::next;
    use laneguard::prelude::*;

    // Not valid Rust, but the lint is the only message.
    #[kernel(workgroup_size = 32)]
    fn dereferenced(_t: Thread, visits: &AtomicU32) {
        visits.swap(next(*visits)); //~ [lost_update]
    }

    fn bump(cell: &AtomicU32) {
        let seen = Some(cell.load());
        cell.store(seen.map_or(0, next)); //~ [lost_update]
    }

    #[kernel(workgroup_size = 32)]
    fn through_a_helper(t: Thread, tallies: &[AtomicU32]) {
        bump(&tallies[t.global_index() / 2]);
    }
}

#[kernel(workgroup_size = 32)]
fn by_name(_t: Thread, visits: &AtomicI32) {
    visits.store(visits - 1); //~ [lost_update]
}

#[kernel(workgroup_size = 32)]
fn own_cell(t: Thread, tallies: &[AtomicU32]) {
    let cell = &tallies[t.global_index()];
    cell.store(cell.load() + 1);
}

#[kernel(workgroup_size = 32)]
fn in_one_step(t: Thread, tallies: &[AtomicU32]) {
    let _ = tallies[t.global_index() / 2].fetch_update(|seen| seen.checked_add(1));
}
