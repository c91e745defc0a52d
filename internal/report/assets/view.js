// One card of a page: its words, its charts, and their numbers on request.

import { drawBars } from "./bars.js";
import { arrange, element, refresh } from "./dom.js";
import { EventList } from "./events.js";
import { drawImage } from "./image.js";
import { drawLanes, tabulateLanes } from "./lanes.js";
import { LineChart, tabulateLines } from "./lines.js";
import { drawList } from "./list.js";
import { drawMatrix } from "./matrix.js";
import { drawOvals, tabulateOvals } from "./ovals.js";
import { drawSpells, tabulateSpells } from "./spells.js";
import { ThresholdChart, tabulateThresholds } from "./thresholds.js";

// A chart is made by `draw`, or is a `Live` one, which keeps what the reader chose when it is shown anew.
// Those without `tabulate` are tables already, or describe themselves.
const chartTypes = {
  lines: { Live: LineChart, tabulate: tabulateLines },
  thresholds: { Live: ThresholdChart, tabulate: tabulateThresholds },
  events: { Live: EventList },
  spells: { draw: drawSpells, tabulate: tabulateSpells },
  lanes: { draw: drawLanes, tabulate: tabulateLanes },
  ovals: { draw: drawOvals, tabulate: tabulateOvals },
  bars: { draw: drawBars },
  matrix: { draw: drawMatrix },
  image: { draw: drawImage },
  list: { draw: drawList },
};

export class Card {
  #heading = element("div");
  #charts = element("div");
  #more = element("button", { type: "button", class: "more" });
  #note = element("p", { class: "note" });
  #numbers = element("div", { class: "numbers", tabindex: 0 });
  #details = element("details", {}, element("summary", {}, "Numbers"), this.#numbers);
  #figures = new Map();
  #view;
  #showsAll = false;

  node = element("section", { class: "card" }, this.#heading, this.#charts, this.#more, this.#note, this.#details);

  constructor() {
    this.#details.addEventListener("toggle", () => this.#showNumbers());
    this.#more.addEventListener("click", () => {
      this.#showsAll = !this.#showsAll;
      this.show(this.#view);
    });
  }

  show(view) {
    const { id, title, guide, note, wide, charts, shown = Infinity } = (this.#view = view);
    const type = typeOf(view);
    this.node.dataset.view = id;
    this.node.classList.toggle("wide", Boolean(wide));
    refresh(this.#heading, { title, guide }, () => [element("h2", {}, title), element("p", { class: "guide" }, guide)]);
    this.#note.hidden = !note;
    refresh(this.#note, note ?? "", (text) => text);
    this.#charts.className = `charts of-${type === "image" && !charts[0].image.x ? "tile" : type}`;
    this.#charts.style.setProperty("--charts", charts.length);
    this.#showFigures(type, this.#showsAll ? charts : charts.slice(0, shown));
    this.#more.hidden = charts.length <= shown;
    refresh(this.#more, this.#showsAll ? "Show fewer" : `Show all ${charts.length}`, (text) => text);
    this.#details.hidden = !chartTypes[type].tabulate;
    this.#showNumbers();
  }

  #showFigures(type, charts) {
    const earlier = this.#figures;
    this.#figures = new Map();
    for (const [i, { label, [type]: chart }] of charts.entries()) {
      const key = [`${type} ${label}`, `${type} ${label} ${i}`].find((key) => !this.#figures.has(key));
      const figure = earlier.get(key) ?? new Figure(label, chartTypes[type]);
      this.#figures.set(key, figure);
      figure.show(chart);
    }
    arrange(this.#charts, [...this.#figures.values()].map((figure) => figure.node));
  }

  #showNumbers() {
    if (!this.#details.open || this.#details.hidden) return;
    const type = typeOf(this.#view);
    refresh(this.#numbers, this.#view.charts, (charts) =>
      charts.map((chart) => drawFigure(chart.label, drawList(chartTypes[type].tabulate(chart[type])))));
  }
}

class Figure {
  #content = element("div");
  #draw;
  #live;
  #shown;

  constructor(label, { draw, Live }) {
    this.#draw = draw;
    this.#live = Live && new Live();
    this.node = drawFigure(label, this.#live?.node ?? this.#content);
  }

  show(chart) {
    if (!this.#live) return refresh(this.#content, chart, this.#draw);
    const signature = JSON.stringify(chart);
    if (signature !== this.#shown) this.#live.show(chart);
    this.#shown = signature;
  }
}

function typeOf(view) {
  return Object.keys(chartTypes).find((type) => type in view.charts[0]);
}

function drawFigure(label, content) {
  return element("figure", {}, label && element("figcaption", {}, label), content);
}
