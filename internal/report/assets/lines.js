// Lines over one axis, with their key, their values under the pointer, and tools to look closer.

import { Course } from "./course.js";
import { element, nameTag, refresh, shape } from "./dom.js";
import { digitsFor, formatValue } from "./format.js";
import { Plot, strokesOf } from "./plot.js";

const fewestZoomed = 20; // points, unless they are of a stream
const keysHint = "Drag across it to zoom. By keyboard: + and − zoom, the arrows move, and Escape shows all.";

/** Draws lines once. A `LineChart` can be shown newer ones. */
export function drawLines(lines) {
  const chart = new LineChart();
  chart.show(lines);
  return chart.node;
}

/**
 * When the reader zooms in on a stream, its node dispatches "span", whose detail is `{fromRow, toRow}`, with `since`
 * and `until` if the rows have times of their own. When all is shown again, it dispatches "spanreset". Both bubble.
 */
export class LineChart {
  #lines;
  #course;
  #stretch;
  #drawn;
  #zoom = null; // a range of the axis
  #byTime = null; // until the reader chooses
  #isLog = false;

  #key = element("div");
  #above = element("div", { class: "axis" });
  #below = element("div", { class: "axis centred" });
  #tip = element("div", { class: "tip", hidden: true });
  #plot = new Plot({
    onPoint: (index, isLeft) => this.#point(index, isLeft),
    onDrag: (range) => this.#zoomTo({ ...this.#course.within(range), isChosen: true }),
  });
  #tools = {
    in: drawTool("+", "Zoom in", () => this.#scale(0.5)),
    out: drawTool("−", "Zoom out", () => this.#scale(2)),
    reset: drawTool("Show all", false, () => this.#scale(Infinity)),
    time: drawTool("By time", false, () => this.#switchAxis()),
    log: drawTool("Log scale", false, () => this.#switchScale()),
  };

  node = element("div", { class: "lines" }, this.#key,
    element("div", { class: "lines-head" }, this.#above, element("div", { class: "tools" }, Object.values(this.#tools))),
    this.#plot, this.#below, this.#tip);

  constructor() {
    this.#plot.setAttribute("role", "img");
    this.#plot.addEventListener("keydown", (event) => this.#press(event));
  }

  show(lines) {
    this.#lines = lines;
    const clock = lines.stream?.clock;
    const course = new Course(lines, Boolean(clock && (this.#byTime ?? clock.preferred)));
    // A rollback may have taken the chosen rows away.
    const isLost = this.#zoom && (course.byTime !== this.#course.byTime || !(this.#zoom[0] < course.steps.at(-1)?.to));
    this.#course = course;
    if (isLost) this.#zoomTo(course.stretch(0, Infinity));
    else this.#draw();
  }

  get #zooms() {
    return this.#course.steps.length >= (this.#lines.stream ? 2 : fewestZoomed);
  }

  #zoomTo(stretch) {
    const wasZoomed = this.#zoom !== null;
    this.#zoom = stretch.isAll && !stretch.isChosen ? null : stretch.range;
    if (this.#zoom) this.#byTime = this.#course.byTime;
    this.#draw();
    if (!this.#lines.stream) return;
    if (this.#zoom) this.node.dispatchEvent(new CustomEvent("span", { bubbles: true, detail: this.#course.spanOf(stretch) }));
    else if (wasZoomed) this.node.dispatchEvent(new CustomEvent("spanreset", { bubbles: true }));
  }

  #scale(factor) {
    const { first, count } = this.#stretch;
    const scaled = Math.min(Math.ceil(count * factor), this.#course.steps.length);
    this.#zoomTo(this.#course.stretch(first + Math.round((count - scaled) / 2), scaled));
  }

  #move(direction) {
    const { first, count } = this.#stretch;
    this.#zoomTo(this.#course.stretch(first + direction * Math.ceil(count / 4), count));
  }

  #press(event) {
    const action = {
      "+": () => this.#scale(0.5),
      "=": () => this.#scale(0.5),
      "-": () => this.#scale(2),
      Escape: () => this.#scale(Infinity),
      ArrowLeft: () => this.#move(-1),
      ArrowRight: () => this.#move(1),
    }[event.key];
    if (!action || !this.#zooms || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  #switchAxis() {
    this.#byTime = !this.#course.byTime;
    this.show(this.#lines);
  }

  #switchScale() {
    this.#isLog = !this.#isLog;
    this.#draw();
  }

  #draw() {
    const [course, { x, y, series, marks = [], stream }] = [this.#course, this.#lines];
    this.#stretch = this.#zoom ? course.within(this.#zoom) : course.stretch(0, Infinity);
    const points = course.pointsOf(this.#stretch);
    const takesLog = suitsLogScale(this.#lines);
    const isLog = this.#isLog && takesLog;
    const isComplement = isLog && Boolean(y.complement);
    const drawnOf = (values) => values && points.map((point) => {
      const value = course.valueAt(values, point);
      return isComplement && value !== null ? 1 - value : value;
    });
    this.#drawn = {
      x: { ...course.axis, range: (!this.#zoom && x.range) || this.#stretch.range },
      y: { ...y, isLog, label: `${isComplement ? y.complement : y.label}${isLog ? " (log scale)" : ""}` },
      at: points.map((point) => point.to),
      series: series.map((one) => ({
        ...one, breaks: Boolean(stream), values: drawnOf(one.values), lower: drawnOf(one.lower), upper: drawnOf(one.upper),
      })),
      marks: marks.map((mark) => ({ ...mark, at: course.byTime ? mark.time : mark.at })).filter((mark) => mark.at !== null),
      points,
    };
    this.#plot.show(this.#drawn, this.#zooms);
    this.#plot.setAttribute("aria-label", `A chart of ${this.#drawn.y.label} by ${course.axis.label}. Its numbers follow.${this.#zooms ? ` ${keysHint}` : ""}`);
    this.node.classList.toggle("zoomed", this.#zoom !== null);
    refresh(this.#key, [series.map(({ name, style, band }) => ({ name, style, band })), marks.map((mark) => Boolean(mark.large))], drawKey);
    refresh(this.#above, this.#drawn.y.label, nameTag);
    refresh(this.#below, this.#caption(), nameTag);

    const tools = this.#tools;
    tools.in.hidden = tools.out.hidden = tools.reset.hidden = !this.#zooms;
    for (const tool of [tools.out, tools.reset]) tool.setAttribute("aria-disabled", !this.#zoom);
    tools.time.hidden = !stream?.clock;
    tools.time.setAttribute("aria-pressed", course.byTime);
    tools.log.hidden = !takesLog;
    tools.log.setAttribute("aria-pressed", isLog);
  }

  // Ticks leave out the year and the day, so this gives them.
  #caption() {
    const { axis, byTime } = this.#course;
    const between = (ends, unit) => ends.map((end) => formatValue(end, unit)).join(" to ");
    const times = `\u2068${axis.label}\u2069: ${between(this.#stretch.range, axis.unit)}`;
    if (!this.#lines.stream) return axis.unit === "date" || axis.unit === "time" ? times : axis.label;
    const { fromRow, toRow } = this.#course.spanOf(this.#stretch);
    const rows = `rows ${between([fromRow, toRow], "count")}`;
    return [byTime && times, rows, this.#zooms && !this.#zoom && "drag to zoom"].filter(Boolean).join(" · ");
  }

  #point(index, isLeft) {
    this.#tip.hidden = index === null;
    this.#tip.classList.toggle("right", isLeft);
    if (index === null) return;
    const { x, y, at, series, marks, points } = this.#drawn;
    const { stream } = this.#lines;
    const rows = stream?.means && `rows ${this.#course.rowsOf(points[index]).map((row) => formatValue(row, "count")).join(" to ")}`;
    const time = stream?.clock?.times[points[index].last] ?? null;
    const reach = (x.range[1] - x.range[0]) / 80;
    const nearby = marks.filter((mark) => mark.at >= points[index].from - reach && mark.at <= at[index] + reach).slice(0, 3);
    this.#tip.replaceChildren(
      ...(time === null ? [] : [element("b", {}, nameTag(formatValue(time, stream.clock.axis.unit)))]),
      ...(this.#course.byTime && !rows ? [] : [element("b", {}, nameTag(rows || `${x.label} ${placeName(x, at[index])}`))]),
      ...series.filter(({ values }) => values[index] !== null).map((one) => element("div", {}, nameTag(one.name), writerOf(one, y.unit)(index))),
      ...nearby.map((mark) => element("i", {}, nameTag(mark.label))));
  }
}

function drawTool(text, label, action) {
  const button = element("button", { type: "button", "aria-label": label, title: label }, text);
  button.addEventListener("click", action);
  return button;
}

function suitsLogScale({ y, series }) {
  const values = series.flatMap((one) => one.values).filter((value) => value !== null).map((value) => (y.complement ? 1 - value : value));
  return !y.range && series[0].style !== "points" && values.every((value) => value >= 0) && values.some((value) => value > 0);
}

function drawKey([series, areLarge]) {
  const entry = (name, path, { colour, dash = [], style }) => element("li", {},
    shape("svg", { viewBox: "0 0 26 12", "aria-hidden": true },
      shape("path", { d: path, "stroke-dasharray": dash.join(" "), style: { stroke: `var(${colour})`, ...style } })),
    nameTag(name));
  const entries = [
    ...strokesOf(series).map((stroke, i) => entry(series[i].name, "M0 6H26", stroke)),
    ...series.filter((one) => one.band).map((one) => entry(one.band, "M0 6H26", { colour: "--series-0", style: { "stroke-width": 12, opacity: 0.2 } })),
    areLarge.includes(true) && entry("large change", "M13 0V12M9 1H17", { colour: "--fault" }),
    areLarge.includes(false) && entry("change", "M11 4h4l-2 3z", { colour: "--mark" }),
  ].filter(Boolean);
  return entries.length > 1 && element("ul", { class: "key" }, entries);
}

function placeName(x, at) {
  return x.names?.[at] ?? formatValue(at, x.unit);
}

function writerOf({ values, lower, upper }, unit) {
  const digits = digitsFor([...values, ...(lower ?? []), ...(upper ?? [])]);
  const write = (value) => formatValue(value, unit, digits);
  return (i) => (lower && values[i] !== null ? `${write(values[i])} (${write(lower[i])} to ${write(upper[i])})` : write(values[i]));
}

export function tabulateLines({ x, y, at, series, stream }) {
  const clock = stream?.clock;
  const writers = series.map((one) => writerOf(one, y.unit));
  return {
    columns: [x.label, ...(clock ? [clock.axis.label] : []), ...series.map((one) => one.name)],
    rows: at.map((place, i) =>
      [placeName(x, place), ...(clock ? [formatValue(clock.times[i], clock.axis.unit)] : []), ...writers.map((write) => write(i))]),
  };
}
