// What the rest of the library is made of. The compiler supplies these bodies.

// Types. These fold to constants.
fn raw_bits<T>() -> u32 {}
fn raw_is_signed<T>() -> bool {}
// The least and the greatest finite value.
fn raw_min_value<T>() -> T {}
fn raw_max_value<T>() -> T {}
// All zeros, of any type.
fn raw_zeroed<T>() -> T {}
// What `#[derive]` would make, using the fields' own implementations.
fn raw_default<T>() -> T {}
fn raw_clone<T>(value: &T) -> T {}
fn raw_equal<T>(a: &T, b: &T) -> bool {}
fn raw_partial_cmp<T>(a: &T, b: &T) -> Option<Ordering> {}

// Numbers, with WGSL's results. The float functions other than `abs`, `min`, `max`, the roundings,
// `sqrt` and `fma` are an error for an `f64` that is not constant.
fn raw_select<T>(condition: bool, accept: T, reject: T) -> T {}
// Between scalars of one size. `f16` goes with `u16`.
fn raw_bitcast<A, B>(value: A) -> B {}
// Unchecked: any value for a zero divisor or an overflow. For floats, `a - b * trunc(a / b)`.
fn raw_divide<T>(a: T, b: T) -> T {}
fn raw_remainder<T>(a: T, b: T) -> T {}
fn raw_abs<T>(x: T) -> T {}
fn raw_min<T>(a: T, b: T) -> T {}
fn raw_max<T>(a: T, b: T) -> T {}
fn raw_count_ones(x: u32) -> u32 {}
fn raw_leading_zeros(x: u32) -> u32 {}
fn raw_trailing_zeros(x: u32) -> u32 {}
fn raw_reverse_bits(x: u32) -> u32 {}
fn raw_floor<T>(x: T) -> T {}
fn raw_ceil<T>(x: T) -> T {}
fn raw_trunc<T>(x: T) -> T {}
fn raw_round_ties_even<T>(x: T) -> T {}
fn raw_sqrt<T>(x: T) -> T {}
fn raw_fma<T>(a: T, b: T, c: T) -> T {}
fn raw_exp<T>(x: T) -> T {}
fn raw_exp2<T>(x: T) -> T {}
fn raw_ln<T>(x: T) -> T {}
fn raw_log2<T>(x: T) -> T {}
fn raw_pow<T>(x: T, y: T) -> T {}
fn raw_sin<T>(x: T) -> T {}
fn raw_cos<T>(x: T) -> T {}
fn raw_tan<T>(x: T) -> T {}
fn raw_asin<T>(x: T) -> T {}
fn raw_acos<T>(x: T) -> T {}
fn raw_atan<T>(x: T) -> T {}
fn raw_atan2<T>(y: T, x: T) -> T {}
fn raw_sinh<T>(x: T) -> T {}
fn raw_cosh<T>(x: T) -> T {}
fn raw_tanh<T>(x: T) -> T {}
fn raw_asinh<T>(x: T) -> T {}
fn raw_acosh<T>(x: T) -> T {}
fn raw_atanh<T>(x: T) -> T {}

// Unrolled, so that `make` and `step` see each index as a constant.
fn raw_vector<T, const N: usize>(make: impl Fn(usize) -> T) -> Vector<T, N> {}
fn raw_matrix<T, const N: usize>(make: impl Fn(usize) -> Vector<T, N>) -> Matrix<T, N> {}
fn raw_array<T, const N: usize>(make: impl Fn(usize) -> T) -> [T; N] {}
fn raw_unroll(count: usize, step: impl Fn(usize)) {}

// Slices, unchecked.
fn raw_len<T>(slice: &[T]) -> usize {}
fn raw_element<T>(slice: &[T], index: usize) -> &T {}
fn raw_subslice<T>(slice: &[T], start: usize, length: usize) -> &[T] {}

// Threads. An axis is a constant from 0 to 2.
fn raw_rank() -> usize {}
fn raw_workgroup_size(axis: usize) -> usize {}
fn raw_workgroup_count(axis: usize) -> usize {}
fn raw_workgroup_id(axis: usize) -> usize {}
fn raw_local_id(axis: usize) -> usize {}
fn raw_local_index() -> usize {}
fn raw_barrier() {}
// Zeroed workgroup memory. `length` is a constant. All calls with one `name`, type and length in
// a kernel get the same memory.
fn raw_scratch<T>(name: &str, length: usize) -> &mut [T] {}
fn raw_broadcast<T>(value: T) -> T {}
// These order only shared memory, so they never need a fence for buffers.
fn raw_shared_barrier() {}
fn raw_shared_broadcast<T>(value: T) -> T {}

// Atomics, of `u32`, `i32`, `f32`, `u64` or `i64`. A compare-exchange compares bits, and gives the
// old value and whether it stored.
fn raw_atomic_new<T>(value: T) -> Atomic<T> {}
fn raw_atomic_load<T>(cell: &Atomic<T>) -> T {}
fn raw_atomic_store<T>(cell: &Atomic<T>, value: T) {}
fn raw_atomic_swap<T>(cell: &Atomic<T>, value: T) -> T {}
fn raw_atomic_add<T>(cell: &Atomic<T>, value: T) -> T {}
fn raw_atomic_sub<T>(cell: &Atomic<T>, value: T) -> T {}
fn raw_atomic_min<T>(cell: &Atomic<T>, value: T) -> T {}
fn raw_atomic_max<T>(cell: &Atomic<T>, value: T) -> T {}
fn raw_atomic_and<T>(cell: &Atomic<T>, value: T) -> T {}
fn raw_atomic_or<T>(cell: &Atomic<T>, value: T) -> T {}
fn raw_atomic_xor<T>(cell: &Atomic<T>, value: T) -> T {}
fn raw_exchange_strong<T>(cell: &Atomic<T>, expected: T, value: T) -> (T, bool) {}
fn raw_exchange_weak<T>(cell: &Atomic<T>, expected: T, value: T) -> (T, bool) {}

// The two parts of an append buffer, which the checker trusts.
fn raw_append_count<T>(list: &Append<T>) -> &Atomic<u32> {}
fn raw_append_items<T>(list: &Append<T>) -> &mut [T] {}

// Textures, unchecked. `T` is `f32`, `u32` or `i32`, as the format has it.
fn raw_texture_size<F>(texture: &Texture<F>) -> (usize, usize) {}
fn raw_texture_load<F, T>(texture: &Texture<F>, x: usize, y: usize) -> Vector<T, 4> {}
fn raw_texture_store<F, T>(texture: &Texture<F>, x: usize, y: usize, texel: Vector<T, 4>) {}

// Subgroups. A kernel that asks `raw_has_subgroups` is compiled, and checked, once for each answer.
fn raw_has_subgroups() -> bool {}
// The same, for code that takes subgroups for consecutive runs of `local_index`. The runtime uses
// the answer `true` only on a device where it has seen that they are.
fn raw_has_ordered_subgroups() -> bool {}
fn raw_subgroup_size() -> usize {}
fn raw_subgroup_count() -> usize {}
fn raw_subgroup_index() -> usize {}
fn raw_lane_index() -> usize {}
fn raw_ballot(condition: bool) -> [u32; 4] {}
fn raw_subgroup_all(condition: bool) -> bool {}
fn raw_subgroup_any(condition: bool) -> bool {}
fn raw_subgroup_sum<T>(value: T) -> T {}
fn raw_subgroup_product<T>(value: T) -> T {}
fn raw_subgroup_min<T>(value: T) -> T {}
fn raw_subgroup_max<T>(value: T) -> T {}
fn raw_subgroup_and<T>(value: T) -> T {}
fn raw_subgroup_or<T>(value: T) -> T {}
fn raw_subgroup_xor<T>(value: T) -> T {}
fn raw_subgroup_inclusive_sum<T>(value: T) -> T {}
fn raw_subgroup_exclusive_sum<T>(value: T) -> T {}
// These move a value of any type, a scalar at a time.
fn raw_broadcast_first<T>(value: T) -> T {}
fn raw_shuffle<T>(value: T, lane: usize) -> T {}
fn raw_shuffle_up<T>(value: T, distance: usize) -> T {}
fn raw_shuffle_down<T>(value: T, distance: usize) -> T {}
fn raw_shuffle_xor<T>(value: T, mask: usize) -> T {}

// Facts for the prover. The threads' ranges `offset..offset + count` are disjoint in `0..total`.
fn raw_scan_slots(count: u32, offset: u32, total: u32) {}
// Different keys have disjoint ranges if `table` never falls. The prover is told so only of a
// table that the runtime can check.
fn raw_disjoint_range<T>(table: &[T], key: usize, start: usize, end: usize) {}
