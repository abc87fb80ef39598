//! The cost report.

use laneguard_sim::{Config, Mode};

use crate::Shader;

#[test]
fn each_line_is_charged_for_its_own_pattern() {
    let shader = Shader::new(
        64,
        "var<workgroup> tile: array<u32, 2112>; var<workgroup> quads: array<vec4<u32>, 64>;",
        "tile[lane * 32u] = 1u;
        tile[lane * 33u] = 1u;
        quads[lane] = vec4(1u);
        data[id.x + 1u] = 1u;
        data[id.x * 8u] = 1u;
        atomicAdd(&cells[lane % 2u], 1u);
        atomicAdd(&cells[lane], 1u);",
    );
    let report = shader.run_on(vec![0; 1024], 2, Config::new(Mode::Fast).with_cost()).report;
    let costs = report.costs.iter().map(|cost| {
        assert_eq!((cost.accesses, cost.requests), (128, 4));
        let counts = [cost.bank_conflicts, cost.uncoalesced_sectors, cost.contended_atomics];
        (shader.line(cost.span), counts.map(|count| count / 4))
    });
    assert_eq!(
        costs.collect::<Vec<_>>(),
        [
            ("tile[lane * 32u] = 1u;", [31, 0, 0]),
            ("tile[lane * 33u] = 1u;", [0, 0, 0]),
            ("quads[lane] = vec4(1u);", [0, 0, 0]),
            ("data[id.x + 1u] = 1u;", [0, 0, 0]),
            ("data[id.x * 8u] = 1u;", [0, 28, 0]),
            ("atomicAdd(&cells[lane % 2u], 1u);", [0, 0, 30]),
            ("atomicAdd(&cells[lane], 1u);", [0, 0, 0]),
        ]
    );
    assert!(shader.run(2, Mode::Fast).report.costs.is_empty());
}
