//! Matches a call's tokens with a rule's pattern.

use super::rules::{Fragment, Piece, Times, Token, variables};
use naga::FastHashMap;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use std::rc::Rc;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};

/// The tokens that a variable of a pattern stands for.
#[derive(Clone)]
pub enum Matched {
    One(TokenStream),
    /// One for each round of a repetition.
    Many(Rc<[Matched]>),
}

pub type Bindings = FastHashMap<String, Matched>;

pub fn bind(pattern: &[Piece], tokens: TokenStream) -> Option<Bindings> {
    let whole = |input: ParseStream| {
        sequence(pattern, input, End::OfInput).ok_or_else(|| input.error("no match"))
    };
    whole.parse2(tokens).ok()
}

/// Where a sequence must stop.
#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    OfInput,
    Anywhere,
}

fn sequence(pattern: &[Piece], input: ParseStream, end: End) -> Option<Bindings> {
    let mut bindings = Bindings::default();
    for (index, piece) in pattern.iter().enumerate() {
        match piece {
            Piece::Token(wanted) => skip(wanted, input)?,
            Piece::Group(delimiter, inner) => match &next_token(input)?.0[..] {
                [TokenTree::Group(group)] if group.delimiter() == *delimiter => {
                    bindings.extend(bind(inner, group.stream())?);
                }
                _ => return None,
            },
            Piece::Variable(name, kind) => {
                bindings.insert(name.clone(), Matched::One(fragment((*kind)?, input)?));
            }
            Piece::Repeat { body, separator, times } => {
                let rest = |input: ParseStream| sequence(&pattern[index + 1..], input, end);
                bindings.extend(repetition(body, separator.as_ref(), *times, input, rest)?);
                break;
            }
        }
    }
    (end == End::Anywhere || input.is_empty()).then_some(bindings)
}

/// Takes as many rounds as still let `rest` match.
fn repetition(
    body: &[Piece],
    separator: Option<&Token>,
    times: Times,
    input: ParseStream,
    rest: impl Fn(ParseStream) -> Option<Bindings>,
) -> Option<Bindings> {
    let (mut rounds, mut stops) = (Vec::new(), vec![input.fork()]);
    while times != Times::AtMostOnce || rounds.is_empty() {
        let (ahead, before) = (stops.last()?.fork(), stops.last()?.cursor());
        let separated =
            separator.filter(|_| !rounds.is_empty()).map_or(Some(()), |s| skip(s, &ahead));
        match separated.and_then(|()| sequence(body, &ahead, End::Anywhere)) {
            Some(round) if ahead.cursor() != before => rounds.push(round),
            _ => break,
        }
        stops.push(ahead);
    }
    let fewest = usize::from(times == Times::AtLeastOnce);
    let (count, mut bindings) =
        (fewest..stops.len()).rev().find_map(|count| Some((count, rest(&stops[count])?)))?;
    input.advance_to(&stops[count]);
    for name in variables(body) {
        let each = rounds[..count].iter_mut().filter_map(|round| round.remove(name));
        bindings.insert(name.into(), Matched::Many(each.collect()));
    }
    Some(bindings)
}

fn skip(wanted: &Token, input: ParseStream) -> Option<()> {
    (next_token(input)?.text() == wanted.text()).then_some(())
}

fn next_token(input: ParseStream) -> Option<Token> {
    let ahead = std::iter::successors(input.cursor().token_tree(), |(tree, rest)| {
        rest.token_tree().filter(|_| matches!(tree, TokenTree::Punct(_)))
    });
    let token = Token::first(&Vec::from_iter(ahead.map(|(tree, _)| tree).take(3)))?;
    token.0.iter().try_for_each(|_| input.parse::<TokenTree>().map(drop)).ok()?;
    Some(token)
}

fn fragment(kind: Fragment, input: ParseStream) -> Option<TokenStream> {
    if matches!(kind, Fragment::Tree | Fragment::Identifier | Fragment::Lifetime) {
        let fits = |token: &Token| match (kind, &token.0[..]) {
            (Fragment::Identifier, [TokenTree::Ident(name)]) => name != "_",
            (Fragment::Lifetime, [TokenTree::Punct(_), TokenTree::Ident(_)]) => true,
            _ => kind == Fragment::Tree,
        };
        return next_token(input).filter(fits).map(|token| token.0.into_iter().collect());
    }
    let ahead = input.fork();
    parse_past(kind, &ahead).ok()?;
    let mut tokens = TokenStream::new();
    while input.cursor() < ahead.cursor() {
        tokens.extend([input.parse::<TokenTree>().ok()?]);
    }
    if kind == Fragment::Statement {
        // rustc needs no semicolon after one, and syn does.
        return Some(quote::quote!(#tokens;));
    }
    // In invisible brackets, so that `$x * 2` multiplies all of `$x`.
    Some(TokenTree::from(Group::new(Delimiter::None, tokens)).into())
}

fn parse_past(kind: Fragment, input: ParseStream) -> syn::Result<()> {
    match kind {
        Fragment::Block => input.parse::<syn::Block>().map(drop),
        Fragment::Expression if input.peek(syn::Token![let]) => Err(input.error("a statement")),
        Fragment::Item => input.parse::<syn::Item>().map(drop),
        Fragment::Literal => input.parse::<syn::Lit>().map(drop),
        Fragment::Meta => input.parse::<syn::Meta>().map(drop),
        Fragment::Path => input.parse::<syn::Path>().map(drop),
        Fragment::Pattern => syn::Pat::parse_multi_with_leading_vert(input).map(drop),
        Fragment::SinglePattern => syn::Pat::parse_single(input).map(drop),
        Fragment::Type => input.parse::<syn::Type>().map(drop),
        Fragment::Visibility => input.parse::<syn::Visibility>().map(drop),
        Fragment::Statement if input.fork().parse::<syn::Item>().is_ok() => {
            parse_past(Fragment::Item, input)
        }
        // It stops before its semicolon, which syn would want.
        Fragment::Statement if input.peek(syn::Token![let]) => {
            input.parse::<syn::Token![let]>()?;
            parse_past(Fragment::Pattern, input)?;
            if input.parse::<Option<syn::Token![:]>>()?.is_some() {
                parse_past(Fragment::Type, input)?;
            }
            if input.parse::<Option<syn::Token![=]>>()?.is_some() {
                parse_past(Fragment::Expression, input)?;
            }
            let otherwise = input.parse::<Option<syn::Token![else]>>()?;
            otherwise.map_or(Ok(()), |_| parse_past(Fragment::Block, input))
        }
        Fragment::Expression | Fragment::Statement => input.parse::<syn::Expr>().map(drop),
        Fragment::Tree | Fragment::Identifier | Fragment::Lifetime => Err(input.error("one token")),
    }
}
