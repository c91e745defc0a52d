// Shows what the server found amiss in a file, with a button for each remedy that the page can apply.

import { element } from "../../dom.js";
import { counted } from "../../format.js";
import { sentence, shortened } from "../words.js";
import { actions, button, notice } from "./controls.js";

// By setting, and by its value where the server names one.
const labels = {
  "date_order=dmy": "Day first, as in 31/12/2025",
  "date_order=mdy": "Month first, as in 12/31/2025",
  "decimal=point": "Decimal point, as in 1,234.5",
  "decimal=comma": "Decimal comma, as in 1.234,5",
  "format=csv": "Read it as a table",
  "format=lines": "Read a row from each line",
  "goal=regress": "Predict a number",
  accept: "It is right: take it as it is",
  no_header: "The first row is data",
  ignore: "Leave it out",
  text: "Read it as text",
};

export const encodings = new Map([
  ["windows-1252", "Western European"],
  ["windows-1250", "Central European"],
  ["windows-1251", "Cyrillic"],
  ["shift_jis", "Japanese"],
  ["gb18030", "Chinese"],
  ["euc-kr", "Korean"],
  ["utf-16le", "UTF-16"],
]);

/** Returns the columns that some advice names, for `accept`, or else all: it may cut names short, or leave some out. */
function columnsIn(advice) {
  const [, list] = /with ("[^"\\,]*"(?:, "[^"\\,]*")*)$/.exec(advice) ?? [];
  return list?.slice(1, -1).replaceAll('", "', ",") ?? "*";
}

function choicesFor({ setting, value }, message) {
  if (setting === "encoding") return [...encodings].map(([value, label]) => ({ setting, value, label }));
  const label = labels[value ? `${setting}=${value}` : setting];
  const implied = { accept: columnsIn(message), no_header: "true" };
  return label ? [{ setting, value: value ?? implied[setting], label }] : [];
}

/**
 * Draws a doubt, a note or a RequestError. `appliers` has a function `(value, column)` for each setting that can be
 * changed here. With buttons, the message's own advice is left off.
 */
export function drawAdvice(tone, { text, message = text, finding, column, remedies = [] }, appliers = {}) {
  const needsColumn = ({ setting }) => setting === "ignore" || setting === "text";
  const choices = remedies
    .filter((remedy) => appliers[remedy.setting] && (column !== undefined || !needsColumn(remedy)))
    .flatMap((remedy) => choicesFor(remedy, message));
  if (choices.length === 0) return notice(tone, sentence(message));
  return notice(
    "mild",
    element(
      "p",
      {},
      sentence(finding),
      remedies[0].setting === "encoding" && " To read it as it is, say which language’s characters it has:",
    ),
    actions(choices.map(({ setting, value, label }) => button(label, () => appliers[setting](value, column)))),
  );
}

/** Draws all that a reply says of the rows that it read. */
export function drawFindings(
  {
    dirty_cells: dirty,
    dirty_examples: examples = [],
    absent_columns: absent,
    unlike_columns: unlike = [],
    notes = [],
  },
  appliers,
) {
  const named = absent
    ?.slice(0, 12)
    .map((name) => `“${shortened(name)}”`)
    .join(", ");
  return [
    absent &&
      notice(
        "mild",
        `The rows lack ${counted(absent.length, "column")} of the model, taken as missing: `,
        `${named}${absent.length > 12 ? " and others" : ""}.`,
      ),
    dirty > 0 &&
      notice(
        "mild",
        `${counted(dirty, "cell")} did not fit, and counted as missing:`,
        element(
          "ul",
          {},
          examples.map((text) => element("li", {}, text)),
        ),
      ),
    ...unlike.map((evidence) => notice("mild", sentence(`${evidence}; it was taken as it is`))),
    ...notes.map((note) => drawAdvice("mild", typeof note === "string" ? { text: note } : note, appliers)),
  ].filter(Boolean);
}
