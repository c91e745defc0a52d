// The settings in which a challenger differs from its leader.

import { element } from "../../dom.js";
import { formatValue } from "../../format.js";
import { capitalised, shortened } from "../words.js";
import { guide, table, userText } from "./controls.js";

const labels = { ignore: "Columns left out", numeric: "Read as numbers", categorical: "Read as categories" };

function settingsOf({ learner, spec: { params, goal: _, max_memory: budget, ...spec } }) {
  const written = (value) => (Array.isArray(value) ? value.toSorted().map(shortened).join(", ") : String(value ?? ""));
  const settings = { learner, ...spec, memory: `${formatValue(budget / 2 ** 20)} MiB`, ...params };
  return new Map(Object.entries(settings).map(([name, value]) => [name, written(value)]));
}

/** Takes the two models' descriptions, and returns the name and both values of each setting that differs. */
export function differencesOf(...models) {
  const settings = models.map(settingsOf);
  return [...new Set(settings.flatMap((one) => [...one.keys()]))]
    .map((name) => [name, ...settings.map((one) => one.get(name) || "–")])
    .filter(([, ours, theirs]) => ours !== theirs);
}

export function drawDifferences(differences) {
  if (differences.length === 0) return guide("Their settings are the same.");
  const cells = ([name, ...values]) => [
    labels[name] ?? capitalised(name.replaceAll("_", " ")),
    ...values.map((value) => element("div", {}, userText(value))),
  ];
  return table(["Setting that differs", "Leader", "Challenger"], differences.map(cells), "differences");
}
