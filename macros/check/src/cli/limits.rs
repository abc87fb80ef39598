//! The limits on input, which bound the stack and keep the time of each pass close to linear.

use crate::cli::problem::Problem;
use crate::cli::text::Token;

/// The most of something, and what a message calls it.
#[derive(Clone, Copy)]
pub struct Limit(pub usize, &'static str);

pub const SHADER_MIB: Limit = Limit(4, "MiB in a shader file");
pub const HOST_MIB: Limit = Limit(32, "MiB in a file of host code or SPIR-V");
pub const TOKENS: Limit = Limit(1_000_000, "tokens in a shader, with its includes and macros");
/// naga takes time in the square of a function's length.
pub const DECLARATION: Limit = Limit(100_000, "tokens in one declaration");
pub const DECLARATIONS: Limit = Limit(10_000, "declarations in a shader");
pub const NESTING: Limit = Limit(128, "levels of nesting");
/// naga recurses once for each operator, and for each `else if`.
pub const CHAIN: Limit = Limit(2_000, "operators or `else` branches in a chain");
pub const COMMENTS: Limit = Limit(2_000, "`laneguard:` comments in a shader");

/// Enough for naga and the checker within these limits, also without optimisation.
pub const STACK_BYTES: usize = 128 << 20;

impl Limit {
    pub fn check(self, count: usize) -> Result<(), Problem> {
        match count > self.0 {
            true => Err(Problem::new(format!("this is past the limit of {} {}", self.0, self.1))),
            false => Ok(()),
        }
    }

    pub fn check_at(self, count: usize, token: &Token) -> Result<(), Problem> {
        self.check(count).map_err(|problem| problem.at(token.place))
    }
}

/// How long the chains are in one pair of brackets.
#[derive(Default)]
struct Chains {
    operators: usize,
    branches: usize,
}

/// Refuses code that a compiler would recurse over too deeply.
pub fn measure(tokens: &[Token]) -> Result<(), Problem> {
    let (mut outer, mut inner) = (Vec::new(), Chains::default());
    let (mut enclosing, mut start, mut declarations) = (0, 0, 0);
    for (at, token) in tokens.iter().enumerate() {
        let ends_branch = || tokens.get(at + 1).is_some_and(|next| next.is("else"));
        match token.text {
            "(" | "[" | "{" => {
                inner.operators += usize::from(token.is("["));
                enclosing += inner.operators + inner.branches;
                outer.push(std::mem::take(&mut inner));
            }
            ")" | "]" | "}" => {
                inner = outer.pop().unwrap_or_default();
                enclosing -= inner.operators + inner.branches;
                if token.is("}") {
                    let branches = if ends_branch() { inner.branches + 1 } else { 0 };
                    inner = Chains { operators: 0, branches };
                }
            }
            ";" | "," => inner.operators = 0,
            "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "~" | "!" | "<" | ">" | "." => {
                inner.operators += 1;
            }
            _ => {}
        }
        NESTING.check_at(outer.len(), token)?;
        CHAIN.check_at(enclosing + inner.operators + inner.branches, token)?;
        DECLARATION.check_at(at - start, &tokens[start])?;
        if outer.is_empty() && matches!(token.text, ";" | "}") {
            (start, declarations) = (at + 1, declarations + 1);
            DECLARATIONS.check_at(declarations, token)?;
        }
    }
    Ok(())
}
