// Teaches a model another file.

import { element } from "../../dom.js";
import { counted } from "../../format.js";
import { modelPath } from "../api.js";
import { drawFindings } from "../parts/advice.js";
import { card, form } from "../parts/controls.js";
import { Reading, dropZone } from "../parts/file.js";
import { Job, drawLearned } from "../parts/job.js";

export class LearnTab {
  #name;
  #file;
  #reading = new Reading();
  #others = element("p", { class: "guide" });
  #form = form({ submit: "Learn the file", action: () => this.#learn() }, this.#reading.node, this.#others);
  #controls = element(
    "fieldset",
    { class: "stack" },
    dropZone("Drop a file of new rows here", (file) => this.#take(file)),
    this.#form,
  );
  #job = new Job(this.#controls);

  node = card(
    "Learn more rows",
    "Columns are matched by name, and rows that the model has already learned are skipped. " +
      "If the file has a fault, none of it is learned.",
    this.#controls,
    this.#job.node,
  );

  constructor(name) {
    this.#name = name;
    this.#form.hidden = true;
  }

  update({ relatives }) {
    this.#others.textContent =
      relatives.length > 0 ? `The ${counted(relatives.length, "other model")} under Compare will learn it too.` : "";
  }

  #take(file) {
    this.#file = file;
    this.#form.hidden = false;
    this.#reading.reset();
    this.#job.clear();
  }

  async #learn() {
    const draw = (result) => [drawLearned(result), ...drawFindings(result)];
    const appliers = this.#reading.appliers(() => this.#learn());
    this.#form.hidden =
      (await this.#job.learn(modelPath(this.#name, "learn-file"), this.#file, this.#reading.options, {
        draw,
        appliers,
      })) !== null;
  }
}
