//! What a verdict rests on: preconditions for a host or a kernel to check, and assumptions.

use std::collections::BTreeSet;

use naga::Span;

use crate::prover::{Condition, Draw, Factor, Prover};
use crate::trace::{AccessId, Node, Site, Space, Trace};
use crate::{Assumption, Context, Finding, Precondition, Quantity, Report, Unproven};

/// A sum of products that must be at least zero. Its constant comes last.
type Inequality = Vec<(i128, Vec<Named>)>;

/// A quantity and its name, which tells it from others where it has no form of its own.
type Named = (String, Quantity);

/// Inequalities of which one must hold.
struct Need {
    span: Span,
    after: Option<Site>,
    choices: Vec<Inequality>,
}

/// All that an entry point's proofs rest on, for the launch to check or the command to print.
#[derive(Default)]
pub(crate) struct Grounds {
    needs: Vec<Need>,
    pub assumptions: BTreeSet<Assumption>,
    /// What they leave out.
    pub unproven: Unproven,
}

impl Grounds {
    /// Takes over what a prover's proofs need.
    pub fn adopt(&mut self, prover: &mut Prover<'_>) {
        let (context, trace) = (prover.context, &prover.trace);
        for (access, condition) in prover.conditions.drain(..) {
            let span = trace.accesses[access].span;
            let (bounds, draw) = match condition {
                Condition::Bounds(bounds, draw) => (bounds, draw),
                Condition::Assumed(assumption) => {
                    self.assumptions.insert(assumption);
                    continue;
                }
            };
            let drawn = draw.map(|draw| describe_draw(context, trace, draw, access));
            let start = match draw {
                Some(Draw::Entry(entry, _)) => {
                    trace.load_before(entry, access).map_or(Quantity::Other, Quantity::Loaded)
                }
                _ => Quantity::Start,
            };
            let names =
                drawn.as_ref().map_or([""; 2], |drawn| drawn.1.each_ref().map(String::as_str));
            let named = |factor: &Factor| match *factor {
                Factor::Size(size) => (context.name(trace, size), context.quantity(trace, size)),
                Factor::Start => (names[0].to_owned(), start),
                Factor::Amount => (names[1].to_owned(), Quantity::Amount),
            };
            let product = |(scale, factors): &(i128, Vec<Factor>)| {
                let mut factors: Vec<Named> = factors.iter().map(named).collect();
                factors.sort_by_key(|factor| factor.1);
                (*scale, factors)
            };
            let choices = bounds.iter().map(|bound| bound.iter().map(product).collect()).collect();
            self.add(Need { span, after: drawn.as_ref().map(|drawn| drawn.0), choices });
        }
    }

    fn add(&mut self, new: Need) {
        let is_alike = |known: &&mut Need| {
            known.after == new.after && tighter(&known.choices[0], &new.choices[0]).is_some()
        };
        match self.needs.iter_mut().find(is_alike) {
            Some(known) => {
                let both = |a| new.choices.iter().find_map(|b| tighter(a, b));
                known.choices = known.choices.iter().filter_map(both).collect();
            }
            None => self.needs.push(new),
        }
    }

    pub fn merge(&mut self, other: Grounds) {
        other.needs.into_iter().for_each(|need| self.add(need));
        self.assumptions.extend(other.assumptions);
        self.unproven.places.extend(other.unproven.places);
    }

    /// Notes what any proof about a trace takes for granted.
    pub fn survey(&mut self, trace: &Trace) {
        let mut writes = trace.accesses.iter().filter(|access| access.action.writes());
        if writes.clone().next().is_none() {
            return;
        }
        let nodes =
            || (0..trace.terms.len()).map(|term| trace.terms[crate::trace::Term(term)].node);
        let read = nodes().filter_map(|node| {
            if let Node::Memory(global, ..) = node { Some(global) } else { None }
        });
        let bound = trace.accesses.iter().filter(|access| access.space != Space::Shared);
        let bindings: BTreeSet<_> = bound
            .map(|access| access.global)
            .chain(read.filter(|&global| trace.shared_writes(global).is_none()))
            .collect();
        let assumed = [
            (
                Assumption::InBounds,
                trace.accesses.iter().any(|access| !trace.has_constant_index(access)),
            ),
            (
                Assumption::SeparateBindings,
                bindings.len() > 1 && writes.any(|write| write.space != Space::Shared),
            ),
            (Assumption::FewThreads, nodes().any(|node| matches!(node, Node::Group(_)))),
            (Assumption::ShortBuffers, nodes().any(|node| matches!(node, Node::Length(_)))),
            (
                Assumption::ShortLoops,
                trace.accesses.iter().any(|access| access.at.within.is_some()),
            ),
        ];
        self.assumptions.extend(assumed.into_iter().filter_map(|(what, is)| is.then_some(what)));
    }

    pub fn report(self, findings: Vec<Finding>) -> Report {
        let precondition = |Need { span, after, choices }| {
            let unnamed = |(scale, factors): &(i128, Vec<Named>)| {
                (*scale, factors.iter().map(|factor| factor.1).collect())
            };
            let mut sums = choices.iter().map(|sum| sum.iter().map(unnamed).collect());
            let (terms, description) = (sums.next().unwrap_or_default(), describe(&choices[0]));
            Precondition { span, after, terms, alternatives: sums.collect(), description }
        };
        let preconditions = self.needs.into_iter().map(precondition).collect();
        let assumptions = self.assumptions.into_iter().collect();
        Report { findings, preconditions, assumptions, unproven: self.unproven }
    }
}

/// A draw's statement, and the names of its start and its amount.
fn describe_draw(
    context: &Context<'_>,
    trace: &Trace,
    draw: Draw,
    access: AccessId,
) -> (Site, [String; 2]) {
    let (site, start, amount) = match draw {
        Draw::Ticket(id) => {
            let cell = context.cell(&trace.terms, &trace.accesses[id]);
            return (trace.accesses[id].site, [cell, "the amount added".to_owned()]);
        }
        Draw::Entry(entry, _) => {
            return (trace.accesses[access].site, [context.name(trace, entry), String::new()]);
        }
        Draw::Claim(at) => (trace.claims[at].site, "a thread's offset", "its count"),
        Draw::Sum(at) => (trace.meetings[at].site, "", "each term of a subgroup's sum"),
    };
    (site, [start, amount].map(str::to_owned))
}

/// The tighter of two inequalities that differ only in their constants.
fn tighter(a: &Inequality, b: &Inequality) -> Option<Inequality> {
    let (x, y) = (a.split_last()?, b.split_last()?);
    (x.1 == y.1).then(|| if x.0 <= y.0 { a } else { b }.clone())
}

fn describe(terms: &Inequality) -> String {
    let side = |sign: i128| {
        let products = terms.iter().filter(|term| term.0 * sign > 0).map(|(scale, factors)| {
            let scale = (scale.abs() != 1 || factors.is_empty()).then(|| scale.abs().to_string());
            let names = factors.iter().map(|factor| factor.0.clone());
            scale.into_iter().chain(names).collect::<Vec<_>>().join(" * ")
        });
        products.reduce(|sum, next| format!("{sum} + {next}")).unwrap_or("0".to_owned())
    };
    format!("{} <= {}", side(-1), side(1))
}
