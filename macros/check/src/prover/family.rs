//! One access that stands for several which differ only in their constants, as the copies of an
//! unrolled loop's body do.
//!
//! **Sound** because each place where the constants differ gets a symbol whose range includes them
//! all. So every member's index is the family's for some values of those symbols, and with those
//! values the family's guards are among the member's.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use naga::FastHashMap;

use super::pair::Subject;
use crate::solver::poly::gcd;
use crate::trace::{AccessId, Node, Op, Point, Term, Terms, Trace};

/// Deeper terms are alike only if they are the same.
const MAX_DEPTH: u32 = 5;

/// What is left of a term without its constants. Terms with one outline may have a common form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Outline(u64);

pub(super) fn outline(terms: &Terms, term: Term) -> Outline {
    outline_of_sum(terms, term, MAX_DEPTH)
}

fn outline_of_sum(terms: &Terms, term: Term, depth: u32) -> Outline {
    let parts = terms.sum(term).parts.into_iter().filter(|part| !terms[part.0].is_fixed());
    Outline(parts.fold(0, |all, (part, _)| all.wrapping_add(outline_of_part(terms, part, depth).0)))
}

fn outline_of_part(terms: &Terms, part: Term, depth: u32) -> Outline {
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    Outline(match terms[part].node {
        Node::Binary(Op::Mul, a, b) if depth > 0 && !terms[part].is_fixed() => {
            let [a, b] = [a, b].map(|factor| match terms[factor].is_fixed() {
                true => hasher.hash_one(factor),
                false => outline_of_sum(terms, factor, depth - 1).0,
            });
            hasher.hash_one([a.min(b), a.max(b)])
        }
        _ => hasher.hash_one(part),
    })
}

struct Family<'t> {
    terms: &'t mut Terms,
    /// The term for each list of the members' offsets from the least of them.
    offsets: FastHashMap<Vec<i64>, Term>,
}

impl Trace {
    /// An access that covers a set, given a point whose conditions hold for all of it.
    pub(super) fn family(&mut self, set: &[AccessId], mut at: Point) -> Option<Subject> {
        let Trace { terms, paths, accesses, .. } = self;
        let mut family = Family { terms, offsets: FastHashMap::default() };
        let axes = 0..accesses[set[0]].index.len();
        let index = axes.map(|axis| {
            family.cover(&Vec::from_iter(set.iter().map(|&id| accesses[id].index[axis])), MAX_DEPTH)
        });
        let index = index.collect::<Option<Vec<Term>>>()?;
        let guards: Vec<Vec<Term>> =
            set.iter().map(|&id| paths.beyond(accesses[id].at.guards, at.guards)).collect();
        // The innermost guards are those that unrolling repeats.
        for depth in 1..=guards.iter().map(Vec::len).min()? {
            let tests: Vec<Term> =
                guards.iter().map(|guards| guards[guards.len() - depth]).collect();
            let path = family
                .cover(&tests, MAX_DEPTH)
                .and_then(|test| paths.and(family.terms, at.guards, test));
            at.guards = path.unwrap_or(at.guards);
        }
        Some(Subject { at: Point { segment: 0, ..at }, index, is_family: set.len() > 1 })
    }
}

impl Family<'_> {
    /// A term that is each of the members for some values of its new symbols.
    fn cover(&mut self, members: &[Term], depth: u32) -> Option<Term> {
        if members.iter().all(|&member| member == members[0]) {
            return Some(members[0]);
        }
        let depth = depth.checked_sub(1)?;
        if let Node::Not(_) | Node::Binary(Op::Less | Op::LessSigned | Op::Equal, ..) =
            self.terms[members[0]].node
        {
            return self.cover_operands(members, depth);
        }
        let sums: Vec<_> = members.iter().map(|&member| self.terms.sum(member)).collect();
        let mut total = self.constants(sums.iter().map(|sum| sum.constant));
        // For each kind of part, each member's part of that kind and its multiple.
        let mut kinds = Vec::<(Outline, Vec<Option<_>>)>::new();
        for (member, sum) in sums.iter().enumerate() {
            for &part in &sum.parts {
                let kind = outline_of_part(self.terms, part.0, depth);
                let at = kinds
                    .iter()
                    .position(|known| known.0 == kind && known.1[member].is_none())
                    .unwrap_or(kinds.len());
                kinds.extend((at == kinds.len()).then(|| (kind, vec![None; members.len()])));
                kinds[at].1[member] = Some(part);
            }
        }
        for (_, parts) in kinds {
            let any = parts.iter().flatten().next()?.0;
            let scale = self.constants(parts.iter().map(|part| part.map_or(0, |part| part.1)));
            let parts: Vec<Term> =
                parts.iter().map(|part| part.map_or(any, |part| part.0)).collect();
            let part = if parts.iter().all(|&part| part == any) {
                any
            } else {
                self.cover_operands(&parts, depth)?
            };
            let product = self.terms.binary(Op::Mul, part, scale);
            total = self.terms.binary(Op::Add, total, product);
        }
        Some(total)
    }

    fn cover_operands(&mut self, members: &[Term], depth: u32) -> Option<Term> {
        let nodes = members.iter().map(|&member| self.terms[member].node);
        let Node::Binary(op, first, _) = self.terms[members[0]].node else {
            let inner =
                nodes.map(|node| if let Node::Not(inner) = node { Some(inner) } else { None });
            let inner = self.cover(&inner.collect::<Option<Vec<_>>>()?, depth)?;
            return Some(self.terms.not(inner));
        };
        let operands = nodes.map(|node| match node {
            Node::Binary(Op::Mul, a, b)
                if op == Op::Mul && self.terms[a].is_fixed() != self.terms[first].is_fixed() =>
            {
                Some((b, a))
            }
            Node::Binary(other, a, b) if other == op => Some((a, b)),
            _ => None,
        });
        let (a, b): (Vec<Term>, Vec<Term>) = operands.collect::<Option<_>>()?;
        let (a, b) = (self.cover(&a, depth)?, self.cover(&b, depth)?);
        Some(self.terms.binary(op, a, b))
    }

    /// A term that takes each of some values: the least, plus small steps, plus large steps.
    fn constants(&mut self, values: impl Iterator<Item = u32>) -> Term {
        let mut offsets: Vec<i64> = values.map(|value| i64::from(value as i32)).collect();
        let least = offsets.iter().copied().min().unwrap_or(0);
        offsets.iter_mut().for_each(|offset| *offset -= least);
        let offset = match self.offsets.get(&offsets) {
            Some(&known) => known,
            None => {
                let steps = steps(&offsets).map(|(step, most)| {
                    (
                        if most == 0 { Term::ZERO } else { self.terms.choice(most as u32) },
                        step as u32,
                    )
                });
                *self.offsets.entry(offsets).or_insert(self.terms.add_up(&steps, 0))
            }
        };
        self.terms.add_up(&[(offset, 1)], least as u32)
    }
}

/// Two steps, each with the most times that it is taken, whose sums include all the offsets.
fn steps(offsets: &[i64]) -> [(i64, i64); 2] {
    let small = offsets.iter().fold(0, |all, &offset| gcd(all, offset.into())).max(1) as i64;
    let run =
        (0..).map(|count| count * small).find(|offset| !offsets.contains(offset)).unwrap_or(0);
    let large = offsets.iter().copied().filter(|&offset| offset > run).min().unwrap_or(i64::MAX);
    let most =
        |part: &dyn Fn(i64) -> i64| offsets.iter().map(|&offset| part(offset)).max().unwrap_or(0);
    [(small, most(&|offset| offset % large / small)), (large, most(&|offset| offset / large))]
}
