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

/** Returns the main score among some metrics, with that of the better baseline, or null if there is none. */
export function scoreOf(metrics = {}) {
  const given = (...names) => names.map((name) => metrics[name]).filter(Number.isFinite);
  const [label, value, unit, baseline] = Number.isFinite(metrics.accuracy)
    ? ["accuracy", metrics.accuracy, "share", Math.max(...given("majority_accuracy", "repeat_accuracy"))]
    : ["mean error", metrics.mae, "", Math.min(...given("mean_mae", "repeat_mae"))];
  if (!Number.isFinite(value)) return null;
  return {
    label,
    value,
    unit,
    baseline,
    text: formatValue(value, unit),
    baselineText: Number.isFinite(baseline) ? formatValue(baseline, unit) : "–",
  };
}

/** Returns a model's page with the server's notes. The page of a merge knows nothing of its shards' scores. */
export function withStatus(page, { shards, sites, rows, notes = [], metrics, recent }) {
  const noted = { ...page, notes: [...page.notes, ...notes].map(sentence) };
  if (sites === 0 && shards.length === 1) return noted;
  const parts = sites > 0 ? counted(sites, "site") : counted(shards.length, "shard");
  const [overall, lately] = [scoreOf(metrics), scoreOf(recent)];
  const pooled = overall
    ? [
        {
          label: `Pooled ${overall.label}`,
          value: overall.text,
          detail: `${lately?.text ?? "–"} lately; baseline ${overall.baselineText}`,
        },
      ]
    : [];
  const isShown = (name) => sites > 0 || !ofSites.includes(name);
  return {
    ...noted,
    views: page.views.filter(({ id }) => isShown(id)),
    facts: [
      { label: "Rows", value: formatValue(rows, "count"), detail: `in ${parts}` },
      ...pooled,
      ...page.facts.slice(1).filter(({ label }) => isShown(label)),
    ],
    stage: `The views are of the latest merge of ${parts}, which has no scores over time.`,
  };
}
