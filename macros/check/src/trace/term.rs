//! Symbolic values of one thread, each stored once.
//!
//! A term is shared by every path that computes it, so its [`Info`] is fixed when the term is made
//! and follows from its structure alone. What holds only on some path is a conjunct of that path.

use std::rc::Rc;

use naga::FastHashMap;

use super::Strategy;
use super::node::{
    Bits, Collective, Function, Info, Input, List, Node, Op, Scope, Setting, Sort, Symbol, Term,
};

/// Deeper terms are cut, so that every pass may recurse over one.
const MAX_DEPTH: u16 = 120;

/// The terms of one trace. Each is stored once, so equal handles mean equal values, and a term
/// comes after its operands. Different handles may still have one value.
pub(crate) struct Terms {
    pub size: [u32; 3],
    pub subgroup_size: Option<u32>,
    /// The settings that are taken to be constants. See [`Strategy::pinned`].
    pub pinned: Vec<(Setting, u32)>,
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
    pub fn new(size: [u32; 3], strategy: &Strategy) -> Self {
        let mut terms = Terms {
            size,
            subgroup_size: strategy.subgroup_size,
            pinned: strategy.pinned.clone(),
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
        self.symbol_up_to(sort.max(), Node::Symbol(symbol, sort), scope, input)
    }

    /// A new value that never passes `max`, on any path.
    pub fn symbol_up_to(&mut self, max: u32, node: Node, scope: Scope, input: Input) -> Term {
        let newest = self.len();
        self.infos.push(Info { node, scope, input, newest, max, zeros: 0, depth: 0 });
        Term(newest)
    }

    /// A new number from 0 to `max`, which a thread may choose freely.
    pub fn choice(&mut self, max: u32) -> Term {
        let node = Node::Symbol(Symbol::Unknown, Sort::Unsigned);
        self.symbol_up_to(max, node, Scope::Thread, Input::Launch)
    }

    pub fn setting(&self, node: Node) -> Option<Setting> {
        match node {
            Node::Groups(axis) => Some(Setting::Workgroups(axis)),
            Node::Length(global) => Some(Setting::Length(global)),
            Node::Memory(global, list, Sort::Unsigned | Sort::Signed) => {
                let [Term::ZERO, ref index @ ..] = *self.items(list) else { return None };
                let path = index.iter().map(|&index| self.as_constant(index));
                Some(Setting::Word(global, path.collect::<Option<_>>()?))
            }
            _ => None,
        }
    }

    fn pinned_value(&self, node: Node) -> Option<u32> {
        let setting = if self.pinned.is_empty() { None } else { self.setting(node) }?;
        self.pinned.iter().find(|pin| pin.0 == setting).map(|pin| pin.1)
    }

    pub fn each_operand(&self, node: Node, mut visit: impl FnMut(Term)) {
        match node {
            Node::Not(a) | Node::Bits(_, a) | Node::At(a, _) | Node::Lookup(_, a) => visit(a),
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
        let only_value = (info.max == 0 && node != Node::Const(0)).then_some(0);
        if let Some(value) = self.pinned_value(node).or(only_value) {
            return self.constant(value);
        }
        let mut term = Term(self.len());
        self.infos.push(info);
        if self.subgroup_size.is_some() && info.scope == Scope::Thread {
            term = self.settle_by_subgroup(term);
        }
        if info.depth > MAX_DEPTH {
            let sort = if info.max <= 1 { Sort::Bool } else { Sort::Unsigned };
            let node = Node::Opaque(Function::Cut, self.list(&[term]), sort);
            term = Term(self.len());
            self.infos.push(Info { node, depth: 0, input: info.input.max(Input::Data), ..info });
        }
        self.interned.insert(node, term);
        term
    }

    /// Widens the scope of a term that has just been made, if the lanes of each subgroup agree on
    /// it. One on which all lanes agree gives way to its value.
    fn settle_by_subgroup(&mut self, term: Term) -> Term {
        let (info, size) = (self[term], self.subgroup_size.unwrap_or(1) as usize);
        let agrees = match info.node {
            Node::Compose(_) => false,
            _ if info.input == Input::Lane => {
                let table = self.table(term);
                if table.iter().all(|&value| value == table[0]) {
                    return self.constant(table[0]);
                }
                table.chunks(size).all(|lanes| lanes.iter().all(|&value| value == lanes[0]))
            }
            // Multiples of the divisor pass through a division, as in `global_id / size`.
            Node::Binary(Op::Div, a, b)
                if let Some(by) = self.as_constant(b).filter(|by| by.is_power_of_two()) =>
            {
                let mut sum = self.sum(a);
                sum.parts.retain(|part| self[part.0].scope == Scope::Thread || part.1 % by != 0);
                sum.parts.iter().all(|part| self[part.0].input == Input::Lane) && {
                    let rest = self.add_up(&sum.parts, sum.constant);
                    let rest = self.binary(Op::Div, rest, b);
                    self[rest].scope < Scope::Thread
                }
            }
            _ => false,
        };
        if agrees {
            self.infos[term.0 as usize].scope = Scope::Subgroup;
        }
        term
    }

    fn describe(&self, node: Node) -> Info {
        let (scope, input) = match node {
            Node::Local(_) => (Scope::Thread, Input::Lane),
            Node::Group(_) => (Scope::Workgroup, Input::Launch),
            Node::Groups(_) | Node::Length(_) => (Scope::Dispatch, Input::Launch),
            Node::Opaque(Function::Version(_), ..) => (Scope::Workgroup, Input::Data),
            Node::Opaque(Function::Subgroup(_), ..) => (Scope::Subgroup, Input::Data),
            _ => (Scope::Dispatch, Input::Lane),
        };
        let (max, zeros) = self.bounds(node);
        let mut info = Info { node, scope, input, newest: 0, max, zeros, depth: 0 };
        let mut position = 0;
        self.each_operand(node, |operand| {
            let operand = &self[operand];
            // Lanes agree on a subgroup's result whatever value each of them gave.
            let is_given = position == 1 && matches!(node, Node::Opaque(Function::Subgroup(_), ..));
            if operand.scope as u8 > info.scope as u8 && !is_given {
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
            position += 1;
        });
        match node {
            Node::At(_, peer) => {
                (info.scope, info.input) = (peer.scope(), info.input.max(Input::Data))
            }
            Node::Memory(..) | Node::Opaque(..) => {
                info.input =
                    info.input.max(if info.is_fixed() { Input::Launch } else { Input::Data })
            }
            _ => {}
        }
        info
    }

    fn bounds(&self, node: Node) -> (u32, u32) {
        let (op, a, b) = match node {
            Node::Binary(op, a, b) => (op, &self[a], &self[b]),
            Node::Const(value) => return (value, value.trailing_zeros()),
            Node::Local(axis) => return (self.size[axis] - 1, 0),
            Node::Group(axis) => {
                let count = self.pinned_value(Node::Groups(axis));
                return (count.unwrap_or(u32::MAX / self.lanes()).saturating_sub(1), 0);
            }
            Node::Groups(_) => return (u32::MAX / self.lanes(), 0),
            Node::Length(_) => return (i32::MAX as u32, 0),
            Node::Not(_) => return (1, 0),
            Node::Bits(Bits::Reverse, _) | Node::Compose(_) => return (u32::MAX, 0),
            Node::Bits(..) => return (32, 0),
            Node::Select(_, a, b) => {
                return (self[a].max.max(self[b].max), self[a].zeros.min(self[b].zeros));
            }
            Node::At(a, _) => return (self[a].max, self[a].zeros),
            Node::Lookup(list, _) => {
                return (self.items(list).iter().fold(0, |max, &item| self[item].max.max(max)), 0);
            }
            Node::Opaque(Function::Subgroup(Collective::Prefix), list, _) => {
                let [count, lane] = [1, 2].map(|at| self[self.items(list)[at]].max);
                return (count.saturating_mul(lane), 0);
            }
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
