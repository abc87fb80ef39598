//! What a witness may take memory to hold.

use naga::FastHashSet;

use super::replay::Replay;
use crate::Invocation;
use crate::trace::{
    Access, AccessId, Action, Collective, Function, Global, Input, Node, Op, Sort, Space, Symbol,
    Term, Trace, Update,
};

/// The most tests of memory on one thread's path that are held against each other.
const MAX_TESTS: usize = 12;

/// A way to fill the buffers that indices come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Filling {
    Zeros,
    /// Each element of one buffer, or of all, has this value in its first field, and more in each
    /// later one. Any other buffer is as for `Close`.
    Repeated(Option<Global>, u32),
    /// Rising, a few apart.
    Close,
    /// A permutation.
    Swapped,
    /// Rising, with room between.
    Far,
}

impl Filling {
    /// The value of an element's field.
    pub fn value(self, buffer: Option<Global>, element: u32, field: u32) -> u32 {
        let first = match self {
            Filling::Zeros => return 0,
            Filling::Repeated(only, value) if only.is_none() || only == buffer => value,
            Filling::Close | Filling::Repeated(..) => element.wrapping_mul(3).wrapping_add(2),
            Filling::Swapped => element ^ 1,
            Filling::Far => element.wrapping_mul(1021),
        };
        first.wrapping_add(field)
    }
}

/// Whether a term reads a version of a writable variable that no write comes before.
fn is_unwritten(trace: &Trace, term: Term) -> bool {
    let Node::Memory(_, list, _) = trace.terms[term].node else { return false };
    let version = trace.terms[trace.terms.items(list)[0]];
    matches!(version.node, Node::Opaque(Function::Version(0), ..)) && version.newest == 0
}

/// Whether a term reads shared memory that nothing has written yet, and so is zero.
pub(super) fn is_untouched(trace: &Trace, term: Term) -> bool {
    matches!(trace.terms[term].node, Node::Memory(global, _, sort) if sort != Sort::Other && trace.shared_writes(global).is_some())
        && is_unwritten(trace, term)
}

/// Whether a term reads what the host put in a buffer or a texture.
pub(super) fn is_initial(trace: &Trace, term: Term) -> bool {
    let Node::Memory(global, list, _) = trace.terms[term].node else { return false };
    trace.terms.items(list)[0] == Term::ZERO
        || is_unwritten(trace, term) && trace.shared_writes(global).is_none()
}

/// The read that an unknown function of a thread's own data is a function of.
pub(super) fn origin(trace: &Trace, term: Term) -> Option<Term> {
    let terms = &trace.terms;
    let parts = terms.reach(&[term], |part| terms[part].input >= Input::Data);
    let is_foreign = |&part: &Term| match terms[part].node {
        Node::Symbol(..) | Node::Opaque(Function::Subgroup(_), ..) => true,
        Node::Memory(..) => !is_initial(trace, part),
        _ => false,
    };
    (!parts.iter().any(is_foreign)).then_some(())?;
    parts.into_iter().find(|&part| is_initial(trace, part))
}

/// Whether a test of a read may go either way. It may not if the kernel has put only values of its
/// own making there, which a replay does not follow.
pub(super) fn is_open(trace: &Trace, term: Term) -> bool {
    let Node::Memory(global, ..) = trace.terms[term].node else { return true };
    let mut writes =
        trace.accesses.iter().filter(|access| access.global == global && access.action.writes());
    let is_data = |term: Term| trace.terms[term].input >= Input::Data;
    let counts_data = |write: &Access| {
        matches!(write.action, Action::Update(_)) && trace.paths.iter(write.at.guards).any(is_data)
    };
    is_initial(trace, term) || writes.any(|write| is_data(write.value) || counts_data(write))
}

/// Whether a size is computed from floats.
pub(super) fn is_converted(trace: &Trace, size: Term) -> bool {
    let is_conversion =
        |&part: &Term| matches!(trace.terms[part].node, Node::Opaque(Function::Convert(..), ..));
    trace.terms.reach(&[size], |_| true).iter().any(is_conversion)
}

/// Whether a term is a size that the host can give any value, whatever the others are.
pub(super) fn is_chosen(trace: &Trace, term: Term) -> bool {
    let terms = &trace.terms;
    trace.is_size(term)
        && (!matches!(terms[term].node, Node::Opaque(..) | Node::Select(..)) || {
            let parts = terms.reach(&[term], |_| true);
            let is_given = |&part: &Term| {
                matches!(
                    terms[part].node,
                    Node::Memory(..) | Node::Opaque(Function::Size | Function::Override(_), ..)
                )
            };
            parts.iter().any(is_given)
                && parts.iter().all(|&part| terms.setting(terms[part].node).is_none())
        })
}

/// The atomic that a term is a ticket of, if its counter is only added to.
pub(super) fn ticket(trace: &Trace, term: Term) -> Option<AccessId> {
    let Node::Symbol(Symbol::Found(id), Sort::Unsigned | Sort::Signed) = trace.terms[term].node
    else {
        return None;
    };
    let taken = trace.accesses.get(id).filter(|access| access.found == term)?;
    let adds = |action| action == Action::Update(Update::Add);
    let mut writes =
        trace.accesses.iter().filter(|write| write.action.writes() && !trace.apart(write, taken));
    let is_cleared = |write: &Access| {
        write.space == Space::Shared
            && write.value == Term::ZERO
            && write.at.within.is_none()
            && write.at.segment < taken.at.segment
    };
    (adds(taken.action) && writes.all(|write| adds(write.action) || is_cleared(write)))
        .then_some(id)
}

/// Whether a test of what an atomic found may go either way. Only the first thread to swap finds what
/// the buffer held, and a shared counter passes through values of the kernel's own making.
pub(super) fn may_find_any(trace: &Trace, id: AccessId) -> bool {
    trace.accesses.get(id).is_none_or(|access| match access.action {
        Action::Swap => false,
        Action::Update(Update::Add | Update::Sub) if access.space == Space::Shared => {
            trace.terms[access.value].input >= Input::Data
        }
        _ => true,
    })
}

/// Among the sources of some terms, those that follow from the ids and sizes alone, though the
/// prover does not model how.
pub(super) fn determined(trace: &Trace, roots: &[Term]) -> FastHashSet<Term> {
    let mut parts = trace.support(roots, true);
    parts.retain(|&part| trace.terms[part].input > Input::Lane && !is_chosen(trace, part));
    parts.sort_unstable();
    let is_given = |part: Term| match trace.terms[part].node {
        Node::Symbol(symbol, _) => !matches!(symbol, Symbol::Iteration(_) | Symbol::Carried(..)),
        Node::Opaque(function, ..) => {
            matches!(function, Function::Override(_) | Function::Handle | Function::Subgroup(_))
        }
        node => matches!(node, Node::Memory(..)),
    };
    let mut open: FastHashSet<Term> =
        parts.iter().copied().filter(|&part| is_given(part)).collect();
    let (mut sources, mut before) = (Vec::new(), 0);
    while before < open.len() {
        before = open.len();
        for &part in &parts {
            trace.add_sources(part, true, &mut sources);
            if sources.drain(..).any(|source| open.contains(&source)) {
                open.insert(part);
            }
        }
    }
    parts.into_iter().filter(|part| !open.contains(part)).collect()
}

/// What a term sums over other threads: each one's count, and for a subgroup the first lane that is
/// left out. A workgroup's sum is over the threads before this one.
pub(super) fn scan(trace: &Trace, term: Term) -> Option<(Term, Option<Term>)> {
    if let Node::Opaque(Function::Subgroup(Collective::Prefix), list, _) = trace.terms[term].node {
        let [_, count, lane] = *trace.terms.items(list) else { return None };
        return Some((count, Some(lane)));
    }
    trace.claims.iter().find(|claim| claim.start == term).map(|claim| (claim.count, None))
}

/// The most that a read of shared memory can find.
fn ceiling(trace: &Trace, term: Term) -> Option<u32> {
    trace.most_in(match trace.terms[term].node {
        Node::Memory(global, _, Sort::Unsigned) => global,
        Node::Symbol(Symbol::Found(id), Sort::Unsigned) => trace.accesses.get(id)?.global,
        _ => return None,
    })
}

/// Whether no contents of memory bring two given threads of a launch to a conflict.
pub(super) fn rule_out(replay: &mut Replay<'_, '_>, threads: [Invocation; 2]) -> bool {
    let (accesses, mut scenario) = (replay.case.ids, replay.case.scenario.clone());
    let trace = &mut replay.prover.trace;
    for ((facts, thread), id) in scenario.facts.iter_mut().zip(threads).zip(accesses) {
        let terms = &mut trace.terms;
        let mut known: Vec<_> = replay
            .case
            .sizes
            .iter()
            .map(|size| size.term)
            .zip(replay.launch.sizes.iter().copied())
            .collect();
        for (axis, local) in terms.local_id(thread.local_index).into_iter().enumerate() {
            known.push((terms.local(axis), local));
            known.push((terms.intern(Node::Group(axis)), thread.workgroup[axis]));
            known.push((terms.intern(Node::Groups(axis)), replay.launch.workgroups[axis]));
        }
        let mut known: Vec<_> =
            known.into_iter().map(|(term, value)| (term, terms.constant(value))).collect();
        known.retain(|(term, value)| term != value);
        facts.extend(known.iter().map(|&(term, value)| terms.binary(Op::Equal, term, value)));
        // With the ids put in, reads of one element by different indices become one term.
        let guards = trace.paths.iter(trace.accesses[id].at.guards);
        let tests: Vec<Term> =
            guards.filter(|&test| terms[test].input >= Input::Data).take(MAX_TESTS).collect();
        let tests: Vec<Term> =
            tests.into_iter().map(|test| terms.substitute(test, &known)).collect();
        for read in trace.terms.reach(&tests, |term| trace.terms[term].input >= Input::Data) {
            if let Some(most) = ceiling(trace, read) {
                let most = trace.terms.constant(most);
                let above = trace.terms.binary(Op::Less, most, read);
                facts.push(trace.terms.not(above));
            }
        }
        facts.extend(tests);
    }
    replay.prover.keeps_apart(accesses, &scenario)
}
