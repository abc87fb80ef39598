//! What two threads must do to collide, and the part that each size and buffer plays in it.

use super::Licence;
use super::contents::{self, Filling};
use super::passed;
use crate::Fact;
use crate::prover::{Conflict, Prover, Scenario};
use crate::trace::{
    Access, AccessId, Global, Input, Node, Op, Setting, Space, Symbol, Term, Trace,
};

/// The most ways of repeating a value that are tried, and the largest value.
const MAX_FILLINGS: usize = 8;
const MAX_REPEATED: u32 = 1 << 16;

/// How a kernel uses a size, which decides the values that are tried for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// A count of things: a bound on ids, a divisor, a mask.
    Extent,
    /// Only added to an index or multiplied into it. The host may choose it as large as it needs.
    Stride,
    /// A buffer's length that the kernel uses.
    Length,
    /// A buffer's length that only indices are checked against.
    Room,
}

#[derive(Clone, Copy)]
pub(super) struct Size {
    pub term: Term,
    pub role: Role,
    pub is_in_index: bool,
}

/// A conflict, restated as what a launch must do to show it.
pub(super) struct Case {
    pub ids: [AccessId; 2],
    /// The accesses, less any unknown offset that both add.
    pub accesses: [Access; 2],
    pub scenario: Scenario,
    pub licence: Licence,
    /// For each thread, the branches that it takes.
    pub guards: [Vec<Term>; 2],
    /// For each thread, the assertions and checks that it passes.
    pub facts: [Vec<Term>; 2],
    /// Those that its whole workgroup must pass, or a barrier would send them all home.
    pub unanimous: [Vec<Term>; 2],
    /// Those in the indices come first.
    pub sizes: Vec<Size>,
    /// The buffers that the indices come from.
    pub tables: Vec<Global>,
    /// The atomics whose tickets the indices come from.
    pub tickets: Vec<AccessId>,
    /// The other unknowns in the indices that are taken to follow from the tables.
    pub guesses: Vec<Term>,
    /// See [`contents::determined`].
    pub determined: naga::FastHashSet<Term>,
    /// For each thread, whether its index comes from the tables.
    from_tables: [bool; 2],
    /// What is known of the tables, which a filling must respect.
    known: Vec<Fact>,
    /// How many indices come before the first that lost an offset.
    pub exact: usize,
    /// Whether an index has a size that comes from floats, and so may not be the host's to choose.
    pub is_doubtful: bool,
}

impl Case {
    /// Fails if an index cannot be worked out. Without `located`, the indices are left out.
    pub fn new(
        prover: &mut Prover<'_>,
        conflict: &Conflict,
        licence: Licence,
        located: bool,
    ) -> Option<Case> {
        let scenario = conflict.scenario.clone().filter(|scenario| scenario.complete)?;
        let mut accesses = conflict.accesses.map(|id| prover.trace.accesses[id].clone());
        let length = if located { accesses[0].index.len().min(accesses[1].index.len()) } else { 0 };
        accesses.iter_mut().for_each(|access| access.index.truncate(length));
        let dialect = prover.context.options.dialect;
        let [(first, a), (second, b)] =
            conflict.accesses.map(|id| passed::before(&mut prover.trace, id, dialect));
        let exact = drop_common_offsets(&mut prover.trace, &mut accesses, &scenario);
        let trace = &prover.trace;
        let guards = [0, 1].map(|side| {
            trace
                .paths
                .iter(accesses[side].at.guards)
                .chain(scenario.facts[side].iter().copied())
                .collect::<Vec<_>>()
        });
        let roots = [&guards[0][..], &guards[1], &accesses[0].index, &accesses[1].index].concat();
        let mut case = Case {
            determined: contents::determined(trace, &roots),
            ids: conflict.accesses,
            accesses,
            scenario,
            licence,
            guards,
            facts: [first, second],
            unanimous: [a, b],
            sizes: Vec::new(),
            tables: Vec::new(),
            tickets: Vec::new(),
            guesses: Vec::new(),
            from_tables: [false; 2],
            known: Vec::new(),
            exact,
            is_doubtful: false,
        };
        case.find_unknowns(&mut prover.trace)?;
        case.known.extend(case.tables.iter().flat_map(|&table| prover.facts_of(table)));
        case.find_tested_tickets(&prover.trace);
        case.find_sizes(&prover.trace);
        case.respect_facts(prover);
        Some(case)
    }

    pub fn has_tables(&self) -> bool {
        self.from_tables != [false; 2]
    }

    /// The contents under all of which a race must show. A thread's own element is hit by any index
    /// from a table, however far apart its entries lie.
    pub fn fillings(&self) -> &'static [Filling] {
        match self.from_tables {
            [false, false] => &[Filling::Zeros],
            _ if self.known.contains(&Fact::Sorted) => {
                &[Filling::Close, Filling::Far][..1 + usize::from(self.from_tables == [true; 2])]
            }
            [true, true] => &[Filling::Close, Filling::Swapped, Filling::Far],
            _ => &[Filling::Close, Filling::Swapped],
        }
    }

    /// Contents that repeat a value, of which one must show a race. Zeros may not get a thread past
    /// the tests on its way, and one table may give the rows of another.
    pub fn repeating_fillings(&self, trace: &Trace) -> Vec<Filling> {
        if self.known.iter().any(|&fact| fact != Fact::Sorted) {
            return Vec::new();
        }
        let terms = &trace.terms;
        let mut fillings = vec![Filling::Zeros, Filling::Repeated(None, 1)];
        let tests = terms.reach(&self.guards.concat(), |test| terms[test].input >= Input::Data);
        let thresholds = tests.into_iter().filter_map(|test| match terms[test].node {
            Node::Binary(Op::Less | Op::LessSigned | Op::Equal, a, b) => {
                terms.as_constant(a).or(terms.as_constant(b))
            }
            _ => None,
        });
        let values = thresholds
            .filter(|&value| (1..MAX_REPEATED).contains(&value))
            .flat_map(|value| [value, value + 1]);
        let are_several = self.tables.iter().any(|&table| table != self.tables[0]);
        let alone = self.tables.iter().filter(|_| are_several);
        for filling in alone
            .map(|&table| Filling::Repeated(Some(table), 1))
            .chain(values.map(|value| Filling::Repeated(None, value)))
        {
            if !fillings.contains(&filling) && fillings.len() < MAX_FILLINGS {
                fillings.push(filling);
            }
        }
        fillings
    }

    fn find_unknowns(&mut self, trace: &mut Trace) -> Option<()> {
        let mut counters = [Vec::new(), Vec::new()];
        for (side, counters) in counters.iter_mut().enumerate() {
            let mut pending = self.accesses[side].index.clone();
            let mut seen = naga::FastHashSet::default();
            let nest = trace.nest(self.accesses[side].at.within);
            while let Some(term) = pending.pop() {
                let info = trace.terms[term];
                if info.input < Input::Data && info.newest == 0 || !seen.insert(term) {
                    continue;
                }
                match info.node {
                    // Where a search of memory ended.
                    Node::Symbol(Symbol::Iteration(id) | Symbol::Carried(id, _), _)
                        if self.licence == Licence::Atomics
                            && !nest.contains(&id)
                            && !self.determined.contains(&term) =>
                    {
                        self.guesses.push(term);
                        self.from_tables[side] = true;
                    }
                    node if info.input < Input::Data => {
                        trace.terms.each_operand(node, |operand| pending.push(operand))
                    }
                    _ if self.determined.contains(&term) => {
                        self.is_doubtful |= contents::is_converted(trace, term)
                    }
                    _ if let Some((count, _)) = contents::scan(trace, term) => pending.push(count),
                    // A choice that cannot be followed may still be between equal values.
                    Node::Select(test, yes, no) if contents::origin(trace, test).is_none() => {
                        pending.extend([yes, no])
                    }
                    _ if let Some(variable) = trace.variable(term) => {
                        pending.extend([variable.first, variable.next])
                    }
                    _ if let Some(id) = contents::ticket(trace, term) => {
                        let access = &trace.accesses[id];
                        counters.extend(
                            (access.space != Space::Shared)
                                .then(|| (access.global, access.index.clone())),
                        );
                        pending.extend(access.operands());
                        self.tickets.push(id);
                    }
                    Node::Memory(global, list, _) if contents::is_initial(trace, term) => {
                        pending.extend(trace.terms.items(list)[1..].iter());
                        self.tables.push(global);
                        self.from_tables[side] = true;
                    }
                    Node::Memory(..) | Node::Opaque(..) | Node::Symbol(..) => {
                        (self.licence == Licence::Atomics
                            || contents::origin(trace, term).is_some())
                        .then_some(())?;
                        let origin =
                            contents::origin(trace, term).map(|read| trace.terms[read].node);
                        self.tables.extend(origin.and_then(|read| {
                            if let Node::Memory(global, ..) = read { Some(global) } else { None }
                        }));
                        self.guesses.push(term);
                        self.from_tables[side] = true;
                    }
                    node => trace.terms.each_operand(node, |operand| pending.push(operand)),
                }
            }
        }
        // Only the distance between two tickets of one counter is known, as the host sets its start.
        let [a, b] = &counters;
        let is_comparable = a.iter().all(|of| b.contains(of)) && b.iter().all(|of| a.contains(of));
        (is_comparable || self.licence == Licence::Atomics).then_some(())
    }

    /// A shared counter starts at zero, so which tickets pass a test can be worked out.
    fn find_tested_tickets(&mut self, trace: &Trace) {
        let tested = trace
            .terms
            .reach(&self.guards.concat(), |part| trace.terms[part].input == Input::Update);
        let tickets = tested.into_iter().filter_map(|part| contents::ticket(trace, part));
        let is_counted = |&id: &AccessId| {
            self.licence == Licence::Contents && !contents::may_find_any(trace, id)
        };
        self.tickets.extend(tickets.filter(is_counted).collect::<Vec<_>>());
    }

    fn find_sizes(&mut self, trace: &Trace) {
        let terms = &trace.terms;
        let indices = [&self.accesses[0].index[..], &self.accesses[1].index].concat();
        let (checks, mut tests): (Vec<Term>, Vec<Term>) = self
            .facts
            .iter()
            .chain(&self.unanimous)
            .flatten()
            .partition(|&fact| trace.checks.contains(fact));
        tests.extend(self.guards.iter().flatten());
        tests.extend(
            self.accesses
                .iter()
                .flat_map(|access| trace.nest(access.at.within))
                .flat_map(|id| trace.goes_on(id)),
        );
        let in_index = trace.support(&indices, false);
        let used = trace.support(&[&indices[..], &tests].concat(), true);
        let extents = extents(trace, &used);
        for &term in in_index.iter().chain(&used).chain(&trace.support(&checks, true)) {
            let node = terms[term].node;
            if !contents::is_chosen(trace, term)
                || matches!(node, Node::Groups(_))
                || self.sizes.iter().any(|size| size.term == term)
            {
                continue;
            }
            let role = match node {
                Node::Length(_) if used.contains(&term) => Role::Length,
                Node::Length(_) => Role::Room,
                _ if in_index.contains(&term) && !extents.contains(&term) => Role::Stride,
                _ => Role::Extent,
            };
            self.is_doubtful |= in_index.contains(&term) && contents::is_converted(trace, term);
            self.sizes.push(Size { term, role, is_in_index: in_index.contains(&term) });
        }
        let wholes: Vec<Term> = self
            .sizes
            .iter()
            .map(|size| size.term)
            .filter(|&size| terms[size].depth > 1 && !matches!(terms[size].node, Node::Memory(..)))
            .collect();
        self.sizes.retain(|size| {
            wholes.iter().all(|&whole| !terms.reach(&[whole], |_| true)[1..].contains(&size.term))
        });
        // The order in which the source reads them, so that their values do not depend on spelling.
        self.sizes.sort_by_key(|size| (!size.is_in_index, size.term));
    }

    /// Keeps the sizes that are words of one table true to its facts.
    fn respect_facts(&mut self, Prover { facts, trace, .. }: &mut Prover<'_>) {
        let terms = &mut trace.terms;
        for &(table, fact) in facts.iter() {
            let word = |size: &Size| match terms.setting(terms[size.term].node)? {
                Setting::Word(of, path) if of == table => Some((path, size.term)),
                _ => None,
            };
            let mut words: Vec<_> = self.sizes.iter().filter_map(word).collect();
            words.sort_unstable();
            for (at, &(_, later)) in words.iter().enumerate() {
                for &(_, earlier) in &words[..at] {
                    let op = if fact == Fact::Sorted { Op::Less } else { Op::Equal };
                    let breaks = terms.binary(op, later, earlier);
                    self.facts[0].push(terms.not(breaks));
                }
            }
        }
    }
}

/// The terms that bound an id, or that divide, mask or shift a value which differs between threads.
fn extents(trace: &Trace, used: &[Term]) -> Vec<Term> {
    let terms = &trace.terms;
    let is_id = |term: Term| {
        let is_of_grid =
            |&part: &Term| !trace.is_size(part) || matches!(terms[part].node, Node::Groups(_));
        !terms[term].is_fixed() && terms.reach(&[term], |_| true).iter().all(is_of_grid)
    };
    let mut extents = Vec::new();
    for &term in used {
        let Node::Binary(op, a, b) = terms[term].node else { continue };
        match op {
            Op::Add | Op::Sub | Op::Mul | Op::Equal => {}
            Op::Less | Op::LessSigned => {
                extents.extend(is_id(a).then_some(b));
                extents.extend(is_id(b).then_some(a));
            }
            _ if terms[term].max > 1 && !terms[term].is_fixed() => {
                extents.extend([a, b].into_iter().filter(|&operand| terms[operand].is_fixed()))
            }
            Op::Shl | Op::Shr => extents.push(b),
            _ => {}
        }
    }
    terms.reach(&extents, |_| true)
}

/// Takes out what both threads read from memory alike and add to an index, as it cannot keep them
/// apart. Returns how many indices come before the first that changed.
fn drop_common_offsets(trace: &mut Trace, [a, b]: &mut [Access; 2], scenario: &Scenario) -> usize {
    let (terms, mut exact) = (&mut trace.terms, a.index.len());
    for (at, (a, b)) in a.index.iter_mut().zip(&mut b.index).enumerate() {
        let (mut x, mut y) = (terms.sum(*a), terms.sum(*b));
        let mut common = x.parts.clone();
        common.retain(|part| {
            terms[part.0].input >= Input::Data
                && scenario.sharing.covers(terms, part.0)
                && y.parts.contains(part)
        });
        if !common.is_empty() {
            for (index, sum) in [(a, &mut x), (b, &mut y)] {
                sum.parts.retain(|part| !common.contains(part));
                *index = terms.add_up(&sum.parts, sum.constant);
            }
            exact = exact.min(at);
        }
    }
    exact
}
