//! Shaders in the strings of host code.

use super::{Project, expect};

#[test]
fn rust() {
    let host = r####"// A comment's "quote, and @compute fn.
        fn name<'a>(c: char) -> bool { c == '"' }
        const SHARE: u32 = 2;
        const RAW: &str = r#"BUFFER // "quoted"
            ENTRY { out[0] = id.x; } //~ data_race
        "#;
        const PLAIN: &str = "BUFFER\n\n\
            ENTRY { out[1] = id.x; }"; //~ data_race
        fn make(step: u32) -> String {
            format!("BUFFER ENTRY {{
                out[id.x / {SHARE}u] = {step}u + {}; //~ data_race
            }}", 3)
        }"####;
    Project::new(&[("a.rs", host)]).draws_its_marks(3, &[".", "-Dstep=1"]);
}

#[test]
fn javascript_and_typescript() {
    let host = r#"import { header } from './header';
        const pattern = /[`"]/g, half = 4 / 2;
        const SHARE: number = 2;
        export const a = /* wgsl */ `${header}
            ENTRY { out[id.x / ${SHARE}u] = ${options.fill}; } //~ data_race
        `;
        const b = wgsl`BUFFER ENTRY { out[id.x] = 1u; }`;
        const c = 'BUFFER\n' +
            "ENTRY { out[0] = id.x; }"; //~ data_race
        const d = ['BUFFER', 'ENTRY {',
            'out[0] = id.x;', //~ data_race
        '}'].join('\n');"#;
    let project = Project::new(&[("a.ts", host), ("header.ts", "export const header = `BUFFER`;")]);
    project.draws_its_marks(4, &[".", "-Doptions.fill=id.x"]);
    expect(project.run(&["."]), 2, "the placeholder `options.fill` has no value");
}

#[test]
fn python() {
    let host = r#"# It's not "@compute fn".
SHARE = 2
HEADER = "BUFFER"
a = HEADER + """
ENTRY { out[0] = id.x; } //~ data_race
"""
b = f'''BUFFER ENTRY {{
    out[id.x / {SHARE}u] = {fill}; //~ data_race
}}'''
c = """BUFFER ENTRY {
    out[id.x %% 2u] = %(fill)s; //~ data_race
}""" % values
d = ("BUFFER\n"
     "ENTRY { out[id.x] = 1u; }")
e = """BUFFER ENTRY {
    out[id.x % 2u] = $fill; //~ data_race
}"""
"#;
    Project::new(&[("a.py", host)]).draws_its_marks(5, &[".", "-Dfill=id.x"]);
}

#[test]
fn c_plus_plus() {
    let host = r#"constexpr int kShare = 2; int big = 1'000; char quote = '"';
        static const char* a = R"wgsl(BUFFER
            ENTRY { out[0] = id.x; } //~ data_race
        )wgsl";
        const char b[] = "BUFFER\n"
            "ENTRY { out[0] = id.x; }\n"; //~ data_race
        std::string c = R"(BUFFER ENTRY {
            out[id.x / )" + std::to_string(kShare) + R"(u] = id.x; //~ data_race
        })";"#;
    Project::new(&[("a.cpp", host)]).draws_its_marks(3, &["."]);
}

#[test]
fn text_that_only_mentions_a_shader_is_no_failure() {
    let host = r#"fn check(source: &str) {
        assert!(source.contains("@compute"), "expected a fn marked with @compute");
        println!("write `@compute fn main` to make an entry point");
    }"#;
    let script = r#"def f():
    """Finds each @compute fn in the source, and its local_size_x."""
    return re.findall(r"@compute\s+.*?fn\s+(\w+)", source)"#;
    Project::new(&[("a.rs", host), ("a.py", script)]).draws_its_marks(0, &["."]);
}

#[test]
fn a_comment_in_a_string_opts_out() {
    let host = "const code = `BUFFER ENTRY {
        // laneguard: allow(data_race, reason = \"any will do\")
        out[0] = id.x;
        out[1] = id.x; //~ data_race
    }`;";
    Project::new(&[("a.js", host)]).draws_its_marks(1, &["."]);
}
