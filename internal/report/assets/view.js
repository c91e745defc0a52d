// One card of a page: its words, its charts, and their numbers on request.

import { drawBars } from "./bars.js";
import { element, refresh } from "./dom.js";
import { drawImage } from "./image.js";
import { drawLanes, tabulateLanes } from "./lanes.js";
import { drawLines, tabulateLines } from "./lines.js";
import { drawList } from "./list.js";
import { drawMatrix } from "./matrix.js";
import { drawOvals, tabulateOvals } from "./ovals.js";

// Charts without `tabulate` are tables already, or describe themselves.
const chartTypes = {
  lines: { draw: drawLines, tabulate: tabulateLines },
  lanes: { draw: drawLanes, tabulate: tabulateLanes },
  ovals: { draw: drawOvals, tabulate: tabulateOvals },
  bars: { draw: drawBars },
  matrix: { draw: drawMatrix },
  image: { draw: drawImage },
  list: { draw: drawList },
};

export class Card {
  #body = element("div");
  #numbers = element("div", { class: "numbers", tabindex: 0 });
  #details = element("details", {}, element("summary", {}, "Numbers"), this.#numbers);
  #view;

  node = element("section", { class: "card" }, this.#body, this.#details);

  constructor() {
    this.#details.addEventListener("toggle", () => this.#showNumbers());
  }

  show(view) {
    this.#view = view;
    this.node.dataset.view = view.id;
    this.node.classList.toggle("wide", Boolean(view.wide));
    this.#details.hidden = !chartTypes[typeOf(view)].tabulate;
    refresh(this.#body, view, drawView);
    this.#showNumbers();
  }

  #showNumbers() {
    if (!this.#details.open || this.#details.hidden) return;
    const type = typeOf(this.#view);
    refresh(this.#numbers, this.#view.charts, (charts) =>
      charts.map((chart) => drawFigure(chart.label, drawList(chartTypes[type].tabulate(chart[type])))));
  }
}

function typeOf(view) {
  return Object.keys(chartTypes).find((type) => type in view.charts[0]);
}

function drawView(view) {
  const type = typeOf(view);
  const layout = type === "image" && !view.charts[0].image.x ? "tile" : type;
  return [
    element("h2", {}, view.title),
    element("p", { class: "guide" }, view.guide),
    element("div", { class: `charts of-${layout}`, style: { "--charts": view.charts.length } },
      view.charts.map((chart) => drawFigure(chart.label, chartTypes[type].draw(chart[type])))),
    view.note && element("p", { class: "note" }, view.note),
  ];
}

function drawFigure(label, content) {
  return element("figure", {}, label && element("figcaption", { title: label }, label), content);
}
