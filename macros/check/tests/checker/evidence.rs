//! The figures in the book: others' shaders, and mutants. `--nocapture` prints them.

use laneguard_check::{Finding, Level};
use naga::Module;

use crate::mutation::mutants;
use crate::{RIGHT, check, parse, with_prelude};

macro_rules! vello {
    ($($name:ident)*) => { [$((stringify!($name), vello_shaders::SHADERS.$name.wgsl.code.into_owned())),*] };
}

fn vello() -> [(&'static str, String); 23] {
    vello!(backdrop backdrop_dyn bbox_clear binning clip_leaf clip_reduce coarse draw_leaf
        draw_reduce fine_area fine_msaa16 fine_msaa8 flatten path_count path_count_setup path_tiling
        path_tiling_setup pathtag_reduce pathtag_reduce2 pathtag_scan1 pathtag_scan_large
        pathtag_scan_small tile_alloc)
}

fn findings(module: &Module) -> Vec<Finding> {
    check(module, &module.entry_points[0]).findings
}

#[test]
fn dump() {
    for (name, source) in vello() {
        std::fs::write(format!("/tmp/check-scratch/{name}.wgsl"), source).unwrap();
    }
}

#[test]
fn own_mutants() {
    for source in RIGHT.map(with_prelude) {
        let all = parse(&source);
        for entry in &all.entry_points {
            let module = Module { entry_points: vec![entry.clone()], ..all.clone() };
            for (mutation, span, mutant) in mutants(&module) {
                let f = findings(&mutant);
                if !f.iter().any(|f| f.level == Level::Deny) {
                    println!(
                        "{} {mutation:?} {} {}",
                        entry.name,
                        span.location(&source).line_number,
                        f.len()
                    );
                } else {
                    println!("caught");
                }
            }
        }
    }
}
