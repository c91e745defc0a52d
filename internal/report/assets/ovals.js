// Normal distributions in a plane, each outlined and named at its centre.

import { element, shape } from "./dom.js";
import { formatValue, percentAlong } from "./format.js";
import { drawFrame } from "./frame.js";

const ovalSpreads = 2;
const ovalCorners = 48;

export function drawOvals({ ovals, x, y }) {
  const place = ([across, up]) => [percentAlong(across, x.range), 100 - percentAlong(up, y.range)];
  const label = `${ovals.length} ovals over ${x.label} and ${y.label}. Their numbers follow.`;
  const outlines = shape("svg", { class: "ovals", viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": label },
    ovals.map((oval) => shape("polygon", { points: outline(oval).map(place).join(" ") })));
  const names = ovals.map((oval) => {
    const [left, top] = place(oval.centre);
    return element("span", { class: "pin", "aria-hidden": true, style: { left: `${left}%`, top: `${top}%` } }, oval.name);
  });
  return drawFrame([outlines, ...names], x, y);
}

function outline({ centre, spread, correlation }) {
  const phase = Math.acos(correlation ?? 0);
  return Array.from({ length: ovalCorners }, (_, i) => {
    const angle = (2 * Math.PI * i) / ovalCorners;
    return [angle, angle + phase].map((turn, d) => centre[d] + ovalSpreads * spread[d] * Math.cos(turn));
  });
}

export function tabulateOvals({ ovals, x, y }) {
  const cell = (oval, d) => `${formatValue(oval.centre[d])} ± ${formatValue(oval.spread[d])}`;
  return { columns: ["id", x.label, y.label], rows: ovals.map((oval) => [oval.name, cell(oval, 0), cell(oval, 1)]) };
}
