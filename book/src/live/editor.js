// A text area over an invisible copy of its text. The copy carries the line numbers and the underlines.

import { element } from "./dom.js";

export const MOST_CHARACTERS = 500_000;
export const MOST_LINES = 10_000;

export class Editor {
  constructor(area, onChange) {
    [this.area, this.copy] = [area, area.previousElementSibling];
    area.addEventListener("keydown", (event) => this.#keepIndent(event));
    area.addEventListener("input", () => {
      this.text = area.value;
      onChange();
    });
    this.underline([]);
  }

  get text() {
    return this.area.value;
  }

  set text(text) {
    // The checker's columns do not count a byte order mark.
    if (text !== this.text || text.startsWith("\uFEFF")) this.area.value = text.replace(/^\uFEFF/, "");
    this.underline([]);
  }

  get isTooLong() {
    return this.text.length > MOST_CHARACTERS || this.text.split("\n").length > MOST_LINES;
  }

  /** Each mark has a `location` and a `kind`. Where several overlap, the first shows. */
  underline(marks) {
    const lines = this.isTooLong ? [] : this.text.split("\n");
    const drawn = lines.map((text, index) => {
      const own = marks.filter(({ location }) => location.line <= index + 1 && index < location.end_line);
      return element("div", {}, own.length > 0 ? underlined(text, index + 1, own) : text);
    });
    this.copy.replaceChildren(...drawn);
  }

  select({ line, column, end_line, end_column }) {
    const lines = this.text.split("\n");
    const offset = (line, column) =>
      [...lines.slice(0, line - 1), [...(lines[line - 1] ?? "")].slice(0, column - 1).join("")].join("\n").length;
    this.area.focus({ preventScroll: true });
    this.area.setSelectionRange(offset(line, column), offset(end_line, end_column));
    this.copy.children[line - 1]?.scrollIntoView({ block: "center" });
  }

  #keepIndent(event) {
    if (event.key !== "Enter" || event.isComposing) return;
    const before = this.text.slice(0, this.area.selectionStart);
    const indent = before.slice(before.lastIndexOf("\n") + 1).match(/^[ \t]*/)[0];
    // Only this way to insert text can be undone.
    if (document.execCommand("insertText", false, `\n${indent}`)) event.preventDefault();
  }
}

function underlined(text, line, marks) {
  const characters = [...text];
  const ranges = marks.map(({ location, kind }) => {
    const start = location.line === line ? location.column - 1 : text.search(/\S|$/);
    const end = location.end_line === line ? location.end_column - 1 : characters.length;
    return { kind, start, end: Math.max(end, start + 1) };
  });
  const cuts = [...new Set([0, ...ranges.flatMap(({ start, end }) => [start, end])])].sort((a, b) => a - b);
  return cuts.map((cut, index) => {
    const piece = characters.slice(cut, cuts[index + 1]).join("");
    const range = ranges.find(({ start, end }) => start <= cut && cut < end);
    return range ? element("u", { className: `as-${range.kind}` }, piece) : piece;
  });
}
