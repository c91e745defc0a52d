// Chooses a file, and says how it is to be read.

import { element, shape } from "../../dom.js";
import { fileSize, shortened } from "../words.js";
import { encodings } from "./advice.js";
import { field, fields, fill, fold, input, on, select, userText } from "./controls.js";

/** Makes a place to drop a file on, which is also a button that opens the browser's chooser. */
export function dropZone(invitation, onFile, chosen = null) {
  const chooser = input({ type: "file", class: "spoken" });
  const words = element(
    "span",
    {},
    element("strong", {}, invitation),
    element("small", {}, "or click to choose one: CSV, Excel, Parquet or JSON, compressed or not"),
  );
  const arrow = shape(
    "svg",
    { viewBox: "0 0 24 24", "aria-hidden": true },
    shape("path", { d: "M12 16V4M7 9l5-5 5 5M4 15v4a1 1 0 0 0 1 1h14a1 1 0 0 0 1-1v-4" }),
  );
  const node = element("label", { class: "drop" }, chooser, arrow, words);
  const show = (file) => {
    node.classList.add("filled");
    fill(
      words,
      element("strong", {}, userText(shortened(file.name))),
      element("small", {}, `${fileSize(file.size)} · drop or choose another file`),
    );
  };
  const take = ([file]) => {
    if (!file || chooser.matches(":disabled")) return;
    show(file);
    onFile(file);
    chooser.value = ""; // so that the same file can be chosen again, once it is corrected
  };
  if (chosen) show(chosen);
  on(chooser, "change", () => take(chooser.files));
  for (const type of ["dragover", "dragleave", "drop"])
    on(node, type, () => node.classList.toggle("over", type === "dragover"));
  return on(node, "drop", (event) => take(event.dataTransfer.files));
}

const detected = ["", "Work it out"];

/** The options for reading a file, under the names that the server gives them. */
export class Reading {
  #controls = {
    decimal: select([detected, ["point", "Point: 1,234.5"], ["comma", "Comma: 1.234,5"]]),
    date_order: select([detected, ["dmy", "Day first"], ["mdy", "Month first"]]),
    delimiter: select([detected, [",", "Comma"], [";", "Semicolon"], ["\t", "Tab"], ["|", "Bar"], [" ", "Spaces"]]),
    encoding: select([["", "Unicode"], ...encodings]),
    no_header: select([
      ["", "The columns’ names"],
      ["true", "Data"],
    ]),
    format: select([
      detected,
      ["csv", "CSV"],
      ["jsonl", "JSON Lines"],
      ["libsvm", "libsvm"],
      ["lines", "Text, a row to a line"],
      ["paragraphs", "Text, a row to a paragraph"],
    ]),
    sheet: input({ placeholder: "The first with a table" }),
  };
  #accept = [];
  #onChange;

  constructor(onChange = () => {}) {
    const { decimal, date_order: dateOrder, delimiter, encoding, no_header: noHeader, format, sheet } = this.#controls;
    this.#onChange = onChange;
    this.node = on(
      fold(
        "How the file is read",
        fields(
          field("Decimal mark", decimal),
          field("Dates", dateOrder),
          field("Between cells", delimiter),
          field("Characters", encoding),
          field("The first row has", noHeader),
          field("Format", format),
          field("Sheet of a workbook", sheet),
        ),
      ),
      "change",
      onChange,
    );
  }

  get options() {
    return {
      ...Object.fromEntries(Object.entries(this.#controls).map(([name, control]) => [name, control.value])),
      accept: this.#accept.join(),
    };
  }

  /** Returns a function for each option, as `drawAdvice` takes them, which sets it and then calls `next`. */
  appliers(next = this.#onChange) {
    const setter = (name) => (value) => {
      if (name === "accept") this.#accept.push(value);
      else this.#controls[name].value = value;
      next();
    };
    return Object.fromEntries([...Object.keys(this.#controls), "accept"].map((name) => [name, setter(name)]));
  }

  /** What was said of one file must not settle the doubts of the next. */
  reset() {
    this.#accept = [];
    for (const control of Object.values(this.#controls)) control.value = "";
  }
}
