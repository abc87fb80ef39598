//! Turns what the proofs assumed into bounds that a host can check at launch.

use naga::Span;

use crate::prover::{Condition, Prover};
use crate::trace::Term;
use crate::{Context, Precondition, Quantity};

type Inequality = Vec<(i128, Vec<Quantity>)>;

/// Inequalities of which a launch must meet one.
type Sizes = Vec<Inequality>;

/// What the proofs so far need, each with the access that needs it.
#[derive(Default)]
pub(crate) struct Preconditions(Vec<(Span, Sizes)>);

impl Preconditions {
    /// Takes over a prover's conditions. Sizes that no host can name stay assumed.
    pub fn adopt(&mut self, prover: &mut Prover<'_>) {
        let (context, terms) = (prover.context, &prover.trace.terms);
        let product = |(scale, sizes): &(i128, Vec<Term>)| {
            let mut sizes = sizes
                .iter()
                .map(|&size| context.quantity(terms, size))
                .collect::<Option<Vec<_>>>()?;
            sizes.sort_unstable();
            Some((*scale, sizes))
        };
        let convert = |(span, condition): (Span, Condition)| {
            let sizes: Sizes =
                condition.iter().filter_map(|bound| bound.iter().map(product).collect()).collect();
            (!sizes.is_empty()).then_some((span, sizes))
        };
        for (span, sizes) in prover.conditions.drain(..).filter_map(convert) {
            match self.0.iter_mut().find(|known| tighter(&known.1[0], &sizes[0]).is_some()) {
                Some((_, known)) => {
                    *known = known
                        .iter()
                        .filter_map(|a| sizes.iter().find_map(|b| tighter(a, b)))
                        .collect()
                }
                None => self.0.push((span, sizes)),
            }
        }
    }

    pub fn finish(self, context: &Context<'_>) -> Vec<Precondition> {
        let precondition = |(span, mut alternatives): (Span, Sizes)| {
            let terms = alternatives.remove(0);
            Precondition { span, description: describe(context, &terms), terms, alternatives }
        };
        self.0.into_iter().map(precondition).collect()
    }
}

/// The tighter of two inequalities that differ only in their constants, which come last.
fn tighter(a: &Inequality, b: &Inequality) -> Option<Inequality> {
    let (x, y) = (a.split_last()?, b.split_last()?);
    (x.1 == y.1).then(|| if x.0 <= y.0 { a } else { b }.clone())
}

fn describe(context: &Context<'_>, terms: &Inequality) -> String {
    let side = |sign: i128| {
        let products = terms.iter().filter(|term| term.0 * sign > 0).map(|(scale, sizes)| {
            let scale = (scale.abs() != 1 || sizes.is_empty()).then(|| scale.abs().to_string());
            let factors =
                scale.into_iter().chain(sizes.iter().map(|&size| context.quantity_name(size)));
            factors.collect::<Vec<_>>().join(" * ")
        });
        products.reduce(|sum, next| format!("{sum} + {next}")).unwrap_or("0".to_owned())
    };
    format!("{} <= {}", side(-1), side(1))
}
