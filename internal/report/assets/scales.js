// The scales of a line chart. Each maps values to what uPlot draws, and says what range to show.

import { formatClockTick, formatTick, isClock } from "./format.js";

const wholeSteps = Array.from({ length: 48 }, (_, i) => [1, 2, 5][i % 3] * 10 ** Math.floor(i / 3));

/** Returns `{to, from, options, axis}`: the map and its inverse, and what uPlot needs for the scale and its axis. */
export function scaleAcross(x) {
  const scale = linearScale(x, x.range);
  const [low, high] = x.range.map(scale.to);
  const margin = low === high ? (isClock(x.unit) ? 60 : Math.abs(low) / 10 || 1) : (high - low) / 100;
  scale.options = { time: isClock(x.unit), range: [low - margin, high + margin] };
  if (isClock(x.unit)) scale.axis.values = (_, ticks, axis, space, step) => ticks.map((tick) => formatClockTick(tick, x.unit, step));
  scale.axis.space = x.names ? 30 + 7 * Math.max(...x.names.map((name) => name.length)) : 76;
  return scale;
}

export function scaleUpward(y, values) {
  const known = values.filter((value) => value !== null);
  if (y.isLog && known.some((value) => value > 0)) return logScale(y, known);
  const scale = linearScale(y, y.range ?? known);
  scale.options = { range: y.range?.map(scale.to) ?? fitUpward(y, known.map(scale.to)) };
  return scale;
}

// uPlot finds no ticks for values that are very small or large, so it gets them in other units.
function linearScale(axis, values) {
  const size = values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const isExtreme = !axis.unit && size > 1e-300 && (size < 1e-3 || size > 1e12);
  const factor = isExtreme ? 10 ** Math.floor(Math.log10(size)) : 1;
  const isWhole = axis.names || axis.unit === "count" || (axis.unit === "serial" && values.every(Number.isInteger));
  return {
    to: (value) => (value === null ? null : value / factor),
    from: (place) => place * factor,
    axis: { values: (_, ticks) => ticks.map((tick) => formatTick(tick * factor, axis)), ...(isWhole && { incrs: wholeSteps }) },
  };
}

function fitUpward({ unit, from_zero }, values) {
  if (values.length === 0) return [0, 1];
  const [least, most] = [Math.min(...values), Math.max(...values)];
  if (unit === "count") return [0, Math.ceil(1.05 * most) || 1];
  if (from_zero) return [0, 1.08 * most || 1];
  const [low, high] = uPlot.rangeNum(least, most, 0.1, true);
  return unit === "share" ? [Math.max(low, -0.01), Math.min(high, 1.01)] : [low, high];
}

// Zero has no logarithm, so it gets a level of its own beneath the rest.
function logScale(axis, values) {
  const logs = values.filter((value) => value > 0).map(Math.log10);
  const [least, most] = [Math.min(...logs), Math.max(...logs)];
  const margin = Math.max((most - least) / 15, 0.02);
  const zero = values.some((value) => value <= 0) ? least - 4 * margin : null;
  const ticks = [...(zero === null ? [] : [zero]), ...logTicks(least - margin, most + margin)];
  return {
    to: (value) => (value === null ? null : value > 0 ? Math.log10(value) : zero),
    options: { range: [(zero ?? least) - margin, most + margin] },
    axis: { splits: () => ticks, values: () => ticks.map((tick) => formatTick(tick === zero ? 0 : 10 ** tick, axis)) },
  };
}

// Takes the finest round values of which there are few enough.
function logTicks(low, high) {
  const most = 7;
  const powers = Array.from({ length: Math.ceil(high) - Math.floor(low) + 1 }, (_, i) => Math.floor(low) + i);
  const tenths = Array.from({ length: 90 }, (_, i) => 1 + i / 10);
  const choices = [tenths, [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9], [1, 1.5, 2, 3, 5, 7], [1, 2, 5], [1, 3], [1]].map((leads) =>
    powers.flatMap((power) => leads.map((lead) => power + Math.log10(lead))).filter((tick) => tick >= low && tick <= high));
  const ticks = choices.find((choice) => choice.length <= most) ?? choices.at(-1);
  return ticks.filter((_, i) => i % Math.ceil(ticks.length / most) === 0);
}
