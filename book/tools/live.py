"""The markup of the book's live parts: the playground, links into it, and the tutorials' buttons."""

import base64
import re
import textwrap
import zlib
from html import escape

PRELUDE = "use laneguard::prelude::*;\n\n"
# The listings of other pages are often fragments.
LINKED_PAGES = ("introduction.md", "start/", "tutorials/", "lints/")


def on_one_line(markup: str) -> str:
    """Markdown would end a block of HTML at an empty line."""
    return re.sub(r"\n *", "", markup)


def link(path: str, listing: str, helpers: str) -> str:
    """What goes under a Rust listing. `helpers` are the items that must share a module with it."""
    if "#[kernel" not in listing or not path.startswith(LINKED_PAGES):
        return ""
    source = listing if "laneguard::prelude" in listing else PRELUDE + listing
    if helpers:
        items = textwrap.indent(f"{PRELUDE}{helpers}\n\n{listing}", "    ")
        source = f"{PRELUDE}#[gpu]\nmod kernels {{\n{items}\n}}"
    # src/live/link.js reads this.
    code = base64.urlsafe_b64encode(zlib.compress(f"{source}\n".encode())).decode().rstrip("=")
    address = f"{'../' * path.count('/')}playground.html#v1={code}"
    return f'\n\n<p class="open-listing needs-scripts"><a href="{address}">Open in the playground</a></p>'


def playground(source: str) -> str:
    text = escape(source).replace("\n", "&#10;")
    return on_one_line(f"""
        <form class="live">
          <noscript><p>The playground needs scripts. <code>cargo check</code> gives the same findings.</p></noscript>
          <div class="controls needs-scripts">
            <button type="submit">Check</button>
            <button type="button" name="share">Copy a link</button>
          </div>
          <div class="panes">
            <div>
              <div class="editor">
                <div class="copy" aria-hidden="true"></div>
                <textarea name="source" aria-label="Rust or WGSL to check" rows="{source.count(chr(10)) + 1}" spellcheck="false" autocapitalize="off" autocorrect="off">{text}</textarea>
              </div>
              <p role="status" class="needs-scripts">Press Check, or start typing. The first check downloads the compiler.</p>
              <ul class="findings" aria-label="Findings"></ul>
            </div>
            <section class="products" aria-label="Shaders and verdicts" tabindex="0"></section>
          </div>
        </form>""")


def demo(fence: str) -> str:
    """The fence's first line names one of book/demos, and the rest says what the kernels are given."""
    name, _, description = fence.strip().partition("\n")
    description = re.sub(r"`(.+?)`", r"<code>\1</code>", escape(description.replace("\n", " ")))
    return on_one_line(f"""
        <form class="live needs-scripts" data-demo="{escape(name)}">
          <p>{description}</p>
          <div class="controls">
            <button type="submit">Run both kernels</button>
            <label>on <select name="device">
              <option value="simulator">the simulator</option>
              <option value="gpu">your GPU</option>
            </select></label>
            <label>Simulator's seed <input name="seed" type="number" value="1" min="0" max="999999" required></label>
          </div>
          <p role="status"></p>
          <div class="outcomes" aria-live="polite"></div>
        </form>""")
