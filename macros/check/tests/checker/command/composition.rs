//! Conditions, macros, includes and imports.

use super::{Project, expect};

const THREE_CONDITIONS: &str = "BUFFER
ENTRY {
    var at = id.x;
#ifdef WIDE
#if defined(FAST) && LEVEL >= 3
    at /= 2u;
#endif
#else
    at += 1u;
#endif
    out[at] = id.x; //~ data_race
}";

#[test]
fn a_finding_names_its_combination() {
    let project = Project::new(&[("a.wgsl", THREE_CONDITIONS)]);
    project.draws_its_marks(1, &["."]);
    expect(project.run(&["."]), 1, "this arises with `FAST`, `LEVEL=3`, `WIDE` defined");
    expect(project.run(&[".", "-U", "FAST"]), 0, "1 proved");
    expect(project.run(&[".", "-D", "LEVEL=2"]), 0, "1 proved");
    expect(
        project.run(&[".", "--combinations", "1"]),
        0,
        "more combinations of conditions than the 1",
    );
}

#[test]
fn every_combination_of_six_conditions_is_checked() {
    let steps = ('A'..='F').map(|name| format!("#ifdef {name}\non += 1u;\n#endif\n"));
    let source = format!(
        "BUFFER\nENTRY {{ var on = 0u;\n{}if on == 6u {{ out[0] = id.x; }} //~ data_race\n}}",
        String::from_iter(steps)
    );
    let report = Project::new(&[("a.wgsl", &source)]).draws_its_marks(1, &["."]);
    assert_eq!(report["files"][0]["entry_points"][0]["combinations"], 64);
}

#[test]
fn a_combination_that_does_not_compile_is_only_noted() {
    let source = "BUFFER\n#ifdef SMALL\nconst step = 1u;\n#endif\nENTRY { out[id.x] = step; }";
    let project = Project::new(&[("a.wgsl", source)]);
    expect(project.run(&["."]), 0, "does not compile in 1 of the combinations");
    expect(project.run(&[".", "-USMALL"]), 2, "a.wgsl:5:");
}

#[test]
fn includes_and_macros_keep_their_places() {
    let project = Project::new(&[
        ("src/a.wgsl", "#include \"put.inc\"\n#include <put.inc>\nENTRY { put(HALF(id.x)); }"),
        (
            "src/b.wgsl",
            "#include \"put.inc\"\n#define SET(i) \\\n out[i] = i\nENTRY {\n SET(HALF(id.x)); //~ data_race\n}",
        ),
        (
            "common/put.inc",
            "#ifndef PUT\n#define PUT\n#define HALF(x) ((x) / 2u)\nBUFFER
             fn put(at: u32) { out[at] = at; } //~ data_race\n#endif",
        ),
    ]);
    project.draws_its_marks(2, &["src", "-I", "common"]);
    expect(project.run(&["src"]), 2, "cannot find `put.inc` to include");
}

#[test]
fn a_value_fills_every_form_of_placeholder_and_spares_a_declared_name() {
    for form in ["{SHARE}", "{{ SHARE }}", "${SHARE}", "#{SHARE}", "#SHARE", "$SHARE"] {
        let share = if form.ends_with('}') { format!("{form}u") } else { format!("u32({form})") };
        let source =
            format!("BUFFER const SHARE = {share};\nENTRY {{ out[id.x / SHARE] = id.x; }}");
        let project = Project::new(&[("a.wgsl", &source)]);
        expect(project.run(&["."]), 2, "the placeholder `SHARE` has no value");
        expect(project.run(&[".", "-DSHARE=1"]), 0, "1 proved");
        expect(project.run(&[".", "-DSHARE=1", &format!("-D{form}=2")]), 1, "[data_race]");
    }
}

#[test]
fn wesl_imports_link_across_packages() {
    let project = Project::new(&[
        ("app/Cargo.toml", ""),
        (
            "app/src/pass/main.wesl",
            "import package::util::{index as place, unused};\nimport tools::store;
             import super::near::one;\nfn index() {}
             ENTRY { index(); store::put(place(id.x) * one * constants::SCALE); }",
        ),
        ("app/src/pass/near.wesl", "const one = 1u;"),
        (
            "app/src/util.wesl",
            "@if(PAIRS && !EXACT) fn index(x: u32) -> u32 { return x / 2u; }
             @else fn index(x: u32) -> u32 { return x; }\nfn unused() { elsewhere::gone(); }",
        ),
        ("tools-1.2.0/src/store.wesl", "BUFFER\nfn put(at: u32) { out[at] = 1u; } //~ data_race"),
    ]);
    project.draws_its_marks(1, &[".", "-DSCALE=1u"]);
    expect(project.run(&["app", "-DSCALE=1u"]), 1, "both write `out[0]`");
    expect(project.run(&["app", "-DSCALE=1u", "-DEXACT"]), 0, "1 proved");
    expect(project.run(&["app"]), 2, "the placeholder `SCALE` has no value");
}

#[test]
fn wesl_conditions_stand_before_members_parameters_and_statements() {
    let source = "BUFFER struct S { a: u32, @if(B) b: vec2<u32>, }
        fn f(x: u32, @if(B) y: u32) -> u32 { return x; }
        ENTRY {
            @if(B) let at = f(id.x, S().b.x) / 2u;
            @if(!B) let at = f(id.x);
            out[at] = id.x; //~ data_race
        }";
    let project = Project::new(&[("a.wesl", source)]);
    project.draws_its_marks(1, &["."]);
    expect(project.run(&[".", "-UB"]), 0, "1 proved");
}

#[test]
fn naga_oil_modules_are_found_by_their_declared_paths() {
    let project = Project::new(&[
        (
            "assets/a.wgsl",
            "#import my::cells::{\n    put,\n}\n#import my::cells as cells\n#import \"shaders/size.wgsl\"::size
             ENTRY {\n#if MODE == 2\nput(id.x / size);\n#else ifdef OTHER\ncells::put(id.x + #{SHIFT});\n#endif\n}",
        ),
        ("assets/shaders/size.wgsl", "const size = 2u;"),
        ("src/x.wgsl", "#define_import_path my::cells\nBUFFER\nfn put(at: u32) { out[at] = 1u; } //~ data_race"),
    ]);
    project.draws_its_marks(1, &[".", "-DSHIFT=1u"]);
    expect(project.run(&[".", "-DSHIFT=1u", "-DMODE=1"]), 0, "1 proved");
}

#[test]
fn pieces_are_joined_by_a_flag_or_by_their_host() {
    let pieces =
        [("common.wgsl", "BUFFER"), ("main.wgsl", "ENTRY {\nout[0] = id.x; //~ data_race\n}")];
    let project = Project::new(&pieces);
    expect(project.run(&["."]), 2, "--prepend");
    project.draws_its_marks(1, &[".", "--prepend", "common.wgsl"]);
    for host in [
        (
            "host.rs",
            r#"const S: &str = concat!(include_str!("common.wgsl"), include_str!("main.wgsl"));"#,
        ),
        (
            "host.rs",
            r#"let s = format!("{}\n{}", include_str!("common.wgsl"), include_str!("main.wgsl"));"#,
        ),
        (
            "host.ts",
            "import a from './common.wgsl?raw';\nimport b from './main.wgsl';\nconst code = a + b;",
        ),
        (
            "host.ts",
            "import a from './common.wgsl';\nimport b from './main.wgsl';\nrun(`${a}\n${b}`);",
        ),
    ] {
        Project::new(&[pieces[0], pieces[1], host]).draws_its_marks(1, &["."]);
    }
}

#[test]
fn broken_composition_is_refused_at_its_place() {
    for (source, cause) in [
        ("#ifdef A\nENTRY {}", "has no `#endif`"),
        ("ENTRY {}\n#endif", "has no `#if`"),
        ("#if 1 +\n#endif\nENTRY {}", "a condition may hold only"),
        ("import gone::f;\nENTRY { f(); }", "cannot find the module `gone`"),
        ("@(1) ENTRY {}", "expected"),
        ("#error no good\nENTRY {}", "stops at `#error no good`"),
        ("{% for x in y %}\nENTRY {}\n{% endfor %}", "a template with statements"),
    ] {
        let project = Project::new(&[("a.wgsl", source)]);
        expect(project.run(&["."]), 2, cause);
        expect(project.run(&["."]), 2, "--> a.wgsl:");
    }
}
