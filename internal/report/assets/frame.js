// Axes around a picture that stretches to fill them.

import { element, nameTag } from "./dom.js";
import { formatTick } from "./format.js";

export function drawFrame(picture, x, y) {
  return element("div", { class: "frame" }, drawAxis(y, "y"), element("div", { class: "picture" }, picture), drawAxis(x, "x"));
}

export function drawAxis(axis, side) {
  const [low, high] = axis.range.map((end) => element("span", {}, formatTick(end, axis)));
  return element("div", { class: `axis ${side}` }, low, nameTag(axis.label), high);
}
