// A class's precision against its recall. The reader picks a threshold, and reads what it would have done.

import { element, refresh, shape } from "./dom.js";
import { counted, formatTick, formatValue } from "./format.js";
import { drawFrame } from "./frame.js";

const shareAxis = (label) => ({ label, unit: "share", range: [0, 1] });

export class ThresholdChart {
  #chart;
  #class = null;
  #threshold = 0.5;
  #classes = element("select");
  #classLabel = element("label", {}, "Class to flag", this.#classes);
  #slider = element("input", { type: "range", min: 0 });
  #value = element("b");
  #words = element("output");
  #curve = shape("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": "Precision against recall. Its numbers follow." });

  node = element("div", { class: "tradeoff" },
    drawFrame(this.#curve, shareAxis("share caught (recall)"), shareAxis("share of flags that were right (precision)")),
    element("div", {}, this.#classLabel, element("label", {}, "Flag at a chance of at least ", this.#value, this.#slider), this.#words));

  constructor() {
    this.#classes.addEventListener("change", () => {
      this.#class = this.#classes.value;
      this.show(this.#chart);
    });
    this.#slider.addEventListener("input", () => this.#choose(this.#current.points[this.#slider.value]));
    this.#curve.addEventListener("click", (event) => this.#choose(this.#nearest(event)));
  }

  get #current() {
    return this.#chart.curves.find((curve) => curve.class === this.#class) ?? this.#chart.curves[0];
  }

  show(chart) {
    this.#chart = chart;
    const curve = this.#current;
    const chosen = Math.max(0, curve.points.findIndex(({ threshold }) => threshold === this.#threshold));
    const point = curve.points[chosen];
    refresh(this.#classes, chart.curves.map((one) => one.class), (names) => names.map((name) => element("option", { value: name }, name)));
    this.#classes.value = this.#class = curve.class;
    this.#classLabel.hidden = chart.curves.length === 1;
    this.#slider.max = curve.points.length - 1;
    this.#slider.value = chosen;
    this.#value.textContent = formatTick(point.threshold, { unit: "share" });
    this.#slider.setAttribute("aria-valuetext", this.#value.textContent);
    this.#curve.replaceChildren(...drawCurve(curve, point, chart.rows));
    refresh(this.#words, describeThreshold(curve, point, chart.rows), (lines) => lines.map((line) => element("p", {}, line)));
  }

  #choose(point) {
    this.#threshold = point?.threshold ?? this.#threshold;
    this.show(this.#chart);
  }

  #nearest({ clientX, clientY }) {
    const box = this.#curve.getBoundingClientRect();
    const distance = ({ x, y }) => Math.hypot(box.left + (x * box.width) / 100 - clientX, box.top + (y * box.height) / 100 - clientY);
    return stopsOf(this.#current).sort((a, b) => distance(a) - distance(b))[0]?.point;
  }
}

// A threshold that flags nothing has no precision, and so no place.
function stopsOf({ points, members }) {
  return points.filter((point) => point.caught + point.false > 0).map((point) =>
    ({ point, x: (100 * point.caught) / members, y: (100 * point.false) / (point.caught + point.false) }));
}

function drawCurve(curve, chosen, rows) {
  const stops = stopsOf(curve);
  const dot = ({ x, y }, kind) => shape("line", { class: kind, x1: x, x2: x, y1: y, y2: y });
  const chance = 100 - (100 * curve.members) / rows;
  return [
    shape("line", { class: "chance", x1: 0, x2: 100, y1: chance, y2: chance }),
    shape("polyline", { points: stops.map(({ x, y }) => `${x},${y}`).join(" ") }),
    ...stops.map((stop) => dot(stop, "stop")),
    ...stops.filter(({ point }) => point === chosen).map((stop) => dot(stop, "stop chosen")),
  ];
}

function describeThreshold({ class: name, members }, { caught, false: wrong }, rows) {
  const [number, part] = [(n) => formatValue(n, "count"), (n, all) => formatValue(n / all, "share")];
  const sought = `${counted(members, "row")} of class “\u2068${name}\u2069”`;
  if (caught + wrong === 0) return [`This would have flagged nothing, and missed all ${sought}. Try a lower threshold.`];
  return [
    `This would have caught ${number(caught)} of the ${sought} (${part(caught, members)}), and missed ${number(members - caught)}.`,
    `It would have falsely flagged ${number(wrong)} of the ${counted(rows - members, "other row")} (${part(wrong, rows - members)}).`,
    `So ${part(caught, caught + wrong)} of its flags would have been right, against ${part(members, rows)} by luck (the grey line).`,
  ];
}

export function tabulateThresholds({ curves }) {
  return {
    columns: ["class", "threshold", "caught", "missed", "falsely flagged"],
    rows: curves.flatMap((curve) => curve.points.map((point) => [
      curve.class, formatTick(point.threshold, { unit: "share" }),
      ...[point.caught, curve.members - point.caught, point.false].map((n) => formatValue(n, "count")),
    ])),
  };
}
