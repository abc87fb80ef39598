//! The compiler and the checker, for the book's playground.
//!
//! Both keep their input until the program ends, and a browser cannot catch their panics. So the page
//! makes a new instance of this module for each check.

mod language;
mod report;
mod rust;
mod units;
mod wgsl;

use language::Language;
use wasm_bindgen::prelude::*;

/// Gives a [`report::Report`] as JSON.
#[wasm_bindgen]
pub fn check(source: &str) -> Result<String, JsError> {
    std::panic::set_hook(Box::new(|panic| {
        wasm_bindgen::throw_str(&format!("Laneguard has a bug, which you could report: {panic}"))
    }));
    let report = match Language::of(source) {
        Language::Rust => rust::check(source),
        Language::Wgsl => wgsl::check(source)?,
        Language::Glsl => {
            return Err(JsError::new(
                "GLSL needs glslang, so check it with the `laneguard-check` command",
            ));
        }
    };
    Ok(serde_json::to_string(&report)?)
}
