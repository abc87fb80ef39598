//! What is known of functions and markers beyond their arithmetic.

use naga::BuiltIn;

use super::atomics::Execution;
use super::query::{Effort, Query, SIDES, Side};
use crate::solver::poly::Poly;
use crate::solver::{Formula, Why};
use crate::trace::{Bits, Claim, ClaimKind, Node, Op, Point, Scope, Term};

/// The most items of one kind that are related in pairs.
const MAX_RELATED: usize = 8;

/// What a query's translation has come across.
#[derive(Default)]
pub(super) struct Met {
    pub strides: Vec<(Poly, Poly)>,
    /// Variables that equal one of two polynomials.
    pub choices: Vec<(Poly, [Poly; 2])>,
    /// Reads of memory that the threads may not agree on.
    pub reads: Vec<Term>,
    pub atomics: Vec<Execution>,
    applications: Vec<Application>,
    masks: Vec<Mask>,
    reversals: Vec<Reversal>,
}

impl Met {
    /// The variables that are powers of two.
    pub fn powers(&self) -> impl Iterator<Item = Poly> {
        self.applications
            .iter()
            .filter(|known| known.name == Name::Power)
            .map(|known| known.result.clone())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Name {
    Bits(Bits),
    Power,
    /// A function of the lane, and whether it is one to one.
    Table(Term, bool),
}

#[derive(Clone)]
pub(super) struct Application {
    pub name: Name,
    pub argument: Poly,
    pub result: Poly,
    pub why: Why,
}

/// `result = value & mask`.
#[derive(Clone)]
pub(super) struct Mask {
    pub value: Poly,
    pub mask: Poly,
    pub result: Poly,
    pub why: Why,
}

/// `result = value.reverse_bits() >> shift`.
struct Reversal {
    shift: Term,
    value: Poly,
    result: Poly,
    /// The case that `value` has bits which the shift drops.
    too_wide: Formula,
    why: Why,
}

fn implies(premise: [&Poly; 2], conclusion: [&Poly; 2]) -> Formula {
    let [a, b] = premise;
    Formula::Any(vec![
        Formula::equal(conclusion[0], conclusion[1]),
        Formula::less(a, b),
        Formula::less(b, a),
    ])
}

impl Query<'_, '_> {
    /// Equal arguments give equal results.
    pub fn apply(&mut self, new: Application) {
        for old in self.met.applications.iter().filter(|old| old.name == new.name).take(MAX_RELATED)
        {
            let (arguments, results) = ([&old.argument, &new.argument], [&old.result, &new.result]);
            self.facts.push((implies(arguments, results), old.why | new.why));
            if let Name::Table(_, true) = new.name {
                self.facts.push((implies(results, arguments), 0));
            }
        }
        self.met.applications.push(new);
    }

    /// Flipping the bits of one mask is one to one, and undoes itself.
    pub fn mask(&mut self, new: Mask) {
        let flipped = |of: &Mask| of.value.plus(&of.mask).combine(1, &of.result, -2);
        for old in self.met.masks.iter().filter(|old| old.mask == new.mask).take(2) {
            let (a, b) = (flipped(old), flipped(&new));
            let axioms = [
                implies([&old.value, &new.value], [&old.result, &new.result]),
                implies([&a, &b], [&old.value, &new.value]),
                implies([&a, &new.value], [&b, &old.value]),
                implies([&b, &old.value], [&a, &new.value]),
            ];
            self.facts.extend(axioms.map(|axiom| (axiom, old.why | new.why)));
        }
        self.met.masks.push(new);
    }

    /// The ways in which a thread may have missed a point.
    pub fn missed(&mut self, at: Point, side: Side, lane: Option<u32>) -> Vec<Formula> {
        let mut ways = Vec::new();
        for guard in self.prover.trace.paths.iter(at.guards).collect::<Vec<Term>>() {
            let guard = lane.map_or(guard, |lane| self.terms().at_lane(guard, lane));
            for term in self.residue(guard, side) {
                ways.push(self.formula(term, side, false));
            }
        }
        ways
    }

    /// Reversing the low bits of numbers that have no others is one to one, and undoes itself.
    pub fn reversal(&mut self, term: Term, side: Side, result: &Poly) {
        let Node::Binary(op, reversed, by) = self.node(term) else { return };
        let Node::Bits(Bits::Reverse, value) = self.node(reversed) else { return };
        let shift = match (op, self.node(by)) {
            (Op::Div, Node::Const(by)) if by.is_power_of_two() => {
                self.terms().constant(by.trailing_zeros())
            }
            (Op::Shr, _) if self.owner(by, Side::Second) == Side::First => by,
            _ => return,
        };
        let terms = self.terms();
        let width = terms.add_up(&[(shift, u32::MAX)], 32);
        let width = terms.sum(width);
        let width = terms.add_up(&width.parts, width.constant);
        let count = terms.binary(Op::Shl, Term::ONE, width);
        let ([value, count], why) =
            self.tracking(|query| [value, count].map(|term| query.unsigned(term, side)));
        let (too_wide, why) = (Formula::at_most(&count, &value), why | self.rings[&(term, side)].1);
        self.facts.push((Formula::Any(vec![too_wide.clone(), Formula::less(result, &count)]), why));
        for old in self.met.reversals.iter().filter(|old| old.shift == shift).take(2) {
            let axioms = [
                implies([&old.result, result], [&old.value, &value]),
                implies([&old.result, &value], [result, &old.value]),
                implies([result, &old.value], [&old.result, &value]),
            ];
            let unless_wide =
                |axiom| Formula::Any(vec![too_wide.clone(), old.too_wide.clone(), axiom]);
            self.facts.extend(axioms.map(|axiom| (unless_wide(axiom), old.why | why)));
        }
        self.met.reversals.push(Reversal { shift, value, result: result.clone(), too_wide, why });
    }

    /// Adds the axioms that relate what the two threads met.
    pub fn relate(&mut self) {
        self.bound_quotients();
        self.relate_quotients();
        self.relate_ticket_variables();
        self.relate_claims();
        self.relate_atomics();
        self.relate_subgroups();
        for term in self.met.reads.clone().into_iter().take(MAX_RELATED) {
            let Node::Memory(_, list, _) = self.node(term) else { continue };
            let items = self.terms().items(list);
            if self.effort != Effort::Arithmetic
                && self.owner(items[0], Side::Second) == Side::First
                && self.rings.contains_key(&(term, Side::First))
            {
                self.state(|query| {
                    let [a, b] = SIDES.map(|side| query.ring(term, side));
                    let mut cases = vec![Formula::equal(&a, &b)];
                    for &index in &items[1..] {
                        let [a, b] = SIDES.map(|side| query.ring(index, side));
                        cases.extend([Formula::less(&a, &b), Formula::less(&b, &a)]);
                    }
                    Formula::Any(cases)
                });
            }
        }
    }

    fn relate_subgroups(&mut self) {
        let ids = &self.prover.trace.subgroup_ids;
        let find = |builtin| ids.iter().find(|id| id.0 == builtin).map(|id| id.1);
        if let (Some(subgroup), Some(lane)) =
            (find(BuiltIn::SubgroupId), find(BuiltIn::SubgroupInvocationId))
            && self.sharing.scope == Scope::Workgroup
        {
            let ids = [subgroup, lane].map(|id| SIDES.map(|side| self.ring(id, side)));
            self.state(|_| Formula::Any(ids.iter().map(|[a, b]| Formula::differ(a, b)).collect()));
        }
    }

    /// A claim's range, and the ways in which it says nothing.
    fn claimed(&mut self, claim: &Claim, side: Side) -> ([Poly; 2], Vec<Formula>) {
        let start = self.unsigned(claim.start, side);
        let end = match claim.kind {
            ClaimKind::Slots { count, .. } => start.plus(&self.unsigned(count, side)),
            ClaimKind::Range { end, .. } => self.unsigned(end, side),
        };
        let mut void = self.missed(claim.at, side, None);
        void.push(Formula::at_most(&end, &start));
        ([start, end], void)
    }

    fn relate_claims(&mut self) {
        let mut met: Vec<(usize, Claim, Side)> = Vec::new();
        for (at, claim) in self.prover.trace.claims.iter().enumerate() {
            let has = |side: &Side| {
                self.rings.contains_key(&(claim.start, self.owner(claim.start, *side)))
            };
            met.extend(SIDES.into_iter().filter(has).map(|side| (at, *claim, side)));
        }
        met.truncate(MAX_RELATED);
        for &(at, claim, side) in &met {
            if let ClaimKind::Slots { total, .. } = claim.kind {
                self.state(|query| {
                    let ([_, end], mut cases) = query.claimed(&claim, side);
                    cases.push(Formula::at_most(&end, &query.unsigned(total, side)));
                    Formula::Any(cases)
                });
            }
            for &(other_at, other, _) in
                met.iter().filter(|other| side == Side::First && other.2 == Side::Second)
            {
                self.state(|query| query.disjoint_claims(&claim, &other, at == other_at));
            }
        }
    }

    fn disjoint_claims(&mut self, a: &Claim, b: &Claim, same: bool) -> Formula {
        let mut cases = Vec::new();
        match (a.kind, b.kind) {
            (ClaimKind::Slots { .. }, _) if same && self.sharing.scope == Scope::Workgroup => {
                for id in self.prover.trace.nest(a.at.within) {
                    let [x, y] =
                        SIDES.map(|side| self.ring(self.prover.trace.loops[id].iteration, side));
                    cases.push(Formula::differ(&x, &y));
                }
            }
            (
                ClaimKind::Range { table, key, .. },
                ClaimKind::Range { table: other, key: other_key, .. },
            ) if table == other => {
                cases.push(Formula::equal(
                    &self.unsigned(key, Side::First),
                    &self.unsigned(other_key, Side::Second),
                ));
            }
            _ => return Formula::TRUE,
        }
        let ((x, void_x), (y, void_y)) =
            (self.claimed(a, Side::First), self.claimed(b, Side::Second));
        cases.extend([Formula::at_most(&x[1], &y[0]), Formula::at_most(&y[1], &x[0])]);
        Formula::Any([cases, void_x, void_y].concat())
    }
}
