// A lane for each name, with a bar wherever it was unlike its past.

import { element, nameTag } from "./dom.js";
import { formatValue, percentAlong } from "./format.js";
import { drawAxis } from "./frame.js";

export function drawSpells({ x, lanes }) {
  const entry = (kind, words) => element("li", {}, element("span", { class: kind }), words);
  return [
    element("ul", { class: "key", "aria-hidden": true }, entry("spell faulty", "often a fault in the data"), entry("spell", "another change")),
    ...lanes.map(({ name, state, ongoing, spells }) => element("div", { class: "spell-row" },
      element("div", {}, nameTag(name), element("small", { class: ongoing && "ongoing" }, state)),
      element("div", { class: "track", "aria-hidden": true }, spells.map((spell) => drawSpell(spell, x.range))))),
    element("div", { class: "spell-row" }, drawAxis(x)),
  ];
}

function drawSpell({ from, to, size, fault, detail }, range) {
  const [left, right] = [from, to].map((end) => Math.min(Math.max(percentAlong(end, range) || 0, 0), 100));
  return element("div", { class: fault ? "spell faulty" : "spell", title: detail, style: { left: `${left}%`, width: `${right - left}%`, height: `${100 * size}%` } });
}

export function tabulateSpells({ x, lanes }) {
  return {
    columns: ["column", "from", "to", "what changed"],
    rows: lanes.flatMap(({ name, spells }) => spells.map(({ from, to, detail }) => [name, formatValue(from, x.unit), formatValue(to, x.unit), detail])),
  };
}
