//! The standard macros that kernels can use.

use super::instance::Inference;
use super::tree::{Arm, Destination, Expr, Kind, Message, Part, Pattern, Statement};
use crate::diagnostic::Extent;
use crate::macro_rules::{self, without_marks};
use crate::source::name_of;
use crate::ty::{Head, Scalar, Ty};
use naga::BinaryOperator as Op;
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;

/// An expression's source, near enough as `stringify!` gives it.
fn source_text(expression: &syn::Expr) -> String {
    let mut text = without_marks(expression.to_token_stream().to_string());
    for (spaced, tight) in
        [(" . ", "."), (" :: ", "::"), (" (", "("), (" [", "["), (" ,", ","), ("! ", "!")]
    {
        text = text.replace(spaced, tight);
    }
    text
}

impl Inference<'_> {
    pub fn macro_call(&mut self, call: &syn::Macro, expected: Option<&Ty>, at: Extent) -> Expr {
        if let Some(definition) = self.macros.find(call) {
            let Some(_level) = self.program.descend(|| at) else { return Expr::error(at) };
            return self.expand_expression(&definition, call, expected, at);
        }
        let name = call.path.segments.last().map(|last| name_of(&last.ident)).unwrap_or_default();
        let call = &syn::Macro { tokens: macro_rules::plain(call.tokens.clone()), ..call.clone() };
        let value = match name.as_str() {
            "cfg" => match call.parse_body::<syn::LitBool>() {
                Ok(holds) => Ok(self.literal(&syn::Lit::Bool(holds), at)),
                Err(_) => return self.refuse(at, "kernels cannot tell whether a condition holds that a macro puts together; write the whole `cfg!(..)` in one place"),
            },
            "matches" => self.matches(call, at),
            "line" => Ok(Expr::new(Kind::Integer(at.position().1 as i128), Scalar::U32, at)),
            "vec" | "format" => {
                return self.refuse(at, format!("`{name}!` allocates on the heap, and a kernel cannot; use an array `[value; N]`, or push to an `Append<T>`"));
            }
            _ => {
                let list = Punctuated::<syn::Expr, syn::Token![,]>::parse_terminated;
                let arguments = call.parse_body_with(list).ok().map(Vec::from_iter);
                let value = arguments.and_then(|list| self.formatting_macro(&name, &list, at));
                return value.unwrap_or_else(|| self.refuse(at, format!(
                    "kernels cannot see the macro `{name}!`; they see a `macro_rules!` only inside their own body or `#[gpu] mod`, and have `assert!`, `assert_eq!`, `panic!`, `matches!`, `println!`, `dbg!` and their kin"
                )));
            }
        };
        value.unwrap_or_else(|error| {
            self.program.defer(error.span(), error.to_string());
            Expr::error(at)
        })
    }

    fn formatting_macro(
        &mut self,
        name: &str,
        arguments: &[syn::Expr],
        at: Extent,
    ) -> Option<Expr> {
        Some(match (name.strip_prefix("debug_").unwrap_or(name), arguments) {
            ("panic", []) => formatted(Destination::Panic, Message::text("explicit panic"), at),
            ("panic", _) => formatted(Destination::Panic, self.message(arguments), at),
            ("unreachable", _) => {
                self.panic_with("internal error: entered unreachable code", arguments, at)
            }
            ("todo", _) => self.panic_with("not yet implemented", arguments, at),
            ("unimplemented", _) => self.panic_with("not implemented", arguments, at),
            ("assert", [condition, message @ ..]) => {
                let text = Message::text(format!("assertion failed: {}", source_text(condition)));
                let condition = self.expect(condition, &Scalar::Bool.into());
                let message = if message.is_empty() { text } else { self.message(message) };
                assertion(condition, message, at)
            }
            ("assert_eq", [left, right, message @ ..]) => {
                self.assert_comparison(Op::Equal, [left, right], message, at)
            }
            ("assert_ne", [left, right, message @ ..]) => {
                self.assert_comparison(Op::NotEqual, [left, right], message, at)
            }
            ("print", _) => self.print(Destination::Print, arguments, "", at),
            ("println", _) => self.print(Destination::Print, arguments, "\n", at),
            ("eprint", _) => self.print(Destination::PrintError, arguments, "", at),
            ("eprintln", _) => self.print(Destination::PrintError, arguments, "\n", at),
            ("dbg", _) => self.debug(arguments, at),
            _ => return None,
        })
    }

    fn print(&mut self, to: Destination, arguments: &[syn::Expr], end: &str, at: Extent) -> Expr {
        let mut message = self.message(arguments);
        message.append(Message::text(end));
        formatted(to, message, at)
    }

    /// A fixed text, and then the user's message if there is one.
    fn explained(&mut self, text: &str, arguments: &[syn::Expr]) -> Message {
        let mut message =
            Message::text(if arguments.is_empty() { text.into() } else { format!("{text}: ") });
        message.append(self.message(arguments));
        message
    }

    fn panic_with(&mut self, text: &str, arguments: &[syn::Expr], at: Extent) -> Expr {
        formatted(Destination::Panic, self.explained(text, arguments), at)
    }

    /// Evaluates an expression once, and returns a statement for that and two uses of the value.
    fn evaluate_once(&mut self, value: Expr) -> (Statement, [Expr; 2]) {
        let (variable, pattern) = self.temporary("value", value.ty.clone(), false);
        let uses = [(); 2].map(|()| self.mention(variable, value.extent));
        (Statement::binding(pattern, value), uses)
    }

    fn assert_comparison(
        &mut self,
        op: Op,
        operands: [&syn::Expr; 2],
        arguments: &[syn::Expr],
        at: Extent,
    ) -> Expr {
        let [(first, [left, shown_left]), (second, [right, shown_right])] =
            operands.map(|operand| {
                let value = self.infer(operand, None);
                let sized = self.solver.table.shallow(&value.ty).head() != Head::Slice;
                self.evaluate_once(if sized { value } else { value.borrow(false) })
            });
        let condition = self.combine(op, false, left, right, at);
        let symbol = if op == Op::Equal { "==" } else { "!=" };
        let mut message =
            self.explained(&format!("assertion `left {symbol} right` failed"), arguments);
        for (label, value) in [("\n  left: ", shown_left), ("\n right: ", shown_right)] {
            message.append(labelled(label.into(), value));
        }
        assertion(condition, message, at).after(vec![first, second])
    }

    fn debug(&mut self, arguments: &[syn::Expr], at: Extent) -> Expr {
        let (file, line, column) = at.position();
        let place = format!("[{file}:{line}:{column}]");
        let mut values = Vec::new();
        for argument in arguments {
            let value = self.infer(argument, None);
            let (binding, [shown, kept]) = self.evaluate_once(value);
            let mut message = labelled(format!("{place} {} = ", source_text(argument)), shown);
            message.append(Message::text("\n"));
            let print = Statement::Expr(formatted(Destination::PrintError, message, at));
            values.push(kept.after(vec![binding, print]));
        }
        match values.len() {
            0 => formatted(Destination::PrintError, Message::text(place + "\n"), at),
            1 => values.remove(0),
            _ => {
                let ty = Ty::tuple(values.iter().map(|value| value.ty.clone()));
                Expr::aggregate(0, values, ty, at)
            }
        }
    }

    fn matches(&mut self, call: &syn::Macro, at: Extent) -> syn::Result<Expr> {
        let (value, pattern, guard) = call.parse_body_with(|input: ParseStream| {
            let value: syn::Expr = input.parse()?;
            input.parse::<syn::Token![,]>()?;
            let pattern = syn::Pat::parse_multi_with_leading_vert(input)?;
            let guard = input
                .parse::<Option<syn::Token![if]>>()?
                .map(|_| input.parse::<syn::Expr>())
                .transpose()?;
            input.parse::<Option<syn::Token![,]>>()?;
            Ok((value, pattern, guard))
        })?;
        let (value, visible) = (self.infer(&value, None), self.visible.len());
        let pattern = self.refutable_pattern(&pattern, &value.ty);
        let guard = guard.map(|guard| self.expect(&guard, &Scalar::Bool.into()));
        self.visible.truncate(visible);
        let answer = |truth: bool| Expr::new(Kind::Integer(truth.into()), Scalar::Bool, at);
        let arms = vec![
            Arm { pattern, guard, body: answer(true) },
            Arm { pattern: Pattern::Any, guard: None, body: answer(false) },
        ];
        Ok(Expr::new(Kind::Match(Box::new(value), arms), Scalar::Bool, at))
    }
}

fn labelled(label: String, value: Expr) -> Message {
    Message {
        parts: vec![Part::Text(label), Part::Argument(0, "?".into())],
        arguments: vec![value],
    }
}

fn formatted(destination: Destination, message: Message, at: Extent) -> Expr {
    let ty = if destination == Destination::Panic { Ty::never() } else { Ty::unit() };
    Expr::new(Kind::Format(destination, message), ty, at)
}

fn assertion(condition: Expr, message: Message, at: Extent) -> Expr {
    let failure = formatted(Destination::Panic, message, at);
    let kind = Kind::If(Box::new(condition), Box::new(Expr::unit(at)), Box::new(failure));
    Expr::new(kind, Ty::unit(), at)
}
