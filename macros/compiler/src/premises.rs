//! Has a kernel check the preconditions that its host cannot: those on sizes in buffers, and on the
//! numbers that it draws from counters, scans and tables. A thread that finds one false panics.

use crate::interface::Interface;
use crate::ir::rewrite::{Copier, Rewrite};
use crate::ir::{Builder, Id, Local, Marker, Pointer, Role, Shader, Step, walk};
use crate::lower::Lowered;
use crate::site::{Event, Site as Place};
use laneguard_check::{Precondition, Quantity, Site};
use naga::{BinaryOperator as Op, BuiltIn, FastHashMap, MathFunction, Scalar, Span, Statement};

/// A sum of products, which must be at least zero.
type Sum = [(i128, Vec<Quantity>)];

/// A precondition, with the site that reports it.
pub type Check<'a> = (&'a Precondition, Span);

/// The pass, which puts each check where its precondition must hold.
struct Guards<'a> {
    copier: Copier<'a>,
    interface: &'a Interface,
    checks: &'a [Check<'a>],
    /// The latest result of each load that a precondition names, which may be out of scope there.
    loaded: FastHashMap<Id, Local>,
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
        let mut factors = sums(precondition).flatten().flat_map(|(_, factors)| factors);
        let is_known = factors.all(|&factor| factor != Quantity::Other);
        let place =
            lowered.sites.get(precondition.span).filter(|_| is_known).ok_or(precondition)?;
        let event = Event::Precondition(precondition.description.clone());
        checks.push((precondition, lowered.sites.add(Place { event, ..place.clone() })));
    }
    if !checks.is_empty() {
        lowered.shader = guard(&lowered.shader, &lowered.interface, &checks);
    }
    Ok(())
}

pub fn guard(shader: &Shader, interface: &Interface, checks: &[Check]) -> Shader {
    let (mut copier, mut loaded) = (Copier::new(shader), FastHashMap::default());
    for load in checks.iter().flat_map(|check| loads(check.0)) {
        let local = || copier.builder.add_local(Some("entry"), shader.types[load.index()]);
        loaded.entry(load).or_insert_with(local);
    }
    let mut guards = Guards { copier, interface, checks, loaded };
    guards.require(|precondition| precondition.after.is_none(), None);
    guards.copy_body();
    guards.finish()
}

/// A precondition holds if any of these is at least zero.
fn sums(precondition: &Precondition) -> impl Iterator<Item = &Sum> {
    std::iter::once(&precondition.terms).chain(&precondition.alternatives).map(Vec::as_slice)
}

fn loads(precondition: &Precondition) -> impl Iterator<Item = Id> {
    let factors = sums(precondition).flatten().flat_map(|(_, factors)| factors);
    factors
        .filter_map(|factor| if let Quantity::Loaded(load) = *factor { Some(load) } else { None })
}

/// Whether a precondition is checked before the access at a site, and not after a draw there.
fn precedes(precondition: &Precondition, site: Site) -> Option<bool> {
    (precondition.after == Some(site)).then(|| loads(precondition).next().is_some())
}

impl<'a> Rewrite<'a> for Guards<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn statement(&mut self, statement: &'a Statement) {
        self.require(|it| precedes(it, Site::of(statement)) == Some(true), None);
        if let Role::Loop(body) = walk::role(statement) {
            let loaded = self.loaded.iter().filter(|(load, _)| {
                walk::any(body, |it| matches!(walk::role(it), Role::Evaluate(id) if id == **load))
            });
            let stored = Vec::from_iter(loaded.map(|(_, &local)| local));
            return self.copy_loop(body, stored);
        }
        self.copy_statement(statement);
        self.require(|it| precedes(it, Site::of(statement)) == Some(false), Some(statement));
    }

    fn expression(&mut self, old: Id) -> Id {
        let site = Site::of(&self.copier.old.function().expressions[old]);
        self.require(|it| precedes(it, site).is_some(), None);
        let new = self.copy_expression(old);
        if let Some(&local) = self.loaded.get(&old) {
            self.builder().store(&Pointer::local(local), new);
        }
        new
    }
}

impl Guards<'_> {
    fn drawn(&mut self, statement: &Statement) -> Drawn {
        if let Some((marker, arguments)) = self.copier.old.as_marker(statement) {
            return match marker {
                Marker::ScanSlots => Some([self.value(arguments[1]), self.value(arguments[0])]),
                Marker::Check | Marker::Print | Marker::Watch => None,
            };
        }
        if let Statement::SubgroupGather { argument, .. }
        | Statement::SubgroupCollectiveOperation { argument, .. } = *statement
        {
            let term = self.value(argument);
            return Some([self.builder().bitcast(term, Scalar::U32); 2]);
        }
        let Statement::Atomic { fun, value, result, .. } = *statement else { return None };
        let (found, value) = (self.value(result?), self.value(value));
        let Some(expected) = walk::compared(fun) else { return Some([found, value]) };
        let (expected, builder) = (self.value(expected), self.builder());
        Some([builder.member(found, 0), builder.binary(Op::Subtract, value, expected)])
    }

    /// Checks the preconditions that are due here, which may be after a statement that draws.
    fn require(&mut self, is_due: impl Fn(&Precondition) -> bool, after: Option<&Statement>) {
        let span = self.builder().span;
        for &(precondition, site) in self.checks.iter().filter(|check| is_due(check.0)) {
            let drawn = after.and_then(|statement| self.drawn(statement));
            self.builder().span = site;
            let mut holds = self.builder().bool(false);
            for sum in sums(precondition) {
                let this = self.is_not_negative(sum, drawn);
                holds = self.builder().binary(Op::LogicalOr, holds, this);
            }
            self.builder().mark(Marker::Check, vec![holds]);
        }
        self.builder().span = span;
    }

    fn quantity(&mut self, quantity: Quantity, drawn: Drawn) -> Option<Id> {
        Some(match quantity {
            Quantity::Workgroups(axis) => {
                self.builder().built_in(BuiltIn::NumWorkGroups, Some(axis as u32))
            }
            Quantity::Member { global, index } => {
                self.builder().load(&Pointer::global(global).then(Step::Member(index)))
            }
            Quantity::Length(of) => {
                let (_, buffer) =
                    self.interface.buffers().find(|(_, buffer)| buffer.global == of)?;
                let (global, index) = (self.copier.old.notes.arguments?, buffer.length_offset / 4);
                self.quantity(Quantity::Member { global, index }, drawn)?
            }
            Quantity::Value { expression, signed } => {
                let value = self.value(expression);
                self.builder().bitcast(value, if signed { Scalar::I32 } else { Scalar::U32 })
            }
            Quantity::Loaded(load) => {
                let entry = self.copier.builder.load(&Pointer::local(*self.loaded.get(&load)?));
                match self.builder().scalar_of(entry).width {
                    8 => self.builder().convert(entry, Scalar::U32),
                    _ => entry,
                }
            }
            Quantity::Start => drawn?[0],
            Quantity::Amount => drawn?[1],
            _ => return None,
        })
    }

    /// Compares what a sum adds with what it takes away. Where words are too narrow for that, the
    /// answer is no.
    fn is_not_negative(&mut self, sum: &Sum, drawn: Drawn) -> Id {
        let [mut added, mut taken] = [Magnitude::of(self.builder(), 0); 2];
        for (coefficient, factors) in sum {
            let factors: Option<Vec<Id>> =
                factors.iter().map(|&factor| self.quantity(factor, drawn)).collect();
            let builder = self.builder();
            let Some(factors) = factors else { return builder.bool(false) };
            let mut product = Magnitude::of(builder, coefficient.unsigned_abs());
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
        let covers = builder.binary(Op::LogicalOr, covers, added.overflowed);
        let fits = builder.not(taken.overflowed);
        builder.binary(Op::LogicalAnd, covers, fits)
    }
}

/// A number that is not negative: a word, or else at least 2^32.
#[derive(Clone, Copy)]
struct Magnitude {
    word: Id,
    overflowed: Id,
}

impl Magnitude {
    fn of(builder: &mut Builder, value: u128) -> Self {
        let word = u32::try_from(value);
        Self {
            word: builder.u32(word.unwrap_or(u32::MAX)),
            overflowed: builder.bool(word.is_err()),
        }
    }

    fn times(self, builder: &mut Builder, factor: Id) -> Magnitude {
        let (most, one) = (builder.u32(u32::MAX), builder.u32(1));
        // The word is constant more often than the factor, and a constant is quick to divide.
        let divisor = builder.math(MathFunction::Max, &[self.word, one]);
        let room = builder.binary(Op::Divide, most, divisor);
        let passes = builder.binary(Op::Greater, factor, room);
        let overflowed = builder.binary(Op::LogicalOr, self.overflowed, passes);
        let is_some = builder.binary_with(Op::NotEqual, factor, 0);
        let word = builder.binary(Op::Multiply, self.word, factor);
        Self { word, overflowed: builder.binary(Op::LogicalAnd, overflowed, is_some) }
    }

    /// The sum with `other`, if `counts`.
    fn plus(self, builder: &mut Builder, other: Magnitude, counts: Id) -> Magnitude {
        let word = builder.binary(Op::Add, self.word, other.word);
        let carries = builder.binary(Op::Less, word, self.word);
        let grows = builder.binary(Op::LogicalOr, carries, other.overflowed);
        let grows = builder.binary(Op::LogicalAnd, grows, counts);
        let word = builder.select(counts, word, self.word);
        Self { word, overflowed: builder.binary(Op::LogicalOr, self.overflowed, grows) }
    }
}
