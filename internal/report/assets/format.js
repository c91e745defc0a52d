// Numbers as people read them.

const wholeNumber = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const compactNumber = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 6 });

const months = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const [minute, day] = [60, 86400];

/** Tells whether a unit is of seconds since 1970: "time" on the reader's clock, or "date" on the writer's. */
export function isClock(unit) {
  return unit === "time" || unit === "date";
}

/** Writes a value in a chart's unit: "share", "count", "serial", one of a clock, or none. */
export function formatValue(value, unit, digits = 3) {
  if (value === null || value === undefined) return "–";
  if (isClock(unit)) return formatMoment(value, unit);
  if (unit === "serial") return String(Number(value.toPrecision(15)));
  if (unit === "share") return formatShare(value);
  const size = Math.abs(value);
  if (unit === "count" || (size >= 10 ** digits - 0.5 && size < 1e12)) return wholeNumber.format(value);
  if (size !== 0 && (size < 1e-3 || size >= 1e12)) return value.toExponential(digits - 1);
  return value === 0 ? "0" : value.toPrecision(digits);
}

/** Returns how many significant digits show the differences among some values. */
export function digitsFor(values) {
  const known = values.filter((value) => value !== null);
  const [low, high] = [Math.min(...known), Math.max(...known)];
  const digits = Math.ceil(Math.log10(Math.max(-low, high) / (high - low))) + 2;
  return digits <= 12 ? Math.max(3, digits) : 3;
}

// It is 0% or 100% only if it is so exactly.
function formatShare(share) {
  const edge = 100 * Math.min(share, 1 - share);
  const decimals = edge > 1e-9 && edge < 0.1 ? Math.min(Math.ceil(-Math.log10(edge)), 6) : 1;
  return `${(100 * share).toFixed(decimals)}%`;
}

function partsOf(seconds, unit) {
  const moment = new Date(Math.round(1000 * seconds));
  const wall = unit === "time" ? new Date(moment - 1000 * minute * moment.getTimezoneOffset()) : moment;
  const clock = Number.isNaN(Number(wall)) ? "" : wall.toISOString().slice(-13, -1);
  return { year: wall.getUTCFullYear(), month: months[wall.getUTCMonth()], date: wall.getUTCDate(), clock };
}

function formatMoment(seconds, unit) {
  const { year, month, date, clock } = partsOf(seconds, unit);
  const time = clock.slice(0, 8).replace(/:00$/, "");
  return `${date} ${month} ${year}${time === "00:00" ? "" : `, ${time}`}`;
}

/** Writes a tick of a clock's axis, where they are `step` seconds apart. */
export function formatClockTick(seconds, unit, step) {
  const { year, month, date, clock } = partsOf(seconds, unit);
  if (step >= 365 * day) return String(year);
  if (step >= 28 * day) return `${month} ${year}`;
  if (step >= day || clock === "00:00:00.000") return `${date} ${month}`;
  return clock.slice(0, step >= minute ? 5 : step >= 1 ? 8 : 12);
}

/** Writes a round value on an axis, as briefly as keeps it apart from its neighbours. */
export function formatTick(value, axis) {
  if (axis.names) return axis.names[value] ?? "";
  if (isClock(axis.unit) || axis.unit === "serial") return formatValue(value, axis.unit);
  const exact = Number(value.toPrecision(12));
  if (axis.unit === "share") return `${Number((100 * exact).toPrecision(10))}%`;
  const size = Math.abs(exact);
  if (size !== 0 && (size < 1e-3 || size >= 1e15)) return exact.toExponential();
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
