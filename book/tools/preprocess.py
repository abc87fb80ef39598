"""The book's mdBook preprocessor: tidies included listings, and draws the figures."""

import json
import re
import sys
import textwrap

sys.dont_write_bytecode = True

import figures

FENCE = re.compile(r"^```(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
EXPECTED_MESSAGE = re.compile(r" *//~.*")


def chapters(items):
    for item in items:
        if isinstance(item, dict) and "Chapter" in item:
            yield item["Chapter"]
            yield from chapters(item["Chapter"]["sub_items"])


def render(fence, pages):
    language, body = fence.groups()
    if language == "interleaving":
        return figures.interleaving(body)
    if language == "chart":
        page, _, rows = body.strip().partition("\n")
        return figures.chart(pages[page], rows)
    if language == "rust":
        body = textwrap.dedent(EXPECTED_MESSAGE.sub("", body))
    return f"```{language}\n{body.rstrip()}\n```"


def main():
    if sys.argv[1:2] == ["supports"]:
        return
    _, book = json.load(sys.stdin)
    pages = {chapter["path"]: chapter["content"] for chapter in chapters(book["items"])}
    for chapter in chapters(book["items"]):
        chapter["content"] = FENCE.sub(lambda fence: render(fence, pages), chapter["content"])
    json.dump(book, sys.stdout)


if __name__ == "__main__":
    main()
