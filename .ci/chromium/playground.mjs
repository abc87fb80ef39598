// The playground, and the links into it.
import assert from "node:assert/strict";
import { readFile, readdir } from "node:fs/promises";
import { join } from "node:path";
import { deflateSync, gzipSync } from "node:zlib";

const PAGE = "/book/playground.html";
const MOST_DOWNLOAD = 3_000_000;
const KERNEL = "#[kernel(workgroup_size = 64)]\nfn fill(t: Thread, out: &mut [u32])";
const SHADER = `@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u)`;

const fragment = (text) => `#v1=${deflateSync(text).toString("base64url")}`;

/** Does something to the page, and returns what it shows once it has settled. */
async function after(page, act) {
  await page.$eval("form.live", (form) => (form.ariaBusy = null));
  await act();
  return shown(page);
}

async function shown(page) {
  const form = await page.waitForSelector("form.live[aria-busy=false]");
  return form.evaluate((form) => {
    const all = (selector) => [...form.querySelectorAll(selector)].map((it) => it.textContent);
    return {
      text: form.elements.source.value,
      status: all("[role=status]")[0],
      headlines: all(".findings .headline"),
      lints: all(".findings a"),
      underlined: all(".editor u:not(.as-related)"),
      related: all(".editor .as-related"),
      products: all(".products")[0],
    };
  });
}

/** Opens a link, and also returns how many milliseconds the page took over it. */
async function follow(page, hash) {
  const time = await page.$eval("form.live", async (form, hash) => {
    const start = performance.now();
    [form.ariaBusy, location.hash] = [null, hash];
    while (form.ariaBusy !== "false") await new Promise((resolve) => setTimeout(resolve));
    return Math.round(performance.now() - start);
  }, hash);
  return { ...(await shown(page)), time };
}

const open = (page, text) => follow(page, fragment(text));

/** Each listing of a page that has a kernel, its link, and the lint that the page says it draws. */
function listings() {
  const kernels = [...document.querySelectorAll("main pre:has(code.language-rust)")];
  return kernels.filter((pre) => pre.textContent.includes("#[kernel")).map((pre) => {
    const [before, link] = [pre.previousElementSibling, pre.nextElementSibling];
    const message = link?.nextElementSibling?.matches(".message") ? link.nextElementSibling.textContent : "";
    const lint = before.id === "wrong" ? document.querySelector("main h1").textContent : message.match(/\[(\w+)\]/)?.[1];
    return { hash: link?.querySelector("a")?.hash, lint, code: pre.querySelector("code").textContent };
  });
}

export async function testPlayground({ site, test }) {
  await test("playground: checks when asked, and as the reader types", PAGE, async (page, { requests }) => {
    await page.setViewport({ width: 1500, height: 900 });
    await page.waitForNetworkIdle();
    assert(!requests.some((path) => path.includes("/pkg/")), "loaded too early");
    const wrong = await after(page, () => page.click("form.live button"));
    assert.deepEqual([wrong.lints, wrong.status], [["data_race"], "Checked as Rust: 1 error."]);
    assert.deepEqual([wrong.underlined, wrong.related], [["tile[3 - t.local_index()]"], ["tile[t.local_index()]"]]);

    // Past the link button, the editor and the lint's page, to the first place.
    for (let step = 0; step < 4; step++) await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await page.keyboard.press("ArrowLeft");
    const right = await after(page, () => page.keyboard.type("{ t.barrier(); // is this safe?\n0 } + "));
    assert.deepEqual([right.status, right.underlined], ["Checked as Rust: no errors or warnings.", []]);
    assert.match(right.text, /safe\?\n {4}0 \} \+ tile/);
    assert.match(right.products, /reverse_fours[^]*workgroupBarrier\(\)/);

    const files = [...new Set(requests.filter((path) => path.includes("/live/")))];
    const sizes = await Promise.all(files.map(async (path) => gzipSync(await readFile(join(site, path))).length));
    const download = sizes.reduce((a, b) => a + b);
    console.log(`the playground is ${download} bytes with gzip`);
    assert(download <= MOST_DOWNLOAD, `the download is ${download} bytes`);
  });

  await test("playground: a shared link opens the same text", PAGE, async (page) => {
    const text = `// é, 😀 & %20 #\n${KERNEL} { /* 😀 */ out[0] = t.global_index() as u32; }`;
    await page.$eval("textarea", (area) => area.select());
    await after(page, () => page.keyboard.sendCharacter(`\uFEFF${text.replaceAll("\n", "\r\n")}`));
    await page.click("button[name=share]");
    await page.waitForSelector("::-p-text(The link is)");
    await page.reload();
    const { text: opened, underlined } = await shown(page);
    assert.deepEqual([opened, underlined], [text, ["out[0]"]]);
  });

  await test("playground: a link of version 1 still opens", `${PAGE}#v1=eJzLSM3JyQcABiwCFQ`, async (page) => {
    assert.equal((await shown(page)).text, "hello");
  });

  await test("playground: WGSL", PAGE, async (page) => {
    const wrong = await open(page, `${SHADER} {\n#ifdef SHIFT\n  out[id.x + 1] = 1;\n#endif\n  out[id.x] = 2;\n}`);
    assert.deepEqual([wrong.status, wrong.lints], ["Checked as WGSL: 1 error.", ["data_race"]]);
    assert.match(wrong.products, /main is rejected/);
    assert.match((await open(page, `${SHADER} { out[id.x] = 2; }`)).products, /main is proved/);
    assert.deepEqual((await open(page, `${SHADER} { out[id.x] = tow; }`)).underlined, ["tow"]);
  });

  await test("playground: modules and items", PAGE, async (page) => {
    const file = (index) => `use laneguard::prelude::*;
      use places::*;
      #[gpu] const STEP: usize = 2;
      #[gpu] mod places { pub fn spread(i: usize) -> usize { i * crate::STEP } pub fn half(i: usize) -> usize { i / 2 } }
      fn on_the_host(i: usize) -> usize { println!("{}", String::new()); i }
      #[cfg(not(feature = "off"))] ${KERNEL} { out[${index}(t.global_index())] = 1; }
      #[gpu] mod inner {
        use laneguard::prelude::*;
        use super::places::spread;
        ${KERNEL.replace("fill", "other")} { out[spread(t.global_index()) + super::STEP] = 1; }
      }`;
    const right = await open(page, file("spread"));
    assert.deepEqual(right.headlines, []);
    assert.match(right.products, /fill in WGSL[^]*other in WGSL/);
    assert.deepEqual((await open(page, file("half"))).lints, ["data_race"]);
    assert.deepEqual((await open(page, file("on_the_host"))).underlined, ["on_the_host"]);
    const allowed = `#[gpu] #[laneguard::allow(data_race, reason = "a test")] mod m { ${KERNEL} { out[0] = 1; } }`;
    assert.deepEqual((await open(page, allowed)).headlines, []);
    const random = `use laneguard::random::Rng; ${KERNEL} { out[t.global_index()] = Rng::new(1, 2).below(6); }`;
    assert.deepEqual((await open(page, random)).headlines, []);
    assert.match((await open(page, `mod m { ${KERNEL} {} }`)).headlines[0], /this kernel is not checked/);
  });

  await test("playground: bad input gets a message", PAGE, async (page) => {
    const says = async (result, pattern) => {
      const { status, headlines } = await result;
      assert.match([status, ...headlines].join("\n"), pattern);
    };
    await says(open(page, ""), /there is no #\[kernel\] function/);
    await says(open(page, `${KERNEL} { (`), /has no partner/);
    await says(open(page, `${KERNEL} { let = 1; }`), /error: expected/);
    await says(open(page, `${KERNEL} { ${"(".repeat(9000)}${")".repeat(9000)}; }`), /nested too deeply/);
    await says(open(page, `${KERNEL} { ${"(".repeat(200_000)}${")".repeat(200_000)}; }`), /too deeply|more stack/);
    await says(open(page, `${SHADER} { out[0] = ${"~".repeat(5000)}1u; }`), /past the limit/);
    await says(open(page, "#version 450\nvoid main() {}"), /GLSL needs glslang/);
    await says(open(page, `#include "other.wgsl"\n${SHADER} {}`), /other\.wgsl/);
    await says(open(page, "\n".repeat(20_000)), /the limit is 10,000 lines/);
    await says(open(page, " ".repeat(100_000_000)), /its text is too long/);
    await says(follow(page, fragment(KERNEL).slice(0, -9)), /damaged/);
    await says(follow(page, "#v1=%zz"), /damaged/);
    await says(follow(page, "#v2=AAAA"), /a later version/);
    await says(open(page, `${KERNEL} { out[t.global_index()] = 1; }`), /no errors/);
  });

  await test("playground: text is never markup", PAGE, async (page) => {
    const markup = "</textarea><img id=planted src=x>`<img id=planted>`";
    for (const text of [markup, `${KERNEL} { compile_error!("${markup}"); }`, `#include "${markup}"\n${SHADER} {}`]) {
      const result = await open(page, text);
      assert.equal(result.text, text);
      assert.equal(await page.$("#planted"), null);
    }
    assert.match((await shown(page)).headlines[0], /<img id=planted src=x>/);
  });

  await test("playground: fits a narrow screen", PAGE, async (page) => {
    await page.setViewport({ width: 360, height: 700 });
    await page.reload();
    await open(page, `${KERNEL} { out[t.global_index() / 2] = ${"a_long_name".repeat(9)}; }\n${"// a line\n".repeat(99)}`);
    const sizes = await page.evaluate(() => {
      const [form, area] = ["form.live", "textarea"].map((it) => document.querySelector(it));
      return [form.getBoundingClientRect().left + form.scrollWidth - innerWidth, area.scrollHeight - area.clientHeight];
    });
    assert(sizes.every((excess) => excess <= 0), `it overflows by ${sizes}`);
  });

  for (const folder of ["start", "tutorials", "lints"]) {
    await test(`playground: the listings in ${folder} get the book's verdicts`, "/", async (page) => {
      const [origin, all] = [new URL(page.url()).origin, []];
      for (const file of await readdir(join(site, "book", folder))) {
        await page.goto(`${origin}/book/${folder}/${file}`);
        const found = await page.evaluate(listings);
        assert(found.length > 0 || file === "index.html", `${file} has no listing`);
        all.push(...found);
      }
      await page.goto(origin + PAGE);
      const words = (code) => code.split(/\s+/).join(" ").trim();
      const times = [];
      for (const { hash, lint, code } of all) {
        assert(hash, `this has no link: ${code}`);
        await page.evaluate(() => history.replaceState(null, "", "#"));
        const { text, lints, headlines, products, time } = await follow(page, hash);
        times.push(time);
        assert(words(text).includes(words(code)), text);
        if (lint) assert(lints.includes(lint), `${lint} is not among ${headlines} for ${code}`);
        else assert(headlines.length === 0 && products.includes("@compute"), `${headlines} for ${code}`);
      }
      const [first, later] = [times.shift(), times.sort((a, b) => a - b)];
      console.log(`${folder}: ${first} ms with the download, then a median of ${later[later.length >> 1]} and at most ${later.at(-1)}`);
    });
  }
}
