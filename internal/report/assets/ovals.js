// Normal distributions in a plane, each outlined and named at its centre; or discs, if their spreads are unknown.

import { element, shape } from "./dom.js";
import { digitsFor, formatValue, percentAlong } from "./format.js";
import { drawFrame } from "./frame.js";

const ovalSpreads = 2;
const ovalCorners = 48;

export function drawOvals({ ovals, discs, x, y }) {
  const place = ([across, up]) => [percentAlong(across, x.range), 100 - percentAlong(up, y.range)];
  const centres = ovals.map((oval) => place(oval.centre));
  const spots = keptApart(centres);
  const label = `A map over ${x.label} and ${y.label}. Their numbers follow.`;
  const outlines = shape("svg", { class: "ovals", viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": label },
    !discs && ovals.map((oval) => shape("polygon", { points: outline(oval).map(place).join(" ") })),
    spots.map(([x2, y2], i) => shape("line", { x1: centres[i][0], y1: centres[i][1], x2, y2 })));
  const pin = (kind, [left, top], { share }, text) =>
    element("span", { class: kind, "aria-hidden": true, style: { left: `${left}%`, top: `${top}%`, "--size": Math.sqrt(share) } }, text);
  const pins = [
    ...(discs ? ovals.map((oval, i) => pin("disc", centres[i], oval)) : []),
    ...spots.map((spot, i) => pin("pin", spot, ovals[i], ovals[i].name)),
  ];
  return drawFrame([outlines, ...pins], ...[x, y].map((axis) => (discs ? { label: axis.label } : axis)));
}

// Moves each name to the nearest spot where it covers no earlier one.
function keptApart(centres) {
  const [width, height] = [5, 5.5]; // of a name, in hundredths of a phone's frame
  const steps = [0, -1, 1, -2, 2].flatMap((across) => [0, -1, 1, -2, 2].map((down) => [across, down])).sort((a, b) => Math.hypot(...a) - Math.hypot(...b));
  const taken = [];
  const isFree = ([left, top]) => taken.every((other) => Math.abs(other[0] - left) >= 0.9 * width || Math.abs(other[1] - top) >= 0.9 * height);
  for (const [left, top] of centres) {
    taken.push(steps.map(([across, down]) => [left + across * width, top + down * height]).find(isFree) ?? [left, top]);
  }
  return taken;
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
