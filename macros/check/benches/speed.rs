//! How long a check takes. Macros run unoptimised, so measure it that way:
//! `cargo bench -p laneguard-check --profile dev`.

use std::time::{Duration, Instant};

use laneguard_check::{Dialect, Options};

const PRELUDE: &str = include_str!("../tests/checker/shaders/prelude.wgsl");
const CORPUS: [&str; 7] = [
    include_str!("../tests/checker/shaders/shared.wgsl"),
    include_str!("../tests/checker/shaders/buffers.wgsl"),
    include_str!("../tests/checker/shaders/atomics.wgsl"),
    include_str!("../tests/checker/shaders/races.wgsl"),
    include_str!("../tests/checker/shaders/misuse.wgsl"),
    include_str!("../tests/checker/shaders/layouts.wgsl"),
    include_str!("../tests/checker/shaders/evidence.wgsl"),
];

/// Pieces that are repeated to make long kernels. `#` counts the repetitions.
const PIECES: [(&str, &str); 4] = [
    (
        "barriers",
        "tile[t.lane] = #u; workgroupBarrier(); out[t.id.x] += tile[(t.lane + #u) % 256u]; workgroupBarrier();",
    ),
    ("stores", "if input[t.id.x] > #u { out[t.id.x * 1000u + #u] += 1u; }"),
    ("loops", "for (var i = t.lane; i < size.n; i += 256u) { tile[i] += #u; } workgroupBarrier();"),
    (
        "atomics",
        "if atomicAdd(&cells[input[t.id.x + #u]], 1u) == 0u { out[atomicAdd(&counter, 1u)] = #u; }",
    ),
];

/// The best of five checks of each entry point.
fn times(source: &str) -> Vec<(Duration, String)> {
    let module = naga::front::wgsl::parse_str(&format!("{source}\n{PRELUDE}")).expect("valid WGSL");
    let time = |entry: &naga::EntryPoint| {
        let mut options = Options::new(Dialect::Wgsl);
        options.single_workgroup = laneguard_check::unread_axes(&module, entry);
        let runs = (0..5).map(|_| {
            let start = Instant::now();
            std::hint::black_box(laneguard_check::check(&module, entry, &options));
            start.elapsed()
        });
        (runs.min().unwrap_or_default(), entry.name.clone())
    };
    module.entry_points.iter().map(time).collect()
}

fn main() {
    let mut all: Vec<_> = CORPUS.into_iter().flat_map(times).collect();
    all.sort();
    let (median, worst) = (&all[all.len() / 2], &all[all.len() - 1]);
    println!("{} kernels: median {:.1?}, worst {:.1?} ({})", all.len(), median.0, worst.0, worst.1);
    for (name, piece) in PIECES {
        let [short, long] = [20, 200].map(|count| {
            let body: String = (0..count).map(|n| piece.replace('#', &n.to_string())).collect();
            times(&format!("@compute @workgroup_size(256) fn main(t: Ids) {{ {body} }}"))[0].0
        });
        println!(
            "{name}: 20 pieces {short:.1?}, 200 pieces {long:.1?}, ratio {:.1}",
            long.div_duration_f64(short)
        );
    }
}
