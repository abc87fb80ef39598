//! A function goes in, and the types of its variables come out.

use super::Callee;
use super::tree::VariableId;
use crate::diagnostic::{Diagnostic, DiagnosticKind, Severity};
use crate::program::Program;
use crate::ty::Ty;

/// Each variable of the last function as `name: type`, and the diagnostics.
fn infer(source: &str) -> (String, Vec<Diagnostic>) {
    let (program, function) = Program::of_items(source);
    let at = function.name.span().into();
    let callee = Callee { function, owner: None, arguments: Vec::new() };
    let body = program.infer(&callee, &[], at).unwrap();
    let variables = (0..body.variables.len()).map(|index| {
        let (name, ty) = body.variable(VariableId(index));
        format!("{name}: {}", program.describe(&ty))
    });
    (Vec::from_iter(variables).join(", "), program.take_diagnostics())
}

fn types(source: &str) -> String {
    let (types, diagnostics) = infer(source);
    assert!(diagnostics.is_empty(), "{diagnostics:#?}");
    types
}

fn errors(source: &str) -> Vec<(DiagnosticKind, Severity)> {
    infer(source).1.iter().map(|error| (error.kind, error.severity)).collect()
}

#[test]
fn a_literal_takes_its_type_from_any_later_use_or_else_the_default() {
    assert_eq!(types("fn f() { let a = 1; let b = 2.0; }"), "a: i32, b: f64");
    assert_eq!(types("fn f(x: u8) { let a = 1; let b = a + x; }"), "x: u8, a: u8, b: u8");
    assert_eq!(types("fn f(x: u8) { let a = 1; let b = x << a; }"), "x: u8, a: i32, b: u8");
    assert_eq!(
        types("fn f(s: &[f32]) { let i = 0; let x = s[i]; }"),
        "s: &[f32], i: usize, x: f32"
    );
}

#[test]
fn a_pattern_that_looks_through_a_reference_binds_references() {
    let source = "fn f(p: &(u8, Option<i64>)) { let (a, _) = p; let &(b, _) = p; if let (_, Some(c)) = p {} }";
    assert_eq!(types(source), "p: &(u8, Option<i64>), a: &u8, b: u8, c: &i64");
    assert_eq!(types("fn f() { let [a, rest @ ..] = [1u8; 4]; }"), "a: u8, rest: [u8; 3]");
}

#[test]
fn a_closure_learns_its_parameters_from_the_call() {
    let source = "fn f() { let n = [1u16, 2].iter().map(|x| *x as f32).fold(0.0, |a, b| a + b); }";
    assert_eq!(types(source), "x: &u16, a: f32, b: f32, n: f32");
}

#[test]
fn an_inherent_method_wins_over_a_traits() {
    let source = "struct S; trait T { fn get(&self) -> u8; }
        impl T for S { fn get(&self) -> u8 { 0 } }
        impl S { fn get(&self) -> i16 { 0 } }
        fn f() { let own = (&&S).get(); let named = T::get(&S); }";
    assert_eq!(types(source), "own: i16, named: u8");
}

#[test]
fn an_operator_has_the_output_of_its_impl() {
    let source =
        "use glam::*; fn f(m: Mat3, v: UVec2) { let a = m * Vec3::X; let b = 2 * v.yxy(); }";
    assert_eq!(types(source), "m: Mat3, v: UVec2, a: Vec3, b: UVec3");
}

#[test]
fn lengths_are_evaluated_and_flow_through_const_parameters() {
    let source =
        "const N: usize = 3; fn twice<T, const M: usize>(a: [T; M]) -> [[T; M]; 2] { loop {} }
        fn f() { let a = twice([true; N * 2 + 1]); }";
    assert_eq!(types(source), "a: [[bool; 7]; 2]");
}

#[test]
fn a_macros_variable_is_not_its_callers() {
    let source = "fn f() { let x = 1u8;
        macro_rules! pair { ($e:expr) => {{ let y = x; let x = 1f32; (x, y, $e) }} }
        let x = true; let all = pair!(x); }";
    assert_eq!(types(source), "x: u8, x: bool, y: u8, x: f32, all: (f32, u8, bool)");
}

#[test]
fn an_unknown_name_is_left_to_rustc_unless_it_is_called() {
    use DiagnosticKind::{UnknownName, Unsupported};
    assert_eq!(errors("fn f() { let a = missing; }"), [(UnknownName, Severity::Deferred)]);
    assert_eq!(errors("fn f() { missing(); }"), [(UnknownName, Severity::Error)]);
    assert_eq!(errors("fn f() { let a = MISSING; }"), [(UnknownName, Severity::Error)]);
    assert_eq!(errors("fn f() { let a = Vec::new(); }"), [(Unsupported, Severity::Error)]);
    assert_eq!(errors("fn f() { let a: u8 = true; }"), [(Unsupported, Severity::Deferred)]);
}

#[test]
fn an_error_draws_no_others() {
    assert_eq!(errors("fn f() { let (a, b) = missing; let c = a.x[b].abs() + 1; }").len(), 1);
}

#[test]
fn an_enum_is_its_tag_and_the_fields_of_all_its_variants() {
    let (program, _) =
        Program::of_items("enum E { A(u8) = -2, B, C { x: [f32; 3] } = 1 << 4 } fn f() {}");
    let ty = Ty::plain(crate::ty::Head::Adt(program.adts.borrow()[0].id));
    let composition = program.composition(&ty);
    let fields =
        composition.fields.iter().map(|(name, ty)| format!("{name}: {}", program.describe(ty)));
    assert_eq!(Vec::from_iter(fields), ["tag: i32", "a_0: u8", "c_x: [f32; 3]"]);
    let variants = composition.variants.iter().map(|own| (own.tag, own.fields.clone()));
    assert_eq!(Vec::from_iter(variants), [(-2, 1..2), (-1, 2..2), (16, 2..3)]);
    assert_eq!(composition.scalar_count, 5);
}
