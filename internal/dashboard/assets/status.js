// What a model's listing and alerts say of its health.

import { counted, formatValue } from "../format.js";
import { sentence } from "./words.js";

const alertTitles = {
  drift: "The data has changed",
  below_baseline: "Worse than guessing",
  silent: "Rows have stopped",
  dead_letters: "Rows are failing",
  refused: "Rows are being refused",
  failing: "Not learning",
};

// A merge takes shards for sites. These views and this fact would only puzzle, beside the table of shards.
const ofSites = ["sharing", "sites", "Sites"];

/** Returns what is wrong with a model, each as `{title, text, since, grave}`, the gravest first. */
export function troublesOf({ shards }, alerts) {
  const gapped = shards.filter(({ gaps }) => gaps > 0).map(({ shard }) => shard);
  const troubles = alerts.map(({ kind, text, since }) => ({
    title: alertTitles[kind] ?? "Alert",
    text: sentence(text),
    since,
    grave: kind !== "drift",
  }));
  if (gapped.length > 0) {
    troubles.push({
      title: "Rows were lost",
      text: `The log has gaps in shard ${gapped.join(", ")}: some rows were gone before they could be learned.`,
      grave: true,
    });
  }
  return troubles.sort((a, b) => b.grave - a.grave);
}

/**
 * Returns the score to expect of a model, as its Overview leads with it, and that of the baseline, or null if there is
 * none. A prediction cannot repeat the last label, so that is no baseline for far scores.
 */
export function scoreOf({ next_step: nextStep, far, recent }) {
  const metrics = nextStep ?? far ?? recent ?? {};
  const given = (...names) =>
    names
      .filter((name) => metrics !== far || !name.startsWith("repeat"))
      .map((name) => metrics[name])
      .filter(Number.isFinite);
  const [label, value, unit, baseline] = Number.isFinite(metrics.accuracy)
    ? ["accuracy", metrics.accuracy, "share", Math.max(...given("majority_accuracy", "repeat_accuracy"))]
    : ["mean error", metrics.mae, "", Math.min(...given("naive_mae", "mean_mae", "repeat_mae"))];
  if (!Number.isFinite(value)) return null;
  return {
    label,
    value,
    unit,
    baseline,
    text: formatValue(value, unit),
    when: nextStep ? "one step ahead" : far ? "to expect now" : "on the latest rows",
    rival:
      Number.isFinite(baseline) &&
      `${nextStep ? "repeating the last season" : "guessing"} gets ${formatValue(baseline, unit)}`,
  };
}

/** Returns how many rows a model has, not counting those that it has forgotten. */
export const rowsOf = ({ rows, forgotten = 0 }) => rows - forgotten;

/** Returns a model's page with the server's notes. The page of a merge knows nothing of its shards' scores. */
export function withStatus(page, model) {
  const { shards, sites, forgotten, notes = [], metrics } = model;
  const noted = { ...page, notes: [...page.notes, ...notes].map(sentence) };
  if (sites === 0 && shards.length === 1) return noted;
  const parts = sites > 0 ? counted(sites, "site") : counted(shards.length, "shard");
  const [overall, expected] = [scoreOf({ recent: metrics }), scoreOf(model)];
  const pooled = expected
    ? [
        {
          label: `Pooled ${expected.label}`,
          value: expected.text,
          detail: [expected.when, expected.rival].filter(Boolean).join("; "),
          other: overall && `${overall.text} over all rows`,
        },
      ]
    : [];
  const isShown = (name) => sites > 0 || !ofSites.includes(name);
  return {
    ...noted,
    views: page.views.filter(({ id }) => isShown(id)),
    facts: [
      {
        label: "Rows",
        value: formatValue(rowsOf(model), "count"),
        detail: `in ${parts}`,
        other: forgotten && `after forgetting ${formatValue(forgotten, "count")}`,
      },
      ...pooled,
      ...page.facts.slice(1).filter(({ label }) => isShown(label)),
    ],
    stage: `The views are of the latest merge of ${parts}, which has no scores over time.`,
  };
}
