"""Makes the table of lints, and a page for each, from the checker's own table and pages."""

import re
from pathlib import Path

CHECKER = Path(__file__).resolve().parents[2] / "macros/check"
INDEX = "lints/index.md"
PLACEHOLDER = "<!-- the table of lints -->"
ROW = re.compile(r'/// (?P<summary>.+)\.\s+\w+\("(?P<name>\w+)", (?P<level>\w+),')
LEVELS = {"Deny": "error", "Warn": "warning"}


def add_to(index: dict) -> None:
    rows = ROW.finditer((CHECKER / "src/lints/mod.rs").read_text("utf-8"))
    lints = sorted(rows, key=lambda lint: (lint["level"], lint["name"]))
    pages = {page.stem: page.read_text("utf-8") for page in (CHECKER / "lints").glob("*.md")}
    if unmatched := pages.keys() ^ {lint["name"] for lint in lints}:
        raise SystemExit(f"these lints lack a page or a row in the table: {sorted(unmatched)}")
    if PLACEHOLDER not in index["content"]:
        raise SystemExit(f"{INDEX} lacks `{PLACEHOLDER}`")

    table = ["| Lint | Level | The mistake |", "|---|---|---|"]
    table += [
        f"| [`{lint['name']}`]({lint['name']}.md) | {LEVELS[lint['level']]} | {lint['summary']} |"
        for lint in lints
    ]
    index["content"] = index["content"].replace(PLACEHOLDER, "\n".join(table))
    for position, name in enumerate(sorted(pages), start=1):
        chapter = {
            "name": name,
            "content": pages[name],
            "number": [*index["number"], position],
            "sub_items": [],
            "path": f"lints/{name}.md",
            "source_path": None,
            "parent_names": [*index["parent_names"], index["name"]],
        }
        index["sub_items"].append({"Chapter": chapter})
