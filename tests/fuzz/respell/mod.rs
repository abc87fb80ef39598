//! A verdict should not depend on how a kernel is spelt.

mod rewrites;

use std::collections::BTreeMap;
use std::ops::Range;

use fastrand::Rng;
use laneguard_check::{Dialect, Level};

use self::rewrites::{REWRITES, Rewrite};
use crate::batch;
use crate::compile::compile;
use crate::generate::generate;
use crate::kernel::Kernel;
use crate::print::{excerpt, print};

/// The percentage of all respellings that may change a verdict.
const CEILING: f64 = 1.0;

const QUICK_BATCH: Range<u64> = 0..60;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Proved,
    Warned,
    Error,
}

/// `None` if the kernel does not compile for another reason.
fn verdict(kernel: &Kernel) -> Option<Verdict> {
    let (checks, _) = compile(&print(kernel, Dialect::Rust)?, false).ok()?;
    Some(match checks.iter().flat_map(|check| &check.findings).map(|finding| finding.level).max() {
        None => Verdict::Proved,
        Some(Level::Deny) => Verdict::Error,
        Some(_) => Verdict::Warned,
    })
}

/// One of the places where the rewrite applies, if there are any.
fn respelt(kernel: &Kernel, rewrite: Rewrite, seed: u64) -> Option<Kernel> {
    Rng::with_seed(seed).choice(rewrite(kernel))
}

fn example(seed: u64, rewrite: Rewrite, [before, after]: [Verdict; 2]) -> String {
    let changes = |kernel: &Kernel| {
        verdict(kernel).filter(|&own| own == before)?;
        rewrite(kernel).into_iter().find(|other| verdict(other) == Some(after))
    };
    let kernel = generate(seed);
    let other = respelt(&kernel, rewrite, seed).unwrap();
    let (kernel, other) = kernel.shrink(other, changes);
    let [kernel, other] = [kernel, other].map(|kernel| excerpt(&kernel, Dialect::Rust));
    format!("seed {seed}, {before:?}:\n{kernel}but {after:?}:\n{other}")
}

#[test]
fn respellings_keep_their_verdicts() {
    let seeds = batch::seeds(QUICK_BATCH);
    let outcomes = batch::map(seeds.clone(), |seed| {
        let kernel = generate(seed);
        let before = verdict(&kernel);
        REWRITES.map(|(name, rewrite)| {
            let (before, other) = (before?, respelt(&kernel, rewrite, seed)?);
            let after =
                verdict(&other).unwrap_or_else(|| panic!("seed {seed}: `{name}` does not compile"));
            Some([before, after])
        })
    });
    let (mut table, mut all_changed, mut all_tried) = (String::new(), 0, 0);
    for (i, (name, rewrite)) in REWRITES.into_iter().enumerate() {
        let pairs = seeds.clone().zip(&outcomes).filter_map(|(seed, row)| Some((seed, row[i]?)));
        let changes: Vec<_> =
            pairs.clone().filter(|(_, [before, after])| before != after).collect();
        let mut kinds = BTreeMap::<_, Vec<u64>>::new();
        changes.iter().for_each(|&(seed, pair)| kinds.entry(pair).or_default().push(seed));
        // One example of each kind, unless the batch is to be quick.
        let shown = kinds.iter().filter(|_| seeds != QUICK_BATCH);
        for text in batch::map(shown, |(&pair, seeds)| example(seeds[0], rewrite, pair)) {
            println!("{name}: {text}");
        }
        let kinds: BTreeMap<_, _> = kinds.iter().map(|(pair, seeds)| (pair, seeds.len())).collect();
        let (changed, tried) = (changes.len(), pairs.count());
        table +=
            &format!("{name:22} {:5.2}% of {tried:6}  {kinds:?}\n", percentage(changed, tried));
        (all_changed, all_tried) = (all_changed + changed, all_tried + tried);
    }
    let share = percentage(all_changed, all_tried);
    println!("{table}{:22} {share:5.2}% of {all_tried:6}", "all");
    assert!(share <= CEILING, "{share:.2}% of respellings change the verdict");
}

fn percentage(part: usize, whole: usize) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}
