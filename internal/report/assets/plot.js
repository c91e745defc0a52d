// The canvas of a line chart, drawn by uPlot. It follows its width and the theme.

import { element } from "./dom.js";
import { scaleAcross, scaleUpward } from "./scales.js";

const darkTheme = matchMedia("(prefers-color-scheme: dark)");
const seriesDashes = [[], [9, 3], [], [9, 3, 2, 3], [3, 3], [14, 4]];
const baselineDashes = [[7, 5], [2, 3]];
const shortestDrag = 8; // pixels; less is a click or a tap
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
  #listeners;
  #plot = null;
  #across;
  #dragStart = null;
  #dragged = element("div", { class: "dragged", hidden: true });
  #observer = new ResizeObserver(() => this.#draw());
  #redraw = () => this.#draw();

  /**
   * `onPoint(index, isLeft)` is told which point is under the pointer, or null, and in which half.
   * `onDrag(range)` is told what range of the axis a mouse, pen or finger has crossed.
   */
  constructor(listeners) {
    super();
    this.#listeners = listeners;
    this.addEventListener("pointerdown", (event) => this.#startDrag(event));
    this.addEventListener("pointermove", (event) => this.#drag(event));
    this.addEventListener("pointerup", (event) => this.#endDrag(event));
    this.addEventListener("pointercancel", () => this.#endDrag(null));
  }

  show(lines, zooms) {
    this.#lines = lines;
    this.classList.toggle("zooms", zooms);
    this.tabIndex = zooms ? 0 : -1;
    if (this.#plot) this.#draw();
  }

  connectedCallback() {
    this.append(this.#dragged);
    this.#observer.observe(this);
    darkTheme.addEventListener("change", this.#redraw);
  }

  disconnectedCallback() {
    this.#observer.disconnect();
    darkTheme.removeEventListener("change", this.#redraw);
    this.#plot?.destroy();
    this.#plot = null;
  }

  #startDrag({ button, isPrimary, clientX, pointerId }) {
    if (button !== 0 || !isPrimary || !this.#plot || !this.classList.contains("zooms")) return;
    this.#dragStart = clientX;
    this.setPointerCapture(pointerId);
  }

  #drag({ clientX }) {
    if (this.#dragStart === null) return;
    const width = Math.abs(clientX - this.#dragStart);
    this.#dragged.hidden = width < shortestDrag;
    this.#dragged.style.left = `${Math.min(clientX, this.#dragStart) - this.getBoundingClientRect().left}px`;
    this.#dragged.style.width = `${width}px`;
  }

  #endDrag(event) {
    const start = this.#dragStart;
    this.#dragStart = null;
    this.#dragged.hidden = true;
    if (start === null || !event) return;
    const { left, top } = this.#plot.over.getBoundingClientRect();
    if (Math.abs(event.clientX - start) < shortestDrag) {
      this.#plot.setCursor({ left: event.clientX - left, top: event.clientY - top }); // a finger cannot hover
      return;
    }
    const ends = [start, event.clientX].sort((a, b) => a - b);
    this.#listeners.onDrag(ends.map((end) => this.#across.from(this.#plot.posToVal(end - left, "x"))));
  }

  #draw() {
    const { x, y, at, series, marks } = this.#lines;
    const theme = getComputedStyle(this);
    const colour = (property) => theme.getPropertyValue(property).trim();
    const edges = series.filter((one) => one.lower).flatMap((one) => [one.upper, one.lower]);
    const columns = [...series.map((one) => one.values), ...edges];
    const [across, upward] = [scaleAcross(x), scaleUpward(y, columns.flat())];
    const firstEdge = series.length + 1;
    const look = { font: tickFont, stroke: colour("--muted"), grid: { stroke: colour("--grid"), width: 1 }, ticks: { show: false } };
    this.#across = across;
    this.#plot?.destroy();
    this.#listeners.onPoint(null);
    this.#plot = new uPlot({
      width: this.clientWidth,
      height: this.clientHeight,
      padding: [10, 26, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false, setScale: false }, bind: { dblclick: () => null, mousedown: () => null }, points: { show: false } },
      ...(x.unit === "date" && { tzDate: (seconds) => uPlot.tzDate(new Date(1000 * seconds), "Etc/UTC") }),
      scales: { x: across.options, y: upward.options },
      axes: [{ ...look, ...across.axis, size: 26 }, { ...look, ...upward.axis, size: widestTick }],
      series: [
        {},
        ...strokesOf(series).map((stroke, i) => seriesOptions(series[i], stroke, colour(stroke.colour))),
        ...edges.map(() => ({ stroke: "transparent", points: { show: false } })),
      ],
      bands: edges.length > 0 ? [{ series: [firstEdge, firstEdge + 1], fill: `${colour("--series-0")}33` }] : [],
      hooks: {
        drawAxes: [(plot) => drawMarks(plot, marks, colour)],
        setCursor: [({ cursor }) => this.#listeners.onPoint(cursor.idx ?? null, cursor.left < this.clientWidth / 2)],
      },
    }, [at.map(across.to), ...columns.map((values) => values.map(upward.to))], this);
  }
}

customElements.define("line-plot", Plot);

function widestTick(_, ticks) {
  return 12 + 7.5 * Math.max(1, ...(ticks ?? []).map((tick) => tick.length));
}

function seriesOptions({ style, values, breaks }, { dash, width }, stroke) {
  return {
    stroke,
    width,
    dash: dash.map((length) => length * devicePixelRatio),
    spanGaps: !breaks,
    pxAlign: false,
    points: { show: style === "points" || values.filter((value) => value !== null).length === 1, size: 7, fill: stroke },
    ...(style === "steps" && { paths: uPlot.paths.stepped({ align: 1 }) }),
  };
}

// Only a large change crosses the chart, so that it stands out from any number of small ones.
function drawMarks(plot, marks, colour) {
  const { ctx, bbox } = plot;
  ctx.save();
  for (const { at, large } of marks.toReversed()) {
    const left = plot.valToPos(at, "x", true);
    if (left < bbox.left || left > bbox.left + bbox.width) continue;
    const size = (large ? 6 : 3.5) * devicePixelRatio;
    ctx.fillStyle = colour(large ? "--fault" : "--mark");
    if (large) ctx.fillRect(left - 0.75 * devicePixelRatio, bbox.top, 1.5 * devicePixelRatio, bbox.height);
    ctx.fill(new Path2D(`M${left} ${bbox.top}l${-size} ${-1.5 * size}h${2 * size}z`));
  }
  ctx.restore();
}
