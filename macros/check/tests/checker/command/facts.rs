//! The comments that state what the host keeps true.

use super::{Project, each, expect};

const SIZES: &str = "BUFFER @group(0) @binding(1) var<uniform> size: vec3u;";
const TABLE: &str = "@group(0) @binding(1) var<storage> table";

/// With its comment a shader is proved, and lists the fact. Without, it is not.
#[track_caller]
fn is_needed(source: &str, listed: &str) {
    let report = Project::new(&[("a.wgsl", source)]).draws_its_marks(1, &["."]);
    let entry = &report["files"][0]["entry_points"][0];
    assert!(each(entry, "preconditions").any(|it| it == listed), "{entry}");
    let bare = Project::new(&[("a.wgsl", &source.replace("laneguard:", ""))]);
    expect(bare.run(&[".", "--deny", "warnings"]), 1, "1 rejected");
}

#[test]
fn assume_stands_before_an_entry_point_or_a_statement() {
    is_needed(include_str!("../book/rows.wgsl"), "shape.pitch >= shape.width");
    let code = "ENTRY { if id.x < size.x {
        // laneguard: assume(size.y >= size.x)
        out[id.y * size.y + id.x] = 1u;
    } }";
    is_needed(&format!("{SIZES}\n{code}"), "size.y >= size.x");
}

#[test]
fn workgroups_gives_the_dispatch() {
    let source = |counts| {
        format!(
            "{SIZES}\n// laneguard: workgroups({counts})
            @compute @workgroup_size(1) fn main(@builtin(workgroup_id) at: vec3u) {{
                out[at.y * size.x + at.x] = 1u;
            }}"
        )
    };
    is_needed(&source("size.x, _, 1"), "workgroups(size.x, _, 1)");
    for wrong in ["size.x + 1, _, 1", "size.x, _, 2"] {
        expect(
            Project::new(&[("a.wgsl", &source(wrong))]).run(&[".", "--deny", "warnings"]),
            1,
            "race]",
        );
    }
}

#[test]
fn tables_are_distinct_or_sorted() {
    let shader = |fact: &str, ty: &str, body: &str| {
        format!("BUFFER\n// laneguard: {fact}\n{TABLE}: array<{ty}>;\nENTRY {{ {body} }}")
    };
    is_needed(&shader("distinct", "u32", "out[table[id.x]] = 1u;"), "table is distinct");
    let body = "let to = table[id.x]; if to != -1 { out[to] = 1u; }";
    is_needed(&shader("distinct(except = -1)", "i32", body), "table is distinct(except = -1)");
    let body = "for (var i = table[id.x]; i < table[id.x + 1u]; i++) { out[i] = 1u; }";
    is_needed(&shader("sorted", "u32", body), "table is sorted");
    let wrong = Project::new(&[("a.wgsl", &shader("sorted", "u32", "out[table[id.x]] = 1u;"))]);
    expect(wrong.run(&["."]), 0, "1 unproven");
}

#[test]
fn no_function_of_the_shader_states_a_fact() {
    let source = "BUFFER fn laneguard_assume(a: bool) {} fn laneguard_assume0(a: bool) {}
        // laneguard: assume(id.x < 100u)
        ENTRY {
            laneguard_assume(id.x == 0u); laneguard_assume0(id.x == 0u);
            out[0] = id.x; //~ data_race
        }";
    Project::new(&[("a.wgsl", source)]).draws_its_marks(1, &["."]);
}

#[test]
fn advice_names_the_comment() {
    let source = format!("BUFFER {TABLE}: array<u32>; ENTRY {{ out[table[id.x]] = 1u; }}");
    expect(
        Project::new(&[("a.wgsl", &source)]).run(&["."]),
        0,
        "`// laneguard: distinct` before `table`",
    );
}

#[test]
fn a_fact_does_not_hold_of_a_table_that_the_shader_changes() {
    let source = "// laneguard: distinct\nBUFFER @group(0) @binding(1) var<storage, read_write> to: array<u32>;
        ENTRY { out[id.x] /= 2u; to[out[id.x]] = id.x; }";
    expect(Project::new(&[("a.wgsl", source)]).run(&["."]), 0, "1 unproven");
}

#[test]
fn a_wrong_comment_is_refused_at_its_line() {
    for (comment, next, cause) in [
        ("assume(gone > 1)", "ENTRY {}", "`gone`"),
        ("assume(size.x)", "ENTRY {}", "a.wgsl:2:"),
        ("assume(size.x > 1)", "const a = 1; ENTRY {}", "before an entry point or a statement"),
        ("workgroups(1, 1, 1, 1)", "ENTRY {}", "up to three axes"),
        ("workgroups(1)", "fn helper() {} ENTRY { helper(); }", "before an entry point"),
        ("distinct", "ENTRY {}", "before a read-only binding"),
        (
            "sorted",
            "@group(0) @binding(2) var<storage> x: array<f32>; ENTRY {}",
            "array of integers",
        ),
        ("unique", "ENTRY {}", "expected `allow("),
    ] {
        let project =
            Project::new(&[("a.wgsl", &format!("{SIZES}\n// laneguard: {comment}\n{next}"))]);
        expect(project.run(&["."]), 2, cause);
        expect(project.run(&["."]), 2, "a.wgsl:2:");
    }
}

#[test]
fn a_race_that_one_workgroup_along_x_avoids_is_an_error_only_if_the_host_needs_more() {
    let run = |size: &str, body: &str| {
        let source = format!(
            "{SIZES} @compute @workgroup_size({size})
            fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {{ {body} }}"
        );
        Project::new(&[("a.wgsl", &source)]).run(&["."])
    };
    let folded = "let i = id.z * 4096u + id.y * 64u + id.x; if i < size.x { out[i] = lane; }";
    expect(run("64", folded), 0, "[possible_race]");
    expect(run("32", folded), 0, "[possible_race]");
    let last_pass = "if size.y != 0u { out[lane] = id.x; } else { out[id.x] = 1u; }";
    expect(run("64", last_pass), 0, "[possible_race]");

    expect(run("128", folded), 1, "[data_race]");
    expect(run("64", "if id.x < size.x { out[id.y * 64u + id.x] = lane; }"), 1, "[data_race]");
    expect(run("8, 8", "out[id.y * 8u + id.x] = lane;"), 1, "[data_race]");
    expect(run("64", "if id.x < size.x { out[lane] = id.x; }"), 1, "[data_race]");
    expect(run("64", "if size.y != 0u { out[0] = id.x; }"), 1, "[data_race]");
}
