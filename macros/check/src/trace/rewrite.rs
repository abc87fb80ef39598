//! Other views of a term: with parts replaced, as a sum, and as a value for each lane.

use std::rc::Rc;

use naga::FastHashMap;

use super::{Function, Input, Node, Op, Peer, Scope, Symbol, Term, Terms};

/// A constant plus multiples of terms that are not sums, modulo 2^32.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Sum {
    pub constant: u32,
    pub parts: Vec<(Term, u32)>,
}

type Memo = FastHashMap<Term, Term>;

impl Terms {
    /// Replaces terms by others, and simplifies.
    pub fn substitute(&mut self, term: Term, pairs: &[(Term, Term)]) -> Term {
        let Some(oldest) = pairs.iter().map(|pair| pair.0).min() else { return term };
        let mut memo = pairs.iter().copied().collect();
        self.rewrite(term, &mut memo, &|_, term| (term < oldest).then_some(term))
    }

    /// The value that a term has for another thread.
    pub fn at(&mut self, term: Term, peer: Peer) -> Term {
        self.rewrite(term, &mut Memo::default(), &|terms, term| match (terms[term].node, peer) {
            _ if terms[term].scope <= peer.scope() => Some(term),
            (Node::Local(axis), _) => {
                let index = terms.index_of(peer);
                let [x, y, _] = terms.size;
                let [below, size] =
                    [[1, x, x * y][axis], terms.size[axis]].map(|n| terms.constant(n));
                let above = terms.binary(Op::Div, index, below);
                Some(terms.binary(Op::Rem, above, size))
            }
            (Node::At(inner, Peer::Subgroup(lane)), Peer::Workgroup(index)) => {
                let size = terms.subgroup_size.unwrap_or(1);
                Some(terms.at(inner, Peer::Workgroup(index / size * size + lane)))
            }
            (Node::Symbol(..) | Node::Opaque(..), _) => Some(terms.intern(Node::At(term, peer))),
            _ => None,
        })
    }

    /// A peer's index in the workgroup.
    pub fn index_of(&mut self, peer: Peer) -> Term {
        match peer {
            Peer::Workgroup(index) => self.constant(index),
            Peer::Subgroup(lane) => {
                let first = (self.subgroup_index(), self.subgroup_size.unwrap_or(1));
                self.add_up(&[first], lane)
            }
        }
    }

    fn rewrite(
        &mut self,
        term: Term,
        memo: &mut Memo,
        replace: &dyn Fn(&mut Terms, Term) -> Option<Term>,
    ) -> Term {
        if let Some(done) = memo.get(&term).copied().or_else(|| replace(self, term)) {
            return done;
        }
        let node = self[term].node;
        // Its parts are too deep to go through, and may have changed.
        if let Node::Opaque(Function::Cut, _, sort) = node {
            let unknown = self.symbol(Symbol::Unknown, sort, Scope::Thread, self[term].input);
            return *memo.entry(term).or_insert(unknown);
        }
        let mut old = Vec::new();
        self.each_operand(node, |operand| old.push(operand));
        let mut new = old.clone();
        for operand in &mut new {
            *operand = self.rewrite(*operand, memo, replace);
        }
        let rebuilt = match node {
            _ if old == new => term,
            Node::Binary(op, ..) => self.binary(op, new[0], new[1]),
            Node::Not(_) => self.not(new[0]),
            Node::Bits(function, _) => self.bits(function, new[0]),
            Node::Select(..) => self.select(new[0], new[1], new[2]),
            Node::Compose(_) => self.compose(&new),
            Node::Opaque(function, _, sort) => self.opaque(function, &new, sort),
            Node::At(_, peer) => self.at(new[0], peer),
            Node::Lookup(list, _) => self.lookup(&self.items(list), new[0]),
            Node::Memory(global, _, sort) => {
                let list = self.list(&new);
                self.intern(Node::Memory(global, list, sort))
            }
            _ => term,
        };
        memo.insert(term, rebuilt);
        rebuilt
    }

    /// The terms inside `roots` that `enter` lets the search reach, each once.
    pub fn reach(&self, roots: &[Term], enter: impl Fn(Term) -> bool) -> Vec<Term> {
        let mut seen = naga::FastHashSet::default();
        let (mut pending, mut found) = (roots.to_vec(), Vec::new());
        while let Some(term) = pending.pop() {
            if enter(term) && seen.insert(term) {
                found.push(term);
                self.each_operand(self[term].node, |operand| pending.push(operand));
            }
        }
        found
    }

    pub fn sum(&self, term: Term) -> Sum {
        let mut sum = Sum::default();
        let mut pending = vec![(term, 1u32)];
        let mut splits = 0..200;
        while let Some((term, scale)) = pending.pop() {
            match self[term].node {
                Node::Const(value) => {
                    sum.constant = sum.constant.wrapping_add(value.wrapping_mul(scale));
                }
                Node::Binary(op @ (Op::Add | Op::Sub), a, b) if splits.next().is_some() => {
                    pending.push((a, scale));
                    pending.push((b, if op == Op::Add { scale } else { scale.wrapping_neg() }));
                }
                Node::Binary(Op::Mul, a, b) if let Some(by) = self.as_constant(b) => {
                    pending.push((a, scale.wrapping_mul(by)));
                }
                _ => match sum.parts.iter_mut().find(|part| part.0 == term) {
                    Some(part) => part.1 = part.1.wrapping_add(scale),
                    None => sum.parts.push((term, scale)),
                },
            }
        }
        sum.parts.retain(|part| part.1 != 0);
        sum.parts.sort_unstable();
        sum
    }

    pub fn add_up(&mut self, parts: &[(Term, u32)], constant: u32) -> Term {
        let mut total = Term::ZERO;
        for &(term, scale) in parts {
            let scale = self.constant(scale);
            let part = self.binary(Op::Mul, term, scale);
            total = self.binary(Op::Add, total, part);
        }
        let constant = self.constant(constant);
        self.binary(Op::Add, total, constant)
    }

    pub fn local_id(&self, lane: u32) -> [u32; 3] {
        let [x, y, _] = self.size;
        [lane % x, lane / x % y, lane / (x * y)]
    }

    pub fn local(&mut self, axis: usize) -> Term {
        if self.size[axis] == 1 { Term::ZERO } else { self.intern(Node::Local(axis)) }
    }

    pub fn local_index(&mut self) -> Term {
        let [x, y, _] = self.size;
        let parts = [(self.local(0), 1), (self.local(1), x), (self.local(2), x * y)];
        self.add_up(&parts, 0)
    }

    /// The value for each lane of a term whose input is [`Input::Lane`].
    pub fn table(&mut self, term: Term) -> Rc<[u32]> {
        debug_assert!(self[term].input == Input::Lane);
        if let Some(table) = self.tables.get(&term) {
            return Rc::clone(table);
        }
        let lanes = self.lanes() as usize;
        let mut values = vec![0; lanes];
        let mut fill = |value: &dyn Fn(usize) -> u32| {
            let (out, mut lane) = (&mut values[..], 0);
            // Unoptimised, this is several times as fast as an iterator.
            while lane < lanes {
                out[lane] = value(lane);
                lane += 1;
            }
        };
        match self[term].node {
            Node::Const(value) => fill(&|_| value),
            Node::Local(axis) => fill(&|lane| self.local_id(lane as u32)[axis]),
            Node::Binary(op, a, b) => {
                let (function, a) = (op.function(), &*self.table(a));
                if let Some(b) = self.as_constant(b) {
                    fill(&|lane| function(a[lane], b));
                } else {
                    let b = &*self.table(b);
                    fill(&|lane| function(a[lane], b[lane]));
                }
            }
            Node::Not(a) => {
                let a = &*self.table(a);
                fill(&|lane| (a[lane] == 0) as u32);
            }
            Node::Bits(function, a) => {
                let (function, a) = (function.function(), &*self.table(a));
                fill(&|lane| function(a[lane]));
            }
            Node::Lookup(list, index) => {
                let (items, index) = (self.items(list), &*self.table(index));
                fill(&|lane| self[items[(index[lane] as usize).min(items.len() - 1)]].max);
            }
            Node::Select(test, a, b) => {
                let (test, a, b) = (&*self.table(test), &*self.table(a), &*self.table(b));
                fill(&|lane| if test[lane] != 0 { a[lane] } else { b[lane] });
            }
            _ => {}
        }
        let table = Rc::<[u32]>::from(values);
        self.tables.insert(term, Rc::clone(&table));
        table
    }
}
