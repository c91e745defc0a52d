// A table of text.

import { element } from "./dom.js";

export function drawList({ columns, rows }) {
  const line = (tag, cells, scope) => element("tr", {}, cells.map((cell) => element(tag, { scope }, element("bdi", {}, cell))));
  return element("table", { class: "list" },
    element("thead", {}, line("th", columns, "col")),
    element("tbody", {}, rows.map((cells) => line("td", cells))));
}
