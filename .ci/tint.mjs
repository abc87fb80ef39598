// Compiles each .wgsl file of a folder with Dawn's null back end, and fails if any is refused.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { create } from "webgpu";

// WebGPU has no 64-bit types or float atomics. It gets the variants that emulate them.
const NATIVE_ONLY = /\b[iuf]64\b|\b\d[\d.e+-]*l[iuf]\b|atomic<f32>/;

// What the runtime makes of one of its shaders in a browser.
const asInBrowser = (code) =>
  "enable subgroups; diagnostic(off, subgroup_uniformity); " + code.replace(/^var<private>(?= \w+ =)/gm, "const");

// naga accepts this, and Tint must not.
const DIVERGENT = `@compute @workgroup_size(2)
fn main(@builtin(local_invocation_index) i: u32) { if i == 0u { workgroupBarrier(); } }`;

const gpu = create(["backend=null"]);
const adapter = await gpu.requestAdapter();
const device = await adapter.requestDevice({ requiredFeatures: ["shader-f16", "subgroups"] });

async function errors(code) {
  device.pushErrorScope("validation");
  const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
  await device.popErrorScope();
  return messages.filter((message) => message.type === "error");
}

async function main(folder) {
  if ((await errors(DIVERGENT)).length === 0) {
    console.error("Tint accepted a divergent barrier, so it is not checking anything");
    return 1;
  }
  const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".wgsl"));
  let [accepted, refused, skipped] = [0, 0, 0];
  for (const path of files.sort().map((name) => join(folder, name))) {
    const code = readFileSync(path, "utf8");
    if (NATIVE_ONLY.test(code)) {
      skipped++;
      continue;
    }
    const found = await errors(dirname(path) === join(folder, "runtime") ? asInBrowser(code) : code);
    found.forEach((error) => console.error(`${path}:${error.lineNum}: ${error.message}`));
    found.length === 0 ? accepted++ : refused++;
  }
  console.log(`Tint accepted ${accepted} shaders and refused ${refused}; ${skipped} are native only`);
  return refused === 0 && accepted > 0 ? 0 : 1;
}

const status = await main(process.argv[2]);
// Dawn's threads would keep Node running. Naming `gpu` here keeps it from being collected earlier.
process.exit(gpu ? status : 1);
