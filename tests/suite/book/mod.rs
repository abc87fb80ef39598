//! The book's listings. It includes the parts between `ANCHOR` comments, and the files in `output`.

mod application;
mod atomics;
mod best;
mod collect;
mod counting_sort;
mod fast;
mod fill;
mod first;
mod float_sum;
mod hand_over;
mod iterate;
mod memory;
mod mip_levels;
mod own_type;
mod recurrence;
mod scene;
mod sharing;
mod tensor;
mod testing;
mod threads;
mod tree;
mod tutorials;

use crate::support::everywhere;
use std::path::Path;

/// Compares what a program prints with a file in `output`, which `LANEGUARD_BLESS=1` rewrites.
fn assert_prints(name: &str, printed: impl ToString) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("suite/book/output/{name}.txt"));
    let printed = format!("{}\n", printed.to_string().trim_end().replace('\\', "/"));
    if std::env::var_os("LANEGUARD_BLESS").is_some() {
        std::fs::write(&file, &printed).unwrap();
    }
    assert_eq!(printed, std::fs::read_to_string(file).unwrap().replace('\r', ""));
}
