//! Looks for a guard or an assertion with which two accesses are proved apart.

use super::Kernel;
use crate::trace::{AccessId, Input, Node, Op, Term, Terms};

/// The prover's steps that one entry point may spend on advice.
pub(super) const MAX_STEPS: usize = 60_000;
const MAX_CANDIDATES: usize = 8;

/// What to write, such as ``guard with `x < width` ``. It has been tried, and gives a proof.
pub(super) fn find(kernel: &mut Kernel<'_, '_>, accesses: [AccessId; 2]) -> Option<String> {
    let context = kernel.context;
    let mut candidates = Vec::new();
    for id in accesses {
        let (index, guards) = (kernel.access(id).index.clone(), kernel.guards(id));
        candidates.extend(conjectures(&mut kernel.prover.trace.terms, &index, &guards));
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
        if kernel.prover.would_prove(accesses, condition, &mut kernel.advice_steps) {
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
