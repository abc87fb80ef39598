//! Reads the tokens that our macros pass to each other. Unlike syn, it leaves a group unopened, so
//! the time does not grow with the source that a request carries.

use proc_macro2::{Ident, TokenStream, TokenTree, token_stream};
use std::iter::Peekable;

pub struct Reader(Peekable<token_stream::IntoIter>);

impl Reader {
    pub fn new(tokens: TokenStream) -> Self {
        Self(tokens.into_iter().peekable())
    }

    pub fn group(&mut self) -> Option<TokenStream> {
        if let TokenTree::Group(group) = self.0.next()? { Some(group.stream()) } else { None }
    }

    pub fn ident(&mut self) -> Option<Ident> {
        if let TokenTree::Ident(ident) = self.0.next()? { Some(ident) } else { None }
    }

    pub fn text(&mut self) -> Option<String> {
        syn::parse2::<syn::LitStr>(self.0.next()?.into()).ok().map(|text| text.value())
    }

    pub fn number(&mut self) -> Option<usize> {
        syn::parse2::<syn::LitInt>(self.0.next()?.into()).ok()?.base10_parse().ok()
    }

    /// The entries from here to the end.
    pub fn rest<T>(&mut self, entry: fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        std::iter::from_fn(|| self.0.peek().is_some().then(|| entry(self))).collect()
    }

    /// The entries in the next group.
    pub fn list<T>(&mut self, entry: fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        Self::new(self.group()?).rest(entry)
    }
}
