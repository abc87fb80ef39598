// The tests that tests/browser exports, and the canvas example.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";

const TESTS = "/pkg/laneguard_browser_tests.js";

export async function testRuntime({ site, hasWebGpu, test }) {
  const source = await readFile(join(site, TESTS), "utf8");
  const names = [...source.matchAll(/^export function (test_\w+)/gm)].map((match) => match[1]);
  assert(names.length > 0, "the module exports no tests");
  for (const device of hasWebGpu ? ["WebGpu", "WebGpuWithoutSubgroups"] : ["Fallback"]) {
    for (const name of names) {
      await test(`${device} ${name}`, "/", async (page) => {
        const lines = [];
        page.on("console", (message) => lines.push(message.text()));
        const expected = await page.evaluate(runTest, TESTS, name, device);
        if (expected) assert(lines.some((line) => line.includes(expected)), `the console lacks "${expected}"`);
      });
    }
  }
  await test("canvas", "/index.html", drawsAndRedraws);
}

async function runTest(path, name, device) {
  const tests = await import(path);
  await tests.default();
  return tests[name](tests.Device[device]);
}

async function drawsAndRedraws(page) {
  const picture = async (angle) => {
    await page.waitForSelector(`::-p-text(The angle is ${angle})`, { timeout: 60_000 });
    return page.$eval("canvas", (canvas) => {
      const pixels = new Uint32Array(canvas.getContext("2d").getImageData(0, 0, 512, 512).data.buffer);
      return { corner: pixels[0], colours: new Set(pixels).size, sum: pixels.reduce((a, b) => a + b) };
    });
  };
  const before = await picture("2.9");
  // A corner escapes at once, and every number of steps has a colour.
  assert.deepEqual([before.corner, before.colours], [0xff400000, 64]);
  await page.focus("input");
  await page.keyboard.press("ArrowRight");
  assert.notEqual((await picture("2.91")).sum, before.sum);
}
