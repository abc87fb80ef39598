//! What the library is made of: the functions whose bodies the compiler supplies.
//!
//! One row of [`INTRINSICS`] both declares a function and says what it lowers to. So a further naga
//! instruction of a kind that [`Intrinsic`] already has needs no code in `lower`.

use crate::ir::{Id, Marker};
use naga::{
    AtomicFunction, Barrier, BinaryOperator, BuiltIn, CollectiveOperation, GatherMode,
    MathFunction, SubgroupOperation,
};

/// What a call of an intrinsic lowers to. The rows of [`INTRINSICS`] describe each one.
#[derive(Clone, Copy)]
pub enum Intrinsic {
    Bits,
    IsSigned,
    MinValue,
    MaxValue,
    Zeroed,
    DerivedDefault,
    DerivedClone,
    DerivedEqual,
    DerivedOrder(Order),
    Copy,
    Select,
    Hide,
    Transmute,
    Bitcast,
    Binary(BinaryOperator),
    /// A function of scalars, whose result has the type of its first argument.
    Math(MathFunction),
    /// The same, but GPUs lack it for `f64`, so an `f64` argument must be constant.
    SingleMath(MathFunction),
    Build,
    Unroll,
    Length,
    Element,
    Subslice,
    Chunks,
    /// The argument itself, as another type.
    Identity,
    /// A reference to a field of what the argument refers to.
    Field(usize),
    Rank,
    WorkgroupSize,
    /// A built-in input, or the axis of it that the argument names.
    Input(BuiltIn),
    Barrier(Barrier),
    Broadcast(Barrier),
    Scratch,
    Atomic(AtomicAccess),
    Texture(TextureAccess),
    HasSubgroups {
        ordered: bool,
    },
    Ballot,
    Collective(SubgroupOperation, CollectiveOperation),
    IsSubgroupOperation,
    SubgroupReduce,
    Gather(GatherMode),
    /// A gather whose lane depends on the second argument.
    GatherBy(fn(Id) -> GatherMode),
    /// Passes the arguments to a marker.
    Mark(Marker),
    TensorElement,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Partial,
    Total,
}

#[derive(Clone, Copy, PartialEq)]
pub enum AtomicAccess {
    Load,
    Store,
    Update(AtomicFunction),
    CompareStrong,
    /// A compare-exchange that may fail even though the cell holds the expected value.
    CompareWeak,
}

#[derive(Clone, Copy, PartialEq)]
pub enum TextureAccess {
    Size,
    Load,
    Store,
}

const SHARED_MEMORY: Barrier = Barrier::WORK_GROUP;
const ALL_MEMORY: Barrier = SHARED_MEMORY.union(Barrier::STORAGE).union(Barrier::TEXTURE);
const SWAP: AtomicFunction = AtomicFunction::Exchange { compare: None };

/// Each signature without its `fn`, and what it lowers to. Only the library can name them.
pub const INTRINSICS: &[(&str, Intrinsic)] = {
    use CollectiveOperation::{ExclusiveScan, InclusiveScan, Reduce};
    use naga::{
        AtomicFunction as A, BinaryOperator as Op, MathFunction as M, SubgroupOperation as S,
    };
    use {AtomicAccess::*, Intrinsic::*};
    &[
        // Types. These fold to constants.
        ("raw_bits<T>() -> u32", Bits),
        ("raw_is_signed<T>() -> bool", IsSigned),
        // The least and the greatest finite value.
        ("raw_min_value<T>() -> T", MinValue),
        ("raw_max_value<T>() -> T", MaxValue),
        // All zeros, of any type.
        ("raw_zeroed<T>() -> T", Zeroed),
        // What `#[derive]` would make, using the fields' own implementations.
        ("raw_default<T>() -> T", DerivedDefault),
        ("raw_clone<T>(value: &T) -> T", DerivedClone),
        ("raw_equal<T>(a: &T, b: &T) -> bool", DerivedEqual),
        ("raw_partial_cmp<T>(a: &T, b: &T) -> Option<Ordering>", DerivedOrder(Order::Partial)),
        ("raw_cmp<T>(a: &T, b: &T) -> Option<Ordering>", DerivedOrder(Order::Total)),
        // In the library, `*value` would share the state of a closure.
        ("raw_copy<T>(value: &T) -> T", Copy),
        // Numbers, with WGSL's results.
        ("raw_select<T>(condition: bool, accept: T, reject: T) -> T", Select),
        // The same value, whose floats a driver cannot see through.
        ("raw_hide<T>(value: T) -> T", Hide),
        // The same bytes, between `Pod` types of one size.
        ("raw_transmute<A, B>(value: A) -> B", Transmute),
        // Between scalars of one size. `f16` goes with `u16`.
        ("raw_bitcast<A, B>(value: A) -> B", Bitcast),
        // Unchecked: any value for a zero divisor or an overflow. For floats, `a - b * trunc(a / b)`.
        ("raw_divide<T>(a: T, b: T) -> T", Binary(Op::Divide)),
        ("raw_remainder<T>(a: T, b: T) -> T", Binary(Op::Modulo)),
        ("raw_abs<T>(x: T) -> T", Math(M::Abs)),
        ("raw_min<T>(a: T, b: T) -> T", Math(M::Min)),
        ("raw_max<T>(a: T, b: T) -> T", Math(M::Max)),
        ("raw_count_ones(x: u32) -> u32", Math(M::CountOneBits)),
        ("raw_leading_zeros(x: u32) -> u32", Math(M::CountLeadingZeros)),
        ("raw_trailing_zeros(x: u32) -> u32", Math(M::CountTrailingZeros)),
        ("raw_reverse_bits(x: u32) -> u32", Math(M::ReverseBits)),
        ("raw_floor<T>(x: T) -> T", Math(M::Floor)),
        ("raw_ceil<T>(x: T) -> T", Math(M::Ceil)),
        ("raw_trunc<T>(x: T) -> T", Math(M::Trunc)),
        ("raw_round_ties_even<T>(x: T) -> T", Math(M::Round)),
        ("raw_sqrt<T>(x: T) -> T", Math(M::Sqrt)),
        ("raw_fma<T>(a: T, b: T, c: T) -> T", Math(M::Fma)),
        ("raw_exp<T>(x: T) -> T", SingleMath(M::Exp)),
        ("raw_exp2<T>(x: T) -> T", SingleMath(M::Exp2)),
        ("raw_ln<T>(x: T) -> T", SingleMath(M::Log)),
        ("raw_log2<T>(x: T) -> T", SingleMath(M::Log2)),
        ("raw_pow<T>(x: T, y: T) -> T", SingleMath(M::Pow)),
        ("raw_sin<T>(x: T) -> T", SingleMath(M::Sin)),
        ("raw_cos<T>(x: T) -> T", SingleMath(M::Cos)),
        ("raw_tan<T>(x: T) -> T", SingleMath(M::Tan)),
        ("raw_asin<T>(x: T) -> T", SingleMath(M::Asin)),
        ("raw_acos<T>(x: T) -> T", SingleMath(M::Acos)),
        ("raw_atan<T>(x: T) -> T", SingleMath(M::Atan)),
        ("raw_atan2<T>(y: T, x: T) -> T", SingleMath(M::Atan2)),
        ("raw_sinh<T>(x: T) -> T", SingleMath(M::Sinh)),
        ("raw_cosh<T>(x: T) -> T", SingleMath(M::Cosh)),
        ("raw_tanh<T>(x: T) -> T", SingleMath(M::Tanh)),
        ("raw_asinh<T>(x: T) -> T", SingleMath(M::Asinh)),
        ("raw_acosh<T>(x: T) -> T", SingleMath(M::Acosh)),
        ("raw_atanh<T>(x: T) -> T", SingleMath(M::Atanh)),
        // Unrolled, so that `make` and `step` see each index as a constant.
        ("raw_vector<T, const N: usize, A>(make: impl Fn(usize) -> T) -> Vector<T, N, A>", Build),
        (
            "raw_matrix<T, const N: usize, A>(make: impl Fn(usize) -> Vector<T, N, A>) -> Matrix<T, N, A>",
            Build,
        ),
        ("raw_array<T, const N: usize>(make: impl Fn(usize) -> T) -> [T; N]", Build),
        ("raw_unroll(count: usize, step: impl Fn(usize))", Unroll),
        // Slices, unchecked.
        ("raw_len<T>(slice: &[T]) -> usize", Length),
        ("raw_element<T>(slice: &[T], index: usize) -> &T", Element),
        ("raw_subslice<T>(slice: &[T], start: usize, length: usize) -> &[T]", Subslice),
        // The first `count` runs of `size` elements, where that is `N`.
        (
            "raw_chunks<T, const N: usize>(slice: &[T], size: usize, count: usize) -> &[[T; N]]",
            Chunks,
        ),
        // Threads. An axis is a constant from 0 to 2.
        ("raw_rank() -> usize", Rank),
        ("raw_workgroup_size(axis: usize) -> usize", WorkgroupSize),
        ("raw_workgroup_count(axis: usize) -> usize", Input(BuiltIn::NumWorkGroups)),
        ("raw_workgroup_id(axis: usize) -> usize", Input(BuiltIn::WorkGroupId)),
        ("raw_local_id(axis: usize) -> usize", Input(BuiltIn::LocalInvocationId)),
        ("raw_local_index() -> usize", Input(BuiltIn::LocalInvocationIndex)),
        ("raw_barrier()", Barrier(ALL_MEMORY)),
        // Zeroed workgroup memory. `length` is a constant. All calls with one `name`, type and
        // length in a kernel get the same memory.
        ("raw_scratch<T>(name: &str, length: usize) -> &mut [T]", Scratch),
        ("raw_broadcast<T>(value: T) -> T", Broadcast(ALL_MEMORY)),
        // These order only shared memory, so they never need a fence for buffers.
        ("raw_shared_barrier()", Barrier(SHARED_MEMORY)),
        ("raw_shared_broadcast<T>(value: T) -> T", Broadcast(SHARED_MEMORY)),
        // Atomics, of `u32`, `i32`, `f32`, `u64` or `i64`. A compare-exchange compares bits, and
        // gives the old value and whether it stored.
        ("raw_atomic_new<T>(value: T) -> Atomic<T>", Identity),
        ("raw_atomic_load<T>(cell: &Atomic<T>) -> T", Atomic(Load)),
        ("raw_atomic_store<T>(cell: &Atomic<T>, value: T)", Atomic(Store)),
        ("raw_atomic_swap<T>(cell: &Atomic<T>, value: T) -> T", Atomic(Update(SWAP))),
        ("raw_atomic_add<T>(cell: &Atomic<T>, value: T) -> T", Atomic(Update(A::Add))),
        ("raw_atomic_sub<T>(cell: &Atomic<T>, value: T) -> T", Atomic(Update(A::Subtract))),
        ("raw_atomic_min<T>(cell: &Atomic<T>, value: T) -> T", Atomic(Update(A::Min))),
        ("raw_atomic_max<T>(cell: &Atomic<T>, value: T) -> T", Atomic(Update(A::Max))),
        ("raw_atomic_and<T>(cell: &Atomic<T>, value: T) -> T", Atomic(Update(A::And))),
        ("raw_atomic_or<T>(cell: &Atomic<T>, value: T) -> T", Atomic(Update(A::InclusiveOr))),
        ("raw_atomic_xor<T>(cell: &Atomic<T>, value: T) -> T", Atomic(Update(A::ExclusiveOr))),
        (
            "raw_exchange_strong<T>(cell: &Atomic<T>, expected: T, value: T) -> (T, bool)",
            Atomic(CompareStrong),
        ),
        (
            "raw_exchange_weak<T>(cell: &Atomic<T>, expected: T, value: T) -> (T, bool)",
            Atomic(CompareWeak),
        ),
        // The two parts of an append buffer, which the checker trusts.
        ("raw_append_count<T>(list: &Append<T>) -> &Atomic<u32>", Field(0)),
        ("raw_append_items<T>(list: &Append<T>) -> &mut [T]", Field(1)),
        ("raw_tensor_shape<T, const N: usize>(tensor: &Tensor<T, N>) -> &[usize; N]", Field(1)),
        (
            "raw_tensor_element<T, const N: usize>(tensor: &Tensor<T, N>, index: [usize; N]) -> &mut T",
            TensorElement,
        ),
        // Textures of any shape, unchecked. `z` is the slice or the layer, and `T` the format's value.
        // The size is the width, the height, the depth or layers, and the mip levels.
        (
            "raw_texture_size<X>(texture: &X) -> (usize, usize, usize, usize)",
            Texture(TextureAccess::Size),
        ),
        (
            "raw_texture_load<X, T>(texture: &X, x: usize, y: usize, z: usize, level: usize) -> T",
            Texture(TextureAccess::Load),
        ),
        (
            "raw_texture_store<X, T>(texture: &X, x: usize, y: usize, z: usize, texel: T)",
            Texture(TextureAccess::Store),
        ),
        // Subgroups. A kernel that asks `raw_has_subgroups` is compiled, and checked, once for
        // each answer.
        ("raw_has_subgroups() -> bool", HasSubgroups { ordered: false }),
        // The same, for code that takes subgroups for consecutive runs of `local_index`. The
        // runtime uses the answer `true` only on a device where it has seen that they are.
        ("raw_has_ordered_subgroups() -> bool", HasSubgroups { ordered: true }),
        ("raw_subgroup_size() -> usize", Input(BuiltIn::SubgroupSize)),
        ("raw_subgroup_count() -> usize", Input(BuiltIn::NumSubgroups)),
        ("raw_subgroup_index() -> usize", Input(BuiltIn::SubgroupId)),
        ("raw_lane_index() -> usize", Input(BuiltIn::SubgroupInvocationId)),
        ("raw_ballot(condition: bool) -> [u32; 4]", Ballot),
        ("raw_subgroup_all(condition: bool) -> bool", Collective(S::All, Reduce)),
        ("raw_subgroup_any(condition: bool) -> bool", Collective(S::Any, Reduce)),
        ("raw_subgroup_sum<T>(value: T) -> T", Collective(S::Add, Reduce)),
        ("raw_subgroup_product<T>(value: T) -> T", Collective(S::Mul, Reduce)),
        ("raw_subgroup_min<T>(value: T) -> T", Collective(S::Min, Reduce)),
        ("raw_subgroup_max<T>(value: T) -> T", Collective(S::Max, Reduce)),
        ("raw_subgroup_and<T>(value: T) -> T", Collective(S::And, Reduce)),
        ("raw_subgroup_or<T>(value: T) -> T", Collective(S::Or, Reduce)),
        ("raw_subgroup_xor<T>(value: T) -> T", Collective(S::Xor, Reduce)),
        ("raw_subgroup_inclusive_sum<T>(value: T) -> T", Collective(S::Add, InclusiveScan)),
        ("raw_subgroup_exclusive_sum<T>(value: T) -> T", Collective(S::Add, ExclusiveScan)),
        // Whether `combine` only adds scalars, or takes their minimum or maximum. If so, the second
        // applies it across the subgroup.
        (
            "raw_is_subgroup_operation<T>(like: T, combine: impl Fn(T, T) -> T) -> bool",
            IsSubgroupOperation,
        ),
        ("raw_subgroup_reduce<T>(value: T, combine: impl Fn(T, T) -> T) -> T", SubgroupReduce),
        // These move a value of any type, a scalar at a time.
        ("raw_broadcast_first<T>(value: T) -> T", Gather(GatherMode::BroadcastFirst)),
        ("raw_shuffle<T>(value: T, lane: usize) -> T", GatherBy(GatherMode::Shuffle)),
        ("raw_shuffle_up<T>(value: T, distance: usize) -> T", GatherBy(GatherMode::ShuffleUp)),
        ("raw_shuffle_down<T>(value: T, distance: usize) -> T", GatherBy(GatherMode::ShuffleDown)),
        ("raw_shuffle_xor<T>(value: T, mask: usize) -> T", GatherBy(GatherMode::ShuffleXor)),
        // Facts for the prover.
        // The threads' ranges `offset..offset + count` are disjoint in `0..total`.
        ("raw_scan_slots(count: u32, offset: u32, total: u32)", Mark(Marker::ScanSlots)),
    ]
};
