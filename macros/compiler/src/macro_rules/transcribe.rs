//! Writes a rule's template out, with what its variables have matched.

use super::Mark;
use super::matching::{Bindings, Matched};
use super::rules::{Piece, Token, variables};
use crate::limits;
use proc_macro2::{Group, Ident, Literal, Punct, Spacing, Span, TokenStream, TokenTree};
use std::cell::Cell;

pub struct Transcriber<'a> {
    pub mark: Mark,
    /// The call's. Messages and panics point there, as the macro may have many callers.
    pub span: Span,
    /// How many tokens all macros have written.
    pub written: &'a Cell<usize>,
}

impl Transcriber<'_> {
    /// `None` past the limit on tokens.
    pub fn write(&self, template: &[Piece], bindings: &Bindings) -> Option<TokenStream> {
        let mut trees = Vec::new();
        self.pieces(template, bindings, Some(self.mark), &mut trees)?;
        Some(trees.into_iter().collect())
    }

    fn pieces(
        &self,
        template: &[Piece],
        bindings: &Bindings,
        mark: Option<Mark>,
        trees: &mut Vec<TokenTree>,
    ) -> Option<()> {
        for (index, piece) in template.iter().enumerate() {
            self.spend(1)?;
            match piece {
                Piece::Token(token) if token.text() == "macro_rules" => {
                    self.token(token, None, trees)
                }
                Piece::Token(token) => self.token(token, mark, trees),
                Piece::Group(delimiter, inner) => {
                    let before = template[..index].last();
                    let is_attribute =
                        matches!(before, Some(Piece::Token(token)) if token.text() == "#");
                    let mut inside = Vec::new();
                    self.pieces(inner, bindings, mark.filter(|_| !is_attribute), &mut inside)?;
                    let mut group = Group::new(*delimiter, inside.into_iter().collect());
                    group.set_span(self.span);
                    trees.push(group.into());
                }
                Piece::Variable(name, _) => match bindings.get(name) {
                    Some(Matched::One(tokens)) => {
                        self.spend(size(tokens.clone()))?;
                        trees.extend(tokens.clone());
                    }
                    // It belongs to a macro that this one defines.
                    Some(Matched::Many(_)) | None => {
                        trees.push(Punct::new('$', Spacing::Alone).into());
                        trees.push(Ident::new(name, self.span).into());
                    }
                },
                Piece::Repeat { body, separator, .. } => {
                    for (round, bindings) in rounds(body, bindings).enumerate() {
                        if let Some(separator) = separator.as_ref().filter(|_| round > 0) {
                            self.token(separator, mark, trees);
                        }
                        self.pieces(body, &bindings, mark, trees)?;
                    }
                }
            }
        }
        Some(())
    }

    fn spend(&self, tokens: usize) -> Option<()> {
        self.written.set(self.written.get() + tokens);
        (self.written.get() <= limits::MACRO_TOKENS).then_some(())
    }

    fn token(&self, token: &Token, mark: Option<Mark>, trees: &mut Vec<TokenTree>) {
        for tree in &token.0 {
            let mut tree = mark.and_then(|mark| marked(tree, mark)).unwrap_or_else(|| tree.clone());
            tree.set_span(self.span);
            trees.push(tree);
        }
    }
}

/// A name, or a string, whose braces may name variables, with a mark.
fn marked(tree: &TokenTree, mark: Mark) -> Option<TokenTree> {
    match tree {
        TokenTree::Ident(name) if syn::parse2::<Ident>(tree.clone().into()).is_ok() => {
            Some(Ident::new(&mark.after(&super::spelling(name)), name.span()).into())
        }
        TokenTree::Literal(literal) if literal.to_string().starts_with(['"', 'r']) => {
            mark.after(&literal.to_string()).parse::<Literal>().ok().map(Into::into)
        }
        _ => None,
    }
}

fn size(tokens: TokenStream) -> usize {
    let inside = |tree| if let TokenTree::Group(group) = tree { size(group.stream()) } else { 0 };
    tokens.into_iter().map(|tree| 1 + inside(tree)).sum()
}

/// The bindings for each round of a repetition.
fn rounds<'a>(body: &'a [Piece], bindings: &'a Bindings) -> impl Iterator<Item = Bindings> {
    let used: Vec<(&String, &Matched)> =
        variables(body).into_iter().filter_map(|name| bindings.get_key_value(name)).collect();
    let lengths = used.iter().filter_map(|(_, matched)| match matched {
        Matched::Many(each) => Some(each.len()),
        Matched::One(_) => None,
    });
    (0..lengths.min().unwrap_or(0)).map(move |round| {
        let pick = |&(name, matched): &(&String, &Matched)| match matched {
            Matched::Many(each) => (name.clone(), each[round].clone()),
            one => (name.clone(), one.clone()),
        };
        used.iter().map(pick).collect()
    })
}
