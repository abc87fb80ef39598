"""Draws figures as inline SVG, in the classes of theme/book.css."""

import re
from html import escape

WIDTH = 720


def figure(height, description, shapes):
    start = f'<svg viewBox="0 0 {WIDTH} {height}" role="img" aria-label="{escape(description)}">'
    return f'<figure>\n{start}{"".join(shapes)}</svg>\n</figure>'


def text(x, y, words, style=""):
    return f'<text x="{x:g}" y="{y:g}" class="{style}">{escape(words)}</text>'


def box(x, y, width, height, style=""):
    return f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" class="{style}"/>'


def arrow(start, end, y, style):
    back = -6 if end > start else 6
    return f'<path d="M{start} {y}H{end}m{back} -4l{-back} 4l{back} 4" class="{style}"/>'


def cells(row):
    return [cell.strip() for cell in row.strip().strip("|").split("|")]


def interleaving(source):
    """Two threads and the memory between them, with time running down.

    Each line is `thread | memory | thread`, and the first has the headings. A step starts with
    `<` if it reads, `>` if it writes and `=` if it does both. A line that starts with `!` is
    where it goes wrong.
    """
    headings, *rows = source.strip("\n").splitlines()
    shapes = [text(x, 14, name, "heading") for x, name in zip((150, 360, 570), cells(headings))]
    told = []
    for index, row in enumerate(rows):
        y, wrong = 50 + 36 * index, "bad" if row.startswith("!") else ""
        left, memory, right = (cell.strip() for cell in row.lstrip("!").split("|"))
        shapes += [box(300, y - 14, 120, 28, wrong), text(360, y, memory, f"code {wrong}")]
        for step, x, near, far, column in ((left, 30, 272, 298, 0), (right, 450, 448, 422, 2)):
            if not step:
                continue
            style, words = wrong or "good", step.lstrip("<>= ")
            shapes += [box(x, y - 14, 240, 28, style), text(x + 120, y, words, f"code {wrong}")]
            shapes += [arrow(far, near, y, style)] * (step[0] in "<=")
            shapes += [arrow(near, far, y, style)] * (step[0] in ">=")
            told.append(f"{cells(headings)[column]}: {words}")
    height = 36 + 36 * len(rows)
    shapes += [text(15, 14, "time"), f'<path d="M15 36V{height - 8}m-4 -6l4 6l4 -6"/>']
    return figure(height, ". ".join(told), shapes)


def table_under(heading, page):
    """The headings and the rows of the first table after a line of a Markdown page."""
    table = re.search(r"(?:^\|.*\n?)+", page.partition(heading)[2], re.MULTILINE)
    if not table:
        raise SystemExit(f"no table to chart under {heading}")
    headings, _, *rows = (cells(row.replace("`", "")) for row in table[0].splitlines())
    return [name.split(",")[0] for name in headings], rows


def chart(page, heading):
    """Bars for the times in one table of a benchmark page, as multiples of CUB's."""
    series = (("Laneguard", "good"), ("CubeCL", "peer"))
    headings, rows = table_under(heading, page)
    groups = []
    for row in rows:
        time = {name: cell.replace(",", "") for name, cell in zip(headings, row)}
        cub = float(time["CUB"])
        bars = [(name, style, float(time[name]) / cub) for name, style in series if time[name]]
        groups.append((row[0].split(",")[0], bars))

    left, y, shapes, told = 170, 30, [], []
    longest = max(1, *(ratio for _, bars in groups for *_, ratio in bars))
    scale = (WIDTH - left - 130) / longest
    for operation, bars in groups:
        shapes.append(text(left - 10, y + 8 * len(bars), operation, "code end"))
        for name, style, ratio in bars:
            length, label = scale * ratio, f"{ratio:.2f}"
            shapes.append(box(left, y + 1, length, 14, f"bar {style}"))
            shapes.append(text(left + scale * longest + 12, y + 8, label, f"code start {style}"))
            told.append(f"{operation}, {name}: {ratio:.2f}")
            y += 16
        y += 8
    shapes += [f'<path d="M{left + scale:g} 24V{y}" class="dashed"/>', text(left + scale, 12, "CUB")]
    for index, (name, style) in enumerate(series):
        x = left + 130 * index
        shapes += [box(x, y + 9, 14, 14, f"bar {style}"), text(x + 20, y + 16, name, "start")]
    return figure(y + 30, "Time over CUB's. " + ". ".join(told), shapes)
