// A table whose cells are shaded by their values.

import { element, nameTag } from "./dom.js";
import { longestLength } from "./format.js";

const longestHeading = 14;

export function drawMatrix(matrix) {
  const { rows, columns, cells, shades } = matrix;
  // Long names would not fit above their columns, so numbers stand for them.
  const isNumbered = longestLength(columns) > longestHeading;
  const numbered = (name, i) => `${i + 1}. ${name}`;
  const rowsAreKey = isNumbered && rows.every((name, i) => name === columns[i]);
  const headings = isNumbered ? columns.map((name, i) => (rowsAreKey && i >= rows.length ? name : String(i + 1))) : columns;
  const isUpright = !isNumbered && headings.reduce((sum, heading) => sum + Math.max(heading.length, 3), 0) > 40;
  const isBroad = longestLength(rows) > 16 || longestLength(cells?.flat() ?? [""]) > 6;
  const classes = ["matrix", isBroad && "broad", isUpright && "upright", columns.length > 6 && "dense"].filter(Boolean).join(" ");
  const style = { "--rows": rows.length, "--columns": columns.length, "--name-length": longestLength(rows) + (rowsAreKey ? 4 : 0) };
  const table = element("table", { class: classes, style },
    element("caption", {}, `${matrix.row_label} ↓  ${matrix.column_label} →`),
    element("thead", {}, element("tr", {}, element("td"),
      headings.map((heading, j) => element("th", { scope: "col", abbr: isNumbered && columns[j] }, nameTag(heading))))),
    element("tbody", {}, rows.map((name, i) =>
      element("tr", {},
        element("th", { scope: "row" }, nameTag(rowsAreKey ? numbered(name, i) : name)),
        shades[i].map((shade, j) => (cells ? drawCell(cells[i][j], shade ?? 0) : drawTick(shade > 0)))))));
  return [
    element("div", { class: "scrolls" }, table),
    isNumbered && !rowsAreKey && element("ol", { class: "headings" }, columns.map((name) => element("li", {}, nameTag(name)))),
  ];
}

// The square root makes a rare mistake visible beside the diagonal.
function drawCell(text, shade) {
  const classes = shade < 0 ? "negative" : shade === 0 && text === "0" && "nothing";
  const isFigure = /^[-<>]?\d[\d.,e-]*$/.test(text); // which must not be broken across lines
  return element("td", { class: classes, style: { "--shade": Math.sqrt(Math.abs(shade)) } },
    isFigure ? element("span", { class: "whole" }, text) : nameTag(text));
}

function drawTick(isSet) {
  return element("td", { class: isSet ? "yes" : "no" }, element("span", { class: "spoken" }, isSet ? "yes" : "no"));
}
