#!/usr/bin/env python3
"""Runs laneguard-check on the unpacked sources of public packages, and counts its verdicts.

A project's only addition is its laneguard.toml, which is the file of its name in this folder, if any.
"""

import argparse
import json
import os
import shutil
import subprocess
import tarfile
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
WORK = ROOT / "target" / "public-shaders"
CRATES = {
    "bevy": [f"bevy_{name}@0.20.1" for name in ("core_pipeline", "pbr", "render", "solari")],
    "web-rwkv": ["web-rwkv@0.10.20"],
    "vello_shaders": ["vello_shaders@0.12.1"],
    "bevy_hanabi": ["bevy_hanabi@0.19.0"],
    "wgebra": ["wgebra@0.2.0"],
    "wgpu_sort": ["wgpu_sort@0.1.0"],
}
NPM = {"babylonjs": "@babylonjs/core@9.37.1", "playcanvas": "playcanvas@2.24.3"}
OUTCOMES = ["proved", "unproven", "rejected", "not checked"]


def unpack(project: str, folder: Path) -> None:
    for crate in CRATES.get(project, []):
        # Unlike `cargo fetch`, this leaves a crate's dependencies alone.
        subprocess.run(["cargo", "info", "--quiet", crate], cwd=tempfile.gettempdir(), stdout=subprocess.DEVNULL, check=True)
        home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
        source = next(home.glob(f"registry/src/*/{crate.replace('@', '-')}"))
        shutil.copytree(source, folder / source.name)
    if project in NPM:
        archive = subprocess.check_output(["npm", "pack", "--silent", NPM[project]], cwd=folder, text=True).strip()
        with tarfile.open(folder / archive) as package:
            package.extractall(folder, filter="data")


def prepare(project: str) -> Path:
    folder = WORK / project
    if not folder.exists():
        WORK.mkdir(parents=True, exist_ok=True)
        partial = Path(tempfile.mkdtemp(dir=WORK))
        unpack(project, partial)
        partial.rename(folder)
    if (HERE / f"{project}.toml").exists():
        shutil.copyfile(HERE / f"{project}.toml", folder / "laneguard.toml")
    return folder


def build_checker() -> str:
    command = ["cargo", "build", "--release", "-p", "laneguard-check", "--features", "cli", "--message-format=json"]
    rows = map(json.loads, subprocess.check_output(command, cwd=ROOT, text=True).splitlines())
    return next(str(row["executable"]) for row in rows if row.get("executable"))


def describe(item: dict[str, Any]) -> str:
    place = f"{item['location']['file']}:{item['location']['line']}: " if item["location"] else ""
    return f"{place}[{item.get('lint', 'not checked')}] {item['message']}"


def measure(checker: str, project: str) -> tuple[list[str], set[str]]:
    """Returns a project's row of the table, and its errors."""
    folder, start = prepare(project), time.monotonic()
    done = subprocess.run([checker, "--format", "json", "."], cwd=folder, stdout=subprocess.PIPE, check=False)
    seconds = time.monotonic() - start
    files = json.loads(done.stdout)["files"]
    entries = [entry for file in files for entry in file["entry_points"]]
    failures = [failure for file in files for failure in file["errors"]]
    counts = Counter(entry["verdict"] for entry in entries)
    counts["not checked"] = sum(len(failure["entry_points"]) for failure in failures)
    errors = [finding for entry in entries for finding in entry["findings"] if finding["level"] == "error"]
    row = [project, counts.total(), *(counts[outcome] for outcome in OUTCOMES), f"{seconds:.1f}"]
    return list(map(str, row)), set(map(describe, errors + failures))


def main() -> None:
    projects = [*CRATES, *NPM]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "checker",
        nargs="?",
        default=os.environ.get("LANEGUARD_CHECK"),
        help="the command to measure (default: $LANEGUARD_CHECK, or a release build of this checkout)",
    )
    parser.add_argument("--project", action="append", choices=projects, help="measure only this one (repeatable)")
    arguments = parser.parse_args()
    checker = shutil.which(arguments.checker or build_checker())
    if not checker:
        parser.error(f"cannot run {arguments.checker}")
    results = [measure(os.path.abspath(checker), project) for project in arguments.project or projects]
    titles = ["project", "entry points", *OUTCOMES, "seconds"]
    for name, *cells in [titles, *(row for row, _ in results)]:
        print(name.ljust(14), *(cell.rjust(len(title)) for cell, title in zip(cells, titles[1:])), sep="  ")
    print("\nErrors:", *(error for _, errors in results for error in sorted(errors)), sep="\n  ")


if __name__ == "__main__":
    main()
