// A timeline with a lane for each state, so that none is known by colour alone.

import { element, nameTag, shape } from "./dom.js";
import { counted, formatValue, percentAlong } from "./format.js";
import { drawAxis } from "./frame.js";

export function drawLanes({ stays, x, y }) {
  const width = x.unit === "count" ? 1 : 0; // of a row
  const range = [x.range[0], x.range[1] + width];
  const label = `${counted(stays.length, "stay")} in ${counted(y.names.length, y.label)}. Their numbers follow.`;
  const lanes = shape("svg", { viewBox: `0 0 100 ${y.names.length}`, preserveAspectRatio: "none", role: "img", "aria-label": label },
    y.names.map((_, lane) => shape("rect", { class: "lane", y: lane + 0.1, width: 100, height: 0.8 })),
    stays.map(({ lane, from, to }) => {
      const [left, right] = [from, to + width].map((end) => percentAlong(end, range));
      return shape("rect", { x: left, y: lane + 0.1, width: right - left, height: 0.8, style: { fill: `var(--series-${lane % 6})` } });
    }));
  return element("div", { class: "lanes" },
    element("div", { class: "names", "aria-hidden": true }, y.names.map(nameTag)), element("div", { class: "picture" }, lanes), drawAxis(x));
}

export function tabulateLanes({ stays, x, y }) {
  return {
    columns: [y.label, `from ${x.label}`, `to ${x.label}`],
    rows: stays.map(({ lane, from, to }) => [y.names[lane], formatValue(from, x.unit), formatValue(to, x.unit)]),
  };
}
