"""The book's mdBook preprocessor: adds the lints and the live parts, tidies listings, and draws figures."""

import json
import re
import sys
import textwrap
from html import escape

sys.dont_write_bytecode = True

import figures
import lints
import live

FENCE = re.compile(r"^```(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
EXPECTED_MESSAGE = re.compile(r" *//~.*")
# The fence for items that the later kernels of its page use.
HELPERS = "rust,helpers"


def chapters(items):
    for item in items:
        if isinstance(item, dict) and "Chapter" in item:
            yield item["Chapter"]
            yield from chapters(item["Chapter"]["sub_items"])


def message(printed):
    """A compiler's whole message, with its first line in bold."""
    first, rest = escape(printed.rstrip() + "\n", quote=False).split("\n", 1)
    return f'<pre class="message"><samp><b>{first}</b>\n{rest}</samp></pre>'


def tidy(listing):
    return textwrap.dedent(EXPECTED_MESSAGE.sub("", listing)).rstrip()


def render(fence, path, pages):
    language, body = fence.groups()
    if language == "interleaving":
        return figures.interleaving(body)
    if language == "chart":
        page, _, heading = body.strip().partition("\n")
        return figures.chart(pages[page], heading)
    if language == "demo":
        return live.demo(body)
    if language == "playground":
        return live.playground(live.PRELUDE + tidy(body) + "\n")
    if language == "text" and body.startswith(("error", "warning")):
        return message(body)
    if language in ("rust", HELPERS):
        earlier = FENCE.findall(fence.string, 0, fence.start())
        helpers = "\n\n".join(tidy(listing) for kind, listing in earlier if kind == HELPERS)
        return f"```rust\n{tidy(body)}\n```" + live.link(path, tidy(body), helpers)
    return f"```{language}\n{tidy(body) if language in ('wgsl', 'glsl') else body.rstrip()}\n```"


def main():
    if sys.argv[1:2] == ["supports"]:
        return
    _, book = json.load(sys.stdin)
    lints.add_to(next(page for page in chapters(book["items"]) if page["path"] == lints.INDEX))
    pages = {chapter["path"]: chapter["content"] for chapter in chapters(book["items"])}
    for chapter in chapters(book["items"]):
        path = chapter["path"]
        chapter["content"] = FENCE.sub(lambda fence: render(fence, path, pages), pages[path])
    json.dump(book, sys.stdout)


if __name__ == "__main__":
    main()
