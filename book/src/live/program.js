// Calls the programs that book/build-live builds.

const TIME_LIMIT_SECONDS = 30;
const modules = new Map();

/** Downloads and compiles a program, unless that has been done. */
function load(program) {
  if (!modules.has(program)) {
    modules.set(program, compile(program));
    modules.get(program).catch(() => modules.delete(program));
  }
  return modules.get(program);
}

async function compile(program) {
  const response = await fetch(new URL(`pkg/laneguard_${program}_bg.wasm`, import.meta.url));
  if (response.status === 404) {
    throw new Error("this copy of the book was built without its live parts; run `cargo run -p build-live`");
  }
  if (!response.ok) throw new Error(`the download failed with status ${response.status}`);
  return WebAssembly.compile(await response.arrayBuffer());
}

/**
 * Calls a function that takes text and returns JSON. Each call gets a worker and an instance of its
 * own, so that a crash or an endless loop costs only that call. `signal` abandons it.
 */
export async function call(program, name, text, signal) {
  const module = await load(program);
  signal?.throwIfAborted();
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  let timer;
  try {
    return await new Promise((resolve, reject) => {
      const fail = (message) => reject(new Error(message));
      timer = setTimeout(fail, 1000 * TIME_LIMIT_SECONDS, `it took more than ${TIME_LIMIT_SECONDS} seconds`);
      signal?.addEventListener("abort", () => reject(signal.reason));
      worker.onerror = (event) => {
        event.preventDefault();
        fail(event.message ?? "the browser could not start a worker");
      };
      worker.onmessage = ({ data }) => ("result" in data ? resolve(data.result) : fail(data.error));
      worker.postMessage({ program, module, name, text });
    });
  } finally {
    clearTimeout(timer);
    worker.terminate();
  }
}
