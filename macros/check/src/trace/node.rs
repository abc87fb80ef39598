//! What terms are made of.

use naga::{BinaryOperator, GlobalVariable, Handle, MathFunction};

use super::{AccessId, Global, LoopId};

/// A value. Integers are 32 bits that wrap, and booleans are 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Term(pub u32);

impl Term {
    pub const ZERO: Term = Term(0);
    pub const ONE: Term = Term(1);
    pub const FALSE: Term = Term::ZERO;
    pub const TRUE: Term = Term::ONE;
}

/// A sequence of terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct List(pub(super) u32);

/// The threads that agree on a value, in one iteration of the loops around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Scope {
    Dispatch,
    Workgroup,
    /// Arises only in a trace for one size of subgroup.
    Subgroup,
    Thread,
}

impl Scope {
    /// Whether the threads of one workgroup may disagree.
    pub fn is_per_thread(self) -> bool {
        self > Scope::Workgroup
    }
}

/// A thread whose value another can learn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Peer {
    /// The one with this index in the workgroup.
    Workgroup(u32),
    /// The one with this lane in the subgroup.
    Subgroup(u32),
}

impl Peer {
    pub fn scope(self) -> Scope {
        match self {
            Peer::Workgroup(_) => Scope::Workgroup,
            Peer::Subgroup(_) => Scope::Subgroup,
        }
    }
}

/// Where a number that the host chooses lies. Unlike a term, it means the same in every trace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Setting {
    Workgroups(usize),
    Length(Global),
    /// A word of memory that the launch does not write.
    Word(Global, Vec<u32>),
}

/// The least predictable thing that a value is computed from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Input {
    /// Constants and the thread's place in its workgroup.
    Lane,
    /// Also the grid, loop counters, and whatever is fixed for the whole launch.
    Launch,
    /// Also memory, or arithmetic that is not modelled.
    Data,
    /// Also the result of a read-modify-write.
    Update,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sort {
    Bool,
    Unsigned,
    Signed,
    /// Floats, aggregates and integers of other widths.
    Other,
}

/// An operator on 32-bit words. It is unsigned unless its name says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    DivSigned,
    RemSigned,
    Shl,
    Shr,
    ShrSigned,
    And,
    Or,
    Xor,
    Min,
    Max,
    MinSigned,
    MaxSigned,
    Less,
    LessSigned,
    Equal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Bits {
    Reverse,
    CountOnes,
    LeadingZeros,
    TrailingZeros,
}

/// A function whose result is not modelled, beyond being the same for the same arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Function {
    Float(BinaryOperator),
    /// An operator on integers that are not 32 bits wide.
    Wide(BinaryOperator),
    Math(MathFunction),
    /// A float constant, as the bits of an `f64`.
    Literal(u64),
    WideLiteral(u64),
    ToBits,
    FromBits,
    FromUnsigned,
    /// An unsigned 32-bit integer as a wider one.
    Resize,
    Extract,
    /// A texture or a sampler, by its global's position.
    Handle,
    /// The size of a texture.
    Size,
    Override(Handle<naga::Override>),
    Convert(naga::Scalar, naga::Scalar),
    /// The contents of a writable global, after this many writes to it in the trace.
    Version(u32),
    /// Its arguments are the conditions and iterations that lead to it, and then its operands.
    Subgroup(Collective),
    /// `(unknown, value, _)`: a subgroup's reduction or scan, where it is not known which lanes meet.
    Combined,
    /// A function that is only declared.
    Declared(Handle<naga::Function>),
    /// Stands for a term that grew too deep.
    Cut,
    /// Anything else, told apart by a number.
    Other(usize),
}

/// What a subgroup computes from its lanes' values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Collective {
    /// `(value)`: one result for all lanes.
    Reduce(naga::SubgroupOperation),
    /// `(value, lane)`: one lane's value.
    Read,
    /// `(vote)`: one of the four words of a ballot.
    Ballot(u32),
    /// `(count, lane)`: the sum of an integer over the lanes below that one.
    Prefix,
}

/// A value that is no function of other terms. Each thread has its own, unless its scope is wider.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Symbol {
    /// What an atomic access found in its cell.
    Found(AccessId),
    /// Whether a compare-exchange stored.
    Stored(AccessId),
    /// The number of iterations completed; after the loop, its last value.
    Iteration(LoopId),
    /// A variable at the head of a loop, by its position in the loop's list.
    Carried(LoopId, usize),
    /// A builtin or a result of subgroups, in a trace that leaves their size open.
    Subgroup,
    Unknown,
}

/// How a term is computed from others. `Local`, `Group` and `Groups` are the thread's id in its
/// workgroup, its workgroup's id and the number of workgroups, along an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Const(u32),
    Local(usize),
    Group(usize),
    Groups(usize),
    Length(Handle<GlobalVariable>),
    Binary(Op, Term, Term),
    Not(Term),
    Bits(Bits, Term),
    Select(Term, Term, Term),
    Compose(List),
    /// The entry of a long table of constants at an index, or the last entry.
    Lookup(List, Term),
    /// Memory that holds still. The list is its version, which is 0 if the launch never writes it,
    /// and then the indices.
    Memory(Handle<GlobalVariable>, List, Sort),
    Opaque(Function, List, Sort),
    Symbol(Symbol, Sort),
    /// The value that another thread has.
    At(Term, Peer),
}

/// What is known of a term. It holds for every thread on every path, as terms are shared.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Info {
    pub node: Node,
    pub scope: Scope,
    pub input: Input,
    /// The newest symbol inside. A term varies in a loop if this is no older than the loop.
    pub newest: u32,
    /// An upper bound, as an unsigned number.
    pub max: u32,
    /// How many low bits are known to be zero.
    pub zeros: u32,
    pub depth: u16,
}

impl Info {
    /// Whether it has one value for all threads, from the start of the launch to its end.
    pub fn is_fixed(&self) -> bool {
        self.scope as u8 == Scope::Dispatch as u8 && self.newest == 0
    }
}

impl Sort {
    pub(super) fn max(self) -> u32 {
        if let Sort::Bool = self { 1 } else { u32::MAX }
    }
}

impl Op {
    /// The operator on known values, by WGSL's rules.
    pub fn function(self) -> fn(u32, u32) -> u32 {
        match self {
            Op::Add => u32::wrapping_add,
            Op::Sub => u32::wrapping_sub,
            Op::Mul => u32::wrapping_mul,
            Op::Div => |a, b| a.checked_div(b).unwrap_or(a),
            Op::Rem => |a, b| a.checked_rem(b).unwrap_or(0),
            Op::DivSigned => |a, b| (a as i32).checked_div(b as i32).map_or(a, |q| q as u32),
            Op::RemSigned => |a, b| (a as i32).checked_rem(b as i32).map_or(0, |r| r as u32),
            Op::Shl => |a, b| a << (b & 31),
            Op::Shr => |a, b| a >> (b & 31),
            Op::ShrSigned => |a, b| (a as i32 >> (b & 31)) as u32,
            Op::And => |a, b| a & b,
            Op::Or => |a, b| a | b,
            Op::Xor => |a, b| a ^ b,
            Op::Min => u32::min,
            Op::Max => u32::max,
            Op::MinSigned => |a, b| (a as i32).min(b as i32) as u32,
            Op::MaxSigned => |a, b| (a as i32).max(b as i32) as u32,
            Op::Less => |a, b| (a < b) as u32,
            Op::LessSigned => |a, b| ((a as i32) < b as i32) as u32,
            Op::Equal => |a, b| (a == b) as u32,
        }
    }
}

impl Bits {
    pub fn function(self) -> fn(u32) -> u32 {
        match self {
            Bits::Reverse => u32::reverse_bits,
            Bits::CountOnes => u32::count_ones,
            Bits::LeadingZeros => u32::leading_zeros,
            Bits::TrailingZeros => u32::trailing_zeros,
        }
    }
}
