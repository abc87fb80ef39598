//! Seeds show what a GPU may do, and nothing that it may not.

use std::collections::BTreeSet;

use laneguard_sim::Mode;

use crate::{Shader, seeds};

/// The distinct values that the first two words of `data` end with.
fn outcomes(size: u32, workgroups: u32, body: &str) -> BTreeSet<[u32; 2]> {
    let shader = Shader::new(size, "", body);
    let run = |mode| {
        let outcome = shader.run(workgroups, mode);
        assert_eq!((outcome.report.race, outcome.report.hang), (None, None));
        [outcome.data[0], outcome.data[1]]
    };
    seeds(1000).map(run).collect()
}

#[test]
fn a_seed_replays_and_seeds_differ() {
    let shader = Shader::new(16, "", "data[atomicAdd(&cells[0], 1u)] = id.x;");
    let orders: BTreeSet<_> = seeds(20).map(|mode| shader.run(4, mode).data).collect();
    assert_eq!(orders.len(), 20);
    assert!(seeds(20).all(|mode| orders.contains(&shader.run(4, mode).data)));
}

#[test]
fn threads_and_workgroups_interleave_at_atomics() {
    let body = "data[id.x] = atomicAdd(&cells[0], 1u) * 10u + atomicAdd(&cells[0], 1u);";
    let every_order = BTreeSet::from([[1, 23], [2, 13], [3, 12], [12, 3], [13, 2], [23, 1]]);
    assert_eq!(outcomes(2, 1, body), every_order);
    assert_eq!(outcomes(1, 2, body), every_order);
}

#[test]
fn weak_compare_exchange_fails_spuriously() {
    let body = "data[0] = u32(atomicCompareExchangeWeak(&cells[0], 0u, 7u).exchanged);
        data[1] = atomicLoad(&cells[0]);";
    assert_eq!(outcomes(1, 1, body), [[0, 0], [1, 7]].into());
    assert_eq!(Shader::new(1, "", body).run(1, Mode::DetectRaces).data[..2], [1, 7]);
}

#[test]
fn a_flag_may_arrive_before_its_payload() {
    let body = "if id.x == 0u { atomicStore(&cells[0], 1u); atomicStore(&cells[1], 1u); }
        else { data[1] = atomicLoad(&cells[1]); data[0] = atomicLoad(&cells[0]); }";
    assert!(outcomes(1, 2, body).contains(&[0, 1]));
    assert!(outcomes(2, 1, body).contains(&[0, 1]));
}

#[test]
fn loads_of_one_cell_never_go_back() {
    let writer = "if id.x == 0u { atomicStore(&cells[0], 1u); atomicStore(&cells[0], 2u); }";
    let coherent = BTreeSet::from([[0, 0], [0, 1], [0, 2], [1, 1], [1, 2], [2, 2]]);
    let one_thread =
        "if id.x == 1u { data[0] = atomicLoad(&cells[0]); data[1] = atomicLoad(&cells[0]); }";
    assert_eq!(outcomes(1, 2, &format!("{writer}{one_thread}")), coherent);
    let across_a_barrier = "if id.x == 2u { data[0] = atomicLoad(&cells[0]); } storageBarrier();
        if id.x == 3u { data[1] = atomicLoad(&cells[0]); }";
    assert_eq!(outcomes(2, 2, &format!("{writer}{across_a_barrier}")), coherent);
}

#[test]
fn a_barrier_makes_loads_fresh() {
    let body = "atomicAdd(&cells[0], 1u); storageBarrier(); data[lane] = atomicLoad(&cells[0]);";
    assert_eq!(outcomes(8, 1, body), [[8, 8]].into());
}
