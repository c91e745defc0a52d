// Predicts one row that is typed into a form, and shows why.

import { drawBars } from "../../bars.js";
import { element, refresh } from "../../dom.js";
import { counted, formatValue } from "../../format.js";
import { get, modelPath, send, withQuery } from "../api.js";
import { labelsOf, shortened } from "../words.js";
import { drawAdvice, drawFindings } from "./advice.js";
import { card, field, fields, fill, form, guide, input, newId, notice, select, userText } from "./controls.js";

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

const truths = [
  ["", "Not known"],
  ["yes", "Yes"],
  ["no", "No"],
];

export class RowForm {
  #name;
  #threshold;
  #description;
  #categories;
  #asked;
  #inputs = new Map();
  #lists = new Map();
  #fields = element("div", { class: "stack" });
  #answer = element("div", { class: "stack answer", role: "status" });

  node = card(
    "Try one row",
    "Fill in what you know. A blank counts as missing.",
    form({ submit: "Predict", action: () => this.#predict({ row: this.#typed() }) }, this.#fields),
    this.#answer,
  );

  constructor(name, threshold) {
    this.#name = name;
    this.#threshold = threshold;
  }

  /** Takes the model's description, which is a new one whenever the model has changed. */
  async show(description) {
    if (description === this.#description) return;
    const { categories } = await get(`dashboard/${encodeURIComponent(this.#name)}/categories`);
    const columns = description.columns.filter(({ type }) => type in hints);
    [this.#description, this.#categories] = [description, new Map(Object.entries(categories))];
    refresh(this.#fields, columns, () => this.#drawFields(columns));
    for (const [name, list] of this.#lists) {
      refresh(list, this.#categories.get(name) ?? [], (names) => names.map((value) => element("option", { value })));
    }
    if (this.#asked) await this.#predict(this.#asked); // or the answer would be another model's
  }

  #drawControl({ name, type }) {
    const value = this.#inputs.get(name)?.value;
    if (type === "boolean") return select(truths, value);
    if (type !== "category") return input({ placeholder: hints[type], value });
    const [example] = this.#categories.get(name) ?? [];
    this.#lists.set(name, element("datalist", { id: newId() }));
    const placeholder = example ? `such as ${shortened(example)}` : hints[type];
    return input({ placeholder, value, list: this.#lists.get(name).id });
  }

  #drawFields(columns) {
    const shown = columns.slice(0, mostFields);
    const labels = labelsOf(shown.map(({ name }) => name));
    this.#lists.clear();
    this.#inputs = new Map(shown.map((column) => [column.name, this.#drawControl(column)]));
    return [
      fields(
        [...this.#inputs].map(([name, control]) => field(userText(labels.get(name)), control)),
        [...this.#lists.values()],
      ),
      columns.length > mostFields &&
        guide(
          `These are the first ${mostFields} of ${counted(columns.length, "column")}. Predict a file to give them all.`,
        ),
    ];
  }

  #typed() {
    return Object.fromEntries([...this.#inputs].map(([name, control]) => [name, control.value]));
  }

  #drawUnknown(row) {
    const folded = (text) => text.trim().replace(/\s+/g, " ").toLowerCase();
    const isUnknown = ([name, value]) =>
      this.#lists.has(name) &&
      folded(value) !== "" &&
      this.#categories.get(name)?.every((known) => folded(known) !== folded(value));
    return Object.entries(row)
      .filter(isUnknown)
      .map(([name, value]) =>
        notice("mild", `The model knows no “${shortened(value)}” in “${shortened(name)}”. Check its spelling.`),
      );
  }

  async #predict(asked) {
    const { row, ...options } = (this.#asked = asked);
    const ask = (explain) =>
      send("POST", withQuery(modelPath(this.#name, "predict"), { ...options, explain, remember: false }), [row]);
    const settle = (setting) => (value) => this.#predict({ ...asked, [setting]: value });
    try {
      const reply = await ask(true).catch((error) =>
        error.remedies?.some(({ setting }) => setting === "explain") ? ask(false) : Promise.reject(error),
      );
      const [answer] = reply.predictions;
      if (asked !== this.#asked) return; // a later row has been asked about
      fill(
        this.#answer,
        drawFindings({ ...reply, absent_columns: undefined, notes: [] }),
        this.#drawUnknown(row),
        drawVerdict(answer, this.#description, this.#threshold.chosen),
        drawReasons(answer),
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
