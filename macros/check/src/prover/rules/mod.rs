//! The facts that a query holds beyond the arithmetic of its terms.
//!
//! # Adding a rule
//!
//! 1. A fact must hold in every execution that fits the scenario, for the true values of its
//!    variables. Open the file with what it assumes, and why that is so.
//! 2. A term has a value even for a thread that never computes it. So a fact about a statement must
//!    have the thread's missing it as a case: see [`Query::missed`].
//! 3. Whatever a launch or its data could make false is a premise: see [`super::premise`]. Add a
//!    fact through [`Query::state`] or [`Query::add`], which attach the premises used to make it.
//!    A variable's range must hold without any, unless the whole query rests on that premise.
//! 4. A rule may decline at any point, and takes its limits from [`super::tuning`].
//! 5. Give the fuzzer an idiom that needs the rule, with the slips that make it not apply.

mod atomics;
mod bits;
mod claims;
mod counters;
mod digits;
mod division;
mod entries;
pub(super) mod functions;
pub(super) mod loops;
mod products;
mod shuffles;
mod subgroups;

use super::query::{Query, Side};
use crate::solver::poly::Poly;
use crate::solver::{Formula, PremiseSet};
use crate::trace::{
    Collective, Function, Global, Input, Node, Op, Path, Peer, Point, Scope, Symbol, Term,
};

/// What a query's translation has come across, for the rules to relate.
#[derive(Default)]
pub(super) struct Seen {
    /// Uniform sums, each with the variable that stands for it in products.
    pub strides: Vec<(Poly, Poly)>,
    /// Variables that equal one of two polynomials.
    pub choices: Vec<(Poly, [Poly; 2])>,
    /// Reads of memory that the threads may not agree on.
    reads: Vec<Term>,
    entries: Vec<entries::Read>,
    /// The tables whose entries are taken to be indices.
    pub narrowed: Vec<Global>,
    atomics: Vec<atomics::Execution>,
    applications: Vec<functions::Application>,
    masks: Vec<functions::Mask>,
    reversals: Vec<functions::Reversal>,
    /// Unknowns that the lanes of a subgroup agree on.
    by_subgroup: Vec<Term>,
    prefixes: Vec<(Term, Side)>,
    /// Products `x * (x + gap)`, by `x` and the gap.
    squares: Vec<(Poly, i128, Side)>,
    /// The divisors that were not shown to be other than zero.
    maybe_zero: Vec<Poly>,
    shuffles: [Vec<(Term, shuffles::Word)>; 2],
}

impl Query<'_, '_> {
    /// Adds what is known of a term that has just been given its polynomial.
    pub fn note(&mut self, term: Term, side: Side, poly: &Poly) {
        if self.prover.trace.inductions.contains_key(&term) {
            self.induction(term, side, poly);
        }
        let info = self.prover.trace.terms[term];
        let is_unknown = matches!(
            info.node,
            Node::Symbol(..) | Node::Opaque(..) | Node::At(..) | Node::Memory(..)
        );
        if is_unknown
            && info.scope == Scope::Subgroup
            && info.input > Input::Lane
            && side == Side::Second
        {
            self.seen.by_subgroup.push(term);
        }
        let (inner, peer) = match info.node {
            Node::At(inner, peer) => (inner, Some(peer)),
            _ => (term, None),
        };
        match self.node(inner) {
            Node::Symbol(Symbol::Found(id) | Symbol::Stored(id), _) => self.meet(id, side, peer),
            _ if peer.is_some() => {}
            Node::Group(axis) => {
                let groups = self.terms().intern(Node::Groups(axis));
                self.state(|query| Formula::less(poly, &query.ring(groups, side)));
            }
            Node::Symbol(Symbol::Carried(id, position), _) => {
                self.carried(id, position, side, poly)
            }
            Node::Binary(Op::Div | Op::Shr, ..) => self.reversal(term, side, poly),
            Node::Opaque(Function::Subgroup(Collective::Prefix), ..) => {
                self.seen.prefixes.push((term, side))
            }
            Node::Memory(..) if let Some(entry) = self.prover.known_entry(term) => {
                self.entry_read(term, entry, side)
            }
            Node::Memory(..) if side == Side::Second => self.seen.reads.push(term),
            _ => {}
        }
    }

    /// Adds the facts that relate what the two threads came across.
    pub fn relate(&mut self) {
        self.bound_quotients();
        self.relate_quotients();
        self.relate_ticket_variables();
        self.relate_claims();
        self.relate_atomics();
        self.relate_subgroups();
        self.relate_reads();
        self.relate_tables();
        self.relate_shuffles();
        self.relate_entries();
    }

    /// Adds what takes proofs of its own to find, given an equation between the indices.
    pub fn add_lemmas(&mut self, equations: &[(Poly, PremiseSet)]) {
        self.list_small_quotients();
        for (equation, why) in equations {
            self.relate_powers(equation);
            self.scale_bounds(equation);
            self.tracking(|query| {
                query.why = *why;
                query.split_digits(equation, 1)
            });
        }
    }

    /// The ways in which a thread may have missed a point.
    pub fn missed(&mut self, at: Point, side: Side, peer: Option<Peer>) -> Vec<Formula> {
        let mut ways = Vec::new();
        let own = self.points[side as usize].filter(|_| peer.is_none());
        for guard in
            self.prover.trace.paths.beyond(at.guards, own.map_or(Path::EMPTY, |own| own.guards))
        {
            let guard = peer.map_or(guard, |peer| self.terms().at(guard, peer));
            for term in self.residue(guard, side) {
                ways.push(self.formula(term, side, false));
            }
        }
        ways
    }
}
