"""Fails on a broken include in the book's source, or a broken link in its built pages.

mdBook only logs a missing file, and says nothing of a missing anchor or link. Links to other sites
are not followed, so that this needs no network.
"""

import re
import sys
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

BOOK = Path(__file__).resolve().parent.parent
SOURCE, BUILT = BOOK / "src", BOOK / "book"


def source_faults():
    listed = re.findall(r"\]\((.+?)\)", (SOURCE / "SUMMARY.md").read_text("utf-8"))
    for page in sorted(SOURCE.rglob("*.md")):
        name = page.relative_to(SOURCE).as_posix()
        if name not in [*listed, "SUMMARY.md"]:
            yield f"{name}: not in SUMMARY.md"
        for include in re.findall(r"\{\{#include +(\S+) *\}\}", page.read_text("utf-8")):
            path, _, anchor = include.partition(":")
            file = page.parent / path
            contents = file.read_text("utf-8") if file.is_file() else ""
            marked = rf"ANCHOR: {anchor}\n.*\S.*ANCHOR_END: {anchor}\n"
            if not contents.strip():
                yield f"{name}: {path} is missing or empty"
            elif anchor and not re.search(marked, contents, re.DOTALL):
                yield f"{name}: {path} has no anchor `{anchor}`"


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.ids, self.links, self.html = set(), [], file.read_text("utf-8")
        self.feed(self.html)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.ids.add(attributes.get("id"))
        if tag != "base":
            self.links += [attributes[name] for name in ("href", "src") if attributes.get(name)]


def built_faults():
    pages = {file: Page(file) for file in sorted(BUILT.rglob("*.html"))}
    if not pages:
        yield "the book is not built"
    for file, page in pages.items():
        name = file.relative_to(BUILT)
        for leftover in ("{{#", "//~", "// ANCHOR"):
            if leftover in page.html:
                yield f"{name}: shows `{leftover}`"
        for link in page.links:
            url = urlsplit(link)
            if url.scheme or url.netloc:
                continue
            target = (file.parent / unquote(url.path)).resolve() if url.path else file
            if not (target.is_file() and target.is_relative_to(BUILT)):
                yield f"{name}: {link} is not in the book"
            elif url.fragment.startswith("v1=") and target.stem in ("playground", "print"):
                continue
            elif url.fragment and target in pages and unquote(url.fragment) not in pages[target].ids:
                yield f"{name}: {link} names no heading"


if __name__ == "__main__":
    sys.exit("\n".join([*source_faults(), *built_faults()]) or 0)
