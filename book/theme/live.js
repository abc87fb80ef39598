// Fetches the code for a live part when the reader first needs it. The rest is in src/live.
(() => {
  async function start(form, part) {
    const module = await import(new URL(`${path_to_root}live/${part}.js`, location)).catch(() => {
      form.querySelector("[role=status]").textContent =
        "This part could not be loaded. It needs a web server, such as that of mdbook serve.";
    });
    await module?.start(form);
  }

  async function startPlayground(form) {
    let isAsked = false;
    for (const type of ["submit", "input"]) form.addEventListener(type, () => (isAsked = true), { once: true });
    await start(form, "playground");
    // The reader may have been quicker than the download.
    if (isAsked) form.requestSubmit();
  }

  for (const form of document.querySelectorAll("form.live")) {
    form.addEventListener("submit", (event) => event.preventDefault());
    // mdBook would turn the page at an arrow key, and open its help at a question mark.
    form.addEventListener("keydown", (event) => event.stopPropagation());
    if (form.dataset.demo) form.addEventListener("submit", () => start(form, "demo"));
    else startPlayground(form);
  }
})();
