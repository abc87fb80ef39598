#!/usr/bin/env python3
"""Runs laneguard-check on the compute shaders of the crates in crates.toml, and counts its verdicts."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

sys.dont_write_bytecode = True  # Keeps __pycache__ out of the checkout.

from dialects import Config, assemble
from wesl import AssemblyError

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
WORK = ROOT / "target" / "public-shaders"
JINJA = "Jinja2==3.1.6"
TIMEOUT_SECONDS = 120
ENTRY_POINT = re.compile(r"^\s*@compute\b[\s\S]*?\bfn (\w+)", re.MULTILINE)
DEFAULTS: Config = {"flags": [], "macros": {}, "constants": {}, "context": {}, "modules": {}}
VERDICTS = {"proved": "proved", "unproven": "warned", "rejected": "rejected"}
OUTCOMES = [*VERDICTS.values(), "not assembled", "no verdict"]


@dataclass
class Shader:
    """One entry point in one configuration."""

    origin: tuple[Path, str]
    file: Path
    outcome: str = ""
    reason: str = ""
    errors: list[str] = field(default_factory=list)


def fetch(name: str, version: str) -> Path:
    """Unpacks a crate. Unlike `cargo fetch`, `cargo info` leaves its dependencies alone."""
    folder = WORK / "crates" / f"{name}-{version}"
    if not folder.exists():
        command = ["cargo", "info", "--quiet", f"{name}@{version}"]
        subprocess.run(command, cwd=tempfile.gettempdir(), stdout=subprocess.DEVNULL, check=True)
        home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
        unpacked = next(home.glob(f"registry/src/*/{folder.name}"))
        shutil.copytree(unpacked, WORK / "partial" / folder.name, dirs_exist_ok=True)
        folder.parent.mkdir(exist_ok=True)
        (WORK / "partial" / folder.name).rename(folder)
    return folder


def install_jinja() -> None:
    folder = WORK / JINJA.replace("==", "-")
    if not folder.exists():
        subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "--target", folder, JINJA], check=True)
    sys.path.insert(0, str(folder))


def build_checker() -> str:
    command = ["cargo", "build", "--release", "-p", "laneguard-check", "--features", "cli", "--message-format=json"]
    rows = map(json.loads, subprocess.check_output(command, cwd=ROOT, text=True).splitlines())
    return next(str(row["executable"]) for row in rows if row.get("executable"))


def merge(*layers: Config) -> Config:
    """Joins lists and tables. Of other values, the last wins."""
    merged: Config = {}
    for key, value in (pair for layer in layers for pair in layer.items()):
        if key in merged and isinstance(value, list | dict):
            value = merged[key] + value if isinstance(value, list) else merged[key] | value
        merged[key] = value
    return merged


def configurations(crate: Config, file: Path, entry_point: str) -> Iterator[tuple[str, Config]]:
    """Yields each variant's name and settings."""
    rules = [
        rule
        for rule in crate.get("rules", [])
        if any(file.with_suffix("").match(pattern) for pattern in rule["files"])
        and entry_point in rule.get("entry_points", [entry_point])
    ]
    config = merge(DEFAULTS, crate, *rules)
    for name, variant in config.get("variants", {"": {}}).items():
        yield name, merge(config, variant)


def assemble_crate(name: str, crate: Config) -> Iterator[Shader]:
    folder = fetch(name, crate["version"])
    for library, version in crate.get("libraries", {}).items():
        fetch(library, version)
    output = WORK / "assembled" / name
    shutil.rmtree(output, ignore_errors=True)
    output.mkdir(parents=True)
    for file in sorted([*folder.rglob("*.wgsl"), *folder.rglob("*.wesl")]):
        path = file.relative_to(folder).with_suffix("")
        stem = [part for part in path.parts if part not in ("src", "shader", "shaders", "templates")]
        for entry_point in ENTRY_POINT.findall(file.read_text()):
            for variant, config in configurations(crate, path, entry_point):
                words = [*stem, "" if entry_point in ("main", file.stem) else entry_point, variant]
                shader = Shader((path, entry_point), output / f"{'-'.join(filter(None, words))}.wgsl")
                try:
                    shader.file.write_text(assemble(file, entry_point, config, folder))
                except AssemblyError as error:
                    shader.outcome, shader.reason = "not assembled", str(error)
                yield shader


def check(checker: str, shader: Shader) -> None:
    try:
        command = [checker, "--format", "json", str(shader.file)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False)
    except subprocess.TimeoutExpired:
        shader.outcome, shader.reason = "no verdict", f"still running after {TIMEOUT_SECONDS} s"
        return
    if done.returncode not in (0, 1, 2) or not done.stdout:
        shader.outcome, shader.reason = "no verdict", f"exit status {done.returncode}: {done.stderr.strip()}"
        return
    [report] = json.loads(done.stdout)["files"]
    if report["error"]:
        shader.outcome, shader.reason = "not assembled", f"invalid WGSL at {describe(shader, report['error'])}"
        return
    [entry_point] = report["entry_points"]
    shader.outcome = VERDICTS[entry_point["verdict"]]
    errors = (finding for finding in entry_point["findings"] if finding["level"] == "error")
    shader.errors = [f"{error['lint']}: {describe(shader, error)}" for error in errors]


def label(shader: Shader) -> str:
    return f"{shader.file.parent.name}/{shader.file.name}"


def describe(shader: Shader, finding: Config) -> str:
    line = f":{finding['location']['line']}" if finding["location"] else ""
    return f"{label(shader)}{line}: {finding['message']}"


def print_report(crates: dict[str, list[Shader]]) -> None:
    everything = [shader for shaders in crates.values() for shader in shaders]
    rows = [["crate", "entry points", "variants", *OUTCOMES]]
    for name, shaders in [*crates.items(), ("total", everything)]:
        counts = Counter(shader.outcome for shader in shaders)
        entry_points = {(shader.file.parent, shader.origin) for shader in shaders}
        rows.append([name, *map(str, [len(entry_points), len(shaders), *(counts[outcome] for outcome in OUTCOMES)])])
    width = max(len(row[0]) for row in rows)
    for name, *cells in rows:
        print(name.ljust(width), *(cell.rjust(len(title)) for cell, title in zip(cells, rows[0][1:])), sep="  ")
    sections = {
        "Errors": [error for shader in everything for error in shader.errors],
        "Not checked": [f"{label(shader)}: {shader.reason}" for shader in everything if shader.reason],
    }
    for title, lines in sections.items():
        if lines:
            print(f"\n{title}:", *lines, sep="\n  ")
    print(f"\nThe files are in {(WORK / 'assembled').relative_to(ROOT)}.")


def main() -> None:
    crates = tomllib.loads((HERE / "crates.toml").read_text())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "checker",
        nargs="?",
        default=os.environ.get("LANEGUARD_CHECK"),
        help="the command to measure (default: $LANEGUARD_CHECK, or a release build of this checkout)",
    )
    parser.add_argument("--crate", action="append", choices=crates, help="measure only this crate (repeatable)")
    arguments = parser.parse_args()
    checker = arguments.checker or build_checker()
    if not shutil.which(checker):
        parser.error(f"cannot run {checker}")
    install_jinja()
    results = {
        f"{name} {crates[name]['version']}": list(assemble_crate(name, crates[name]))
        for name in arguments.crate or crates
    }
    for shaders in results.values():
        for shader in shaders:
            if not shader.outcome:
                check(checker, shader)
    print_report(results)


if __name__ == "__main__":
    main()
