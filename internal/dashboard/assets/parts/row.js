// Predicts one row that is typed into a form, and shows why.

import { drawBars } from "../../bars.js";
import { element, refresh } from "../../dom.js";
import { counted, formatValue } from "../../format.js";
import { get, modelPath, send, withQuery } from "../api.js";
import { labelsOf, shortened } from "../words.js";
import { drawAdvice, drawFindings } from "./advice.js";
import { card, field, fields, fill, form, guide, input, newId, userText } from "./controls.js";

const mostFields = 200;
const mostBars = 10;
const hints = {
  number: "a number",
  boolean: "yes or no",
  category: "a category",
  time: "such as 2025-12-31",
  text: "text",
  task: "the task",
  sequence: "the series",
};

export class RowForm {
  #name;
  #threshold;
  #description;
  #inputs = new Map();
  #fields = element("div", { class: "stack" });
  #answer = element("div", { class: "stack answer", role: "status" });

  node = card(
    "Try one row",
    "Fill in what you know. A blank counts as missing.",
    form({ submit: "Predict", action: () => this.#predict({}) }, this.#fields),
    this.#answer,
  );

  constructor(name, threshold) {
    this.#name = name;
    this.#threshold = threshold;
  }

  async show(description) {
    const columns = description.columns.filter(({ type }) => type in hints);
    const isNew = JSON.stringify(description.columns) !== JSON.stringify(this.#description?.columns);
    const known = isNew ? (await get(`dashboard/${encodeURIComponent(this.#name)}/categories`)).categories : {};
    this.#description = description;
    refresh(this.#fields, columns, () => this.#drawFields(columns, new Map(Object.entries(known))));
  }

  #drawFields(columns, categories) {
    const shown = columns.slice(0, mostFields);
    const labels = labelsOf(shown.map(({ name }) => name));
    const lists = [];
    this.#inputs = new Map(
      shown.map(({ name, type }) => {
        const choices = type === "boolean" ? ["yes", "no"] : categories.get(name);
        if (choices)
          lists.push(
            element(
              "datalist",
              { id: newId() },
              choices.map((value) => element("option", { value })),
            ),
          );
        const placeholder = type === "category" && choices ? `such as ${shortened(choices[0])}` : hints[type];
        return [name, input({ placeholder, value: this.#inputs.get(name)?.value, list: choices && lists.at(-1).id })];
      }),
    );
    return [
      fields(
        [...this.#inputs].map(([name, control]) => field(userText(labels.get(name)), control)),
        lists,
      ),
      columns.length > mostFields &&
        guide(
          `These are the first ${mostFields} of ${counted(columns.length, "column")}. Predict a file to give them all.`,
        ),
    ];
  }

  async #predict(options) {
    const row = Object.fromEntries([...this.#inputs].map(([name, control]) => [name, control.value]));
    const ask = (explain) =>
      send("POST", withQuery(modelPath(this.#name, "predict"), { ...options, explain, remember: false }), [row]);
    const settle = (setting) => (value) => this.#predict({ ...options, [setting]: value });
    try {
      const reply = await ask(true).catch((error) =>
        error.remedies?.some(({ setting }) => setting === "explain") ? ask(false) : Promise.reject(error),
      );
      const [answer] = reply.predictions;
      fill(
        this.#answer,
        drawVerdict(answer, this.#description, this.#threshold.chosen),
        drawReasons(answer),
        drawFindings({ ...reply, absent_columns: undefined, notes: [] }),
      );
    } catch (error) {
      if (error.status === undefined) throw error;
      fill(this.#answer, drawAdvice("bad", error, { decimal: settle("decimal"), date_order: settle("date_order") }));
    }
  }
}

function drawVerdict(answer, { goal, spec: { level } }, { flag, threshold }) {
  const { prediction, lower, upper, anomaly } = answer;
  const figure = (label, value, detail) =>
    element(
      "div",
      {},
      element("dt", {}, label),
      element("dd", { class: "figure" }, userText(value)),
      detail && element("dd", {}, detail),
    );
  const [chance, sureness] = [answer[`p_${flag}`], answer[`p_${prediction}`]];
  const isGiven = (value) => value !== undefined && value !== null;
  const figures = [
    Number.isFinite(lower) &&
      figure(
        "Prediction",
        formatValue(prediction),
        `${Math.round(100 * level)}% likely from ${formatValue(lower)} to ${formatValue(upper)}`,
      ),
    isGiven(prediction) &&
      !Number.isFinite(lower) &&
      figure(
        goal === "cluster" ? "Cluster" : "Prediction",
        shortened(String(prediction)),
        isGiven(sureness) && `${formatValue(sureness, "share")} likely`,
      ),
    flag !== undefined &&
      isGiven(chance) &&
      figure("Flagged", chance >= threshold ? "yes" : "no", `at your threshold of ${formatValue(threshold, "share")}`),
    isGiven(anomaly) && figure("How odd", formatValue(anomaly), "over 2 is odder than 99 rows in 100"),
  ].filter(Boolean);
  return figures.length > 0
    ? element("dl", { class: "facts" }, figures)
    : guide("The model has no answer for this row.");
}

function drawReasons(answer) {
  const [chances, effects] = [barsOf(answer, "p_"), barsOf(answer, "effect_")];
  const unit = chances.length > 0 ? "share" : "";
  if (unit === "share") for (const bar of effects) bar.value = Math.round(1000 * bar.value) / 1000 + 0; // never -0
  const moved = chances.length > 0 ? `the chance of “${shortened(String(answer.prediction))}”` : "the answer";
  const figure = (title, about, chart) =>
    element("figure", {}, element("figcaption", {}, title), guide(about), drawBars(chart));
  return element(
    "div",
    { class: "charts of-bars" },
    chances.length > 0 && figure("How likely", "The model’s probability for each answer.", { bars: chances, unit }),
    effects.length > 0 &&
      figure("Why", `How far each column moved ${moved} from a typical row’s ${formatValue(answer.baseline, unit)}.`, {
        bars: effects,
        unit,
      }),
  );
}

/** Returns the largest of the numbers whose names have a prefix. */
function barsOf(answer, prefix) {
  const found = Object.entries(answer)
    .filter(([name, value]) => name.startsWith(prefix) && Number.isFinite(value))
    .sort(([, a], [, b]) => Math.abs(b) - Math.abs(a))
    .slice(0, mostBars)
    .map(([name, value]) => [name.slice(prefix.length), value]);
  const labels = labelsOf(found.map(([name]) => name));
  return found.map(([name, value]) => ({ name: labels.get(name), value, length: value }));
}
