// Chooses a learner, and its own settings.

import { element } from "../../dom.js";
import { capitalised } from "../words.js";
import { field, fields, fill, input, on, select } from "./controls.js";

const answers = { true: "yes", false: "no" };

export class LearnerChoice {
  #learners;
  #choice;
  #about = element("p", { class: "guide" });
  #settings = fields();
  #controls = new Map();

  /** The learners are as the server lists them. It starts at the first, or at the given one with its settings. */
  constructor(learners, chosen, params = {}) {
    this.#learners = learners;
    this.#choice = on(
      select(
        learners.map(({ name }) => [name, name]),
        chosen,
      ),
      "change",
      () => this.#draw(),
    );
    this.node = element(
      "div",
      { class: "stack" },
      element("div", {}, fields(field("Learner", this.#choice)), this.#about),
      this.#settings,
    );
    this.#draw();
    if (this.#choice.value !== chosen) return;
    for (const [name, control] of this.#controls) control.value = params[name] ?? control.value;
  }

  /** The server takes any setting as text. */
  get settings() {
    const given = [...this.#controls].filter(([, control]) => control.value !== "");
    return {
      learner: this.#choice.value,
      params: Object.fromEntries(given.map(([name, control]) => [name, control.value])),
    };
  }

  #draw() {
    const { doc, params } = this.#learners.find(({ name }) => name === this.#choice.value);
    this.#about.textContent = `${capitalised(doc)}.`;
    this.#controls = new Map(params.map((param) => [param.name, controlFor(param)]));
    fill(
      this.#settings,
      params.map(({ name, doc }) =>
        field(capitalised(name.replaceAll("_", " ")), this.#controls.get(name), capitalised(doc)),
      ),
    );
  }
}

function controlFor({ default: usual, choices = typeof usual === "boolean" ? ["true", "false"] : null }) {
  if (!choices) return input({ placeholder: String(usual) });
  return select(
    [
      ...(choices.includes(String(usual)) ? [] : [["", "automatic"]]),
      ...choices.map((choice) => [choice, answers[choice] ?? choice]),
    ],
    String(usual),
  );
}
