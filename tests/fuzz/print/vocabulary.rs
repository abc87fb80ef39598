//! The names and functions that a generated kernel may use.

use laneguard_check::Dialect;

/// A word, then its WGSL and its Rust. `$0` is the first operand, and `#0` is the same where it
/// needs no parentheses. What has no WGSL keeps its kernel to Rust.
const WORDS: &[(&str, &str, &str)] = &[
    ("LIMIT", "6u", "6"),
    ("lid.x", "lid.x", "(t.local_id().x as u32)"),
    ("lid.y", "lid.y", "(t.local_id().y as u32)"),
    ("id.x", "id.x", "(t.global_id().x as u32)"),
    ("id.y", "id.y", "(t.global_id().y as u32)"),
    ("wid.x", "wid.x", "(t.workgroup_id().x as u32)"),
    ("grid.x", "grid.x", "(t.grid_dims().x as u32)"),
    ("grid.y", "grid.y", "(t.grid_dims().y as u32)"),
    ("min", "min(#0, #1)", "u32::min(#0, #1)"),
    ("max", "max(#0, #1)", "u32::max(#0, #1)"),
    ("select", "select($0, $1, $2)", "(if #2 { #1 } else { #0 })"),
    ("not", "(!$0)", "(!$0)"),
    ("i32", "bitcast<i32>(#0)", "($0 as i32)"),
    ("u32", "bitcast<u32>(#0)", "($0 as u32)"),
    ("len", "", "(#0.len() as u32)"),
    ("reverse", "reverseBits(#0)", "u32::reverse_bits(#0)"),
    ("count_ones", "countOneBits(#0)", "u32::count_ones(#0)"),
    ("is_power_of_two", "(countOneBits(#0) == 1u)", "u32::is_power_of_two(#0)"),
    // The whole grid passes an `assert` or fails it, so WGSL can return.
    ("assert", "if !$0 { return; }", "assert!(#0)"),
    ("check", "", "assert!(#0)"),
    ("barrier", "workgroupBarrier(); storageBarrier()", "t.barrier()"),
    ("shared_barrier", "workgroupBarrier()", "t.shared_barrier()"),
    ("storage_barrier", "storageBarrier()", "t.barrier()"),
    ("uniform_slot", "workgroupUniformLoad(&slot)", "{ t.shared_barrier(); t.broadcast(slot) }"),
    ("broadcast", "", "t.broadcast(#0)"),
    ("exclusive_sum", "", "t.exclusive_sum(#0)"),
    ("before", "", "$0.0"),
    ("total", "", "$0.1"),
    ("range", "", "#0.range($1 as usize)"),
    ("later_range", "", "#0[1..].range($1 as usize)"),
    ("start", "", "($0.start as u32)"),
    ("end", "", "($0.end as u32)"),
    // Marks an amount that makes a counter wrap, which only a Rust kernel can notice.
    ("huge", "", "$0"),
    ("atomic_load", "atomicLoad(&#0)", "#0.load()"),
    ("atomic_store", "atomicStore(&#0, #1)", "#0.store(#1)"),
    ("atomic_swap", "atomicExchange(&#0, #1)", "#0.swap(#1)"),
    ("atomic_add", "atomicAdd(&#0, #1)", "#0.fetch_add(#1)"),
    ("atomic_sub", "atomicSub(&#0, #1)", "#0.fetch_sub(#1)"),
    ("atomic_min", "atomicMin(&#0, #1)", "#0.fetch_min(#1)"),
    ("atomic_max", "atomicMax(&#0, #1)", "#0.fetch_max(#1)"),
    ("atomic_and", "atomicAnd(&#0, #1)", "#0.fetch_and(#1)"),
    ("atomic_or", "atomicOr(&#0, #1)", "#0.fetch_or(#1)"),
    (
        "atomic_claims",
        "atomicCompareExchangeWeak(&#0, 0u, #1).exchanged",
        "#0.compare_exchange_weak(0, #1).is_ok()",
    ),
    (
        "atomic_sees_zero",
        "(atomicCompareExchangeWeak(&#0, 0u, #1).old_value == 0u)",
        "(#0.compare_exchange(0, #1).unwrap_or_else(|old| old) == 0)",
    ),
    ("sub_lane", "sub_lane", "(t.lane_index() as u32)"),
    ("sub_id", "sub_id", "(t.subgroup_index() as u32)"),
    ("sub_size", "sub_size", "(t.subgroup_size() as u32)"),
    ("sub_count", "sub_count", "(t.subgroup_count() as u32)"),
    ("sub_sum", "subgroupAdd(#0)", "t.subgroup_sum(#0)"),
    ("sub_max", "subgroupMax(#0)", "t.subgroup_max(#0)"),
    ("sub_before", "subgroupExclusiveAdd(#0)", "t.subgroup_exclusive_sum(#0)"),
    ("sub_through", "subgroupInclusiveAdd(#0)", "t.subgroup_inclusive_sum(#0)"),
    ("sub_any", "subgroupAny($0)", "t.subgroup_any(#0)"),
    ("sub_ballot", "subgroupBallot($0).x", "t.subgroup_ballot(#0)[0]"),
    ("sub_first", "subgroupBroadcastFirst(#0)", "t.subgroup_broadcast_first(#0)"),
    ("sub_shuffle", "subgroupShuffle(#0, #1)", "t.subgroup_shuffle(#0, $1 as usize)"),
    ("sub_shuffle_xor", "subgroupShuffleXor(#0, #1)", "t.subgroup_shuffle_xor(#0, $1 as usize)"),
];

/// `None` for the kernel's own names.
pub fn spelling(word: &str, dialect: Dialect) -> Option<&'static str> {
    let &(_, wgsl, rust) = WORDS.iter().find(|entry| entry.0 == word)?;
    Some(if dialect == Dialect::Wgsl { wgsl } else { rust })
}
