//! One WGSL file, and the flags that say what its host does.

use std::process::Command;

use serde_json::Value;

use super::{Project, expect};

const RACY: &str = "var<workgroup> tile: array<u32, 65>;
@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) lane: u32) {
    tile[lane] = 1u;
    //ABOVE
    if lane > 0u { let next = tile[lane + 1u]; } //BESIDE
}
";

fn run(name: &str, source: &str, flags: &[&str]) -> (i32, String) {
    let name = format!("{name}.wgsl");
    Project::new(&[(&name, source)]).run(&[flags, &[&name]].concat())
}

#[test]
fn a_race_shows_both_accesses() {
    let windows = format!("\u{feff}enable subgroups;\n{RACY}").replace('\n', "\r\n");
    let (status, text) = run("race", &windows, &[]);
    assert_eq!(status, 1);
    for part in [
        "error: [data_race] thread 1 may read `tile[2]` here while thread 2 writes it",
        "race.wgsl:7:",
        "tile[lane] = 1u;",
        "workgroupBarrier()",
    ] {
        assert!(text.contains(part), "no {part} in:\n{text}");
    }
}

#[test]
fn json_has_the_lint_the_place_and_the_witness() {
    let (status, text) = run("json", RACY, &["--format", "json"]);
    let report: Value = serde_json::from_str(&text).unwrap();
    let finding = &report["files"][0]["entry_points"][0]["findings"][0];
    assert_eq!(
        (status, &finding["lint"], &finding["location"]["line"]),
        (1, &"data_race".into(), &6.into())
    );
    assert_eq!(finding["witness"]["index"][0], 2);
}

#[test]
fn a_comment_opts_out() {
    let with = |place, text: &str| {
        run("comment", &RACY.replace(place, &format!("// laneguard: {text}")), &[])
    };
    expect(with("//ABOVE", "allow(data_race, reason = \"a test\")"), 0, "1 proved");
    expect(with("//BESIDE", "allow(data_race, reason = \"a test\")"), 0, "1 proved");
    expect(with("//ABOVE", "allow(spin_wait, reason = \"a test\")"), 1, "[data_race]");
    expect(with("//ABOVE", "allow(data_race)"), 2, "needs a reason");
    expect(with("//ABOVE", "allow(data_rase, reason = \"a test\")"), 2, "did you mean `data_race`");
}

#[test]
fn unread_axes_have_one_workgroup() {
    let source = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @compute @workgroup_size(64) fn a(@builtin(global_invocation_id) id: vec3<u32>) { out[id.x] = 1u; }
        @compute @workgroup_size(64) fn b(@builtin(global_invocation_id) id: vec3<u32>) { out[out[id.x]] = 1u; }";
    expect(run("axes", source, &[]), 0, "1 proved, 1 unproven, 0 rejected");
    expect(
        run("axes", source, &["--deny", "unproven_access"]),
        1,
        "1 proved, 0 unproven, 1 rejected",
    );
    expect(run("axes", source, &["--single-workgroup", "none"]), 1, "of workgroup (0, 1, 0)");
}

#[test]
fn overrides_take_their_defaults_or_the_flag() {
    let source = "override width: u32; override stride = 64u; var<workgroup> tile: array<u32, 256>;
        @compute @workgroup_size(width) fn main(@builtin(local_invocation_index) lane: u32) { tile[lane] = tile[lane + stride]; }";
    expect(run("overrides", source, &[]), 0, "taken to be 64");
    expect(run("overrides", source, &["--override", "width=128"]), 1, "[data_race]");
    // The width is a guess, and at 32 or less there is no race.
    expect(run("overrides", source, &["--override", "stride=32"]), 0, "[possible_race]");
    let strict = ["--override", "stride=32", "--deny", "warnings"];
    expect(run("overrides", source, &strict), 1, "[possible_race]");
}

#[test]
fn a_workgroup_size_may_be_any_expression_of_overrides() {
    let source = "@id(7) override side: u32; override wide = false; override stride: u32;
        var<workgroup> tile: array<u32, 256>;
        @compute @workgroup_size(select(clamp(side, 1u, 16u), side * side, wide))
        fn main(@builtin(local_invocation_index) lane: u32) { tile[lane % 16] = stride; }";
    expect(run("expression", source, &[]), 0, "1 proved");
    expect(
        run("expression", source, &["--override", "7=4", "--override", "wide=1"]),
        0,
        "1 proved",
    );
    expect(
        run("expression", source, &["--override", "side=5", "--override", "wide=1"]),
        1,
        "[data_race]",
    );
}

#[test]
fn a_verdict_lists_what_it_rests_on() {
    let source = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @group(0) @binding(1) var<uniform> size: vec2<u32>;
        @compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3<u32>) {
            if all(id.xy < size) { out[id.y * size.x + id.x] = 1u; }
        }";
    for ground in ["size.x * size.y <= 4294967296", "out of bounds", "one workgroup along z"] {
        expect(run("grounds", source, &[]), 0, ground);
    }
}

#[test]
fn bad_input_exits_with_two() {
    expect(run("syntax", "fn main( {", &[]), 2, "syntax.wgsl:1:");
    expect(run("other", RACY, &["missing.wgsl"]), 2, "cannot read missing.wgsl");
    expect(run("flag", RACY, &["--format", "xml"]), 2, "expected `human` or `json`");
    let deep = format!("const x = {}1{};", "(".repeat(100_000), ")".repeat(100_000));
    expect(run("deep", &deep, &[]), 2, "error");
}

#[test]
fn every_lint_is_explained() {
    for lint in laneguard_check::Lint::ALL {
        expect(run("explain", "", &["--explain", lint.name()]), 0, "## When to opt out");
    }
}

/// `LANEGUARD_BLESS=1` rewrites the message.
#[test]
fn the_books_listings_draw_what_it_says() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/checker/book");
    let mut command = Command::new(env!("CARGO_BIN_EXE_laneguard-check"));
    let printed = command.current_dir(&folder).arg("shift.wgsl").output().unwrap().stderr;
    let (printed, snapshot) = (String::from_utf8(printed).unwrap(), folder.join("shift.txt"));
    if std::env::var_os("LANEGUARD_BLESS").is_some() {
        std::fs::write(&snapshot, &printed).unwrap();
    }
    assert_eq!(printed, std::fs::read_to_string(snapshot).unwrap().replace('\r', ""));

    let (allowed, strict) = (include_str!("../book/scatter.wgsl"), ["--deny", "unproven_access"]);
    expect(run("scatter", allowed, &strict), 0, "0 rejected");
    expect(run("scatter", &allowed.replace("laneguard:", ""), &strict), 1, "[unproven_access]");
}

#[test]
fn a_warning_that_is_not_about_a_race_leaves_the_proof() {
    let source = "@group(0) @binding(0) var<storage, read_write> best: atomic<u32>;
        @group(0) @binding(1) var<storage> scores: array<f32>;
        @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
            atomicMax(&best, bitcast<u32>(scores[id.x]));
        }";
    expect(run("order", source, &[]), 0, "[float_bits_order]");
    expect(run("order", source, &[]), 0, "1 proved, 0 unproven");
    expect(run("order", source, &["--deny", "warnings"]), 1, "1 rejected");
}

#[test]
fn an_override_that_no_shader_has_draws_a_warning() {
    let (status, text) = run("unused", RACY, &["--override", "widht=3", "--allow", "data_race"]);
    expect((status, text), 0, "warning: no shader that was checked has an override `widht`");
}
