// What a new model is for: its target, or a time and series to forecast, and its learner.

import { element } from "../../dom.js";
import { counted } from "../../format.js";
import { labelsOf, shortened } from "../words.js";
import { field, fields, fill, fold, guide, input, newId, notice, on, select } from "./controls.js";
import { LearnerChoice } from "./learner.js";

const aims = [
  ["predict", "Predict a column", "A class, such as yes or no, or a number"],
  ["forecast", "Forecast", "The next values of one series or many"],
  ["explore", "Find patterns", "Features, clusters and odd rows"],
];
const suits = {
  predict: ({ has_target: hasTarget, forecasts }) => hasTarget && !forecasts,
  forecast: ({ forecasts }) => forecasts,
  explore: ({ has_target: hasTarget }) => !hasTarget,
};
const usualTarget = /^(target|label|class|outcome|y)$/i;

export class Purpose {
  #aims = element("div", { class: "aims", role: "radiogroup", "aria-label": "What to learn" });
  #fields = fields();
  #verdict = element("div", { role: "status" });
  #advanced = element("div");
  #controls = {};
  #learners;
  #learner;
  #hasGuessedSeries;

  node = element(
    "div",
    { class: "stack" },
    this.#aims,
    this.#fields,
    this.#verdict,
    fold("Learner and its settings", this.#advanced),
  );

  constructor(onChange) {
    const group = newId();
    fill(
      this.#aims,
      aims.map(([value, title, about]) =>
        element(
          "label",
          {},
          input({ type: "radio", name: group, value }),
          element("span", {}, element("strong", {}, title), element("small", {}, about)),
        ),
      ),
    );
    on(this.#aims, "change", () => this.#draw());
    on(this.node, "change", onChange);
    this.reset();
  }

  reset() {
    this.#aims.querySelector("input").checked = true;
    this.#controls = {};
    this.#hasGuessedSeries = false;
  }

  get #aim() {
    return this.#aims.querySelector(":checked").value;
  }

  /** Offers a file's columns, keeping the choices that still name one. */
  offer(columns, learners) {
    const labels = labelsOf(columns.map(({ name }) => name));
    const choose = (setting, guess, none) => {
      const before = this.#controls[setting]?.value;
      return select([...(none ? [["", none]] : []), ...labels], labels.has(before) ? before : guess?.name);
    };
    const target =
      columns.find(({ name }) => usualTarget.test(name)) ??
      columns.findLast(({ type }) => ["number", "boolean", "category"].includes(type));
    this.#controls = {
      target: choose("target", target),
      goal: select(
        [
          ["", "Work it out"],
          ["classify", "A class"],
          ["regress", "A number"],
        ],
        this.#controls.goal?.value,
      ),
      time: choose("time", null, "None"),
      steps: choose(
        "steps",
        columns.find(({ type }) => type === "time"),
      ),
      sequence: choose("sequence", null, "There is one series"),
      ahead: input({ type: "number", min: 1, value: this.#controls.ahead?.value ?? 7 }),
    };
    this.#learners = learners;
    this.#draw();
  }

  #draw() {
    const { target, goal, time, steps, sequence, ahead } = this.#controls;
    fill(
      this.#fields,
      {
        predict: () => [
          field("Column to predict", target),
          field("It holds", goal),
          field("Time of each row", time, "Optional. Rows are learned in its order."),
        ],
        forecast: () => [
          field("Column to forecast", target),
          field("Time", steps),
          field("Series", sequence, "Such as the shop or the sensor"),
          field("Steps ahead", ahead),
        ],
        explore: () => [],
      }[this.#aim](),
    );
    this.#learner = new LearnerChoice(this.#learners.filter(suits[this.#aim]));
    fill(this.#advanced, this.#learner.node);
  }

  set goal(value) {
    this.#controls.goal.value = value;
  }

  get settings() {
    const { target, goal, time, steps, sequence, ahead } = this.#controls;
    const chosen = {
      predict: { target: target.value, goal: goal.value, time: time.value },
      forecast: {
        target: target.value,
        time: steps.value,
        sequence: sequence.value,
        ahead: Math.max(1, Math.round(ahead.value)),
      },
    }[this.#aim];
    return { ...this.#learner.settings, ...chosen };
  }

  /** A Map from each column that has a use here to the name of that use. */
  get columns() {
    const { target, time, sequence } = this.settings;
    return new Map(
      [
        [sequence, "The series"],
        [time, "The time"],
        [target, "To predict"],
      ].filter(([name]) => name),
    );
  }

  /** Takes the series that a preview has found, only once so that the user can undo it, and says if it did. */
  guessSeries({ series }) {
    if (this.#aim !== "forecast" || !series || this.#hasGuessedSeries) return false;
    this.#controls.sequence.value = series;
    return (this.#hasGuessedSeries = true);
  }

  /** Says what a preview made of the target. */
  show({ goal, complete, classes = [], repeated_times: repeats }) {
    const named = classes.slice(0, 8).map(shortened).join(", ") + (classes.length > 8 ? ", …" : "");
    const verdicts = {
      classify: `It will choose among ${complete ? "" : "at least "}${counted(classes.length, "label")}: ${named}.`,
      regress: "It will predict a number, with a range.",
    };
    fill(
      this.#verdict,
      this.#aim === "predict" && verdicts[goal] && guide(verdicts[goal]),
      this.#aim === "forecast" &&
        repeats > 0 &&
        notice(
          "mild",
          `In ${counted(repeats, "row")}, the series already has that time. Each would replace the earlier value. `,
          "If they are of different series, choose the column that names those.",
        ),
    );
  }
}
