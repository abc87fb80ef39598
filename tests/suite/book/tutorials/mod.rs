//! The tutorials' correct kernels. The `tutorials` benchmark and the book's buttons use these same files.

pub mod best;
pub mod collect;
pub mod counting_sort;
pub mod float_sum;
pub mod hand_over;
pub mod recurrence;
pub mod tree;
