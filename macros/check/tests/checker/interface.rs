//! Options, markers, witnesses, preconditions and limits.

use laneguard_check::{Assumption, Fact, Level, Lint, Marker, Quantity, Report, Uniformity};
use naga::{Expression, Module, Statement};

use crate::{check, options, parse, with_prelude};

const MARKERS: &str = "
fn assume(condition: bool) {}
fn scan_slots(count: u32, offset: u32, total: u32) {}";

fn source(size: &str, body: &str) -> String {
    let header = "fn main(t: Ids, @builtin(num_workgroups) groups: vec3<u32>)";
    with_prelude(&format!("@compute @workgroup_size({size}) {header} {{\n{body}\n}}{MARKERS}"))
}

fn kernel(body: &str) -> Module {
    parse(&source("64", body))
}

fn report(module: &Module) -> Report {
    let mut options = options(module, &module.entry_points[0]);
    options.markers.extend(module.functions.iter().filter_map(|(handle, function)| {
        let marker = match function.name.as_deref()? {
            "assume" => Marker::Assume,
            "scan_slots" => Marker::ScanSlots,
            _ => return None,
        };
        Some((handle, marker))
    }));
    laneguard_check::check(module, &module.entry_points[0], &options)
}

fn lints(report: &Report) -> Vec<Lint> {
    report.findings.iter().map(|finding| finding.lint).collect()
}

/// Checks that a kernel is proved with a line, and not without it.
fn needs(line: &str, body: &str) {
    assert_eq!(lints(&report(&kernel(&body.replace("LINE", line)))), []);
    assert!(is_one_warning(&report(&kernel(&body.replace("LINE", "")))));
}

fn is_one_warning(report: &Report) -> bool {
    matches!(lints(report)[..], [Lint::UnprovenAccess | Lint::PossibleRace])
}

#[test]
fn a_function_is_no_marker_by_its_name() {
    let body = "laneguard_assume(size.n > 0u); out[t.id.x * size.n] = 1u;";
    let module = parse(&(source("64", body) + "fn laneguard_assume(condition: bool) {}"));
    assert_eq!(lints(&check(&module, &module.entry_points[0])), [Lint::PossibleRace]);
}

#[test]
fn an_assertion_is_a_fact() {
    needs("assume(size.n > 0u);", "LINE out[t.id.x * size.n] = 1u;");
    needs("if size.n == 0u { assume(false); }", "LINE out[t.id.x * size.n] = 1u;");
}

#[test]
fn scanned_slots_are_disjoint() {
    let body = "let count = input[t.id.x]; let offset = tile[t.lane]; let total = tile[64]; LINE
        if t.lane == 0u { slot = atomicAdd(&counter, total); }
        let base = workgroupUniformLoad(&slot);
        for (var k = 0u; k < count; k++) { out[base + offset + k] = 1u; }";
    needs("scan_slots(count, offset, total);", body);
    let past_the_end = body
        .replace("LINE", "scan_slots(count, offset, total);")
        .replace("k < count", "k <= count");
    assert!(is_one_warning(&report(&kernel(&past_the_end))));
}

#[test]
fn the_ranges_of_a_sorted_table_are_disjoint() {
    let module =
        kernel("for (var k = input[t.id.x]; k < input[t.id.x + 1u]; k++) { out[k] = 1u; }");
    let (entry, mut globals) = (&module.entry_points[0], module.global_variables.iter());
    let (input, _) = globals.find(|(_, it)| it.name.as_deref() == Some("input")).unwrap();
    let help = &report(&module).findings[0].help;
    assert!(help.contains("`// laneguard: sorted` before `input`"), "{help}");
    let mut options = options(&module, entry);
    options.facts.insert((input, Fact::Sorted));
    let report = laneguard_check::check(&module, entry, &options);
    assert_eq!(lints(&report), []);
    assert!(report.assumptions.contains(&Assumption::Holds(input, Fact::Sorted)));
}

#[test]
fn a_strong_exchange_may_be_tried_once() {
    let module = kernel(
        "if atomicCompareExchangeWeak(&counter, 0u, 1u).old_value == 0u { out[0] = t.id.x; }",
    );
    let entry = &module.entry_points[0];
    assert_eq!(lints(&report(&module)), [Lint::WeakCas]);
    let mut options = options(&module, entry);
    let results = entry
        .function
        .expressions
        .iter()
        .filter(|(_, e)| matches!(e, Expression::AtomicResult { .. }));
    options.strong_exchanges.extend(results.map(|(handle, _)| handle));
    assert_eq!(lints(&laneguard_check::check(&module, entry, &options)), []);
}

#[test]
fn an_allowed_lint_does_not_return_as_a_more_general_one() {
    let cases = [
        (Lint::DataRace, "slot = 1u;"),
        (Lint::TornPayload, "if atomicMax(&counter, t.id.x) < t.id.x { out[0] = 1u; }"),
        (Lint::LostUpdate, "atomicStore(&counter, atomicLoad(&counter) + 1u);"),
    ];
    for (lint, body) in cases {
        let module = kernel(body);
        assert_eq!(lints(&report(&module)), [lint]);
        let level = |asked, _| (asked == lint).then_some(Level::Allow);
        let mut options = options(&module, &module.entry_points[0]);
        options.level = &level;
        assert_eq!(lints(&laneguard_check::check(&module, &module.entry_points[0], &options)), []);
    }
}

#[test]
fn a_witness_names_the_threads_and_the_index() {
    let finding = report(&kernel("tile[2u * t.lane] = 1u;\nout[t.id.x] = tile[t.lane + 101u];"))
        .findings
        .remove(0);
    let witness = finding.witness.unwrap();
    let [reader, writer] = witness.threads.map(|thread| thread.local_index);
    assert_eq!((reader + 101, 2 * writer), (witness.index[0], witness.index[0]));
    assert_eq!(finding.message, "thread 1 may read `tile[102]` here while thread 51 writes it");
    assert_eq!(finding.help, "put `workgroupBarrier()` between them");
}

#[test]
fn an_allowed_lost_update_vouches_for_no_plain_write() {
    let module = kernel("out[atomicExchange(&counter, atomicLoad(&counter) + 1u)] = t.id.x;");
    let mut options = options(&module, &module.entry_points[0]);
    options.level = &|lint, _| (lint == Lint::LostUpdate).then_some(Level::Allow);
    let report = laneguard_check::check(&module, &module.entry_points[0], &options);
    assert_eq!(lints(&report), [Lint::UnprovenAccess]);
    assert!(report.findings[0].notes.iter().any(|note| note.contains("`lost_update` is allowed")));
}

#[test]
fn the_help_names_a_writer_who_would_be_alone() {
    let help = |body| report(&kernel(body)).findings.remove(0).help;
    assert!(help("slot = t.id.x;").contains("local id"));
    assert!(help("out[0] = t.id.x;").contains("global id"));
    assert!(!help("out[t.id.x / 2u] = 1u;").contains("one thread"));
}

/// Whether a launch passes, with every argument and every count of workgroups the same.
fn admits(report: &Report, argument: i128, workgroups: i128) -> bool {
    let value = |quantity: &Quantity| {
        if let Quantity::Workgroups(_) = quantity { workgroups } else { argument }
    };
    report.preconditions.iter().all(|precondition| {
        precondition
            .terms
            .iter()
            .map(|(scale, sizes)| scale * sizes.iter().map(value).product::<i128>())
            .sum::<i128>()
            >= 0
    })
}

#[test]
fn preconditions_refuse_wrapping_and_little_else() {
    let image = "if t.id.x < size.width && t.id.y < size.height { out[t.id.y * size.width + t.id.x] = 1u; }";
    let image = report(&parse(&source("8, 8", image)));
    assert!(admits(&image, 1 << 16, 1 << 13) && !admits(&image, (1 << 16) + 1, 1 << 13));

    let sentinel = report(&kernel("if t.id.x < size.n { out[2u * t.id.x] = 1u; }"));
    assert!(
        admits(&sentinel, u32::MAX.into(), 1 << 20)
            && !admits(&sentinel, u32::MAX.into(), (1 << 25) + 1)
    );

    let chunks = "let chunk = (size.n + groups.x * 64u - 1u) / (groups.x * 64u);
        for (var k = t.id.x * chunk; k < min((t.id.x + 1u) * chunk, size.n); k++) { out[k] = 1u; }";
    assert!(admits(&report(&kernel(chunks)), 1 << 29, 1 << 16));

    let hash = report(&kernel(
        "if (t.id.x * 2654435761u + size.n) % 3u == 0u { out[t.id.x + size.n] = 1u; }",
    ));
    assert_eq!((hash.findings, hash.preconditions), (vec![], vec![]));
}

#[test]
fn uniformity_follows_variables_and_early_exits() {
    let module = kernel(
        "var bound = size.n; var k = 0u;
        loop { if k >= bound { break; } k++; }
        if t.lane == 0u { bound = 1u; }
        loop { if k >= bound { return; } k++; if k == 9u { break; } }
        out[0] = 1u;",
    );
    let entry = &module.entry_points[0];
    let uniformity = Uniformity::of(&module, entry);
    let loops =
        entry.function.body.iter().filter(|statement| matches!(statement, Statement::Loop { .. }));
    let verdicts: Vec<_> = loops
        .map(|of| (uniformity.control_is_uniform(of), uniformity.loop_is_uniform(of)))
        .collect();
    assert_eq!(verdicts, [(true, true), (true, false)]);
    let store =
        entry.function.body.iter().rfind(|statement| matches!(statement, Statement::Store { .. }));
    assert!(!uniformity.control_is_uniform(store.unwrap()));
}

fn nested(depth: usize) -> Module {
    let mut module = kernel("if t.lane < size.n { slot = 1u; }");
    let body = &mut module.entry_points[0].function.body;
    let branch =
        body.iter_mut().find(|statement| matches!(statement, Statement::If { .. })).unwrap();
    for level in 0..depth {
        let inner = naga::Block::from_vec(vec![branch.clone()]);
        match branch {
            Statement::If { accept, .. } if level % 2 == 0 => *accept = inner,
            Statement::If { accept, .. } => {
                let body = naga::Block::from_vec(
                    inner.iter().cloned().chain([Statement::Break]).collect(),
                );
                *accept =
                    naga::Block::from_vec(vec![Statement::Block(naga::Block::from_vec(vec![
                        Statement::Loop { body, continuing: naga::Block::new(), break_if: None },
                    ]))]);
            }
            _ => unreachable!(),
        }
    }
    module
}

#[test]
fn input_past_the_limits_is_an_error() {
    assert_eq!(lints(&report(&nested(98))), [Lint::DataRace]);
    let calls =
        (1..40).map(|n| format!("fn g{n}() {{ g{0}(); g{0}(); }}\n", n - 1)).collect::<String>();
    let exponential = parse(&(source("64", "g39();") + "fn g0() { slot = 1u; }\n" + &calls));
    for (module, cause) in [
        (nested(120), "nest more than"),
        (exponential, "operations"),
        (parse(&source("256, 256", "")), "workgroup size"),
    ] {
        let finding = report(&module).findings.remove(0);
        assert!(finding.level == Level::Deny && finding.message.contains(cause), "{finding:?}");
    }
}

#[test]
fn a_long_chain_of_values_neither_overflows_nor_hides_a_race() {
    let chain = "x = x * 3u + (x >> size.n); if x > 5u { x ^= t.lane; }\n".repeat(500);
    let findings = report(&kernel(&format!("var x = t.id.x;\n{chain}out[x] = 1u;"))).findings;
    assert_eq!(findings.len(), 1);
}
