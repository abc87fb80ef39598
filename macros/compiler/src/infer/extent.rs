//! Where an expression starts and ends, without printing it as `syn::spanned` would.

use crate::diagnostic::Extent;
use proc_macro2::Span;
use syn::Expr;

pub fn extent(expression: &Expr) -> Extent {
    Extent { start: start(expression), end: end(expression) }
}

fn start(mut expression: &Expr) -> Span {
    loop {
        expression = match expression {
            Expr::Assign(syn::ExprAssign { left, .. })
            | Expr::Binary(syn::ExprBinary { left, .. }) => left,
            Expr::Call(e) => &e.func,
            Expr::Cast(syn::ExprCast { expr, .. })
            | Expr::Index(syn::ExprIndex { expr, .. })
            | Expr::Try(syn::ExprTry { expr, .. })
            | Expr::Group(syn::ExprGroup { expr, .. })
            | Expr::Range(syn::ExprRange { start: Some(expr), .. }) => expr,
            Expr::Field(e) => &e.base,
            Expr::MethodCall(e) => &e.receiver,
            Expr::Path(syn::ExprPath { path, .. })
            | Expr::Struct(syn::ExprStruct { path, .. })
            | Expr::Macro(syn::ExprMacro { mac: syn::Macro { path, .. }, .. })
                if let Some(first) = path.segments.first() =>
            {
                return first.ident.span();
            }
            Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(token), .. }) => return token.span,
            Expr::Unary(syn::ExprUnary { op: syn::UnOp::Neg(token), .. }) => return token.span,
            Expr::Unary(syn::ExprUnary { op: syn::UnOp::Not(token), .. }) => return token.span,
            Expr::Reference(e) => return e.and_token.span,
            Expr::Let(e) => return e.let_token.span,
            Expr::If(e) => return e.if_token.span,
            Expr::Match(e) => return e.match_token.span,
            Expr::While(e) => return e.while_token.span,
            Expr::ForLoop(e) => return e.for_token.span,
            Expr::Closure(e) => return e.inputs_begin.span,
            other => return single(other).unwrap_or_else(|| Extent::of(other).start),
        };
    }
}

/// Compound expressions end with their heading, so that a message does not quote a whole block.
fn end(mut expression: &Expr) -> Span {
    loop {
        expression = match expression {
            Expr::Assign(syn::ExprAssign { right, .. })
            | Expr::Binary(syn::ExprBinary { right, .. }) => right,
            Expr::Unary(syn::ExprUnary { expr, .. })
            | Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::Group(syn::ExprGroup { expr, .. })
            | Expr::Let(syn::ExprLet { expr, .. })
            | Expr::Match(syn::ExprMatch { expr, .. })
            | Expr::ForLoop(syn::ExprForLoop { expr, .. })
            | Expr::Range(syn::ExprRange { end: Some(expr), .. }) => expr,
            Expr::If(syn::ExprIf { cond, .. }) | Expr::While(syn::ExprWhile { cond, .. }) => cond,
            Expr::Call(syn::ExprCall { paren_token, .. })
            | Expr::MethodCall(syn::ExprMethodCall { paren_token, .. }) => {
                return paren_token.span.join();
            }
            Expr::Index(e) => return e.bracket_token.span.join(),
            Expr::Struct(e) => return e.brace_token.span.join(),
            Expr::Macro(e) => return e.mac.delimiter.span().join(),
            Expr::Try(e) => return e.question_token.span,
            Expr::Closure(e) => return e.inputs_end.span,
            Expr::Cast(e) => return Extent::of(&e.ty).end,
            Expr::Field(syn::ExprField { member: syn::Member::Named(name), .. }) => {
                return name.span();
            }
            Expr::Field(syn::ExprField { member: syn::Member::Unnamed(index), .. }) => {
                return index.span;
            }
            Expr::Path(e) if let Some(last) = e.path.segments.last() => return last.ident.span(),
            other => return single(other).unwrap_or_else(|| Extent::of(other).end),
        };
    }
}

/// The one token that stands for an expression.
fn single(expression: &Expr) -> Option<Span> {
    Some(match expression {
        Expr::Lit(e) => e.lit.span(),
        Expr::Paren(e) => e.paren_token.span.join(),
        Expr::Tuple(e) => e.paren_token.span.join(),
        Expr::Array(e) => e.bracket_token.span.join(),
        Expr::Repeat(e) => e.bracket_token.span.join(),
        Expr::Block(e) => e.block.brace_token.span.join(),
        Expr::Loop(e) => e.loop_token.span,
        Expr::Break(e) => e.break_token.span,
        Expr::Continue(e) => e.continue_token.span,
        Expr::Return(e) => e.return_token.span,
        Expr::Unsafe(e) => e.unsafe_token.span,
        _ => return None,
    })
}
