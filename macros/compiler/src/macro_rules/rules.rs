//! Reads the rules of a `macro_rules!`.

use crate::source::name_of;
use proc_macro2::{Delimiter, Punct, Spacing, TokenStream, TokenTree};

/// What Rust's lexer reads as one token, though a procedural macro is given each character.
const OPERATORS: [&str; 25] = [
    "<<=", ">>=", "...", "..=", "::", "->", "=>", "==", "!=", "<=", ">=", "&&", "||", "+=", "-=",
    "*=", "/=", "%=", "^=", "&=", "|=", "<<", ">>", "..", "<-",
];

pub struct Rule {
    pub pattern: Vec<Piece>,
    pub template: Vec<Piece>,
}

pub enum Piece {
    Token(Token),
    Group(Delimiter, Vec<Piece>),
    /// `$name`, with its fragment's kind in a pattern.
    Variable(String, Option<Fragment>),
    Repeat {
        body: Vec<Piece>,
        separator: Option<Token>,
        times: Times,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Times {
    Any,
    AtLeastOnce,
    AtMostOnce,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fragment {
    Block,
    Expression,
    Identifier,
    Item,
    Lifetime,
    Literal,
    Meta,
    Path,
    Pattern,
    SinglePattern,
    Statement,
    Tree,
    Type,
    Visibility,
}

impl Fragment {
    const NAMES: [(Self, &'static str); 15] = [
        (Self::Block, "block"),
        (Self::Expression, "expr"),
        (Self::Expression, "expr_2021"),
        (Self::Identifier, "ident"),
        (Self::Item, "item"),
        (Self::Lifetime, "lifetime"),
        (Self::Literal, "literal"),
        (Self::Meta, "meta"),
        (Self::Path, "path"),
        (Self::Pattern, "pat"),
        (Self::SinglePattern, "pat_param"),
        (Self::Statement, "stmt"),
        (Self::Tree, "tt"),
        (Self::Type, "ty"),
        (Self::Visibility, "vis"),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|entry| entry.1 == name).map(|entry| entry.0)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES.iter().find(|entry| entry.0 == self).map_or("", |entry| entry.1)
    }
}

/// One of the lexer's tokens, or a group.
#[derive(Clone)]
pub struct Token(pub Vec<TokenTree>);

impl Token {
    /// The token that some trees start with. It does not join with what is put after it.
    pub fn first(trees: &[TokenTree]) -> Option<Self> {
        let mut joined = String::new();
        for tree in trees.iter().take(3) {
            let TokenTree::Punct(punct) = tree else { break };
            joined.push(punct.as_char());
            if punct.spacing() == Spacing::Alone {
                break;
            }
        }
        let length = match OPERATORS.iter().find(|operator| joined.starts_with(*operator)) {
            Some(operator) => operator.len(),
            None => 1 + usize::from(joined == "'"),
        };
        let mut token = trees.get(..length)?.to_vec();
        if let Some(TokenTree::Punct(last)) = token.last_mut() {
            let span = last.span();
            *last = Punct::new(last.as_char(), Spacing::Alone);
            last.set_span(span);
        }
        Some(Self(token))
    }

    /// Its text, whatever expansion it comes from. A group has none.
    pub fn text(&self) -> String {
        let parts = self.0.iter().filter(|tree| !matches!(tree, TokenTree::Group(_)));
        super::without_marks(parts.map(ToString::to_string).collect())
    }
}

fn lex(stream: TokenStream) -> Vec<Token> {
    let (trees, mut taken) = (Vec::from_iter(stream), 0);
    std::iter::from_fn(|| Token::first(&trees[taken..]).inspect(|token| taken += token.0.len()))
        .collect()
}

/// A malformed definition has fewer rules, or none.
pub fn parse(body: TokenStream) -> Vec<Rule> {
    let groups: Vec<TokenStream> = (body.into_iter())
        .filter_map(
            |tree| if let TokenTree::Group(group) = tree { Some(group.stream()) } else { None },
        )
        .collect();
    let rule = |sides: &[TokenStream]| Rule {
        pattern: pieces(sides[0].clone(), Side::Pattern),
        template: pieces(sides[1].clone(), Side::Template),
    };
    groups.chunks_exact(2).map(rule).collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Pattern,
    Template,
}

fn pieces(stream: TokenStream, side: Side) -> Vec<Piece> {
    let tokens = lex(stream);
    let (mut rest, mut found) = (&tokens[..], Vec::new());
    while let Some((token, after)) = rest.split_first() {
        let special = Some(after).filter(|_| token.text() == "$");
        let (piece, after) =
            special.and_then(|after| after_dollar(after, side)).unwrap_or_else(|| {
                let piece = match &token.0[..] {
                    [TokenTree::Group(group)] => {
                        Piece::Group(group.delimiter(), pieces(group.stream(), side))
                    }
                    _ => Piece::Token(token.clone()),
                };
                (piece, after)
            });
        found.push(piece);
        rest = after;
    }
    found
}

fn after_dollar(tokens: &[Token], side: Side) -> Option<(Piece, &[Token])> {
    let (first, rest) = tokens.split_first()?;
    match &first.0[..] {
        [TokenTree::Ident(name)] if name == "crate" => Some((Piece::Token(first.clone()), rest)),
        [TokenTree::Ident(name)] if side == Side::Template => {
            Some((Piece::Variable(name_of(name), None), rest))
        }
        [TokenTree::Ident(name)] => {
            let fragment = Fragment::named(&rest.get(1)?.text())?;
            Some((Piece::Variable(name_of(name), Some(fragment)), &rest[2..]))
        }
        [TokenTree::Group(group)] if group.delimiter() == Delimiter::Parenthesis => {
            let times = |index: usize| match rest.get(index)?.text().as_str() {
                "*" => Some(Times::Any),
                "+" => Some(Times::AtLeastOnce),
                "?" => Some(Times::AtMostOnce),
                _ => None,
            };
            let (separator, times) = match times(0) {
                Some(times) => (None, times),
                None => (rest.first().cloned(), times(1)?),
            };
            let after = &rest[1 + usize::from(separator.is_some())..];
            Some((Piece::Repeat { body: pieces(group.stream(), side), separator, times }, after))
        }
        _ => None,
    }
}

/// The variables in some pieces, at any depth.
pub fn variables(pieces: &[Piece]) -> Vec<&str> {
    let names = pieces.iter().flat_map(|piece| match piece {
        Piece::Token(_) => Vec::new(),
        Piece::Variable(name, _) => vec![name.as_str()],
        Piece::Group(_, body) | Piece::Repeat { body, .. } => variables(body),
    });
    names.collect()
}
