//! Algorithms over a user's own types and functions. Their kernels must be compiled and checked
//! together with those, so macros put them in the user's crate.

/// Makes a module with reductions and scans for your own type and associative operator.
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
/// The module gets `reduce`, `reduce_into`, `inclusive_scan`, `exclusive_scan`, `segmented_reduce`,
/// `segmented_inclusive_scan`, `segmented_exclusive_scan` and `reduce_by_key`. They combine in a fixed
/// order, so one device gives the same bits on every run. The body sits one module deeper than it is
/// written, so import by paths that start with `crate::`.
#[doc(hidden)]
#[macro_export]
macro_rules! __algo_operator {
    ($(#[$attribute:meta])* $visibility:vis mod $name:ident { $($body:tt)* }) => {
        $(#[$attribute])*
        #[allow(dead_code, reason = "few programs call every function")]
        $visibility mod $name {
            use $crate::algo::Number;
            use $crate::algo::support::{Coming, Operator, sweep::Reach};
            use $crate::{AppendBuffer, BufferSlice, Error};

            #[$crate::gpu]
            mod kernels {
                use $crate::algo::support::sweep;

                $($body)*

                const LANEGUARD_SIZE: usize = size_of::<Item>();
                const LANEGUARD_WORDS: usize = LANEGUARD_SIZE.div_ceil(4);
                pub const LANEGUARD_ITEMS: usize = sweep::items(LANEGUARD_SIZE);

                #[kernel(workgroup_size = sweep::THREADS)]
                pub fn sweep_tiles(
                    t: laneguard::prelude::Thread,
                    job: sweep::Job,
                    values: &[Item],
                    heads: &[u32],
                    carries: &[Item],
                    slots: &[laneguard::prelude::Offset],
                    output: &mut [Item],
                    tails: &mut [Item],
                    has_heads: &[laneguard::prelude::AtomicU32],
                ) {
                    #[shared]
                    let mut stage: [[u32; LANEGUARD_WORDS]; LANEGUARD_ITEMS * sweep::THREADS];

                    let buffers = sweep::Buffers { values, heads, carries, slots, output, tails, has_heads };
                    let stage = sweep::Stage(&mut stage);
                    sweep::run::<Item, LANEGUARD_SIZE, LANEGUARD_WORDS, LANEGUARD_ITEMS>(t, job, stage, buffers, IDENTITY, combine);
                }

                #[kernel(workgroup_size = 256)]
                pub fn carry_in(
                    t: laneguard::prelude::Thread,
                    heads: &[u32],
                    carries: &[Item],
                    slots: &[laneguard::prelude::Offset],
                    output: &mut [Item],
                ) {
                    sweep::carry_in(t, LANEGUARD_ITEMS, heads, carries, slots, output, combine);
                }

                #[kernel(workgroup_size = 256)]
                pub fn spread(t: laneguard::prelude::Thread, ranks: &[u32], totals: &[Item], output: &mut [Item]) {
                    sweep::spread(t, ranks, totals, output, IDENTITY);
                }

                #[kernel(workgroup_size = 256)]
                pub fn combine_into(
                    t: laneguard::prelude::Thread,
                    #[distinct] places: &[u32],
                    items: &[Item],
                    output: &mut [Item],
                ) {
                    if let Some(&place) = places.get(t.global_index()) {
                        output[place as usize] = combine(output[place as usize], items[t.global_index()]);
                    }
                }
            }

            /// What is combined.
            pub type Item = kernels::Item;

            #[doc(hidden)]
            pub const OPERATOR: Operator<Item> = Operator {
                items: kernels::LANEGUARD_ITEMS,
                sweep_tiles: kernels::sweep_tiles,
                carry_in: kernels::carry_in,
                spread: kernels::spread,
                combine_into: kernels::combine_into,
            };

            /// All elements combined in order, or the identity if there are none.
            pub fn reduce(input: &BufferSlice<Item>) -> Result<Item, Error> {
                Coming::from(input.gpu(), |result| OPERATOR.reduce(input, result))?.wait("reduce_async")
            }

            /// [`reduce`], which never blocks.
            pub async fn reduce_async(input: &BufferSlice<Item>) -> Result<Item, Error> {
                Coming::from(input.gpu(), |result| OPERATOR.reduce(input, result))?.wait_async().await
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
                OPERATOR.scan(input, None, Reach::Inclusive, output)
            }

            /// Sets `output[i]` to `input[..i]` combined in order.
            pub fn exclusive_scan(
                input: &BufferSlice<Item>,
                output: &mut BufferSlice<Item>,
            ) -> Result<(), Error> {
                OPERATOR.scan(input, None, Reach::Exclusive, output)
            }

            /// Sets `results[s]` to `input[starts[s]..starts[s + 1]]` combined in order.
            pub fn segmented_reduce(
                input: &BufferSlice<Item>,
                starts: &BufferSlice<u32>,
                results: &mut BufferSlice<Item>,
            ) -> Result<(), Error> {
                OPERATOR.segmented_reduce(input, starts, results)
            }

            /// [`inclusive_scan`], which begins again at each of `starts`.
            pub fn segmented_inclusive_scan(
                input: &BufferSlice<Item>,
                starts: &BufferSlice<u32>,
                output: &mut BufferSlice<Item>,
            ) -> Result<(), Error> {
                OPERATOR.scan(input, Some(starts), Reach::Inclusive, output)
            }

            /// [`exclusive_scan`], which begins again at each of `starts`.
            pub fn segmented_exclusive_scan(
                input: &BufferSlice<Item>,
                starts: &BufferSlice<u32>,
                output: &mut BufferSlice<Item>,
            ) -> Result<(), Error> {
                OPERATOR.scan(input, Some(starts), Reach::Exclusive, output)
            }

            /// Gives each run of equal keys an item in both lists: its key, and its values combined in order.
            pub fn reduce_by_key<K: Number>(
                keys: &BufferSlice<K>,
                values: &BufferSlice<Item>,
                run_keys: &mut AppendBuffer<K>,
                results: &mut AppendBuffer<Item>,
            ) -> Result<(), Error> {
                OPERATOR.reduce_by_key(keys, values, run_keys, results)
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
                    tile::compact_tile::<_, ROWS>(t, links, input, kept, |_, item| keep(item), None);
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
