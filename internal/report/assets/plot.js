// The canvas of a line chart, drawn by uPlot. It follows its width and the theme.

import { formatTick } from "./format.js";

const darkTheme = matchMedia("(prefers-color-scheme: dark)");
const seriesDashes = [[], [9, 3], [], [9, 3, 2, 3], [3, 3], [14, 4]];
const baselineDashes = [[7, 5], [2, 3]];
const wholeSteps = Array.from({ length: 48 }, (_, i) => [1, 2, 5][i % 3] * 10 ** Math.floor(i / 3));
const tickFont = "12px system-ui, sans-serif";

/** Gives each series a colour, as the name of a CSS property, and a dash that tells it apart without one. */
export function strokesOf(series) {
  let [colours, greys] = [0, 0];
  return series.map(({ style }) => {
    if (style === "observed") return { colour: "--ink", dash: [], width: 1 };
    return style === "baseline"
      ? { colour: "--muted", dash: baselineDashes[greys++ % baselineDashes.length], width: 1.25 }
      : { colour: `--series-${colours % 6}`, dash: seriesDashes[colours++ % 6], width: 2 };
  });
}

export class Plot extends HTMLElement {
  #lines;
  #onPoint;
  #plot = null;
  #observer = new ResizeObserver(() => this.#draw());
  #redraw = () => this.#draw();

  /** `onPoint(index, isLeft)` is told which point is under the pointer, or null, and in which half. */
  constructor(lines, onPoint) {
    super();
    this.#lines = lines;
    this.#onPoint = onPoint;
  }

  connectedCallback() {
    this.#observer.observe(this);
    darkTheme.addEventListener("change", this.#redraw);
  }

  disconnectedCallback() {
    this.#observer.disconnect();
    darkTheme.removeEventListener("change", this.#redraw);
    this.#plot?.destroy();
    this.#plot = null;
  }

  #draw() {
    const { x, y, at, series, marks = [] } = this.#lines;
    const theme = getComputedStyle(this);
    const colour = (property) => theme.getPropertyValue(property).trim();
    const edges = series.filter((one) => one.lower).flatMap((one) => [one.upper, one.lower]);
    const firstEdge = series.length + 1;
    this.#plot?.destroy();
    this.#plot = new uPlot({
      width: this.clientWidth,
      height: this.clientHeight,
      padding: [10, 18, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false }, points: { show: false } },
      scales: { x: { time: false, range: x.range ?? fitAcross }, y: { range: y.range ?? fitUpward(y) } },
      axes: [{ ...axisOptions(x, colour), size: 26, space: x.names ? 100 : 70 }, { ...axisOptions(y, colour), size: widestTick }],
      series: [
        {},
        ...strokesOf(series).map((stroke, i) => seriesOptions(series[i], stroke, colour(stroke.colour))),
        ...edges.map(() => ({ stroke: "transparent", points: { show: false } })),
      ],
      bands: edges.length > 0 ? [{ series: [firstEdge, firstEdge + 1], fill: `${colour("--series-0")}33` }] : [],
      hooks: {
        drawAxes: [(plot) => drawMarks(plot, marks, colour("--mark"))],
        setCursor: [({ cursor }) => this.#onPoint(cursor.idx ?? null, cursor.left < this.clientWidth / 2)],
      },
    }, [at, ...series.map((one) => one.values), ...edges], this);
  }
}

customElements.define("line-plot", Plot);

function fitAcross(_, low, high) {
  const margin = low === high ? Math.abs(low) / 10 || 1 : (high - low) / 100;
  return [low - margin, high + margin];
}

function fitUpward({ unit }) {
  return (_, least, most) => {
    if (least === null) return [0, 1];
    if (unit === "count") return [0, Math.ceil(1.05 * most) || 1];
    const [low, high] = uPlot.rangeNum(least, most, 0.1, true);
    return unit === "share" ? [Math.max(low, -0.01), Math.min(high, 1.01)] : [low, high];
  };
}

function axisOptions(axis, colour) {
  const shorten = (text) => (axis.names && text.length > 14 ? `${text.slice(0, 13)}…` : text);
  return {
    font: tickFont,
    stroke: colour("--muted"),
    grid: { stroke: colour("--grid"), width: 1 },
    ticks: { show: false },
    values: (_, ticks) => ticks.map((tick) => shorten(formatTick(tick, axis))),
    ...((axis.names || axis.unit === "count") && { incrs: wholeSteps }),
  };
}

function widestTick(_, ticks) {
  return 12 + 7.5 * Math.max(1, ...(ticks ?? []).map((tick) => tick.length));
}

function seriesOptions({ style, values }, { dash, width }, stroke) {
  return {
    stroke,
    width,
    dash: dash.map((length) => length * devicePixelRatio),
    spanGaps: true,
    pxAlign: false,
    points: { show: style === "points" || values.filter((value) => value !== null).length === 1, size: 7, fill: stroke },
    ...(style === "steps" && { paths: uPlot.paths.stepped({ align: 1 }) }),
  };
}

function drawMarks(plot, marks, colour) {
  const { ctx, bbox } = plot;
  const size = 4 * devicePixelRatio;
  ctx.save();
  ctx.fillStyle = colour;
  for (const mark of marks) {
    const left = Math.max(plot.valToPos(mark.at, "x", true), bbox.left);
    if (left > bbox.left + bbox.width) continue;
    ctx.globalAlpha = 0.45;
    ctx.fillRect(left - devicePixelRatio / 2, bbox.top, devicePixelRatio, bbox.height);
    ctx.globalAlpha = 1;
    ctx.fill(new Path2D(`M${left} ${bbox.top}l${-size} ${-1.5 * size}h${2 * size}z`));
  }
  ctx.restore();
}
