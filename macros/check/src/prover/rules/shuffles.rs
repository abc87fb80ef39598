//! Numbers whose bits are those of others in a new order, as in a Morton code.
//!
//! **Sound** because each bit is traced exactly through shifts, masks and sums that cannot carry.
//! Results that between them hold all the low bits of a number determine those bits. A shuffle that
//! works only on narrow numbers is one only where they are shown to be narrow.

use naga::FastHashMap;

use crate::prover::query::{Query, Role, SIDES, Side};
use crate::prover::tuning::{MAX_CHOICES, MIN_SHUFFLED_RUNS};
use crate::solver::Formula;
use crate::solver::poly::Poly;
use crate::trace::{Input, Node, Op, Term, Terms};

/// The widths that shuffles are written for: all of a word, or a half or a third.
const WIDTHS: [u32; 5] = [32, 16, 11, 10, 8];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bit {
    Zero,
    Of(Term, u32),
    Unknown,
}

pub(super) type Word = [Bit; 32];

fn shifted(word: Word, left: i32) -> Word {
    std::array::from_fn(|at| word.get((at as i32 - left) as usize).copied().unwrap_or(Bit::Zero))
}

/// `a | b` or `a ^ b`, or with `carries` `a + b`.
fn merged(a: Word, b: Word, carries: bool) -> Word {
    let mut carried = false;
    std::array::from_fn(|at| match (a[at], b[at]) {
        (Bit::Zero, bit) | (bit, Bit::Zero) if !carried => bit,
        _ => {
            carried = carries;
            Bit::Unknown
        }
    })
}

/// Where each bit of a term comes from, if the numbers that it is made of have `width` bits.
fn trace_bits(terms: &Terms, term: Term, width: u32, known: &mut FastHashMap<Term, Word>) -> Word {
    if let Some(&word) = known.get(&term) {
        return word;
    }
    let mut of = |part| trace_bits(terms, part, width, known);
    let word = match terms[term].node {
        Node::Binary(Op::And, a, mask) if let Some(mask) = terms.as_constant(mask) => {
            let word = of(a);
            std::array::from_fn(|at| if mask >> at & 1 == 1 { word[at] } else { Bit::Zero })
        }
        Node::Binary(Op::Div, a, by)
            if let Some(by) = terms.as_constant(by).filter(|by| by.is_power_of_two()) =>
        {
            shifted(of(a), -(by.ilog2() as i32))
        }
        Node::Binary(Op::Mul, a, by)
            if let Some(by) = terms.as_constant(by).filter(|by| by.count_ones() <= 2) =>
        {
            let (word, places) = (of(a), (0..32).filter(|place| by >> place & 1 == 1));
            places.fold([Bit::Zero; 32], |sum, place| merged(sum, shifted(word, place), true))
        }
        Node::Binary(op @ (Op::Or | Op::Xor | Op::Add), a, b)
            if terms.as_constant(b).is_none()
                && (op != Op::Add || is_masked(terms, a, 3) && is_masked(terms, b, 3)) =>
        {
            merged(of(a), of(b), op == Op::Add)
        }
        _ => {
            let width = width.min(u32::BITS - terms[term].max.leading_zeros());
            std::array::from_fn(|at| {
                if (at as u32) < width { Bit::Of(term, at as u32) } else { Bit::Zero }
            })
        }
    };
    known.insert(term, word);
    word
}

/// Whether a term has just been through a mask, or is a sum or a shift of such.
fn is_masked(terms: &Terms, term: Term, depth: u32) -> bool {
    match terms[term].node {
        Node::Binary(Op::And, _, mask) => terms.as_constant(mask).is_some(),
        Node::Binary(Op::Mul | Op::Div, a, _) => depth > 0 && is_masked(terms, a, depth - 1),
        Node::Binary(Op::Add | Op::Or | Op::Xor, _, b) => {
            depth > 0 && is_masked(terms, b, depth - 1)
        }
        _ => false,
    }
}

/// How many runs of neighbouring bits a word is pieced together from.
fn runs(word: &Word) -> usize {
    let starts = |&at: &usize| match (word[at], at.checked_sub(1).map(|before| word[before])) {
        (Bit::Of(a, high), Some(Bit::Of(b, low))) => a != b || high != low + 1,
        (bit, _) => bit != Bit::Zero,
    };
    (0..32).filter(starts).count()
}

fn sources(word: &Word) -> Vec<Term> {
    let mut all: Vec<Term> = word
        .iter()
        .filter_map(|bit| if let Bit::Of(term, _) = *bit { Some(term) } else { None })
        .collect();
    all.sort_unstable();
    all.dedup();
    all
}

impl Query<'_, '_> {
    /// A variable for a term that is a shuffle.
    pub fn shuffle(&mut self, term: Term, side: Side) -> Option<Poly> {
        let terms = &self.prover.trace.terms;
        (terms[term].input > Input::Lane && terms[term].depth > 4 && is_masked(terms, term, 3))
            .then_some(())?;
        let (width, word, parts) = WIDTHS.into_iter().find_map(|width| {
            let mut parts = FastHashMap::default();
            let word = trace_bits(terms, term, width, &mut parts);
            (!word.contains(&Bit::Unknown)).then_some((width, word, parts))
        })?;
        let is_leaf = |(part, word): (Term, Word)| (word[0] == Bit::Of(part, 0)).then_some(part);
        let mut leaves: Vec<Term> = parts.into_iter().filter_map(is_leaf).collect();
        leaves.sort_unstable();
        self.prover.steps += 40;
        (runs(&word) >= MIN_SHUFFLED_RUNS).then_some(())?;
        let (is_narrow, why) = self.tracking(|query| {
            // A number that is masked before it is shuffled may be as wide as it likes.
            width == u32::BITS
                || leaves.into_iter().all(|source| {
                    let excess = query.unsigned(source, side).offset(1 - (1 << width));
                    query.not_positive(&excess, MAX_CHOICES)
                })
        });
        is_narrow.then_some(())?;
        self.why |= why;
        let result = self.variable(0, self.prover.trace.terms[term].max.into(), Role::Plain);
        let most: i128 = (0..32).filter(|&at| word[at] != Bit::Zero).map(|at| 1 << at).sum();
        self.add(Formula::at_most(&result, &most.into()));
        self.seen.shuffles[side as usize].push((term, word));
        Some(result)
    }

    pub(super) fn relate_shuffles(&mut self) {
        let [first, mut shuffles] = self.seen.shuffles.clone();
        shuffles.retain(|shuffle| first.contains(shuffle));
        let mut all: Vec<Term> = shuffles.iter().flat_map(|(_, word)| sources(word)).collect();
        all.sort_unstable();
        all.dedup();
        for source in all {
            let is_held =
                |&at: &u32| shuffles.iter().any(|(_, word)| word.contains(&Bit::Of(source, at)));
            let count = (0..u32::BITS).take_while(is_held).count() as u32;
            self.state(|query| {
                let [Some(a), Some(b)] = SIDES.map(|side| query.low_bits(source, count, side))
                else {
                    return Formula::TRUE;
                };
                let results = shuffles.iter().filter(|(_, word)| sources(word).contains(&source));
                query.determined(results.map(|shuffle| shuffle.0).collect(), [a, b])
            });
        }
    }
}
