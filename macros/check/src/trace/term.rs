//! Symbolic values of one thread, each stored once.

use std::rc::Rc;

use naga::{BinaryOperator, FastHashMap, GlobalVariable, Handle, MathFunction};

use super::{AccessId, LoopId};

/// Deeper terms are cut, so that every pass may recurse over one.
const MAX_DEPTH: u16 = 120;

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
pub(crate) struct List(u32);

/// The threads that agree on a value, in one iteration of the loops around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Scope {
    Dispatch,
    Workgroup,
    Thread,
}

/// The least predictable thing that a value is computed from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Input {
    /// Constants and the thread's place in its workgroup.
    Lane,
    /// Also the grid, the arguments and loop counters.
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
    Resize,
    Extract,
    /// The contents of a global: 0 if constant, and otherwise one more than the writes passed.
    Version(u32),
    /// Stands for a term that grew too deep.
    Cut,
    /// Anything else, told apart by a number.
    Other(usize),
}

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
    Unknown,
}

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
    /// Memory that holds still. The list is its version, then the indices.
    Memory(Handle<GlobalVariable>, List, Sort),
    Opaque(Function, List, Sort),
    Symbol(Symbol, Sort),
    /// The value that one thread of this workgroup has.
    AtLane(Term, u32),
}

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

pub(crate) struct Terms {
    pub size: [u32; 3],
    infos: Vec<Info>,
    interned: FastHashMap<Node, Term>,
    lists: Vec<Rc<[Term]>>,
    interned_lists: FastHashMap<Rc<[Term]>, List>,
    pub(super) tables: FastHashMap<Term, Rc<[u32]>>,
}

impl std::ops::Index<Term> for Terms {
    type Output = Info;

    fn index(&self, term: Term) -> &Info {
        &self.infos[term.0 as usize]
    }
}

impl Terms {
    pub fn new(size: [u32; 3]) -> Self {
        let mut terms = Terms {
            size,
            infos: Vec::new(),
            interned: FastHashMap::default(),
            lists: Vec::new(),
            interned_lists: FastHashMap::default(),
            tables: FastHashMap::default(),
        };
        terms.constant(0);
        terms.constant(1);
        terms
    }

    pub fn len(&self) -> u32 {
        self.infos.len() as u32
    }

    pub fn lanes(&self) -> u32 {
        self.size[0] * self.size[1] * self.size[2]
    }

    pub fn constant(&mut self, value: u32) -> Term {
        self.intern(Node::Const(value))
    }

    pub fn as_constant(&self, term: Term) -> Option<u32> {
        match self[term].node {
            Node::Const(value) => Some(value),
            _ => None,
        }
    }

    pub fn items(&self, list: List) -> Rc<[Term]> {
        Rc::clone(&self.lists[list.0 as usize])
    }

    pub fn list(&mut self, items: &[Term]) -> List {
        if let Some(&list) = self.interned_lists.get(items) {
            return list;
        }
        let (list, items) = (List(self.lists.len() as u32), Rc::<[Term]>::from(items));
        self.lists.push(Rc::clone(&items));
        self.interned_lists.insert(items, list);
        list
    }

    /// A new value, equal to no other.
    pub fn symbol(&mut self, symbol: Symbol, sort: Sort, scope: Scope, input: Input) -> Term {
        let (node, newest) = (Node::Symbol(symbol, sort), self.len());
        let max = if let Symbol::Iteration(_) = symbol { i32::MAX as u32 } else { sort.max() };
        self.infos.push(Info { node, scope, input, newest, max, zeros: 0, depth: 0 });
        Term(newest)
    }

    /// Records what is known of a term from outside its structure.
    pub fn refine(&mut self, term: Term) -> &mut Info {
        &mut self.infos[term.0 as usize]
    }

    pub fn each_operand(&self, node: Node, mut visit: impl FnMut(Term)) {
        match node {
            Node::Not(a) | Node::Bits(_, a) | Node::AtLane(a, _) => visit(a),
            Node::Binary(_, a, b) => {
                visit(a);
                visit(b);
            }
            Node::Select(a, b, c) => {
                visit(a);
                visit(b);
                visit(c);
            }
            Node::Compose(list) | Node::Memory(_, list, _) | Node::Opaque(_, list, _) => {
                for &item in self.lists[list.0 as usize].iter() {
                    visit(item);
                }
            }
            _ => {}
        }
    }

    /// The term for a node as it stands. The constructors in `fold` simplify first.
    pub fn intern(&mut self, node: Node) -> Term {
        if let Some(&term) = self.interned.get(&node) {
            return term;
        }
        let info = self.describe(node);
        let mut term = Term(self.len());
        self.infos.push(info);
        if info.depth > MAX_DEPTH {
            let sort = if info.max <= 1 { Sort::Bool } else { Sort::Unsigned };
            let node = Node::Opaque(Function::Cut, self.list(&[term]), sort);
            term = Term(self.len());
            self.infos.push(Info { node, depth: 0, input: info.input.max(Input::Data), ..info });
        }
        self.interned.insert(node, term);
        term
    }

    fn describe(&self, node: Node) -> Info {
        let (scope, input) = match node {
            Node::Local(_) => (Scope::Thread, Input::Lane),
            Node::Group(_) => (Scope::Workgroup, Input::Launch),
            Node::Groups(_) | Node::Length(_) | Node::Memory(..) => {
                (Scope::Dispatch, Input::Launch)
            }
            Node::Opaque(..) => (Scope::Dispatch, Input::Data),
            _ => (Scope::Dispatch, Input::Lane),
        };
        let (max, zeros) = self.bounds(node);
        let mut info = Info { node, scope, input, newest: 0, max, zeros, depth: 0 };
        self.each_operand(node, |operand| {
            let operand = &self[operand];
            if operand.scope as u8 > info.scope as u8 {
                info.scope = operand.scope;
            }
            if operand.input as u8 > info.input as u8 {
                info.input = operand.input;
            }
            if operand.newest > info.newest {
                info.newest = operand.newest;
            }
            if operand.depth >= info.depth {
                info.depth = operand.depth + 1;
            }
        });
        if let Node::AtLane(..) = node {
            info.scope = Scope::Workgroup;
        }
        info
    }

    fn bounds(&self, node: Node) -> (u32, u32) {
        let (op, a, b) = match node {
            Node::Binary(op, a, b) => (op, &self[a], &self[b]),
            Node::Const(value) => return (value, value.trailing_zeros()),
            Node::Local(axis) => return (self.size[axis] - 1, 0),
            Node::Group(_) => return (u32::MAX / self.lanes() - 1, 0),
            Node::Groups(_) => return (u32::MAX / self.lanes(), 0),
            Node::Length(_) => return (i32::MAX as u32, 0),
            Node::Not(_) => return (1, 0),
            Node::Bits(Bits::Reverse, _) | Node::Compose(_) => return (u32::MAX, 0),
            Node::Bits(..) => return (32, 0),
            Node::Select(_, a, b) => {
                return (self[a].max.max(self[b].max), self[a].zeros.min(self[b].zeros));
            }
            Node::AtLane(a, _) => return (self[a].max, self[a].zeros),
            Node::Memory(.., sort) | Node::Opaque(.., sort) | Node::Symbol(_, sort) => {
                return (sort.max(), 0);
            }
        };
        let (least_zeros, greater) = (a.zeros.min(b.zeros), a.max.max(b.max));
        match (op, b.node) {
            (Op::Add, _) => (a.max.saturating_add(b.max), least_zeros),
            (Op::Sub, _) => match a.node {
                Node::Const(from) if from >= b.max => (from, least_zeros),
                _ => (u32::MAX, least_zeros),
            },
            (Op::Mul, _) => (a.max.saturating_mul(b.max), (a.zeros + b.zeros).min(32)),
            (Op::Div, Node::Const(by)) if by > 0 => (a.max / by, 0),
            (Op::Div | Op::Shr, _) => (a.max, 0),
            (Op::Rem, _) => (a.max.min(b.max.saturating_sub(1)), 0),
            (Op::Shl, _) if b.max < 32 => (a.max.saturating_mul(1 << b.max), a.zeros),
            (Op::And, _) => (a.max.min(b.max), a.zeros.max(b.zeros)),
            (Op::Or | Op::Xor, _) => {
                (u32::MAX.checked_shr(greater.leading_zeros()).unwrap_or(0), least_zeros)
            }
            (Op::Min, _) => (a.max.min(b.max), least_zeros),
            (Op::Max | Op::MinSigned | Op::MaxSigned, _) => (greater, least_zeros),
            (Op::Less | Op::LessSigned | Op::Equal, _) => (1, 0),
            _ => (u32::MAX, 0),
        }
    }
}

impl Sort {
    fn max(self) -> u32 {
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
