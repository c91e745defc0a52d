// Long work on a file: its progress, a way to stop it, and what came of it.

import { element } from "../../dom.js";
import { counted, formatValue } from "../../format.js";
import { Card } from "../../view.js";
import { upload } from "../transfer.js";
import { reload } from "../places.js";
import { scoreOf } from "../status.js";
import { sentence } from "../words.js";
import { drawAdvice } from "./advice.js";
import { announce, button, fill, notice } from "./controls.js";

const stages = {
  sending: "Sending the file",
  reading: "Reading the file",
  learning: "Learning",
  storing: "Storing what was learned",
  predicting: "Predicting",
};
const mostPoints = 200;

export const isWorking = (node) => node.querySelector(".working") !== null;

export class Job {
  #outcome = element("div", { class: "stack", tabindex: -1 });
  #controls;

  node = element("div", { class: "job" }, this.#outcome);

  /** The controls, a fieldset, are disabled while it runs. */
  constructor(controls) {
    this.#controls = controls;
  }

  clear() {
    fill(this.#outcome);
  }

  /**
   * Runs `work({signal, onProgress})`, and shows `draw` of its result. A failure is shown with the remedies in
   * `appliers`. It returns the result, or null.
   */
  async run(work, { draw, appliers, stopped }) {
    const stopper = new AbortController();
    const meter = new Meter(() => stopper.abort());
    let [result, outcome] = [null, notice("mild", stopped)];
    this.#show(meter.node);
    this.#controls.disabled = true;
    try {
      result = await work({ signal: stopper.signal, onProgress: (progress) => meter.show(progress) });
      outcome = draw(result);
    } catch (error) {
      if (error.status !== undefined) outcome = drawAdvice("bad", error, appliers);
      else if (!stopper.signal.aborted) outcome = notice("bad", sentence(error.message));
    }
    this.#controls.disabled = false;
    this.#show(outcome);
    if (!this.node.checkVisibility())
      announce(this.#outcome.querySelector(".notice").firstChild.textContent, result ? "good" : "bad");
    reload();
    return result;
  }

  /** Has a model learn a file. */
  learn(path, file, options, { draw, appliers }) {
    const stopped = "Stopped. None of the file was learned, unless the server had just finished all of it.";
    return this.run((watch) => upload(path, file, options, watch), { draw, appliers, stopped });
  }

  #show(content) {
    fill(this.#outcome, content);
    this.#outcome.focus({ preventScroll: true });
    this.#outcome.scrollIntoView({ block: "nearest" });
  }
}

class Meter {
  #stage = element("strong", { role: "status" }, stages.sending);
  #figures = element("span");
  #bar = element("progress", { "aria-label": "Progress" });
  #chart = new Card();
  #points = [];
  #stop;

  constructor(stop) {
    this.#stop = button("Stop", stop);
    this.#chart.node.hidden = true;
    this.node = element(
      "div",
      { class: "working stack" },
      element("div", { class: "spread" }, element("p", {}, this.#stage, this.#figures), this.#stop),
      this.#bar,
      this.#chart.node,
    );
  }

  show({ stage, rows, share, recent }) {
    const score = scoreOf({ recent });
    if (this.#stage.textContent !== stages[stage]) this.#stage.textContent = stages[stage];
    this.#figures.textContent = [
      share > 0 && `${Math.floor(100 * share)}%`,
      rows > 0 && counted(rows, "row"),
      score && `${score.label} ${score.text}`,
    ]
      .filter(Boolean)
      .map((figure) => ` · ${figure}`)
      .join("");
    if (share > 0) this.#bar.value = share;
    else this.#bar.removeAttribute("value");
    this.#stop.hidden = stage === "storing"; // the server would finish all the same
    if (score && rows > (this.#points.at(-1)?.rows ?? 0)) this.#plot({ rows, ...score });
  }

  #plot(point) {
    if (this.#points.push(point) > mostPoints) this.#points = this.#points.filter((_, i) => i % 2 === 0);
    const points = this.#points.filter(({ label }) => label === point.label); // the goal may have been revised
    if (points.length < 2) return;
    const series = [
      { name: "model", values: points.map(({ value }) => value) },
      { name: "baseline", style: "baseline", values: points.map(({ baseline }) => baseline) },
    ];
    const lines = {
      x: { label: "row", unit: "count" },
      y: { label: point.label, unit: point.unit },
      at: points.map(({ rows }) => rows),
      series,
    };
    this.#chart.node.hidden = false;
    this.#chart.show({
      id: "learning",
      title: "As it learns",
      guide: "Each row is scored just before it is learned. Rows that come much later are often harder.",
      charts: [{ lines }],
    });
  }
}

/** Says what a model made of a file. */
export function drawLearned({ learned, skipped, ...scores }) {
  const score = scoreOf(scores);
  return notice(
    learned > 0 ? "good" : "mild",
    element("strong", {}, learned > 0 ? `Learned ${counted(learned, "row")}.` : "Nothing in the file was new."),
    skipped > 0 && ` Skipped ${formatValue(skipped, "count")} that the model had already learned.`,
    learned > 0 &&
      score &&
      ` The ${score.label} ${score.when} is ${score.text}${score.rival ? `; ${score.rival}` : ""}.`,
  );
}
