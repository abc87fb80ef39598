#!/usr/bin/env python3
"""Measures the macros in Cargo's default dev profile, where they run unoptimised."""

import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ROUNDS = 5
TIMING = re.compile(r"laneguard: ([\d.]+) ms for (\d+): (.*)")


def externs() -> list[str]:
    """Builds the examples, and returns the flags that give rustc their dependencies."""
    command = ["cargo", "build", "--quiet", "--examples", "--message-format=json"]
    rows = map(json.loads, subprocess.check_output(command, cwd=ROOT, text=True).splitlines())
    libraries = {
        row["target"]["name"]: Path(name)
        for row in rows
        for name in row.get("filenames", [])
        if name.endswith(".rlib") and row["target"]["name"] in ("laneguard", "bytemuck", "image", "png")
    }
    folder = libraries["bytemuck"].parent
    return [f"-Ldependency={folder}", *(f"--extern={name}={path}" for name, path in libraries.items())]


def rustc(source: Path, flags: list[str]) -> str:
    environment = {**os.environ, "LANEGUARD_TIMINGS": "1"}
    done = subprocess.run(["rustc", "--edition=2024", source, *flags], env=environment, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stderr


def kernel_times(source: Path, flags: list[str]) -> list[tuple[float, str]]:
    """Milliseconds for each kernel, at best. Those of one module share its time equally."""
    rounds = [TIMING.findall(rustc(source, [*flags, "--emit=metadata"])) for _ in range(ROUNDS)]
    times = []
    for tries in zip(*rounds):
        count, names = int(tries[0][1]), tries[0][2]
        times += [(min(float(each[0]) for each in tries) / count, names)] * count
    return times


def program(steps: int, kernel_number: int = 1, host_number: int = 1) -> str:
    """A kernel of `steps` exchanges through shared memory, and a host that launches it."""
    step = """
        tile[lane] = x;
        t.barrier();
        if lane >= {0} {{ x = x.wrapping_mul(3) ^ tile[lane - {0}]; }}
        t.barrier();"""
    body = "".join(step.format(1 + index % 63) for index in range(steps))
    return f"""use laneguard::prelude::*;
    #[kernel(workgroup_size = 64)]
    fn mix(t: Thread, values: &mut [u32]) {{
        #[shared] let mut tile: [u32; 64];
        let (i, lane) = (t.global_index(), t.local_index());
        let mut x = values[i] + {kernel_number};{body}
        values[i] = x;
    }}
    fn main() -> Result<(), laneguard::Error> {{
        let gpu = Gpu::new()?;
        mix(gpu.workgroups({host_number}), &mut gpu.zeroed(4096)?)
    }}"""


def rebuild_seconds(source: Path, flags: list[str], text: str) -> float:
    source.write_text(text)
    started = time.perf_counter()
    rustc(source, [*flags, f"-Cincremental={source.parent}/incremental"])
    return time.perf_counter() - started


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        flags, source = [*externs(), f"--out-dir={scratch}"], Path(scratch) / "small.rs"
        examples = [path for path in sorted((ROOT / "examples").glob("*.rs")) if "fn main(" in path.read_text()]
        times = sorted(each for example in examples for each in kernel_times(example, flags))
        median = statistics.median(milliseconds for milliseconds, _ in times)
        print(f"{len(times)} example kernels: median {median:.0f} ms, worst {times[-1][0]:.0f} ms ({times[-1][1]})")

        lengths = []
        for steps in (10, 100):
            source.write_text(program(steps))
            lengths.append(kernel_times(source, flags)[0][0])
        print(f"ten times the length: {lengths[1]:.0f} ms / {lengths[0]:.0f} ms = {lengths[1] / lengths[0]:.1f}")

        rebuild_seconds(source, flags, program(3))
        kernel, host = [], []
        for edit in range(2, 2 + ROUNDS):
            kernel.append(rebuild_seconds(source, flags, program(3, edit, edit - 1)))
            host.append(rebuild_seconds(source, flags, program(3, edit, edit)))
        print(f"rebuild after a kernel edit / a host edit: {min(kernel):.2f} s / {min(host):.2f} s = {min(kernel) / min(host):.2f}")


if __name__ == "__main__":
    main()
