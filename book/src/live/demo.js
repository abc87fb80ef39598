// Runs a tutorial's two kernels, and draws a comparison of book/demos.

import { element, prose } from "./dom.js";
import { call } from "./program.js";

export async function start(form) {
  if (form.ariaBusy === "true") return;
  const [status, outcomes] = ["[role=status]", ".outcomes"].map((it) => form.querySelector(it));
  const request = { demo: form.dataset.demo, device: form.elements.device.value, seed: form.elements.seed.valueAsNumber };
  form.ariaBusy = "true";
  status.textContent = "Running…";
  outcomes.replaceChildren();
  try {
    const { device, wrong, right } = await call("demos", "compare", JSON.stringify(request));
    const advice = wrong.results.every(Boolean)
      ? " The wrong kernel got the right answer this time. Try the simulator with several seeds."
      : "";
    status.textContent = `Ran on ${device}.${advice}`;
    outcomes.append(outcome("The wrong kernel", wrong), outcome("The right kernel", right));
  } catch (error) {
    status.replaceChildren(...prose(`The kernels did not run: ${error.message}.`));
  }
  form.ariaBusy = "false";
}

function outcome(title, { summary, results, error }) {
  const cells = results.map((isRight) => element("i", { className: isRight ? "" : "wrong" }));
  return element(
    "section",
    {},
    element("p", { className: "headline" }, element("b", {}, title)),
    element("p", { className: `summary ${results.every(Boolean) ? "" : "wrong"}` }, summary),
    results.length > 1 && element("div", { className: `cells ${results.length > 256 ? "many" : ""}`, ariaHidden: "true" }, cells),
    element("p", { className: "reported" }, error ? ["The host got an error: ", ...prose(error)] : "The host got no error."),
  );
}
