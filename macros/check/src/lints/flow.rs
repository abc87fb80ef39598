//! Which atomics' results each value is computed from.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use naga::BinaryOperator as B;

use crate::trace::{
    Access, AccessId, Action, Function, Global, Input, Node, Op, Symbol, Term, Trace,
};

/// A value keeps only its latest sources.
const MAX_SOURCES: usize = 48;

type Sources = Option<Rc<[AccessId]>>;

#[derive(Clone, Default, PartialEq)]
struct Origins {
    /// The sources that the value is made of, leaving out those it only tests.
    data: Sources,
    all: Sources,
}

/// A comparison of something that came from an atomic.
#[derive(Clone, Copy)]
pub(super) struct Test {
    pub term: Term,
    pub operands: [Term; 2],
    pub equality: bool,
    pub float: bool,
    /// Whether it picks one bit out of a word.
    pub bit: bool,
}

/// For each term, the atomics that it comes from. It guides the lints, and no proof rests on it.
pub(super) struct Flow {
    origins: Vec<Origins>,
    pub tests: Vec<Test>,
    /// The accesses whose results affect anything.
    used: BTreeSet<AccessId>,
    /// What is stored in each variable, if values are followed through memory.
    kept: BTreeMap<Global, BTreeSet<Term>>,
}

fn union(a: &Sources, b: &Sources) -> Sources {
    let (Some(x), Some(y)) = (a, b) else { return a.clone().or(b.clone()) };
    if Rc::ptr_eq(x, y) {
        return a.clone();
    }
    let (x, y) = (&x[..], &y[..]);
    let (mut all, mut i, mut j) = (Vec::with_capacity(x.len() + y.len()), 0, 0);
    while i < x.len() && j < y.len() {
        all.push(if x[i] < y[j] { x[i] } else { y[j] });
        (i, j) = (i + (x[i] <= y[j]) as usize, j + (y[j] <= x[i]) as usize);
    }
    all.extend_from_slice(if i < x.len() { &x[i..] } else { &y[j..] });
    match all.len() {
        length if length == x.len() => a.clone(),
        length if length == y.len() => b.clone(),
        length => Some(all[length.saturating_sub(MAX_SOURCES)..].into()),
    }
}

pub(super) fn as_test(trace: &Trace, term: Term) -> Option<Test> {
    match trace.terms[term].node {
        Node::Binary(op @ (Op::Equal | Op::Less | Op::LessSigned), a, b) => Some(Test {
            term,
            operands: [a, b],
            equality: op == Op::Equal,
            float: false,
            bit: false,
        }),
        Node::Binary(Op::And | Op::Div, a, b)
            if trace.terms[term].max <= 1
                && trace.terms[a].max > 1
                && trace.terms.as_constant(b).is_some() =>
        {
            Some(Test { term, operands: [a, b], equality: true, float: false, bit: true })
        }
        Node::Opaque(function @ (Function::Float(op) | Function::Wide(op)), list, _)
            if trace.terms[term].max <= 1 =>
        {
            let operands = (*trace.terms.items(list)).try_into().ok()?;
            Some(Test {
                term,
                operands,
                equality: matches!(op, B::Equal | B::NotEqual),
                float: function == Function::Float(op),
                bit: false,
            })
        }
        _ => None,
    }
}

pub(super) fn is_nan_test(trace: &Trace, test: Term) -> bool {
    matches!(trace.terms[test].node, Node::Binary(Op::Less, limit, _)
        if trace.terms.as_constant(limit) == Some(f32::INFINITY.to_bits()))
}

impl Flow {
    pub fn of(trace: &Trace) -> Flow {
        Flow::new(trace, BTreeMap::new())
    }

    pub fn through_memory(trace: &Trace) -> Flow {
        let mut kept = BTreeMap::<_, BTreeSet<_>>::new();
        for write in
            trace.accesses.iter().filter(|it| matches!(it.action, Action::Write | Action::Store))
        {
            kept.entry(write.global).or_default().insert(write.value);
        }
        Flow::new(trace, kept)
    }

    fn new(trace: &Trace, kept: BTreeMap<Global, BTreeSet<Term>>) -> Flow {
        let mut flow = Flow {
            kept,
            origins: vec![Origins::default(); trace.terms.len() as usize],
            tests: Vec::new(),
            used: BTreeSet::new(),
        };
        let mut oldest = trace.terms.len();
        for (id, access) in
            trace.accesses.iter().enumerate().filter(|(_, access)| access.action.is_atomic())
        {
            if access.action != Action::Store {
                let own: Sources = Some([id].into());
                flow.origins[access.found.0 as usize] =
                    Origins { data: own.clone(), all: own.clone() };
                if let Action::Exchange(exchange) = access.action {
                    flow.origins[exchange.stored.0 as usize].all = own;
                }
                let outermost =
                    trace.nest(access.at.within).first().map(|&id| trace.loops[id].iteration);
                oldest = oldest.min(outermost.unwrap_or(access.found).0);
            }
        }
        // Each round carries sources over one more back edge.
        for _ in 0..6 {
            let mut crossed = false;
            for term in (oldest..trace.terms.len())
                .map(Term)
                .filter(|&term| trace.terms[term].input >= Input::Data)
            {
                flow.update(trace, term);
            }
            for variable in trace.loops.iter().flat_map(|of| &of.carried) {
                crossed |= flow.update(trace, variable.symbol);
            }
            if !crossed {
                break;
            }
        }
        let tested =
            (oldest..trace.terms.len()).map(Term).filter(|&term| !flow.all(term).is_empty());
        flow.tests = tested.filter_map(|term| as_test(trace, term)).collect();
        flow.used = flow.uses(trace);
        flow
    }

    /// Returns whether the term gained a source.
    fn update(&mut self, trace: &Trace, term: Term) -> bool {
        let node = trace.terms[term].node;
        let mut origins = self.origins[term.0 as usize].clone();
        let mut absorb = |operand: Term| {
            let from = &self.origins[operand.0 as usize];
            if from.all.is_some() {
                origins.all = union(&origins.all, &from.all);
                if as_test(trace, term).is_none()
                    && !matches!(node, Node::Select(test, ..) if test == operand)
                {
                    origins.data = union(&origins.data, &from.data);
                }
            }
        };
        trace.terms.each_operand(node, &mut absorb);
        let read = match node {
            Node::Memory(global, ..) => Some(global),
            Node::Symbol(Symbol::Found(id), _) => trace.accesses.get(id).map(|look| look.global),
            _ => None,
        };
        let kept = read.and_then(|global| self.kept.get(&global));
        kept.into_iter().flat_map(|values| values.range(..term)).for_each(|&value| absorb(value));
        if let Some(variable) = trace.variable(term) {
            absorb(variable.first);
            absorb(variable.next);
        }
        origins.all.is_some()
            && std::mem::replace(&mut self.origins[term.0 as usize], origins.clone()) != origins
    }

    fn uses(&self, trace: &Trace) -> BTreeSet<AccessId> {
        let mut terms: Vec<Term> = trace.accesses.iter().flat_map(Access::operands).collect();
        let points = trace
            .accesses
            .iter()
            .map(|access| access.at)
            .chain(trace.barriers.iter().map(|barrier| barrier.at));
        let guards: BTreeSet<_> =
            points.chain(trace.loops.iter().filter_map(|of| of.back)).map(|at| at.guards).collect();
        terms.extend(guards.into_iter().flat_map(|guards| trace.paths.iter(guards)));
        terms.into_iter().flat_map(|term| self.all(term)).copied().collect()
    }

    pub fn is_used(&self, id: AccessId) -> bool {
        self.used.contains(&id)
    }

    pub fn all(&self, term: Term) -> &[AccessId] {
        self.origins.get(term.0 as usize).and_then(|origins| origins.all.as_deref()).unwrap_or(&[])
    }

    pub fn data(&self, term: Term) -> &[AccessId] {
        self.origins.get(term.0 as usize).and_then(|origins| origins.data.as_deref()).unwrap_or(&[])
    }

    pub fn of_all(&self, terms: impl IntoIterator<Item = Term>) -> BTreeSet<AccessId> {
        terms.into_iter().flat_map(|term| self.all(term)).copied().collect()
    }

    /// The atomics that decide whether an access runs.
    pub fn deciding(&self, trace: &Trace, id: AccessId) -> BTreeSet<AccessId> {
        self.of_all(trace.paths.iter(trace.accesses[id].at.guards))
    }

    /// The atomics that decide whether, when or where an access runs.
    pub fn reliance(&self, trace: &Trace, id: AccessId) -> BTreeSet<AccessId> {
        let Access { at, ref index, .. } = trace.accesses[id];
        let waits = trace.paths.iter(at.facts).filter(|fact| !trace.checks.contains(fact));
        let earlier = trace.nest(at.within).into_iter().flat_map(|id| trace.goes_on(id));
        self.of_all(
            trace.paths.iter(at.guards).chain(waits).chain(earlier).chain(index.iter().copied()),
        )
    }

    /// The comparisons of an access's result, each with its other operand.
    pub fn tests_of(&self, id: AccessId) -> impl Iterator<Item = (Test, Term)> {
        self.tests.iter().filter_map(move |test| {
            let [a, b] = test.operands;
            [(a, b), (b, a)]
                .into_iter()
                .find(|pair| self.data(pair.0).contains(&id))
                .map(|pair| (*test, pair.1))
        })
    }
}
