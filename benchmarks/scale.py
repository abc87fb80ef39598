#!/usr/bin/env python3
"""Measures how the macros grow with their input, in Cargo's default dev profile.

Each kind of program is built at two sizes, ten times apart, and the kernels are then launched once.
"""

import importlib
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

compile_time = importlib.import_module("compile-time")


def kernel(items: str, body: str) -> str:
    """A program that compares `body`, a function of `x`, with the host, and prints its shader's size."""
    return f"""#[laneguard::gpu] mod subject {{
        use laneguard::prelude::*;
        {items}
        pub fn f(mut x: u32) -> u32 {{ {body} }}
        #[kernel(workgroup_size = 64)]
        pub fn run(t: Thread, values: &mut [u32]) {{ values[t.global_index()] = f(values[t.global_index()]); }}
    }}
    fn main() -> Result<(), laneguard::Error> {{
        let (gpu, inputs) = (laneguard::Gpu::new()?, std::array::from_fn::<u32, 64, _>(|i| i as u32 * 1021));
        let mut values = gpu.upload(&inputs)?;
        subject::run(gpu.threads(64), &mut values)?;
        assert_eq!(values.read()?, inputs.map(subject::f));
        println!("{{}}", subject::run::WGSL.len());
        Ok(())
    }}"""


NOISE = """
    fn hash(x: i32, y: i32, z: i32) -> u32 {
        let h = (x as u32).wrapping_mul(0x8da6b343) ^ (y as u32).wrapping_mul(0xd8163841) ^ (z as u32).wrapping_mul(0xcb1ab31f);
        (h ^ h >> 15).wrapping_mul(0x2c1b3c6d) >> 28
    }
    fn slope(h: u32, x: f32, y: f32, z: f32) -> f32 {
        let (u, v) = (if h < 8 { x } else { y }, if h < 4 { y } else { z });
        (if h & 1 == 0 { u } else { -u }) + if h & 2 == 0 { v } else { -v }
    }
    fn noise(p: [f32; 3]) -> f32 {
        let ([i, j, k], [x, y, z]) = (p.map(|c| c.floor() as i32), p.map(|c| c - c.floor()));
        let corner = |a: i32, b: i32, c: i32| slope(hash(i + a, j + b, k + c), x - a as f32, y - b as f32, z - c as f32);
        let mix = |a: f32, b: f32, t: f32| a + (b - a) * t * t * (3.0 - 2.0 * t);
        let edge = |b: i32, c: i32| mix(corner(0, b, c), corner(1, b, c), x);
        mix(mix(edge(0, 0), edge(1, 0), y), mix(edge(0, 1), edge(1, 1), y), z)
    }"""


def noise(calls: int) -> str:
    """Positions are halves, so that no result depends on rounding."""
    step = "x = (x + (noise([(x % 64) as f32 * 0.5, {0}.5, 0.5]) * 16.0 + 64.0) as u32) % 9973;"
    return kernel(NOISE, "".join(map(step.format, range(calls))) + "x")


def materials(count: int) -> str:
    arms = "".join(f"{i} => noise([{i}.5, (x % 8) as f32, 1.5]) + {i}.0," for i in range(count))
    return kernel(NOISE, f"x %= 601; (match x {{ {arms} _ => 0.0 }} * 16.0 + 64.0) as u32")


def compressions(count: int) -> str:
    """BLAKE3's rounds."""
    lanes = [(i, 4 + (i + s) % 4, 8 + (i + 2 * s) % 4, 12 + (i + 3 * s) % 4) for s in (0, 1) for i in range(4)]
    mixes = "".join(f"g(v, {a}, {b}, {c}, {d}, m[{2 * i}], m[{2 * i + 1}]);" for i, (a, b, c, d) in enumerate(lanes))
    half = "v[a] = v[a].wrapping_add(v[b]).wrapping_add({}); v[d] = (v[d] ^ v[a]).rotate_right({});"
    half += "v[c] = v[c].wrapping_add(v[d]); v[b] = (v[b] ^ v[c]).rotate_right({});"
    items = f"""
        fn g(v: &mut [u32; 16], a: usize, b: usize, c: usize, d: usize, x: u32, y: u32) {{
            {half.format("x", 16, 12)} {half.format("y", 8, 7)}
        }}
        fn round(v: &mut [u32; 16], m: &mut [u32; 16]) {{
            {mixes}
            *m = [2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8].map(|i| m[i]);
        }}
        fn compress(mut v: [u32; 16], mut m: [u32; 16]) -> [u32; 16] {{ {"round(&mut v, &mut m);" * 7} v }}"""
    calls = "".join(f"v = compress(v, [x ^ {i}; 16]); x = v[3];" for i in range(count))
    return kernel(items, f"let mut v = [x; 16]; {calls} v[0] ^ x")


def table(entries: int) -> str:
    fill = f"let (mut t, mut i) = ([0; {entries}], 0); while i < {entries} {{ t[i] = (i as u32).wrapping_mul(0x9e3779b9); i += 1; }} t"
    return kernel(f"const TABLE: [u32; {entries}] = {{ {fill} }};", f"x %= {entries}; TABLE[x as usize]")


def library(functions: int) -> str:
    body = "let mut s = x; for j in 0..4 {{ s = s.rotate_left(5).wrapping_mul({0}) ^ j }} s.abs_diff(x)"
    items = "".join(f"pub fn mix{i}(x: u32) -> u32 {{ {body.format(2 * i + 1)} }}\n" for i in range(functions))
    return f"#[laneguard::gpu] pub mod common {{ {items} }} fn main() {{}}"


def importers(count: int) -> str:
    module = """#[laneguard::gpu] pub mod m{0} {{
        use laneguard::prelude::*;
        #[kernel(workgroup_size = 64)]
        pub fn run(t: Thread, v: &mut [u32]) {{ v[t.global_index()] = mix{0}(v[t.global_index()]); }}
        use super::common::mix{0};
    }}"""
    return library(100) + "".join(map(module.format, range(count)))


PROGRAMS: list[tuple[str, Callable[[int], str], int]] = [
    ("calls of gradient noise", noise, 500),
    ("materials in a match", materials, 500),
    ("BLAKE3 compressions", compressions, 100),
    ("entries in a table", table, 65_536),
    ("public functions", library, 2000),
    ("modules that import a library", importers, 100),
]


def main() -> None:
    flags = [*compile_time.externs(), "-Awarnings"]
    for name, make, largest in PROGRAMS:
        for size in (largest // 10, largest):
            with tempfile.TemporaryDirectory() as scratch:
                source, own = Path(scratch) / "scale.rs", [*flags, f"--out-dir={scratch}"]
                first = compile_time.rebuild_seconds(source, own, make(size))
                again = compile_time.rebuild_seconds(source, own, make(size) + "\nconst EDIT: u32 = 1;")
                line = f"{size} {name}: built in {first:.1f} s, after a host edit in {again:.1f} s"
                started = time.perf_counter()
                try:
                    output = subprocess.check_output(source.with_suffix(""), text=True, timeout=30).strip()
                    line += output and f", {int(output) // 1000} kB of WGSL, launched in {time.perf_counter() - started:.1f} s"
                except subprocess.TimeoutExpired:
                    line += ", not launched in 30 s"
                print(line, flush=True)


main()
