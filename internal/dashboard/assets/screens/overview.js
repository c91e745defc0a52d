// The first screen: is anything wrong? It reads only listings and alerts, which load no model.

import { element, refresh } from "../../dom.js";
import { counted, formatValue } from "../../format.js";
import { get } from "../api.js";
import { button, guide, heading, input, keepingFocus, on, table, userText } from "../parts/controls.js";
import { dropZone } from "../parts/file.js";
import { modelLink, newModelLink } from "../places.js";
import { rowsOf, scoreOf, troublesOf } from "../status.js";
import { ago, shortened } from "../words.js";
import { startWith } from "./create.js";

const pageLength = 50;
const byName = new Intl.Collator("en", { numeric: true }).compare;

export class OverviewScreen {
  title = "Models";

  #verdict = element("p", { class: "verdict", role: "status" });
  #search = on(
    input({ type: "search", placeholder: "Search by name, target or alert", "aria-label": "Search the models" }),
    "input",
    () => this.#showFirst(pageLength),
  );
  #count = element("span", { class: "guide", role: "status" });
  #list = element("div");
  #more = button("Show more", () => this.#showFirst(this.#length + 4 * pageLength));
  #models = element(
    "section",
    { class: "card stack", hidden: true },
    element("div", { class: "spread" }, this.#search, this.#count),
    this.#list,
    this.#more,
  );
  #welcome;
  #entries = [];
  #length = pageLength;

  constructor(canCreate) {
    this.#welcome = element(
      "section",
      { id: "welcome", class: "card stack", hidden: true },
      element(
        "div",
        {},
        element("h2", {}, "No models yet"),
        guide(
          canCreate
            ? "Start with a table that has a row for each case, and a column that you would like to predict."
            : "They appear here once someone with a write token makes one.",
        ),
      ),
      canCreate && dropZone("Drop a file here", startWith),
    );
    this.node = element(
      "div",
      { class: "stack" },
      element(
        "div",
        { class: "spread" },
        element("div", {}, heading("Models"), this.#verdict),
        canCreate && element("a", { class: "button primary", href: newModelLink }, "New model"),
      ),
      this.#welcome,
      this.#models,
    );
  }

  async update() {
    const [{ models }, { alerts }] = await Promise.all([get("v1/models"), get("v1/alerts")]);
    const alertsOf = Map.groupBy(alerts, ({ model }) => model);
    const urgency = ({ troubles: [worst] }) => (worst ? 1 + worst.grave : 0);
    this.#entries = models
      .map((model) => entryOf(model, alertsOf.get(model.name) ?? []))
      .sort((a, b) => urgency(b) - urgency(a) || byName(a.name, b.name));
    this.#welcome.hidden = models.length > 0;
    this.#models.hidden = models.length === 0;
    refresh(this.#verdict, [this.#entries.filter(urgency).length, models.length], drawVerdict);
    this.#showFirst(this.#length);
  }

  #showFirst(length) {
    const words = this.#search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const found = this.#entries.filter(({ name, about, state, troubles }) => {
      const text = [
        name,
        about,
        troubles.length === 0 ? state : "",
        ...troubles.flatMap(({ title, text }) => [title, text]),
      ]
        .join(" ")
        .toLowerCase();
      return words.every((word) => text.includes(word));
    });
    this.#length = length;
    this.#more.hidden = found.length <= length;
    refresh(
      this.#count,
      found.length > length
        ? `The first ${length} of ${counted(found.length, "model")}`
        : counted(found.length, "model"),
      (text) => text,
    );
    keepingFocus(this.#list, () => refresh(this.#list, found.slice(0, length), drawEntries));
  }
}

function entryOf(model, alerts) {
  const { name, learner, target, follows, shards, sites, lag, rows, last_row: lastRow } = model;
  const about = [
    target ? `${learner}, predicting ${shortened(target)}` : learner,
    follows && `challenger to ${shortened(follows)}`,
    shards.length > 1 && counted(shards.length, "shard"),
    sites > 0 && counted(sites, "site"),
  ];
  const state = rows === 0 ? "No rows yet" : lag > 1 ? "Catching up" : "Fine";
  return {
    name,
    rows: rowsOf(model),
    forgotten: model.forgotten,
    state,
    about: about.filter(Boolean).join(" · "),
    troubles: troublesOf(model, alerts),
    score: scoreOf(model),
    seen: lastRow ? ago(lastRow) : "–",
  };
}

function drawVerdict([troubled, all]) {
  if (troubled > 0)
    return element(
      "span",
      { class: "state bad" },
      `${formatValue(troubled, "count")} of ${counted(all, "model")} ${troubled === 1 ? "needs" : "need"} attention`,
    );
  return all > 0 && element("span", { class: "state good" }, "Nothing needs attention");
}

function drawEntries(entries) {
  if (entries.length === 0) return guide("No model matches.");
  return table(
    ["Model", "Status", "Score to expect", "Rows", "Last row"],
    entries.map(({ name, about, state, troubles, score, rows, forgotten, seen }) => [
      [element("a", { href: modelLink(name) }, userText(name)), element("small", {}, about)],
      troubles.length > 0
        ? drawTroubles(troubles)
        : element("span", { class: state === "Fine" ? "state good" : "state" }, state),
      score
        ? element("div", {}, element("b", {}, score.text), ` ${score.label}`, element("small", {}, score.rival))
        : "–",
      element(
        "div",
        {},
        formatValue(rows, "count"),
        forgotten > 0 && element("small", {}, `after forgetting ${formatValue(forgotten, "count")}`),
      ),
      seen,
    ]),
    "models",
  );
}

function drawTroubles([worst, ...others]) {
  return element(
    "div",
    {},
    element(
      "span",
      { class: worst.grave ? "state bad" : "state mild" },
      worst.title,
      others.length > 0 && `, and ${others.length} more`,
    ),
    element("small", { class: "brief" }, worst.text),
  );
}
