//! Has a kernel check the preconditions that its host cannot: those on sizes in buffers, and on the
//! numbers that it draws from counters, scans and tables. A thread that finds one false panics.

use crate::assumptions;
use crate::ir::rewrite::{Copier, Rewrite};
use crate::ir::{Builder, Id, Marker, Pointer, Shader, Step, walk};
use crate::lower::Lowered;
use crate::output::Quantity as Given;
use crate::site::{Event, Site as Place};
use laneguard_check::{Precondition, Quantity, Site};
use naga::{BinaryOperator as Op, BuiltIn, MathFunction, Scalar, Span, Statement};

/// A sum of products, which must be at least zero.
type Sum = [(i128, Vec<Quantity>)];

struct Checker<'a> {
    copier: Copier<'a>,
    lowered: &'a Lowered,
    /// Each precondition, with the site that reports it.
    checks: Vec<(&'a Precondition, Span)>,
}

/// The start and the amount of what a statement has just drawn.
type Drawn = Option<[Id; 2]>;

/// Adds the checks to the shader. Returns a precondition that names a number the kernel lacks, if any.
pub fn check<'p>(
    lowered: &mut Lowered,
    preconditions: &[&'p Precondition],
) -> Result<(), &'p Precondition> {
    let mut checks = Vec::new();
    for &precondition in preconditions {
        let sums = std::iter::once(&precondition.terms).chain(&precondition.alternatives);
        let is_known =
            sums.flatten().flat_map(|term| &term.1).all(|&factor| factor != Quantity::Other);
        let place =
            lowered.sites.get(precondition.span).filter(|_| is_known).ok_or(precondition)?;
        let event = Event::Precondition(precondition.description.clone());
        checks.push((precondition, lowered.sites.add(Place { event, ..place.clone() })));
    }
    if !checks.is_empty() {
        lowered.shader = Checker { copier: Copier::new(&lowered.shader), lowered, checks }.run();
    }
    Ok(())
}

impl<'a> Rewrite<'a> for Checker<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn statement(&mut self, statement: &'a Statement) {
        self.copy_statement(statement);
        let site = Some(Site::of(statement));
        if self.checks.iter().any(|check| check.0.after == site) {
            let drawn = self.drawn(statement);
            self.require(site, drawn);
        }
    }
}

impl Checker<'_> {
    fn run(mut self) -> Shader {
        self.require(None, None);
        self.block(&self.lowered.shader.function().body);
        self.copier.builder.finish()
    }

    fn drawn(&mut self, statement: &Statement) -> Drawn {
        Some(match *statement {
            Statement::Atomic { fun, value, result, .. } => {
                let (found, value) = (self.value(result?), self.value(value));
                let Some(expected) = walk::compared(fun).map(|expected| self.value(expected))
                else {
                    return Some([found, value]);
                };
                [
                    self.builder().member(found, 0),
                    self.builder().binary(Op::Subtract, value, expected),
                ]
            }
            Statement::Call { function, ref arguments, .. } => {
                match self.lowered.shader.notes.markers.get(&function)? {
                    Marker::ScanSlots => {
                        [arguments[1], arguments[0]].map(|argument| self.value(argument))
                    }
                    Marker::DisjointRange => [self.value(arguments[2]); 2],
                    Marker::Check | Marker::Print => return None,
                }
            }
            Statement::SubgroupGather { argument, .. }
            | Statement::SubgroupCollectiveOperation { argument, .. } => {
                let term = self.value(argument);
                [self.builder().bitcast(term, Scalar::U32); 2]
            }
            _ => return None,
        })
    }

    fn require(&mut self, after: Option<Site>, drawn: Drawn) {
        let span = self.builder().span;
        for (precondition, site) in
            self.checks.clone().into_iter().filter(|check| check.0.after == after)
        {
            self.builder().span = site;
            let mut holds = self.builder().bool(false);
            for sum in std::iter::once(&precondition.terms).chain(&precondition.alternatives) {
                let this = self.is_not_negative(sum, drawn);
                holds = self.builder().binary(Op::LogicalOr, holds, this);
            }
            self.builder().mark(Marker::Check, vec![holds]);
        }
        self.builder().span = span;
    }

    fn quantity(&mut self, quantity: Quantity, drawn: Drawn) -> Option<Id> {
        Some(match (quantity, assumptions::quantity(self.lowered, quantity)) {
            (_, Some(Given::Workgroups(axis))) => {
                self.builder().built_in(BuiltIn::NumWorkGroups, Some(axis as u32))
            }
            (_, Some(Given::Unsigned(offset) | Given::Signed(offset))) => {
                let block = Pointer::global(self.lowered.shader.notes.arguments?);
                self.builder().load(&block.then(Step::Member(offset / 4)))
            }
            (Quantity::Value { expression, signed }, _) => {
                let value = self.value(expression);
                self.builder().bitcast(value, if signed { Scalar::I32 } else { Scalar::U32 })
            }
            (Quantity::Start, _) => drawn?[0],
            (Quantity::Amount, _) => drawn?[1],
            _ => return None,
        })
    }

    /// Compares what a sum adds with what it takes away. Where words are too narrow for that, the
    /// answer is no.
    fn is_not_negative(&mut self, sum: &Sum, drawn: Drawn) -> Id {
        let zero = self.builder().u32(0);
        let [mut added, mut taken] =
            [Wide { word: zero, overflowed: self.builder().bool(false) }; 2];
        for (coefficient, factors) in sum {
            let factors: Option<Vec<Id>> =
                factors.iter().map(|&factor| self.quantity(factor, drawn)).collect();
            let builder = self.builder();
            let Some(factors) = factors else { return builder.bool(false) };
            let scale = u32::try_from(coefficient.unsigned_abs());
            let mut product = Wide {
                word: builder.u32(scale.unwrap_or(u32::MAX)),
                overflowed: builder.bool(scale.is_err()),
            };
            let mut is_negative = builder.bool(*coefficient < 0);
            for mut factor in factors {
                if builder.scalar_of(factor) == Scalar::I32 {
                    let below = builder.binary_with(Op::Less, factor, 0);
                    is_negative = builder.binary(Op::NotEqual, is_negative, below);
                    let magnitude = builder.math(MathFunction::Abs, &[factor]);
                    factor = builder.bitcast(magnitude, Scalar::U32);
                }
                product = product.times(builder, factor);
            }
            let is_positive = builder.not(is_negative);
            added = added.plus(builder, product, is_positive);
            taken = taken.plus(builder, product, is_negative);
        }
        let builder = self.builder();
        let covers = builder.binary(Op::LessEqual, taken.word, added.word);
        let (covers, fits) = (
            builder.binary(Op::LogicalOr, covers, added.overflowed),
            builder.not(taken.overflowed),
        );
        builder.binary(Op::LogicalAnd, covers, fits)
    }
}

/// A number that is not negative: a word, or else at least 2^32.
#[derive(Clone, Copy)]
struct Wide {
    word: Id,
    overflowed: Id,
}

impl Wide {
    fn times(self, builder: &mut Builder, factor: Id) -> Wide {
        let (most, one) = (builder.u32(u32::MAX), builder.u32(1));
        // The word is constant more often than the factor, and a constant is quick to divide.
        let divisor = builder.math(MathFunction::Max, &[self.word, one]);
        let room = builder.binary(Op::Divide, most, divisor);
        let passes = builder.binary(Op::Greater, factor, room);
        let (overflowed, is_some) = (
            builder.binary(Op::LogicalOr, self.overflowed, passes),
            builder.binary_with(Op::NotEqual, factor, 0),
        );
        Wide {
            word: builder.binary(Op::Multiply, self.word, factor),
            overflowed: builder.binary(Op::LogicalAnd, overflowed, is_some),
        }
    }

    /// The sum with `other`, if `counts`.
    fn plus(self, builder: &mut Builder, other: Wide, counts: Id) -> Wide {
        let word = builder.binary(Op::Add, self.word, other.word);
        let carries = builder.binary(Op::Less, word, self.word);
        let grows = builder.binary(Op::LogicalOr, carries, other.overflowed);
        let grows = builder.binary(Op::LogicalAnd, grows, counts);
        Wide {
            word: builder.select(counts, word, self.word),
            overflowed: builder.binary(Op::LogicalOr, self.overflowed, grows),
        }
    }
}
