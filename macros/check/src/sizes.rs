//! The numbers that are fixed for a launch, and how a precondition refers to them.

use naga::{AddressSpace, Expression, Handle, TypeInner};

use crate::ir::{each_operand, statement_result};
use crate::trace::{Function, Input, Node, Setting, Sort, Term, Trace};
use crate::{Context, Dialect, Quantity};

/// The most operations that a kernel repeats to check a size.
const MAX_REPEATED: usize = 200;

impl Trace {
    /// Whether a term is an integer that is fixed for the launch, and is not arithmetic on others.
    pub fn is_size(&self, term: Term) -> bool {
        self.sort_of_size(term).is_some()
    }

    pub fn sort_of_size(&self, term: Term) -> Option<Sort> {
        match self.terms[term].node {
            _ if self.terms[term].input != Input::Launch || !self.terms[term].is_fixed() => None,
            Node::Groups(_) | Node::Length(_) => Some(Sort::Unsigned),
            Node::Memory(.., sort) | Node::Opaque(.., sort) => {
                matches!(sort, Sort::Unsigned | Sort::Signed).then_some(sort)
            }
            // A conversion that saturates.
            Node::Select(_, a, b) => {
                let converted = if self.terms.as_constant(a).is_some() { b } else { a };
                let is_cast = matches!(
                    self.terms[converted].node,
                    Node::Select(..) | Node::Opaque(Function::Convert(..), ..)
                );
                let other = self.terms.as_constant(a).or(self.terms.as_constant(b));
                other.filter(|_| is_cast).and_then(|_| self.sort_of_size(converted))
            }
            _ => None,
        }
    }
}

impl Context<'_> {
    /// Whether a precondition may name a term. A kernel's must be checked, and a shader's is listed.
    pub fn is_size(&self, trace: &Trace, term: Term) -> bool {
        trace.is_size(term)
            && (self.options.dialect == Dialect::Wgsl
                || self.quantity(trace, term) != Quantity::Other)
    }

    pub fn quantity(&self, trace: &Trace, size: Term) -> Quantity {
        match trace
            .terms
            .setting(trace.terms[size].node)
            .and_then(|setting| self.argument(&setting))
        {
            Some(quantity) => quantity,
            None if self.options.dialect == Dialect::Wgsl => Quantity::Other,
            None => {
                let function = &self.entry.function;
                let mut values = function.expressions.iter().zip(&trace.values);
                let found = values.find(|&((handle, _), &value)| {
                    value == Some(size) && stands_alone(function, handle)
                });
                found.map_or(Quantity::Other, |((expression, _), _)| Quantity::Value {
                    expression,
                    signed: trace.sort_of_size(size) == Some(Sort::Signed),
                })
            }
        }
    }

    /// The setting as a host knows it, unless it lies in a buffer.
    pub fn argument(&self, setting: &Setting) -> Option<Quantity> {
        match *setting {
            Setting::Workgroups(axis) => Some(Quantity::Workgroups(axis)),
            Setting::Length(global) => Some(Quantity::Length(global)),
            Setting::Word(global, ref path) => {
                let (variable, &[index]) = (&self.module.global_variables[global], &path[..])
                else {
                    return None;
                };
                let is_struct =
                    matches!(self.module.types[variable.ty].inner, TypeInner::Struct { .. });
                (is_struct
                    && matches!(variable.space, AddressSpace::Uniform | AddressSpace::Immediate))
                .then_some(Quantity::Member { global, index })
            }
        }
    }
}

/// Whether an expression with a fixed value reads no variable and no statement's result.
fn stands_alone(function: &naga::Function, expression: Handle<Expression>) -> bool {
    let mut pending = vec![expression];
    for _ in 0..MAX_REPEATED {
        let Some(next) = pending.pop() else { return true };
        match function.expressions[next] {
            Expression::LocalVariable(_) | statement_result!() => return false,
            ref other => each_operand(other, |operand| pending.push(operand)),
        }
    }
    false
}
