//! An unsigned minimum or maximum runs over signed values. See `lints/signed_as_unsigned.md`.

use naga::MathFunction;

use super::forms::Forms;
use super::{Fault, Kernel, float_bits_order};
use crate::trace::{Access, AccessId, Action, Function, Node, Op, Sort, Term, Update};
use crate::{Finding, Lint};

pub(super) fn check(kernel: &mut Kernel<'_, '_>, id: AccessId) -> Option<Fault> {
    let (access, trace) = (kernel.access(id), kernel.trace());
    let Action::Update(update @ (Update::Min | Update::Max)) = access.action else { return None };
    (access.sort == Sort::Unsigned).then_some(())?;
    // Code that compares a value with a limit has thought of its sign.
    let conditions = trace.paths.iter(access.at.guards).chain(trace.paths.iter(access.at.facts));
    let roots: Vec<Term> = conditions.chain([access.value]).collect();
    let limited = |term: Term| match trace.terms[term].node {
        Node::Binary(Op::Less, a, b) => Some([a, b]),
        Node::Binary(Op::LessSigned, a, b) => {
            trace.terms.as_constant(a).or(trace.terms.as_constant(b)).map(|_| [a, b])
        }
        _ => None,
    };
    let tested = trace.support(&roots, false).into_iter().filter_map(limited).flatten().collect();
    let signs = Signs { access, tested };
    signs.may_be_negative(&mut Forms::new(trace), access.value).then_some(())?;
    let name = if update == Update::Min { "minimum" } else { "maximum" };
    let help = kernel.context.say(
        "make the cell an `AtomicI32`, and give it the signed value",
        "make the cell an `atomic<i32>`, and give it the signed value",
    );
    let message = format!("this unsigned {name} compares a signed value that may be negative");
    let finding =
        Finding::new(Lint::SignedAsUnsigned, access.span, message, "compares it as unsigned")
            .note("as an unsigned number, every negative value is above all positive ones")
            .help(help);
    Some(Fault { finding, accesses: vec![id] })
}

struct Signs<'t> {
    access: &'t Access,
    tested: Vec<Term>,
}

impl Signs<'_> {
    /// Arithmetic counts as not negative, since it is how a bias is added.
    fn may_be_negative(&self, forms: &mut Forms<'_>, value: Term) -> bool {
        !self.tested.contains(&value)
            && forms.any(value, &|forms, term| {
                let terms = &forms.trace.terms;
                match terms[term].node {
                    _ if self.tested.contains(&term) => false,
                    Node::Binary(Op::MinSigned, a, b) => {
                        self.may_be_negative(forms, a) || self.may_be_negative(forms, b)
                    }
                    Node::Binary(Op::MaxSigned, a, b) => [a, b].into_iter().all(|side| {
                        let first =
                            forms.trace.variable(side).map_or(side, |variable| variable.first);
                        terms.as_constant(first).map_or_else(
                            || self.may_be_negative(forms, first),
                            |constant| constant >> 31 == 1,
                        )
                    }),
                    Node::Opaque(Function::ToBits | Function::Math(MathFunction::Abs), ..) => false,
                    Node::Opaque(Function::Convert(from, _), list, Sort::Signed) => {
                        let float = Access { value: terms.items(list)[0], ..self.access.clone() };
                        from.kind == naga::ScalarKind::Float
                            && !float_bits_order::is_never_negative(forms.trace, &float)
                    }
                    Node::Opaque(Function::Combined, list, Sort::Signed) => {
                        self.may_be_negative(forms, terms.items(list)[1])
                    }
                    Node::Memory(.., sort) | Node::Symbol(_, sort) => sort == Sort::Signed,
                    _ => false,
                }
            })
    }
}
