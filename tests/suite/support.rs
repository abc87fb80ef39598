//! What the tests share.

use laneguard::{Error, Feature, Gpu};
use std::io::Write;
use std::sync::LazyLock;

/// The device that `LANEGUARD_BACKEND` chooses, shared so that each pipeline is built once.
pub fn gpu() -> Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::new().expect("no device"));
    GPU.clone()
}

/// Runs a test on that device, and then under several of the simulator's schedules.
pub fn everywhere(test: impl Fn(&Gpu) -> Result<(), Error>) {
    test(&gpu()).unwrap();
    Gpu::explore(6, test).unwrap();
}

/// Whether a test that needs a feature can run. `.ci/drivers` fails if no driver could run it.
pub fn supports(gpu: &Gpu, feature: Feature) -> bool {
    if let Some(log) = std::env::var_os("LANEGUARD_FEATURE_LOG").filter(|_| !gpu.is_simulator()) {
        let (verb, test) = (if gpu.has(feature) { "has" } else { "lacks" }, std::thread::current());
        let line = format!("{verb} {feature:?} for {}\n", test.name().unwrap_or_default());
        let mut log = std::fs::File::options().create(true).append(true).open(log).unwrap();
        log.write_all(line.as_bytes()).unwrap();
    }
    gpu.has(feature)
}

/// Whether a launch was made. It may be refused only for a feature that the device really lacks.
pub fn launched(gpu: &Gpu, result: Result<(), Error>) -> bool {
    if let Err(Error::MissingFeature { feature, .. }) = result {
        assert!(!supports(gpu, feature), "{result:?}");
        return false;
    }
    result.unwrap();
    for &feature in Feature::ALL.iter().filter(|&&feature| gpu.has(feature)) {
        supports(gpu, feature);
    }
    true
}
