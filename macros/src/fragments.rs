//! Keeps the `$e:expr` fragments of a macro that writes kernels in one piece.
//!
//! A fragment comes in invisible delimiters, which rustc ignores in what a procedural macro gives
//! back. With `a + b` for `$e`, the host would read `$e * 2` as `a + b * 2`.

use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};
use syn::{BinOp, Expr, ExprBinary};

/// Puts parentheses round each fragment that a token beside it could split.
pub fn parenthesise(tokens: TokenStream) -> TokenStream {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let protect = |(index, token): (usize, &TokenTree)| {
        let TokenTree::Group(group) = token else { return token.clone() };
        let (before, after) = (&tokens[..index], &tokens[index + 1..]);
        let is_exposed = group.delimiter() == Delimiter::None && may_split(before, group, after);
        let delimiter = if is_exposed { Delimiter::Parenthesis } else { group.delimiter() };
        let mut protected = Group::new(delimiter, parenthesise(group.stream()));
        protected.set_span(group.span());
        protected.into()
    };
    tokens.iter().enumerate().map(protect).collect()
}

/// Types and patterns come in the same delimiters, and there spare parentheses draw a warning.
fn may_split(before: &[TokenTree], fragment: &Group, after: &[TokenTree]) -> bool {
    let has_suffix = match after.first() {
        Some(TokenTree::Group(group)) => {
            matches!(group.delimiter(), Delimiter::Parenthesis | Delimiter::Bracket)
        }
        Some(TokenTree::Punct(punct)) => {
            matches!((punct.as_char(), punct.spacing()), ('.', Spacing::Alone) | ('?', _))
        }
        _ => false,
    };
    let ends_pattern = is_punct(after.first(), "=") && !is_punct(after.get(1), "=");
    let (left, right) = (before.last(), after.first().filter(|_| !ends_pattern));
    let has_operator = |ignored: &str| {
        [left, right]
            .into_iter()
            .flatten()
            .any(|token| is_operator(token) && !is_punct(Some(token), ignored))
    };
    let Ok(mut expression) = syn::parse2::<Expr>(fragment.stream()) else { return false };
    while let Expr::Group(group) = expression {
        expression = *group.expr;
    }
    match expression {
        Expr::Lit(_) => has_suffix && fragment.stream().to_string().starts_with('-'),
        Expr::Field(_) | Expr::Reference(_) | Expr::Unary(_) => has_suffix,
        Expr::If(_) | Expr::Match(_) => has_suffix || right.is_some_and(is_operator),
        // Beside a `|`, these are probably patterns, and need nothing if they are not.
        Expr::Binary(ExprBinary { op: BinOp::BitOr(_), .. }) | Expr::Range(_) => {
            has_suffix || has_operator("|")
        }
        Expr::Assign(_) | Expr::Binary(_) | Expr::Cast(_) | Expr::Closure(_) => {
            has_suffix || has_operator("")
        }
        _ => false,
    }
}

fn is_punct(token: Option<&TokenTree>, choices: &str) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if choices.contains(punct.as_char()))
}

fn is_operator(token: &TokenTree) -> bool {
    is_punct(Some(token), "+-*/%^!&|<>=.@")
        || matches!(token, TokenTree::Ident(ident) if ident == "as" || ident == "mut")
}
