// A table whose cells are shaded by their values.

import { element, nameTag } from "./dom.js";
import { longestLength } from "./format.js";

export function drawMatrix(matrix) {
  const { rows, columns, cells, shades } = matrix;
  const isUpright = longestLength(columns) * columns.length > 36;
  const classes = ["matrix", isUpright && "upright", columns.length > 6 && "dense"].filter(Boolean).join(" ");
  const style = { "--rows": rows.length, "--columns": columns.length, "--name-length": longestLength(rows) };
  return element("table", { class: classes, style },
    element("caption", {}, `${matrix.row_label} ↓  ${matrix.column_label} →`),
    element("thead", {}, element("tr", {}, element("td"), columns.map((name) => element("th", { scope: "col" }, nameTag(name))))),
    element("tbody", {}, rows.map((name, i) =>
      element("tr", {},
        element("th", { scope: "row" }, nameTag(name)),
        shades[i].map((shade, j) => (cells ? drawCell(cells[i][j], shade ?? 0) : drawTick(shade > 0)))))));
}

// The square root makes a rare mistake visible beside the diagonal.
function drawCell(text, shade) {
  const classes = shade < 0 ? "negative" : shade === 0 && text === "0" && "nothing";
  return element("td", { class: classes, style: { "--shade": Math.sqrt(Math.abs(shade)) } }, nameTag(text));
}

function drawTick(isSet) {
  return element("td", { class: isSet ? "yes" : "no" }, element("span", { class: "spoken" }, isSet ? "yes" : "no"));
}
