// A grid of values as colours: a tile, or a surface with axes and a scale.

import { element } from "./dom.js";
import { digitsFor, formatValue } from "./format.js";
import { drawFrame } from "./frame.js";

// Both ramps read the same in either theme, and to the colour-blind.
const risingRamp = [[38, 20, 84], [56, 88, 140], [34, 144, 140], [100, 200, 100], [250, 230, 60]];
const signedRamp = [[150, 60, 0], [235, 160, 80], [245, 245, 245], [100, 165, 215], [0, 70, 135]];

export function drawImage(image) {
  const ramp = image.signed ? signedRamp : risingRamp;
  const canvas = paint(image.levels, image.width, ramp);
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", describeImage(image));
  if (!image.x) {
    canvas.className = "tile";
    return canvas;
  }
  const [low, high] = image.scale.range.map((end) => element("span", {}, formatValue(end, image.scale.unit, digitsFor(image.scale.range))));
  const scale = element("div", { class: "scale", "aria-hidden": true }, low, paint([...Array(101).keys()], 101, ramp), high);
  return element("div", {}, drawFrame(canvas, image.x, image.y), scale);
}

function paint(levels, width, ramp) {
  const canvas = element("canvas", { width, height: levels.length / width });
  const pixels = new ImageData(canvas.width, canvas.height);
  levels.forEach((level, i) => {
    if (level !== null) pixels.data.set([...colourAt(level, ramp), 255], 4 * i);
  });
  canvas.getContext("2d").putImageData(pixels, 0, 0);
  return canvas;
}

function colourAt(level, ramp) {
  const place = (level / 100) * (ramp.length - 1);
  const stop = Math.min(Math.floor(place), ramp.length - 2);
  return ramp[stop].map((channel, c) => channel + (ramp[stop + 1][c] - channel) * (place - stop));
}

function describeImage({ levels, width, scale, x, y }) {
  const known = levels.filter((level) => level !== null);
  if (known.length === 0) return "An image with no values.";
  const within = ([low, high], share) => low + (high - low) * share;
  const describe = (level) => {
    const i = levels.indexOf(level);
    const [across, down] = [i % width, Math.floor(i / width)];
    const place = x
      ? `${x.label} ${formatValue(within(x.range, (across + 0.5) / width))}, ${y.label} ${formatValue(within(y.range, 1 - (down + 0.5) / width))}`
      : `row ${down + 1}, column ${across + 1}`;
    return `about ${formatValue(within(scale.range, level / 100), scale.unit)} at ${place}`;
  };
  return `An image. Highest: ${describe(Math.max(...known))}. Lowest: ${describe(Math.min(...known))}.`;
}
