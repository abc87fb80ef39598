//! The figures in the book: others' shaders, and mutants. `--nocapture` prints them.

use laneguard_check::{Finding, Level};
use naga::Module;

use crate::mutation::mutants;
use crate::{RIGHT, check, parse, with_prelude};

macro_rules! vello {
    ($($name:ident)*) => {
        [$((stringify!($name), vello_shaders::SHADERS.$name.wgsl.code.into_owned())),*]
    };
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
fn vello_draws_only_its_real_errors() {
    let (mut proved, mut errors) = (0, Vec::new());
    for (name, source) in vello() {
        let findings = findings(&parse(&source));
        proved += usize::from(findings.is_empty());
        let denied = findings.iter().filter(|finding| finding.level == Level::Deny);
        errors.extend(denied.map(|finding| (name, finding.lint.name())));
    }
    errors.dedup();
    assert_eq!(errors, [("fine_msaa16", "unordered_atomic"), ("fine_msaa8", "unordered_atomic")]);
    assert_eq!(proved, 11);
}

/// The mutants by the worst finding that the original does not have.
#[derive(Default, Debug)]
struct Tally {
    errors: usize,
    warnings: Vec<String>,
    silent: Vec<String>,
}

impl Tally {
    fn add(&mut self, name: &str, source: &str, module: &Module) {
        let original = findings(module);
        let is_new = |new: &Finding| {
            !original
                .iter()
                .any(|old| (old.lint, old.span, &old.related) == (new.lint, new.span, &new.related))
        };
        for (mutation, span, mutant) in mutants(module) {
            let label = format!("{name}:{} {mutation:?}", span.location(source).line_number);
            match findings(&mutant).into_iter().filter(is_new).map(|finding| finding.level).max() {
                Some(Level::Deny) => self.errors += 1,
                Some(_) => self.warnings.push(label),
                None => self.silent.push(label),
            }
        }
    }
}

#[test]
fn every_mutant_of_the_right_kernels_is_an_error() {
    let mut tally = Tally::default();
    for source in RIGHT.map(with_prelude) {
        let all = parse(&source);
        for entry in &all.entry_points {
            tally.add(
                &entry.name,
                &source,
                &Module { entry_points: vec![entry.clone()], ..all.clone() },
            );
        }
    }
    println!("{tally:#?}");
    assert!(tally.errors > 40 && tally.warnings.is_empty() && tally.silent.is_empty());
}

#[test]
#[ignore = "takes minutes unoptimised"]
fn mutants_of_vello() {
    let mut tally = Tally::default();
    for (name, source) in vello() {
        tally.add(name, &source, &parse(&source));
    }
    println!("{tally:#?}");
    // Where an index comes from an earlier pass, no race can be shown, and so there is no error.
    assert!(tally.errors >= 82 && tally.silent.len() <= 4);
}
