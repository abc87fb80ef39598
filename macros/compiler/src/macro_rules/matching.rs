//! Matches a call's tokens with a rule's pattern.

use super::fragments;
use super::rules::{Fragment, Piece, Times, Token, variables};
use naga::FastHashMap;
use proc_macro2::{TokenStream, TokenTree};
use std::rc::Rc;
use syn::buffer::Cursor;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseBuffer, ParseStream, Parser};

/// The tokens that a variable of a pattern stands for.
#[derive(Clone)]
pub enum Matched {
    One(TokenStream),
    /// One for each round of a repetition.
    Many(Rc<[Matched]>),
}

pub type Bindings = FastHashMap<String, Matched>;

pub fn bind(pattern: &[Piece], tokens: TokenStream) -> Option<Bindings> {
    let trees = Vec::from_iter(tokens);
    let whole = |input: ParseStream| {
        let starts = std::iter::successors(Some(input.cursor()), |at| Some(at.token_tree()?.1));
        let written = Written { trees: &trees, starts: starts.collect() };
        written.sequence(pattern, input, End::OfInput).ok_or_else(|| input.error("no match"))
    };
    whole.parse2(trees.iter().map(fragments::unlabelled).collect()).ok()
}

/// The trees of a call, whose fragments still have the labels that the parser must not see.
struct Written<'a> {
    trees: &'a [TokenTree],
    /// Where the parser finds each, and then its end.
    starts: Vec<Cursor<'a>>,
}

/// Where a sequence must stop.
#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    OfInput,
    Anywhere,
}

impl<'a> Written<'a> {
    /// `None` if the parser has stopped inside a fragment.
    fn position(&self, input: &ParseBuffer<'a>) -> Option<usize> {
        let position = self.starts.partition_point(|start| *start < input.cursor());
        (self.starts.get(position) == Some(&input.cursor())).then_some(position)
    }

    fn sequence(&self, pattern: &[Piece], input: &ParseBuffer<'a>, end: End) -> Option<Bindings> {
        let mut bindings = Bindings::default();
        for (index, piece) in pattern.iter().enumerate() {
            match piece {
                Piece::Token(wanted) => self.skip(wanted, input)?,
                Piece::Group(delimiter, inner) => match &self.next_token(input)?.0[..] {
                    [TokenTree::Group(group)] if group.delimiter() == *delimiter => {
                        bindings.extend(bind(inner, group.stream())?);
                    }
                    _ => return None,
                },
                Piece::Variable(name, kind) => {
                    bindings.insert(name.clone(), Matched::One(self.fragment((*kind)?, input)?));
                }
                Piece::Repeat { body, separator, times } => {
                    let rest =
                        |input: &ParseBuffer<'a>| self.sequence(&pattern[index + 1..], input, end);
                    bindings.extend(self.repetition(
                        body,
                        separator.as_ref(),
                        *times,
                        input,
                        rest,
                    )?);
                    break;
                }
            }
        }
        (end == End::Anywhere || input.is_empty()).then_some(bindings)
    }

    /// Takes as many rounds as still let `rest` match.
    fn repetition(
        &self,
        body: &[Piece],
        separator: Option<&Token>,
        times: Times,
        input: &ParseBuffer<'a>,
        rest: impl Fn(&ParseBuffer<'a>) -> Option<Bindings>,
    ) -> Option<Bindings> {
        let (mut rounds, mut stops) = (Vec::new(), vec![input.fork()]);
        while times != Times::AtMostOnce || rounds.is_empty() {
            let (ahead, before) = (stops.last()?.fork(), stops.last()?.cursor());
            let separated =
                separator.filter(|_| !rounds.is_empty()).map_or(Some(()), |s| self.skip(s, &ahead));
            match separated.and_then(|()| self.sequence(body, &ahead, End::Anywhere)) {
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

    fn skip(&self, wanted: &Token, input: &ParseBuffer<'a>) -> Option<()> {
        (self.next_token(input)?.text() == wanted.text()).then_some(())
    }

    fn next_token(&self, input: &ParseBuffer<'a>) -> Option<Token> {
        let token = Token::first(&self.trees[self.position(input)?..])?;
        token.0.iter().try_for_each(|_| input.parse::<TokenTree>().map(drop)).ok()?;
        Some(token)
    }

    fn fragment(&self, kind: Fragment, input: &ParseBuffer<'a>) -> Option<TokenStream> {
        if matches!(kind, Fragment::Tree | Fragment::Identifier | Fragment::Lifetime) {
            let fits = |token: &Token| match (kind, &token.0[..]) {
                (Fragment::Identifier, [TokenTree::Ident(name)]) => name != "_",
                (Fragment::Lifetime, [TokenTree::Punct(_), TokenTree::Ident(_)]) => true,
                _ => kind == Fragment::Tree,
            };
            return self.next_token(input).filter(fits).map(|token| token.0.into_iter().collect());
        }
        let start = self.position(input)?;
        let earlier = self.trees.get(start).and_then(fragments::unwrap).map(|(earlier, _)| earlier);
        match earlier {
            Some(earlier) if !kind.may_start_with(earlier) => return None,
            Some(earlier)
                if kind == earlier
                    && matches!(kind, Fragment::Statement | Fragment::Visibility) =>
            {
                return self.fragment(Fragment::Tree, input);
            }
            _ => parse_past(kind, input).ok()?,
        }
        let tokens = self.trees[start..self.position(input)?].iter().cloned().collect();
        Some(fragments::wrap(kind, tokens).into())
    }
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
