//! Files as other systems save them, and input past the limits.

use super::{Project, RACY, expanded, expect};

#[test]
fn encodings_and_line_ends_change_nothing() {
    let shader = format!("// A comment.\n#define ONE \\\n 1u\n{RACY}");
    for (name, text) in
        [("a.wgsl", shader.clone()), ("a.py", format!("# It's\ns = r'''{shader}'''"))]
    {
        let (project, text) = (Project::new(&[(name, &text)]), expanded(&text));
        let clean = project.draws_its_marks(1, &["."]);
        let wide =
            Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
        let narrow =
            [text.replace('\n', "\r"), text.replace('\n', "\r\n"), format!("\u{feff}{text}")];
        for bytes in narrow.map(String::into_bytes).into_iter().chain([wide]) {
            project.write(name, bytes);
            assert_eq!(project.json(&["."]), clean);
        }
    }
}

#[test]
fn a_long_line_is_shown_through_a_window() {
    let padding = "/* é */".repeat(5_000);
    let source = format!("BUFFER {padding} ENTRY {{ out[0] = id.x; }} {padding}");
    let (status, text) = Project::new(&[("a.wgsl", &source)]).run(&["."]);
    assert!(status == 1 && text.contains("{ out[0] = id.x; }") && text.len() < 1_500, "{text}");
}

#[test]
fn input_past_a_limit_is_refused_by_name() {
    let value = |code: String| format!("BUFFER ENTRY {{ out[id.x] = {code}; }}");
    let doubling = (0..40).map(|at| format!("#define M{at} M{0} M{0}\n", at + 1));
    for (source, limit) in [
        (value("(".repeat(200) + "1" + &")".repeat(200)), "128 levels of nesting"),
        (value("~".repeat(5_000) + "1"), "2000 operators"),
        (value("1".to_owned() + &" + id.x".repeat(2_000)), "2000 operators"),
        (format!("ENTRY {{ {} {{}} }}", "if id.x == 0 {} else ".repeat(2_500)), "`else` branches"),
        (format!("ENTRY {{ {} }}", "_ = 1;".repeat(26_000)), "tokens in one declaration"),
        (String::from_iter(doubling) + "ENTRY { M0 }", "1000000 tokens"),
        ("ENTRY { \n#include \"a.wgsl\"\n }".to_owned(), "128 levels of nesting"),
        (" ".repeat(5 << 20), "4 MiB"),
    ] {
        expect(Project::new(&[("a.wgsl", &source)]).run(&["."]), 2, limit);
    }
}

#[test]
fn input_just_within_the_limits_does_not_overflow_the_stack() {
    let source = format!("BUFFER ENTRY {{ out[id.x] = {}id.x; }}", "~".repeat(1_990));
    let (status, text) = Project::new(&[("a.wgsl", &source)]).run(&["."]);
    assert!(status == 0 || text.contains("limit"), "{text}");
}

#[test]
fn a_file_that_is_not_what_its_name_says_is_refused() {
    let project = Project::new(&[("text.spv", RACY), ("a.hlsl", "")]);
    project.write("short.spv", [3, 2, 35, 7, 0, 0, 1, 0]);
    project.write("binary.wgsl", [0, 159, 146, 150, 0, 1]);
    expect(project.run(&["text.spv"]), 2, "not SPIR-V");
    expect(project.run(&["short.spv"]), 2, "cut short");
    expect(project.run(&["binary.wgsl"]), 2, "binary.wgsl");
    expect(project.run(&["a.hlsl"]), 2, "read only as SPIR-V");
}
