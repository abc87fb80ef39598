//! The command, as a user runs it.

mod bad_input;
mod basics;
mod composition;
mod facts;
mod folders;
mod glsl;
mod reports;
mod strings;
mod wgsl;

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// What `BUFFER` and `ENTRY` stand for in a project's files. Each is less than a line.
const SHORTHANDS: [(&str, &str); 2] = [
    ("BUFFER", "@group(0) @binding(0) var<storage, read_write> out: array<u32>;"),
    ("ENTRY", "@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u)"),
];
const SAFE: &str = "BUFFER\nENTRY { out[id.x] = 1u; }\n";
const RACY: &str = "BUFFER\nENTRY {\n    out[id.x / 2u] = id.x; //~ data_race\n}\n";

/// Some files in a folder of their own. `//~ LINT` marks each line that must draw a finding.
struct Project {
    folder: TempDir,
    marks: BTreeSet<String>,
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Project {
        let mut project = Project { folder: tempfile::tempdir().unwrap(), marks: BTreeSet::new() };
        for (name, text) in files {
            project.write(name, expanded(text));
            for (index, line) in text.lines().enumerate() {
                let lint = line.split_once("//~").and_then(|it| it.1.split_whitespace().next());
                project.marks.extend(lint.map(|lint| format!("{name}:{} {lint}", index + 1)));
            }
        }
        project
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_laneguard-check"));
        command.current_dir(&self.folder).args(arguments);
        command
    }

    fn run(&self, arguments: &[&str]) -> (i32, String) {
        outcome(&mut self.command(arguments))
    }

    fn json(&self, arguments: &[&str]) -> Value {
        let output = self.command(&[&["--format", "json"], arguments].concat()).output().unwrap();
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
    }

    /// Checks that so many entry points are read, with no failure and just the marked findings.
    #[track_caller]
    fn draws_its_marks(&self, entry_points: usize, arguments: &[&str]) -> Value {
        let report = self.json(arguments);
        let entries =
            Vec::from_iter(each(&report, "files").flat_map(|it| each(it, "entry_points")));
        let found = entries.iter().flat_map(|entry| each(entry, "findings")).map(|finding| {
            let Value::Object(at) = &finding["location"] else { panic!("no place: {finding}") };
            format!("{}:{} {}", at["file"], at["line"], finding["lint"])
                .replace(r"\\", "/")
                .replace('"', "")
        });
        let failures = each(&report, "files").flat_map(|file| each(file, "errors")).count();
        assert_eq!(
            (&BTreeSet::from_iter(found), entries.len(), failures),
            (&self.marks, entry_points, 0),
            "{}",
            self.run(arguments).1
        );
        report
    }
}

fn expanded(text: &str) -> String {
    SHORTHANDS.iter().fold(text.to_owned(), |text, (name, code)| text.replace(name, code))
}

fn each<'a>(object: &'a Value, field: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    object[field].as_array().unwrap().iter()
}

/// The exit status, and everything printed.
fn outcome(command: &mut Command) -> (i32, String) {
    let output = command.output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap_or_else(|| panic!("killed by a signal:\n{text}")), text)
}

#[track_caller]
fn expect((status, text): (i32, String), expected: i32, words: &str) {
    assert!(status == expected && text.contains(words), "exit {status}:\n{text}");
}
