//! Tests that run in a browser, through the async calls. `.ci/browser` builds and drives them.

mod algorithms;
mod failures;
mod launches;

use laneguard::{Backend, Error, Feature, Gpu, GpuBuilder};
use wasm_bindgen::prelude::*;

/// Where a test's kernels run.
#[wasm_bindgen]
#[derive(Clone, Copy, PartialEq)]
pub enum Device {
    WebGpu,
    WebGpuWithoutSubgroups,
    /// What a page gets by default in a browser that has no WebGPU.
    Fallback,
}

impl Device {
    fn builder(self) -> GpuBuilder {
        match self {
            Self::WebGpu => Gpu::builder().backend(Backend::Gpu),
            Self::WebGpuWithoutSubgroups => Self::WebGpu.builder().without(Feature::Subgroups),
            Self::Fallback => Gpu::builder(),
        }
    }

    async fn open(self) -> Result<Gpu, Error> {
        let gpu = self.builder().build_async().await?;
        assert_eq!(gpu.is_simulator(), self == Self::Fallback);
        assert_eq!(gpu.has(Feature::Subgroups), self != Self::WebGpuWithoutSubgroups);
        Ok(gpu)
    }
}

#[wasm_bindgen(start)]
fn report_panics() {
    console_error_panic_hook::set_once();
}
