//! Looks for a guard, an assertion or a fact about a table with which two accesses are proved apart.

use super::Kernel;
use crate::tables::Entry;
use crate::trace::{AccessId, Global, Input, Node, Op, Term, Terms};
use crate::{Dialect, Fact};

/// The prover's steps that one entry point may spend on advice.
pub(super) const MAX_STEPS: usize = 60_000;
const MAX_CANDIDATES: usize = 8;
/// The most tables that facts are tried for, and the steps that each try may take.
const MAX_TABLES: usize = 3;
const FACT_STEPS: usize = 60_000;

/// What to write, such as ``guard with `x < width` ``. It has been tried, and gives a proof.
pub(super) fn find(kernel: &mut Kernel<'_, '_>, accesses: [AccessId; 2]) -> Option<String> {
    let mut steps = kernel.advice_steps;
    let remedy = guard(kernel, accesses, &mut steps);
    kernel.advice_steps = steps;
    remedy
}

fn guard(
    kernel: &mut Kernel<'_, '_>,
    accesses: [AccessId; 2],
    steps: &mut usize,
) -> Option<String> {
    let context = kernel.context;
    let mut candidates = Vec::new();
    for id in accesses {
        let (index, guards) = (kernel.access(id).index.clone(), kernel.guards(id));
        candidates.extend(conjectures(&mut kernel.prover.trace.terms, &index, &guards));
        candidates.extend(range_ends(kernel, &index));
    }
    let mut tried = Vec::new();
    for condition in candidates {
        let trace = kernel.trace();
        let (text, is_of_sizes) =
            (context.name(trace, condition), trace.terms[condition].is_fixed());
        if trace.terms.as_constant(condition).is_some()
            || text.contains("..")
            || tried.contains(&condition)
            || tried.len() == MAX_CANDIDATES
        {
            continue;
        }
        tried.push(condition);
        if kernel.prover.would_prove(accesses, condition, steps) {
            return Some(match is_of_sizes {
                true => context.say(
                    format!("state what the sizes satisfy with `assert!({text})`"),
                    format!("return early unless `{text}`"),
                ),
                false => format!("guard with `{text}`"),
            });
        }
    }
    None
}

/// The facts to state, and then perhaps a guard. They too have been tried.
pub(super) fn facts(kernel: &mut Kernel<'_, '_>, accesses: [AccessId; 2]) -> Option<String> {
    let singles = likely_facts(kernel, accesses);
    let pairs = singles
        .iter()
        .flat_map(|&a| singles.iter().filter(move |b| a.0 < b.0).map(move |&b| vec![a, b]));
    let alone = singles.iter().map(|&fact| vec![fact]);
    let tries =
        alone.clone().chain(pairs).map(|set| (set, false)).chain(alone.map(|set| (set, true)));
    let stated = kernel.prover.facts.clone();
    let (set, guard) = tries.into_iter().find_map(|(set, with_guard)| {
        let mut steps = FACT_STEPS.min(kernel.fact_steps);
        kernel.fact_steps -= steps;
        kernel.prover.facts.extend(&set);
        let outcome = match with_guard {
            true => guard(kernel, accesses, &mut steps).map(Some),
            false => kernel.prover.would_prove(accesses, Term::TRUE, &mut steps).then_some(None),
        };
        (kernel.prover.facts, kernel.fact_steps) = (stated.clone(), kernel.fact_steps + steps);
        Some((set, outcome?))
    })?;
    let context = kernel.context;
    let statements = set.iter().map(|&(table, fact)| {
        let name = context.global_name(table);
        let attribute = fact.to_string().replace(&u32::MAX.to_string(), "u32::MAX");
        let meaning = match fact {
            Fact::Sorted => "never falls",
            Fact::Distinct { except: None } => "repeats no value",
            Fact::Distinct { except: Some(_) } => "repeats no other value",
        };
        context.say(
            format!(
                "put `#[{attribute}]` on `{name}`, and the launch will check that it {meaning}"
            ),
            format!("write `// laneguard: {fact}` before `{name}`, if it {meaning}"),
        )
    });
    Some(statements.chain(guard).collect::<Vec<_>>().join("; also "))
}

/// What may be true of the tables that two indices come from. A kernel that is proved by a table's
/// being sorted, or that tests for an empty entry, is written for that. So those come first.
fn likely_facts(kernel: &mut Kernel<'_, '_>, accesses: [AccessId; 2]) -> Vec<(Global, Fact)> {
    let (context, trace) = (kernel.context, kernel.trace());
    let indices = accesses.map(|id| kernel.access(id).index.clone()).concat();
    let guards = accesses.map(|id| kernel.guards(id)).concat();
    let entry = |term| context.entry(&trace.terms, term);
    let can_be_stated = |&table: &Global| {
        let space = context.module.global_variables[table].space;
        let is_read_only =
            space == naga::AddressSpace::Storage { access: naga::StorageAccess::LOAD };
        (is_read_only || context.options.dialect != Dialect::Rust)
            && kernel.prover.facts_of(table).next().is_none()
    };
    let mut tables: Vec<Global> = Vec::new();
    // The outermost read is the one whose values are the indices.
    let mut parts = trace.support(&indices, false);
    parts.sort_unstable_by(|a, b| b.cmp(a));
    for Entry { table, .. } in parts.into_iter().filter_map(entry) {
        tables.extend(Some(table).filter(|table| !tables.contains(table) && can_be_stated(table)));
    }
    let empty_entry = |table: Global, test: Term| {
        let Node::Not(test) = trace.terms[test].node else { return None };
        let Node::Binary(op, a, b) = trace.terms[test].node else { return None };
        let (read, value) =
            entry(a).zip(trace.terms.as_constant(b)).filter(|it| it.0.table == table)?;
        match (op, value) {
            (Op::Equal, _) if read.signed => Some(i128::from(value.cast_signed())),
            (Op::Equal, _) => Some(value.into()),
            (Op::LessSigned, 0) => Some(-1),
            _ => None,
        }
    };
    let facts = tables.into_iter().take(MAX_TABLES).flat_map(|table| {
        let except = guards.iter().find_map(|&test| empty_entry(table, test));
        [(table, Fact::Sorted), (table, Fact::Distinct { except })]
    });
    facts.collect()
}

/// That an index which starts from an entry of a sorted table stays below the next entry.
fn range_ends(kernel: &mut Kernel<'_, '_>, index: &[Term]) -> Vec<Term> {
    let mut ends = Vec::new();
    for &index in index {
        for (part, _) in kernel.trace().terms.sum(index).parts {
            let is_sorted = |it: &Entry| kernel.prover.facts.contains(&(it.table, Fact::Sorted));
            let Some(entry) = kernel.prover.known_entry(part).filter(is_sorted) else { continue };
            let terms = &mut kernel.prover.trace.terms;
            let next = terms.binary(Op::Add, entry.index, Term::ONE);
            let end = terms.substitute(part, &[(entry.index, next)]);
            ends.push(terms.binary(Op::Less, index, end));
        }
    }
    ends
}

/// Conditions under which the parts of an index would keep out of each other's way.
fn conjectures(terms: &mut Terms, index: &[Term], guards: &[Term]) -> Vec<Term> {
    let bound_of = |terms: &Terms, part: Term| {
        guards.iter().find_map(|&guard| match terms[guard].node {
            Node::Binary(Op::Less | Op::LessSigned, a, bound)
                if a == part && terms[bound].is_fixed() =>
            {
                Some(bound)
            }
            _ => None,
        })
    };
    let at_most = |terms: &mut Terms, a, b| {
        let above = terms.binary(Op::Less, b, a);
        terms.not(above)
    };
    let (mut of_sizes, mut of_ids) = (Vec::new(), Vec::new());
    for part in terms.reach(index, |part| !terms[part].is_fixed()) {
        match terms[part].node {
            Node::Binary(Op::Add, a, b) => {
                for (high, low) in [(a, b), (b, a)] {
                    for (_, stride) in strides(terms, high)
                        .into_iter()
                        .filter(|_| terms[low].input < Input::Data)
                        .collect::<Vec<_>>()
                    {
                        // The lower part is an id, or rows of ids.
                        let rows = strides(terms, low)
                            .first()
                            .and_then(|&(row, width)| Some((bound_of(terms, row)?, width)));
                        let extent = bound_of(terms, low)
                            .or(rows.map(|(rows, width)| terms.binary(Op::Mul, rows, width)));
                        of_sizes.extend(extent.map(|extent| at_most(terms, extent, stride)));
                        if !terms[low].is_fixed() && terms[low].input > Input::Lane {
                            of_ids.push(terms.binary(Op::Less, low, stride));
                        }
                    }
                }
            }
            Node::Binary(Op::Mul, ..) => of_sizes.extend(
                strides(terms, part).first().map(|&(_, stride)| terms.differ(stride, Term::ZERO)),
            ),
            Node::Binary(op @ (Op::Rem | Op::Min), a, b) => {
                let (id, limit) = if terms[a].is_fixed() { (b, a) } else { (a, b) };
                of_ids.push(if op == Op::Min {
                    at_most(terms, id, limit)
                } else {
                    terms.binary(Op::Less, id, limit)
                });
            }
            _ => {}
        }
    }
    [of_sizes, of_ids].concat()
}

/// The products in a sum, each as what varies and the fixed number that it is multiplied by.
fn strides(terms: &Terms, sum: Term) -> Vec<(Term, Term)> {
    match terms[sum].node {
        Node::Binary(Op::Add, a, b) if terms[sum].depth < 12 => {
            [strides(terms, a), strides(terms, b)].concat()
        }
        // A workgroup's id times its size is a part of the global id.
        Node::Binary(Op::Mul, a, b)
            if matches!(terms[a].node, Node::Group(_)) && terms.as_constant(b).is_some() =>
        {
            Vec::new()
        }
        Node::Binary(Op::Mul, a, b) => [(a, b), (b, a)]
            .into_iter()
            .filter(|&(id, by)| !terms[id].is_fixed() && terms[by].is_fixed())
            .collect(),
        _ => Vec::new(),
    }
}
