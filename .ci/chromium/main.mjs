// Serves a folder on loopback, and runs the other files' tests in Chromium, with WebGPU and without.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";
import puppeteer from "puppeteer-core";
import { testDemos } from "./demos.mjs";
import { testPlayground } from "./playground.mjs";
import { testRuntime } from "./runtime.mjs";

const [site, filter = ""] = process.argv.slice(2);
const TYPES = { ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml", ".wasm": "application/wasm" };

/** What the current test has asked the server for, and what it wants the server to lack. */
let traffic;
const server = createServer(async (request, response) => {
  traffic.requests.push(request.url);
  if (traffic.missing.includes(request.url)) return response.writeHead(404).end();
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
  traffic = { requests: [], missing: [] };
  page.setDefaultTimeout(60_000);
  page.on("console", (message) => log.push(message.text()));
  const crashed = new Promise((_, reject) => page.on("pageerror", reject));
  try {
    await Promise.race([crashed, page.goto(origin + path).then(() => test(page, traffic))]);
    console.log(`ok: ${name} (${Date.now() - start} ms)`);
    passed++;
  } catch (error) {
    console.log(`FAILED: ${name}: ${error.message}\n${log.join("\n").slice(0, 2000)}`);
    failed++;
  }
  await page.close();
}

for (const hasWebGpu of [true, false]) {
  const browser = await puppeteer.launch({
    executablePath: "/usr/bin/chromium",
    args: [
      hasWebGpu ? "--enable-unsafe-webgpu" : "--disable-gpu",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      // Chromium's sandbox does not start for root.
      ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
    ],
  });
  const test = (name, ...rest) => inPage(browser, hasWebGpu ? name : `${name}, with no WebGPU`, ...rest);
  await testRuntime({ site, hasWebGpu, test });
  await testDemos({ site, hasWebGpu, test });
  if (!hasWebGpu) await testPlayground({ site, test });
  await browser.close();
}
server.close();
console.log(`${passed} passed, ${failed} failed`);
process.exitCode = failed === 0 && passed > 0 ? 0 : 1;
