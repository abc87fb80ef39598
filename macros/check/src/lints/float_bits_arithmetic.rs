//! The bits of floats are added as integers. See `lints/float_bits_arithmetic.md`.

use super::forms::Forms;
use super::{Fault, Kernel};
use crate::trace::{AccessId, Action, Function, Node, Op, Term, Update};
use crate::{Finding, Lint};

fn is_bits(forms: &mut Forms<'_>, term: Term) -> bool {
    let terms = &forms.trace.terms;
    match terms[term].node {
        Node::Opaque(Function::ToBits, ..) => true,
        Node::Opaque(Function::Combined, list, _) => forms.any(terms.items(list)[1], &is_bits),
        Node::Binary(Op::Add, a, b) if terms.as_constant(b).is_none() => {
            forms.any(a, &is_bits) || forms.any(b, &is_bits)
        }
        _ => false,
    }
}

pub(super) fn check(kernel: &mut Kernel<'_, '_>, id: AccessId) -> Option<Fault> {
    let (access, trace) = (kernel.access(id), kernel.trace());
    let is_old = |term| !kernel.looks(term, id).is_empty();
    let amount = match (access.action, trace.terms[access.value].node) {
        (Action::Update(Update::Add | Update::Sub), _) => access.value,
        (Action::Exchange(_), Node::Binary(Op::Add | Op::Sub, a, b)) if is_old(a) != is_old(b) => {
            if is_old(a) {
                b
            } else {
                a
            }
        }
        _ => return None,
    };
    Forms::new(trace).any(amount, &is_bits).then_some(())?;
    let help = kernel.context.say(
        "make the cell an `AtomicF32`, and give its `fetch_add` the float itself",
        "add as floats in a loop around `atomicCompareExchangeWeak`, or scale the floats to integers with `i32(round(x * scale))`",
    );
    let message = format!("this adds the bits of a float to `{}` as an integer", kernel.cell(id));
    let finding =
        Finding::new(Lint::FloatBitsArithmetic, access.span, message, "adds bits, not values")
            .note(
                "the sum of two floats' bits is not the bits of their sum: 1.0 and 1.0 give 1.7e38",
            )
            .help(help);
    Some(Fault { finding, accesses: vec![id] })
}
