// Normal distributions in a plane, each outlined and named at its centre; or discs, if their spreads are unknown.

import { element, shape } from "./dom.js";
import { digitsFor, formatValue, percentAlong } from "./format.js";
import { drawFrame } from "./frame.js";

const ovalSpreads = 2;
const ovalCorners = 48;

export function drawOvals({ ovals, discs, x, y }) {
  const place = ([across, up]) => [percentAlong(across, x.range), 100 - percentAlong(up, y.range)];
  const label = `A map over ${x.label} and ${y.label}. Their numbers follow.`;
  const outlines = shape("svg", { class: "ovals", viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": label },
    !discs && ovals.map((oval) => shape("polygon", { points: outline(oval).map(place).join(" ") })));
  const pin = (kind, oval, text) => {
    const [left, top] = place(oval.centre);
    return element("span", { class: kind, "aria-hidden": true, style: { left: `${left}%`, top: `${top}%`, "--size": Math.sqrt(oval.share) } }, text);
  };
  const pins = [...(discs ? ovals.map((oval) => pin("disc", oval)) : []), ...ovals.map((oval) => pin("pin", oval, oval.name))];
  return drawFrame([outlines, ...pins], ...[x, y].map((axis) => (discs ? { label: axis.label } : axis)));
}

function outline({ centre, spread, correlation }) {
  const phase = Math.acos(correlation ?? 0);
  return Array.from({ length: ovalCorners }, (_, i) => {
    const angle = (2 * Math.PI * i) / ovalCorners;
    return [angle, angle + phase].map((turn, d) => centre[d] + ovalSpreads * spread[d] * Math.cos(turn));
  });
}

export function tabulateOvals({ ovals, discs, x, y }) {
  const digits = [0, 1].map((d) => digitsFor(ovals.map((oval) => oval.centre[d])));
  const cell = ({ centre, spread }, d) => (discs ? centre[d].toFixed(2) : `${formatValue(centre[d], "", digits[d])} ± ${formatValue(spread[d])}`);
  return {
    columns: ["id", "share of rows", x.label, y.label],
    rows: ovals.map((oval) => [oval.name, formatValue(oval.share, "share"), cell(oval, 0), cell(oval, 1)]),
  };
}
