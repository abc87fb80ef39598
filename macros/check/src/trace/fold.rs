//! Constructors that simplify as they build.

use naga::BinaryOperator as B;

use super::{Bits, Function, Node, Op, Sort, Term, Terms};

/// The longest vector of unknowns that a run-time index turns into a chain of selects.
const MAX_CHOICE: usize = 4;
/// The longest table of constants that a run-time index turns into a chain of selects.
const MAX_LOOKUP: usize = 32;

impl Terms {
    pub fn binary(&mut self, op: Op, a: Term, b: Term) -> Term {
        use Op::{Add, And, Equal, Max, MaxSigned, Min, MinSigned, Mul, Or, Xor};
        let (left, right) = (self.as_constant(a), self.as_constant(b));
        if let (Some(a), Some(b)) = (left, right) {
            return self.constant(op.function()(a, b));
        }
        let commutes =
            matches!(op, Add | Mul | And | Or | Xor | Min | Max | MinSigned | MaxSigned | Equal);
        if commutes && right.is_none() && (left.is_some() || a.0 > b.0) {
            return self.binary(op, b, a);
        }
        if let Some(unsigned) = op.unsigned()
            && self[a].max as i32 >= 0
            && self[b].max as i32 >= 0
        {
            return self.binary(unsigned, a, b);
        }
        // Shifts ignore all but five bits anyway.
        if let (Op::Shl | Op::Shr | Op::ShrSigned, Node::Binary(Op::And, amount, mask)) =
            (op, self[b].node)
            && self.as_constant(mask) == Some(31)
        {
            return self.binary(op, a, amount);
        }
        let simpler = match right {
            Some(constant) => self.with_constant(op, a, b, constant),
            None => self.with_unknowns(op, a, b),
        };
        simpler.unwrap_or_else(|| self.intern(Node::Binary(op, a, b)))
    }

    fn with_constant(&mut self, op: Op, a: Term, b: Term, constant: u32) -> Option<Term> {
        let max = self[a].max;
        Some(match (op, constant) {
            (Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Max, 0) | (Op::Mul | Op::Div, 1) => a,
            (Op::Mul | Op::And | Op::Min | Op::Less, 0) | (Op::Rem, 1) => Term::ZERO,
            (Op::Shl | Op::Shr, _) => {
                let power = self.constant(1 << (constant & 31));
                self.binary(if op == Op::Shl { Op::Mul } else { Op::Div }, a, power)
            }
            (Op::And, _) if constant.wrapping_add(1) & constant == 0 && max <= constant => a,
            (Op::Rem, _) if max < constant => a,
            (Op::Min, _) if max <= constant => a,
            (Op::Div | Op::Equal, _) if max < constant => Term::ZERO,
            (Op::Less, _) if max < constant => Term::TRUE,
            (Op::Less, 1) => self.binary(Op::Equal, a, Term::ZERO),
            (Op::Or, 1) if max <= 1 => Term::TRUE,
            (Op::Equal, 1) if max <= 1 => a,
            (Op::Equal, 0) | (Op::Xor, 1) if max <= 1 => self.not(a),
            (Op::Equal | Op::Less, _) => {
                // A tag chosen by a branch and tested later is that branch's condition.
                let Node::Select(test, yes, no) = self[a].node else { return None };
                let simple = |arm: Term| self[arm].depth == 0 && self[arm].max < 256;
                if !(simple(yes) || simple(no) || self[yes].max <= 1 || self[no].max <= 1) {
                    return None;
                }
                let (yes, no) = (self.binary(op, yes, b), self.binary(op, no, b));
                self.select(test, yes, no)
            }
            _ => return None,
        })
    }

    fn with_unknowns(&mut self, op: Op, a: Term, b: Term) -> Option<Term> {
        let boolean = self[a].max <= 1 && self[b].max <= 1;
        let apart = |low: Term, high: Term| u64::from(self[low].max) >> self[high].zeros == 0;
        Some(match op {
            Op::Sub | Op::Xor | Op::Less | Op::LessSigned if a == b => Term::ZERO,
            Op::Equal if a == b => Term::TRUE,
            Op::And | Op::Or | Op::Min | Op::Max if a == b => a,
            Op::And if self.opposite(a, b) => Term::FALSE,
            Op::Or if self.opposite(a, b) => Term::TRUE,
            Op::Or if boolean => return self.either(a, b).or_else(|| self.either(b, a)),
            Op::Or | Op::Xor if apart(a, b) || apart(b, a) => self.binary(Op::Add, a, b),
            Op::Less => match self.as_constant(a)? {
                bound if bound >= self[b].max => Term::FALSE,
                0 => self.differ(b, Term::ZERO),
                _ => return None,
            },
            _ => return None,
        })
    }

    /// Simplifies `a || b` where the two are the arms of one branch.
    fn either(&mut self, a: Term, b: Term) -> Option<Term> {
        let Node::Binary(Op::And, p, q) = self[b].node else { return None };
        for (common, rest) in [(p, q), (q, p)] {
            if self[rest].max > 1 || self[common].max > 1 {
                return None;
            }
            if self.opposite(a, common) {
                return Some(self.binary(Op::Or, a, rest));
            }
            if let Node::Binary(Op::And, x, y) = self[a].node
                && (x == common && self.opposite(y, rest) || y == common && self.opposite(x, rest))
            {
                return Some(common);
            }
        }
        None
    }

    pub fn opposite(&self, a: Term, b: Term) -> bool {
        matches!(self[a].node, Node::Not(x) if x.0 == b.0)
            || matches!(self[b].node, Node::Not(x) if x.0 == a.0)
    }

    pub fn not(&mut self, a: Term) -> Term {
        match self[a].node {
            Node::Const(value) => Term(u32::from(value == 0)),
            Node::Not(inner) => inner,
            _ if self[a].max > 1 => self.binary(Op::Equal, a, Term::ZERO),
            _ => self.intern(Node::Not(a)),
        }
    }

    pub fn differ(&mut self, a: Term, b: Term) -> Term {
        let equal = self.binary(Op::Equal, a, b);
        self.not(equal)
    }

    pub fn all(&mut self, conjuncts: &[Term]) -> Term {
        conjuncts.iter().rfold(Term::TRUE, |all, &next| self.binary(Op::And, next, all))
    }

    /// Appends the parts of a conjunction.
    pub fn conjuncts(&mut self, term: Term, into: &mut Vec<Term>) {
        let mut pending = vec![term];
        // Shared operands could otherwise make the list exponentially long.
        let mut splits = 0..64;
        while let Some(term) = pending.pop() {
            let boolean = |a: Term, b: Term| self[a].max <= 1 && self[b].max <= 1;
            match self[term].node {
                Node::Const(1) => {}
                Node::Binary(Op::And, a, b) if boolean(a, b) && splits.next().is_some() => {
                    pending.extend([b, a]);
                }
                Node::Not(inner) => match self[inner].node {
                    Node::Binary(Op::Or, a, b) if splits.next().is_some() => {
                        pending.extend([self.not(b), self.not(a)]);
                    }
                    _ => into.push(term),
                },
                _ => into.push(term),
            }
        }
    }

    pub fn bits(&mut self, function: Bits, a: Term) -> Term {
        match self.as_constant(a) {
            Some(value) => self.constant(function.function()(value)),
            None if function == Bits::CountOnes
                && let Some(votes) = self.count_votes(a) =>
            {
                votes
            }
            None => self.intern(Node::Bits(function, a)),
        }
    }

    pub fn select(&mut self, test: Term, yes: Term, no: Term) -> Term {
        match (self[test].node, self[yes].node, self[no].node) {
            _ if yes == no => yes,
            (Node::Const(0), ..) => no,
            (Node::Const(_), ..) => yes,
            (Node::Not(inner), ..) => self.select(inner, no, yes),
            (_, Node::Select(inner, yes, _), _) if inner == test => self.select(test, yes, no),
            (_, _, Node::Select(inner, _, no)) if inner == test => self.select(test, yes, no),
            (_, Node::Const(1), _) if self[no].max <= 1 => self.binary(Op::Or, test, no),
            (_, _, Node::Const(0)) if self[yes].max <= 1 => self.binary(Op::And, test, yes),
            (_, Node::Const(0), _) if self[no].max <= 1 => {
                let test = self.not(test);
                self.binary(Op::And, test, no)
            }
            (_, _, Node::Const(1)) if self[yes].max <= 1 => {
                let test = self.not(test);
                self.binary(Op::Or, test, yes)
            }
            (_, Node::Compose(yes), Node::Compose(no)) => {
                let (yes, no) = (self.items(yes), self.items(no));
                let items = yes.iter().zip(no.iter()).map(|(&a, &b)| self.select(test, a, b));
                let items: Vec<Term> = items.collect();
                self.compose(&items)
            }
            _ => self.intern(Node::Select(test, yes, no)),
        }
    }

    pub fn compose(&mut self, items: &[Term]) -> Term {
        let list = self.list(items);
        self.intern(Node::Compose(list))
    }

    pub fn opaque(&mut self, function: Function, arguments: &[Term], sort: Sort) -> Term {
        if let [argument] = *arguments
            && let Node::Opaque(inner, list, _) = self[argument].node
            && let (Function::ToBits, Function::FromBits) | (Function::FromBits, Function::ToBits) =
                (function, inner)
        {
            return self.items(list)[0];
        }
        let list = self.list(arguments);
        self.intern(Node::Opaque(function, list, sort))
    }

    /// The low 32 bits of a wider integer, which sums and products take from their operands' own.
    pub fn low_word(&mut self, wide: Term, depth: u32) -> Option<Term> {
        let Node::Opaque(function, list, _) = self[wide].node else { return None };
        let (operands, depth) = (self.items(list), depth.checked_sub(1)?);
        let op = match function {
            Function::WideLiteral(value) => return Some(self.constant(value as u32)),
            Function::Resize => return Some(operands[0]),
            Function::Wide(B::Add) => Op::Add,
            Function::Wide(B::Subtract) => Op::Sub,
            Function::Wide(B::Multiply) => Op::Mul,
            Function::Wide(B::And) => Op::And,
            _ => return None,
        };
        let (a, b) = (self.low_word(operands[0], depth)?, self.low_word(operands[1], depth)?);
        Some(self.binary(op, a, b))
    }

    /// The 32-bit number that an unsigned 64-bit one equals, if it was only widened.
    pub fn narrowed(&mut self, wide: Term) -> Option<Term> {
        match self[wide].node {
            Node::Opaque(Function::WideLiteral(0..=0xffff_ffff) | Function::Resize, ..) => {
                self.low_word(wide, 1)
            }
            _ => None,
        }
    }

    /// An element or field of an aggregate.
    pub fn extract(&mut self, whole: Term, index: Term, sort: Sort) -> Term {
        match self[whole].node {
            Node::Compose(list) => {
                let items = self.items(list);
                if let Some(&item) = self.as_constant(index).and_then(|i| items.get(i as usize)) {
                    return item;
                }
                let integers = matches!(sort, Sort::Unsigned | Sort::Signed);
                let constants = || items.iter().all(|&item| self.as_constant(item).is_some());
                if integers && items.len() > MAX_LOOKUP && constants() {
                    return self.lookup(&items, index);
                }
                if let [ref others @ .., last] = *items
                    && integers
                    && (items.len() <= MAX_CHOICE || constants())
                {
                    return others.iter().zip(0..).fold(last, |rest, (&item, position)| {
                        let position = self.constant(position);
                        let here = self.binary(Op::Equal, index, position);
                        self.select(here, item, rest)
                    });
                }
            }
            // A field of a table's entry is an entry of the table of such fields.
            Node::Opaque(Function::Extract, list, _)
                if let [table, entry] = *self.items(list)
                    && let Node::Compose(entries) = self[table].node
                    && self[table].is_fixed()
                    && self.as_constant(index).is_some() =>
            {
                let entries = self.items(entries);
                let fields: Vec<Term> =
                    entries.iter().map(|&entry| self.extract(entry, index, sort)).collect();
                let fields = self.compose(&fields);
                return self.extract(fields, entry, sort);
            }
            Node::Memory(global, list, _) => {
                let list = self.list(&[&self.items(list)[..], &[index]].concat());
                return self.intern(Node::Memory(global, list, sort));
            }
            _ => {}
        }
        self.opaque(Function::Extract, &[whole, index], sort)
    }

    pub fn lookup(&mut self, constants: &[Term], index: Term) -> Term {
        match self.as_constant(index) {
            Some(index) => constants[(index as usize).min(constants.len() - 1)],
            None => {
                let list = self.list(constants);
                self.intern(Node::Lookup(list, index))
            }
        }
    }
}

impl Op {
    fn unsigned(self) -> Option<Op> {
        Some(match self {
            Op::DivSigned => Op::Div,
            Op::RemSigned => Op::Rem,
            Op::ShrSigned => Op::Shr,
            Op::MinSigned => Op::Min,
            Op::MaxSigned => Op::Max,
            Op::LessSigned => Op::Less,
            _ => return None,
        })
    }
}
