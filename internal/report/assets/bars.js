// Horizontal bars, as a table that reads well without them.

import { element, nameTag } from "./dom.js";
import { formatValue, longestLength, percentAlong } from "./format.js";

export function drawBars({ bars, unit }) {
  const lengths = bars.map((bar) => bar.length ?? 0);
  const range = [Math.min(0, ...lengths), Math.max(0, ...lengths)];
  if (range[0] === range[1]) range[1] = 1;
  const values = bars.map((bar) => formatValue(bar.value, unit));
  const style = { "--name-length": longestLength(bars.map((bar) => bar.name)), "--value-length": longestLength(values) };
  return element("table", { class: "bars", style }, bars.map((bar, i) =>
    element("tr", {},
      element("th", { scope: "row" }, nameTag(bar.name)),
      element("td", { class: "track", "aria-hidden": true }, drawBar(lengths[i], range)),
      element("td", { class: "value" }, values[i]))));
}

function drawBar(length, range) {
  const [from, to] = [Math.min(length, 0), Math.max(length, 0)].map((end) => percentAlong(end, range));
  return element("div", { class: length < 0 ? "bar negative" : "bar", style: { "margin-left": `${from}%`, width: `${to - from}%` } });
}
