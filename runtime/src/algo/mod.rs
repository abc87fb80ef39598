//! Reductions, scans, compaction, histograms, sorting, searching and grouping, called from the host.
//!
//! ```
//! use laneguard::{Gpu, algo};
//!
//! let gpu = Gpu::new()?;
//! let mut numbers = gpu.upload(&[3.5f32, -1.0, 8.0, 8.0])?;
//! assert_eq!(algo::sum(&numbers)?, 18.5);
//! assert_eq!(algo::argmax(&numbers)?, Some((2, 8.0)));
//! algo::sort(&mut numbers)?;
//! assert_eq!(numbers.read()?, [-1.0, 3.5, 8.0, 8.0]);
//! # Ok::<(), laneguard::Error>(())
//! ```
//!
//! A function that returns a value waits for it, and has an `_async` form. The others, among them
//! every `_into` form, only queue work.
//!
//! Scratch memory comes from a pool that the [`Gpu`](crate::Gpu) keeps, so a repeated
//! call allocates nothing. An input may be a buffer, a view, or the items of an
//! [`AppendBuffer`](crate::AppendBuffer), whose number is then not read back.
//!
//! # Errors
//!
//! Each function names what is particular to it. All may fail as a launch does: with
//! [`Error::ForeignResource`](crate::Error::ForeignResource) for buffers of different `Gpu`s, or
//! [`Error::Limit`](crate::Error::Limit) for more than a kernel can bind. One that waits also
//! reports what [`read`](crate::BufferSlice::read) would.

mod compact;
mod element;
mod histogram;
mod map;
mod moves;
mod operator;
mod order;
mod reduce;
mod scan;
mod search;
mod segments;
mod sort;

#[doc(hidden)]
pub mod support;

#[doc(inline)]
pub use crate::{__algo_filter as filter, __algo_operator as operator};
pub use compact::{compact, partition};
pub use element::{Element, Number};
pub use histogram::{histogram, histogram_even};
pub use map::{map_entries, map_entries_async, wide_map_entries, wide_map_entries_async};
pub use moves::{gather, scatter, scatter_add};
pub use order::Order;
pub use reduce::{
    argmax, argmax_async, argmax_into, argmin, argmin_async, argmin_into, max, max_async, max_into,
    min, min_async, min_into, sum, sum_async, sum_into,
};
pub use scan::{
    exclusive_scan, exclusive_scan_total, exclusive_scan_total_async, exclusive_scan_total_into,
    inclusive_scan, offsets, offsets_async, offsets_into,
};
pub use search::{lower_bound, merge, merge_pairs, upper_bound};
pub use segments::{
    run_lengths, segmented_exclusive_scan, segmented_inclusive_scan, segmented_sum, sum_by_key,
    unique,
};
pub use sort::{
    argsort, argsort_with, segmented_sort, segmented_sort_pairs, sort, sort_pairs, sort_pairs_with,
    sort_with, top_k,
};
