//! The lints, one a file, and the table that registers them.

mod atomic_in_cas;
mod atomics;
mod cells;
mod check_then_act;
mod competing_stores;
mod conflicts;
mod counter_underflow;
mod data_race;
pub(crate) mod divergent_barrier;
mod dropped_exchange;
mod duplicate_key;
mod findings;
mod float_bits_arithmetic;
mod float_bits_order;
mod flow;
mod forms;
mod kernel;
mod lost_update;
mod minimum_from_zero;
mod mismatched_exchange;
mod one_step;
mod possible_race;
mod relaxed_publish;
mod remedy;
mod repeated_total;
mod reread_atomic;
mod retried_effect;
mod retry;
mod signed_as_unsigned;
mod spin_wait;
mod subgroup_leader;
pub(crate) mod subgroup_size;
mod swap_as_cas;
mod ticket_order;
mod torn_payload;
mod totals;
mod uneven_rollback;
mod unordered_atomic;
pub(crate) mod unproven_access;
mod weak_cas;

use crate::trace::AccessId;
use crate::witness::Extent;
use crate::{Finding, Level};
pub(crate) use atomics::{Blame, atomics};
pub(crate) use conflicts::conflicts;
pub(crate) use findings::Findings;
use kernel::Kernel;

/// A finding, with the atomic accesses that it accounts for.
struct Fault {
    finding: Finding,
    accesses: Vec<AccessId>,
}

type AtomicCheck = fn(&mut Kernel<'_, '_>, AccessId) -> Option<Fault>;
type ConflictCheck = fn(&mut Kernel<'_, '_>, AccessId, AccessId) -> Option<Fault>;

/// What a lint is run on, and what makes its finding certain.
#[derive(Clone, Copy)]
enum Subject {
    /// Each atomic access. The pattern alone is the mistake.
    Atomic(AtomicCheck),
    /// Each atomic access. Two threads must also be seen at its cell, at least this widely.
    ContendedAtomic(AtomicCheck, Extent),
    /// The same, for code that is right if they are not seen there.
    ShownAtomic(AtomicCheck, Extent),
    /// Each pair of plain accesses that has no proof, in both orders. The pattern alone is the mistake.
    Conflict(ConflictCheck),
    /// The same pairs, but two threads must also be seen to collide.
    ShownConflict(ConflictCheck),
    /// No pattern: the lint states a result of the prover, or of the analysis of uniformity.
    Analysis,
}

macro_rules! lints {
    ($(#[doc = $summary:literal] $variant:ident($name:literal, $level:ident, $($subject:expr),+),)*) => {
        /// One kind of mistake.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Lint {
            $(#[doc = $summary] $variant,)*
        }

        impl Lint {
            /// Every lint.
            pub const ALL: &'static [Lint] = &[$(Lint::$variant),*];

            /// The name that messages and opt-outs use, such as `data_race`.
            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }

            /// What the lint finds, in one sentence.
            pub fn summary(self) -> &'static str {
                [$($summary),*][self as usize].trim_start()
            }

            /// The mistake, its fix and when to opt out, as Markdown.
            pub fn explanation(self) -> &'static str {
                [$(include_str!(concat!("../../lints/", $name, ".md"))),*][self as usize]
            }

            /// The level where no `allow` or `deny` is in force.
            pub fn default_level(self) -> Level {
                [$(Level::$level),*][self as usize]
            }

            fn subjects(self) -> &'static [Subject] {
                use {Extent::*, Subject::*};
                const ALL: &[&[Subject]] = &[$(&[$($subject),+]),*];
                ALL[self as usize]
            }
        }
    };
}

// Lints run in this order, from the most specific to the most general. One that speaks, or is
// allowed, keeps the later ones off the same accesses. The book's index is made from this table.
lints! {
    /// A swap is retried or undone as if it were a compare-exchange.
    SwapAsCas("swap_as_cas", Deny, ContendedAtomic(swap_as_cas::check, RepeatedContents), ShownAtomic(swap_as_cas::check_undone, RepeatedContents)),
    /// A loop waits for another thread.
    SpinWait("spin_wait", Deny, Atomic(spin_wait::check)),
    /// A compare-exchange is judged or retried wrongly.
    WeakCas("weak_cas", Deny, Atomic(weak_cas::check)),
    /// A read-modify-write runs for a compare-exchange that may not use it.
    AtomicInCas("atomic_in_cas", Deny, Atomic(atomic_in_cas::check)),
    /// An atomic is read, and written back in a second step.
    LostUpdate("lost_update", Deny, ContendedAtomic(lost_update::check, RepeatedContents)),
    /// A store or swap relies on an earlier test of the cell.
    CheckThenAct("check_then_act", Deny, ContendedAtomic(check_then_act::check, RepeatedContents)),
    /// A separate load stands in for a read-modify-write's result.
    RereadAtomic("reread_atomic", Deny, ContendedAtomic(reread_atomic::check, RepeatedContents)),
    /// A cell is reset or read while other threads still update it.
    UnorderedAtomic("unordered_atomic", Deny, ContendedAtomic(unordered_atomic::check, NearlyAnyContents)),
    /// A compare-exchange checks another value than the one that was used or tested.
    MismatchedExchange("mismatched_exchange", Warn, Atomic(mismatched_exchange::check)),
    /// An update by compare-exchange is tried once, and its failure is dropped.
    DroppedExchange("dropped_exchange", Warn, Atomic(dropped_exchange::check)),
    /// A probe moves on after losing a slot to its own key.
    DuplicateKey("duplicate_key", Warn, Atomic(duplicate_key::check)),
    /// A side effect runs again each time a compare-exchange is retried.
    RetriedEffect("retried_effect", Warn, Atomic(retried_effect::check)),
    /// An unsigned counter is taken below zero, where it looks full.
    CounterUnderflow("counter_underflow", Warn, ShownAtomic(counter_underflow::check, RepeatedContents)),
    /// Claims of different sizes are taken back off a counter that hands out ranges.
    UnevenRollback("uneven_rollback", Warn, ShownAtomic(uneven_rollback::check, RepeatedContents)),
    /// A minimum in shared memory is never raised from its starting zero.
    MinimumFromZero("minimum_from_zero", Warn, Atomic(minimum_from_zero::check)),
    /// An integer minimum or maximum runs over a float's bits.
    FloatBitsOrder("float_bits_order", Warn, Atomic(float_bits_order::check)),
    /// The bits of floats are added as integers.
    FloatBitsArithmetic("float_bits_arithmetic", Warn, Atomic(float_bits_arithmetic::check)),
    /// An unsigned minimum or maximum runs over signed values.
    SignedAsUnsigned("signed_as_unsigned", Warn, Atomic(signed_as_unsigned::check)),
    /// Data is written by each thread that improves or ties a minimum or maximum.
    TornPayload("torn_payload", Deny, Conflict(torn_payload::check), Atomic(torn_payload::check_atomic)),
    /// Numbers drawn from a counter are taken for an order of execution.
    TicketOrder("ticket_order", Deny, ShownConflict(ticket_order::check)),
    /// Data is handed to another thread through an atomic.
    RelaxedPublish("relaxed_publish", Deny, ShownConflict(relaxed_publish::check), Atomic(relaxed_publish::check_atomic)),
    /// Threads that nothing orders store different values in one cell.
    CompetingStores("competing_stores", Warn, ShownAtomic(competing_stores::check, Always)),
    /// Every thread adds the total of its whole subgroup or workgroup.
    RepeatedTotal("repeated_total", Warn, Atomic(repeated_total::check)),
    /// One lane updates its own cell for lanes that want other cells.
    SubgroupLeader("subgroup_leader", Warn, Atomic(subgroup_leader::check)),
    /// Code is right only for some sizes of subgroup.
    SubgroupSize("subgroup_size", Warn, Analysis),
    /// Only some threads may reach a barrier or collective.
    DivergentBarrier("divergent_barrier", Deny, Analysis),
    /// Two threads access one plain location, one writing, with no barrier between.
    DataRace("data_race", Deny, Analysis),
    /// Two threads race at particular sizes, or for nearly any contents of a buffer.
    PossibleRace("possible_race", Warn, Analysis),
    /// A plain access is neither proved safe nor shown to race.
    UnprovenAccess("unproven_access", Warn, Analysis),
}
