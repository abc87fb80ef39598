// Makes one call for program.js.

function fail(error) {
  const isOutOfRoom = error instanceof RangeError || error instanceof WebAssembly.RuntimeError;
  const cause = isOutOfRoom ? "it needs more stack or memory than the browser gives: " : "";
  postMessage({ error: cause + (error?.message ?? error) });
}

onunhandledrejection = (event) => {
  event.preventDefault();
  fail(event.reason);
};
onmessage = async ({ data: { program, module, name, text } }) => {
  const exports = await import(`./pkg/laneguard_${program}.js`);
  await exports.default({ module_or_path: module });
  postMessage({ result: JSON.parse(await exports[name](text)) });
};
