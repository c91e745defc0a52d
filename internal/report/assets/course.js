// A line chart's points laid along an axis, so that a part can be chosen, and many averaged into few.

// More would show mostly noise. Zooming in brings out the rest.
const mostDrawn = 130;

export class Course {
  #lines;

  /** Each step reaches `from` and `to` along the axis, and holds the points `first` to `last`. */
  steps = [];

  constructor(lines, byTime) {
    const { at, stream, x } = (this.#lines = lines);
    this.byTime = byTime;
    this.axis = byTime ? stream.clock.axis : x;
    let from = byTime ? stream.clock.start : stream && stream.first - 1;
    (byTime ? stream.clock.times : at).forEach((to, i) => {
      if (to === null) return;
      if (to === this.steps.at(-1)?.to && this.#joins(i)) this.steps.at(-1).last = i;
      else this.steps.push({ from: stream ? (from ?? to) : to, to, first: i, last: i });
      from = to;
    });
  }

  /** Returns the steps that lie mostly within a range, or else the nearest. */
  within([low, high]) {
    const middles = this.steps.map(({ from, to }) => (from + to) / 2);
    const [first, last] = [middles.findIndex((x) => x >= low), middles.findLastIndex((x) => x <= high)];
    if (first >= 0 && first <= last) return this.stretch(first, last - first + 1);
    const under = this.steps.findIndex(({ to }) => to >= (low + high) / 2);
    return this.stretch(under < 0 ? Infinity : under, 1);
  }

  /** Returns so many steps, from as near the given one as there is room for. */
  stretch(first, count) {
    count = Math.min(Math.max(count, this.#lines.stream ? 1 : 2), this.steps.length);
    first = Math.min(Math.max(first, 0), this.steps.length - count);
    const range = [this.steps[first]?.from ?? 0, this.steps[first + count - 1]?.to ?? 1];
    return { first, count, range, isAll: count === this.steps.length };
  }

  /** Names a stretch of a stream by its rows, and by their own times if they have any. */
  spanOf({ first, count }) {
    const { at, stream } = this.#lines;
    const [start, end] = [this.steps[first].first, this.steps[first + count - 1].last];
    const span = { fromRow: Math.min(this.#rowBefore(start) + 1, at[end]), toRow: at[end] };
    return stream.clock?.since ? { ...span, since: stream.clock.since[start], until: stream.clock.until[end] } : span;
  }

  /** Returns the points to draw for a stretch. Each is at `to`, and stands for the given ones `first` to `last`. */
  pointsOf({ first, count, range }) {
    const steps = this.steps.slice(first, first + count);
    const before = this.#lines.stream && first > 0 ? [this.steps[first - 1]] : [];
    if (!this.#lines.stream?.means) return [...before, ...steps];
    // Widths that are powers of two hold still while the stream grows.
    const width = count > mostDrawn ? 2 ** Math.ceil(Math.log2((range[1] - range[0]) / mostDrawn)) : 0;
    const points = [];
    for (const step of steps) {
      const open = points.at(-1);
      const isAlongside = width > 0 && Math.ceil(open?.to / width) === Math.ceil(step.to / width);
      if (isAlongside && this.#joins(step.first)) Object.assign(open, { to: step.to, last: step.last });
      else points.push({ ...step });
    }
    // The newest point may have only a few rows, whose luck would look like news.
    const [previous, newest] = points.slice(-2);
    const isSlight = points.length > 2 && this.#joins(newest.first) && 2 * this.#rowsIn(newest) < this.#rowsIn(previous);
    if (isSlight && newest.to - newest.from < previous.to - previous.from) {
      points.splice(-2, 2, { ...newest, from: previous.from, first: previous.first });
    }
    return [...(width > 0 ? [] : before), ...points];
  }

  /** Returns a series' value at a point that is drawn. */
  valueAt(values, point) {
    if (!this.#lines.stream?.means || point.first === point.last) return values[point.last];
    let [sum, rows] = [0, 0];
    for (let i = point.first; i <= point.last; i++) {
      const weight = values[i] === null ? 0 : this.#rowsIn({ first: i, last: i });
      [sum, rows] = [sum + weight * values[i], rows + weight];
    }
    return rows > 0 ? sum / rows : null;
  }

  /** Returns the first and last rows of a point of a stream. */
  rowsOf({ first, last }) {
    return [this.#rowBefore(first) + 1, this.#lines.at[last]];
  }

  // A blank stands for rows that are gone, and averaging it with a neighbour would draw a line across them.
  #joins(i) {
    const { stream, series } = this.#lines;
    return !stream?.means || (series[0].values[i] !== null && series[0].values[i - 1] !== null);
  }

  #rowBefore(i) {
    return this.#lines.at[i - 1] ?? this.#lines.stream.first - 1;
  }

  #rowsIn({ first, last }) {
    return this.#lines.at[last] - this.#rowBefore(first);
  }
}
