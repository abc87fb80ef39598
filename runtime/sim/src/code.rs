//! The flat code that the simulator runs.
//!
//! Calls are inlined and values are split into 32-bit registers, each holding one word per thread.
//! Control flow keeps the source's order, and only [`Op::Repeat`] jumps backwards, so threads that
//! diverged meet again if the lowest program counter always runs first.

use std::sync::{Arc, OnceLock};

use naga::Span;

use crate::layout::Layout;
use crate::operation::{Narrow, Operation, Wide};
use crate::run::loop_exit::Slice;

/// A register's number.
pub(crate) type Reg = usize;

/// The low and high words of a scalar. The high word of a narrow scalar is [`ZERO`].
pub(crate) type Pair = [Reg; 2];

/// The register that always holds 0.
pub(crate) const ZERO: Reg = 0;

/// The race detector packs a program counter and a thread into 31 bits.
pub(crate) const MAX_OPS: usize = (1 << 21) - 1;
pub(crate) const MAX_THREADS: u64 = 1 << 10;

#[derive(Debug)]
pub(crate) struct Code {
    pub ops: Box<[Op]>,
    /// The source of each op.
    pub spans: Box<[Span]>,
    pub registers: Box<[Class]>,
    pub memories: Box<[Memory]>,
    pub loops: Box<[Loop]>,
    pub workgroup_size: [u32; 3],
}

impl Code {
    pub fn threads(&self) -> usize {
        self.workgroup_size.iter().product::<u32>() as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Class {
    Constant(u32),
    Input(Input),
    /// Part of a variable: threads that are not running keep their values.
    Variable,
    /// An expression's value, dead outside its scope.
    Temporary,
}

/// A value that the launch provides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Input {
    LocalIndex,
    LocalId(usize),
    WorkgroupId(usize),
    Workgroups(usize),
    SubgroupSize,
    /// The words in a memory's binding.
    Words(usize),
    /// A texture's length along an axis.
    Side(usize, usize),
    Levels(usize),
}

/// A global variable that threads share.
#[derive(Debug)]
pub(crate) struct Memory {
    pub name: String,
    pub space: Space,
    pub writable: bool,
    pub slot: Option<naga::ResourceBinding>,
    /// A texture has none.
    pub layout: Option<Arc<Layout>>,
    /// The layout counts in half words, because it holds an `f16`.
    pub halves: bool,
    /// It is a packed buffer, whose plain accesses are announced by byte.
    pub packed: bool,
    pub has_atomic_loads: bool,
}

/// The kinds of memory, each ordered by its own barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Workgroup,
    Buffer,
    Texture,
}

#[derive(Debug)]
pub(crate) struct Loop {
    pub span: Span,
    /// The first op of the body.
    pub head: usize,
    /// The [`Op::Repeat`].
    pub tail: usize,
    /// Computed the first time that the loop runs long.
    pub slice: OnceLock<Slice>,
}

/// Word (or texel) `index + offset` of a memory. The sum does not wrap.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Address {
    pub memory: usize,
    pub index: Reg,
    pub offset: usize,
}

/// Register `first + index`, if the index is below `count`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Indexed {
    pub first: Reg,
    pub count: usize,
    pub index: Reg,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Touch {
    Read,
    Write,
    AtomicRead,
    AtomicWrite,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Atomic {
    pub at: Address,
    pub kind: AtomicKind,
    pub wide: bool,
    pub value: Pair,
    pub expected: Pair,
    pub old: Pair,
    pub exchanged: Reg,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum AtomicKind {
    Load,
    Swap,
    CompareExchange,
    Update(Operation),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Collective {
    Reduce(Operation),
    InclusiveScan(Operation),
    /// With the operation's identity.
    ExclusiveScan(Operation, u64),
    /// One word of the ballot.
    Ballot(u32),
    BroadcastFirst,
    /// Reads the thread of the subgroup that the `source` register names.
    Shuffle,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Op {
    Narrow {
        function: &'static Narrow,
        to: Reg,
        args: [Reg; 3],
    },
    Wide {
        function: Wide,
        to: Pair,
        args: [Pair; 3],
    },
    /// Reads a variable into a temporary.
    Copy {
        to: Reg,
        from: Reg,
    },
    /// Writes a variable.
    Assign {
        to: Reg,
        from: Reg,
    },
    CopyIndexed {
        to: Reg,
        from: Indexed,
    },
    AssignIndexed {
        to: Indexed,
        from: Reg,
    },
    /// Announces an access of `words` words to the race detector and the cost report. With no
    /// words, the address is of a byte in a packed buffer.
    Touch {
        at: Address,
        kind: Touch,
        words: u32,
    },
    Load {
        to: Reg,
        at: Address,
    },
    Store {
        at: Address,
        from: Reg,
    },
    Atomic(Atomic),
    LoadTexel {
        /// The mip level that `at` counts from.
        level: Reg,
        to: [Reg; 4],
        at: Address,
    },
    StoreTexel {
        at: Address,
        from: [Reg; 4],
    },
    Subgroup {
        collective: Collective,
        to: Pair,
        value: Pair,
        source: Reg,
    },
    Barrier(naga::Barrier),
    /// Unless this is true, the next operation would be undefined without wgpu's checks.
    Require(Reg),
    /// Jumps forwards if the condition is false.
    Branch {
        condition: Reg,
        target: usize,
    },
    /// Jumps forwards.
    Jump {
        target: usize,
    },
    /// Comes just before the loop of this number.
    Enter(usize),
    /// Jumps back to the loop's head.
    Repeat(usize),
    /// Comes just after the loop.
    Leave(usize),
    Exit,
}

/// How an op uses a register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Usage {
    Read,
    Write,
    /// Reads one of this many registers, starting here.
    ReadAny(usize),
    WriteAny(usize),
}

impl Op {
    /// Visits the registers that the op reads, then those that it writes.
    pub fn visit(&mut self, mut visit: impl FnMut(&mut Reg, Usage)) {
        use std::slice::from_mut;
        let mut all = |registers: &mut [Reg], usage| {
            for register in registers {
                visit(register, usage);
            }
        };
        match self {
            Self::Narrow { to, args, .. } => {
                all(args, Usage::Read);
                all(from_mut(to), Usage::Write);
            }
            Self::Wide { to, args, .. } => {
                all(args.as_flattened_mut(), Usage::Read);
                all(to, Usage::Write);
            }
            Self::Copy { to, from } | Self::Assign { to, from } => {
                all(from_mut(from), Usage::Read);
                all(from_mut(to), Usage::Write);
            }
            Self::CopyIndexed { to, from } => {
                all(from_mut(&mut from.index), Usage::Read);
                all(from_mut(&mut from.first), Usage::ReadAny(from.count));
                all(from_mut(to), Usage::Write);
            }
            Self::AssignIndexed { to, from } => {
                all(from_mut(&mut to.index), Usage::Read);
                all(from_mut(from), Usage::Read);
                all(from_mut(&mut to.first), Usage::WriteAny(to.count));
            }
            Self::Require(condition) => all(from_mut(condition), Usage::Read),
            Self::Touch { at, .. } => all(from_mut(&mut at.index), Usage::Read),
            Self::Load { to, at } => {
                all(from_mut(&mut at.index), Usage::Read);
                all(from_mut(to), Usage::Write);
            }
            Self::Store { at, from } => {
                all(from_mut(&mut at.index), Usage::Read);
                all(from_mut(from), Usage::Read);
            }
            Self::Atomic(atomic) => {
                all(from_mut(&mut atomic.at.index), Usage::Read);
                all(&mut atomic.value, Usage::Read);
                all(&mut atomic.expected, Usage::Read);
                all(&mut atomic.old, Usage::Write);
                all(from_mut(&mut atomic.exchanged), Usage::Write);
            }
            Self::LoadTexel { to, at, level } => {
                all(from_mut(level), Usage::Read);
                all(from_mut(&mut at.index), Usage::Read);
                all(to, Usage::Write);
            }
            Self::StoreTexel { at, from } => {
                all(from_mut(&mut at.index), Usage::Read);
                all(from, Usage::Read);
            }
            Self::Subgroup { to, value, source, .. } => {
                all(value, Usage::Read);
                all(from_mut(source), Usage::Read);
                all(to, Usage::Write);
            }
            Self::Branch { condition, .. } => all(from_mut(condition), Usage::Read),
            Self::Barrier(_)
            | Self::Jump { .. }
            | Self::Enter(_)
            | Self::Repeat(_)
            | Self::Leave(_)
            | Self::Exit => {}
        }
    }

    /// [`Op::visit`], for a look only.
    pub fn inspect(mut self, mut visit: impl FnMut(Reg, Usage)) {
        self.visit(|register, usage| visit(*register, usage));
    }

    pub fn reads_memory(&self) -> Option<usize> {
        match self {
            Self::Load { at, .. } | Self::LoadTexel { at, .. } => Some(at.memory),
            Self::Atomic(atomic) => Some(atomic.at.memory),
            _ => None,
        }
    }

    pub fn writes_memory(&self) -> Option<usize> {
        match self {
            Self::Store { at, .. } | Self::StoreTexel { at, .. } => Some(at.memory),
            Self::Atomic(Atomic { kind: AtomicKind::Load, .. }) => None,
            Self::Atomic(atomic) => Some(atomic.at.memory),
            _ => None,
        }
    }
}
