// Draws together the scores of models that learn the same rows.

const mostCompared = 4;
const knownShifts = new Map();

/** Returns the models that follow this one, that it follows, or that follow the same one. */
export function relativesOf(model, models) {
  const leader = model.follows ?? model.name;
  return models.filter((other) => other !== model && (other.follows ?? other.name) === leader).slice(0, mostCompared);
}

/**
 * Returns what to add to the other's row numbers to get the model's, as they may have started at different times.
 * It is exact when both stand at one place in the log, so that figure is kept for when they do not.
 */
export function shiftBetween(model, other) {
  const pair = JSON.stringify([model.name, other.name]);
  if (model.lag === other.lag) knownShifts.set(pair, model.rows - other.rows);
  return knownShifts.get(pair) ?? model.rows - other.rows;
}

/** Returns the page with the scores of others, each a `{page, shift}`. Scores of another measure are left out. */
export function withScoresOf(page, others) {
  const own = scoreLines(page);
  const rivals = others.filter((other) => own && scoreLines(other.page)?.y.label === own.y.label);
  if (rivals.length === 0) return page;

  const [score, ...baselines] = own.series;
  const placed = [
    { ...score, name: page.title, at: own.at },
    ...rivals.map(placeScore),
    ...baselines.map((baseline) => ({ ...baseline, at: own.at })),
  ];
  const at = [...new Set(placed.flatMap((series) => series.at))].filter((row) => row > 0).sort((a, b) => a - b);
  const series = placed.map(({ name, style, values, at: rows }) => ({ name, style, values: at.map((row) => values[rows.indexOf(row)] ?? null) }));
  const compared = (view) => ({ ...view, charts: [{ lines: { ...own, at, series } }] });
  return { ...page, views: page.views.map((view) => (view.id === "score" ? compared(view) : view)) };
}

function placeScore({ page, shift }) {
  const { at, series } = scoreLines(page);
  return { ...series[0], name: page.title, at: at.map((row) => row + shift) };
}

function scoreLines(page) {
  return page?.views.find((view) => view.id === "score")?.charts[0].lines;
}
