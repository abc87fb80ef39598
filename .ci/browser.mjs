// Serves a folder on loopback, and drives its tests and its canvas in Chromium, with WebGPU and without.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";
import puppeteer from "puppeteer-core";

const [site, filter = ""] = process.argv.slice(2);
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };
const TESTS = "/pkg/laneguard_browser_tests.js";

const server = createServer(async (request, response) => {
  const body = await readFile(join(site, normalize(request.url))).catch(() => "");
  response.writeHead(200, { "content-type": TYPES[extname(request.url)] ?? "text/html" }).end(body);
}).listen(0, "127.0.0.1");
await once(server, "listening");
const origin = `http://127.0.0.1:${server.address().port}`;
let [passed, failed] = [0, 0];

// A panic leaves a module unusable, so each test gets a page of its own.
async function inPage(browser, name, path, test) {
  if (!name.includes(filter)) return;
  const [page, log, start] = [await browser.newPage(), [], Date.now()];
  page.on("console", (message) => log.push(message.text()));
  const crashed = new Promise((_, reject) => page.on("pageerror", reject));
  try {
    await Promise.race([crashed, page.goto(origin + path).then(() => test(page))]);
    console.log(`ok: ${name} (${Date.now() - start} ms)`);
    passed++;
  } catch (error) {
    console.log(`FAILED: ${name}: ${error.message}\n${log.join("\n").slice(0, 2000)}`);
    failed++;
  }
  await page.close();
}

async function runTest(path, name, device) {
  const tests = await import(path);
  await tests.default();
  await tests[name](tests.Device[device]);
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

const source = await readFile(join(site, TESTS), "utf8");
const names = [...source.matchAll(/^export function (test_\w+)/gm)].map((match) => match[1]);
assert(names.length > 0, "the module exports no tests");

for (const [flags, devices] of [
  [["--enable-unsafe-webgpu"], ["WebGpu", "WebGpuWithoutSubgroups"]],
  [["--disable-gpu"], ["Fallback"]],
]) {
  const browser = await puppeteer.launch({
    executablePath: "/usr/bin/chromium",
    // Chromium's sandbox does not start for root.
    args: [...flags, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"].concat(
      process.getuid() === 0 ? ["--no-sandbox"] : [],
    ),
  });
  for (const device of devices) {
    for (const name of names) {
      await inPage(browser, `${device} ${name}`, "/", (page) => page.evaluate(runTest, TESTS, name, device));
    }
  }
  await inPage(browser, `${devices[0]} canvas`, "/index.html", drawsAndRedraws);
  await browser.close();
}
server.close();
console.log(`${passed} passed, ${failed} failed`);
process.exitCode = failed === 0 && passed > 0 ? 0 : 1;
