// Horizontal bars, as a table that reads well without them.

import { element, nameTag } from "./dom.js";
import { formatValue, longestLength, percentAlong } from "./format.js";

export function drawBars({ bars, unit, reach = [], room = 0 }) {
  const lengths = bars.map((bar) => bar.length ?? 0);
  const ends = [0, ...reach, ...lengths, ...bars.map((bar) => bar.beside ?? 0)];
  const range = [Math.min(...ends), Math.max(...ends)];
  if (range[0] === range[1]) range[1] = 1;
  const values = bars.map((bar) => formatValue(bar.value, unit));
  const style = {
    "--name-length": Math.max(room, longestLength(bars.map((bar) => bar.name))),
    "--value-length": longestLength([...values, ...reach.map((end) => formatValue(end, unit))]),
  };
  return element("table", { class: "bars", style }, bars.map((bar, i) =>
    element("tr", {},
      element("th", { scope: "row" }, nameTag(bar.name)),
      element("td", { class: "track", "aria-hidden": true }, drawBar(lengths[i], range), isMarked(bar) && drawMark(bar.beside, range)),
      element("td", { class: "value" }, values[i],
        isMarked(bar) && element("span", { class: "spoken" }, `, against ${formatValue(bar.beside, unit)} over all rows`)))));
}

function isMarked({ beside }) {
  return typeof beside === "number";
}

function drawMark(value, range) {
  return element("div", { class: "beside", style: { left: `${percentAlong(value, range)}%` } });
}

function drawBar(length, range) {
  const [from, to] = [Math.min(length, 0), Math.max(length, 0)].map((end) => percentAlong(end, range));
  return element("div", { class: length < 0 ? "bar negative" : "bar", style: { "margin-left": `${from}%`, width: `${to - from}%` } });
}
