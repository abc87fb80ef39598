//! Tells what the reader has written.

use serde::Serialize;

#[derive(Clone, Copy, Default, Serialize)]
pub enum Language {
    #[default]
    Rust,
    #[serde(rename = "WGSL")]
    Wgsl,
    Glsl,
}

/// What only one language has outside its comments, the surest first.
const SIGNS: [(&str, Language); 7] = [
    ("#[", Language::Rust),
    ("use laneguard", Language::Rust),
    ("@compute", Language::Wgsl),
    ("#version", Language::Glsl),
    ("local_size_x", Language::Glsl),
    ("@", Language::Wgsl),
    ("var<", Language::Wgsl),
];

impl Language {
    pub fn of(source: &str) -> Self {
        let code = || source.lines().filter_map(|line| line.split("//").next());
        let sign = SIGNS.iter().find(|(sign, _)| code().any(|line| line.contains(sign)));
        sign.map_or(Self::Rust, |&(_, language)| language)
    }
}
