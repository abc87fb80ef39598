//! A definition and a call go in, and tokens come out.

use super::{InScope, Macros, Mark, without_marks};
use crate::diagnostic::Severity;
use crate::program::Program;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The expansion of `m!(arguments)`, with its marks, or else the message.
fn expand(rules: &str, arguments: &str) -> Result<TokenStream, (Severity, String)> {
    let (program, mut macros) = (Program::new("laneguard"), Macros::default());
    let definition = syn::parse_str(&format!("macro_rules! m {{ {rules} }}")).unwrap();
    macros.define(&definition, InScope::default());
    let call = syn::parse_str(&format!("m!({arguments})")).unwrap();
    match program.expand(&macros.find(&call).unwrap(), &call, |input| input.parse()) {
        Some((tokens, _)) => Ok(tokens),
        None => {
            let error = program.take_diagnostics().remove(0);
            Err((error.severity, error.message))
        }
    }
}

/// Tokens without spaces or marks, and with `«»` for the invisible brackets of a fragment.
fn text(tokens: TokenStream) -> String {
    let each = |tree| match tree {
        TokenTree::Group(group) => match (group.delimiter(), text(group.stream())) {
            (Delimiter::None, inside) => format!("«{inside}»"),
            (Delimiter::Parenthesis, inside) => format!("({inside})"),
            (Delimiter::Bracket, inside) => format!("[{inside}]"),
            (Delimiter::Brace, inside) => format!("{{{inside}}}"),
        },
        leaf => without_marks(leaf.to_string()),
    };
    tokens.into_iter().map(each).collect()
}

fn expanded(rules: &str, arguments: &str) -> String {
    text(expand(rules, arguments).unwrap())
}

#[test]
fn the_first_rule_that_matches_wins() {
    let rules = "(zero) => { 0 }; ($n:ident) => { name }; ($n:literal) => { number }; ($($t:tt)*) => { rest }";
    let results = ["zero", "one", "1", "1 + 1"].map(|arguments| expanded(rules, arguments));
    assert_eq!(results, ["0", "name", "number", "rest"]);
}

#[test]
fn a_fragment_stays_one_operand() {
    assert_eq!(expanded("($x:expr) => { $x * 2 }", "1 + a"), "«1+a»*2");
    assert_eq!(
        expanded("($t:ty, $p:pat) => { $p: $t }", "Pair<u8, u8>, A | B"),
        "«A|B»:«Pair<u8,u8>»"
    );
    assert_eq!(expanded("($s:stmt; $e:expr) => { $s $e }", "let x: u8 = 1; x"), "letx:u8=1;«x»");
}

#[test]
fn an_operator_or_a_lifetime_is_one_token_tree() {
    assert_eq!(
        expanded("($($t:tt)*) => { $([$t])* }", "a <<= 'b ..= (c d)"),
        "[a][<<=]['b][..=][(cd)]"
    );
}

#[test]
fn repetitions_nest_and_repeat_the_variables_around_them() {
    let rules = "($($row:ident: $($cell:literal),*);*) => { $($(($row $cell))*)|* }";
    assert_eq!(expanded(rules, "a: 1, 2; b: ; c: 3"), "(a«1»)(a«2»)||(c«3»)");
}

#[test]
fn a_repetition_leaves_a_trailing_separator_to_what_follows() {
    let rules = "($($x:ident),+ $(,)?) => { $($x)-+ }";
    assert_eq!(expanded(rules, "a, b,"), "a-b");
    assert_eq!(expanded(rules, "a"), "a");
}

#[test]
fn a_call_that_matches_no_rule_is_left_to_rustc() {
    let message = "kernels find no rule of `m!` that matches this call";
    for arguments in ["", "a,,", "1"] {
        let error = expand("($($x:ident),+ $(,)?) => {}", arguments).unwrap_err();
        assert_eq!(error, (Severity::Deferred, message.into()));
    }
}

#[test]
fn only_the_macros_own_names_are_marked() {
    let tokens = expand("($given:ident) => { let x = $given }", "x").unwrap();
    let is_marked = |tree: TokenTree| Mark::split(&tree.to_string()).is_some();
    assert_eq!(Vec::from_iter(tokens.into_iter().map(is_marked)), [false, true, false, false]);
}

#[test]
fn marks_come_off_latest_first() {
    let once = Mark::new(3).after("x");
    let twice = Mark::new(12).after(&once);
    assert!(Mark::split(&twice) == Some((&once, Mark::new(12))));
    assert_eq!(without_marks(format!("`{twice}` and `y2`")), "`x` and `y2`");
}

#[test]
fn a_later_definition_hides_an_earlier_one_only_from_then_on() {
    let (mut macros, call) = (Macros::default(), syn::parse_quote!(m!()));
    macros.define(
        &syn::parse_quote!(
            macro_rules! m {
                () => {
                    1
                };
            }
        ),
        InScope::default(),
    );
    let earlier = macros.clone();
    macros.define(
        &syn::parse_quote!(
            macro_rules! m {
                () => {
                    2
                };
            }
        ),
        InScope::default(),
    );
    let bodies = [earlier, macros].map(|macros| text(macros.find(&call).unwrap().body.clone()));
    assert_eq!(bodies, ["()=>{1};", "()=>{2};"]);
}
