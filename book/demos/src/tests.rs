use crate::Demo::{self, *};
use crate::{Outcome, Version};
use laneguard::{Backend, Gpu};

const DEMOS: [Demo; 9] =
    [Collect, Best, FloatSwap, FloatWeak, Tree, TreeLock, DepthTest, Recurrence, CountingSort];
const SEEDS: u64 = 12;

fn run(demo: Demo, version: Version, gpu: &Gpu) -> Outcome {
    pollster::block_on(demo.run(version, gpu)).unwrap()
}

fn simulator(seed: u64) -> Gpu {
    Gpu::builder().backend(Backend::Simulator).seed(seed).build().unwrap()
}

#[test]
fn each_wrong_kernel_loses_something() {
    for demo in DEMOS {
        let mut outcomes = (0..SEEDS).map(|seed| run(demo, Version::Wrong, &simulator(seed)));
        let lossy = outcomes.find(|outcome| outcome.results.contains(&false));
        let Outcome { summary, error, .. } =
            lossy.unwrap_or_else(|| panic!("{demo:?} lost nothing"));
        let growth = || summary.split(' ').nth(5).unwrap().replace(',', "").parse::<u32>().unwrap();
        match demo {
            FloatSwap => assert_eq!(growth(), 1000, "it runs away"),
            FloatWeak => assert!(growth() < 128, "{summary}"),
            _ => {}
        }
        let expected = match demo {
            Collect => Some("data race in kernel `keep_loud` on `loud["),
            Best => Some("data race in kernel `settle` on `sales["),
            Recurrence => Some("data race in kernel `fibonacci` on `terms["),
            CountingSort => Some("data race in kernel `group` on `members["),
            TreeLock => Some("hangs"),
            FloatSwap | FloatWeak | Tree | DepthTest => None,
        };
        match (&error, expected) {
            (Some(error), Some(expected)) => assert!(error.contains(expected), "{error}"),
            _ => assert_eq!(error.as_deref(), expected, "{demo:?}"),
        }
    }
}

#[test]
fn each_right_kernel_loses_nothing_in_silence() {
    for gpu in (0..SEEDS).map(simulator).chain([Gpu::new().unwrap()]) {
        for demo in DEMOS {
            let Outcome { results, error, .. } = run(demo, Version::Right, &gpu);
            match demo {
                CountingSort => assert!(error.unwrap().contains("cell 0 has more members")),
                _ => assert_eq!((results.contains(&false), error), (false, None), "{demo:?}"),
            }
        }
    }
}

#[test]
fn a_seed_repeats_its_run() {
    let with = |seed| run(Collect, Version::Wrong, &simulator(seed));
    assert_eq!(with(1), with(1));
    assert_ne!(with(1), with(2));
}
