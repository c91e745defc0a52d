// Numbers as people read them.

const wholeNumber = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const compactNumber = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 6 });

/** Writes a value in a chart's unit: "share", "count" or none. */
export function formatValue(value, unit) {
  if (value === null || value === undefined) return "–";
  if (unit === "share") return `${(100 * value).toFixed(1)}%`;
  const size = Math.abs(value);
  if (unit === "count" || (size >= 999.5 && size < 1e12)) return wholeNumber.format(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e12)) return value.toExponential(2);
  return value === 0 ? "0" : value.toPrecision(3);
}

/** Writes a round value on an axis, as briefly as keeps it apart from its neighbours. */
export function formatTick(value, axis) {
  if (axis.names) return axis.names[value] ?? "";
  const exact = Number(value.toPrecision(12));
  if (axis.unit === "share") return `${Number((100 * exact).toPrecision(10))}%`;
  const size = Math.abs(exact);
  if (size !== 0 && (size < 1e-4 || size >= 1e15)) return exact.toExponential();
  if (size >= 1e4 && exact === Number(exact.toPrecision(6))) return compactNumber.format(exact);
  return exact.toLocaleString("en", { maximumSignificantDigits: 12 });
}

/** Writes a count with its noun, such as "1 row" or "2,000 rows". */
export function counted(n, noun) {
  return `${wholeNumber.format(n)} ${noun}${n === 1 ? "" : "s"}`;
}

/** Returns how far along a range a value lies, from 0 to 100. */
export function percentAlong(value, [low, high]) {
  return (100 * (value - low)) / (high - low);
}

export function longestLength(names) {
  return Math.max(...names.map((name) => name.length));
}
