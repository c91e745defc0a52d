// Makes a model from a file: shows how it would be read, takes corrections, and learns it.

import { element } from "../../dom.js";
import { counted } from "../../format.js";
import { get, modelPath, request, withQuery } from "../api.js";
import { drawAdvice, drawFindings } from "../parts/advice.js";
import { ColumnTable } from "../parts/columns.js";
import { actions, card, field, fields, fill, form, heading, keepingFocus, nameInput } from "../parts/controls.js";
import { Reading, dropZone } from "../parts/file.js";
import { Job, drawLearned } from "../parts/job.js";
import { Purpose } from "../parts/purpose.js";
import { modelLink, newModelLink } from "../places.js";
import { stemOf } from "../words.js";

// A preview needs only the first rows, so it is tried on this much of a large file.
const openingBytes = 8 << 20;
const leastRows = 500; // to judge a column by

let handedOver = null;

/** Opens this screen with a file that was dropped on another. */
export function startWith(file) {
  handedOver = file;
  location.hash = newModelLink;
}

export class CreateScreen {
  title = "New model";

  #file;
  #prefix;
  #previewing;
  #plain; // the preview without any settings
  #stopper = new AbortController();
  #reading = new Reading(() => this.#preview());
  #purpose = new Purpose(() => this.#preview());
  #columns = new ColumnTable(() => this.#preview());
  #name = nameInput();
  #state = element("p", { class: "guide", role: "status" });
  #fileFault = element("div", { role: "alert" });
  #findings = element("div", { class: "stack", "aria-live": "polite" });
  #steps = element(
    "div",
    { class: "stack", hidden: true },
    card("2. Say what to learn", null, this.#purpose.node),
    card(
      "3. Check the columns",
      "Correct any that were misread, and leave out any that will not be known when you need a prediction.",
      this.#findings,
      this.#columns.node,
    ),
    card(
      "4. Learn",
      "Nothing is kept on the server until the whole file has been learned.",
      form({ submit: "Learn the file", action: () => this.#learn() }, fields(field("Name of the model", this.#name))),
    ),
  );
  #drop = dropZone("Drop a file here", (file) => this.#take(file), handedOver);
  #controls = element(
    "fieldset",
    { class: "stack" },
    card("1. Choose a file", null, this.#drop, this.#state, this.#fileFault, this.#reading.node),
    this.#steps,
  );
  #job = new Job(this.#controls);

  node = element("div", { class: "stack narrow" }, heading("New model"), this.#controls, this.#job.node);

  /** A token may be only for the names that begin with a prefix. */
  constructor(prefix) {
    this.#prefix = prefix;
    if (handedOver) this.#take(handedOver);
    handedOver = null;
  }

  get #settings() {
    return { ...this.#purpose.settings, ...this.#columns.settings(this.#plain.columns, this.#purpose.columns) };
  }

  #appliers(next) {
    const correct = (setting) => (_, column) => {
      this.#columns.correct(column, setting);
      next();
    };
    const goal = (value) => {
      this.#purpose.goal = value;
      next();
    };
    return { ...this.#reading.appliers(next), ignore: correct("ignore"), text: correct("text"), goal };
  }

  #take(file) {
    this.#file = file;
    this.#plain = null;
    this.#name.value = (stemOf(file).startsWith(this.#prefix) ? "" : this.#prefix) + stemOf(file);
    this.#steps.hidden = true;
    for (const part of [this.#reading, this.#purpose, this.#columns]) part.reset();
    this.#preview();
  }

  #preview() {
    return (this.#previewing = this.#examine());
  }

  async #examine() {
    if (!this.#file) return;
    this.#stopper.abort();
    const { signal } = (this.#stopper = new AbortController());
    this.#state.textContent = "Reading the file…";
    this.#job.clear();
    try {
      const plain = await this.#readPlainly(signal);
      const appliers = this.#appliers(() => this.#preview());
      await this.#ask(this.#settings, signal).then(
        (preview) => this.#show(preview, drawFindings(preview, appliers)),
        (error) => this.#show(plain, [this.#drawFailure(error)]),
      );
    } catch (error) {
      if (signal.aborted) return;
      this.#state.textContent = "";
      this.#steps.hidden = true;
      fill(this.#fileFault, this.#drawFailure(error));
    }
  }

  /** Finds the columns, from which the settings are chosen. Only the options for reading can change them. */
  async #readPlainly(signal) {
    const options = JSON.stringify(this.#reading.options);
    if (this.#plain?.options !== options) {
      const [preview, { learners }] = await Promise.all([this.#ask({}, signal), get("v1/learners")]);
      signal.throwIfAborted();
      this.#plain = { ...preview, options };
      this.#purpose.offer(preview.columns, learners);
    }
    return this.#plain;
  }

  #drawFailure(error) {
    if (error.status === undefined) throw error;
    return drawAdvice(
      "bad",
      error,
      this.#appliers(() => this.#preview()),
    );
  }

  /** The opening of a file may be unreadable alone, or ambiguous, or all of one class. The whole file then decides. */
  async #ask(settings, signal) {
    const address = withQuery("v1/preview", {
      ...this.#reading.options,
      filename: this.#file.name,
      settings: JSON.stringify(settings),
    });
    const ask = async (body) => (await request("POST", address, { body, signal })).json();
    const opening =
      this.#file.size > openingBytes &&
      (await openingOf(this.#file)
        .then(ask)
        .catch(() => null));
    return opening?.rows >= leastRows && opening.classes?.length !== 1
      ? { ...opening, complete: false }
      : ask(this.#file);
  }

  #show(preview, findings) {
    if (this.#purpose.guessSeries(preview)) return this.#preview();
    const { rows, complete, columns } = preview;
    this.#state.textContent = complete
      ? `${counted(rows, "row")} and ${counted(columns.length, "column")}.`
      : `${counted(columns.length, "column")}, judged by the first ${counted(rows, "row")}.`;
    this.#steps.hidden = false;
    this.#purpose.show(preview);
    this.#columns.show(columns, this.#purpose.columns);
    fill(this.#fileFault);
    keepingFocus(this.#findings, () => fill(this.#findings, findings));
  }

  async #learn() {
    await this.#previewing; // which may yet find the series
    const name = this.#name.value.trim();
    const options = { ...this.#reading.options, settings: JSON.stringify(this.#settings) };
    const draw = (result) => [
      drawLearned(result),
      ...drawFindings(result),
      actions(
        element("a", { class: "button primary", href: modelLink(name) }, "Open the model"),
        element("a", { class: "button", href: modelLink(name, "predict") }, "Predict with it"),
      ),
    ];
    this.#stopper.abort();
    const result = await this.#job.learn(modelPath(name, "learn-file"), this.#file, options, {
      draw,
      appliers: this.#appliers(() => this.#learn()),
    });
    this.#controls.hidden = result !== null;
  }
}

/** Ends it at a line break, lest half a row be taken for a fault. */
async function openingOf(file) {
  const bytes = new Uint8Array(await file.slice(0, openingBytes).arrayBuffer());
  return file.slice(0, bytes.lastIndexOf("\n".charCodeAt()) + 1);
}
