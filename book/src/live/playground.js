// Checks the editor's text whenever it changes, and keeps that text in the page's address.

import { prose } from "./dom.js";
import { Editor, MOST_CHARACTERS, MOST_LINES } from "./editor.js";
import * as link from "./link.js";
import { call } from "./program.js";
import * as draw from "./report.js";

const TYPING_PAUSE_MS = 250;

export function start(form) {
  const [status, findings, products] = ["[role=status]", ".findings", ".products"].map((it) => form.querySelector(it));
  const say = (message) => status.replaceChildren(...prose(message));
  let [pause, latest] = [undefined, new AbortController()];

  const editor = new Editor(form.elements.source, () => {
    abandon();
    pause = setTimeout(() => Promise.all([check(), keepInAddress()]), TYPING_PAUSE_MS);
  });

  function abandon() {
    clearTimeout(pause);
    latest.abort();
    latest = new AbortController();
    form.ariaBusy = "true";
    return latest.signal;
  }

  function conclude(message, report) {
    editor.underline(report ? draw.marks(report) : []);
    findings.replaceChildren(...(report ? draw.findings(report, (place) => editor.select(place)) : []));
    products.replaceChildren(...(report ? draw.products(report) : []));
    say(message);
    form.ariaBusy = "false";
  }

  async function check() {
    const signal = abandon();
    if (editor.isTooLong) {
      const [lines, characters] = [MOST_LINES, MOST_CHARACTERS].map((most) => most.toLocaleString("en"));
      return conclude(`Not checked: the limit is ${lines} lines and ${characters} characters.`);
    }
    say("Checking…");
    try {
      const report = await call("playground", "check", editor.text, signal);
      conclude(draw.summary(report), report);
    } catch (error) {
      if (!signal.aborted) conclude(`Not checked: ${error.message}.`);
    }
  }

  async function keepInAddress() {
    const text = editor.text;
    const fragment = editor.isTooLong ? "#" : await link.encode(text);
    if (text === editor.text) history.replaceState(null, "", fragment);
  }

  async function openAddress() {
    if (!link.holdsText(location.hash)) return;
    abandon();
    try {
      editor.text = await link.decode(location.hash, MOST_CHARACTERS);
    } catch (error) {
      return conclude(`The link cannot be opened: ${error.message}.`);
    }
    await check();
  }

  async function share() {
    if (editor.isTooLong) return say("The text is too long for a link.");
    await keepInAddress();
    try {
      await navigator.clipboard.writeText(location.href);
      say("The link is copied.");
    } catch {
      say("The link is in the address bar.");
    }
  }

  form.addEventListener("submit", check);
  form.elements.share.addEventListener("click", share);
  addEventListener("hashchange", openAddress);
  return openAddress();
}
