// Draws together the scores of models that learn the same rows.

const mostCompared = 4;

/** Returns the models that follow this one, that it follows, or that follow the same one. */
export function relativesOf(model, models) {
  const leader = model.follows ?? model.name;
  return models.filter((other) => other !== model && (other.follows ?? other.name) === leader).slice(0, mostCompared);
}

/** Returns the page with the others' scores added to its own. Scores of another measure are left out. */
export function withScoresOf(page, others) {
  const own = scoreLines(page);
  const rivals = others.filter((other) => own && scoreLines(other)?.y.label === own.y.label);
  if (rivals.length === 0) return page;

  const [score, ...baselines] = own.series;
  const placed = [
    { ...score, name: page.title, at: own.at },
    ...rivals.map((rival) => ({ ...scoreLines(rival).series[0], name: rival.title, at: scoreLines(rival).at })),
    ...baselines.map((baseline) => ({ ...baseline, at: own.at })),
  ];
  const at = [...new Set(placed.flatMap((series) => series.at))].sort((a, b) => a - b);
  const series = placed.map(({ name, style, values, at: places }) => ({ name, style, values: at.map((row) => values[places.indexOf(row)] ?? null) }));
  const compared = (view) => ({ ...view, charts: [{ lines: { ...own, at, series } }] });
  return { ...page, views: page.views.map((view) => (view.id === "score" ? compared(view) : view)) };
}

function scoreLines(page) {
  return page.views.find((view) => view.id === "score")?.charts[0].lines;
}
