// Chooses the chance at which rows are flagged, on the curve of precision and recall.

import { element } from "../../dom.js";
import { ThresholdChart } from "../../thresholds.js";
import { card, checkbox } from "./controls.js";

export class Threshold {
  #chart = new ThresholdChart();
  #use = checkbox("Use this threshold here: predictions get a column “flagged”, which says yes or no");
  #classes;
  #curves;

  node = card(
    "Choose a threshold",
    "Flag a row when the model gives a label at least this chance. " +
      "A lower threshold catches more, and raises more false alarms.",
    element("div", { class: "charts" }, element("figure", {}, this.#chart.node)),
    this.#use.node,
  );

  constructor() {
    this.node.hidden = true;
  }

  /** Takes the model's page, if it has classes, and those. */
  show(page, classes) {
    const chart = page?.views.find(({ id }) => id === "thresholds")?.charts[0].thresholds;
    this.node.hidden = !chart;
    [this.#classes, this.#curves] = [classes, chart?.curves];
    if (chart) this.#chart.show(chart);
  }

  /** The options of a request for predictions. */
  get chosen() {
    if (this.node.hidden || !this.#use.box.checked) return {};
    const curve = this.#curves[this.#chart.node.querySelector("select").selectedIndex];
    return {
      flag: fullName(curve.class, this.#classes),
      threshold: curve.points[this.#chart.node.querySelector("input").value].threshold,
    };
  }
}

/** A page shortens long names. If two classes then look alike, neither is guessed at, and the server refuses. */
function fullName(shown, classes) {
  const parts = shown.split(/[…\ufffd]/);
  const alike = classes.filter(
    (name) => name.startsWith(parts[0]) && name.endsWith(parts.at(-1)) && parts.every((part) => name.includes(part)),
  );
  return alike.length === 1 ? alike[0] : shown;
}
