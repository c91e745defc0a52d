// Chooses a learner, and its own settings.

import { element } from "../../dom.js";
import { capitalised } from "../words.js";
import { field, fields, fill, input, on, select } from "./controls.js";

export class LearnerChoice {
  #learners;
  #choice;
  #about = element("p", { class: "guide" });
  #settings = fields();
  #controls = new Map();

  /** The learners are as the server lists them. It starts at the first, or at the given one with its settings. */
  constructor(learners, chosen = learners[0].name, params = {}) {
    this.#learners = learners;
    this.#choice = on(select(learners.map(({ name }) => [name, name]), chosen), "change", () => this.#draw());
    this.node = element("div", { class: "stack" }, element("div", {}, fields(field("Learner", this.#choice)), this.#about), this.#settings);
    this.#draw();
    for (const [name, value] of Object.entries(params)) this.#controls.get(name).value = value;
  }

  /** The server takes any setting as text. */
  get settings() {
    const given = [...this.#controls].filter(([, control]) => control.value !== "");
    return { learner: this.#choice.value, params: Object.fromEntries(given.map(([name, control]) => [name, control.value])) };
  }

  #draw() {
    const { doc, params } = this.#learners.find(({ name }) => name === this.#choice.value);
    this.#about.textContent = `${capitalised(doc)}.`;
    this.#controls = new Map(params.map((param) => [param.name, controlFor(param)]));
    fill(this.#settings, params.map(({ name, doc }) => field(capitalised(name.replaceAll("_", " ")), this.#controls.get(name), capitalised(doc))));
  }
}

function controlFor({ default: usual, choices = typeof usual === "boolean" ? ["true", "false"] : null }) {
  if (!choices) return input({ placeholder: String(usual) });
  return select([...(choices.includes(String(usual)) ? [] : [["", "automatic"]]), ...choices.map((choice) => [choice, choice])], String(usual));
}
