"""The book's mdBook preprocessor: adds the lints, tidies listings, and draws the figures."""

import json
import re
import sys
import textwrap
from html import escape

sys.dont_write_bytecode = True

import figures
import lints

FENCE = re.compile(r"^```(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
EXPECTED_MESSAGE = re.compile(r" *//~.*")


def chapters(items):
    for item in items:
        if isinstance(item, dict) and "Chapter" in item:
            yield item["Chapter"]
            yield from chapters(item["Chapter"]["sub_items"])


def message(printed):
    """A compiler's whole message, with its first line in bold."""
    first, rest = escape(printed.rstrip() + "\n", quote=False).split("\n", 1)
    return f'<pre class="message"><samp><b>{first}</b>\n{rest}</samp></pre>'


def render(fence, pages):
    language, body = fence.groups()
    if language == "interleaving":
        return figures.interleaving(body)
    if language == "chart":
        page, _, heading = body.strip().partition("\n")
        return figures.chart(pages[page], heading)
    if language == "text" and body.startswith(("error", "warning")):
        return message(body)
    if language in ("rust", "wgsl", "glsl"):
        body = textwrap.dedent(EXPECTED_MESSAGE.sub("", body))
    return f"```{language}\n{body.rstrip()}\n```"


def main():
    if sys.argv[1:2] == ["supports"]:
        return
    _, book = json.load(sys.stdin)
    lints.add_to(next(page for page in chapters(book["items"]) if page["path"] == lints.INDEX))
    pages = {chapter["path"]: chapter["content"] for chapter in chapters(book["items"])}
    for chapter in chapters(book["items"]):
        chapter["content"] = FENCE.sub(lambda fence: render(fence, pages), chapter["content"])
    json.dump(book, sys.stdout)


if __name__ == "__main__":
    main()
