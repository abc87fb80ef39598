//! Shader text as tokens, each of which knows where the user wrote it.
//!
//! Every step from a file to a compiler passes tokens on. [`Printed`] turns them back into text,
//! and maps the compiler's spans to [`Place`]s.

mod comments;
mod file;
mod lexer;
mod printed;
mod token;

pub use comments::{ASSUME, DISTINCT, Levels, SORTED, WORKGROUPS};
pub use file::{File, Place};
pub use lexer::{Syntax, Unit};
pub use printed::{Origins, Printed};
pub use token::{Gap, Kind, Token, Tokens, integer};
