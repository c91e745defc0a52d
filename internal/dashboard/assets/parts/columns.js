// How each column of a file was read, with the user's corrections.

import { element } from "../../dom.js";
import { counted } from "../../format.js";
import { labelsOf, shortened } from "../words.js";
import { button, fill, on, select, table, userText } from "./controls.js";

const pageLength = 100;
const types = {
  number: "Number",
  boolean: "Yes or no",
  category: "Category",
  time: "Date or time",
  text: "Text",
  id: "An id, so not used",
  empty: "Empty",
};
const corrections = [
  ["numeric", "Read as numbers"],
  ["categorical", "Read as categories"],
  ["text", "Read as text"],
  ["ignore", "Leave out"],
];

export class ColumnTable {
  #corrected = new Map(); // from a column to the setting that lists it
  #length = pageLength;
  #onChange;

  node = element("div", { class: "stack" });

  constructor(onChange) {
    this.#onChange = onChange;
  }

  reset() {
    this.#corrected.clear();
    this.#length = pageLength;
  }

  correct(column, setting) {
    this.#corrected.set(column, setting);
  }

  /** Returns the lists of columns for a model's settings. A column that has a use of its own is in none. */
  settings(columns, uses) {
    const listed = (setting) =>
      columns.map(({ name }) => name).filter((name) => this.#corrected.get(name) === setting && !uses.has(name));
    return Object.fromEntries(corrections.map(([setting]) => [setting, listed(setting)]));
  }

  show(columns, uses) {
    const labels = labelsOf(columns.map(({ name }) => name));
    const focused = [...this.node.querySelectorAll("select")].indexOf(document.activeElement);
    const rows = columns.slice(0, this.#length).map(({ name, type, examples, blank }) => [
      userText(labels.get(name)),
      uses.has(name) ? element("span", { class: "badge strong" }, uses.get(name)) : (types[type] ?? "Left out"),
      element(
        "div",
        { class: "examples" },
        examples.map((text) => userText(shortened(text))),
        blank > 0 && element("small", {}, `${Math.ceil(100 * blank)}% blank`),
      ),
      !uses.has(name) && this.#chooser(name, labels.get(name)),
    ]);
    const showMore = () => {
      this.#length += 4 * pageLength;
      this.show(columns, uses);
    };
    fill(
      this.node,
      table(["Column", "Read as", "Examples", "Correction"], rows, "columns"),
      columns.length > rows.length && button(`Show more of the ${counted(columns.length, "column")}`, showMore),
    );
    this.node.querySelectorAll("select")[focused]?.focus();
  }

  #chooser(name, label) {
    const chooser = select([["", "None"], ...corrections], this.#corrected.get(name));
    chooser.ariaLabel = `Correction of ${label}`;
    return on(chooser, "change", () => {
      this.correct(name, chooser.value);
      this.#onChange();
    });
  }
}
