//! Which files are checked, and with which settings.

use std::fs::File;

use super::{Project, RACY, SAFE, expect, outcome};

#[test]
fn a_folder_is_walked_as_git_would_and_counted() {
    let project = Project::new(&[
        (".gitignore", "built/\n*.gen.wgsl\n"),
        ("built/a.wgsl", RACY),
        ("src/a.gen.wgsl", RACY),
        ("node_modules/other/a.wgsl", RACY),
        ("src/deep/safe.wgsl", SAFE),
        ("src/library.wgsl", "fn twice(x: u32) -> u32 { return x * factor; }"),
        ("src/draw.wgsl", "@fragment fn main() -> @location(0) vec4f { return vec4f(); }"),
        ("src/main.rs", "fn main() {}"),
    ]);
    let counts =
        "files: 1 checked, 2 with no compute entry point\nentry points: 1 proved, 0 unproven";
    expect(project.run(&["."]), 0, counts);
    expect(project.run(&[".", "src/deep/safe.wgsl"]), 0, counts);
    expect(project.run(&["src/library.wgsl"]), 0, "no compute entry point to check");
    expect(project.run(&["built/a.wgsl"]), 1, "[data_race]");
}

#[test]
fn a_broken_file_is_named_and_the_others_are_checked() {
    let project = Project::new(&[("a.wgsl", "ENTRY { missing(); }"), ("b.wgsl", RACY)]);
    for words in ["not checked: a.wgsl: no definition in scope", "1 rejected, 1 not checked"] {
        expect(project.run(&["."]), 2, words);
    }
}

#[test]
fn a_dash_is_standard_input() {
    let project = Project::new(&[("a.txt", &format!("#include \"b\"\n{RACY}")), ("b.wgsl", "")]);
    let input = File::open(project.folder.path().join("a.txt")).unwrap();
    expect(outcome(project.command(&["-"]).stdin(input)), 1, "<stdin>:4:5");
}

#[test]
fn the_nearest_configuration_holds_and_flags_come_after_it() {
    let shader = "BUFFER\nENTRY { out[id.x / SHARE] = id.x; }";
    let project = Project::new(&[
        (
            "laneguard.toml",
            "version = 1\nexclude = ['old']\ndefine.SHARE = '1u'\n\
             [[files]]\nmatch = ['pairs*']\ndefine.SHARE = '2u'\nallow = ['data_race']",
        ),
        ("one.wgsl", shader),
        ("deep/pairs.wgsl", shader),
        ("old/a.wgsl", RACY),
        ("own/laneguard.toml", "\u{feff}# Its own.\rdefine.SHARE = 1\r"),
        ("own/pairs.wgsl", shader),
    ]);
    expect(project.run(&["."]), 0, "3 proved");
    expect(project.run(&[".", "--deny", "data_race"]), 1, "2 proved, 0 unproven, 1 rejected");
    expect(project.run(&["one.wgsl", "-DSHARE=2u"]), 1, "1 rejected");
    expect(
        project.run(&["own", "--config", "laneguard.toml", "--deny", "data_race"]),
        1,
        "1 rejected",
    );
}

#[test]
fn a_wrong_configuration_is_refused_with_its_cause() {
    for (text, cause) in [
        ("version = 2\nnew = 1", "it has version 2"),
        ("defines.A = 1", "unknown field `defines`"),
        ("allow = ['data_rase']", "did you mean `data_race`"),
        ("subgroup-size = 33", "`subgroup-size`: expected a power of two"),
        ("[[files]]\nallow = []", "needs `match`"),
        ("include = [", "line 1"),
    ] {
        expect(Project::new(&[("laneguard.toml", text), ("a.wgsl", SAFE)]).run(&["."]), 2, cause);
    }
}
