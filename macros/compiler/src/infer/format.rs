//! The format strings of `panic!` and `println!`.

use super::instance::Inference;
use super::tree::{Expr, Message, Part};
use crate::diagnostic::Extent;
use crate::source::name_of;

impl Message {
    pub fn text(text: impl Into<String>) -> Self {
        Self { parts: vec![Part::Text(text.into())], arguments: Vec::new() }
    }

    pub fn append(&mut self, other: Self) {
        let offset = self.arguments.len();
        self.arguments.extend(other.arguments);
        self.parts.extend(other.parts.into_iter().map(|part| match part {
            Part::Argument(index, style) => Part::Argument(index + offset, style),
            text @ Part::Text(_) => text,
        }));
    }
}

impl Inference<'_> {
    /// The variable or the constant that a format string names between braces.
    fn captured(&mut self, name: &str, template: &syn::LitStr) -> Expr {
        let at = template.span().into();
        // The suffix of a string that a macro has written is its mark.
        match syn::parse_str::<syn::Ident>(&format!("{name}{}", template.suffix())) {
            Ok(mut name) => {
                name.set_span(template.span());
                self.path(None, &name.into(), at)
            }
            Err(_) if name == "self" => self.path(None, &syn::parse_quote!(self), at),
            Err(_) => Expr::error(at),
        }
    }

    /// A format string and its arguments.
    pub fn message(&mut self, arguments: &[syn::Expr]) -> Message {
        let mut message = Message::default();
        let Some((template, values)) = arguments.split_first() else { return message };
        let syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(template), .. }) = template else {
            self.program
                .error(Extent::of(template), "in a kernel the format must be a string literal");
            return message;
        };
        let mut names = Vec::new();
        for value in values {
            let (name, value) = match value {
                syn::Expr::Assign(named) if let syn::Expr::Path(name) = &*named.left => {
                    (name.path.get_ident().map(name_of), &*named.right)
                }
                other => (None, other),
            };
            names.push(name);
            message.arguments.push(self.infer(value, None));
        }
        let (at, text) = (Extent::from(template.span()), template.value());
        let (mut rest, mut next) = (text.as_str(), 0..);
        while let Some(brace) = rest.find(['{', '}']) {
            let doubled = rest[brace + 1..].starts_with(&rest[brace..=brace]);
            message.parts.push(Part::Text(rest[..brace + usize::from(doubled)].into()));
            let Some((inside, after)) = rest[brace + 1..].split_once('}').filter(|_| !doubled)
            else {
                rest = &rest[brace + 1 + usize::from(doubled)..];
                continue;
            };
            let (name, style) = inside.split_once(':').unwrap_or((inside, ""));
            if style.contains(['$', '*']) {
                self.program.error(
                    at,
                    "in a kernel a format's width and precision must be written as numbers",
                );
            }
            let position = if name.is_empty() { next.next() } else { name.parse().ok() };
            let named = names.iter().position(|own| own.as_deref() == Some(name));
            let index = position.or(named).unwrap_or_else(|| {
                message.arguments.push(self.captured(name, template));
                message.arguments.len() - 1
            });
            message.parts.push(Part::Argument(index, style.into()));
            rest = after;
        }
        message.parts.push(Part::Text(rest.into()));
        message
    }
}
