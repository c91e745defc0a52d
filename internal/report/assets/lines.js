// Lines over one axis, with their key, and their values under the pointer.

import { element, nameTag, shape } from "./dom.js";
import { formatValue } from "./format.js";
import { Plot, strokesOf } from "./plot.js";

export function drawLines(lines) {
  const tip = element("div", { class: "tip", hidden: true });
  const plot = new Plot(lines, (index, isLeft) => {
    tip.hidden = index === null;
    tip.classList.toggle("right", isLeft);
    if (index !== null) tip.replaceChildren(...describePoint(lines, index));
  });
  plot.setAttribute("role", "img");
  plot.setAttribute("aria-label", `A chart of ${lines.y.label} by ${lines.x.label}. Its numbers follow.`);
  return element("div", { class: "lines" },
    drawKey(lines), element("div", { class: "axis" }, nameTag(lines.y.label)), plot,
    element("div", { class: "axis centred" }, nameTag(lines.x.label)), tip);
}

function drawKey({ series, marks }) {
  const entry = (name, path, { colour, dash }) => element("li", {},
    shape("svg", { viewBox: "0 0 26 12", "aria-hidden": true },
      shape("path", { d: path, "stroke-dasharray": dash.join(" "), style: { stroke: `var(${colour})` } })),
    nameTag(name));
  return (series.length > 1 || Boolean(marks)) && element("ul", { class: "key" },
    strokesOf(series).map((stroke, i) => entry(series[i].name, "M0 6H26", stroke)),
    marks && entry("change noticed", "M13 0V12M10 1H16", { colour: "--mark", dash: [] }));
}

function placeName(x, at) {
  return x.names?.[at] ?? formatValue(at, x.unit);
}

function valueAt({ values, lower, upper }, index, unit) {
  const value = formatValue(values[index], unit);
  return lower ? `${value} (${formatValue(lower[index], unit)} to ${formatValue(upper[index], unit)})` : value;
}

function describePoint({ x, y, at, series, marks = [] }, index) {
  const reach = (at.at(-1) - at[0]) / 80;
  const nearby = marks.filter((mark) => Math.abs(mark.at - at[index]) <= reach).slice(0, 3);
  return [
    element("b", {}, nameTag(`${x.label} ${placeName(x, at[index])}`)),
    ...series.filter(({ values }) => values[index] !== null).map((one) => element("div", {}, nameTag(one.name), valueAt(one, index, y.unit))),
    ...nearby.map((mark) => element("i", {}, nameTag(mark.label))),
  ];
}

export function tabulateLines({ x, y, at, series }) {
  return {
    columns: [x.label, ...series.map((one) => one.name)],
    rows: at.map((place, index) => [placeName(x, place), ...series.map((one) => valueAt(one, index, y.unit))]),
  };
}
