// Axes around a picture that stretches to fill them.

import { element, nameTag } from "./dom.js";
import { formatTick } from "./format.js";

export function drawFrame(picture, x, y) {
  const [low, high] = endsOf(y);
  return element("div", { class: "frame" },
    element("div", { class: "axis above" }, "↑", nameTag(y.label)),
    element("div", { class: "axis y" }, high, low), element("div", { class: "picture" }, picture), drawAxis(x));
}

export function drawAxis(axis) {
  const [low, high] = endsOf(axis);
  return element("div", { class: "axis x" }, low, nameTag(axis.label), high);
}

function endsOf(axis) {
  return (axis.range ?? ["", ""]).map((end) => element("span", {}, axis.range && formatTick(end, axis)));
}
