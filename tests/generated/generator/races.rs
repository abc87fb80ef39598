//! Takes kernels from the checker's fuzzer. About half of them race.

use laneguard_check::Dialect;

/// The items of a module `races_SEED`, and its `Racer`. A subgroup's size differs between devices,
/// and so would the races of a kernel that has subgroups.
pub fn generate(seed: u64) -> Option<(String, String)> {
    let kernel = crate::generate::generate(seed);
    let source = crate::print::print(&kernel, Dialect::Rust)?;
    // Some drivers have no bindings to spare for these two and the shadow.
    let source = source.replace("others: &[Offset], ", "").replace("others", "offsets");
    let slots = format!("#[distinct(except = {})] slots: &[u32], ", crate::kernel::EMPTY);
    let source = source.replace(&slots, "").replace("slots", "order");
    let has_subgroups = ["subgroup", "lane_index"].iter().any(|word| source.contains(word));
    let [x, y] = [0, 1].map(|axis| if kernel.single_workgroup[axis] { 1 } else { 3 - axis });
    let grid = if kernel.size[1] == 1 { x.to_string() } else { format!("({x}, {y})") };
    let uses_results =
        ["fetch_", "swap", "exchange", ".load"].iter().any(|word| source.contains(word));
    let entry = format!(
        "crate::races::Racer {{ seed: {seed}, has_atomics: {uses_results}, launch: |gpu, [n, w, h, s], it| \
         races_{seed}::fuzz(gpu.workgroups({grid}), n, w, h, s, 0, &it.input, &it.sizes, &mut it.a, &mut it.b, \
         &mut it.counters, &it.offsets, &it.starts, &it.order) }}"
    );
    let items = format!("use laneguard::prelude::*; {}", source.replace("fn fuzz", "pub fn fuzz"));
    (!has_subgroups).then_some((items, entry))
}
