//! What a team needs in CI: baselines, SARIF and annotations.

use serde_json::{Value, json};

use super::{Project, RACY, SAFE, expanded, expect};

#[test]
fn a_baseline_survives_moved_lines_and_admits_nothing_new() {
    let project = Project::new(&[("src/a.wgsl", RACY)]);
    expect(project.run(&[".", "--write-baseline", "known.json"]), 0, "findings in the baseline: 1");
    let moved = format!("// New.\n\n{}", RACY.replace("    out[id.x / 2u]", "\n\tout[id.x/2u]"));
    project.write("src/a.wgsl", expanded(&moved));
    expect(project.run(&["src", "--baseline", "known.json"]), 0, "findings in the baseline: 1");
    project.write("laneguard.toml", "baseline = 'known.json'");
    expect(project.run(&["src/a.wgsl"]), 0, "findings in the baseline: 1");
    project.write("src/b.wgsl", expanded(RACY));
    expect(project.run(&["."]), 1, "b.wgsl:3:5");
    project.write("src/a.wgsl", expanded(&RACY.replace("//~", "\nout[0] = id.x; //")));
    expect(project.run(&["src/a.wgsl"]), 1, "has since gained an access");
}

#[test]
fn a_baseline_that_cannot_be_used_is_an_error() {
    let project =
        Project::new(&[("a.wgsl", SAFE), ("new.json", r#"{"version": 2}"#), ("bad.json", "{")]);
    expect(project.run(&[".", "--baseline", "new.json"]), 2, "it has version 2");
    expect(project.run(&[".", "--baseline", "bad.json"]), 2, "cannot read the baseline bad.json");
    expect(project.run(&[".", "--write-baseline", "gone/a.json"]), 2, "cannot write the baseline");
}

#[test]
fn sarif_has_rules_results_and_failures() {
    let project = Project::new(&[("my shaders/a.wgsl", RACY), ("b.wgsl", "ENTRY { gone(); }")]);
    let (status, text) = project.run(&[".", "--format", "sarif"]);
    let log: Value = serde_json::from_str(&text).unwrap();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    assert_eq!((status, &log["version"], &result["level"]), (2, &json!("2.1.0"), &json!("error")));
    let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
    assert_eq!([&rule["id"], &result["ruleId"]], ["data_race"; 2]);
    let place = json!({
        "artifactLocation": { "uri": "my%20shaders/a.wgsl" },
        "region": { "startLine": 3, "startColumn": 5, "endLine": 3, "endColumn": 26 },
    });
    assert_eq!(result["locations"][0]["physicalLocation"], place);
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
}

#[test]
fn an_annotation_is_one_escaped_line() {
    let (status, text) = Project::new(&[("a,b.wgsl", RACY)]).run(&[".", "--format", "github"]);
    let start = "::error file=a%2Cb.wgsl,line=3,col=5,endColumn=26,title=data_race::thread";
    let first = text.lines().next().unwrap();
    assert!(status == 1 && first.starts_with(start) && first.contains("%0Ahelp: "), "{text}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_failed_write_is_status_two() {
    let project = Project::new(&[("a.wgsl", SAFE)]);
    for arguments in [&[".", "--format", "json"][..], &[".", "--format", "sarif"], &["--help"]] {
        let full = std::fs::File::create("/dev/full").unwrap();
        expect(super::outcome(project.command(arguments).stdout(full)), 2, "cannot write");
    }
}
