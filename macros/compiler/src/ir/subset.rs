//! The nodes of naga that the IR has, with the operands and the meaning of each.
//!
//! Every walker and the copier learn what a node is from these two tables, which name each variant
//! and each field. So a new node in naga stops the build here, and to admit one is to give it a row.

use super::Id;
use naga::{AtomicFunction, Block, Expression, GatherMode, Statement, SwitchValue};

/// Where the value of an expression comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// A constant, a variable or an argument, which is never emitted and is in scope everywhere.
    Timeless,
    /// Its operands alone, so it may be shared, moved or dropped.
    Operands,
    /// What this pointer or texture holds at the time of the `Emit`.
    Memory(Id),
    /// The statement whose result it is.
    Statement,
    /// It is outside the subset.
    Foreign,
}

/// What a statement does. `B` is a reference to a block.
pub enum Role<B> {
    /// An `Emit`.
    Evaluate(Id),
    /// A condition, the block for when it holds, and the other block.
    Branch(Id, B, B),
    Loop(B),
    /// A block that runs once, and that `Break` leaves.
    Breakable(B),
    /// `Break`, `Continue` or `Return`.
    Jump,
    /// Of a marker, of a subroutine, or of a function that writes to the status buffer.
    Call,
    /// Changes, and may read, what this pointer or texture holds.
    Write(Id),
    /// The threads of a workgroup or a subgroup must reach it together.
    Collective,
    /// It is outside the subset.
    Foreign,
}

/// Defines both tables for one kind of reference.
macro_rules! tables {
    ($expression:ident, $statement:ident $(, $mut:tt)?) => {
        /// Calls `read` on each operand, in order.
        pub fn $expression(node: &$($mut)? Expression, mut read: impl FnMut(&$($mut)? Id)) -> Source {
            use Expression::*;
            match node {
                Literal(_) | ZeroValue(_) | FunctionArgument(_) | GlobalVariable(_)
                | LocalVariable(_) | Override(_) => return Source::Timeless,
                AtomicResult { ty: _, comparison: _ } | WorkGroupUniformLoadResult { ty: _ }
                | SubgroupBallotResult | SubgroupOperationResult { ty: _ }
                | CallResult(_) => return Source::Statement,
                Load { pointer } => {
                    read(pointer);
                    return Source::Memory(*pointer);
                }
                ImageLoad { image, coordinate, array_index, sample: None, level } => {
                    let source = Source::Memory(*image);
                    [image, coordinate].into_iter().chain(array_index).chain(level).for_each(read);
                    return source;
                }
                Compose { ty: _, components } => IntoIterator::into_iter(components).for_each(read),
                AccessIndex { base: only, index: _ } | Unary { op: _, expr: only }
                | As { expr: only, target: _ } | Bitcast { expr: only, ty: _ } => read(only),
                Access { base: left, index: right } | Binary { op: _, left, right } => {
                    read(left);
                    read(right);
                }
                Select { condition, accept, reject } => {
                    [condition, accept, reject].into_iter().for_each(read);
                }
                Math { fun: _, arg, arg1, arg2, arg3 } => {
                    [arg].into_iter().chain(arg1).chain(arg2).chain(arg3).for_each(read);
                }
                Constant(_) | Splat { .. } | Swizzle { .. } | Relational { .. }
                | Derivative { .. } | ArrayLength(_) | ImageSample { .. }
                | ImageLoad { .. } | ImageQuery { .. } | RayQueryVertexPositions { .. }
                | RayQueryProceedResult | RayQueryGetIntersection { .. } | HitObjectQuery { .. }
                | CooperativeLoad { .. } | CooperativeMultiplyAdd { .. } => return Source::Foreign,
            }
            Source::Operands
        }

        /// Calls `read` on each value that a statement takes, in order, but not on those that its
        /// blocks take. Also returns the value that it produces.
        pub fn $statement(
            node: &$($mut)? Statement,
            mut read: impl FnMut(&$($mut)? Id),
        ) -> (Role<&$($mut)? Block>, Option<&$($mut)? Id>) {
            use Statement::*;
            match node {
                Emit(range) => match range.first_and_last() {
                    Some((first, last)) if first == last => (Role::Evaluate(first), None),
                    Some(_) | None => (Role::Foreign, None),
                },
                If { condition, accept, reject } => {
                    read(condition);
                    (Role::Branch(*condition, accept, reject), None)
                }
                Loop { body, continuing, break_if: None } if continuing.is_empty() => {
                    (Role::Loop(body), None)
                }
                Switch { selector, cases } if cases.len() == 1 && cases[0].value == SwitchValue::Default => {
                    read(selector);
                    (Role::Breakable(&$($mut)? cases[0].body), None)
                }
                Break | Continue => (Role::Jump, None),
                Return { value } => {
                    IntoIterator::into_iter(value).for_each(read);
                    (Role::Jump, None)
                }
                Call { function: _, arguments, result } => {
                    IntoIterator::into_iter(arguments).for_each(read);
                    (Role::Call, IntoIterator::into_iter(result).next())
                }
                Store { pointer, value } => {
                    read(pointer);
                    read(value);
                    (Role::Write(*pointer), None)
                }
                ImageStore { image, coordinate, array_index, value } => {
                    let role = Role::Write(*image);
                    [image, coordinate].into_iter().chain(array_index).chain([value]).for_each(read);
                    (role, None)
                }
                Atomic { pointer, fun, value, result: Some(result) } => {
                    use AtomicFunction::*;
                    read(pointer);
                    match fun {
                        Exchange { compare: Some(expected) } => read(expected),
                        Exchange { compare: None } | Add | Subtract | And | ExclusiveOr
                        | InclusiveOr | Min | Max => {}
                    }
                    read(value);
                    (Role::Write(*pointer), Some(result))
                }
                ControlBarrier(_) => (Role::Collective, None),
                WorkGroupUniformLoad { pointer: only, result }
                | SubgroupBallot { predicate: Some(only), result }
                | SubgroupCollectiveOperation { op: _, collective_op: _, argument: only, result } => {
                    read(only);
                    (Role::Collective, Some(result))
                }
                SubgroupGather { mode, argument, result } => {
                    use GatherMode::*;
                    read(argument);
                    match mode {
                        Broadcast(lane) | Shuffle(lane) | ShuffleUp(lane) | ShuffleDown(lane)
                        | ShuffleXor(lane) | QuadBroadcast(lane) => read(lane),
                        BroadcastFirst | QuadSwap(_) => {}
                    }
                    (Role::Collective, Some(result))
                }
                Block(_) | Loop { .. } | Switch { .. } | Kill
                | MemoryBarrier(_) | Atomic { .. } | ImageAtomic { .. }
                | SubgroupBallot { .. } | SubgroupBallotFindBit { .. } | CooperativeStore { .. }
                | RayQuery { .. } | RayPipelineFunction(_) | HitObject { .. }
                | DebugPrintf { .. } => (Role::Foreign, None),
            }
        }
    };
}

tables!(expression, statement);
tables!(expression_mut, statement_mut, mut);

impl<B> Role<B> {
    /// The blocks directly inside the statement.
    pub fn blocks(self) -> [Option<B>; 2] {
        use Role::*;
        match self {
            Branch(_, accept, reject) => [Some(accept), Some(reject)],
            Loop(body) | Breakable(body) => [Some(body), None],
            Evaluate(_) | Jump | Call | Write(_) | Collective | Foreign => [None, None],
        }
    }
}
