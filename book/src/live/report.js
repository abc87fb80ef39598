// Draws a report of book/playground.

import { element, prose } from "./dom.js";

/** A mistake that is repeated all through a long text should not freeze the page. */
const MOST_FINDINGS = 100;

export function summary({ language, findings }) {
  const counts = ["error", "warning"].flatMap((level) => {
    const count = findings.filter((finding) => finding.level === level).length;
    return count > 0 ? `${count} ${level}${count > 1 ? "s" : ""}` : [];
  });
  const shown = findings.length > MOST_FINDINGS ? `, of which the first ${MOST_FINDINGS} are shown` : "";
  return `Checked as ${language}: ${counts.join(" and ") || "no errors or warnings"}${shown}.`;
}

/** What to underline, the gravest first. */
export function marks({ findings }) {
  const shown = findings.slice(0, MOST_FINDINGS);
  const own = shown.map(({ location, level }) => ({ location, kind: level }));
  const related = shown.flatMap(({ related }) => related.map(({ location }) => ({ location, kind: "related" })));
  own.sort((a, b) => (b.kind === "error") - (a.kind === "error"));
  return [...own, ...related].filter((mark) => mark.location);
}

export function findings(report, select) {
  const place = (location, label) => {
    if (!location) return label && element("p", {}, prose(label));
    const button = { type: "button", className: "place", onclick: () => select(location) };
    const text = `line ${location.line}:${location.column}`;
    return element("p", {}, element("button", button, text), " ", label && prose(label));
  };
  return report.findings.slice(0, MOST_FINDINGS).map(({ level, lint, message, location, label, related, notes }) => {
    const page = lint && ["[", element("a", { href: new URL(`../lints/${lint}.html`, import.meta.url) }, lint), "] "];
    return element(
      "li",
      { className: `as-${level}` },
      element("p", { className: "headline" }, element("b", {}, `${level}: `), page, prose(message)),
      place(location, label),
      related.map((other) => place(other.location, other.label)),
      notes.map((note) => element("p", {}, prose(note))),
    );
  });
}

/** The shaders of kernels, or the verdicts on shaders. */
export function products({ language, shaders, entry_points }) {
  const heading = (name, rest) => element("p", { className: "headline" }, element("code", {}, name), rest);
  const ground = (text) => element("li", {}, prose(text));
  const parts = [
    ...shaders.flatMap(({ name, wgsl }) => [heading(name, " in WGSL"), element("pre", {}, wgsl)]),
    ...entry_points.flatMap(({ name, verdict, preconditions, assumptions }) => [
      heading(name, ` is ${verdict}.`),
      ...(verdict === "rejected"
        ? []
        : [element("p", {}, "The check assumes that:"), element("ul", {}, [...preconditions, ...assumptions].map(ground))]),
    ]),
  ];
  const none = language === "Rust" ? "A kernel gets a shader once it has no errors." : "No entry point was checked.";
  return parts.length > 0 ? parts : [element("p", {}, none)];
}
