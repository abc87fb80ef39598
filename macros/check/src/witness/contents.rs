//! What a witness may take memory to hold.

use super::replay::Replay;
use crate::Invocation;
use crate::prover::Scenario;
use crate::trace::{
    Access, AccessId, Action, Function, Input, Node, Op, Sort, Symbol, Term, Terms, Trace, Update,
};

/// The most tests of memory on one thread's path that are held against each other.
const MAX_TESTS: usize = 12;

/// Takes an offset from memory that both threads add as it is with that memory zeroed. Fails if
/// other memory is left. Returns how many indices come before the first that is offset by a ticket,
/// whose value no launch decides.
pub(super) fn fix_offsets(
    trace: &mut Trace,
    [a, b]: &mut [Access; 2],
    scenario: &Scenario,
) -> Option<usize> {
    let terms = &mut trace.terms;
    let has_ticket = |&index: &Term| {
        terms.sum(index).parts.iter().any(|part| {
            terms[part.0].input == Input::Update && scenario.sharing.covers(terms, part.0)
        })
    };
    let decided = a.index.iter().position(has_ticket).unwrap_or(a.index.len());
    for (a, b) in a.index.iter_mut().zip(&mut b.index) {
        if terms[*a].input.max(terms[*b].input) < Input::Data {
            continue;
        }
        let (x, y) = (terms.sum(*a), terms.sum(*b));
        for (index, mut sum) in [(a, x.clone()), (b, y.clone())] {
            for part in &mut sum.parts {
                if terms[part.0].input < Input::Data {
                    continue;
                }
                if scenario.sharing.covers(terms, part.0)
                    && x.parts.contains(part)
                    && y.parts.contains(part)
                {
                    part.0 = with_memory_zeroed(terms, part.0);
                } else if !matches!(terms[part.0].node, Node::Select(..)) {
                    return None;
                }
            }
            *index = terms.add_up(&sum.parts, sum.constant);
        }
    }
    Some(decided)
}

fn with_memory_zeroed(terms: &mut Terms, term: Term) -> Term {
    let is_read = |&term: &Term| {
        matches!(
            terms[term].node,
            Node::Memory(..) | Node::Opaque(..) | Node::Symbol(..) | Node::AtLane(..)
        )
    };
    let reads =
        terms.reach(&[term], |term| terms[term].input >= Input::Data).into_iter().filter(is_read);
    let zeros: Vec<_> = reads.map(|read| (read, Term::ZERO)).collect();
    terms.substitute(term, &zeros)
}

/// Whether a term reads shared memory that nothing has written yet, and so is zero.
pub(super) fn is_untouched(trace: &Trace, term: Term) -> bool {
    let terms = &trace.terms;
    let Node::Memory(global, list, sort) = terms[term].node else { return false };
    let version = terms[terms.items(list)[0]];
    sort != Sort::Other
        && matches!(version.node, Node::Opaque(Function::Version(1), ..))
        && version.newest == 0
        && trace.shared_writes(global).is_some()
}

/// The most that a read of shared memory can find, as it holds only what the kernel put there.
fn ceiling(trace: &Trace, term: Term) -> Option<u32> {
    let global = match trace.terms[term].node {
        Node::Memory(global, _, Sort::Unsigned) => global,
        Node::Symbol(Symbol::Found(id), Sort::Unsigned) => trace.accesses.get(id)?.global,
        _ => return None,
    };
    trace.shared_writes(global)?.try_fold(0u32, |most, write| {
        let value = trace.terms[write.value].max;
        let threads = trace.paths.lanes(write.at.guards).len() as u32;
        most.checked_add(match write.action {
            Action::Update(Update::Add) if write.at.within.is_none() => {
                value.checked_mul(threads)?
            }
            Action::Update(Update::Add | Update::Sub | Update::Or | Update::Xor) => return None,
            _ => value,
        })
    })
}

/// Whether no contents of memory bring two given threads of a launch to a conflict.
pub(super) fn rule_out(
    replay: &mut Replay<'_, '_>,
    accesses: [AccessId; 2],
    scenario: &Scenario,
    threads: [Invocation; 2],
) -> bool {
    let mut scenario = scenario.clone();
    let trace = &mut replay.prover.trace;
    for ((facts, thread), id) in scenario.facts.iter_mut().zip(threads).zip(accesses) {
        let terms = &mut trace.terms;
        let mut known = if replay.modes.is_none() { replay.sizes.clone() } else { Vec::new() };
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
