//! Rust goes in, and the IR that the checker reads comes out, printed as WGSL.

use super::Lowerer;
use super::value::{Place, Value};
use crate::infer::{Callee, Env};
use crate::ir::{Notes, rewrite};
use crate::program::Program;
use crate::wgsl;

/// The statements for the body of a kernel, or else the first message.
///
/// The body has the thread `t`, its index `i`, and the shared variables `out` and `counter`.
fn lower(body: &str) -> Result<String, String> {
    let (program, function) = Program::of_items(&format!(
        "#[kernel] fn f(t: Thread) {{
            #[shared] let mut out: [u32; 8];
            #[shared] let counter: AtomicU32;
            let i = t.local_index() as u32;
            {body}
        }}"
    ));
    let at = function.name.span().into();
    let callee = Callee { function, owner: None, arguments: Vec::new() };
    let body = program.infer(&callee, &[], at).unwrap();
    let notes = Notes { workgroup_size: [64, 1, 1], ..Notes::default() };
    let mut lowerer = Lowerer::new(&program, body.clone(), notes);
    let (thread, ty) = &body.parameters[0];
    let bound = lowerer.bind(thread, &Place::Value(Value::UNIT), &body.resolve(ty));
    let _ = bound.and_then(|()| lowerer.value(&body.value));
    if let Some(error) = program.take_diagnostics().into_iter().next() {
        return Err(error.message);
    }
    let text = wgsl::dump(&rewrite::simplify(lowerer.builder.finish()));
    let (_, main) = text.split_once("fn main").unwrap();
    Ok(words(&main[main.find('{').unwrap() + 1..main.rfind('}').unwrap()]))
}

fn words(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

#[track_caller]
fn assert_lowers(body: &str, expected: &str) {
    assert_eq!(lower(body), Ok(words(expected)));
}

fn constant(expression: &str) -> Option<i128> {
    let (program, function) = Program::of_items("fn f() {}");
    program.evaluate_integer(&syn::parse_str(expression).unwrap(), None, Env::new(function.scope))
}

#[test]
fn calls_closures_and_structs_leave_only_their_arithmetic() {
    assert_lowers(
        "struct P { a: u32, b: u32 }
         fn apply(p: &P, f: impl Fn(u32, u32) -> u32) -> u32 { f(p.a, p.b) }
         out[0] = apply(&P { a: i, b: 3 }, |a, b| a * b);",
        "out[0] = local_index * 3u;",
    );
}

#[test]
fn an_index_is_checked_unless_it_is_known_to_fit() {
    assert_lowers("out[i as usize % 8] = 1;", "out[local_index % 8u] = 1u;");
    assert_lowers(
        "out[i as usize] = 1;",
        "laneguard_assume_3((local_index < 8u), local_index, 8u); out[local_index] = 1u;",
    );
}

#[test]
fn a_reference_chosen_at_run_time_becomes_a_choice_of_index() {
    assert_lowers(
        "let r = if i < 5 { &mut out[0] } else { &mut out[1] }; *r = 7;",
        "out[select(1u, 0u, (local_index < 5u))] = 7u;",
    );
}

#[test]
fn narrow_integers_wrap_and_shifts_are_masked() {
    assert_lowers(
        "out[0] = (out[1] as u8).wrapping_add(200) as u32;",
        "let v = out[1]; out[0] = ((v & 255u) + 200u) & 255u;",
    );
    assert_lowers("out[0] = 1 << i;", "out[0] = 1u << (local_index & 31u);");
}

#[test]
fn the_right_of_an_and_is_read_only_if_the_left_holds() {
    assert_lowers(
        "if i == 0 && out[1] == 2 { out[0] = 1; }",
        "var temporary: bool;
         if local_index == 0u { let v = out[1]; temporary = v == 2u; } else { temporary = false; }
         if temporary { out[0] = 1u; }",
    );
}

#[test]
fn an_intrinsic_becomes_the_instruction_in_its_row() {
    assert_lowers(
        "out[0] = counter.fetch_max(i);",
        "let v = atomicMax(&counter, local_index); out[0] = v;",
    );
    assert_lowers(
        "out[0] = t.subgroup_shuffle_xor(i, 1);",
        "let v = subgroupShuffleXor(local_index, 1u); out[0] = v;",
    );
    assert_lowers("out[0] = i.count_ones();", "out[0] = countOneBits(local_index);");
}

#[test]
fn what_a_gpu_cannot_do_is_refused() {
    let cases = [
        ("AtomicU32::new(0).fetch_add(1);", "this atomic is a private copy"),
        ("fn f(n: u32) -> u32 { if n == 0 { 0 } else { f(n - 1) } } f(i);", "recursion is not"),
        ("let n = 4294967296usize;", "`usize` has 32 bits in a kernel"),
    ];
    for (body, expected) in cases {
        let message = lower(body).unwrap_err();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn a_constant_runs_its_loops_and_jumps() {
    let search = "{ let mut n = 0; 'all: loop { let mut k = 0; loop {
        k += 1; n += k; if n > 20 { break 'all n * 10 + k } if k == 3 { continue 'all } } } }";
    assert_eq!(constant(search), Some(212));
}

#[test]
fn a_constant_has_rusts_results() {
    assert_eq!(constant("200u8 as i8"), Some(-56));
    assert_eq!(constant("-7 / 2 * 10 + -7 % 2"), Some(-31));
    assert_eq!(constant("300.7f32 as u8"), Some(255));
    assert_eq!(constant("f32::NAN as i32"), Some(0));
    assert_eq!(constant("[1, 2, 3][3]"), None);
    assert_eq!(constant("1 / (2 - 2)"), None);
}
