//! Runs an entry point once, symbolically, for a thread that could be any thread.
//!
//! Calls are inlined and variables are replaced by their values. What remains is the accesses and
//! barriers in program order, each with the condition under which it runs. A loop is either
//! unrolled, or run once for an iteration that could be any iteration.

mod branches;
mod builtins;
mod contents;
mod effects;
mod expression;
mod fold;
mod loops;
mod machine;
mod memory;
mod node;
mod path;
mod pins;
mod place;
mod rewrite;
mod subgroups;
mod survey;
mod term;

use std::collections::BTreeSet;
use std::ops::Range;

use naga::{FastHashMap, GlobalVariable, Handle, Span};

use crate::tables::Load;
pub(crate) use machine::run;
pub(crate) use node::{
    Bits, Collective, Function, Info, Input, List, Node, Op, Peer, Scope, Setting, Sort, Symbol,
    Term,
};
pub(crate) use path::{Path, Paths};
pub(crate) use subgroups::MAX_SUBGROUP_SIZE;
pub(crate) use term::Terms;

/// A position in [`Trace::accesses`].
pub(crate) type AccessId = usize;
/// A position in [`Trace::loops`].
pub(crate) type LoopId = usize;
pub(crate) type Global = Handle<GlobalVariable>;

/// A statement or expression of the module, by its address. Unrolling and inlining repeat it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site(usize);

impl Site {
    /// The site of an item, for as long as its module stays where it is.
    pub fn of<T>(item: &T) -> Site {
        Site(std::ptr::from_ref(item).addr())
    }
}

/// Choices that trade time for precision.
#[derive(Clone, Default)]
pub(crate) struct Strategy {
    /// Unroll every loop that can be, not only those that need it.
    pub unroll: bool,
    /// Atomic loads that no write runs beside, which therefore behave as plain reads.
    pub settled: BTreeSet<Site>,
    /// Settings that have these values whenever a thread makes an access.
    pub pinned: Vec<(Setting, u32)>,
    /// The size of a subgroup, unless it is left open.
    pub subgroup_size: Option<u32>,
}

/// What any one thread of a launch does, in program order.
///
/// It covers every execution in which no index is out of bounds, up to the first race: each access
/// that a thread makes is one of `accesses`, for some values of the symbols that satisfy the paths
/// of its [`Point`].
pub(crate) struct Trace {
    pub terms: Terms,
    pub paths: Paths,
    pub accesses: Vec<Access>,
    pub barriers: Vec<Barrier>,
    pub loops: Vec<Loop>,
    pub claims: Vec<Claim>,
    pub loads: Vec<Load>,
    /// Variables that move by a fixed step, by their value at the head of the loop.
    pub inductions: FastHashMap<Term, Induction>,
    /// The facts that come from checking an index or a divisor.
    pub checks: naga::FastHashSet<Term>,
    /// Every assertion and check, including those that a merge of branches drops from the facts.
    pub assertions: Vec<Assertion>,
    /// Where the size of a subgroup is left open, the builtins that together tell threads apart.
    pub subgroup_ids: Vec<(naga::BuiltIn, Term)>,
    pub meetings: Vec<Meeting>,
    /// The last value of each expression of the entry function.
    pub values: Vec<Option<Term>>,
    /// Values given to operations that are not followed, such as a ray's.
    pub escaped: Vec<Term>,
}

/// A subgroup operation.
pub(crate) struct Meeting {
    pub site: Site,
    pub span: Span,
    pub at: Point,
    pub gathering: Gathering,
    pub argument: Term,
    pub result: Term,
    /// What decides whether it runs, if the lanes of a subgroup agree on all of that.
    pub control: Option<Term>,
}

/// What a lane gets from a subgroup operation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Gathering {
    Total,
    Scan,
    Ballot,
    /// The value of this lane, on which all agree.
    Broadcast(Term),
    /// The value of this lane, or of the one this far away.
    Shuffle(Term),
}

impl Meeting {
    /// Whether its result, or a word of its ballot, is one of some terms.
    pub fn is_among(&self, trace: &Trace, terms: &[Term]) -> bool {
        match trace.terms[self.result].node {
            Node::Compose(words) => trace
                .terms
                .items(words)
                .iter()
                .any(|word| *word != Term::ZERO && terms.contains(word)),
            _ => terms.contains(&self.result),
        }
    }
}

/// When something runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Point {
    /// The branches that lead here.
    pub guards: Path,
    /// What else holds here: assertions, and the conditions that ended loops.
    pub facts: Path,
    /// The innermost loop around it that was not unrolled.
    pub within: Option<LoopId>,
    /// How many barriers come before it in the trace.
    pub segment: usize,
}

/// One read or write of memory that other threads can reach.
#[derive(Clone, Debug)]
pub(crate) struct Access {
    pub site: Site,
    pub span: Span,
    pub at: Point,
    pub global: Global,
    pub space: Space,
    /// Two accesses overlap if these agree as far as both go.
    pub index: Vec<Term>,
    pub steps: Vec<Step>,
    pub action: Action,
    pub sort: Sort,
    /// The operand of a write.
    pub value: Term,
    /// The result of a read.
    pub found: Term,
    /// Whether later reads were given this write's value, so that it is only passed along.
    pub forwarded: bool,
    /// Whether it is a load that is written as an update, such as adding 0.
    pub is_idle_update: bool,
}

/// What one part of an address selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Field,
    /// An element of an array, with its length if that is fixed.
    Element(Option<u32>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Space {
    Shared,
    Buffer,
    Texture,
}

/// What an access does. `Read` and `Write` are plain, and the others are atomic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Action {
    Read,
    Write,
    Load,
    Store,
    Swap,
    Update(Update),
    Exchange(Exchange),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Update {
    Add,
    Sub,
    And,
    Or,
    Xor,
    Min,
    Max,
}

/// A compare-exchange.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Exchange {
    pub expected: Term,
    pub stored: Term,
    pub strong: bool,
    /// Whether another atomic's result is written out inside its arguments.
    pub nests_atomic: bool,
}

impl Access {
    /// The terms that it is given.
    pub fn operands(&self) -> impl Iterator<Item = Term> {
        let expected = if let Action::Exchange(exchange) = self.action {
            Some(exchange.expected)
        } else {
            None
        };
        self.index.iter().copied().chain([self.value]).chain(expected)
    }
}

impl Action {
    pub fn writes(self) -> bool {
        !matches!(self, Action::Read | Action::Load)
    }

    pub fn is_atomic(self) -> bool {
        !matches!(self, Action::Read | Action::Write)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Barrier {
    pub at: Point,
    pub flags: naga::Barrier,
}

impl Barrier {
    pub fn orders(&self, space: Space) -> bool {
        self.flags.contains(match space {
            Space::Shared => naga::Barrier::WORK_GROUP,
            Space::Buffer => naga::Barrier::STORAGE,
            Space::Texture => naga::Barrier::TEXTURE,
        })
    }
}

/// A loop that was not unrolled. Its accesses stand for those of every iteration.
#[derive(Clone, Debug)]
pub(crate) struct Loop {
    pub entry: Point,
    /// The loop's oldest symbol.
    pub iteration: Term,
    /// The first term that was made after it.
    pub end: Term,
    pub carried: Vec<Carried>,
    /// The end of an iteration that another follows, if there can be one.
    pub back: Option<Point>,
    pub accesses: Range<AccessId>,
    pub barriers: Range<usize>,
}

/// A condition that a thread must meet at a point, or panic.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Assertion {
    pub at: Point,
    pub condition: Term,
    /// The first access after it.
    pub before: AccessId,
}

/// A variable of a loop that has no closed form.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Carried {
    pub symbol: Term,
    pub first: Term,
    pub next: Term,
    pub trend: Trend,
    /// Whether it is always zero or a power of two.
    pub power_of_two: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trend {
    Unknown,
    /// Never above its first value.
    Falls,
    /// Gains between nothing and this much in an iteration.
    Gains(u32),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Induction {
    pub of: LoopId,
    pub first: Term,
    pub step: Term,
    pub signed: bool,
}

/// What a [`Marker::ScanSlots`](crate::Marker) says: the thread has `count` slots from `start`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Claim {
    pub site: Site,
    pub at: Point,
    pub start: Term,
    pub count: Term,
    pub total: Term,
}

impl Trace {
    /// Whether two accesses are to different variables, fields or constant indices.
    pub fn apart(&self, a: &Access, b: &Access) -> bool {
        let differ = |(&a, &b): (&Term, &Term)| {
            a != b && self.terms.as_constant(a).and(self.terms.as_constant(b)).is_some()
        };
        a.global != b.global || a.index.iter().zip(&b.index).any(differ)
    }

    /// The widest set of threads that agree on an access's cell.
    pub fn index_scope(&self, access: &Access) -> Scope {
        access.index.iter().map(|&index| self.terms[index].scope).max().unwrap_or(Scope::Dispatch)
    }

    pub fn has_constant_index(&self, access: &Access) -> bool {
        access.index.iter().all(|&index| self.terms.as_constant(index).is_some())
    }

    /// The writes to a shared variable, which holds nothing else. `None` for other memory.
    pub fn shared_writes(&self, global: Global) -> Option<impl Iterator<Item = &Access>> {
        let mut accesses =
            self.accesses.iter().filter(move |access| access.global == global).peekable();
        (accesses.peek()?.space == Space::Shared)
            .then(|| accesses.filter(|access| access.action.writes()))
    }

    /// The most that a shared variable can hold, as it holds only what the kernel put there.
    pub fn most_in(&self, global: Global) -> Option<u32> {
        self.shared_writes(global)?.try_fold(0u32, |most, write| {
            let value = self.terms[write.value].max;
            let threads = self.paths.lanes(write.at.guards).len() as u32;
            most.checked_add(match write.action {
                Action::Update(Update::Add) if write.at.within.is_none() => {
                    value.checked_mul(threads)?
                }
                Action::Update(Update::Add | Update::Sub | Update::Or | Update::Xor) => {
                    return None;
                }
                _ => value,
            })
        })
    }

    /// The loop variable that a term is, unless its loop has been run again since.
    pub fn variable(&self, term: Term) -> Option<Carried> {
        let Node::Symbol(Symbol::Carried(id, position), _) = self.terms[term].node else {
            return None;
        };
        self.loops
            .get(id)?
            .carried
            .get(position)
            .copied()
            .filter(|variable| variable.symbol == term)
    }

    /// The terms that decide the values of `roots`: their parts, and what the variables of loops and
    /// the results of atomics come from. With `tests`, also what decides how long those loops run.
    pub fn support(&self, roots: &[Term], tests: bool) -> Vec<Term> {
        let mut seen = naga::FastHashSet::default();
        let (mut pending, mut found) = (roots.to_vec(), Vec::new());
        while let Some(term) = pending.pop() {
            if !seen.insert(term) {
                continue;
            }
            found.push(term);
            self.add_sources(term, tests, &mut pending);
        }
        found
    }

    /// One step of [`Self::support`].
    pub fn add_sources(&self, term: Term, tests: bool, sources: &mut Vec<Term>) {
        self.terms.each_operand(self.terms[term].node, |operand| sources.push(operand));
        sources.extend(self.variable(term).into_iter().flat_map(|of| [of.first, of.next]));
        match self.terms[term].node {
            Node::Symbol(Symbol::Iteration(id) | Symbol::Carried(id, _), _)
                if tests && id < self.loops.len() =>
            {
                sources.extend(self.goes_on(id))
            }
            Node::Symbol(Symbol::Found(id), _) if let Some(access) = self.accesses.get(id) => {
                sources.extend(access.operands());
                sources.extend(self.paths.iter(access.at.guards).filter(|_| tests));
            }
            _ => {}
        }
    }

    /// The loops around a point, outermost first.
    pub fn nest(&self, mut within: Option<LoopId>) -> Vec<LoopId> {
        let mut nest = Vec::new();
        while let Some(id) = within {
            nest.push(id);
            within = self.loops[id].entry.within;
        }
        nest.reverse();
        nest
    }

    /// Whether a term computed in or before a loop may change from one iteration to the next.
    pub fn varies(&self, term: Term, id: LoopId) -> bool {
        self.terms[term].newest >= self.loops[id].iteration.0
    }

    /// Whether a term has a symbol of a loop's body. Inside the loop that stands for the value in
    /// this iteration, and after it for the value in the last, so facts of both kinds must not mix.
    pub fn comes_from(&self, term: Term, id: LoopId) -> bool {
        let parts = self.terms.reach(&[term], |part| self.varies(part, id));
        let is_symbol = |part: Term| matches!(self.terms[part].node, Node::Symbol(..));
        parts.into_iter().any(|part| part < self.loops[id].end && is_symbol(part))
    }

    /// The conditions for an iteration to be followed by another.
    pub fn goes_on(&self, id: LoopId) -> Vec<Term> {
        let Loop { entry, back, .. } = self.loops[id];
        back.map_or(vec![Term::FALSE], |back| self.paths.beyond(back.guards, entry.guards))
    }

    /// That a condition held in the iteration before this one, unless this is the first. The condition
    /// must follow from the iteration's number.
    pub fn at_iteration_before(&mut self, condition: Term, id: LoopId) -> Option<Term> {
        let (terms, iteration) = (&mut self.terms, self.loops[id].iteration);
        (terms[condition].newest == iteration.0).then_some(())?;
        let previous = terms.binary(Op::Sub, iteration, Term::ONE);
        let earlier = terms.substitute(condition, &[(iteration, previous)]);
        let first = terms.binary(Op::Equal, iteration, Term::ZERO);
        Some(terms.binary(Op::Or, first, earlier))
    }

    /// A term's value in a loop's first iteration, if it follows from what came before the loop.
    pub fn at_first_iteration(&mut self, term: Term, id: LoopId) -> Option<Term> {
        let carried = self.loops[id].carried.iter().map(|c| (c.symbol, c.first));
        let pairs: Vec<_> = carried.chain([(self.loops[id].iteration, Term::ZERO)]).collect();
        Some(self.terms.substitute(term, &pairs)).filter(|&first| !self.varies(first, id))
    }
}
