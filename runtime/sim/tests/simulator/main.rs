//! The simulator's tests, on WGSL written for them.

mod cost;
mod errors;
mod exploration;
mod hangs;
mod races;
mod values;

use laneguard_sim::{Binding, Config, Mode, Program, Report};

/// The declarations that most shaders here share.
const PRELUDE: &str = "
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@group(0) @binding(1) var<storage, read_write> cells: array<atomic<u32>>;
";

const BUILT_INS: &str = "@builtin(local_invocation_index) lane: u32, \
    @builtin(workgroup_id) group: vec3<u32>, @builtin(global_invocation_id) id: vec3<u32>";

struct Shader {
    source: String,
    program: Program,
}

struct Outcome {
    data: Vec<u32>,
    cells: Vec<u32>,
    report: Report,
}

fn parse(source: &str) -> naga::Module {
    naga::front::wgsl::parse_str(source).unwrap_or_else(|e| panic!("{}", e.emit_to_string(source)))
}

impl Shader {
    fn whole(source: String) -> Self {
        let program = Program::new(&parse(&source), "main");
        Self { program: program.unwrap_or_else(|error| panic!("{error}\n{source}")), source }
    }

    fn new(size: u32, items: &str, body: &str) -> Self {
        Self::whole(format!(
            "{items}{PRELUDE}@compute @workgroup_size({size}) fn main({BUILT_INS}) {{\n{body}\n}}"
        ))
    }

    fn run_on(&self, mut data: Vec<u32>, workgroups: u32, config: Config) -> Outcome {
        let mut cells = vec![0; 256];
        let bindings = &mut [Binding::read_write(0, &mut data), Binding::read_write(1, &mut cells)];
        let report = self.program.run(bindings, [workgroups, 1, 1], &config).unwrap();
        Outcome { data, cells, report }
    }

    fn run(&self, workgroups: u32, mode: Mode) -> Outcome {
        self.run_on(vec![0; 1024], workgroups, Config::new(mode))
    }

    /// The source line where `span` starts.
    fn line(&self, span: naga::Span) -> &str {
        let number = span.location(&self.source).line_number as usize;
        self.source.lines().nth(number - 1).unwrap().trim()
    }
}

fn seeds(count: u64) -> impl Iterator<Item = Mode> {
    (0..count).map(|seed| Mode::Explore { seed })
}

fn every_mode() -> impl Iterator<Item = Mode> {
    [Mode::Fast, Mode::DetectRaces].into_iter().chain(seeds(24))
}
