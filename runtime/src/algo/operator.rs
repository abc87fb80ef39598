//! Algorithms over a user's own types and functions. Their kernels must be compiled and checked
//! together with those, so macros put them in the user's crate.

/// Makes a module with a reduction and scans for your own type and associative operator.
///
/// The body is that of a [`#[gpu]`](crate::gpu) module. It defines `Item`, `IDENTITY` and
/// `combine`, which need not be commutative. An `Item` is `Pod` and at most 48 bytes.
///
/// ```
/// laneguard::algo::operator! {
///     /// `x * a + b`, as `[a, b]`, one after another.
///     mod affine {
///         pub type Item = [u32; 2];
///         const IDENTITY: Item = [1, 0];
///         fn combine(first: Item, then: Item) -> Item {
///             [first[0] * then[0], first[1] * then[0] + then[1]]
///         }
///     }
/// }
///
/// fn main() -> Result<(), laneguard::Error> {
///     let gpu = laneguard::Gpu::new()?;
///     let steps = gpu.upload(&[[2, 1], [3, 0], [1, 5]])?;
///     assert_eq!(affine::reduce(&steps)?, [6, 8]);
///     let mut so_far = gpu.zeroed(3)?;
///     affine::inclusive_scan(&steps, &mut so_far)?;
///     assert_eq!(so_far.read()?, [[2, 1], [6, 3], [6, 8]]);
///     Ok(())
/// }
/// ```
///
/// The module gets `reduce`, `reduce_into`, `inclusive_scan` and `exclusive_scan`. They combine in
/// a fixed order, so one device gives the same bits on every run. The body sits one module deeper
/// than it is written, so import by paths that start with `crate::`.
#[doc(hidden)]
#[macro_export]
macro_rules! __algo_operator {
    ($(#[$attribute:meta])* $visibility:vis mod $name:ident { $($body:tt)* }) => {
        $(#[$attribute])*
        #[allow(dead_code, reason = "few programs call every function")]
        $visibility mod $name {
            use $crate::algo::support::{Operator, read_one};
            use $crate::{BufferSlice, Error};

            #[$crate::gpu]
            mod kernels {
                use $crate::algo::support::ordered;

                $($body)*

                #[kernel(workgroup_size = 256)]
                pub fn reduce_tiles(t: laneguard::prelude::Thread, input: &[Item], totals: &mut [Item]) {
                    ordered::reduce_tile(t, input, totals, IDENTITY, combine);
                }

                #[kernel(workgroup_size = 256)]
                pub fn scan_tiles(
                    t: laneguard::prelude::Thread,
                    input: &[Item],
                    carries: &[Item],
                    inclusive: bool,
                    output: &mut [Item],
                ) {
                    ordered::scan_tile(t, input, carries, inclusive, output, IDENTITY, combine);
                }
            }

            /// What is combined.
            pub type Item = kernels::Item;

            const OPERATOR: Operator<Item> =
                Operator { reduce_tiles: kernels::reduce_tiles, scan_tiles: kernels::scan_tiles };

            /// All elements combined in order, or the identity if there are none.
            pub fn reduce(input: &BufferSlice<Item>) -> Result<Item, Error> {
                read_one(input.gpu(), |result| OPERATOR.reduce(input, result))
            }

            /// [`reduce`], left on the device in `result`, which has length 1.
            pub fn reduce_into(
                input: &BufferSlice<Item>,
                result: &mut BufferSlice<Item>,
            ) -> Result<(), Error> {
                OPERATOR.reduce(input, result)
            }

            /// Sets `output[i]` to `input[..=i]` combined in order.
            pub fn inclusive_scan(
                input: &BufferSlice<Item>,
                output: &mut BufferSlice<Item>,
            ) -> Result<(), Error> {
                OPERATOR.inclusive_scan(input, output)
            }

            /// Sets `output[i]` to `input[..i]` combined in order.
            pub fn exclusive_scan(
                input: &BufferSlice<Item>,
                output: &mut BufferSlice<Item>,
            ) -> Result<(), Error> {
                OPERATOR.exclusive_scan(input, output)
            }
        }
    };
}

/// Makes a module with an ordered compaction for your own type and test.
///
/// The body is that of a [`#[gpu]`](crate::gpu) module. It defines `Item`, which is `Pod`, and
/// `keep`. The module gets `filter`, which is like [`compact`](crate::algo::compact) with no flags.
///
/// ```
/// laneguard::algo::filter! {
///     mod odd {
///         pub type Item = u32;
///         fn keep(item: Item) -> bool {
///             item % 2 == 1
///         }
///     }
/// }
///
/// fn main() -> Result<(), laneguard::Error> {
///     let gpu = laneguard::Gpu::new()?;
///     let mut kept = gpu.append_buffer(4)?;
///     odd::filter(&gpu.upload(&[7, 2, 4, 1])?, &mut kept)?;
///     assert_eq!(kept.read()?, [7, 1]);
///     Ok(())
/// }
/// ```
///
/// The body sits one module deeper than it is written, so import by paths that start with `crate::`.
#[doc(hidden)]
#[macro_export]
macro_rules! __algo_filter {
    ($(#[$attribute:meta])* $visibility:vis mod $name:ident { $($body:tt)* }) => {
        $(#[$attribute])*
        $visibility mod $name {
            use $crate::algo::support::{FEW_ROWS, MANY_ROWS, launch_compaction};
            use $crate::{AppendBuffer, BufferSlice, Error};

            #[$crate::gpu]
            mod kernels {
                use $crate::algo::support::{chain, tile};

                $($body)*

                #[kernel(workgroup_size = tile::THREADS, instances(ROWS = [8, 32]))]
                pub fn filter<const ROWS: usize>(
                    t: laneguard::prelude::Thread,
                    input: &[Item],
                    kept: &laneguard::prelude::Append<Item>,
                    links: &[chain::Link],
                ) {
                    tile::compact_tile::<_, ROWS>(t, links, input, kept, |_, item| keep(item));
                }
            }

            /// What is filtered.
            pub type Item = kernels::Item;

            /// Replaces the items of `kept` with the elements that pass the test, in order.
            pub fn filter(
                input: &BufferSlice<Item>,
                kept: &mut AppendBuffer<Item>,
            ) -> Result<(), Error> {
                launch_compaction(input.gpu(), input.len(), |grid, links, is_short| match is_short {
                    true => kernels::filter::<FEW_ROWS>(grid, input, kept, links),
                    false => kernels::filter::<MANY_ROWS>(grid, input, kept, links),
                })
            }
        }
    };
}
