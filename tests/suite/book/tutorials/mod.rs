//! The tutorials' correct kernels. The `tutorials` benchmark times these same files.

pub mod best;
pub mod collect;
pub mod float_sum;
pub mod hand_over;
pub mod recurrence;
pub mod tree;
