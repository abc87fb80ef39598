//! The function that a button calls.

use crate::{Demo, Outcome, Version};
use laneguard::{Backend, Error, Gpu};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

#[derive(Deserialize)]
struct Request {
    demo: Demo,
    device: Device,
    /// For the simulator.
    seed: u64,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Device {
    Gpu,
    Simulator,
}

#[derive(Serialize)]
struct Comparison {
    /// What the kernels ran on, and why if the reader chose otherwise.
    device: String,
    wrong: Outcome,
    right: Outcome,
}

/// Takes a [`Request`] and gives a [`Comparison`], both as JSON.
#[wasm_bindgen]
pub async fn compare(request: &str) -> Result<String, JsError> {
    let request: Request = serde_json::from_str(request)?;
    let (gpu, device) = request.open().await?;
    let wrong = request.demo.run(Version::Wrong, &gpu).await?;
    let right = request.demo.run(Version::Right, &gpu).await?;
    Ok(serde_json::to_string(&Comparison { device, wrong, right })?)
}

impl Request {
    async fn open(&self) -> Result<(Gpu, String), Error> {
        let why = match self.device {
            Device::Simulator => "",
            Device::Gpu if self.demo.may_hang() => ", as this kernel could hang your GPU",
            Device::Gpu => match Gpu::builder().backend(Backend::Gpu).build_async().await {
                Ok(gpu) => return Ok((gpu, "your browser's WebGPU device".into())),
                Err(Error::NoAdapter { .. }) => ", as this browser offers no WebGPU",
                Err(error) => return Err(error),
            },
        };
        let gpu = Gpu::builder().backend(Backend::Simulator).seed(self.seed).build_async().await?;
        Ok((gpu, format!("the simulator with seed {}{why}", self.seed)))
    }
}
