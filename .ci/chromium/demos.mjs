// The tutorials' buttons.
import assert from "node:assert/strict";
import { readdir } from "node:fs/promises";
import { join } from "node:path";

/** Presses a button from the keyboard, and returns what the page then shows. */
async function run(form, device, seed = 1) {
  await (await form.$("select")).select(device);
  await form.$eval("input", (input, seed) => (input.value = seed), seed);
  await form.evaluate((form) => (form.ariaBusy = null));
  await (await form.$("button")).press("Enter");
  await form.frame.waitForFunction((form) => form.ariaBusy === "false", {}, form);
  return form.evaluate((form) => {
    const [wrong, right] = [...form.querySelectorAll(".outcomes section")].map((section) => ({
      summary: section.querySelector(".summary").textContent,
      isWrong: section.querySelector(".summary.wrong") !== null,
      marked: section.querySelectorAll(".cells .wrong").length,
      reported: section.querySelector(".reported").textContent,
    }));
    return { status: form.querySelector("[role=status]").textContent, wrong, right };
  });
}

export async function testDemos({ site, hasWebGpu, test }) {
  for (const file of await readdir(join(site, "book/tutorials"))) {
    await test(`buttons of ${file}`, `/book/tutorials/${file}`, async (page, { requests }) => {
      assert.deepEqual(requests.filter((path) => path.includes("/live/")), [], "loaded too early");
      const forms = await page.$$("form[data-demo]");
      assert(forms.length > 0, "there is no button");
      for (const form of forms) {
        const name = await form.evaluate((form) => form.dataset.demo);
        const { status, wrong, right } = await run(form, "gpu");
        if (name === "tree_lock") assert.match(status, /the simulator with seed 1, as this kernel could hang/);
        else assert.match(status, hasWebGpu ? /WebGPU device/ : /the simulator with seed 1, as this browser/);
        // A GPU may be kind to a wrong kernel, but the seed that the page starts with is not.
        assert(wrong.isWrong || status.includes("WebGPU device"), `${name}: ${wrong.summary}`);
        assert.equal(status.includes("right answer this time"), !wrong.isWrong);
        if (name === "counting_sort") assert.match(right.reported, /more members than were counted/);
        else assert.deepEqual([right.isWrong, right.reported], [false, "The host got no error."]);
      }
    });
  }
  if (hasWebGpu) return;

  await test("a button's seed decides what is lost", "/book/tutorials/collect.html", async (page) => {
    const form = await page.$("form[data-demo]");
    const runs = [];
    for (const seed of [1, 2, 1]) runs.push((await run(form, "simulator", seed)).wrong);
    assert.deepEqual(runs[0], runs[2]);
    assert.notEqual(runs[0].summary, runs[1].summary);
    assert.equal(runs[0].summary, `Loud samples missing from the list: ${runs[0].marked.toLocaleString("en")} of 4,096`);
    assert.match(runs[0].reported, /data race in kernel keep_loud/);
  });

  await test("a button says how to build it", "/book/tutorials/best.html", async (page, { missing }) => {
    const form = await page.$("form[data-demo]");
    missing.push("/book/live/pkg/laneguard_demos_bg.wasm");
    assert.match((await run(form, "simulator")).status, /cargo run -p build-live/);
    missing.pop();
    assert.match((await run(form, "simulator")).status, /^Ran on the simulator/);
  });

  await test("a tutorial with scripts off", "/", async (page) => {
    await page.setJavaScriptEnabled(false);
    await page.goto(`${page.url()}book/tutorials/collect.html`);
    const text = await page.$eval("main", (main) => main.innerText);
    assert.match(text, /fn keep_loud/);
    assert.doesNotMatch(text, /Run both kernels|Open in the playground/);
  });
}
