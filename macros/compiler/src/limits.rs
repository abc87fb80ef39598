//! Bounds on the input, which turn a stack overflow or an endless build into an error.

use proc_macro2::{TokenStream, TokenTree};

// ANCHOR: limits
/// Brackets within brackets, in the source.
pub const BRACKET_DEPTH: usize = 64;

/// Tokens between two commas, semicolons or blocks, which bounds how deep the syntax tree is. Each
/// link of a chain of `else if` counts as four.
pub const TOKEN_RUN: usize = 1000;

/// Prefix operators, closure bars and angle brackets that are open at once.
pub const PREFIX_RUN: usize = 100;

/// Expressions within expressions and calls within calls, together.
pub const RECURSION_DEPTH: usize = 400;

/// Branches and loops within each other after inlining. Browsers refuse much more.
pub const BLOCK_DEPTH: usize = 56;

/// Expressions lowered for one kernel after inlining, or evaluated for one constant. There may be
/// more for each expression in the source, and for each number in the constant.
pub const STEPS: usize = 400_000;
pub const STEPS_PER_EXPRESSION: usize = 100;
pub const STEPS_PER_NUMBER: usize = 600;

/// Tokens that the `macro_rules!` of one module, and of those that it imports, expand to.
pub const MACRO_TOKENS: usize = 200_000;

/// Scalars in one value or local variable.
pub const VALUE_SIZE: u32 = 16_384;

/// Scalars in one constant.
pub const CONSTANT_SIZE: u32 = 262_144;

/// Elements of an array that the shader writes out. A constant that is only indexed may have more.
pub const WRITTEN_ELEMENTS: u32 = 2047;

/// Bytes passed by value to one kernel.
pub const ARGUMENTS_SIZE: u32 = 3072;

/// Threads in a workgroup, on any GPU.
pub const WORKGROUP_SIZE: u32 = 1024;

/// Words recorded with a panic.
pub const PANIC_WORDS: usize = 12;

/// Words recorded by one `println!`.
pub const PRINT_WORDS: usize = 128;
// ANCHOR_END: limits

/// Refuses tokens that would overflow the parser's stack.
pub fn check_nesting(tokens: TokenStream) -> syn::Result<()> {
    let mut pending = vec![(tokens, 0)];
    while let Some((tokens, depth)) = pending.pop() {
        let (mut run, mut prefixes, mut elses, mut after_block) = (0, 0, 0, false);
        for token in tokens {
            if after_block && !matches!(&token, TokenTree::Ident(word) if word == "else") {
                elses = 0;
            }
            after_block = matches!(&token, TokenTree::Group(group) if group.delimiter() == proc_macro2::Delimiter::Brace);
            (run, prefixes) = match &token {
                TokenTree::Punct(punct) if matches!(punct.as_char(), ',' | ';') => (0, 0),
                TokenTree::Punct(punct) if punct.as_char() == '#' => (0, 0),
                TokenTree::Punct(_) => (run + 1, prefixes + 1),
                TokenTree::Ident(word) if word == "else" => {
                    // The parser reads a chain of `else if` in a loop, but everything after it recurses.
                    elses += 1;
                    (run + 1, 0)
                }
                TokenTree::Group(group) => {
                    pending.push((group.stream(), depth + 1));
                    (if after_block { 0 } else { run + 1 }, 0)
                }
                TokenTree::Ident(_) | TokenTree::Literal(_) => (run + 1, 0),
            };
            if depth > BRACKET_DEPTH || prefixes > PREFIX_RUN {
                let message = format!(
                    "this is nested too deeply for a kernel (the limit is {BRACKET_DEPTH} \
                     brackets); move the inner part into a function or a `let`"
                );
                return Err(syn::Error::new(token.span(), message));
            }
            if run + 4 * elses > TOKEN_RUN {
                let message = format!(
                    "this expression is too long for a kernel (the limit is {TOKEN_RUN} tokens); \
                     split it with `let`"
                );
                return Err(syn::Error::new(token.span(), message));
            }
        }
    }
    Ok(())
}

/// The most axes of a tensor.
pub const TENSOR_RANK: u32 = 8;
