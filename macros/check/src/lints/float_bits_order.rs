//! An integer minimum or maximum runs over a float's bits. See `lints/float_bits_order.md`.

use naga::{BinaryOperator as B, MathFunction as M};

use super::{Fault, Kernel};
use crate::trace::{
    Access, AccessId, Action, Carried, Collective, Function, Global, Node, Op, Scope, Symbol, Term,
    Trace, Update,
};
use crate::{Finding, Lint};

/// The most terms looked at for one atomic.
const FUEL: u32 = 400;

pub(super) fn check(kernel: &mut Kernel<'_, '_>, id: AccessId) -> Option<Fault> {
    let access = kernel.access(id);
    let Action::Update(update @ (Update::Min | Update::Max)) = access.action else { return None };
    let trace = kernel.trace();
    Search::new(trace, access).has_raw_bits(access.value).then_some(())?;
    let name = if update == Update::Min { "min" } else { "max" };
    let help = kernel.context.say(
        format!("use `AtomicF32::fetch_{name}`, or compare a key that sorts as the floats do: `if bits >> 31 == 1 {{ !bits }} else {{ bits | 1 << 31 }}`"),
        "compare a key that sorts as the floats do: `select(bits | 0x80000000u, ~bits, (bits >> 31u) == 1u)`".to_owned(),
    );
    let message =
        format!("this integer {name}imum compares the bits of a float that may be negative");
    let finding = Finding::new(Lint::FloatBitsOrder, access.span, message, "compares bits, not values")
        .note("negative floats sort backwards by their bits, and as unsigned integers they sort above all positive ones")
        .help(help);
    Some(Fault { finding, accesses: Vec::new() })
}

/// Whether the float that an access is given is plainly not negative.
pub(super) fn is_never_negative(trace: &Trace, access: &Access) -> bool {
    Search::new(trace, access).not_negative(access.value)
}

fn conditions(trace: &Trace, access: &Access) -> Vec<Term> {
    trace.paths.iter(access.at.guards).chain(trace.paths.iter(access.at.facts)).collect()
}

struct Search<'t> {
    trace: &'t Trace,
    /// The tests that the value is used under.
    conditions: Vec<Term>,
    /// Loop variables that are being looked into.
    assumed: Vec<Term>,
    /// Shared variables that are being looked into.
    variables: Vec<Global>,
    fuel: u32,
}

impl<'t> Search<'t> {
    fn new(trace: &'t Trace, access: &Access) -> Self {
        let conditions = conditions(trace, access);
        Search { trace, conditions, assumed: Vec::new(), variables: Vec::new(), fuel: FUEL }
    }

    /// Whether an integer's leading bits may be those of a negative float.
    fn has_raw_bits(&mut self, term: Term) -> bool {
        let terms = &self.trace.terms;
        let Some(fuel) = self.fuel.checked_sub(1) else { return false };
        self.fuel = fuel;
        let top_bit = |mask| terms.as_constant(mask).map(|mask| mask >> 31 == 1);
        match terms[term].node {
            Node::Opaque(Function::ToBits, list, _) => {
                let float = terms.items(list)[0];
                !self.sign_is_tested(float, term) && !self.not_negative(float)
            }
            Node::Opaque(
                Function::Resize | Function::Wide(B::ShiftLeft | B::InclusiveOr | B::Add),
                list,
                _,
            ) => terms.items(list).iter().any(|&part| self.has_raw_bits(part)),
            Node::Binary(Op::And, bits, mask) => {
                top_bit(mask) == Some(true) && self.has_raw_bits(bits)
            }
            Node::Binary(Op::Or | Op::Add, _, mask) if top_bit(mask) == Some(true) => false,
            Node::Binary(Op::Div | Op::Mul, bits, _) | Node::At(bits, _) => self.has_raw_bits(bits),
            Node::Binary(
                Op::Or | Op::Add | Op::Min | Op::Max | Op::MinSigned | Op::MaxSigned,
                a,
                b,
            ) => self.has_raw_bits(a) || self.has_raw_bits(b),
            Node::Select(test, a, b) => {
                self.conditions.push(test);
                let raw = self.has_raw_bits(a) || self.has_raw_bits(b);
                self.conditions.pop();
                raw
            }
            Node::Memory(global, ..) => {
                self.all_writes(global, |search, value| !search.has_raw_bits(value)) == Some(false)
            }
            _ if self.assumed.contains(&term) => false,
            _ => self.trace.variable(term).is_some_and(|variable| {
                self.assumed.push(term);
                self.has_raw_bits(variable.first) || self.has_raw_bits(variable.next)
            }),
        }
    }

    /// Whether all that is ever written to a shared variable passes a test. A buffer may hold
    /// anything.
    fn all_writes(&mut self, global: Global, test: fn(&mut Self, Term) -> bool) -> Option<bool> {
        let trace = self.trace;
        let mut writes = trace.shared_writes(global)?;
        if self.variables.contains(&global) {
            return Some(true);
        }
        self.variables.push(global);
        let outer = std::mem::take(&mut self.conditions);
        let all = writes.all(|write| {
            self.conditions = conditions(trace, write);
            test(self, write.value)
        });
        self.conditions = outer;
        self.variables.pop();
        Some(all)
    }

    /// Rust's sums start from -0.0, whose bits beat those of every positive float. That is
    /// harmless if all threads add as many terms.
    fn is_filled_sum(&self, variable: Carried) -> bool {
        let terms = &self.trace.terms;
        let Node::Symbol(Symbol::Carried(of, _), _) = terms[variable.symbol].node else {
            return false;
        };
        self.literal(variable.first) == Some(0.0)
            && matches!(terms[variable.next].node, Node::Opaque(Function::Float(B::Add), ..))
            && terms[self.trace.loops[of].iteration].scope == Scope::Dispatch
    }

    fn literal(&self, term: Term) -> Option<f64> {
        let Node::Opaque(Function::Literal(bits), ..) = self.trace.terms[term].node else {
            return None;
        };
        Some(f64::from_bits(bits))
    }

    /// Whether a condition settles the sign: code that asks for it has thought of negatives.
    fn sign_is_tested(&self, float: Term, bits: Term) -> bool {
        let terms = &self.trace.terms;
        self.conditions.iter().any(|&condition| {
            let (test, holds) = if let Node::Not(test) = terms[condition].node {
                (test, false)
            } else {
                (condition, true)
            };
            match terms[test].node {
                Node::Opaque(
                    Function::Float(op @ (B::Less | B::LessEqual | B::Greater | B::GreaterEqual)),
                    list,
                    _,
                ) => {
                    let [a, b] = *terms.items(list) else { return false };
                    let above =
                        (matches!(op, B::Greater | B::GreaterEqual) == holds) == (a == float);
                    let bound = self.literal(if a == float { b } else { a });
                    (a == float || b == float)
                        && bound.is_some_and(|bound| bound == 0.0 || above && bound > 0.0)
                }
                Node::Binary(Op::Equal | Op::Less | Op::LessSigned | Op::Div, ..) => {
                    let inner = terms.reach(&[test], |term| term >= bits);
                    inner.contains(&bits) && terms[test].newest == terms[bits].newest
                }
                _ => false,
            }
        })
    }

    fn not_negative(&mut self, float: Term) -> bool {
        let terms = &self.trace.terms;
        let Some(fuel) = self.fuel.checked_sub(1) else { return true };
        self.fuel = fuel;
        let (function, arguments) = match terms[float].node {
            _ if self.assumed.contains(&float) || self.sign_is_tested(float, float) => return true,
            Node::Opaque(function, list, _) => (function, terms.items(list)),
            Node::Select(test, a, b) => {
                self.conditions.push(test);
                let both = self.not_negative(a) && self.not_negative(b);
                self.conditions.pop();
                return both;
            }
            Node::At(inner, _) => return self.not_negative(inner),
            Node::Memory(global, ..) => {
                return self.all_writes(global, Self::not_negative) == Some(true);
            }
            _ => {
                let Some(variable) = self.trace.variable(float) else { return false };
                self.assumed.push(float);
                return (self.is_filled_sum(variable) || self.not_negative(variable.first))
                    && self.not_negative(variable.next);
            }
        };
        match (function, &*arguments) {
            (Function::Literal(bits), _) => f64::from_bits(bits).is_sign_positive(),
            (Function::FromBits, &[bits]) => terms[bits].max >> 31 == 0,
            (Function::FromUnsigned, _) => true,
            (
                Function::Math(
                    M::Abs
                    | M::Sqrt
                    | M::InverseSqrt
                    | M::Exp
                    | M::Exp2
                    | M::Cosh
                    | M::Length
                    | M::Distance
                    | M::Saturate
                    | M::Fract
                    | M::Step
                    | M::SmoothStep,
                ),
                _,
            ) => true,
            (Function::Float(B::Multiply) | Function::Math(M::Dot), &[a, b]) if a == b => true,
            (Function::Math(M::Fma), &[a, b, c]) => {
                (a == b || self.not_negative(a) && self.not_negative(b)) && self.not_negative(c)
            }
            (
                Function::Float(B::Add | B::Multiply | B::Divide) | Function::Math(M::Min),
                &[a, b],
            ) => self.not_negative(a) && self.not_negative(b),
            (Function::Math(M::Max), &[a, b]) => self.not_negative(a) || self.not_negative(b),
            (Function::Math(M::Clamp), &[_, low, _]) => self.not_negative(low),
            (Function::Combined | Function::Subgroup(Collective::Reduce(_)), &[_, each, ..]) => {
                self.not_negative(each)
            }
            (
                Function::Math(M::Pow | M::Floor | M::Ceil | M::Round | M::Trunc) | Function::Cut,
                &[a, ..],
            ) => self.not_negative(a),
            _ => false,
        }
    }
}
