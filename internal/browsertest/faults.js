// Lists what is wrong with a page once it has been drawn.

(async () => {
  await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
  const all = (selector) => [...document.querySelectorAll(selector)].filter((e) => e.checkVisibility());
  const overflows = (e) => e.scrollWidth > e.clientWidth;
  const isBlank = (c) => !copy(c).getImageData(0, 0, c.width, c.height).data.some(Boolean);
  const copy = (c) => {
    const context = new OffscreenCanvas(c.width, c.height).getContext("2d");
    context.drawImage(c, 0, 0);
    return context;
  };
  const isUndrawn = (plot) => plot.querySelector("canvas")?.clientWidth !== plot.clientWidth;
  const isNameless = (control) =>
    !(control.ariaLabel || control.labels?.length || (control.matches("a, button") && control.textContent));
  return [
    overflows(document.documentElement) && "the page scrolls sideways",
    ...all(".card, dialog")
      .filter(overflows)
      .map((card) => `${card.dataset.view ?? card.innerText.slice(0, 30)} overflows`),
    ...all(".name, .whole, td, th, figcaption")
      .filter((e) => e.clientWidth > 0 && overflows(e))
      .map((e) => `cut short: ${e.innerText}`),
    ...all("a, button, input, select, progress")
      .filter(isNameless)
      .map((control) => `no label: ${control.outerHTML}`),
    all("line-plot").some(isUndrawn) && "a plot does not fill its place",
    all("canvas").some(isBlank) && "a canvas is blank",
    all("canvas, svg").some((e) => !e.closest("[aria-label], [aria-hidden]")) && "a picture has no text",
    (window.ran || all("img").length > 0) && "a name became markup",
    /NaN|undefined|null|\[object/.exec(document.body.innerText)?.[0],
  ].filter(Boolean);
})();
